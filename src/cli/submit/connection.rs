//! Requests to a site's API, and what their failures mean.

use crate::cli::bad_input;
use anyhow::{Result, anyhow};
use serde_json::Value;
use std::{env, time::Duration};
use ureq::{
    Agent, Body, Proxy,
    http::{Response, StatusCode, header},
    tls::{Certificate, TlsConfig},
};

const SENDING_TIME: Duration = Duration::from_secs(30);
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

/// The variable of the address's own scheme counts, as it does for curl. ureq would take any.
fn proxy_for(server: &str) -> Result<Option<Proxy>> {
    let scheme = server.split(':').next().unwrap_or_default();
    let names = [scheme, "all"].map(|it| format!("{it}_proxy")).map(|name| [name.clone(), name.to_uppercase()]);
    let set = |name: &String| Some((name.clone(), env::var(name).ok().filter(|value| !value.is_empty())?));
    let Some((name, address)) = names.iter().flatten().find_map(set) else { return Ok(None) };
    // Only a proxy that ureq has read from the environment knows NO_PROXY.
    let is_exempt = Proxy::try_from_env().zip(server.parse().ok()).is_some_and(|(any, site)| any.is_no_proxy(&site));
    let proxy = Proxy::new(&address).map_err(|_| bad_input(format!("{name} is not the address of a proxy")));
    (!is_exempt).then_some(proxy).transpose()
}

impl<'a> Connection<'a> {
    /// It trusts the system's authorities, among which a university may have put its own.
    pub fn new(server: &'a str) -> Result<Self> {
        let token = env::var("ASSIZE_TOKEN").ok().filter(|token| !token.is_empty());
        let token =
            token.ok_or_else(|| bad_input(format!("set ASSIZE_TOKEN to a token; {server}/account makes one")))?;
        #[expect(deprecated, reason = "sqlx brings ring anyway, and the other provider is a large C build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let authorities = rustls_native_certs::load_native_certs().certs;
        let authorities = authorities.iter().map(|authority| Certificate::from_der(authority).to_owned());
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(authorities.into()).build())
            .proxy(proxy_for(server)?)
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(SENDING_TIME));
        Ok(Self { server, bearer: format!("Bearer {}", token.trim()), agent: config.build().into() })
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
