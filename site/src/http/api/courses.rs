//! Courses: making, joining, copying and exporting one, its settings and its log.

use super::Routes;
use crate::{
    accounts::model::Token,
    courses::{Membership, NewCourse, Settings, copying::Copying, sql::Secret},
    events::{self, Event, Topic},
    http::{
        downloads,
        extract::{Acting, Bearer, Client, Shared},
    },
    members::model::Newcomer,
    paging::{Page, Paging},
    policy::Course,
    refusal::Reply,
    site::Site,
};
use axum::{
    Json,
    extract::{Path, Query, State},
    http::StatusCode,
    response::Response,
};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_courses, make_course))
        .routes(routes!(show_course, change_course))
        .routes(routes!(join))
        .routes(routes!(join_as_newcomer))
}

pub fn course_routes() -> Routes {
    Routes::new()
        .routes(routes!(show_join_link, open_join_link, close_join_link))
        .routes(routes!(copy_course))
        .routes(routes!(export_course))
        .routes(routes!(log))
}

#[derive(Serialize, ToSchema)]
struct JoinLink {
    /// Null while nobody can join by one.
    link: Option<String>,
}

impl JoinLink {
    fn of(site: &Site, secret: Option<String>) -> Json<Self> {
        Json(Self { link: secret.map(|secret| format!("{}/join/{secret}", site.address)) })
    }
}

/// List the caller's courses, newest first
#[utoipa::path(get, path = "/courses", responses((status = OK, body = Page<Membership>)))]
async fn list_courses(State(site): Shared, Bearer(caller): Bearer) -> Reply<Json<Page<Membership>>> {
    Ok(Json(Page { items: site.courses.list(&caller).await?, next: None }))
}

/// Make a course, with the caller as its teacher (those who teach one already)
#[utoipa::path(post, path = "/courses", responses((status = CREATED, body = Course)))]
async fn make_course(
    State(site): Shared,
    Bearer(caller): Bearer,
    Json(new): Json<NewCourse>,
) -> Reply<(StatusCode, Json<Course>)> {
    Ok((StatusCode::CREATED, Json(site.courses.make(&caller, &new).await?)))
}

/// A course, and the caller's role in it
#[utoipa::path(get, path = "/courses/{course}", responses((status = OK, body = Membership)))]
async fn show_course(Acting(member): Acting) -> Json<Membership> {
    Json(Membership { course: member.course, role: member.role, own_name: member.name })
}

/// Change a course's name, time zone or grace days (teachers)
#[utoipa::path(patch, path = "/courses/{course}", responses((status = OK, body = Course)))]
async fn change_course(
    State(site): Shared,
    Acting(member): Acting,
    Json(settings): Json<Settings>,
) -> Reply<Json<Course>> {
    site.courses.change(&member, settings).await.map(Json)
}

/// Join a course as a student, by the secret at the end of its link
#[utoipa::path(post, path = "/join/{secret}", responses((status = OK, body = Course)))]
async fn join(State(site): Shared, Bearer(caller): Bearer, Path(secret): Path<String>) -> Reply<Json<Course>> {
    site.members.join(&caller, &secret).await.map(Json)
}

/// The same with a new account, which is signed in
#[utoipa::path(post, path = "/join/{secret}/account", security(()), responses((status = OK, body = Token)))]
async fn join_as_newcomer(
    State(site): Shared,
    Client(client): Client,
    Path(secret): Path<String>,
    Json(newcomer): Json<Newcomer>,
) -> Reply<Json<Token>> {
    site.members.join_as_newcomer(&secret, newcomer, client).await.map(Json)
}

/// The link by which students join (teachers)
#[utoipa::path(get, path = "/join-link", responses((status = OK, body = JoinLink)))]
async fn show_join_link(State(site): Shared, Acting(member): Acting) -> Reply<Json<JoinLink>> {
    Ok(JoinLink::of(&site, site.courses.secret(&member, Secret::Join).await?))
}

/// Make that link, unless there is one (teachers)
#[utoipa::path(put, path = "/join-link", responses((status = OK, body = JoinLink)))]
async fn open_join_link(State(site): Shared, Acting(member): Acting) -> Reply<Json<JoinLink>> {
    Ok(JoinLink::of(&site, site.courses.keep_secret(&member, Secret::Join, true).await?))
}

/// End that link for good (teachers)
#[utoipa::path(delete, path = "/join-link", responses((status = NO_CONTENT)))]
async fn close_join_link(State(site): Shared, Acting(member): Acting) -> Reply<StatusCode> {
    site.courses.keep_secret(&member, Secret::Join, false).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Make a course with this one's problems and assignments, and none of its people (teachers)
#[utoipa::path(post, path = "/copy", responses((status = CREATED, body = Course)))]
async fn copy_course(
    State(site): Shared,
    Acting(member): Acting,
    Json(copying): Json<Copying>,
) -> Reply<(StatusCode, Json<Course>)> {
    Ok((StatusCode::CREATED, Json(site.courses.copy(&member, &copying).await?)))
}

/// The whole course as a zip: people, problems, submissions, marks, grades and the log (teachers)
#[utoipa::path(get, path = "/export", responses((status = OK, content_type = "application/zip")))]
async fn export_course(State(site): Shared, Acting(member): Acting) -> Reply<Response> {
    downloads::of_course(&site, &member).await
}

/// Everything that has moved a grade, or could, newest first (teachers and assistants)
#[utoipa::path(get, path = "/log", params(Topic, Paging), responses((status = OK, body = Page<Event>)))]
async fn log(
    State(site): Shared,
    Acting(member): Acting,
    Query(topic): Query<Topic>,
    Query(paging): Query<Paging>,
) -> Reply<Json<Page<Event>>> {
    events::list(&site.database, &member, topic, paging).await.map(Json)
}
