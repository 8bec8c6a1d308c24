//! The one rule for who hears of what in a contest, and when.
//!
//! Each event becomes notices, each for its own audience. A feed is its audience's notices, numbered among themselves,
//! so that no gap tells of a hidden one. An endpoint is the last notice of each object, so it cannot show more.

use crate::{
    Dialect, Event, Kind, Record, Scoreboard, Sight, awards,
    objects::{Award, Clarification, Judgement, State, Submission},
};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::sync::{Arc, OnceLock};

/// Who is asking.
#[derive(Clone, Debug, PartialEq)]
pub enum Audience {
    /// Anyone.
    Public,
    /// With its id.
    Team(String),
    /// They hear of everything at once.
    Jury,
}

/// Whose scoreboard. A team's is the public's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// Without hidden problems and frozen results.
    Public,
    /// The whole truth.
    Jury,
}

impl Audience {
    /// Whose scoreboard and awards it gets.
    pub fn side(&self) -> Side {
        if *self == Self::Jury { Side::Jury } else { Side::Public }
    }
}

impl Side {
    /// What its scoreboard counts.
    pub fn sight(self) -> Sight {
        if self == Self::Jury { Sight::Whole } else { Sight::Public }
    }
}

/// An event as a site stores it.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// What has changed.
    pub event: Event,
    /// Of an award, whose scoreboard it follows from.
    pub side: Option<Side>,
}

#[derive(Deserialize)]
struct Stored {
    #[serde(rename = "type")]
    kind: String,
    id: Option<String>,
    data: Value,
    side: Option<Side>,
}

impl From<Event> for Entry {
    fn from(event: Event) -> Self {
        Self { event, side: None }
    }
}

impl Entry {
    /// What [`Self::read`] takes.
    pub fn written(&self) -> String {
        let mut stored = self.event.notification(Dialect::Extended);
        stored["side"] = json!(self.side);
        stored.to_string()
    }

    /// One that was stored.
    pub fn read(text: &str) -> serde_json::Result<Self> {
        let Stored { kind, id, data, side } = serde_json::from_str(text)?;
        let kind = Kind::named(&kind).ok_or_else(|| serde::de::Error::custom("an event of an unknown type"))?;
        let event = if data.is_null() { Event::Deleted(kind, id.unwrap_or_default()) } else { Event::of(kind, data)? };
        Ok(Self { event, side })
    }
}

enum Reach {
    Everyone,
    /// The jury, and a team if one is named.
    Inside(Option<String>),
    /// All the others.
    Outside(Option<String>),
}

impl Reach {
    fn has(&self, audience: &Audience) -> bool {
        let is_inside = |named: &Option<String>| match audience {
            Audience::Public => false,
            Audience::Team(team) => named.as_ref() == Some(team),
            Audience::Jury => true,
        };
        match self {
            Self::Everyone => true,
            Self::Inside(team) => is_inside(team),
            Self::Outside(team) => !is_inside(team),
        }
    }
}

/// A contest's record, and what each audience has been told of it.
#[derive(Default)]
pub struct Chronicle {
    record: Record,
    entries: usize,
    notices: Vec<(Reach, Arc<Event>)>,
    /// How many of them the public has had.
    public_notices: usize,
    /// The record has the jury's.
    public_awards: IndexMap<String, Award>,
    /// For the public and for the jury, until the next entry.
    boards: [OnceLock<Arc<Scoreboard>>; 2],
}

impl Chronicle {
    /// All of it, as the jury knows it.
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// How many it has taken in.
    pub fn entries(&self) -> usize {
        self.entries
    }

    /// A number that grows whenever this side learns something. The public's is its feed's last token.
    pub fn version(&self, side: Side) -> usize {
        if side == Side::Jury { self.entries } else { self.public_notices }
    }

    fn tell(&mut self, reach: Reach, event: Event) {
        self.public_notices += usize::from(reach.has(&Audience::Public));
        self.notices.push((reach, event.into()));
    }

    /// `Some` with its author where others must wait for the thaw.
    fn withheld(&self, judgement: &Judgement) -> Option<Option<String>> {
        let Some(submission) = self.record.submissions.get(&judgement.submission_id) else { return Some(None) };
        let is_frozen = self.record.state.thawed.is_none() && self.record.is_in_freeze(submission.contest_time);
        is_frozen.then(|| submission.team_id.clone())
    }

