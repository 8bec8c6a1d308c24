//! The queries on courses.

use super::Membership;
use crate::{
    accounts::model::Account,
    database::Database,
    events::{NewEvent, sql::Log},
    ids::{CourseId, SubmissionId},
    policy::{Actor, Course},
    texts,
};
use sqlx::{AssertSqlSafe, Result};

pub const ADD: &str = "INSERT INTO courses (slug, name, zone, grace_days, is_contest) VALUES ($1, $2, $3, $4, $5)
    ON CONFLICT (slug) DO NOTHING RETURNING id";
pub const ADD_TEACHER: &str =
    "INSERT INTO memberships (course, account, role, name, sort_name) VALUES ($1, $2, 'teacher', $3, $4)";

#[derive(Clone, Copy)]
pub enum Which<'a> {
    All,
    Id(CourseId),
    Slug(&'a str),
    OfSubmission(SubmissionId),
}

#[derive(Clone, Copy)]
pub enum Secret {
    /// Lets anyone join as a student.
    Join,
    /// Lets a learning platform's teacher link their course there to this one.
    Link,
}

impl Which<'_> {
    /// What the caller has asked for.
    pub fn subject(self) -> &'static str {
        if let Self::OfSubmission(_) = self { "submission" } else { "course of yours" }
    }
}

impl Secret {
    fn column(self) -> &'static str {
        match self {
            Self::Join => "join_secret",
            Self::Link => "link_secret",
        }
    }
}

/// Newest first.
pub async fn memberships(database: &Database, actor: Actor, which: Which<'_>) -> Result<Vec<Membership>> {
    const OWN: &str = "SELECT courses.*, role, own.name AS own_name
        FROM memberships AS own JOIN courses ON id = course WHERE account = $1 AND NOT is_removed
        AND ($2 IS NULL OR course IN (
            SELECT course FROM memberships WHERE account = $2 AND role = 'teacher' AND NOT is_removed))";
    let (test, number, slug) = match which {
        Which::All => ("$3 = 0 AND $4 = ''", 0, ""),
        Which::Id(id) => ("id = $3 AND $4 = ''", id.0, ""),
        Which::Slug(slug) => ("$3 = 0 AND slug = $4", 0, slug),
        Which::OfSubmission(id) => ("id = (SELECT course FROM submissions WHERE id = $3) AND $4 = ''", id.0, ""),
    };
    let list = AssertSqlSafe(format!("{OWN} AND {test} ORDER BY id DESC"));
    on!(database, pool => rows!(pool, list, actor.id, actor.lender, number, slug))
}

pub async fn find(database: &Database, id: CourseId) -> Result<Course> {
    on!(database, pool => sqlx::query_as("SELECT * FROM courses WHERE id = $1").bind(id).fetch_one(pool).await)
}

/// `None` if its slug is taken.
pub async fn add(database: &Database, course: &Course, teacher: Option<&Account>) -> Result<Option<CourseId>> {
    let Course { slug, name, zone, grace_days, is_contest, .. } = course;
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        let added: Option<CourseId> = value!(&mut *transaction, ADD, slug, name, zone.name(), grace_days, is_contest)?;
        if let Some((id, teacher)) = added.zip(teacher) {
            change!(&mut *transaction, ADD_TEACHER, id, teacher.id, &teacher.name, texts::for_sorting(&teacher.name))?;
        }
        transaction.commit().await.map(|()| added)
    })
}

pub async fn change(database: &Database, course: &Course, event: &NewEvent) -> Result<()> {
    const SET: &str = "UPDATE courses SET name = $2, zone = $3, grace_days = $4 WHERE id = $1";
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        change!(&mut *transaction, SET, course.id, &course.name, course.zone.name(), course.grace_days)?;
        transaction.log(database, event).await?;
        transaction.commit().await
    })
}

pub async fn secret(database: &Database, course: CourseId, secret: Secret) -> Result<Option<String>> {
    let find = AssertSqlSafe(format!("SELECT {} FROM courses WHERE id = $1", secret.column()));
    on!(database, pool => value!(pool, find, course).map(Option::flatten))
}

/// Gives it `new` unless it has one, or takes it away. Returns what it then has.
pub async fn keep_secret(
    database: &Database,
    course: CourseId,
    secret: Secret,
    new: Option<String>,
) -> Result<Option<String>> {
    let column = secret.column();
    let kept = format!("CASE WHEN $2 IS NOT NULL THEN coalesce({column}, $2) END");
    let set = AssertSqlSafe(format!("UPDATE courses SET {column} = {kept} WHERE id = $1 RETURNING {column}"));
    on!(database, pool => value!(pool, set, course, new).map(Option::flatten))
}

pub async fn by_secret(database: &Database, secret: Secret, shown: &str) -> Result<Option<Course>> {
    let find = AssertSqlSafe(format!("SELECT * FROM courses WHERE {} = $1", secret.column()));
    on!(database, pool => row!(pool, find, texts::storable(shown.trim())))
}
