//! The result of one program on one case, and when an earlier one may stand for it.

use super::Trial;
use crate::{Digest, Failure, Program, Result, TestCase, Verdict, engine::despite_mishaps, parallel::lock};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{collections::HashMap, sync::Mutex};

/// A run that ends within this many time limits may have been slowed by its neighbours.
pub(super) const BORDERLINE: f64 = 1.5;
/// Two times of one case that differ by no more than this share owe nothing to the load.
const STEADY: f64 = 0.03;
/// In time limits. A steady program that needs more would be late on an empty machine too.
const CLEARLY_LATE: f64 = 1.05;

/// The number that a validator wrote for an accepted output.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Award {
    Score(f64),
    Multiplier(f64),
}

/// It does not depend on the time limit, only on how long the run was allowed to last.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    pub failure: Option<Failure>,
    pub judge_message: Option<String>,
    /// The start of what a failing program printed. Only [`Trial::run_case`] keeps it.
    #[serde(skip)]
    pub output: Vec<u8>,
    pub(crate) cpu_ms: f64,
    pub(crate) wall_ms: f64,
    pub(crate) memory_kib: u64,
    pub(crate) award: Option<Award>,
    pub(crate) output_digest: Option<String>,
    pub(crate) allowed_seconds: f64,
    /// It timed out on the clock after waiting long for a core, or something killed it.
    pub(crate) starved: bool,
    pub(crate) rerun_alone: bool,
    /// The program did not come as far as the case, in a problem where that is known.
    pub(crate) never_loaded: bool,
    pub(crate) remarks: Vec<String>,
    /// Settings with which a wrong output would be right.
    pub(crate) forgiven_by: Vec<String>,
    /// What [`Trial::remembered`] keeps in the cache, in place of a run's result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) memo: Option<String>,
}

/// Where outcomes are kept between judgements.
pub trait OutcomeCache: Sync {
    fn get(&self, key: Digest) -> Option<Outcome>;
    fn put(&self, key: Digest, outcome: &Outcome);
}

pub(super) struct Memory<T>(Mutex<HashMap<Digest, T>>);

impl<T> Default for Memory<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memory<T> {
    pub fn get(&self, key: Digest) -> Option<T> {
        lock(&self.0).get(&key).cloned()
    }

    pub fn put(&self, key: Digest, value: T) {
        lock(&self.0).insert(key, value);
    }
}

impl Outcome {
    pub(super) fn new(verdict: Verdict, failure: Option<Failure>) -> Self {
        Self {
            verdict,
            failure,
            judge_message: None,
            output: Vec::new(),
            cpu_ms: 0.0,
            wall_ms: 0.0,
            memory_kib: 0,
            award: None,
            output_digest: None,
            allowed_seconds: 0.0,
            starved: false,
            rerun_alone: false,
            never_loaded: false,
            remarks: Vec::new(),
            forgiven_by: Vec::new(),
            memo: None,
        }
    }

    /// Whether both are accepted, with the same score.
    pub fn earns_as_much_as(&self, other: &Self) -> bool {
        self.verdict == Verdict::AC && other.verdict == Verdict::AC && self.award == other.award
    }

    pub(super) fn judge_error(why: String) -> Self {
        Self::new(Verdict::JE, Some(Failure::saying(why)))
    }

    fn ended_late(&self, seconds: f64) -> bool {
        !matches!(self.verdict, Verdict::TLE | Verdict::JE) && self.cpu_ms > seconds * 1000.0
    }

    fn is_borderline(&self, seconds: f64) -> bool {
        !self.rerun_alone && (self.starved || self.ended_late(seconds) && self.cpu_ms <= seconds * BORDERLINE * 1000.0)
    }

    fn or_better(self, again: Self) -> Self {
        if self.starved || again.verdict != Verdict::TLE && again.cpu_ms < self.cpu_ms { again } else { self }
    }

    fn under_limit(self, seconds: f64) -> Self {
        if !self.ended_late(seconds) {
            return self;
        }
        let message = format!("The program took {:.2} s, and the limit is {seconds} s.", self.cpu_ms / 1000.0);
        Self { verdict: Verdict::TLE, failure: Some(Failure::saying(message)), award: None, ..self }
    }
}

/// How long one run may take, and how long it may be left running.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub limit: f64,
    pub allowed: f64,
    /// A repeat is a run of its own, which an earlier outcome cannot stand for.
    pub repeat: bool,
}

