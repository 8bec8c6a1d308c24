//! Every route that the router has, in every role, from inside its course and from outside.

use super::{
    class::{Class, SUMS, zipped},
    harness::TestSite,
    route_list::{Body, FUNCTION, OF_A_COURSE, OF_THE_SITE, Route, Who},
    user::{Answer, User},
};
use crate::support::*;
use serde_json::{Value, json};
use std::{cell::Cell, collections::BTreeSet, time::Duration};

const PASSWORD: &str = "correct horse";

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Role {
    Stranger,
    /// A teacher, of another course.
    Outsider,
    /// Of the course, and the owner of nothing.
    Student,
    Assistant,
    Teacher,
    Administrator,
}

impl Who {
    /// `None` for one whom the route is for.
    fn refuses(self, role: Role) -> Option<u16> {
        let least = match self {
            Who::Anyone => Role::Stranger,
            Who::SignedIn => Role::Outsider,
            Who::Members => Role::Student,
            Who::OwnerOrStaff | Who::Staff => Role::Assistant,
            Who::OwnerOrTeachers | Who::Teachers => Role::Teacher,
            Who::AnyTeacher if role == Role::Outsider => Role::Outsider,
            Who::AnyTeacher => Role::Teacher,
            Who::Administrator => Role::Administrator,
        };
        match (role, self) {
            _ if role >= least => None,
            (Role::Stranger, _) => Some(401),
            (_, Who::AnyTeacher | Who::Administrator) => Some(403),
            (Role::Outsider, _) | (_, Who::OwnerOrStaff | Who::OwnerOrTeachers) => Some(404),
            _ => Some(403),
        }
    }
}

/// A route of a course, under its name.
fn named(route: &str) -> String {
    let (method, path) = route.split_once(' ').unwrap();
    match path.strip_prefix("/api/v1") {
        Some(path) => format!("{method} /api/v1/courses/{{course}}{path}"),
        None => format!("{method} /courses/{{course}}{}", path.trim_end_matches('/')),
    }
}

/// A page sends a stranger to sign in, where the API answers 401.
pub fn status_of(answer: &Answer) -> u16 {
    let leads_to_sign_in = answer.headers.get("location").is_some_and(|to| to.as_bytes().starts_with(b"/sign-in"));
    if leads_to_sign_in && !answer.headers.contains_key("set-cookie") { 401 } else { answer.status }
}

fn last_part(link: &Value) -> String {
    link.as_str().unwrap().rsplit('/').next().unwrap().into()
}

