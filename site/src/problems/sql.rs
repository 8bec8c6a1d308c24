//! The queries on problems and their settings.

use super::model::{Configuration, Listing};
use crate::{
    database::Database,
    events::{NewEvent, sql::Log},
    ids::{AccountId, ActivityId, CourseId, ProblemKey},
};
use serde_json::json;
use sqlx::{AssertSqlSafe, Result};

const LISTINGS: &str = "SELECT problems.*, origin, coalesce(facts, '{}') AS facts, fixed_seconds, state, fault,
        activity, activities.name AS assignment, opens_at, results_at
    FROM problems JOIN problem_versions ON problem_versions.problem = key AND number = version
    LEFT JOIN tasks ON tasks.problem = key LEFT JOIN activities ON activities.id = activity";

pub async fn find(database: &Database, key: &ProblemKey) -> Result<Option<Listing>> {
    on!(database, pool => row!(pool, AssertSqlSafe(format!("{LISTINGS} WHERE key = $1")), key))
}

/// Those that are served, by name. With `open_at`, only those that students have at that time.
pub async fn list(
    database: &Database,
    course: CourseId,
    open_at: Option<i64>,
    offset: i64,
    limit: i64,
) -> Result<Vec<Listing>> {
    let list = AssertSqlSafe(format!(
        "{LISTINGS} WHERE problems.course = $1 AND NOT is_withdrawn
         AND ($2 IS NULL OR activity IS NULL AND is_open OR opens_at <= $2) ORDER BY problems.name LIMIT $3 OFFSET $4"
    ));
    on!(database, pool => rows!(pool, list, course, open_at, limit, offset))
}

/// Those that have submissions and are no longer served, by name.
pub async fn withdrawn(database: &Database, course: CourseId) -> Result<Vec<Listing>> {
    let list = AssertSqlSafe(format!(
        "{LISTINGS} WHERE problems.course = $1 AND is_withdrawn
         AND EXISTS (SELECT 1 FROM submissions WHERE submissions.problem = key) ORDER BY problems.name"
    ));
    on!(database, pool => rows!(pool, list, course))
}

/// With the withdrawn ones.
pub async fn ever_served(database: &Database, course: CourseId) -> Result<Vec<Listing>> {
    let list = AssertSqlSafe(format!("{LISTINGS} WHERE problems.course = $1 ORDER BY problems.name"));
    on!(database, pool => rows!(pool, list, course))
}

/// Withdraws the problems that came from disk and are not among these. One that an assignment needs stays.
pub async fn withdraw_absent(database: &Database, present: &[String]) -> Result<()> {
    const WITHDRAW: &str = "UPDATE problems SET is_withdrawn = TRUE
        WHERE NOT is_withdrawn AND key NOT IN (SELECT problem FROM tasks)
        AND (SELECT origin FROM problem_versions WHERE problem = key AND number = version) = 'disk'";
    let all = if database.is_shared() { "json_array_elements_text($1::json)" } else { "json_each($1)" };
    let withdraw = AssertSqlSafe(format!("{WITHDRAW} AND name NOT IN (SELECT value FROM {all})"));
    on!(database, pool => change!(pool, withdraw, json!(present).to_string()).map(drop))
}

/// False if it is in an assignment.
pub async fn withdraw(database: &Database, key: &ProblemKey, event: &NewEvent) -> Result<bool> {
    const WITHDRAW: &str =
        "UPDATE problems SET is_withdrawn = TRUE WHERE key = $1 AND key NOT IN (SELECT problem FROM tasks)";
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        if change!(&mut *transaction, WITHDRAW, key)? == 0 {
            return Ok(false);
        }
        transaction.log(database, event).await?;
        transaction.commit().await.map(|()| true)
    })
}

/// Whether any verdict that stands for a problem was given by another package than its current one.
pub async fn has_stale_verdicts(database: &Database, key: &ProblemKey) -> Result<bool> {
    const ASK: &str = "SELECT EXISTS (SELECT 1 FROM submissions JOIN problems ON key = problem
        JOIN results ON submission = id AND results.round = submissions.round
        WHERE problem = $1 AND results.package <> problems.package)";
    Ok(on!(database, pool => value!(pool, ASK, key))? == Some(true))
}

pub async fn configure(database: &Database, key: &ProblemKey, wanted: &Configuration) -> Result<()> {
    const SET: &str = "UPDATE problems SET shown = coalesce($2, shown), is_open = coalesce($3, is_open) WHERE key = $1";
    on!(database, pool => change!(pool, SET, key, wanted.shown, wanted.is_open).map(drop))
}

/// Drawn cases that one of the two problems hides stay hidden.
pub async fn move_submissions(database: &Database, from: &ProblemKey, to: &ProblemKey, event: &NewEvent) -> Result<()> {
    const STEPS: [&str; 3] = [
        "UPDATE problems SET shown = 'samples' WHERE key = $2 AND (SELECT shown FROM problems WHERE key = $1) = 'samples'",
        "UPDATE rejudgings SET problem = $2 WHERE problem = $1 AND previewed_version IS NULL",
        "UPDATE submissions SET problem = $2 WHERE problem = $1",
    ];
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        for step in STEPS {
            change!(&mut *transaction, step, from, to)?;
        }
        transaction.log(database, event).await?;
        transaction.commit().await
    })
}

/// The assignments whose results an extension still hides from a student.
pub async fn hidden_by_extension(database: &Database, account: AccountId) -> Result<Vec<ActivityId>> {
    const LIST: &str = "SELECT activity FROM extensions WHERE account = $1 AND own_results_at > $2";
    on!(database, pool => values!(pool, LIST, account, database.clock.now()))
}
