//! Accounts, and the secrets that stand for them.

use crate::{
    forms::FormKey,
    ids::AccountId,
    policy::{Actor, Role},
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const DAY: i64 = 24 * 3600;

#[derive(Clone, Serialize, ToSchema, sqlx::FromRow)]
pub struct Account {
    pub id: AccountId,
    pub login: String,
    pub name: String,
    /// `teacher` for one who teaches in any course.
    pub role: Role,
    #[serde(skip)]
    pub password_hash: Option<String>,
    /// Whether it was made for one.
    #[serde(skip)]
    pub is_of_contest: bool,
}

/// Someone who has shown a secret.
#[derive(Clone)]
pub struct Caller {
    pub account: Account,
    pub actor: Actor,
    pub secret: String,
}

impl Caller {
    pub fn handout(&self, form: FormKey) -> Handout<'_> {
        Handout { session: &self.secret, form }
    }
}

/// A form that asks for secrets. Its session can show them again, though only their digests are stored.
#[derive(Clone, Copy)]
pub struct Handout<'a> {
    pub session: &'a str,
    pub form: FormKey,
}

/// What a secret is for.
#[derive(Clone, Copy, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Purpose {
    Session,
    Api,
    /// Sets a password, once.
    Invitation,
}

impl Purpose {
    /// How long it lasts.
    pub fn seconds(self) -> i64 {
        match self {
            Self::Session => 14 * DAY,
            Self::Api => 365 * DAY,
            Self::Invitation => 30 * DAY,
        }
    }
}

#[derive(Deserialize, ToSchema)]
pub struct Credentials {
    pub login: String,
    pub password: String,
}

impl Credentials {
    /// As it is stored.
    pub fn plain_login(&self) -> String {
        self.login.trim().to_lowercase().replace('\0', "")
    }
}

#[derive(Deserialize, ToSchema)]
pub struct NewPassword {
    /// Not needed with an invitation.
    #[serde(default)]
    pub current: String,
    /// At least 10 characters.
    pub password: String,
    /// If it is given, it must be the same.
    pub again: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Token {
    pub token: String,
}

#[derive(Serialize, ToSchema)]
pub struct Invited {
    #[serde(flatten)]
    pub account: Account,
    /// The address at which its owner sets a password. It works once, within 30 days.
    pub invitation: String,
}

/// What goes with an account that is removed.
#[derive(sqlx::FromRow)]
pub struct Work {
    pub submissions: i64,
    pub generations: i64,
}
