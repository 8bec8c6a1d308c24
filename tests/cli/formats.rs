//! What each release stored, in `tests/cases/formats`, still opens whole. Those files are never written again.

use crate::{
    postgres::Postgres,
    site::harness::{Server, TestSite},
    support::*,
};
use assize_judge::Judgement;
use serde_json::{Value, json};
use std::process::Command;

/// A copy, with the state folder as its `home`.
fn stored_by(release: &str) -> Desk {
    let desk = Desk::new();
    desk.copy(&format!("formats/{release}"), "");
    desk
}

#[test]
fn a_verdict_file_and_its_history_entry_keep_every_field() {
    let desk = stored_by("0.1");
    let written: Value = serde_json::from_str(&desk.read("verdict.json")).unwrap();
    let reread = serde_json::to_value(serde_json::from_value::<Judgement>(written.clone()).unwrap()).unwrap();
    let shown = desk.run(&["show", "1", "--json"]).expect(0, "").json();
    for (name, value) in written.as_object().unwrap() {
        assert_eq!((&reread[name], &shown[name]), (value, value), "{name}");
    }
    desk.run(&["show", "1"]).expect(0, "n * n % 9000");
}

#[test]
fn a_configuration_gives_the_same_verdict() {
    let desk = stored_by("0.1");
    let written: Value = serde_json::from_str(&desk.read("verdict.json")).unwrap();
    let again = desk.run(&["submit", "course/squares", "mine.c", "--seed=7", "--json"]).json();
    ["verdict", "limits"].iter().for_each(|name| assert_eq!(again[name], written[name], "{name}"));
    for name in ["case", "line", "input", "query", "expected", "got", "diff"] {
        assert_eq!(again["failure"][name], written["failure"][name], "{name}");
    }
    desk.run(&["submit", "course/squares", "course/squares/square.c", "--exhaustive"]).expect(0, "Accepted");
}

#[test]
fn an_input_that_failed_under_an_earlier_release_is_tried_again() {
    let desk = stored_by("0.1");
    let as_drawn = "UPDATE judgements SET document = replace(document, 'edges/1', 'drawn/1')";
    assert!(Command::new("sqlite3").arg(desk.path("home/assize.sqlite")).arg(as_drawn).status().unwrap().success());
    let failure = &desk.run(&["submit", "course/squares", "mine.c", "--json"]).json()["failure"];
    assert_eq!((&failure["case"], &failure["input"]), (&json!("earlier/1"), &json!("1\n95\n")));
}

fn assert_site_is_whole(desk: &Desk, server: &Server) {
    let ada = server.sign_in("ada", "correct horse");
    let submission = ada.get("/submissions/1");
    assert_eq!(
        (&submission["files"]["mine.c"], &submission["judgement"]["failure"]["input"]),
        (&json!(desk.read("mine.c")), &json!("1\n95\n"))
    );
    assert_eq!(submission["max_score"], submission["judgement"]["max_score"]);
    assert_eq!(server.teacher().get("/standings")["items"][0]["total"], submission["score"]);
    assert_eq!(ada.get("/generations/1")["results"][0]["cases"][0]["id"], "R-D-P-001");
}

#[test]
fn a_sites_sqlite_file_keeps_its_passwords_submissions_and_generated_tests() {
    let desk = stored_by("0.1");
    assert_site_is_whole(&desk, &Server::start(&desk, &[]));
}

#[test]
fn a_sites_postgresql_database_keeps_them_too_and_its_waiting_job_is_run() {
    let desk = stored_by("0.1");
    let postgres = Postgres::new();
    postgres.restore(&desk.path("site.postgres.dump"));
    let server = Server::start(&desk, &["--database", &postgres.url]);
    assert_site_is_whole(&desk, &server);
    let _worker = TestSite::worker_of(&desk, &postgres, "worker");
    assert_verdict(&server.teacher().when(2, "done")["judgement"], "AC");
}

#[test]
fn a_submission_that_was_running_in_a_sqlite_file_gets_its_verdict() {
    let desk = stored_by("0.1");
    let cut_short = "UPDATE submissions SET status = 'running', verdict = NULL, score = NULL; DELETE FROM results";
    assert!(Command::new("sqlite3").arg(desk.path("home/site.sqlite")).arg(cut_short).status().unwrap().success());
    assert_verdict(&Server::start(&desk, &[]).teacher().when(1, "done")["judgement"], "WA");
}

#[test]
fn a_folder_of_grades_is_taken_up_with_its_seed_and_its_grades() {
    let desk = stored_by("0.1");
    desk.edit("class/bobbaker_102_9002_mine.c", " % 9000", "");
    let grade = ["grade", "course/squares", "class", "--out=grades", "--points=10", "--roster=roster.csv", "--json"];
    let again = desk.run(&grade).expect(0, "");
    assert_eq!(again.scores(), json!({ "Baker, Bob": 10, "Cole, Cy": 0, "Lovelace, Ada": 10 }));
    let document = again.json();
    assert_eq!(document["seed"], 7);
    assert_eq!(document["moved"].as_array().unwrap().len(), 1, "{document:#}");
    assert_says(&document["moved"], "6.67");
}

#[test]
fn a_newer_releases_database_is_refused_and_a_damaged_cache_passed_over() {
    let desk = stored_by("0.1");
    let later = "INSERT INTO _sqlx_migrations VALUES (9999, 'later', CURRENT_TIMESTAMP, 1, x'00', 1)";
    assert!(Command::new("sqlite3").arg(desk.path("home/assize.sqlite")).arg(later).status().unwrap().success());
    desk.run(&["history"]).expect(2, "a newer Assize has written to it");
    desk.write("home/cache/outcomes.sqlite", "damaged ".repeat(100));
    desk.run(&["verify", "course/squares"]).expect(0, "earlier results are not used");
}
