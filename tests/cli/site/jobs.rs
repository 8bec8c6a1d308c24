//! Problems are prepared ahead and kept within bounds, and the log says which request or job a line is about.

use super::{course, harness::TestSite};
use crate::support::*;
use serde_json::Value;
use std::fs;

/// With `course/NAME`, which has an answer table.
fn add_squares(desk: &Desk, name: &str, reference: &str) {
    let model = "[input]\nqueries = [1, 9]\nformat = ['n']\nvalues.n = { int = [1, 9] }";
    let config = format!("reference = 'ref.c'\nprecompute = true\n{model}");
    desk.write_all(&format!("course/{name}"), &[("assize.toml", &config), ("ref.c", reference)]);
}

fn logged(site: &TestSite, words: &[&str]) -> String {
    let has_all = |line: &&str| words.iter().all(|word| line.contains(word));
    eventually(&format!("{words:?} is logged"), || site.log().lines().find(has_all).map(String::from))
}

#[test]
fn a_table_is_built_and_a_fault_logged_before_any_submission() {
    let desk = || {
        let desk = Desk::new();
        add_squares(&desk, "sound", &squares_but(""));
        add_squares(&desk, "broken", &squares_but("abort()"));
        desk
    };
    TestSite::on_both(desk, |site| {
        logged(site, &["prepare/broken", "could not be prepared", "ref.c"]);
        logged(site, &["prepare/sound", "the job has ended"]);
        let home = if site.postgres.is_some() { "worker" } else { "home" };
        let tables = assize_judge::files::entries(&site.desk.path(&format!("{home}/cache/tables"))).unwrap();
        assert_eq!(tables.len(), 1, "{tables:?}");
    });
}

#[test]
fn more_problems_than_are_kept_leave_no_more_threads() {
    const KEPT: usize = 64;
    let desk = Desk::new();
    let names: Vec<String> = (0..2 * KEPT).map(|number| format!("p{number}")).collect();
    names.iter().for_each(|name| add_squares(&desk, name, &squares_but("")));
    let site = TestSite::on_sqlite(desk);
    let teacher = site.teacher();
    let ids: Vec<i64> = names.iter().chain(&names[..1]).map(|name| teacher.submit(name, &squares_but(""))).collect();
    teacher.assert_accepted(&ids);
    // Each answer table that is open has a thread.
    let threads = || fs::read_dir(format!("/proc/{}/task", site.process.0.id())).unwrap().count();
    eventually("the threads are few", || (threads() < KEPT + 32).then_some(()));
}

#[test]
fn the_log_leads_from_a_request_to_its_job() {
    let site = TestSite::on_sqlite(course());
    let handin = serde_json::json!({ "problem": "slow", "file_name": "a.c", "source": SUM_C });
    let answer = site.teacher().call("POST /submissions", handin);
    let request = answer.headers["x-request-id"].to_str().unwrap();
    logged(&site, &[request, "/api/v1/submissions", "submission=1"]);
    logged(&site, &["judge/1/0", "the job has ended"]);
    let other = site.teacher().call("GET /me", Value::Null);
    assert_ne!(other.headers["x-request-id"], request);
}
