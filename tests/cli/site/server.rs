//! A running `assize serve` or `assize worker`, and requests to it.

use crate::{process::Process, support::*};
use serde_json::{Value, json};
use std::time::Duration;
use ureq::{
    Agent,
    http::{HeaderMap, Request},
};

pub const ADMIN: &str = "a token that only these tests know";

impl Process {
    pub fn worker(desk: &Desk, home: &str, database: &str) -> Self {
        Self::start(desk.command(&["worker", "--database", database, "--jobs=2"]).env("ASSIZE_HOME", desk.path(home))).0
    }
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Answer {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    #[track_caller]
    pub fn expect(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text());
        serde_json::from_slice(&self.body).unwrap_or_default()
    }
}

pub fn send(method: &str, address: &str, headers: &[(&str, &str)], body: &str) -> Answer {
    let config = Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
    let agent = Agent::from(config.timeout_global(Some(Duration::from_secs(120))).build());
    let request = headers
        .iter()
        .fold(Request::builder().method(method).uri(address), |request, (name, value)| request.header(*name, *value));
    let sent =
        if body.is_empty() { agent.run(request.body(()).unwrap()) } else { agent.run(request.body(body).unwrap()) };
    let (parts, mut body) = sent.unwrap().into_parts();
    Answer { status: parts.status.as_u16(), headers: parts.headers, body: body.read_to_vec().unwrap() }
}

pub struct Server {
    pub process: Process,
    pub address: String,
    pub invitation: Option<String>,
}

impl Server {
    pub fn start(desk: &Desk, flags: &[&str]) -> Self {
        let mut command =
            desk.command(&[&["serve", "--listen=127.0.0.1:0", "--problems=course", "--jobs=2"], flags].concat());
        let (process, printed) = Process::start(command.env("ASSIZE_ADMIN_TOKEN", ADMIN));
        Self {
            process,
            address: printed["address"].as_str().unwrap().into(),
            invitation: printed["invitation"].as_str().map(String::from),
        }
    }

    /// `route` is such as `GET /me`.
    pub fn call(&self, token: &str, route: &str, body: Value) -> Answer {
        let ((method, path), bearer) = (route.split_once(' ').unwrap(), format!("Bearer {token}"));
        let headers = [("content-type", "application/json"), ("authorization", &bearer)];
        let body = if body.is_null() { String::new() } else { body.to_string() };
        send(method, &format!("{}/api/v1{path}", self.address), &headers[..if token.is_empty() { 1 } else { 2 }], &body)
    }

    #[track_caller]
    pub fn get(&self, token: &str, path: &str) -> Value {
        self.call(token, &format!("GET {path}"), Value::Null).expect(200)
    }

    /// Returns the new student's token.
    pub fn student(&self, login: &str) -> String {
        let made = self
            .call(ADMIN, "POST /accounts", json!({ "roster": format!("Name,Username\n{login},{login}") }))
            .expect(200);
        let token =
            self.call(ADMIN, &format!("POST /accounts/{}/token", made["created"][0]["id"]), Value::Null).expect(200);
        token["token"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn submit(&self, token: &str, problem: &str, file_name: &str, source: &str) -> i64 {
        self.hand_in(token, json!({ "problem": problem, "file_name": file_name, "source": source }))
    }

    #[track_caller]
    pub fn hand_in(&self, token: &str, handin: Value) -> i64 {
        self.call(token, "POST /submissions", handin).expect(202)["id"].as_i64().unwrap()
    }

    #[track_caller]
    pub fn when(&self, token: &str, id: i64, status: &str) -> Value {
        let state = || {
            serde_json::from_slice::<Value>(&self.call(token, &format!("GET /submissions/{id}"), Value::Null).body).ok()
        };
        eventually(&format!("submission {id} is {status}"), || state().filter(|state| state["status"] == status))
    }
}
