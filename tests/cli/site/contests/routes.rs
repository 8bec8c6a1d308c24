//! Every route of a contest, for everyone who may come to one.

use super::*;
use crate::site::routes::status_of;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Who {
    Anyone,
    /// They are signed in, and teach a course that has nothing to do with the contest.
    Outsider,
    Team,
    Judge,
    Organiser,
}
use Who::*;

/// What follows the contest's address, the least who may use it, the form that is sent, and the status if it is done.
const PAGES: [(&str, Who, &str, u16); 27] = [
    ("GET ", Anyone, "", 200),
    ("GET /news", Anyone, "", 200),
    ("GET /problems/{name}", Anyone, "", 200),
    ("POST /problems/{name}", Team, "name=a.py&source=print(3)", 303),
    ("POST /problems/{name}/run", Team, "name=a.py&source=print(3)", 200),
    ("GET /files/{name}/{file}", Anyone, "", 200),
    ("GET /submissions/{id}", Team, "", 200),
    ("GET /scoreboard", Anyone, "", 200),
    ("GET /scoreboard/updates", Anyone, "", 200),
    ("GET /clarifications", Anyone, "", 200),
    ("POST /clarifications", Team, "text=Hello", 303),
    ("GET /jury", Judge, "", 200),
    ("POST /jury/times", Organiser, "duration=6:00&freeze=1:00", 303),
    ("GET /jury/steps/{name}", Organiser, "", 200),
    ("POST /jury/steps/{name}", Organiser, "", 303),
    ("POST /jury/problems/{name}", Organiser, "step=in", 303),
    ("GET /jury/scoreboard", Judge, "", 200),
    ("GET /jury/scoreboard/updates", Judge, "", 200),
    ("GET /jury/reveal", Judge, "", 409),
    ("GET /export", Organiser, "", 200),
    ("GET /teams", Judge, "", 200),
    ("POST /teams", Organiser, "list=Newcomers", 303),
    ("GET /teams/{name}", Organiser, "", 200),
    ("POST /teams/{name}", Organiser, "reason=None", 303),
    ("GET /new-passwords", Organiser, "", 200),
    ("POST /new-passwords", Organiser, "", 303),
    ("GET /passwords", Organiser, "", 200),
];
const OTHER_PAGES: [(&str, Who, &str, u16); 4] = [
    ("GET /contest.js", Anyone, "", 200),
    ("GET /contests", Anyone, "", 200),
    ("POST /contests", Outsider, "", 400),
    ("GET /team/submission/{id}", Outsider, "", 404),
];
const OF_THE_API: [(&str, Who, &str, u16); 12] = [
    ("GET ", Anyone, "", 200),
    ("GET /", Anyone, "", 200),
    ("GET /contests", Anyone, "", 200),
    ("GET /contests/{contest}", Anyone, "", 200),
    ("GET /contests/{contest}/", Anyone, "", 200),
    ("PATCH /contests/{contest}", Organiser, r#"{"id": "cup", "scoreboard_thaw_time": "2150-01-01T00:00:00Z"}"#, 204),
    ("GET /contests/{contest}/event-feed", Anyone, "", 200),
    ("GET /contests/{contest}/export", Organiser, "", 200),
    ("GET /contests/{contest}/{endpoint}", Anyone, "", 200),
    ("POST /contests/{contest}/{endpoint}", Team, r#"{"text": "Hello"}"#, 200),
    ("GET /contests/{contest}/{endpoint}/{name}", Anyone, "", 200),
    ("GET /contests/{contest}/{endpoint}/{name}/files", Team, "", 200),
];

pub fn listed() -> impl Iterator<Item = (String, Who, &'static str, u16)> {
    let lists =
        [("/contests/{contest}", &PAGES[..]), ("", &OTHER_PAGES), ("/api", &OF_THE_API), ("/api/v4", &OF_THE_API)];
    lists.into_iter().flat_map(|(base, list)| {
        list.iter().map(move |(route, who, body, done)| (route.replace(' ', &format!(" {base}")), *who, *body, *done))
    })
}

fn filled(route: &str) -> String {
    let name = match () {
        () if route.contains("/steps/") => "freeze",
        () if route.contains("/files/") || route.contains("/jury/problems/") => "walrus",
        () if route.contains("/problems/") => "A",
        () => "1",
    };
    let endpoint = if route.starts_with("POST") { "clarifications" } else { "submissions" };
    let id = if route.contains("/team/") { "999" } else { "1" };
    let route = route.replace("{contest}", "cup").replace("{name}", name).replace("{file}", "tool.txt");
    let route = route.replace("{endpoint}", endpoint).replace("{id}", id);
    // A stream never ends, and its head tells whom it is for.
    let is_stream = ["/news", "/updates", "/event-feed"].iter().any(|end| route.ends_with(end));
    if is_stream { route.replace("GET", "HEAD") } else { route }
}

#[test]
fn each_route_does_its_work_for_those_it_is_for_and_refuses_the_rest() {
    let desk = cup();
    desk.write("cup/accounts.yaml", format!("- {{username: judy, type: judge, password: {PASSWORD}}}"));
    let site = TestSite::on_sqlite(desk);
    site.step("start");
    site.team(1).hands_in("walrus", RIGHT);
    let users = [
        (Anyone, site.stranger()),
        (Outsider, site.teacher().enrol("outsider", "teacher")),
        (Team, site.team(1)),
        (Judge, site.sign_in("judy", PASSWORD)),
        (Organiser, site.organiser()),
    ];
    for (route, least, body, done) in listed() {
        for (who, user) in &users {
            let request = filled(&route);
            let answer =
                if route.contains(" /api") { user.send_json(&request, body) } else { user.browse(&request, &[], body) };
            let expected = match who {
                Anyone if least > Anyone => 401,
                _ if *who < least => 403,
                Team | Judge if route == "POST /contests" => 403,
                Judge | Organiser if route.ends_with("/submissions/{id}") => 303,
                _ => done,
            };
            assert_eq!(status_of(&answer), expected, "{route} as {who:?}: {}", answer.text());
        }
    }
}

#[test]
fn a_team_reaches_no_route_of_the_contests_course() {
    let site = TestSite::of_cup();
    let adas = site.team(1);
    adas.hands_in("walrus", RIGHT);
    let of_a_course = |route: &String| {
        route.contains("{course}") || route.contains("/submissions/{id}") && !route.contains("{contest}")
    };
    for route in assize_site::http::routes().into_iter().filter(of_a_course) {
        let request = route.replace("{course}", "cup").replace("{name}", "walrus").replace("{id}", "1");
        let request = request.replace("{number}", "1").replace("{file}", "tool.txt");
        let answer =
            if route.contains(" /api") { adas.send_json(&request, "{}") } else { adas.browse(&request, &[], "") };
        assert_eq!(answer.status, 404, "{route}: {}", answer.text());
    }
    assert_eq!(adas.browse("GET /", &[], "").location(), "/contests/cup");
    let source =
        json!({ "requirement": "1", "design": "1", "program": "1", "file_name": "a.py", "source": "def f(x): pass" });
    adas.call("POST /generations", source).expect(403);
    // Nor can the course's own routes make it a juror, or take its account from under the scoreboard.
    let account = format!("/accounts/{}", adas.id());
    let jury = site.teacher().within("cup");
    for (route, body) in [
        (format!("PATCH {account}"), json!({ "role": "assistant" })),
        (format!("DELETE {account}?work=9"), Value::Null),
        ("POST /accounts".into(), json!({ "roster": "Username\nnew" })),
    ] {
        assert_says(&jury.call(&route, body).expect(409)["error"], "Teams page");
    }
    assert_says(
        &site.organiser().within("cup").call("PUT /join-link", Value::Null).expect(403)["error"],
        "this is a contest",
    );
}
