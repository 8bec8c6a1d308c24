//! The queries that take one round of a submission from `queued` to `done`. Only a round's first verdict is stored.

use super::model::{Progress, Redactions, Submission};
use crate::{
    database::Database,
    events::{Kind, NewEvent, sql::Log},
    jobs::{self, Job, JudgeSubmission},
    problems::model::Version,
};
use assize_classroom::{Scale, Secrets};
use assize_judge::{Judgement, Problem, Verdict};
use serde_json::json;
use sqlx::Result;

/// A judgement as it is stored.
pub struct Verdicted {
    pub verdict: Verdict,
    pub score: Option<f64>,
    pub out_of: Option<f64>,
    pub judgement: String,
    pub redactions: String,
}

impl Verdicted {
    /// The problem is `None` where it could not be read.
    pub fn of(judgement: &Judgement, problem: Option<&Problem>, is_of_contest: bool) -> anyhow::Result<Self> {
        let scale = Scale { points: judgement.max_score };
        let mark = if is_of_contest { scale.mark_whole(judgement) } else { scale.mark(judgement) };
        Ok(Self {
            verdict: judgement.verdict,
            score: mark.score(),
            out_of: judgement.max_score,
            judgement: serde_json::to_string(judgement)?,
            redactions: serde_json::to_string(&Redactions::from(Secrets::of(judgement, problem)))?,
        })
    }
}

/// For the log.
pub fn in_words(verdict: Option<Verdict>, score: Option<f64>) -> String {
    match (verdict, score) {
        (Some(verdict), Some(score)) => format!("{verdict}, {score}"),
        (Some(verdict), None) => verdict.to_string(),
        (None, _) => "no verdict".into(),
    }
}

fn event_of(submission: &Submission, version: &Version, verdicted: &Verdicted) -> NewEvent {
    let Submission { id, problem, previous_verdict, previous_score, .. } = submission;
    let before = previous_verdict.map(|_| in_words(*previous_verdict, *previous_score) + " → ").unwrap_or_default();
    let after = in_words(Some(verdicted.verdict), verdicted.score);
    let text = format!("Submission {id} to {problem}, by version {}: {before}{after}", version.number);
    let event = NewEvent::of_site(submission.course, Kind::Verdict, text).about(submission.account);
    NewEvent { assignment: submission.assignment.clone(), ..event }
}

/// False if the round has its verdict, or a rejudging has taken its place.
pub async fn start(database: &Database, job: JudgeSubmission) -> Result<bool> {
    const START: &str = "UPDATE submissions SET status = 'running' WHERE id = $1 AND round = $2 AND status <> 'done'";
    Ok(on!(database, pool => change!(pool, START, job.submission, job.round))? == 1)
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
pub async fn finish(
    database: &Database,
    job: JudgeSubmission,
    subject: &Submission,
    version: &Version,
    verdicted: &Verdicted,
) -> Result<()> {
    const CLOSE: &str = "UPDATE submissions SET status = 'done', verdict = $3, score = $4, out_of = $5
        WHERE id = $1 AND round = $2 AND status <> 'done'";
    const KEEP: &str = "INSERT INTO results (submission, round, judgement, redactions, package, judged_at)
        VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (submission, round)
        DO UPDATE SET progress = NULL, judgement = excluded.judgement, redactions = excluded.redactions,
            package = excluded.package, judged_at = excluded.judged_at";
    const RECORD: &str =
        "UPDATE rejudged SET verdict_after = $3, score_after = $4 WHERE submission = $1 AND round = $2";
    let JudgeSubmission { submission, round } = job;
    let Verdicted { verdict, score, out_of, judgement, redactions } = verdicted;
    let verdict = verdict.to_string();
    let now = database.clock.now();
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        if change!(&mut *transaction, CLOSE, submission, round, &verdict, score, out_of)? == 1 {
            change!(&mut *transaction, KEEP, submission, round, judgement, redactions, &version.package, now)?;
            change!(&mut *transaction, RECORD, submission, round, &verdict, score)?;
            transaction.log(database, &event_of(subject, version, verdicted)).await?;
        }
        change!(&mut *transaction, jobs::sql::REMOVE, Job::Judge(job).key())?;
        transaction.commit().await
    })
}
