//! The queries that add, find and list submissions.

use super::model::{Selection, Submission, Tally};
use crate::{
    database::{Database, on},
    ids::{AccountId, SubmissionId},
    jobs::{
        NewJob,
        sql::{Enqueue, announce},
    },
    problems::model::Shown,
};
use assize_judge::Source;
use sqlx::{AssertSqlSafe, Result};

const WITH_AUTHOR: &str = "SELECT submissions.*, accounts.login, accounts.name AS author
    FROM submissions JOIN accounts ON accounts.id = submissions.account";

pub struct NewSubmission<'a> {
    pub account: AccountId,
    pub problem: &'a str,
    pub source: &'a Source,
    pub language: &'a str,
    /// The same again is the same submission.
    pub form: String,
}

/// A submission's documents in its current round, each as JSON, and what its problem shows students.
#[derive(sqlx::FromRow)]
pub struct Documents {
    pub progress: Option<String>,
    pub judgement: Option<String>,
    pub redactions: Option<String>,
    pub shown: Shown,
}

/// Returns its id, once it and its job are stored together. `job_for` is given the id, and how many of the author's
/// submissions were waiting for their first verdict.
pub async fn add(
    database: &Database,
    new: NewSubmission<'_>,
    job_for: impl FnOnce(SubmissionId, i64) -> NewJob,
) -> Result<SubmissionId> {
    const ADD: &str =
        "INSERT INTO submissions (account, problem, file_name, language, language_is_chosen, submitted_at, form)
        VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (account, form) DO NOTHING RETURNING id";
    const EARLIER: &str = "SELECT id FROM submissions WHERE account = $1 AND form = $2";
    const ADD_FILE: &str = "INSERT INTO submission_files VALUES ($1, $2, $3)";
    const WAITING: &str =
        "SELECT count(*) FROM submissions WHERE account = $1 AND id <> $2 AND status <> 'done' AND round = 0";
    let NewSubmission { account, problem, source, language, form } = new;
    let id: SubmissionId = on!(database, pool => {
        let mut transaction = pool.begin().await?;
        let add = sqlx::query_scalar(ADD).bind(account).bind(problem).bind(&source.name).bind(language);
        let add = add.bind(source.language.is_some()).bind(database.clock.now()).bind(&form);
        let Some(id): Option<SubmissionId> = add.fetch_optional(&mut *transaction).await? else {
            return sqlx::query_scalar(EARLIER).bind(account).bind(&form).fetch_one(&mut *transaction).await;
        };
        for (path, content) in &source.files {
            sqlx::query(ADD_FILE).bind(id).bind(path).bind(content).execute(&mut *transaction).await?;
        }
        let waiting = sqlx::query_scalar(WAITING).bind(account).bind(id).fetch_one(&mut *transaction).await?;
        transaction.enqueue(&[job_for(id, waiting)]).await?;
        transaction.commit().await?;
        id
    });
    announce(database);
    Ok(id)
}

pub async fn find(database: &Database, id: SubmissionId) -> Result<Option<Submission>> {
    let find = AssertSqlSafe(format!("{WITH_AUTHOR} WHERE submissions.id = $1"));
    on!(database, pool => sqlx::query_as(find).bind(id).fetch_optional(pool).await)
}

pub async fn documents(database: &Database, submission: &Submission) -> Result<Documents> {
    const FIND: &str = "SELECT progress, judgement, redactions, shown FROM problems
        LEFT JOIN results ON results.submission = $1 AND results.round = $2 WHERE name = $3";
    let Submission { id, round, problem, .. } = submission;
    on!(database, pool => sqlx::query_as(FIND).bind(id).bind(round).bind(problem).fetch_one(pool).await)
}

pub async fn files(database: &Database, id: SubmissionId) -> Result<Vec<(String, Vec<u8>)>> {
    const LIST: &str = "SELECT path, content FROM submission_files WHERE submission = $1 ORDER BY path";
    on!(database, pool => sqlx::query_as(LIST).bind(id).fetch_all(pool).await)
}

/// Newest first, from below an id.
pub async fn list(database: &Database, selection: &Selection, before: i64, limit: i64) -> Result<Vec<Submission>> {
    const CHANGED: &str = "status = 'done' AND (verdict <> previous_verdict OR score <> previous_score)";
    let Selection { account, login, problem, verdict, changed } = selection;
    // Each selection has a text of its own, so that its index is used.
    let tests = [
        if account.is_some() { "account = $1" } else { "$1 IS NULL" },
        if problem.is_some() { "problem = $2" } else { "$2 IS NULL" },
        if login.is_some() { "account = (SELECT id FROM accounts WHERE login = $5)" } else { "$5 IS NULL" },
        if verdict.is_some() { "verdict = $6" } else { "$6 IS NULL" },
        if *changed { CHANGED } else { "TRUE" },
        "submissions.id < $3",
    ];
    let tests = tests.join(" AND ");
    let list = AssertSqlSafe(format!("{WITH_AUTHOR} WHERE {tests} ORDER BY submissions.id DESC LIMIT $4"));
    on!(database, pool => {
        let list = sqlx::query_as(list).bind(account).bind(problem).bind(before).bind(limit);
        list.bind(login).bind(verdict).fetch_all(pool).await
    })
}

/// That of the account's last submission, if they named it.
pub async fn chosen_language(database: &Database, account: AccountId) -> Result<Option<String>> {
    const FIND: &str =
        "SELECT language, language_is_chosen FROM submissions WHERE account = $1 ORDER BY id DESC LIMIT 1";
    let last: Option<(String, bool)> =
        on!(database, pool => sqlx::query_as(FIND).bind(account).fetch_optional(pool).await?);
    Ok(last.and_then(|(language, is_chosen)| is_chosen.then_some(language)))
}

pub async fn census(database: &Database) -> Result<Vec<Tally>> {
    const COUNT: &str = "SELECT status, verdict, count(*) AS count, min(submitted_at) AS oldest
        FROM submissions GROUP BY status, verdict";
    on!(database, pool => sqlx::query_as(COUNT).fetch_all(pool).await)
}
