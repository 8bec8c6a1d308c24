//! The queries that add, find and list submissions.

use super::model::{Selection, Submission, Tally};
use crate::{
    database::Database,
    ids::{AccountId, CourseId, ProblemKey, SubmissionId},
    jobs::{
        NewJob,
        sql::{Enqueue, announce},
    },
    paging::Paging,
    policy::Member,
    problems::model::Shown,
};
use assize_contest::Moment;
use assize_judge::Source;
use sqlx::{AssertSqlSafe, Result};

const IN_FULL: &str = "SELECT submissions.*, accounts.login, memberships.name AS author, problems.name AS problem_name,
        out_of AS max_score, coalesce(facts, '{}') AS facts,
        activities.name AS assignment, coalesce(own_results_at, results_at) AS hidden_until,
        coalesce(is_released, TRUE) AS is_released,
    (SELECT is_contest FROM courses WHERE courses.id = submissions.course) AS is_of_contest
    FROM submissions JOIN accounts ON accounts.id = submissions.account
    JOIN memberships ON memberships.course = submissions.course AND memberships.account = submissions.account
    JOIN problems ON key = submissions.problem
    JOIN problem_versions ON problem_versions.problem = key AND number = version
    LEFT JOIN tasks ON tasks.problem = key LEFT JOIN activities ON activities.id = tasks.activity
    LEFT JOIN extensions ON extensions.activity = tasks.activity AND extensions.account = submissions.account";
/// One that waits counts until its verdict says otherwise, and one that is being rejudged as it did before.
const ATTEMPTS: &str = "SELECT count(*) FROM submissions
    WHERE account = $1 AND problem = $2 AND submitted_at >= $3 AND NOT is_practice
    AND coalesce(verdict, previous_verdict, '') NOT IN ('CE', CASE WHEN $4 THEN 'CE' ELSE 'JE' END)";

/// The `told_round` of a submission that a contest's feed does not have yet.
pub const UNTOLD: i64 = -2;

/// On one student's attempts at one problem.
#[derive(Clone, Copy)]
pub struct Cap {
    pub most: i64,
    /// Earlier submissions were no attempts at the assignment.
    pub since: i64,
    /// While results are hidden, a free attempt would tell that the program had a judge error.
    pub counts_judge_errors: bool,
}

/// How a submission counts.
#[derive(Clone, Copy)]
pub struct Terms {
    pub submitted_at: i64,
    pub is_practice: bool,
    pub cap: Option<Cap>,
    /// Its exact time, where it counts in a contest. That contest's feed then takes it up.
    pub in_contest: Option<Moment>,
}

pub struct NewSubmission<'a> {
    pub member: &'a Member,
    pub problem: &'a ProblemKey,
    pub source: &'a Source,
    pub language: &'a str,
    /// The same again is the same submission.
    pub form: String,
    pub terms: Terms,
}

/// A submission's documents in its current round, each as JSON, and what its problem shows students.
#[derive(sqlx::FromRow)]
pub struct Documents {
    pub progress: Option<String>,
    pub judgement: Option<String>,
    pub redactions: Option<String>,
    pub shown: Shown,
}

/// Returns its id, once it and its job are stored together, or `None` if it is beyond the cap. `job_for` is given the
/// id, and how many of the author's submissions were waiting for their first verdict.
pub async fn add(
    database: &Database,
    new: NewSubmission<'_>,
    job_for: impl FnOnce(SubmissionId, i64) -> NewJob,
) -> Result<Option<SubmissionId>> {
    // Two that come at once must not both be the last attempt.
    const TAKE_TURNS: &str = "UPDATE memberships SET role = role WHERE course = $1 AND account = $2";
    const ADD: &str = "INSERT INTO submissions
        (course, account, problem, file_name, language, language_is_chosen, submitted_at, form, is_practice,
        entry_point, submitted_ms, told_round)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) ON CONFLICT (account, form) DO NOTHING RETURNING id";
    const EARLIER: &str = "SELECT id FROM submissions WHERE account = $1 AND form = $2";
    const ADD_FILE: &str = "INSERT INTO submission_files VALUES ($1, $2, $3)";
    const WAITING: &str = "SELECT count(*) FROM submissions
        WHERE account = $1 AND id <> $2 AND status <> 'done' AND round = 0";
    let NewSubmission { member, problem, source, language, form, terms } = new;
    let Terms { submitted_at, is_practice, cap, in_contest } = terms;
    let (submitted_ms, told_round) = in_contest.map(|moment| (moment.0, UNTOLD)).unzip();
    let course = member.course.id;
    let account = member.id();
    let is_chosen = source.language.is_some();
    let id: SubmissionId = on!(database, pool => {
        let mut transaction = pool.begin().await?;
        if cap.is_some() {
            change!(&mut *transaction, TAKE_TURNS, course, account)?;
        }
        let added = value!(
            &mut *transaction, ADD,
            course, account, problem, &source.name, language, is_chosen, submitted_at, &form, is_practice,
            &source.entry, submitted_ms, told_round
        )?;
        let Some(id): Option<SubmissionId> = added else { return value!(&mut *transaction, EARLIER, account, &form) };
        if let Some(Cap { most, since, counts_judge_errors }) = cap
            && value!(&mut *transaction, ATTEMPTS, account, problem, since, counts_judge_errors)? > Some(most)
        {
            return Ok(None);
        }
        for (path, content) in &source.files {
            change!(&mut *transaction, ADD_FILE, id, path, content)?;
        }
        let waiting = value!(&mut *transaction, WAITING, account, id)?.unwrap_or(0);
        transaction.enqueue(&[job_for(id, waiting)]).await?;
        transaction.commit().await?;
        id
    });
    announce(database);
    Ok(Some(id))
}

