//! Polygon's packages. Their programs here follow testlib's conventions without its header.

use crate::{site::harness::TestSite, support::*};
use serde_json::{Value, json};
use std::fs;

const DESCRIPTION: &str = r#"<?xml version="1.0" encoding="utf-8" standalone="no"?>
<problem revision="3" short-name="sum">
    <names><name language="english" value="A + B"/></names>
    <statements>
        <statement charset="UTF-8" language="english" path="statements/english/problem.tex" type="application/x-tex"/>
    </statements>
    <judging input-file="" output-file="">
        <testset name="tests">
            <time-limit>1000</time-limit>
            <memory-limit>67108864</memory-limit>
            <test-count>3</test-count>
            <input-path-pattern>tests/%02d</input-path-pattern>
            <answer-path-pattern>tests/%02d.a</answer-path-pattern>
            <tests>
                <test method="manual" sample="true"/>
                <test cmd="gen 20" method="generated"/>
                <test cmd="gen 300" method="generated"/>
            </tests>
        </testset>
    </judging>
    <files>
        <resources><file path="files/statuses.h" type="h.g++"/></resources>
        <executables><executable><source path="files/gen.py" type="python.3"/></executable></executables>
    </files>
    <assets>
        <checker type="testlib"><source path="files/check.cpp" type="cpp.g++17"/></checker>
        <validators><validator><source path="files/val.py" type="python.3"/></validator></validators>
        <solutions>
            <solution tag="main"><source path="solutions/sum.c" type="c.gcc"/></solution>
        </solutions>
    </assets>
</problem>
"#;

const CHECKER: &str = r#"#include <cstdio>
#include "statuses.h"
int main(int, char **argv) {
    long long got, wanted;
    char rest;
    FILE *output = fopen(argv[2], "r");
    if (fscanf(fopen(argv[3], "r"), "%lld", &wanted) != 1) return FAIL;
    if (fscanf(output, "%lld", &got) != 1 || fscanf(output, " %c", &rest) == 1) return PE;
    if (got == wanted) return OK;
    fprintf(stderr, "wrong answer expected %lld", wanted);
    return WA;
}
"#;

const VALIDATOR: &str =
    "import re, sys\nsys.exit(0 if re.fullmatch(r'[1-9]\\d{0,2} [1-9]\\d{0,2}\\n', sys.stdin.read()) else 3)";
const STATEMENT: &str = "\\begin{problem}{A + B}{standard input}{standard output}{1 second}{64 megabytes}\n\
                         Add $a$ and $b$.\n\\InputFile\nTwo numbers.\n\\Examples\n\\begin{example}\n\\exmpfile{a}{b}\n\\end{example}\n\\end{problem}";
/// It is wrong on the third test only.
const SMALL_PY: &str = "print(sum(map(int, input().split())) % 256)";

/// With `p/`, a standard package: it has no generated test, and no answer.
pub fn standard() -> Desk {
    let desk = Desk::new();
    desk.write_all(
        "p",
        &[
            ("problem.xml", DESCRIPTION),
            ("files/statuses.h", "enum { OK, WA, PE, FAIL };"),
            ("files/check.cpp", CHECKER),
            ("files/val.py", VALIDATOR),
            ("files/gen.py", "import sys\nprint(sys.argv[1], 1)"),
            ("solutions/sum.c", SUM_C),
            ("statements/english/problem.tex", STATEMENT),
            ("statements/english/tutorial.tex", "The trick is to add."),
            ("tests/01", "1 2\r\n"),
        ],
    );
    desk
}

fn full() -> Desk {
    let desk = standard();
    let tests = [("01.a", "3\r\n"), ("02", "20 1\r\n"), ("02.a", "21\r\n"), ("03", "300 1\r\n"), ("03.a", "301\r\n")];
    desk.write_all("p/tests", &tests);
    desk
}

