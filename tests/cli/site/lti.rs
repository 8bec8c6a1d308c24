//! The site as a tool of Open edX.

use super::{
    browser::Browser,
    class::{Class, DAY, HOUR, each},
    course,
    harness::TestSite,
    platform::Platform,
    user::send,
};
use crate::support::*;
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde_json::{Value, json};
use std::time::Duration;

const TEACHER: &str = "user=t&name=Tess&role=instructor";

fn linked(class: &Class) -> Platform {
    let platform = Platform::registered(class.site);
    let code = class.teacher.call("PUT /platform/code", Value::Null).expect(200)["code"].take();
    let form = format!("step=existing&code={}", code.as_str().unwrap());
    platform.post(&platform.ticket("user=s&role=student"), &form).expect(403);
    platform.post(&platform.ticket(TEACHER), "step=existing&code=guess").expect(400);
    platform.post(&platform.ticket(TEACHER), &form).expect(303);
    platform
}

#[track_caller]
fn scores_become(platform: &Platform, scores: Value) {
    eventually(&format!("the platform has {scores}"), || (platform.scores() == scores).then_some(()));
}

#[test]
fn a_forged_replayed_or_expired_launch_is_refused() {
    let site = TestSite::new();
    let class = Class::new(&site);
    let unknown = Platform::start(&site);
    let login = send("GET", &unknown.link("user=u"), &[], "").headers["location"].to_str().unwrap().to_owned();
    assert!(send("GET", &login, &[], "").text().contains("has not added the platform"));
    drop(unknown);

    let platform = linked(&class);
    let refuses = |form: &str, words: &str| {
        let answer = platform.post("/lti/launch", form);
        assert!(answer.status == 403 && answer.text().contains(words), "{words}: {}", answer.text());
        assert!(answer.headers["content-security-policy"].to_str().unwrap().contains("frame-ancestors *"));
    };
    for (fault, words) in [
        ("forged", "signature"),
        ("unsigned", "no signed token"),
        ("hmac", "signature"),
        ("expired", "it has expired"),
        ("audience", "another tool"),
        ("issuer", "another platform"),
        ("deployment", "has not added its deployment"),
        ("nonce", "another login"),
    ] {
        refuses(&platform.signed_form(&format!("user=u&fault={fault}")), words);
    }
    let form = platform.signed_form("user=u");
    let ticket = platform.post("/lti/launch", &form).location();
    refuses(&form, "has been used");
    let fresh = platform.signed_form("user=u");
    refuses(&format!("{}&{}", fresh.split('&').next().unwrap(), form.split('&').nth(1).unwrap()), "another login");

    // A ticket that someone else's browser got signs nobody in unasked, nor by another site's form.
    let address = format!("{}{ticket}", site.address);
    let asked = send("GET", &address, &[("sec-fetch-dest", "document"), ("cookie", "assize_launch=other")], "");
    assert!(asked.text().contains("Go on as") && !asked.headers.contains_key("set-cookie"));
    send("POST", &address, &[("sec-fetch-site", "cross-site")], "step=enter").expect(403);
    platform.post(&ticket, "step=enter").expect(303);
    platform.post(&ticket, "step=enter").expect(403);

    platform.control(json!({ "rotate_key": true }));
    platform.enter("user=u");
    let slow = platform.signed_form("user=u");
    site.set_clock_ahead(Duration::from_secs(601));
    refuses(&slow, "has expired");
    assert_eq!(
        each(&class.teacher.get("/accounts")["items"], "/name"),
        json!(["ada", "bob", "Teacher", "Tess", "User u"])
    );
}

