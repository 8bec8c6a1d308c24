//! `assize contest`, its pages and the Contest API.

mod api;
mod holding;
mod in_a_browser;
pub mod routes;
mod rules;
mod secrecy;

use super::{
    class::zipped,
    harness::TestSite,
    user::{Answer, User},
};
use crate::{scoreboard::rows_in, support::*};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use std::time::Duration;

const SETTINGS: &str = "name: Spring Cup\nduration: 5:00:00\nscoreboard_freeze_duration: 1:00:00\n";
const PASSWORD: &str = "correct horse";
const TEAMS: &str = "Team,University,Group,Password\nAdas,Åbo,North,correct horse\n\
    <b>Bytes</b>,Bonn,South,correct horse\nCoders,Bonn,South,correct horse\n";
/// The name of the one secret case, and its input.
const SECRET_CASE: &str = "sneaky";
const SECRET: &str = "987654 123";
const RIGHT: &str = SUM_C;
/// It passes the sample.
const WRONG: &str = "#include <stdio.h>\nint main(void) { puts(\"3\"); }\n";
const BROKEN: &str = "int main(void) { return missing; }\n";

/// With `cup/`, which has three teams and two problems that add: A is `walrus`, and B is `zebra`.
fn cup() -> Desk {
    let desk = Desk::new();
    desk.write_all("cup", &[("contest.yaml", SETTINGS), ("teams.csv", TEAMS)]);
    for (name, title) in [("walrus", "Walrus Sums"), ("zebra", "Zebra Sums")] {
        desk.write_all(
            &format!("cup/{name}"),
            &[
                ("problem.yaml", &format!("name: {title}\n")),
                (".timelimit", "1"),
                ("problem_statement/problem.md", "Add the stripes $a$ and $b$."),
                ("attachments/tool.txt", "A tool for stripes"),
                ("data/sample/1.in", "1 2\n"),
                ("data/sample/1.ans", "3\n"),
                (&format!("data/secret/{SECRET_CASE}.in"), &format!("{SECRET}\n")),
                (&format!("data/secret/{SECRET_CASE}.ans"), "987777\n"),
            ],
        );
    }
    desk
}

impl TestSite {
    /// It has started.
    fn of_cup() -> Self {
        let site = Self::on_sqlite(cup());
        site.step("start");
        site
    }

    fn team(&self, number: usize) -> User {
        self.sign_in(&format!("team{number}"), PASSWORD)
    }

    /// Pages take the token too.
    fn organiser(&self) -> User {
        let operator = self.teacher();
        let is_new =
            operator.call("POST /accounts", json!({ "roster": "Username\nchief", "role": "teacher" })).expect(200);
        if let Some(link) = is_new["created"][0]["invitation"].as_str() {
            let route = format!("POST /invitations/{}", link.rsplit('/').next().unwrap());
            let chief = self.holder(self.stranger().call(&route, json!({ "password": PASSWORD })).expect(200));
            operator
                .within("cup")
                .call("POST /accounts", json!({ "roster": "Username\nchief", "role": "teacher" }))
                .expect(200);
            self.desk.write("chief's token", &chief.token);
        }
        self.user(&self.desk.read("chief's token"))
    }

    /// Presses one of the buttons of the jury's page.
    #[track_caller]
    fn step(&self, name: &str) {
        self.organiser().post(&format!("/jury/steps/{name}"), "").location();
    }

    /// Of a contest that was started when the clock had no lead. A test's own seconds stay within that minute.
    fn go_to_minute(&self, minute: u64) {
        let started: jiff::Timestamp = self.stranger().clics("/state")["started"].as_str().unwrap().parse().unwrap();
        let wanted = started + Duration::from_secs(60 * minute + 2);
        self.set_clock_ahead(wanted.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default());
    }
}

impl User {
    /// `route` is such as `GET /state`, under the contest's address in the Contest API.
    fn ask(&self, route: &str, body: Value) -> Answer {
        let (method, path) = route.split_once(' ').unwrap();
        let body = if body.is_null() { String::new() } else { body.to_string() };
        self.send_json(&format!("{method} /api/contests/cup{}", path.trim_end_matches('/')), body)
    }

    #[track_caller]
    fn clics(&self, path: &str) -> Value {
        self.ask(&format!("GET {path}"), Value::Null).expect(200)
    }

    /// Sends a form of one of the contest's pages.
    fn post(&self, path: &str, form: &str) -> Answer {
        self.browse(&format!("POST /contests/cup{path}"), &[], form)
    }

    #[track_caller]
    fn reads(&self, path: &str) -> String {
        self.page(&format!("/contests/cup{path}"))
    }

    /// As far as it has come.
    fn feed(&self) -> String {
        self.ask("GET /event-feed?stream=false", Value::Null).text()
    }

    fn offer(&self, problem: &str, source: &str) -> Answer {
        let files = [json!({ "data": BASE64_STANDARD.encode(zipped(&[("a.c", source)])) })];
        self.ask("POST /submissions", json!({ "problem_id": problem, "language_id": "c", "files": files }))
    }

    #[track_caller]
    fn hands_in(&self, problem: &str, source: &str) -> String {
        self.offer(problem, source).expect(200)["id"].as_str().unwrap().into()
    }

    #[track_caller]
    fn judgement_of(&self, id: &str) -> Value {
        let path = format!("/judgements?submission_id={id}");
        eventually("it is judged", || self.clics(&path).as_array().unwrap().last().cloned())
    }

    /// Submits, and returns the verdict.
    #[track_caller]
    fn tries(&self, problem: &str, source: &str) -> Value {
        self.judgement_of(&self.hands_in(problem, source))["judgement_type_id"].take()
    }

    /// Each row's rank, team, and its solved problems with its penalty, or its score.
    fn board(&self) -> Vec<String> {
        rows_in(&self.clics("/scoreboard"))
    }

    /// Each award's teams, by its id.
    fn awards(&self) -> Value {
        let award = |it: &Value| (it["id"].as_str().unwrap().to_owned(), it["team_ids"].clone());
        self.clics("/awards").as_array().unwrap().iter().map(award).collect()
    }
}
