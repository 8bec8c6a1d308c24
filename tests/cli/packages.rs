use crate::support::*;
use std::{fs, os::unix::fs::symlink};

const DRAFT: &str = "problem_format_version: 2023-07-draft\nname: {fr: P}\nuuid: x\nlimits:\n  time_limit: 1\n";

#[test]
fn each_version_passes_flags_to_the_default_validator() {
    let near = "print(sum(map(int, input().split())) + 0.01)";
    for (yaml, file, settings) in [
        ("validator_flags: float_tolerance 0.1\nlimits:\n", "data/testdata.yaml", ""),
        (
            "problem_format_version: legacy-icpc\r\n",
            "data/testdata.yaml",
            "output_validator_flags: float_tolerance 0.1",
        ),
        (DRAFT, "data/testdata.yaml", "output_validator_args: float_absolute_tolerance 1e-1"),
        (CURRENT, "data/test_group.yaml", "output_validator_args: [float_relative_tolerance, 0.1]"),
    ] {
        let desk = Desk::with_package(yaml, &[(file, settings)]);
        assert_verdict(&desk.submit("p", "near.py", near), "AC");
        assert_verdict(&desk.submit("p", "far.py", near.replace("0.01", "9")), "WA");
    }
}

#[test]
fn a_time_limit_is_stated_in_any_usual_file_or_inferred() {
    for (file, text, seconds) in [
        (".timelimit", "2.5\n", 2.5),
        ("domjudge-problem.ini", "name = x\ntimelimit = '4'\n", 4.0),
        ("README", "", 1.0),
    ] {
        assert_eq!(Desk::with_package("", &[(file, text)]).submit("p", "a.c", SUM_C)["limits"]["seconds"], seconds);
    }
    let slow = format!(
        "#include <time.h>\n__attribute__((constructor)) void f(void) {{ while (clock() < 230000); }}\n{SUM_C}"
    );
    assert_eq!(
        Desk::with_package("", &[("submissions/accepted/slow.c", &slow)]).submit("p", "a.c", SUM_C)["limits"]["seconds"],
        2.0
    );
}

#[test]
fn archives_are_read_and_hostile_ones_refused() {
    let desk = Desk::new();
    desk.write("a.py", SUM_PY);
    let files: [(&str, &[u8]); 4] = [
        ("p/problem.yaml", CURRENT.as_bytes()),
        ("p/data/secret/1.in", b"1 2"),
        ("p/data/secret/1.ans", b"3"),
        ("__MACOSX/._p", b""),
    ];
    desk.zip("good.kpp", &files);
    desk.run(&["submit", "good.kpp", "a.py"]).expect(0, "for good");
    desk.zip("escapes.zip", &[files[0], ("../../outside", b"")]);
    desk.run(&["submit", "escapes.zip", "a.py"]).expect(2, "escapes its folder");
    desk.zip("swells.zip", &[files[0], ("p/data/secret/1.in", &vec![0; 300 << 20])]);
    desk.run(&["submit", "swells.zip", "a.py"]).expect(2, "swells past its limit of 256 MiB");
    desk.write("cut.zip", &fs::read(desk.path("good.kpp")).unwrap()[..100])
        .run(&["submit", "cut.zip", "a.py"])
        .expect(2, "cannot be unpacked");
}

#[test]
fn links_may_not_leave_the_package() {
    let desk = Desk::with_package(CURRENT, &[]);
    ["in", "ans"]
        .iter()
        .for_each(|end| symlink(format!("../sample/1.{end}"), desk.path(&format!("p/data/secret/2.{end}"))).unwrap());
    assert_eq!(desk.submit("p", "a.c", SUM_C)["cases"][2]["name"], "secret/2");
    symlink(desk.path("a.c"), desk.path("p/data/secret/3.in")).unwrap();
    desk.write("p/data/secret/3.ans", "")
        .run(&["submit", "p", "a.c"])
        .expect(2, "3.in: this is a link that leaves the package");
}

