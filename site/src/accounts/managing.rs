//! Making, listing and removing accounts, and giving out their links and tokens.

use super::{
    Accounts, FIRST_TEACHER,
    model::{Account, Enrolled, Enrolment, Invited, Purpose, Token},
    sql,
};
use crate::{
    ids::AccountId,
    paging::{Page, Paging},
    policy::{Action, Actor},
    refusal::{Reason, Refusal, Reply, blocking},
};
use assize_classroom::Roster;
use assize_judge::{Error, text};
use std::collections::HashSet;

const MAX_NAME_BYTES: usize = 200;
const MAX_ROSTER: usize = 20_000;

/// Takes logins and names.
fn check_people(people: &[(String, String)]) -> Reply<()> {
    if !(1..=MAX_ROSTER).contains(&people.len()) {
        return Err(Refusal::invalid(format!("A roster needs from 1 to {MAX_ROSTER} people under its header.")));
    }
    let is_plain = |text: &str| text.len() <= MAX_NAME_BYTES && !text.contains(char::is_control);
    let mut logins = HashSet::new();
    for (login, name) in people {
        let why = if login.is_empty() || !is_plain(login) || !is_plain(name) {
            "cannot be used"
        } else if !logins.insert(login) {
            "stands twice"
        } else {
            continue;
        };
        let login = text::head(login.as_bytes(), MAX_NAME_BYTES);
        let name = text::head(name.as_bytes(), MAX_NAME_BYTES);
        let advice = "Give each person a plain `Username` of their own.";
        return Err(Refusal::invalid(format!("The login `{login}` of {name} {why}. {advice}")));
    }
    Ok(())
}

impl Accounts {
    async fn find(&self, id: AccountId) -> Reply<Account> {
        sql::find(&self.database, id).await?.ok_or_else(|| Refusal::not_found("account"))
    }

    fn with_link(&self, account: Account, secret: &str) -> Invited {
        Invited { account, invitation: format!("{}/invitation/{secret}", self.address) }
    }

    async fn with_new_link(&self, account: Account) -> sqlx::Result<Invited> {
        let secret = sql::issue(&self.database, account.id, Purpose::Invitation).await?;
        Ok(self.with_link(account, &secret))
    }

    pub async fn list(&self, actor: Actor, paging: Paging) -> Reply<Page<Account>> {
        actor.require(Action::ManageAccounts)?;
        let accounts = sql::list(&self.database, None, paging.offset(), paging.to_fetch()).await?;
        Ok(paging.by_offset(accounts))
    }

    pub async fn enrol(&self, actor: Actor, Enrolment { roster, role }: Enrolment) -> Reply<Enrolled> {
        actor.require(Action::ManageAccounts)?;
        let people = blocking(move || Ok(Roster::with_header(roster.as_bytes())?.logins())).await?;
        check_people(&people)?;
        let added = sql::add(&self.database, &people, role).await?;
        let new_logins: HashSet<&String> = added.iter().map(|(account, _)| &account.login).collect();
        let existing = people.into_iter().map(|(login, _)| login).filter(|it| !new_logins.contains(it)).collect();
        let created = added.into_iter().map(|(account, secret)| self.with_link(account, &secret)).collect();
        Ok(Enrolled { created, existing })
    }

    pub async fn remove(&self, actor: Actor, id: AccountId) -> Reply<()> {
        actor.require(Action::ManageAccounts)?;
        if self.find(id).await?.is_teacher() || !sql::remove(&self.database, id).await? {
            return Err(Refusal::new(Reason::Conflict, "Only a student who has handed in nothing can be removed."));
        }
        Ok(())
    }

    pub async fn invite(&self, actor: Actor, id: AccountId) -> Reply<Invited> {
        actor.require(Action::ManageAccounts)?;
        Ok(self.with_new_link(self.find(id).await?).await?)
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
        Ok(Some(self.with_new_link(account).await?))
    }

    pub async fn make_token(&self, actor: Actor, id: AccountId) -> Reply<Token> {
        if !actor.may(Action::MakeTokenFor(id)) {
            return Err(Refusal::not_found("account"));
        }
        let account = self.find(id).await?;
        Ok(Token { token: sql::issue(&self.database, account.id, Purpose::Api).await? })
    }
}
