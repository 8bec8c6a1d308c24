//! A contest's feed in memory, and the one way to add to it.
//!
//! An entry is stored first and read back then, so nobody hears of what a crash could lose. Servers that share a
//! database need no lock: of two entries with one number, only the first is stored, and the other server tries again.

use super::{
    scribe,
    sql::{self, Writing},
    watching::Stage,
};
use crate::{
    database::Database,
    machine::Machine,
    policy::Course,
    problems,
    refusal::{Reason, Refusal, Reply},
};
use assize_contest::{
    Chronicle, Entry, Event, Moment, Record, Side,
    objects::{Scoring, State},
};
use std::{
    sync::{Arc, Mutex, PoisonError, RwLock},
    time::{Duration, Instant},
};
use tokio::sync::watch;

/// A request that finds the feed older than this first looks for news.
const FRESH: Duration = Duration::from_millis(250);
/// A problem's limit is found, or a version uploaded, far less often than a verdict comes.
const PROBLEMS_FRESH: Duration = Duration::from_secs(1);
const MOST_TRIES: usize = 20;

pub struct Live {
    pub course: Course,
    machine: Arc<Machine>,
    database: Database,
    chronicle: RwLock<Chronicle>,
    /// Held by whoever adds entries. It says when the problems were last looked at.
    pen: tokio::sync::Mutex<Option<Instant>>,
    advanced_at: Mutex<Option<Instant>>,
    pub changes: watch::Sender<()>,
    stages: [Stage; 2],
}

fn too_busy() -> Refusal {
    Refusal::new(Reason::Conflict, "The contest was changed at the same moment. Try again.")
}

impl Live {
    pub fn new(machine: Arc<Machine>, database: Database, course: Course) -> Self {
        Self {
            course,
            machine,
            database,
            chronicle: RwLock::default(),
            pen: Default::default(),
            advanced_at: Mutex::default(),
            changes: watch::Sender::new(()),
            stages: [Side::Public, Side::Jury].map(Stage::new),
        }
    }

    pub fn read<T>(&self, read: impl FnOnce(&Chronicle) -> T) -> T {
        read(&self.chronicle.read().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn now(&self) -> Moment {
        self.database.clock.moment()
    }

    pub fn stage(&self, side: Side) -> &Stage {
        &self.stages[side as usize]
    }

    pub fn is_active(&self) -> bool {
        let is_watched = self.changes.receiver_count() > 0 || self.stages.iter().any(|stage| stage.watchers() > 0);
        is_watched || self.read(|chronicle| chronicle.record().state.is_running())
    }

    pub fn broadcast(&self) {
        self.stages.iter().for_each(|stage| stage.broadcast(self));
    }

    async fn catch_up(&self) -> Reply<()> {
        let stored = sql::entries(&self.database, self.course.id, self.read(Chronicle::entries)).await?;
        let entries = stored.iter().map(|entry| Entry::read(entry)).collect::<Result<Vec<_>, _>>()?;
        if !entries.is_empty() {
            let mut chronicle = self.chronicle.write().unwrap_or_else(PoisonError::into_inner);
            entries.into_iter().for_each(|entry| chronicle.apply(entry));
            self.changes.send_replace(());
        }
        Ok(())
    }

    /// False if another server came first.
    async fn append(&self, writing: &Writing) -> Reply<bool> {
        let is_stored = sql::append(&self.database, self.course.id, self.read(Chronicle::entries), writing).await?;
        self.catch_up().await.map(|()| is_stored)
    }

    /// What the database and the clock know, and the feed does not. Awards follow from the entries before them.
    async fn due(&self, with_problems: bool) -> Reply<Writing> {
        let (state, scoring) = self.read(|it| (it.record().state, it.record().contest.scoring()));
        if self.read(Chronicle::entries) == 0 || state.end_of_updates.is_some() {
            return Ok(Writing::default());
        }
        let mut untold = Vec::new();
        let mut listings = Vec::new();
        if state.finalized.is_none() {
            untold = sql::untold(&self.database, self.course.id, scoring == Scoring::Score).await?;
        }
        if state.finalized.is_none() && with_problems {
            listings = problems::sql::list(&self.database, self.course.id, None, 0, i64::MAX).await?;
        }
        // It is read after the submissions, so that the state which it gives comes before each of them.
        let now = self.now();
        self.read(|chronicle| {
            let mut writing = scribe::write(chronicle.record(), &self.machine.judge, now, &listings, &untold)?;
            if writing.entries.is_empty() {
                writing.entries = chronicle.awards_due();
            }
            if writing.entries.is_empty() && state.finalized.is_some() && !state.is_frozen() {
                writing.entries.push(Event::State(State { end_of_updates: Some(now), ..state }).into());
            }
            Ok(writing)
        })
    }

    /// `problems_read_at` is the pen.
    async fn advance_with(&self, problems_read_at: &mut Option<Instant>) -> Reply<()> {
        let started = Instant::now();
        self.catch_up().await?;
        let with_problems = problems_read_at.is_none_or(|then| then.elapsed() > PROBLEMS_FRESH);
        let mut writing = self.due(with_problems).await?;
        for _ in 0..MOST_TRIES {
            let was_news = !writing.told.is_empty();
            if writing.entries.is_empty() && !was_news {
                break;
            }
            let is_stored = self.append(&writing).await?;
            // In a busy contest there is always more news, and the awards must not wait for its end.
            writing = match is_stored && was_news {
                true => Writing { entries: self.read(Chronicle::awards_due), ..Writing::default() },
                false => self.due(false).await?,
            };
        }
        // Nothing may have been due because another server has just added it.
        self.catch_up().await?;
        *problems_read_at = problems_read_at.filter(|_| !with_problems).or(Some(started));
        *self.advanced_at.lock().unwrap_or_else(PoisonError::into_inner) = Some(started);
        Ok(())
    }

    /// Brings the feed up to date.
    pub async fn advance(&self) -> Reply<()> {
        self.advance_with(&mut *self.pen.lock().await).await
    }

    fn is_fresh(&self) -> bool {
        let advanced_at = *self.advanced_at.lock().unwrap_or_else(PoisonError::into_inner);
        let now = self.now();
        let is_on_time = self.read(|it| it.record().state_at(now) == it.record().state);
        is_on_time && advanced_at.is_some_and(|then| then.elapsed() < FRESH)
    }

    /// The same, unless that has just been done.
    pub async fn refresh(&self) -> Reply<()> {
        if self.is_fresh() {
            return Ok(());
        }
        let mut pen = self.pen.lock().await;
        if self.is_fresh() { Ok(()) } else { self.advance_with(&mut pen).await }
    }

    /// Adds what `compose` makes of the record as it is now, and returns the first of those entries. A form that has
    /// been here before gets its earlier entry.
    pub async fn write(&self, compose: impl Fn(&Record, Moment) -> Reply<Writing>) -> Reply<Option<Entry>> {
        let mut pen = self.pen.lock().await;
        for _ in 0..MOST_TRIES {
            self.advance_with(&mut pen).await?;
            let writing = self.read(|chronicle| compose(chronicle.record(), self.now()))?;
            if let Some(form) = &writing.form
                && let Some(earlier) = sql::entry_of_form(&self.database, self.course.id, form).await?
            {
                return Ok(Some(Entry::read(&earlier)?));
            }
            if !writing.entries.is_empty() && self.read(|it| it.record().state.end_of_updates.is_some()) {
                return Err(super::jury::is_final());
            }
            if self.append(&writing).await? {
                self.advance_with(&mut pen).await?;
                return Ok(writing.entries.into_iter().next());
            }
        }
        Err(too_busy())
    }
}
