//! The queries on generations. One has a `starter` and a `step` exactly while a run of it is under way.

use super::model::{Document, Entry, Step};
use crate::{
    database::Database,
    ids::{AccountId, GenerationId},
    jobs::{
        GenerateTests, Job, NewJob,
        sql::{Enqueue, REMOVE, announce},
    },
};
use serde_json::json;
use sqlx::Result;

#[derive(sqlx::FromRow)]
pub struct Stored {
    pub account: AccountId,
    pub file_name: String,
    pub source: Vec<u8>,
    /// Counts the runs that were started.
    pub run: i64,
    /// These two are JSON.
    pub document: String,
    pub step: Option<String>,
}

/// The same `form` again gives the same generation.
pub async fn add(
    database: &Database,
    account: AccountId,
    file_name: &str,
    source: &[u8],
    document: &Document,
    form: &str,
) -> Result<GenerationId> {
    const ADD: &str = "INSERT INTO generations (account, file_name, source, document, form) VALUES ($1, $2, $3, $4, $5)
        ON CONFLICT (account, form) DO UPDATE SET form = excluded.form RETURNING id";
    let document = json!(document).to_string();
    // All rows are read, since SQLite commits only when the statement has run to its end.
    let mut ids: Vec<GenerationId> = on!(database, pool => {
        let add = sqlx::query_scalar(ADD).bind(account).bind(file_name).bind(source).bind(document);
        add.bind(form).fetch_all(pool).await?
    });
    ids.pop().ok_or(sqlx::Error::RowNotFound)
}

pub async fn find(database: &Database, id: GenerationId) -> Result<Option<Stored>> {
    const FIND: &str = "SELECT * FROM generations WHERE id = $1";
    on!(database, pool => sqlx::query_as(FIND).bind(id).fetch_optional(pool).await)
}

/// Newest first.
pub async fn list(database: &Database, account: AccountId, before: i64, limit: i64) -> Result<Vec<Entry>> {
    const LIST: &str = "SELECT id, file_name FROM generations WHERE account = $1 AND id < $2 ORDER BY id DESC LIMIT $3";
    on!(database, pool => sqlx::query_as(LIST).bind(account).bind(before).bind(limit).fetch_all(pool).await)
}

/// Stores a run's choices with its job. False, with nothing changed, if the starter has a run under way, or if this
/// is not the generation's next run.
pub async fn start_run(
    database: &Database,
    run: GenerateTests,
    starter: AccountId,
    document: &Document,
    needs: Vec<String>,
) -> Result<bool> {
    const START: &str = "UPDATE generations SET run = $2, starter = $3, step = $4, document = $5, queued_at = $6
        WHERE id = $1 AND run = $2 - 1 AND starter IS NULL";
    let step = json!(Step::waiting()).to_string();
    let document = json!(document).to_string();
    let job = NewJob { job: Job::Generate(run), priority: 0, student: None, needs };
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        let start = sqlx::query(START).bind(run.generation).bind(run.run).bind(starter).bind(step).bind(document);
        match start.bind(database.clock.now()).execute(&mut *transaction).await {
            Err(sqlx::Error::Database(cause)) if cause.is_unique_violation() => return Ok(false),
            Ok(done) if done.rows_affected() == 0 => return Ok(false),
            other => other?,
        };
        transaction.enqueue(&[job]).await?;
        transaction.commit().await?;
    });
    announce(database);
    Ok(true)
}

/// Ends the runs of this generation and of this starter that still wait, and were queued before a time.
pub async fn withdraw_waiting(database: &Database, id: GenerationId, starter: AccountId, before: i64) -> Result<()> {
    const WITHDRAW: &str = "UPDATE generations SET starter = NULL, step = NULL
        WHERE (id = $1 OR starter = $2) AND step = $3 AND queued_at < $4";
    let waiting = json!(Step::waiting()).to_string();
    on!(database, pool => {
        sqlx::query(WITHDRAW).bind(id).bind(starter).bind(waiting).bind(before).execute(pool).await.map(drop)
    })
}

pub async fn report_progress(database: &Database, run: GenerateTests, step: &Step) -> Result<()> {
    const SET: &str = "UPDATE generations SET step = $3 WHERE id = $1 AND run = $2 AND starter IS NOT NULL";
    let step = json!(step).to_string();
    on!(database, pool => sqlx::query(SET).bind(run.generation).bind(run.run).bind(step).execute(pool).await.map(drop))
}

/// Ends the job, and stores its results unless the run has ended already.
pub async fn finish_run(database: &Database, run: GenerateTests, document: &Document) -> Result<()> {
    const FINISH: &str = "UPDATE generations SET document = $3, starter = NULL, step = NULL
        WHERE id = $1 AND run = $2 AND starter IS NOT NULL";
    let document = json!(document).to_string();
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        sqlx::query(FINISH).bind(run.generation).bind(run.run).bind(document).execute(&mut *transaction).await?;
        sqlx::query(REMOVE).bind(Job::Generate(run).key()).execute(&mut *transaction).await?;
        transaction.commit().await
    })
}
