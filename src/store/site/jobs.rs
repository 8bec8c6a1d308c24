//! A submission's way from `queued` to `done`. A job may be run more than once, but only its first verdict is stored.

use super::{Database, now};
use assize_judge::{Failure, Verdict};
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, Result, SqliteConnection};
use std::{collections::BTreeMap, time::Duration};
use utoipa::ToSchema;

pub(super) const SCHEMA: &str = "graphile_worker";

/// One round of judging one submission.
#[derive(Clone, Copy, Serialize, Deserialize, sqlx::FromRow)]
pub struct Job {
    pub submission: i64,
    pub round: i64,
}

impl Job {
    pub const TASK: &str = "judge";
}

/// What a worker needs to know of a job that it has taken.
#[derive(sqlx::FromRow)]
pub struct Claim {
    /// With this one.
    pub attempts: i64,
    pub problem: String,
    pub file_name: String,
    pub language: String,
    pub language_is_chosen: bool,
    pub package: String,
    pub seed: i64,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    /// The name and verdict of each case so far.
    #[schema(value_type = Vec<Vec<String>>)]
    pub cases: Vec<(String, Verdict)>,
    pub total: usize,
}

/// What was secret in the package that was judged by, since a later one may no longer know.
#[derive(Serialize, Deserialize)]
pub struct Redactions {
    /// Under each setting of what students see, whether the failing case is withheld. The first part is not used.
    pub samples: (Option<Failure>, bool),
    pub drawn: (Option<Failure>, bool),
    /// The cases that students have.
    pub public: Vec<String>,
}

pub struct Verdicted {
    pub verdict: Verdict,
    pub score: Option<f64>,
    /// As JSON.
    pub judgement: String,
    pub redactions: String,
}

/// Adds a job for each of these submissions, within the caller's transaction.
pub(super) trait Enqueue {
    async fn enqueue(&mut self, submissions: &[i64], needs: &[String]) -> Result<()>;
}

impl Enqueue for SqliteConnection {
    /// A submission's own row is its job.
    async fn enqueue(&mut self, _submissions: &[i64], _needs: &[String]) -> Result<()> {
        Ok(())
    }
}

impl Enqueue for PgConnection {
    async fn enqueue(&mut self, submissions: &[i64], needs: &[String]) -> Result<()> {
        add_jobs(self, submissions, needs, Duration::ZERO).await
    }
}

/// In one call, since each `add_job` may scan all the jobs that its transaction has added.
async fn add_jobs(connection: &mut PgConnection, submissions: &[i64], needs: &[String], delay: Duration) -> Result<()> {
    const ADD: &str = "SELECT count(*) FROM graphile_worker.add_jobs(array(
        SELECT ($1, json_build_object('submission', id, 'round', round), NULL, now() + make_interval(secs => $4), NULL,
            NULL, least(priority, 32767), $3)::graphile_worker.job_spec
        FROM submissions WHERE id = ANY($2) ORDER BY id))";
    let add = sqlx::query(ADD).bind(Job::TASK).bind(submissions).bind(needs).bind(delay.as_secs_f64());
    add.execute(connection).await.map(drop)
}

/// Why a job goes back to the queue.
#[derive(Clone, Copy, PartialEq)]
pub enum Release {
    /// It counts against the job.
    Failed,
    Interrupted,
    /// It goes behind the others, which this machine may still be able to judge.
    MachineInTrouble,
}

impl Database {
    /// Queues every submission to a problem again, behind new ones, and returns their number.
    /// `needs` is given a submission's language.
    pub async fn rejudge(&self, problem: &str, needs: &(dyn Fn(&str) -> Vec<String> + Sync)) -> Result<usize> {
        const AGAIN: &str =
            "UPDATE submissions SET status = 'queued', round = round + 1, attempts = 0, verdict = NULL, score = NULL,
            priority = 1000, previous_verdict = coalesce(verdict, previous_verdict),
            previous_score = CASE WHEN status = 'done' THEN score ELSE previous_score END
            WHERE problem = $1 RETURNING id, language";
        on!(self, pool => {
            let mut transaction = pool.begin().await?;
            let all: Vec<(i64, String)> = sqlx::query_as(AGAIN).bind(problem).fetch_all(&mut *transaction).await?;
            let mut by_language = BTreeMap::<&str, Vec<i64>>::new();
            all.iter().for_each(|(id, language)| by_language.entry(language).or_default().push(*id));
            for (language, submissions) in by_language {
                (*transaction).enqueue(&submissions, &needs(language)).await?;
            }
            transaction.commit().await.map(|()| all.len())
        })
    }

    /// For the only process that judges, at its start: whatever was running has lost its worker.
    pub async fn requeue_running(&self) -> Result<()> {
        on!(self, pool => sqlx::query("UPDATE submissions SET status = 'queued' WHERE status = 'running'")
            .execute(pool).await.map(drop))
    }

