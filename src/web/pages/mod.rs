//! The pages. They work without scripts; one small script keeps a page that waits for the judge up to date.

mod account;
mod form;
mod generation;
mod judging;
mod teaching;

use super::{Reply, Site, access::Caller, problems, standings};
use crate::store::site::Account;
use askama::Template;
use axum::{
    Router,
    http::{Method, StatusCode, Uri, header, response::Parts},
    response::{Html, IntoResponse, Redirect, Response},
    routing::{get, post},
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use std::sync::Arc;

const STYLE: &str =
    concat!(include_str!("../../../templates/page.css"), include_str!("../../../templates/site/site.css"));
const SCRIPT: &str = include_str!("../../../templates/site/site.js");

pub fn routes() -> Router<Arc<Site>> {
    let asset = |media_type, content| {
        get(([(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, "max-age=300")], content))
    };
    Router::new()
        .route("/site.css", asset("text/css", STYLE))
        .route("/site.js", asset("text/javascript", SCRIPT))
        .route("/icon.svg", asset("image/svg+xml", include_str!("../../../templates/site/icon.svg")))
        .route("/sign-in", get(account::sign_in_form).post(account::sign_in))
        .route("/sign-out", post(account::sign_out))
        .route("/invitation/{secret}", get(account::invitation).post(account::take_up_invitation))
        .route("/account", get(account::own).post(account::change_password))
        .route("/account/token", post(account::make_token))
        .route("/", get(judging::problems))
        .route("/problems/{name}", get(judging::problem).post(judging::submit))
        .route("/problems/{name}/files/{file}", get(problems::file))
        .route("/submissions", get(judging::submissions))
        .route("/submissions/{id}", get(judging::submission))
        .route("/problems/{name}/settings", post(teaching::configure))
        .route("/problems/{name}/rejudge", get(teaching::changes).post(teaching::rejudge))
        .route("/standings", get(teaching::standings))
        .route("/gradebook", get(standings::gradebook))
        .route("/accounts", get(teaching::accounts).post(teaching::enrol))
        .route("/accounts/{id}/invitation", post(teaching::invite))
        .route("/accounts/{id}/removal", post(teaching::remove))
        .route("/generate", get(generation::prepare_form).post(generation::prepare))
        .route("/generate/{id}", get(generation::generate_form).post(generation::generate))
        .route("/generate/{id}/results", get(generation::results))
        .route("/generate/{id}/export", get(super::generations::export))
}

/// What every page has around its own part.
#[derive(Default)]
struct Frame {
    account: Option<Account>,
    /// The link of the navigation that the page is under.
    section: &'static str,
    /// Why the form on this page was refused.
    error: Option<String>,
    /// Whether the page waits for the judge, and renews itself.
    is_live: bool,
}

impl Frame {
    fn of(caller: &Caller, section: &'static str) -> Self {
        Self { account: Some(caller.account.clone()), section, ..Self::default() }
    }

    fn is_teacher(&self) -> bool {
        self.account.as_ref().is_some_and(Account::is_teacher)
    }

    fn links(&self) -> Vec<(&'static str, &'static str)> {
        let of_teachers =
            [("/standings", "Standings"), ("/accounts", "Accounts")].into_iter().filter(|_| self.is_teacher());
        [("/", "Problems"), ("/submissions", "Submissions")]
            .into_iter()
            .chain(of_teachers)
            .chain([("/generate", "Generate tests")])
            .collect()
    }

    /// Keeps a refusal that the user can mend for the page to show, and returns the page's status.
    fn refused(&mut self, refusal: super::Refusal) -> Reply<StatusCode> {
        if refusal.status.is_server_error() {
            return Err(refusal);
        }
        self.error = Some(refusal.message);
        Ok(refusal.status)
    }
}

fn render(status: StatusCode, page: impl Template) -> Reply<Response> {
    Ok((status, Html(page.render()?)).into_response())
}

fn go_to(address: &str) -> Reply<Response> {
    Ok(Redirect::to(address).into_response())
}

pub fn path_part(text: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, ESCAPED).to_string()
}

#[derive(Template)]
#[template(path = "site/refusal.html")]
struct RefusalPage {
    frame: Frame,
    title: &'static str,
    message: String,
}

/// A stranger is sent to sign in, and from there back to the page.
pub fn refusal(parts: Parts, method: &Method, uri: &Uri, message: String) -> Response {
    if parts.status == StatusCode::UNAUTHORIZED {
        let back = uri
            .path_and_query()
            .filter(|it| method == Method::GET && *it != "/")
            .map(|it| format!("?next={}", path_part(it.as_str())));
        return Redirect::to(&format!("/sign-in{}", back.unwrap_or_default())).into_response();
    }
    let page =
        RefusalPage { frame: Frame::default(), title: parts.status.canonical_reason().unwrap_or("Error"), message };
    (parts, Html(page.render().unwrap_or_default())).into_response()
}
