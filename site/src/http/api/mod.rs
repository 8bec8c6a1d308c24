//! The JSON API under `/api/v1`. A handler's comment is its description in the OpenAPI document.

mod accounts;
mod generations;
mod problems;
mod submissions;

use crate::site::Site;
use axum::Router;
use serde::Serialize;
use std::sync::Arc;
use utoipa::{
    OpenApi, ToSchema,
    openapi::{
        self,
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};
use utoipa_axum::router::OpenApiRouter;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Assize",
        description = "An error is a JSON object with the field `error`.",
        license(name = "MIT OR Apache-2.0")
    ),
    security(("token" = []))
)]
struct Api;

type Routes = OpenApiRouter<Arc<Site>>;

/// Names what has just been stored.
#[derive(Serialize, ToSchema)]
struct Receipt {
    id: i64,
}

/// With the document that describes it.
pub fn router() -> (Router<Arc<Site>>, openapi::OpenApi) {
    let all = accounts::routes().merge(problems::routes()).merge(submissions::routes()).merge(generations::routes());
    let (router, mut document) = OpenApiRouter::with_openapi(Api::openapi()).nest("/api/v1", all).split_for_parts();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    (router, document)
}

/// Such as `GET /api/v1/me`.
pub fn route_names(document: &openapi::OpenApi) -> Vec<String> {
    let mut names = Vec::new();
    for (path, item) in &document.paths.paths {
        let operations = [
            ("GET", &item.get),
            ("POST", &item.post),
            ("PUT", &item.put),
            ("PATCH", &item.patch),
            ("DELETE", &item.delete),
        ];
        names.extend(operations.iter().filter(|(_, it)| it.is_some()).map(|(method, _)| format!("{method} {path}")));
    }
    names
}