    /// The first that waits, of those whose author holds fewer than `share` seats or is a teacher.
    pub async fn next_job(&self, share: i64) -> Result<Option<Job>> {
        const NEXT: &str =
            "SELECT id AS submission, round FROM submissions WHERE status = 'queued' AND account NOT IN (
            SELECT account FROM submissions JOIN accounts ON accounts.id = account
            WHERE status = 'running' AND role = 'student' GROUP BY account HAVING count(*) >= $1)
            ORDER BY priority, id LIMIT 1";
        on!(self, pool => sqlx::query_as(NEXT).bind(share).fetch_optional(pool).await)
    }

    /// How often it has been started. `None` once it has its verdict, or a rejudging has taken its place.
    pub async fn attempts(&self, job: Job) -> Result<Option<i64>> {
        const ASK: &str = "SELECT attempts FROM submissions WHERE id = $1 AND round = $2 AND status <> 'done'";
        on!(self, pool => sqlx::query_scalar(ASK).bind(job.submission).bind(job.round).fetch_optional(pool).await)
    }

    /// Counts an attempt. `None` if the job is over. With a `share`, it is `None` too unless this is the first
    /// attempt, and the author is a teacher or holds fewer seats than that.
    pub async fn claim(&self, job: Job, share: Option<i64>) -> Result<Option<Claim>> {
        const CLAIM: &str = "UPDATE submissions SET status = 'running', attempts = attempts + 1
            WHERE id = $1 AND round = $2 AND status <> 'done' AND ($3 IS NULL OR attempts = 0 AND $3 > (
                SELECT count(*) FROM submissions AS other JOIN accounts ON accounts.id = other.account
                WHERE other.status = 'running' AND other.account = submissions.account AND other.id <> $1
                AND role = 'student'))
            RETURNING attempts, problem, file_name, language, language_is_chosen,
            (SELECT package FROM problems WHERE name = problem) AS package, (SELECT seed FROM problems
            WHERE name = problem) AS seed";
        // All rows are read, since SQLite commits only when the statement has run to its end.
        on!(self, pool => Ok(sqlx::query_as(CLAIM).bind(job.submission).bind(job.round).bind(share)
            .fetch_all(pool).await?.pop()))
    }

    pub async fn release(&self, job: Job, why: Release) -> Result<()> {
        const RELEASE: &str =
            "UPDATE submissions SET status = 'queued', attempts = attempts - $3, priority = priority + $4
            WHERE id = $1 AND round = $2 AND status = 'running'";
        let refund = i64::from(why != Release::Failed);
        let steps_back = i64::from(why == Release::MachineInTrouble);
        on!(self, pool => sqlx::query(RELEASE).bind(job.submission).bind(job.round).bind(refund).bind(steps_back)
            .execute(pool).await.map(drop))
    }

    /// Gives graphile_worker a new job for a submission. It would count a failure of the old one, and wait ever longer.
    pub async fn enqueue_again(&self, job: Job, needs: &[String], delay: Duration) -> Result<()> {
        let Self::Postgres(pool) = self else { return Ok(()) };
        add_jobs(&mut *pool.acquire().await?, &[job.submission], needs, delay).await
    }

    pub async fn report_progress(&self, job: Job, progress: &str) -> Result<()> {
        const SET: &str = "INSERT INTO results (submission, round, progress) VALUES ($1, $2, $3)
            ON CONFLICT (submission, round) DO UPDATE SET progress = excluded.progress WHERE results.judgement IS NULL";
        on!(self, pool => sqlx::query(SET).bind(job.submission).bind(job.round).bind(progress)
            .execute(pool).await.map(drop))
    }

    /// Stores a verdict, unless the job has one or has been superseded.
    pub async fn finish(&self, job: Job, package: &str, verdicted: &Verdicted) -> Result<()> {
        const CLOSE: &str = "UPDATE submissions SET status = 'done', verdict = $3, score = $4
            WHERE id = $1 AND round = $2 AND status <> 'done'";
        const KEEP: &str = "INSERT INTO results (submission, round, judgement, redactions, package, judged_at)
            VALUES ($1, $2, $3, $4, $5, $6)
            ON CONFLICT (submission, round)
            DO UPDATE SET progress = NULL, judgement = excluded.judgement, redactions = excluded.redactions,
                package = excluded.package, judged_at = excluded.judged_at";
        let Verdicted { verdict, score, judgement, redactions } = verdicted;
        on!(self, pool => {
            let mut transaction = pool.begin().await?;
            let close = sqlx::query(CLOSE).bind(job.submission).bind(job.round).bind(verdict.to_string()).bind(score);
            if close.execute(&mut *transaction).await?.rows_affected() == 1 {
                sqlx::query(KEEP).bind(job.submission).bind(job.round).bind(judgement).bind(redactions)
                    .bind(package).bind(now()).execute(&mut *transaction).await?;
            }
            transaction.commit().await
        })
    }
}
