//! Signing in, passwords, tokens, and the accounts that a teacher makes.

use super::{
    Refusal, Reply, Shared, Site,
    access::{Caller, Client, Teacher},
    blocking,
    paging::{Page, Paging},
};
use crate::{
    classroom::Roster,
    store::site::{Account, Purpose, Role},
};
use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use assize_judge::Digest;
use axum::{
    Json,
    extract::{Path, Query, State},
    http::StatusCode,
};
use serde::{Deserialize, Serialize};
use std::{collections::HashSet, ops::RangeInclusive, sync::Arc};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

const PASSWORD_LETTERS: RangeInclusive<usize> = 10..=1000;
const MAX_NAME_BYTES: usize = 200;
const MAX_ROSTER: usize = 20_000;

pub fn routes() -> OpenApiRouter<Arc<Site>> {
    OpenApiRouter::new()
        .routes(routes!(sign_in, sign_out))
        .routes(routes!(take_up_invitation))
        .routes(routes!(me))
        .routes(routes!(change_password))
        .routes(routes!(list, enrol))
        .routes(routes!(remove))
        .routes(routes!(invite))
        .routes(routes!(make_token))
}

#[derive(Deserialize, ToSchema)]
pub struct Credentials {
    pub login: String,
    pub password: String,
}

#[derive(Deserialize, ToSchema)]
pub struct NewPassword {
    /// Not needed with an invitation.
    #[serde(default)]
    pub current: String,
    /// At least 10 characters.
    pub password: String,
}

#[derive(Serialize, ToSchema)]
pub struct Token {
    pub token: String,
}

#[derive(Deserialize, ToSchema)]
pub struct Enrolment {
    /// CSV with a header. A login comes from a column such as `Username`, `ID` or `Email`, or else from the name.
    pub roster: String,
    #[serde(default)]
    pub role: Role,
}

#[derive(Serialize, ToSchema)]
pub struct Invited {
    #[serde(flatten)]
    pub account: Account,
    /// The address at which its owner sets a password. It works once, within 30 days.
    pub invitation: String,
}

#[derive(Serialize, ToSchema)]
pub struct Enrolled {
    pub created: Vec<Invited>,
    /// The logins that had an account already, which is left as it was.
    pub existing: Vec<String>,
}

impl Site {
    pub fn invitation_address(&self, secret: &str) -> String {
        format!("{}/invitation/{secret}", self.address)
    }

    async fn hashing<T: Send + 'static>(&self, work: impl FnOnce(Argon2) -> Reply<T> + Send + 'static) -> Reply<T> {
        let turn = self.activity.limits.hashing.clone().acquire_owned().await?;
        blocking(move || (work(Argon2::default()), turn).0).await
    }

    /// It takes as long for a login that does not exist.
    async fn authenticate(
        &self,
        Credentials { login, password }: Credentials,
        Client(address): Client,
    ) -> Reply<Account> {
        let login = login.trim().to_lowercase().replace('\0', "");
        self.activity.limits.of_login.count(&(Digest::of_bytes(login.as_bytes()), address))?;
        self.activity.limits.of_address.count(&address)?;
        let account = self.database.account_called(&login).await?;
        let stored = account.as_ref().and_then(|account| PasswordHash::new(account.password_hash.as_ref()?).ok());
        let check = move |argon2: Argon2| match stored {
            Some(stored) => Ok(argon2.verify_password(password.as_bytes(), &stored).is_ok()),
            None => Ok(argon2.hash_password(password.as_bytes()).map(|_| false)?),
        };
        let is_right = self.hashing(check).await?;
        account
            .filter(|_| is_right)
            .ok_or_else(|| Refusal::new(StatusCode::UNAUTHORIZED, "The login or the password is wrong."))
    }

    async fn start_session(&self, account: i64) -> Reply<Json<Token>> {
        Ok(Json(Token { token: self.database.issue(account, Purpose::Session).await? }))
    }

    /// `proof` is the secret that allows it.
    async fn set_password(&self, account: i64, password: String, proof: &str) -> Reply<Json<Token>> {
        if !PASSWORD_LETTERS.contains(&password.chars().count()) {
            return Err(Refusal::bad(format!(
                "A password needs from {} to {} characters.",
                PASSWORD_LETTERS.start(),
                PASSWORD_LETTERS.end()
            )));
        }
        let hash = self.hashing(move |argon2| Ok(argon2.hash_password(password.as_bytes())?.to_string())).await?;
        match self.database.set_password(account, &hash, proof).await? {
            true => self.start_session(account).await,
            false => Err(Refusal::new(StatusCode::CONFLICT, "The password was changed meanwhile. Sign in again.")),
        }
    }

    pub(super) async fn invited(&self, secret: &str) -> Reply<Account> {
        let gone = "This link has been used, or has expired. Sign in, or ask your teacher for a new one.";
        self.database.holder(secret, true).await?.ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, gone))
    }
}

/// Sign in, for a token that lasts 14 days
#[utoipa::path(post, path = "/session", security(()), responses((status = OK, body = Token)))]
pub async fn sign_in(State(site): Shared, client: Client, Json(credentials): Json<Credentials>) -> Reply<Json<Token>> {
    site.start_session(site.authenticate(credentials, client).await?.id).await
}

