//! `assize scoreboard`.

use crate::support::*;
use serde_json::{Value, json};

/// Each row's rank and team, and then its solved problems with its penalty, or its score.
pub fn rows_in(scoreboard: &Value) -> Vec<String> {
    let row = |row: &Value| {
        let score = &row["score"];
        let parts = [&row["rank"], &row["team_id"], &score["score"], &score["num_solved"], &score["total_time"]];
        Vec::from_iter(parts.iter().filter(|it| !it.is_null()).map(|it| it.to_string().replace('"', ""))).join(" ")
    };
    scoreboard["rows"].as_array().unwrap().iter().map(row).collect()
}

fn event(kind: &str, data: Value) -> String {
    format!("{}\n", json!({ "type": kind, "id": data["id"], "data": data }))
}

/// Each try is a team, a problem, a time and a verdict. It has six lines before those, and two for each.
fn feed(tries: &[&str]) -> String {
    let contest = json!({ "id": "c", "name": "Cup", "duration": "5:00:00", "scoreboard_freeze_duration": "1:00:00", "penalty_time": "0:20:00" });
    let mut feed = event("contest", contest);
    feed += &event(
        "problems",
        json!([{ "id": "p", "label": "A", "ordinal": 0 }, { "id": "q", "label": "B", "ordinal": 1 }]),
    );
    for (id, name) in [("x", "Zed"), ("y", "Élan\u{1b}[2J"), ("z", "ants")] {
        feed += &event("teams", json!({ "id": id, "name": name }));
    }
    feed += &event("state", json!({ "started": "2025-01-01T10:00:00+01", "ended": "2025-01-01T15:00:00+01" }));
    for (id, one) in tries.iter().enumerate() {
        let [team, problem, time, verdict] = one.split(' ').collect::<Vec<_>>()[..] else { panic!("{one}") };
        let id = id.to_string();
        feed +=
            &event("submissions", json!({ "id": id, "team_id": team, "problem_id": problem, "contest_time": time }));
        feed += &event("judgements", json!({ "id": id, "submission_id": id, "judgement_type_id": verdict }));
    }
    feed
}

fn rank(feed: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    Desk::new().write("feed", feed).run(&[&["scoreboard", "feed"], flags].concat())
}

#[track_caller]
fn rows(feed: impl AsRef<[u8]>, flags: &[&str]) -> Vec<String> {
    rows_in(&rank(feed, &[flags, &["--json"]].concat()).expect(0, "").json())
}

#[test]
fn minutes_are_rounded_down_and_only_rejections_before_a_solve_cost() {
    let tries = [
        "x p 0:30:59.999 AC",
        "x p 0:05:00 CE",
        "x p 0:06:00 TLE",
        "x p 0:40:00 WA",
        "x q 0:50:00 WA",
        "y q 5:00:00 AC",
        "z q -0:00:01 AC",
    ];
    assert_eq!(rows(feed(&tries), &[]), ["1 x 1 0:50:00", "2 z 0 0:00:00", "2 y 0 0:00:00"]);
    let cells = json!([
        { "problem_id": "p", "num_judged": 2, "num_pending": 0, "solved": true, "time": "0:30:00", "first_to_solve": true },
        { "problem_id": "q", "num_judged": 1, "num_pending": 0, "solved": false },
    ]);
    assert_eq!(rank(feed(&tries), &["--json"]).json()["rows"][0]["problems"], cells);
    assert!(!rank(feed(&tries), &[]).expect(0, "2/30*").stdout.contains('\u{1b}'));
}

#[test]
fn a_tie_goes_to_the_earlier_last_solve_by_the_minute() {
    let tries =
        ["x p 0:10:00 AC", "x q 0:30:01 AC", "y p 0:19:00 AC", "y q 0:21:00 AC", "z p 0:10:30 AC", "z q 0:30:59 AC"];
    assert_eq!(rows(feed(&tries), &[]), ["1 y 2 0:40:00", "2 z 2 0:40:00", "2 x 2 0:40:00"]);
}

