//! Marks by hand, the log, and the files of grades.

use super::{
    class::{Class, DAY, HOUR, each},
    course,
    harness::TestSite,
};
use crate::{similar::adding, support::*};
use serde_json::{Value, json};

#[test]
fn marks_by_hand_show_once_they_are_released_and_each_change_is_logged() {
    TestSite::on_both(course, |site| {
        let class = Class::new(site);
        let Class { teacher, ada, .. } = &class;
        let assistant = teacher.enrol("tim", "assistant");
        class.set("lab", "one", json!({ "rubric": [{ "name": "Style", "points": 4 }] }));
        let submission = format!("/submissions/{}", ada.python("one", HALF_PY)["id"]);
        let comment = |line: u32| {
            assistant.call(
                &format!("POST {submission}/comments"),
                json!({ "path": "a.py", "line": line, "text": "Read the input." }),
            )
        };
        assert_says(&comment(2).expect(400)["error"], "from 1 to 1");
        comment(1).expect(201);
        let as_teacher = || teacher.get(&format!("/grades/{}", ada.id()))["grades"][0].take();
        assert_eq!(as_teacher()["state"], "unmarked");
        let marks = format!("PUT /assignments/lab/students/{}/marks", ada.id());
        assistant.call(&marks, json!({ "rubric": { "Style": 5 } })).expect(400);
        assistant.call(&marks, json!({ "rubric": { "Style": 1 } })).expect(204);
        assistant.call(&marks, json!({ "rubric": { "Style": 2.5 }, "comment": "Tidy." })).expect(204);
        assert_eq!(as_teacher()["points"], 7.5);
        let decision = format!("PUT /assignments/lab/students/{}/override", ada.id());
        teacher.call(&decision, json!({ "points": 12, "reason": " " })).expect(400);
        teacher.call(&decision, json!({ "points": 12, "reason": "Ill that week" })).expect(204);

        let seen = || {
            [ada.grades().to_string(), ada.get(&submission).to_string(), ada.page(&submission), ada.page("/grades")]
                .concat()
        };
        let by_hand = ["Read the input.", "Tidy.", "Ill that week", r#""points":2.5"#];
        assert!(by_hand.iter().all(|words| !seen().contains(words)));
        assert_eq!([&ada.grades()["grades"][0]["automatic"], &ada.points()[0]], [&json!(5.0), &Value::Null]);
        teacher.call("PUT /assignments/lab/release", Value::Null).expect(204);
        assert!(by_hand.iter().all(|words| seen().contains(words)));
        assert_eq!(ada.points(), json!([12.0]));
        teacher.call(&decision.replace("PUT", "DELETE"), Value::Null).expect(204);
        assert_eq!(ada.points(), json!([7.5]));

        let mut plan = teacher.get("/assignments/lab")["plan"].take();
        plan["problems"][0]["points"] = json!(20);
        teacher.call("PUT /assignments/lab", plan.clone()).expect(200);
        plan["rubric"] = json!([]);
        assert_says(&teacher.call("PUT /assignments/lab", plan).expect(409)["error"], "2.5 points for “Style”");
        teacher.call("DELETE /assignments/lab", Value::Null).expect(409);

        let log = &teacher.get(&format!("/log?assignment=lab&student={}&limit=8", ada.id()))["items"];
        let lines: Vec<String> =
            log.as_array().unwrap().iter().rev().map(|it| format!("{}: {}", it["actor"], it["text"])).collect();
        let expected = [
            r#"null: "Submission 1 to one, by version 1: WA, 50""#,
            r#""tim": "On submission 1, a.py:1: Read the input.""#,
            r#""tim": "“Style”: none → 1""#,
            r#""tim": "“Style”: 1 → 2.5; comment: none → Tidy.""#,
            r#""teacher": "override: none → 12 (Ill that week)""#,
            r#""teacher": "The marks by hand are released""#,
            r#""teacher": "override: 12 (Ill that week) → none""#,
            r#""teacher": "points of one: 10 → 20""#,
        ];
        assert_eq!(lines, expected);
    });
}

#[test]
fn the_gradebook_carries_the_rosters_ids_and_the_platforms_files_erase_no_grade() {
    let site = TestSite::new();
    let class = Class::new(&site);
    let Class { teacher, ada, bob, .. } = &class;
    let from_canvas = "Student,ID,SIS User ID,SIS Login ID,Section,Lab 0 (12)\nPoints Possible,,,,,10\n\
                       ada,101,007,ada,Monday,\nbob,102,008,bob,Monday,\n\"=Cole, Cy\",103,009,cy@example.edu,Friday,\n";
    assert_eq!(
        teacher.call("POST /accounts", json!({ "roster": from_canvas })).expect(200)["existing"],
        json!(["ada", "bob"])
    );
    class.set("lab", "one", json!({ "title": "Lab 1", "due": class.at(HOUR) }));
    class.give(bob, "lab", "extension", json!({ "due": class.at(2 * DAY) }));
    ada.python("one", HALF_PY);
    class.go_to(DAY);
    let file =
        |route: &str| teacher.call(&format!("GET {route}"), Value::Null).text().replace("\r\n", "\n").split_off(3);
    assert_eq!(
        file("/grades/export?format=csv"),
        "student,login,ID,SIS Login ID,SIS User ID,Section,Username,Lab 1 (of 10),total\n\
         \"'=Cole, Cy\",cy@example.edu,103,cy@example.edu,009,Friday,,0,0\n\
         ada,ada,101,ada,007,Monday,ada,5,5\nbob,bob,102,bob,008,Monday,bob,,0\n"
    );
    assert_eq!(
        file("/assignments/lab/export?platform=canvas"),
        "Student,ID,SIS User ID,SIS Login ID,Section,Lab 1\nPoints Possible,,,,,10\n\
         \"'=Cole, Cy\",103,009,cy@example.edu,Friday,0\nada,101,007,ada,Monday,5\n"
    );
    assert_eq!(
        file("/assignments/lab/export?platform=moodle"),
        "Full name,ID number,Email address,Username,Lab 1\n\"'=Cole, Cy\",009,cy@example.edu,cy@example.edu,0\nada,007,,ada,5\n"
    );
    assert_eq!(each(&teacher.get("/grades")["items"], "/grades/0/state"), json!(["graded", "graded", "open"]));
}

#[test]
fn a_form_does_not_replace_marks_that_it_has_not_seen() {
    let site = TestSite::new();
    let class = Class::new(&site);
    class.set("lab", "one", json!({ "rubric": [{ "name": "Style", "points": 4 }] }));
    let address = format!("/assignments/lab/students/{}", class.ada.id());
    let seen_in =
        |page: &str| page.split_once(r#"name="seen" value=""#).unwrap().1.split('"').next().unwrap().to_owned();
    let save = |seen: &str| {
        class.teacher.browse(
            &format!("POST {address}"),
            &[],
            &format!("step=marks&seen={seen}&points+for+Style=4&comment=Mine"),
        )
    };
    let stale = seen_in(&class.teacher.page(&address));
    class.give(&class.ada, "lab", "marks", json!({ "rubric": { "Style": 1 }, "comment": "Theirs" }));
    let refused = save(&stale);
    assert!(refused.status == 409 && ["Theirs", "Mine"].iter().all(|words| refused.text().contains(words)));
    for _click in 0..2 {
        save(&seen_in(&refused.text())).expect(303);
    }
}

#[test]
fn a_later_roster_finds_its_people_after_a_renaming_and_under_another_login() {
    TestSite::on_both(course, |site| {
        let class = Class::new(site);
        let teacher = &class.teacher;
        let enrol = |roster: &str| teacher.call("POST /accounts", json!({ "roster": roster })).expect(200);
        let from_canvas = "Student,SIS User ID,SIS Login ID\n\"Brien, Rob\",007,rob";
        let id = enrol(from_canvas)["created"][0]["id"].take();
        teacher.call(&format!("PATCH /accounts/{id}"), json!({ "name": "Roberta Jones" })).expect(200);
        let from_moodle = "First name,Last name,ID number,Email address\nRob,Brien,007,r@example.edu";
        for roster in [from_canvas, from_moodle] {
            assert_eq!(enrol(roster), json!({ "created": [], "existing": ["rob"] }));
        }

        enrol("Name,Username,ID number\nSomeone Else,else,007");
        class.set("lab", "one", json!({}));
        let refusal = teacher.call("GET /assignments/lab/export?platform=canvas", Value::Null).expect(409);
        assert_says(&refusal["error"], "both have the id 007");
    });
}

#[test]
fn an_assignments_page_shows_the_pairs_that_the_command_gives() {
    TestSite::on_both(course, |site| {
        let class = Class::new(site);
        let teacher = &class.teacher;
        class.set("lab", "one", json!({}));
        let cy = teacher.enrol("cy", "student");
        let programs = [
            ("ada", &class.ada, adding(1, false, 7)),
            ("bob", &class.bob, adding(2, false, 0)),
            ("cy", &cy, adding(1, true, 7)),
        ];
        for (login, student, source) in programs {
            student.python("one", &source);
            site.desk.write(&format!("class/{login}.py"), source);
        }
        let in_short = |document: &Value| ["/a", "/b", "/score"].map(|field| each(&document["pairs"], field));
        let on_the_site = teacher.get("/assignments/lab/similar");
        assert_eq!(
            in_short(&on_the_site),
            in_short(&site.desk.run(&["similar", "class", "--out=alike", "--json"]).json())
        );
        assert_says(&on_the_site["pairs"][0]["shared_failure"], "Nobody else does");
        assert!(teacher.page("/assignments/lab").contains("/assignments/lab/similar"));
        assert!(teacher.page("/assignments/lab/similar").contains("stands out"));
    });
}
