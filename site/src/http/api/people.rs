//! The people of a course, and their accounts.

use super::Routes;
use crate::{
    accounts::model::{Invited, Token},
    http::{
        extract::{Acting, Bearer, Shared},
        places::Id,
    },
    ids::AccountId,
    members::model::{Change, Enrolled, Enrolment, Person, Planned, Removal},
    paging::{Page, Paging},
    refusal::Reply,
};
use axum::{
    Json,
    extract::{Query, State},
    http::StatusCode,
};
use utoipa_axum::routes;

pub fn course_routes() -> Routes {
    Routes::new()
        .routes(routes!(list_accounts, enrol))
        .routes(routes!(preview_roster))
        .routes(routes!(change_person, remove))
        .routes(routes!(dismiss))
        .routes(routes!(invite))
        .routes(routes!(make_token))
}

/// List the course's people by name (teachers)
#[utoipa::path(get, path = "/accounts", params(Paging), responses((status = OK, body = Page<Person>)))]
async fn list_accounts(
    State(site): Shared,
    Acting(member): Acting,
    Query(paging): Query<Paging>,
) -> Reply<Json<Page<Person>>> {
    site.members.list(&member, paging).await.map(Json)
}

/// Enrol the people of a roster, with new accounts for those who have none (teachers)
#[utoipa::path(post, path = "/accounts", responses((status = OK, body = Enrolled)))]
async fn enrol(State(site): Shared, Acting(member): Acting, Json(given): Json<Enrolment>) -> Reply<Json<Enrolled>> {
    site.members.enrol_roster(&member, given).await.map(Json)
}

/// What enrolling a roster would do (teachers)
#[utoipa::path(post, path = "/accounts/preview", responses((status = OK, body = Vec<Planned>)))]
async fn preview_roster(
    State(site): Shared,
    Acting(member): Acting,
    Json(given): Json<Enrolment>,
) -> Reply<Json<Vec<Planned>>> {
    site.members.plan_roster(&member, given).await.map(Json)
}

/// Change someone's name or role in the course (teachers)
#[utoipa::path(patch, path = "/accounts/{id}", responses((status = OK, body = Person)))]
async fn change_person(
    State(site): Shared,
    Acting(member): Acting,
    Id(id): Id,
    Json(change): Json<Change>,
) -> Reply<Json<Person>> {
    site.members.change(&member, AccountId(id), change).await.map(Json)
}

/// Remove someone from the course. Their account and their work stay (teachers)
#[utoipa::path(delete, path = "/accounts/{id}/membership", responses((status = NO_CONTENT)))]
async fn dismiss(State(site): Shared, Acting(member): Acting, Id(id): Id) -> Reply<StatusCode> {
    site.members.dismiss(&member, AccountId(id)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Delete an account that is in no other course, other than the caller's and `teacher` (teachers)
#[utoipa::path(delete, path = "/accounts/{id}", params(Removal), responses((status = NO_CONTENT)))]
async fn remove(
    State(site): Shared,
    Acting(member): Acting,
    Id(id): Id,
    Query(removal): Query<Removal>,
) -> Reply<StatusCode> {
    site.members.delete(&member, AccountId(id), removal.work).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Make a new invitation, as for a forgotten password (teachers, for an account that is only in their courses)
#[utoipa::path(post, path = "/accounts/{id}/invitation", responses((status = OK, body = Invited)))]
async fn invite(State(site): Shared, Acting(member): Acting, Id(id): Id) -> Reply<Json<Invited>> {
    site.members.invite(&member, AccountId(id), None).await.map(Json)
}

/// Make an API token that lasts a year and replaces the last
///
/// Anyone may for their own account, and a teacher for one that is only in their courses. That token opens no others.
#[utoipa::path(post, path = "/accounts/{id}/token", responses((status = OK, body = Token)))]
async fn make_token(
    State(site): Shared,
    Bearer(caller): Bearer,
    acting: Reply<Acting>,
    Id(id): Id,
) -> Reply<Json<Token>> {
    if caller.actor.id == AccountId(id) {
        return site.accounts.make_own_token(&caller, None).await.map(Json);
    }
    site.members.make_token(&acting?.0, AccountId(id)).await.map(Json)
}
