//! Handing in programs, and reading their verdicts and grades.

use super::{Receipt, Routes};
use crate::{
    forms::FormKey,
    gradebook::{Order, Row},
    http::{
        downloads::Download,
        extract::{Bearer, Shared},
    },
    hunts::model::Hunt,
    ids::SubmissionId,
    paging::{Page, Paging},
    refusal::{Refusal, Reply},
    submissions::model::{Selection, Submission, SubmissionDetails},
};
use assize_judge::Source;
use axum::{
    Json,
    extract::{Path, Query, State},
    http::StatusCode,
    response::Response,
};
use serde::Deserialize;
use std::collections::BTreeMap;
use utoipa::ToSchema;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(submit, list_submissions))
        .routes(routes!(show_submission))
        .routes(routes!(start_hunt, show_hunt))
        .routes(routes!(standings))
        .routes(routes!(gradebook))
}

#[derive(Deserialize, ToSchema)]
struct Handin {
    problem: String,
    file_name: String,
    source: String,
    /// Where the extension does not tell.
    language: Option<String>,
    /// Further files of the program, by path.
    #[serde(default)]
    files: BTreeMap<String, String>,
}

/// Submit a program. The answer comes only once it is stored
#[utoipa::path(post, path = "/submissions", responses((status = ACCEPTED, body = Receipt)))]
async fn submit(
    State(site): Shared,
    Bearer(caller): Bearer,
    Json(handin): Json<Handin>,
) -> Reply<(StatusCode, Json<Receipt>)> {
    let files = handin.files.into_iter().chain([(handin.file_name.clone(), handin.source)]);
    let mut source = Source::from_files(handin.file_name, files.map(|(path, text)| (path, text.into_bytes())));
    source.language = handin.language;
    let SubmissionId(id) =
        site.submissions.hand_in(caller.actor(), &handin.problem, source, FormKey::default()).await?;
    Ok((StatusCode::ACCEPTED, Json(Receipt { id })))
}

/// List submissions, newest first
#[utoipa::path(
    get,
    path = "/submissions",
    params(Selection, Paging),
    responses((status = OK, body = Page<Submission>))
)]
async fn list_submissions(
    State(site): Shared,
    Bearer(caller): Bearer,
    Query(selection): Query<Selection>,
    Query(paging): Query<Paging>,
) -> Reply<Json<Page<Submission>>> {
    site.submissions.list(caller.actor(), selection, paging).await.map(Json)
}

/// A submission, with its verdict once it is done
#[utoipa::path(get, path = "/submissions/{id}", responses((status = OK, body = SubmissionDetails)))]
async fn show_submission(
    State(site): Shared,
    Bearer(caller): Bearer,
    Path(id): Path<i64>,
) -> Reply<Json<SubmissionDetails>> {
    site.submissions.show(caller.actor(), SubmissionId(id)).await.map(Json)
}

/// Search for an input that breaks a submission. No verdict changes, and a second request starts no second search
#[utoipa::path(post, path = "/submissions/{id}/hunt", responses((status = ACCEPTED, body = Receipt)))]
async fn start_hunt(
    State(site): Shared,
    Bearer(caller): Bearer,
    Path(id): Path<i64>,
) -> Reply<(StatusCode, Json<Receipt>)> {
    site.hunts.start(caller.actor(), SubmissionId(id)).await?;
    Ok((StatusCode::ACCEPTED, Json(Receipt { id })))
}

/// That search, with what it has found once it is done
#[utoipa::path(get, path = "/submissions/{id}/hunt", responses((status = OK, body = Hunt)))]
async fn show_hunt(State(site): Shared, Bearer(caller): Bearer, Path(id): Path<i64>) -> Reply<Json<Hunt>> {
    site.hunts.show(caller.actor(), SubmissionId(id)).await?.map(Json).ok_or_else(|| Refusal::not_found("search"))
}

/// Each student's best score in each problem (teachers)
#[utoipa::path(get, path = "/standings", params(Order, Paging), responses((status = OK, body = Page<Row>)))]
async fn standings(
    State(site): Shared,
    Bearer(caller): Bearer,
    Query(order): Query<Order>,
    Query(paging): Query<Paging>,
) -> Reply<Json<Page<Row>>> {
    site.gradebook.grid(caller.actor(), &order, paging).await.map(Json)
}

/// The standings as a spreadsheet. A grade that waits for a verdict, or has a judge error, is left empty (teachers)
#[utoipa::path(
    get,
    path = "/gradebook",
    params(Download),
    responses((status = OK, content_type = "application/octet-stream"))
)]
async fn gradebook(State(site): Shared, Bearer(caller): Bearer, Query(download): Query<Download>) -> Reply<Response> {
    download.of_grades(site.gradebook.table(caller.actor()).await?).await
}
