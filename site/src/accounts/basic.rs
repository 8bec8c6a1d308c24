//! A login and a password that come with every request, as the Contest API has it. Hashing each would take a core.

use super::{
    Accounts,
    model::{Caller, Credentials},
    sql,
};
use crate::refusal::{Reason, Refusal, Reply};
use assize_judge::Digest;
use moka::sync::Cache;
use std::{net::IpAddr, time::Duration};

const KEPT: u64 = 20_000;
const REMEMBERED_FOR: Duration = Duration::from_secs(3600);
/// The time in which the limit on tries allows one more.
const BARRED_FOR: Duration = Duration::from_secs(6);

pub struct Remembered {
    /// The stored hash that a login and a password have matched. The key is salted, and has the address too.
    matches: Cache<Digest, String>,
    /// Logins that an address tries too often. What is remembered would let it go on guessing.
    barred: Cache<Digest, ()>,
    salt: String,
}

impl Default for Remembered {
    fn default() -> Self {
        Self {
            matches: Cache::builder().max_capacity(KEPT).time_to_live(REMEMBERED_FOR).build(),
            barred: Cache::builder().max_capacity(KEPT).time_to_live(BARRED_FOR).build(),
            salt: crate::texts::new_secret(),
        }
    }
}

impl Accounts {
    pub async fn caller_by_password(&self, credentials: Credentials, client: IpAddr) -> Reply<Caller> {
        let Remembered { matches, barred, salt } = &self.remembered;
        let login = credentials.plain_login();
        let trier = Digest::of(&(&login, client));
        let key = Digest::of(&(salt, trier, &credentials.password));
        if let Some(hash) = matches.get(&key).filter(|_| !barred.contains_key(&trier))
            && let Some(account) = sql::find_by_login(&self.database, &login).await?
            && account.password_hash == Some(hash)
        {
            return Ok(self.caller_of(account, None, String::new()));
        }
        let checked = self.authenticate(credentials, client).await.inspect_err(|refusal| {
            if refusal.reason == Reason::TooOften {
                barred.insert(trier, ());
            }
        });
        let account = checked?.ok_or_else(|| Refusal::new(Reason::Stranger, "The login or the password is wrong."))?;
        matches.insert(key, account.password_hash.clone().unwrap_or_default());
        Ok(self.caller_of(account, None, String::new()))
    }
}
