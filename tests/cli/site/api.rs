//! The API's work, on both databases.

use super::{SECRET, course, harness::TestSite, user::send};
use crate::{hunt::sum_after, support::*};
use serde_json::{Value, json};

fn a_term_of_teaching(site: &TestSite) {
    let [ada, bob] = ["ada", "bob"].map(|login| site.student(login));
    assert_eq!(ada.judged("sum", SUM_C)["score"], 100.0);

    // A drawn case is shown, made small, until the teacher says otherwise. A secret one never is.
    let drawn = bob.judged("sum", &sum_after("if (a > 5000000) b++"));
    assert_eq!(drawn["judgement"]["failure"]["input"], "5000001 0\n");
    let secret = bob.judged("sum", &sum_after("if (a == 987654) fprintf(stderr, \"%ld\", a), b++"));
    let for_teacher = site.teacher().get(&format!("/submissions/{}", secret["id"]));
    assert_says(&for_teacher["judgement"]["failure"]["input"], SECRET);
    assert_eq!((&secret["is_secret"], &secret["judgement"]["failure"]["input"]), (&json!(true), &Value::Null));
    for withheld in ["987777", "987654", "seed", &for_teacher["judgement"]["seed"].to_string(), "drawn_digest"] {
        assert!(!secret["judgement"].to_string().contains(withheld), "{withheld} is in {secret:#}");
    }
    assert_eq!([0, 1].map(|case| secret["judgement"]["cases"][case]["memory_kib"].is_null()), [false, true]);
    site.teacher().call("PATCH /problems/sum", json!({ "shown": "samples" })).expect(204);
    assert_eq!(bob.get(&format!("/submissions/{}", drawn["id"]))["judgement"]["failure"]["input"], Value::Null);

    let first = bob.get("/submissions?limit=1&account=2");
    let second = bob.get(&format!("/submissions?limit=1&cursor={}", first["next"]));
    assert_eq!(
        [&first["items"][0]["id"], &second["items"][0]["id"], &second["next"]],
        [&secret["id"], &drawn["id"], &Value::Null]
    );
    assert_eq!(site.teacher().get("/standings?limit=1&cursor=1")["items"][0]["problems"][1]["submissions"], 2);

    // An edit on disk counts only from the rejudging on.
    ["2.in", "2.ans"]
        .iter()
        .for_each(|file| std::fs::remove_file(site.desk.path(&format!("course/sum/{file}"))).unwrap());
    assert_eq!(site.teacher().call("POST /problems/sum/rejudge", Value::Null).expect(202)["queued"], 3);
    (1..=3).for_each(|id| _ = site.teacher().when(id, "done"));
    let changed = site.teacher().get("/submissions?problem=sum&changed=true")["items"][0].clone();
    assert_eq!(
        [&changed["id"], &changed["previous_verdict"], &changed["verdict"]],
        [&secret["id"], &json!("WA"), &json!("AC")]
    );
    let gradebook = site.teacher().call("GET /gradebook?format=csv", Value::Null).text();
    assert_eq!(gradebook, "\u{feff}student,id,slow,sum,total\r\nada,ada,0,100,100\r\nbob,bob,0,100,100\r\n");
    let metrics = send("GET", &format!("{}/metrics", site.address), &[], "").text();
    assert!(
        metrics.contains("assize_verdicts{verdict=\"AC\"} 2\n")
            && metrics.contains("assize_submissions{status=\"queued\"} 0\n"),
        "{metrics}"
    );

    let source = std::fs::read_to_string(case_file("cover/triangle.c")).unwrap();
    let prepare = json!({ "requirement": "R1", "design": "D2", "program": "P3", "file_name": "t.c", "source": source });
    let path = format!("/generations/{}", ada.call("POST /generations", prepare).expect(201)["id"]);
    ada.call(&format!("POST {path}/run"), json!({ "choices": [{ "function": 0, "ranges": "z=1..2" }] })).expect(400);
    ada.call(&format!("POST {path}/run"), json!({ "choices": [{ "function": 0, "ranges": "0..100" }] })).expect(202);
    let found = eventually("the tests are made", || Some(ada.get(&path)).filter(|it| it["running"].is_null()));
    assert_eq!(found["results"][0]["cases"][3]["id"], "R1-D2-P3-004");
    assert!(ada.call(&format!("GET {path}/export"), Value::Null).body.starts_with(b"PK"));
}

#[test]
fn a_term_on_each_database() {
    TestSite::on_both(course, |site| a_term_of_teaching(site));
}

