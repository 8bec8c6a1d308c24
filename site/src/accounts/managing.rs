//! Listing and removing accounts, and giving out their links and tokens.

use super::{
    Accounts, FIRST_TEACHER,
    model::{Account, Caller, Handout, Invited, Purpose, Token, Work},
    sql::{self, Removed},
    tokens::{self, Origin},
};
use crate::{
    forms::FormKey,
    ids::AccountId,
    paging::{Page, Paging},
    policy::{Action, Actor},
    refusal::{Reason, Refusal, Reply},
};
use assize_judge::Error;

impl Accounts {
    async fn find(&self, id: AccountId) -> Reply<Account> {
        sql::find(&self.database, id).await?.ok_or_else(|| Refusal::not_found("account"))
    }

    pub(super) fn with_link(&self, account: Account, secret: &str) -> Invited {
        Invited { account, invitation: format!("{}/invitation/{secret}", self.address) }
    }

    async fn with_new_link(&self, account: Account, origin: Origin<'_>) -> sqlx::Result<Invited> {
        let secret = tokens::issue(&self.database, account.id, Purpose::Invitation, origin).await?;
        Ok(self.with_link(account, &secret))
    }

    pub async fn show(&self, actor: Actor, id: AccountId) -> Reply<Account> {
        actor.require(Action::ManageAccounts)?;
        self.find(id).await
    }

    pub async fn list(&self, actor: Actor, paging: Paging) -> Reply<Page<Account>> {
        actor.require(Action::ManageAccounts)?;
        let accounts = sql::list(&self.database, None, paging.offset(), paging.to_fetch()).await?;
        Ok(paging.by_offset(accounts))
    }

    /// The accounts that the actor cannot remove.
    pub fn kept_from(&self, actor: Actor) -> [AccountId; 2] {
        [actor.id, self.first_teacher.id]
    }

    async fn find_removable(&self, actor: Actor, id: AccountId) -> Reply<Account> {
        let account = self.show(actor, id).await?;
        if self.kept_from(actor).contains(&id) {
            let why = format!("Your own account cannot be removed, nor can `{FIRST_TEACHER}`.");
            return Err(Refusal::new(Reason::Conflict, why));
        }
        Ok(account)
    }

    /// An account that the actor may remove, and what it has handed in.
    pub async fn removable(&self, actor: Actor, id: AccountId) -> Reply<(Account, Work)> {
        Ok((self.find_removable(actor, id).await?, sql::work(&self.database, id).await?))
    }

    /// It goes with its work, unless that is more than `most_work` submissions and sources.
    pub async fn remove(&self, actor: Actor, id: AccountId, most_work: i64) -> Reply<()> {
        self.find_removable(actor, id).await?;
        let why = match sql::remove(&self.database, id, most_work).await? {
            Removed::Done => return Ok(()),
            Removed::HasMoreWork => {
                "This account has handed in work, which would go with it. Its page under Accounts says how much."
            }
            Removed::IsBusy => "The judge is still at work for this account. Try again when it is done.",
        };
        Err(Refusal::new(Reason::Conflict, why))
    }

    /// The link takes the place of the account's last.
    pub async fn invite(&self, actor: Actor, id: AccountId, handout: Option<Handout<'_>>) -> Reply<Invited> {
        Ok(self.with_new_link(self.show(actor, id).await?, Origin::of(actor, handout)).await?)
    }

    /// The others who have not set a password yet.
    pub async fn without_password(&self, actor: Actor) -> Reply<Vec<AccountId>> {
        actor.require(Action::ManageAccounts)?;
        Ok(sql::without_password(&self.database, self.first_teacher.id).await?)
    }

    /// Makes a new link for each of those.
    pub async fn invite_all(&self, actor: Actor, handout: Handout<'_>) -> Reply<()> {
        let accounts = self.without_password(actor).await?;
        Ok(tokens::issue_all(&self.database, &accounts, Purpose::Invitation, Origin::of(actor, Some(handout)))
            .await
            .map(drop)?)
    }

    /// The links that a session has made and that still work, by name. With a form, only those that it made.
    pub async fn links(&self, caller: &Caller, form: Option<FormKey>) -> Reply<Vec<Invited>> {
        caller.actor().require(Action::ManageAccounts)?;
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

    pub async fn make_token(&self, actor: Actor, id: AccountId, handout: Option<Handout<'_>>) -> Reply<Token> {
        if !actor.may(Action::MakeTokenFor(id)) {
            return Err(Refusal::not_found("account"));
        }
        let account = self.find(id).await?;
        Ok(Token { token: tokens::issue(&self.database, account.id, Purpose::Api, Origin::of(actor, handout)).await? })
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
