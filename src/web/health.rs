//! What monitoring asks: whether the site is ready, and its counts. None of it is about any one person.

use super::{Reply, Shared};
use crate::store::site::now;
use axum::{
    extract::{Request, State},
    http::header,
    middleware::Next,
    response::{IntoResponse, Response},
};
use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use std::time::Instant;

type Labels = Vec<(&'static str, String)>;

pub struct Requests {
    by_status: Family<Labels, Counter>,
    seconds: Histogram,
}

impl Default for Requests {
    fn default() -> Self {
        Self { by_status: Family::default(), seconds: Histogram::new(exponential_buckets(0.001, 4.0, 8)) }
    }
}

pub async fn count(State(site): Shared, request: Request, next: Next) -> Response {
    let (started, response) = (Instant::now(), next.run(request).await);
    site.activity.requests.seconds.observe(started.elapsed().as_secs_f64());
    site.activity.requests.by_status.get_or_create(&vec![("status", response.status().as_str().into())]).inc();
    response
}

pub async fn check(State(site): Shared) -> Reply<&'static str> {
    site.database.ping().await?;
    Ok("ok\n")
}

pub async fn metrics(State(site): Shared) -> Reply<impl IntoResponse> {
    let (by_status, by_verdict, waited) =
        (Family::<Labels, Gauge>::default(), Family::<Labels, Gauge>::default(), <Gauge>::default());
    ["queued", "running", "done"]
        .iter()
        .for_each(|status| _ = by_status.get_or_create(&vec![("status", status.to_string())]));
    for (status, verdict, count, oldest) in site.database.census().await? {
        if status == "queued" {
            waited.set(now() - oldest);
        }
        by_status.get_or_create(&vec![("status", status)]).inc_by(count);
        verdict.map(|verdict| by_verdict.get_or_create(&vec![("verdict", verdict)]).inc_by(count));
    }
    let (mut registry, mut text) = (Registry::with_prefix("assize"), String::new());
    registry.register("submissions", "Submissions by status", by_status);
    registry.register("verdicts", "Judged submissions by verdict", by_verdict);
    registry.register("oldest_queued_seconds", "Since the oldest queued submission was handed in", waited);
    registry.register("http_requests", "Requests by status", site.activity.requests.by_status.clone());
    registry.register("http_request_seconds", "Time to answer a request", site.activity.requests.seconds.clone());
    encode(&mut text, &registry)?;
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
}
