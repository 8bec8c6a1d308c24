//! The routes that a learning platform leads a browser to. Their pages may stand in its frame, and need no cookie.

use super::{
    extract::{Client, Shared},
    pages::{
        account::with_session,
        form::Upload,
        frame::{Frame, go_to, show, show_as},
    },
    route::Route,
};
use crate::{
    assignments::model::Assignment,
    courses::NewCourse,
    lti::{Arrival, Linking, Login},
    refusal::{Reason, Refusal, Reply},
    site::Site,
    texts,
    zone::Zone,
};
use askama::Template;
use axum::{
    Form, Json,
    extract::{Path, State},
    http::HeaderMap,
    response::{IntoResponse, Response},
};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use jsonwebtoken::jwk::JwkSet;

pub const PREFIX: &str = "/lti/";
/// Any platform may frame these pages, since each needs a secret in its address. A form leads back to that platform.
pub const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; font-src 'self'; \
    frame-ancestors *; base-uri 'none'";
const COOKIE: &str = "assize_launch";

#[derive(Template)]
#[template(path = "arrival.html")]
struct ArrivalPage {
    frame: Frame,
    arrival: Arrival,
    choices: Vec<Assignment>,
    form: Upload,
}

#[derive(Template)]
#[template(path = "picked.html")]
struct Picked {
    frame: Frame,
    return_url: String,
    token: String,
}

/// Those that other sites send their forms to.
pub fn open_routes() -> Vec<Route> {
    vec![
        Route::get("/lti/jwks", keys),
        Route::get("/lti/login", login),
        Route::post("/lti/login", login),
        Route::post("/lti/launch", launch),
    ]
}

pub fn own_routes() -> Vec<Route> {
    vec![Route::get("/lti/tickets/{secret}", arrive), Route::post("/lti/tickets/{secret}", go_on)]
}

async fn keys(State(site): Shared) -> Reply<Json<JwkSet>> {
    site.lti.own_keys().await.map(Json)
}

async fn login(
    State(site): Shared,
    Client(client): Client,
    cookies: CookieJar,
    Form(login): Form<Login>,
) -> Reply<Response> {
    let browser = cookies.get(COOKIE).map_or_else(texts::new_secret, |cookie| cookie.value().into());
    let next = go_to(&site.lti.login(login, &browser, client).await?)?;
    let cookie = Cookie::build((COOKIE, browser)).path(PREFIX).http_only(true).same_site(SameSite::Lax);
    Ok((CookieJar::new().add(cookie.secure(site.address.starts_with("https:"))), next).into_response())
}

/// The browser sends its cookie only with the request after this one, since this is another site's form.
async fn launch(State(site): Shared, form: Upload) -> Reply<Response> {
    if !form.field("error").is_empty() {
        let why = texts::as_line(&format!("{} {}", form.field("error"), form.field("error_description")));
        return Err(Refusal::new(Reason::Forbidden, format!("The platform did not sign you in: {why}.")));
    }
    go_to(&format!("/lti/tickets/{}", site.lti.launch(form.field("state"), form.field("id_token")).await?))
}

impl ArrivalPage {
    async fn new(site: &Site, arrival: Arrival, form: Option<Upload>) -> Reply<Self> {
        let is_picking = arrival.message.picking.is_some() && arrival.course.is_some();
        let choices = if is_picking { site.lti.choices(&arrival).await? } else { Vec::new() };
        let title = &arrival.message.title;
        let form = form.unwrap_or_else(|| Upload::of([("name", title.clone()), ("slug", texts::slug_of(title))]));
        Ok(Self { frame: Frame::default(), arrival, choices, form })
    }
}

async fn enter(site: &Site, ticket: &str) -> Reply<Response> {
    let (token, page) = site.lti.enter(ticket).await?;
    with_session(site, Some(token), go_to(&page)?)
}

/// It asks first, unless the browser has started this launch itself, in a window of its own.
async fn arrive(
    State(site): Shared,
    Path(ticket): Path<String>,
    cookies: CookieJar,
    headers: HeaderMap,
) -> Reply<Response> {
    let arrival = site.lti.arrival(&ticket).await?;
    let has_own_window = headers.get("sec-fetch-dest").is_some_and(|destination| destination == "document");
    let is_own = cookies.get(COOKIE).is_some_and(|cookie| arrival.was_started_by(cookie.value()));
    if has_own_window && is_own && arrival.course.is_some() && arrival.message.picking.is_none() {
        return enter(&site, &ticket).await;
    }
    show(ArrivalPage::new(&site, arrival, None).await?)
}

async fn take_step(site: &Site, ticket: &str, form: &Upload) -> Reply<Response> {
    let linking = match form.field("step") {
        "new" => Linking::New(NewCourse::from(form)),
        "existing" => Linking::Existing(form.field("code").into()),
        "pick" => {
            let names: Vec<String> = form.all("assignment").map(String::from).collect();
            let (return_url, token) = site.lti.pick(ticket, &names).await?;
            return show(Picked { frame: Frame::default(), return_url, token });
        }
        _ => return enter(site, ticket).await,
    };
    site.lti.link_course(ticket, linking).await?;
    go_to(&format!("/lti/tickets/{ticket}"))
}

async fn go_on(State(site): Shared, Path(ticket): Path<String>, form: Upload) -> Reply<Response> {
    let arrival = site.lti.arrival(&ticket).await?;
    match take_step(&site, &ticket, &form).await {
        Ok(response) => Ok(response),
        Err(refusal) => {
            let mut page = ArrivalPage::new(&site, arrival, Some(form)).await?;
            show_as(page.frame.refused(refusal)?, page)
        }
    }
}
