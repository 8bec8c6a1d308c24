//! Every route as a stranger, a student and a teacher; passwords, cookies, forms and rates.

use super::{
    course,
    server::{ADMIN, Answer, Server, send},
};
use crate::support::*;
use serde_json::{Value, json};
use std::collections::BTreeSet;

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

const API: &[(&str, Who)] = &[
    ("POST /session", Anyone),
    ("POST /invitations/{secret}", Anyone),
    ("GET /me", SignedIn),
    ("POST /me/password", SignedIn),
    ("GET /accounts", Teachers),
    ("POST /accounts", Teachers),
    ("POST /accounts/{id}/invitation", Teachers),
    ("POST /accounts/{id}/token", Owner),
    ("DELETE /accounts/{id}", Teachers),
    ("GET /problems", SignedIn),
    ("GET /problems/{name}", SignedIn),
    ("PATCH /problems/{name}", Teachers),
    ("GET /problems/{name}/files/{file}", SignedIn),
    ("POST /problems/{name}/rejudge", Teachers),
    ("GET /submissions", SignedIn),
    ("POST /submissions", SignedIn),
    ("GET /submissions/{id}", Owner),
    ("GET /standings", Teachers),
    ("GET /gradebook", Teachers),
    ("GET /generations", SignedIn),
    ("POST /generations", SignedIn),
    ("GET /generations/{id}", Owner),
    ("POST /generations/{id}/run", Owner),
    ("GET /generations/{id}/export", Owner),
    ("DELETE /session", SignedIn),
];
const PAGES: &[(&str, Who)] = &[
    ("GET /healthz", Anyone),
    ("GET /metrics", Anyone),
    ("GET /site.css", Anyone),
    ("GET /site.js", Anyone),
    ("GET /icon.svg", Anyone),
    ("GET /sign-in", Anyone),
    ("POST /sign-in", Anyone),
    ("GET /invitation/{secret}", Anyone),
    ("POST /invitation/{secret}", Anyone),
    ("GET /", SignedIn),
    ("GET /account", SignedIn),
    ("POST /account", SignedIn),
    ("POST /account/token", SignedIn),
    ("GET /problems/{name}", SignedIn),
    ("POST /problems/{name}", SignedIn),
    ("GET /problems/{name}/files/{file}", SignedIn),
    ("POST /problems/{name}/settings", Teachers),
    ("GET /problems/{name}/rejudge", Teachers),
    ("POST /problems/{name}/rejudge", Teachers),
    ("GET /submissions", SignedIn),
    ("GET /submissions/{id}", Owner),
    ("GET /standings", Teachers),
    ("GET /gradebook", Teachers),
    ("GET /accounts", Teachers),
    ("POST /accounts", Teachers),
    ("POST /accounts/{id}/invitation", Teachers),
    ("POST /accounts/{id}/removal", Teachers),
    ("GET /generate", SignedIn),
    ("POST /generate", SignedIn),
    ("GET /generate/{id}", Owner),
    ("POST /generate/{id}", Owner),
    ("GET /generate/{id}/results", Owner),
    ("GET /generate/{id}/export", Owner),
    ("POST /sign-out", SignedIn),
];

fn secret_of(invitation: &str) -> &str {
    invitation.rsplit('/').next().unwrap()
}

fn with_password(server: &Server, invitation: &str) -> String {
    let taken =
        server.call("", &format!("POST /invitations/{}", secret_of(invitation)), json!({ "password": PASSWORD }));
    taken.expect(200)["token"].as_str().unwrap().into()
}

fn page(server: &Server, route: &str, headers: &[(&str, &str)], form: &str) -> Answer {
    let (method, path) = route.split_once(' ').unwrap();
    send(
        method,
        &format!("{}{path}", server.address),
        &[headers, &[("content-type", "application/x-www-form-urlencoded")]].concat(),
        form,
    )
}

#[test]
fn every_route_admits_only_those_it_is_for() {
    let desk = course();
    let server = Server::start(&desk, &[]);
    let document = server.get("", "/openapi.json");
    let documented = document["paths"].as_object().unwrap().iter().flat_map(|(path, methods)| {
        methods
            .as_object()
            .unwrap()
            .keys()
            .map(move |method| format!("{} {}", method.to_uppercase(), &path["/api/v1".len()..]))
    });
    assert_eq!(BTreeSet::from_iter(documented), API.iter().map(|(route, _)| route.to_string()).collect());

    // Account 1, submission 1 and generation 1 are the teacher's.
    with_password(&server, server.invitation.as_ref().unwrap());
    server.submit(ADMIN, "sum", "a.c", SUM_C);
    server
        .call(
            ADMIN,
            "POST /generations",
            json!({ "requirement": "1", "design": "1", "program": "1", "file_name": "a.py", "source": "x = 1" }),
        )
        .expect(201);
    let made = server.call(ADMIN, "POST /accounts", json!({ "roster": "Username\nada\nbob" })).expect(200);
    with_password(&server, made["created"][0]["invitation"].as_str().unwrap());
    let unused = secret_of(made["created"][1]["invitation"].as_str().unwrap());
    let filled = |route: &str| {
        route.replace("{id}", "1").replace("{name}", "sum").replace("{file}", "0.svg").replace("{secret}", unused)
    };
    let session = |login| {
        server.call("", "POST /session", json!({ "login": login, "password": PASSWORD })).expect(200)["token"]
            .as_str()
            .unwrap()
            .to_owned()
    };

    for (routes, is_api) in [(API, true), (PAGES, false)] {
        for (role, token) in [("stranger", String::new()), ("student", session("ada")), ("teacher", session("teacher"))]
        {
            for (route, who) in routes {
                let answer = match is_api {
                    true => server.call(
                        &token,
                        &filled(route),
                        if route.starts_with("GET") { Value::Null } else { json!({ "choices": [] }) },
                    ),
                    false => page(
                        &server,
                        &filled(route),
                        &[("cookie", &format!("assize_session={token}"))],
                        if route.starts_with("GET") { "" } else { "x=1" },
                    ),
                };
                let is_sent_away =
                    answer.headers.get("location").is_some_and(|to| to.as_bytes().starts_with(b"/sign-in"))
                        && !answer.headers.contains_key("set-cookie");
                let refusal = Some(if is_sent_away { 401 } else { answer.status })
                    .filter(|status| ![200, 202, 204, 303, 400, 409, 422].contains(status));
                let expected = match (role, who) {
                    ("stranger", SignedIn | Owner | Teachers) => Some(401),
                    ("student", Owner) => Some(404),
                    ("student", Teachers) => Some(403),
                    _ => None,
                };
                assert_eq!(refusal, expected, "{route} as a {role}: {}", answer.text());
            }
            assert_eq!(server.call(&token, "GET /me", Value::Null).status, 401, "signing out ends the session");
        }
    }
    ["right.c", "2.in", "..%2F2.in"]
        .iter()
        .for_each(|file| _ = server.call(ADMIN, &format!("GET /problems/sum/files/{file}"), Value::Null).expect(404));
}

