//! The queries on contests, their feeds and their teams' accounts.

use crate::{
    accounts,
    database::Database,
    events::{NewEvent, sql::Log},
    ids::{AccountId, CourseId, RejudgingId, SubmissionId},
    members,
    policy::{Course, Member, Role},
    submissions::{model::VerdictColumn, sql::UNTOLD},
    texts::for_sorting,
};
use assize_contest::{Entry, Event, Kind};
use assize_judge::Verdict;
use sqlx::{AssertSqlSafe, Result};

const TAUGHT: &str = "SELECT course FROM memberships WHERE account = $2 AND role = 'teacher' AND NOT is_removed";

/// What one transaction adds to a contest.
#[derive(Default)]
pub struct Writing {
    pub entries: Vec<Entry>,
    pub form: Option<String>,
    /// For the audit log.
    pub logged: Option<NewEvent>,
    /// Each submission that the entries tell of, with its `told_round`.
    pub told: Vec<(SubmissionId, i64)>,
    pub people: Vec<Person>,
    /// What the contest's folder has said, as JSON.
    pub reading: Option<String>,
}

/// Someone who comes into a contest.
#[derive(Clone)]
pub struct Person {
    pub login: String,
    pub name: String,
    /// Where they have one.
    pub account: Option<AccountId>,
    /// Of a new account.
    pub password_hash: Option<String>,
    pub role: Role,
    pub team: Option<String>,
}

/// An account whose login a list may name.
#[derive(sqlx::FromRow)]
pub struct Holder {
    pub id: AccountId,
    pub login: String,
    pub name: String,
    /// Whether it is in a course or a contest of the organiser's.
    pub is_known: bool,
    pub is_here: bool,
}

#[derive(Clone, sqlx::FromRow)]
pub struct TeamAccount {
    pub id: String,
    pub account: AccountId,
    pub login: String,
    pub has_password: bool,
    pub slip: Option<String>,
    /// Whether it was made for a contest, and is a team of this organiser's and nothing else.
    pub is_in_charge: bool,
}

/// A submission that the feed lacks, or whose verdict it does.
#[derive(sqlx::FromRow)]
pub struct Untold {
    pub id: SubmissionId,
    pub team: String,
    pub problem: String,
    pub language: String,
    pub entry_point: Option<String>,
    pub submitted_ms: i64,
    pub round: i64,
    pub told_round: i64,
    pub judged_at: Option<i64>,
    #[sqlx(flatten)]
    pub result: Outcome,
}

#[derive(sqlx::FromRow)]
pub struct Outcome {
    #[sqlx(try_from = "VerdictColumn")]
    pub verdict: Option<Verdict>,
    pub score: Option<f64>,
    pub out_of: Option<f64>,
    /// Only where subtasks count.
    pub judgement: Option<String>,
}

#[derive(sqlx::FromRow)]
pub struct Previewed {
    pub submission: SubmissionId,
    #[sqlx(flatten)]
    pub result: Outcome,
}

pub async fn find(database: &Database, slug: &str) -> Result<Option<Course>> {
    on!(database, pool => row!(pool, "SELECT * FROM courses WHERE slug = $1 AND is_contest", slug))
}

/// Of those that are set up, the newest first.
pub async fn slugs(database: &Database) -> Result<Vec<String>> {
    on!(database, pool => values!(pool, "SELECT slug FROM courses WHERE folder_reading IS NOT NULL ORDER BY id DESC"))
}

pub async fn slug_of_submission(database: &Database, id: SubmissionId, account: AccountId) -> Result<Option<String>> {
    const FIND: &str = "SELECT slug FROM submissions JOIN courses ON courses.id = course
        WHERE submissions.id = $1 AND account = $2 AND is_contest";
    on!(database, pool => value!(pool, FIND, id, account))
}

pub async fn folder_reading(database: &Database, course: CourseId) -> Result<Option<String>> {
    on!(database, pool => value!(pool, "SELECT folder_reading FROM courses WHERE id = $1", course).map(Option::flatten))
}

pub async fn team_of(database: &Database, member: &Member) -> Result<Option<String>> {
    const FIND: &str = "SELECT id FROM teams WHERE course = $1 AND account = $2";
    on!(database, pool => value!(pool, FIND, member.course.id, member.id()))
}

/// Those after the first so many.
pub async fn entries(database: &Database, course: CourseId, known: usize) -> Result<Vec<String>> {
    const LIST: &str = "SELECT entry FROM feed WHERE course = $1 AND number > $2 ORDER BY number";
    on!(database, pool => values!(pool, LIST, course, known as i64))
}

pub async fn entry_of_form(database: &Database, course: CourseId, form: &str) -> Result<Option<String>> {
    on!(database, pool => value!(pool, "SELECT entry FROM feed WHERE course = $1 AND form = $2", course, form))
}