#[test]
fn the_public_gets_frozen_results_only_after_the_thaw() {
    let frozen = feed(&["x p 3:59:59.999 AC", "y p 4:00:00 AC", "y q 4:10:00 AC", "y q 4:20:00 WA"]);
    let thawed = frozen.clone()
        + &event("state", json!({ "ended": "2025-01-01T15:00:00+01", "thawed": "2025-01-01T16:00:00+01" }));
    assert_eq!([&rows(&frozen, &[])[0], &rows(&thawed, &["--public"])[0]], ["1 y 2 8:10:00"; 2]);
    assert_eq!([&rows(&frozen, &["--public"])[0], &rows(&thawed, &["--frozen"])[0]], ["1 x 1 3:59:00"; 2]);
    // If the try after the solve did not count as pending, that would tell of the solve.
    assert_eq!(rank(&frozen, &["--public", "--json"]).json()["rows"][2]["problems"][1]["num_pending"], 2);
}

#[test]
fn rejudgings_deletions_and_hidden_teams_count_as_they_last_stand() {
    let mut feed = feed(&["x p 0:10:00 AC", "y p 0:20:00 WA", "y p 0:25:00 WA", "z p 0:30:00 AC", "x q 0:40:00 JE"]);
    feed +=
        &event("judgements", json!({ "id": "0", "submission_id": "0", "judgement_type_id": "AC", "current": false }));
    feed += &event("judgements", json!({ "id": "7", "submission_id": "0", "judgement_type_id": "WA" }));
    feed += &event("judgements", json!({ "id": "8", "submission_id": "2", "judgement_type_id": "AC" }));
    feed += &event("judgements", json!({ "id": "9", "submission_id": "2" }));
    feed += "{\"type\": \"submissions\", \"id\": \"1\", \"data\": null}\n{\"type\": \"weather\"}\n";
    feed += &event("teams", json!({ "id": "z", "name": "Jury", "hidden": true }));
    assert_eq!(rows(&feed, &[]), ["1 y 1 0:25:00", "2 x 0 0:00:00"]);
    rank(&feed, &[]).expect(0, "lacks 1 verdict");
}

#[test]
fn an_older_feed_and_one_that_windows_has_saved_give_the_same() {
    let clean = feed(&["x p 0:10:00 WA", "x p 0:11:00 AC", "y p 0:05:00 AC"]).replace("0:20:00", "0:15:00");
    let expected = ["1 y 1 0:05:00", "2 x 1 0:26:00", "3 z 0 0:00:00"];
    let older = clean
        .replace("\"0:15:00\"", "15")
        .replace("\"contest\"", "\"contests\"")
        .replace("{\"data\"", "{\"op\":\"create\",\"data\"");
    let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n"));
    let wide = Vec::from_iter(saved.encode_utf16().flat_map(u16::to_le_bytes));
    for feed in [clean.as_bytes(), older.as_bytes(), saved.as_bytes(), &wide, clean.trim_end().as_bytes()] {
        assert_eq!(rows(feed, &[]), expected);
    }
    let deletion = r#"{"type": "submissions", "id": "99", "op": "delete", "data": {"id": "2"}}"#;
    assert_eq!(rows(older + deletion, &[])[0], "1 x 1 0:26:00");
}

#[test]
fn a_feed_that_is_cut_short_or_malformed_gets_a_message_with_its_line() {
    let whole = feed(&["x p 0:10:00 AC"]);
    for (feed, message) in [
        (whole[..whole.len() - 9].to_owned(), "line 8: it is cut short"),
        (whole.replace("\"0:10:00\"", "\"ten\""), "line 7: this `submissions` event is wrong: ten is no length"),
        (whole.replace("\"team_id\":\"x\"", "\"team_id\":\"w\""), "line 7: this submission names `w`"),
        (whole.replace("\"AC\"", "\"OK\""), "line 8: this judgement is `OK`"),
        (
            whole.replace("\"penalty_time\"", "\"scoreboard_type\":\"score\",\"x\""),
            "line 8: this judgement has no `score`",
        ),
        (format!("{whole}\n<html>"), "line 10: it is not JSON"),
        (format!("{whole}[1]"), "line 9: it is no event"),
        (format!("{whole}{}", "[".repeat(100_000)), "line 9: it is not JSON"),
        (whole.split_once('\n').unwrap().1.to_owned(), "line 7: the feed stops here, and has had no `contest`"),
        (format!("[\n{whole}]"), "line 1: this starts a JSON list"),
        (String::new(), "line 1: "),
    ] {
        assert_eq!(rank(feed, &["--json"]).expect(2, message).stdout, "");
    }
    rank(whole.replace("\"ended\"", "\"x\""), &[])
        .expect(0, "line 8: the feed stops here, before the contest has ended");
    Desk::new().run(&["scoreboard", "nowhere"]).expect(2, "cannot read nowhere");
}
