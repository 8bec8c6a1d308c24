//! Learning platforms, and a course's link to one.

use super::{Receipt, Routes};
use crate::{
    courses::sql::Secret,
    http::{
        extract::{Acting, Bearer, Shared},
        places::Id,
    },
    ids::PlatformId,
    lti::model::{Fetched, Link, Platform, Registration},
    paging::Page,
    refusal::{Refusal, Reply},
};
use axum::{Json, extract::State, http::StatusCode};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_platforms, register)).routes(routes!(forget))
}

pub fn course_routes() -> Routes {
    Routes::new()
        .routes(routes!(show_link, unlink))
        .routes(routes!(make_code))
        .routes(routes!(fetch_roster))
        .routes(routes!(send_again))
}

#[derive(Serialize, ToSchema)]
struct Code {
    code: Option<String>,
}

/// List the platforms from which launches are taken (the administrator)
#[utoipa::path(get, path = "/platforms", responses((status = OK, body = Page<Platform>)))]
async fn list_platforms(State(site): Shared, Bearer(caller): Bearer) -> Reply<Json<Page<Platform>>> {
    Ok(Json(Page { items: site.lti.platforms(caller.actor).await?, next: None }))
}

/// Add one, or replace that with the same issuer and client id (the administrator)
#[utoipa::path(post, path = "/platforms", responses((status = OK, body = Receipt)))]
async fn register(
    State(site): Shared,
    Bearer(caller): Bearer,
    Json(given): Json<Registration>,
) -> Reply<Json<Receipt>> {
    Ok(Json(Receipt { id: site.lti.register(caller.actor, given).await?.0 }))
}

/// Remove one to which no course is linked (the administrator)
#[utoipa::path(delete, path = "/platforms/{id}", responses((status = NO_CONTENT)))]
async fn forget(State(site): Shared, Bearer(caller): Bearer, Id(id): Id) -> Reply<StatusCode> {
    site.lti.forget(caller.actor, PlatformId(id)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The course's platform, and which grades it lacks and why (teachers)
#[utoipa::path(get, path = "/platform", responses((status = OK, body = Link)))]
async fn show_link(State(site): Shared, Acting(member): Acting) -> Reply<Json<Link>> {
    site.lti.link(&member).await?.map(Json).ok_or_else(|| Refusal::not_found("learning platform for this course"))
}

/// End the link. People and their work stay (teachers)
#[utoipa::path(delete, path = "/platform", responses((status = NO_CONTENT)))]
async fn unlink(State(site): Shared, Acting(member): Acting) -> Reply<StatusCode> {
    site.lti.unlink(&member).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The code with which a platform's teacher links their course to this one, once (teachers)
#[utoipa::path(put, path = "/platform/code", responses((status = OK, body = Code)))]
async fn make_code(State(site): Shared, Acting(member): Acting) -> Reply<Json<Code>> {
    Ok(Json(Code { code: site.courses.keep_secret(&member, Secret::Link, true).await? }))
}

/// Add everyone whom the platform lists, and remove its students whom it no longer does (teachers)
#[utoipa::path(post, path = "/platform/roster", responses((status = OK, body = Fetched)))]
async fn fetch_roster(State(site): Shared, Acting(member): Acting) -> Reply<Json<Fetched>> {
    site.lti.fetch_roster(&member).await.map(Json)
}

/// Send every grade again (teachers)
#[utoipa::path(post, path = "/platform/grades", responses((status = ACCEPTED)))]
async fn send_again(State(site): Shared, Acting(member): Acting) -> Reply<StatusCode> {
    site.lti.send_again(&member).await?;
    Ok(StatusCode::ACCEPTED)
}
