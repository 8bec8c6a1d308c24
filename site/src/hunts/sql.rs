//! The queries that start and end a hunt.

use super::model::Outcome;
use crate::{
    database::Database,
    ids::AccountId,
    jobs::{
        HuntSubmission, Job, NewJob,
        sql::{Enqueue, REMOVE, announce},
    },
};
use serde_json::json;
use sqlx::Result;

/// A second start of one hunt changes nothing.
pub async fn add(database: &Database, hunt: HuntSubmission, job: NewJob) -> Result<()> {
    const ADD: &str = "INSERT INTO hunts (submission, round) VALUES ($1, $2) ON CONFLICT DO NOTHING";
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        let add = sqlx::query(ADD).bind(hunt.submission).bind(hunt.round);
        if add.execute(&mut *transaction).await?.rows_affected() == 1 {
            transaction.enqueue(&[job]).await?;
        }
        transaction.commit().await?;
    });
    announce(database);
    Ok(())
}

/// How many hunts of an author's submissions have not ended.
pub async fn waiting(database: &Database, author: AccountId) -> Result<i64> {
    const COUNT: &str =
        "SELECT count(*) FROM submissions JOIN hunts ON submission = id WHERE account = $1 AND outcome IS NULL";
    on!(database, pool => sqlx::query_scalar(COUNT).bind(author).fetch_one(pool).await)
}

/// With its outcome as JSON, if it has ended.
pub async fn find(database: &Database, hunt: HuntSubmission) -> Result<Option<Option<String>>> {
    const FIND: &str = "SELECT outcome FROM hunts WHERE submission = $1 AND round = $2";
    on!(database, pool => sqlx::query_scalar(FIND).bind(hunt.submission).bind(hunt.round).fetch_optional(pool).await)
}

/// Ends the job, and stores its outcome unless there is one.
pub async fn finish(database: &Database, hunt: HuntSubmission, outcome: &Outcome) -> Result<()> {
    const KEEP: &str = "UPDATE hunts SET outcome = $3 WHERE submission = $1 AND round = $2 AND outcome IS NULL";
    let outcome = json!(outcome).to_string();
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        sqlx::query(KEEP).bind(hunt.submission).bind(hunt.round).bind(outcome).execute(&mut *transaction).await?;
        sqlx::query(REMOVE).bind(Job::Hunt(hunt).key()).execute(&mut *transaction).await?;
        transaction.commit().await
    })
}
