//! The queries on the log.

use super::{Event, NewEvent, Topic};
use crate::{database::Database, ids::CourseId, texts};
use sqlx::{PgConnection, Result, SqliteConnection};

const ADD: &str = "INSERT INTO events (course, at, kind, actor, student, assignment, text)
    VALUES ($1, $2, $3, $4, $5, $6, $7)";
/// The row stays locked until the commit, so no sending can start between this and the change that it stands for.
const SEND_SOON: &str = "UPDATE contexts SET sends_at = $2 WHERE course = $1";

/// Adds an event within the caller's transaction, and has the course's grades sent to its learning platform.
pub trait Log {
    /// One that says nothing is left out.
    async fn log(&mut self, database: &Database, event: &NewEvent) -> Result<()>;
}

macro_rules! log_in {
    ($connection:ty) => {
        impl Log for $connection {
            async fn log(&mut self, database: &Database, event: &NewEvent) -> Result<()> {
                let NewEvent { course, kind, actor, student, assignment, text } = event;
                let now = database.clock.now();
                if !text.is_empty() {
                    change!(&mut *self, ADD, course, now, kind, actor, student, assignment, texts::storable(text))?;
                    change!(&mut *self, SEND_SOON, course, now)?;
                }
                Ok(())
            }
        }
    };
}

log_in!(SqliteConnection);
log_in!(PgConnection);

/// Newest first, from below an id.
pub async fn list(database: &Database, course: CourseId, topic: &Topic, before: i64, limit: i64) -> Result<Vec<Event>> {
    const LIST: &str = "SELECT events.*, memberships.name AS student_name FROM events
        LEFT JOIN memberships ON memberships.course = events.course AND account = student
        WHERE events.course = $1 AND id < $2 AND ($3 IS NULL OR student = $3 OR student IS NULL)
            AND ($4 IS NULL OR assignment = $4 OR assignment IS NULL AND kind = 'course')
        ORDER BY id DESC LIMIT $5";
    on!(database, pool => rows!(pool, LIST, course, before, topic.student, &topic.assignment, limit))
}
