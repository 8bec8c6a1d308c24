use crate::support::*;
use std::os::unix::fs::symlink;

#[test]
fn a_file_that_is_no_program_is_refused() {
    let desk = Desk::with_sum();
    desk.write("empty.c", " \n")
        .write("binary.c", b"\x7fELF\0\0")
        .write("huge.c", "int x;\n".repeat(700_000))
        .write("essay.pdf", "%PDF");
    desk.write("linked/a.txt", "");
    symlink(desk.path("sum/1.ans"), desk.path("linked/main.py")).unwrap();
    for (file, cause) in [
        ("absent.c", "cannot read absent.c"),
        ("empty.c", "is empty"),
        ("binary.c", "binary file"),
        ("huge.c", "the limit is 4096 KiB"),
        ("essay.pdf", "no known language"),
        ("linked", "leaves its folder"),
    ] {
        let ran = desk.run(&["submit", "sum", file, "--json"]).expect(2, cause);
        assert!(
            ran.stdout.is_empty()
                && ran.stderr.lines().count() == 1
                && !desk.path(&format!("{file}.verdict.json")).exists()
        );
    }
}

#[test]
fn a_problem_that_cannot_be_read_is_refused() {
    let desk = Desk::with_sum();
    desk.write("a.py", SUM_PY).run(&["submit", "nonesuch", "a.py"]).expect(2, "one of: guess, inversions");
    for (config, cause) in [
        ("\ncompair = \"lines\"", "line 2: unknown field `compair`"),
        ("compare = ", "line 1"),
        ("[limits]\nseconds = -1", "limits.seconds"),
        ("reference = \"gone.c\"", "`gone.c` does not exist"),
        ("[flags]\nalgol = []", "no language `algol`"),
        ("[input]\nformat = [\"n\"]\nvalues.n = { int = [1, \"k\"] }", "line 3"),
        ("[mpi]\nprocesses = 0", "from 1 to 64"),
    ] {
        desk.write("sum/assize.toml", config).run(&["submit", "sum", "a.py"]).expect(2, cause);
    }
    desk.write("sum/assize.toml", "")
        .write("sum/3.in", "")
        .run(&["submit", "sum", "a.py"])
        .expect(2, "save that as 3.ans");
    desk.write("sum/input_validators/v.py", "")
        .run(&["submit", "sum", "a.py"])
        .expect(2, "problem.yaml: it is missing");
}

#[test]
fn a_verdict_path_that_cannot_be_written_is_refused() {
    let desk = Desk::with_sum();
    desk.write("a.py", SUM_PY);
    for (path, cause) in [
        ("absent/v.json", "folder does not exist"),
        ("sum", "is a directory"),
        ("a.py/v", "not a directory"),
        ("a.py", "part of the program"),
    ] {
        desk.run(&["submit", "sum", "a.py", "--verdict", path]).expect(2, cause);
    }
    assert_eq!(desk.read("a.py"), SUM_PY);
}

#[test]
fn a_newcomers_slips_are_named() {
    let desk = Desk::with_sum();
    desk.write("a.c", SUM_C).write("wrong.py", "print(3)");
    desk.run(&["submit", "a.c", "triangle"]).expect(2, "name the problem first");
    desk.run(&["submit", "sum", "wrong.py", "--save", "failing.in"]).expect(1, "WA");
    assert_eq!(desk.read("failing.in"), "20 22\n");
    desk.run(&["history", "--problem", "./sum/"]).expect(0, "wrong.py");
    desk.run(&["history", "--problem", "sun"]).expect(0, "Nothing has been judged for `sun`");
    desk.run(&["show"]).expect(0, "print(3)");
    for (config, cause) in [
        ("[input]\nvalues.u = { int = [1, n] }", "needs quotes"),
        ("time_limit = 1", "limits go under [limits]"),
        ("reference = \"a.c\"", "or an `[input]` table"),
    ] {
        let ran = desk.write("bare/a.c", SUM_C).write("bare/assize.toml", config).run(&["verify", "bare/assize.toml"]);
        ran.expect(1, cause).expect(1, "bare FAILED");
    }
}
