//! `verify --against` lists the answers that have changed.

use crate::support::*;
use serde_json::{Value, json};
use std::process::Command;

/// With `old/`, a copy of the problem as it is now.
fn keep_as_old(desk: &Desk) {
    ["assize.toml", "ref.c"]
        .iter()
        .for_each(|name| _ = desk.write(&format!("old/{name}"), desk.read(&format!("p/{name}"))));
}

fn changed(desk: &Desk, problem: &str, earlier: &str, status: i32) -> Value {
    desk.run(&["verify", problem, "--against", earlier, "--json"]).expect(status, "").json()["problems"][0]["changed"]
        .clone()
}

fn git(desk: &Desk, arguments: &[&str]) -> String {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.org"]).args(arguments).current_dir(desk.path(""));
    Ran::from(git.output().expect("git is installed")).expect(0, "").stdout
}

#[test]
fn two_tables_give_every_change_with_the_least_first() {
    let desk = Desk::with_squares(5000, "precompute = true");
    keep_as_old(&desk);
    desk.write("p/ref.c", squares_but("square = (n - 1) * (n + 1) + 1"));
    assert_eq!(changed(&desk, "p", "old", 0), json!([]));
    // Queries that are new have no earlier answer.
    desk.write("p/ref.c", squares_but("square += n % 2000 == 1234")).edit("p/assize.toml", "5000", "9000");
    let wanted = json!([
        {"input": "1\n1234\n", "before": "1522756", "after": "1522757"},
        {"input": "1\n3234\n", "before": "10458756", "after": "10458757"},
    ]);
    assert_eq!(changed(&desk, "p", "old", 1), wanted);
    desk.run(&["verify", "p", "--against=old"]).expect(1, "2 answers differ from those of old");
}

#[test]
fn without_a_table_a_hunt_finds_a_change_within_the_earlier_bounds() {
    let desk = Desk::with_squares(1_000_000, "");
    desk.write("p/ref.c", squares_but("if (n < 1) square = 0"));
    keep_as_old(&desk);
    desk.write("p/ref.c", squares_but("if (n > 70000) square = 0")).edit(
        "p/assize.toml",
        "[1, 1000000]",
        "[-9, 1000000]",
    );
    assert_eq!(changed(&desk, "p", "old", 1), json!([{"input": "1\n70001\n", "before": "4900140001", "after": "0"}]));
}

#[test]
fn a_stored_answer_that_was_edited_is_a_change() {
    let desk = Desk::with_sum();
    desk.write("sum/submissions/accepted/sum.py", SUM_PY).write_all("old", &[("9.in", "20 22\n"), ("9.ans", "41\n")]);
    assert_eq!(changed(&desk, "sum", "old", 1), json!([{"input": "20 22\n", "before": "41", "after": "42"}]));
}

#[test]
fn a_git_revision_is_read_without_touching_the_checkout() {
    let desk = Desk::with_squares(300, "precompute = true");
    desk.write(".gitignore", "home\n").write("all/README.md", "Problems");
    git(&desk, &["init", "--quiet", "--initial-branch=main"]);
    git(&desk, &["add", ".gitignore", "all"]);
    git(&desk, &["commit", "--quiet", "--message=Start"]);
    std::fs::rename(desk.path("p"), desk.path("all/p")).unwrap();
    git(&desk, &["add", "."]);
    git(&desk, &["commit", "--quiet", "--message=Add a problem"]);
    assert_eq!(changed(&desk, "all/p", "main", 0), json!([]));

    desk.write("all/p/ref.c", squares_but("square += n == 17"));
    desk.write_all("all/sum", &[("1.in", "1 2\n"), ("1.ans", "3\n"), ("submissions/accepted/sum.py", SUM_PY)]);
    let status = git(&desk, &["status", "--porcelain"]);
    assert_eq!(changed(&desk, "all", "main", 1), json!([{"input": "1\n17\n", "before": "289", "after": "290"}]));
    desk.run(&["verify", "all", "--against=main"]).expect(1, "main, which does not hold this problem");
    assert_eq!(git(&desk, &["status", "--porcelain"]), status);

    desk.run(&["verify", "all/p", "--against=main~1"]).expect(2, "`main~1` does not hold the problem all/p");
    desk.run(&["verify", "all/p", "--against=mian"]).expect(2, "`mian` is no folder, and no revision");
    desk.write("empty/notes.md", "").run(&["verify", "all/p", "--against=empty"]).expect(2, "`empty` does not hold");
}
