//! An acknowledged submission is never lost, and gets one verdict.

use super::{course, harness::TestSite, sleeper};
use crate::support::*;
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use std::fs;

/// One that takes seconds, and some behind it. It returns once the first is running.
fn backlog(site: &TestSite) -> Vec<i64> {
    let sources = [sleeper(700), sleeper(300), SUM_C.into(), SUM_C.into()];
    let ids: Vec<i64> = sources.iter().map(|source| site.teacher().submit("slow", source)).collect();
    site.teacher().when(ids[0], "running");
    ids
}

fn assert_all_accepted(site: &TestSite, ids: &[i64]) {
    site.teacher().assert_accepted(ids);
    assert_eq!(site.teacher().get("/submissions")["items"].as_array().unwrap().len(), ids.len());
}

fn assert_settled(site: &TestSite, verdicts: usize) {
    const WAITING: &str = "SELECT (SELECT count(*) FROM graphile_worker.jobs) + (SELECT count(*) FROM jobs)";
    eventually("the queue is empty", || (site.database().ask(WAITING) == "0").then_some(()));
    assert_eq!(site.database().ask("SELECT count(judgement) FROM results"), verdicts.to_string());
}

#[test]
fn a_server_that_is_killed_judges_the_rest_when_it_starts_again() {
    let mut site = TestSite::new();
    let ids = backlog(&site);
    site.desk.run(&["serve", "--listen=127.0.0.1:0", "--problems=course"]).expect(2, "another server is using");
    site.stop(Signal::SIGKILL);
    site.start();
    assert_all_accepted(&site, &ids);
}

#[test]
fn a_clean_stop_counts_against_no_submission() {
    let mut site = TestSite::new();
    let id = site.teacher().submit("slow", &sleeper(700));
    for _ in 0..4 {
        site.teacher().when(id, "running");
        assert_eq!(site.stop(Signal::SIGTERM), Some(0));
        site.start();
    }
    assert_all_accepted(&site, &[id]);
}

#[test]
fn the_job_of_a_killed_worker_goes_to_one_that_shares_no_file_with_the_server() {
    let mut site = TestSite::on_postgres(course());
    let mut first = site.worker("first");
    fs::rename(site.desk.path("course"), site.desk.path("away")).unwrap();
    let ids = backlog(&site);
    first.end(Signal::SIGKILL);
    site.stop(Signal::SIGKILL);
    let mut second = site.worker("second");
    assert_settled(&site, ids.len());
    fs::rename(site.desk.path("away"), site.desk.path("course")).unwrap();
    site.start();
    assert_all_accepted(&site, &ids);
    assert_eq!(second.end(Signal::SIGTERM), Some(0));
}

#[test]
fn server_and_worker_outlast_a_restart_of_postgresql() {
    let mut site = TestSite::on_postgres(course());
    let _worker = site.worker("worker");
    let mut ids = backlog(&site);
    site.postgres.as_mut().unwrap().crash();
    let handin = json!({ "problem": "slow", "file_name": "a.c", "source": SUM_C });
    assert_says(&site.teacher().call("POST /submissions", handin).expect(503)["error"], "Try again");
    site.postgres.as_mut().unwrap().start();
    site.health_becomes(200);
    ids.push(site.teacher().submit("slow", SUM_C));
    assert_all_accepted(&site, &ids);
    assert_settled(&site, ids.len());
}

#[test]
fn a_job_that_keeps_killing_its_worker_is_a_judge_error() {
    let site = TestSite::on_postgres(course());
    let id = site.teacher().submit("slow", &sleeper(1500));
    for attempt in ["1", "2", "3"] {
        let mut worker = site.worker("worker");
        eventually("the job is taken", || (site.database().ask("SELECT attempts FROM jobs") == attempt).then_some(()));
        worker.end(Signal::SIGKILL);
    }
    let _worker = site.worker("worker");
    let done = site.teacher().when(id, "done");
    assert_eq!([&done["verdict"], &done["score"]], [&json!("JE"), &Value::Null]);
    assert_says(&done["judgement"]["failure"]["message"], "lost 3 times");
    assert_settled(&site, 1);
}

#[test]
fn a_rejudging_takes_the_place_of_the_round_that_waits() {
    let site = TestSite::on_postgres(course());
    let id = site.teacher().submit("slow", SUM_C);
    site.teacher().call("POST /problems/slow/rejudge", Value::Null).expect(202);
    let _worker = site.worker("worker");
    assert_eq!(site.teacher().when(id, "done")["round"], 1);
    assert_settled(&site, 1);
}

#[test]
fn a_worker_takes_only_the_languages_that_it_has() {
    let site = TestSite::on_postgres(course());
    site.desk.write("without/languages.toml", "[python3]\ntool = 'absent'\n");
    let _without = site.worker("without");
    let python = site.teacher().hand_in(json!({ "problem": "slow", "file_name": "a.py", "source": SUM_PY }));
    let c = site.teacher().submit("slow", SUM_C);
    site.teacher().when(c, "done");
    assert_eq!(site.database().ask("SELECT key, attempts FROM jobs"), format!("judge/{python}/0|0"));
    let _with = site.worker("with");
    assert_all_accepted(&site, &[python, c]);
}
