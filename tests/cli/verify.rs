mod interaction;
mod lax;
mod weak_tests;

use crate::support::*;
use serde_json::{Value, json};
use std::fs;

const WRONG: &str = "print(3)";
const ENDLESS_ON_SECRET: &str = "a, b = map(int, input().split())\nwhile a > 1: pass\nprint(a + b)";

fn verify(desk: &Desk, status: i32) -> Value {
    desk.run(&["verify", "p", "--json"]).expect(status, "").json()["problems"][0].take()
}

#[track_caller]
fn assert_silent(desk: &Desk) {
    desk.run(&["verify", "p", "--strict"]).expect(0, "0 errors, 0 warnings");
}

/// The problem has this one fault, which is a warning.
#[track_caller]
fn assert_warns(desk: &Desk, words: &str) {
    let warnings = &verify(desk, 0)["warnings"];
    assert_eq!(warnings.as_array().unwrap().len(), 1, "wanted {words:?}, got {warnings:#}");
    assert_says(warnings, words);
}

#[test]
fn a_new_problem_verifies_at_once() {
    let desk = Desk::new();
    desk.run(&["new", "contest/day 1/it's: new"]).expect(0, "Created");
    desk.run(&["verify", "contest", "--strict"]).expect(0, "0 errors, 0 warnings");
    desk.run(&["new", "contest"]).expect(2, "exists already");
}

#[test]
fn every_fault_is_reported_in_one_run() {
    let desk = Desk::with_package(
        &format!("{CURRENT}colour: red"),
        &[
            ("data/secret/1.in", "20 22\n"),
            ("data/secret/1.ans", "42\n"),
            ("data/secret/2.in", "1  1\n"),
            ("data/secret/2.ans", "2\n"),
            ("data/secret/3.in", "1 1\n"),
            ("data/invalid_input/fine.in", "1 1\n"),
            ("data/invalid_output/right.in", "1 1\n"),
            ("data/invalid_output/right.ans", "2"),
            ("data/invalid_output/right.out", "2"),
            ("submissions/accepted/wrong.py", WRONG),
            ("submissions/wrong_answer/right.py", SUM_PY),
            ("submissions/run_time_error/broken.c", "int main( {"),
            ("submissions/accepted/other.xyz", "main = pure ()"),
        ],
    );
    let ran = Ran::from(
        desk.command(&["verify", "p", "--json", "--junit", "out.xml"]).env("GITHUB_ACTIONS", "true").output().unwrap(),
    );
    let problem = ran.json()["problems"][0].take();
    for fault in [
        "problem.yaml: `colour`",
        "data/secret/2.in: this input is invalid",
        "data/secret/3.in: its answer file 3.ans is missing",
        "fine.in: this input is meant to be invalid",
        "right.out: this output should get WA",
        "wrong.py: it may get only AC, but got WA on secret/1",
        "right.py: it must get WA",
        "broken.c: it got CE",
    ] {
        assert_says(&problem["errors"], fault);
    }
    assert_eq!((problem["errors"].as_array().unwrap().len(), &problem["ok"]), (8, &json!(false)));
    assert_says(&problem["skipped"], "other.xyz");
    ran.expect(1, "::error file=p/data/secret/2.in,title=p::");
    assert!(desk.read("out.xml").contains("failures=\"4\""));
}

