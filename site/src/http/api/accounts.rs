//! Signing in, passwords, tokens, and the accounts that a teacher makes.

use super::Routes;
use crate::{
    accounts::model::{Account, Credentials, Enrolled, Enrolment, Invited, NewPassword, Removal, Token},
    http::extract::{Bearer, Client, Shared},
    ids::AccountId,
    paging::{Page, Paging},
    refusal::Reply,
};
use axum::{
    Json,
    extract::{Path, Query, State},
    http::StatusCode,
};
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(sign_in, sign_out))
        .routes(routes!(take_up_invitation))
        .routes(routes!(me))
        .routes(routes!(change_password))
        .routes(routes!(list_accounts, enrol))
        .routes(routes!(remove))
        .routes(routes!(invite))
        .routes(routes!(make_token))
}

/// Sign in, for a token that lasts 14 days
#[utoipa::path(post, path = "/session", security(()), responses((status = OK, body = Token)))]
async fn sign_in(State(site): Shared, Client(client): Client, Json(given): Json<Credentials>) -> Reply<Json<Token>> {
    site.accounts.sign_in(given, client).await.map(Json)
}

/// End the token that is sent
#[utoipa::path(delete, path = "/session", responses((status = NO_CONTENT)))]
async fn sign_out(State(site): Shared, Bearer(caller): Bearer) -> Reply<StatusCode> {
    site.accounts.sign_out(&caller).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Set a password with an invitation, and sign in
#[utoipa::path(post, path = "/invitations/{secret}", security(()), responses((status = OK, body = Token)))]
async fn take_up_invitation(
    State(site): Shared,
    Client(client): Client,
    Path(secret): Path<String>,
    Json(new): Json<NewPassword>,
) -> Reply<Json<Token>> {
    site.accounts.take_up_invitation(&secret, new, client).await.map(Json)
}

/// The caller's account
#[utoipa::path(get, path = "/me", responses((status = OK, body = Account)))]
async fn me(Bearer(caller): Bearer) -> Json<Account> {
    Json(caller.account)
}

/// Change the caller's password, which ends all their other tokens
#[utoipa::path(post, path = "/me/password", responses((status = OK, body = Token)))]
async fn change_password(
    State(site): Shared,
    Bearer(caller): Bearer,
    Client(client): Client,
    Json(new): Json<NewPassword>,
) -> Reply<Json<Token>> {
    site.accounts.change_password(&caller, new, client).await.map(Json)
}

/// List the accounts by name (teachers)
#[utoipa::path(get, path = "/accounts", params(Paging), responses((status = OK, body = Page<Account>)))]
async fn list_accounts(
    State(site): Shared,
    Bearer(caller): Bearer,
    Query(paging): Query<Paging>,
) -> Reply<Json<Page<Account>>> {
    site.accounts.list(caller.actor(), paging).await.map(Json)
}

/// Make accounts from a roster (teachers)
#[utoipa::path(post, path = "/accounts", responses((status = OK, body = Enrolled)))]
async fn enrol(State(site): Shared, Bearer(caller): Bearer, Json(given): Json<Enrolment>) -> Reply<Json<Enrolled>> {
    site.accounts.enrol_unseen(caller.actor(), given).await.map(Json)
}

/// Remove an account, other than the caller's and `teacher` (teachers)
#[utoipa::path(delete, path = "/accounts/{id}", params(Removal), responses((status = NO_CONTENT)))]
async fn remove(
    State(site): Shared,
    Bearer(caller): Bearer,
    Path(id): Path<i64>,
    Query(removal): Query<Removal>,
) -> Reply<StatusCode> {
    site.accounts.remove(caller.actor(), AccountId(id), removal.work).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Make a new invitation, as for a forgotten password (teachers)
#[utoipa::path(post, path = "/accounts/{id}/invitation", responses((status = OK, body = Invited)))]
async fn invite(State(site): Shared, Bearer(caller): Bearer, Path(id): Path<i64>) -> Reply<Json<Invited>> {
    site.accounts.invite(caller.actor(), AccountId(id), None).await.map(Json)
}

/// Make an API token that lasts a year and replaces the last (for one's own account, or as a teacher for any)
#[utoipa::path(post, path = "/accounts/{id}/token", responses((status = OK, body = Token)))]
async fn make_token(State(site): Shared, Bearer(caller): Bearer, Path(id): Path<i64>) -> Reply<Json<Token>> {
    site.accounts.make_token(caller.actor(), AccountId(id), None).await.map(Json)
}
