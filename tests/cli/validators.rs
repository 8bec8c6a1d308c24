use crate::support::*;

const PRELUDE: &str = "import sys\nfrom pathlib import Path\ngiven, answer, feedback = map(Path, sys.argv[1:4])\n";

fn with_validator(kind: &str, body: &str) -> Desk {
    let yaml = format!("{CURRENT}  validation_time: 1\ntype: {kind}\n");
    Desk::with_package(&yaml, &[("output_validator/v.py", &format!("{PRELUDE}{body}"))])
}

#[test]
fn only_the_team_message_reaches_the_student() {
    let body = "(feedback / 'teammessage.txt').write_text('Too small.')\n(feedback / 'judgemessage.txt').write_text('for judges')\nsys.exit(42 if int(input()) >= int(answer.read_text()) else 43)";
    let desk = with_validator("pass-fail", body);
    assert_verdict(&desk.submit("p", "a.py", "print(99)"), "AC");
    let ran = desk.write("a.py", "print(1)").run(&["submit", "p", "a.py"]).expect(1, "Too small.");
    assert!(!(ran.stdout + &desk.read("a.py.verdict.json")).contains("for judges"));
}

#[test]
fn a_broken_validator_is_never_the_students_fault() {
    for (body, cause) in [
        ("sys.exit(0)", "exited with status 0"),
        ("1 / 0", "ZeroDivisionError"),
        ("while True: pass", "ran out of time"),
        ("def", "does not compile"),
    ] {
        with_validator("pass-fail", body)
            .write("a.c", SUM_C)
            .run(&["submit", "p", "a.c"])
            .expect(3, "JE")
            .expect(3, cause);
    }
}

#[test]
fn every_legacy_validator_must_accept() {
    let files = [
        (".timelimit", "1"),
        ("output_validators/a.py", "exit(42)"),
        ("output_validators/b/build", "#!/bin/sh\ncc -o run b.c"),
        ("output_validators/b/b.c", "int getchar(); int main() { return getchar() == '7' ? 43 : 42; }"),
    ];
    let desk = Desk::with_package("validation: custom", &files);
    assert_verdict(&desk.submit("p", "a.py", "print(1)"), "AC");
    assert_verdict(&desk.submit("p", "a.py", "print(7)"), "WA");
}

#[test]
fn interactive_verdicts_follow_who_ended_first() {
    let body = "print(given.read_text(), end='', flush=True)\nreply = sys.stdin.readline()\nif reply == 'crash\\n': sys.exit(1)\nsys.exit(42 if reply == answer.read_text() else 43)";
    let desk = with_validator("interactive", body);
    let right = "print(sum(map(int, input().split())), flush=True)\n";
    for (program, verdict) in [
        (right.to_owned(), "AC"),
        (format!("{right}print('x' * 200000)"), "AC"),
        (format!("{right}exit(1)"), "RTE"),
        (format!("{right}while True: pass"), "TLE"),
        ("print(0, flush=True)\nwhile True: pass".into(), "WA"),
        ("print(0, flush=True)\ninput(); input()".into(), "WA"),
        ("exit(1)".into(), "RTE"),
        ("pass".into(), "WA"),
        ("input(); input()".into(), "TLE"),
        ("print('crash', flush=True)".into(), "JE"),
    ] {
        assert_eq!(desk.submit("p", "a.py", &program)["verdict"], verdict, "{program}");
    }
}

#[test]
fn a_submission_that_never_reads_is_not_a_judge_error() {
    let desk = with_validator("interactive", "print('x' * 1000000, flush=True)\nsys.exit(43)");
    assert_verdict(&desk.submit("p", "a.c", "int main() {}"), "WA");
    assert_verdict(&desk.submit("p", "a.c", "int main() { for (;;); }"), "TLE");
}

#[test]
fn passes_share_the_feedback_folder_and_nothing_else() {
    let body = "first = feedback / 'first'\nif first.exists() and not ENDLESS: sys.exit(42 if int(input()) == int(first.read_text()) + 1 else 43)\nfirst.write_text(input())\n(feedback / 'nextpass.in').write_text(first.read_text() + ' 1')\nsys.exit(42)";
    let desk = with_validator("multi-pass", &body.replace("ENDLESS", "False"));
    assert_verdict(&desk.submit("p", "a.py", format!("open('/tmp/mark', 'x')\n{SUM_PY}")), "AC");
    assert_verdict(&desk.submit("p", "a.py", "print(3)"), "WA");
    assert_verdict(&with_validator("multi-pass", &body.replace("ENDLESS", "True")).submit("p", "a.c", SUM_C), "JE");
}
