mod sql;
mod starting;
mod strays;
mod verdicts;

use crate::support::*;
use std::{
    env, fs,
    os::unix::fs::{PermissionsExt, symlink},
};

#[test]
fn doctor_passes_every_built_in_language() {
    let report = Desk::new().run(&["doctor", "--json"]).expect(0, "landlock").json();
    // scripts/test installs these. Any other must work where it is installed.
    let required = "c cpp go java javascript kotlin mpi-c mpi-cpp perl pypy3 python3 rust sql";
    for language in report["languages"].as_array().unwrap() {
        let is_required = required.split(' ').any(|id| language["id"] == id);
        assert!(language["state"] == "ok" || language["state"] == "missing" && !is_required, "{language}");
    }
}

#[test]
fn a_toolchain_cache_changes_no_verdict() {
    let desk = Desk::with_sum();
    desk.run(&["make-caches", "cpp", "java"]).expect(0, "");
    let entries = fs::read_dir(desk.path("home/cache/toolchains")).unwrap();
    assert_eq!(entries.filter(|entry| entry.as_ref().unwrap().path().join(".assize-seal").exists()).count(), 2);
    let body = "int main() { long a, b; std::cin >> a >> b; std::cout << a + b; }";
    assert_verdict(
        &desk.submit("sum", "a.cpp", format!("#include <bits/stdc++.h>\n#include <bits/stdc++.h>\n{body}")),
        "AC",
    );
    assert_verdict(&desk.submit("sum", "a.cpp", format!("// without bits/stdc++.h\n{body}")), "CE");
    let checked = "#define _GLIBCXX_DEBUG\n#include <bits/stdc++.h>\nint main() { std::vector<int> v(1); std::cout << 3 + 0 * v[1]; }";
    assert_verdict(&desk.submit("sum", "a.cpp", checked), "RTE");
    assert_says(
        &desk.submit("sum", "mine.java", "public class Other { int x = ; }")["failure"]["message"],
        "mine.java:1",
    );
}

#[test]
fn a_comparison_that_is_not_const_still_builds() {
    let source = "#include <iostream>\n#include <set>\nstruct less { bool operator()(int a, int b) { return a < b; } };\n\
        int main() { int a, b; std::cin >> a >> b; std::set<int, less> all; all.insert(a + b); std::cout << *all.begin(); }";
    assert_verdict(&Desk::with_sum().submit("sum", "a.cpp", source), "AC");
}

#[test]
fn static_linking_keeps_threads_exceptions_and_large_arrays_working() {
    let source = "#include <future>\n#include <iostream>\nthread_local long sum = 0; long big[100'000'000];\n\
        int main() { std::cin >> big[0] >> big[99'999'999]; auto add = [] { throw sum += big[0] + big[99'999'999]; };\n\
        try { std::async(std::launch::async, add).get(); } catch (long thrown) { std::cout << thrown + sum; } }";
    assert_verdict(&Desk::with_sum().submit("sum", "a.cpp", source), "AC");
}

