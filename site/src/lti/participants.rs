//! The queries that give a platform's people their accounts, and their places in a course.

use super::model::{Context, Participant};
use crate::{
    accounts,
    database::Database,
    events::{NewEvent, sql::Log},
    ids::AccountId,
    members::model::Ids,
    policy::Role,
    texts::{self, for_sorting},
};
use serde_json::json;
use sqlx::Result;
use std::collections::{HashMap, HashSet};

/// A student whom a roster has given an account, and who may now come through the platform.
#[derive(sqlx::FromRow)]
struct Candidate {
    id: AccountId,
    login: String,
    #[sqlx(try_from = "String")]
    ids: Ids,
}

#[derive(sqlx::FromRow)]
struct Place {
    role: Role,
    is_removed: bool,
    #[sqlx(try_from = "String")]
    ids: Ids,
}

/// The candidates, by each thing that tells who they are. `None` where several share it.
struct Known(HashMap<String, Option<AccountId>>);

fn marks_of(ids: &Ids, login: &str) -> Vec<String> {
    let address = Some(ids.under(Ids::EMAIL)).filter(|it| !it.is_empty()).or(Some(login).filter(|it| it.contains('@')));
    let number = Some(ids.under(Ids::OF_THE_SCHOOL)).filter(|it| !it.is_empty());
    let marks = [number.map(|it| format!("number {it}")), address.map(|it| format!("address {}", it.to_lowercase()))];
    marks.into_iter().flatten().collect()
}

impl Known {
    fn of(candidates: Vec<Candidate>) -> Self {
        let mut known = HashMap::new();
        for Candidate { id, login, ids } in candidates {
            for mark in marks_of(&ids, &login) {
                known.entry(mark).and_modify(|holder| *holder = None).or_insert(Some(id));
            }
        }
        Self(known)
    }

    /// Only where their number and their address do not point to two people.
    fn take(&mut self, participant: &Participant) -> Option<AccountId> {
        let marks = marks_of(&participant.ids, "");
        let found: HashSet<AccountId> = marks.iter().filter_map(|mark| *self.0.get(mark)?).collect();
        let id = *found.iter().next().filter(|_| found.len() == 1 && participant.role == Role::Student)?;
        self.0.retain(|_, holder| *holder != Some(id));
        Some(id)
    }
}

/// Who tells of some participants.
#[derive(Clone, Copy, PartialEq)]
pub enum Informant {
    Launch,
    Roster,
}

impl Place {
    /// Moodle's non-editing teacher is an instructor in a launch, and a learner in its roster.
    fn role_after(&self, told: Role, informant: Informant) -> Role {
        let is_lowered_by_roster = informant == Informant::Roster && told < self.role;
        let was_made_assistant = self.role == Role::Assistant && told == Role::Teacher;
        if !self.is_removed && (is_lowered_by_roster || was_made_assistant) { self.role } else { told }
    }
}

/// Returns their accounts, in order. The event is given its words.
pub async fn admit(
    database: &Database,
    context: &Context,
    participants: &[Participant],
    informant: Informant,
    event: &NewEvent,
) -> Result<Vec<AccountId>> {
    const TAKE_TURNS: &str = "UPDATE platforms SET registration = registration WHERE id = $1";
    const HOLDER: &str = "SELECT account FROM identities WHERE platform = $1 AND subject = $2";
    // A teacher writes the ids in a roster, and must not reach an account of other courses by them.
    const CANDIDATES: &str = "SELECT id, login, ids FROM memberships JOIN accounts ON id = account
        WHERE course = $1 AND home = $1 AND role = 'student' AND id NOT IN (SELECT account FROM identities)
        AND NOT EXISTS (SELECT 1 FROM memberships AS other WHERE other.account = id AND other.course <> $1)";
    const PLACE: &str = "SELECT role, is_removed, ids FROM memberships WHERE course = $1 AND account = $2";
    const ENROL: &str =
        "INSERT INTO memberships (course, account, role, name, sort_name, ids) VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (course, account) DO UPDATE SET role = excluded.role, ids = excluded.ids, is_removed = FALSE";
    let Context { course, platform, .. } = *context;
    let mut accounts = Vec::new();
    let mut known: Option<Known> = None;
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        change!(&mut *transaction, TAKE_TURNS, platform)?;
        for participant in participants {
            let Participant { subject, name, role, ids } = participant;
            let mut account: Option<AccountId> = value!(&mut *transaction, HOLDER, platform, subject)?;
            let is_new = account.is_none();
            if is_new && known.is_none() {
                known = Some(Known::of(rows!(&mut *transaction, CANDIDATES, course)?));
            }
            account = account.or_else(|| known.as_mut()?.take(participant));
            let mut login = Some(ids.under(Ids::EMAIL).to_lowercase()).filter(|address| address.contains('@'));
            let account = loop {
                if let Some(account) = account {
                    break account;
                }
                let login = login.take().unwrap_or_else(|| format!("lti-{}", &texts::new_secret()[..8]));
                account = value!(&mut *transaction, accounts::sql::ADD, login, name, for_sorting(name), course, false, None::<&str>)?;
            };
            if is_new {
                change!(&mut *transaction, "INSERT INTO identities VALUES ($1, $2, $3)", platform, subject, account)?;
            }
            let place: Option<Place> = row!(&mut *transaction, PLACE, course, account)?;
            let role = place.as_ref().map_or(*role, |place| place.role_after(*role, informant));
            let has_changed = is_new || place.as_ref().is_none_or(|it| it.is_removed || it.role != role);
            let mut all_ids = ids.clone();
            all_ids.0.extend(place.into_iter().flat_map(|place| place.ids.0));
            change!(&mut *transaction, ENROL, course, account, role, name, for_sorting(name), json!(all_ids).to_string())?;
            if has_changed {
                let text = format!("The platform has {name} in the role of {role}");
                transaction.log(database, &event.saying(text).about(account)).await?;
            }
            accounts.push(account);
        }
        transaction.commit().await?;
    });
    Ok(accounts)
}

/// Removes the students and assistants whom the platform knows and no longer lists, and returns their number.
pub async fn dismiss_others(
    database: &Database,
    context: &Context,
    present: &[AccountId],
    event: &NewEvent,
) -> Result<usize> {
    const KNOWN: &str = "SELECT account FROM memberships JOIN identities USING (account)
        WHERE course = $1 AND platform = $2 AND role <> 'teacher' AND NOT is_removed";
    let present: HashSet<&AccountId> = present.iter().collect();
    let mut gone: Vec<AccountId> = on!(database, pool => values!(pool, KNOWN, context.course, context.platform))?;
    gone.retain(|account| !present.contains(account));
    for account in &gone {
        let event = event.saying("The platform no longer lists them, so they are removed".into()).about(*account);
        crate::members::sql::dismiss(database, context.course, *account, &event).await?;
    }
    Ok(gone.len())
}
