//! Tests that prove less than they seem to, wrong answer files, overflows and missing pictures.

use super::{assert_silent, assert_warns, verify};
use crate::support::*;
use serde_json::json;
use std::{fs, os::unix::fs::symlink};

/// With time to spare on a busy machine.
fn package(more_yaml: &str, files: &[(&str, &str)]) -> Desk {
    Desk::with_package(&(CURRENT.replace("time_limit: 0.5", "time_limit: 5") + more_yaml), files)
}

#[test]
fn a_copied_test_is_named_but_not_a_link_or_a_repeated_sample() {
    let desk = package("", &[]);
    desk.write_all("p/data/secret", &[("as-sample.in", "1 2\n"), ("as-sample.ans", "3\n")]);
    for ending in ["in", "ans"] {
        symlink(format!("1.{ending}"), desk.path(&format!("p/data/secret/0-link.{ending}"))).unwrap();
    }
    assert_silent(&desk);
    desk.write_all("p/data/secret", &[("more/2.in", "20 22\n"), ("more/2.ans", "42\n")]);
    assert_warns(&desk, "data/secret/more/2.in: secret/more/2 is a duplicate of secret/1");
    for copy in 3..=8 {
        desk.write(&format!("p/data/secret/more/{copy}.in"), "20 22\n");
        desk.write(&format!("p/data/secret/more/{copy}.ans"), "42\n");
    }
    let warnings = &verify(&desk, 0)["warnings"];
    assert_says(warnings, "further duplicates: secret/more/7 of secret/1, secret/more/8 of secret/1");
}

#[test]
fn scored_groups_may_share_a_test() {
    let test = [("1.in", "20 22\n"), ("1.ans", "42\n"), ("test_group.yaml", "max_score: 50")];
    let desk = package("type: scoring\n", &[("data/secret/a/1.in", "")]);
    desk.write_all("p/data/secret/a", &test);
    desk.write_all("p/data/secret/b", &test);
    assert_silent(&desk);
    desk.write_all("p/data/secret/b", &[("2.in", "20 22\n"), ("2.ans", "42\n")]);
    assert_warns(&desk, "secret/b/2 is a duplicate of secret/b/1");
}

#[test]
fn stored_tests_must_come_near_each_bound_that_an_input_can_reach() {
    let desk = Desk::with_starter("package");
    desk.write_all(
        "p/data/secret",
        &[("2-overflow.in", "2\n1000000000 1000000000\n"), ("2-overflow.ans", "2000000000\n")],
    );
    fs::remove_dir_all(desk.path("p/submissions/wrong_answer")).unwrap();
    assert_warns(&desk, "`n` is at most 3, and may be 1000; `a` is at least -5, and may be -1000000000");

    desk.edit("p/input_validators/validate.py", "n <= 1000", "n <= 9");
    assert_warns(&desk, "the bounds of the model: `a` is at least -5");
    // Only Assize judges a plain folder, and it draws the edges.
    fs::remove_file(desk.path("p/problem.yaml")).unwrap();
    for only_of_packages in ["p/input_validators", "p/data/invalid_input"] {
        fs::remove_dir_all(desk.path(only_of_packages)).unwrap();
    }
    assert_silent(&desk);
}

#[test]
fn a_generator_must_come_near_the_bounds() {
    let desk = Desk::with_squares(10_000, "");
    desk.edit("p/assize.toml", "queries = [1, 100]", "generator = \"gen.py\"\nqueries = [1, 5]");
    desk.write("p/gen.py", "import sys\nprint(1)\nprint(int(sys.argv[1]) % 9 + 1)");
    desk.run(&["verify", "p", "--draw=2"]).expect(0, "no test, stored or generated, comes near the bounds");
}

