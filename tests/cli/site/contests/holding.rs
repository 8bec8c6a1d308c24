//! From a folder, as organisers and their tools write one, to a contest.

use super::*;
use crate::site::class::each;
use nix::sys::signal::Signal;
use std::{fs, os::unix::fs::PermissionsExt};

#[test]
fn teams_get_passwords_to_print_once_and_later_ones_get_theirs() {
    let desk = cup();
    desk.write("cup/teams.csv", "\u{feff}Spring Cup;\r\n\r\nTEAM NAME;School\r\n=Adas;Åbo\r\n;\r\n<i>Bytes;Bonn\r\n");
    let mut site = TestSite::on_sqlite(desk);
    let sign_in_all = |site: &TestSite, file: &str| {
        let slips = site.desk.read(&format!("home/passwords/{file}.csv"));
        let account = |row: &str| {
            let cells = Vec::from_iter(row.split(','));
            assert!(site.desk.read(&format!("home/passwords/{file}.html")).contains(cells[2]) && !row.starts_with('='));
            site.sign_in(cells[1], cells[2]).clics("/account")["name"].take()
        };
        Vec::from_iter(slips.lines().skip(1).map(account))
    };
    assert_eq!(sign_in_all(&site, "cup-1"), ["=Adas", "<i>Bytes"]);
    assert!(!site.desk.read("home/passwords/cup-1.html").contains("<i>"));
    assert_eq!(fs::metadata(site.desk.path("home/passwords/cup-1.csv")).unwrap().permissions().mode() & 0o077, 0);

    site.stop(Signal::SIGTERM);
    site.desk.write("cup/teams.csv", "Team,School\nLate,Lund\n=Adas,Åbo\n<i>Bytes,Bonn\n");
    site.start();
    assert_eq!(sign_in_all(&site, "cup-1"), ["=Adas", "<i>Bytes"]);
    assert_eq!(sign_in_all(&site, "cup-2"), ["Late"]);
}

#[test]
fn an_organization_is_one_whatever_its_letter_case_and_its_unicode_form() {
    let desk = cup();
    desk.write("cup/teams.csv", "Team,School\nAdas,Åbo\nBytes,A\u{30a}bo\nCoders,åbo\n");
    let site = TestSite::on_sqlite(desk);
    assert_eq!(each(&site.stranger().clics("/organizations"), "/name"), json!(["Åbo"]));
}

