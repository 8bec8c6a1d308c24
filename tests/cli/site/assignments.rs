//! Deadlines, attempts and hidden results.

use super::{
    class::{Class, DAY, HOUR, SUMS, each},
    course,
    harness::TestSite,
    user::User,
};
use crate::support::*;
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use std::thread;

#[test]
fn lateness_costs_by_the_day_and_grace_days_go_only_where_they_earn_points() {
    TestSite::on_both(course, |site| {
        let class = Class::new(site);
        let Class { teacher, ada, bob, .. } = &class;
        teacher.call("PATCH /courses/cs", json!({ "grace_days": 2 })).expect(200);
        class.set("first", "one", json!({ "due": class.at(HOUR), "closes": class.at(5 * DAY), "daily_penalty": 10 }));
        class.set("second", "two", json!({ "due": class.at(2 * HOUR), "late_penalty": 20 }));
        assert_eq!(each(&ada.grades()["grades"], "/state"), json!(["open", "open"]));
        ada.python("one", HALF_PY);
        bob.python("one", SUM_PY);

        class.go_to(2 * DAY + 2 * HOUR - 600);
        for student in [ada, bob] {
            ["one", "two"].iter().for_each(|problem| _ = student.python(problem, SUM_PY));
        }
        assert_eq!([ada.points(), bob.points()], [json!([9.0, 8.0]), json!([10.0, 10.0])]);
        assert_eq!(each(&ada.grades()["grades"], "/grace_days"), json!([2, 0]));
        assert_eq!(each(&bob.grades()["grades"], "/grace_days"), json!([0, 2]));
        assert!(ada.page("/assignments/first").contains("It is 3 days late, less 2 grace days, and loses 10%."));

        class.give(ada, "first", "extension", json!({ "due": class.at(3 * DAY) }));
        assert_eq!(ada.points(), json!([10.0, 10.0]));
        class.give(ada, "first", "extension", json!({}));
        assert_eq!(ada.points(), json!([9.0, 8.0]));
        class.give(ada, "first", "override", json!({ "points": 9.5, "reason": "Ill" }));
        teacher.call("PUT /assignments/first/release", Value::Null).expect(204);
        assert_eq!(ada.points(), json!([9.5, 10.0]));

        // That Bob's late submission has gained nothing must not show.
        class.set("first", "one", json!({ "due": class.at(HOUR), "results": class.at(9 * DAY), "daily_penalty": 10 }));
        assert_eq!(each(&bob.grades()["grades"], "/grace_days"), json!([2, 0]));
    });
}

#[test]
fn the_rule_says_which_submission_counts_and_practice_earns_nothing() {
    let site = TestSite::new();
    let class = Class::new(&site);
    let Class { ada, bob, .. } = &class;
    let rules = |attempt: &str, practice: bool| {
        let (due, closes) = (class.at(HOUR), class.at(2 * HOUR));
        class.set("lab", "one", json!({ "due": due, "closes": closes, "attempt": attempt, "practice": practice }));
    };
    rules("best", true);
    ada.python("one", SUM_PY);
    ada.python("one", HALF_PY);
    class.go_to(HOUR + 600);
    ada.python("one", "print(0)");
    assert_eq!(bob.points(), json!([null]));
    class.go_to(3 * HOUR);
    assert_eq!([ada, bob].map(|student| student.python("one", SUM_PY)["verdict"].take()), ["AC", "AC"]);
    for (attempt, points) in [("best", 10.0), ("last", 0.0), ("last-or-on-time", 5.0), ("best-on-time", 10.0)] {
        rules(attempt, false);
        assert_eq!([ada.points(), bob.points()], [json!([points]), json!([0.0])], "{attempt}");
    }
    assert_says(&bob.try_python("one", SUM_PY).expect(403)["error"], "lab closed on");
    class.give(bob, "lab", "extension", json!({ "due": class.at(4 * HOUR) }));
    assert_eq!(bob.points(), json!([10.0]));
    bob.try_python("one", SUM_PY).expect(202);
}

