//! Signing in and out, invitations, and one's own account.

use super::frame::{Confirmation, Frame, go_to, show, show_as};
use crate::{
    accounts::model::{Account, Caller, Credentials, NewPassword, Purpose, Token},
    forms::FormKey,
    http::extract::{COOKIE, Client, Session, Shared, form_key_in},
    refusal::Reply,
    site::Site,
};
use askama::Template;
use axum::{
    Form,
    extract::{Path, Query, State},
    http::Uri,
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

#[derive(Default, Template)]
#[template(path = "sign_in.html")]
pub struct SignIn {
    pub frame: Frame,
    pub login: String,
    /// A form that came without a session, and is sent once there is one.
    pub kept: Option<Kept>,
}

#[derive(Deserialize)]
pub struct Kept {
    pub media_type: String,
    /// In Base64.
    pub content: String,
    #[serde(skip)]
    pub address: String,
}

#[derive(Deserialize)]
pub struct FirstPassword {
    #[serde(default)]
    login: String,
    #[serde(flatten)]
    new: NewPassword,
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
    has_token: bool,
    /// One that has just been made.
    token: Option<String>,
}

impl<'a> Own<'a> {
    async fn new(site: &'a Site, caller: &'a Caller, token: Option<String>) -> Reply<Self> {
        let has_token = site.accounts.has_token(caller).await?;
        Ok(Self {
            frame: Frame::of(caller, "/account"),
            own: &caller.account,
            address: &site.address,
            has_token,
            token,
        })
    }
}

/// Without a token, it ends the session.
pub fn with_session(site: &Site, token: Option<Token>, response: Response) -> Reply<Response> {
    let seconds = if token.is_some() { Purpose::Session.seconds() } else { 0 };
    let cookie = Cookie::build((COOKIE, token.map(|it| it.token).unwrap_or_default()))
        .path("/")
        .max_age(Duration::from_secs(seconds.unsigned_abs()).try_into()?)
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(site.address.starts_with("https:"));
    Ok((CookieJar::new().add(cookie), response).into_response())
}

fn go_with_session(site: &Site, token: Option<Token>, address: &str) -> Reply<Response> {
    with_session(site, token, go_to(address)?)
}

pub async fn sign_in_form() -> Reply<Response> {
    show(SignIn::default())
}

pub async fn sign_in(
    State(site): Shared,
    Client(client): Client,
    Query(back): Query<Return>,
    Form(credentials): Form<Credentials>,
) -> Reply<Response> {
    let mut page = SignIn { login: credentials.login.clone(), ..SignIn::default() };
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
    Form(FirstPassword { login, new }): Form<FirstPassword>,
) -> Reply<Response> {
    let invited = match site.accounts.invited(&secret).await {
        Ok(invited) => invited,
        // The first of two clicks has used the link, and the browser has dropped its answer.
        Err(used) => {
            let token = site.accounts.sign_in(Credentials { login, password: new.password }, client).await;
            return go_with_session(&site, Some(token.map_err(|_| used)?), "/");
        }
    };
    let mut page = Invitation { frame: Frame::default(), invited };
    match site.accounts.take_up_invitation(&secret, new, client).await {
        Ok(token) => go_with_session(&site, Some(token), "/"),
        Err(refusal) => show_as(page.frame.refused(refusal)?, page),
    }
}

pub async fn own(State(site): Shared, Session(caller): Session, uri: Uri) -> Reply<Response> {
    let token = match form_key_in(&uri) {
        Some(form) => site.accounts.token_of_form(&caller, form).await?,
        None => None,
    };
    show(Own::new(&site, &caller, token).await?)
}

pub async fn change_password(
    State(site): Shared,
    Session(caller): Session,
    Client(client): Client,
    Form(new): Form<NewPassword>,
) -> Reply<Response> {
    let mut page = Own::new(&site, &caller, None).await?;
    match site.accounts.change_password(&caller, new, client).await {
        Ok(token) => go_with_session(&site, Some(token), "/account#changed"),
        Err(refusal) => show_as(page.frame.refused(refusal)?, page),
    }
}

pub async fn confirm_token(Session(caller): Session) -> Reply<Response> {
    show(Confirmation {
        frame: Frame::of(&caller, "/account"),
        question: "Replace your token?".into(),
        consequence: "The one that you have stops working, in every terminal and script that uses it.".into(),
        button: "Replace the token",
        query: String::new(),
        back: "/account".into(),
    })
}

pub async fn make_token(State(site): Shared, Session(caller): Session, form: FormKey) -> Reply<Response> {
    site.accounts.make_own_token(&caller, Some(caller.handout(form))).await?;
    go_to(&format!("/account?form={form}"))
}
