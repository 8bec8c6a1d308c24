//! Accounts, and the secrets that stand for them.

use crate::{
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
    pub role: Role,
    #[serde(skip)]
    pub password_hash: Option<String>,
}

impl Account {
    pub fn actor(&self) -> Actor {
        Actor { id: self.id, role: self.role }
    }

    /// For a label. What the account may do is for the policy to say.
    pub fn is_teacher(&self) -> bool {
        self.role == Role::Teacher
    }
}

/// Someone who has shown a secret.
pub struct Caller {
    pub account: Account,
    pub secret: String,
}

impl Caller {
    pub fn actor(&self) -> Actor {
        self.account.actor()
    }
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
