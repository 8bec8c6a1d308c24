//! The links and tokens that a caller has made, and the operator's link.

use super::{
    Accounts, FIRST_TEACHER,
    model::{Account, Caller, Handout, Invited, Purpose, Token},
    sql,
    tokens::{self, Origin},
};
use crate::{
    forms::FormKey,
    policy::SiteAction,
    refusal::{Refusal, Reply},
    texts,
};
use assize_judge::Error;

impl Accounts {
    pub fn with_link(&self, account: Account, secret: &str) -> Invited {
        Invited { account, invitation: format!("{}/invitation/{secret}", self.address) }
    }

    /// It takes the place of the account's last.
    pub async fn with_new_link(&self, account: Account, origin: Origin<'_>) -> sqlx::Result<Invited> {
        let secret = tokens::issue(&self.database, account.id, Purpose::Invitation, origin).await?;
        Ok(self.with_link(account, &secret))
    }

    /// The links that a session has made and that still work, by name. With a form, only those that it made.
    pub async fn links(&self, caller: &Caller, form: Option<FormKey>) -> Reply<Vec<Invited>> {
        let made = tokens::made_by(&self.database, &caller.secret, Purpose::Invitation, form).await?;
        Ok(made.into_iter().map(|(account, secret)| self.with_link(account, &secret)).collect())
    }

    /// Whoever starts the server can change its database anyway, so no policy is asked.
    pub async fn invite_as_operator(&self, login: Option<&str>) -> anyhow::Result<Option<Invited>> {
        let account = match login {
            Some(login) => sql::find_by_login(&self.database, &login.to_lowercase()).await?.ok_or_else(|| {
                Error::Input(format!("there is no account `{login}`; the first is `{FIRST_TEACHER}`"))
            })?,
            None if self.first_teacher.password_hash.is_none() => self.first_teacher.clone(),
            None => return Ok(None),
        };
        Ok(Some(self.with_new_link(account, Origin::default()).await?))
    }

    /// For an account that no one teacher has a say over.
    pub async fn invite_anyone(&self, caller: &Caller, login: &str, handout: Option<Handout<'_>>) -> Reply<Invited> {
        caller.actor.require(SiteAction::ManageAnyAccount)?;
        let account = sql::find_by_login(&self.database, &texts::storable(login.trim()).to_lowercase()).await?;
        let account = account.ok_or_else(|| Refusal::not_found("account"))?;
        Ok(self.with_new_link(account, Origin::of(caller.actor, handout)).await?)
    }

    pub async fn make_own_token(&self, caller: &Caller, handout: Option<Handout<'_>>) -> Reply<Token> {
        let origin = Origin::of(caller.actor, handout);
        Ok(Token { token: tokens::issue(&self.database, caller.actor.id, Purpose::Api, origin).await? })
    }

    /// The API token that this session made with a form, if it still works.
    pub async fn token_of_form(&self, caller: &Caller, form: FormKey) -> Reply<Option<String>> {
        let mut made = tokens::made_by(&self.database, &caller.secret, Purpose::Api, Some(form)).await?;
        Ok(made.pop().map(|(_, secret)| secret))
    }

    pub async fn has_token(&self, caller: &Caller) -> Reply<bool> {
        Ok(tokens::exists(&self.database, caller.account.id, Purpose::Api).await?)
    }
}
