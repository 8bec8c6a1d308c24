//! Hashing passwords, and the limits on guessing them.

use crate::{
    clock::Clock,
    limits::Limit,
    refusal::{Refusal, Reply, blocking},
};
use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use assize_judge::Digest;
use std::{net::IpAddr, sync::Arc};
use tokio::sync::Semaphore;

const LEAST_LETTERS: usize = 10;
const MOST_LETTERS: usize = 1000;
const TRIES_OF_A_LOGIN: u32 = 10;
/// A whole hall may share one address.
const TRIES_OF_AN_ADDRESS: u32 = 1200;
/// A hash takes a core and 19 MiB.
const HASHES_AT_ONCE: usize = 2;

pub struct Passwords {
    /// With the address, or anyone could lock a classmate out.
    pub tries_of_login: Limit<(Digest, IpAddr)>,
    pub tries_of_address: Limit<IpAddr>,
    turns: Arc<Semaphore>,
}

/// `what` starts a sentence.
pub fn check_length(what: &str, password: &str) -> Reply<()> {
    if !(LEAST_LETTERS..=MOST_LETTERS).contains(&password.chars().count()) {
        return Err(Refusal::invalid(format!("{what} needs from {LEAST_LETTERS} to {MOST_LETTERS} characters.")));
    }
    Ok(())
}

impl Passwords {
    pub fn new(clock: &Clock) -> Self {
        Self {
            tries_of_login: Limit::per_minute(TRIES_OF_A_LOGIN, "tries of a password", clock),
            tries_of_address: Limit::per_minute(TRIES_OF_AN_ADDRESS, "sign-ins from one address", clock),
            turns: Semaphore::new(HASHES_AT_ONCE).into(),
        }
    }

    async fn in_turn<T: Send + 'static>(&self, work: impl FnOnce(Argon2) -> Reply<T> + Send + 'static) -> Reply<T> {
        let turn = self.turns.clone().acquire_owned().await?;
        blocking(move || {
            let _turn = turn;
            work(Argon2::default())
        })
        .await
    }

    pub async fn hash(&self, password: String) -> Reply<String> {
        check_length("A password", &password)?;
        self.in_turn(move |argon2| Ok(argon2.hash_password(password.as_bytes())?.to_string())).await
    }

    /// It takes as long without a hash, so that the time does not tell which logins exist.
    pub async fn is_right(&self, password: String, hash: Option<&str>) -> Reply<bool> {
        let hash = hash.and_then(|hash| PasswordHash::new(hash).ok());
        let check = move |argon2: Argon2| match hash {
            Some(hash) => Ok(argon2.verify_password(password.as_bytes(), &hash).is_ok()),
            None => Ok(argon2.hash_password(password.as_bytes()).map(|_| false)?),
        };
        self.in_turn(check).await
    }
}
