//! Files as answers, which pages and the API give alike.

use crate::{
    problems::model::Attachment,
    refusal::{Reply, blocking},
};
use assize_search::{Coverage, export};
use assize_spreadsheet::Cell;
use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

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
    format: Format,
}

impl Download {
    /// `stem` is ours, never a user's.
    fn named(&self, stem: &str, content: Vec<u8>) -> Response {
        let (extension, media_type) = match self.format {
            Format::Xlsx => ("xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
            Format::Csv => ("csv", "text/csv; charset=utf-8"),
        };
        let disposition = format!("attachment; filename=\"{stem}.{extension}\"");
        let headers = [(header::CONTENT_TYPE, media_type.to_owned()), (header::CONTENT_DISPOSITION, disposition)];
        (headers, content).into_response()
    }

    pub async fn of_grades(self, table: Vec<Vec<Cell>>) -> Reply<Response> {
        blocking(move || {
            let content = match self.format {
                Format::Xlsx => assize_spreadsheet::xlsx(&[("Grades", table)])?,
                Format::Csv => assize_spreadsheet::csv(table)?,
            };
            Ok(self.named("gradebook", content))
        })
        .await
    }

    pub async fn of_cases(self, results: Vec<Coverage>) -> Reply<Response> {
        blocking(move || {
            let content = match self.format {
                Format::Xlsx => export::xlsx(&results)?,
                Format::Csv => export::csv(&results)?,
            };
            Ok(self.named("cases", content))
        })
        .await
    }
}

impl IntoResponse for Attachment {
    fn into_response(self) -> Response {
        // A drawing may style itself, and runs no script.
        let policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'";
        let (media_type, disposition) = match &self.media_type {
            Some(media_type) => (media_type.as_str(), "inline"),
            None => ("application/octet-stream", "attachment"),
        };
        let headers = [
            (header::CONTENT_TYPE, media_type),
            (header::CONTENT_DISPOSITION, disposition),
            (header::CONTENT_SECURITY_POLICY, policy),
        ];
        (headers, self.content).into_response()
    }
}
