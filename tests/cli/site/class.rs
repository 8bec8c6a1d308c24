//! A course `cs` with a teacher, two students and the problems `one` and `two`, for tests of what happens in a term.

use super::{harness::TestSite, user::User};
use crate::support::*;
use serde_json::{Value, json};
use std::{
    io::{Cursor, Write},
    time::Duration,
};
use zip::{ZipWriter, write::SimpleFileOptions};

pub const HOUR: i64 = 3600;
pub const DAY: i64 = 24 * HOUR;
/// Of the two tests of a problem, [`HALF_PY`] passes the sample.
pub const SUMS: [(&str, &str); 5] = [
    ("problem.md", "# Sums\n\nAdd two numbers.\n"),
    ("sample.in", "1 2\n"),
    ("sample.ans", "3\n"),
    ("secret.in", "987654 123\n"),
    ("secret.ans", "987777\n"),
];

pub fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        match content.strip_prefix("-> ") {
            Some(target) => zip.add_symlink(name, target, SimpleFileOptions::DEFAULT).unwrap(),
            None => {
                zip.start_file(name, SimpleFileOptions::DEFAULT).unwrap();
                zip.write_all(content.as_bytes()).unwrap();
            }
        }
    }
    zip.finish().unwrap().into_inner()
}

/// One field of each item.
pub fn each(items: &Value, pointer: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item.pointer(pointer).cloned()).collect()
}

pub struct Class<'a> {
    pub site: &'a TestSite,
    pub teacher: User,
    pub ada: User,
    pub bob: User,
    /// In seconds since 1970.
    start: i64,
}

impl<'a> Class<'a> {
    pub fn new(site: &'a TestSite) -> Self {
        let teacher = site.teacher_in_a_browser();
        teacher.call("POST /courses", json!({ "slug": "cs", "name": "Programming", "zone": "Asia/Tokyo" })).expect(201);
        let teacher = teacher.within("cs");
        for name in ["one", "two"] {
            teacher.put_zip(name, &SUMS).expect(201);
        }
        let [ada, bob] = ["ada", "bob"].map(|login| teacher.enrol(login, "student"));
        Self { site, teacher, ada, bob, start: jiff::Timestamp::now().as_second() }
    }

    /// The time so many seconds after the start.
    pub fn at(&self, seconds: i64) -> String {
        jiff::Timestamp::from_second(self.start + seconds).unwrap().to_string()
    }

    pub fn go_to(&self, seconds: i64) {
        let lead = self.start + seconds - jiff::Timestamp::now().as_second();
        self.site.set_clock_ahead(Duration::from_secs(lead.try_into().unwrap()));
    }

    /// An open assignment with one problem, for 10 points, and whatever else the rules say.
    #[track_caller]
    pub fn set(&self, name: &str, problem: &str, rules: Value) {
        let mut plan =
            json!({ "title": name, "opens": self.at(-HOUR), "problems": [{ "problem": problem, "points": 10 }] });
        plan.as_object_mut().unwrap().extend(rules.as_object().cloned().unwrap());
        let answer = self.teacher.call(&format!("PUT /assignments/{name}"), plan);
        assert!([200, 201].contains(&answer.status), "{}", answer.text());
    }

    /// What a teacher gives one student in one assignment: `marks`, `override` or `extension`.
    #[track_caller]
    pub fn give(&self, student: &User, assignment: &str, what: &str, given: Value) {
        let route = format!("PUT /assignments/{assignment}/students/{}/{what}", student.id());
        self.teacher.call(&route, given).expect(204);
    }
}

impl User {
    pub fn id(&self) -> i64 {
        self.get("/me")["id"].as_i64().unwrap()
    }

    /// A new member of this user's course, with a token that this user has made.
    #[track_caller]
    pub fn enrol(&self, login: &str, role: &str) -> User {
        let roster = json!({ "roster": format!("Name,Username\n{login},{login}"), "role": role });
        let id = &self.call("POST /accounts", roster).expect(200)["created"][0]["id"];
        let token = self.call(&format!("POST /accounts/{id}/token"), Value::Null).expect(200);
        User { token: token["token"].as_str().unwrap().into(), ..self.clone() }
    }

    /// A content that starts with `-> ` makes a link.
    pub fn put_zip(&self, name: &str, files: &[(&str, &str)]) -> super::user::Answer {
        self.send_json(&self.in_the_api(&format!("PUT /problems/{name}")), zipped(files))
    }

    pub fn try_python(&self, problem: &str, source: &str) -> super::user::Answer {
        self.call("POST /submissions", json!({ "problem": problem, "file_name": "a.py", "source": source }))
    }

    /// Returns the submission once it is done.
    #[track_caller]
    pub fn python(&self, problem: &str, source: &str) -> Value {
        self.when(self.try_python(problem, source).expect(202)["id"].as_i64().unwrap(), "done")
    }

    /// As they see them themselves.
    pub fn grades(&self) -> Value {
        self.get(&format!("/grades/{}", self.id()))
    }

    pub fn points(&self) -> Value {
        each(&self.grades()["grades"], "/points")
    }

    /// The problem's newest version, once it has been checked.
    pub fn checked(&self, problem: &str) -> Value {
        let newest = || self.get(&format!("/problems/{problem}/versions"))["items"][0].take();
        eventually("the check has ended", || Some(newest()).filter(|version| version["state"] != "waiting"))
    }
}
