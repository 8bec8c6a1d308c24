//! A run of test generation loses nothing, whatever becomes of it, and takes nothing down with it.

use super::{course, harness::TestSite, user::User};
use crate::{lifecycle::children, support::*};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::{Value, json};
use std::{fs, os::unix::fs::PermissionsExt, time::Duration};

/// The search for `spin` lasts, since its calls hang.
const SOURCE: &str = "int sign(int x) { return x < 5 ? -1 : 1; }
struct Fixed { int &kept; int get(int y) { return y > kept ? 1 : 0; } };
int spin(int z) { for (volatile int i = 0; z > 0; i = 1) {} return z * z == -4 ? 1 : 0; }";

fn prepare(user: &User) {
    let source = json!({ "requirement": "1", "design": "1", "program": "1", "file_name": "a.cpp", "source": SOURCE });
    user.call("POST /generations", source).expect(201);
}

fn start(user: &User, choices: Value, status: u16) {
    user.call("POST /generations/1/run", json!({ "choices": choices })).expect(status);
}

fn ended(user: &User) -> Value {
    eventually("the run ends", || Some(user.get("/generations/1")).filter(|it| it["running"].is_null()))
}

/// The process that a server or a worker has started for a run, once that is under way.
fn generator_of(parent: u32, user: &User, other_than: Option<u32>) -> u32 {
    let is_generator = |pid: &u32| {
        Some(*pid) != other_than
            && fs::read_to_string(format!("/proc/{pid}/cmdline")).is_ok_and(|words| words.contains("generate-tests"))
    };
    let pid = eventually("tests are being generated", || children(parent).into_iter().find(is_generator));
    assert!(user.get("/generations/1")["running"].is_object());
    pid
}

#[test]
fn results_outlast_a_failed_run_and_never_pass_as_new() {
    TestSite::on_both(course, |site| {
        let teacher = site.teacher();
        prepare(&teacher);
        start(&teacher, json!([{ "function": 0, "ranges": "z=1..2" }, { "function": 2 }]), 400);
        start(&teacher, json!([{ "function": 0, "ranges": "1,100" }]), 400);
        start(&teacher, json!([{ "function": 0, "mutation": 1.5 }]), 400);

        start(&teacher, json!([{ "function": 0, "ranges": "0..9", "method": "surrogate" }, { "function": 1 }]), 202);
        let first = ended(&teacher);
        assert_eq!(first["results"][0]["ranges"], json!(["x: 0..9"]), "{first}");
        assert_eq!(first["error"], Value::Null);
        assert_says(&first["left_out"], "cannot be called");

        start(&teacher, json!([{ "function": 1 }]), 202);
        let failed = ended(&teacher);
        assert_says(&failed["error"], "cannot be called");
        assert_eq!(failed["results"], first["results"]);
    });
}

#[test]
fn a_run_waits_for_a_worker_and_for_ten_minutes_is_its_starters_only_one() {
    let site = TestSite::on_postgres(course());
    let teacher = site.teacher();
    prepare(&teacher);
    prepare(&teacher);
    start(&teacher, json!([{ "function": 0 }]), 202);
    start(&teacher, json!([{ "function": 0 }]), 409);
    let start_another = || teacher.call("POST /generations/2/run", json!({ "choices": [{ "function": 0 }] }));
    start_another().expect(409);
    assert_says(&teacher.get("/generations/1")["running"], "Waiting");

    site.set_clock_ahead(Duration::from_secs(601));
    start_another().expect(202);
    assert_says(&ended(&teacher)["error"], "No worker took this run");
    let _worker = site.worker("worker");
    eventually("both jobs end", || (site.database().ask("SELECT count(*) FROM jobs") == "0").then_some(()));
    assert_eq!(teacher.get("/generations/2")["results"][0]["covered"], 2);
    assert_eq!(ended(&teacher)["results"], json!([]));
}

#[test]
fn a_run_ends_with_its_server_and_is_taken_up_by_the_next() {
    let mut site = TestSite::new();
    prepare(&site.teacher());
    start(&site.teacher(), json!([{ "function": 2 }]), 202);
    let first = generator_of(site.process.0.id(), &site.teacher(), None);
    site.stop(Signal::SIGKILL);
    eventually("the first process ends", || (!crate::lifecycle::is_alive(first)).then_some(()));
    site.start();
    generator_of(site.process.0.id(), &site.teacher(), None);
    assert_eq!(site.stop(Signal::SIGTERM), Some(0));
}

#[test]
fn a_run_that_keeps_dying_is_given_up_and_the_site_goes_on() {
    let site = TestSite::new();
    let teacher = site.teacher();
    prepare(&teacher);
    start(&teacher, json!([{ "function": 2 }]), 202);
    let mut killed = None;
    for _ in 0..3 {
        let generator = generator_of(site.process.0.id(), &teacher, killed);
        assert_verdict(&teacher.judged("slow", SUM_C)["judgement"], "AC");
        kill(Pid::from_raw(generator as i32), Signal::SIGKILL).unwrap();
        killed = Some(generator);
    }
    assert_says(&ended(&teacher)["error"], "ended early");
}

#[test]
fn a_function_cannot_read_problems_that_lie_in_a_mounted_folder() {
    let desk = course();
    desk.write("home/languages.toml", format!("[python3]\nmounts = ['{}']", desk.path("").display())).write("note", "");
    fs::set_permissions(desk.path(""), fs::Permissions::from_mode(0o755)).unwrap();
    let paths = ["note", "course/sum/2.ans"].map(|name| desk.path(name));
    let source = format!("import os\ndef peek(x): return [os.path.exists(path) for path in {paths:?}]");
    let site = TestSite::on_sqlite(desk);
    let ada = site.student("ada");
    let given = json!({ "requirement": "1", "design": "1", "program": "1", "file_name": "a.py", "source": source });
    ada.call("POST /generations", given).expect(201);
    start(&ada, json!([{ "function": 0 }]), 202);
    assert_eq!(ended(&ada)["results"][0]["cases"][0]["result"], json!([true, false]));
}
