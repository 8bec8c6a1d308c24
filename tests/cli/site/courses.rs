//! Several courses on one site: their people, their walls, their copies and their exports.

use super::{
    class::{Class, DAY, HOUR, SUMS, each},
    course,
    harness::TestSite,
    user::User,
};
use crate::support::*;
use serde_json::{Value, json};
use std::io::{Cursor, Read};

const PASSWORD: &str = "correct horse";

/// One who has made the course `slug`, and teaches only that.
fn other_teacher(site: &TestSite, slug: &str) -> User {
    let user = site.teacher().enrol(&format!("of-{slug}"), "teacher");
    user.call("POST /courses", json!({ "slug": slug, "name": slug })).expect(201);
    site.teacher().call(&format!("DELETE /accounts/{}/membership", user.id()), Value::Null).expect(204);
    user.within(slug)
}

#[test]
fn a_teacher_reaches_nothing_of_another_course_through_their_own() {
    TestSite::on_both(course, |site| {
        let class = Class::new(site);
        class.set("lab", "one", json!({}));
        class.ada.python("one", SUM_PY);
        let ada = class.ada.id();
        let eve = other_teacher(site, "own");
        eve.put_zip("one", &SUMS).expect(201);
        eve.call("PUT /assignments/lab", json!({ "title": "Lab", "problems": [{ "problem": "one", "points": 1 }] }))
            .expect(201);
        for route in [
            "GET /submissions/1".into(),
            "GET /problems/2%2Fone".into(),
            format!("GET /grades/{ada}"),
            format!("PUT /assignments/lab/students/{ada}/marks"),
            format!("PATCH /accounts/{ada}"),
            format!("POST /accounts/{ada}/token"),
            format!("POST /accounts/{ada}/invitation"),
        ] {
            assert_eq!(eve.call(&route, json!({})).status, 404, "{route}");
        }
        for list in
            [format!("/submissions?account={ada}"), "/submissions?problem=one".into(), "/submissions?login=ada".into()]
        {
            assert_eq!(eve.get(&list)["items"], json!([]), "{list}");
        }

        // She can enrol his student, and gains no say over the account by that.
        for login in ["ada", "teacher"] {
            assert_eq!(
                eve.call("POST /accounts", json!({ "roster": format!("Username\n{login}") })).expect(200)["existing"]
                    [0],
                login
            );
        }
        for route in [
            format!("POST /accounts/{ada}/token"),
            format!("DELETE /accounts/{ada}?work=9"),
            "POST /accounts/1/invitation".into(),
        ] {
            assert_eq!(eve.call(&route, Value::Null).status, 403, "{route}");
        }
        eve.call(&format!("PATCH /accounts/{ada}"), json!({ "name": "Someone" })).expect(200);
        assert_eq!(class.teacher.get("/submissions/1")["author"], "ada");
        assert_eq!(eve.get(&format!("/submissions?account={ada}"))["items"], json!([]));
    });
}

#[test]
fn a_token_that_a_teacher_made_for_a_student_opens_no_course_that_they_join_later() {
    let site = TestSite::new();
    let class = Class::new(&site);
    let eve = other_teacher(&site, "own");
    let lent = eve.enrol("cy", "student");
    class.teacher.call("POST /accounts", json!({ "roster": "Username\ncy" })).expect(200);
    let renewed = site.holder(lent.call(&format!("POST /accounts/{}/token", lent.id()), Value::Null).expect(200));
    assert_eq!(each(&renewed.get("/courses")["items"], "/slug"), json!(["own"]));
    renewed.call("GET /courses/cs/problems", Value::Null).expect(404);

    let invitation = &site.teacher().call("POST /invitations", json!({ "login": "Cy" })).expect(200)["invitation"];
    let secret = invitation.as_str().unwrap().rsplit('/').next().unwrap();
    let cy = site.holder(
        site.stranger().call(&format!("POST /invitations/{secret}"), json!({ "password": PASSWORD })).expect(200),
    );
    assert_eq!(each(&cy.get("/courses")["items"], "/slug"), json!(["own", "cs"]));
    assert_eq!(cy.browse("GET /", &[], "").location(), "/courses");
}

#[test]
fn a_teachers_link_does_not_lead_into_the_staff_of_another_course() {
    TestSite::on_both(course, |site| {
        let class = Class::new(site);
        let made =
            other_teacher(site, "own").call("POST /accounts", json!({ "roster": "Username\ncy\ndi" })).expect(200);
        for (place, (login, role, status)) in [("cy", "assistant", 404), ("di", "student", 200)].into_iter().enumerate()
        {
            class
                .teacher
                .call("POST /accounts", json!({ "roster": format!("Username\n{login}"), "role": role }))
                .expect(200);
            let secret = made["created"][place]["invitation"].as_str().unwrap().rsplit('/').next().unwrap();
            site.stranger()
                .call(&format!("POST /invitations/{secret}"), json!({ "password": PASSWORD }))
                .expect(status);
        }
    });
}

