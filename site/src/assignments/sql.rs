//! The queries on assignments and extensions.

use super::model::{Assignment, Extension, Rules, Task};
use crate::{
    database::Database,
    events::{NewEvent, sql::Log},
    ids::{AccountId, ActivityId, CourseId, ProblemKey},
};
use serde_json::json;
use sqlx::{AssertSqlSafe, Result};

pub const SET: &str = "INSERT INTO activities (course, name, rules, opens_at, results_at) VALUES ($1, $2, $3, $4, $5)
    ON CONFLICT (course, name)
    DO UPDATE SET rules = excluded.rules, opens_at = excluded.opens_at, results_at = excluded.results_at RETURNING id";
pub const ADD_TASK: &str =
    "INSERT INTO tasks (problem, activity, place, points) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
/// Changes to one assignment's marks take turns, so that each event tells what was there before it.
pub const HOLD: &str = "UPDATE activities SET is_released = is_released WHERE id = $1";
const ACTIVITY: &str = "SELECT * FROM activities WHERE id = $1";
const EXTENSION: &str = "SELECT * FROM extensions WHERE activity = $1 AND account = $2";

/// Within a transaction that has changed an assignment's rules or one of its extensions.
macro_rules! renew_times_of_results {
    ($transaction:expr, $activity:expr) => {{
        const SET: &str = "UPDATE extensions SET own_results_at = $3 WHERE activity = $1 AND account = $2";
        let assignment: Assignment = sqlx::query_as(ACTIVITY).bind($activity).fetch_one(&mut *$transaction).await?;
        let all: Vec<Extension> = rows!(&mut *$transaction, "SELECT * FROM extensions WHERE activity = $1", $activity)?;
        for extension in all {
            let results_at = assignment.rules.window(Some(&extension)).results_at;
            change!(&mut *$transaction, SET, $activity, extension.account, results_at)?;
        }
    }};
}

/// All of a course's or the one that is named, in the order in which they are due.
pub async fn list(database: &Database, course: CourseId, name: Option<&str>) -> Result<Vec<Assignment>> {
    const LIST: &str = "SELECT * FROM activities WHERE course = $1 AND ($2 IS NULL OR name = $2)";
    const TASKS: &str = "SELECT activity, tasks.problem, problems.name, points, coalesce(facts, '{}') AS facts
        FROM activities JOIN tasks ON activity = id JOIN problems ON key = tasks.problem
        JOIN problem_versions ON problem_versions.problem = key AND number = version
        WHERE activities.course = $1 AND ($2 IS NULL OR activities.name = $2) ORDER BY place";
    let mut all: Vec<Assignment> = on!(database, pool => rows!(pool, LIST, course, name))?;
    if all.is_empty() {
        return Ok(all);
    }
    let tasks: Vec<Task> = on!(database, pool => rows!(pool, TASKS, course, name))?;
    for task in tasks {
        if let Some(assignment) = all.iter_mut().find(|it| it.id == task.activity) {
            assignment.tasks.push(task);
        }
    }
    all.sort_by_key(|it| (it.rules.due_at.or(it.rules.closes_at).unwrap_or(i64::MAX), it.id.0));
    Ok(all)
}

pub async fn rules(database: &Database, id: ActivityId) -> Result<Option<Rules>> {
    let stored: Option<String> = on!(database, pool => value!(pool, "SELECT rules FROM activities WHERE id = $1", id))?;
    stored.map(Rules::try_from).transpose().map_err(|cause| sqlx::Error::Decode(cause.into()))
}

