//! The grades of assignments, and who may see them.

pub mod model;
pub mod reckoning;
pub mod tables;

use crate::{
    assignments,
    database::Database,
    ids::AccountId,
    marking, members,
    paging::{Page, Paging},
    policy::{Action, Course, Member, Role},
    refusal::Reply,
};
use model::{Transcript, Try};
use reckoning::{Book, Record, Sight};
use sqlx::AssertSqlSafe;
use std::collections::HashMap;

/// The latest first.
async fn tries(database: &Database, course: &Course, student: Option<AccountId>) -> sqlx::Result<Vec<Try>> {
    // The plus keeps SQLite from reading the whole course for one student.
    let test = if student.is_some() { "+course = $1 AND account = $2" } else { "course = $1 AND $2 IS NULL" };
    let columns = "id, account, problem, submitted_at, score, out_of, is_practice,
        coalesce(verdict, previous_verdict) AS verdict";
    let list = AssertSqlSafe(format!("SELECT {columns} FROM submissions WHERE {test} ORDER BY id DESC"));
    on!(database, pool => rows!(pool, list, course.id, student))
}

/// With the records of one student, or of all. It asks no policy.
pub async fn book(database: &Database, course: &Course, student: Option<AccountId>) -> sqlx::Result<Book> {
    let assignments = assignments::sql::list(database, course.id, None).await?;
    let mut records = HashMap::<AccountId, Record>::new();
    if !assignments.is_empty() {
        for attempt in tries(database, course, student).await? {
            records.entry(attempt.account).or_default().tries.entry(attempt.problem.clone()).or_default().push(attempt);
        }
        for extension in assignments::sql::extensions(database, course.id, student).await? {
            records.entry(extension.account).or_default().extensions.insert(extension.activity, extension);
        }
        for marks in marking::sql::of_course(database, course.id, student).await? {
            records.entry(marks.account).or_default().marks.insert(marks.activity, marks);
        }
    }
    Ok(Book { course: course.clone(), now: database.clock.now(), assignments, records })
}

/// One person's grades as the member may see them, and what they rest on.
pub async fn of_one(database: &Database, member: &Member, student: AccountId) -> Reply<(Book, Transcript)> {
    let person = members::find(database, member, student).await?;
    let book = book(database, &member.course, Some(student)).await?;
    let transcript =
        book.transcript(person, if member.may(Action::SeeSecrets) { Sight::Staff } else { Sight::Student });
    Ok((book, transcript))
}

pub async fn of_member(database: &Database, member: &Member) -> Reply<(Book, Transcript)> {
    of_one(database, member, member.id()).await
}

async fn of_some(database: &Database, member: &Member, offset: i64, limit: i64) -> Reply<(Book, Vec<Transcript>)> {
    member.require(Action::SeeEveryonesWork)?;
    let students = members::sql::list(database, member.course.id, Some(Role::Student), offset, limit).await?;
    let book = book(database, &member.course, None).await?;
    let transcripts = students.into_iter().map(|student| book.transcript(student, Sight::Staff)).collect();
    Ok((book, transcripts))
}

/// By name.
pub async fn of_class(database: &Database, member: &Member, paging: Paging) -> Reply<(Book, Page<Transcript>)> {
    let (book, transcripts) = of_some(database, member, paging.offset(), paging.to_fetch()).await?;
    Ok((book, paging.by_offset(transcripts)))
}

pub async fn of_everyone(database: &Database, member: &Member) -> Reply<(Book, Vec<Transcript>)> {
    of_some(database, member, 0, i64::MAX).await
}
