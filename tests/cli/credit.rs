//! Scores rank programs as their faults do: by query, and by drawn subtasks.

use crate::{site::harness::Server, support::*};
use serde_json::json;
use std::collections::HashMap;

/// Grades the programs in `class/`, and returns each score by its file's stem.
fn scores(desk: &Desk, problem: &str) -> HashMap<String, f64> {
    let graded = desk.run(&["grade", problem, "class", "--out=out", "--seed=5", "--json"]).json();
    let students = graded["students"].as_array().unwrap().iter();
    students.map(|it| (it["student"].as_str().unwrap().into(), it["score"].as_f64().unwrap())).collect()
}

#[test]
fn a_rare_slip_costs_less_than_a_common_one() {
    let desk = Desk::new();
    desk.copy("tables/binom", "p").copy("tables/wrong/binom", "class");
    let scores = scores(&desk, "p");
    assert!((90.0..100.0).contains(&scores["one_query"]), "{scores:?}");
    assert!((1.0..50.0).contains(&scores["most_queries"]), "{scores:?}");
}

#[test]
fn a_program_that_is_right_wherever_another_is_never_scores_lower() {
    let desk = Desk::with_squares(1_000_000, "[limits]\nseconds = 0.5");
    let nested = ["n == 1000000", "n == 1000000 || n % 64 == 37", "n == 1000000 || n % 8 == 5", "n > 4"];
    for (rank, slips_on) in nested.iter().enumerate() {
        for (kind, slip) in [("wrong", "square++"), ("crash", "abort()"), ("silent", "continue")] {
            desk.write(&format!("class/{kind}{rank}.c"), squares_but(&format!("if ({slips_on}) {slip}")));
        }
    }
    desk.write("class/hang0.c", squares_but("if (n == 1000000) for (;;) {}"));
    desk.write("class/first.c", squares_but("t = 0"));
    let scores = scores(&desk, "p");
    let wrong = [0, 1, 2, 3].map(|rank| scores[&format!("wrong{rank}")]);
    assert!(wrong[0] < 100.0 && wrong.is_sorted_by(|rarer, commoner| rarer > commoner), "{scores:?}");
    // How a program fails on a query makes no difference.
    for (name, score) in scores.iter().filter(|(name, _)| *name != "first") {
        assert_eq!(*score, scores[&format!("wrong{}", &name[name.len() - 1..])], "{name}");
    }
    assert!(scores["first"] < 2.0, "{scores:?}");
    assert!(desk.read("out/feedback/crash1.html").contains("marked queries are answered rightly"));
}

#[test]
fn a_last_word_after_the_answers_costs_a_tenth_and_a_compile_error_all() {
    let desk = Desk::with_squares(1_000_000, "");
    desk.write("class/chatty.c", squares_but("").replace("} }", "} puts(\"done\"); }")).write("class/broken.c", "int");
    let scores = scores(&desk, "p");
    assert!((89.0..=90.0).contains(&scores["chatty"]), "{scores:?}");
    assert!(desk.read("out/grades.csv").contains(",CE,0,"), "{}", desk.read("out/grades.csv"));
}

#[test]
fn a_program_that_is_too_slow_throughout_earns_nothing_by_query() {
    let desk = Desk::with_squares(1_000_000, "[limits]\nseconds = 0.3");
    let spin = "for (clock_t from = clock(); clock() - from < CLOCKS_PER_SEC / 50;) {}";
    desk.write("class/slow.c", format!("#include <time.h>\n{}", squares_but(spin)));
    assert!(scores(&desk, "p")["slow"] < 10.0);
}

const GROUPS: &str = "
[[groups]]
name = 'small'
points = 4
values.n = { int = [1, 1000] }

[[groups]]
name = 'large'
points = 6
";

