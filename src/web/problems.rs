//! Reading problems, and a teacher's say over them.

use super::{
    Refusal, Reply, Shared, Site,
    access::{Caller, Teacher},
    blocking,
    catalogue::{Offer, Sample},
    paging::{Page, Paging},
};
use crate::store::site::{Database, Standing};
use axum::{
    Json,
    extract::{Path, Query, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

pub fn routes() -> OpenApiRouter<Arc<Site>> {
    OpenApiRouter::new()
        .routes(routes!(list))
        .routes(routes!(show, configure))
        .routes(routes!(file))
        .routes(routes!(rejudge))
}

#[derive(Serialize, ToSchema)]
pub struct Summary {
    pub name: String,
    pub title: String,
    /// Null where it is inferred from the problem's own solutions.
    pub seconds: Option<f64>,
    pub memory_mib: u64,
    pub max_score: Option<f64>,
    pub interactive: bool,
    /// Of an MPI problem.
    pub processes: Option<u32>,
    /// Why nothing can be submitted.
    pub unavailable: Option<String>,
    /// The caller's own submissions.
    pub standing: Option<Standing>,
}

#[derive(Serialize, ToSchema)]
pub struct Details {
    #[serde(flatten)]
    pub summary: Summary,
    pub statement_html: String,
    /// Whether the statement is also the file `statement.pdf`.
    pub has_pdf: bool,
    pub samples: Vec<Sample>,
    pub shown: Shown,
}

/// The cases whose input a student sees when their program fails on one. Secret cases are never shown.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Shown {
    Samples,
    /// The samples, and drawn cases once they are shrunk.
    Drawn,
}

#[derive(Deserialize, ToSchema)]
pub struct Configuration {
    pub shown: Shown,
}

#[derive(Serialize, ToSchema)]
pub struct Rejudging {
    pub queued: usize,
}

impl Site {
    /// On PostgreSQL, other machines judge, and this one's toolchains do not matter.
    pub(super) fn judges_here(&self) -> bool {
        matches!(self.database, Database::Sqlite(_))
    }

    async fn summaries(&self, caller: &Caller, offers: &[Arc<Offer>]) -> Reply<Vec<Summary>> {
        let standings = self.database.standings(&[caller.account.id]).await?;
        let summary = |offer: &Arc<Offer>| {
            let problem = &offer.problem;
            Summary {
                name: problem.name.clone(),
                title: problem.title.clone(),
                seconds: problem.limits.seconds,
                memory_mib: problem.limits.memory_mib,
                max_score: problem.max_score(),
                interactive: problem.interactive,
                processes: problem.processes,
                unavailable: self.judges_here().then(|| self.app.judge.missing_for(problem)).flatten(),
                standing: standings.iter().find(|standing| standing.problem == problem.name).cloned(),
            }
        };
        Ok(offers.iter().map(summary).collect())
    }
}

/// List the problems by name
#[utoipa::path(get, path = "/problems", operation_id = "list_problems", params(Paging), responses((status = OK, body = Page<Summary>)))]
pub async fn list(State(site): Shared, caller: Caller, Query(paging): Query<Paging>) -> Reply<Json<Page<Summary>>> {
    let offers: Vec<_> =
        site.catalogue.all().into_iter().skip(paging.offset() as usize).take(paging.to_fetch() as usize).collect();
    Ok(Json(paging.by_offset(site.summaries(&caller, &offers).await?)))
}

/// A problem's statement and samples
#[utoipa::path(get, path = "/problems/{name}", operation_id = "show_problem", responses((status = OK, body = Details)))]
pub async fn show(State(site): Shared, caller: Caller, Path(name): Path<String>) -> Reply<Json<Details>> {
    let offer = site.catalogue.get(&name)?;
    Ok(Json(Details {
        summary: site.summaries(&caller, std::slice::from_ref(&offer)).await?.remove(0),
        statement_html: offer.statement.html.clone(),
        has_pdf: offer.statement.has_pdf,
        samples: offer.samples.clone(),
        shown: if site.database.shown(&name).await? == "drawn" { Shown::Drawn } else { Shown::Samples },
    }))
}

/// A picture in a statement, or `statement.pdf`
#[utoipa::path(get, path = "/problems/{name}/files/{file}", responses((status = OK, content_type = "application/octet-stream")))]
pub async fn file(State(site): Shared, _: Caller, Path((name, file)): Path<(String, String)>) -> Reply<Response> {
    let (path, media_type) =
        site.catalogue.get(&name)?.statement.files.get(&file).cloned().ok_or_else(|| Refusal::not_found("file"))?;
    // A drawing may style itself, and runs no script.
    let policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'";
    let headers = [(header::CONTENT_TYPE, media_type), (header::CONTENT_SECURITY_POLICY, policy.into())];
    Ok((headers, blocking(move || Ok(std::fs::read(path)?)).await?).into_response())
}

/// Choose which failing inputs students see (teachers)
#[utoipa::path(patch, path = "/problems/{name}", responses((status = NO_CONTENT)))]
pub async fn configure(
    State(site): Shared,
    _: Teacher,
    Path(name): Path<String>,
    Json(wanted): Json<Configuration>,
) -> Reply<StatusCode> {
    site.catalogue.get(&name)?;
    site.database.set_shown(&name, if wanted.shown == Shown::Drawn { "drawn" } else { "samples" }).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Read a problem from disk again, and judge all its submissions anew (teachers)
///
/// `GET /submissions?problem=NAME&changed=true` then lists what changed.
#[utoipa::path(post, path = "/problems/{name}/rejudge", responses((status = ACCEPTED, body = Rejudging)))]
pub async fn rejudge(
    State(site): Shared,
    _: Teacher,
    Path(name): Path<String>,
) -> Reply<(StatusCode, Json<Rejudging>)> {
    let (origin, publisher) = (site.catalogue.get(&name)?.origin.clone(), site.clone());
    let offer =
        blocking(move || Ok(publisher.catalogue.publish(&publisher.app, &publisher.database, &origin)?)).await?;
    let queued = site.database.rejudge(&name, &|language| offer.needs(&site.app.judge, language)).await?;
    site.arrivals.notify_one();
    Ok((StatusCode::ACCEPTED, Json(Rejudging { queued })))
}
