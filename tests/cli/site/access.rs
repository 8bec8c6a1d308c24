//! Passwords, sessions, cookies, forms and rates.

use super::{
    course,
    harness::{Server, TestSite},
    user::User,
};
use crate::support::*;
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use std::{fs, time::Duration};

const PASSWORD: &str = "correct horse";
const DAY: Duration = Duration::from_secs(24 * 3600);

fn secret_of(invitation: &str) -> &str {
    invitation.rsplit('/').next().unwrap()
}

fn taking_up(invitation: &str) -> String {
    format!("POST /invitations/{}", secret_of(invitation))
}

fn with_password(server: &Server, invitation: &str) -> User {
    server.holder(server.stranger().call(&taking_up(invitation), json!({ "password": PASSWORD })).expect(200))
}

fn is_signed_in(user: &User) -> bool {
    user.call("GET /me", Value::Null).status != 401
}

#[test]
fn the_first_link_works_once_and_passwords_are_hashed() {
    let mut site = TestSite::new();
    let invitation = site.invitation.clone().unwrap();
    let stranger = site.stranger();
    stranger.call("POST /session", json!({ "login": "teacher", "password": "" })).expect(401);
    assert!(!is_signed_in(&site.user(secret_of(&invitation))));
    assert_says(&stranger.call(&taking_up(&invitation), json!({ "password": "short" })).expect(400), "10");
    let teacher = with_password(&site, &invitation);
    stranger.call(&taking_up(&invitation), json!({ "password": PASSWORD })).expect(404);
    teacher.call("POST /me/password", json!({ "current": "not this one", "password": "battery staple" })).expect(403);
    teacher.call("POST /me/password", json!({ "current": PASSWORD, "password": "battery staple" })).expect(200);
    assert!(!is_signed_in(&teacher));
    site.stop(Signal::SIGKILL);

    let stored = ["home/site.sqlite", "home/site.sqlite-wal"].map(|file| fs::read(site.desk.path(file)).unwrap());
    let stored = String::from_utf8_lossy(&stored.concat()).into_owned() + &site.log();
    assert!(stored.contains("$argon2id$"));
    for secret in ["battery staple", &teacher.token, secret_of(&invitation)] {
        assert!(!stored.contains(secret), "{secret} is stored or logged");
    }
    assert_eq!(Server::start(&site.desk, &[]).invitation, None);
    assert!(Server::start(&site.desk, &["--invite=Teacher"]).invitation.is_some());
}

#[test]
fn signing_out_ends_the_session() {
    let site = TestSite::new();
    let on_a_page = with_password(&site, site.invitation.as_ref().unwrap());
    let in_a_script = site.sign_in("teacher", PASSWORD);
    on_a_page.browse("POST /sign-out", &[], "").expect(303);
    assert_eq!([&on_a_page, &in_a_script].map(is_signed_in), [false, true]);
    in_a_script.call("DELETE /session", Value::Null).expect(204);
    assert!(!is_signed_in(&in_a_script));
}

#[test]
fn a_session_a_link_and_a_token_each_last_as_long_as_the_manual_says() {
    let site = TestSite::new();
    let session = with_password(&site, site.invitation.as_ref().unwrap());
    let token = site.student("ada");
    let invited = site.teacher().call("POST /accounts/2/invitation", Value::Null).expect(200);
    let link = format!("GET /invitation/{}", secret_of(invited["invitation"].as_str().unwrap()));
    for (days, expected) in [(13, 3), (15, 2), (29, 2), (31, 1), (364, 1), (366, 0)] {
        site.set_clock_ahead(days * DAY);
        let works =
            [is_signed_in(&token), site.stranger().browse(&link, &[], "").status == 200, is_signed_in(&session)];
        assert_eq!(works, [0, 1, 2].map(|place| place < expected), "after {days} days");
    }
}

#[test]
fn cookies_and_forms_serve_only_this_site() {
    let desk = course();
    let server = Server::start(&desk, &["--url=https://judge.example"]);
    let teacher = with_password(&server, server.invitation.as_ref().unwrap());
    let form = "login=Teacher&password=correct+horse";
    let signed_in = server.stranger().browse("POST /sign-in?next=//elsewhere.example", &[], form);
    let cookie = signed_in.headers["set-cookie"].to_str().unwrap();
    assert!(["HttpOnly", "SameSite=Lax", "Secure"].iter().all(|attribute| cookie.contains(attribute)));
    assert_eq!(signed_in.headers["location"], "/");
    for foreign in [("sec-fetch-site", "cross-site"), ("origin", "https://elsewhere.example")] {
        teacher.browse("POST /problems/sum/rejudge", &[foreign], "x=1").expect(403);
    }
    teacher.browse("GET /api/v1/me", &[], "").expect(401);
    server.teacher().browse("GET /", &[], "").expect(303);
    let policy = &teacher.browse("GET /", &[], "").headers["content-security-policy"];
    assert!(policy.as_bytes().starts_with(b"default-src 'none'"));
}

#[test]
fn only_a_statements_own_files_are_served() {
    let site = TestSite::new();
    for file in ["right.c", "2.in", "..%2F2.in"] {
        site.teacher().call(&format!("GET /problems/sum/files/{file}"), Value::Null).expect(404);
    }
}

#[test]
fn guessing_and_flooding_are_limited_for_one_person_and_for_a_while() {
    let site = TestSite::new();
    let guess = |login| site.stranger().call("POST /session", json!({ "login": login, "password": "guess" })).status;
    assert!((0..10).all(|_| guess("teacher") == 401));
    assert!((0..60).any(|_| guess("teacher") == 429));
    assert_eq!(guess("another"), 401);

    let [ada, bob] = ["ada", "bob"].map(|login| site.student(login));
    let handin = json!({ "problem": "slow", "file_name": "a.c", "source": SUM_C });
    let submit = |user: &User| user.call("POST /submissions", handin.clone()).status;
    assert!((0..30).all(|_| submit(&ada) == 202));
    assert!((0..60).any(|_| submit(&ada) == 429));
    assert_eq!(submit(&bob), 202);

    site.set_clock_ahead(Duration::from_secs(60));
    assert!((0..30).all(|_| submit(&ada) == 202));
}
