//! Assignments, their marks by hand, and their grades.

use super::Routes;
use crate::{
    assignments::{
        self, Stated,
        plan::{Grant, Plan},
    },
    grades::{self, model::Transcript},
    http::{
        downloads::{self, Download, ForPlatform},
        extract::{Acting, Shared},
        places::{Id, Name},
    },
    ids::AccountId,
    likeness::{Wishes, apart::Form},
    marking::model::{Assessment, Override},
    paging::{Page, Paging},
    policy::Action,
    refusal::Reply,
};
use axum::{
    Json,
    extract::{Query, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use utoipa_axum::routes;

pub fn course_routes() -> Routes {
    Routes::new()
        .routes(routes!(list_assignments))
        .routes(routes!(show_assignment, set_assignment, remove_assignment))
        .routes(routes!(release, hide_marks))
        .routes(routes!(extend))
        .routes(routes!(assess))
        .routes(routes!(decide, undo_override))
        .routes(routes!(export_for_platform))
        .routes(routes!(similar))
        .routes(routes!(list_grades))
        .routes(routes!(export_grades))
        .routes(routes!(show_grades))
}

fn no_content(done: Reply<()>) -> Reply<StatusCode> {
    done.map(|()| StatusCode::NO_CONTENT)
}

/// List the assignments, in the order in which they are due
#[utoipa::path(get, path = "/assignments", responses((status = OK, body = Page<Stated>)))]
async fn list_assignments(State(site): Shared, Acting(member): Acting) -> Reply<Json<Page<Stated>>> {
    let all = assignments::all(&site.database, &member).await?;
    Ok(Json(Page { items: all.iter().map(|it| Stated::of(it, &member)).collect(), next: None }))
}

/// An assignment's problems and rules. A student's own times are with their grades
#[utoipa::path(get, path = "/assignments/{name}", responses((status = OK, body = Stated)))]
async fn show_assignment(State(site): Shared, Acting(member): Acting, Name(name): Name) -> Reply<Json<Stated>> {
    let assignment = assignments::get(&site.database, &member, Action::ReadProblems, &name).await?;
    Ok(Json(Stated::of(&assignment, &member)))
}

/// Make an assignment, or replace its plan (teachers)
#[utoipa::path(put, path = "/assignments/{name}", responses((status = CREATED, body = Stated), (status = OK, body = Stated)))]
async fn set_assignment(
    State(site): Shared,
    Acting(member): Acting,
    Name(name): Name,
    Json(plan): Json<Plan>,
) -> Reply<(StatusCode, Json<Stated>)> {
    let (assignment, is_new) = site.assignments.set(&member, &name, &plan).await?;
    Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, Json(Stated::of(&assignment, &member))))
}

/// Delete one that has no marks by hand. Its problems and their submissions stay (teachers)
#[utoipa::path(delete, path = "/assignments/{name}", responses((status = NO_CONTENT)))]
async fn remove_assignment(State(site): Shared, Acting(member): Acting, Name(name): Name) -> Reply<StatusCode> {
    no_content(site.assignments.remove(&member, &name).await)
}

/// Show students the comments, the rubric's points and the overrides (teachers)
#[utoipa::path(put, path = "/assignments/{name}/release", responses((status = NO_CONTENT)))]
async fn release(State(site): Shared, Acting(member): Acting, Name(name): Name) -> Reply<StatusCode> {
    no_content(site.marking.release(&member, &name, true).await)
}

/// Hide those again (teachers)
#[utoipa::path(delete, path = "/assignments/{name}/release", responses((status = NO_CONTENT)))]
async fn hide_marks(State(site): Shared, Acting(member): Acting, Name(name): Name) -> Reply<StatusCode> {
    no_content(site.marking.release(&member, &name, false).await)
}

