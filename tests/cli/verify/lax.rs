//! Validators and checkers that accept too much are found, and those that rightly accept much are left alone.

use super::{assert_silent, assert_warns};
use crate::support::*;

const VALIDATOR: &str = "p/input_validators/v.py";
const CHECKER: &str = "p/output_validator/check.py";
const SORT_PY: &str = "input()\nprint(*sorted(map(int, input().split())))\n";

/// A package with these tests, of which the first is the sample, and with one solution in Python.
fn package(tests: &[(&str, &str)], solution: &str) -> Desk {
    let desk = Desk::new();
    let yaml = CURRENT.replace("time_limit: 0.5", "time_limit: 5");
    desk.write_all(
        "p",
        &[("problem.yaml", &yaml), ("statement/problem.en.md", "Do it."), ("submissions/accepted/a.py", solution)],
    );
    for (number, (input, answer)) in tests.iter().enumerate() {
        let name = if number == 0 { "p/data/sample/1".into() } else { format!("p/data/secret/{number}") };
        desk.write(&format!("{name}.in"), input).write(&format!("{name}.ans"), answer);
    }
    desk.write(VALIDATOR, accepting("re.fullmatch(r'[0-9]+\\n[0-9 ]+\\n', text) and int(words[0]) == len(words) - 1"));
    desk
}

fn sorting() -> Desk {
    package(&[("2\n5 3\n", "3 5\n"), ("4\n9 7 8 2\n", "2 7 8 9\n"), ("5\n6 4 3 9 8\n", "3 4 6 8 9\n")], SORT_PY)
}

/// A validator or a checker that accepts where `condition` holds, and refuses where that is false or raises.
fn accepting(condition: &str) -> String {
    format!(
        "import re, sys
text = sys.stdin.read()
words, lines = text.split(), text.splitlines()
given, answer = ([open(path).read().split() for path in sys.argv[1:3]] + [[], []])[:2]
try:
    is_fine = {condition}
except (ValueError, IndexError):
    is_fine = False
sys.exit(42 if is_fine else 43)
"
    )
}

#[test]
fn a_validator_that_misses_a_kind_of_damage_is_named() {
    let desk = sorting();
    assert_silent(&desk);
    for (condition, fault) in [
        ("True", "v.py: this input validator accepts anything"),
        ("1 <= int(lines[0]) <= 100", "checks only the first line"),
        ("int(words[0]) == len(words) - 1 and len(lines) == 2", "in place of the `6` on line 2"),
        ("len(lines) == 2 and all(map(str.isdigit, words))", "without its last value"),
        ("int(lines[0]) == len([int(it) for it in lines[1].split()])", "with junk after its end"),
    ] {
        assert_warns(desk.write(VALIDATOR, accepting(condition)), fault);
    }
}

#[test]
fn a_packages_validator_must_have_the_bounds_of_its_model() {
    let desk = Desk::with_starter("package");
    desk.edit("p/input_validators/validate.py", "max(map(abs, values))", "max(values)");
    assert_warns(&desk, "give it the bounds of assize.toml");
    let desk = Desk::with_starter("package");
    desk.edit("p/input_validators/validate.py", "10**9", "10**10");
    assert_warns(&desk, "1000000001` in place of");
}

#[test]
fn free_text_is_no_fault_of_a_validator() {
    let counts_lines = "import sys\nprint(len(sys.stdin.readlines()))";
    let desk = package(&[("I have 3\n", "1\n"), ("7 cats\nand 2\n", "2\n"), ("1\nno\nyes 5\n", "3\n")], counts_lines);
    assert_silent(desk.write(VALIDATOR, accepting("len(text) <= 10**6")));
    assert_silent(desk.write(VALIDATOR, accepting("re.fullmatch(r'([ -~]*\\n)*', text)")));

    let desk = package(&[("1\nI have 3\n", "2\n"), ("2\n7 cats\nand 2\n", "3\n")], counts_lines);
    assert_silent(desk.write(VALIDATOR, accepting("int(lines[0]) == len(lines) - 1")));
}

#[test]
fn a_checker_that_ignores_a_part_of_the_output_is_named() {
    let desk = sorting();
    assert_silent(desk.write(CHECKER, accepting("words == answer")));
    for (condition, fault) in [
        (
            "words[0] == answer[0]",
            "output_validator: this checker ignores a part of the output: it accepts the first 1 of the 5",
        ),
        ("words[:3] == answer[:3]", "the first 3 of the 5 words for secret/2"),
        ("words[:len(answer)] == answer", "ignores what follows the answer"),
        ("words and words == answer[:len(words)]", "cut short"),
        ("len(words) == len(answer) and words[0] == answer[0]", "anything as its last word"),
        ("len(words) == len(answer) and words[1:] == answer[1:]", "anything as its first word"),
    ] {
        assert_warns(desk.write(CHECKER, accepting(condition)), fault);
    }
    desk.write(CHECKER, accepting("words[:len(answer)] == answer"));
    desk.write_all("p/data/valid_output", &[("1.in", "1\n4\n"), ("1.ans", "4\n"), ("1.out", "4\nI am done.\n")]);
    assert_silent(&desk);
}

#[test]
fn a_checker_is_tried_with_the_references_output_where_the_answer_is_none() {
    let desk = package(&[("2\n5 3\n", ""), ("3\n9 7 8\n", "")], SORT_PY);
    // The answer to a sample is shown, so it must be an output.
    desk.write("p/data/sample/1.ans", "3 5\n");
    assert_warns(desk.write(CHECKER, accepting("words[0] == min(given[1:])")), "the first 1 of the 3 words");
}

#[test]
fn many_right_answers_are_no_fault_of_a_checker() {
    let desk = sorting();
    for any in [
        "sorted(words) == answer",
        "words and set(words) <= set(answer)",
        "len(words) == len(answer) and sum(map(int, words)) >= sum(map(int, answer))",
        "len(words) == len(answer) == len(set(map(int, words)))",
    ] {
        assert_silent(desk.write(CHECKER, accepting(any)));
    }
    let desk =
        package(&[("1\n4\n", "I see 4 here\n"), ("1\n7\n", "I see 7 here\n")], "input()\nprint('It is', input())");
    assert_silent(desk.write(CHECKER, accepting("given[1] in words")));
    let desk = package(&[("1\n4\n", "5\n"), ("1\n7\n", "8\n")], "input()\nprint(int(input()) + 1)");
    assert_silent(desk.write(CHECKER, accepting("int(text) != int(given[1])")));
}
