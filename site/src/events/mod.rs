//! A course's log. Whatever can move a grade adds an event, in the transaction that does it.

pub mod sql;

use crate::{
    database::Database,
    ids::{AccountId, CourseId},
    paging::{Page, Paging},
    policy::{Action, Member},
    refusal::Reply,
    texts,
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Copy, Debug, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Kind {
    Course,
    People,
    Problem,
    Assignment,
    Extension,
    Verdict,
    Rejudging,
    Comment,
    Marks,
    Override,
    Release,
    Contest,
}

#[derive(Clone)]
pub struct NewEvent {
    pub course: CourseId,
    pub kind: Kind,
    pub actor: Option<String>,
    pub student: Option<AccountId>,
    pub assignment: Option<String>,
    pub text: String,
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Event {
    pub id: i64,
    /// In seconds since 1970.
    pub at: i64,
    pub kind: Kind,
    /// The login of whoever did it. Null for the site itself.
    pub actor: Option<String>,
    /// Null where it concerns everyone.
    pub student: Option<AccountId>,
    /// Null too once their account is deleted.
    pub student_name: Option<String>,
    pub assignment: Option<String>,
    /// With what was there before.
    pub text: String,
}

#[derive(Clone, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Topic {
    /// With the events that concern everyone.
    #[param(value_type = Option<i64>)]
    pub student: Option<AccountId>,
    pub assignment: Option<String>,
}

impl NewEvent {
    pub fn of_site(course: CourseId, kind: Kind, text: impl Into<String>) -> Self {
        Self { course, kind, actor: None, student: None, assignment: None, text: text.into() }
    }

    pub fn by(member: &Member, kind: Kind, text: impl Into<String>) -> Self {
        Self { actor: Some(member.login.clone()), ..Self::of_site(member.course.id, kind, text) }
    }

    pub fn about(self, student: AccountId) -> Self {
        Self { student: Some(student), ..self }
    }

    pub fn within(self, assignment: &str) -> Self {
        Self { assignment: Some(assignment.into()), ..self }
    }

    pub fn saying(&self, text: String) -> Self {
        Self { text, ..self.clone() }
    }
}

/// Such as `due: 1 May → 3 May`, for each that differs. Both lists have the same labels, or labels that one lacks.
pub fn differences(before: &[(String, String)], after: &[(String, String)]) -> String {
    let value_in = |list: &[(String, String)], label: &String| {
        let found = list.iter().find(|(own, value)| own == label && !value.is_empty());
        found.map_or("none".into(), |(_, value)| value.clone())
    };
    let dropped = before.iter().filter(|(label, _)| after.iter().all(|(other, _)| other != label));
    let changes = after.iter().chain(dropped).filter_map(|(label, _)| {
        let old = value_in(before, label);
        let new = value_in(after, label);
        (old != new).then(|| format!("{label}: {old} → {new}"))
    });
    changes.collect::<Vec<_>>().join("; ")
}

/// Newest first.
pub async fn list(database: &Database, member: &Member, mut topic: Topic, paging: Paging) -> Reply<Page<Event>> {
    member.require(Action::SeeEveryonesWork)?;
    topic.assignment = topic.assignment.as_deref().map(texts::storable).filter(|name| !name.is_empty());
    let events = sql::list(database, member.course.id, &topic, paging.before(), paging.to_fetch()).await?;
    Ok(paging.by_id(events, |event| event.id))
}
