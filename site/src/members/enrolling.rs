//! Enrolling the people of a roster, with new accounts for those who have none.

use super::{
    Members,
    model::{Enrolled, Enrolment, Holder, Ids, Planned},
    sql,
};
use crate::{
    accounts::{model::Handout, tokens::Origin},
    events::{Kind, NewEvent},
    policy::{Action, Member, Role},
    refusal::{Refusal, Reply, blocking},
    texts,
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
    for Entrant { login, name, .. } in people {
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

/// The accounts of the site, as a roster can point to them.
struct Holders<'a> {
    by_login: HashMap<&'a str, &'a Holder>,
    /// The course's people, by their school's id.
    by_id: HashMap<&'a str, &'a Holder>,
}

/// `wanted` has the logins of the whole roster.
fn plan_for(entrant: &Entrant, Holders { by_login: holders, by_id }: &Holders, wanted: &HashSet<&String>) -> Planned {
    let Entrant { login: own, name, ids } = entrant;
    let ids = Ids(ids.iter().map(|(heading, id)| (heading.clone(), texts::as_line(id))).collect());
    // Anyone with some course's join link can make an account under another's login and name.
    let may_be_theirs = |holder: &Holder| {
        let mut names = [&holder.name].into_iter().chain(&holder.member).chain(&holder.former_name);
        !holder.is_self_made && names.any(|name| entrant.may_be(name))
    };
    // Another platform's roster has other logins for the same people.
    let known = by_id.get(ids.under(Ids::OF_THE_SCHOOL)).filter(|it| may_be_theirs(it) && !wanted.contains(&it.login));
    let own = known.map_or(own, |holder| &holder.login);
    let is_anothers = |login: &String| holders.get(&**login).is_some_and(|holder| !may_be_theirs(holder));
    let mut login = own.clone();
    let mut number = 1;
    while is_anothers(&login) || number > 1 && wanted.contains(&login) {
        number += 1;
        login = format!("{own}-{number}");
    }
    Planned {
        name: name.clone(),
        ids,
        has_account: holders.contains_key(&*login),
        member: holders.get(&*login).and_then(|holder| holder.member.clone()),
        taken: (login != *own).then(|| own.clone()),
        login,
    }
}

/// By the columns that the roster's header names.
async fn entrants_in(roster: String) -> Reply<Vec<Entrant>> {
    blocking(move || {
        let list = List::parse(&roster)?;
        list.require_header()?;
        Ok(list.entrants(list.guess()))
    })
    .await
}

impl Members {
    /// One whose login is another person's gets a number after it.
    pub async fn plan(&self, member: &Member, people: &[Entrant]) -> Reply<Vec<Planned>> {
        member.require(Action::ManagePeople)?;
        check_people(people)?;
        let holders = sql::holders(&self.database, member.course.id).await?;
        let with_ids = holders.iter().map(|holder| (holder.ids.under(Ids::OF_THE_SCHOOL), holder));
        let holders = Holders {
            by_login: holders.iter().map(|holder| (&*holder.login, holder)).collect(),
            by_id: with_ids.filter(|(id, _)| !id.is_empty()).collect(),
        };
        let wanted = people.iter().map(|entrant| &entrant.login).collect();
        Ok(people.iter().map(|entrant| plan_for(entrant, &holders, &wanted)).collect())
    }

    pub async fn enrol(
        &self,
        member: &Member,
        people: &[Entrant],
        role: Role,
        handout: Option<Handout<'_>>,
    ) -> Reply<Enrolled> {
        let planned = self.plan(member, people).await?;
        super::require_no_team(member, role)?;
        let count = planned.iter().filter(|person| person.member.is_none()).count();
        let event = NewEvent::by(member, Kind::People, format!("A roster has added {count} in the role of {role}"));
        let added = sql::enrol(&self.database, &planned, role, Origin::of(member.actor, handout), &event).await?;
        let new_logins: HashSet<&String> = added.iter().map(|(account, _)| &account.login).collect();
        let existing = planned.into_iter().map(|person| person.login).filter(|it| !new_logins.contains(it)).collect();
        let created = added.into_iter().map(|(account, secret)| self.accounts.with_link(account, &secret)).collect();
        Ok(Enrolled { created, existing })
    }

    pub async fn plan_roster(&self, member: &Member, enrolment: Enrolment) -> Reply<Vec<Planned>> {
        member.require(Action::ManagePeople)?;
        self.plan(member, &entrants_in(enrolment.roster).await?).await
    }

    pub async fn enrol_roster(&self, member: &Member, Enrolment { roster, role }: Enrolment) -> Reply<Enrolled> {
        member.require(Action::ManagePeople)?;
        self.enrol(member, &entrants_in(roster).await?, role, None).await
    }
}