/// The third test depends on the second.
pub fn with_groups() -> Desk {
    let desk = full();
    let groups = r#"</tests><groups>
        <group name="small" points="30.0" points-policy="complete-group"/>
        <group name="large" points="70.0" points-policy="complete-group"><dependencies><dependency group="small"/></dependencies></group>
        </groups>"#;
    desk.edit("p/problem.xml", "sample=\"true\"", "sample=\"true\" group=\"0\"");
    desk.edit("p/problem.xml", "cmd=\"gen 20\"", "cmd=\"gen 20\" group=\"small\" points=\"30.0\"");
    desk.edit("p/problem.xml", "cmd=\"gen 300\"", "cmd=\"gen 300\" group=\"large\" points=\"70.0\"");
    desk.edit("p/problem.xml", "</tests>", groups);
    desk
}

pub fn add_interactor(desk: &Desk, interactor: &str) {
    let listed = "<interactor><source path=\"files/talk.py\" type=\"python.3\"/></interactor><validators>";
    desk.write("p/files/talk.py", interactor).edit("p/problem.xml", "<validators>", listed);
}

fn add_solution(desk: &Desk, tag: &str, name: &str, source: &str) {
    let listed = format!("<solution tag=\"{tag}\"><source path=\"solutions/{name}\"/></solution></solutions>");
    desk.write(&format!("p/solutions/{name}"), source).edit("p/problem.xml", "</solutions>", &listed);
}

fn score(desk: &Desk, source: &str) -> Value {
    desk.submit("p", "a.py", source)["score"].clone()
}

#[test]
fn full_and_standard_packages_judge_alike_and_stay_as_they_are() {
    for desk in [full(), standard()] {
        let before = fs::read_dir(desk.path("p/tests")).unwrap().count();
        assert_verdict(&desk.submit("p", "a.c", SUM_C), "AC");
        let wrong = desk.submit("p", "a.py", SMALL_PY);
        assert_verdict(&wrong, "WA");
        assert_eq!(wrong["failure"]["case"], "tests/03");
        assert_verdict(&desk.submit("p", "b.py", "print('three')"), "WA");
        assert_eq!(fs::read_dir(desk.path("p/tests")).unwrap().count(), before);
        desk.run(&["verify", "p", "--strict"]).expect(0, "passed");
    }
}

#[test]
fn a_zip_is_judged() {
    let desk = standard();
    let files = walkdir::WalkDir::new(desk.path("p")).into_iter().map(Result::unwrap).filter(|it| it.path().is_file());
    let read = |file: walkdir::DirEntry| {
        let name = file.path().strip_prefix(desk.path("p")).unwrap().to_str().unwrap().to_owned();
        (name, fs::read(file.path()).unwrap())
    };
    let files: Vec<(String, Vec<u8>)> = files.map(read).collect();
    desk.zip("sum-3$linux.zip", &Vec::from_iter(files.iter().map(|(name, content)| (&**name, &**content))));
    assert_verdict(&desk.submit("sum-3$linux.zip", "a.c", SUM_C), "AC");
}

#[test]
fn generate_writes_a_standard_packages_tests_and_add_test_lists_a_new_one() {
    let desk = standard();
    desk.run(&["generate", "p"]).expect(0, "5 files written");
    assert_eq!(desk.read("p/tests/03.a").trim(), "301");
    desk.edit("p/problem.xml", "cmd=\"gen 20\" method=\"generated\"", "method=\"manual\"");
    desk.run(&["generate", "p"]).expect(0, "0 removed");
    desk.write("new.in", "7 7\n").run(&["add-test", "p", "new.in"]).expect(0, "tests/04");
    let wrong = desk.submit("p", "a.py", "a, b = map(int, input().split())\nprint(a + b + (a == b))");
    assert_eq!(wrong["failure"]["case"], "tests/04");
}

