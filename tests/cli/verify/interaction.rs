//! Samples' dialogues are replayed, and a failure shows its own.

use super::{assert_silent, assert_warns, verify};
use crate::support::*;

const LOG: &str = "p/data/sample/1.interaction";
const REFEREE: &str = "p/output_validator/referee.py";

fn guessing() -> Desk {
    let desk = Desk::new();
    desk.copy("../../problems/guess", "p");
    std::fs::remove_dir_all(desk.path("p/submissions/wrong_answer")).unwrap();
    desk
}

#[test]
fn a_dialogue_that_cannot_happen_is_named_with_its_line() {
    let desk = guessing();
    assert_silent(desk.write(LOG, "\u{feff}> 375 \r\n< correct\r\n"));
    for (log, fault) in [
        (">500\n<higher\n>375\n<correct\n", "1.interaction: this dialogue cannot happen: line 2 is \\\"higher\\\""),
        (">500\n<lower\n", "the interactor gives it WA\\nEach guess must be"),
        ("<lower\n>500\n>375\n<correct\n", "says line 1 only after a later line"),
        (">375\ncorrect\n", "line 2 starts with neither"),
    ] {
        assert_warns(desk.write(LOG, log), fault);
    }
}

#[test]
fn an_interactor_that_chooses_is_not_held_to_the_sample() {
    let secret = "int(Path(sys.argv[1]).read_text())";
    let by_chance = guessing();
    assert_silent(by_chance.edit(REFEREE, secret, "__import__('random').randint(1, 1000)"));

    let adaptive = guessing();
    adaptive.write(LOG, ">500\n<higher\n>501\n<correct\n");
    assert_warns(adaptive.write("p/statement/problem.en.md", "The judge is not adaptive."), "cannot happen");
    assert_silent(adaptive.write("p/statement/problem.en.md", "The judge is adaptive."));
}

/// It finds the sample's 375, and repeats itself on any other number.
const LUCKY: &str = "for _ in range(11):\n    print(375, flush=True)\n    if input() == 'correct': break";

fn telling_the_judges() -> Desk {
    let desk = guessing();
    desk.edit(REFEREE, "sys.exit(", "Path(sys.argv[3], 'judgemessage.txt').write_text('for judges')\nsys.exit(");
    desk
}

#[test]
fn verify_shows_the_dialogue_and_both_messages() {
    let desk = telling_the_judges();
    let errors = &verify(desk.write("p/submissions/accepted/lucky.py", LUCKY), 1)["errors"];
    assert_says(errors, "WA on secret/1-least\\nThe number was not found in 10 guesses.\\nfor judges");
    assert_says(errors, "Program: 375\\nJudge:   lower\\nProgram: 375");
}

#[test]
fn a_student_sees_the_dialogue_of_a_sample_only_and_never_the_judges_message() {
    let desk = telling_the_judges();
    desk.write("class/lucky.py", LUCKY).write("class/early.py", "print(7, flush=True)\ninput()\nprint('what?')");
    desk.run(&["grade", "p", "class", "--out=out"]).expect(0, "");
    let shown = |name: &str| {
        desk.run(&["submit", "p", &format!("class/{name}.py"), "--gradescope=results.json"]).expect(1, "WA");
        [desk.read(&format!("out/feedback/{name}.html")), desk.read("results.json")]
    };
    for page in shown("early") {
        assert!(page.contains("Judge:   higher") && page.contains("Each guess must be"), "{page}");
        assert!(!page.contains("for judges"), "{page}");
    }
    for page in shown("lucky") {
        assert!(page.contains("secret/1-least") && !page.contains("Judge:") && !page.contains("for judges"), "{page}");
    }
    let said = desk.run(&["submit", "p", "class/early.py"]).expect(1, "Dialogue\n    Program: 7\n    Judge:   higher");
    assert!(!said.stdout.contains("for judges"));
}

#[test]
fn a_dialogue_is_bounded_and_shows_where_a_program_waits() {
    let desk = guessing();
    desk.edit("p/problem.yaml", "time_limit: 2", "time_limit: 1");
    let waiting =
        desk.submit("p", "a.c", "#include <stdio.h>\nint main() { puts(\"5\"); fflush(stdout); for (;;) getchar(); }");
    assert_verdict(&waiting, "TLE");
    assert_eq!(waiting["failure"]["dialogue"], "Program: 5\nJudge:   higher");

    desk.write(REFEREE, "import sys\nsys.stdin.read()\nsys.exit(43)");
    let flood = "#include <stdio.h>\nint main() { for (int i = 1; i <= 1000; i++) printf(\"%-999d.\\n\", i); }";
    let dialogue = desk.submit("p", "a.c", flood)["failure"]["dialogue"].to_string();
    assert!(
        dialogue.contains("… 970 more") && dialogue.contains("Program: 1000") && dialogue.len() < 8000,
        "{dialogue}"
    );
}