impl Trial<'_> {
    /// Runs one case under a time limit, whatever is cached.
    pub fn run_case(
        &self,
        program: &Program,
        case: &TestCase,
        seconds: f64,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Outcome> {
        let clock = Clock { limit: seconds, allowed: seconds * BORDERLINE, repeat: false };
        Ok(self.settle(program, case, clock, None, cancelled)?.0.under_limit(seconds))
    }

    /// As [`Self::run_case`], but an earlier outcome may stand for the run.
    pub fn verdict_on(&self, program: &Program, case: &TestCase, seconds: f64) -> Result<Verdict> {
        let clock = Clock { limit: seconds, allowed: seconds * BORDERLINE, repeat: false };
        Ok(self.outcome(program, case, clock, &Memory::default(), &|| false)?.verdict)
    }

    /// Whether two runs on a case print the same bytes.
    pub fn prints_the_same_twice(&self, program: &Program, case: &TestCase, seconds: f64) -> Result<bool> {
        let run = |repeat| {
            self.outcome(program, case, Clock { limit: seconds, allowed: seconds, repeat }, &Memory::default(), &|| {
                false
            })
        };
        Ok(run(false)?.output_digest == run(true)?.output_digest)
    }

    /// Looks for a fault in a program, unless the cache says that this search, named by `key`, has found none before.
    pub fn unless_cleared<T>(
        &self,
        program: &Program,
        key: Digest,
        find_fault: impl FnOnce() -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let key = Digest::of(&("cleared", self.context, self.comparison_digest(), program.digest(), key));
        if self.cache.is_some_and(|cache| cache.get(key).is_some()) {
            return Ok(None);
        }
        let fault = find_fault()?;
        if let (None, Some(cache)) = (&fault, self.cache) {
            cache.put(key, &Outcome::new(Verdict::AC, None));
        }
        Ok(fault)
    }

    /// What `find` gives, unless the cache has it. `key` covers all that it depends on beside the problem's rules and
    /// its checker.
    pub fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        key: Digest,
        find: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let Some(cache) = self.cache else { return find() };
        let key = Digest::of(&("remembered", self.context, key));
        if let Some(known) = cache.get(key).and_then(|outcome| serde_json::from_str(&outcome.memo?).ok()) {
            return Ok(known);
        }
        let found = find()?;
        cache.put(key, &Outcome { memo: serde_json::to_string(&found).ok(), ..Outcome::new(Verdict::AC, None) });
        Ok(found)
    }

    /// `recent` lets a case that stands in several groups run once.
    pub(super) fn outcome(
        &self,
        program: &Program,
        case: &TestCase,
        clock: Clock,
        recent: &Memory<Outcome>,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Outcome> {
        let key = Digest::of(&(self.context, program.digest(), case.digest, clock.repeat));
        let known = recent.get(key).or_else(|| self.cache?.get(key));
        let known = known.filter(|known| known.verdict != Verdict::TLE || known.allowed_seconds >= clock.allowed);
        let (mut outcome, is_new) = self.settle(program, case, clock, known, cancelled)?;
        outcome.output = Vec::new();
        if is_new && outcome.verdict != Verdict::JE {
            recent.put(key, outcome.clone());
            self.cache.inspect(|cache| cache.put(key, &outcome));
        }
        Ok(outcome.under_limit(clock.limit))
    }

    /// The better of a borderline outcome and its reruns. Only a program that the machine's load is seen to slow down
    /// is worth stopping every core for.
    fn rerun(&self, mut best: Outcome, limit: f64, run: &dyn Fn() -> Result<Outcome>) -> Result<Outcome> {
        if !best.starved
            && let Some(_quiet) = self.judge.quieten_machine()
        {
            let again = run()?;
            let is_steady = (again.cpu_ms - best.cpu_ms).abs() <= STEADY * best.cpu_ms && !again.starved;
            best = best.or_better(again);
            if !best.is_borderline(limit) || is_steady && best.cpu_ms > limit * CLEARLY_LATE * 1000.0 {
                return Ok(best);
            }
        }
        let _alone = self.judge.take_machine();
        Ok(best.or_better(run()?))
    }

    /// Runs a case unless its outcome is known, and again if that is borderline. True if anything ran.
    fn settle(
        &self,
        program: &Program,
        case: &TestCase,
        clock: Clock,
        known: Option<Outcome>,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<(Outcome, bool)> {
        let is_new = known.is_none();
        let run = || self.execute_as_meant(program, case, clock.allowed, cancelled);
        let mut outcome = match known {
            Some(known) => known,
            None => {
                let _shared = self.judge.share_machine();
                run()?
            }
        };
        let is_borderline = outcome.is_borderline(clock.limit);
        if is_borderline {
            outcome = Outcome { rerun_alone: true, ..self.rerun(outcome, clock.limit, &run)? };
        }
        if is_new || is_borderline {
            program.account_for(self.judge, outcome.verdict == Verdict::AC)?;
        }
        Ok((outcome, is_new || is_borderline))
    }

    /// A test that is typed by hand often lacks its last line break, and its author meant one. It cannot simply be
    /// added, since the answer may count characters. So a program passes if it does so either way.
    fn execute_as_meant(
        &self,
        program: &Program,
        case: &TestCase,
        seconds: f64,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Outcome> {
        let execute = |case: &TestCase| despite_mishaps(|| self.execute(program, case, seconds, cancelled));
        let outcome = execute(case)?;
        let is_lenient = self.problem.forgives_last_line_break();
        if matches!(outcome.verdict, Verdict::AC | Verdict::JE) || !is_lenient || !case.input.lacks_last_line_break()? {
            return Ok(outcome);
        }
        let again = execute(&TestCase { input: case.input.with_last_line_break()?, ..case.clone() })?;
        Ok(if again.verdict == Verdict::AC { again } else { outcome })
    }
}
