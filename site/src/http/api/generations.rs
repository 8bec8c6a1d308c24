//! Generating tests for a source.

use super::{Receipt, Routes};
use crate::{
    forms::FormKey,
    generations::model::{Entry, Generation, Numbers, Order},
    http::{
        downloads::Download,
        extract::{Bearer, Shared},
    },
    ids::GenerationId,
    paging::{Page, Paging},
    refusal::Reply,
};
use axum::{
    Json,
    extract::{Path, Query, State},
    http::StatusCode,
    response::Response,
};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(prepare, list_generations))
        .routes(routes!(show_generation))
        .routes(routes!(run))
        .routes(routes!(export))
}

#[derive(Deserialize, ToSchema)]
struct Preparation {
    #[serde(flatten)]
    numbers: Numbers,
    file_name: String,
    source: String,
}

/// Instrument a source, and list its functions
#[utoipa::path(post, path = "/generations", responses((status = CREATED, body = Receipt)))]
async fn prepare(
    State(site): Shared,
    Bearer(caller): Bearer,
    Json(given): Json<Preparation>,
) -> Reply<(StatusCode, Json<Receipt>)> {
    let Preparation { numbers, file_name, source } = given;
    let GenerationId(id) =
        site.generations.prepare(caller.actor, numbers, file_name, source.into(), FormKey::default()).await?;
    Ok((StatusCode::CREATED, Json(Receipt { id })))
}

/// List the caller's own prepared sources, newest first
#[utoipa::path(get, path = "/generations", params(Paging), responses((status = OK, body = Page<Entry>)))]
async fn list_generations(
    State(site): Shared,
    Bearer(caller): Bearer,
    Query(paging): Query<Paging>,
) -> Reply<Json<Page<Entry>>> {
    site.generations.list(caller.actor, paging).await.map(Json)
}

/// A prepared source, with the progress or the results of its last run
#[utoipa::path(get, path = "/generations/{id}", responses((status = OK, body = Generation)))]
async fn show_generation(State(site): Shared, Bearer(caller): Bearer, Path(id): Path<i64>) -> Reply<Json<Generation>> {
    site.generations.show(caller.actor, GenerationId(id)).await.map(Json)
}

/// Start generating tests for some of its functions
#[utoipa::path(post, path = "/generations/{id}/run", responses((status = ACCEPTED)))]
async fn run(
    State(site): Shared,
    Bearer(caller): Bearer,
    Path(id): Path<i64>,
    Json(order): Json<Order>,
) -> Reply<StatusCode> {
    site.generations.start(caller.actor, GenerationId(id), order).await?;
    Ok(StatusCode::ACCEPTED)
}

/// The generated cases as a spreadsheet
#[utoipa::path(
    get,
    path = "/generations/{id}/export",
    params(Download),
    responses((status = OK, content_type = "application/octet-stream"))
)]
async fn export(
    State(site): Shared,
    Bearer(caller): Bearer,
    Path(id): Path<i64>,
    Query(download): Query<Download>,
) -> Reply<Response> {
    let generation = site.generations.show(caller.actor, GenerationId(id)).await?;
    download.of_cases(generation.document.results).await
}
