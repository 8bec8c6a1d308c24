//! Accounts: signing in to one's own, and managing those of others.

mod enrolling;
mod managing;
pub mod model;
mod passwords;
mod signing_in;
pub mod sql;
mod tokens;

use crate::{database::Database, policy::Role};
use anyhow::{Context, Result};
use assize_classroom::Entrant;
use assize_judge::Digest;
use model::Account;
use passwords::Passwords;

const FIRST_TEACHER: &str = "teacher";

pub struct Accounts {
    database: Database,
    passwords: Passwords,
    /// Where users find the site.
    address: String,
    /// As it was when the site started.
    first_teacher: Account,
    /// Of the token that acts as the first teacher.
    administrator: Option<Digest>,
}

impl Accounts {
    pub async fn open(database: Database, address: String, administrator_token: Option<String>) -> Result<Self> {
        let teacher = Entrant { login: FIRST_TEACHER.into(), name: "Teacher".into() };
        sql::add(&database, &[teacher], Role::Teacher, tokens::Origin::default()).await?;
        let first_teacher = sql::find_by_login(&database, FIRST_TEACHER).await?;
        let token = administrator_token.as_deref().map(str::trim).filter(|token| !token.is_empty());
        Ok(Self {
            passwords: Passwords::new(&database.clock),
            first_teacher: first_teacher.context("the first account was not stored")?,
            administrator: token.map(|token| Digest::of_bytes(token.as_bytes())),
            database,
            address,
        })
    }
}
