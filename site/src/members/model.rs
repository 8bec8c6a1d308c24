//! The people of a course.

use crate::{
    accounts::model::{Account, Invited},
    ids::AccountId,
    policy::Role,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use utoipa::{IntoParams, ToSchema};

/// What the roster or the learning platform has for someone, by heading, such as `SIS User ID` or `Email`.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct Ids(pub BTreeMap<String, String>);
stored_as_json!(Ids);

/// An account, as one course knows it.
#[derive(Clone, Serialize, ToSchema, sqlx::FromRow)]
pub struct Person {
    pub id: AccountId,
    pub login: String,
    pub name: String,
    pub role: Role,
    #[sqlx(try_from = "String")]
    pub ids: Ids,
    #[serde(skip)]
    pub has_password: bool,
}

impl Ids {
    pub const EMAIL: &[&str] = &["Email", "Email address", "E-Mail-Adresse"];
    pub const OF_THE_SCHOOL: &[&str] =
        &["ID number", "SIS User ID", "Student ID", "Student number", "Student no", "Matrikelnummer"];

    /// Under the first of these headings that has one.
    pub fn under(&self, headings: &[&str]) -> &str {
        headings.iter().find_map(|heading| self.0.get(*heading)).map_or("", String::as_str)
    }
}

impl Person {
    pub fn into_account(self) -> Account {
        Account {
            id: self.id,
            login: self.login,
            name: self.name,
            role: self.role,
            password_hash: None,
            is_of_contest: false,
        }
    }
}

#[derive(Deserialize, ToSchema)]
pub struct Enrolment {
    /// CSV with a header. A login comes from a column such as `Username`, `ID` or `Email`, or else from the name.
    pub roster: String,
    #[serde(default)]
    pub role: Role,
}

#[derive(Serialize, ToSchema)]
pub struct Enrolled {
    pub created: Vec<Invited>,
    /// The logins of those who had an account already. They are in the course too, and a member keeps their role.
    pub existing: Vec<String>,
}

/// What enrolling would do for one person.
#[derive(Serialize, ToSchema)]
pub struct Planned {
    pub login: String,
    pub name: String,
    pub ids: Ids,
    pub has_account: bool,
    /// Their name in the course, if they are in it already.
    pub member: Option<String>,
    /// The login that the roster gives them, where that is another person's.
    pub taken: Option<String>,
}

/// An account whose login a roster may name.
#[derive(sqlx::FromRow)]
pub struct Holder {
    pub login: String,
    pub name: String,
    pub is_self_made: bool,
    /// In the course that is being enrolled into.
    pub member: Option<String>,
    pub former_name: Option<String>,
    #[sqlx(try_from = "String")]
    pub ids: Ids,
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Change {
    pub name: Option<String>,
    pub role: Option<Role>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Removal {
    /// How many submissions and sources for test generation may be deleted with it. With more, it is refused.
    #[serde(default)]
    pub work: i64,
}

/// Someone who makes their own account, by a join link.
#[derive(Deserialize, ToSchema)]
pub struct Newcomer {
    pub name: String,
    pub login: String,
    /// At least 10 characters.
    pub password: String,
    /// If it is given, it must be the same.
    pub again: Option<String>,
}
