//! Who is asking, and how often they may.

use super::{Refusal, Reply, Site};
use crate::store::site::Account;
use assize_judge::Digest;
use axum::{
    extract::{ConnectInfo, FromRequestParts, OriginalUri},
    http::{StatusCode, header, request::Parts},
};
use axum_extra::extract::CookieJar;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use std::{
    hash::Hash,
    net::{IpAddr, SocketAddr},
    num::NonZeroU32,
    sync::Arc,
};
use tokio::sync::Semaphore;

pub const COOKIE: &str = "assize_session";
/// Each a minute. A whole hall may share one address.
const SIGN_INS_OF_A_LOGIN: u32 = 10;
const SIGN_INS_OF_AN_ADDRESS: u32 = 1200;
const SUBMISSIONS_OF_A_STUDENT: u32 = 30;
const GENERATIONS_OF_AN_ACCOUNT: u32 = 20;
/// A password's hash takes a core and 19 MiB.
const HASHES_AT_ONCE: usize = 2;
const KEYS_BEFORE_TIDYING: usize = 50_000;

/// Anyone who is signed in. The API takes only a bearer token and the pages only a cookie, so that no other site can
/// have a browser call the API.
#[derive(Clone)]
pub struct Caller {
    pub account: Account,
    pub secret: String,
}

#[derive(Clone)]
pub struct Teacher(pub Caller);

/// Where a request comes from. A proxy on this machine is believed when it names its own client.
#[derive(Clone, Copy)]
pub struct Client(pub IpAddr);

impl FromRequestParts<Arc<Site>> for Caller {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Reply<Self> {
        let is_api = parts.extensions.get::<OriginalUri>().is_some_and(|uri| uri.path().starts_with("/api/"));
        let secret = if is_api {
            let given = parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
            given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim().to_owned())
        } else {
            CookieJar::from_headers(&parts.headers).get(COOKIE).map(|cookie| cookie.value().to_owned())
        };
        let stranger = |why| Refusal::new(StatusCode::UNAUTHORIZED, why);
        let secret = secret
            .ok_or_else(|| stranger("Send a token, as `Authorization: Bearer TOKEN`. Your account page makes one."))?;
        let account = match &site.administrator {
            // Digests are compared in constant time.
            Some((digest, teacher)) if is_api && *digest == Digest::of_bytes(secret.as_bytes()) => {
                Some(teacher.clone())
            }
            _ => site.database.holder(&secret, false).await?,
        };
        Ok(Self {
            account: account
                .ok_or_else(|| stranger("That token is unknown or has expired. Your account page makes a new one."))?,
            secret,
        })
    }
}

impl FromRequestParts<Arc<Site>> for Teacher {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Reply<Self> {
        let caller = Some(Caller::from_request_parts(parts, site).await?).filter(|caller| caller.account.is_teacher());
        caller.map(Self).ok_or_else(|| Refusal::new(StatusCode::FORBIDDEN, "That is for teachers."))
    }
}

impl FromRequestParts<Arc<Site>> for Client {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Reply<Self> {
        let peer = ConnectInfo::<SocketAddr>::from_request_parts(parts, site).await?.ip().to_canonical();
        let named = parts.headers.get_all("x-forwarded-for").iter().next_back();
        let named = named.and_then(|value| value.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
        Ok(Self(named.filter(|_| peer.is_loopback()).unwrap_or(peer)))
    }
}

impl Caller {
    /// Whether the caller may see what belongs to an account.
    pub fn may_see(&self, owner: i64) -> bool {
        self.account.is_teacher() || self.account.id == owner
    }
}

pub struct Limit<Key: Hash + Eq + Clone> {
    limiter: DefaultKeyedRateLimiter<Key>,
    message: String,
}

impl<Key: Hash + Eq + Clone> Limit<Key> {
    fn new(per_minute: u32, what: &str) -> Self {
        let quota = Quota::per_minute(NonZeroU32::new(per_minute).unwrap_or(NonZeroU32::MIN));
        Self {
            limiter: RateLimiter::keyed(quota),
            message: format!("That is more than {per_minute} {what} a minute. Wait a few seconds."),
        }
    }

    pub fn count(&self, key: &Key) -> Reply<()> {
        if self.limiter.len() > KEYS_BEFORE_TIDYING {
            self.limiter.retain_recent();
        }
        self.limiter.check_key(key).map_err(|_| Refusal::new(StatusCode::TOO_MANY_REQUESTS, &self.message))
    }
}

pub struct Limits {
    /// With the address, or anyone could lock a classmate out.
    pub of_login: Limit<(Digest, IpAddr)>,
    pub of_address: Limit<IpAddr>,
    pub submissions: Limit<i64>,
    pub generations: Limit<i64>,
    pub hashing: Arc<Semaphore>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            of_login: Limit::new(SIGN_INS_OF_A_LOGIN, "tries of a password"),
            of_address: Limit::new(SIGN_INS_OF_AN_ADDRESS, "sign-ins from one address"),
            submissions: Limit::new(SUBMISSIONS_OF_A_STUDENT, "submissions"),
            generations: Limit::new(GENERATIONS_OF_AN_ACCOUNT, "steps of test generation"),
            hashing: Semaphore::new(HASHES_AT_ONCE).into(),
        }
    }
}
