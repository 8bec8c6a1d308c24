//! The pages. They work without scripts; those add comforts, such as the editor and a verdict that comes by itself.

pub mod account;
mod administration;
mod assignments;
mod authoring;
mod contests;
mod courses;
mod enrolling;
pub mod form;
pub mod frame;
mod generation;
mod home;
mod marking;
mod people;
mod program;
mod resuming;
mod solving;
mod submissions;
mod teaching;
mod terms;

pub use resuming::keep_form_of_stranger;

use super::{places::IN_A_COURSE, route::Route};
use crate::{accounts::model::Caller, addresses::escaped};
use askama::Template;
use assize_statement::{MATH_FONT, STYLE as STATEMENT_STYLE};
use axum::{
    http::{Method, StatusCode, Uri, header, response::Parts},
    response::{Html, IntoResponse, Redirect, Response},
};
use frame::Frame;

const STYLE: &str = include_str!("../../../templates/site.css");
const SCRIPT: &str = include_str!("../../../templates/site.js");
const EDITOR_STYLE: &str = include_str!("../../../templates/editor.css");
const EDITOR: [&str; 3] = [
    include_str!("../../../templates/highlighting.js"),
    include_str!("../../../templates/editor.js"),
    include_str!("../../../templates/program.js"),
];
const CONTEST_STYLE: &str = include_str!("../../../templates/contest.css");
const SLIP_STYLE: &str = include_str!("../../../templates/contest/slips.css");
const CONTEST_SCRIPTS: [&str; 2] =
    [include_str!("../../../templates/contest.js"), include_str!("../../../templates/scoreboard.js")];
const ICON: &str = include_str!("../../../templates/icon.svg");

fn asset(path: &'static str, media_type: &'static str, content: String) -> Route {
    let headers = [(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, "max-age=300")];
    Route::get(path, (headers, content))
}

fn of_the_site() -> Vec<Route> {
    let of_font = [(header::CONTENT_TYPE, "font/otf"), (header::CACHE_CONTROL, "max-age=2592000")];
    let styles = [assize_classroom::PAGE_STYLE, STYLE, STATEMENT_STYLE, EDITOR_STYLE, CONTEST_STYLE, SLIP_STYLE];
    vec![
        asset("/site.css", "text/css", styles.concat()),
        asset("/contest.js", "text/javascript", CONTEST_SCRIPTS.concat()),
        asset("/editor.js", "text/javascript", EDITOR.concat()),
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
        Route::get("/courses", courses::list),
        Route::post("/courses", courses::make),
        Route::get("/join/{secret}", courses::join_form),
        Route::post("/join/{secret}", courses::join),
        Route::get("/administration", administration::page),
        Route::post("/administration/invitations", administration::invite),
        Route::post("/administration/platforms", administration::register),
        Route::get("/administration/platforms/{id}/removal", administration::confirm_forgetting),
        Route::post("/administration/platforms/{id}/removal", administration::forget),
        Route::get("/submissions/{id}", submissions::page),
        Route::post("/submissions/{id}/hunt", submissions::hunt),
        Route::post("/submissions/{id}/comments", submissions::comment),
        Route::post("/submissions/{id}/comments/{number}/removal", submissions::remove_comment),
        Route::get("/generate", generation::prepare_form),
        Route::post("/generate", generation::prepare),
        Route::get("/generate/{id}", generation::generate_form),
        Route::post("/generate/{id}", generation::generate),
        Route::get("/generate/{id}/results", generation::results),
        Route::get("/generate/{id}/export", generation::export),
    ]
}

