//! `submit --server`, against a stand-in for a site behind a troubled proxy.

use crate::support::*;
use serde_json::json;
use std::{
    io::{self, Write},
    net::{Shutdown, TcpListener},
    thread,
};

fn answer(head: &str, body: &str) -> String {
    format!("HTTP/1.1 {head}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len())
}

/// Gives these answers in turn, and returns its address. After an empty one it waits for the client to give up.
fn stand_in(answers: Vec<String>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for (answer, socket) in answers.into_iter().zip(listener.incoming()) {
            let mut socket = socket.unwrap();
            if !answer.is_empty() {
                socket.write_all(answer.as_bytes()).and_then(|()| socket.shutdown(Shutdown::Write)).unwrap();
            }
            let _ = io::copy(&mut socket, &mut io::sink());
        }
    });
    address
}

fn submit(desk: &Desk, server: &str, variables: &[(&str, &str)]) -> Ran {
    let mut command = desk.command(&["submit", "sum", "a.py", "--server", server]);
    for name in ["all", "http", "https", "no"].map(|scheme| format!("{scheme}_proxy")) {
        command.env_remove(name.to_uppercase()).env_remove(name);
    }
    command.env("ASSIZE_TOKEN", "any").envs(variables.iter().copied()).output().unwrap().into()
}

#[test]
fn passing_trouble_does_not_end_the_wait_and_lasting_trouble_says_where_the_verdict_is() {
    let desk = Desk::with_sum();
    let stored = answer("202 Accepted", r#"{"id": 7}"#);
    let done =
        answer("200 OK", &json!({ "status": "done", "judgement": desk.submit("sum", "a.py", SUM_PY) }).to_string());
    let busy = answer("429 Too Many Requests\r\nretry-after: 1", "<h1>Slow down</h1>");
    let cut = done[..done.len() - 100].to_owned();
    let answers = vec![stored.clone(), busy, answer("503 Away", ""), cut, String::new(), done];
    submit(&desk, &stand_in(answers), &[]).expect(0, "Accepted");

    let server = stand_in(vec![stored, answer("401 Unauthorized", r#"{"error": "Expired."}"#)]);
    submit(&desk, &server, &[]).expect(2, &format!("is stored, and its verdict will be at {server}/submissions/7"));
}

#[test]
fn a_proxy_serves_only_its_own_scheme_and_a_redirect_names_its_target() {
    let desk = Desk::new();
    desk.write("a.py", SUM_PY);
    let moved = || stand_in(vec![answer("301 Moved\r\nlocation: https://127.0.0.1:1/api/v1/submissions", "")]);
    let proxy = stand_in(vec![answer("403 Forbidden", "")]);
    submit(&desk, &moved(), &[("HTTPS_PROXY", &proxy)]).expect(2, "redirects to https://127.0.0.1:1;");
    submit(&desk, &moved(), &[("http_proxy", &proxy), ("no_proxy", "127.0.0.1")]).expect(2, "redirects to");
    submit(&desk, &moved(), &[("http_proxy", &proxy)]).expect(2, "403");
}
