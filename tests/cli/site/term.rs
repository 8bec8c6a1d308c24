//! A whole term from both sides, in a real browser and with no other tool.

use super::{
    browser::{BACKSPACE, Browser, CONTROL, ENTER, ESCAPE, TAB},
    class::{SUMS, zipped},
    course,
    harness::TestSite,
};
use crate::support::*;
use jiff::{Timestamp, ToSpan};
use std::time::Duration;

const MARKUP: &str = "<img src=x onerror=\"document.title='taken'\">";
const ZONE: &str = "Asia/Kolkata";
const HOUR: Duration = Duration::from_secs(3600);
/// It is wrong where the two numbers are the same.
const ALMOST: &str = "a, b = map(int, input().split())\nprint(adding.add(a, b) + (a == b))";

struct Term<'a> {
    site: &'a TestSite,
    teacher: Browser,
    student: Browser,
}

fn in_hours(hours: i64) -> String {
    (Timestamp::now() + hours.hours()).in_tz(ZONE).unwrap().strftime("%Y-%m-%dT%H:%M").to_string()
}

impl Term<'_> {
    fn address(&self, path: &str) -> String {
        format!("{}/courses/programming-1{path}", self.site.address)
    }

    fn the_teacher_makes_a_course_with_two_problems(&self) {
        let teacher = &self.teacher;
        teacher.open(self.site.invitation.as_ref().unwrap());
        teacher.type_in(":focus", &format!("correct horse{TAB}correct horse{ENTER}"));
        teacher.click("nav a[href='/courses']");
        teacher.type_in("[name=name]", "Programming 1");
        teacher.set("[name=zone]", ZONE);
        teacher.inspect("courses");
        teacher.click("#make-course");
        teacher.sees("There are none yet");
        teacher.inspect("empty-course");

        teacher.click("#write-problem");
        teacher.type_in("[name=name]", "add");
        teacher.type_in("[name=statement]", "# Adding\n\nAdd $a$ and $b$.");
        teacher.type_in("[name=language]", "Python 3");
        teacher.type_in("[name=reference]", "print(sum(map(int, input().split()))");
        teacher.type_in("[name=input]", &format!("1 2{TAB}{TAB}{TAB}30 45"));
        teacher.click("#save");
        teacher.sees("The reference does not compile");
        teacher.set("[name=reference]", SUM_PY);
        teacher.inspect("write");
        teacher.click("#save");
        teacher.sees("Version 1 is ready");

        teacher.open(&self.address("/upload-problem"));
        let desk = &self.site.desk;
        teacher.type_in("[name=file]", &desk.write("Sums.zip", zipped(&SUMS)).path("Sums.zip").to_string_lossy());
        teacher.inspect("upload");
        teacher.click("#upload");
        teacher.sees("Version 1 is ready");
        teacher.inspect("versions");
    }

    fn the_teacher_sets_an_assignment(&self) {
        let teacher = &self.teacher;
        teacher.open(&self.address("/settings"));
        teacher.set("[name=grace_days]", "1");
        teacher.click("#save");
        teacher.sees("Saved.");
        teacher.inspect("settings");
        teacher.open(&self.address("/new-assignment"));
        teacher.type_in("[name=title]", "Lab 1");
        teacher.type_in("[name='points of add']", &format!("6{TAB}4"));
        for (name, hours) in [("opens", -1), ("due", 24), ("closes", 12)] {
            teacher.set(&format!("[name={name}]"), &in_hours(hours));
        }
        teacher.type_in("[name=daily_penalty]", "25");
        teacher.type_in("[name=max_attempts]", "5");
        teacher.type_in("[name=criterion]", &format!("Style{TAB}2{ENTER}"));
        teacher.sees("It would close before it is due");
        teacher.set("[name=closes]", &in_hours(120));
        teacher.inspect("plan");
        teacher.click("#save");
        teacher.sees("The course has no students yet");
    }

    fn a_student_joins(&self) {
        let Self { teacher, student, .. } = self;
        teacher.open(&self.address("/accounts"));
        teacher.type_in("[name=roster]", "Name,Username,Student ID\nBob Baker,bob,0042");
        teacher.click("#preview");
        teacher.click("#enrol");
        teacher.sees("Links to hand out");
        teacher.open(&self.address("/accounts"));
        teacher.click("#open-join");
        teacher.sees("Whoever has this link");
        teacher.inspect("people");
        student.open(teacher.evaluate("document.querySelector('#join-link').textContent").as_str().unwrap());
        student.type_in("[name=name]", &format!("Ada {MARKUP}{TAB}ada{TAB}correct horse{TAB}correct horse"));
        student.inspect("join");
        student.click("#join");
        assert!(student.sees("Lab 1").contains("in 2"));
        student.inspect("due");

        teacher.go("refresh");
        teacher.click("td a");
        assert!(teacher.sees("Their account").contains(MARKUP));
        teacher.inspect("person");
        teacher.set("[name=name]", "Ada Lovelace");
        teacher.click("#save");
        teacher.sees("Saved.");
    }

    fn the_student_writes_runs_and_submits_two_files(&self) {
        let student = &self.student;
        student.open(&self.address("/problems/add"));
        student.sees("Attempts left: 5 of 5.");
        student.type_in("[name=source]", &format!("import adding\n{ALMOST}"));
        // No key traps one who has no mouse.
        student.type_in("[name=source]", &format!("{ESCAPE}{TAB}"));
        assert_eq!(student.evaluate("document.activeElement.name === 'source'"), false);
        student.click("#add-file");
        student.type_in("[name=name-1]", "adding.py");
        student.type_in("[name=source-1]", &format!("def add(a, b):\nif a:\npass\n{BACKSPACE}return a + b"));
        assert_eq!(
            student.evaluate("document.querySelector('[name=source-1]').value"),
            "def add(a, b):\n    if a:\n        pass\n    return a + b"
        );
        student.go("refresh");
        eventually("the draft is coloured", || {
            (student.evaluate("[...document.querySelectorAll('.token-keyword')].some(it => it.textContent === 'def')")
                == true)
                .then_some(())
        });
        student.set("[name=input]", "20 22");
        student.type_in("[name=source]", &format!("{CONTROL}{ENTER}"));
        student.sees("Output\n42");
        student.inspect("editor");
        student.click("#submit");
        assert!(student.sees("Accepted: passed 2 of 2").contains("adding.py"));

        self.site.set_clock_ahead(50 * HOUR);
        student.open(&self.address("/problems/sums"));
        student.sees("A submission now is late.");
        student.type_in("[name=source]", SUM_PY);
        student.click("#submit");
        student.sees("Accepted");
        student.click("a[href$='/assignments/lab-1']");
        assert!(student.sees("It is 2 days late, less 1 grace day, and loses 25%.").contains("Being marked"));
        student.inspect("own-assignment");
    }

    fn the_teacher_finds_a_test_and_rejudges(&self) {
        let teacher = &self.teacher;
        teacher.open(&self.address("/problems/add"));
        teacher.click("#hunt");
        teacher.click("#hunt-class");
        assert!(teacher.sees("Inputs found").contains("Ada Lovelace"));
        teacher.click("[name=find]");
        teacher.inspect("finds");
        teacher.click("#adopt");
        teacher.sees("Version 2 is ready");
        teacher.click("#rejudge");
        teacher.click("#confirm");
        teacher.sees("or the points would move for 1 of 1");
        teacher.inspect("preview");
        teacher.click("#apply");
        teacher.sees("The best score moved for 1 of 1");
    }

    fn the_teacher_marks_and_releases(&self) {
        let Self { teacher, student, .. } = self;
        teacher.open(&self.address("/assignments/lab-1"));
        teacher.click("a.shown");
        teacher.click("pre[data-path='main.py'] span:nth-of-type(3)");
        teacher.type_in(":focus", &format!("Why one more? {MARKUP}"));
        teacher.click("#add-comment");
        teacher.sees("Take back");
        teacher.inspect("comments");
        teacher.click("a[href*='/students/']");
        teacher.type_in("[name='points for Style']", &format!("1.5{TAB}Clear names."));
        teacher.click("#save-marks");
        teacher.sees("8.5 of 12");
        teacher.set("[name=due]", &in_hours(72));
        teacher.click("#save-extension");
        teacher.sees("9.5 of 12");
        teacher.inspect("marking");
        teacher.click("#next");
        teacher.sees("Bob Baker in");
        teacher.type_in("[name=points]", &format!("7{TAB}Shown in the lab"));
        teacher.click("#save-override");
        teacher.sees("7 of 12");

        student.open(&self.address("/grades"));
        assert!(!student.sees("Being marked").contains("Clear names."));
        teacher.open(&self.address("/assignments/lab-1"));
        teacher.inspect("assignment");
        teacher.click("#release");
        teacher.click("#confirm");
        teacher.sees("Hide them again");
        student.go("refresh");
        assert!(student.sees("9.5 of 12").contains("Clear names."));
        student.inspect("own-grades");
        student.click("a[href='/submissions/1']");
        assert!(student.sees("Why one more?").contains(MARKUP));
        student.inspect("own-comments");
    }

    fn the_term_ends(&self) {
        let Self { teacher, student, .. } = self;
        self.site.set_clock_ahead(200 * HOUR);
        student.open(&self.address("/problems/add"));
        student.sees("A submission is practice");
        for (path, words, name) in
            [("/grades", "9.5", "grades"), ("/log", "Shown in the lab", "log"), ("", "closed", "overview")]
        {
            teacher.open(&self.address(path));
            teacher.sees(words);
            teacher.inspect(name);
        }
        teacher.open(&self.address("/copy"));
        teacher.type_in("[name=name]", ", next year");
        teacher.type_in("[name=days]", "364");
        teacher.inspect("copy");
        teacher.click("#copy");
        assert!(teacher.sees("not open yet").contains("Programming 1, next year"));
    }
}

#[test]
fn a_term_runs_from_the_browser_alone() {
    TestSite::on_both(course, |site| {
        let term = Term { site, teacher: Browser::new(&site.desk), student: Browser::new(&site.desk) };
        term.the_teacher_makes_a_course_with_two_problems();
        term.the_teacher_sets_an_assignment();
        term.a_student_joins();
        term.the_student_writes_runs_and_submits_two_files();
        term.the_teacher_finds_a_test_and_rejudges();
        term.the_teacher_marks_and_releases();
        term.the_term_ends();
    });
}
