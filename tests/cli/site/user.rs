//! Someone who sends requests to a site.

use crate::support::*;
use serde_json::{Value, json};
use std::time::Duration;
use ureq::{
    Agent,
    http::{HeaderMap, Request},
};

const FORM: (&str, &str) = ("content-type", "application/x-www-form-urlencoded");

const OF_THE_SITE: [&str; 4] = ["/me", "/courses", "/submissions/", "/join/"];

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Answer {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    /// Where a form leads.
    #[track_caller]
    pub fn location(&self) -> String {
        assert_eq!(self.status, 303, "{}", self.text());
        self.headers["location"].to_str().unwrap().into()
    }

    /// Its JSON, or null.
    #[track_caller]
    pub fn expect(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text());
        serde_json::from_slice(&self.body).unwrap_or_default()
    }
}

/// Of two headers with one name, the later counts.
pub fn send(method: &str, address: &str, headers: &[(&'static str, &str)], body: impl AsRef<[u8]>) -> Answer {
    let body = body.as_ref();
    let config = Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
    let agent = Agent::from(config.timeout_global(Some(Duration::from_secs(120))).build());
    let mut request = Request::builder().method(method).uri(address);
    for (name, value) in headers {
        request.headers_mut().unwrap().insert(*name, value.parse().unwrap());
    }
    let sent =
        if body.is_empty() { agent.run(request.body(()).unwrap()) } else { agent.run(request.body(body).unwrap()) };
    let (parts, mut body) = sent.unwrap().into_parts();
    Answer {
        status: parts.status.as_u16(),
        headers: parts.headers,
        body: body.with_config().limit(u64::MAX).read_to_vec().unwrap(),
    }
}

#[derive(Clone)]
pub struct User {
    pub address: String,
    /// Empty for a stranger.
    pub token: String,
    /// Such as `/courses/cs`. Empty for the default course.
    pub course: String,
}

impl User {
    pub fn new(address: &str, token: &str) -> Self {
        Self { address: address.into(), token: token.into(), course: String::new() }
    }

    /// The same user, whose requests are about another course.
    pub fn within(&self, slug: &str) -> Self {
        Self { course: format!("/courses/{slug}"), ..self.clone() }
    }

    fn in_the_course(&self, path: &str) -> String {
        match path {
            _ if self.course.is_empty() || OF_THE_SITE.iter().any(|start| path.starts_with(start)) => path.into(),
            "/" => self.course.clone(),
            _ => format!("{}{path}", self.course),
        }
    }

    /// `route` is such as `GET /me`.
    pub fn in_the_api(&self, route: &str) -> String {
        let (method, path) = route.split_once(' ').unwrap();
        format!("{method} /api/v1{}", self.in_the_course(path))
    }

    /// `route` is such as `GET /api/v1/me`.
    pub fn send_json(&self, route: &str, body: impl AsRef<[u8]>) -> Answer {
        let (method, path) = route.split_once(' ').unwrap();
        let bearer = format!("Bearer {}", self.token);
        let mut headers = vec![("content-type", "application/json")];
        headers.extend((!self.token.is_empty()).then_some(("authorization", &*bearer)));
        send(method, &format!("{}{path}", self.address), &headers, body)
    }

    /// Calls the API. `route` is such as `GET /me`.
    pub fn call(&self, route: &str, body: Value) -> Answer {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        self.send_json(&self.in_the_api(route), body)
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.call(&format!("GET {path}"), Value::Null).expect(200)
    }

    /// Asks for a page or sends a form, as a browser does.
    pub fn browse(&self, route: &str, headers: &[(&'static str, &str)], form: &str) -> Answer {
        let (method, path) = route.split_once(' ').unwrap();
        let path = self.in_the_course(path);
        let cookie = format!("assize_session={}", self.token);
        send(method, &format!("{}{path}", self.address), &[&[FORM, ("cookie", &cookie)], headers].concat(), form)
    }

    /// Sends a form with uploads: its fields, and files with their names.
    pub fn upload(&self, route: &str, fields: &[(&str, &str)], files: &[(&str, &str)]) -> Answer {
        let part =
            |name: String, value: &str| format!("--cut\r\ncontent-disposition: form-data; {name}\r\n\r\n{value}\r\n");
        let fields = fields.iter().map(|(name, value)| part(format!("name=\"{name}\""), value));
        let files = files.iter().map(|(name, content)| part(format!("name=\"file\"; filename=\"{name}\""), content));
        let body = fields.chain(files).collect::<String>() + "--cut--\r\n";
        self.browse(route, &[("content-type", "multipart/form-data; boundary=cut")], &body)
    }

    #[track_caller]
    pub fn page(&self, path: &str) -> String {
        let answer = self.browse(&format!("GET {path}"), &[], "");
        assert_eq!(answer.status, 200, "{}", answer.text());
        answer.text()
    }

    /// A program in C. Returns the submission's id.
    #[track_caller]
    pub fn submit(&self, problem: &str, source: &str) -> i64 {
        self.hand_in(json!({ "problem": problem, "file_name": "a.c", "source": source }))
    }

    #[track_caller]
    pub fn hand_in(&self, handin: Value) -> i64 {
        self.call("POST /submissions", handin).expect(202)["id"].as_i64().unwrap()
    }

    /// A submission, once it has this status.
    #[track_caller]
    pub fn when(&self, id: i64, status: &str) -> Value {
        let route = format!("GET /submissions/{id}");
        let state = || serde_json::from_slice::<Value>(&self.call(&route, Value::Null).body).ok();
        eventually(&format!("submission {id} is {status}"), || state().filter(|state| state["status"] == status))
    }

    /// Submits a program in C, and returns the submission once it is done.
    #[track_caller]
    pub fn judged(&self, problem: &str, source: &str) -> Value {
        self.when(self.submit(problem, source), "done")
    }

    /// Waits for each of these submissions.
    #[track_caller]
    pub fn assert_accepted(&self, ids: &[i64]) {
        ids.iter().for_each(|id| assert_verdict(&self.when(*id, "done")["judgement"], "AC"));
    }
}
