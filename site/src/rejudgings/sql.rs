//! The queries that start a rejudging, and read its record.

use super::{
    model::{Entry, Rejudging},
    previews::DISCARD,
};
use crate::{
    database::Database,
    events::{NewEvent, sql::Log},
    forms::FormKey,
    ids::{AccountId, ProblemKey, RejudgingId, SubmissionId},
    jobs::{
        NewJob,
        sql::{Enqueue, announce},
    },
    policy::Role,
    problems::model::Version,
};
use sqlx::{AssertSqlSafe, Result};
use std::collections::HashSet;

/// Gives no row for a form that has started one already.
pub const ADD: &str = "INSERT INTO rejudgings (problem, started_at, form, previewed_version) VALUES ($1, $2, $3, $4)
    ON CONFLICT (form) DO NOTHING RETURNING id";
pub const REQUEUED: &str = "SELECT id, round, language, account, role
    FROM submissions JOIN memberships USING (course, account) WHERE problem = $1 ORDER BY id";
/// What a query of entries ends with.
pub const BY_AUTHOR: &str = "JOIN submissions ON submissions.id = submission JOIN memberships USING (course, account)
    JOIN accounts ON accounts.id = account WHERE rejudging = $1 ORDER BY memberships.sort_name, account, submission";

/// A submission that is to be judged again.
#[derive(sqlx::FromRow)]
pub struct Requeued {
    pub id: SubmissionId,
    pub round: i64,
    pub language: String,
    pub account: AccountId,
    pub role: Role,
}

pub async fn is_started(database: &Database, form: FormKey) -> Result<bool> {
    const ASK: &str = "SELECT EXISTS (SELECT 1 FROM rejudgings WHERE form = $1)";
    Ok(on!(database, pool => value!(pool, ASK, form.to_string()))? == Some(true))
}

/// Starts a new round of every submission to a problem, and returns their number. A form does so only once.
pub async fn start(
    database: &Database,
    problem: &ProblemKey,
    form: FormKey,
    job_for: impl Fn(RejudgingId, &Requeued) -> NewJob,
    event: &NewEvent,
) -> Result<usize> {
    const AGAIN: &str = "UPDATE submissions SET status = 'queued', round = round + 1, verdict = NULL, score = NULL,
        previous_verdict = coalesce(verdict, previous_verdict),
        previous_score = CASE WHEN status = 'done' THEN score ELSE previous_score END
        WHERE problem = $1";
    const REMEMBER: &str = "INSERT INTO rejudged (submission, round, rejudging, verdict_before, score_before)
        SELECT id, round, $2, previous_verdict, previous_score FROM submissions WHERE problem = $1 AND round > 0";
    let count = on!(database, pool => {
        let mut transaction = pool.begin().await?;
        let added = value!(&mut *transaction, ADD, problem, database.clock.now(), form.to_string(), None::<i64>)?;
        let Some(id): Option<RejudgingId> = added else { return Ok(0) };
        for step in DISCARD {
            change!(&mut *transaction, step, problem, id)?;
        }
        change!(&mut *transaction, AGAIN, problem)?;
        change!(&mut *transaction, REMEMBER, problem, id)?;
        let all: Vec<Requeued> = rows!(&mut *transaction, REQUEUED, problem)?;
        let jobs: Vec<NewJob> = all.iter().map(|again| job_for(id, again)).collect();
        transaction.enqueue(&jobs).await?;
        transaction.log(database, event).await?;
        transaction.commit().await?;
        all.len()
    });
    announce(database);
    Ok(count)
}

/// Newest first.
pub async fn list(database: &Database, problem: &ProblemKey) -> Result<Vec<Rejudging>> {
    on!(database, pool => rows!(pool, "SELECT * FROM rejudgings WHERE problem = $1 ORDER BY id DESC", problem))
}

/// By their authors' names.
pub async fn entries(database: &Database, id: RejudgingId) -> Result<Vec<Entry>> {
    const ENTRIES: &str = "SELECT rejudged.*, out_of, account, login, memberships.name,
        submissions.round = rejudged.round AND status <> 'done' AS is_pending FROM rejudged";
    on!(database, pool => rows!(pool, AssertSqlSafe(format!("{ENTRIES} {BY_AUTHOR}")), id))
}

/// Starts a new round of each submission to which another package gave a judge error, unless a preview has it in hand.
pub async fn retry_judge_errors(
    database: &Database,
    version: &Version,
    job_for: impl Fn(&Requeued) -> NewJob,
) -> Result<()> {
    const AGAIN: &str = "UPDATE submissions
        SET status = 'queued', round = round + 1, verdict = NULL, previous_verdict = 'JE', previous_score = NULL
        WHERE problem = $1 AND verdict = 'JE' AND (SELECT version FROM problems WHERE key = $1) = $2
        AND EXISTS (SELECT 1 FROM results WHERE submission = id AND results.round = submissions.round AND package <> $3)
        AND NOT EXISTS (SELECT 1 FROM rejudgings WHERE problem = $1 AND previewed_version = $2) RETURNING id";
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        let ids: Vec<SubmissionId> = values!(&mut *transaction, AGAIN, &version.key, version.number, &version.package)?;
        let all: Vec<Requeued> = rows!(&mut *transaction, REQUEUED, &version.key)?;
        let ids: HashSet<SubmissionId> = ids.into_iter().collect();
        let jobs: Vec<NewJob> = all.iter().filter(|again| ids.contains(&again.id)).map(job_for).collect();
        transaction.enqueue(&jobs).await?;
        transaction.commit().await?;
    });
    announce(database);
    Ok(())
}