#[test]
fn a_validator_may_link_to_its_contests_header_and_test_data_may_not() {
    let validator = "#include \"shared.h\"\nint main(void) { return ACCEPT; }\n";
    let desk = Desk::with_package("validation: custom", &[("output_validators/v/v.c", validator)]);
    desk.write("shared.h", "#define ACCEPT 42\n").write("a.c", SUM_C);
    symlink("../../../shared.h", desk.path("p/output_validators/v/shared.h")).unwrap();
    desk.run(&["submit", "p", "a.c"]).expect(2, "shared.h: this is a link that leaves the package");
    desk.write("contest.yaml", "").run(&["submit", "p", "a.c"]).expect(0, "Accepted");
    symlink("../../../shared.h", desk.path("p/data/secret/2.in")).unwrap();
    desk.write("p/data/secret/2.ans", "").run(&["submit", "p", "a.c"]).expect(2, "2.in: this is a link that leaves");
}

#[test]
fn faults_and_unsupported_features_are_named() {
    for (yaml, file, content, cause) in [
        ("name: [unclosed", "README", "", "problem.yaml: this is not valid YAML"),
        ("limits:\n  memory: lots", "README", "", "`limits.memory` must be a number"),
        ("problem_format_version: 2031-01", "README", "", "problem_format_version"),
        ("validation: custom", "README", "", "needs an output validator"),
        ("validator_flags: fuzzy", "README", "", "no flag `fuzzy`"),
        (CURRENT, "data/sample/2.in", "", "2.ans is missing"),
        (CURRENT, "static_validator/v.py", "", "static validators are not supported"),
        (&format!("{CURRENT}type: submit-answer"), "README", "", "takes the answers themselves, and no program"),
        (&format!("{CURRENT}languages: [java]"), "README", "", "takes only java"),
    ] {
        Desk::with_package(yaml, &[(file, content)]).write("a.c", SUM_C).run(&["submit", "p", "a.c"]).expect(2, cause);
    }
}

#[test]
fn a_case_can_have_arguments_files_and_a_hint() {
    let files = [
        ("data/secret/1.yaml", "args: [extra.txt]\nhint: Read the file."),
        ("data/secret/1.files/extra.txt", "100"),
        ("data/secret/1.ans", "142"),
    ];
    let desk = Desk::with_package(CURRENT, &files);
    assert_verdict(
        &desk.submit(
            "p",
            "a.py",
            "import sys\nprint(sum(map(int, input().split() + [open(f).read() for f in sys.argv[1:]])))",
        ),
        "AC",
    );
    assert_eq!(desk.submit("p", "a.c", SUM_C)["failure"]["hint"], "Read the file.");
}

#[test]
fn included_drivers_call_the_submission_and_may_fork() {
    let c_driver = "#include <stdio.h>\n#include <sys/wait.h>\n#include <unistd.h>\nlong add(long, long);\nint main() { long a, b; int s; if (fork()) return wait(&s) < 0; scanf(\"%ld %ld\", &a, &b); printf(\"%ld\\n\", add(a, b) + {{offset}}); }";
    let python_driver = "import os, sys\nsys.path.append(os.path.dirname(__file__) + '/..')\nfrom mine import add\nprint(add(*map(int, input().split())))";
    let desk = Desk::with_package(
        &format!("{CURRENT}constants:\n  offset: 1\n"),
        &[("include/c/driver.c", c_driver), ("include/python3/inner/main.py", python_driver)],
    );
    assert_verdict(&desk.submit("p", "mine.c", "long add(long a, long b) { return a + b - 1; }"), "AC");
    assert_verdict(&desk.submit("p", "mine.py", "def add(a, b): return a + b"), "AC");
}

#[test]
fn contests_run_python_on_pypy_unless_it_needs_newer_syntax() {
    let desk = Desk::with_package(CURRENT, &[]);
    assert_eq!(desk.submit("p", "a.py", SUM_PY)["language"], "pypy3");
    assert_verdict(&desk.submit("p", "a.py", format!("match 1:\n    case 1: {SUM_PY}")), "AC");
}

#[test]
fn a_test_with_an_improper_name_stops_the_judging_unless_the_format_sets_it_aside() {
    let desk = Desk::with_package(CURRENT, &[("submissions/accepted/licenseplates.c", SUM_C)]);
    desk.write_all("p/data/secret", &[("-old.in", "1 1\n"), ("-old.ans", "1\n")]);
    desk.write("a.c", SUM_C).run(&["submit", "p", "a.c"]).expect(0, "Accepted");
    let verified = desk.run(&["verify", "p"]);
    assert!(verified.stdout.contains("accepted/licenseplates.c"));
    desk.write_all("p/data/secret", &[("1 copy.in", "1 1\n"), ("1 copy.ans", "2\n")]);
    desk.run(&["submit", "p", "a.c"]).expect(2, "1 copy.in: this test would not be run");
    assert!(!verified.stdout.contains("-old"));
}

