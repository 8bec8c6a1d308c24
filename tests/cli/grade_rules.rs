//! Which program counts, and what it earns.

use crate::support::*;
use serde_json::{Value, json};

#[test]
fn perfect_work_gets_exactly_the_points() {
    for count in [3, 6] {
        let desk = Desk::new();
        for number in 1..=count {
            desk.write_all(&format!("lab/ex{number}"), &[("1.in", "1 2\n"), ("1.ans", "3\n")]);
            desk.write(&format!("class/ann/ex{number}.py"), SUM_PY);
        }
        assert_eq!(desk.grade("lab", &["--points", "10"]).scores(), json!({ "ann": 10 }));
    }
}

#[test]
fn a_failed_drawn_case_costs_points_where_every_group_is_passed() {
    let narrow = squares_but("square = (int) square");
    let desk = Desk::with_squares(100_000, "");
    let group = |name: &str, points: u32, most: u32| {
        format!("[[groups]]\nname = '{name}'\npoints = {points}\nvalues.n = {{ int = [1, {most}] }}\n")
    };
    desk.write("p/assize.toml", desk.read("p/assize.toml") + &group("tiny", 40, 10) + &group("small", 60, 1000));
    let judgement = desk.submit("p", "narrow.c", narrow);
    assert_eq!((&judgement["verdict"], &judgement["score"]), (&json!("WA"), &json!(60)));

    let model = "[input]\nformat = ['a b']\nvalues.a = { int = [0, 1000] }\nvalues.b = { int = [0, 1000] }\n";
    let groups = [
        ("assize.toml", model),
        ("data/secret/g1/test_group.yaml", "max_score: 30"),
        ("data/secret/g1/1.in", "1 1\n"),
        ("data/secret/g1/1.ans", "2\n"),
        ("data/secret/g2/test_group.yaml", "max_score: 70"),
        ("data/secret/g2/1.in", "2 2\n"),
        ("data/secret/g2/1.ans", "4\n"),
    ];
    let desk = Desk::with_package(&format!("{CURRENT}type: scoring"), &groups);
    let judgement = desk.submit("p", "class/ann.c", SUM_C.replace("a + b", "(a + b) % 256"));
    assert_eq!((&judgement["verdict"], &judgement["score"]), (&json!("WA"), &json!(70)));
    // Bo has earned the last group, whatever is drawn.
    desk.write("class/bo.py", "print(3 if input() == '1 2' else 4)");
    assert_eq!(desk.grade("p", &[]).scores(), json!({ "ann": 70, "bo": 70 }));
    assert!(desk.read("out/feedback/ann.html").contains("other inputs"));
    assert_eq!(desk.submit("p", "right.c", SUM_C)["score"], 100);
}

#[test]
fn the_verdict_file_the_page_and_the_terminal_give_one_score() {
    let desk = Desk::with_sum();
    assert_eq!(desk.write("class/ann.py", HALF_PY).scores(&[]), json!({ "ann": 50 }));
    assert_eq!(serde_json::from_str::<Value>(&desk.read("out/verdicts/ann.verdict.json")).unwrap()["score"], 50);
    assert!(desk.read("out/feedback/ann.html").contains("50 of 100 points"));
    desk.run(&["submit", "sum", "class/ann.py", "--gradescope", "results.json"]).expect(1, "50 / 100");
}

#[test]
fn a_choice_between_programs_that_score_differently_is_the_teachers() {
    let desk = Desk::with_sum();
    let wrong = "input()\nprint(3)\n";
    desk.write_all("class/open", &[("a.py", wrong), ("b.py", SUM_PY)]);
    desk.write_all("class/misled", &[("sum.py", wrong), ("final.py", SUM_PY)]);
    desk.write_all("class/named", &[("sum.py", SUM_PY), ("other.py", wrong)]);
    desk.write_all("class/alike", &[("a.py", SUM_PY), ("b.c", SUM_C)]);
    desk.write_all("class/current", &[("sum.py", wrong), ("old/sum.py", SUM_PY)]);
    let mut wanted = json!({ "open": null, "misled": null, "named": 100, "alike": 100, "current": 50 });
    assert_eq!(desk.scores(&[]), wanted);
    assert_eq!(desk.grade("sum", &[]).json()["judged"], 0);
    for (file, score) in [("open/b.py", 100), ("open/a.py", 50)] {
        wanted["open"] = json!(score);
        assert_eq!(desk.scores(&["--choose", file]), wanted);
    }
    assert_eq!(desk.scores(&[]), wanted);

    desk.run(&["submit", "sum", "class/open", "--gradescope", "results.json"]);
    let results: Value = serde_json::from_str(&desk.read("results.json")).unwrap();
    assert!(results["score"].is_null() && results["output"].to_string().contains("a.py or b.py"), "{results}");
}

#[test]
fn the_teacher_says_which_attempt_counts_and_what_lateness_costs() {
    let desk = Desk::with_sum();
    desk.write_all("class", &[("broke_1_10_a.py", SUM_PY), ("broke_LATE_1_20_a-1.py", "print(0)")]);
    desk.write_all("class", &[("mended_2_11_a.py", HALF_PY), ("mended_LATE_2_21_a-1.py", SUM_PY)]);
    desk.write_all(
        "class",
        &[("worse_3_12_a.py", SUM_PY), ("worse_3_13_a-1.py", HALF_PY), ("tardy_LATE_4_22_a.py", SUM_PY)],
    );
    for (flags, [broke, mended, worse, tardy]) in [
        (&[][..], [100, 100, 50, 100]),
        (&["--attempt=last"], [0, 100, 50, 100]),
        (&["--attempt=best", "--late-penalty=20"], [100, 80, 100, 80]),
        (&["--late-penalty=60%"], [100, 50, 100, 40]),
        (&["--attempt=best-on-time", "--late-penalty=0"], [100, 50, 100, 100]),
    ] {
        assert_eq!(
            desk.scores(flags),
            json!({ "broke": broke, "mended": mended, "worse": worse, "tardy": tardy }),
            "{flags:?}"
        );
    }
    assert!(desk.read("out/grades.csv").contains("broke,1,broke_1_10_a.py,no,AC,100"));
}

#[test]
fn blackboards_attempts_are_late_after_the_due_minute() {
    let desk = Desk::with_sum();
    desk.write("class/Lab_ann_attempt_2026-03-01-23-59-40_a.py", SUM_PY);
    desk.write("class/Lab_bo_attempt_2026-03-02-00-00-10_a.py", SUM_PY);
    assert_eq!(desk.scores(&["--due=2026-03-01", "--late-penalty=10"]), json!({ "ann": 100, "bo": 90 }));
    assert!(desk.read("out/feedback/bo.html").contains("10% of its score is taken off"));
}