/// A course with something of everything in it, and a user in each role.
struct Walk<'a> {
    site: &'a TestSite,
    administrator: User,
    /// The owner of the submission 1 and of the generation 1.
    owner: User,
    logins: [(Role, &'static str); 5],
    requests: Cell<u64>,
}

impl<'a> Walk<'a> {
    /// `slug` is `main` or `cs`.
    fn new(site: &'a TestSite, slug: &str) -> Self {
        let class = Class::new(site);
        let administrator = class.teacher.within(slug);
        let other = administrator.within(if slug == "main" { "cs" } else { "main" });
        administrator.put_zip(
            "sum",
            &[&SUMS[..], &[("assize.toml", "reference = 'a.c'"), ("a.c", SUM_C), ("attachments/a.txt", "")]].concat(),
        );
        let plan = json!({ "title": "Lab", "opens": "2020-01-01", "problems": [{ "problem": "sum", "points": 1 }] });
        administrator.call("PUT /assignments/lab", plan).expect(201);
        let owner = administrator.enrol("owner", "student");
        owner.judged("sum", &crate::hunt::sum_after("a += a > 50"));
        let source =
            json!({ "requirement": "1", "design": "1", "program": "1", "file_name": "a.py", "source": FUNCTION });
        site.user(&owner.token).call("POST /generations", source).expect(201);
        other.enrol("outsider", "teacher");
        for (login, role) in [("student", "student"), ("assistant", "assistant"), ("lecturer", "teacher")] {
            administrator.enrol(login, role);
        }
        let logins = [
            (Role::Outsider, "outsider"),
            (Role::Student, "student"),
            (Role::Assistant, "assistant"),
            (Role::Teacher, "lecturer"),
            (Role::Administrator, "teacher"),
        ];
        for (_, login) in logins {
            let invited = site.teacher().call("POST /invitations", json!({ "login": login })).expect(200);
            let route = format!("POST /invitations/{}", last_part(&invited["invitation"]));
            site.stranger().call(&route, json!({ "password": PASSWORD })).expect(200);
        }
        Self { site, administrator: site.teacher().within(slug), owner, logins, requests: Cell::new(0) }
    }

    /// Puts in what the route is about. Whatever it may use up is made anew.
    fn filled(&self, route: &str, unique: &str) -> String {
        let administrator = &self.administrator;
        let newcomer =
            || administrator.call("POST /accounts", json!({ "roster": format!("Username\n{unique}") })).expect(200);
        let is_removal = route.starts_with("DELETE") || route.ends_with("/removal") || route.ends_with("/withdrawal");
        let mut route = route.replace("{course}", self.administrator.course.trim_start_matches("/courses/"));
        if route.contains("/accounts/{id}") {
            route = route.replace("{id}", &newcomer()["created"][0]["id"].to_string());
        } else if route.contains("/students/{id}") || route.contains("/grades/{id}") {
            route = route.replace("{id}", &self.owner.id().to_string());
        } else if route.contains("/invitation") && route.contains("{secret}") {
            route = route.replace("{secret}", &last_part(&newcomer()["created"][0]["invitation"]));
        } else if route.contains("/join/") {
            let elsewhere = self
                .site
                .teacher()
                .call("POST /courses", json!({ "slug": format!("j{unique}"), "name": "J" }))
                .expect(201);
            let link = administrator
                .within(elsewhere["slug"].as_str().unwrap())
                .call("PUT /join-link", Value::Null)
                .expect(200);
            route = route.replace("{secret}", &last_part(&link["link"]));
        } else if route.contains("/rejudgings/{id}") {
            administrator.call("POST /problems/sum/rejudge", Value::Null).expect(202);
            route = route.replace("{id}", &administrator.get("/problems/sum/rejudgings")["id"].to_string());
        } else if is_removal
            && (route.ends_with("/{name}") || route.contains("/{name}/removal") || route.contains("/withdrawal"))
        {
            administrator.put_zip(unique, &SUMS).expect(201);
            if route.contains("/assignments/") {
                let plan = json!({ "title": "Spare", "problems": [{ "problem": unique, "points": 1 }] });
                administrator.call(&format!("PUT /assignments/{unique}"), plan).expect(201);
            }
            route = route.replace("{name}", unique);
        }
        let name = match () {
            () if route.contains("/assignments/") => "lab",
            () if route.ends_with("/move") => "gone",
            () if route.starts_with("PUT /api") && route.contains("/problems/")
                || route.starts_with("POST") && route.ends_with("/writing") =>
            {
                unique
            }
            () => "sum",
        };
        let route = route.replace("{name}", name).replace("{file}", "a.txt").replace("{secret}", "none");
        let query = if route.contains("/assignments/") && route.ends_with("/export") { "?platform=canvas" } else { "" };
        route.replace("{id}", "1").replace("{number}", "1") + query
    }

    fn request(&self, user: &User, route: &str, body: &Body) -> Answer {
        let number = self.requests.replace(self.requests.get() + 1);
        // No limit on a rate is met.
        self.site.set_clock_ahead(Duration::from_secs(60 * number));
        let unique = format!("u{number}");
        let route = self.filled(route, &unique);
        let text = if let Body::Text(text) = body { text.replace("UNIQUE", &unique) } else { String::new() };
        match body {
            Body::Zip => user.send_json(&route, zipped(&SUMS)),
            _ if route.contains(" /api/") => user.send_json(&route, text),
            Body::Parts(fields, file_name, content) => user.upload(&route, fields, &[(file_name, content)]),
            Body::Empty | Body::Text(_) => user.browse(&route, &[], &text),
        }
    }

    fn walk(&self, routes: impl Iterator<Item = (String, &'static Route)>) {
        let sign_in = || self.logins.map(|(role, login)| (role, self.site.sign_in(login, PASSWORD)));
        let mut users = sign_in();
        for (route, (_, who, body, done)) in routes {
            for (role, user) in [&(Role::Stranger, self.site.stranger())].into_iter().chain(&users) {
                let answer = self.request(user, &route, body);
                // The top page leads one who is not in the default course to their own.
                let expected =
                    if route == "GET /" && *role == Role::Outsider { 303 } else { who.refuses(*role).unwrap_or(*done) };
                assert_eq!(status_of(&answer), expected, "{route} as {role:?}: {}", answer.text());
                let is_generating = || !self.site.user(&self.owner.token).get("/generations/1")["running"].is_null();
                eventually("no tests are being generated", || (!is_generating()).then_some(()));
            }
            self.owner.when(1, "done");
            if users[0].1.call("GET /me", Value::Null).status == 401 {
                users = sign_in();
            }
        }
    }
}

#[test]
fn the_lists_have_every_route_of_the_router() {
    let plain = OF_THE_SITE.iter().chain(OF_A_COURSE).map(|(route, ..)| route.to_string());
    let listed: BTreeSet<String> = plain.chain(OF_A_COURSE.iter().map(|(route, ..)| named(route))).collect();
    let listed = &listed | &super::contests::routes::listed().map(|(route, ..)| route).collect();
    let listed = &listed | &super::jobe::listed().collect();
    let served: BTreeSet<String> = assize_site::http::routes().into_iter().collect();
    assert_eq!(listed.symmetric_difference(&served).collect::<Vec<_>>(), Vec::<&String>::new());
}

#[test]
fn each_route_of_the_site_does_its_work_for_those_it_is_for_and_refuses_the_rest() {
    let site = TestSite::new();
    Walk::new(&site, "cs").walk(OF_THE_SITE.iter().map(|route| (route.0.into(), route)));
}

#[test]
fn so_does_each_route_of_the_default_course() {
    let site = TestSite::new();
    Walk::new(&site, "main").walk(OF_A_COURSE.iter().map(|route| (route.0.into(), route)));
}

#[test]
fn so_does_each_route_of_another_course_on_postgresql() {
    let site = TestSite::on_postgres(super::course());
    let _worker = site.worker("worker");
    Walk::new(&site, "cs").walk(OF_A_COURSE.iter().map(|route| (named(route.0), route)));
}