#[test]
fn programs_of_several_files_and_odd_names_run() {
    let desk = Desk::with_sum();
    desk.write_all(
        "c",
        &[
            ("add.h", "long add(long, long);"),
            ("lib/add.c", "long add(long a, long b) { return a + b; }"),
            (".git/x.py", ""),
        ],
    );
    desk.write("c/-main.c", format!("#include \"add.h\"\n{}", SUM_C.replace("a + b", "add(a, b)")));
    desk.write_all(
        "py",
        &[
            ("solve.py", "from helper import add\nprint(add(*map(int, input().split())))"),
            ("helper.py", "def add(a, b): return a + b"),
        ],
    );
    let start = "package x.y; class Start { public static void main(String[] a) { System.out.println(Adder.add()); } }";
    let adder = "package x.y; public class Adder { static int add() { var in = new java.util.Scanner(System.in); return in.nextInt() + in.nextInt(); } }";
    desk.write_all("java", &[("Start.java", start), ("Adder-1.java", adder)]);
    desk.write("LOUD.CPP", SUM_C)
        .write("main.py.txt", SUM_PY)
        .write("wide.py", format!("\u{feff}{SUM_PY}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for program in ["c", "py", "java", "LOUD.CPP", "main.py.txt", "wide.py"] {
        desk.run(&["submit", "sum", program]).expect(0, "Accepted");
    }
    desk.write("answer", SUM_PY).run(&["submit", "sum", "answer", "--language", "Python"]).expect(0, "Accepted");
}

#[test]
fn a_problem_can_add_compiler_flags() {
    let desk = Desk::with_sum();
    desk.write("sum/assize.toml", "[flags]\nc = [\"-std=c90\", \"-pedantic-errors\"]");
    assert_verdict(&desk.submit("sum", "a.c", format!("// a C99 comment\n{SUM_C}")), "CE");
}

#[test]
fn the_optimisers_guesses_are_no_errors() {
    let desk = Desk::with_sum();
    desk.write("sum/assize.toml", "[flags]\nc = [\"-Wall\", \"-Werror\"]");
    let source = "#include <stdio.h>\nint main(void) { int a, b, sum; while (scanf(\"%d %d\", &a, &b) == 2) sum = a + b; printf(\"%d\\n\", sum); }";
    assert_verdict(&desk.submit("sum", "a.c", source), "AC");
}

#[test]
fn users_can_add_a_language() {
    let desk = Desk::with_sum();
    let own = "[shell]\nname = 'Shell'\nextensions = ['dash']\ntool = 'sh'\nrun = ['{tool}', '{main}']\nversion = []";
    desk.write("home/languages.toml", own);
    assert_verdict(&desk.submit("sum", "a.dash", "read a b; echo $((a + b))"), "AC");
    desk.write("home/languages.toml", "[shell]\nnmae = 1").run(&["languages"]).expect(2, "unknown field `nmae`");
}

#[test]
fn a_language_may_extend_another_and_leaves_it_its_files() {
    let desk = Desk::with_sum();
    let own =
        "[ansi]\nextend = 'c'\nname = 'ANSI C'\nstandards = [['-std=c90', '-pedantic-errors']]\nknows_standard = []";
    desk.write("home/languages.toml", own).write("a.c", format!("// a C99 comment\n{SUM_C}"));
    desk.run(&["submit", "sum", "a.c"]).expect(0, "Accepted");
    desk.run(&["submit", "sum", "a.c", "--language", "ansi"]).expect(1, "ISO C90");
}

#[test]
fn an_outdated_compiler_blames_no_program_and_gives_way_to_a_current_one() {
    let desk = Desk::with_sum();
    for (folder, version) in [("old", 1), ("new", 2)] {
        let tool = format!("{folder}/bin/checker");
        desk.write(&tool, format!("#!/bin/sh\n[ $1 = --version ] && echo Checker {version} || sh -n $1"));
        fs::set_permissions(desk.path(&tool), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let own = "[shell]\nname = 'Shell'\nextensions = ['dash']\ntool = 'checker'\noutdated = 'Checker 1'\n\
        install = 'get Checker 2'\ncompile = ['{tool}', '{main}']\nrun = ['sh', '{main}']";
    desk.write("home/languages.toml", own).write("right.dash", "read a b; echo $((a + b))").write("odd.dash", "((( if");
    let submit = |file, folders: &[&str]| {
        let path = env::join_paths(folders.iter().map(|folder| desk.path(folder))).unwrap();
        let mut command = desk.command(&["submit", "sum", file]);
        Ran::from(command.env("PATH", path).output().unwrap())
    };
    submit("right.dash", &["old/bin"]).expect(0, "Accepted");
    submit("odd.dash", &["old/bin"]).expect(2, "(Checker 1) is too old for today's Shell").expect(2, "get Checker 2");
    submit("odd.dash", &["old/bin", "new/bin"]).expect(1, "Syntax error");
}

#[test]
fn a_missing_toolchain_is_named_and_the_next_solution_stands_in_as_reference() {
    let desk = Desk::new();
    fs::create_dir(desk.path("bin")).unwrap();
    symlink(which::which("gcc").unwrap(), desk.path("bin/gcc")).unwrap();
    let submit = |file| {
        Ran::from(desk.command(&["submit", "p", &case_file(file)]).env("PATH", desk.path("bin")).output().unwrap())
    };
    let problem = concat!(env!("CARGO_MANIFEST_DIR"), "/problems/twinprimes");
    for file in ["problem.yaml", "assize.toml", "submissions/accepted/sieve.rs", "submissions/accepted/prefix.c"] {
        desk.write(
            &format!("p/{file}"),
            fs::read_to_string(format!("{problem}/{file}")).unwrap().replace("[0, 1000000]", "[0, 5000]"),
        );
    }
    submit("twinprimes/sieve.c").expect(0, "Accepted");
    submit("twinprimes/sieve.js").expect(2, "apt install nodejs");
}
