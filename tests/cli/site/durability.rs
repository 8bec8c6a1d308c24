//! An acknowledged submission is never lost, and gets one verdict.

use super::{
    course,
    server::{ADMIN, Server, send},
    sleeper,
};
use crate::{postgres::Postgres, process::Process, support::*};
use nix::sys::signal::Signal;
use serde_json::json;

/// One that takes seconds, and some behind it. It returns once the first is running.
fn backlog(server: &Server) -> Vec<i64> {
    let sources = [sleeper(700), sleeper(300), SUM_C.into(), SUM_C.into()];
    let ids: Vec<i64> = sources.iter().map(|source| server.submit(ADMIN, "slow", "a.c", source)).collect();
    server.when(ADMIN, ids[0], "running");
    ids
}

fn assert_all_accepted(server: &Server, ids: &[i64]) {
    ids.iter().for_each(|id| assert_verdict(&server.when(ADMIN, *id, "done")["judgement"], "AC"));
    assert_eq!(server.get(ADMIN, "/submissions")["items"].as_array().unwrap().len(), ids.len());
}

fn assert_settled(postgres: &Postgres, verdicts: usize) {
    eventually("the queue is empty", || {
        (postgres.ask("SELECT count(*) FROM graphile_worker.jobs") == "0").then_some(())
    });
    assert_eq!(postgres.ask("SELECT count(judgement) FROM results"), verdicts.to_string());
}

#[test]
fn a_server_that_is_killed_judges_the_rest_when_it_starts_again() {
    let desk = course();
    let mut server = Server::start(&desk, &[]);
    let ids = backlog(&server);
    desk.run(&["serve", "--listen=127.0.0.1:0", "--problems=course"]).expect(2, "another server is using");
    server.process.end(Signal::SIGKILL);
    assert_all_accepted(&Server::start(&desk, &[]), &ids);
}

#[test]
fn a_clean_stop_counts_against_no_submission() {
    let desk = course();
    let id = Server::start(&desk, &[]).submit(ADMIN, "slow", "a.c", &sleeper(700));
    for _ in 0..3 {
        let mut server = Server::start(&desk, &[]);
        server.when(ADMIN, id, "running");
        assert_eq!(server.process.end(Signal::SIGTERM), Some(0));
    }
    assert_all_accepted(&Server::start(&desk, &[]), &[id]);
}

#[test]
fn the_job_of_a_killed_worker_goes_to_one_that_shares_no_file_with_the_server() {
    let (desk, postgres) = (course(), Postgres::new());
    let (mut server, mut first) =
        (Server::start(&desk, &["--database", &postgres.url]), Process::worker(&desk, "first", &postgres.url));
    std::fs::rename(desk.path("course"), desk.path("away")).unwrap();
    let ids = backlog(&server);
    first.end(Signal::SIGKILL);
    server.process.end(Signal::SIGKILL);
    let mut second = Process::worker(&desk, "second", &postgres.url);
    assert_settled(&postgres, ids.len());
    std::fs::rename(desk.path("away"), desk.path("course")).unwrap();
    assert_all_accepted(&Server::start(&desk, &["--database", &postgres.url]), &ids);
    assert_eq!(second.end(Signal::SIGTERM), Some(0));
}

#[test]
fn server_and_worker_outlast_a_restart_of_postgresql() {
    let (desk, mut postgres) = (course(), Postgres::new());
    let (server, _worker) =
        (Server::start(&desk, &["--database", &postgres.url]), Process::worker(&desk, "worker", &postgres.url));
    let mut ids = backlog(&server);
    postgres.crash();
    let refused =
        server.call(ADMIN, "POST /submissions", json!({ "problem": "slow", "file_name": "a.c", "source": SUM_C }));
    assert_says(&refused.expect(503)["error"], "Try again");
    postgres.start();
    eventually("the site is ready", || {
        (send("GET", &format!("{}/healthz", server.address), &[], "").status == 200).then_some(())
    });
    ids.push(server.submit(ADMIN, "slow", "a.c", SUM_C));
    assert_all_accepted(&server, &ids);
    assert_settled(&postgres, ids.len());
}

#[test]
fn a_job_that_keeps_killing_its_worker_is_a_judge_error() {
    let (desk, postgres) = (course(), Postgres::new());
    let server = Server::start(&desk, &["--database", &postgres.url]);
    let id = server.submit(ADMIN, "slow", "a.c", &sleeper(1500));
    for attempt in ["1", "2", "3"] {
        let mut worker = Process::worker(&desk, "worker", &postgres.url);
        eventually("the job is taken", || (postgres.ask("SELECT attempts FROM submissions") == attempt).then_some(()));
        worker.end(Signal::SIGKILL);
    }
    let _worker = Process::worker(&desk, "worker", &postgres.url);
    let done = server.when(ADMIN, id, "done");
    assert_eq!((&done["verdict"], &done["score"]), (&json!("JE"), &json!(null)));
    assert_says(&done["judgement"]["failure"]["message"], "lost 3 times");
    assert_settled(&postgres, 1);
}

#[test]
fn a_worker_takes_only_the_languages_that_it_has() {
    let (desk, postgres) = (course(), Postgres::new());
    let server = Server::start(&desk, &["--database", &postgres.url]);
    let _without =
        Process::worker(desk.write("without/languages.toml", "[python3]\ntool = 'absent'\n"), "without", &postgres.url);
    let [python, c] =
        [("a.py", SUM_PY), ("a.c", SUM_C)].map(|(name, source)| server.submit(ADMIN, "slow", name, source));
    server.when(ADMIN, c, "done");
    assert_eq!(postgres.ask(&format!("SELECT status, attempts FROM submissions WHERE id = {python}")), "queued|0");
    let _with = Process::worker(&desk, "with", &postgres.url);
    assert_all_accepted(&server, &[python, c]);
}