#[test]
fn a_package_of_the_specification_or_of_bapctools_is_taken_and_its_old_date_is_not() {
    let desk = cup();
    fs::remove_file(desk.path("cup/teams.csv")).unwrap();
    desk.write_all(
        "cup",
        &[
            ("contest.yaml", "short-name: Cup\nname: {nl: Beker, en: The Cup}\nstart-time: 2014-06-25T10:00:00+01\nduration: 5:00:00.000\nscoreboard-freeze-length: 0:30:00\npenalty-time: 10\nlicense: cc by-sa\n"),
            ("problems.yaml", "- {id: zebra, label: Z, rgb: '#00f', time_limit: 2.5}\n"),
            ("teams.json", r#"[{"id": "t7", "name": "Adas", "organization_id": "i1", "group_ids": ["3"]},
                {"id": "8", "name": "Testers", "group_ids": ["1"], "password": "correct horse"}]"#),
            ("organizations.json", r#"[{"id": "i1", "name": "Lund"}]"#),
            ("groups.json", r#"[{"id": "3", "name": "Students"}, {"id": "1", "name": "System", "hidden": true}]"#),
            ("accounts.yaml", "- {id: a, username: ada, password: correct horse, type: team, team_id: t7}\n"),
        ],
    );
    let site = TestSite::on_sqlite(desk);
    assert!(site.log().contains("date has passed") && site.log().contains("walrus is not in the list"));
    let adas = site.sign_in("ada", PASSWORD);
    assert_eq!(adas.clics("/problems"), json!([]));
    let contest = adas.clics("/");
    assert_eq!(
        [&contest["name"], &contest["scoreboard_freeze_duration"], &contest["penalty_time"]],
        ["The Cup", "0:30:00", "0:10:00"]
    );
    assert!(adas.reads("/scoreboard").contains("Lund") && adas.reads("/scoreboard").contains("Students"));
    site.step("start");
    assert_eq!(each(&adas.clics("/problems"), "/label"), json!(["Z"]));
    assert_eq!([site.team(8).tries("zebra", RIGHT), adas.tries("zebra", RIGHT)], ["AC", "AC"]);
    assert!(site.team(8).reads("").contains(">Solved<"), "a team without a rank sees what it has solved");
    assert_eq!(adas.awards(), json!({ "winner": ["t7"], "group-winner-3": ["t7"], "first-to-solve-zebra": ["t7"] }));
    assert_eq!(site.organiser().get("/submissions/1")["judgement"]["limits"]["seconds"], 2.5);
}

#[test]
fn the_folder_counts_until_the_start_and_only_where_it_has_changed() {
    let mut site = TestSite::on_sqlite(cup());
    let restart = |site: &mut TestSite, settings: &str| {
        site.stop(Signal::SIGTERM);
        site.desk.write("cup/contest.yaml", settings);
        site.start();
        site.stranger().clics("/")["duration"].take()
    };
    site.organiser().post("/jury/times", "duration=4:00&freeze=1:00").location();
    assert_eq!(restart(&mut site, SETTINGS), "4:00:00");
    assert_eq!(restart(&mut site, "duration: 3:00:00\nproblems: [zebra]"), "3:00:00");
    site.step("start");
    assert_eq!(restart(&mut site, SETTINGS), "3:00:00");
    assert!(site.log().contains("the contest has started"));
    assert_eq!(each(&site.stranger().clics("/problems"), "/id"), json!(["zebra"]));
    assert_eq!(site.stranger().browse("GET /contests/cup/files/walrus/tool.txt", &[], "").status, 404);
    site.organiser().post("/jury/problems/walrus", "step=in").location();
    assert_eq!(each(&site.stranger().clics("/problems"), "/label"), json!(["A", "B"]));
}

impl TestSite {
    fn restart_with(&mut self, files: &[(&str, &str)], flags: &[&str]) {
        self.stop(Signal::SIGTERM);
        self.desk.write_all("cup", files);
        self.start_with(flags);
    }
}

#[test]
fn no_restart_starts_a_contest_that_is_held_or_puts_its_start_off() {
    let soon = format!("{SETTINGS}start_time: {}\n", jiff::Timestamp::now() + Duration::from_secs(600));
    let desk = cup();
    desk.write("cup/contest.yaml", &soon);
    let mut site = TestSite::on_sqlite(desk);
    site.step("hold");
    site.set_clock_ahead(Duration::from_secs(2400));
    let start = |site: &TestSite| site.stranger().clics("/")["start_time"].take();
    let just_now = format!("{SETTINGS}start_time: {}\n", jiff::Timestamp::now());
    for settings in [soon.replace("Spring", "Summer"), just_now] {
        site.restart_with(&[("contest.yaml", &settings)], &[]);
        assert_eq!([start(&site), site.stranger().clics("/problems")], [Value::Null, json!([])]);
    }
    site.restart_with(&[], &["--start=10m"]);
    let first = start(&site);
    site.restart_with(&[], &["--start=10m"]);
    assert!(first.is_string() && start(&site) == first);
}

#[test]
fn another_contest_under_the_same_id_lets_none_of_its_problems_out() {
    let mut site = TestSite::of_cup();
    let next =
        [("walrus/problem_statement/problem.md", "Next week's."), ("problems.yaml", "[{id: walrus, time_limit: 9}]")];
    site.restart_with(&next, &[]);
    assert!(site.stranger().reads("/problems/A").contains("stripes"));
    assert_eq!(site.stranger().clics("/problems/walrus")["time_limit"], 1);
    assert!(site.log().contains("give a new contest another `id`"));
}

#[test]
fn the_list_of_teams_counts_where_it_has_changed_and_never_keeps_the_server_from_starting() {
    let mut site = TestSite::on_sqlite(cup());
    let names = |site: &TestSite| each(&site.stranger().clics("/teams"), "/name");
    site.organiser().post("/teams", "list=ID,Team%0A2,Polite").location();
    assert_eq!(site.stranger().clics("/teams/2")["group_ids"], json!(["South"]));
    site.restart_with(&[("teams.csv", &TEAMS.replace("Coders", "Coderz"))], &[]);
    assert_eq!(names(&site), json!(["Adas", "Polite", "Coderz"]));
    site.team(3).ask("GET /account", Value::Null).expect(404);
    site.step("start");
    site.restart_with(&[("teams.csv", "Team\nLate")], &[]);
    assert_eq!(names(&site), json!(["Adas", "Polite", "Late", "Coderz"]));
    site.step("end");
    site.step("finalize");
    site.restart_with(&[("teams.csv", "ID,Team\n1,Other")], &[]);
    assert_eq!(names(&site)[0], "Adas");
}

#[test]
fn a_team_keeps_its_account_after_a_rehearsal_and_takes_nobody_elses() {
    let mut site = TestSite::on_sqlite(cup());
    site.stop(Signal::SIGTERM);
    site.desk.write("cup/contest.yaml", "id: final\nduration: 5:00:00");
    site.desk.write("cup/teams.csv", "Team,Username,Password\nAdas,,\nOthers,,\nTeacher,teacher,a stolen password\n");
    site.start();
    let account = site.team(1).send_json("GET /api/contests/final/account", "").expect(200);
    assert_eq!(account["name"], "Adas");
    site.team(2).send_json("GET /api/contests/final/account", "").expect(404);
    assert!(site.desk.read("home/passwords/final-1.csv").contains("Others,final-team2,"));
    site.stranger().call("POST /session", json!({ "login": "teacher", "password": "a stolen password" })).expect(401);
    assert!(site.log().contains("teacher to final-teacher"));
}

#[test]
fn a_folder_that_cannot_be_used_is_refused_with_its_cause() {
    for (file, content, why) in [
        ("contest.yaml", "name: Cup", "needs a line such as `duration"),
        ("contest.yaml", "duration: 300", "as in 1:30:00"),
        ("contest.yaml", "duration: [5", "contest.yaml cannot be read"),
        (
            "contest.yaml",
            "duration: 5:00\nscoreboard_freze_duration: 1:00",
            "did you mean `scoreboard_freeze_duration`",
        ),
        ("contest.yaml", "duration: 1:00\nscoreboard_freeze_duration: 2:00", "longer than the contest"),
        ("contest.yaml", "duration: 5:00\nstart_time: 2099-01-01 10:00", "no time with an offset"),
        ("contest.yaml", "duration: 5:00\nscoreboard_type: golf", "`pass-fail` or `score`"),
        ("contest.yaml", "id: main\nduration: 5:00", "called main already"),
        ("contest.yaml", "id: nordic-collegiate-programming-contest-final\nduration: 5:00", "at most 36 letters"),
        ("teams.csv", "Adas\nName\nBytes", "lines above the heading"),
        ("teams.csv", "Team,User\nAdas,a:b", "has a colon"),
        ("problems.yaml", "- id: yak", "no problem package called `yak`"),
        ("problems.yaml", "[{id: walrus, label: A}, {id: zebra, label: a}]", "two problems have the label"),
        ("teams.csv", "Team\nAdas\nadas", "team 2 (adas) stands twice"),
        ("teams.csv", "Adas,Lund\nBytes,Bonn", "has no header"),
        ("teams.csv", "Team,Password\nAdas,short", "The password of Adas needs"),
        ("teams.txt", "Adas", "keep one of them"),
        ("zebra/problem.yaml", "limits: [", "The problem zebra cannot be used"),
    ] {
        let desk = cup();
        desk.write(&format!("cup/{file}"), content).run(&["contest", "cup", "--listen=127.0.0.1:0"]).expect(2, why);
    }
    Desk::with_sum().run(&["contest", "sum"]).expect(2, "has no contest.yaml");
}
