//! What an operator asks: whether the site is ready, its counts, and its log. No count is about any one person.

use super::extract::Shared;
use crate::{
    jobs::workforce::{self, Workforce},
    refusal::Reply,
    site::Site,
    submissions::{self, model::Status},
};
use axum::{
    Extension,
    extract::{MatchedPath, Request, State},
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::{ConstGauge, Gauge},
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use std::time::Instant;
use tracing::Instrument;

const METRICS_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels = [(&'static str, String); 1];

/// Its clones share their counts.
#[derive(Clone)]
pub struct Requests {
    by_status: Family<Labels, Counter>,
    seconds: Histogram,
}

impl Default for Requests {
    fn default() -> Self {
        Self { by_status: Family::default(), seconds: Histogram::new(exponential_buckets(0.001, 4.0, 8)) }
    }
}

/// Gives a request an id, which its answer and all that it logs carry, and counts it.
pub async fn observe(State(requests): State<Requests>, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let id = format!("{:08x}", uuid::Uuid::new_v4().as_fields().0);
    // The address itself may hold an invitation's secret.
    let route = request.extensions().get::<MatchedPath>().map_or("", MatchedPath::as_str);
    let span = tracing::error_span!("request", id, method = %request.method(), route);
    let mut response = next.run(request).instrument(span.clone()).await;
    let status = response.status();
    let elapsed = started.elapsed();
    tracing::info!(parent: &span, status = status.as_u16(), ?elapsed, "the request is answered");
    requests.seconds.observe(elapsed.as_secs_f64());
    requests.by_status.get_or_create(&[("status", status.as_str().into())]).inc();
    response.headers_mut().insert("x-request-id", HeaderValue::try_from(id).expect("hexadecimal digits"));
    response
}

async fn count_workers(site: &Site) -> Reply<Workforce> {
    site.database.ping().await?;
    let Some(worker) = &site.worker else { return Ok(workforce::count(&site.database).await?) };
    let stands_back = worker.trouble().is_some();
    Ok(Workforce { is_any_working: !stands_back, standing_back: stands_back.into() })
}

/// The cause is in the worker's log, since anyone may ask here.
pub async fn health(State(site): Shared) -> Reply<(StatusCode, String)> {
    let Workforce { is_any_working, standing_back } = count_workers(&site).await?;
    if standing_back == 0 {
        return Ok((StatusCode::OK, "ok\n".into()));
    }
    let status = if is_any_working { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    Ok((status, format!("workers that stand back from a troubled machine: {standing_back}; see their logs\n")))
}

pub async fn metrics(State(site): Shared, Extension(requests): Extension<Requests>) -> Reply<impl IntoResponse> {
    let by_status = Family::<Labels, Gauge>::default();
    let by_verdict = Family::<Labels, Gauge>::default();
    let waited = <Gauge>::default();
    for status in Status::ALL {
        by_status.get_or_create(&[("status", status.to_string())]).set(0);
    }
    for tally in submissions::sql::census(&site.database).await? {
        by_status.get_or_create(&[("status", tally.status.to_string())]).inc_by(tally.count);
        if let Some(verdict) = tally.verdict {
            by_verdict.get_or_create(&[("verdict", verdict.to_string())]).inc_by(tally.count);
        }
        if tally.status == Status::Queued {
            waited.set(site.database.clock.now() - tally.oldest);
        }
    }
    let standing_back = ConstGauge::new(count_workers(&site).await?.standing_back);
    let mut registry = Registry::with_prefix("assize");
    registry.register("submissions", "Submissions by status", by_status);
    registry.register("verdicts", "Judged submissions by verdict", by_verdict);
    registry.register("oldest_queued_seconds", "Since the oldest queued submission was handed in", waited);
    registry.register("workers_standing_back", "Workers whose machine is in trouble", standing_back);
    registry.register("http_requests", "Requests by status", requests.by_status);
    registry.register("http_request_seconds", "Time to answer a request", requests.seconds);
    let mut text = String::new();
    encode(&mut text, &registry)?;
    Ok(([(header::CONTENT_TYPE, METRICS_TYPE)], text))
}
