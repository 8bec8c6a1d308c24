//! The queries by which a request and a worker pass a run between them.

use super::{Errand, Outcome};
use crate::{
    database::Database,
    ids::{AccountId, RunId},
    jobs::{
        Job, NewJob, RunProgram,
        sql::{Enqueue, REMOVE, announce},
    },
};
use serde_json::json;
use sqlx::Result;

/// No request waits for so long. One that was broken off has left its row.
const ABANDONED_SECONDS: i64 = 300;

pub async fn add(
    database: &Database,
    errand: &Errand,
    student: Option<AccountId>,
    needs: Vec<String>,
) -> Result<RunId> {
    const ADD: &str = "INSERT INTO runs (started_at, errand) VALUES ($1, $2) RETURNING id";
    const WAITING: &str = "SELECT count(*) FROM jobs WHERE student = $1";
    let now = database.clock.now();
    let run = on!(database, pool => {
        let mut transaction = pool.begin().await?;
        change!(&mut *transaction, "DELETE FROM runs WHERE started_at < $1", now - ABANDONED_SECONDS)?;
        let run = value!(&mut *transaction, ADD, now, json!(errand).to_string())?.unwrap_or_default();
        let priority = value!(&mut *transaction, WAITING, student)?.unwrap_or(0);
        transaction.enqueue(&[NewJob { job: Job::Run(RunProgram { run }), priority, student, needs }]).await?;
        transaction.commit().await?;
        run
    });
    announce(database);
    Ok(run)
}

/// As JSON. `None` if nobody waits for it any more.
pub async fn errand(database: &Database, id: RunId) -> Result<Option<String>> {
    on!(database, pool => value!(pool, "SELECT errand FROM runs WHERE id = $1", id))
}

/// As JSON.
pub async fn outcome(database: &Database, id: RunId) -> Result<Option<String>> {
    on!(database, pool => value!(pool, "SELECT outcome FROM runs WHERE id = $1", id).map(Option::flatten))
}

/// Ends the job.
pub async fn finish(database: &Database, job: RunProgram, outcome: &Outcome) -> Result<()> {
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        change!(&mut *transaction, "UPDATE runs SET outcome = $2 WHERE id = $1", job.run, json!(outcome).to_string())?;
        change!(&mut *transaction, REMOVE, Job::Run(job).key())?;
        transaction.commit().await
    })
}

pub async fn remove(database: &Database, id: RunId) -> Result<()> {
    on!(database, pool => change!(pool, "DELETE FROM runs WHERE id = $1", id).map(drop))
}
