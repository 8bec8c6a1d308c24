//! Signing in and out, invitations, and one's own account.

use super::frame::{Frame, go_to, show, show_as};
use crate::{
    accounts::model::{Account, Caller, Credentials, NewPassword, Purpose, Token},
    http::extract::{COOKIE, Client, Session, Shared},
    refusal::Reply,
    site::Site,
};
use askama::Template;
use axum::{
    Form,
    extract::{Path, Query, State},
    response::{IntoResponse, Response},
};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use serde::Deserialize;
use std::time::Duration;

/// Where to go after signing in.
#[derive(Deserialize)]
pub struct Return {
    #[serde(default)]
    next: String,
}

impl Return {
    /// A browser takes `//host` and `/\host` for other sites.
    fn on_this_site(&self) -> &str {
        let is_plain = self.next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
        if is_plain && self.next.starts_with('/') && !self.next.starts_with("//") { &self.next } else { "/" }
    }
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignIn {
    frame: Frame,
    login: String,
}

#[derive(Template)]
#[template(path = "invitation.html")]
struct Invitation {
    frame: Frame,
    invited: Account,
}

#[derive(Template)]
#[template(path = "account.html")]
struct Own<'a> {
    frame: Frame,
    own: &'a Account,
    address: &'a str,
    token: Option<String>,
}

impl<'a> Own<'a> {
    fn new(site: &'a Site, caller: &'a Caller, token: Option<String>) -> Self {
        Self { frame: Frame::of(caller, "/account"), own: &caller.account, address: &site.address, token }
    }
}

/// Without a token, it ends the session.
fn go_with_session(site: &Site, token: Option<Token>, address: &str) -> Reply<Response> {
    let seconds = if token.is_some() { Purpose::Session.seconds() } else { 0 };
    let cookie = Cookie::build((COOKIE, token.map(|it| it.token).unwrap_or_default()))
        .path("/")
        .max_age(Duration::from_secs(seconds.unsigned_abs()).try_into()?)
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(site.address.starts_with("https:"));
    Ok((CookieJar::new().add(cookie), go_to(address)?).into_response())
}

pub async fn sign_in_form() -> Reply<Response> {
    show(SignIn { frame: Frame::default(), login: String::new() })
}

pub async fn sign_in(
    State(site): Shared,
    Client(client): Client,
    Query(back): Query<Return>,
    Form(credentials): Form<Credentials>,
) -> Reply<Response> {
    let mut page = SignIn { frame: Frame::default(), login: credentials.login.clone() };
    match site.accounts.sign_in(credentials, client).await {
        Ok(token) => go_with_session(&site, Some(token), back.on_this_site()),
        Err(refusal) => show_as(page.frame.refused(refusal)?, page),
    }
}

pub async fn sign_out(State(site): Shared, Session(caller): Session) -> Reply<Response> {
    site.accounts.sign_out(&caller).await?;
    go_with_session(&site, None, "/sign-in")
}

pub async fn invitation(State(site): Shared, Path(secret): Path<String>) -> Reply<Response> {
    show(Invitation { frame: Frame::default(), invited: site.accounts.invited(&secret).await? })
}

pub async fn take_up_invitation(
    State(site): Shared,
    Client(client): Client,
    Path(secret): Path<String>,
    Form(new): Form<NewPassword>,
) -> Reply<Response> {
    let mut page = Invitation { frame: Frame::default(), invited: site.accounts.invited(&secret).await? };
    match site.accounts.take_up_invitation(&secret, new, client).await {
        Ok(token) => go_with_session(&site, Some(token), "/"),
        Err(refusal) => show_as(page.frame.refused(refusal)?, page),
    }
}

pub async fn own(State(site): Shared, Session(caller): Session) -> Reply<Response> {
    show(Own::new(&site, &caller, None))
}

pub async fn change_password(
    State(site): Shared,
    Session(caller): Session,
    Client(client): Client,
    Form(new): Form<NewPassword>,
) -> Reply<Response> {
    let mut page = Own::new(&site, &caller, None);
    match site.accounts.change_password(&caller, new, client).await {
        Ok(token) => go_with_session(&site, Some(token), "/account#changed"),
        Err(refusal) => show_as(page.frame.refused(refusal)?, page),
    }
}

pub async fn make_token(State(site): Shared, Session(caller): Session) -> Reply<Response> {
    let Token { token } = site.accounts.make_token(caller.actor(), caller.account.id).await?;
    show(Own::new(&site, &caller, Some(token)))
}
