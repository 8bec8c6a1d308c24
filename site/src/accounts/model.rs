//! Accounts, and the secrets that stand for them.

use crate::{
    forms::FormKey,
    ids::AccountId,
    policy::{Actor, Role},
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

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
    /// The logins of those who had an account already, which is left as it was.
    pub existing: Vec<String>,
}

/// What enrolling would do for one person.
pub struct Planned {
    pub login: String,
    pub name: String,
    /// The name in the account that they have already.
    pub holder: Option<String>,
    /// The login that the roster gives them and its holder's name, where that is another person.
    pub taken: Option<(String, String)>,
}

/// What goes with an account that is removed.
#[derive(sqlx::FromRow)]
pub struct Work {
    pub submissions: i64,
    pub generations: i64,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Removal {
    /// How many submissions and sources for test generation may be deleted with it. With more, it is refused.
    #[serde(default)]
    pub work: i64,
}
