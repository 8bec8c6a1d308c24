//! Bringing teams and jurors into a contest, and disqualifying a team.

use super::{
    Contests, Seat, TeamAccount,
    jury::require_open,
    sql::{self, Holder, Person, Writing},
};
use crate::{
    accounts::check_length,
    events::{Kind, NewEvent},
    policy::{Action, Role},
    refusal::{Reason, Refusal, Reply},
    texts,
};
use assize_contest::{
    Event, Record,
    objects::{Group, Organization, Team, id_for},
    package::{Entrant, Juror, MAX_TEAMS, Named},
};
use std::collections::{BTreeSet, HashMap, HashSet};

/// What a list changes.
struct Plan<'a> {
    /// As it will be, apart from its submissions.
    record: Record,
    events: Vec<Event>,
    people: Vec<Person>,
    holders: HashMap<&'a str, &'a Holder>,
    logins: HashSet<String>,
}

/// Refuses a list before any of it is stored.
pub fn check_people(teams: &[Entrant], jury: &[Juror]) -> Reply<()> {
    let of_teams = teams.iter().map(|team| (&team.name, &team.password));
    for (name, password) in of_teams.chain(jury.iter().map(|juror| (&juror.login, &juror.password))) {
        password.iter().try_for_each(|password| check_length(&format!("The password of {name}"), password))?;
    }
    jury.iter().flat_map(|it| [&it.login, &it.name]).try_for_each(|text| texts::line("A juror", text).map(drop))
}

fn usual_login(id: &str) -> String {
    let id = id.to_lowercase();
    if id.starts_with(|first: char| first.is_ascii_digit()) { format!("team{id}") } else { id }
}

fn is_same_name(one: &str, other: &str) -> bool {
    one.chars().flat_map(char::to_lowercase).eq(other.chars().flat_map(char::to_lowercase))
}

/// Its own, or that of the one with its name, or a new one. `known` has each one's id and name.
fn id_among<'k>(named: &Named, known: impl Iterator<Item = (&'k String, &'k String)> + Clone) -> String {
    let same = || known.clone().find(|(_, name)| is_same_name(name, &named.name)).map(|(id, _)| id.clone());
    named.id.clone().or_else(same).unwrap_or_else(|| id_for(&named.name, |id| known.clone().any(|(own, _)| own == id)))
}

impl Plan<'_> {
    fn add(&mut self, event: Event) {
        self.record.apply(event.clone());
        self.events.push(event);
    }

    fn organization(&mut self, named: &Named) -> String {
        let all = &self.record.organizations;
        let id = id_among(named, all.values().map(|it| (&it.id, &it.name)));
        if !all.contains_key(&id) {
            self.add(Event::Organization(Organization { id: id.clone(), name: named.name.clone() }));
        }
        id
    }

    fn group(&mut self, named: &Named) -> String {
        let all = &self.record.groups;
        let id = id_among(named, all.values().map(|it| (&it.id, &it.name)));
        if !all.contains_key(&id) {
            self.add(Event::Group(Group { id: id.clone(), name: named.name.clone(), hidden: None }));
        }
        id
    }

    /// An account serves again if it has this name, and its organiser knows it, as after a rehearsal. Any other keeps
    /// its login, and the contest's id goes before the new one.
    fn account_for(&mut self, wanted: &str, name: &str) -> (String, Option<&Holder>) {
        let prefixed = format!("{}-{wanted}", self.record.contest.id);
        let numbered = (2..).map(|number| format!("{prefixed}-{number}"));
        let may_serve = |holder: &&Holder| holder.is_known && !holder.is_here && is_same_name(&holder.name, name);
        let is_free = |login: &String| !self.logins.contains(login) && self.holders.get(&**login).is_none_or(may_serve);
        let login =
            [wanted.into(), prefixed.clone()].into_iter().chain(numbered).find(is_free).expect("numbers never end");
        self.logins.insert(login.clone());
        let holder = self.holders.get(&*login).copied();
        (login, holder)
    }

    fn admit(&mut self, wanted: &str, name: &str, role: Role, team: Option<String>, password_hash: Option<String>) {
        let (login, holder) = self.account_for(wanted, name);
        let account = holder.map(|holder| holder.id);
        self.people.push(Person { login, name: name.into(), account, password_hash, role, team });
    }

    /// One that is there keeps its account, and stays disqualified.
    fn enter(&mut self, id: &str, entrant: &Entrant) {
        let known = self.record.teams.get(id).cloned();
        let before = known.clone().unwrap_or_default();
        let groups = BTreeSet::from_iter(entrant.groups.iter().map(|named| self.group(named)));
        let team = Team {
            id: id.into(),
            name: entrant.name.clone(),
            label: Some(id.into()),
            display_name: entrant.display_name.clone(),
            hidden: (entrant.is_guest || before.is_disqualified()).then_some(true),
            guest: entrant.is_guest.then_some(true),
            group_ids: Some(if groups.is_empty() { before.groups().into() } else { Vec::from_iter(groups) }),
            icpc_id: entrant.icpc_id.clone().or(before.icpc_id),
            organization_id: entrant.organization.as_ref().map(|it| self.organization(it)).or(before.organization_id),
        };
        if known.is_none() {
            let login = entrant.login.clone().unwrap_or_else(|| usual_login(id));
            self.admit(&login, &entrant.name, Role::Student, Some(id.into()), None);
        }
        if known.as_ref() != Some(&team) {
            self.add(Event::Team(team));
        }
    }
}