#[test]
fn a_group_counts_only_with_those_that_it_depends_on() {
    let desk = with_groups();
    assert_eq!(score(&desk, "print(sum(map(int, input().split())))"), 100.0);
    assert_eq!(score(&desk, SMALL_PY), 30.0);
    assert_eq!(score(&desk, "a, b = map(int, input().split())\nprint(a + b + (a == 20))"), 0.0);
}

#[test]
fn a_checker_gives_points_and_its_own_failure_is_no_verdict() {
    let desk = with_groups();
    desk.edit("p/problem.xml", "files/check.cpp\" type=\"cpp.g++17", "files/check.py\" type=\"python.3");
    let checker = |body: &str| _ = desk.write("p/files/check.py", format!("import sys\n{body}"));
    checker("print('points 12.5 nearly', file=sys.stderr)\nsys.exit(7)");
    assert_eq!(score(&desk, SMALL_PY), 25.0);
    for failing in ["sys.exit(3)", "1 / 0", "sys.exit(42)", "print('points 71', file=sys.stderr)\nsys.exit(7)"] {
        checker(failing);
        assert_verdict(&desk.submit("p", "a.c", SUM_C), "JE");
    }
}

#[test]
fn a_part_of_the_points_is_a_failure_to_a_tag_and_to_a_hunt_and_so_is_a_failed_sample() {
    let desk = with_groups();
    let halving = "fprintf(stderr, \"points 15\"); return 7;\n    fprintf(stderr, \"wrong";
    desk.edit("p/files/check.cpp", "fprintf(stderr, \"wrong", halving);
    add_solution(&desk, "wrong-answer", "small.py", SMALL_PY);
    assert_eq!(desk.run(&["verify", "p", "--json"]).expect(0, "").json()["problems"][0]["errors"], json!([]));
    desk.write("a.py", "a, b = map(int, input().split())\nprint(a + b + (b > 2))");
    desk.run(&["hunt", "p", "a.py", "--seed", "1"]).expect(1, "The checker gives it 15 points");

    add_solution(
        &desk,
        "accepted",
        "no_sample.py",
        "a, b = map(int, input().split())\nprint('?' if a == 1 else a + b)",
    );
    desk.run(&["verify", "p"]).expect(1, "no_sample.py: it should get AC, but got WA on tests/0/01");
}

#[test]
fn named_files_are_read_and_written_and_a_program_that_ignores_them_is_told() {
    let desk = full();
    desk.edit("p/problem.xml", "input-file=\"\" output-file=\"\"", "input-file=\"sum.in\" output-file=\"sum.out\"");
    let by_files = "print(sum(map(int, open('sum.in').read().split())), file=open('sum.out', 'w'))";
    assert_verdict(&desk.submit("p", "a.py", by_files), "AC");
    let by_streams = desk.submit("p", "b.py", "print(3)");
    assert_verdict(&by_streams, "WA");
    assert_says(&by_streams, "written to the file sum.out");
}

#[test]
fn an_interactor_writes_what_the_checker_then_reads() {
    let desk = full();
    let interactor = "import sys\nprint(open(sys.argv[1]).read(), end='', flush=True)\nreply = sys.stdin.readline()\n\
                      open(sys.argv[2], 'w').write(reply)\nsys.exit(0 if reply.strip().isdigit() else 2)";
    add_interactor(&desk, interactor);
    assert_verdict(&desk.submit("p", "a.c", SUM_C), "AC");
    assert_eq!(desk.submit("p", "a.py", SMALL_PY)["failure"]["case"], "tests/03");
    assert_verdict(&desk.submit("p", "b.py", "input()\nprint('three')"), "WA");
    desk.write("c.py", "a, b = map(int, input().split())\nprint(a + b + (b > 2))");
    desk.run(&["hunt", "p", "c.py", "--seed", "1"]).expect(1, "WA");
}

