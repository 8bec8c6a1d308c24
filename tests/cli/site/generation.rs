//! A run of test generation loses nothing, whatever becomes of it.

use super::{
    course,
    server::{ADMIN, Server},
};
use crate::support::*;
use nix::sys::signal::Signal;
use serde_json::{Value, json};

const SOURCE: &str = "int sign(int x) { return x < 5 ? -1 : 1; }
struct Fixed { int &kept; int get(int y) { return y > kept ? 1 : 0; } };
int spin(int z) { for (volatile int i = 0; z > 0; i = 1) {} return z * z == -4 ? 1 : 0; }";

fn start(server: &Server, choices: Value, status: u16) {
    server.call(ADMIN, "POST /generations/1/run", json!({ "choices": choices })).expect(status);
}

fn ended(server: &Server) -> Value {
    eventually("the run ends", || Some(server.get(ADMIN, "/generations/1")).filter(|it| it["running"].is_null()))
}

#[test]
fn results_outlast_a_failed_run_and_a_restart_and_never_pass_as_new() {
    let desk = course();
    let mut server = Server::start(&desk, &[]);
    let source = json!({ "requirement": "1", "design": "1", "program": "1", "file_name": "a.cpp", "source": SOURCE });
    server.call(ADMIN, "POST /generations", source).expect(201);
    start(&server, json!([{ "function": 0, "ranges": "z=1..2" }, { "function": 2 }]), 400);
    start(&server, json!([{ "function": 0, "ranges": "1,100" }]), 400);

    start(&server, json!([{ "function": 0, "ranges": "0..9", "method": "surrogate" }, { "function": 1 }]), 202);
    let first = ended(&server);
    assert_eq!((&first["results"][0]["ranges"], &first["error"]), (&json!(["x: 0..9"]), &Value::Null), "{first}");
    assert_says(&first["left_out"], "cannot be called");

    start(&server, json!([{ "function": 1 }]), 202);
    let failed = ended(&server);
    assert_says(&failed["error"], "cannot be called");
    assert_eq!(failed["results"], first["results"]);

    start(&server, json!([{ "function": 2 }]), 202);
    server.process.end(Signal::SIGKILL);
    let cut_short = ended(&Server::start(&desk, &[]));
    assert_says(&cut_short["error"], "stopped before this run had ended");
    assert_eq!(cut_short["results"], first["results"]);
}
