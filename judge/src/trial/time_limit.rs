//! The time limit: as stated, or inferred from the example submissions as the package format says.

use super::{Options, Trial};
use crate::{Digest, Error, Example, Judgement, Limits, Result, TimeBound, Verdict};
use serde::{Deserialize, Serialize};
use std::{
    fs::File,
    io::{BufRead, BufReader},
};

const MEMOS: &str = "time-limits";

#[derive(Serialize, Deserialize)]
pub(super) struct Inferred {
    seconds: f64,
    /// A solution that could not be timed here. With it the limit might be longer, but never shorter.
    untimed: Option<String>,
}

/// Timings are kept only for the processor that made them.
pub(super) fn machine() -> Option<String> {
    let lines = BufReader::new(File::open("/proc/cpuinfo").ok()?).lines();
    lines.map_while(Result::ok).find(|line| line.starts_with("model name") || line.starts_with("CPU part"))
}

impl Limits {
    /// How long a solution may run while the limit is still unknown.
    pub const UNKNOWN_SECONDS: f64 = 40.0;

    /// The least whole step that leaves the slowest run its margin.
    pub fn infer(&self, slowest_seconds: f64) -> f64 {
        let steps = (slowest_seconds * self.pass_margin / self.resolution).ceil().max(1.0);
        (steps * self.resolution * 1000.0).round() / 1000.0
    }
}

impl Example {
    pub fn bounds_time(&self, side: TimeBound) -> bool {
        self.expectations.iter().any(|expectation| expectation.bounds == Some(side))
    }

    /// The seconds of the slowest case that bounds the limit on that side, and its name.
    pub fn slowest<'j>(&self, judgement: &'j Judgement, side: TimeBound) -> Option<(f64, &'j str)> {
        let bounds = |case: &str| self.expectations.iter().any(|rule| rule.bounds == Some(side) && rule.covers(case));
        let timed = judgement
            .cases
            .iter()
            .filter(|case| bounds(&case.name) && (side == TimeBound::Upper || case.verdict != Verdict::TLE));
        timed.map(|case| (case.cpu_ms / 1000.0, case.name.as_str())).max_by(|left, right| left.0.total_cmp(&right.0))
    }

    /// Whether a judgement went far enough to show how long it takes.
    pub fn is_timed_by(&self, judgement: &Judgement) -> bool {
        match judgement.verdict {
            Verdict::AC => true,
            Verdict::CE | Verdict::JE => false,
            _ => self.folder != "accepted",
        }
    }

    /// Whether any expectation is about each case, so that none may be left out.
    pub fn needs_all_cases(&self) -> bool {
        let says_nothing =
            |rule: &crate::Expectation| rule.permitted.len() == 4 && rule.required.len() == 4 && rule.message.is_none();
        self.expectations.iter().any(|rule| !rule.overall && !says_nothing(rule))
    }
}

impl Trial<'_> {
    /// The stated limit, or the inferred one, which is kept for this package and machine.
    pub fn time_limit(&self) -> Result<f64> {
        if let Some(seconds) = self.known_time_limit() {
            return Ok(seconds);
        }
        let timed: Vec<&Example> =
            self.problem.examples.iter().filter(|example| example.bounds_time(TimeBound::Lower)).collect();
        let judgements = self.judge.for_each(&timed, |example| {
            let options = Options { all_cases: example.needs_all_cases(), ..Options::new(Limits::UNKNOWN_SECONDS) };
            match self.problem.example_source(example).and_then(|source| self.judge(&source, &options)) {
                Err(Error::Input(_) | Error::Unavailable(_)) => Ok(None),
                other => other.map(Some),
            }
        })?;
        let each = || timed.iter().zip(&judgements);
        let times = each().filter_map(|(example, judgement)| example.slowest(judgement.as_ref()?, TimeBound::Lower));
        let slowest = times.map(|(seconds, _)| seconds).reduce(f64::max).ok_or_else(|| {
            let name = &self.problem.name;
            Error::Input(format!("{name} states no time limit, and has no accepted solution that runs here to infer one from; put the seconds in a file named .timelimit"))
        })?;
        let untimed = each().find(|(example, judgement)| !judgement.as_ref().is_some_and(|it| example.is_timed_by(it)));
        let seconds = self.problem.limits.infer(slowest);
        self.remember_time_limit(seconds, untimed.map(|(example, _)| *example));
        Ok(seconds)
    }

    /// The limit, if it can be had without running anything.
    pub fn known_time_limit(&self) -> Option<f64> {
        // With a broken validator every verdict is a judge error, under any limit.
        if let Some(seconds) = self.problem.limits.seconds.or(self.fault().map(|_| 1.0)) {
            return Some(seconds);
        }
        if self.inferred.get().is_none() {
            let _ = self.inferred.set(self.judge.memos(MEMOS).recall(self.time_limit_key())?);
        }
        self.inferred.get().map(|inferred| inferred.seconds)
    }

    /// `untimed` is a solution that bounds the limit from below, and whose time is not known.
    pub fn remember_time_limit(&self, seconds: f64, untimed: Option<&Example>) {
        let inferred = Inferred { seconds, untimed: untimed.map(|example| example.name.clone()) };
        self.judge.memos(MEMOS).remember(self.time_limit_key(), &inferred);
        let _ = self.inferred.set(inferred);
    }

    /// Why a time-out may be the limit's fault. Any other verdict stands.
    pub fn doubt_in_time_limit(&self) -> Option<String> {
        let Inferred { seconds, untimed } = self.inferred.get()?;
        Some(format!(
            "The time limit of {seconds} s may be too short: it is inferred without {}, which does not run here. State the limit in a file named .timelimit, or install that language.",
            untimed.as_ref()?
        ))
    }

    fn time_limit_key(&self) -> Digest {
        let timed = self.problem.examples.iter().filter(|example| example.bounds_time(TimeBound::Lower));
        let conditions = |example| {
            let source = self.problem.example_source(example).ok()?;
            self.conditions(&source, self.admit(&source).ok()?).ok()
        };
        Digest::of(&(self.problem.digest, Vec::from_iter(timed.map(conditions))))
    }
}
