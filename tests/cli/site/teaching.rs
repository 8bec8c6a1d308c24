//! What a teacher is told of a class, and of the problems on disk.

use super::{class::each, course, harness::TestSite, user::User};
use crate::{hunt::sum_after, support::*};
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use std::{fs, process::Command};

fn rejudged(teacher: &User) -> Value {
    teacher.call("POST /problems/slow/rejudge", Value::Null).expect(202);
    eventually("all are judged", || Some(teacher.get("/problems/slow/rejudgings")).filter(|it| it["pending"] == 0))
}

#[test]
fn each_rejudging_keeps_every_students_best_score_before_and_after() {
    TestSite::on_both(course, |site| {
        let [ada, bob] = ["ada", "bob"].map(|login| site.student(login));
        ada.judged("slow", &sum_after("b += a == 3"));
        ada.judged("slow", &sum_after("b++"));
        bob.judged("slow", SUM_C);
        site.desk.write("course/slow/3.in", "4 0\n");
        let teacher = site.teacher_in_a_browser();
        let first = rejudged(&teacher);
        let columns = ["/login", "/best_before", "/best_after"].map(|field| each(&first["students"], field));
        assert_eq!(columns, [json!(["ada", "bob"]), json!([66.67, 100.0]), json!([100.0, 100.0])]);

        assert_eq!(each(&rejudged(&teacher)["students"], "/changed"), json!([[], []]));
        let earlier = format!("/problems/slow/rejudgings?id={}", first["id"]);
        assert_eq!(teacher.get(&earlier)["students"], first["students"]);
        assert!(teacher.page(&earlier).contains("The best score moved for 1 of 2"));
    });
}

#[test]
fn a_renamed_problem_counts_once_and_a_changed_one_is_stale() {
    TestSite::on_both(course, |site| {
        site.student("ada").judged("slow", SUM_C);
        site.stop(Signal::SIGTERM);
        fs::rename(site.desk.path("course/slow"), site.desk.path("course/new")).unwrap();
        site.desk.write("course/new/4.in", "1 1\n").write("course/new/4.ans", "2\n");
        site.start();
        let teacher = site.teacher_in_a_browser();
        let gradebook = || teacher.call("GET /gradebook?format=csv", Value::Null).text();
        assert_eq!(gradebook(), "\u{feff}student,id,new,sum,total,slow (withdrawn)\r\nada,ada,0,0,0,100\r\n");
        assert!(teacher.page("/standings").contains("It was renamed"));
        assert!(teacher.page("/problems/slow/move").contains("<option value=\"new\">"));

        teacher.call("POST /problems/sum/move", json!({ "to": "new" })).expect(409);
        teacher.browse("POST /problems/slow/move", &[], "to=new").expect(303);
        assert_eq!(gradebook(), "\u{feff}student,id,new,sum,total\r\nada,ada,100,0,100\r\n");
        assert!(teacher.page("/standings").contains(">stale<"));
        teacher.call("POST /problems/new/rejudge", Value::Null).expect(202);
        teacher.when(1, "done");
        assert!(!teacher.page("/standings").contains("stale"));
    });
}

#[test]
fn standings_are_sorted_and_submissions_filtered() {
    TestSite::on_both(course, |site| {
        let [ada, bob, _] = ["ada", "bob", "cy"].map(|login| site.student(login));
        ada.judged("slow", &sum_after("b++"));
        bob.judged("slow", SUM_C);
        let teacher = site.teacher();
        for (query, logins) in
            [("by_total=true", json!(["bob", "ada", "cy"])), ("by_problem=slow&cursor=1", json!(["ada", "cy"]))]
        {
            assert_eq!(each(&teacher.get(&format!("/standings?{query}"))["items"], "/student/login"), logins);
        }
        for (query, logins) in [("verdict=WA&login=&problem=", json!(["ada"])), ("login=Bob", json!(["bob"]))] {
            assert_eq!(each(&teacher.get(&format!("/submissions?{query}"))["items"], "/login"), logins);
        }
        assert_eq!(ada.get("/submissions?login=bob")["items"], json!([]));
    });
}

#[test]
fn folders_of_tests_are_told_from_problems() {
    for (tests, others, wanted) in [
        (&["lab1/public", "lab1/hidden", "lab2/visible_tests", "lab2/private"][..], &[][..], json!(["lab1", "lab2"])),
        (&["test", "sum"], &[], json!(["sum", "test"])),
        (&["hello", "secret", "sum/small", "sum/large"], &["submissions/ada.py"], json!(["hello", "secret", "sum"])),
        (&["sum"], &["scratch.in"], json!(["sum"])),
        (&["", "week1/sum", "week2/max"], &[], json!(["max", "sum"])),
        (&["secret", "lab/basic", "lab/edge"], &["secret/problem.md", "lab/problem.md"], json!(["lab", "secret"])),
        (&["samples", "hidden", "edge"], &[], json!(["course"])),
    ] {
        let desk = Desk::new();
        tests.iter().for_each(|it| desk.write_all(&format!("course/{it}"), &[("1.in", "1 2\n"), ("1.ans", "3\n")]));
        others.iter().for_each(|it| _ = desk.write(&format!("course/{it}"), "Add.\n"));
        assert_eq!(each(&TestSite::on_sqlite(desk).teacher().get("/problems")["items"], "/name"), wanted);
    }
}

#[test]
fn libreoffice_opens_the_gradebook_with_its_names_as_text() {
    let site = TestSite::new();
    let teacher = site.teacher();
    teacher.call("POST /accounts", json!({ "roster": "Name,ID\n=1+1,007\nZoë Ng,zoe" })).expect(200);
    site.student("ada").judged("slow", &sum_after("b += a == 3"));
    site.desk.write("grades.xlsx", teacher.call("GET /gradebook", Value::Null).body);
    let mut office = Command::new("soffice");
    office.args(["--headless", "--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,true", "grades.xlsx"]);
    office.current_dir(site.desk.path("")).env("HOME", site.desk.path("")).env("LC_ALL", "C.UTF-8");
    Ran::from(office.output().expect("the tests need LibreOffice")).expect(0, "");
    let rows = "\"=1+1\",\"007\",0,0,0\n\"ada\",\"ada\",66.67,0,66.67\n\"Zoë Ng\",\"zoe\",0,0,0\n";
    assert_eq!(site.desk.read("grades.csv").split_once('\n').unwrap().1, rows);
}
