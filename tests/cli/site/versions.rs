//! Problems that are uploaded or written, their versions, and rejudging them.

use super::{
    class::{Class, SUMS, each},
    course,
    harness::TestSite,
    user::User,
};
use crate::{hunt::sum_after, support::*};
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpStream,
};

fn with<'a>(more: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    SUMS.iter().filter(|(name, _)| more.iter().all(|(other, _)| other != name)).chain(more).copied().collect()
}

fn previewed(teacher: &User, problem: &str) -> Value {
    teacher.call(&format!("POST /problems/{problem}/rejudge?preview=true"), Value::Null).expect(202);
    let report = || teacher.get(&format!("/problems/{problem}/rejudgings"));
    eventually("all are judged", || Some(report()).filter(|it| it["pending"] == 0))
}

#[test]
fn an_upload_is_usable_at_once_and_outlasts_the_cache_and_a_restart() {
    TestSite::on_both(course, |site| {
        let ada = site.student("ada");
        let wrapped = SUMS.map(|(name, content)| (format!("week 1/Sums/{name}"), content));
        let mut wrapped: Vec<(&str, &str)> = wrapped.iter().map(|(name, content)| (&**name, *content)).collect();
        wrapped.push(("__MACOSX/._sample.in", "litter"));
        assert_eq!(site.teacher().put_zip("new", &wrapped).expect(201), json!({ "name": "new", "version": 1 }));
        assert_eq!(ada.python("new", HALF_PY)["score"], 50.0);
        assert_eq!(site.teacher().put_zip("new", &SUMS).expect(200)["version"], 1);
        assert_eq!(site.teacher().put_zip("new", &SUMS[..3]).expect(200)["version"], 2);
        assert_eq!(ada.python("new", HALF_PY)["score"], 100.0);
        assert_eq!(site.teacher().call("POST /problems/new/versions/1/restore", Value::Null).expect(200)["version"], 3);
        site.teacher().put_zip("slow", &SUMS).expect(200);

        site.stop(Signal::SIGKILL);
        for cached in ["served", "packages"] {
            fs::remove_dir_all(site.desk.path("home/cache").join(cached)).unwrap();
        }
        site.start();
        let teacher = site.teacher();
        assert_eq!(teacher.python("new", HALF_PY)["score"], 50.0);
        assert_eq!(
            each(&teacher.get("/problems/new/versions")["items"], "/origin"),
            json!(["restoring", "upload", "upload"])
        );
        // The folder has not changed, so it does not replace the upload until it does.
        assert_eq!(teacher.get("/problems/slow")["title"], "Sums");
        site.desk.write("course/slow/problem.md", "# Changed\n");
        teacher.call("POST /problems/slow/rejudge", Value::Null).expect(202);
        assert_eq!(teacher.get("/problems/slow")["title"], "Changed");

        teacher.call("DELETE /problems/new", Value::Null).expect(204);
        teacher.call("GET /problems/new", Value::Null).expect(404);
        assert_eq!(teacher.put_zip("new", &SUMS).expect(200)["version"], 3);
    });
}

#[test]
fn a_zip_that_cannot_be_a_problem_is_refused_with_its_cause_and_changes_nothing() {
    let site = TestSite::new();
    let teacher = site.teacher();
    let secret = site.desk.path("course/sum/2.in").to_string_lossy().into_owned();
    let link = format!("-> {secret}");
    let as_reference = format!("reference = '{}'", site.desk.path("course/sum/right.c").display());
    for (files, words) in [
        (vec![("notes.txt", "none")], "there are no test cases"),
        (with(&[("3.in", "1 1")]), "3.in"),
        (with(&[("assize.toml", "tolerance = 'high'")]), "assize.toml: line 1"),
        (with(&[("attachments/a.txt", &link)]), "attachments/a.txt is a link that leaves the problem"),
        (with(&[("up", "-> ..")]), "up is a link that leaves"),
        (with(&[("assize.toml", &as_reference)]), "right.c"),
        (with(&[("../out", "")]), "escapes its folder"),
        (
            vec![
                ("a/1.in", ""),
                ("a/1.ans", ""),
                ("a/problem.md", ""),
                ("b/1.in", ""),
                ("b/1.ans", ""),
                ("b/problem.md", ""),
            ],
            "(a, b)",
        ),
    ] {
        let why = &teacher.put_zip("sum", &files).expect(400)["error"];
        assert_says(why, words);
        assert!(!why.to_string().contains(".drafts"), "{why}");
    }
    assert_says(&teacher.send_json("PUT /api/v1/problems/sum", "no zip").expect(400)["error"], "cannot be unpacked");
    assert_says(&teacher.put_zip("..%2Fsum", &SUMS).expect(400)["error"], "name");
    assert_eq!(teacher.get("/problems/sum")["version"], 1);

    let mut stream = TcpStream::connect(site.address.trim_start_matches("http://")).unwrap();
    let head = format!("host: x\r\nauthorization: Bearer {}\r\ncontent-length: {}", teacher.token, 3u64 << 30);
    write!(stream, "PUT /api/v1/problems/huge HTTP/1.1\r\n{head}\r\n\r\n").unwrap();
    assert!(BufReader::new(stream).lines().next().unwrap().unwrap().contains("413"));
}

