//! A job's way through the queue.

use super::{Job, NewJob, Queue};
use crate::database::Database;
use serde_json::{Value, json};
use sqlx::{PgConnection, PgPool, Result, SqliteConnection};
use std::time::Duration;

/// Deletes a job by its key. A kind runs it in the transaction that stores its result.
pub const REMOVE: &str = "DELETE FROM jobs WHERE key = $1";

/// Why a job goes back to the queue.
#[derive(Clone, Copy, PartialEq)]
pub enum Release {
    /// It counts against the job.
    Failed,
    Interrupted,
    /// It goes behind the others, which this machine may still be able to run.
    MachineInTrouble,
}

/// Adds jobs within the caller's transaction. After its commit, the caller must [`announce`] them.
pub trait Enqueue {
    async fn enqueue(&mut self, jobs: &[NewJob]) -> Result<()>;
}

/// Any number of jobs go in one parameter.
fn as_rows(jobs: &[NewJob]) -> String {
    let row = |NewJob { job, priority, student, needs }: &NewJob| {
        json!({
            "key": job.key(),
            "payload": json!(job).to_string(),
            "queue": job.queue(),
            "priority": priority,
            "student": student,
            "needs": needs,
        })
    };
    Value::from_iter(jobs.iter().map(row)).to_string()
}

impl Enqueue for SqliteConnection {
    async fn enqueue(&mut self, jobs: &[NewJob]) -> Result<()> {
        const ADD: &str = "INSERT INTO jobs (key, payload, queue, priority, student)
            SELECT value ->> 'key', value ->> 'payload', value ->> 'queue', value ->> 'priority', value ->> 'student'
            FROM json_each($1) WHERE TRUE ON CONFLICT (key) DO NOTHING";
        sqlx::query(ADD).bind(as_rows(jobs)).execute(self).await.map(drop)
    }
}

impl Enqueue for PgConnection {
    async fn enqueue(&mut self, jobs: &[NewJob]) -> Result<()> {
        // In one call, since each `add_job` may scan all the jobs that its transaction has added.
        const ADD: &str = "WITH given AS (
                SELECT * FROM json_to_recordset($1::json)
                AS (key text, payload text, queue text, priority bigint, student bigint, needs text[])
            ), added AS (
                INSERT INTO jobs (key, payload, queue, priority, student)
                SELECT key, payload, queue, priority, student FROM given
                ON CONFLICT (key) DO NOTHING RETURNING id, key
            )
            SELECT count(*) FROM graphile_worker.add_jobs(array(
                SELECT (payload::json ->> 'kind', payload::json, NULL, now(), NULL, NULL, least(priority, 32767), needs)
                    ::graphile_worker.job_spec
                FROM given JOIN added USING (key) ORDER BY id))";
        sqlx::query(ADD).bind(as_rows(jobs)).execute(self).await.map(drop)
    }
}

pub fn announce(database: &Database) {
    database.arrivals.send_replace(());
}

/// Gives graphile_worker a waiting job anew. It would count a failure of its old copy, and wait ever longer.
pub async fn deliver_again(pool: &PgPool, job: &Job, needs: &[String], delay: Duration) -> Result<()> {
    const ADD: &str = "SELECT count(*) FROM graphile_worker.add_jobs(array(
        SELECT (payload::json ->> 'kind', payload::json, NULL, now() + make_interval(secs => $3), NULL, NULL,
            least(priority, 32767), $2)::graphile_worker.job_spec
        FROM jobs WHERE key = $1))";
    sqlx::query(ADD).bind(job.key()).bind(needs).bind(delay.as_secs_f64()).execute(pool).await.map(drop)
}

/// Makes graphile_worker's idle slots look for a job.
pub async fn wake_graphile(pool: &PgPool) -> Result<()> {
    sqlx::query("SELECT pg_notify('jobs:insert', '')").execute(pool).await.map(drop)
}

/// For the only process that runs jobs, at its start: whatever was running has lost its worker.
pub async fn requeue_running(database: &Database) -> Result<()> {
    const RESET: &str = "UPDATE jobs SET is_running = FALSE WHERE is_running";
    on!(database, pool => sqlx::query(RESET).execute(pool).await.map(drop))
}

/// The first that waits, apart from those of a student who holds `share` seats.
pub async fn next(database: &Database, queue: Queue, share: i64) -> Result<Option<Job>> {
    const NEXT: &str = "SELECT payload FROM jobs WHERE queue = $1 AND NOT is_running
        AND (student IS NULL OR student NOT IN (
            SELECT student FROM jobs WHERE is_running AND student IS NOT NULL GROUP BY student HAVING count(*) >= $2))
        ORDER BY priority, id LIMIT 1";
    let payload: Option<String> =
        on!(database, pool => sqlx::query_scalar(NEXT).bind(queue).bind(share).fetch_optional(pool).await)?;
    let job = payload.as_deref().map(serde_json::from_str).transpose();
    job.map_err(|cause| sqlx::Error::Decode(cause.into()))
}

/// How often it has been started. `None` once it has ended.
pub async fn attempts(database: &Database, job: &Job) -> Result<Option<i64>> {
    const ASK: &str = "SELECT attempts FROM jobs WHERE key = $1";
    on!(database, pool => sqlx::query_scalar(ASK).bind(job.key()).fetch_optional(pool).await)
}

/// Counts an attempt, and returns their number. `None` if the job has ended. With a `share`, it is `None` too unless
/// this is the first attempt, and the job's student holds fewer seats than that.
pub async fn claim(database: &Database, job: &Job, share: Option<i64>) -> Result<Option<i64>> {
    const CLAIM: &str = "UPDATE jobs SET is_running = TRUE, attempts = attempts + 1
        WHERE key = $1 AND ($2 IS NULL OR attempts = 0 AND $2 > (
            SELECT count(*) FROM jobs AS other WHERE other.is_running AND other.student = jobs.student))
        RETURNING attempts";
    // All rows are read, since SQLite commits only when the statement has run to its end.
    on!(database, pool => Ok(sqlx::query_scalar(CLAIM).bind(job.key()).bind(share).fetch_all(pool).await?.pop()))
}

pub async fn release(database: &Database, job: &Job, why: Release) -> Result<()> {
    const RELEASE: &str = "UPDATE jobs SET is_running = FALSE, attempts = attempts - $2, priority = priority + $3
        WHERE key = $1 AND is_running";
    let refund = i64::from(why != Release::Failed);
    let steps_back = i64::from(why == Release::MachineInTrouble);
    on!(database, pool => {
        sqlx::query(RELEASE).bind(job.key()).bind(refund).bind(steps_back).execute(pool).await.map(drop)
    })
}

/// Ends a job that has no result to store.
pub async fn remove(database: &Database, job: &Job) -> Result<()> {
    on!(database, pool => sqlx::query(REMOVE).bind(job.key()).execute(pool).await.map(drop))
}
