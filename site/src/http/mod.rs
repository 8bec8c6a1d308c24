//! The site over HTTP. A handler reads a request, calls one of the site's rules, and gives the answer its form.

mod api;
mod clics;
mod downloads;
mod errors;
mod extract;
mod jobe;
mod lti;
mod monitoring;
mod pages;
mod places;
mod route;

use crate::{refusal::Refusal, site::Site};
use axum::{
    Extension, Json, Router,
    extract::{DefaultBodyLimit, MatchedPath, Request},
    http::{HeaderName, HeaderValue, Method, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    serve::ListenerExt,
};
use extract::MAX_BODY_BYTES;
use monitoring::Requests;
use route::Route;
use std::{io, net::SocketAddr, sync::Arc, time::Duration};
use tokio::net::TcpListener;
use tower_http::{csrf::CsrfLayer, set_header::SetResponseHeaderLayer};
use utoipa::openapi::OpenApi;

const REQUEST_TIME: Duration = Duration::from_secs(300);
/// For a problem's zip, which may come over a slow line, and for a whole course.
const TRANSFER_TIME: Duration = Duration::from_secs(4 * 3600);
const HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        // Formulas align their cells by style attributes, of which a statement keeps only harmless ones.
        "default-src 'none'; style-src 'self'; style-src-attr 'unsafe-inline'; script-src 'self'; img-src 'self' data:; \
         font-src 'self'; connect-src 'self'; frame-src 'self'; form-action 'self'; frame-ancestors 'self'; base-uri 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    // An invitation's secret is in its address.
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// Those that are neither pages nor described by the API's document.
fn other_routes(document: OpenApi) -> Vec<Route> {
    vec![
        Route::get("/api/v1/openapi.json", Json(document)),
        Route::get("/healthz", monitoring::health),
        Route::get("/metrics", monitoring::metrics),
    ]
}

/// Every route that the site answers, such as `GET /healthz`.
pub fn routes() -> Vec<String> {
    let (_, mut document) = api::router();
    let mut names = api::route_names(&mut document);
    let others = [other_routes(document), pages::routes(), clics::routes(), lti::open_routes(), lti::own_routes()];
    names.extend(others.iter().flatten().chain(&jobe::routes()).map(Route::name));
    names
}

async fn limit_time(request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("", MatchedPath::as_str);
    let is_transfer = match *request.method() {
        Method::PUT => route.ends_with("/problems/{name}"),
        Method::POST => route.ends_with("/upload-problem") || route.ends_with("/versions") || route == "/contests",
        _ => route.ends_with("/export"),
    };
    let answer = tokio::time::timeout(if is_transfer { TRANSFER_TIME } else { REQUEST_TIME }, next.run(request)).await;
    answer.unwrap_or_else(|_| StatusCode::REQUEST_TIMEOUT.into_response())
}

/// A refusal too must show in the platform's frame.
async fn allow_platforms_frame(request: Request, next: Next) -> Response {
    let is_of_platform = request.uri().path().starts_with(lti::PREFIX);
    let mut response = next.run(request).await;
    if is_of_platform {
        response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(lti::POLICY));
    }
    response
}

fn router(site: Arc<Site>) -> Router {
    let (api, document) = api::router();
    let requests = Requests::default();
    let keeping_forms = middleware::from_fn_with_state(site.clone(), pages::keep_form_of_stranger);
    let readable_anywhere =
        SetResponseHeaderLayer::overriding(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    let mut router = api
        .merge(route::router(other_routes(document)))
        .merge(route::router(pages::routes()).route_layer(keeping_forms).layer(CsrfLayer::new()))
        // A browser that has been asked for a password sends it with any site's form.
        .merge(route::router(clics::routes()).layer(CsrfLayer::new()).layer(readable_anywhere))
        .merge(route::router(lti::open_routes()))
        .merge(route::router(lti::own_routes()).layer(CsrfLayer::new()))
        .merge(route::router(jobe::routes()))
        .fallback(async || Refusal::not_found("page"))
        .layer(Extension(requests.clone()))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn(limit_time))
        .layer(middleware::from_fn_with_state(site.clone(), errors::present))
        .layer(middleware::from_fn(allow_platforms_frame))
        .layer(middleware::from_fn_with_state(requests, monitoring::observe));
    for (name, value) in HEADERS {
        let name = HeaderName::from_static(name);
        router = router.layer(SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value)));
    }
    router.with_state(site)
}

/// Answers requests until `stopping` ends, and then until those that are open have ended.
pub async fn serve(
    site: Arc<Site>,
    listener: TcpListener,
    stopping: impl Future<Output = ()> + Send + 'static,
) -> io::Result<()> {
    let keeping_time = tokio::spawn(crate::lti::sending::keep_time(site.database.clone()));
    let following_contests = tokio::spawn(site.contests.clone().keep_time());
    let service = router(site).into_make_service_with_connect_info::<SocketAddr>();
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    let served = axum::serve(listener, service).with_graceful_shutdown(stopping).await;
    keeping_time.abort();
    following_contests.abort();
    served
}
