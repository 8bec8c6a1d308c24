//! `verify` lets no wrong or unchecked reference through, and its reports hold wherever they are read.

use crate::support::*;
use std::process::Command;

const SQUARES_PY: &str = "for _ in range(int(input())):\n    print(int(input()) ** 2)\n";

#[test]
fn accepted_solutions_are_compared_with_the_whole_table() {
    let desk = Desk::with_squares(50_000, "precompute = true");
    desk.write("p/submissions/accepted/right.py", SQUARES_PY);
    desk.run(&["verify", "p", "--strict"]).expect(0, "0 errors, 0 warnings");
    // No row of the reference's own stands out here, so only a sweep meets this one.
    desk.write("p/submissions/accepted/slip.c", squares_but("square += n == 31417"));
    for _ in 0..2 {
        desk.run(&["verify", "p", "--draw=0"]).expect(1, "it disagrees with the reference").expect(1, "query: 31417");
    }
}

#[test]
fn a_wrong_new_reference_is_caught_by_the_right_solution_beside_it() {
    let desk = Desk::with_squares(50_000, "precompute = true");
    desk.write("p/ref.c", squares_but("if (square > 2499900000) square = 2499900000"));
    desk.write("p/submissions/accepted/right.py", SQUARES_PY);
    desk.run(&["verify", "p", "--strict"]).expect(1, "it disagrees with the reference");
}

#[test]
fn a_reference_that_nothing_independent_checks_is_a_warning() {
    let desk = Desk::with_squares(1000, "");
    desk.write_all("p", &[("1.in", "1\n3\n"), ("1.ans", "9\n")]);
    desk.run(&["verify", "p"]).expect(0, "warning: ref.c: nothing independent checks this reference");
    desk.write("p/submissions/accepted/copy.c", desk.read("p/ref.c").replace('\n', "\r\n"));
    desk.run(&["verify", "p", "--strict"]).expect(1, "nothing independent");
    desk.write("p/submissions/accepted/right.py", SQUARES_PY);
    // In a plain folder the drawn cases are the tests, so they may earn a label.
    desk.write("p/submissions/wrong_answer/slip.c", squares_but("square += n == 1000"));
    desk.run(&["verify", "p", "--strict"]).expect(0, "passed");
}

#[test]
fn a_plain_folder_may_have_a_checker_and_a_model_is_an_input_validator() {
    let desk = Desk::new();
    desk.copy("tables/toposort", "p").edit("p/assize.toml", "50000", "50");
    desk.write_all("p/data/secret", &[("1.in", "2 1\n1 2\n"), ("1.ans", "1 2\n")]);
    desk.run(&["verify", "p", "--strict"]).expect(0, "passed");
    std::fs::remove_file(desk.path("p/problem.yaml")).unwrap();
    desk.run(&["verify", "p", "--strict"]).expect(0, "passed");
    let other_order = desk.read("p/submissions/accepted/ref.py").replace("popleft", "pop");
    assert_verdict(&desk.submit("p", "other.py", other_order), "AC");
    assert_says(&desk.submit("p", "wrong.py", "print(3, 2, 1)")["failure"]["message"], "must come before");

    desk.write_all("p", &[("loop.in", "2 1\n1 1\n"), ("loop.ans", "1 2\n")]);
    desk.run(&["verify", "p"]).expect(1, "loop.in: this input does not fit the model");
    desk.write("p/data/sample/1.interaction", "");
    desk.run(&["submit", "p", "other.py"]).expect(2, "problem.yaml: it is missing");
}

#[test]
fn annotations_name_a_file_from_the_workspace_under_any_working_directory() {
    let desk = Desk::new();
    desk.write_all(
        "repo/problems/p",
        &[("1.in", "1 2\n"), ("1.ans", "4\n"), ("submissions/accepted/right.py", SUM_PY)],
    );
    let mut verify = desk.command(&["verify", "p"]);
    verify
        .current_dir(desk.path("repo/problems"))
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_WORKSPACE", desk.path("repo"));
    Ran::from(verify.output().unwrap()).expect(1, "::error file=problems/p/submissions/accepted/right.py,");
}

#[test]
fn the_junit_file_parses_whatever_a_program_says_or_is_called() {
    let desk = Desk::with_sum();
    desk.write("sum/submissions/accepted/slip\u{fffe}.py", "raise ValueError('unexpected ' + chr(0xFFFF) + chr(1))");
    desk.run(&["verify", "sum", "--junit=report.xml"]).expect(1, "unexpected");
    let mut parse = Command::new("python3");
    parse
        .args(["-c", "import sys, xml.etree.ElementTree as tree; tree.parse(sys.argv[1])"])
        .arg(desk.path("report.xml"));
    assert!(parse.status().unwrap().success());
    assert!(desk.read("report.xml").contains("unexpected \\u{ffff}"));
}