#[test]
fn an_upload_is_not_bound_by_the_limit_on_other_requests() {
    let site = TestSite::new();
    let noise: String = (0..400_000u32).map(|it| assize_judge::Digest::of(&it).to_string()[..32].to_owned()).collect();
    let files = with(&[("attachments/noise.txt", &noise)]);
    assert!(super::class::zipped(&files).len() > 5 << 20);
    site.teacher().put_zip("large", &files).expect(201);
    let copy = site.teacher().call("GET /problems/large/versions/1", Value::Null).body;
    assert_eq!(site.teacher().send_json("PUT /api/v1/problems/large", copy).expect(200)["version"], 1);
}

#[test]
fn a_test_that_an_attachment_links_to_stays_secret_after_a_restart() {
    let mut site = TestSite::new();
    site.teacher()
        .put_zip("new", &with(&[("attachments/a.txt", "-> ../secret.in"), ("attachments/b.txt", "open")]))
        .expect(201);
    for _ in 0..2 {
        assert_eq!(site.teacher().get("/problems/new")["attachments"], json!(["b.txt"]));
        site.teacher().call("GET /problems/new/files/a.txt", Value::Null).expect(404);
        site.stop(Signal::SIGTERM);
        site.start();
    }
}

#[test]
fn a_version_whose_reference_fails_gives_no_zero() {
    let site = TestSite::new();
    let class = Class::new(&site);
    let Class { teacher, ada, .. } = &class;
    class.set("lab", "one", json!({}));
    teacher
        .put_zip(
            "one",
            &with(&[("assize.toml", "reference = 'right.py'"), ("right.py", SUM_PY), ("secret.ans", "5\n")]),
        )
        .expect(200);
    let submission = ada.python("one", SUM_PY);
    assert_eq!([&submission["verdict"], &submission["score"]], [&json!("JE"), &Value::Null]);
    assert!(!submission.to_string().contains("987777") && !ada.page("/problems/one").contains("987777"));
    assert_eq!(ada.grades()["grades"][0]["state"], "waiting");
    assert_eq!(teacher.checked("one")["state"], "faulty");
    assert_says(&teacher.get("/problems/one")["fault"], "secret");
}

#[test]
fn the_first_worker_fixes_the_time_limit_for_all() {
    let site = TestSite::on_postgres(course());
    let teacher = site.teacher();
    let package = [
        ("problem.yaml", "name: Sums\n"),
        ("data/secret/1.in", "1 2\n"),
        ("data/secret/1.ans", "3\n"),
        ("submissions/accepted/a.c", SUM_C),
    ];
    teacher.put_zip("new", &package).expect(201);
    assert_eq!(teacher.get("/problems/new")["seconds"], Value::Null);
    let mut first = site.worker("first");
    assert_eq!(teacher.checked("new")["fixed_seconds"], 1.0);
    first.end(Signal::SIGTERM);
    // As if the first had been a slower machine.
    site.database().ask("UPDATE problem_versions SET fixed_seconds = 3 WHERE problem = 'new'");
    let _second = site.worker("second");
    assert_eq!(teacher.judged("new", SUM_C)["judgement"]["limits"]["seconds"], 3.0);
    assert_eq!(teacher.get("/problems/new")["seconds"], 3.0);
}

