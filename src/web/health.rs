//! What monitoring asks: whether the site is ready, and its counts. None of it is about any one person.

use super::{Reply, Shared, Site};
use crate::store::site::{Workforce, now};
use axum::{
    extract::{Request, State},
    http::{StatusCode, header},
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

impl Site {
    async fn workforce(&self) -> Reply<Workforce> {
        self.database.ping().await?;
        Ok(match self.worker.as_ref().map(|worker| worker.trouble().is_some()) {
            Some(stands_back) => Workforce { working: (!stands_back).into(), standing_back: stands_back.into() },
            None => self.database.workforce().await?,
        })
    }
}

/// The cause is in the worker's log, since anyone may ask here.
pub async fn check(State(site): Shared) -> Reply<(StatusCode, String)> {
    let Workforce { working, standing_back } = site.workforce().await?;
    let trouble = format!("workers that stand back from a troubled machine: {standing_back}; see their logs\n");
    Ok(match (working, standing_back) {
        (_, 0) => (StatusCode::OK, "ok\n".into()),
        (0, _) => (StatusCode::SERVICE_UNAVAILABLE, trouble),
        _ => (StatusCode::OK, trouble),
    })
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
    let standing_back = ConstGauge::new(site.workforce().await?.standing_back);
    registry.register("workers_standing_back", "Workers whose machine is in trouble", standing_back);
    registry.register("http_requests", "Requests by status", site.activity.requests.by_status.clone());
    registry.register("http_request_seconds", "Time to answer a request", site.activity.requests.seconds.clone());
    encode(&mut text, &registry)?;
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
}