fn of_a_course() -> Vec<Route> {
    vec![
        Route::get("/problems/{name}", solving::problem),
        Route::post("/problems/{name}", solving::submit),
        Route::post("/problems/{name}/run", solving::run),
        Route::get("/problems/{name}/files/{file}", solving::file),
        Route::get("/submissions", submissions::list),
        Route::get("/upload-problem", authoring::upload_form),
        Route::post("/upload-problem", authoring::upload),
        Route::get("/write-problem", authoring::write_form),
        Route::post("/write-problem", authoring::write),
        Route::get("/problems/{name}/writing", authoring::edit_form),
        Route::post("/problems/{name}/writing", authoring::edit),
        Route::get("/problems/{name}/versions", authoring::versions),
        Route::post("/problems/{name}/versions", authoring::upload_version),
        Route::get("/problems/{name}/versions/{number}", authoring::download),
        Route::post("/problems/{name}/versions/{number}/restore", authoring::restore),
        Route::get("/problems/{name}/withdrawal", authoring::confirm_withdrawal),
        Route::post("/problems/{name}/withdrawal", authoring::withdraw),
        Route::post("/problems/{name}/settings", teaching::configure),
        Route::get("/problems/{name}/hunt", teaching::finds),
        Route::post("/problems/{name}/hunt", teaching::hunt),
        Route::post("/problems/{name}/hunt/tests", teaching::adopt),
        Route::get("/problems/{name}/rejudge", teaching::confirm_rejudging),
        Route::post("/problems/{name}/rejudge", teaching::rejudge),
        Route::get("/problems/{name}/rejudgings", teaching::changes),
        Route::post("/problems/{name}/rejudgings/{id}", teaching::settle_preview),
        Route::get("/problems/{name}/move", teaching::move_form),
        Route::post("/problems/{name}/move", teaching::move_submissions),
        Route::get("/standings", teaching::standings),
        Route::get("/gradebook", teaching::gradebook),
        Route::get("/new-assignment", assignments::new_form),
        Route::post("/new-assignment", assignments::make),
        Route::get("/assignments/{name}", assignments::page),
        Route::get("/assignments/{name}/plan", assignments::plan_form),
        Route::post("/assignments/{name}/plan", assignments::change),
        Route::get("/assignments/{name}/removal", assignments::confirm_removal),
        Route::post("/assignments/{name}/removal", assignments::remove),
        Route::get("/assignments/{name}/similar", assignments::similar),
        Route::get("/assignments/{name}/export", assignments::export),
        Route::get("/assignments/{name}/release", marking::confirm_release),
        Route::post("/assignments/{name}/release", marking::release),
        Route::get("/assignments/{name}/students/{id}", marking::page),
        Route::post("/assignments/{name}/students/{id}", marking::mark),
        Route::get("/grades", marking::grades),
        Route::get("/grades/export", marking::export),
        Route::get("/log", marking::log),
        Route::get("/accounts", people::accounts),
        Route::post("/accounts", enrolling::enrol),
        Route::post("/join-link", people::set_join_link),
        Route::get("/accounts/links", people::links),
        Route::get("/accounts/invitations", people::confirm_invitations),
        Route::post("/accounts/invitations", people::invite_all),
        Route::get("/accounts/{id}", people::person),
        Route::post("/accounts/{id}", people::change),
        Route::get("/accounts/{id}/invitation", people::confirm_invitation),
        Route::post("/accounts/{id}/invitation", people::invite),
        Route::get("/accounts/{id}/dismissal", people::confirm_dismissal),
        Route::post("/accounts/{id}/dismissal", people::dismiss),
        Route::get("/accounts/{id}/removal", people::confirm_removal),
        Route::post("/accounts/{id}/removal", people::remove),
        Route::get("/settings", courses::settings),
        Route::post("/settings", courses::change),
        Route::get("/copy", courses::copy_form),
        Route::post("/copy", courses::copy),
        Route::get("/export", courses::export),
        Route::post("/platform", courses::act_on_platform),
        Route::get("/platform/removal", courses::confirm_unlinking),
        Route::post("/platform/removal", courses::unlink),
    ]
}

/// A course's pages are served under its name, and those of the default course also at the top.
pub fn routes() -> Vec<Route> {
    let homes = [Route::get("/", home::home), Route::get(IN_A_COURSE, home::home)];
    let named = of_a_course().into_iter().map(|route| route.under(IN_A_COURSE));
    of_the_site().into_iter().chain(homes).chain(of_a_course()).chain(named).chain(contests::routes()).collect()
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
