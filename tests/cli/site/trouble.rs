//! One machine, one statement or one student does not hold up the site.

use super::{course, harness::TestSite, sleeper};
use crate::{process::Process, support::*};
use nix::{
    fcntl::{AT_FDCWD, RenameFlags, renameat2},
    sys::signal::Signal,
};
use std::{
    fs,
    net::{TcpListener, TcpStream},
};

/// Puts a file in the place of a cache, so that not even root can write there.
fn block_cache(desk: &Desk, home: &str) {
    let cache = desk.path(&format!("{home}/cache"));
    desk.write("blocker", "");
    // In one step, since the judge makes a missing cache again.
    renameat2(AT_FDCWD, &cache, AT_FDCWD, &desk.path("blocker"), RenameFlags::RENAME_EXCHANGE).unwrap();
}

#[test]
fn a_server_that_cannot_write_stands_back_until_it_can() {
    let site = TestSite::new();
    block_cache(&site.desk, "home");
    let id = site.teacher().submit("slow", SUM_C);
    site.health_becomes(503);
    fs::remove_file(site.desk.path("home/cache")).unwrap();
    site.teacher().assert_accepted(&[id]);
    site.health_becomes(200);
}

#[test]
fn a_worker_that_cannot_write_leaves_its_jobs_to_another() {
    let site = TestSite::on_postgres(course());
    let _troubled = site.worker("troubled");
    block_cache(&site.desk, "troubled");
    let ids = [0; 5].map(|_| site.teacher().submit("slow", SUM_C));
    site.health_becomes(503);
    let _sound = site.worker("sound");
    site.teacher().assert_accepted(&ids);
    site.health_becomes(200);
}

#[test]
fn a_workers_stop_is_no_failure_of_its_job() {
    const HELD_AGAINST_IT: &str = "SELECT count(*) FROM graphile_worker.jobs WHERE attempts > 0 OR run_at > now()";
    let site = TestSite::on_postgres(course());
    let teacher = site.teacher();
    let id = teacher.submit("slow", &sleeper(1500));
    for _ in 0..4 {
        let mut worker = site.worker("worker");
        teacher.when(id, "running");
        assert_eq!(worker.end(Signal::SIGTERM), Some(0));
        assert_eq!(site.database().ask(HELD_AGAINST_IT), "0");
        assert_eq!(site.database().ask("SELECT attempts FROM jobs"), "0");
    }
    let _worker = site.worker("worker");
    teacher.assert_accepted(&[id]);
}

#[test]
fn one_student_leaves_a_seat_for_the_others() {
    let patient_course = || {
        let desk = course();
        desk.write("course/slow/assize.toml", "[limits]\nseconds = 100");
        desk
    };
    TestSite::on_both(patient_course, |site| {
        let eager = site.student("eager");
        let ids = [0; 2].map(|_| eager.submit("slow", &sleeper(90_000)));
        let any_is = |status: &str| ids.iter().any(|id| eager.get(&format!("/submissions/{id}"))["status"] == status);
        eventually("one is running", || any_is("running").then_some(()));
        site.student("patient").judged("slow", SUM_C);
        assert!(any_is("queued"));
    });
}

#[test]
fn an_odd_or_a_long_statement_is_shown_and_stops_nothing() {
    let desk = course();
    desk.write("course/sum/statement.md", format!("Roots ${} x$", r"\sqrt".repeat(20_000)));
    desk.write("course/slow/statement.md", format!("{}\n\nThe end.", "Many words. ".repeat(100_000)));
    let site = TestSite::on_sqlite(desk);
    assert_says(&site.teacher().get("/problems/sum"), "Roots");
    assert_says(&site.teacher().get("/problems/slow"), "The end.");
}

#[test]
fn the_port_opens_only_when_the_site_can_answer() {
    // No other test uses this loopback address, so the port stays free.
    let address = TcpListener::bind("127.0.0.2:0").unwrap().local_addr().unwrap();
    let desk = course();
    // As it starts, the server asks for the version of the tool that answers this problem's calls.
    desk.run(&["new", "course/lab", "--kind=function"]).expect(0, "");
    let knock = format!(": </dev/tcp/{}/{}", address.ip(), address.port());
    let noted_knock = format!("({knock}) 2>{}; echo 1", desk.path("knocked").display());
    desk.write("home/languages.toml", format!("[python3]\nversion = ['bash', '-c', '{noted_knock}']\n"));
    let serve = ["serve", "--problems=course", &format!("--listen={address}")];
    let _server = Process::start(&mut desk.command(&serve));
    assert!(desk.read("knocked").contains("refused"), "{}", desk.read("knocked"));
    TcpStream::connect(address).unwrap();
    desk.run(&[&serve[..], &["--database=other.sqlite"]].concat()).expect(2, "cannot listen on");
}
