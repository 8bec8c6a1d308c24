//! The queries on accounts.

use super::model::{Account, Work};
use crate::{
    database::Database,
    events::{NewEvent, sql::Log},
    ids::AccountId,
};
use sqlx::{AssertSqlSafe, Result};

/// The columns of an [`Account`].
pub const ACCOUNT: &str = "accounts.*, CASE WHEN EXISTS (
        SELECT 1 FROM memberships WHERE account = accounts.id AND role = 'teacher' AND NOT is_removed
    ) THEN 'teacher' ELSE 'student' END AS role, home IN (SELECT id FROM courses WHERE is_contest) AS is_of_contest";
/// Gives no row if the login is taken.
pub const ADD: &str = "INSERT INTO accounts (login, name, sort_name, home, is_self_made, password_hash)
    VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (login) DO NOTHING RETURNING id";
const WORK: &str = "SELECT (SELECT count(*) FROM submissions WHERE account = $1) AS submissions,
    (SELECT count(*) FROM generations WHERE account = $1) AS generations";

pub enum Removed {
    Done,
    HasMoreWork,
    /// A job is for it, or for its work.
    IsBusy,
}

/// Unless it is there.
pub async fn add_first_teacher(database: &Database, login: &str) -> Result<()> {
    const ADD: &str = "INSERT INTO accounts (login, name, sort_name) SELECT $1, 'Teacher', 'teacher'
        WHERE NOT EXISTS (SELECT 1 FROM accounts WHERE login = $1) ON CONFLICT DO NOTHING";
    const ENROL: &str = "INSERT INTO memberships (course, account, role, name, sort_name)
        SELECT home, id, 'teacher', name, sort_name FROM accounts WHERE login = $1 ON CONFLICT DO NOTHING";
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        change!(&mut *transaction, ADD, login)?;
        change!(&mut *transaction, ENROL, login)?;
        transaction.commit().await
    })
}

pub async fn work(database: &Database, id: AccountId) -> Result<Work> {
    on!(database, pool => sqlx::query_as(WORK).bind(id).fetch_one(pool).await)
}

/// Nothing changes unless it is done.
pub async fn remove(database: &Database, id: AccountId, most_work: i64, event: &NewEvent) -> Result<Removed> {
    // A change of a unique column locks the row, so that nothing is handed in between the count and the removal.
    const HOLD: &str = "UPDATE accounts SET login = 'REMOVED ' || login WHERE id = $1";
    const IS_BUSY: &str = "SELECT EXISTS (SELECT 1 FROM submissions LEFT JOIN hunts ON submission = id
            WHERE account = $1 AND (status <> 'done' OR submission IS NOT NULL AND outcome IS NULL))
        OR EXISTS (SELECT 1 FROM generations WHERE starter = $1 OR account = $1 AND starter IS NOT NULL)";
    let of_submissions = ["comments", "previews", "hunts", "rejudged", "results", "submission_files"]
        .map(|table| format!("{table} WHERE submission IN (SELECT id FROM submissions WHERE account = $1)"));
    let of_account = [
        "submissions",
        "generations",
        "tokens",
        "marks",
        "extensions",
        "deliveries",
        "identities",
        "teams",
        "memberships",
    ]
    .map(|table| format!("{table} WHERE account = $1"));
    let last = ["tokens WHERE issuer = $1", "accounts WHERE id = $1"].map(String::from);
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        change!(&mut *transaction, HOLD, id)?;
        let work: Work = sqlx::query_as(WORK).bind(id).fetch_one(&mut *transaction).await?;
        if work.submissions + work.generations > most_work {
            return Ok(Removed::HasMoreWork);
        }
        if value!(&mut *transaction, IS_BUSY, id)? == Some(true) {
            return Ok(Removed::IsBusy);
        }
        for rows in [&of_submissions[..], &of_account, &last].concat() {
            match change!(&mut *transaction, AssertSqlSafe(format!("DELETE FROM {rows}")), id) {
                Err(sqlx::Error::Database(cause)) if cause.is_foreign_key_violation() => return Ok(Removed::IsBusy),
                other => other?,
            };
        }
        transaction.log(database, event).await?;
        transaction.commit().await.map(|()| Removed::Done)
    })
}

pub async fn find_by_login(database: &Database, login: &str) -> Result<Option<Account>> {
    let find = AssertSqlSafe(format!("SELECT {ACCOUNT} FROM accounts WHERE login = $1"));
    on!(database, pool => row!(pool, find, login))
}