/// False, with nothing changed, if the feed no longer has just `known` entries, or a new login has been taken.
pub async fn append(database: &Database, course: CourseId, known: usize, writing: &Writing) -> Result<bool> {
    const ADD: &str = "INSERT INTO feed (course, number, entry, form) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
    const MARK: &str = "UPDATE submissions SET told_round = $2 WHERE id = $1";
    const ADD_TEAM: &str = "INSERT INTO teams (course, id, account) VALUES ($1, $2, $3)";
    const LEAVE: [&str; 2] = [
        "UPDATE memberships SET is_removed = TRUE
         WHERE course = $1 AND account = (SELECT account FROM teams WHERE course = $1 AND id = $2)",
        "DELETE FROM teams WHERE course = $1 AND id = $2",
    ];
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        let mut form = writing.form.as_deref();
        for (number, entry) in (known as i64 + 1..).zip(&writing.entries) {
            if change!(&mut *transaction, ADD, course, number, entry.written(), form.take())? == 0 {
                return Ok(false);
            }
            match &entry.event {
                Event::Contest(contest) => {
                    change!(&mut *transaction, "UPDATE courses SET name = $2 WHERE id = $1", course, &contest.name)?;
                }
                Event::State(state) if state.finalized.is_some() => {
                    change!(&mut *transaction, "UPDATE courses SET is_final = TRUE WHERE id = $1", course)?;
                }
                Event::Deleted(Kind::Team, id) => {
                    for step in LEAVE {
                        change!(&mut *transaction, step, course, id)?;
                    }
                }
                _ => {}
            }
        }
        for (submission, round) in &writing.told {
            change!(&mut *transaction, MARK, submission, round)?;
        }
        for Person { login, name, account, password_hash, role, team } in &writing.people {
            let sort_name = for_sorting(name);
            let account: Option<AccountId> = match account {
                Some(_) => *account,
                None => value!(&mut *transaction, accounts::sql::ADD, login, name, &sort_name, course, false, password_hash)?,
            };
            let Some(account) = account else { return Ok(false) };
            change!(&mut *transaction, members::sql::ENROL, course, account, role, name, sort_name, "{}")?;
            if let Some(team) = team {
                change!(&mut *transaction, ADD_TEAM, course, team, account)?;
            }
        }
        if let Some(reading) = &writing.reading {
            change!(&mut *transaction, "UPDATE courses SET folder_reading = $2 WHERE id = $1", course, reading)?;
        }
        if let Some(event) = &writing.logged {
            transaction.log(database, event).await?;
        }
        transaction.commit().await.map(|()| true)
    })
}

/// In the order in which they came.
pub async fn untold(database: &Database, course: CourseId, with_judgements: bool) -> Result<Vec<Untold>> {
    const LIST: &str = "SELECT submissions.id, teams.id AS team, problems.name AS problem, language, entry_point,
        submitted_ms, submissions.round, told_round, judged_at, verdict, score, out_of,
        CASE WHEN $2 THEN judgement END AS judgement
        FROM submissions JOIN teams ON teams.course = submissions.course AND teams.account = submissions.account
        JOIN problems ON key = problem LEFT JOIN results ON submission = submissions.id AND results.round = submissions.round
        WHERE submissions.id IN (
            SELECT id FROM submissions WHERE course = $1 AND told_round < round AND (told_round = $3 OR status = 'done'))
        ORDER BY submissions.id";
    on!(database, pool => rows!(pool, LIST, course, with_judgements, UNTOLD))
}

/// Those that count and lack their verdict, with those that are being rejudged.
pub async fn count_waiting(database: &Database, course: CourseId) -> Result<i64> {
    const COUNT: &str = "SELECT count(*) FROM submissions WHERE course = $1 AND told_round < round";
    Ok(on!(database, pool => value!(pool, COUNT, course))?.unwrap_or(0))
}

/// The oldest of those that wait or run, with practice.
pub async fn queue(database: &Database, course: CourseId, limit: i64) -> Result<Vec<SubmissionId>> {
    const LIST: &str = "SELECT id FROM submissions WHERE status IN ('queued', 'running') AND +course = $1 ORDER BY round, +id LIMIT $2";
    on!(database, pool => values!(pool, LIST, course, limit))
}

pub async fn previewed(database: &Database, id: RejudgingId) -> Result<Vec<Previewed>> {
    const LIST: &str = "SELECT submission, verdict, score, out_of, judgement FROM previews WHERE rejudging = $1";
    on!(database, pool => rows!(pool, LIST, id))
}

/// Every account of the site.
pub async fn holders(database: &Database, organiser: &Member) -> Result<Vec<Holder>> {
    let list = AssertSqlSafe(format!(
        "SELECT id, login, name, id IN (SELECT account FROM memberships WHERE course = $1 AND NOT is_removed) AS is_here,
         id IN (SELECT account FROM memberships WHERE NOT is_removed AND course IN ({TAUGHT})) AS is_known FROM accounts"
    ));
    on!(database, pool => rows!(pool, list, organiser.course.id, organiser.id()))
}

pub async fn team_accounts(database: &Database, organiser: &Member) -> Result<Vec<TeamAccount>> {
    let list = AssertSqlSafe(format!(
        "SELECT teams.id, account, login, password_hash IS NOT NULL AS has_password, slip,
         home IN (SELECT id FROM courses WHERE is_contest) AND NOT EXISTS (
             SELECT 1 FROM memberships AS other WHERE other.account = teams.account AND NOT other.is_removed
             AND (other.role <> 'student' OR other.course NOT IN ({TAUGHT}))) AS is_in_charge
         FROM teams JOIN accounts ON accounts.id = account WHERE course = $1 ORDER BY length(teams.id), teams.id"
    ));
    on!(database, pool => rows!(pool, list, organiser.course.id, organiser.id()))
}

/// Each account is signed out. `hashes` has its new password's.
pub async fn set_passwords(
    database: &Database,
    hashes: &[(AccountId, String)],
    slip: Option<&str>,
    event: &NewEvent,
) -> Result<()> {
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        transaction.log(database, event).await?;
        for (account, hash) in hashes {
            change!(&mut *transaction, "UPDATE accounts SET password_hash = $2 WHERE id = $1", account, hash)?;
            change!(&mut *transaction, "UPDATE teams SET slip = $2 WHERE account = $1", account, slip)?;
            change!(&mut *transaction, "DELETE FROM tokens WHERE account = $1", account)?;
        }
        transaction.commit().await
    })
}
