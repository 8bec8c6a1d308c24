//! A problem that is in doubt gives no verdict.

use crate::{
    hunt::{PAIR, sum_after},
    support::*,
};
use serde_json::json;
use std::os::unix::fs::symlink;

const OVERFLOWS: &str = "b = (int)(a + b) - a";

fn submit(desk: &Desk, problem: &str) -> Ran {
    desk.write("a.c", SUM_C).run(&["submit", problem, "a.c"])
}

/// With `p/`, whose reference is wrong where the sum overflows.
fn with_wrong_reference() -> Desk {
    let desk = Desk::new();
    desk.write("p/assize.toml", PAIR.replace("1e9", "2e9")).write("p/right.c", sum_after(OVERFLOWS));
    desk.write("class/ada.c", SUM_C).write("class/bo.c", sum_after(OVERFLOWS));
    desk
}

fn assert_nobody_is_graded(desk: &Desk, words: &str) {
    let graded = desk.run(&["grade", "p", "class", "--out=out", "--seed=1", "--json"]).expect(3, words).json();
    assert_eq!([&graded["students"][0]["score"], &graded["students"][1]["score"]], [&json!(null); 2]);
}

#[test]
fn a_reference_that_fails_a_stored_test_grades_nobody_until_it_is_mended() {
    let desk = with_wrong_reference();
    desk.write_all("p", &[("1.in", "2000000000 2000000000\n"), ("1.ans", "4000000000\n")]);
    assert_nobody_is_graded(&desk, "gets WA on the stored test 1");
    desk.run(&["hunt", "p", "class/ada.c"]).expect(3, "gets WA on the stored test 1");
    desk.write("p/right.c", SUM_C);
    let graded = desk.run(&["grade", "p", "class", "--out=out", "--json"]).expect(0, "").json();
    assert_eq!([&graded["students"][0]["verdict"], &graded["students"][1]["verdict"]], ["AC", "WA"]);
}

#[test]
fn accepted_solutions_that_disagree_blame_nobody_and_store_no_answer() {
    let desk = with_wrong_reference();
    desk.write_all("p", &[("1.in", "1 2\n"), ("1.ans", "3\n"), ("submissions/accepted/other.c", SUM_C)]);
    assert_nobody_is_graded(&desk, "disagrees with");
    desk.run(&["hunt", "p", "class/ada.c", "--seconds=60"]).expect(3, "disagrees with");
    desk.run(&["strengthen", "p", "class/ada.c", "--seconds=2", "--write"]).expect(3, "disagrees with");
    let answers = assize_judge::files::entries(&desk.path("p")).unwrap();
    let answers = answers.iter().filter(|path| path.extension().is_some_and(|it| it == "ans"));
    assert!(answers.map(|path| std::fs::read_to_string(path).unwrap()).all(|answer| !answer.starts_with('-')));
}

#[test]
fn no_input_is_made_without_every_validator() {
    let config = PAIR.replace("right.c", "submissions/accepted/sum.c");
    let desk = Desk::with_package(CURRENT, &[("assize.toml", &config)]);
    desk.write("home/languages.toml", "[python3]\ntool = 'absent'\n[pypy3]\ntool = 'absent'\n").write("a.c", SUM_C);
    for command in ["submit", "hunt", "strengthen"] {
        desk.run(&[command, "p", "a.c"]).expect(2, "without its input validator");
    }
    desk.run(&["verify", "p"]).expect(1, "not proved valid");
}