/// Each entrant's id: its own, that of the team with its name, or the next number.
fn ids_of(record: &Record, entrants: &[Entrant]) -> Vec<String> {
    let named = |team: &Team| {
        let organization = Some(record.organization_of(team).to_owned().into());
        (Entrant { name: team.name.clone(), organization, ..Entrant::default() }.whole_name(), team.id.clone())
    };
    let by_name: HashMap<String, String> = record.teams.values().map(named).collect();
    let given: HashSet<&String> = entrants.iter().filter_map(|entrant| entrant.id.as_ref()).collect();
    let is_free = |id: &String| !given.contains(id) && !record.teams.contains_key(id);
    let mut free = (1..).map(|number: u32| number.to_string()).filter(is_free);
    let id_of = |entrant: &Entrant| {
        let known = by_name.get(&entrant.whole_name());
        entrant.id.as_ref().or(known).cloned().or_else(|| free.next()).expect("numbers never end")
    };
    entrants.iter().map(id_of).collect()
}

/// Of the people whose login is not the one that their list gave.
fn cautions_of(accounts: &[TeamAccount], entrants: &[(&String, &Entrant)]) -> Option<String> {
    let logins: HashMap<&String, &String> = accounts.iter().map(|team| (&team.id, &team.login)).collect();
    let moved = entrants.iter().filter_map(|(id, entrant)| Some((entrant.login.as_ref()?, *logins.get(id)?)));
    let moved = Vec::from_iter(moved.filter(|(wanted, given)| wanted != given));
    let (wanted, given) = moved.first()?;
    Some(format!("logins that are taken have been changed, such as {wanted} to {given} ({} in all)", moved.len()))
}

