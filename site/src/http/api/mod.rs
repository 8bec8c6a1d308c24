//! The JSON API under `/api/v1`. A handler's comment is its description in the OpenAPI document.

mod accounts;
mod assignments;
mod courses;
mod generations;
mod people;
mod platforms;
mod problems;
mod rejudgings;
mod submissions;

use super::places::IN_A_COURSE;
use crate::site::Site;
use axum::Router;
use serde::Serialize;
use std::sync::Arc;
use utoipa::{
    OpenApi, ToSchema,
    openapi::{
        self, ObjectBuilder, PathItem, Required, Type,
        path::{Operation, ParameterBuilder, ParameterIn},
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};
use utoipa_axum::router::OpenApiRouter;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Assize",
        description = "An error is a JSON object with the field `error`. A route that has a twin under \
                       `/courses/{course}` is about the course `main`.",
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

fn of_the_site() -> Routes {
    let routes =
        [accounts::routes(), courses::routes(), submissions::routes(), platforms::routes(), generations::routes()];
    routes.into_iter().fold(Routes::new(), Routes::merge)
}

fn of_a_course() -> Routes {
    let routes = [
        courses::course_routes(),
        people::course_routes(),
        problems::course_routes(),
        rejudgings::course_routes(),
        submissions::course_routes(),
        assignments::course_routes(),
        platforms::course_routes(),
    ];
    routes.into_iter().fold(Routes::new(), Routes::merge)
}

fn operations(item: &mut PathItem) -> impl Iterator<Item = (&'static str, &mut Operation)> {
    let PathItem { get, post, put, patch, delete, .. } = item;
    let all = [("GET", get), ("POST", post), ("PUT", put), ("PATCH", patch), ("DELETE", delete)];
    all.into_iter().filter_map(|(method, operation)| Some((method, operation.as_mut()?)))
}

/// Describes each part of a path, and gives a route's twin a name of its own.
fn complete(path: &str, operation: &mut Operation) {
    let parameters = operation.parameters.get_or_insert_default();
    parameters.retain(|it| !matches!(it, openapi::RefOr::T(it) if it.parameter_in == ParameterIn::Path));
    for name in path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}')) {
        let kind = if ["id", "number"].contains(&name) { Type::Integer } else { Type::String };
        let parameter = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Path).required(Required::True);
        parameters.push(parameter.schema(Some(ObjectBuilder::new().schema_type(kind))).build().into());
    }
    if path.contains(&format!("{IN_A_COURSE}/")) {
        operation.operation_id.iter_mut().for_each(|name| name.push_str("_in_course"));
    }
}

/// With the document that describes it.
pub fn router() -> (Router<Arc<Site>>, openapi::OpenApi) {
    let all = of_the_site().merge(of_a_course()).nest(IN_A_COURSE, of_a_course());
    let (router, mut document) = OpenApiRouter::with_openapi(Api::openapi()).nest("/api/v1", all).split_for_parts();
    for (path, item) in &mut document.paths.paths {
        operations(item).for_each(|(_, operation)| complete(path, operation));
    }
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    (router, document)
}

/// Such as `GET /api/v1/me`.
pub fn route_names(document: &mut openapi::OpenApi) -> Vec<String> {
    let paths = document.paths.paths.iter_mut();
    paths.flat_map(|(path, item)| operations(item).map(move |(method, _)| format!("{method} {path}"))).collect()
}