/// Give one student later times or more attempts. An empty object ends their extension (teachers)
#[utoipa::path(put, path = "/assignments/{name}/students/{id}/extension", responses((status = NO_CONTENT)))]
async fn extend(
    State(site): Shared,
    Acting(member): Acting,
    Name(name): Name,
    Id(id): Id,
    Json(grant): Json<Grant>,
) -> Reply<StatusCode> {
    no_content(site.assignments.extend(&member, &name, AccountId(id), &grant).await)
}

/// Replace one student's points by the rubric, and the comment on them (teachers and assistants)
#[utoipa::path(put, path = "/assignments/{name}/students/{id}/marks", responses((status = NO_CONTENT)))]
async fn assess(
    State(site): Shared,
    Acting(member): Acting,
    Name(name): Name,
    Id(id): Id,
    Json(given): Json<Assessment>,
) -> Reply<StatusCode> {
    no_content(site.marking.assess(&member, &name, AccountId(id), given).await)
}

/// Set one student's grade, with the reason (teachers)
#[utoipa::path(put, path = "/assignments/{name}/students/{id}/override", responses((status = NO_CONTENT)))]
async fn decide(
    State(site): Shared,
    Acting(member): Acting,
    Name(name): Name,
    Id(id): Id,
    Json(given): Json<Override>,
) -> Reply<StatusCode> {
    no_content(site.marking.decide(&member, &name, AccountId(id), Some(given)).await)
}

/// Have that grade reckoned again (teachers)
#[utoipa::path(delete, path = "/assignments/{name}/students/{id}/override", responses((status = NO_CONTENT)))]
async fn undo_override(State(site): Shared, Acting(member): Acting, Name(name): Name, Id(id): Id) -> Reply<StatusCode> {
    no_content(site.marking.decide(&member, &name, AccountId(id), None).await)
}

/// An assignment's grades, as Canvas or Moodle imports them (teachers and assistants)
#[utoipa::path(get, path = "/assignments/{name}/export", params(ForPlatform), responses((status = OK, content_type = "text/csv")))]
async fn export_for_platform(
    State(site): Shared,
    Acting(member): Acting,
    Name(name): Name,
    Query(wanted): Query<ForPlatform>,
) -> Reply<Response> {
    downloads::for_platform(&site, &member, &name, wanted).await
}

/// Each student's grades, by name (teachers and assistants)
#[utoipa::path(get, path = "/grades", params(Paging), responses((status = OK, body = Page<Transcript>)))]
async fn list_grades(
    State(site): Shared,
    Acting(member): Acting,
    Query(paging): Query<Paging>,
) -> Reply<Json<Page<Transcript>>> {
    Ok(Json(grades::of_class(&site.database, &member, paging).await?.1))
}

/// The same as a spreadsheet, with the roster's ids (teachers and assistants)
#[utoipa::path(get, path = "/grades/export", params(Download), responses((status = OK, content_type = "application/octet-stream")))]
async fn export_grades(
    State(site): Shared,
    Acting(member): Acting,
    Query(download): Query<Download>,
) -> Reply<Response> {
    download.of_assignments(&site, &member).await
}

/// One account's grades, and how each came about. A student gets their own, as far as they are out
#[utoipa::path(get, path = "/grades/{id}", responses((status = OK, body = Transcript)))]
async fn show_grades(State(site): Shared, Acting(member): Acting, Id(id): Id) -> Reply<Json<Transcript>> {
    Ok(Json(grades::of_one(&site.database, &member, AccountId(id)).await?.1))
}

/// Which programs are too alike, as `assize similar --json` prints it (teachers and assistants)
#[utoipa::path(get, path = "/assignments/{name}/similar", params(Wishes), responses((status = OK, body = Object)))]
async fn similar(
    State(site): Shared,
    Acting(member): Acting,
    Name(name): Name,
    Query(wishes): Query<Wishes>,
) -> Reply<Response> {
    let document = site.likenesses.of(&member, &name, wishes, Form::Json).await?;
    Ok(([(header::CONTENT_TYPE, "application/json")], document).into_response())
}
