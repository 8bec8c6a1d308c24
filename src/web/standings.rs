//! Students by problems, as a grid and as a gradebook.

use super::{
    Reply, Shared, Site,
    access::Teacher,
    blocking,
    paging::{Page, Paging},
};
use crate::{
    export::spreadsheet::{self, Cell},
    store::site::{Account, Standing},
};
use axum::{
    Json,
    extract::{Query, State},
    http::header,
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

type Columns = BTreeMap<String, Option<f64>>;

pub fn routes() -> OpenApiRouter<Arc<Site>> {
    OpenApiRouter::new().routes(routes!(standings)).routes(routes!(gradebook))
}

#[derive(Serialize, ToSchema)]
pub struct Row {
    pub student: Account,
    /// One for each problem, in the order of their names.
    pub problems: Vec<Standing>,
    /// Of the best scores so far.
    pub total: f64,
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Xlsx,
    Csv,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Download {
    #[serde(default)]
    #[param(inline)]
    pub format: Format,
}

impl Format {
    /// `stem` is ours, never a user's.
    pub fn attachment(self, stem: &str, content: Vec<u8>) -> Response {
        let (extension, media_type) = match self {
            Self::Xlsx => ("xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
            Self::Csv => ("csv", "text/csv; charset=utf-8"),
        };
        let disposition = format!("attachment; filename=\"{stem}.{extension}\"");
        ([(header::CONTENT_TYPE, media_type.to_owned()), (header::CONTENT_DISPOSITION, disposition)], content)
            .into_response()
    }
}

impl Standing {
    /// `None` while a submission that might be the best has no verdict. The judge's failure is never a zero.
    fn grade(&self, max_score: Option<f64>) -> Option<f64> {
        (max_score.is_some() && self.score >= max_score || self.pending + self.judge_errors == 0)
            .then(|| self.score.unwrap_or(0.0))
    }
}

impl Site {
    /// The greatest score of each problem. One that is no longer served keeps its grades.
    async fn columns(&self) -> Reply<Columns> {
        let served =
            self.catalogue.all().into_iter().map(|offer| (offer.problem.name.clone(), offer.problem.max_score()));
        Ok(self.database.attempted_problems().await?.into_iter().map(|name| (name, None)).chain(served).collect())
    }

    async fn rows(&self, columns: &Columns, offset: i64, limit: i64) -> Reply<Vec<Row>> {
        let students = self.database.accounts(true, offset, limit).await?;
        let standings = self.database.standings(&students.iter().map(|student| student.id).collect::<Vec<_>>()).await?;
        let mut standings: HashMap<_, _> =
            standings.into_iter().map(|it| ((it.account, it.problem.clone()), it)).collect();
        let row = |student: Account| {
            let of = |problem: String| {
                standings.remove(&(student.id, problem.clone())).unwrap_or(Standing { problem, ..Standing::default() })
            };
            let problems: Vec<Standing> = columns.keys().cloned().map(of).collect();
            let total = problems.iter().filter_map(|it| it.score).fold(0.0, |total, score| total + score);
            Row { student, problems, total: (total * 100.0).round() / 100.0 }
        };
        Ok(students.into_iter().map(row).collect())
    }
}

/// Each student's best score in each problem (teachers)
#[utoipa::path(get, path = "/standings", params(Paging), responses((status = OK, body = Page<Row>)))]
pub async fn standings(State(site): Shared, _: Teacher, Query(paging): Query<Paging>) -> Reply<Json<Page<Row>>> {
    Ok(Json(paging.by_offset(site.rows(&site.columns().await?, paging.offset(), paging.to_fetch()).await?)))
}

/// The standings as a spreadsheet. A grade that waits for a verdict, or has a judge error, is left empty (teachers)
#[utoipa::path(get, path = "/gradebook", params(Download), responses((status = OK, content_type = "application/octet-stream")))]
pub async fn gradebook(
    State(site): Shared,
    _: Teacher,
    Query(Download { format }): Query<Download>,
) -> Reply<Response> {
    let columns = site.columns().await?;
    let rows = site.rows(&columns, 0, i64::MAX).await?;
    blocking(move || {
        let header = ["student", "id"].into_iter().chain(columns.keys().map(String::as_str)).chain(["total"]);
        let cells = |row: &Row| {
            let grades: Vec<_> = row.problems.iter().zip(columns.values()).map(|(it, most)| it.grade(*most)).collect();
            let total = grades.iter().all(Option::is_some).then_some(row.total);
            let grades = grades.into_iter().chain([total]).map(Cell::Number);
            [&row.student.name, &row.student.login].map(Cell::text).into_iter().chain(grades).collect()
        };
        let table = std::iter::once(header.map(Cell::text).collect()).chain(rows.iter().map(cells)).collect();
        let content = match format {
            Format::Xlsx => spreadsheet::xlsx(&[("Grades", table)]),
            Format::Csv => spreadsheet::csv(table),
        };
        Ok(format.attachment("gradebook", content?))
    })
    .await
}