/// `None`, with nothing changed, if one of its problems is in another.
pub async fn set(database: &Database, assignment: &Assignment, event: &NewEvent) -> Result<Option<ActivityId>> {
    // It then stays closed if it is taken out again.
    const CLOSE: &str = "UPDATE problems SET is_open = FALSE WHERE key = $1";
    let Assignment { name, rules, tasks, .. } = assignment;
    let stored = json!(rules).to_string();
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        let id: Option<ActivityId> =
            value!(&mut *transaction, SET, event.course, name, &stored, rules.opens_at, rules.results_at)?;
        change!(&mut *transaction, "DELETE FROM tasks WHERE activity = $1", id)?;
        for (place, task) in (0i64..).zip(tasks) {
            if change!(&mut *transaction, ADD_TASK, &task.problem, id, place, task.points)? == 0 {
                return Ok(None);
            }
            change!(&mut *transaction, CLOSE, &task.problem)?;
        }
        renew_times_of_results!(transaction, id);
        transaction.log(database, event).await?;
        transaction.commit().await.map(|()| id)
    })
}

/// Whether students have submitted to a problem, whether an extension hides any of that, and whether any has comments.
pub async fn students_work(database: &Database, problem: &ProblemKey) -> Result<(bool, bool, bool)> {
    const ASK: &str = "SELECT count(*) > 0, coalesce(max(own_results_at), 0) > $2, count(comments.id) > 0
        FROM submissions JOIN memberships USING (course, account) JOIN tasks USING (problem)
        LEFT JOIN extensions USING (activity, account) LEFT JOIN comments ON submission = submissions.id
        WHERE problem = $1 AND role = 'student'";
    Ok(on!(database, pool => row!(pool, ASK, problem, database.clock.now()))?.unwrap_or_default())
}

/// False, with nothing changed, if it has marks by hand.
pub async fn remove(database: &Database, id: ActivityId, event: &NewEvent) -> Result<bool> {
    const IS_MARKED: &str = "SELECT EXISTS (SELECT 1 FROM marks
        WHERE activity = $1 AND (rubric <> '{}' OR comment <> '' OR override_points IS NOT NULL))
        OR EXISTS (SELECT 1 FROM tasks JOIN submissions USING (problem) JOIN comments ON submission = submissions.id
        WHERE activity = $1)";
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        change!(&mut *transaction, HOLD, id)?;
        if value!(&mut *transaction, IS_MARKED, id)? == Some(true) {
            return Ok(false);
        }
        for table in ["deliveries", "line_items", "marks", "extensions", "tasks"] {
            change!(&mut *transaction, AssertSqlSafe(format!("DELETE FROM {table} WHERE activity = $1")), id)?;
        }
        change!(&mut *transaction, "DELETE FROM activities WHERE id = $1", id)?;
        transaction.log(database, event).await?;
        transaction.commit().await.map(|()| true)
    })
}

pub async fn extension(database: &Database, activity: ActivityId, account: AccountId) -> Result<Option<Extension>> {
    on!(database, pool => row!(pool, EXTENSION, activity, account))
}

/// Of one student, or of all.
pub async fn extensions(database: &Database, course: CourseId, account: Option<AccountId>) -> Result<Vec<Extension>> {
    let test = if account.is_some() { "account = $2" } else { "$2 IS NULL" };
    let list =
        format!("SELECT extensions.* FROM activities JOIN extensions ON activity = id WHERE course = $1 AND {test}");
    on!(database, pool => rows!(pool, AssertSqlSafe(list), course, account))
}

/// `event_for` is given the one that it replaces.
pub async fn extend(
    database: &Database,
    extension: &Extension,
    event_for: impl FnOnce(Option<&Extension>) -> NewEvent,
) -> Result<()> {
    const END: &str = "DELETE FROM extensions WHERE activity = $1 AND account = $2";
    const ADD: &str = "INSERT INTO extensions VALUES ($1, $2, $3, $4, $5, NULL)";
    let Extension { activity, account, due_at, closes_at, extra_attempts } = *extension;
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        change!(&mut *transaction, HOLD, activity)?;
        let before: Option<Extension> = row!(&mut *transaction, EXTENSION, activity, account)?;
        change!(&mut *transaction, END, activity, account)?;
        if due_at.or(closes_at).is_some() || extra_attempts > 0 {
            change!(&mut *transaction, ADD, activity, account, due_at, closes_at, extra_attempts)?;
            renew_times_of_results!(transaction, activity);
        }
        transaction.log(database, &event_for(before.as_ref())).await?;
        transaction.commit().await
    })
}