#[test]
fn a_broken_problem_gives_a_judge_error_whose_cause_only_teachers_see() {
    let desk = course();
    desk.write("course/sum/right.c", "int main(void) { return the_answer; }");
    let site = TestSite::on_sqlite(desk);
    let ada = site.student("ada");
    let done = ada.judged("sum", SUM_C);
    assert!(done["verdict"] == "JE" && !done.to_string().contains("the_answer"), "{done:#}");
    assert_says(&site.teacher().get("/submissions/1")["judgement"], "the_answer");
    assert!(site.teacher().call("GET /gradebook?format=csv", Value::Null).text().ends_with("ada,ada,0,,\r\n"));
}

#[test]
fn bad_submissions_are_refused_with_their_cause() {
    let site = TestSite::new();
    for (problem, file_name, source, status, words) in [
        ("nope", "a.c", SUM_C.into(), 404, "no such problem"),
        ("sum", "../a.c", SUM_C.into(), 400, "cannot be a file's name"),
        ("sum", "a\0.c", SUM_C.into(), 400, "cannot be a file's name"),
        ("sum", "a.doc", SUM_C.into(), 400, "no known language"),
        ("sum", "a.c", " ".into(), 400, "is empty"),
        ("sum", "a.c", "x".repeat((4 << 20) + 1), 413, "4 MiB"),
    ] {
        let refused = site
            .teacher()
            .call("POST /submissions", json!({ "problem": problem, "file_name": file_name, "source": source }));
        assert_says(&refused.expect(status)["error"], words);
    }
    assert_says(
        &site.teacher().call("POST /submissions", json!({ "problem": "sum" })).expect(422)["error"],
        "file_name",
    );
    assert_eq!(site.teacher().get("/submissions")["items"], json!([]));
}

#[test]
fn a_roster_is_read_as_it_is_saved_and_ambiguity_is_named() {
    let site = TestSite::new();
    let enrol = |roster: &str| site.teacher().call("POST /accounts", json!({ "roster": roster }));
    let made = enrol(
        "\u{feff}Class 7\r\n\r\nFIRST NAME;Last name;ID;Email\r\n=Ada;L;17;Ada@Example.edu\r\n;;;\r\nZoë;Ng;;\r\n",
    )
    .expect(200);
    assert_eq!([0, 1].map(|row| made["created"][row]["login"].clone()), ["ada@example.edu", "zoe.ng"]);
    assert_eq!(enrol("Name\nZoe Ng").expect(200), json!({ "created": [], "existing": ["zoe.ng"] }));
    assert_says(&enrol("Name\nLi Wei\nLi Wei").expect(400)["error"], "stands twice");
    assert_says(&enrol("Li Wei").expect(400)["error"], "no header");
    assert!(site.teacher().call("GET /gradebook?format=csv", Value::Null).text().contains("\n'=Ada L,"));
}

#[test]
fn submit_hands_a_folder_to_a_server() {
    let site = TestSite::new();
    let desk = &site.desk;
    desk.write_all(
        "mine",
        &[
            ("main.py", "from add import add\nprint(add(*map(int, input().split())))"),
            ("add.py", "def add(a, b): return a + b + (a == 1)"),
        ],
    );
    let submit = |token: &str| {
        Ran::from(
            desk.command(&["submit", "sum", "mine", "--server", &site.address])
                .env("ASSIZE_TOKEN", token)
                .output()
                .unwrap(),
        )
    };
    submit("").expect(2, "set ASSIZE_TOKEN");
    submit("stale").expect(2, "unknown or has expired");
    submit(&site.student("ada").token).expect(1, "WA  Wrong answer on sample1");
    assert_eq!(serde_json::from_str::<Value>(&desk.read("mine.verdict.json")).unwrap()["failure"]["got"], "4");
}

#[test]
fn a_limit_in_a_hidden_file_holds() {
    let desk = Desk::with_package("name: P", &[(".timelimit", "7\n")]);
    std::fs::rename(desk.path("p"), desk.path("course")).unwrap();
    let site = TestSite::on_sqlite(desk);
    assert_eq!(site.teacher().judged("course", SUM_C)["judgement"]["limits"]["seconds"], 7.0);
}

#[test]
fn one_students_backlog_does_not_hold_up_another() {
    let site = TestSite::new();
    let [ada, bob] = ["ada", "bob"].map(|login| site.student(login));
    let backlog: Vec<i64> = (0..12).map(|_| ada.submit("slow", &super::sleeper(700))).collect();
    bob.judged("slow", SUM_C);
    assert_eq!(ada.get(&format!("/submissions/{}", backlog[11]))["status"], "queued");
}