#[test]
fn an_overflow_is_found_though_the_answer_is_right() {
    let desk = package("", &[]);
    let with = |slip: &str| {
        desk.write("p/submissions/accepted/sum.c", SUM_C.replace("printf(", &format!("\n{slip};\nprintf(")))
    };
    assert_silent(with("volatile unsigned hash = a * 3000000000u; hash *= hash; volatile int top = (int) a << 31"));
    let overflowing = with("volatile int product = (int) a * 200000000");
    assert_warns(overflowing, "on secret/1. At line 3 of sum.c, the program overflows an integer (20 * 200000000");
    assert_warns(with("static volatile char seen[20]; seen[a]"), "goes outside of an array");

    fs::remove_file(desk.path("p/submissions/accepted/sum.c")).unwrap();
    let rust = "fn main() {
        let line = std::io::stdin().lines().next().unwrap().unwrap();
        let sum: u8 = line.split(' ').map(|word| word.parse::<u8>().unwrap()).sum();
        println!(\"{}\", std::hint::black_box(sum + 250).wrapping_sub(250));
    }";
    assert_warns(desk.write("p/submissions/accepted/sum.rs", rust), "At line 4 of sum.rs, the program overflows");
}

#[test]
fn an_overflow_on_a_drawn_input_is_shown_with_it() {
    let desk = Desk::with_squares(50_000, "");
    desk.write("p/ref.c", squares_but("square = (int) n * (int) n"));
    let warnings = &verify(&desk, 0)["warnings"];
    assert_says(warnings, "ref.c: the reference cannot be trusted on edges/1");
    assert_says(warnings, "(50000 * 50000");
    assert_says(warnings, "input:");
}

#[test]
fn an_answer_that_every_solution_contradicts_is_blamed_once() {
    let desk = package("", &[("data/sample/1.ans", "4\n")]);
    assert_says(&verify(&desk, 1)["errors"], "so data/sample/1.ans may be what is wrong");

    desk.write("p/submissions/accepted/sum.py", SUM_PY);
    desk.write("p/submissions/run_time_error/large.py", "a, b = map(int, input().split())\nassert a < 9\nprint(a + b)");
    let blame = "data/sample/1.ans: all 2 accepted solutions disagree with this answer: line 1 is \"4\", and they print \"3\"; the rest of this report takes theirs";
    assert_eq!(verify(&desk, 1)["errors"], json!([blame]));

    // A solution's own fault is still its own.
    desk.write("p/submissions/accepted/three.py", HALF_PY);
    let errors = &verify(&desk, 1)["errors"];
    assert_eq!(errors.as_array().unwrap().len(), 2, "{errors:#}");
    assert_says(errors, "three.py: it may get only AC, but got WA on secret/1");

    desk.write("p/submissions/accepted/three.py", "print(5)");
    assert!(!verify(&desk, 1)["errors"].to_string().contains("disagree with this answer"));
}

#[test]
fn a_missing_picture_is_found_in_every_statement() {
    let desk = package("", &[("statement/problem.en.md", "![A sum](sum.svg)")]);
    assert_warns(&desk, "problem.en.md: `sum.svg` is no file");
    assert_warns(desk.write("p/statement/sum.svg", ""), "sum.svg: this picture is missing");
    assert_warns(desk.write("p/statement/sum.svg", "version https://git-lfs.github.com/spec/v1\n"), "git lfs pull");
    assert_silent(desk.write("p/statement/sum.svg", "<svg xmlns=\"http://www.w3.org/2000/svg\"/>"));
    desk.write("p/statement/problem.sv.tex", "\\unknown \\includegraphics[width=2cm]{summa}");
    assert_warns(&desk, "problem.sv.tex: `summa` is no file");
}

#[test]
fn the_answer_to_an_invalid_input_is_not_blamed() {
    let desk = package("", &[("data/sample/1.in", "1  2\n"), ("data/sample/1.ans", "4\n")]);
    desk.write("p/submissions/accepted/sum.py", SUM_PY);
    let errors = verify(&desk, 1)["errors"].to_string();
    assert!(errors.contains("this input is invalid") && !errors.contains("disagree with this answer"), "{errors}");
}
