//! A running site with its students, as the benchmarks use it.

use crate::{process::Process, support::*};
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::{thread, time::Duration};
use ureq::Agent;

pub const ADMIN: &str = "the benchmark's token";

pub struct Site {
    pub process: Process,
    /// Of the students `s0`, `s1` and so on.
    pub tokens: Vec<String>,
    address: String,
    agent: Agent,
}

impl Site {
    pub fn start(bench: &Bench, home: &str, students: usize, flags: &[&str]) -> Result<Self> {
        let mut serve = bench.assize(&[&["serve", "--listen=127.0.0.1:0"], flags].concat());
        let (process, printed) =
            Process::start(serve.env("ASSIZE_HOME", bench.path(home)).env("ASSIZE_ADMIN_TOKEN", ADMIN));
        let address = printed["address"].as_str().context("no address")?.into();
        let agent = Agent::config_builder().proxy(None).build();
        let mut site = Self { process, address, agent: agent.into(), tokens: Vec::new() };
        let roster: String = (0..students).map(|number| format!("\ns{number}")).collect();
        let enrolled = site.post(ADMIN, "/accounts", json!({ "roster": format!("Username{roster}") }))?;
        for account in enrolled["created"].as_array().context("no accounts")? {
            site.tokens.push(site.token_of(&account["id"])?);
        }
        Ok(site)
    }

    pub fn token_of(&self, account: &Value) -> Result<String> {
        let answer = self.post(ADMIN, &format!("/accounts/{account}/token"), json!({}))?;
        Ok(answer["token"].as_str().context("no token")?.into())
    }

    fn in_the_api(&self, path: &str) -> String {
        format!("{}/api/v1{path}", self.address)
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        let request = self.agent.get(self.in_the_api(path)).header("authorization", format!("Bearer {ADMIN}"));
        Ok(request.call()?.body_mut().read_json()?)
    }

    pub fn put(&self, path: &str, body: Value) -> Result<Value> {
        let request = self.agent.put(self.in_the_api(path)).header("authorization", format!("Bearer {ADMIN}"));
        Ok(request.send_json(body)?.body_mut().read_json()?)
    }

    pub fn post(&self, token: &str, path: &str, body: Value) -> Result<Value> {
        let request = self.agent.post(self.in_the_api(path)).header("authorization", format!("Bearer {token}"));
        Ok(request.send_json(body)?.body_mut().read_json()?)
    }

    pub fn page_for(&self, token: &str, path: &str) -> Result<String> {
        let request = self.agent.get(format!("{}{path}", self.address));
        Ok(request.header("cookie", format!("assize_session={token}")).call()?.body_mut().read_to_string()?)
    }

    /// As the first student sees it.
    pub fn page(&self, path: &str) -> Result<String> {
        self.page_for(&self.tokens[0], path)
    }

    /// The 99th percentile of a student's pages, asked for one after another with a pause between.
    pub fn page_time(&self, pages: &[&str], goes_on: &dyn Fn(usize) -> bool) -> Result<f64> {
        let mut times = Vec::new();
        while goes_on(times.len()) {
            times.push(seconds(|| self.page(pages[times.len() % pages.len()]))?);
            thread::sleep(Duration::from_millis(20));
        }
        times.sort_by(f64::total_cmp);
        Ok(times[times.len() * 99 / 100])
    }

    pub fn wait_until_judged(&self, submissions: usize) -> Result<()> {
        while !self.page("/metrics")?.contains(&format!("{{status=\"done\"}} {submissions}\n")) {
            thread::sleep(Duration::from_millis(250));
        }
        Ok(())
    }
}