#[test]
fn students_join_by_a_link_until_it_ends_and_a_removed_one_keeps_their_work() {
    TestSite::on_both(course, |site| {
        let class = Class::new(site);
        let teacher = &class.teacher;
        class.set("lab", "one", json!({}));
        let link = teacher.call("PUT /join-link", Value::Null).expect(200)["link"].take();
        let join = format!("POST /join/{}", link.as_str().unwrap().rsplit('/').next().unwrap());
        let sign_up = |login: &str| {
            site.stranger()
                .call(&format!("{join}/account"), json!({ "name": "Cy Cole", "login": login, "password": PASSWORD }))
        };
        assert_says(&sign_up("Ada").expect(409)["error"], "taken");
        let cy = site.holder(sign_up("cy").expect(200)).within("cs");
        cy.python("one", SUM_PY);
        assert_eq!(site.student("di").call(&join, Value::Null).expect(200)["slug"], "cs");

        // Nobody has vouched for the name, so another course's roster does not take him for its own Cy Cole.
        let roster = json!({ "roster": "Name,Username\nCy Cole,cy" });
        assert_eq!(site.teacher().call("POST /accounts/preview", roster.clone()).expect(200)[0]["login"], "cy-2");

        teacher
            .call(&format!("PATCH /accounts/{}", cy.id()), json!({ "name": "Cy Cole", "role": "student" }))
            .expect(200);
        teacher.call(&format!("DELETE /accounts/{}/membership", cy.id()), Value::Null).expect(204);
        teacher.call("DELETE /accounts/1/membership", Value::Null).expect(409);
        cy.call("GET /submissions/1", Value::Null).expect(404);
        cy.call(&join, Value::Null).expect(403);
        assert_eq!(each(&teacher.get("/grades")["items"], "/student/login"), json!(["ada", "bob", "di"]));
        teacher.call("POST /accounts", roster).expect(200);
        assert_eq!(cy.points(), json!([10.0]));

        teacher.call("DELETE /join-link", Value::Null).expect(204);
        sign_up("ed").expect(404);
    });
}

#[test]
fn a_copy_keeps_the_clock_times_and_leaves_the_people_behind() {
    TestSite::on_both(course, |site| {
        let class = Class::new(site);
        let teacher = &class.teacher;
        teacher.call("PATCH /courses/cs", json!({ "zone": "America/New_York", "grace_days": 3 })).expect(200);
        class.set("lab", "one", json!({ "opens": "2020-02-01", "due": "2020-02-10 23:59", "daily_penalty": 5 }));
        class.ada.python("one", SUM_PY);
        teacher.call("POST /copy", json!({ "slug": "cs", "name": "Again" })).expect(409);
        assert_eq!(
            teacher.call("POST /copy", json!({ "slug": "next", "name": "Next", "days": 182 })).expect(201)["grace_days"],
            3
        );
        teacher.call("POST /copy", json!({ "slug": "drafts", "name": "Drafts" })).expect(201);
        assert_eq!(teacher.within("drafts").get("/assignments/lab")["plan"]["opens"], Value::Null);

        let next = teacher.within("next");
        let plan = &next.get("/assignments/lab")["plan"];
        assert_eq!([&plan["due"], &plan["daily_penalty"]], [&json!("2020-08-10T23:59:59-04:00"), &json!(5.0)]);
        assert_eq!(each(&next.get("/accounts")["items"], "/login"), json!(["teacher"]));
        assert_eq!(next.get("/submissions")["items"], json!([]));
        let cy = next.enrol("cy", "student");
        assert_eq!(each(&cy.get("/problems")["items"], "/name"), json!(["one"]));
        assert_eq!(cy.python("one", HALF_PY)["score"], 50.0);
    });
}

#[test]
fn an_export_holds_the_whole_course_and_nothing_of_another() {
    TestSite::on_both(course, |site| {
        let class = Class::new(site);
        let Class { teacher, ada, bob, .. } = &class;
        class.set("lab", "one", json!({ "due": class.at(HOUR) }));
        ada.python("one", HALF_PY);
        bob.python("one", SUM_PY);
        site.student("outsider").judged("slow", SUM_C);
        teacher
            .call("POST /submissions/1/comments", json!({ "path": "a.py", "line": 1, "text": "Read it." }))
            .expect(201);
        class.give(ada, "lab", "override", json!({ "points": 6, "reason": "An appeal" }));
        class.give(ada, "lab", "extension", json!({ "due": class.at(DAY) }));
        teacher.call(&format!("DELETE /accounts/{}/membership", bob.id()), Value::Null).expect(204);
        teacher.put_zip("one", &SUMS[1..]).expect(200);

        let mut zip = zip::ZipArchive::new(Cursor::new(teacher.call("GET /export", Value::Null).body)).unwrap();
        let mut read = |path: &str| {
            let mut content = Vec::new();
            zip.by_name(path).unwrap_or_else(|_| panic!("{path}")).read_to_end(&mut content).unwrap();
            content
        };
        assert_eq!(
            [read("submissions/1/files/a.py"), read("submissions/2/files/a.py")],
            [HALF_PY, SUM_PY].map(Vec::from)
        );
        site.desk.write("one.zip", read("problems/one/1/one.zip"));
        assert_verdict(&site.desk.submit("one.zip", "a.py", SUM_PY), "AC");
        let mut json = |path: &str| serde_json::from_slice::<Value>(&read(path)).unwrap();
        let whole = json("course.json");
        assert_eq!(each(&whole["people"], "/login"), json!(["ada", "teacher"]));
        assert_eq!(each(&whole["removed_people"], "/login"), json!(["bob"]));
        assert_eq!(
            [&whole["marks"][0]["override"]["reason"], &whole["extensions"][0]["assignment"]],
            ["An appeal", "lab"]
        );
        assert_eq!(json("grades.json")[0]["total"], 6.0);
        assert_eq!(json("submissions/1/submission.json")["comments"][0]["text"], "Read it.");
        assert_eq!(json("submissions/1/verdict.json")["verdict"], "WA");
        assert_eq!(each(&json("problems/one/problem.json")["versions"], "/number"), json!([2, 1]));
        assert!(!json("log.json").to_string().contains("slow"));
        assert!(zip.by_name("submissions/3/submission.json").is_err());
    });
}
