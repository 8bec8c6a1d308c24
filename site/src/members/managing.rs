//! A teacher's say over an account itself: its links, its tokens and its deletion.
//!
//! Whoever has one of those can act as the account. So a teacher has that say only where the account was made through
//! this course, and is in no course that they do not teach.

use super::{Members, model::Person, sql};
use crate::{
    accounts::{
        self, FIRST_TEACHER,
        model::{Caller, Handout, Invited, Purpose, Token, Work},
        sql::Removed,
        tokens::{self, Origin},
    },
    events::{Kind, NewEvent},
    forms::FormKey,
    ids::AccountId,
    policy::{Action, Member, SiteAction},
    refusal::{Reason, Refusal, Reply},
};
use std::collections::HashSet;

impl Members {
    /// Of someone in the course.
    pub async fn has_say_over(&self, member: &Member, id: AccountId) -> Reply<bool> {
        if member.actor.may(SiteAction::ManageAnyAccount) {
            return Ok(true);
        }
        let teacher = member.actor.lender.unwrap_or(member.id());
        let is_own = sql::in_charge_of(&self.database, member.course.id, teacher, Some(id)).await?.contains(&id);
        Ok(is_own && id != self.accounts.first_teacher.id)
    }

    pub async fn managed(&self, member: &Member, id: AccountId) -> Reply<Person> {
        let person = self.show(member, id).await?;
        if !self.has_say_over(member, id).await? {
            let why = format!(
                "This account is not of your courses alone. Ask the site's administrator, whose login is `{FIRST_TEACHER}`."
            );
            return Err(Refusal::new(Reason::Forbidden, why));
        }
        Ok(person)
    }

    /// An account that the member may delete, and what it has handed in.
    pub async fn removable(&self, member: &Member, id: AccountId) -> Reply<(Person, Work)> {
        member.require(Action::ManagePeople)?;
        if [member.id(), self.accounts.first_teacher.id].contains(&id) {
            let why = format!("Your own account cannot be removed, nor can `{FIRST_TEACHER}`.");
            return Err(Refusal::new(Reason::Conflict, why));
        }
        let person = self.managed(member, id).await?;
        if !member.course.is_final {
            super::require_no_team(member, person.role)?;
        }
        if sql::is_elsewhere(&self.database, member.course.id, id).await? {
            let why = "Another course has this account or its work, so it can only be removed from this one.";
            return Err(Refusal::new(Reason::Conflict, why));
        }
        Ok((person, accounts::sql::work(&self.database, id).await?))
    }

    /// It goes with its work, unless that is more than `most_work` submissions and sources.
    pub async fn delete(&self, member: &Member, id: AccountId, most_work: i64) -> Reply<()> {
        let (person, work) = self.removable(member, id).await?;
        let text = format!("The account {} is deleted, with its submissions ({})", person.login, work.submissions);
        let event = NewEvent::by(member, Kind::People, text).about(id);
        let why = match accounts::sql::remove(&self.database, id, most_work, &event).await? {
            Removed::Done => return Ok(()),
            Removed::HasMoreWork => {
                "This account has handed in work, which would go with it. Its page under People says how much."
            }
            Removed::IsBusy => "The judge is still at work for this account. Try again when it is done.",
        };
        Err(Refusal::new(Reason::Conflict, why))
    }

    /// The link takes the place of the account's last.
    pub async fn invite(&self, member: &Member, id: AccountId, handout: Option<Handout<'_>>) -> Reply<Invited> {
        let account = self.managed(member, id).await?.into_account();
        Ok(self.accounts.with_new_link(account, Origin::of(member.actor, handout)).await?)
    }

    /// The links that the caller's session has made for the course's people, and that still work.
    pub async fn links(&self, caller: &Caller, member: &Member, form: Option<FormKey>) -> Reply<Vec<Invited>> {
        member.require(Action::ManagePeople)?;
        let people = sql::list(&self.database, member.course.id, None, 0, i64::MAX).await?;
        let people: HashSet<AccountId> = people.into_iter().map(|person| person.id).collect();
        let mut links = self.accounts.links(caller, form).await?;
        links.retain(|link| people.contains(&link.account.id));
        Ok(links)
    }

    /// Those in the member's charge who have no way to sign in yet.
    pub async fn without_password(&self, member: &Member) -> Reply<Vec<AccountId>> {
        member.require(Action::ManagePeople)?;
        let teacher = member.actor.lender.unwrap_or(member.id());
        let mut accounts = sql::in_charge_of(&self.database, member.course.id, teacher, None).await?;
        accounts.retain(|id| *id != self.accounts.first_teacher.id);
        Ok(accounts)
    }

    /// Makes a new link for each of those.
    pub async fn invite_all(&self, member: &Member, handout: Handout<'_>) -> Reply<()> {
        let accounts = self.without_password(member).await?;
        let origin = Origin::of(member.actor, Some(handout));
        tokens::issue_all(&self.database, &accounts, Purpose::Invitation, origin).await?;
        Ok(())
    }

    pub async fn make_token(&self, member: &Member, id: AccountId) -> Reply<Token> {
        if !member.may(Action::ManagePeople) {
            return Err(Refusal::not_found("account"));
        }
        self.managed(member, id).await?;
        Ok(Token { token: tokens::issue(&self.database, id, Purpose::Api, Origin::of(member.actor, None)).await? })
    }
}