#[test]
fn a_group_earns_its_points_on_inputs_within_its_own_bounds() {
    for settings in ["", "precompute = true"] {
        let desk = Desk::with_squares(100_000, settings);
        desk.write("p/assize.toml", desk.read("p/assize.toml") + GROUPS);
        desk.write_all("p", &[("1.in", "1\n99999\n"), ("1.ans", "9999800001\n"), ("2.in", "1\n2\n"), ("2.ans", "4\n")]);
        desk.write("class/right.c", squares_but("")).write("class/narrow.c", squares_but("square = (int) square"));
        desk.write("class/stub.c", squares_but("square = 4"));
        let wanted = [("right", 10.0), ("narrow", 4.0), ("stub", 0.0)].map(|(name, score)| (name.to_owned(), score));
        assert_eq!(scores(&desk, "p"), wanted.into());

        let judgement = desk.run(&["submit", "p", "class/narrow.c", "--json"]).json();
        assert_eq!((&judgement["score"], &judgement["max_score"]), (&json!(4), &json!(10.0)));
        assert_eq!(
            (&judgement["groups"][0]["name"], &judgement["groups"][1]["verdict"]),
            (&json!("small"), &json!("WA"))
        );
        desk.write("p/submissions/partially_accepted/narrow.c", desk.read("class/narrow.c"));
        desk.run(&["verify", "p"]).expect(0, "WA 4");
    }
}

#[test]
fn a_quadratic_search_earns_the_small_group_and_a_stub_nothing() {
    let desk = Desk::new();
    desk.copy("tables/paths", "p");
    desk.write("p/assize.toml", desk.read("p/assize.toml") + GROUPS);
    for name in ["quadratic.cpp", "stub.py"] {
        desk.write(&format!("class/{name}"), std::fs::read(case_file(&format!("tables/wrong/paths/{name}"))).unwrap());
    }
    let scores = scores(&desk, "p");
    assert_eq!((scores["quadratic"], scores["stub"]), (4.0, 0.0));
}

#[test]
fn a_group_that_cannot_be_drawn_is_refused_by_name() {
    for (old, new, why) in [
        ("[1, 1000]", "[5000, 6000]", "no input satisfies"),
        ("values.n = { int = [1, 1000] }", "values.m = { int = [1, 2] }", "`m` does not appear"),
        ("'large'", "'small'", "is there twice"),
        ("points = 4", "points = -4", "`points`"),
    ] {
        let desk = Desk::with_squares(2000, "");
        desk.write("p/assize.toml", desk.read("p/assize.toml") + &GROUPS.replace(old, new));
        desk.run(&["submit", "p", "p/ref.c"]).expect(2, "the group `small`").expect(2, why);
        desk.run(&["verify", "p"]).expect(1, "the group `small`");
    }
}

#[test]
fn the_site_and_gradescope_give_the_score_of_grade() {
    let desk = Desk::with_squares(50, "precompute = true");
    let slip = squares_but("if (n % 10 == 7) abort()");
    desk.write("class/slip.c", &slip);
    let score = scores(&desk, "p")["slip"];
    assert!((75.0..90.0).contains(&score), "{score}");

    desk.run(&["submit", "p", "class/slip.c", "--seed=5", "--gradescope=results.json"]).expect(1, "RTE");
    let results: serde_json::Value = serde_json::from_str(&desk.read("results.json")).unwrap();
    let of_tests: f64 = results["tests"].as_array().unwrap().iter().map(|test| test["score"].as_f64().unwrap()).sum();
    assert!(results["score"] == score && (of_tests - score).abs() < 0.01, "{results}");

    desk.write("course/p/assize.toml", desk.read("p/assize.toml")).write("course/p/ref.c", desk.read("p/ref.c"));
    let server = Server::start(&desk, &[]);
    let student = server.student("ada");
    let judged = |source: &str| student.judged("p", source);
    assert_eq!(judged(&slip)["score"], score);
    assert_eq!(judged(&squares_but(""))["judgement"]["table"], json!({"checked": 50, "rows": 50}));
}
