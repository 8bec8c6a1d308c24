//! Signing in, passwords and invitations.

use super::Routes;
use crate::{
    accounts::model::{Account, Credentials, Invited, NewPassword, Token},
    http::extract::{Bearer, Client, Shared},
    refusal::Reply,
};
use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(sign_in, sign_out))
        .routes(routes!(take_up_invitation))
        .routes(routes!(me))
        .routes(routes!(change_password))
        .routes(routes!(invite_anyone))
}

#[derive(Deserialize, ToSchema)]
struct Invitee {
    login: String,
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

/// Make a new invitation for any account, as for one that is in several teachers' courses (the administrator)
#[utoipa::path(post, path = "/invitations", responses((status = OK, body = Invited)))]
async fn invite_anyone(
    State(site): Shared,
    Bearer(caller): Bearer,
    Json(invitee): Json<Invitee>,
) -> Reply<Json<Invited>> {
    site.accounts.invite_anyone(&caller, &invitee.login, None).await.map(Json)
}