#[test]
fn the_first_link_works_once_and_passwords_are_hashed() {
    let desk = course();
    let server = Server::start(&desk, &[]);
    let take_up = format!("POST /invitations/{}", secret_of(server.invitation.as_ref().unwrap()));
    server.call("", "POST /session", json!({ "login": "teacher", "password": "" })).expect(401);
    server.call(secret_of(&take_up), "GET /me", Value::Null).expect(401);
    assert_says(&server.call("", &take_up, json!({ "password": "short" })).expect(400), "10");
    let token = with_password(&server, &take_up);
    server.call("", &take_up, json!({ "password": PASSWORD })).expect(404);
    server
        .call(&token, "POST /me/password", json!({ "current": "not this one", "password": "battery staple" }))
        .expect(403);
    server.call(&token, "POST /me/password", json!({ "current": PASSWORD, "password": "battery staple" })).expect(200);
    server.call(&token, "GET /me", Value::Null).expect(401);
    drop(server);

    let stored = ["", "-wal"]
        .map(|end| {
            String::from_utf8_lossy(&std::fs::read(desk.path(&format!("home/site.sqlite{end}"))).unwrap()).into_owned()
        })
        .concat();
    assert!(stored.contains("$argon2id$") && !stored.contains("battery staple") && !stored.contains(&token));
    assert_eq!(Server::start(&desk, &[]).invitation, None);
    assert!(Server::start(&desk, &["--invite=Teacher"]).invitation.is_some());
}

#[test]
fn cookies_and_forms_serve_only_this_site() {
    let desk = course();
    let server = Server::start(&desk, &["--url=https://judge.example"]);
    with_password(&server, server.invitation.as_ref().unwrap());
    let signed_in =
        page(&server, "POST /sign-in?next=//elsewhere.example", &[], "login=Teacher&password=correct+horse");
    let (cookie, attributes) = signed_in.headers["set-cookie"].to_str().unwrap().split_once(';').unwrap();
    assert!(["HttpOnly", "SameSite=Lax", "Secure"].iter().all(|attribute| attributes.contains(attribute)));
    assert_eq!(signed_in.headers["location"], "/");
    for foreign in [("sec-fetch-site", "cross-site"), ("origin", "https://elsewhere.example")] {
        assert_eq!(page(&server, "POST /problems/sum/rejudge", &[("cookie", cookie), foreign], "x=1").status, 403);
    }
    assert_eq!(page(&server, "GET /api/v1/me", &[("cookie", cookie)], "").status, 401);
    assert!(
        page(&server, "GET /", &[("cookie", cookie)], "").headers["content-security-policy"]
            .to_str()
            .unwrap()
            .starts_with("default-src 'none'")
    );
}

#[test]
fn guessing_and_flooding_are_limited_for_one_person_and_not_for_the_class() {
    let desk = course();
    let server = Server::start(&desk, &[]);
    let guess = |login| server.call("", "POST /session", json!({ "login": login, "password": "guess" })).status;
    assert!(
        (0..10).all(|_| guess("teacher") == 401) && (0..60).any(|_| guess("teacher") == 429) && guess("another") == 401
    );
    let (ada, bob) = (server.student("ada"), server.student("bob"));
    let submit = |token: &str| {
        server
            .call(token, "POST /submissions", json!({ "problem": "slow", "file_name": "a.c", "source": SUM_C }))
            .status
    };
    assert!((0..30).all(|_| submit(&ada) == 202) && (0..60).any(|_| submit(&ada) == 429) && submit(&bob) == 202);
}

#[test]
fn only_a_student_who_has_handed_in_nothing_can_be_removed() {
    let desk = course();
    let server = Server::start(&desk, &[]);
    let made = server.call(ADMIN, "POST /accounts", json!({ "roster": "Name\nada\nbob\nTotal: 2" })).expect(200);
    let ada = with_password(&server, made["created"][0]["invitation"].as_str().unwrap());
    server.submit(&ada, "sum", "a.c", SUM_C);
    for (id, status) in [(&json!(1), 409), (&made["created"][0]["id"], 409), (&made["created"][1]["id"], 204)] {
        server.call(ADMIN, &format!("DELETE /accounts/{id}"), Value::Null).expect(status);
    }
    assert_eq!(server.get(&ada, "/me")["login"], "ada");
    assert_eq!(server.get(ADMIN, "/standings")["items"].as_array().unwrap().len(), 1);
}
