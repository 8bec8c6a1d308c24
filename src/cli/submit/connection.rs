//! Requests to a site's API, and what their failures mean.

use crate::cli::bad_input;
use anyhow::{Result, anyhow};
use serde_json::Value;
use std::{env, time::Duration};
use ureq::{
    Agent, Body,
    http::{Response, StatusCode, header},
};

const ASKING_TIME: Duration = Duration::from_secs(10);
const MAX_ANSWER_BYTES: u64 = 64 << 20;
const API: &str = "/api/v1";

pub enum Trouble {
    /// Asking again may help, after the pause if the site has named one.
    Passing(anyhow::Error, Option<Duration>),
    Lasting(anyhow::Error),
}

impl From<Trouble> for anyhow::Error {
    fn from(trouble: Trouble) -> Self {
        let (Trouble::Passing(error, _) | Trouble::Lasting(error)) = trouble;
        error
    }
}

pub struct Connection<'a> {
    server: &'a str,
    bearer: String,
    agent: Agent,
}

impl<'a> Connection<'a> {
    pub fn new(server: &'a str) -> Result<Self> {
        let token = env::var("ASSIZE_TOKEN").ok().filter(|token| !token.is_empty());
        let token =
            token.ok_or_else(|| bad_input(format!("set ASSIZE_TOKEN to a token; {server}/account makes one")))?;
        Ok(Self { server, bearer: format!("Bearer {}", token.trim()), agent: assize_site::agent_for(server)? })
    }

    pub fn post(&self, path: &str, document: Value) -> Result<Value, Trouble> {
        let request = self.agent.post(format!("{}{API}{path}", self.server));
        self.answer(request.header(header::AUTHORIZATION, &self.bearer).send_json(document))
    }

    pub fn get(&self, path: &str) -> Result<Value, Trouble> {
        let request = self.agent.get(format!("{}{API}{path}", self.server));
        let request = request.config().timeout_global(Some(ASKING_TIME)).build();
        self.answer(request.header(header::AUTHORIZATION, &self.bearer).call())
    }

    fn answer(&self, sent: Result<Response<Body>, ureq::Error>) -> Result<Value, Trouble> {
        let server = self.server;
        let also = if server.starts_with("https:") { ", and name a private authority in SSL_CERT_FILE" } else { "" };
        let unreached = |cause| bad_input(format!("cannot reach {server} ({cause}); check --server{also}"));
        let mut response = sent.map_err(|cause| Trouble::Passing(unreached(cause), None))?;
        let status = response.status();
        let header = |name| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
        if let Some(target) = header(header::LOCATION).filter(|_| status.is_redirection()) {
            let site = target.split(API).next().unwrap_or_default();
            let why = format!("{server} redirects to {site}; if that is your site, give it as --server");
            return Err(Trouble::Lasting(bad_input(why)));
        }
        let pause = header(header::RETRY_AFTER).and_then(|seconds| seconds.parse().ok()).map(Duration::from_secs);
        let document = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_json::<Value>();
        let said = document.as_ref().ok().and_then(|it| it["error"].as_str());
        let why = said.map_or_else(|| status.to_string(), String::from);
        let refusal = || bad_input(format!("{server} refused: {why}"));
        let foreign = || bad_input(format!("{server} does not answer as an Assize site does ({why}); check --server"));
        Err(match document {
            _ if status.is_server_error() => Trouble::Passing(anyhow!("{server} answered: {why}"), pause),
            _ if matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT) => {
                Trouble::Passing(refusal(), pause)
            }
            Ok(document) if status.is_success() => return Ok(document),
            Ok(_) => Trouble::Lasting(refusal()),
            // The answer may have been cut short.
            Err(_) if status.is_success() => Trouble::Passing(foreign(), None),
            Err(_) => Trouble::Lasting(foreign()),
        })
    }
}
