//! Each student's submissions to each problem, summed up.

use crate::{
    database::{Database, Pool},
    ids::{AccountId, CourseId},
};
use serde::Serialize;
use sqlx::AssertSqlSafe;
use utoipa::ToSchema;

/// One student's submissions to one problem, whenever they came.
#[derive(Clone, Default, Serialize, ToSchema, sqlx::FromRow)]
pub struct Standing {
    #[serde(skip)]
    pub account: AccountId,
    pub problem: String,
    pub submissions: i64,
    pub accepted: i64,
    /// Not judged yet.
    pub pending: i64,
    pub judge_errors: i64,
    /// The best.
    pub score: Option<f64>,
    /// Judged by an earlier version of the problem.
    pub stale: i64,
    /// Whether the problem is no longer served. It then has no part in a total.
    #[sqlx(skip)]
    pub is_withdrawn: bool,
    /// Whether its assignment hides the results for now.
    #[sqlx(skip)]
    pub is_hidden: bool,
}

impl Standing {
    /// `None` while a submission that might be the best has no verdict. The judge's failure is never a zero.
    pub fn grade(&self, max_score: Option<f64>) -> Option<f64> {
        let is_full = max_score.is_some() && self.score >= max_score;
        let is_settled = self.pending + self.judge_errors == 0;
        (is_full || is_settled).then(|| self.score.unwrap_or(0.0))
    }

    pub fn without_results(self) -> Self {
        Self { problem: self.problem, submissions: self.submissions, is_hidden: true, ..Self::default() }
    }
}

/// One for each problem of a course that each of these accounts has submitted to.
pub async fn of(database: &Database, course: CourseId, accounts: &[AccountId]) -> sqlx::Result<Vec<Standing>> {
    const SUMS: &str = "SELECT account, name AS problem, count(*) AS submissions, max(score) AS score,
        count(*) FILTER (WHERE verdict = 'AC') AS accepted, count(*) FILTER (WHERE status <> 'done') AS pending,
        count(*) FILTER (WHERE verdict = 'JE') AS judge_errors,
        count(*) FILTER (WHERE results.package <> problems.package) AS stale
        FROM submissions JOIN problems ON key = problem
        LEFT JOIN results ON results.submission = id AND results.round = submissions.round";
    // The plus keeps SQLite from reading the whole course for one student.
    let sums =
        |test: &str| AssertSqlSafe(format!("{SUMS} WHERE +submissions.course = $1 AND {test} GROUP BY account, name"));
    match &database.pool {
        Pool::Sqlite(pool) => {
            let accounts = serde_json::json!(accounts).to_string();
            rows!(pool, sums("account IN (SELECT value FROM json_each($2))"), course, accounts)
        }
        Pool::Postgres(pool) => rows!(pool, sums("account = ANY($2)"), course, accounts),
    }
}
