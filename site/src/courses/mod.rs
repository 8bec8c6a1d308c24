//! Courses: whose they are, making one, and its settings.

pub mod copying;
pub mod sql;

use crate::{
    accounts::model::Caller,
    database::Database,
    events::{self, Kind, NewEvent},
    policy::{Action, Course, Member, Role, SiteAction},
    refusal::{Reason, Refusal, Reply},
    texts,
    zone::Zone,
};
use serde::{Deserialize, Serialize};
use sql::{Secret, Which};
use utoipa::ToSchema;

const MAX_GRACE_DAYS: u32 = 365;

#[derive(Deserialize, ToSchema)]
pub struct NewCourse {
    /// Its name in addresses, which cannot be changed.
    pub slug: String,
    pub name: String,
    /// Such as `Europe/Berlin`. By default UTC, or in a copy that of the original.
    pub zone: Option<String>,
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub name: Option<String>,
    /// Deadlines that are set keep their moment.
    pub zone: Option<String>,
    pub grace_days: Option<u32>,
}

/// A course, and the caller's role in it.
#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Membership {
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub course: Course,
    pub role: Role,
    #[serde(skip)]
    pub own_name: String,
}

pub struct Courses {
    database: Database,
}

impl NewCourse {
    /// It has no id yet.
    pub fn checked(&self, default_zone: &str) -> Reply<Course> {
        Ok(Course {
            id: Default::default(),
            name: texts::line("A course's name", &self.name)?,
            slug: texts::slug("A course's short name", &self.slug)?,
            zone: Zone::named(self.zone.as_deref().filter(|zone| !zone.trim().is_empty()).unwrap_or(default_zone))?,
            grace_days: 0,
            is_contest: false,
            is_final: false,
        })
    }
}

pub fn taken(course: &Course) -> Refusal {
    Refusal::new(Reason::Conflict, format!("There is a course called {} already. Choose another.", course.slug))
}

fn described(course: &Course) -> Vec<(String, String)> {
    let Course { name, zone, grace_days, .. } = course;
    let parts = [("name", name.clone()), ("time zone", zone.name().into()), ("grace days", grace_days.to_string())];
    parts.map(|(label, value)| (label.into(), value)).into()
}

/// The only way to a [`Member`]. Only a contest's own rules may take a team.
pub async fn member_or_team(database: &Database, caller: &Caller, which: Which<'_>) -> Reply<Option<Member>> {
    let member = |Membership { course, role, own_name }| Member {
        actor: caller.actor,
        login: caller.account.login.clone(),
        name: own_name,
        course,
        role,
    };
    Ok(sql::memberships(database, caller.actor, which).await?.pop().map(member))
}

impl Courses {
    pub fn new(database: Database) -> Self {
        Self { database }
    }

    /// A course that is not the caller's looks like one that does not exist.
    pub async fn member(&self, caller: &Caller, which: Which<'_>) -> Reply<Member> {
        let found = member_or_team(&self.database, caller, which).await?;
        found.filter(|member| !member.is_team()).ok_or_else(|| Refusal::not_found(which.subject()))
    }

    /// Newest first.
    pub async fn list(&self, caller: &Caller) -> Reply<Vec<Membership>> {
        Ok(sql::memberships(&self.database, caller.actor, Which::All).await?)
    }

    /// The caller becomes its teacher.
    pub async fn make(&self, caller: &Caller, new: &NewCourse) -> Reply<Course> {
        caller.actor.require(SiteAction::MakeCourses)?;
        let course = new.checked("UTC")?;
        let id = sql::add(&self.database, &course, Some(&caller.account)).await?.ok_or_else(|| taken(&course))?;
        Ok(Course { id, ..course })
    }

    pub async fn change(&self, member: &Member, settings: Settings) -> Reply<Course> {
        member.require(Action::ManageCourse)?;
        let mut course = member.course.clone();
        if let Some(name) = settings.name {
            course.name = texts::line("A course's name", &name)?;
        }
        if let Some(zone) = settings.zone {
            course.zone = Zone::named(&zone)?;
        }
        if settings.grace_days > Some(MAX_GRACE_DAYS) {
            return Err(Refusal::invalid(format!("A course may have {MAX_GRACE_DAYS} grace days.")));
        }
        course.grace_days = settings.grace_days.map_or(course.grace_days, i64::from);
        let changes = events::differences(&described(&member.course), &described(&course));
        sql::change(&self.database, &course, &NewEvent::by(member, Kind::Course, changes)).await?;
        Ok(course)
    }

    pub async fn secret(&self, member: &Member, secret: Secret) -> Reply<Option<String>> {
        member.require(Action::ManageCourse)?;
        Ok(sql::secret(&self.database, member.course.id, secret).await?)
    }

    /// One that is there stays as it is, unless it is no longer wanted.
    pub async fn keep_secret(&self, member: &Member, secret: Secret, is_wanted: bool) -> Reply<Option<String>> {
        member.require(Action::ManageCourse)?;
        Ok(sql::keep_secret(&self.database, member.course.id, secret, is_wanted.then(texts::new_secret)).await?)
    }
}