#[test]
fn a_cap_holds_against_submissions_at_once_and_spares_those_that_do_not_compile() {
    TestSite::on_both(course, |site| {
        let class = Class::new(site);
        let ada = &class.ada;
        class.set("lab", "one", json!({ "max_attempts": 2 }));
        assert_eq!(ada.judged("one", "int main( {")["verdict"], "CE");
        let statuses = thread::scope(|scope| {
            let senders = [(); 8].map(|()| scope.spawn(|| ada.try_python("one", HALF_PY).status));
            senders.map(|sender| sender.join().unwrap())
        });
        assert_eq!([202, 403].map(|status| statuses.iter().filter(|it| **it == status).count()), [2, 6]);
        assert!(ada.page("/problems/one").contains("Attempts left: 0 of 2."));
        class.give(ada, "lab", "extension", json!({ "extra_attempts": 1 }));
        ada.python("one", SUM_PY);
        class.set("lab", "one", json!({ "max_attempts": 5, "attempt": "last" }));
        assert_eq!(ada.python("one", "print(")["verdict"], "CE");
        assert_eq!(ada.points(), json!([10.0]));
    });
}

#[test]
fn a_cap_counts_neither_earlier_work_nor_practice_and_practice_cannot_get_round_it() {
    TestSite::on_both(course, |site| {
        let class = Class::new(site);
        let Class { teacher, ada, bob, .. } = &class;
        teacher.call("PATCH /problems/one", json!({ "is_open": true })).expect(204);
        ada.python("one", "print(0)");
        let (opens, due) = (class.at(HOUR), class.at(2 * HOUR));
        class.set("lab", "one", json!({ "opens": opens, "due": due, "closes": due, "max_attempts": 1 }));
        class.go_to(HOUR + 1);
        ada.python("one", HALF_PY);

        class.go_to(3 * HOUR);
        for student in [ada, bob] {
            [HALF_PY, SUM_PY].iter().for_each(|source| _ = student.python("one", source));
        }
        class.give(bob, "lab", "extension", json!({ "due": class.at(DAY) }));
        assert_eq!(bob.points(), json!([5.0]));
        class.give(ada, "lab", "extension", json!({ "due": class.at(DAY), "extra_attempts": 1 }));
        ada.python("one", SUM_PY);
        assert_eq!(ada.points(), json!([10.0]));
        ada.try_python("one", SUM_PY).expect(403);
    });
}

#[test]
fn a_submission_that_is_acknowledged_just_in_time_is_on_time_though_the_server_is_killed() {
    let mut site = TestSite::new();
    let class = Class::new(&site);
    class.set("lab", "one", json!({}));
    let ada = class.ada.clone();
    let teacher = class.teacher.clone();
    let id = ada.submit("one", &super::sleeper(900));
    let stored_at = ada.get(&format!("/submissions/{id}"))["submitted_at"].as_i64().unwrap();
    let deadline = |seconds: i64| jiff::Timestamp::from_second(stored_at + seconds).unwrap().to_string();
    class.set("lab", "one", json!({ "due": deadline(1), "closes": deadline(1) }));
    class.go_to(DAY);
    site.stop(Signal::SIGKILL);
    site.start();
    let [ada, teacher] = [ada, teacher].map(|user| User { address: site.address.clone(), ..user });
    ada.when(id, "done");
    assert_eq!(ada.points(), json!([10.0]));
    for (seconds, points) in [(0, 10.0), (-1, 0.0)] {
        let mut plan = teacher.get("/assignments/lab")["plan"].take();
        (plan["due"], plan["closes"]) = (deadline(seconds).into(), deadline(seconds).into());
        teacher.call("PUT /assignments/lab", plan).expect(200);
        assert_eq!(ada.points(), json!([points]));
    }
}

