//! Submissions as they are handed in, listed and summed up.

use super::{Database, now};
use serde::Serialize;
use sqlx::{AssertSqlSafe, Result};
use std::collections::BTreeMap;
use utoipa::ToSchema;

const WITH_AUTHOR: &str = "SELECT submissions.*, accounts.login, accounts.name AS author
    FROM submissions JOIN accounts ON accounts.id = submissions.account";

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Submission {
    pub id: i64,
    pub account: i64,
    pub login: String,
    pub author: String,
    pub problem: String,
    pub file_name: String,
    pub language: String,
    /// In seconds since 1970.
    pub submitted_at: i64,
    /// `queued`, `running` or `done`.
    pub status: String,
    /// How often it has been rejudged.
    pub round: i64,
    pub verdict: Option<String>,
    /// The package's own score, or else the share of cases passed. A judge error has none.
    pub score: Option<f64>,
    /// Before it was last rejudged.
    pub previous_verdict: Option<String>,
    pub previous_score: Option<f64>,
}

pub struct NewSubmission<'a> {
    pub account: i64,
    pub problem: &'a str,
    pub file_name: &'a str,
    pub language: &'a str,
    pub language_is_chosen: bool,
    pub files: &'a BTreeMap<String, Vec<u8>>,
    /// The languages that a worker must have.
    pub needs: Vec<String>,
}

#[derive(Default)]
pub struct Filter {
    pub account: Option<i64>,
    pub problem: Option<String>,
    /// Only those whose verdict or score the last rejudging changed.
    pub changed: bool,
}

/// One student's submissions to one problem.
#[derive(Clone, Default, Serialize, ToSchema, sqlx::FromRow)]
pub struct Standing {
    #[serde(skip)]
    pub account: i64,
    pub problem: String,
    pub submissions: i64,
    pub accepted: i64,
    /// Not judged yet.
    pub pending: i64,
    pub judge_errors: i64,
    /// The best.
    pub score: Option<f64>,
}

/// A submission's progress, verdict file and redactions in its current round, and what its problem shows students.
pub type Documents = (Option<String>, Option<String>, Option<String>, String);

impl Database {
    /// Returns its id, once it and its job are stored together.
    pub async fn add_submission(&self, new: NewSubmission<'_>) -> Result<i64> {
        // One who has submissions waiting goes behind those who have fewer, so that nobody can hold up a class.
        const ADD: &str = "INSERT INTO submissions
            (account, problem, file_name, language, language_is_chosen, submitted_at, priority)
            SELECT $1, $2, $3, $4, $5, $6, count(*) FROM submissions WHERE account = $1 AND status <> 'done' AND round = 0
            RETURNING id";
        on!(self, pool => {
            let mut transaction = pool.begin().await?;
            let add = sqlx::query_scalar(ADD).bind(new.account).bind(new.problem).bind(new.file_name)
                .bind(new.language).bind(new.language_is_chosen);
            let id: i64 = add.bind(now()).fetch_one(&mut *transaction).await?;
            for (path, content) in new.files {
                let add = sqlx::query("INSERT INTO submission_files VALUES ($1, $2, $3)").bind(id).bind(path)
                    .bind(content);
                add.execute(&mut *transaction).await?;
            }
            super::jobs::Enqueue::enqueue(&mut *transaction, &[id], &new.needs).await?;
            transaction.commit().await.map(|()| id)
        })
    }

    pub async fn submission(&self, id: i64) -> Result<Option<Submission>> {
        let find = || AssertSqlSafe(format!("{WITH_AUTHOR} WHERE submissions.id = $1"));
        on!(self, pool => sqlx::query_as(find()).bind(id).fetch_optional(pool).await)
    }

    pub async fn documents(&self, submission: &Submission) -> Result<Documents> {
        const FIND: &str = "SELECT progress, judgement, redactions, shown FROM problems
            LEFT JOIN results ON results.submission = $1 AND results.round = $2 WHERE name = $3";
        on!(self, pool => sqlx::query_as(FIND).bind(submission.id).bind(submission.round).bind(&submission.problem)
            .fetch_one(pool).await)
    }

    pub async fn files(&self, submission: i64) -> Result<Vec<(String, Vec<u8>)>> {
        const LIST: &str = "SELECT path, content FROM submission_files WHERE submission = $1 ORDER BY path";
        on!(self, pool => sqlx::query_as(LIST).bind(submission).fetch_all(pool).await)
    }

    /// Newest first, from below an id.
    pub async fn submissions(&self, filter: &Filter, before: i64, limit: i64) -> Result<Vec<Submission>> {
        // Each filter has a text of its own, so that its index is used.
        let tests = [
            if filter.account.is_some() { "account = $1" } else { "$1 IS NULL" },
            if filter.problem.is_some() { "problem = $2" } else { "$2 IS NULL" },
            if filter.changed {
                "status = 'done' AND (verdict <> previous_verdict OR score <> previous_score)"
            } else {
                "TRUE"
            },
        ];
        let list = || {
            AssertSqlSafe(format!(
                "{WITH_AUTHOR} WHERE {} AND submissions.id < $3 ORDER BY submissions.id DESC LIMIT $4",
                tests.join(" AND ")
            ))
        };
        on!(self, pool => sqlx::query_as(list()).bind(filter.account).bind(&filter.problem).bind(before).bind(limit)
            .fetch_all(pool).await)
    }

    pub async fn standings(&self, accounts: &[i64]) -> Result<Vec<Standing>> {
        const SUMS: &str = "SELECT account, problem, count(*) AS submissions, max(score) AS score,
            count(*) FILTER (WHERE verdict = 'AC') AS accepted, count(*) FILTER (WHERE status <> 'done') AS pending,
            count(*) FILTER (WHERE verdict = 'JE') AS judge_errors FROM submissions WHERE account";
        match self {
            Self::Sqlite(pool) => {
                let sums =
                    AssertSqlSafe(format!("{SUMS} IN (SELECT value FROM json_each($1)) GROUP BY account, problem"));
                sqlx::query_as(sums).bind(serde_json::Value::from(accounts).to_string()).fetch_all(pool).await
            }
            Self::Postgres(pool) => {
                sqlx::query_as(AssertSqlSafe(format!("{SUMS} = ANY($1) GROUP BY account, problem")))
                    .bind(accounts)
                    .fetch_all(pool)
                    .await
            }
        }
    }

    /// How many of a problem's submissions are not judged yet.
    pub async fn pending(&self, problem: &str) -> Result<i64> {
        const COUNT: &str = "SELECT count(*) FROM submissions WHERE problem = $1 AND status <> 'done'";
        on!(self, pool => sqlx::query_scalar(COUNT).bind(problem).fetch_one(pool).await)
    }

    /// For each status and verdict, the count and the time of the oldest.
    pub async fn census(&self) -> Result<Vec<(String, Option<String>, i64, i64)>> {
        const COUNT: &str =
            "SELECT status, verdict, count(*), min(submitted_at) FROM submissions GROUP BY status, verdict";
        on!(self, pool => sqlx::query_as(COUNT).fetch_all(pool).await)
    }
}
