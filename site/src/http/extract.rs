//! Who is asking. The API takes only a bearer token and the pages only a cookie, so that no other site can have a
//! browser call the API.

use super::places;
use crate::{
    accounts::model::Caller,
    courses::sql::Which,
    forms::FormKey,
    ids::{CourseId, SubmissionId},
    policy::Member,
    problems::{MAX_UPLOAD_BYTES, Problems},
    refusal::{Reason, Refusal, Reply},
    site::Site,
};
use axum::{
    extract::{ConnectInfo, FromRequestParts, MatchedPath, Query, State},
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
#[derive(Clone)]
pub struct Bearer(pub Caller);

/// A reader of the pages.
#[derive(Clone)]
pub struct Session(pub Caller);

/// A caller of the API, in the course that the route is about.
pub struct Acting(pub Member);

/// A reader of the pages, in the course that the route is about.
pub struct Visitor(pub Member);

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
        if let Some(known) = parts.extensions.get::<Self>() {
            return Ok(known.clone());
        }
        let advice = "Send a token, as `Authorization: Bearer TOKEN`. Your account page makes one.";
        let token = bearer_token(&parts.headers).ok_or_else(|| Refusal::new(Reason::Stranger, advice))?;
        let bearer = Self(site.accounts.caller_or_administrator(token).await?);
        parts.extensions.insert(bearer.clone());
        Ok(bearer)
    }
}

impl FromRequestParts<Arc<Site>> for Session {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Reply<Self> {
        if let Some(known) = parts.extensions.get::<Self>() {
            return Ok(known.clone());
        }
        let session = Self::of(site, &parts.headers).await?;
        parts.extensions.insert(session.clone());
        Ok(session)
    }
}

/// The course is the one in the address, or that of the submission there, or else the default one.
async fn member(parts: &mut Parts, site: &Site, caller: &Caller) -> Reply<Member> {
    let is_of_submission =
        parts.extensions.get::<MatchedPath>().is_some_and(|it| it.as_str().contains("/submissions/{id}"));
    let slug: Option<String> = places::part(parts, "course").await?;
    let which = match &slug {
        Some(slug) => Which::Slug(slug),
        None if is_of_submission => Which::OfSubmission(SubmissionId(places::part(parts, "id").await?.unwrap_or(0))),
        None => Which::Id(CourseId::DEFAULT),
    };
    site.courses.member(caller, which).await
}

impl FromRequestParts<Arc<Site>> for Acting {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Reply<Self> {
        let Bearer(caller) = Bearer::from_request_parts(parts, site).await?;
        member(parts, site, &caller).await.map(Self)
    }
}

impl FromRequestParts<Arc<Site>> for Visitor {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Reply<Self> {
        let Session(caller) = Session::from_request_parts(parts, site).await?;
        member(parts, site, &caller).await.map(Self)
    }
}

/// Refuses a problem's zip by the length that its request announces, before any of it is read.
pub fn require_fitting_upload(headers: &HeaderMap) -> Reply<()> {
    let length = headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
    if length > Some(MAX_UPLOAD_BYTES + MAX_BODY_BYTES as u64) { Err(Problems::too_large()) } else { Ok(()) }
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
