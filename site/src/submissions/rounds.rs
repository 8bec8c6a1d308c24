//! The queries that take one round of a submission from `queued` to `done`. Only a round's first verdict is stored.

use super::model::{Progress, Redactions};
use crate::{
    database::{Database, on},
    jobs::{self, Job, JudgeSubmission},
    problems::model::Version,
};
use assize_classroom::{Scale, Secrets};
use assize_judge::{Judgement, Problem, Verdict};
use serde_json::json;
use sqlx::Result;

/// What it takes to judge a submission, beside its files.
#[derive(sqlx::FromRow)]
pub struct Started {
    pub file_name: String,
    pub language: String,
    pub language_is_chosen: bool,
    #[sqlx(flatten)]
    pub version: Version,
}

/// A judgement as it is stored.
pub struct Verdicted {
    pub verdict: Verdict,
    score: Option<f64>,
    judgement: String,
    redactions: String,
}

impl Verdicted {
    /// The problem is `None` where it could not be read.
    pub fn of(judgement: &Judgement, problem: Option<&Problem>) -> anyhow::Result<Self> {
        Ok(Self {
            verdict: judgement.verdict,
            score: Scale { points: judgement.max_score }.mark(judgement).score(),
            judgement: serde_json::to_string(judgement)?,
            redactions: serde_json::to_string(&Redactions::from(Secrets::of(judgement, problem)))?,
        })
    }
}

/// `None` if the round has its verdict, or a rejudging has taken its place.
pub async fn start(database: &Database, job: JudgeSubmission) -> Result<Option<Started>> {
    const START: &str = "UPDATE submissions SET status = 'running' WHERE id = $1 AND round = $2 AND status <> 'done'
        RETURNING file_name, language, language_is_chosen, problem AS name,
        (SELECT package FROM problems WHERE name = problem) AS package,
        (SELECT seed FROM problems WHERE name = problem) AS seed";
    // All rows are read, since SQLite commits only when the statement has run to its end.
    on!(database, pool => Ok(sqlx::query_as(START).bind(job.submission).bind(job.round).fetch_all(pool).await?.pop()))
}

pub async fn pause(database: &Database, job: JudgeSubmission) -> Result<()> {
    const PAUSE: &str = "UPDATE submissions SET status = 'queued' WHERE id = $1 AND round = $2 AND status = 'running'";
    on!(database, pool => sqlx::query(PAUSE).bind(job.submission).bind(job.round).execute(pool).await.map(drop))
}

/// For the only process that judges, at its start.
pub async fn pause_all(database: &Database) -> Result<()> {
    const PAUSE: &str = "UPDATE submissions SET status = 'queued' WHERE status = 'running'";
    on!(database, pool => sqlx::query(PAUSE).execute(pool).await.map(drop))
}

pub async fn report_progress(database: &Database, job: JudgeSubmission, progress: &Progress) -> Result<()> {
    const SET: &str = "INSERT INTO results (submission, round, progress) VALUES ($1, $2, $3)
        ON CONFLICT (submission, round) DO UPDATE SET progress = excluded.progress WHERE results.judgement IS NULL";
    let progress = json!(progress).to_string();
    on!(database, pool => {
        sqlx::query(SET).bind(job.submission).bind(job.round).bind(progress).execute(pool).await.map(drop)
    })
}

/// Ends the job, and stores its verdict unless the round has one or has been superseded.
pub async fn finish(database: &Database, job: JudgeSubmission, package: &str, verdicted: &Verdicted) -> Result<()> {
    const CLOSE: &str = "UPDATE submissions SET status = 'done', verdict = $3, score = $4
        WHERE id = $1 AND round = $2 AND status <> 'done'";
    const KEEP: &str = "INSERT INTO results (submission, round, judgement, redactions, package, judged_at)
        VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (submission, round)
        DO UPDATE SET progress = NULL, judgement = excluded.judgement, redactions = excluded.redactions,
            package = excluded.package, judged_at = excluded.judged_at";
    const RECORD: &str =
        "UPDATE rejudged SET verdict_after = $3, score_after = $4 WHERE submission = $1 AND round = $2";
    let JudgeSubmission { submission, round } = job;
    let Verdicted { verdict, score, judgement, redactions } = verdicted;
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        let close = sqlx::query(CLOSE).bind(submission).bind(round).bind(verdict.to_string()).bind(score);
        if close.execute(&mut *transaction).await?.rows_affected() == 1 {
            let keep = sqlx::query(KEEP).bind(submission).bind(round).bind(judgement).bind(redactions);
            keep.bind(package).bind(database.clock.now()).execute(&mut *transaction).await?;
            let record = sqlx::query(RECORD).bind(submission).bind(round);
            record.bind(verdict.to_string()).bind(score).execute(&mut *transaction).await?;
        }
        sqlx::query(jobs::sql::REMOVE).bind(Job::Judge(job).key()).execute(&mut *transaction).await?;
        transaction.commit().await
    })
}
