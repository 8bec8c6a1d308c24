//! Sessions, passwords and invitations: how someone shows who they are.

use super::{
    Accounts,
    model::{Account, Caller, Credentials, NewPassword, Purpose, Token},
    sql,
    tokens::{self, Held},
};
use crate::{
    ids::AccountId,
    policy::{Actor, Role},
    refusal::{Reason, Refusal, Reply},
};
use assize_judge::Digest;
use std::net::IpAddr;

impl Accounts {
    /// The holder of a session or of an API token.
    pub async fn caller(&self, secret: String) -> Reply<Caller> {
        let unknown = "That token is unknown or has expired. Your account page makes a new one.";
        let held = tokens::holder(&self.database, &secret).await?;
        let tokens::Held { account, issuer } = held.ok_or_else(|| Refusal::new(Reason::Stranger, unknown))?;
        Ok(self.caller_of(account, issuer, secret))
    }

    pub(super) fn caller_of(&self, account: Account, issuer: Option<AccountId>, secret: String) -> Caller {
        let lender = issuer.filter(|issuer| ![account.id, self.first_teacher.id].contains(issuer));
        let actor = Actor {
            id: account.id,
            teaches: account.role == Role::Teacher,
            is_of_contest: account.is_of_contest,
            is_administrator: account.id == self.first_teacher.id && lender.is_none(),
            lender,
        };
        Caller { account, actor, secret }
    }

    /// Whoever starts the server acts as the first teacher.
    pub fn operator(&self) -> Caller {
        self.caller_of(self.first_teacher.clone(), None, crate::texts::new_secret())
    }

    /// As [`Self::caller`], where the administrator's token serves too.
    pub async fn caller_or_administrator(&self, secret: String) -> Reply<Caller> {
        // Digests are compared in constant time.
        if self.administrator == Some(Digest::of_bytes(secret.as_bytes())) {
            return Ok(self.caller_of(self.first_teacher.clone(), None, secret));
        }
        self.caller(secret).await
    }

    /// Whether the password or the token that they have shown would still let them in.
    pub async fn still_knows(&self, caller: &Caller) -> Reply<bool> {
        if !caller.secret.is_empty() {
            return Ok(self.caller_or_administrator(caller.secret.clone()).await.is_ok());
        }
        let account = sql::find_by_login(&self.database, &caller.account.login).await?;
        Ok(account.is_some_and(|it| it.id == caller.account.id && it.password_hash == caller.account.password_hash))
    }

    /// `None` if the login or the password is wrong.
    pub(super) async fn authenticate(&self, credentials: Credentials, client: IpAddr) -> Reply<Option<Account>> {
        let login = credentials.plain_login();
        self.passwords.tries_of_login.count(&(Digest::of_bytes(login.as_bytes()), client))?;
        self.passwords.tries_of_address.count(&client)?;
        let account = sql::find_by_login(&self.database, &login).await?;
        let hash = account.as_ref().and_then(|account| account.password_hash.as_deref());
        let is_right = self.passwords.is_right(credentials.password, hash).await?;
        Ok(account.filter(|_| is_right))
    }

    /// For a caller who has made sure whose the account is.
    pub async fn start_session(&self, account: AccountId) -> Reply<Token> {
        Ok(Token { token: tokens::issue(&self.database, account, Purpose::Session, tokens::Origin::default()).await? })
    }

    pub async fn sign_in(&self, credentials: Credentials, client: IpAddr) -> Reply<Token> {
        match self.authenticate(credentials, client).await? {
            Some(account) => self.start_session(account.id).await,
            None => Err(Refusal::new(Reason::Stranger, "The login or the password is wrong.")),
        }
    }

    pub async fn sign_out(&self, caller: &Caller) -> Reply<()> {
        Ok(tokens::revoke(&self.database, &caller.secret).await?)
    }

    /// The account that an invitation is for.
    pub async fn invited(&self, secret: &str) -> Reply<Account> {
        let gone = "This link has been used, or has expired. Sign in, or ask your teacher for a new one.";
        let held = tokens::invited(&self.database, secret).await?;
        let Held { account, issuer } = held.ok_or_else(|| Refusal::new(Reason::NotFound, gone))?;
        if let Some(issuer) = issuer.filter(|issuer| *issuer != self.first_teacher.id)
            && tokens::reaches_too_far(&self.database, account.id, issuer).await?
        {
            let why =
                "This account is now in another teacher's course too. Ask the site's administrator for a new link.";
            return Err(Refusal::new(Reason::NotFound, why));
        }
        Ok(account)
    }

    pub async fn take_up_invitation(&self, secret: &str, new: NewPassword, client: IpAddr) -> Reply<Token> {
        self.passwords.tries_of_address.count(&client)?;
        let account = self.invited(secret).await?;
        self.set_password(account.id, new, secret).await
    }

    pub async fn change_password(&self, caller: &Caller, new: NewPassword, client: IpAddr) -> Reply<Token> {
        let credentials = Credentials { login: caller.account.login.clone(), password: new.current.clone() };
        match self.authenticate(credentials, client).await? {
            Some(account) => self.set_password(account.id, new, &caller.secret).await,
            None => Err(Refusal::new(Reason::Forbidden, "The current password is wrong.")),
        }
    }

    pub async fn hash_of(&self, new: NewPassword) -> Reply<String> {
        if new.again.is_some_and(|again| again != new.password) {
            return Err(Refusal::invalid("The two new passwords differ. Type them again."));
        }
        self.passwords.hash(new.password).await
    }

    /// `proof` is the secret that allows it.
    async fn set_password(&self, account: AccountId, new: NewPassword, proof: &str) -> Reply<Token> {
        let hash = self.hash_of(new).await?;
        if !tokens::set_password(&self.database, account, &hash, proof).await? {
            return Err(Refusal::new(Reason::Conflict, "The password was changed meanwhile. Sign in again."));
        }
        self.start_session(account).await
    }
}