#[test]
fn a_test_that_would_not_run_stops_the_judging() {
    let pair = |desk: &Desk, input: &str, answer: &str| _ = desk.write(input, "5 6\n").write(answer, "11\n");
    for stem in ["data/hidden/2", "data/secret/big case"] {
        let desk = Desk::with_package(CURRENT, &[]);
        pair(&desk, &format!("p/{stem}.in"), &format!("p/{stem}.ans"));
        submit(&desk, "p").expect(2, stem);
    }
    let deep = "d/".repeat(17);
    for (input, answer) in [
        ("input2.txt", "result2.txt"),
        ("input3.txt", "output3 (1).txt"),
        (&format!("{deep}3.in"), &format!("{deep}3.ans")),
    ] {
        let desk = Desk::with_sum();
        pair(&desk, &format!("sum/{input}"), &format!("sum/{answer}"));
        submit(&desk, "sum").expect(2, "this test would not be run");
    }
    let desk = Desk::with_sum();
    pair(&desk, "elsewhere/3.in", "elsewhere/3.ans");
    symlink("../elsewhere", desk.path("sum/more")).unwrap();
    submit(&desk, "sum").expect(2, "this link leads to tests");
}

#[test]
fn files_for_people_beside_the_tests_stop_nothing() {
    let desk = Desk::with_package(CURRENT, &[("data/secret/README.md", "Tests"), ("data/notes.txt", "To do")]);
    submit(&desk, "p").expect(0, "Accepted");
    let desk = Desk::with_sum();
    desk.write_all("sum", &[("README.txt", "Tests"), ("input format.txt", "Two numbers"), ("Makefile.in", "all:")]);
    submit(&desk, "sum").expect(0, "Accepted");
}

#[test]
fn a_setting_is_applied_or_refused() {
    let desk = Desk::with_package("name: Sum\n", &[("assize.toml", "[limits]\nseconds = 5\n")]);
    assert_eq!(desk.submit("p", "a.c", SUM_C)["limits"]["seconds"], 5.0);
    submit(desk.write("p/.timelimit", "2"), "p").expect(2, "keep one");

    let desk = Desk::with_package("name: Sum\nvalidator_flag: float_tolerance 1e-4\n", &[]);
    submit(&desk, "p").expect(2, "`validator_flag`");
    submit(desk.write("p/problem.yaml", "name: Sum\nthanks: everyone\n"), "p").expect(0, "Accepted");
    submit(Desk::with_sum().write("sum/Assize.toml.txt", "compare = 'exact'"), "sum").expect(2, "call the file");
}

#[test]
fn a_time_limit_inferred_without_a_solution_fails_nobody() {
    let desk = Desk::with_package("name: Sum\n", &[("submissions/accepted/Slow.java", "class Slow {}")]);
    desk.write("home/languages.toml", "[java]\ntool = 'absent'\n");
    assert_verdict(&desk.submit("p", "right.c", SUM_C), "AC");
    assert_verdict(&desk.submit("p", "wrong.c", sum_after("a++")), "WA");
    let slow = desk.submit("p", "slow.c", sum_after("for (volatile int i = 0;;) i = 1"));
    assert_verdict(&slow, "JE");
    assert_says(&slow["failure"]["message"], "Slow.java");
}

#[test]
fn a_new_test_joins_the_group_that_allows_it() {
    let validator =
        "import sys\nsys.exit(42 if max(map(int, input().split())) <= int((sys.argv + [2e9])[1]) else 43)\n";
    let config = PAIR.replace("right.c", "submissions/accepted/sum.c");
    let files = [
        ("assize.toml", &config[..]),
        ("data/secret/large/1.in", "1000 1\n"),
        ("data/secret/large/1.ans", "1001\n"),
        ("data/secret/large/test_group.yaml", "max_score: 70\n"),
        ("data/secret/small/1.in", "5 7\n"),
        ("data/secret/small/1.ans", "12\n"),
        ("data/secret/small/test_group.yaml", "max_score: 30\ninput_validator_args: ['100']\n"),
    ];
    let desk = Desk::with_package(&format!("type: scoring\n{CURRENT}"), &files);
    desk.write("a.c", sum_after("if (a > 100000) a++"));
    let strengthen = ["strengthen", "p", "a.c", "--seconds=20", "--write"];
    desk.run(&strengthen).expect(2, "name it with --group");
    desk.write("p/input_validators/v.py", validator);
    desk.run(&strengthen).expect(0, "data/secret/large/strengthened-01.in");
}