#[test]
fn each_solution_must_earn_its_tag() {
    let desk = full();
    add_solution(&desk, "wrong-answer", "small.py", SMALL_PY);
    add_solution(&desk, "time-limit-exceeded", "slow.c", "int main(void) { for (;;); }");
    add_solution(&desk, "time-limit-exceeded-or-accepted", "either.c", SUM_C);
    add_solution(&desk, "memory-limit-exceeded", "greedy.py", "x = b'x' * (300 << 20)");
    add_solution(&desk, "rejected", "crash.py", "1 / 0");
    add_solution(&desk, "do-not-run", "draft.c", "no program");
    desk.run(&["verify", "p"]).expect(0, "passed");
    desk.write("p/solutions/greedy.py", "1 / 0").write("p/solutions/small.py", "print(sum(map(int, input().split())))");
    let errors = desk.run(&["verify", "p", "--json"]).expect(1, "").json()["problems"][0]["errors"].clone();
    assert_says(&errors, "greedy.py: it should get MLE, but got RTE");
    assert_says(&errors, "small.py: it should get WA, but got AC");
}

#[test]
fn the_checkers_own_tests_are_run_and_their_inputs_need_not_be_valid() {
    let desk = full();
    let testset = r#"<testset><input-path-pattern>own/%02d</input-path-pattern><output-path-pattern>own/%02d.o</output-path-pattern>
        <answer-path-pattern>own/%02d.a</answer-path-pattern><tests><test verdict="wrong-answer"/></tests></testset></checker>"#;
    desk.edit("p/problem.xml", "</checker>", testset);
    desk.write_all("p/own", &[("01", "anything"), ("01.a", "1"), ("01.o", "2")]);
    desk.run(&["verify", "p", "--strict"]).expect(0, "passed");
    desk.write("p/own/01.o", "1").run(&["verify", "p"]).expect(1, "own/01.o: this output should get WA");
}

#[test]
fn a_fault_of_the_package_is_refused_by_name_before_any_judging() {
    for (old, new, cause) in [
        ("</judging>", "", "problem.xml: line 32: this is not valid XML"),
        ("type=\"testlib\"", "type=\"ejudge\"", "the checker type `ejudge` is not known"),
        ("files/check.cpp", "files/gone.cpp", "files/gone.cpp: problem.xml names this as the checker"),
        ("gen 20", "other 20", "the generator `other` is not among"),
        ("files/gen.py", "elsewhere/gen.py", "elsewhere/gen.py: problem.xml names this as the generator"),
        ("files/check.cpp", "../check.cpp", "is no path within the package"),
        (">1000<", ">soon<", "<time-limit> must be from"),
        ("<test-count>3", "<test-count>4", "<test-count> is 4, and 3 tests are listed"),
        ("gen 20", "gen 2000", "tests/02"),
    ] {
        let desk = standard();
        desk.edit("p/problem.xml", old, new).write("a.c", SUM_C).run(&["submit", "p", "a.c"]).expect(2, cause);
    }
}

#[test]
fn the_site_shows_the_statement_and_nothing_of_the_solution_or_a_secret_test() {
    let desk = standard();
    desk.edit("p/statements/english/problem.tex", "Add ", "\\href{tutorial.tex}{Add} ");
    fs::create_dir(desk.path("course")).unwrap();
    fs::rename(desk.path("p"), desk.path("course/sum")).unwrap();
    let site = TestSite::on_sqlite(desk);
    let student = site.student("ada");
    let problem = student.call("GET /problems/sum", Value::Null).expect(200);
    assert_says(&problem, "Two numbers");
    assert_eq!(student.browse("GET /problems/sum/files/tutorial.tex", &[], "").status, 404);
    let sent = json!({ "problem": "sum", "file_name": "a.py", "source": SMALL_PY });
    student.call("POST /submissions", sent).expect(202);
    let judged = student.when(1, "done");
    assert_says(&judged, "WA");
    assert!(!judged.to_string().contains("expected 301"), "{judged:#}");
}
