//! What a student is told of a program that fails, or cannot be taken.

use super::{SECRET, course, harness::TestSite, sleeper};
use crate::{hunt::sum_after, support::*};
use serde_json::{Value, json};

/// It fails the secret case first, and then drawn ones.
fn overflowing() -> String {
    sum_after("if (a > 900000) b++")
}

#[test]
fn the_first_failure_that_is_no_secret_is_shrunk_and_shown() {
    let site = TestSite::new();
    let ada = site.student("ada");
    let done = ada.judged("sum", &overflowing());
    assert_eq!(
        [&done["is_secret"], &done["judgement"]["visible_failure"]["input"]],
        [&json!(true), &json!("900001 0\n")]
    );
    assert_eq!(done["judgement"]["score"].as_f64(), done["score"].as_f64());
    let page = ada.page("/submissions/1");
    assert!(page.contains("900001 0") && !page.contains(SECRET), "{page}");

    let crashing = "a, b = map(int, input().split())\nprint((a + b) // (a <= 900000))";
    ada.when(ada.hand_in(json!({ "problem": "sum", "file_name": "a.py", "source": crashing })), "done");
    assert!(ada.page("/submissions/2").contains("ZeroDivisionError"));

    site.teacher().call("PATCH /problems/sum", json!({ "shown": "samples" })).expect(204);
    assert_eq!(ada.get("/submissions/1")["judgement"]["visible_failure"], Value::Null);
    assert!(!ada.page("/submissions/1").contains("900001 0"));
}

#[test]
fn feedback_files_and_gradescope_show_it_too() {
    let desk = course();
    assert_says(&desk.gradescope("course/sum", "class/ada.c", &overflowing())["output"], "900001 0");
    desk.grade("course/sum", &[]).expect(0, "");
    let page = desk.read("out/feedback/ada.html");
    assert!(page.contains("900001 0") && page.contains("This case is secret") && !page.contains(SECRET), "{page}");
    desk.grade("course/sum", &["--show=samples"]).expect(0, "");
    assert!(!desk.read("out/feedback/ada.html").contains("900001 0"));
}

#[test]
fn submit_shows_what_the_page_shows() {
    let site = TestSite::new();
    let token = site.student("ada").token;
    let submit = |source: String| {
        let mut command = site.desk.write("a.c", source).command(&["submit", "sum", "a.c", "--server", &site.address]);
        Ran::from(command.env("ASSIZE_TOKEN", &token).output().unwrap())
    };
    let said = submit(overflowing()).expect(1, "900001 0").stdout;
    assert!(said.contains("the limits are") && !said.contains("; time "), "{said}");
    let written: Value = serde_json::from_str(&site.desk.read("a.c.verdict.json")).unwrap();
    assert_eq!(written["score"].as_f64(), site.teacher().get("/submissions/1")["score"].as_f64());

    // Only the secret case fails, so the site searches by itself.
    submit(sum_after("if (b == 123) b++")).expect(1, "0 123");
}

#[test]
fn a_secret_time_out_names_its_limit_and_a_running_program_is_not_said_to_compile() {
    let desk = course();
    desk.write("course/slow/assize.toml", "[limits]\nseconds = 0.5");
    let site = TestSite::on_sqlite(desk);
    let ada = site.student("ada");
    let id = ada.submit("slow", &sleeper(100_000));
    eventually("its first case runs", || ada.page("/submissions/1").contains("Judging: 0 of 3").then_some(()));
    ada.when(id, "done");
    assert!(ada.page("/submissions/1").contains("The time limit is 0.5 s."));
    let list = ada.page("/submissions");
    assert!(list.contains("TLE\">Time limit exceeded</span>") && list.contains("0 of 100"), "{list}");
}

#[test]
fn a_language_that_cannot_be_used_is_answered_with_those_that_can() {
    let desk = course();
    desk.write("home/languages.toml", "[go]\ntool = 'no-such-go'");
    let site = TestSite::on_sqlite(desk);
    let ada = site.student("ada");
    for name in ["a.xyz", "a.go"] {
        let refusal = ada.call("POST /submissions", json!({ "problem": "sum", "file_name": name, "source": "1" }));
        let said = refusal.expect(400).to_string();
        assert!(
            said.contains("This problem takes ")
                && said.contains("C (.c), ")
                && !said.contains("(.go)")
                && !said.contains("apt"),
            "{said}"
        );
    }
}

#[test]
fn a_pasted_program_tells_its_language() {
    let site = TestSite::new();
    let ada = site.student("ada");
    for (source, language) in [
        (SUM_C, "c"),
        ("#include <bits/stdc++.h>\nint main() { std::string input(\"\"); }", "cpp"),
        ("import java.util.*;\npublic class Sum {\n  public static void main(String[] a) {}\n}", "java"),
        ("a = int(input())\nif a:\n    print(a)", "python3"),
        ("const text = require('fs').readFileSync(0);", "javascript"),
        ("package main\nimport \"fmt\"\nfunc main() {\n\tfmt.Println(1)\n}", "go"),
    ] {
        let page = ada.upload("POST /problems/slow", &[("source", source)], &[]).location();
        assert_eq!(ada.get(&page)["language"], language);
    }
}
