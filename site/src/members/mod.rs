//! The people of a course: listing, renaming and removing them.

mod enrolling;
mod joining;
mod managing;
pub mod model;
pub mod sql;

use crate::{
    accounts::Accounts,
    database::Database,
    events::{self, Kind, NewEvent},
    ids::{AccountId, CourseId},
    limits::Limit,
    paging::{Page, Paging},
    policy::{Action, Member, Role},
    refusal::{Reason, Refusal, Reply},
    texts,
};
use model::{Change, Person};
use std::{net::IpAddr, sync::Arc};

/// A whole hall may share one address.
const NEWCOMERS_A_MINUTE: u32 = 600;

pub struct Members {
    database: Database,
    accounts: Arc<Accounts>,
    newcomers: Limit<IpAddr>,
}

/// Someone in the member's course, whose work the member may see.
pub async fn find(database: &Database, member: &Member, id: AccountId) -> Reply<Person> {
    let person = sql::find(database, member.course.id, id).await?;
    person.filter(|_| member.may(Action::SeeWorkOf(id))).ok_or_else(|| Refusal::not_found("account"))
}

/// A contest's feed would still rank a team that this page had removed, or made a juror.
fn require_no_team(member: &Member, role: Role) -> Reply<()> {
    if member.course.is_contest && role == Role::Student {
        return Err(Refusal::new(Reason::Conflict, "Teams are added and disqualified on the contest's Teams page."));
    }
    Ok(())
}

fn described(person: &Person) -> [(String, String); 2] {
    [("name".into(), person.name.clone()), ("role".into(), person.role.to_string())]
}

impl Members {
    pub fn new(database: Database, accounts: Arc<Accounts>) -> Self {
        let newcomers = Limit::per_minute(NEWCOMERS_A_MINUTE, "new accounts from one address", &database.clock);
        Self { database, accounts, newcomers }
    }

    /// By name.
    pub async fn list(&self, member: &Member, paging: Paging) -> Reply<Page<Person>> {
        member.require(Action::ManagePeople)?;
        let people = sql::list(&self.database, member.course.id, None, paging.offset(), paging.to_fetch()).await?;
        Ok(paging.by_offset(people))
    }

    pub async fn show(&self, member: &Member, id: AccountId) -> Reply<Person> {
        member.require(Action::ManagePeople)?;
        find(&self.database, member, id).await
    }

    /// Whether someone must stay as they are, so that no course is left without a teacher.
    pub fn is_kept(&self, member: &Member, id: AccountId) -> bool {
        let is_at_home = member.course.id == CourseId::DEFAULT;
        id == member.id() || is_at_home && id == self.accounts.first_teacher.id
    }

    fn require_not_kept(&self, member: &Member, id: AccountId) -> Reply<()> {
        if self.is_kept(member, id) {
            let why = "You cannot remove yourself or change your own role, nor those of `teacher` in the main course.";
            return Err(Refusal::new(Reason::Conflict, why));
        }
        Ok(())
    }

    pub async fn change(&self, member: &Member, id: AccountId, change: Change) -> Reply<Person> {
        let before = self.show(member, id).await?;
        let mut person = before.clone();
        if let Some(name) = change.name {
            person.name = texts::line("A name", &name)?;
        }
        if let Some(role) = change.role.filter(|role| *role != before.role) {
            self.require_not_kept(member, id)?;
            require_no_team(member, before.role).and(require_no_team(member, role))?;
            person.role = role;
        }
        let changes = events::differences(&described(&before), &described(&person));
        let event = NewEvent::by(member, Kind::People, changes).about(id);
        sql::change(&self.database, member.course.id, &person, &event).await?;
        Ok(person)
    }

    /// Their work stays, and counts again if they come back.
    pub async fn dismiss(&self, member: &Member, id: AccountId) -> Reply<()> {
        let person = self.show(member, id).await?;
        self.require_not_kept(member, id)?;
        require_no_team(member, person.role)?;
        let event = NewEvent::by(member, Kind::People, format!("{} is removed from the course", person.login));
        Ok(sql::dismiss(&self.database, member.course.id, id, &event.about(id)).await?)
    }
}
