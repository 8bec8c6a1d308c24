//! Finding what a problem's tests miss, and judging its submissions again.

use super::Routes;
use crate::{
    forms::FormKey,
    http::{
        extract::{Acting, Shared},
        places::{Id, Name},
    },
    ids::RejudgingId,
    problems::model::Published,
    refusal::{Refusal, Reply},
    rejudgings::model::{Manner, Report, Wanted},
    surveys::model::{Adoption, Survey, SurveyOrder},
};
use axum::{
    Json,
    extract::{Query, State},
    http::StatusCode,
};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

pub fn course_routes() -> Routes {
    Routes::new()
        .routes(routes!(rejudge, discard_preview))
        .routes(routes!(rejudgings))
        .routes(routes!(apply_preview))
        .routes(routes!(start_survey, show_survey))
        .routes(routes!(adopt))
}

#[derive(Serialize, ToSchema)]
struct Queued {
    queued: usize,
}

/// Judge all of a problem's submissions anew. One from the server's folder is read from there again (teachers)
///
/// `GET /problems/{name}/rejudgings` then tells what changes.
#[utoipa::path(post, path = "/problems/{name}/rejudge", params(Manner), responses((status = ACCEPTED, body = Queued)))]
async fn rejudge(
    State(site): Shared,
    Acting(member): Acting,
    Name(name): Name,
    Query(manner): Query<Manner>,
) -> Reply<(StatusCode, Json<Queued>)> {
    let queued = site.rejudgings.start(&member, &name, manner.preview, FormKey::default()).await?;
    Ok((StatusCode::ACCEPTED, Json(Queued { queued })))
}

/// End a preview without applying it (teachers)
#[utoipa::path(delete, path = "/problems/{name}/rejudge", responses((status = NO_CONTENT)))]
async fn discard_preview(State(site): Shared, Acting(member): Acting, Name(name): Name) -> Reply<StatusCode> {
    site.rejudgings.discard(&member, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Each student's best score before and after a rejudging (teachers)
#[utoipa::path(get, path = "/problems/{name}/rejudgings", params(Wanted), responses((status = OK, body = Report)))]
async fn rejudgings(
    State(site): Shared,
    Acting(member): Acting,
    Name(name): Name,
    Query(wanted): Query<Wanted>,
) -> Reply<Json<Report>> {
    site.rejudgings.report(&member, &name, wanted.id).await.map(Json)
}

/// Give each submission the verdict that a preview has shown (teachers)
#[utoipa::path(post, path = "/problems/{name}/rejudgings/{id}/apply", responses((status = NO_CONTENT)))]
async fn apply_preview(State(site): Shared, Acting(member): Acting, Name(name): Name, Id(id): Id) -> Reply<StatusCode> {
    site.rejudgings.apply(&member, &name, RejudgingId(id)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Search for inputs that break the programs which pass the tests (teachers)
#[utoipa::path(post, path = "/problems/{name}/hunt", responses((status = ACCEPTED)))]
async fn start_survey(
    State(site): Shared,
    Acting(member): Acting,
    Name(name): Name,
    Json(order): Json<SurveyOrder>,
) -> Reply<StatusCode> {
    site.surveys.start(&member, &name, order.against).await?;
    Ok(StatusCode::ACCEPTED)
}

/// The last such search, with its finds once it is done (teachers)
#[utoipa::path(get, path = "/problems/{name}/hunt", responses((status = OK, body = Survey)))]
async fn show_survey(State(site): Shared, Acting(member): Acting, Name(name): Name) -> Reply<Json<Survey>> {
    site.surveys.show(&member, &name).await?.map(Json).ok_or_else(|| Refusal::not_found("hunt"))
}

/// Make some of its finds secret tests, in a new version. No verdict changes until a rejudging (teachers)
#[utoipa::path(post, path = "/problems/{name}/hunt/tests", responses((status = OK, body = Published)))]
async fn adopt(
    State(site): Shared,
    Acting(member): Acting,
    Name(name): Name,
    Json(adoption): Json<Adoption>,
) -> Reply<Json<Published>> {
    site.surveys.adopt(&member, &name, &adoption.finds).await.map(Json)
}
