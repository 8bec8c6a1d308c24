//! The pages. They work without scripts; one small script adds comforts, such as a verdict that comes by itself.

mod account;
mod enrolling;
mod form;
mod frame;
mod generation;
mod judging;
mod people;
mod program;
mod resuming;
mod teaching;

pub use resuming::keep_form_of_stranger;

use super::route::Route;
use crate::{accounts::model::Caller, addresses::escaped};
use askama::Template;
use axum::{
    http::{Method, StatusCode, Uri, header, response::Parts},
    response::{Html, IntoResponse, Redirect, Response},
};
use frame::Frame;

const STYLE: &str = include_str!("../../../templates/site.css");
const STATEMENT_STYLE: &str = include_str!("../../../templates/statement.css");
const MATH_FONT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/math.otf"));
const SCRIPT: &str = include_str!("../../../templates/site.js");
const ICON: &str = include_str!("../../../templates/icon.svg");

fn asset(path: &'static str, media_type: &'static str, content: String) -> Route {
    let headers = [(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, "max-age=300")];
    Route::get(path, (headers, content))
}

pub fn routes() -> Vec<Route> {
    let of_font = [(header::CONTENT_TYPE, "font/otf"), (header::CACHE_CONTROL, "max-age=2592000")];
    vec![
        asset("/site.css", "text/css", [assize_classroom::PAGE_STYLE, STYLE, STATEMENT_STYLE].concat()),
        asset("/site.js", "text/javascript", SCRIPT.into()),
        asset("/icon.svg", "image/svg+xml", ICON.into()),
        Route::get("/math.otf", (of_font, MATH_FONT)),
        Route::get("/sign-in", account::sign_in_form),
        Route::post("/sign-in", account::sign_in),
        Route::post("/sign-out", account::sign_out),
        Route::get("/invitation/{secret}", account::invitation),
        Route::post("/invitation/{secret}", account::take_up_invitation),
        Route::get("/account", account::own),
        Route::post("/account", account::change_password),
        Route::get("/account/token", account::confirm_token),
        Route::post("/account/token", account::make_token),
        Route::get("/", judging::problems),
        Route::get("/problems/{name}", judging::problem),
        Route::post("/problems/{name}", judging::submit),
        Route::get("/problems/{name}/files/{file}", judging::file),
        Route::get("/submissions", judging::submissions),
        Route::get("/submissions/{id}", judging::submission),
        Route::post("/submissions/{id}/hunt", judging::hunt),
        Route::post("/problems/{name}/settings", teaching::configure),
        Route::get("/problems/{name}/rejudge", teaching::confirm_rejudging),
        Route::post("/problems/{name}/rejudge", teaching::rejudge),
        Route::get("/problems/{name}/rejudgings", teaching::changes),
        Route::get("/problems/{name}/move", teaching::move_form),
        Route::post("/problems/{name}/move", teaching::move_submissions),
        Route::get("/standings", teaching::standings),
        Route::get("/gradebook", teaching::gradebook),
        Route::get("/accounts", people::accounts),
        Route::post("/accounts", enrolling::enrol),
        Route::get("/accounts/links", people::links),
        Route::get("/accounts/invitations", people::confirm_invitations),
        Route::post("/accounts/invitations", people::invite_all),
        Route::get("/accounts/{id}/invitation", people::confirm_invitation),
        Route::post("/accounts/{id}/invitation", people::invite),
        Route::get("/accounts/{id}/removal", people::confirm_removal),
        Route::post("/accounts/{id}/removal", people::remove),
        Route::get("/generate", generation::prepare_form),
        Route::post("/generate", generation::prepare),
        Route::get("/generate/{id}", generation::generate_form),
        Route::post("/generate/{id}", generation::generate),
        Route::get("/generate/{id}/results", generation::results),
        Route::get("/generate/{id}/export", generation::export),
    ]
}

#[derive(Template)]
#[template(path = "refusal.html")]
struct RefusalPage {
    frame: Frame,
    title: &'static str,
    message: String,
}

/// A stranger is sent to sign in, and from there back to the page.
pub fn refusal(parts: Parts, method: &Method, uri: &Uri, reader: Option<Caller>, message: String) -> Response {
    if parts.status == StatusCode::UNAUTHORIZED {
        let wanted = uri.path_and_query().filter(|wanted| method == Method::GET && *wanted != "/");
        let query = wanted.map(|wanted| format!("?next={}", escaped(wanted.as_str())));
        return Redirect::to(&format!("/sign-in{}", query.unwrap_or_default())).into_response();
    }
    let title = parts.status.canonical_reason().unwrap_or("Error");
    let frame = reader.map(|caller| Frame::of(&caller, "")).unwrap_or_default();
    let page = RefusalPage { frame, title, message };
    (parts, Html(page.render().unwrap_or_default())).into_response()
}