#[test]
fn a_lone_build_script_makes_the_validator_and_gets_its_words_unchanged() {
    let build =
        "#!/bin/sh\nprintf '#!/bin/sh\\n[ \"$4 $5\" = \"n YES\" ] && exit 42\\nexit 43\\n' > run\nchmod +x run\n";
    let settings = "output_validator_args: [n, YES]\nfull_feedback: no";
    let desk = Desk::with_package(CURRENT, &[("output_validator/build", build), ("data/test_group.yaml", settings)]);
    assert_verdict(&desk.submit("p", "a.c", SUM_C), "AC");
}

#[test]
fn a_group_overrides_a_tolerance_only_before_the_current_version() {
    let looser = [("data/testdata.yaml", "output_validator_flags: {name: default, flags: float_tolerance 0.1}")];
    let near = "print(sum(map(int, input().split())) + 0.01)";
    assert_verdict(
        &Desk::with_package("validator_flags: float_tolerance 1e-9", &looser).submit("p", "a.py", near),
        "AC",
    );
    let twice = [("data/test_group.yaml", "output_validator_args: [float_tolerance, 1, float_absolute_tolerance, 1]")];
    Desk::with_package(CURRENT, &twice).write("a.c", SUM_C).run(&["submit", "p", "a.c"]).expect(2, "set twice");
}

#[test]
fn a_statement_shows_constants_and_the_samples_meant_for_it() {
    let files = [
        ("statement/problem.en.md", "At most {{most}}, or $\\constant{most.tex}$.\n{{nextsample}}\n"),
        ("data/sample/1.ans.statement", "three\n"),
        ("data/sample/2.interaction", "<4 5\n>9\n"),
        ("data/secret/test_group.yaml", "full_feedback: true"),
    ];
    let desk = Desk::with_package(&format!("{CURRENT}constants:\n  most: {{value: 100, tex: 10^2}}\n"), &files);
    let shown = desk
        .run(&["problems", "p"])
        .expect(0, "At most 100, or $10^2$.")
        .expect(0, "three")
        .expect(0, "You:    9")
        .stdout;
    assert!(!shown.contains("20 22") && !shown.contains("nextsample"), "{shown}");
}

#[test]
fn verify_names_what_the_format_forbids() {
    let scoring = format!("{CURRENT}type: scoring");
    let one = [("data/secret/a/1.in", "1 1\n"), ("data/secret/a/1.ans", "2\n")];
    let other = [("data/secret/b/1.in", "1 1\n"), ("data/secret/b/1.ans", "2\n")];
    let sum = ("data/secret/a/test_group.yaml", "max_score: 50\nscore_aggregation: sum");
    let needing = ("data/secret/b/test_group.yaml", "max_score: 50\nrequire_pass: secret/a");
    for (yaml, files, cause) in [
        (CURRENT, vec![("data/sample/1.out", "4\n")], "1.out: this output should get AC"),
        (CURRENT, vec![("data/secret/2.yaml", "hint: Lost.")], "2.yaml: this has no .in file"),
        (
            CURRENT,
            vec![("input_validators/README.md", "?"), ("data/invalid_input/1.in", "1 2\n")],
            "meant to be invalid",
        ),
        (&scoring, [&one[..], &other, &[sum, needing]].concat(), "which is not scored pass-fail"),
    ] {
        Desk::with_package(yaml, &files).run(&["verify", "p"]).expect(1, cause);
    }
}

#[test]
fn a_driver_that_searches_for_the_submission_finds_it_once() {
    let driver = "import glob, runpy\n\
        [own] = [file for file in glob.glob('**/*.py', recursive=True) if not file.startswith('inner')]\n\
        runpy.run_path(own)";
    let desk = Desk::with_package(CURRENT, &[("include/python3/inner/main.py", driver)]);
    assert_verdict(&desk.submit("p", "mine.py", SUM_PY), "AC");
}
