//! The ICPC's Contest API. It is under `/api`, and also under `/api/v4`, where DOMjudge's clients look for it.

mod reading;
mod writing;

use super::{
    extract::{Bearer, Client},
    places::ContestId,
    route::Route,
};
use crate::{
    accounts::model::{Caller, Credentials},
    contests::Seat,
    refusal::{Reason, Refusal, Reply},
    site::Site,
};
use assize_contest::Dialect;
use axum::{
    extract::{FromRequestParts, Query},
    http::{header, request::Parts},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use std::{collections::BTreeMap, sync::Arc};

const BASES: [&str; 2] = ["/api", "/api/v4"];

/// Whoever has sent a password or a token. A cookie does not count.
struct Known(Option<Caller>);

/// The same, at the contest that the route is about.
struct Asking(Seat);

/// A request's query.
struct Wishes(BTreeMap<String, String>);

fn under_one_base() -> [Route; 12] {
    [
        Route::get("", reading::information),
        Route::get("/", reading::information),
        Route::get("/contests", reading::contests),
        Route::get("/contests/{contest}", reading::contest),
        Route::get("/contests/{contest}/", reading::contest),
        Route::patch("/contests/{contest}", writing::change),
        Route::get("/contests/{contest}/event-feed", reading::feed),
        Route::get("/contests/{contest}/export", reading::export),
        Route::get("/contests/{contest}/{endpoint}", reading::endpoint),
        Route::post("/contests/{contest}/{endpoint}", writing::add),
        Route::get("/contests/{contest}/{endpoint}/{name}", reading::object),
        Route::get("/contests/{contest}/{endpoint}/{name}/files", reading::files),
    ]
}

pub fn routes() -> Vec<Route> {
    BASES.iter().flat_map(|base| under_one_base().map(|route| route.under(base))).collect()
}

/// Whether a path is one of this API's, whose errors have a form of their own.
pub fn has(path: &str) -> bool {
    ["/api", "/api/"].contains(&path) || ["/api/contests", "/api/v4"].iter().any(|start| path.starts_with(start))
}

fn credentials_in(encoded: &str) -> Option<Credentials> {
    let decoded = String::from_utf8(BASE64_STANDARD.decode(encoded.trim()).ok()?).ok()?;
    let (login, password) = decoded.split_once(':')?;
    Some(Credentials { login: login.into(), password: password.into() })
}

impl FromRequestParts<Arc<Site>> for Known {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Reply<Self> {
        let Some(shown) = parts.headers.get(header::AUTHORIZATION) else { return Ok(Self(None)) };
        let (scheme, encoded) = shown.to_str().ok().and_then(|it| it.split_once(' ')).unwrap_or_default();
        if !scheme.eq_ignore_ascii_case("basic") {
            return Bearer::from_request_parts(parts, site).await.map(|Bearer(caller)| Self(Some(caller)));
        }
        let unreadable = || Refusal::new(Reason::Stranger, "Send a login and a password, as `curl -u` does.");
        let credentials = credentials_in(encoded).ok_or_else(unreadable)?;
        let Client(client) = Client::from_request_parts(parts, site).await?;
        Ok(Self(Some(site.accounts.caller_by_password(credentials, client).await?)))
    }
}

impl FromRequestParts<Arc<Site>> for Asking {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Reply<Self> {
        let Known(caller) = Known::from_request_parts(parts, site).await?;
        let ContestId(slug) = ContestId::from_request_parts(parts, site).await?;
        site.contests.seat(caller.as_ref(), &slug).await.map(Self)
    }
}

impl FromRequestParts<Arc<Site>> for Wishes {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &Arc<Site>) -> Reply<Self> {
        let Query(all) = Query::try_from_uri(&parts.uri).map_err(|it| Refusal::invalid(it.body_text()))?;
        Ok(Self(all))
    }
}

impl Wishes {
    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// `None` where it is not given.
    fn flag(&self, name: &str) -> Option<bool> {
        self.get(name).map(|value| !["0", "false"].contains(&&*value.to_lowercase()))
    }

    fn dialect(&self) -> Dialect {
        if self.flag("strict") == Some(true) { Dialect::Strict } else { Dialect::Extended }
    }
}
