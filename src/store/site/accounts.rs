//! Accounts, and the secrets that stand for them.

use super::{Database, now};
use assize_judge::Digest;
use serde::{Deserialize, Serialize};
use sqlx::Result;
use utoipa::ToSchema;
use uuid::Uuid;

const DAY: i64 = 24 * 3600;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[default]
    Student,
    Teacher,
}

impl From<String> for Role {
    fn from(name: String) -> Self {
        if name == "teacher" { Self::Teacher } else { Self::Student }
    }
}

#[derive(Clone, Serialize, ToSchema, sqlx::FromRow)]
pub struct Account {
    pub id: i64,
    pub login: String,
    pub name: String,
    #[sqlx(try_from = "String")]
    pub role: Role,
    #[serde(skip)]
    pub password_hash: Option<String>,
}

impl Account {
    pub fn is_teacher(&self) -> bool {
        self.role == Role::Teacher
    }
}

#[derive(Clone, Copy)]
pub enum Purpose {
    Session,
    Api,
    /// Sets a password, once.
    Invitation,
}

impl Purpose {
    fn name(self) -> &'static str {
        match self {
            Self::Session => "session",
            Self::Api => "api",
            Self::Invitation => "invitation",
        }
    }

    pub fn seconds(self) -> i64 {
        match self {
            Self::Session => 14 * DAY,
            Self::Api => 365 * DAY,
            Self::Invitation => 30 * DAY,
        }
    }
}

fn digest(secret: &str) -> String {
    Digest::of_bytes(secret.as_bytes()).to_string()
}

impl Database {
    /// Takes logins and names, and leaves out the logins that are taken. Each new account comes with an invitation.
    pub async fn add_accounts(&self, people: &[(String, String)], role: Role) -> Result<Vec<(Account, String)>> {
        const ADD: &str = "INSERT INTO accounts (login, name, role, sort_name) VALUES ($1, $2, $3, $4) ON CONFLICT (login) DO NOTHING RETURNING *";
        let (role, mut added) = (if role == Role::Teacher { "teacher" } else { "student" }, Vec::new());
        on!(self, pool => {
            let mut transaction = pool.begin().await?;
            for (login, name) in people {
                let account = sqlx::query_as::<_, Account>(ADD).bind(login).bind(name).bind(role)
                    .bind(deunicode::deunicode(name).to_lowercase());
                let Some(account) = account.fetch_optional(&mut *transaction).await? else { continue };
                let (secret, purpose) = (new_secret(), Purpose::Invitation);
                let token = sqlx::query(ADD_TOKEN).bind(digest(&secret)).bind(account.id).bind(purpose.name());
                token.bind(now() + purpose.seconds()).execute(&mut *transaction).await?;
                added.push((account, secret));
            }
            transaction.commit().await?;
        });
        Ok(added)
    }

    /// False, with nothing changed, for one who has handed anything in.
    pub async fn remove_account(&self, id: i64) -> Result<bool> {
        on!(self, pool => {
            let mut transaction = pool.begin().await?;
            sqlx::query("DELETE FROM tokens WHERE account = $1").bind(id).execute(&mut *transaction).await?;
            match sqlx::query("DELETE FROM accounts WHERE id = $1").bind(id).execute(&mut *transaction).await {
                Err(sqlx::Error::Database(cause)) if cause.is_foreign_key_violation() => Ok(false),
                Err(other) => Err(other),
                Ok(_) => transaction.commit().await.map(|()| true),
            }
        })
    }

    pub async fn account(&self, id: i64) -> Result<Option<Account>> {
        on!(self, pool => sqlx::query_as("SELECT * FROM accounts WHERE id = $1").bind(id).fetch_optional(pool).await)
    }

    pub async fn account_called(&self, login: &str) -> Result<Option<Account>> {
        on!(self, pool => sqlx::query_as("SELECT * FROM accounts WHERE login = $1").bind(login)
            .fetch_optional(pool).await)
    }

    /// By name.
    pub async fn accounts(&self, only_students: bool, offset: i64, limit: i64) -> Result<Vec<Account>> {
        const LIST: &str =
            "SELECT * FROM accounts WHERE role = 'student' OR NOT $1 ORDER BY sort_name, id LIMIT $2 OFFSET $3";
        on!(self, pool => sqlx::query_as(LIST).bind(only_students).bind(limit).bind(offset).fetch_all(pool).await)
    }

    /// Returns the secret. A new invitation or API token takes the place of the account's last.
    pub async fn issue(&self, account: i64, purpose: Purpose) -> Result<String> {
        const CLEAR: &str =
            "DELETE FROM tokens WHERE account = $1 AND (purpose = $2 AND purpose <> 'session' OR expires_at < $3)";
        let secret = new_secret();
        on!(self, pool => {
            let mut transaction = pool.begin().await?;
            sqlx::query(CLEAR).bind(account).bind(purpose.name()).bind(now()).execute(&mut *transaction).await?;
            let token = sqlx::query(ADD_TOKEN).bind(digest(&secret)).bind(account).bind(purpose.name());
            token.bind(now() + purpose.seconds()).execute(&mut *transaction).await?;
            transaction.commit().await?;
        });
        Ok(secret)
    }

    /// The account of a secret: of an invitation, or else of a session or an API token.
    pub async fn holder(&self, secret: &str, is_invitation: bool) -> Result<Option<Account>> {
        const FIND: &str = "SELECT accounts.* FROM tokens JOIN accounts ON accounts.id = tokens.account
            WHERE digest = $1 AND (purpose = 'invitation') = $2 AND expires_at > $3";
        on!(self, pool => sqlx::query_as(FIND).bind(digest(secret)).bind(is_invitation).bind(now())
            .fetch_optional(pool).await)
    }

    pub async fn revoke(&self, secret: &str) -> Result<()> {
        on!(self, pool => sqlx::query("DELETE FROM tokens WHERE digest = $1").bind(digest(secret))
            .execute(pool).await.map(drop))
    }

    /// Ends all of the account's secrets. False, with nothing changed, unless `proof` was one of them.
    pub async fn set_password(&self, account: i64, hash: &str, proof: &str) -> Result<bool> {
        on!(self, pool => {
            let mut transaction = pool.begin().await?;
            let ended = sqlx::query_scalar::<_, String>("DELETE FROM tokens WHERE account = $1 RETURNING digest")
                .bind(account);
            if !ended.fetch_all(&mut *transaction).await?.contains(&digest(proof)) {
                return Ok(false);
            }
            let set = sqlx::query("UPDATE accounts SET password_hash = $1 WHERE id = $2").bind(hash).bind(account);
            set.execute(&mut *transaction).await?;
            transaction.commit().await.map(|()| true)
        })
    }
}

const ADD_TOKEN: &str = "INSERT INTO tokens (digest, account, purpose, expires_at) VALUES ($1, $2, $3, $4)";

/// 122 bits from the system's generator.
fn new_secret() -> String {
    Uuid::new_v4().simple().to_string()
}
