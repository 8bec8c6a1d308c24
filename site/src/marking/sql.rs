//! The queries on marks and comments.

use super::model::{Comment, Marks, NewComment};
use crate::{
    assignments::sql::HOLD,
    database::Database,
    events::{self, NewEvent, sql::Log},
    ids::{AccountId, ActivityId, CommentId, CourseId, SubmissionId},
};
use serde_json::json;
use sqlx::{AssertSqlSafe, Result};

pub async fn of_activity(database: &Database, activity: ActivityId) -> Result<Vec<Marks>> {
    on!(database, pool => rows!(pool, "SELECT * FROM marks WHERE activity = $1", activity))
}

/// Of one student, or of all.
pub async fn of_course(database: &Database, course: CourseId, account: Option<AccountId>) -> Result<Vec<Marks>> {
    let test = if account.is_some() { "account = $2" } else { "$2 IS NULL" };
    let list = format!("SELECT marks.* FROM activities JOIN marks ON activity = id WHERE course = $1 AND {test}");
    on!(database, pool => rows!(pool, AssertSqlSafe(list), course, account))
}

/// The event is given the words for what has changed.
pub async fn change(
    database: &Database,
    activity: ActivityId,
    account: AccountId,
    change: impl FnOnce(Marks) -> Marks,
    event: &NewEvent,
) -> Result<()> {
    const TAKE: &str = "DELETE FROM marks WHERE activity = $1 AND account = $2 RETURNING *";
    const PUT: &str = "INSERT INTO marks VALUES ($1, $2, $3, $4, $5, $6)";
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        change!(&mut *transaction, HOLD, activity)?;
        let before: Marks = row!(&mut *transaction, TAKE, activity, account)?.unwrap_or_default();
        let after = change(before.clone());
        let Marks { rubric, comment, override_points, override_reason, .. } = &after;
        let rubric = json!(rubric).to_string();
        change!(&mut *transaction, PUT, activity, account, rubric, comment, override_points, override_reason)?;
        transaction.log(database, &event.saying(events::differences(&before.described(), &after.described()))).await?;
        transaction.commit().await
    })
}

pub async fn release(database: &Database, activity: ActivityId, is_released: bool, event: &NewEvent) -> Result<()> {
    const SET: &str = "UPDATE activities SET is_released = $2 WHERE id = $1 AND is_released <> $2";
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        if change!(&mut *transaction, SET, activity, is_released)? == 1 {
            transaction.log(database, event).await?;
        }
        transaction.commit().await
    })
}

/// In the order of their lines.
pub async fn comments(database: &Database, submission: SubmissionId) -> Result<Vec<Comment>> {
    on!(database, pool => rows!(pool, "SELECT * FROM comments WHERE submission = $1 ORDER BY line, id", submission))
}

/// A form adds its comment once.
pub async fn add_comment(
    database: &Database,
    submission: SubmissionId,
    new: &NewComment,
    author: &str,
    form: &str,
    event: &NewEvent,
) -> Result<CommentId> {
    const ADD: &str =
        "INSERT INTO comments (submission, path, line, text, author, form) VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (form) DO NOTHING";
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        if change!(&mut *transaction, ADD, submission, &new.path, i64::from(new.line), &new.text, author, form)? == 1 {
            transaction.log(database, event).await?;
        }
        let id = value!(&mut *transaction, "SELECT id FROM comments WHERE form = $1", form)?;
        transaction.commit().await.map(|()| id.unwrap_or_default())
    })
}

/// The event is given its words.
pub async fn remove_comment(
    database: &Database,
    submission: SubmissionId,
    id: CommentId,
    event: &NewEvent,
) -> Result<()> {
    const REMOVE: &str = "DELETE FROM comments WHERE submission = $1 AND id = $2 RETURNING *";
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        if let Some(Comment { path, line, text, .. }) = row!(&mut *transaction, REMOVE, submission, id)? {
            let said = format!("Taken back from submission {submission}, {path}:{line}: {text}");
            transaction.log(database, &event.saying(said)).await?;
        }
        transaction.commit().await
    })
}
