//! Making accounts from a roster.

use super::{
    Accounts,
    model::{Enrolled, Enrolment, Handout, Planned},
    sql,
    tokens::Origin,
};
use crate::{
    policy::{Action, Actor, Role},
    refusal::{Refusal, Reply, blocking},
};
use assize_classroom::{Entrant, List};
use assize_judge::text;
use std::collections::{HashMap, HashSet};

const MAX_NAME_BYTES: usize = 200;
const MAX_ROSTER: usize = 20_000;

fn check_people(people: &[Entrant]) -> Reply<()> {
    if !(1..=MAX_ROSTER).contains(&people.len()) {
        return Err(Refusal::invalid(format!("A roster needs from 1 to {MAX_ROSTER} people under its header.")));
    }
    let is_plain = |text: &str| text.len() <= MAX_NAME_BYTES && !text.contains(char::is_control);
    let mut logins = HashSet::new();
    for Entrant { login, name } in people {
        let why = if login.is_empty() || !is_plain(login) || !is_plain(name) {
            "cannot be used"
        } else if login.contains("e+") && login.parse::<f64>().is_ok() {
            "has lost its digits in a spreadsheet, whose column must be formatted as text"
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

/// `holders` has the name of each account by its login, and `wanted` the logins of the whole roster.
fn plan_for(entrant: &Entrant, holders: &HashMap<String, String>, wanted: &HashSet<&String>) -> Planned {
    let Entrant { login: own, name } = entrant;
    let is_anothers = |login: &String| holders.get(login).is_some_and(|holder| !entrant.may_be(holder));
    let mut login = own.clone();
    let mut number = 1;
    while is_anothers(&login) || number > 1 && wanted.contains(&login) {
        number += 1;
        login = format!("{own}-{number}");
    }
    let taken = holders.get(own).filter(|_| login != *own).map(|holder| (own.clone(), holder.clone()));
    Planned { holder: holders.get(&login).cloned(), login, name: name.clone(), taken }
}

impl Accounts {
    /// One whose login is another person's gets a number after it.
    pub async fn plan(&self, actor: Actor, people: &[Entrant]) -> Reply<Vec<Planned>> {
        actor.require(Action::ManageAccounts)?;
        check_people(people)?;
        let accounts = sql::list(&self.database, None, 0, i64::MAX).await?;
        let holders = accounts.into_iter().map(|account| (account.login, account.name)).collect();
        let wanted = people.iter().map(|entrant| &entrant.login).collect();
        Ok(people.iter().map(|entrant| plan_for(entrant, &holders, &wanted)).collect())
    }

    pub async fn enrol(
        &self,
        actor: Actor,
        people: &[Entrant],
        role: Role,
        handout: Option<Handout<'_>>,
    ) -> Reply<Enrolled> {
        let planned = self.plan(actor, people).await?;
        let people: Vec<Entrant> = planned.into_iter().map(|it| Entrant { login: it.login, name: it.name }).collect();
        let added = sql::add(&self.database, &people, role, Origin::of(actor, handout)).await?;
        let new_logins: HashSet<&String> = added.iter().map(|(account, _)| &account.login).collect();
        let existing = people.into_iter().map(|entrant| entrant.login).filter(|it| !new_logins.contains(it)).collect();
        let created = added.into_iter().map(|(account, secret)| self.with_link(account, &secret)).collect();
        Ok(Enrolled { created, existing })
    }

    /// By the columns that the roster's header names.
    pub async fn enrol_unseen(&self, actor: Actor, Enrolment { roster, role }: Enrolment) -> Reply<Enrolled> {
        actor.require(Action::ManageAccounts)?;
        let read = move || {
            let list = List::parse(&roster)?;
            list.require_header()?;
            Ok(list.entrants(list.guess()))
        };
        self.enrol(actor, &blocking(read).await?, role, None).await
    }
}
