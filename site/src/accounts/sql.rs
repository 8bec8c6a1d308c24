//! The queries on accounts and their secrets. A secret is stored only as its digest.

use super::model::{Account, Purpose};
use crate::{
    database::{Database, on},
    ids::AccountId,
    policy::Role,
};
use assize_judge::Digest;
use sqlx::Result;
use uuid::Uuid;

const ADD_TOKEN: &str = "INSERT INTO tokens (digest, account, purpose, expires_at) VALUES ($1, $2, $3, $4)";

fn digest(secret: &str) -> String {
    Digest::of_bytes(secret.as_bytes()).to_string()
}

/// 122 bits from the system's generator.
fn new_secret() -> String {
    Uuid::new_v4().simple().to_string()
}

/// Takes logins and names, and leaves out the logins that are taken. Each new account comes with an invitation.
pub async fn add(database: &Database, people: &[(String, String)], role: Role) -> Result<Vec<(Account, String)>> {
    const ADD: &str = "INSERT INTO accounts (login, name, role, sort_name) VALUES ($1, $2, $3, $4)
        ON CONFLICT (login) DO NOTHING RETURNING *";
    let purpose = Purpose::Invitation;
    let expires_at = database.clock.now() + purpose.seconds();
    let mut added = Vec::new();
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        for (login, name) in people {
            let sort_name = deunicode::deunicode(name).to_lowercase();
            let add = sqlx::query_as::<_, Account>(ADD).bind(login).bind(name).bind(role).bind(sort_name);
            let Some(account) = add.fetch_optional(&mut *transaction).await? else { continue };
            let secret = new_secret();
            let invite = sqlx::query(ADD_TOKEN).bind(digest(&secret)).bind(account.id).bind(purpose).bind(expires_at);
            invite.execute(&mut *transaction).await?;
            added.push((account, secret));
        }
        transaction.commit().await?;
    });
    Ok(added)
}

/// False, with nothing changed, for one who has handed anything in.
pub async fn remove(database: &Database, id: AccountId) -> Result<bool> {
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        sqlx::query("DELETE FROM tokens WHERE account = $1").bind(id).execute(&mut *transaction).await?;
        match sqlx::query("DELETE FROM accounts WHERE id = $1").bind(id).execute(&mut *transaction).await {
            Err(sqlx::Error::Database(cause)) if cause.is_foreign_key_violation() => Ok(false),
            Err(other) => Err(other),
            Ok(_) => transaction.commit().await.map(|()| true),
        }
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

/// Returns the secret. A new invitation or API token takes the place of the account's last.
pub async fn issue(database: &Database, account: AccountId, purpose: Purpose) -> Result<String> {
    const CLEAR: &str =
        "DELETE FROM tokens WHERE account = $1 AND (purpose = $2 AND purpose <> 'session' OR expires_at < $3)";
    let secret = new_secret();
    let now = database.clock.now();
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        sqlx::query(CLEAR).bind(account).bind(purpose).bind(now).execute(&mut *transaction).await?;
        let add = sqlx::query(ADD_TOKEN).bind(digest(&secret)).bind(account).bind(purpose);
        add.bind(now + purpose.seconds()).execute(&mut *transaction).await?;
        transaction.commit().await?;
    });
    Ok(secret)
}

/// The account of a session or of an API token.
pub async fn holder(database: &Database, secret: &str) -> Result<Option<Account>> {
    find_by_secret(database, secret, false).await
}

pub async fn invited(database: &Database, secret: &str) -> Result<Option<Account>> {
    find_by_secret(database, secret, true).await
}

async fn find_by_secret(database: &Database, secret: &str, is_invitation: bool) -> Result<Option<Account>> {
    const FIND: &str = "SELECT accounts.* FROM tokens JOIN accounts ON accounts.id = tokens.account
        WHERE digest = $1 AND (purpose = 'invitation') = $2 AND expires_at > $3";
    let now = database.clock.now();
    on!(database, pool => {
        sqlx::query_as(FIND).bind(digest(secret)).bind(is_invitation).bind(now).fetch_optional(pool).await
    })
}

pub async fn revoke(database: &Database, secret: &str) -> Result<()> {
    const REVOKE: &str = "DELETE FROM tokens WHERE digest = $1";
    on!(database, pool => sqlx::query(REVOKE).bind(digest(secret)).execute(pool).await.map(drop))
}

/// Ends all of the account's secrets. False, with nothing changed, unless `proof` was one of them.
pub async fn set_password(database: &Database, account: AccountId, hash: &str, proof: &str) -> Result<bool> {
    const END: &str = "DELETE FROM tokens WHERE account = $1 RETURNING digest";
    const SET: &str = "UPDATE accounts SET password_hash = $1 WHERE id = $2";
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        let ended: Vec<String> = sqlx::query_scalar(END).bind(account).fetch_all(&mut *transaction).await?;
        if !ended.contains(&digest(proof)) {
            return Ok(false);
        }
        sqlx::query(SET).bind(hash).bind(account).execute(&mut *transaction).await?;
        transaction.commit().await.map(|()| true)
    })
}
