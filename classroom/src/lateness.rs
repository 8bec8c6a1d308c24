//! Which of a student's attempts count, and what lateness costs.

use super::{Mark, intake::Handin};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Attempt {
    /// The last, unless it is late and scores less than the last on time
    #[default]
    LastOrOnTime,
    /// The last, whatever it scores
    Last,
    /// The one that scores most
    Best,
    /// The best on time, or the best of all where none was
    BestOnTime,
}

#[derive(Clone, Copy)]
pub struct Lateness {
    pub attempt: Attempt,
    /// The percentage of its score that a late attempt loses.
    pub penalty: f64,
}

impl Lateness {
    /// The attempts of which the best counts, the latest first.
    pub(super) fn contenders(self, last: &Handin) -> Vec<&Handin> {
        let all = std::iter::once(last).chain(&last.earlier);
        let mut on_time = all.clone().filter(|attempt| !attempt.late).peekable();
        match self.attempt {
            Attempt::LastOrOnTime if last.late => [last].into_iter().chain(on_time.next()).collect(),
            Attempt::LastOrOnTime | Attempt::Last => vec![last],
            Attempt::BestOnTime if on_time.peek().is_some() => on_time.collect(),
            Attempt::BestOnTime | Attempt::Best => all.collect(),
        }
    }

    pub(super) fn charge(self, mark: &mut Mark, is_late: bool) {
        if let Some(earned) = mark.earned.as_mut().filter(|earned| is_late && self.penalty > 0.0 && **earned > 0.0) {
            *earned *= (100.0 - self.penalty) / 100.0;
            mark.late_penalty = Some(self.penalty);
        }
    }
}
