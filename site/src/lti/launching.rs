//! The first two steps of a launch: the login, and the check of the token that comes back.

use super::{
    Lti,
    claims::{Message, refused},
    model::Registration,
    of_platform, services,
    sql::{self, Launch},
};
use crate::{
    accounts::tokens::digest,
    refusal::{Refusal, Reply, blocking},
    texts,
};
use jsonwebtoken::{Algorithm, DecodingKey, Validation, errors::ErrorKind, jwk::JwkSet};
use serde::Deserialize;
use serde_json::Value;
use std::{net::IpAddr, sync::Arc};
use url::Url;

const LOGIN_SECONDS: i64 = 600;
/// A teacher may take a while to set up a course.
const TICKET_SECONDS: i64 = 1800;

/// As a platform starts a launch.
#[derive(Deserialize)]
pub struct Login {
    iss: String,
    client_id: Option<String>,
    login_hint: String,
    lti_message_hint: Option<String>,
}

fn key_in(keys: &JwkSet, id: Option<&str>) -> Option<DecodingKey> {
    let key = match (id, &keys.keys[..]) {
        (Some(id), _) => keys.find(id)?,
        (None, [only]) => only,
        (None, _) => return None,
    };
    DecodingKey::from_jwk(key).ok()
}

fn claims_of(token: &str, key: &DecodingKey, registration: &Registration) -> Reply<Value> {
    let mut validation = Validation::new(Algorithm::RS256);
    validation.set_required_spec_claims(&["exp", "iss", "aud"]);
    validation.set_issuer(&[&registration.issuer]);
    validation.set_audience(&[&registration.client_id]);
    validation.validate_nbf = true;
    let checked = jsonwebtoken::decode(token, key, &validation);
    checked.map(|token| token.claims).map_err(|fault| match fault.kind() {
        ErrorKind::ExpiredSignature => refused("it has expired"),
        ErrorKind::InvalidIssuer | ErrorKind::InvalidAudience => {
            refused("it is of another platform, or for another tool")
        }
        _ => refused("it does not bear the platform's signature"),
    })
}

impl Lti {
    pub(super) fn launch_url(&self) -> String {
        format!("{}/lti/launch", self.address)
    }

    /// Returns where on the platform the browser goes next. `browser` is a secret of its own, in a cookie.
    pub async fn login(&self, login: Login, browser: &str, client: IpAddr) -> Reply<String> {
        self.logins.count(&client)?;
        let mut platforms = sql::platforms(&self.database).await?;
        platforms.retain(|it| it.registration.issuer == login.iss);
        platforms.retain(|it| login.client_id.as_ref().is_none_or(|id| *id == it.registration.client_id));
        let [platform] = &platforms[..] else {
            let issuer = texts::as_line(&login.iss);
            let client_id = texts::as_line(login.client_id.as_deref().unwrap_or("none"));
            let why =
                format!("The site's administrator has not added the platform {issuer} with the client id {client_id}.");
            return Err(Refusal::invalid(why));
        };
        let state = texts::new_secret();
        let launch =
            Launch { platform: platform.id, nonce: texts::new_secret(), browser: digest(browser), message: None };
        sql::add_launch(&self.database, &state, &launch, LOGIN_SECONDS).await?;
        let mut address = Url::parse(&platform.registration.login_url)?;
        address
            .query_pairs_mut()
            .extend_pairs([("scope", "openid"), ("response_type", "id_token"), ("response_mode", "form_post")])
            .extend_pairs([("prompt", "none"), ("client_id", &platform.registration.client_id)])
            .extend_pairs([("redirect_uri", &self.launch_url()), ("login_hint", &login.login_hint)])
            .extend_pairs([("state", &state), ("nonce", &launch.nonce)])
            .extend_pairs(login.lti_message_hint.map(|hint| ("lti_message_hint", hint)));
        Ok(address.into())
    }

    /// A key that is not known may be a new one, so the platform is then asked again.
    async fn platform_key(&self, registration: &Registration, id: Option<&str>) -> Reply<DecodingKey> {
        if let Some(key) = self.platform_keys.get(&registration.keys_url).and_then(|keys| key_in(&keys, id)) {
            return Ok(key);
        }
        let asked = registration.clone();
        let keys = Arc::new(blocking(move || services::keys(&asked).map_err(of_platform)).await?);
        self.platform_keys.insert(registration.keys_url.clone(), keys.clone());
        key_in(&keys, id).ok_or_else(|| refused("it does not bear the platform's signature"))
    }

    /// Returns a ticket. A state serves once, so no token can be played again.
    pub async fn launch(&self, state: &str, token: &str) -> Reply<String> {
        let login = sql::take_launch(&self.database, state).await?.filter(|launch| launch.message.is_none());
        let login =
            login.ok_or_else(|| refused("it has been used, or has expired; open the link on the platform again"))?;
        let registration = sql::platform(&self.database, login.platform).await?.registration;
        let header = jsonwebtoken::decode_header(token).map_err(|_| refused("it brings no signed token"))?;
        let key = self.platform_key(&registration, header.kid.as_deref()).await?;
        let message = Message::of(&claims_of(token, &key, &registration)?, &registration, &login.nonce)?;
        let ticket = texts::new_secret();
        let launch = Launch { message: Some(serde_json::to_string(&message)?), ..login };
        sql::add_launch(&self.database, &ticket, &launch, TICKET_SECONDS).await?;
        Ok(ticket)
    }
}
