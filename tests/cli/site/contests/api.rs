//! The Contest API, as its clients use it.

use super::*;
use crate::site::{class::each, user::send};
use std::io::{BufRead, BufReader, Cursor, Read};

fn basic(login: &str, password: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{login}:{password}")))
}

fn unzipped(zip: &[u8], path: &str) -> Vec<u8> {
    let mut content = Vec::new();
    zip::ZipArchive::new(Cursor::new(zip)).unwrap().by_name(path).expect(path).read_to_end(&mut content).unwrap();
    content
}

#[test]
fn domjudges_clients_get_what_they_read_and_a_strict_one_does_not() {
    let site = TestSite::of_cup();
    let field = |name: &str, value: &str| format!("--cut\r\ncontent-disposition: form-data; {name}\r\n\r\n{value}\r\n");
    let form = [
        field(r#"name="problem""#, "walrus"),
        field(r#"name="language""#, "python3"),
        field(r#"name="entry_point""#, "second.py"),
        field(r#"name="code[]"; filename="main.py""#, "print(0)"),
        field(r#"name="code[]"; filename="second.py""#, SUM_PY),
    ];
    let submit = |headers: &[(&'static str, &str)]| {
        let own =
            [("authorization", &*basic("Team1", PASSWORD)), ("content-type", "multipart/form-data; boundary=cut")];
        send(
            "POST",
            &format!("{}/api/v4/contests/cup/submissions", site.address),
            &[&own, headers].concat(),
            form.concat() + "--cut--\r\n",
        )
    };
    assert_eq!(submit(&[("sec-fetch-site", "cross-site")]).status, 403);
    let answer = submit(&[]);
    assert_eq!(answer.headers["location"], "/api/v4/contests/cup/submissions/1");
    let adas = site.team(1);
    let judgement = adas.judgement_of(answer.expect(200)["id"].as_str().unwrap());
    assert_eq!((&judgement["judgement_type_id"], &judgement["valid"]), (&json!("AC"), &json!(true)));
    assert_eq!(adas.browse("GET /team/submission/1", &[], "").location(), "/contests/cup/submissions/1");
    assert_eq!(unzipped(&adas.ask("GET /submissions/1/files", Value::Null).body, "second.py"), SUM_PY.as_bytes());
    site.team(2).ask("GET /submissions/1/files", Value::Null).expect(404);

    let mut contest = json!({
        "id": "cup", "name": "Spring Cup", "start_time": adas.clics("/state")["started"], "duration": "5:00:00",
        "scoreboard_freeze_duration": "1:00:00", "scoreboard_type": "pass-fail", "penalty_time": "0:20:00",
    });
    assert_eq!(adas.send_json("GET /api/contests?strict=1", "").expect(200), json!([contest]));
    contest["shortname"] = json!("cup");
    assert_eq!(adas.clics("/"), contest);
    let problem = json!({
        "id": "zebra", "label": "B", "name": "Zebra Sums", "ordinal": 1, "time_limit": 1, "memory_limit": 2048, "test_data_count": 2,
    });
    assert_eq!(adas.clics("/problems/zebra?strict=1"), problem);
    assert_eq!(adas.clics("/access")["capabilities"], json!(["team_submit", "post_clar"]));
    assert_eq!(adas.clics("/account")["team_id"], "1");
    assert_eq!(each(&adas.clics("/teams?organization_id=Bonn"), "/id"), json!(["2", "3"]));
    assert_eq!(rows_in(&adas.clics("/scoreboard?group_id=South")), ["1 2 0 0:00:00", "1 3 0 0:00:00"]);
}

#[test]
fn a_password_is_remembered_only_while_it_holds_and_nobody_guesses() {
    let site = TestSite::of_cup();
    let address = format!("{}/api/contests/cup/account", site.address);
    let ask = |login, password| send("GET", &address, &[("authorization", &basic(login, password))], "");
    assert!((0..30).all(|_| ask("team1", PASSWORD).status == 200));
    let refused = ask("team1", "a wrong one");
    assert!(refused.headers["www-authenticate"].as_bytes().starts_with(b"Basic"));
    assert_eq!(refused.expect(401), json!({ "code": 401, "message": "The login or the password is wrong." }));
    assert!((0..30).any(|_| ask("team1", "a wrong one").status == 429));
    assert_eq!(ask("team1", PASSWORD).status, 429);

    assert_eq!(ask("team2", PASSWORD).status, 200);
    site.organiser().post("/new-passwords?team=2", "").location();
    assert_eq!(ask("team2", PASSWORD).status, 401);
}

#[test]
fn a_request_that_cannot_be_used_is_told_why() {
    let site = TestSite::of_cup();
    let adas = site.team(1);
    let zip_of = |files: &[(&str, &str)]| json!([{ "data": BASE64_STANDARD.encode(zipped(files)) }]);
    for (change, status, why) in [
        (json!({ "problem_id": "none" }), 404, "no such problem"),
        (json!({ "problem_id": null }), 400, "cannot be used"),
        (json!({ "language_id": "algol" }), 400, "none of the contest's languages"),
        (json!({ "team_id": "2" }), 403, "cannot act for that team"),
        (json!({ "time": "2020-01-01T00:00:00Z" }), 400, "The server sets `time`"),
        (json!({ "files": [{ "data": "bm8gemlw" }] }), 400, "needs one zip"),
        (json!({ "files": zip_of(&[]) }), 400, "has no file"),
        (json!({ "files": zip_of(&[("../a.c", RIGHT)]) }), 400, "cannot be a file's name"),
        (json!({ "files": zip_of(&[("a.c", &" ".repeat(5 << 20))]) }), 413, "too large"),
    ] {
        let mut body = json!({ "problem_id": "walrus", "files": zip_of(&[("a.c", RIGHT)]) });
        body.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        assert_says(&adas.ask("POST /submissions", body).expect(status)["message"], why);
    }
    assert_eq!(adas.clics("/submissions"), json!([]));
    for query in ["since_token=0", "since_token=99999", "since_token=x", "since_id=1"] {
        adas.ask(&format!("GET /event-feed?{query}"), Value::Null).expect(400);
    }
    for path in ["/nothing", "/nothing/1", "/submissions/7", "/scoreboard?group_id=none", "/state/1"] {
        assert_eq!(adas.ask(&format!("GET {path}"), Value::Null).expect(404)["code"], 404);
    }
}

#[test]
fn the_start_and_the_thaw_are_set_as_the_specification_says() {
    let site = TestSite::on_sqlite(cup());
    let jury = site.organiser();
    let in_seconds = |seconds| (jiff::Timestamp::now() + Duration::from_secs(seconds)).to_string();
    let patch = |name: &str, value: Value| jury.ask("PATCH /", json!({ "id": "cup", name: value }));
    patch("start_time", json!(in_seconds(10))).expect(403);
    patch("start_time", json!(in_seconds(600))).expect(200);
    jury.ask("PATCH /", json!({ "id": "other", "start_time": null })).expect(409);
    let paused = jury.ask("PATCH /", json!({ "id": "cup", "start_time": null, "countdown_pause_time": "0:03:00" }));
    assert_eq!(paused.expect(200)["countdown_pause_time"], "0:03:00");
    let start = patch("start_time", json!(in_seconds(600))).expect(200)["start_time"].take();
    patch("scoreboard_thaw_time", json!(in_seconds(3600))).expect(403);
    patch("scoreboard_thaw_time", json!(in_seconds(6 * 3600))).expect(204);

    // An open feed hears of all that the clock does.
    let agent = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build());
    let feed =
        agent.get(format!("{}/api/contests/cup/event-feed", site.address)).call().unwrap().into_body().into_reader();
    site.set_clock_ahead(Duration::from_secs(7 * 3600));
    let events =
        BufReader::new(feed).lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap_or_default());
    let state = events.map(|mut event| event["data"].take()).find(|data| data["thawed"].is_string()).unwrap();
    assert_eq!(state["started"], start);
    assert!(state["frozen"].as_str() < state["ended"].as_str() && state["ended"].as_str() < state["thawed"].as_str());
}

#[test]
fn a_jurors_open_feed_tells_no_more_once_they_are_signed_out_or_removed() {
    for is_removed in [false, true] {
        let site = TestSite::of_cup();
        let juror = site.organiser();
        let agent = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build());
        let request = agent.get(format!("{}/api/contests/cup/event-feed", site.address));
        let feed = request.header("authorization", format!("Bearer {}", juror.token)).call().unwrap();
        let mut lines = BufReader::new(feed.into_body().into_reader()).lines().map_while(Result::ok);
        assert!(lines.next().is_some());
        if is_removed {
            let route = format!("DELETE /accounts/{}/membership", juror.get("/me")["id"]);
            site.teacher().within("cup").call(&route, Value::Null).expect(204);
        } else {
            juror.call("DELETE /session", Value::Null).expect(204);
        }
        site.team(1).hands_in("zebra", RIGHT);
        assert_eq!(lines.find(|line| line.contains("\"type\":\"submissions\"")), None);
    }
}

#[test]
fn an_export_has_the_feed_the_results_the_programs_and_the_problems() {
    let site = TestSite::of_cup();
    assert_eq!(site.team(2).tries("zebra", RIGHT), "AC");
    site.step("end");
    site.step("finalize");
    let jury = site.organiser();
    let zip = jury.ask("GET /export", Value::Null).body;
    assert_eq!(unzipped(&zip, "event-feed.ndjson"), jury.feed().as_bytes());
    for endpoint in ["state", "teams", "problems", "submissions", "judgements", "awards"] {
        let file: Value = serde_json::from_slice(&unzipped(&zip, &format!("{endpoint}.json"))).unwrap();
        assert_eq!(file, jury.clics(&format!("/{endpoint}")));
    }
    assert!(String::from_utf8(unzipped(&zip, "results.csv")).unwrap().contains("1,2,<b>Bytes</b>,Bonn,1,0"));
    assert_eq!(unzipped(&unzipped(&zip, "submissions/1/files.zip"), "a.c"), RIGHT.as_bytes());
    site.desk.write("zebra.zip", unzipped(&zip, "problems/zebra/zebra.zip"));
    assert_verdict(&site.desk.submit("zebra.zip", "a.c", WRONG), "WA");
}
