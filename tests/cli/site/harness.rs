//! A running site, and its users. A test is then a few lines:
//!
//! ```ignore
//! let site = TestSite::new();
//! assert_eq!(site.student("ada").judged("sum", SUM_C)["score"], 100.0);
//! ```

use super::{
    course,
    user::{User, send},
};
use crate::{postgres::Postgres, process::Process, support::*};
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use std::{fs, fs::File, time::Duration};

const ADMIN: &str = "a token that only these tests know";
const CLOCK: &str = "clock";
const CONTEST: &str = "cup";

/// A running `assize serve`, on the problems in its desk's `course/`, or else `assize contest` on its `cup/`.
pub struct Server {
    pub process: Process,
    pub address: String,
    /// For the first teacher.
    pub invitation: Option<String>,
}

/// All that it logs goes to the desk's `log`.
fn start_logging(desk: &Desk, command: &mut std::process::Command) -> (Process, Value) {
    let log = File::options().create(true).append(true).open(desk.path("log")).unwrap();
    Process::start(command.env("ASSIZE_LOG", "info").stderr(log))
}

impl Server {
    pub fn start(desk: &Desk, flags: &[&str]) -> Self {
        let usual = ["--listen=127.0.0.1:0", "--jobs=2", "--clock", CLOCK];
        let kind: &[&str] =
            if desk.path(CONTEST).exists() { &["contest", CONTEST] } else { &["serve", "--problems=course"] };
        let mut command = desk.command(&[kind, &usual, flags].concat());
        let (process, printed) = start_logging(desk, command.env("ASSIZE_ADMIN_TOKEN", ADMIN));
        let address = printed["address"].as_str().unwrap().into();
        Self { process, address, invitation: printed["invitation"].as_str().map(String::from) }
    }

    pub fn user(&self, token: &str) -> User {
        User::new(&self.address, token)
    }

    pub fn stranger(&self) -> User {
        self.user("")
    }

    pub fn teacher(&self) -> User {
        self.user(ADMIN)
    }

    /// The first teacher, with a token that pages take too.
    pub fn teacher_in_a_browser(&self) -> User {
        self.holder(self.teacher().call("POST /accounts/1/token", Value::Null).expect(200))
    }

    /// A new one, with an API token.
    pub fn student(&self, login: &str) -> User {
        let roster = json!({ "roster": format!("Name,Username\n{login},{login}") });
        let id = &self.teacher().call("POST /accounts", roster).expect(200)["created"][0]["id"];
        self.holder(self.teacher().call(&format!("POST /accounts/{id}/token"), Value::Null).expect(200))
    }

    /// Whoever has the token in this answer.
    pub fn holder(&self, answer: Value) -> User {
        self.user(answer["token"].as_str().unwrap())
    }

    pub fn sign_in(&self, login: &str, password: &str) -> User {
        self.holder(self.stranger().call("POST /session", json!({ "login": login, "password": password })).expect(200))
    }

    pub fn health_becomes(&self, status: u16) {
        let health = || send("GET", &format!("{}/healthz", self.address), &[], "");
        eventually(&format!("/healthz is {status}"), || (health().status == status).then_some(()));
    }
}

/// A server with its own desk and database.
pub struct TestSite {
    server: Server,
    pub postgres: Option<Postgres>,
    pub desk: Desk,
}

impl std::ops::Deref for TestSite {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

impl TestSite {
    /// On SQLite, with the problems of [`course`].
    pub fn new() -> Self {
        Self::on_sqlite(course())
    }

    pub fn on_sqlite(desk: Desk) -> Self {
        Self { server: Server::start(&desk, &[]), postgres: None, desk }
    }

    /// It has no worker yet.
    pub fn on_postgres(desk: Desk) -> Self {
        Self::on_postgres_with(desk, &[])
    }

    pub fn on_postgres_with(desk: Desk, flags: &[&str]) -> Self {
        let postgres = Postgres::new();
        Self {
            server: Server::start(&desk, &[&["--database", &postgres.url], flags].concat()),
            postgres: Some(postgres),
            desk,
        }
    }

    /// Runs a test on SQLite, and then on PostgreSQL with a worker.
    pub fn on_both(desk: impl Fn() -> Desk, test: impl Fn(&mut Self)) {
        test(&mut Self::on_sqlite(desk()));
        let mut site = Self::on_postgres(desk());
        let _worker = site.worker("worker");
        test(&mut site);
    }

    pub fn database(&self) -> &Postgres {
        self.postgres.as_ref().expect("this site is on SQLite")
    }

    /// `home` is its own state folder.
    pub fn worker(&self, home: &str) -> Process {
        Self::worker_of(&self.desk, self.database(), home)
    }

    pub fn worker_of(desk: &Desk, postgres: &Postgres, home: &str) -> Process {
        crate::warm::seed(&desk.path(home));
        let mut command = desk.command(&["worker", "--database", &postgres.url, "--jobs=2"]);
        start_logging(desk, command.env("ASSIZE_HOME", desk.path(home))).0
    }

    /// Returns the server's exit status.
    pub fn stop(&mut self, signal: Signal) -> Option<i32> {
        self.server.process.end(signal)
    }

    /// After [`Self::stop`]. It has another address, so its users must be asked for anew.
    pub fn start(&mut self) {
        self.start_with(&[]);
    }

    pub fn start_with(&mut self, flags: &[&str]) {
        let database = Vec::from_iter(self.postgres.iter().flat_map(|postgres| ["--database", &postgres.url]));
        self.server = Server::start(&self.desk, &[&database, flags].concat());
    }

    /// Puts the site's clock this far ahead of the machine's.
    pub fn set_clock_ahead(&self, lead: Duration) {
        self.desk.write("next clock", lead.as_secs().to_string());
        fs::rename(self.desk.path("next clock"), self.desk.path(CLOCK)).unwrap();
    }

    /// Of the server and the workers.
    pub fn log(&self) -> String {
        self.desk.read("log")
    }
}

impl Drop for TestSite {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self.log();
            log.lines().filter(|line| !line.contains("the request is answered")).for_each(|line| eprintln!("{line}"));
        }
    }
}