/// End the token that is sent
#[utoipa::path(delete, path = "/session", responses((status = NO_CONTENT)))]
pub async fn sign_out(State(site): Shared, caller: Caller) -> Reply<StatusCode> {
    site.database.revoke(&caller.secret).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Set a password with an invitation, and sign in
#[utoipa::path(post, path = "/invitations/{secret}", security(()), responses((status = OK, body = Token)))]
pub async fn take_up_invitation(
    State(site): Shared,
    Client(address): Client,
    Path(secret): Path<String>,
    Json(new): Json<NewPassword>,
) -> Reply<Json<Token>> {
    site.activity.limits.of_address.count(&address)?;
    site.set_password(site.invited(&secret).await?.id, new.password, &secret).await
}

/// The caller's account
#[utoipa::path(get, path = "/me", responses((status = OK, body = Account)))]
async fn me(caller: Caller) -> Json<Account> {
    Json(caller.account)
}

/// Change the caller's password, which ends all their other tokens
#[utoipa::path(post, path = "/me/password", responses((status = OK, body = Token)))]
pub async fn change_password(
    State(site): Shared,
    caller: Caller,
    client: Client,
    Json(new): Json<NewPassword>,
) -> Reply<Json<Token>> {
    let credentials = Credentials { login: caller.account.login, password: new.current };
    let account = site.authenticate(credentials, client).await.map_err(|refusal| match refusal.status {
        StatusCode::UNAUTHORIZED => Refusal::new(StatusCode::FORBIDDEN, "The current password is wrong."),
        _ => refusal,
    })?;
    site.set_password(account.id, new.password, &caller.secret).await
}

/// List the accounts by name (teachers)
#[utoipa::path(get, path = "/accounts", operation_id = "list_accounts", params(Paging), responses((status = OK, body = Page<Account>)))]
pub async fn list(State(site): Shared, _: Teacher, Query(paging): Query<Paging>) -> Reply<Json<Page<Account>>> {
    Ok(Json(paging.by_offset(site.database.accounts(false, paging.offset(), paging.to_fetch()).await?)))
}

/// Make accounts from a roster (teachers)
#[utoipa::path(post, path = "/accounts", responses((status = OK, body = Enrolled)))]
pub async fn enrol(
    State(site): Shared,
    _: Teacher,
    Json(Enrolment { roster, role }): Json<Enrolment>,
) -> Reply<Json<Enrolled>> {
    let people = blocking(move || Ok(Roster::with_header(roster.as_bytes())?.logins())).await?;
    if !(1..=MAX_ROSTER).contains(&people.len()) {
        return Err(Refusal::bad(format!("A roster needs from 1 to {MAX_ROSTER} people under its header.")));
    }
    let mut logins = HashSet::new();
    for (login, name) in &people {
        let why = match () {
            () if login.is_empty()
                || [login, name].iter().any(|it| it.len() > MAX_NAME_BYTES || it.contains(char::is_control)) =>
            {
                "cannot be used"
            }
            () if !logins.insert(login) => "stands twice",
            () => continue,
        };
        let [login, name] = [login, name].map(|it| assize_judge::text::head(it.as_bytes(), MAX_NAME_BYTES));
        return Err(Refusal::bad(format!(
            "The login `{login}` of {name} {why}. Give each person a plain `Username` of their own."
        )));
    }
    let created = site.database.add_accounts(&people, role).await?;
    created.iter().for_each(|(account, _)| _ = logins.remove(&account.login));
    let existing = people.iter().map(|(login, _)| login.clone()).filter(|login| logins.contains(login)).collect();
    let created =
        created.into_iter().map(|(account, secret)| Invited { account, invitation: site.invitation_address(&secret) });
    Ok(Json(Enrolled { created: created.collect(), existing }))
}

/// Remove a student who was enrolled by mistake, and has handed in nothing (teachers)
#[utoipa::path(delete, path = "/accounts/{id}", responses((status = NO_CONTENT)))]
pub async fn remove(State(site): Shared, _: Teacher, Path(id): Path<i64>) -> Reply<StatusCode> {
    let account = site.database.account(id).await?.ok_or_else(|| Refusal::not_found("account"))?;
    match !account.is_teacher() && site.database.remove_account(id).await? {
        true => Ok(StatusCode::NO_CONTENT),
        false => Err(Refusal::new(StatusCode::CONFLICT, "Only a student who has handed in nothing can be removed.")),
    }
}

/// Make a new invitation, as for a forgotten password (teachers)
#[utoipa::path(post, path = "/accounts/{id}/invitation", responses((status = OK, body = Invited)))]
pub async fn invite(State(site): Shared, _: Teacher, Path(id): Path<i64>) -> Reply<Json<Invited>> {
    let account = site.database.account(id).await?.ok_or_else(|| Refusal::not_found("account"))?;
    Ok(Json(Invited {
        account,
        invitation: site.invitation_address(&site.database.issue(id, Purpose::Invitation).await?),
    }))
}

/// Make an API token that lasts a year and replaces the last (for one's own account, or as a teacher for any)
#[utoipa::path(post, path = "/accounts/{id}/token", responses((status = OK, body = Token)))]
pub async fn make_token(State(site): Shared, caller: Caller, Path(id): Path<i64>) -> Reply<Json<Token>> {
    site.database.account(id).await?.filter(|_| caller.may_see(id)).ok_or_else(|| Refusal::not_found("account"))?;
    Ok(Json(Token { token: site.database.issue(id, Purpose::Api).await? }))
}