    /// Tells the others what the start or the thaw lets out.
    fn enter(&mut self, state: State) {
        self.tell(Reach::Everyone, Event::State(state));
        let mut released = Vec::new();
        if state.started.is_some() && self.record.hides_problems() {
            released.extend(self.record.problems.values().map(|problem| (None, Event::Problem(problem.clone()))));
        }
        if state.thawed.is_some() {
            let judgements = self.record.judgements.values();
            released.extend(judgements.filter_map(|it| Some((self.withheld(it)?, Event::Judgement(it.clone())))));
        }
        released.into_iter().for_each(|(author, event)| self.tell(Reach::Outside(author), event));
    }

    fn clarify(&mut self, clarification: &Clarification) {
        let whole = Event::Clarification(clarification.clone());
        if let Some(team) = clarification.from_team_id.clone().or(clarification.to_team_id.clone()) {
            return self.tell(Reach::Inside(Some(team)), whole);
        }
        let question = clarification.reply_to_id.as_ref().and_then(|id| self.record.clarifications.get(id));
        let asker = question.and_then(|question| question.from_team_id.clone());
        self.tell(Reach::Inside(asker.clone()), whole);
        let unlinked = Clarification { reply_to_id: None, ..clarification.clone() };
        self.tell(Reach::Outside(asker), Event::Clarification(unlinked));
    }

    /// Takes in the next.
    pub fn apply(&mut self, Entry { event, side }: Entry) {
        self.entries += 1;
        if side == Some(Side::Public) {
            match &event {
                Event::Award(award) => self.public_awards.insert(award.id.clone(), award.clone()),
                other => self.public_awards.swap_remove(other.id().unwrap_or_default()),
            };
            return self.tell(Reach::Outside(None), event);
        }
        let is_secret = match event.kind() {
            Kind::Problem => self.record.hides_problems(),
            Kind::Award => true,
            _ => false,
        };
        match &event {
            _ if is_secret => self.tell(Reach::Inside(None), event.clone()),
            Event::State(state) => self.enter(*state),
            Event::Submission(submission) => {
                let unread = Submission { files: Some(Vec::new()), entry_point: None, ..submission.clone() };
                self.tell(Reach::Inside(submission.team_id.clone()), event.clone());
                self.tell(Reach::Outside(submission.team_id.clone()), Event::Submission(unread));
            }
            Event::Judgement(it) => self.tell(self.withheld(it).map_or(Reach::Everyone, Reach::Inside), event.clone()),
            Event::Clarification(clarification) => self.clarify(clarification),
            _ => self.tell(Reach::Everyone, event.clone()),
        }
        if !matches!(event.kind(), Kind::Award | Kind::Clarification) {
            self.boards = Default::default();
        }
        self.record.apply(event);
    }

    /// The audience's events from a place among all notices, each with the place after it.
    pub fn told(&self, audience: &Audience, from: usize) -> impl DoubleEndedIterator<Item = (usize, &Arc<Event>)> {
        let notices = self.notices[from..].iter().enumerate();
        notices.filter(|(_, (reach, _))| reach.has(audience)).map(move |(at, (_, event))| (from + at + 1, event))
    }

    /// The objects of a kind that the audience knows, as it knows them.
    pub fn objects(&self, audience: &Audience, kind: Kind) -> Vec<Arc<Event>> {
        let of_kind = self.told(audience, 0).filter(|(_, event)| event.kind() == kind);
        let last: IndexMap<_, _> = of_kind.map(|(_, event)| (event.id(), event)).collect();
        last.into_values().filter(|event| !matches!(***event, Event::Deleted(..))).cloned().collect()
    }

    /// The main one.
    pub fn scoreboard(&self, side: Side) -> Arc<Scoreboard> {
        let is_all_out = !self.record.hides_problems() && !self.record.state.is_frozen();
        let side = if is_all_out { Side::Public } else { side };
        self.boards[side as usize].get_or_init(|| Scoreboard::of(&self.record, side.sight()).into()).clone()
    }

    /// The entries that bring both sides' awards in line with their scoreboards.
    pub fn awards_due(&self) -> Vec<Entry> {
        let mut due = Vec::new();
        for (side, given) in [(Side::Jury, &self.record.awards), (Side::Public, &self.public_awards)] {
            let earned = awards::of(&self.record, &self.scoreboard(side));
            let void = given.keys().filter(|id| earned.iter().all(|award| award.id != **id));
            let deletions = void.map(|id| Event::Deleted(Kind::Award, id.clone()));
            let changes = earned.iter().filter(|award| given.get(&award.id) != Some(award)).cloned().map(Event::Award);
            due.extend(deletions.chain(changes).map(|event| Entry { event, side: Some(side) }));
        }
        due
    }
}