#[test]
fn legacy_labels_are_about_the_overall_verdict() {
    let slow_then_wrong = format!("{ENDLESS_ON_SECRET}\nprint('extra' * (a == 0))");
    let desk = Desk::with_package(
        "",
        &[
            ("data/secret/1.in", "20 22\n"),
            ("data/secret/1.ans", "42\n"),
            ("data/secret/2.in", "0 0\n"),
            ("data/secret/2.ans", "0\n"),
            (".timelimit", "0.5"),
            ("submissions/time_limit_exceeded/slow.py", &slow_then_wrong),
            ("submissions/runtime_error/loud.py", "print('x' * 9000000)"),
            ("submissions/wrong_answer/three.py", WRONG),
            ("submissions/stray.py", ""),
        ],
    );
    let problem = verify(&desk, 0);
    let verdicts: Vec<_> = problem["submissions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| (entry["path"].as_str().unwrap(), entry["verdict"].as_str().unwrap()))
        .collect();
    assert_eq!(
        verdicts,
        [
            ("accepted/sum.c", "AC"),
            ("wrong_answer/three.py", "WA"),
            ("time_limit_exceeded/slow.py", "TLE"),
            ("runtime_error/loud.py", "OLE")
        ]
    );
    desk.run(&["verify", "p", "--strict"]).expect(1, "stray.py");
}

#[test]
fn submissions_yaml_adds_and_replaces_expectations() {
    let rules = "wrong_answer:\n  permitted: [AC, WA, RTE]\n'wrong_answer/{a,b}.*':\n  language: python3\n  sample:\n    permitted: [AC]\n  secret/*:\n    required: [WA]";
    let desk = Desk::with_package(
        CURRENT,
        &[("submissions/submissions.yaml", rules), ("submissions/wrong_answer/a.text", WRONG)],
    );
    verify(&desk, 0);
    desk.write("p/submissions/wrong_answer/b.py", "print(42)");
    assert_says(&verify(&desk, 1)["errors"], "b.py: it may get only AC, but got WA on sample/1");
}

#[test]
fn the_time_limit_must_have_both_margins() {
    let burning = |micros| {
        format!(
            "#include <time.h>\n__attribute__((constructor)) void f(void) {{ while (clock() < {micros}); }}\n{SUM_C}"
        )
    };
    let desk = Desk::with_package(
        CURRENT,
        &[
            ("submissions/accepted/slow.c", &burning(300_000)),
            ("submissions/time_limit_exceeded/close.c", &burning(560_000)),
        ],
    );
    let errors = &verify(&desk, 1)["errors"];
    assert_says(errors, "lacks its margin of 2×");
    assert_says(errors, "ends within 1.5×");
}

#[test]
fn times_are_drawn_against_the_limit_and_its_margins() {
    let endless = SUM_C.replace("printf(", "for (volatile long i = a; i > 1;); printf(");
    let desk = Desk::with_package(CURRENT, &[("submissions/time_limit_exceeded/slow.c", &endless)]);
    let report = desk.run(&["verify", "p"]).expect(0, "| the limit of 0.5 s; : its margins, 0.25 s and 0.75 s").stdout;
    let bar = |name: &str| report.lines().rfind(|line| line.starts_with(name)).unwrap().replace([' ', '-'], "");
    assert!(bar("accepted/sum.c").contains("o:|:]"), "{report}");
    assert!(bar("time_limit_exceeded/slow.c").replace(':', "").contains("o|T]"), "{report}");

    let problem = verify(&desk, 0);
    assert_eq!(problem["time_margins"], json!({"accepted_within": 0.25, "too_slow_from": 0.75}));
    let slowest = &problem["submissions"][1]["times"][1];
    assert_eq!((&slowest["case"], &slowest["verdict"]), (&json!("secret/1"), &json!("TLE")));
    assert!(slowest["seconds"].as_f64().unwrap() > 0.5);
}

#[test]
fn a_lax_validator_an_unsteady_reference_and_a_missing_solution_fail() {
    let files = [
        ("output_validator/v.py", "exit(42)"),
        ("assize.toml", "reference = \"dice.py\""),
        ("dice.py", "import os\nprint(os.urandom(9))"),
    ];
    let errors = &verify(&Desk::with_package(CURRENT, &files), 1)["errors"];
    for fault in ["empty output is accepted", "junk words is accepted", "different answers to sample/1"] {
        assert_says(errors, fault);
    }
    let desk = Desk::with_package(CURRENT, &[]);
    fs::rename(desk.path("p/submissions/accepted/sum.c"), desk.path("p/submissions/accepted/sum.xyz")).unwrap();
    assert_says(&verify(&desk, 1)["errors"], "no accepted solution that runs here");
}

#[test]
fn accepted_solutions_are_compared_with_the_reference_on_drawn_inputs() {
    let model = "reference = \"submissions/accepted/sum.c\"\n[input]\nformat = [\"a b\"]\nvalues = { a = { int = [0, 15] }, b = { int = [0, 22] } }";
    let wrong_on = |pair: &str| SUM_C.replace("a + b", &format!("a + b + ({pair})"));
    let files = [
        ("assize.toml", model),
        ("submissions/accepted/edge.c", &wrong_on("a + b == 0")),
        ("submissions/accepted/rare.c", &wrong_on("a == 7 && b == 13")),
    ];
    let desk = Desk::with_package(CURRENT, &files);
    let errors = &verify(&desk, 1)["errors"];
    assert_says(errors, "data/secret/1.in: this input does not fit the model in assize.toml: line 1: `a` is 20");
    assert_says(errors, "edge.c: it disagrees with the reference");
    assert_says(errors, "input:\\n0 0");
    desk.write("p/input_validators/v.c", "int main() { return 42; }");
    fs::remove_file(desk.path("p/input_validators/v.py")).unwrap();
    desk.run(&["verify", "p", "--exhaustive"]).expect(1, "7 13");
}

#[test]
fn results_are_reused_until_something_they_depend_on_changes() {
    // Its message differs on every real run.
    let noisy = "import os, sys\nsys.exit(os.urandom(8).hex())";
    let desk = Desk::with_package(CURRENT, &[("submissions/accepted/z.py", noisy)]);
    let first = verify(&desk, 1)["errors"].take();
    desk.write("p/submissions/accepted/new.py", SUM_PY);
    assert_eq!(verify(&desk, 1)["errors"], first);
    assert_ne!(desk.run(&["verify", "p", "--json", "--no-cache"]).json()["problems"][0]["errors"], first);
    desk.write("p/data/sample/1.ans", "4\n");
    assert_says(&verify(&desk, 1)["errors"], "sum.c: it may get only AC");
}

#[test]
fn a_model_that_is_wider_than_the_validator_is_said_to_be() {
    let desk = Desk::new();
    desk.run(&["new", "p"]).expect(0, "");
    desk.write("p/assize.toml", desk.read("p/assize.toml").replace("[1, 1000]", "[1, 2000]"));
    desk.run(&["verify", "p"]).expect(0, "allows more than the validators do").expect(0, "must be from 1 to 1000");
}
