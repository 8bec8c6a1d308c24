//! The queries on a problem's last hunt for tests.

use super::model::{Against, Outcome, Survey};
use crate::{
    database::Database,
    ids::{ProblemKey, SubmissionId},
    jobs::{
        Job, NewJob, SurveyProblem,
        sql::{Enqueue, REMOVE, announce},
    },
    problems::model::Listing,
};
use serde_json::json;
use sqlx::Result;

/// So many programs show what a class does, and take minutes rather than hours.
const MOST_PROGRAMS: i64 = 300;

#[derive(sqlx::FromRow)]
pub struct Passing {
    pub id: SubmissionId,
    pub language: String,
    pub author: String,
}

/// Each student's last submission that was accepted, the latest first.
pub async fn passing(database: &Database, problem: &ProblemKey) -> Result<Vec<Passing>> {
    const LIST: &str = "SELECT id, language, name AS author FROM submissions JOIN memberships USING (course, account)
        WHERE id IN (SELECT max(id) FROM submissions WHERE problem = $1 AND verdict = 'AC' GROUP BY account)
        AND role = 'student' AND NOT is_removed ORDER BY id DESC LIMIT $2";
    on!(database, pool => rows!(pool, LIST, problem, MOST_PROGRAMS))
}

/// Nothing changes while one is under way.
pub async fn start(database: &Database, listing: &Listing, against: Against, job: NewJob) -> Result<()> {
    const START: &str = "INSERT INTO surveys (problem, version, against) VALUES ($1, $2, $3) ON CONFLICT (problem)
        DO UPDATE SET version = excluded.version, against = excluded.against, outcome = NULL
        WHERE surveys.outcome IS NOT NULL";
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        if change!(&mut *transaction, START, &listing.key, listing.version, against)? == 1 {
            transaction.enqueue(&[job]).await?;
        }
        transaction.commit().await?;
    });
    announce(database);
    Ok(())
}

pub async fn find(database: &Database, problem: &ProblemKey) -> Result<Option<Survey>> {
    const FIND: &str = "SELECT version, against, outcome FROM surveys WHERE problem = $1";
    let found: Option<(i64, Against, Option<String>)> = on!(database, pool => row!(pool, FIND, problem))?;
    let Some((version, against, stored)) = found else { return Ok(None) };
    let outcome =
        serde_json::from_str(stored.as_deref().unwrap_or("{}")).map_err(|it| sqlx::Error::Decode(it.into()))?;
    Ok(Some(Survey { version, against, is_done: stored.is_some(), outcome }))
}

/// Ends the job, and stores its outcome unless there is one.
pub async fn finish(database: &Database, job: &SurveyProblem, outcome: &Outcome) -> Result<()> {
    const KEEP: &str = "UPDATE surveys SET outcome = $2 WHERE problem = $1 AND outcome IS NULL";
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        change!(&mut *transaction, KEEP, &job.problem, json!(outcome).to_string())?;
        change!(&mut *transaction, REMOVE, Job::Survey(job.clone()).key())?;
        transaction.commit().await
    })
}

/// To a version that differs only by some of its finds, so that the others can still be made tests.
pub async fn carry_over(database: &Database, from: &Listing, to: i64, outcome: &Outcome) -> Result<()> {
    const SET: &str =
        "UPDATE surveys SET version = $3, outcome = $4 WHERE problem = $1 AND version = $2 AND outcome IS NOT NULL";
    on!(database, pool => change!(pool, SET, &from.key, from.version, to, json!(outcome).to_string()).map(drop))
}