#[test]
fn a_written_problem_gets_its_answers_from_the_reference_and_can_be_edited() {
    TestSite::on_both(course, |site| {
        let teacher = site.teacher();
        let mut writing = json!({
            "statement": "# Sums\n\nAdd $a$ and $b$.",
            "reference_name": "reference.py",
            "reference": SUM_PY,
            "examples": [{ "input": "1 2" }, { "input": "40 2\r\n", "is_secret": true }, { "input": "no", "is_secret": true }],
            "settings": "[limits]\nseconds = 3\n",
        });
        let write = |writing: &Value| teacher.call("PUT /problems/new/writing", writing.clone());
        assert_says(&write(&writing).expect(400)["error"], "fails on example 3");
        writing["examples"].as_array_mut().unwrap().pop();
        write(&writing).expect(201);
        let problem = teacher.get("/problems/new");
        assert_eq!([&problem["title"], &problem["seconds"]], [&json!("Sums"), &json!(3.0)]);
        assert_eq!(each(&problem["samples"], "/output"), json!(["3\n"]));
        assert_eq!(teacher.python("new", HALF_PY)["score"], 50.0);

        let stored = teacher.get("/problems/new/writing");
        assert_eq!(stored["examples"][1], json!({ "input": "40 2\n", "output": "42\n", "is_secret": true }));
        assert_eq!(write(&stored).expect(200)["version"], 1);
        teacher.call("GET /problems/sum/writing", Value::Null).expect(409);
    });
}

#[test]
fn a_written_problem_does_not_grade_the_wording_of_its_references_prompts() {
    let site = TestSite::new();
    let teacher = site.teacher();
    let reference = "n = int(input('Enter n: '))\nprint('The square is', n * n)";
    let examples = json!([{ "input": "3" }, { "input": "-77", "is_secret": true }]);
    let writing = json!({ "statement": "S", "reference_name": "r.py", "reference": reference, "examples": examples });
    teacher.call("PUT /problems/square/writing", writing).expect(201);
    for (old, new, verdict) in
        [("'Enter n: '", "'Number? '", "AC"), ("'Enter n: '", "", "AC"), ("n * n", "n + n", "WA")]
    {
        assert_eq!(teacher.python("square", &reference.replace(old, new))["verdict"], verdict, "{new}");
    }
}

#[test]
fn a_class_hunt_gives_tests_and_a_rejudging_shows_what_would_move_before_it_applies() {
    TestSite::on_both(course, |site| {
        let class = Class::new(site);
        let Class { teacher, ada, bob, .. } = &class;
        let examples = json!([{ "input": "1 2" }, { "input": "30 45", "is_secret": true }, { "input": "64 5", "is_secret": true }]);
        let writing = json!({ "statement": "Add.", "reference_name": "r.c", "reference": SUM_C, "examples": examples });
        teacher.call("PUT /problems/one/writing", writing).expect(200);
        class.set("lab", "one", json!({}));
        ada.judged("one", SUM_C);
        assert_eq!(bob.judged("one", &sum_after("a += a == b"))["verdict"], "AC");

        teacher.call("POST /problems/one/hunt", json!({})).expect(202);
        let hunt = eventually("the hunt has ended", || {
            Some(teacher.get("/problems/one/hunt")).filter(|it| it["is_done"] == true)
        });
        assert_eq!([&hunt["hunted"], &hunt["finds"][0]["breaks"]], [&json!(2), &json!(["bob"])], "{hunt}");
        for _ in 0..2 {
            assert_eq!(
                teacher.call("POST /problems/one/hunt/tests", json!({ "finds": [0] })).expect(200)["version"],
                3
            );
        }
        assert_eq!(teacher.get("/problems/one/writing")["examples"][3]["input"], hunt["finds"][0]["input"]);
        assert_eq!(ada.get("/problems/one")["samples"].as_array().unwrap().len(), 1);

        previewed(teacher, "one");
        teacher.call("DELETE /problems/one/rejudge", Value::Null).expect(204);
        let preview = previewed(teacher, "one");
        assert_eq!(preview["all"].as_array().unwrap().len(), 1);
        let columns = ["/best_after", "/grade_before", "/grade_after"].map(|field| each(&preview["students"], field));
        assert_eq!(columns, [json!([100.0, 75.0]), json!([10.0, 10.0]), json!([10.0, 7.5])]);
        assert_eq!([&bob.points()[0], &bob.get("/submissions/2")["verdict"]], [&json!(10.0), &json!("AC")]);
        let apply = |preview: &Value| {
            teacher.call(&format!("POST /problems/one/rejudgings/{}/apply", preview["id"]), Value::Null)
        };
        for _ in 0..2 {
            apply(&preview).expect(204);
        }
        let submission = bob.get("/submissions/2");
        assert_eq!([&submission["judgement"]["verdict"], &submission["previous_verdict"]], ["WA", "AC"]);
        assert_eq!([&submission["round"], &bob.points()[0]], [&json!(1), &json!(7.5)]);
        assert_eq!(teacher.get("/log")["items"][0]["text"], "Submission 2 to one: AC, 100 → WA, 75");

        let outdated = previewed(teacher, "one");
        teacher.put_zip("one", &SUMS).expect(200);
        assert_says(&apply(&outdated).expect(409)["error"], "changed since");
    });
}
