//! One machine, one statement or one student does not hold up the site.

use super::{
    course,
    server::{ADMIN, Server, send},
    sleeper,
};
use crate::{postgres::Postgres, process::Process, support::*};
use nix::{
    fcntl::{AT_FDCWD, RenameFlags, renameat2},
    sys::signal::Signal,
};
use std::fs;

/// Puts a file in the place of a cache, so that not even root can write there.
fn block_cache(desk: &Desk, home: &str) {
    let cache = desk.path(&format!("{home}/cache"));
    desk.write("blocker", "");
    // In one step, since the judge makes a missing cache again.
    renameat2(AT_FDCWD, &cache, AT_FDCWD, &desk.path("blocker"), RenameFlags::RENAME_EXCHANGE).unwrap();
}

fn health_becomes(server: &Server, status: u16) {
    let health = || send("GET", &format!("{}/healthz", server.address), &[], "");
    eventually(&format!("/healthz is {status}"), || (health().status == status).then_some(()));
}

#[test]
fn a_server_that_cannot_write_stands_back_until_it_can() {
    let desk = course();
    let server = Server::start(&desk, &[]);
    block_cache(&desk, "home");
    let id = server.submit(ADMIN, "slow", "a.c", SUM_C);
    health_becomes(&server, 503);
    fs::remove_file(desk.path("home/cache")).unwrap();
    assert_verdict(&server.when(ADMIN, id, "done")["judgement"], "AC");
    health_becomes(&server, 200);
}

#[test]
fn a_worker_that_cannot_write_leaves_its_jobs_to_another() {
    let desk = course();
    let postgres = Postgres::new();
    let server = Server::start(&desk, &["--database", &postgres.url]);
    let _troubled = Process::worker(&desk, "troubled", &postgres.url);
    block_cache(&desk, "troubled");
    let ids = [0; 5].map(|_| server.submit(ADMIN, "slow", "a.c", SUM_C));
    health_becomes(&server, 503);
    let _sound = Process::worker(&desk, "sound", &postgres.url);
    ids.iter().for_each(|id| assert_verdict(&server.when(ADMIN, *id, "done")["judgement"], "AC"));
    health_becomes(&server, 200);
}

#[test]
fn a_workers_stop_is_no_failure_of_its_job() {
    let desk = course();
    let postgres = Postgres::new();
    let server = Server::start(&desk, &["--database", &postgres.url]);
    let id = server.submit(ADMIN, "slow", "a.c", &sleeper(1500));
    for _ in 0..4 {
        let mut worker = Process::worker(&desk, "worker", &postgres.url);
        server.when(ADMIN, id, "running");
        assert_eq!(worker.end(Signal::SIGTERM), Some(0));
        let held_against_it = "SELECT count(*) FROM graphile_worker.jobs WHERE attempts > 0 OR run_at > now()";
        assert_eq!([postgres.ask(held_against_it), postgres.ask("SELECT attempts FROM submissions")], ["0", "0"]);
    }
    let _worker = Process::worker(&desk, "worker", &postgres.url);
    assert_verdict(&server.when(ADMIN, id, "done")["judgement"], "AC");
}

#[test]
fn one_student_leaves_a_seat_for_the_others() {
    let desk = course();
    let postgres = Postgres::new();
    desk.write("course/slow/assize.toml", "[limits]\nseconds = 100");
    for flags in [&[][..], &["--database", &postgres.url]] {
        let server = Server::start(&desk, flags);
        let _worker = flags.get(1).map(|url| Process::worker(&desk, "worker", url));
        let [eager, patient] = ["eager", "patient"].map(|login| server.student(login));
        let ids = [0; 2].map(|_| server.submit(&eager, "slow", "a.c", &sleeper(90_000)));
        let status = |id: i64| server.get(ADMIN, &format!("/submissions/{id}"))["status"].as_str().unwrap().to_owned();
        eventually("one is running", || ids.map(status).contains(&"running".into()).then_some(()));
        server.when(ADMIN, server.submit(&patient, "slow", "a.c", SUM_C), "done");
        assert!(ids.map(status).contains(&"queued".into()));
    }
}

#[test]
fn an_odd_or_a_long_statement_is_shown_and_stops_nothing() {
    let desk = course();
    desk.write("course/sum/statement.md", format!("Roots ${} x$", r"\sqrt".repeat(20_000)));
    desk.write("course/slow/statement.md", format!("{}\n\nThe end.", "Many words. ".repeat(100_000)));
    let server = Server::start(&desk, &[]);
    assert_says(&server.get(ADMIN, "/problems/sum"), "Roots");
    assert_says(&server.get(ADMIN, "/problems/slow"), "The end.");
}
