//! What a team and the public must not learn, by any route of the site.

use super::*;
use regex::Regex;
use std::{
    collections::BTreeSet,
    io::{BufRead, BufReader},
};

const ENDPOINTS: &str = "access account state scoreboard runs judgement-types languages problems groups organizations \
    teams submissions judgements clarifications awards";

/// The first message of a stream for a page.
fn first_message(user: &User, path: &str) -> String {
    let agent = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build());
    let request =
        agent.get(format!("{}{path}", user.address)).header("cookie", format!("assize_session={}", user.token));
    let Ok(answer) = request.call().map(|it| it.into_body().into_reader()) else { return String::new() };
    BufReader::new(answer).lines().map(Result::unwrap).find(|line| line.starts_with("data:")).unwrap_or_default()
}

/// Each address that can be read, with whatever could name a problem or the first submission.
fn addresses() -> Vec<String> {
    let routes = assize_site::http::routes();
    let mut addresses = Vec::from_iter(routes.iter().filter_map(|route| route.strip_prefix("GET ").map(String::from)));
    addresses
        .retain(|address| !address.starts_with("/api/v4") && !address.contains("openapi") && !address.contains('.'));
    let words = [
        ("{endpoint}", ENDPOINTS),
        ("{name}", "A walrus 1 1-0 first-to-solve-walrus"),
        ("{contest}", "cup"),
        ("{course}", "cup"),
        ("{file}", "tool.txt"),
        ("{id}", "1"),
        ("{number}", "1"),
        ("{secret}", "none"),
        ("event-feed", "event-feed?stream=false"),
    ];
    for (place, words) in words {
        let filled =
            |address: &String| Vec::from_iter(words.split_whitespace().map(|word| address.replace(place, word)));
        addresses = addresses.iter().flat_map(filled).collect();
        addresses.dedup();
    }
    addresses.extend(
        ["/api/contests/cup/scoreboard?group_id=North", "/contests/cup/scoreboard?group=North"].map(String::from),
    );
    addresses
}

/// Each with its answer, less the clock and the keys of forms.
fn all_that_is_read_by(user: &User) -> Vec<(String, String)> {
    let chance = r#"form=\w+|data-left="\d+"|"left":\d+|<b>[\d:]+</b></span>|left [\d:]+|assize_http.*|"contest_time":"[^"]+","rows|\},"time":"[^"]+"\}$"#;
    let chance = Regex::new(chance).unwrap();
    let read = |address: String| {
        let route = format!("GET {address}");
        let text = match () {
            () if address.ends_with("/updates") || address.ends_with("/news") => first_message(user, &address),
            () if address.starts_with("/api") => user.send_json(&route, "").text(),
            () => user.browse(&route, &[], "").text(),
        };
        let text = chance.replace_all(&text, "");
        let mut words = Vec::from_iter(text.split_whitespace());
        if address == "/metrics" {
            // Its lines come in any order.
            words = Vec::from_iter(BTreeSet::from_iter(text.lines().filter(|line| line.starts_with("assize"))));
        }
        (address, words.join(" "))
    };
    addresses().into_iter().map(read).collect()
}

#[test]
fn no_route_tells_of_a_problem_before_the_start() {
    let site = TestSite::on_sqlite(cup());
    site.organiser().upload("POST /contests/cup/problems/A", &[], &[("a.c", RIGHT)]).location();
    let refused = site.organiser().ask("POST /clarifications", json!({ "text": "Hello", "problem_id": "walrus" }));
    assert_says(&refused.expect(400)["message"], "do not have the problems yet");
    let telling = Regex::new("(?i)walrus|zebra|stripes|scanf").unwrap();
    let leaks =
        |user: &User| Vec::from_iter(all_that_is_read_by(user).into_iter().filter(|(_, it)| telling.is_match(it)));
    for user in [site.stranger(), site.team(1)] {
        assert_eq!(leaks(&user), []);
        let run = user.upload("POST /contests/cup/problems/A/run", &[], &[("a.c", RIGHT)]);
        assert!([401, 404].contains(&run.status) && !telling.is_match(&run.text()));
    }
    site.step("start");
    assert!(leaks(&site.stranger()).len() > 10);
}

