//! The web site. The API's handlers hold its logic and its checks, and each page calls them and renders the result.

mod access;
mod accounts;
mod catalogue;
mod generations;
mod health;
mod pages;
mod paging;
mod problems;
mod refusal;
mod standings;
mod submissions;

pub use catalogue::Catalogue;

use crate::{
    app::App,
    queue::{Warn, Worker},
    store::site::{Account, Database},
};
use access::Limits;
use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, State},
    http::{HeaderName, HeaderValue, StatusCode},
    middleware,
    routing::get,
};
use refusal::Refusal;
use std::{sync::Arc, time::Duration};
use tokio::sync::Notify;
use tower_http::{csrf::CsrfLayer, set_header::SetResponseHeaderLayer, timeout::TimeoutLayer};
use utoipa::{
    OpenApi,
    openapi::security::{Http, HttpAuthScheme, SecurityScheme},
};
use utoipa_axum::router::OpenApiRouter;

const MAX_BODY_BYTES: usize = 4 << 20;
const REQUEST_TIME: Duration = Duration::from_secs(300);
const HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; \
         form-action 'self'; frame-ancestors 'self'; base-uri 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    // An invitation's secret is in its address.
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub struct Site {
    pub app: Arc<App>,
    pub database: Database,
    pub catalogue: Catalogue,
    /// Where this process judges.
    pub worker: Option<Arc<Worker>>,
    /// Where users find the site, without a final slash.
    pub address: String,
    /// The digest of `ASSIZE_ADMIN_TOKEN`, and the teacher that it stands for.
    pub administrator: Option<(assize_judge::Digest, Account)>,
    /// Told of each new job.
    pub arrivals: Arc<Notify>,
    pub warn: Warn,
    pub activity: Activity,
}

/// What the site keeps only in memory.
#[derive(Default)]
pub struct Activity {
    limits: Limits,
    generations: generations::Running,
    requests: health::Requests,
}

type Shared = State<Arc<Site>>;
type Reply<T> = Result<T, Refusal>;

#[derive(OpenApi)]
#[openapi(
    info(title = "Assize", description = "An error is a JSON object with the field `error`.", license(name = "MIT OR Apache-2.0")),
    security(("token" = []))
)]
struct Api;

/// Runs work that would hold up other requests.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Reply<T> + Send + 'static) -> Reply<T> {
    tokio::task::spawn_blocking(work).await?
}

pub fn router(site: Arc<Site>) -> Router {
    let parts =
        [accounts::routes(), problems::routes(), submissions::routes(), standings::routes(), generations::routes()];
    let api = parts.into_iter().fold(OpenApiRouter::new(), OpenApiRouter::merge);
    let (api, mut document) = OpenApiRouter::with_openapi(Api::openapi()).nest("/api/v1", api).split_for_parts();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    let router = api
        .route("/api/v1/openapi.json", get(Json(document)))
        .route("/healthz", get(health::check))
        .route("/metrics", get(health::metrics))
        .merge(pages::routes().layer(CsrfLayer::new()))
        .fallback(async || Refusal::not_found("page"))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(TimeoutLayer::with_status_code(StatusCode::REQUEST_TIMEOUT, REQUEST_TIME))
        .layer(middleware::from_fn_with_state(site.clone(), refusal::present))
        .layer(middleware::from_fn_with_state(site.clone(), health::count));
    let with_header = |router: Router<_>, (name, value)| {
        router.layer(SetResponseHeaderLayer::if_not_present(
            HeaderName::from_static(name),
            HeaderValue::from_static(value),
        ))
    };
    HEADERS.into_iter().fold(router, with_header).with_state(site)
}
