//! `submit --server`: hands a program to a site, and waits for its verdict.

use crate::app::App;
use crate::cli::{bad_input, terminal::Terminal};
use anyhow::{Context, Result, anyhow};
use assize_judge::{Source, text};
use serde_json::{Value, json};
use std::{collections::BTreeMap, env, thread, time::Duration};
use ureq::{
    Agent, Body,
    http::Response,
    tls::{Certificate, TlsConfig},
};

const POLL_EVERY: Duration = Duration::from_millis(250);
/// A server that restarts is waited for this many polls.
const MAX_LOST_POLLS: usize = 240;

/// It trusts the system's authorities, among which a university may have put its own.
fn agent() -> Agent {
    #[expect(deprecated, reason = "sqlx brings ring anyway, and the other provider is a large C build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let authorities = rustls_native_certs::load_native_certs().certs;
    let authorities = authorities.iter().map(|authority| Certificate::from_der(authority).to_owned());
    let config = Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(authorities.into()).build())
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_global(Some(Duration::from_secs(30)));
    config.build().into()
}

/// The outer error is one that may pass.
fn answer(server: &str, sent: Result<Response<Body>, ureq::Error>) -> Result<Result<Value>> {
    let also = if server.starts_with("https:") { ", and name a private authority in SSL_CERT_FILE" } else { "" };
    let mut response =
        sent.map_err(|cause| bad_input(format!("cannot reach {server} ({cause}); check --server{also}")))?;
    let status = response.status();
    let document = response.body_mut().with_config().limit(64 << 20).read_json::<Value>();
    let why =
        document.as_ref().ok().and_then(|it| it["error"].as_str()).map_or_else(|| status.to_string(), String::from);
    match document {
        _ if status.is_server_error() => Err(anyhow!("{server} answered: {why}")),
        Ok(document) if status.is_success() => Ok(Ok(document)),
        Ok(_) => Ok(Err(bad_input(format!("{server} refused: {why}")))),
        Err(_) => {
            Ok(Err(bad_input(format!("{server} does not answer as an Assize site does ({why}); check --server"))))
        }
    }
}

/// Returns the verdict file, as much of it as the token's owner may see, and the address of its page.
pub fn judge(app: &App, terminal: &Terminal, server: &str, problem: &str, source: &Source) -> Result<(Value, String)> {
    let missing = || bad_input(format!("set ASSIZE_TOKEN to a token; {server}/account makes one"));
    let bearer = format!(
        "Bearer {}",
        env::var("ASSIZE_TOKEN").ok().filter(|token| !token.is_empty()).ok_or_else(missing)?.trim()
    );
    let agent = agent();
    let address = format!("{server}/api/v1/submissions");

    // What a build left in a folder is no part of the program.
    let texts = source.files.iter().map(|(name, content)| (name, text::decode(content)));
    let mut files: BTreeMap<_, _> = texts.filter(|(_, text)| source.files.len() == 1 || !text.contains('\0')).collect();
    let first = files
        .keys()
        .copied()
        .min_by_key(|name| (source.start.as_ref() != Some(name), app.judge.language_of(name).is_none()));
    let first = first.ok_or_else(|| bad_input(format!("{} holds no source file", source.name)))?;
    let handin = json!({ "problem": problem, "file_name": first, "source": files.remove(first), "files": files, "language": source.language });
    terminal.progress("Submitting", 0, 0);
    let id = answer(server, agent.post(&address).header("Authorization", &bearer).send_json(handin))??["id"].clone();
    let page = format!("{server}/submissions/{id}");
    let mut lost = 0;
    loop {
        match answer(server, agent.get(format!("{address}/{id}")).header("Authorization", &bearer).call()) {
            Ok(Ok(mut state)) if state["status"] == "done" => return Ok((state["judgement"].take(), page)),
            Ok(state) => {
                let (state, progress) = state.map(|state| (state["status"].clone(), state["progress"].clone()))?;
                let done = progress["cases"].as_array().map_or(0, Vec::len);
                let total = progress["total"].as_u64().unwrap_or(0);
                terminal.progress(
                    if state == "queued" { "Waiting in the queue" } else { "Judging" },
                    done as u64,
                    total,
                );
                lost = 0;
            }
            Err(error) if lost == MAX_LOST_POLLS => {
                return Err(error).context(format!("the submission is stored; its verdict will be at {page}"));
            }
            Err(_) => lost += 1,
        }
        app.judge.check_interrupted()?;
        thread::sleep(POLL_EVERY);
    }
}
