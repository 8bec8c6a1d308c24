//! `assize export`, and the starters that a setter begins with. problemtools is the judge of what it accepts.

use crate::{polygon, support::*};
use std::process::Command;

/// `scripts/test` installs it.
const VERIFYPROBLEM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/problemtools/bin/verifyproblem");

/// The statement needs LaTeX, and is not checked.
#[track_caller]
fn assert_exported_soundly(desk: &Desk) {
    desk.run(&["export", "p", "--out", "exported", "--draw", "3"]).expect(0, "Wrote exported");
    desk.run(&["verify", "exported"]).expect(0, "passed");
    let mut peer = Command::new(VERIFYPROBLEM);
    peer.args(["exported", "-t", "1", "-p", "config", "data", "graders", "submissions", "validators"])
        .current_dir(desk.path(""));
    Ran::from(peer.output().expect("problemtools, as scripts/test installs it")).expect(0, " 0 errors");
}

#[test]
fn the_starters_of_a_contest_are_strictly_sound_and_problemtools_takes_their_exports() {
    for kind in ["package", "checker", "tolerance", "subtasks", "interactor"] {
        let desk = Desk::with_starter(kind);
        desk.run(&["verify", "p", "--strict"]).expect(0, "passed");
        assert_exported_soundly(&desk);
    }
}

#[test]
fn polygons_checker_groups_and_generated_tests_judge_alike_after_an_export() {
    let desk = polygon::with_groups();
    assert_exported_soundly(&desk);
    for (slip, score) in [(0, 100.0), (300, 30.0), (20, 0.0)] {
        let source = format!("a, b = map(int, input().split())\nprint(a + b + (a == {slip}))");
        assert_eq!(desk.submit("exported", "a.py", source)["score"], score);
    }
}

#[test]
fn a_checkers_own_failure_is_no_verdict_after_an_export() {
    let desk = polygon::standard();
    let checker = "import sys\n\
                   got, wanted = (open(path).read().strip() for path in sys.argv[2:])\n\
                   if got == 'half':\n    sys.exit('partially correct (1)')\n\
                   sys.exit(0 if int(got) == int(wanted) else 1)";
    desk.write("p/files/check.py", checker);
    desk.edit("p/problem.xml", "files/check.cpp\" type=\"cpp.g++17", "files/check.py\" type=\"python.3");
    desk.run(&["export", "p", "--out", "exported"]).expect(0, "Wrote exported");
    assert_verdict(&desk.submit("exported", "a.c", SUM_C), "AC");
    for (output, verdict) in [("4", "WA"), ("three", "JE"), ("half", "JE")] {
        assert_verdict(&desk.submit("exported", "a.py", format!("print('{output}')")), verdict);
    }
}

#[test]
fn an_interactors_crash_is_no_verdict_after_an_export_unless_the_program_has_left() {
    let desk = polygon::standard();
    let interactor = "import sys\nprint(open(sys.argv[1]).read(), end='', flush=True)\n\
                      open(sys.argv[2], 'w').write(str(int(input())))";
    polygon::add_interactor(&desk, interactor);
    desk.run(&["export", "p", "--out", "exported"]).expect(0, "Wrote exported");
    assert_verdict(&desk.submit("exported", "a.c", SUM_C), "AC");
    for (source, verdict) in [("print(4)", "WA"), ("input()", "WA"), ("print('three')", "JE")] {
        assert_verdict(&desk.submit("exported", "a.py", source), verdict);
    }
}

#[test]
fn an_error_that_an_interactor_logs_and_survives_is_no_crash_after_an_export() {
    let interactor = "import sys, traceback\nprint(open(sys.argv[1]).read(), end='', flush=True)\n\
                      open(sys.argv[2], 'w').write(input())\n\
                      try:\n    input()\nexcept EOFError:\n    traceback.print_exc()";
    let desk = polygon::standard();
    polygon::add_interactor(&desk, interactor);
    desk.run(&["export", "p", "--out", "exported"]).expect(0, "Wrote exported");
    assert_verdict(&desk.submit("exported", "a.c", SUM_C), "AC");
}

#[test]
fn a_zip_has_what_domjudge_reads_and_replaces_nothing() {
    let desk = Desk::with_starter("package");
    assert_eq!(desk.run(&["export", "p", "--json"]).expect(0, "").json()["out"], "p.zip");
    let archive = zip::ZipArchive::new(std::fs::File::open(desk.path("p.zip")).unwrap()).unwrap();
    for name in ["problem.yaml", "domjudge-problem.ini", "problem.html", "problem_statement/problem.en.tex"] {
        assert!(archive.index_for_name(name).is_some(), "{name}");
    }
    desk.run(&["export", "p"]).expect(2, "p.zip exists already");
}

#[test]
fn what_another_judge_would_judge_otherwise_is_refused_by_name() {
    for (kind, cause) in [("function", "a [function]"), ("prompts", "`prompts`"), ("sql", "[sql]")] {
        let desk = Desk::with_starter(kind);
        desk.run(&["export", "p"]).expect(2, cause);
        assert!(!desk.path("p.zip").exists());
    }
}
