//! A contest's clock: the state that is due, and which changes to its times are allowed. The past stays as it was.

use crate::{
    Moment, Record, Span,
    objects::{Contest, State},
};
use assize_judge::{Error, Result};

const LONGEST: Span = Span::of_minutes(366 * 24 * 60);
/// From 2000 to 2200.
const MOMENTS: std::ops::Range<Moment> = Moment(946_684_800_000)..Moment(7_258_118_400_000);

/// What an organiser does to the clock.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    /// At a time that is to come, or at none yet. With a pause, that much of the countdown is left.
    Start {
        /// `None` holds the contest back.
        time: Option<Moment>,
        /// Only without a time.
        pause: Option<Span>,
    },
    /// Of the whole contest, and of its frozen end. A freeze that has begun goes on to the new end.
    Lengths {
        /// From the start.
        duration: Span,
        /// Before the end.
        freeze: Span,
    },
    /// The problems are out at once.
    StartNow,
    /// Until the thaw.
    FreezeNow,
    /// Later submissions are practice.
    EndNow,
    /// A time that has passed means now.
    Thaw(Moment),
}

fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Input(otherwise.into())) }
}

impl Contest {
    /// Refuses times that no contest can have.
    pub fn check(&self) -> Result<()> {
        require(self.duration.0 > 0 && self.duration <= LONGEST, "A contest lasts from a second to a year.")?;
        let is_within = self.scoreboard_freeze_duration <= Some(self.duration);
        require(is_within, "The freeze cannot be longer than the contest.")?;
        require(self.penalty() <= Span::of_minutes(24 * 60), "The penalty may be at most a day.")?;
        let mut times = [self.start_time, self.scoreboard_thaw_time].into_iter().flatten();
        require(times.all(|time| MOMENTS.contains(&time)), "A contest's times lie between the years 2000 and 2200.")
    }

    /// Where it has a start.
    pub fn end_time(&self) -> Option<Moment> {
        self.start_time.map(|start| start + self.duration)
    }
}

impl Record {
    /// It is negative before the start, and 0 while none is set.
    pub fn contest_time(&self, time: Moment) -> Span {
        time - self.state.started.or(self.contest.start_time).unwrap_or(time)
    }

    /// What the clock makes of the state. Each time is the scheduled one, however late it is noticed.
    pub fn state_at(&self, now: Moment) -> State {
        let Self { contest, state, .. } = self;
        let passed = |time: Option<Moment>| time.filter(|time| *time <= now);
        let started = state.started.or(passed(contest.start_time));
        let after = |span: Option<Span>| passed(started.zip(span).map(|(started, span)| started + span));
        let frozen = state.frozen.or(after(contest.freezes_after()));
        let ended = state.ended.or(after(Some(contest.duration)));
        let thawed = state.thawed.or(passed(contest.scoreboard_thaw_time).filter(|_| frozen.and(ended).is_some()));
        State { started, frozen, ended, thawed, ..*state }
    }

    /// The contest after a change, or why it cannot be made.
    pub fn changed(&self, change: Change, now: Moment) -> Result<Contest> {
        let state = self.state_at(now);
        // A submission of this very millisecond is still from before the change.
        let elapsed = Span(self.contest_time(now).0 + 1);
        let mut contest = self.contest.clone();
        match change {
            Change::StartNow => return self.changed(Change::Start { time: Some(now), pause: None }, now),
            Change::Start { time, pause } => {
                require(state.started.is_none(), "The contest has started, so its start cannot be moved.")?;
                require(time.is_none_or(|time| time >= now), "That start has passed. Give a later one.")?;
                require(time.and(pause).is_none(), "A countdown is paused only while there is no start.")?;
                require(pause.is_none_or(|pause| pause.0 >= 0), "A pause cannot be negative.")?;
                contest.start_time = time;
                contest.countdown_pause_time = pause;
            }
            Change::FreezeNow => {
                require(state.is_running() && state.frozen.is_none(), "Only a running scoreboard can be frozen.")?;
                contest.scoreboard_freeze_duration = Some(contest.duration - elapsed);
            }
            Change::EndNow => {
                require(state.is_running(), "The contest is not running.")?;
                return self.changed(Change::Lengths { duration: elapsed, freeze: Span(0) }, now);
            }
            Change::Lengths { duration, freeze } => {
                require(state.ended.is_none(), "The contest has ended, so its length cannot be changed.")?;
                let is_ahead = |point: Span| state.started.is_none() || point >= elapsed;
                require(is_ahead(duration), "That end has passed. Give a longer duration, or end the contest now.")?;
                let frozen_after = contest.freezes_after().filter(|_| state.frozen.is_some());
                let may_freeze = frozen_after.is_some() || is_ahead(duration - freeze);
                require(may_freeze, "That freeze would have begun already. Give a shorter one, or freeze now.")?;
                contest.duration = duration;
                contest.scoreboard_freeze_duration = Some(frozen_after.map_or(freeze, |after| duration - after));
            }
            Change::Thaw(time) => {
                let will_freeze = contest.freezes_after().is_some() && state.thawed.is_none();
                require(will_freeze, "The scoreboard is not frozen.")?;
                contest.scoreboard_thaw_time = Some(time.max(now));
            }
        }
        let is_late_enough = |thaw| contest.end_time().is_some_and(|end| end <= thaw);
        if !contest.scoreboard_thaw_time.is_none_or(is_late_enough) {
            require(!matches!(change, Change::Thaw(_)), "The scoreboard can be thawed only after the end.")?;
            // The end has moved past it.
            contest.scoreboard_thaw_time = None;
        }
        contest.check().map(|()| contest)
    }
}
