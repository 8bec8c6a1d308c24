//! The cases that everyone meets refute wrong programs, with no luck of the seed.

use crate::support::*;
use serde_json::{Value, json};

/// With nothing drawn by chance, a verdict holds for every seed.
fn without_luck(desk: &Desk, program: &str) -> Value {
    desk.run(&["submit", "p", program, "--json", "--seed=1", "--draw=0"]).json()
}

/// Judges the wrong programs of one of the problems in `tests/cases/tables`, which is at `p`, and its reference.
fn refutes(desk: &Desk, problem: &str, reference: &str, wrong: &[(&str, &[&str])]) {
    assert_eq!(std::fs::read_dir(case_file(&format!("tables/wrong/{problem}"))).unwrap().count(), wrong.len());
    for (name, verdicts) in wrong {
        let judgement = without_luck(desk, &case_file(&format!("tables/wrong/{problem}/{name}")));
        assert!(verdicts.contains(&judgement["verdict"].as_str().unwrap()), "{name}: {}", judgement["verdict"]);
    }
    assert_verdict(&desk.run(&["submit", "p", reference, "--json"]).json(), "AC");
}

fn with(problem: &str) -> Desk {
    let desk = Desk::new();
    desk.copy(&format!("tables/{problem}"), "p");
    desk
}

#[test]
fn an_overflow_and_a_cut_chain_are_refuted_by_telling_rows() {
    let desk = with("collatz");
    refutes(&desk, "collatz", "p/ref.py", &[("overflows.c", &["WA", "TLE"]), ("stops_at_500.c", &["WA"])]);
}

#[test]
fn the_longest_answer_and_each_numeral_are_asked_for() {
    let desk = with("roman");
    refutes(&desk, "roman", "p/ref.py", &[("short_buffer.c", &["WA"]), ("four_hundred.c", &["WA"])]);
}

#[test]
fn shallow_graph_programs_are_refuted_by_shapes() {
    let wrong: [(&str, &[&str]); 4] = [
        ("small_infinity.c", &["WA"]),
        ("bellman_ford.c", &["TLE"]),
        ("quadratic.cpp", &["TLE"]),
        ("stub.py", &["WA"]),
    ];
    refutes(&with("paths"), "paths", "p/ref.cpp", &wrong);
}

#[test]
fn an_acyclic_graph_refutes_a_sort_that_ignores_the_edges() {
    let desk = with("toposort");
    desk.edit("p/assize.toml", "\"dag\"", "\"acyclic\"");
    let wrong: [(&str, &[&str]); 2] = [("ignores_edges.c", &["WA"]), ("recursive.py", &["RTE"])];
    refutes(&desk, "toposort", "p/submissions/accepted/ref.py", &wrong);
}

#[test]
fn a_sorted_array_refutes_a_quicksort_that_takes_the_first_as_its_pivot() {
    let desk = Desk::new();
    let model = "[input]\nformat = ['n', 'a[n]']\nvalues.n = { int = [1, 3000] }\nvalues.a = { int = [1, 1000000000], distinct = true }";
    desk.write("p/assize.toml", format!("reference = 'ref.py'\n{model}"));
    desk.write("p/ref.py", "input()\nprint(*sorted(map(int, input().split())))");
    let sort = "s = lambda a: a and s([x for x in a if x < a[0]]) + a[:1] + s([x for x in a if x > a[0]])";
    desk.write("quick.py", format!("{sort}\ninput()\nprint(*s(list(map(int, input().split()))))"));
    let judgement = desk.run(&["submit", "p", "quick.py", "--json", "--draw=0", "--all-cases"]).json();
    let verdict = |name: &str| {
        judgement["cases"].as_array().unwrap().iter().find(|case| case["name"] == name).unwrap()["verdict"].clone()
    };
    assert_eq!(["shapes/random", "shapes/falling"].map(verdict), ["AC", "RTE"]);
}

#[test]
fn a_branch_that_one_row_takes_is_reached() {
    let desk = Desk::with_squares(60_000, "precompute = true");
    // The answer looks like any other, and no constant in the source gives the row away.
    desk.write("p/ref.c", squares_but("if (n * 7919 % 60013 == 4242) square += 2"));
    desk.write("plain.c", squares_but(""));
    let row = (1..=60_000u64).find(|n| n * 7919 % 60013 == 4242).unwrap();
    let failure = &without_luck(&desk, "plain.c")["failure"];
    assert_eq!(failure["query"], row.to_string());
    assert_says(&failure["case"], "telling/");
}

#[test]
fn a_cheap_table_is_swept_and_a_dear_one_on_request() {
    let slip = squares_but("square += n == 7391");
    let cheap = Desk::with_squares(12_800, "precompute = true");
    assert_eq!(cheap.submit("p", "slip.c", &slip)["failure"]["query"], "7391");
    cheap.run(&["submit", "p", "p/ref.c"]).expect(0, "checked all 12,800 rows of the answer table");

    let dear = Desk::with_squares(12_801, "precompute = true");
    let accepted = without_luck(dear.write("class/slip.c", &slip), "class/slip.c");
    assert_eq!((&accepted["exhaustive"], &accepted["table"]["rows"]), (&json!(false), &json!(12_801)));
    // No row is drawn twice, nor one that is asked for anyway.
    let drawn = dear.run(&["submit", "p", "p/ref.c", "--json", "--draw=3000"]).json();
    assert_eq!(drawn["table"]["checked"], accepted["table"]["checked"].as_u64().unwrap() + 3000);

    let verdict = |flags: &[&str]| {
        let graded = dear.run(&[&["grade", "p", "class", "--out=out", "--json", "--draw=0"], flags].concat()).json();
        graded["students"][0]["verdict"].clone()
    };
    assert_eq!([verdict(&[]), verdict(&["--exhaustive"])], ["AC", "WA"]);
    dear.edit("p/assize.toml", "precompute", "exhaustive");
    assert_verdict(&without_luck(&dear, "class/slip.c"), "WA");
}

#[test]
fn an_input_that_has_failed_is_tried_again_unless_a_seed_is_given() {
    let desk = Desk::with_squares(1_000_000_000, "");
    desk.write("slip.c", squares_but("square += n % 1000 == 617"));
    let submit = |flags: &[&str]| desk.run(&[&["submit", "p", "slip.c", "--json"], flags].concat()).json();
    assert_verdict(&submit(&["--draw=0"]), "AC");
    let first = submit(&["--seed=1", "--draw=20000"]);
    for _ in 0..2 {
        let again = submit(&["--draw=0"]);
        assert_eq!((&again["failure"]["case"], &again["verdict"]), (&json!("earlier/1"), &first["verdict"]));
    }
    assert_verdict(&submit(&["--draw=0", "--seed=1"]), "AC");
    assert_verdict(&submit(&["--draw=0", "--gradescope=results.json"]), "AC");
    assert_verdict(&desk.submit("p", "mended.c", squares_but("")), "AC");
    // An input that the problem no longer allows is not held against anyone.
    desk.edit("p/assize.toml", "1000000000", "600");
    assert_verdict(&submit(&[]), "AC");
}
