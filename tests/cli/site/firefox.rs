//! Headless Firefox, through Marionette, its own protocol. Debian 12 has no WebDriver for it.

use super::user::User;
use crate::{process::Process, support::*};
use serde_json::{Value, json};
use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Command, Stdio},
};

/// Any free port, and no names of hosts, so that it reaches only the loopback address.
const PREFERENCES: &str = r#"user_pref("marionette.port", 0); user_pref("network.dns.disabled", true);"#;

pub struct Firefox {
    connection: BufReader<TcpStream>,
    _process: Process,
}

impl Firefox {
    pub fn new(desk: &Desk) -> Self {
        desk.write("firefox/user.js", PREFERENCES);
        let mut command = Command::new("firefox-esr");
        command.args(["--headless", "--marionette", "--no-remote", "--profile"]).arg(desk.path("firefox"));
        command.env("HOME", desk.path("firefox")).stdout(Stdio::null()).stderr(Stdio::null());
        let process = Process(command.spawn().expect("the tests need firefox-esr"));
        let port = || fs::read_to_string(desk.path("firefox/MarionetteActivePort")).ok()?.trim().parse::<u16>().ok();
        let connection = eventually("Firefox listens", || TcpStream::connect(("127.0.0.1", port()?)).ok());
        let mut firefox = Self { connection: BufReader::new(connection), _process: process };
        firefox.receive();
        firefox.ask("NewSession", json!({}));
        firefox
    }

    /// A message is its length, a colon, and JSON.
    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.connection.read_until(b':', &mut length).unwrap();
        let length = String::from_utf8(length).unwrap().trim_end_matches(':').parse().unwrap();
        serde_json::from_reader(self.connection.by_ref().take(length)).unwrap()
    }

    fn ask(&mut self, command: &str, parameters: Value) -> Value {
        let message = json!([0, 1, format!("WebDriver:{command}"), parameters]).to_string();
        write!(self.connection.get_mut(), "{}:{message}", message.len()).unwrap();
        let mut answer = self.receive();
        assert_eq!(answer[2], Value::Null);
        answer[3]["value"].take()
    }

    pub fn open_as(&mut self, user: &User, path: &str) {
        self.ask("Navigate", json!({ "url": format!("{}/sign-in", user.address) }));
        self.ask("AddCookie", json!({ "cookie": { "name": "assize_session", "value": user.token } }));
        self.ask("Navigate", json!({ "url": format!("{}{path}", user.address) }));
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        self.ask("ExecuteScript", json!({ "script": format!("return {expression}"), "args": [] }))
    }

    /// Keeps a picture in `target/tmp/pages`.
    pub fn photograph(&mut self, name: &str) {
        let picture = self.ask("TakeScreenshot", json!({ "full": true }));
        super::browser::keep_picture(&format!("{name}-firefox"), picture.as_str().unwrap());
    }
}