#[test]
fn grades_go_back_as_students_may_see_them_and_a_failure_is_shown_and_retried() {
    TestSite::on_both(course, |site| {
        let class = Class::new(site);
        let teacher = &class.teacher;
        class.set("lab", "one", json!({ "due": class.at(DAY), "results": class.at(HOUR) }));
        teacher.call("POST /accounts", json!({ "roster": "Username,Email\nada,Ada@example.edu" })).expect(200);
        let platform = linked(&class);
        let token = platform.pick("lab");
        let claims: Value =
            serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1).unwrap()).unwrap()).unwrap();
        let described = &platform.described;
        let deployment = &claims["https://purl.imsglobal.org/spec/lti/claim/deployment_id"];
        assert_eq!(
            [&claims["iss"], &claims["aud"], deployment],
            ["client_id", "issuer", "deployment_id"].map(|it| &described[it])
        );
        assert_eq!(platform.state()["line_items"][0]["scoreMaximum"], 10);

        let (ada, page) = platform.enter("user=a&name=Ada&email=ada@example.edu&link=link-1");
        assert_eq!((ada.id(), &*page), (class.ada.id(), "/courses/cs/assignments/lab"));
        ada.python("one", HALF_PY);
        let member = |user: &str, role: &str| json!({ "user": user, "name": user, "email": format!("{user}@example.edu"), "role": role });
        let everyone =
            [member("a", "student"), member("c", "student"), member("d", "student"), member("t", "instructor")];
        platform.control(json!({ "members": { "cs101": everyone } }));
        assert_eq!(
            teacher.call("POST /platform/roster", Value::Null).expect(200),
            json!({ "members": 4, "removed": 0 })
        );
        platform.control(json!({ "members": { "cs101": [everyone[0], everyone[1], member("t", "student")] } }));
        assert_eq!(teacher.call("POST /platform/roster", Value::Null).expect(200)["removed"], 1);
        assert!(!teacher.page("/grades").contains("Tess"));
        let link = || teacher.get("/platform");
        eventually("the sending has ended", || {
            (link()["sends_at"].as_i64() > Some(jiff::Timestamp::now().as_second() + 600)).then_some(())
        });
        assert_eq!(platform.scores(), json!({}));

        class.go_to(HOUR + 1);
        scores_become(&platform, json!({ "a": 5.0 }));
        platform.control(json!({ "fail_scores": true }));
        ada.python("one", SUM_PY);
        let unsent = eventually("the failure shows", || Some(link()).filter(|it| it["failures"].as_i64() > Some(0)));
        assert_says(&unsent["assignments"][0]["unsent"][0]["why"], "503");
        assert!(teacher.page("/settings").contains("Some grades have not arrived"));
        platform.control(json!({ "fail_scores": false }));
        class.go_to(2 * HOUR);
        scores_become(&platform, json!({ "a": 10.0 }));

        class.go_to(DAY + 1);
        scores_become(&platform, json!({ "a": 10.0, "c": 0.0 }));
        assert_says(&link()["assignments"][0]["unsent"][0]["why"], "does not know them");
        let (cy, _) = platform.enter("user=c&link=link-1");
        class.give(&ada, "lab", "override", json!({ "points": 3, "reason": "Not released" }));
        class.give(&cy, "lab", "extension", json!({ "due": class.at(2 * DAY) }));
        scores_become(&platform, json!({ "a": 10.0, "c": null }));
        teacher.call("PUT /assignments/lab/release", Value::Null).expect(204);
        scores_become(&platform, json!({ "a": 3.0, "c": null }));
        assert_eq!(platform.state()["refused"], json!([]));
    });
}

#[test]
fn a_course_is_set_up_and_opened_from_a_frame_with_no_cookies() {
    let site = TestSite::new();
    let platform = Platform::start(&site);
    let browser = Browser::new(&site.desk);
    browser.open_as(&site.teacher_in_a_browser(), "/administration");
    browser.type_in("[name=name]", "Open edX");
    browser.type_in("[name=deployments]", platform.described["deployment_id"].as_str().unwrap());
    for name in ["issuer", "client_id", "login_url", "token_url", "keys_url"] {
        browser.type_in(&format!("[name={name}]"), platform.described[name].as_str().unwrap());
    }
    browser.inspect("administration");
    browser.click("#register");
    browser.sees("Saved.");
    browser.click("header button");
    browser.sees("Ask your teacher");

    let open_in_a_frame = |query: &str| {
        browser.open(&platform.link(&format!("{query}&framed=1")));
        browser.go_into_the_frame();
    };
    open_in_a_frame("user=a&name=Ada");
    browser.sees("Your teacher has not set up");
    browser.open(&platform.link(TEACHER));
    browser.sees("Set up Programming 1");
    browser.inspect("lti-setup");
    browser.click("#make-course");
    browser.sees("There are none yet");
    let teacher = browser.user(&site.address).within("programming-1");
    teacher.put_zip("one", &super::class::SUMS).expect(201);
    let plan = json!({ "title": "Lab 1", "opens": "2020-01-01", "problems": [{ "problem": "one", "points": 10 }] });
    teacher.call("PUT /assignments/lab", plan).expect(201);

    open_in_a_frame(&format!("{TEACHER}&deep=1"));
    browser.click("[value=lab]");
    browser.click("#pick");
    // The frame changes its process on the way back, and ChromeDriver may then leave it for the page around it.
    let in_the_frame = || browser.evaluate("top.frames[0].document.body.innerText");
    eventually("the platform has the link", || (in_the_frame() == "Linked 1").then_some(()));
    browser.open(&platform.link(&format!("{TEACHER}&deep=1")));
    browser.sees("Add from Programming 1");
    browser.inspect("lti-pick");

    open_in_a_frame("user=a&name=Ada&link=link-1");
    browser.sees("Go on as Ada");
    assert_eq!(browser.evaluate("(document.cookie = 'probe=1; SameSite=None; Secure', document.cookie)"), "");
    browser.click("#enter");
    browser.go_to_the_new_window();
    assert!(browser.sees("Your work").contains("Ada"));
    browser.click("td a");
    browser.type_in("textarea", SUM_PY);
    browser.click("#submit");
    browser.sees("Accepted");
    scores_become(&platform, json!({ "a": 10.0 }));
    browser.open_as(&teacher, "/courses/programming-1/settings");
    browser.sees("It is linked to Programming 1 on Open edX");
    browser.inspect("lti-settings");
}
