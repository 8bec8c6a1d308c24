//! Accounts: signing in to one, and the secrets that stand for it. A course's say over them is in `members`.

mod basic;
pub mod model;
mod own;
mod passwords;
mod signing_in;
pub mod sql;
pub mod tokens;

pub use passwords::check_length;

use crate::database::Database;
use anyhow::{Context, Result};
use assize_judge::Digest;
use model::Account;
use passwords::Passwords;

pub const FIRST_TEACHER: &str = "teacher";

pub struct Accounts {
    database: Database,
    passwords: Passwords,
    remembered: basic::Remembered,
    /// Where users find the site.
    address: String,
    /// The administrator, as they were when the site started.
    pub first_teacher: Account,
    /// Of the token that acts as the first teacher.
    administrator: Option<Digest>,
}

impl Accounts {
    pub async fn open(database: Database, address: String, administrator_token: Option<String>) -> Result<Self> {
        sql::add_first_teacher(&database, FIRST_TEACHER).await?;
        let first_teacher = sql::find_by_login(&database, FIRST_TEACHER).await?;
        let token = administrator_token.as_deref().map(str::trim).filter(|token| !token.is_empty());
        Ok(Self {
            passwords: Passwords::new(&database.clock),
            remembered: Default::default(),
            first_teacher: first_teacher.context("the first account was not stored")?,
            administrator: token.map(|token| Digest::of_bytes(token.as_bytes())),
            database,
            address,
        })
    }
}