#[test]
fn a_problem_does_not_exist_for_students_until_its_assignment_opens() {
    let site = TestSite::new();
    let class = Class::new(&site);
    let Class { teacher, ada, .. } = &class;
    let is_hidden = || {
        let run = json!({ "file_name": "a.py", "source": SUM_PY });
        let answers = [
            ada.call("GET /problems/one", Value::Null),
            ada.call("GET /problems/1%2Fone", Value::Null),
            ada.call("GET /assignments/lab", Value::Null),
            ada.call("POST /problems/one/run", run),
            ada.try_python("one", SUM_PY),
        ];
        let lists = [ada.page("/"), ada.page("/submissions"), ada.page("/grades"), ada.get("/problems").to_string()];
        let names_it =
            |text: &String| ["Sums", "\"one\"", "are: one", "assignments/lab"].iter().any(|it| text.contains(it));
        answers.iter().all(|it| it.status == 404 && !names_it(&it.text())) && !lists.iter().any(names_it)
    };
    assert!(is_hidden());
    teacher.call("PATCH /problems/one", json!({ "is_open": true })).expect(204);
    assert!(!is_hidden());
    teacher.call("DELETE /problems/one", Value::Null).expect(204);
    teacher.put_zip("one", &SUMS).expect(200);
    assert!(is_hidden());
    for opens in [Value::Null, class.at(HOUR).into()] {
        class.set("lab", "one", json!({ "opens": opens }));
        assert_eq!(ada.get("/problems")["items"], json!([]));
        assert_eq!(ada.grades()["grades"], json!([]));
        ada.try_python("one", SUM_PY).expect(404);
    }
    class.go_to(HOUR + 1);
    ada.get("/problems/one");
    teacher.call("DELETE /assignments/lab", Value::Null).expect(204);
    ada.call("GET /problems/one", Value::Null).expect(404);
}