pub async fn attempts_used(database: &Database, account: AccountId, problem: &ProblemKey, cap: Cap) -> Result<i64> {
    Ok(on!(database, pool => value!(pool, ATTEMPTS, account, problem, cap.since, cap.counts_judge_errors))?
        .unwrap_or(0))
}

pub async fn find(database: &Database, id: SubmissionId) -> Result<Option<Submission>> {
    on!(database, pool => row!(pool, AssertSqlSafe(format!("{IN_FULL} WHERE submissions.id = $1")), id))
}

pub async fn documents(database: &Database, submission: &Submission) -> Result<Documents> {
    const FIND: &str = "SELECT progress, judgement, redactions, shown FROM problems
        LEFT JOIN results ON results.submission = $1 AND results.round = $2 WHERE key = $3";
    let Submission { id, round, key, .. } = submission;
    on!(database, pool => sqlx::query_as(FIND).bind(id).bind(round).bind(key).fetch_one(pool).await)
}

pub async fn files(database: &Database, id: SubmissionId) -> Result<Vec<(String, Vec<u8>)>> {
    on!(database, pool => rows!(pool, "SELECT path, content FROM submission_files WHERE submission = $1 ORDER BY path", id))
}

/// Newest first. With `hidden_at`, no result that is hidden at that time decides what is listed.
pub async fn list(
    database: &Database,
    course: CourseId,
    selection: &Selection,
    hidden_at: Option<i64>,
    paging: Paging,
) -> Result<Vec<Submission>> {
    const CHANGED: &str = "status = 'done' AND (verdict <> previous_verdict OR score <> previous_score)";
    let Selection { account, login, problem, verdict, changed } = selection;
    let key = problem.as_deref().map(|name| ProblemKey::of(course, name));
    let hidden_at = hidden_at.filter(|_| *changed || verdict.is_some());
    // Each selection has a text of its own, so that its index is used. An operator keeps a column's from being used.
    let tests = [
        if account.is_some() { "submissions.account = $1" } else { "$1 IS NULL" },
        match (account, problem) {
            (None, Some(_)) => "submissions.problem = $2",
            (Some(_), Some(_)) => "submissions.problem || '' = $2",
            (_, None) => "$2 IS NULL",
        },
        if login.is_some() { "submissions.account = (SELECT id FROM accounts WHERE login = $5)" } else { "$5 IS NULL" },
        if verdict.is_some() { "verdict = $6" } else { "$6 IS NULL" },
        if *changed { CHANGED } else { "TRUE" },
        if account.is_some() || problem.is_some() { "+submissions.course = $7" } else { "submissions.course = $7" },
        "($8 IS NULL OR results_at IS NULL OR coalesce(own_results_at, results_at) <= $8)",
        "submissions.id < $3",
    ];
    let tests = tests.join(" AND ");
    let list = AssertSqlSafe(format!("{IN_FULL} WHERE {tests} ORDER BY submissions.id DESC LIMIT $4"));
    on!(database, pool => rows!(pool, list, account, key, paging.before(), paging.to_fetch(), login, verdict, course, hidden_at))
}

/// That of the account's last submission, if they named it.
pub async fn chosen_language(database: &Database, account: AccountId) -> Result<Option<String>> {
    const FIND: &str =
        "SELECT language, language_is_chosen FROM submissions WHERE account = $1 ORDER BY id DESC LIMIT 1";
    let last: Option<(String, bool)> = on!(database, pool => row!(pool, FIND, account))?;
    Ok(last.and_then(|(language, is_chosen)| is_chosen.then_some(language)))
}

/// A verdict that is hidden counts as none, since anyone may watch these counts grow. A contest's submission is
/// left out, since even the time that it takes to judge tells of its verdict.
pub async fn census(database: &Database) -> Result<Vec<Tally>> {
    const COUNT: &str =
        "SELECT status, CASE WHEN coalesce(own_results_at, results_at) > $1 THEN NULL ELSE verdict END AS verdict,
            count(*) AS count, min(submitted_at) AS oldest
        FROM submissions LEFT JOIN tasks USING (problem) LEFT JOIN extensions USING (activity, account)
        LEFT JOIN activities ON activities.id = activity
        WHERE submissions.course NOT IN (SELECT id FROM courses WHERE is_contest) GROUP BY 1, 2";
    on!(database, pool => rows!(pool, COUNT, database.clock.now()))
}
