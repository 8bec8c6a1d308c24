//! Files as answers, which pages and the API give alike.

use crate::{
    accounts::model::Caller,
    contests::Seat,
    exports,
    grades::{self, tables},
    policy::Member,
    problems::model::Attachment,
    refusal::{Reply, blocking},
    site::Site,
    texts,
};
use assize_contest::Audience;
use assize_search::{Coverage, export};
use assize_spreadsheet::Cell;
use axum::{
    body::{Body, Bytes},
    http::header,
    response::{IntoResponse, Response},
};
use futures_util::{Stream, StreamExt};
use serde::Deserialize;
use std::{convert::Infallible, sync::Arc};
use tokio::fs::File;
use tokio_util::io::ReaderStream;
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

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ForPlatform {
    #[param(inline)]
    platform: tables::Platform,
}

async fn zip_named(title: &str, file: File) -> Reply<Response> {
    let headers = [
        (header::CONTENT_TYPE, "application/zip".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{}.zip\"", texts::slug_of(title))),
        (header::CONTENT_LENGTH, file.metadata().await?.len().to_string()),
    ];
    Ok((headers, Body::from_stream(ReaderStream::with_capacity(file, 1 << 20))).into_response())
}

pub async fn of_course(site: &Site, member: &Member) -> Reply<Response> {
    zip_named(&member.course.slug, exports::of_course(&site.machine, &site.database, member).await?.into()).await
}

pub async fn of_contest(site: &Site, seat: &Seat) -> Reply<Response> {
    zip_named(&seat.course().slug, site.contests.export(seat).await?.into()).await
}

/// An answer that goes on for as long as its stream does, and a juror's only for as long as they are one.
pub fn streamed(
    site: Arc<Site>,
    (caller, seat): (Option<Caller>, &Seat),
    media_type: &'static str,
    parts: impl Stream<Item = Bytes> + Send + 'static,
) -> Reply<Response> {
    let juror = caller.filter(|_| seat.audience == Audience::Jury).map(|it| Arc::new((it, seat.course().slug.clone())));
    let parts = parts.take_while(move |_| {
        let (site, juror) = (site.clone(), juror.clone());
        async move {
            let Some((caller, slug)) = juror.as_deref() else { return true };
            site.accounts.still_knows(caller).await.unwrap_or(false)
                && site.contests.seat(Some(caller), slug).await.is_ok_and(|seat| seat.audience == Audience::Jury)
        }
    });
    // nginx would hold the parts back unless it is told not to.
    let headers = [("content-type", media_type), ("x-accel-buffering", "no")];
    Ok((headers, Body::from_stream(parts.map(Ok::<_, Infallible>))).into_response())
}

pub async fn of_version(site: &Site, member: &Member, name: &str, number: i64) -> Reply<Response> {
    let archive = site.problems.archive(member, name, number).await?;
    zip_named(name, File::open(&archive.path).await?).await
}

pub async fn for_platform(site: &Site, member: &Member, name: &str, wanted: ForPlatform) -> Reply<Response> {
    let table = tables::for_platform(&site.database, member, name, wanted.platform).await?;
    Ok(Download { format: Format::Csv }.named(&texts::slug_of(name), assize_spreadsheet::csv(table)?))
}

impl Download {
    /// `stem` is ours, or a slug.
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

    pub async fn of_assignments(self, site: &Site, member: &Member) -> Reply<Response> {
        let (book, transcripts) = grades::of_everyone(&site.database, member).await?;
        self.of_grades(blocking(move || Ok(tables::whole(&book, &transcripts))).await?).await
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
