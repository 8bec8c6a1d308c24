//! The queries that start a rejudging, and read its record.

use super::model::{Entry, Rejudging};
use crate::{
    database::{Database, on},
    forms::FormKey,
    ids::{AccountId, RejudgingId, SubmissionId},
    jobs::{
        NewJob,
        sql::{Enqueue, announce},
    },
    policy::Role,
};
use sqlx::Result;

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
    on!(database, pool => sqlx::query_scalar(ASK).bind(form.to_string()).fetch_one(pool).await)
}

/// Starts a new round of every submission to a problem, and returns their number. A form does so only once.
pub async fn start(
    database: &Database,
    problem: &str,
    form: FormKey,
    job_for: impl Fn(&Requeued) -> NewJob,
) -> Result<usize> {
    const ADD: &str = "INSERT INTO rejudgings (problem, started_at, form) VALUES ($1, $2, $3)
        ON CONFLICT (form) DO NOTHING RETURNING id";
    const AGAIN: &str = "UPDATE submissions SET status = 'queued', round = round + 1, verdict = NULL, score = NULL,
        previous_verdict = coalesce(verdict, previous_verdict),
        previous_score = CASE WHEN status = 'done' THEN score ELSE previous_score END
        WHERE problem = $1
        RETURNING id, round, language, account, (SELECT role FROM accounts WHERE accounts.id = account) AS role";
    const REMEMBER: &str = "INSERT INTO rejudged (submission, round, rejudging, verdict_before, score_before)
        SELECT id, round, $2, previous_verdict, previous_score FROM submissions WHERE problem = $1 AND round > 0";
    let count = on!(database, pool => {
        let mut transaction = pool.begin().await?;
        let add = sqlx::query_scalar::<_, RejudgingId>(ADD).bind(problem).bind(database.clock.now());
        let Some(id) = add.bind(form.to_string()).fetch_optional(&mut *transaction).await? else { return Ok(0) };
        let mut all: Vec<Requeued> = sqlx::query_as(AGAIN).bind(problem).fetch_all(&mut *transaction).await?;
        sqlx::query(REMEMBER).bind(problem).bind(id).execute(&mut *transaction).await?;
        all.sort_by_key(|submission| submission.id.0);
        let jobs: Vec<NewJob> = all.iter().map(&job_for).collect();
        transaction.enqueue(&jobs).await?;
        transaction.commit().await?;
        all.len()
    });
    announce(database);
    Ok(count)
}

/// Newest first.
pub async fn list(database: &Database, problem: &str) -> Result<Vec<Rejudging>> {
    const LIST: &str = "SELECT id, started_at FROM rejudgings WHERE problem = $1 ORDER BY id DESC";
    on!(database, pool => sqlx::query_as(LIST).bind(problem).fetch_all(pool).await)
}

/// By their authors' names.
pub async fn entries(database: &Database, id: RejudgingId) -> Result<Vec<Entry>> {
    const LIST: &str = "SELECT rejudged.*, account, login, name,
            submissions.round = rejudged.round AND status <> 'done' AS is_pending
        FROM rejudged JOIN submissions ON submissions.id = submission JOIN accounts ON accounts.id = account
        WHERE rejudging = $1 ORDER BY sort_name, account, submission";
    on!(database, pool => sqlx::query_as(LIST).bind(id).fetch_all(pool).await)
}