impl Contests {
    /// Each with the hash of its password, if it is new and has one.
    async fn new_jurors<'j>(
        &self,
        slug: &str,
        jury: &'j [Juror],
        holders: &[Holder],
    ) -> Reply<Vec<(&'j Juror, Option<String>)>> {
        let mut newcomers = Vec::new();
        for juror in jury {
            let prefixed = format!("{slug}-{}", juror.login);
            if !holders.iter().any(|it| it.is_here && (it.login == juror.login || it.login.starts_with(&prefixed))) {
                let hash = match &juror.password {
                    Some(password) => Some(self.hash(password).await?),
                    None => None,
                };
                newcomers.push((juror, hash));
            }
        }
        Ok(newcomers)
    }

    /// Adds those who are new, and renames the teams whose id is there. Returns each team's id, and what the
    /// organiser should know.
    pub async fn enrol(&self, seat: &Seat, teams: &[Entrant], jury: &[Juror]) -> Reply<(Vec<String>, Vec<String>)> {
        let member = seat.require(Action::RunContest)?;
        check_people(teams, jury)?;
        let holders = sql::holders(&self.database, member).await?;
        let jurors = self.new_jurors(&member.course.slug, jury, &holders).await?;
        let compose = |record: &Record, _| {
            let Record { contest, groups, organizations, teams: present, .. } = record;
            let mut plan = Plan {
                record: Record {
                    contest: contest.clone(),
                    groups: groups.clone(),
                    organizations: organizations.clone(),
                    teams: present.clone(),
                    ..Record::default()
                },
                events: Vec::new(),
                people: Vec::new(),
                holders: holders.iter().map(|holder| (&*holder.login, holder)).collect(),
                logins: HashSet::new(),
            };
            let mut entrants = Vec::from_iter(ids_of(record, teams).into_iter().zip(teams));
            // A login that the list gives goes before one that we would make.
            entrants.sort_by_key(|(_, entrant)| entrant.login.is_none());
            entrants.iter().for_each(|(id, entrant)| plan.enter(id, entrant));
            for (juror, hash) in &jurors {
                let role = if juror.is_organiser { Role::Teacher } else { Role::Assistant };
                plan.admit(&juror.login, &juror.name, role, None, hash.clone());
            }
            if plan.record.teams.len() > MAX_TEAMS {
                return Err(Refusal::invalid(format!("A contest may have {MAX_TEAMS} teams.")));
            }
            let changed = plan.events.iter().filter(|event| matches!(event, Event::Team(_))).count();
            if changed > 0 {
                require_open(record)?;
            }
            let text = format!("A list has added or changed {changed} teams and {} jurors", jurors.len());
            Ok(Writing {
                logged: (changed + jurors.len() > 0).then(|| NewEvent::by(member, Kind::People, text)),
                entries: plan.events.into_iter().map(Into::into).collect(),
                people: plan.people,
                ..Writing::default()
            })
        };
        seat.live.write(compose).await?;

        let ids = seat.about(|record| ids_of(record, teams));
        let accounts = self.team_accounts(seat).await?;
        let entrants = Vec::from_iter(ids.iter().zip(teams));
        self.take_listed_passwords(member, &accounts, &entrants).await?;
        let without_password = jurors.iter().filter(|(_, hash)| hash.is_none());
        let advice =
            |(juror, _): &(&Juror, _)| format!("{} has no password; the People page makes a link", juror.login);
        let cautions = without_password.map(advice).chain(cautions_of(&accounts, &entrants)).collect();
        Ok((ids, cautions))
    }

    /// By id.
    pub async fn team_accounts(&self, seat: &Seat) -> Reply<Vec<TeamAccount>> {
        Ok(sql::team_accounts(&self.database, seat.require(Action::SeeSecrets)?).await?)
    }

    /// Of one that was entered by mistake, while nothing refers to it.
    pub async fn remove_team(&self, seat: &Seat, id: &str) -> Reply<()> {
        let member = seat.require(Action::RunContest)?;
        let compose = |record: &Record, now| {
            let Some(team) = record.teams.get(id) else { return Ok(Writing::default()) };
            let mut mentioned =
                record.clarifications.values().flat_map(|it| [&it.from_team_id, &it.to_team_id]).flatten();
            if record.state_at(now).started.is_some() || mentioned.any(|other| other == id) {
                let why = "The contest has started, or this team has a clarification. Disqualify it instead.";
                return Err(Refusal::new(Reason::Conflict, why));
            }
            Ok(Writing {
                entries: vec![Event::Deleted(assize_contest::Kind::Team, id.into()).into()],
                logged: Some(NewEvent::by(member, Kind::People, format!("{} has left the contest", team.name))),
                ..Writing::default()
            })
        };
        seat.live.write(compose).await.map(drop)
    }

    /// It leaves every scoreboard and award, and can submit no more. Its work stays, and counts again if it is let back.
    pub async fn disqualify(&self, seat: &Seat, id: &str, is_out: bool, reason: &str) -> Reply<()> {
        let member = seat.require(Action::RunContest)?;
        let reason = texts::line("The reason", reason)?;
        let compose = |record: &Record, _| {
            require_open(record)?;
            let team = record.teams.get(id).ok_or_else(|| Refusal::not_found("team"))?;
            if team.is_hidden() == is_out || team.guest == Some(true) {
                return Ok(Writing::default());
            }
            let text = format!("{} is {}: {reason}", team.name, if is_out { "disqualified" } else { "let back in" });
            Ok(Writing {
                entries: vec![Event::Team(Team { hidden: Some(is_out), ..team.clone() }).into()],
                logged: Some(NewEvent::by(member, Kind::Contest, text)),
                ..Writing::default()
            })
        };
        seat.live.write(compose).await.map(drop)
    }
}