#[test]
fn hidden_results_show_by_no_route_until_their_time() {
    TestSite::on_both(course, |site| {
        let class = Class::new(site);
        let Class { teacher, ada, .. } = &class;
        class.set("exam", "one", json!({ "results": class.at(HOUR) }));
        let id = ada.python("one", HALF_PY)["id"].take();
        class.give(ada, "exam", "override", json!({ "points": 7.25, "reason": "an appeal" }));
        teacher.call("PUT /assignments/exam/release", Value::Null).expect(204);
        let seen = || {
            let own = [format!("/submissions/{id}"), format!("/grades/{}", ada.id())];
            let routes = ["/submissions", "/problems", "/problems/one", &own[0], &own[1]];
            let pages = ["/", "/submissions", "/problems/one", "/grades", "/assignments/exam", &own[0]];
            let metrics = site.stranger().page("/metrics");
            let verdicts: String = metrics.lines().filter(|line| line.starts_with("assize_verdicts")).collect();
            let pages = pages.map(|it| ada.page(it).replace(r#"<option value="WA">Wrong answer"#, ""));
            routes.map(|it| ada.get(it).to_string()).concat() + &pages.concat() + &verdicts
        };
        let telling = ["\"WA\"", "Wrong answer", "50.0", "50 of", "7.25", "an appeal", "verdict=\"WA\""];
        let hidden = seen();
        telling.iter().for_each(|words| assert!(!hidden.contains(words), "{words}"));
        assert_eq!(ada.get("/submissions?verdict=WA")["items"], json!([]));
        ada.call(&format!("POST /submissions/{id}/hunt"), Value::Null).expect(403);
        assert_eq!(ada.judged("one", "int main( {")["verdict"], "CE");
        let mut submit =
            site.desk.command(&["submit", "--server", &format!("{}/courses/cs", site.address), "one", "a.py"]);
        site.desk.write("a.py", HALF_PY);
        Ran::from(submit.env("ASSIZE_TOKEN", &ada.token).output().unwrap()).expect(0, "It is handed in.");
        assert_eq!(teacher.get(&format!("/submissions/{id}"))["verdict"], "WA");
        assert_says(&teacher.call("DELETE /assignments/exam", Value::Null).expect(409)["error"], "see their results");

        let faulty = [&SUMS[..], &[("assize.toml", "reference = 'r.py'"), ("r.py", HALF_PY)]].concat();
        teacher.put_zip("one", &faulty).expect(200);
        let with_judge_error = ada.python("one", HALF_PY);
        assert_eq!([&with_judge_error["verdict"], &with_judge_error["judgement"]], [&Value::Null; 2]);
        let verdict = || teacher.get(&format!("/submissions/{}", with_judge_error["id"]))["verdict"].take();
        assert_eq!(verdict(), "JE");
        teacher.put_zip("one", &SUMS).expect(200);
        eventually("it is judged again", || (verdict() == "WA").then_some(()));

        class.set("exam", "one", json!({ "due": class.at(HOUR / 2), "results": class.at(HOUR) }));
        class.give(ada, "exam", "extension", json!({ "due": class.at(2 * HOUR) }));
        class.go_to(HOUR + 1);
        let extended = seen();
        telling.iter().for_each(|words| assert!(!extended.contains(words), "{words}"));

        class.go_to(2 * HOUR + 2);
        let shown = seen();
        telling.iter().for_each(|words| assert!(shown.contains(words), "{words}"));
    });
}

#[test]
fn a_plan_that_cannot_be_meant_is_refused_with_its_cause() {
    let site = TestSite::new();
    let class = Class::new(&site);
    class.teacher.call("PATCH /courses/cs", json!({ "zone": "Europe/Berlin" })).expect(200);
    class.set("other", "two", json!({ "opens": "2030-03-01", "due": "2030-04-01 18:00" }));
    let plan = &class.teacher.get("/assignments/other")["plan"];
    assert_eq!([&plan["opens"], &plan["due"]], ["2030-03-01T00:00:00+01:00", "2030-04-01T18:00:59+02:00"]);
    for (change, status, words) in [
        (json!({ "due": "2030-03-31 02:30" }), 400, "skip the due time"),
        (json!({ "due": "1 March" }), 400, "as in 2027-03-01 23:59"),
        (json!({ "due": "2030-03-02", "closes": "2030-03-01" }), 400, "close before it is due"),
        (json!({ "due": "2030-03-02", "late_penalty": 0.2 }), 400, "percentage from 1 to 100"),
        (json!({ "due_at": "2030-03-02" }), 422, "due_at"),
        (json!({ "problems": [{ "problem": "two", "points": 1 }] }), 409, "in the assignment other"),
        (json!({ "problems": [{ "problem": "sum", "points": 1 }] }), 400, "no such problem"),
        (json!({ "problems": [{ "problem": "one", "points": -1 }] }), 400, "from 0 to a million"),
    ] {
        let mut plan = json!({ "title": "Lab", "problems": [{ "problem": "one", "points": 1 }] });
        plan.as_object_mut().unwrap().extend(change.as_object().cloned().unwrap());
        assert_says(&class.teacher.call("PUT /assignments/lab", plan).expect(status)["error"], words);
    }
}

#[test]
fn a_run_is_under_the_problems_limits_and_is_no_submission() {
    TestSite::on_both(course, |site| {
        let ada = site.student("ada");
        let run = |file_name: &str, source: &str| {
            let program =
                json!({ "file_name": file_name, "source": source, "files": { "two.py": "TWO = 2" }, "input": "20 1" });
            ada.call("POST /problems/slow/run", program).expect(200)
        };
        let ran =
            run("main.py", "import sys, two\nprint(repr(sys.stdin.read()) * two.TWO)\nprint('hm', file=sys.stderr)");
        assert_eq!([&ran["stdout"], &ran["failure"]], [&json!("'20 1\\n''20 1\\n'\n"), &Value::Null]);
        assert_says(&ran["stderr"], "hm");
        assert_says(&run("main.py", "import two\nprint(1 / 0)")["stderr"], "ZeroDivisionError");
        assert_says(&run("main.py", "import two\nx = [0] * 10**9")["failure"], "MiB");
        assert_says(&run("main.py", "import two\nprint(")["failure"], "does not compile");
        assert_eq!(ada.get("/submissions")["items"], json!([]));
    });
}
