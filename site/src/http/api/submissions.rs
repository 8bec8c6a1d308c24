//! Handing in programs, and reading their verdicts and grades.

use super::{Receipt, Routes};
use crate::{
    forms::FormKey,
    gradebook::{Order, Row},
    http::{
        downloads::Download,
        extract::{Acting, Shared},
        places::{Id, Name, Number},
    },
    hunts::model::Hunt,
    ids::{CommentId, SubmissionId},
    marking::model::NewComment,
    paging::{Page, Paging},
    refusal::{Refusal, Reply},
    runs::Ran,
    submissions::{
        self,
        model::{Selection, Submission, SubmissionDetails},
    },
};
use assize_judge::Source;
use axum::{
    Json,
    extract::{Query, State},
    http::StatusCode,
    response::Response,
};
use serde::Deserialize;
use std::collections::BTreeMap;
use utoipa::ToSchema;
use utoipa_axum::routes;

/// A submission's id tells its course.
pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(show_submission))
        .routes(routes!(start_hunt, show_hunt))
        .routes(routes!(comment))
        .routes(routes!(remove_comment))
}

pub fn course_routes() -> Routes {
    Routes::new()
        .routes(routes!(submit, list_submissions))
        .routes(routes!(try_out))
        .routes(routes!(standings))
        .routes(routes!(gradebook))
}

#[derive(Deserialize, ToSchema)]
struct Program {
    file_name: String,
    source: String,
    /// Where the extension does not tell.
    language: Option<String>,
    /// Further files of the program, by path.
    #[serde(default)]
    files: BTreeMap<String, String>,
}

#[derive(Deserialize, ToSchema)]
struct Handin {
    problem: String,
    #[serde(flatten)]
    program: Program,
}

#[derive(Deserialize, ToSchema)]
struct Tryout {
    #[serde(flatten)]
    program: Program,
    /// In a function problem, a call.
    #[serde(default)]
    input: String,
}

impl From<Program> for Source {
    fn from(program: Program) -> Self {
        let files = program.files.into_iter().chain([(program.file_name.clone(), program.source)]);
        let source = Self::from_files(program.file_name, files.map(|(path, text)| (path, text.into_bytes())));
        Self { language: program.language, ..source }
    }
}

/// Run a program on an input of one's own, under a problem's limits. It is no submission
#[utoipa::path(post, path = "/problems/{name}/run", responses((status = OK, body = Ran)))]
async fn try_out(
    State(site): Shared,
    Acting(member): Acting,
    Name(name): Name,
    Json(given): Json<Tryout>,
) -> Reply<Json<Ran>> {
    site.runs.of_student(&member, &name, given.program.into(), given.input).await.map(Json)
}

/// Submit a program. The answer comes only once it is stored
#[utoipa::path(post, path = "/submissions", responses((status = ACCEPTED, body = Receipt)))]
async fn submit(
    State(site): Shared,
    Acting(member): Acting,
    Json(handin): Json<Handin>,
) -> Reply<(StatusCode, Json<Receipt>)> {
    let now = site.database.clock.now();
    let SubmissionId(id) =
        site.submissions.hand_in(&member, &handin.problem, handin.program.into(), FormKey::default(), now).await?;
    Ok((StatusCode::ACCEPTED, Json(Receipt { id })))
}

/// List submissions, newest first
#[utoipa::path(
    get,
    path = "/submissions",
    params(Selection, Paging),
    responses((status = OK, body = Page<Submission>))
)]
async fn list_submissions(
    State(site): Shared,
    Acting(member): Acting,
    Query(selection): Query<Selection>,
    Query(paging): Query<Paging>,
) -> Reply<Json<Page<Submission>>> {
    site.submissions.list(&member, selection, paging).await.map(Json)
}

/// A submission, with its verdict once it is done
#[utoipa::path(get, path = "/submissions/{id}", responses((status = OK, body = SubmissionDetails)))]
async fn show_submission(State(site): Shared, Acting(member): Acting, Id(id): Id) -> Reply<Json<SubmissionDetails>> {
    site.submissions.show(&member, SubmissionId(id)).await.map(Json)
}

/// Search for an input that breaks a submission. No verdict changes, and a second request starts no second search
#[utoipa::path(post, path = "/submissions/{id}/hunt", responses((status = ACCEPTED, body = Receipt)))]
async fn start_hunt(State(site): Shared, Acting(member): Acting, Id(id): Id) -> Reply<(StatusCode, Json<Receipt>)> {
    site.hunts.start(&member, SubmissionId(id)).await?;
    Ok((StatusCode::ACCEPTED, Json(Receipt { id })))
}

/// That search, with what it has found once it is done
#[utoipa::path(get, path = "/submissions/{id}/hunt", responses((status = OK, body = Hunt)))]
async fn show_hunt(State(site): Shared, Acting(member): Acting, Id(id): Id) -> Reply<Json<Hunt>> {
    let submission = submissions::find(&site.database, &member, SubmissionId(id)).await?;
    site.hunts.show(&member, &submission).await?.map(Json).ok_or_else(|| Refusal::not_found("search"))
}

/// Comment on a line (teachers and assistants)
#[utoipa::path(post, path = "/submissions/{id}/comments", responses((status = CREATED, body = Receipt)))]
async fn comment(
    State(site): Shared,
    Acting(member): Acting,
    Id(id): Id,
    Json(new): Json<NewComment>,
) -> Reply<(StatusCode, Json<Receipt>)> {
    let CommentId(id) = site.marking.comment(&member, SubmissionId(id), new, FormKey::default()).await?;
    Ok((StatusCode::CREATED, Json(Receipt { id })))
}

/// Take a comment back (teachers and assistants)
#[utoipa::path(delete, path = "/submissions/{id}/comments/{number}", responses((status = NO_CONTENT)))]
async fn remove_comment(
    State(site): Shared,
    Acting(member): Acting,
    Id(id): Id,
    Number(number): Number,
) -> Reply<StatusCode> {
    site.marking.remove_comment(&member, SubmissionId(id), CommentId(number)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Each student's best score in each problem, whenever it was earned (teachers and assistants)
#[utoipa::path(get, path = "/standings", params(Order, Paging), responses((status = OK, body = Page<Row>)))]
async fn standings(
    State(site): Shared,
    Acting(member): Acting,
    Query(order): Query<Order>,
    Query(paging): Query<Paging>,
) -> Reply<Json<Page<Row>>> {
    site.gradebook.grid(&member, &order, paging).await.map(Json)
}

/// The standings as a spreadsheet. A grade that waits for a verdict, or has a judge error, is left empty
#[utoipa::path(
    get,
    path = "/gradebook",
    params(Download),
    responses((status = OK, content_type = "application/octet-stream"))
)]
async fn gradebook(State(site): Shared, Acting(member): Acting, Query(download): Query<Download>) -> Reply<Response> {
    download.of_grades(site.gradebook.table(&member).await?).await
}
