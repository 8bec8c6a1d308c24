//! The time limit: as stated, or inferred from the example submissions as the package format says.

use super::{Options, Trial};
use crate::{Digest, Error, Example, Judgement, Limits, Result, TimeBound, Verdict, files};
use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
};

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
        if let Some(seconds) = self.known_time_limit()? {
            return Ok(seconds);
        }
        let timed: Vec<&Example> =
            self.problem.examples.iter().filter(|example| example.bounds_time(TimeBound::Lower)).collect();
        let slowest = self.judge.for_each(&timed, |example| {
            let options = Options { all_cases: example.needs_all_cases(), ..Options::new(Limits::UNKNOWN_SECONDS) };
            match self.problem.example_source(example).and_then(|source| self.judge(&source, &options)) {
                Ok(judgement) => Ok(example.slowest(&judgement, TimeBound::Lower).map(|(seconds, _)| seconds)),
                Err(Error::Input(_) | Error::Unavailable(_)) => Ok(None),
                Err(other) => Err(other),
            }
        })?;
        let slowest = slowest.into_iter().flatten().reduce(f64::max).ok_or_else(|| {
            let name = &self.problem.name;
            Error::Input(format!("{name} states no time limit, and has no accepted solution that runs here to infer one from; put the seconds in a file named .timelimit"))
        })?;
        let seconds = self.problem.limits.infer(slowest);
        self.remember_time_limit(seconds)?;
        Ok(seconds)
    }

    /// The limit, if it can be had without running anything.
    pub fn known_time_limit(&self) -> Result<Option<f64>> {
        // With a broken validator every verdict is a judge error, under any limit.
        if let Some(seconds) = self.problem.limits.seconds.or(self.fault().map(|_| 1.0)) {
            return Ok(Some(seconds));
        }
        Ok(fs::read_to_string(self.time_limit_file()).ok().and_then(|text| text.parse().ok()))
    }

    pub fn remember_time_limit(&self, seconds: f64) -> Result<()> {
        let file = self.time_limit_file();
        file.parent().map_or(Ok(()), fs::create_dir_all)?;
        Ok(files::write_atomically(&file, seconds.to_string().as_bytes())?)
    }

    fn time_limit_file(&self) -> std::path::PathBuf {
        let timed = self.problem.examples.iter().filter(|example| example.bounds_time(TimeBound::Lower));
        let built_by = |source: crate::Source| {
            Some((source.digest(), self.judge.toolchain(&self.admit(&source).ok()?.id).ok()?.digest))
        };
        let sources: Vec<_> =
            timed.map(|example| self.problem.example_source(example).ok().and_then(built_by)).collect();
        self.judge.cache().join("time-limits").join(Digest::of(&(self.problem.digest, sources, machine())).to_string())
    }
}
