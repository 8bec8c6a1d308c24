//! Contests. Each is a course whose students are its teams, with a feed of all that has happened in it.
//!
//! The feed is the contest's store: its times, its teams and its clarifications stand nowhere else. A server keeps it
//! in memory as a [`Live`] contest, and whatever a team or the public gets is read from there.

mod clarifying;
mod exporting;
mod following;
mod holding;
pub mod jury;
mod live;
mod passwords;
mod scribe;
pub mod sheet;
pub mod solving;
mod sql;
mod teams;
pub mod watching;

pub use clarifying::Message;
pub use holding::Holding;
pub use passwords::{Slips, Whose};
pub use sql::TeamAccount;

use crate::{
    accounts::{Accounts, model::Caller},
    courses::{self, sql::Which},
    database::Database,
    ids::AccountId,
    limits::Limit,
    machine::Machine,
    policy::{Action, Course, Member},
    problems::Problems,
    refusal::{Reason, Refusal, Reply},
    runs::Runs,
    submissions::Submissions,
};
use assize_contest::{Audience, Chronicle, Event, Kind, Record};
use live::Live;
use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};
use tokio::sync::Semaphore;

/// How often a contest that runs, or is watched, looks for new verdicts.
const TICK: Duration = Duration::from_millis(100);
const QUESTIONS_A_MINUTE: u32 = 5;

pub struct Contests {
    machine: Arc<Machine>,
    database: Database,
    accounts: Arc<Accounts>,
    problems: Arc<Problems>,
    submissions: Arc<Submissions>,
    runs: Arc<Runs>,
    /// Those that have been asked for, by slug.
    live: Mutex<HashMap<String, Arc<Live>>>,
    questions: Limit<AccountId>,
    /// For the public and for the teams, so that a crowd cannot take a team's.
    streams: [Arc<Semaphore>; 2],
}

/// Someone at a contest. Every rule about one takes this.
#[derive(Clone)]
pub struct Seat {
    live: Arc<Live>,
    /// Of a team or of the jury.
    pub member: Option<Member>,
    pub audience: Audience,
    is_signed_in: bool,
}

impl Seat {
    pub fn course(&self) -> &Course {
        &self.live.course
    }

    /// For what the chronicle gives this seat's audience. Its record has the jury's secrets too.
    pub fn read<T>(&self, read: impl FnOnce(&Chronicle) -> T) -> T {
        self.live.read(read)
    }

    /// For the parts that everyone may know: the contest, its state, and its teams with their groups.
    pub fn about<T>(&self, read: impl FnOnce(&Record) -> T) -> T {
        self.read(|chronicle| read(chronicle.record()))
    }

    /// Those of a kind that its audience knows.
    pub fn objects(&self, kind: Kind) -> Vec<Arc<Event>> {
        self.read(|chronicle| chronicle.objects(&self.audience, kind))
    }

    pub fn object(&self, kind: Kind, id: Option<&str>) -> Reply<Arc<Event>> {
        let is_it = |(_, event): &(usize, &Arc<Event>)| event.kind() == kind && event.id() == id;
        let last = self.read(|chronicle| chronicle.told(&self.audience, 0).rfind(is_it).map(|(_, it)| it.clone()));
        last.filter(|event| !matches!(**event, Event::Deleted(..))).ok_or_else(|| Refusal::not_found("object"))
    }

    pub fn team(&self) -> Option<&str> {
        if let Audience::Team(id) = &self.audience { Some(id) } else { None }
    }

    pub fn may(&self, action: Action) -> bool {
        self.member.as_ref().is_some_and(|member| member.may(action))
    }

    pub fn require(&self, action: Action) -> Reply<&Member> {
        let why = "Sign in with the login that you were given for this contest.";
        let reason = if self.is_signed_in { Reason::Forbidden } else { Reason::Stranger };
        let member = self.member.as_ref().ok_or_else(|| Refusal::new(reason, why))?;
        member.require(action).map(|()| member)
    }
}

impl Contests {
    pub fn new(
        machine: &Arc<Machine>,
        database: &Database,
        accounts: &Arc<Accounts>,
        problems: &Arc<Problems>,
        submissions: &Arc<Submissions>,
        runs: &Arc<Runs>,
    ) -> Self {
        Self {
            machine: machine.clone(),
            database: database.clone(),
            accounts: accounts.clone(),
            problems: problems.clone(),
            submissions: submissions.clone(),
            runs: runs.clone(),
            live: Mutex::default(),
            questions: Limit::per_minute(QUESTIONS_A_MINUTE, "questions", &database.clock),
            streams: [(); 2].map(|()| Semaphore::new(watching::MOST_STREAMS).into()),
        }
    }

    /// Its feed may be empty yet.
    async fn open(&self, slug: &str) -> Reply<Arc<Live>> {
        let all = || self.live.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all().get(slug).cloned();
        let live = match known {
            Some(live) => live,
            None => {
                let course = sql::find(&self.database, slug).await?.ok_or_else(|| Refusal::not_found("contest"))?;
                let new = || Live::new(self.machine.clone(), self.database.clone(), course).into();
                all().entry(slug.into()).or_insert_with(new).clone()
            }
        };
        live.refresh().await.map(|()| live)
    }

    async fn seat_at(&self, live: Arc<Live>, caller: Option<&Caller>) -> Reply<Seat> {
        let member = match caller {
            Some(caller) => courses::member_or_team(&self.database, caller, Which::Id(live.course.id)).await?,
            None => None,
        };
        let audience = match &member {
            Some(member) if member.may(Action::SeeSecrets) => Audience::Jury,
            Some(member) => sql::team_of(&self.database, member).await?.map_or(Audience::Public, Audience::Team),
            None => Audience::Public,
        };
        Ok(Seat {
            live,
            member: member.filter(|_| audience != Audience::Public),
            audience,
            is_signed_in: caller.is_some(),
        })
    }

    /// Anyone has one.
    pub async fn seat(&self, caller: Option<&Caller>, slug: &str) -> Reply<Seat> {
        let live = self.open(slug).await?;
        if live.read(Chronicle::entries) == 0 {
            return Err(Refusal::not_found("contest"));
        }
        self.seat_at(live, caller).await
    }

    /// Of the jury's member whom a course's route has let in.
    pub async fn seat_of(&self, member: &Member) -> Reply<Seat> {
        member.require(Action::SeeSecrets)?;
        Ok(Seat {
            live: self.open(&member.course.slug).await?,
            member: Some(member.clone()),
            audience: Audience::Jury,
            is_signed_in: true,
        })
    }

    /// The caller's at each contest, the newest first.
    pub async fn seats(&self, caller: Option<&Caller>) -> Reply<Vec<Seat>> {
        let mut seats = Vec::new();
        for slug in sql::slugs(&self.database).await? {
            seats.push(self.seat(caller, &slug).await?);
        }
        Ok(seats)
    }

    /// It never ends. A contest that nobody watches, and that does not run, waits for its next request.
    pub async fn keep_time(self: Arc<Self>) {
        loop {
            tokio::time::sleep(TICK).await;
            let all = Vec::from_iter(self.live.lock().unwrap_or_else(PoisonError::into_inner).values().cloned());
            for live in all.iter().filter(|live| live.is_active()) {
                if let Err(Refusal { message, .. }) = live.advance().await {
                    tracing::warn!(why = message, contest = live.course.slug, "the feed is behind; trying again");
                    tokio::time::sleep(10 * TICK).await;
                }
                live.broadcast();
            }
        }
    }
}
