//! Who may do what. Every rule of the site asks here, and nothing else looks at a role.

use crate::{
    ids::AccountId,
    refusal::{Reason, Refusal, Reply},
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Role {
    #[default]
    Student,
    Teacher,
}

/// Someone who is signed in.
#[derive(Clone, Copy, Debug)]
pub struct Actor {
    pub id: AccountId,
    pub role: Role,
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    ReadProblems,
    Submit,
    GenerateTests,
    /// Their submissions and generated tests.
    SeeWorkOf(AccountId),
    SeeEveryonesWork,
    MakeTokenFor(AccountId),
    /// Secret cases, and the causes of judge errors.
    SeeSecrets,
    /// Submit at any rate, and take every seat.
    IgnoreFairShare,
    ManageAccounts,
    ManageProblems,
}

impl Actor {
    pub fn may(self, action: Action) -> bool {
        let is_teacher = self.role == Role::Teacher;
        match action {
            Action::ReadProblems | Action::Submit | Action::GenerateTests => true,
            Action::SeeWorkOf(owner) | Action::MakeTokenFor(owner) => is_teacher || owner == self.id,
            Action::SeeEveryonesWork
            | Action::SeeSecrets
            | Action::IgnoreFairShare
            | Action::ManageAccounts
            | Action::ManageProblems => is_teacher,
        }
    }

    pub fn require(self, action: Action) -> Reply<()> {
        if self.may(action) { Ok(()) } else { Err(Refusal::new(Reason::Forbidden, "That is for teachers.")) }
    }
}
