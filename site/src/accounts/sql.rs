//! The queries on accounts.

use super::{
    model::{Account, Purpose, Work},
    tokens::{self, NewToken, Origin},
};
use crate::{
    database::{Database, on},
    ids::AccountId,
    policy::Role,
};
use assize_classroom::Entrant;
use sqlx::{AssertSqlSafe, Result};

const WORK: &str = "SELECT (SELECT count(*) FROM submissions WHERE account = $1) AS submissions,
    (SELECT count(*) FROM generations WHERE account = $1) AS generations";

pub enum Removed {
    Done,
    HasMoreWork,
    /// A job is for it, or for its work.
    IsBusy,
}

/// Leaves out the logins that are taken. Each new account comes with an invitation.
pub async fn add(
    database: &Database,
    people: &[Entrant],
    role: Role,
    origin: Origin<'_>,
) -> Result<Vec<(Account, String)>> {
    const ADD: &str = "INSERT INTO accounts (login, name, role, sort_name) VALUES ($1, $2, $3, $4)
        ON CONFLICT (login) DO NOTHING RETURNING *";
    let mut added = Vec::new();
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        for Entrant { login, name } in people {
            let sort_name = deunicode::deunicode(name).to_lowercase();
            let add = sqlx::query_as::<_, Account>(ADD).bind(login).bind(name).bind(role).bind(sort_name);
            let Some(account) = add.fetch_optional(&mut *transaction).await? else { continue };
            let token = NewToken::new(database, account.id, Purpose::Invitation, origin);
            tokens::insertion!(token).execute(&mut *transaction).await?;
            added.push((account, token.secret));
        }
        transaction.commit().await?;
    });
    Ok(added)
}

pub async fn work(database: &Database, id: AccountId) -> Result<Work> {
    on!(database, pool => sqlx::query_as(WORK).bind(id).fetch_one(pool).await)
}

/// Nothing changes unless it is done.
pub async fn remove(database: &Database, id: AccountId, most_work: i64) -> Result<Removed> {
    // A change of a unique column locks the row, so that nothing is handed in between the count and the removal.
    const HOLD: &str = "UPDATE accounts SET login = 'REMOVED ' || login WHERE id = $1";
    const IS_BUSY: &str = "SELECT EXISTS (SELECT 1 FROM submissions LEFT JOIN hunts ON submission = id
            WHERE account = $1 AND (status <> 'done' OR submission IS NOT NULL AND outcome IS NULL))
        OR EXISTS (SELECT 1 FROM generations WHERE starter = $1 OR account = $1 AND starter IS NOT NULL)";
    let of_submissions = ["hunts", "rejudged", "results", "submission_files"]
        .map(|table| format!("{table} WHERE submission IN (SELECT id FROM submissions WHERE account = $1)"));
    let of_account = ["submissions", "generations", "tokens"].map(|table| format!("{table} WHERE account = $1"));
    let rows =
        [&of_submissions[..], &of_account, &["tokens WHERE issuer = $1".into(), "accounts WHERE id = $1".into()]]
            .concat();
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        sqlx::query(HOLD).bind(id).execute(&mut *transaction).await?;
        let work: Work = sqlx::query_as(WORK).bind(id).fetch_one(&mut *transaction).await?;
        if work.submissions + work.generations > most_work {
            return Ok(Removed::HasMoreWork);
        }
        if sqlx::query_scalar(IS_BUSY).bind(id).fetch_one(&mut *transaction).await? {
            return Ok(Removed::IsBusy);
        }
        for rows in rows {
            let delete = sqlx::query(AssertSqlSafe(format!("DELETE FROM {rows}"))).bind(id);
            match delete.execute(&mut *transaction).await {
                Err(sqlx::Error::Database(cause)) if cause.is_foreign_key_violation() => return Ok(Removed::IsBusy),
                other => other?,
            };
        }
        transaction.commit().await.map(|()| Removed::Done)
    })
}

pub async fn find(database: &Database, id: AccountId) -> Result<Option<Account>> {
    const FIND: &str = "SELECT * FROM accounts WHERE id = $1";
    on!(database, pool => sqlx::query_as(FIND).bind(id).fetch_optional(pool).await)
}

pub async fn find_by_login(database: &Database, login: &str) -> Result<Option<Account>> {
    const FIND: &str = "SELECT * FROM accounts WHERE login = $1";
    on!(database, pool => sqlx::query_as(FIND).bind(login).fetch_optional(pool).await)
}

/// By name. Without a role, everyone.
pub async fn list(database: &Database, role: Option<Role>, offset: i64, limit: i64) -> Result<Vec<Account>> {
    const LIST: &str = "SELECT * FROM accounts WHERE role = $1 OR $1 IS NULL ORDER BY sort_name, id LIMIT $2 OFFSET $3";
    on!(database, pool => sqlx::query_as(LIST).bind(role).bind(limit).bind(offset).fetch_all(pool).await)
}

pub async fn without_password(database: &Database, but: AccountId) -> Result<Vec<AccountId>> {
    const LIST: &str = "SELECT id FROM accounts WHERE password_hash IS NULL AND id <> $1 ORDER BY id";
    on!(database, pool => sqlx::query_scalar(LIST).bind(but).fetch_all(pool).await)
}
