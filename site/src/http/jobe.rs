//! Jobe's routes. Its clients take a refusal as a JSON string.

use super::{errors::for_the_user, route::Route};
use crate::{
    jobe::{Holder, Jobe, MAX_RUN_BYTES, MAX_UPLOAD_BYTES, RunResult},
    refusal::{Reason, Refusal, blocking},
    site::Site,
};
use assize_judge::guest::Ending;
use axum::{
    Json,
    body::{self, Body, Bytes},
    extract::{FromRequestParts, Path},
    http::{StatusCode, request::Parts},
    response::{IntoResponse, Response},
};
use std::sync::Arc;

const PREFIX: &str = "/jobe/index.php/restapi";

pub fn routes() -> Vec<Route> {
    let routes = [
        Route::get("/languages", languages),
        Route::get("/languages/", languages),
        Route::post("/runs", run),
        Route::post("/runs/", run),
        Route::put("/files/{id}", put_file),
        Route::head("/files/{id}", check_file),
    ];
    routes.map(|route| route.under(PREFIX)).into()
}

struct Refused(Refusal);

impl From<Refusal> for Refused {
    fn from(refusal: Refusal) -> Self {
        Self(refusal)
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        let Self(refusal) = self;
        let status = StatusCode::from(refusal.reason);
        let message = if refusal.is_ours() { for_the_user(status, refusal.message) } else { refusal.message };
        (status, Json(message)).into_response()
    }
}

/// A client with a known key.
struct Keyed(Arc<Jobe>, Holder);

impl FromRequestParts<Arc<Site>> for Keyed {
    type Rejection = Refused;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self, Refused> {
        let off =
            || Refusal::new(Reason::NotFound, "Jobe's API is off here. `assize serve --jobe-keys FILE` turns it on");
        let jobe = site.jobe.clone().ok_or_else(off)?;
        let holder = jobe.holder_of(parts.headers.get("x-api-key").map(|key| key.as_bytes()))?;
        Ok(Self(jobe, holder))
    }
}

async fn read(body: Body, most: usize) -> Result<Bytes, Refusal> {
    let too_large = |_| Refusal::new(Reason::TooLarge, format!("This request may have {} MiB", most >> 20));
    body::to_bytes(body, most).await.map_err(too_large)
}

async fn languages(Keyed(jobe, _): Keyed) -> Result<Json<Vec<(String, String)>>, Refused> {
    Ok(Json(blocking(move || Ok(jobe.languages())).await?))
}

async fn run(Keyed(jobe, holder): Keyed, body: Body) -> Result<Json<RunResult>, Refused> {
    let Some(_place) = jobe.admit(holder)? else { return Ok(Json(Ending::CrowdedOut.into())) };
    Ok(Json(jobe.run(holder, read(body, MAX_RUN_BYTES).await?).await?))
}

async fn put_file(Keyed(jobe, holder): Keyed, Path(id): Path<String>, body: Body) -> Result<StatusCode, Refused> {
    let _place = jobe.admit(holder)?.ok_or_else(|| Refusal::new(Reason::TooOften, "Too many requests are open"))?;
    let body = read(body, MAX_UPLOAD_BYTES).await?;
    blocking(move || jobe.store_file(holder, id, &body)).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn check_file(Keyed(jobe, holder): Keyed, Path(id): Path<String>) -> Result<StatusCode, Refused> {
    if jobe.has_file(holder, id) { Ok(StatusCode::NO_CONTENT) } else { Err(Refusal::not_found("file").into()) }
}
