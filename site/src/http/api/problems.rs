//! Reading problems, and giving them versions.

use super::Routes;
use crate::{
    http::{
        downloads,
        extract::{Acting, Shared, require_fitting_upload},
        places::{FileName, Name, Number},
    },
    ids::CourseId,
    paging::{Page, Paging},
    policy::Member,
    problems::{
        model::{Attachment, Configuration, ProblemDetails, Published, Revision, Successor, Summary},
        writing::Writing,
    },
    refusal::Reply,
};
use axum::{
    Json,
    body::Body,
    extract::{Query, State},
    http::{HeaderMap, StatusCode},
    response::Response,
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

pub fn course_routes() -> Routes {
    Routes::new()
        .routes(routes!(list_problems))
        .routes(routes!(show_problem, upload_problem, configure, withdraw))
        .routes(routes!(show_writing, write_problem))
        .routes(routes!(file))
        .routes(routes!(versions))
        .routes(routes!(download_version))
        .routes(routes!(restore))
        .routes(routes!(move_submissions))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Opening {
    /// Whether students get a new problem before it is in an assignment. By default only those of the course `main` do.
    open: Option<bool>,
}

impl Opening {
    fn holds_for(&self, member: &Member) -> bool {
        self.open.unwrap_or(member.course.id == CourseId::DEFAULT)
    }
}

fn answer(published: Published) -> (StatusCode, Json<Published>) {
    (if published.is_new { StatusCode::CREATED } else { StatusCode::OK }, Json(published))
}

/// List the problems by name
#[utoipa::path(get, path = "/problems", params(Paging), responses((status = OK, body = Page<Summary>)))]
async fn list_problems(
    State(site): Shared,
    Acting(member): Acting,
    Query(paging): Query<Paging>,
) -> Reply<Json<Page<Summary>>> {
    site.problems.list(&member, paging).await.map(Json)
}

/// A problem's statement and samples
#[utoipa::path(get, path = "/problems/{name}", responses((status = OK, body = ProblemDetails)))]
async fn show_problem(State(site): Shared, Acting(member): Acting, Name(name): Name) -> Reply<Json<ProblemDetails>> {
    site.problems.show(&member, &name).await.map(Json)
}

/// Make a zip of any form the problem's current version. It takes submissions at once (teachers)
#[utoipa::path(
    put,
    path = "/problems/{name}",
    params(Opening),
    request_body(content_type = "application/zip"),
    responses((status = CREATED, body = Published), (status = OK, body = Published))
)]
async fn upload_problem(
    State(site): Shared,
    Acting(member): Acting,
    Name(name): Name,
    Query(opening): Query<Opening>,
    headers: HeaderMap,
    body: Body,
) -> Reply<(StatusCode, Json<Published>)> {
    require_fitting_upload(&headers)?;
    let zip = site.problems.receive(&member, body.into_data_stream()).await?;
    site.problems.upload(&member, &name, zip, opening.holds_for(&member)).await.map(answer)
}

/// The same from a statement, a reference and examples (teachers)
#[utoipa::path(
    put,
    path = "/problems/{name}/writing",
    params(Opening),
    responses((status = CREATED, body = Published), (status = OK, body = Published))
)]
async fn write_problem(
    State(site): Shared,
    Acting(member): Acting,
    Name(name): Name,
    Query(opening): Query<Opening>,
    Json(writing): Json<Writing>,
) -> Reply<(StatusCode, Json<Published>)> {
    site.problems.write(&site.runs, &member, &name, writing, opening.holds_for(&member)).await.map(answer)
}

/// A problem as `PUT` takes it here, if it holds no more than that (teachers)
#[utoipa::path(get, path = "/problems/{name}/writing", responses((status = OK, body = Writing)))]
async fn show_writing(State(site): Shared, Acting(member): Acting, Name(name): Name) -> Reply<Json<Writing>> {
    site.problems.writing(&member, &name).await.map(Json)
}

/// A picture in a statement, an attachment, or `statement.pdf`
#[utoipa::path(
    get,
    path = "/problems/{name}/files/{file}",
    responses((status = OK, content_type = "application/octet-stream"))
)]
async fn file(
    State(site): Shared,
    Acting(member): Acting,
    Name(name): Name,
    FileName(file): FileName,
) -> Reply<Attachment> {
    site.problems.attachment(&member, &name, &file).await
}

/// Choose whether students have it, and which failing inputs they see (teachers)
#[utoipa::path(patch, path = "/problems/{name}", responses((status = NO_CONTENT)))]
async fn configure(
    State(site): Shared,
    Acting(member): Acting,
    Name(name): Name,
    Json(wanted): Json<Configuration>,
) -> Reply<StatusCode> {
    site.problems.configure(&member, &name, wanted).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Stop serving it. Its versions and its submissions stay (teachers)
#[utoipa::path(delete, path = "/problems/{name}", responses((status = NO_CONTENT)))]
async fn withdraw(State(site): Shared, Acting(member): Acting, Name(name): Name) -> Reply<StatusCode> {
    site.problems.withdraw(&member, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Its versions, newest first, with what the check of each has shown (teachers)
#[utoipa::path(get, path = "/problems/{name}/versions", responses((status = OK, body = Page<Revision>)))]
async fn versions(State(site): Shared, Acting(member): Acting, Name(name): Name) -> Reply<Json<Page<Revision>>> {
    Ok(Json(Page { items: site.problems.revisions(&member, &name).await?, next: None }))
}

/// One version as a zip (teachers)
#[utoipa::path(get, path = "/problems/{name}/versions/{number}", responses((status = OK, content_type = "application/zip")))]
async fn download_version(
    State(site): Shared,
    Acting(member): Acting,
    Name(name): Name,
    Number(number): Number,
) -> Reply<Response> {
    downloads::of_version(&site, &member, &name, number).await
}

/// Make an earlier version the current one, under a new number (teachers)
#[utoipa::path(post, path = "/problems/{name}/versions/{number}/restore", responses((status = OK, body = Published)))]
async fn restore(
    State(site): Shared,
    Acting(member): Acting,
    Name(name): Name,
    Number(number): Number,
) -> Reply<Json<Published>> {
    site.problems.restore(&member, &name, number).await.map(Json)
}

/// Give the submissions of a problem that is no longer served to another, as after a renaming (teachers)
#[utoipa::path(post, path = "/problems/{name}/move", responses((status = NO_CONTENT)))]
async fn move_submissions(
    State(site): Shared,
    Acting(member): Acting,
    Name(name): Name,
    Json(successor): Json<Successor>,
) -> Reply<StatusCode> {
    site.problems.move_submissions(&member, &name, &successor.to).await?;
    Ok(StatusCode::NO_CONTENT)
}
