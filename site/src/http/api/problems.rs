//! Reading problems, and a teacher's say over them.

use super::Routes;
use crate::{
    forms::FormKey,
    http::extract::{Bearer, Shared},
    paging::{Page, Paging},
    problems::model::{Attachment, Configuration, ProblemDetails, Successor, Summary},
    refusal::Reply,
    rejudgings::model::{Report, Wanted},
};
use axum::{
    Json,
    extract::{Path, Query, State},
    http::StatusCode,
};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_problems))
        .routes(routes!(show_problem, configure))
        .routes(routes!(file))
        .routes(routes!(rejudge))
        .routes(routes!(rejudgings))
        .routes(routes!(move_submissions))
}

#[derive(Serialize, ToSchema)]
struct Queued {
    queued: usize,
}

/// List the problems by name
#[utoipa::path(get, path = "/problems", params(Paging), responses((status = OK, body = Page<Summary>)))]
async fn list_problems(
    State(site): Shared,
    Bearer(caller): Bearer,
    Query(paging): Query<Paging>,
) -> Reply<Json<Page<Summary>>> {
    site.problems.list(caller.actor(), paging).await.map(Json)
}

/// A problem's statement and samples
#[utoipa::path(get, path = "/problems/{name}", responses((status = OK, body = ProblemDetails)))]
async fn show_problem(
    State(site): Shared,
    Bearer(caller): Bearer,
    Path(name): Path<String>,
) -> Reply<Json<ProblemDetails>> {
    site.problems.show(caller.actor(), &name).await.map(Json)
}

/// A picture in a statement, an attachment, or `statement.pdf`
#[utoipa::path(
    get,
    path = "/problems/{name}/files/{file}",
    responses((status = OK, content_type = "application/octet-stream"))
)]
async fn file(
    State(site): Shared,
    Bearer(caller): Bearer,
    Path((name, file)): Path<(String, String)>,
) -> Reply<Attachment> {
    site.problems.attachment(caller.actor(), &name, &file).await
}

/// Choose which failing inputs students see (teachers)
#[utoipa::path(patch, path = "/problems/{name}", responses((status = NO_CONTENT)))]
async fn configure(
    State(site): Shared,
    Bearer(caller): Bearer,
    Path(name): Path<String>,
    Json(wanted): Json<Configuration>,
) -> Reply<StatusCode> {
    site.problems.configure(caller.actor(), &name, wanted).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Read a problem from disk again, and judge all its submissions anew (teachers)
///
/// `GET /submissions?problem=NAME&changed=true` then lists what changed.
#[utoipa::path(post, path = "/problems/{name}/rejudge", responses((status = ACCEPTED, body = Queued)))]
async fn rejudge(
    State(site): Shared,
    Bearer(caller): Bearer,
    Path(name): Path<String>,
) -> Reply<(StatusCode, Json<Queued>)> {
    let queued = site.rejudgings.start(caller.actor(), &name, FormKey::default()).await?;
    Ok((StatusCode::ACCEPTED, Json(Queued { queued })))
}

/// Each student's best score before and after a rejudging (teachers)
#[utoipa::path(get, path = "/problems/{name}/rejudgings", params(Wanted), responses((status = OK, body = Report)))]
async fn rejudgings(
    State(site): Shared,
    Bearer(caller): Bearer,
    Path(name): Path<String>,
    Query(wanted): Query<Wanted>,
) -> Reply<Json<Report>> {
    site.rejudgings.report(caller.actor(), &name, wanted.id).await.map(Json)
}

/// Give the submissions of a problem that is no longer served to another, as after a renaming (teachers)
#[utoipa::path(post, path = "/problems/{name}/move", responses((status = NO_CONTENT)))]
async fn move_submissions(
    State(site): Shared,
    Bearer(caller): Bearer,
    Path(name): Path<String>,
    Json(successor): Json<Successor>,
) -> Reply<StatusCode> {
    site.problems.move_submissions(caller.actor(), &name, &successor.to).await?;
    Ok(StatusCode::NO_CONTENT)
}
