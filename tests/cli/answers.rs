//! Submit-answer problems.

use crate::{site::harness::TestSite, support::*};
use serde_json::{Value, json};
use std::fs;

const YAML: &str = "problem_format_version: 2025-09\nname: Sum\nuuid: 1\ntype: submit-answer";

fn desk() -> Desk {
    let desk = Desk::with_package(YAML, &[]);
    fs::remove_dir_all(desk.path("p/submissions")).unwrap();
    desk.write_all("p/data/secret", &[("2.in", "5 5\n"), ("2.ans", "10\n")]);
    desk
}

fn hand_in(desk: &Desk, files: &[(&str, &str)]) -> Ran {
    let _ = fs::remove_dir_all(desk.path("mine"));
    desk.write_all("mine", files);
    desk.run(&["submit", "p", "mine", "--json"])
}

#[test]
fn each_file_answers_the_case_of_its_name_or_number() {
    let desk = desk();
    hand_in(&desk, &[("1.out", "42"), ("2.out", "10\r\n")]).expect(0, "AC");
    hand_in(&desk, &[("Output_01.TXT", "42"), ("out/output2", "10"), ("input2.txt", "5 5"), ("a.c", SUM_C)])
        .expect(0, "AC");
    let failure = |files: &[(&str, &str)]| -> Value { hand_in(&desk, files).expect(1, "WA").json()["failure"].clone() };
    assert_eq!(failure(&[("1.out", "42"), ("2.out", "11")])["case"], "secret/2");
    assert_says(&failure(&[("1.out", "42")]), "No answer was handed in");
    hand_in(&desk, &[("2.out", "10"), ("2.txt", "11")]).expect(2, "both answer secret/2");
}

#[test]
fn the_site_takes_answers_and_no_program() {
    let desk = desk();
    fs::create_dir(desk.path("course")).unwrap();
    fs::rename(desk.path("p"), desk.path("course/sum")).unwrap();
    let site = TestSite::on_sqlite(desk);
    let student = site.student("ada");
    let program = json!({ "problem": "sum", "file_name": "a.c", "source": SUM_C });
    assert_says(&student.call("POST /submissions", program).expect(400), "takes the answers themselves");
    let answers = json!({ "problem": "sum", "file_name": "1.out", "source": "42", "files": { "2.out": "10" } });
    student.call("POST /submissions", answers).expect(202);
    assert_says(&student.when(1, "done"), "\"verdict\":\"AC\"");
    let page = student.page("/problems/sum");
    assert!(page.contains("Your answers") && !page.contains("<textarea"), "{page}");
    student.upload("POST /problems/sum", &[], &[("1.out", "42"), ("2.txt", "11")]).location();
    assert_says(&student.when(2, "done"), "\"verdict\":\"WA\"");
}