#[test]
fn a_frozen_verdict_changes_nothing_that_another_team_or_the_public_can_read() {
    // Without a worker, the submissions wait.
    let site = TestSite::on_postgres(cup());
    site.step("start");
    site.go_to_minute(240);
    let adas = site.team(1);
    let ids = [RIGHT, WRONG, BROKEN].map(|source| adas.hands_in("walrus", source));
    let readers = [site.stranger(), site.team(2)];
    // Its first reader gets the scoreboard in two steps.
    first_message(&readers[0], "/contests/cup/scoreboard/updates");
    let before = readers.each_ref().map(all_that_is_read_by);

    let _worker = site.worker("worker");
    assert_eq!(ids.map(|id| adas.judgement_of(&id)["judgement_type_id"].take()), ["AC", "WA", "CE"]);
    adas.ask("POST /clarifications", json!({ "text": "We have solved it" })).expect(200);
    assert_eq!(site.organiser().awards()["first-to-solve-walrus"], json!(["1"]));
    for (reader, before) in readers.iter().zip(before) {
        all_that_is_read_by(reader).iter().zip(&before).for_each(|(after, before)| assert_eq!(after, before));
    }
    // Even the jury gets the frozen one at the address that goes on a projector.
    assert!(!site.organiser().reads("/scoreboard").contains(r#"<td class="result solved"#));
    assert!(site.organiser().reads("/jury/scoreboard").contains(r#"<td class="result solved first"#));
    assert!(adas.reads("").contains(r#"result solved">Solved"#));
}

#[test]
fn a_team_learns_its_verdict_and_nothing_of_the_test_or_of_anothers_program() {
    let site = TestSite::of_cup();
    let adas = site.team(1);
    assert_eq!(adas.tries("walrus", WRONG), "WA");
    assert!(adas.reads("/submissions/1").contains("Wrong answer"));
    let leaks = |user: &User, pattern: &str| {
        let telling = Regex::new(pattern).unwrap();
        Vec::from_iter(all_that_is_read_by(user).into_iter().filter(|(_, text)| telling.is_match(text)))
    };
    assert_eq!(leaks(&adas, "sneaky|987654|987777|sample/1|cpu_ms|run_time"), []);
    assert_eq!(leaks(&site.team(2), r"puts\(|a\.c|files\.zip"), []);
    assert!(site.organiser().page("/submissions/1").contains(SECRET));
    assert_eq!(site.organiser().get("/submissions/1")["score"], 0.0);
    assert_eq!(adas.tries("walrus", BROKEN), "CE");
    assert!(adas.reads("/submissions/2").contains("undeclared"));
}

#[test]
fn a_question_stays_with_its_team_until_the_jury_quotes_it() {
    let site = TestSite::of_cup();
    let [adas, bytes] = [1, 2].map(|number| site.team(number));
    let ask = |text: &str| adas.ask("POST /clarifications", json!({ "text": text })).expect(200)["id"].take();
    let answer = |question: Value, to: &str| {
        let form = format!("reply_to={}&to={to}&text=To+{to}", question.as_str().unwrap());
        site.organiser().post("/clarifications", &form).location();
    };
    answer(ask("Is it greedy?"), "team");
    answer(ask("Is it a tree?"), "all");
    answer(ask("Is n positive?"), "all,+quoted");
    let texts = |user: &User| crate::site::class::each(&user.clics("/clarifications"), "/text");
    assert_eq!(texts(&adas).as_array().unwrap().len(), 6);
    for other in [&bytes, &site.stranger()] {
        assert_eq!(texts(other), json!(["To all", "> Is n positive?\n\nTo all, quoted"]));
        assert_eq!(other.clics("/clarifications?reply_to_id=").as_array().unwrap().len(), 2);
    }
    let private = adas.clics("/clarifications")[0]["id"].take();
    bytes.ask("POST /clarifications", json!({ "text": "And?", "reply_to_id": private })).expect(400);
    bytes.ask("POST /clarifications", json!({ "text": "Psst", "to_team_ids": ["1"] })).expect(403);
    bytes.ask("POST /clarifications", json!({ "text": "Psst", "from_team_id": "1" })).expect(403);
    let form = "/clarifications?form=0123456789abcdef0123456789abcdef";
    assert_eq!([(); 2].map(|()| bytes.post(form, "text=Twice").status), [303, 303]);
    assert_eq!(bytes.clics("/clarifications?from_team_id=2").as_array().unwrap().len(), 1);
}
