//! Every route that the router has, as a stranger, a student and a teacher.

use super::{
    harness::TestSite,
    user::{Answer, User},
};
use crate::support::*;
use serde_json::json;
use std::{collections::BTreeSet, time::Duration};

const PASSWORD: &str = "correct horse";

#[derive(Clone, Copy, PartialEq)]
enum Who {
    Anyone,
    SignedIn,
    /// And teachers. The student of this test is not the owner.
    Owner,
    Teachers,
}
use Who::*;

enum Body {
    Empty,
    Text(&'static str),
    /// A form with uploads: its fields, and a file's name and content.
    Parts(&'static [(&'static str, &'static str)], &'static str, &'static str),
}
use Body::*;

const FUNCTION: &str = "def f(x): return x";
const NUMBERS: &[(&str, &str)] = &[("requirement", "R"), ("design", "D"), ("program", "P")];

/// Each route, whom it is for, a request that it takes, and the status with which it does what was asked.
const ROUTES: &[(&str, Who, Body, u16)] = &[
    ("GET /api/v1/openapi.json", Anyone, Empty, 200),
    ("POST /api/v1/session", Anyone, Text(r#"{"login": "ada", "password": "correct horse"}"#), 200),
    ("DELETE /api/v1/session", SignedIn, Empty, 204),
    ("POST /api/v1/invitations/{secret}", Anyone, Text(r#"{"password": "correct horse"}"#), 200),
    ("GET /api/v1/me", SignedIn, Empty, 200),
    ("POST /api/v1/me/password", SignedIn, Text(r#"{"current": "correct horse", "password": "correct horse"}"#), 200),
    ("GET /api/v1/accounts", Teachers, Empty, 200),
    ("POST /api/v1/accounts", Teachers, Text(r#"{"roster": "Username\ncy"}"#), 200),
    ("POST /api/v1/accounts/{id}/invitation", Teachers, Empty, 200),
    ("POST /api/v1/accounts/{id}/token", Owner, Empty, 200),
    ("DELETE /api/v1/accounts/{id}", Teachers, Empty, 204),
    ("GET /api/v1/problems", SignedIn, Empty, 200),
    ("GET /api/v1/problems/{name}", SignedIn, Empty, 200),
    ("PATCH /api/v1/problems/{name}", Teachers, Text(r#"{"shown": "samples"}"#), 204),
    ("GET /api/v1/problems/{name}/files/{file}", SignedIn, Empty, 200),
    ("POST /api/v1/problems/{name}/rejudge", Teachers, Empty, 202),
    ("GET /api/v1/problems/{name}/rejudgings", Teachers, Empty, 200),
    ("POST /api/v1/problems/{name}/move", Teachers, Text(r#"{"to": "sum"}"#), 204),
    ("GET /api/v1/submissions", SignedIn, Empty, 200),
    ("POST /api/v1/submissions", SignedIn, Text(r#"{"problem": "slow", "file_name": "a.py", "source": "1"}"#), 202),
    ("GET /api/v1/submissions/{id}", Owner, Empty, 200),
    ("POST /api/v1/submissions/{id}/hunt", Owner, Empty, 202),
    ("GET /api/v1/submissions/{id}/hunt", Owner, Empty, 200),
    ("GET /api/v1/standings", Teachers, Empty, 200),
    ("GET /api/v1/gradebook", Teachers, Empty, 200),
    ("GET /api/v1/generations", SignedIn, Empty, 200),
    (
        "POST /api/v1/generations",
        SignedIn,
        Text(r#"{"requirement": "R", "design": "D", "program": "P", "file_name": "a.py", "source": "x = 1"}"#),
        201,
    ),
    ("GET /api/v1/generations/{id}", Owner, Empty, 200),
    ("POST /api/v1/generations/{id}/run", Owner, Text(r#"{"choices": [{"function": 0}]}"#), 202),
    ("GET /api/v1/generations/{id}/export", Owner, Empty, 200),
    ("GET /healthz", Anyone, Empty, 200),
    ("GET /metrics", Anyone, Empty, 200),
    ("GET /site.css", Anyone, Empty, 200),
    ("GET /site.js", Anyone, Empty, 200),
    ("GET /icon.svg", Anyone, Empty, 200),
    ("GET /math.otf", Anyone, Empty, 200),
    ("GET /sign-in", Anyone, Empty, 200),
    ("POST /sign-in", Anyone, Text("login=ada&password=correct+horse"), 303),
    ("POST /sign-out", SignedIn, Empty, 303),
    ("GET /invitation/{secret}", Anyone, Empty, 200),
    ("POST /invitation/{secret}", Anyone, Text("password=correct+horse"), 303),
    ("GET /", SignedIn, Empty, 200),
    ("GET /account", SignedIn, Empty, 200),
    ("POST /account", SignedIn, Text("current=correct+horse&password=correct+horse"), 303),
    ("GET /account/token", SignedIn, Empty, 200),
    ("POST /account/token", SignedIn, Empty, 303),
    ("GET /problems/{name}", SignedIn, Empty, 200),
    ("POST /problems/{name}", SignedIn, Parts(&[], "a.py", SUM_PY), 303),
    ("GET /problems/{name}/files/{file}", SignedIn, Empty, 200),
    ("POST /problems/{name}/settings", Teachers, Text("shown=drawn"), 303),
    ("GET /problems/{name}/rejudge", Teachers, Empty, 200),
    ("POST /problems/{name}/rejudge", Teachers, Empty, 303),
    ("GET /problems/{name}/rejudgings", Teachers, Empty, 200),
    // No problem is withdrawn here.
    ("GET /problems/{name}/move", Teachers, Empty, 404),
    ("POST /problems/{name}/move", Teachers, Text("to=sum"), 303),
    ("GET /submissions", SignedIn, Empty, 200),
    ("GET /submissions/{id}", Owner, Empty, 200),
    ("POST /submissions/{id}/hunt", Owner, Empty, 303),
    ("GET /standings", Teachers, Empty, 200),
    ("GET /gradebook", Teachers, Empty, 200),
    ("GET /accounts", Teachers, Empty, 200),
    ("POST /accounts", Teachers, Parts(&[], "class.csv", "Username\ndi"), 200),
    ("GET /accounts/links", Teachers, Empty, 200),
    ("GET /accounts/invitations", Teachers, Empty, 200),
    ("POST /accounts/invitations", Teachers, Empty, 303),
    ("GET /accounts/{id}/invitation", Teachers, Empty, 200),
    ("POST /accounts/{id}/invitation", Teachers, Empty, 303),
    ("GET /accounts/{id}/removal", Teachers, Empty, 200),
    ("POST /accounts/{id}/removal", Teachers, Empty, 303),
    ("GET /generate", SignedIn, Empty, 200),
    ("POST /generate", SignedIn, Parts(NUMBERS, "a.py", FUNCTION), 303),
    ("GET /generate/{id}", Owner, Empty, 200),
    ("POST /generate/{id}", Owner, Text("cover-0=on"), 303),
    ("GET /generate/{id}/results", Owner, Empty, 200),
    ("GET /generate/{id}/export", Owner, Empty, 200),
];

fn request(user: &User, route: &str, body: &Body) -> Answer {
    let text = if let Text(text) = body { text } else { "" };
    match body {
        _ if route.contains(" /api/") => user.send_json(route, text),
        Parts(fields, file_name, content) => user.upload(route, fields, &[(file_name, content)]),
        Empty | Text(_) => user.browse(route, &[], text),
    }
}

/// A page sends a stranger to sign in, where the API answers 401.
fn status_of(answer: &Answer) -> u16 {
    let leads_to_sign_in = answer.headers.get("location").is_some_and(|to| to.as_bytes().starts_with(b"/sign-in"));
    if leads_to_sign_in && !answer.headers.contains_key("set-cookie") { 401 } else { answer.status }
}

/// The id and the invitation's secret of a new student.
fn enrol(site: &TestSite, login: &str) -> (String, String) {
    let made = site.teacher().call("POST /accounts", json!({ "roster": format!("Username\n{login}") })).expect(200);
    let account = &made["created"][0];
    (account["id"].to_string(), account["invitation"].as_str().unwrap().rsplit('/').next().unwrap().into())
}

#[test]
fn the_list_has_every_route_of_the_router() {
    let listed: BTreeSet<String> = ROUTES.iter().map(|(route, ..)| route.to_string()).collect();
    assert_eq!(listed, assize_site::http::routes().into_iter().collect());
}

#[test]
fn every_route_does_its_work_for_those_it_is_for_and_refuses_the_rest() {
    let site = TestSite::new();
    let (_, adas_secret) = enrol(&site, "ada");
    for secret in [&adas_secret, site.invitation.as_ref().unwrap().rsplit('/').next().unwrap()] {
        site.stranger().call(&format!("POST /invitations/{secret}"), json!({ "password": PASSWORD })).expect(200);
    }
    // Submission 1 and generation 1 are his.
    let bob = site.student("bob");
    bob.submit("sum", &crate::hunt::sum_after("a += a > 50"));
    let source = json!({ "requirement": "1", "design": "1", "program": "1", "file_name": "a.py", "source": FUNCTION });
    bob.call("POST /generations", source).expect(201);

    for (number, (route, who, body, done)) in (1..).zip(ROUTES) {
        // No limit on a rate is met.
        site.set_clock_ahead(Duration::from_secs(60 * number));
        for login in [None, Some("ada"), Some("teacher")] {
            let user = login.map_or_else(|| site.stranger(), |login| site.sign_in(login, PASSWORD));
            let (account, secret) = enrol(&site, &format!("{number}{}", login.unwrap_or_default()));
            let id = if route.contains("/accounts/") { &account } else { "1" };
            let filled = route.replace("{id}", id).replace("{secret}", &secret);
            let name = if route.ends_with("/move") { "gone" } else { "sum" };
            let answer = request(&user, &filled.replace("{name}", name).replace("{file}", "dot.svg"), body);
            let expected = match (login, who) {
                (None, SignedIn | Owner | Teachers) => 401,
                (Some("ada"), Owner) => 404,
                (Some("ada"), Teachers) => 403,
                _ => *done,
            };
            assert_eq!(status_of(&answer), expected, "{route} as {login:?}: {}", answer.text());
        }
        bob.when(1, "done");
        eventually("no tests are being generated", || bob.get("/generations/1")["running"].is_null().then_some(()));
    }
}
