//! Signing in and out, invitations, and one's own account.

use super::{Frame, go_to, render};
use crate::{
    store::site::{Account, Purpose},
    web::{
        Reply, Shared, Site,
        access::{COOKIE, Caller, Client},
        accounts::{self, Credentials, NewPassword, Token},
    },
};
use askama::Template;
use axum::{
    Form, Json,
    extract::{Path, Query, State},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use serde::Deserialize;
use std::time::Duration;

#[derive(Deserialize)]
pub struct Return {
    #[serde(default)]
    next: String,
}

#[derive(Template)]
#[template(path = "site/sign_in.html")]
struct SignIn {
    frame: Frame,
    login: String,
}

#[derive(Template)]
#[template(path = "site/invitation.html")]
struct Invitation {
    frame: Frame,
    invited: Account,
}

#[derive(Template)]
#[template(path = "site/account.html")]
struct Own<'a> {
    frame: Frame,
    own: Account,
    address: &'a str,
    token: Option<String>,
}

/// An empty secret ends the session.
fn with_session(site: &Site, secret: &str, address: &str) -> Reply<Response> {
    let seconds = if secret.is_empty() { 0 } else { Purpose::Session.seconds() };
    let cookie = Cookie::build((COOKIE, secret.to_owned()))
        .path("/")
        .max_age(Duration::from_secs(seconds.unsigned_abs()).try_into()?);
    let cookie = cookie.http_only(true).same_site(SameSite::Lax).secure(site.address.starts_with("https:"));
    Ok((CookieJar::new().add(cookie), go_to(address)?).into_response())
}

pub async fn sign_in_form() -> Reply<Response> {
    render(StatusCode::OK, SignIn { frame: Frame::default(), login: String::new() })
}

pub async fn sign_in(
    site: Shared,
    client: Client,
    Query(Return { next }): Query<Return>,
    Form(credentials): Form<Credentials>,
) -> Reply<Response> {
    let mut page = SignIn { frame: Frame::default(), login: credentials.login.clone() };
    // A browser takes `//host` and `/\host` for other sites.
    let is_ours = next.starts_with('/')
        && !next.starts_with("//")
        && next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    match accounts::sign_in(site.clone(), client, Json(credentials)).await {
        Ok(Json(Token { token })) => with_session(&site, &token, if is_ours { &next } else { "/" }),
        Err(refusal) => render(page.frame.refused(refusal)?, page),
    }
}

pub async fn sign_out(site: Shared, caller: Caller) -> Reply<Response> {
    accounts::sign_out(site.clone(), caller).await?;
    with_session(&site, "", "/sign-in")
}

pub async fn invitation(State(site): Shared, Path(secret): Path<String>) -> Reply<Response> {
    render(StatusCode::OK, Invitation { frame: Frame::default(), invited: site.invited(&secret).await? })
}

pub async fn take_up_invitation(
    site: Shared,
    client: Client,
    Path(secret): Path<String>,
    Form(new): Form<NewPassword>,
) -> Reply<Response> {
    let mut page = Invitation { frame: Frame::default(), invited: site.invited(&secret).await? };
    match accounts::take_up_invitation(site.clone(), client, Path(secret), Json(new)).await {
        Ok(Json(Token { token })) => with_session(&site, &token, "/"),
        Err(refusal) => render(page.frame.refused(refusal)?, page),
    }
}

fn own_page<'a>(site: &'a Site, caller: &Caller, token: Option<String>) -> Own<'a> {
    Own { frame: Frame::of(caller, "/account"), own: caller.account.clone(), address: &site.address, token }
}

pub async fn own(State(site): Shared, caller: Caller) -> Reply<Response> {
    render(StatusCode::OK, own_page(&site, &caller, None))
}

pub async fn change_password(
    site: Shared,
    caller: Caller,
    client: Client,
    Form(new): Form<NewPassword>,
) -> Reply<Response> {
    let mut page = own_page(&site, &caller, None);
    match accounts::change_password(site.clone(), caller, client, Json(new)).await {
        Ok(Json(Token { token })) => with_session(&site, &token, "/account#changed"),
        Err(refusal) => render(page.frame.refused(refusal)?, page),
    }
}

pub async fn make_token(site: Shared, caller: Caller) -> Reply<Response> {
    let Json(Token { token }) = accounts::make_token(site.clone(), caller.clone(), Path(caller.account.id)).await?;
    render(StatusCode::OK, own_page(&site, &caller, Some(token)))
}
