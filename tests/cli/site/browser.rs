//! Headless Chromium, through its WebDriver.

use super::user::{User, send};
use crate::{process::Process, support::*};
use serde_json::{Value, json};
use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";
pub const CONTROL: &str = "\u{e009}";
pub const ESCAPE: &str = "\u{e00c}";
pub const ENTER: &str = "\u{e007}";
pub const BACKSPACE: &str = "\u{e003}";
pub const TAB: &str = "\u{e004}";

pub struct Browser {
    session: String,
    _driver: Process,
}

pub fn keep_picture(name: &str, in_base64: &str) {
    let folder = concat!(env!("CARGO_TARGET_TMPDIR"), "/pages");
    let bytes = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, in_base64).unwrap();
    fs::create_dir_all(folder).and_then(|()| fs::write(format!("{folder}/{name}.png"), bytes)).unwrap();
}

impl Browser {
    pub fn new(desk: &Desk) -> Self {
        let started =
            Command::new("chromedriver").arg("--port=0").env("TMPDIR", desk.path("")).stdout(Stdio::piped()).spawn();
        let mut driver = Process(started.expect("the tests need chromium-driver"));
        let mut lines = BufReader::new(driver.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = lines
            .find_map(|line| Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned()))
            .unwrap();
        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-dev-shm-usage",
        ];
        flags.extend(nix::unistd::geteuid().is_root().then_some("--no-sandbox"));
        let mut browser = Self { session: format!("http://127.0.0.1:{port}/session"), _driver: driver };
        let without_third_party_cookies = json!({ "profile.cookie_controls_mode": 1 });
        let options = json!({ "goog:chromeOptions": { "args": flags, "prefs": without_third_party_cookies }, "goog:loggingPrefs": { "browser": "SEVERE" } });
        let opened = browser.ask("", json!({ "capabilities": { "alwaysMatch": options } }));
        browser.session += &format!("/{}", opened["sessionId"].as_str().unwrap_or_else(|| panic!("{opened}")));
        browser.resize(1200);
        browser
    }

    fn ask(&self, path: &str, body: Value) -> Value {
        let answer =
            send("POST", &format!("{}{path}", self.session), &[("content-type", "application/json")], body.to_string());
        serde_json::from_slice::<Value>(&answer.body).unwrap()["value"].take()
    }

    pub fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.ask("/goog/cdp/execute", json!({ "cmd": command, "params": parameters }))
    }

    fn resize(&self, width: u32) {
        self.devtools(
            "Emulation.setDeviceMetricsOverride",
            json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false }),
        );
    }

    pub fn open(&self, address: &str) {
        self.ask("/url", json!({ "url": address }));
    }

    /// `refresh` or `back`.
    pub fn go(&self, way: &str) {
        self.ask(&format!("/{way}"), json!({}));
    }

    /// Opens a page as the holder of a token.
    pub fn open_as(&self, user: &User, path: &str) {
        self.open(&format!("{}/sign-in", user.address));
        self.ask("/cookie", json!({ "cookie": { "name": "assize_session", "value": user.token } }));
        self.open(&format!("{}{path}", user.address));
    }

    fn read(&self, path: &str) -> Value {
        send("GET", &format!("{}{path}", self.session), &[], "").expect(200)["value"].take()
    }

    /// Whoever is signed in on the page.
    pub fn user(&self, address: &str) -> User {
        User::new(address, self.read("/cookie/assize_session")["value"].as_str().unwrap())
    }

    pub fn go_into_the_frame(&self) {
        assert_eq!(self.ask("/frame", json!({ "id": 0 })), Value::Null);
    }

    pub fn go_to_the_new_window(&self) {
        let own = self.read("/window");
        let other = || self.read("/window/handles").as_array()?.iter().find(|handle| **handle != own).cloned();
        self.ask("/window", json!({ "handle": eventually("a window has opened", other) }));
    }

    /// Replaces a field's value. The keys for a date depend on the browser's language.
    #[track_caller]
    pub fn set(&self, selector: &str, value: &str) {
        self.element(selector);
        self.evaluate(&format!("document.querySelector({selector:?}).value = {}", json!(value)));
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.ask("/execute/sync", json!({ "script": format!("return {expression}"), "args": [] }))
    }

    #[track_caller]
    fn element(&self, selector: &str) -> String {
        let find = || {
            Some(
                self.ask("/element", json!({ "using": "css selector", "value": selector }))[ELEMENT]
                    .as_str()?
                    .to_owned(),
            )
        };
        format!("/element/{}", eventually(&format!("{selector} is there"), find))
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        assert_eq!(self.ask(&format!("{}/click", self.element(selector)), json!({})), Value::Null);
    }

    /// Into a field for a file, type its path.
    #[track_caller]
    pub fn type_in(&self, selector: &str, text: &str) {
        assert_eq!(self.ask(&format!("{}/value", self.element(selector)), json!({ "text": text })), Value::Null);
    }

    /// Returns the page's whole text.
    #[track_caller]
    pub fn sees(&self, words: &str) -> String {
        eventually(&format!("the page says {words:?}"), || {
            Some(self.evaluate("document.body.innerText").as_str()?.to_owned()).filter(|text| text.contains(words))
        })
    }

    /// Checks the page as a phone and a desk show it, and keeps a picture of each in `target/tmp/pages`.
    #[track_caller]
    pub fn inspect(&self, name: &str) {
        for width in [375, 1200] {
            self.resize(width);
            assert_eq!(
                self.evaluate("document.documentElement.scrollWidth <= innerWidth"),
                true,
                "{name} is too wide for {width}"
            );
            let picture = self.devtools("Page.captureScreenshot", json!({ "captureBeyondViewport": true }));
            keep_picture(&format!("{name}-{width}"), picture["data"].as_str().unwrap());
        }
        assert_eq!(
            self.evaluate("[...document.querySelectorAll('input:not([type=hidden]), select, textarea')].every(it => it.labels.length)"),
            true,
            "{name}"
        );
        assert_ne!(self.evaluate("document.title"), "taken", "{name} ran a user's script");
        let complaints = self.ask("/se/log", json!({ "type": "browser" }));
        assert!(complaints.as_array().unwrap().iter().all(|it| it["source"] == "network"), "{name}: {complaints:#}");
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        send("DELETE", &self.session, &[], "");
    }
}
