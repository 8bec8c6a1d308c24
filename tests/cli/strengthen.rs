use crate::{hunt::sum_after, support::*};
use serde_json::json;

const GREATER: &str =
    "#include <stdio.h>\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); puts(a > b ? \"yes\" : \"no\"); }\n";
const MODEL: &str = "[input]\nformat = ['a b']\nvalues = { a = { int = [0, 9] }, b = { int = [0, 9] } }\n";

#[test]
fn new_tests_kill_the_mutants_and_overwrite_nothing() {
    let desk = Desk::new();
    let config = format!("reference = 'right.c'\n{MODEL}");
    desk.write_all(
        "p",
        &[
            ("assize.toml", &config),
            ("right.c", GREATER),
            ("tests/strengthened-01.in", "2 1\n"),
            ("tests/strengthened-01.ans", "yes\n"),
        ],
    );
    let strengthen = |more: &[&str]| desk.run(&[&["strengthen", "p", "--seconds=60", "--json"], more].concat());
    let found = strengthen(&[]).expect(1, "").json();
    let slip =
        found["mutants"].as_array().unwrap().iter().find(|it| it["name"].to_string().contains("`>` → `>=`")).unwrap();
    assert_eq!(
        (&slip["before"], &slip["after"], &found["tests"][0]["input"]),
        (&json!("AC"), &json!("WA"), &json!("0 0\n"))
    );
    assert!(!desk.path("p/tests/strengthened-02.in").exists());

    strengthen(&["--write"]).expect(0, "p/tests/strengthened-02.in");
    assert_eq!(
        ["01.in", "02.in", "02.ans"].map(|end| desk.read(&format!("p/tests/strengthened-{end}"))),
        ["2 1\n", "0 0\n", "no\n"]
    );
    assert!(desk.read("p/tests/strengthened-02.desc").contains("`>` → `>=`"));
    let again = strengthen(&[]).expect(0, "").json();
    assert_eq!((&again["mutation_score"]["before"], &again["tests"]), (&found["mutation_score"]["after"], &json!([])));
}

#[test]
fn one_test_serves_a_whole_class_and_the_package_still_verifies() {
    let config = MODEL.replace('9', "22");
    let desk = Desk::with_package(CURRENT, &[("assize.toml", &config), ("submissions/accepted/z.py", SUM_PY)]);
    let first = sum_after("if (a == 7) b++");
    let second = sum_after("if (a == 7 && b == 3) return 1");
    desk.write_all("class", &[("ann.c", &first), ("bo.c", &second), ("cy.c", SUM_C), ("di.c", "int main(void) {}")]);
    let ran = desk.run(&["strengthen", "p", "class", "--write", "--seconds=60"]).expect(0, "ann: AC → WA on test 1");
    ran.expect(0, "bo: AC → RTE on test 1")
        .expect(0, "Programs accepted: 3 of 4 by the stored tests, 1 with the new ones");
    assert_eq!(desk.read("p/data/secret/strengthened-01.in"), "7 3\n");
    desk.run(&["verify", "p"]).expect(0, "0 errors");
}

#[test]
fn a_bundled_problem_is_not_written_to() {
    Desk::new().run(&["strengthen", "triangle", "--write"]).expect(2, "a folder of your own");
}
