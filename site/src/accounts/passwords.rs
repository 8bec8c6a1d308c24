//! Hashing passwords, and the limits on guessing them.

use crate::{
    clock::Clock,
    limits::Limit,
    refusal::{Refusal, Reply, blocking},
};
use argon2::{
    Algorithm, Argon2, Block, Params, Version,
    password_hash::phc::{Output, PasswordHash, Salt},
};
use assize_judge::Digest;
use std::{
    net::IpAddr,
    sync::{Arc, Mutex, PoisonError},
};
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
    /// That of earlier hashes. glibc does not get it back otherwise, and a hall that signs in would leave 600 MiB.
    spare_memory: Arc<Mutex<Vec<Vec<Block>>>>,
}

/// `what` starts a sentence.
pub fn check_length(what: &str, password: &str) -> Reply<()> {
    if !(LEAST_LETTERS..=MOST_LETTERS).contains(&password.chars().count()) {
        return Err(Refusal::invalid(format!("{what} needs from {LEAST_LETTERS} to {MOST_LETTERS} characters.")));
    }
    Ok(())
}

/// With the salt and the costs of an earlier one, or else with a new salt.
fn hash_like(earlier: Option<&PasswordHash>, password: &str, memory: &mut Vec<Block>) -> Reply<PasswordHash> {
    let params = earlier.map(Params::try_from).transpose()?.unwrap_or_default();
    let salt = earlier.and_then(|hash| hash.salt).unwrap_or_else(Salt::generate);
    let mut output = [0; Params::DEFAULT_OUTPUT_LEN];
    memory.resize(params.block_count(), Block::default());
    let argon2 = Argon2::new(Algorithm::Argon2id, Version::V0x13, params);
    argon2.hash_password_into_with_memory(password.as_bytes(), &salt, &mut output, memory)?;
    Ok(PasswordHash {
        algorithm: Algorithm::Argon2id.ident(),
        version: Some(Version::V0x13.into()),
        params: argon2.params().try_into()?,
        salt: Some(salt),
        hash: Some(Output::new(&output)?),
    })
}

impl Passwords {
    pub fn new(clock: &Clock) -> Self {
        Self {
            tries_of_login: Limit::per_minute(TRIES_OF_A_LOGIN, "tries of a password", clock),
            tries_of_address: Limit::per_minute(TRIES_OF_AN_ADDRESS, "sign-ins from one address", clock),
            turns: Semaphore::new(HASHES_AT_ONCE).into(),
            spare_memory: Arc::default(),
        }
    }

    async fn hash_in_turn(&self, earlier: Option<PasswordHash>, password: String) -> Reply<PasswordHash> {
        let turn = self.turns.clone().acquire_owned().await?;
        let spare_memory = self.spare_memory.clone();
        blocking(move || {
            let _turn = turn;
            let spares = || spare_memory.lock().unwrap_or_else(PoisonError::into_inner);
            let mut memory = spares().pop().unwrap_or_default();
            let hash = hash_like(earlier.as_ref(), &password, &mut memory);
            spares().push(memory);
            hash
        })
        .await
    }

    pub async fn hash(&self, password: String) -> Reply<String> {
        check_length("A password", &password)?;
        Ok(self.hash_in_turn(None, password).await?.to_string())
    }

    /// It takes as long without a hash, so that the time does not tell which logins exist.
    pub async fn is_right(&self, password: String, hash: Option<&str>) -> Reply<bool> {
        let stored = hash.and_then(|hash| PasswordHash::new(hash).ok());
        let made = self.hash_in_turn(stored.clone(), password).await?;
        // Outputs are compared in constant time.
        Ok(stored.is_some_and(|stored| stored.hash == made.hash))
    }
}

#[tokio::test]
async fn a_hash_is_the_one_that_the_library_makes_by_itself() {
    use argon2::{PasswordHasher, PasswordVerifier};
    let passwords = Passwords::new(&Clock::default());
    let theirs = Argon2::default().hash_password(b"correct horse").unwrap().to_string();
    for (password, hash, is_right) in
        [("correct horse", Some(&*theirs), true), ("wrong horse", Some(&theirs), false), ("correct horse", None, false)]
    {
        assert_eq!(passwords.is_right(password.into(), hash).await.unwrap(), is_right);
    }
    let ours = passwords.hash("correct horse".into()).await.unwrap();
    assert_eq!(Argon2::default().verify_password(b"correct horse", &*ours), Ok(()));
}
