//! A file that has a language's extension, and only lies beside a program, changes no verdict.

use crate::support::*;
use serde_json::json;

const STRAYS: &[(&str, &str)] = &[
    ("run.sh", "read a b; ./a.out"),
    ("schema.sql", "CREATE TABLE t (n); SELECT n FROM t;"),
    ("empty.sql", ""),
    ("main.d", "main.o: main.c /usr/include/stdio.h /usr/include/stdint.h"),
    ("main.m", "plot(1:10)"),
    ("analysis.R", "hist(read.csv('times.csv'))"),
    ("format.pl", "print 'done';"),
    ("app.pro", "SOURCES += main.c"),
    ("shader.fs", "void main() {}"),
    ("types.d.ts", "declare const n: number;"),
];
const SUM_PERL: &str = "my ($x, $y) = split ' ', <STDIN>; print $x + $y;";
const NEEDS_SCHEMA: &str = "assert 'TABLE' in open('schema.sql').read()\nprint(sum(map(int, input().split())))";

#[test]
fn strays_change_no_verdict_and_no_grade() {
    let desk = Desk::with_sum();
    let programs = [("ann", "z.c", SUM_C), ("ben", "z.py", NEEDS_SCHEMA), ("cat", "z.py", HALF_PY)];
    for ((student, name, program), status) in programs.into_iter().zip([0, 0, 1]) {
        let folder = format!("class/{student}");
        desk.write_all(&folder, &[STRAYS, &[(name, program)]].concat());
        let ran = desk.run(&["submit", "sum", &folder]).expect(status, "");
        assert!(STRAYS.iter().all(|(stray, _)| !ran.stdout.contains(stray) && !ran.stderr.contains(stray)));
    }
    desk.write("class/ann/dump.sql", "-- a large dump\n".repeat(300_000));
    desk.write_all("class/dan", &[("z.pl", SUM_PERL), ("schema.sql", "SELECT 1"), ("make_tests.py", "print(1, 2)")]);
    assert_eq!(desk.scores(&[]), json!({"ann": 100, "ben": 100, "cat": 50, "dan": 100}));
}

#[test]
fn a_problem_provides_its_sql_file_to_a_program_in_any_language() {
    let desk = Desk::with_sum();
    desk.write_all("sum", &[("assize.toml", "provide = ['schema.sql']"), ("schema.sql", "CREATE TABLE t (n);")]);
    assert_verdict(&desk.submit("sum", "a.py", NEEDS_SCHEMA), "AC");
}

#[test]
fn a_stray_in_an_example_submission_mixes_no_languages() {
    let files = [("submissions/accepted/folder/sum.c", SUM_C), ("submissions/accepted/folder/sum.d", "sum.o: sum.c")];
    let report = Desk::with_package(CURRENT, &files).run(&["verify", "p"]);
    assert!(!report.stdout.contains("mixes") && !report.stderr.contains("mixes"));
    report.expect(0, "");
}

#[test]
fn prolog_and_perl_share_an_extension() {
    let desk = Desk::with_sum();
    desk.write("sum/assize.toml", "languages = ['c']");
    desk.write("a.pl", SUM_PERL).run(&["submit", "sum", "a.pl"]).expect(2, "not Perl");
    desk.write("a.pl", "% Adds.\nmain :- writeln(3).").run(&["submit", "sum", "a.pl"]).expect(2, "not Prolog");
}
