//! The site over HTTP. A handler reads a request, calls one of the site's rules, and gives the answer its form.

mod api;
mod downloads;
mod errors;
mod extract;
mod monitoring;
mod pages;
mod route;

use crate::{refusal::Refusal, site::Site};
use axum::{
    Extension, Json, Router,
    extract::DefaultBodyLimit,
    http::{HeaderName, HeaderValue, StatusCode},
    middleware,
    serve::ListenerExt,
};
use extract::MAX_BODY_BYTES;
use monitoring::Requests;
use route::Route;
use std::{io, net::SocketAddr, sync::Arc, time::Duration};
use tokio::net::TcpListener;
use tower_http::{csrf::CsrfLayer, set_header::SetResponseHeaderLayer, timeout::TimeoutLayer};
use utoipa::openapi::OpenApi;

const REQUEST_TIME: Duration = Duration::from_secs(300);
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
    let (_, document) = api::router();
    let mut names = api::route_names(&document);
    names.extend(other_routes(document).iter().chain(&pages::routes()).map(Route::name));
    names
}

fn router(site: Arc<Site>) -> Router {
    let (api, document) = api::router();
    let requests = Requests::default();
    let keeping_forms = middleware::from_fn_with_state(site.clone(), pages::keep_form_of_stranger);
    let mut router = api
        .merge(route::router(other_routes(document)))
        .merge(route::router(pages::routes()).route_layer(keeping_forms).layer(CsrfLayer::new()))
        .fallback(async || Refusal::not_found("page"))
        .layer(Extension(requests.clone()))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(TimeoutLayer::with_status_code(StatusCode::REQUEST_TIMEOUT, REQUEST_TIME))
        .layer(middleware::from_fn_with_state(site.clone(), errors::present))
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
    let service = router(site).into_make_service_with_connect_info::<SocketAddr>();
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    axum::serve(listener, service).with_graceful_shutdown(stopping).await
}
