//! Requests to a platform: for its keys, a token, its roster, and with a score. They all block.

use super::{
    model::{Registration, safe_url},
    signing::Signer,
};
use crate::client::agent_for;
use assize_judge::text;
use jsonwebtoken::jwk::JwkSet;
use serde_json::{Value, json};
use ureq::{Agent, Body, http::Response};

pub const ROSTER_SCOPE: &str = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly";
const ROSTER_TYPE: &str = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json";
const SCORE_TYPE: &str = "application/vnd.ims.lis.v1.score+json";
const MAX_ANSWER_BYTES: u64 = 32 << 20;
const MAX_MEMBERS: usize = 20_000;
const MAX_PAGES: usize = 2000;
const QUOTED_BYTES: usize = 300;

/// In words for a teacher.
#[derive(Debug, thiserror::Error)]
#[error("{why}")]
pub struct Trouble {
    pub why: String,
    /// Whether the next request would fare no better, whatever it is about.
    pub is_general: bool,
}

/// A platform that has given us a token.
pub struct Service {
    agent: Agent,
    bearer: String,
}

fn general(why: impl ToString) -> Trouble {
    Trouble { why: why.to_string(), is_general: true }
}

/// Gives the JSON, or null, and the address of the next page.
fn answer(asked: &str, sent: Result<Response<Body>, ureq::Error>) -> Result<(Value, Option<String>), Trouble> {
    let unreached = |cause| general(format!("The platform did not answer the request {asked}: {cause}"));
    let mut response = sent.map_err(unreached)?;
    let content = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec().map_err(unreached)?;
    let status = response.status();
    if !status.is_success() {
        let why =
            format!("The platform answered the request {asked} with {status}: {}", text::head(&content, QUOTED_BYTES));
        return Err(Trouble { why, is_general: status.is_server_error() || [401, 429].contains(&status.as_u16()) });
    }
    let links = response.headers().get_all("link").iter().filter_map(|header| header.to_str().ok());
    let is_next = |about: &str| about.replace(['"', ' '], "").split([';', ',']).any(|part| part == "rel=next");
    let next =
        links.flat_map(|links| links.split('<')).filter_map(|link| link.split_once('>')).find(|it| is_next(it.1));
    Ok((serde_json::from_slice(&content).unwrap_or_default(), next.map(|(address, _)| address.into())))
}

pub fn keys(registration: &Registration) -> Result<JwkSet, Trouble> {
    let address = &registration.keys_url;
    let (keys, _) = answer("for its keys", agent_for(address).map_err(general)?.get(address).call())?;
    serde_json::from_value(keys).map_err(|_| general("The address of the platform's keys gives none"))
}

impl Service {
    pub fn open(registration: &Registration, signer: &Signer, scope: &str) -> Result<Self, Trouble> {
        let Registration { client_id, token_url, token_audience, .. } = registration;
        let claims = json!({ "iss": client_id, "sub": client_id, "aud": token_audience.as_ref().unwrap_or(token_url) });
        let form = [
            ("grant_type", "client_credentials"),
            ("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"),
            ("client_assertion", &signer.sign(claims).map_err(general)?),
            ("scope", scope),
        ];
        let agent = agent_for(token_url).map_err(general)?;
        let (granted, _) = answer("for a token", agent.post(token_url).send_form(form)).map_err(general)?;
        let token = granted["access_token"].as_str().ok_or_else(|| general("The platform gave no token"))?;
        Ok(Self { agent, bearer: format!("Bearer {token}") })
    }

    /// From all its pages. A part of a roster would have the other students removed.
    pub fn members(&self, address: &str) -> Result<Vec<Value>, Trouble> {
        let origin = safe_url(address).map(|url| url.origin());
        let mut members = Vec::new();
        let mut address = address.to_owned();
        for _ in 0..MAX_PAGES {
            let request = self.agent.get(&address).header("authorization", &self.bearer).header("accept", ROSTER_TYPE);
            let (mut page, next) = answer("for its roster", request.call())?;
            members.append(page["members"].as_array_mut().ok_or_else(|| general("The platform gave no roster"))?);
            match next {
                _ if members.len() > MAX_MEMBERS => break,
                None => return Ok(members),
                Some(next) if safe_url(&next).map(|url| url.origin()) == origin => address = next,
                Some(_) => return Err(general("The roster's next page is on another site")),
            }
        }
        Err(general(format!("The roster has more than {MAX_MEMBERS} people or {MAX_PAGES} pages")))
    }

    pub fn send_score(&self, line_item: &str, score: &Value) -> Result<(), Trouble> {
        // Moodle's addresses have a query, which stays at the end.
        let mut address = safe_url(line_item).ok_or_else(|| general("The column has no address"))?;
        address.set_path(&format!("{}/scores", address.path().trim_end_matches('/')));
        let request = self.agent.post(address.as_str()).header("authorization", &self.bearer);
        answer("with the grade", request.header("content-type", SCORE_TYPE).send(score.to_string())).map(drop)
    }
}
