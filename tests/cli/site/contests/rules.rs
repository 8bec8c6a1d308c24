//! Scoring, the clock, and the jury's say.

use super::*;
use crate::site::class::each;
use nix::sys::signal::Signal;

#[test]
fn a_contest_runs_from_its_start_to_final_results_by_the_icpcs_rules() {
    TestSite::on_both(cup, |site| {
        let [adas, bytes, coders] = [1, 2, 3].map(|number| site.team(number));
        assert_says(&adas.offer("walrus", RIGHT).expect(403)["message"], "has not started");
        site.step("start");
        site.go_to_minute(10);
        assert_eq!([adas.tries("walrus", BROKEN), adas.tries("walrus", WRONG)], ["CE", "WA"]);
        assert_eq!(
            [adas.tries("walrus", RIGHT), adas.tries("walrus", WRONG), adas.tries("zebra", WRONG)],
            ["AC", "WA", "WA"]
        );
        site.go_to_minute(30);
        assert_eq!([bytes.tries("walrus", RIGHT), coders.tries("zebra", RIGHT)], ["AC", "AC"]);
        // All three have 30 minutes, and the earlier last solve wins.
        let before_the_freeze = ["1 1 1 0:30:00", "2 2 1 0:30:00", "2 3 1 0:30:00"];
        assert_eq!(site.stranger().board(), before_the_freeze);

        site.go_to_minute(299);
        assert_eq!(coders.tries("walrus", RIGHT), "AC");
        site.go_to_minute(300);
        assert_says(&bytes.offer("zebra", RIGHT).expect(403)["message"], "has ended");
        let practice = bytes.upload("POST /contests/cup/problems/B", &[], &[("a.c", WRONG)]).location();
        eventually("the practice is judged", || bytes.page(&practice).contains(SECRET_CASE).then_some(()));
        assert!(!bytes.page(&practice).contains(SECRET));
        let at_the_end = ["1 3 2 5:29:00", "2 1 1 0:30:00", "3 2 1 0:30:00"];
        assert_eq!(site.organiser().board(), at_the_end);
        assert_eq!(coders.board(), before_the_freeze);
        assert_eq!(site.stranger().awards()["winner"], json!(["1"]));

        site.step("finalize");
        assert!(site.stranger().clics("/state")["end_of_updates"].is_null());
        site.step("thaw");
        assert_eq!(site.stranger().board(), at_the_end);
        let awards = json!({
            "winner": ["3"], "group-winner-North": ["1"], "group-winner-South": ["3"],
            "first-to-solve-walrus": ["1"], "first-to-solve-zebra": ["3"],
        });
        assert_eq!([site.stranger().awards(), site.organiser().awards()], [awards.clone(), awards]);
        assert_eq!(site.organiser().post("/teams/3", "step=out&reason=Late").status, 409);
        let rejudging = site.organiser().within("cup").call("POST /problems/walrus/rejudge", Value::Null);
        assert_says(&rejudging.expect(403)["error"], "results are final");

        // The feed now ends by itself, and ranks as the site does.
        let feed = site.stranger().ask("GET /event-feed", Value::Null).text();
        assert!(feed.lines().last().unwrap().contains(r#""end_of_updates":"2"#));
        let ranked = site.desk.write("feed", feed).run(&["scoreboard", "feed", "--json"]).expect(0, "");
        assert_eq!((&ranked.json()["rows"], &*ranked.stderr), (&site.stranger().clics("/scoreboard")["rows"], ""));
    });
}

#[test]
fn with_scores_each_subtask_counts_with_its_best_and_ties_stay() {
    let desk = cup();
    desk.write("cup/contest.yaml", "name: Cup\nduration: 3h\nscoreboard_type: score\n");
    desk.write_all(
        "cup/parts",
        &[
            ("problem.yaml", &format!("{CURRENT}type: scoring\n")),
            ("statement/problem.en.md", "Add."),
            ("data/secret/small/test_group.yaml", "max_score: 30\n"),
            ("data/secret/small/1.in", "1 2\n"),
            ("data/secret/small/1.ans", "3\n"),
            ("data/secret/large/test_group.yaml", "max_score: 70\n"),
            ("data/secret/large/1.in", "20 22\n"),
            ("data/secret/large/1.ans", "42\n"),
        ],
    );
    let site = TestSite::on_sqlite(desk);
    site.step("start");
    let [adas, bytes, coders] = [1, 2, 3].map(|number| site.team(number));
    let only_large = WRONG.replace('3', "42");
    let score = |team: &User, problem, source: &str| team.judgement_of(&team.hands_in(problem, source))["score"].take();
    assert_eq!([score(&adas, "parts", WRONG), score(&coders, "parts", &only_large)], [30, 70]);
    assert_eq!(
        [score(&coders, "parts", BROKEN), score(&coders, "zebra", WRONG), score(&bytes, "zebra", RIGHT)],
        [0, 0, 100]
    );
    site.go_to_minute(50);
    let last = adas.hands_in("parts", &only_large);
    assert_eq!(adas.judgement_of(&last)["score"], 70);
    let expected = ["1 2 100", "1 1 100", "3 3 70"];
    assert_eq!(site.stranger().board(), expected);
    let page = adas.reads(&format!("/submissions/{last}"));
    assert!(page.contains("70 of 70") && page.contains("0 of 30") && !page.contains("small/1"), "{page}");
    assert_eq!(rows_in(&site.desk.write("feed", adas.feed()).run(&["scoreboard", "feed", "--json"]).json()), expected);
}

#[test]
fn a_rejudging_shows_the_ranks_that_it_would_give_and_changes_none_until_it_is_applied() {
    let desk = cup();
    desk.write("cup/walrus/data/secret/sneaky.ans", "3\n");
    let site = TestSite::on_sqlite(desk);
    site.step("start");
    assert_eq!([site.team(1).tries("walrus", WRONG), site.team(2).tries("walrus", RIGHT)], ["AC", "WA"]);
    let jury = site.organiser();
    let mended = [("1.in", &*format!("{SECRET}\n")), ("1.ans", "987777\n")];
    jury.within("cup").put_zip("walrus", &mended).expect(200);
    assert_eq!(jury.clics("/problems/walrus")["time_limit"], 1);
    site.step("end");
    assert!(jury.post("/jury/steps/finalize", "").text().contains("Rejudge it first"));
    assert!(jury.reads("/jury").contains("Changed: rejudge it"));
    let preview = jury.within("cup").browse("POST /problems/walrus/rejudge", &[], "").location();
    let page =
        eventually("the preview is whole", || Some(jury.page(&preview)).filter(|it| it.contains("On the scoreboard")));
    assert!(page.contains("2 → 1") && page.contains("1 → 2"), "{page}");
    assert_eq!(site.stranger().awards()["first-to-solve-walrus"], json!(["1"]));
    let id = &jury.within("cup").get("/problems/walrus/rejudgings")["id"];
    jury.browse(&format!("POST {preview}/{id}"), &[], "").location();
    eventually("the award has moved", || {
        (site.stranger().awards()["first-to-solve-walrus"] == json!(["2"])).then_some(())
    });
    let judgements = site.stranger().clics("/judgements?submission_id=1");
    assert_eq!(
        [each(&judgements, "/judgement_type_id"), each(&judgements, "/current")],
        [json!(["AC", "WA"]), json!([false, true])]
    );
}

#[test]
fn a_judge_error_is_pending_and_keeps_the_results_from_being_final() {
    let desk = cup();
    // The reference fails its own test, so no program may be blamed for failing it.
    desk.write_all("cup/walrus", &[("submissions/accepted/a.c", RIGHT), ("data/secret/sneaky.ans", "5\n")]);
    let site = TestSite::on_sqlite(desk);
    site.step("start");
    assert_eq!(site.team(1).tries("walrus", RIGHT), "JE");
    let cell = &site.stranger().clics("/scoreboard")["rows"][1]["problems"][0];
    assert_eq!([&cell["num_judged"], &cell["num_pending"]], [0, 1]);
    assert!(!site.team(1).reads("/submissions/1").contains("987777"));
    let page = site.organiser().reads("/jury");
    assert!(page.contains("Judge errors") && page.contains("Faulty"));
    site.step("end");
    assert!(site.organiser().post("/jury/steps/finalize", "").text().contains("A judge error could still change"));
}

#[test]
fn a_disqualified_team_leaves_the_board_and_the_awards_until_it_is_let_back() {
    let site = TestSite::of_cup();
    let [adas, bytes] = [1, 2].map(|number| site.team(number));
    assert_eq!([adas.tries("walrus", RIGHT), bytes.tries("walrus", RIGHT)], ["AC", "AC"]);
    site.organiser().post("/teams/1", "step=out&reason=A+phone").location();
    assert_eq!(each(&site.stranger().clics("/scoreboard")["rows"], "/team_id"), json!(["2", "3"]));
    assert_eq!(site.stranger().awards()["first-to-solve-walrus"], json!(["2"]));
    adas.offer("zebra", RIGHT).expect(403);
    assert!(site.organiser().within("cup").page("/log").contains("Adas is disqualified: A phone"));
    assert!(!site.stranger().feed().contains("phone"));
    site.organiser().post("/teams/1", "reason=It+was+a+calculator").location();
    assert_eq!(site.stranger().awards()["first-to-solve-walrus"], json!(["1"]));
}

#[test]
fn the_clock_can_be_changed_but_not_its_past() {
    let site = TestSite::of_cup();
    let jury = site.organiser();
    let lengths =
        || ["duration", "scoreboard_freeze_duration"].map(|it| jury.clics("/")[it].as_str().unwrap().to_owned());
    site.go_to_minute(100);
    for (form, why) in [
        ("duration=1:00&freeze=0:00", "That end has passed"),
        ("duration=5:00&freeze=4:00", "would have begun already"),
        ("duration=five&freeze=1:00", "as in 1:30:00"),
        ("start=2099-01-01T10:00&zone=UTC", "cannot be moved"),
    ] {
        assert!(jury.post("/jury/times", form).text().contains(why), "{form}");
    }
    assert!(jury.post("/jury/steps/thaw", "").text().contains("only after the end"));
    site.go_to_minute(250);
    assert_eq!(site.team(1).tries("walrus", RIGHT), "AC");
    // A longer contest must not thaw what is frozen.
    jury.post("/jury/times", "duration=6:00&freeze=0:30").location();
    assert_eq!(lengths(), ["6:00:00", "2:00:00"]);
    site.step("end");
    assert!(lengths()[0].starts_with("4:10:") && lengths()[1].starts_with("0:10:"));
    assert_eq!(site.stranger().clics("/judgements"), json!([]));
}

#[test]
fn a_server_that_is_killed_comes_back_with_every_submission_its_time_and_the_same_feed() {
    TestSite::on_both(cup, |site| {
        site.step("start");
        site.go_to_minute(20);
        assert_eq!(site.team(1).tries("walrus", WRONG), "WA");
        site.team(1).ask("POST /clarifications", json!({ "text": "Why?" })).expect(200);
        site.go_to_minute(250);
        let slow = crate::site::sleeper(100);
        let bytes = site.team(2);
        let receipts = Vec::from_iter((0..6).map(|_| bytes.offer("zebra", &slow).expect(200)));
        let readers = |site: &TestSite| [site.stranger(), site.team(2), site.teacher()];
        let before = readers(site).map(|reader| reader.feed());
        site.stop(Signal::SIGKILL);
        site.set_clock_ahead(Duration::from_secs(400 * 60));
        site.start();

        let bytes = site.team(2);
        for receipt in receipts {
            let id = receipt["id"].as_str().unwrap();
            assert_eq!(bytes.judgement_of(id)["judgement_type_id"], "AC");
            assert_eq!(bytes.clics(&format!("/submissions/{id}")), receipt);
        }
        for (reader, before) in readers(site).iter().zip(before) {
            let after = reader.feed();
            let resumed = format!("GET /event-feed?stream=false&since_token={}", before.lines().count());
            assert_eq!(after.strip_prefix(&before), Some(&*reader.ask(&resumed, Value::Null).text()));
        }
        assert_eq!(site.teacher().board()[0], "1 2 1 4:10:00");
    });
}

#[test]
fn two_servers_of_one_database_write_one_feed() {
    let site = TestSite::on_postgres(cup());
    let _worker = site.worker("worker");
    let other = crate::site::harness::Server::start(&site.desk, &["--database", &site.database().url]);
    site.step("start");
    let teams = [site.team(1), other.sign_in("team2", PASSWORD)];
    eventually("the other has heard", || other.stranger().clics("/state")["started"].as_str().map(drop));
    std::thread::scope(|scope| {
        for team in &teams {
            scope.spawn(|| (0..5).for_each(|_| assert_eq!(team.tries("walrus", WRONG), "WA")));
        }
    });
    let is_same = || Some(other.stranger().feed()).filter(|feed| *feed == site.stranger().feed());
    let feed = eventually("both have the same feed", is_same);
    assert_eq!([r#""type":"submissions""#, r#""type":"judgements""#].map(|kind| feed.matches(kind).count()), [10, 10]);
}
