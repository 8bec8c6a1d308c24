//! Forms that are sent twice.

use super::{course, harness::TestSite, user::User};
use crate::support::*;
use serde_json::{Value, json};
use std::thread;

const KEY: &str = "?form=00000000000000000000000000000001";

/// Sends a form twice at once, and returns where both lead.
fn twice(send: impl Fn() -> super::user::Answer + Sync) -> String {
    let [one, other] =
        thread::scope(|scope| [(); 2].map(|()| scope.spawn(&send)).map(|it| it.join().unwrap().location()));
    assert_eq!(one, other);
    one
}

/// The first text between two marks.
fn between<'p>(page: &'p str, start: &str, end: char) -> &'p str {
    page.split(start)
        .nth(1)
        .and_then(|rest| rest.split(end).next())
        .unwrap_or_else(|| panic!("{start} is not in {page}"))
}

fn link_works(user: &User, page: &str) -> bool {
    user.browse(&format!("GET /invitation/{}", between(page, "<td><code>", '<').rsplit('/').next().unwrap()), &[], "")
        .status
        == 200
}

#[test]
fn a_program_is_submitted_once_unless_it_is_changed() {
    TestSite::on_both(course, |site| {
        let ada = site.student("ada");
        let submit = |source| ada.upload(&format!("POST /problems/slow{KEY}"), &[], &[("a.c", source)]);
        let first = twice(|| submit(SUM_C));
        assert_ne!(submit("int main;").location(), first);
        assert_eq!(ada.get("/submissions")["items"].as_array().unwrap().len(), 2);

        let numbers = [("requirement", "R"), ("design", "D"), ("program", "P")];
        twice(|| ada.upload(&format!("POST /generate{KEY}"), &numbers, &[("a.py", "def f(x): return x")]));

        let teacher = site.teacher_in_a_browser();
        twice(|| teacher.browse(&format!("POST /problems/slow/rejudge{KEY}"), &[], ""));
        assert_eq!(teacher.get("/problems/slow/rejudgings")["all"].as_array().unwrap().len(), 1);
    });
}

#[test]
fn links_and_tokens_outlast_a_repeated_form_and_only_their_session_sees_them() {
    TestSite::on_both(course, |site| {
        let teacher = site.teacher_in_a_browser();
        let roster = ("roster", "Name\nAda");
        let preview = teacher.upload("POST /accounts", &[roster], &[]).text();
        let seen = ("seen", between(&preview, "name=\"seen\" value=\"", '"'));
        let fields = [roster, seen, ("name", "0"), ("has_header", "on"), ("step", "enrol")];
        let links = teacher.page(&twice(|| teacher.upload(&format!("POST /accounts{KEY}"), &fields, &[])));
        assert!(link_works(&teacher, &links));
        let ada_id = &teacher.get("/standings")["items"][0]["student"]["id"];

        let renewed = teacher
            .page(&twice(|| teacher.browse(&format!("POST /accounts/invitations{}", KEY.replace('1', "2")), &[], "")));
        let for_ada = |key: char| {
            teacher.browse(
                &format!("POST /accounts/{}/invitation{}", ada_id, KEY.replace('1', &key.to_string())),
                &[],
                "",
            )
        };
        let renewed = [renewed, teacher.page(&for_ada('3').location()), teacher.page(&for_ada('4').location())];
        for_ada('3');
        assert_eq!(renewed.each_ref().map(|page| link_works(&teacher, page)), [false, false, true]);
        let [.., renewed] = renewed;
        assert_eq!([&links, &renewed].map(|page| link_works(&teacher, page)), [false, true]);
        assert_eq!(between(&teacher.page("/accounts/links"), "<td><code>", '<'), between(&renewed, "<td><code>", '<'));
        assert!(!site.teacher_in_a_browser().page("/accounts/links").contains("/invitation/"));

        let take_up = format!("POST /invitation/{}", between(&renewed, "/invitation/", '<'));
        let mistyped = site.stranger().browse(&take_up, &[], "password=correct+horse&again=correct+house");
        assert!(mistyped.text().contains("passwords differ"));
        for _click in 0..2 {
            assert_eq!(site.stranger().browse(&take_up, &[], "login=ada&password=correct+horse").location(), "/");
        }
        let ada = site.sign_in("ada", "correct horse");
        let page = ada.page(&twice(|| ada.browse(&format!("POST /account/token{KEY}"), &[], "")));
        assert_eq!(site.user(between(&page, "ASSIZE_TOKEN=", '\n')).get("/me")["login"], "ada");
        assert!(!ada.page("/account").contains("ASSIZE_TOKEN="));
    });
}

#[test]
fn any_account_but_two_can_be_removed_and_its_work_only_knowingly() {
    TestSite::on_both(course, |site| {
        let teacher = site.teacher_in_a_browser();
        let ada = site.student("ada");
        ada.judged("slow", SUM_C);
        teacher.call("POST /problems/slow/rejudge", Value::Null).expect(202);
        ada.when(1, "done");
        let ada_id = &ada.get("/me")["id"];
        let other = teacher.call("POST /accounts", json!({ "roster": "Name\nBob", "role": "teacher" })).expect(200);
        let bob = site.holder(
            teacher.call(&format!("POST /accounts/{}/token", other["created"][0]["id"]), Value::Null).expect(200),
        );
        bob.browse("POST /accounts/1/invitation", &[], "").expect(403);
        let made_by_bob = bob.page(&bob.browse(&format!("POST /accounts/{ada_id}/invitation"), &[], "").location());
        for (id, status) in [(&json!(1), 409), (ada_id, 409), (&other["created"][0]["id"], 204)] {
            teacher.call(&format!("DELETE /accounts/{id}"), Value::Null).expect(status);
        }
        assert!(!link_works(&teacher, &made_by_bob));
        assert_eq!(ada.get("/me")["login"], "ada");
        assert!(teacher.page(&format!("/accounts/{ada_id}/removal")).contains("submissions (1)"));
        for _click in 0..2 {
            assert_eq!(
                teacher.browse(&format!("POST /accounts/{ada_id}/removal?work=1"), &[], "").location(),
                "/accounts"
            );
        }
        assert_eq!([&teacher.get("/standings")["items"], &teacher.get("/submissions")["items"]], [&json!([]); 2]);
    });
}
