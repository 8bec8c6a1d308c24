//! Who is asking. The API takes only a bearer token and the pages only a cookie, so that no other site can have a
//! browser call the API.

use crate::{
    accounts::model::Caller,
    forms::FormKey,
    refusal::{Reason, Refusal, Reply},
    site::Site,
};
use axum::{
    extract::{ConnectInfo, FromRequestParts, Query, State},
    http::{HeaderMap, Uri, header, request::Parts},
};
use axum_extra::extract::CookieJar;
use std::{
    collections::HashMap,
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

pub const COOKIE: &str = "assize_session";
pub const MAX_BODY_BYTES: usize = 4 << 20;

pub type Shared = State<Arc<Site>>;

/// A caller of the API.
pub struct Bearer(pub Caller);

/// A reader of the pages.
pub struct Session(pub Caller);

/// Where a request comes from. A proxy on this machine is believed when it names its own client.
pub struct Client(pub IpAddr);

fn bearer_token(headers: &HeaderMap) -> Option<String> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim().to_owned())
}

/// The last address that a proxy added.
fn forwarded_for(headers: &HeaderMap) -> Option<IpAddr> {
    let addresses = headers.get_all("x-forwarded-for").iter().next_back()?.to_str().ok()?;
    addresses.rsplit(',').next()?.trim().parse().ok()
}

impl FromRequestParts<Arc<Site>> for Bearer {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Reply<Self> {
        let advice = "Send a token, as `Authorization: Bearer TOKEN`. Your account page makes one.";
        let token = bearer_token(&parts.headers).ok_or_else(|| Refusal::new(Reason::Stranger, advice))?;
        site.accounts.caller_or_administrator(token).await.map(Self)
    }
}

impl FromRequestParts<Arc<Site>> for Session {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Reply<Self> {
        Self::of(site, &parts.headers).await
    }
}

impl Session {
    pub async fn of(site: &Site, headers: &HeaderMap) -> Reply<Self> {
        let cookies = CookieJar::from_headers(headers);
        let cookie = cookies.get(COOKIE).ok_or_else(|| Refusal::new(Reason::Stranger, "Sign in first."))?;
        site.accounts.caller(cookie.value().to_owned()).await.map(Self)
    }
}

/// The key in the query's `form`, where there is one.
pub fn form_key_in(uri: &Uri) -> Option<FormKey> {
    let Query(query) = Query::<HashMap<String, String>>::try_from_uri(uri).ok()?;
    FormKey::parse(query.get("form")?)
}

impl FromRequestParts<Arc<Site>> for FormKey {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &Arc<Site>) -> Reply<Self> {
        Ok(form_key_in(&parts.uri).unwrap_or_default())
    }
}

impl FromRequestParts<Arc<Site>> for Client {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Reply<Self> {
        let peer = ConnectInfo::<SocketAddr>::from_request_parts(parts, site).await?.ip().to_canonical();
        Ok(Self(forwarded_for(&parts.headers).filter(|_| peer.is_loopback()).unwrap_or(peer)))
    }
}
