//! Exercises in SQL.

use crate::support::*;
use serde_json::json;

/// `p/`, with a table `t (name, n)`. `keys` go under `[sql]`.
fn exercise(reference: &str, keys: &str) -> Desk {
    let desk = Desk::new();
    desk.write_all(
        "p",
        &[
            ("assize.toml", &format!("reference = 'solution.sql'\n[sql]\nschema = 'schema.sql'\n{keys}")),
            ("schema.sql", "\u{feff}CREATE TABLE t (name TEXT, n INTEGER);\r\n"),
            ("solution.sql", reference),
            ("tests/sample.sql", "INSERT INTO t VALUES ('b', 1), ('a', 2);"),
            ("tests/odd.sql", "INSERT INTO t VALUES ('é;', 7), ('', 3), (NULL, 4), ('c', 7), ('c', 7);"),
        ],
    );
    desk
}

#[track_caller]
fn expect(desk: &Desk, verdicts: &[(&str, &str)]) {
    for (query, verdict) in verdicts {
        let judgement = desk.submit("p", "mine.sql", query);
        assert_eq!(judgement["verdict"], *verdict, "{query}: {judgement:#}");
    }
}

#[test]
fn the_starter_verifies_and_takes_only_sql() {
    let desk = Desk::with_starter("sql");
    desk.run(&["verify", "p"]).expect(0, "");
    desk.run(&["problems", "p"]).expect(0, "Woolf|2\nAusten|1");
    desk.write("a.py", SUM_PY).run(&["submit", "p", "a.py"]).expect(2, "takes only sql");
    Desk::with_sum().write("a.sql", "SELECT 3").run(&["submit", "sum", "a.sql"]).expect(2, "not SQL");
}

#[test]
fn rows_in_any_order_are_right_but_each_must_be_there_as_often() {
    expect(
        &exercise("SELECT name, n FROM t", ""),
        &[
            ("\u{feff}-- mine; all\r\nSELECT 1;\r\nSELECT name AS x, n * 1.0 FROM t ORDER BY n DESC; -- end", "AC"),
            ("CREATE VIEW v AS SELECT * FROM t; SELECT * FROM v", "AC"),
            ("SELECT DISTINCT name, n FROM t", "WA"),
            ("SELECT coalesce(name, 'NULL'), n FROM t", "WA"),
            ("SELECT nullif(name, ''), n FROM t", "WA"),
            ("SELECT name || '|' || n FROM t", "WA"),
            (".print b|1", "CE"),
        ],
    );
}

#[test]
fn order_and_headers_count_where_they_are_asked_for() {
    expect(
        &exercise("SELECT n AS size FROM t ORDER BY n", "ordered = true\nheaders = true"),
        &[
            ("SELECT n AS SIZE FROM t ORDER BY -n DESC", "AC"),
            ("SELECT n AS size FROM t ORDER BY n DESC", "WA"),
            ("SELECT n FROM t ORDER BY n", "WA"),
        ],
    );
}

#[test]
fn a_check_judges_statements_that_change_the_database() {
    expect(
        &exercise("DELETE FROM t WHERE n > 3", "check = 'SELECT * FROM t'"),
        &[("BEGIN; DELETE FROM t WHERE NOT n <= 3; COMMIT;", "AC"), ("SELECT * FROM t WHERE n <= 3", "WA")],
    );
}

#[test]
fn fractions_that_differ_by_rounding_are_equal() {
    expect(&exercise("SELECT 0.3, 3", ""), &[("SELECT 0.1 + 0.2, 0.1 * 3 * 10", "AC"), ("SELECT 0.3001, 3", "WA")]);
}

#[test]
fn a_fault_of_the_problem_is_refused_and_never_a_verdict() {
    let refused =
        |desk: &Desk, words| _ = desk.write("a.sql", "SELECT 1").run(&["submit", "p", "a.sql"]).expect(2, words);
    refused(&exercise("SELECT name FROM t ORDER BY n", "ordered = true"), "breaks every tie");
    refused(&exercise("SELECT name FROM t GROUP BY 1 ORDER BY max(n) DESC -- most\nLIMIT 1;", ""), "breaks every tie");
    expect(&exercise("SELECT n FROM t ORDER BY n; -- equal rows", "ordered = true"), &[("SELECT n FROM t", "WA")]);
    refused(&exercise("SELECT name FROM t LIMIT 1", ""), "read backwards");
    refused(&exercise("DELETE FROM t", ""), "returns no row on any case");
    let desk = exercise("SELECT n FROM t", "");
    refused(desk.write("p/tests/sample.ans", "1\n3\n"), "disagrees with the stored answer");
    expect(desk.write("p/tests/sample.ans", "1\n2\n"), &[("SELECT n FROM t", "AC")]);
    refused(desk.write("p/schema.sql", "CREATE TABLE u (n);"), "cannot be loaded: no such table: t");
    refused(desk.edit("p/assize.toml", "reference = 'solution.sql'", ""), "needs a `reference`");
}

#[test]
fn a_class_is_graded_by_its_queries_whatever_lies_beside_them() {
    let desk = exercise("SELECT DISTINCT n FROM t", "");
    desk.write("class/ann/lab.sql", "SELECT n FROM t GROUP BY n").write("class/ann/load.py", "print(input())");
    desk.write("class/ann/a_schema.sql", "CREATE TABLE t (name, n);");
    desk.write("class/ben.sql", "SELECT n FROM t");
    assert_eq!(desk.grade("p", &[]).expect(0, "").scores(), json!({"ann": 100, "ben": 50}));
}

#[test]
fn a_no_break_space_is_named() {
    let judgement = exercise("SELECT n FROM t", "").submit("p", "mine.sql", "SELECT\u{a0}n FROM t");
    assert_says(&judgement["failure"]["message"], "no-break spaces");
}
