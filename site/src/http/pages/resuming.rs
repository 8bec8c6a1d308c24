//! A form that comes after its session has ended. The sign-in page carries it, and then sends it on.

use super::{
    account::{Kept, SignIn, with_session},
    frame::show_as,
};
use crate::{
    accounts::model::Credentials,
    http::extract::{COOKIE, Client, MAX_BODY_BYTES, Session, Shared},
    refusal::{Reason, Refusal, Reply},
    site::Site,
};
use axum::{
    Form,
    body::{self, Body},
    extract::{DefaultBodyLimit, FromRequest, Request, State},
    http::{Method, StatusCode, Uri, header},
    middleware::Next,
    response::Response,
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use serde::Deserialize;
use std::net::IpAddr;

/// Ends the query of the sign-in page's form.
const MARK: &str = "resumed=yes";

#[derive(Deserialize)]
struct Resumed {
    #[serde(flatten)]
    credentials: Credentials,
    #[serde(flatten)]
    kept: Kept,
}

/// These need no session, or hold a password, which no page may carry.
fn is_never_kept(path: &str) -> bool {
    ["/sign-in", "/sign-out", "/account"].contains(&path)
        || ["/invitation/", "/join/"].iter().any(|start| path.starts_with(start))
}

fn own_address(uri: &Uri) -> String {
    format!("{}?{}", uri.path(), uri.query().unwrap_or_default())
}

fn too_large_to_keep() -> Refusal {
    Refusal::new(
        Reason::Forbidden,
        "Your session has ended, and this is too large to keep. Sign in, and send it again.",
    )
}

async fn ask_to_sign_in(request: Request) -> Reply<Response> {
    let (parts, content) = request.into_parts();
    let content = body::to_bytes(content, MAX_BODY_BYTES).await.map_err(|_| too_large_to_keep())?;
    let media_type = parts.headers.get(header::CONTENT_TYPE).and_then(|it| it.to_str().ok()).unwrap_or_default();
    let address = format!("{}&{MARK}", own_address(&parts.uri));
    let kept = Kept { media_type: media_type.into(), content: BASE64.encode(content), address };
    show_as(StatusCode::UNAUTHORIZED, SignIn { kept: Some(kept), ..SignIn::default() })
}

async fn sign_in_and_send(site: &Site, client: IpAddr, request: Request, next: Next) -> Reply<Response> {
    let (mut parts, content) = request.into_parts();
    let mut with_kept_form = Request::from_parts(parts.clone(), content);
    // Base64 is a third longer than what it holds.
    DefaultBodyLimit::max(2 * MAX_BODY_BYTES).apply(&mut with_kept_form);
    let form = Form::from_request(with_kept_form, &()).await;
    let Form(Resumed { credentials, kept }) = form.map_err(|rejection| Refusal::invalid(rejection.body_text()))?;
    let login = credentials.login.clone();
    let token = match site.accounts.sign_in(credentials, client).await {
        Ok(token) => token,
        Err(refusal) => {
            let kept = Some(Kept { address: own_address(&parts.uri), ..kept });
            let mut page = SignIn { login, kept, ..SignIn::default() };
            return show_as(page.frame.refused(refusal)?, page);
        }
    };
    let damaged = || Refusal::invalid("The form has been damaged. Go back, and send it again.");
    let content = BASE64.decode(kept.content).map_err(|_| damaged())?;
    parts.headers.insert(header::CONTENT_TYPE, kept.media_type.parse().map_err(|_| damaged())?);
    parts.headers.insert(header::CONTENT_LENGTH, content.len().into());
    parts.headers.insert(header::COOKIE, format!("{COOKIE}={}", token.token).parse()?);
    with_session(site, Some(token), next.run(Request::from_parts(parts, Body::from(content))).await)
}

pub async fn keep_form_of_stranger(
    State(site): Shared,
    Client(client): Client,
    mut request: Request,
    next: Next,
) -> Reply<Response> {
    if request.method() != Method::POST || is_never_kept(request.uri().path()) {
        return Ok(next.run(request).await);
    }
    if request.uri().query().is_some_and(|query| query.ends_with(MARK)) {
        return sign_in_and_send(&site, client, request, next).await;
    }
    match Session::of(&site, request.headers()).await {
        Err(refusal) if refusal.reason == Reason::Stranger => ask_to_sign_in(request).await,
        Err(other) => Err(other),
        Ok(session) => {
            request.extensions_mut().insert(session);
            Ok(next.run(request).await)
        }
    }
}
