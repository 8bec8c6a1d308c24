//! A problem's stored cases together with those drawn from one seed. Every command judges through [`Exam::judge`].

mod calls;
mod cases;
mod credit;
mod doubts;
mod explain;
mod minimise;
mod plan;
mod probe;

pub use cases::EarlierInput;
pub(crate) use minimise::Effort;
pub use probe::{Counterexample, Fault};
pub(crate) use probe::{Matters, Probe, Sighting};

use crate::{Oracle, Progress, TableStore, oracle::Lazy, table::Table};
use assize_judge::{
    Build, Digest, Error, Judgement, Membership, Options, Result, Source, Spool, TableCoverage, TestCase, Verdict,
};
use plan::{Planner, Sweep};
use std::{
    collections::HashSet,
    sync::{Mutex, OnceLock},
};

#[derive(Clone, Copy, Debug)]
pub struct Draw {
    pub seed: u64,
    /// Queries, or whole inputs where the model has no `queries`. `None` is the default.
    pub count: Option<u64>,
    /// Every row of the answer table too, however large it is.
    pub exhaustive: bool,
    is_wanted: bool,
}

impl Draw {
    pub fn new(seed: u64, count: Option<u64>, exhaustive: bool) -> Self {
        Self { seed, count, exhaustive, is_wanted: true }
    }

    /// No case at all, not even the edges.
    pub fn none() -> Self {
        Self { is_wanted: false, ..Self::new(0, None, false) }
    }
}

pub struct Exam<'a> {
    pub oracle: &'a Oracle<'a>,
    draw: Draw,
    pub(crate) table: Option<Table<'a>>,
    drawn: Vec<TestCase>,
    /// They come after the drawn cases.
    sweeps: Vec<Sweep<'a>>,
    /// For each stored case, and then for each drawn one.
    memberships: Vec<Membership>,
    /// The rows of the answer table that the drawn cases ask for.
    checked_rows: HashSet<u64>,
    /// For each case, how many of its queries are marked.
    marks: Lazy<Vec<usize>>,
    /// Why each input that was drawn and left out was refused.
    pub(crate) refusals: Vec<String>,
    /// Why shapes were drawn below their full size.
    pub(crate) shortfalls: Vec<String>,
    /// The problem's own failure, which makes every verdict `JE`. A judgement may bring it to light.
    fault: OnceLock<String>,
    /// The cases on which no accepted solution contradicts the reference.
    confirmed: Mutex<HashSet<Digest>>,
    /// Holds the drawn cases.
    spool: Spool,
}

impl<'a> Exam<'a> {
    /// Builds the answer table if the problem has one and it is not stored, and draws and answers the cases.
    pub fn prepare(oracle: &'a Oracle<'a>, store: &dyn TableStore, draw: Draw, progress: Progress) -> Result<Self> {
        let mut exam = Self {
            oracle,
            draw: Draw { exhaustive: draw.exhaustive || oracle.trial.problem.exhaustive, ..draw },
            table: None,
            drawn: Vec::new(),
            sweeps: Vec::new(),
            memberships: Vec::new(),
            checked_rows: HashSet::new(),
            marks: Lazy::new(),
            refusals: Vec::new(),
            shortfalls: Vec::new(),
            fault: OnceLock::new(),
            confirmed: Mutex::default(),
            spool: Spool::new(oracle.trial.judge.cache()),
        };
        match exam.draw_cases(store, progress) {
            Err(Error::Problem(why)) => exam.fault = why.into(),
            other => other?,
        }
        Ok(exam)
    }

    fn draw_cases(&mut self, store: &dyn TableStore, progress: Progress) -> Result<()> {
        let oracle = self.oracle;
        let problem = oracle.trial.problem;
        if self.draw.exhaustive || problem.precompute {
            self.table = Some(oracle.table(store, progress)?);
        }
        self.memberships =
            problem.cases.iter().map(|case| self.groups_that_hold(&case.input)).collect::<Result<_>>()?;
        let can_draw = self.draw.is_wanted
            && oracle.trial.fault().is_none()
            && problem.draws_cases()
            && oracle.can_judge_new_cases()?;
        if let Some(calls) = oracle.calls.as_ref().filter(|_| can_draw) {
            return self.draw_calls(calls, progress);
        }
        let Some(model) = oracle.model().filter(|_| can_draw) else {
            self.draw.count = Some(0);
            return Ok(());
        };
        let asked = self.draw;
        self.draw.count = Some(plan::count_for(model, asked.count)?);
        let planner = Planner { oracle, table: self.table.as_ref(), draw: asked, store, spool: &self.spool, progress };
        self.make_cases(planner.plan(model)?, progress)?;
        oracle.require_agreement(&self.drawn)
    }

    /// Why every verdict would be `JE`.
    pub fn fault(&self) -> Option<&str> {
        self.oracle.trial.fault().or(self.fault.get().map(String::as_str))
    }

    /// The cases that were drawn, without those of a sweep that is not cheap.
    pub fn drawn(&self) -> &[TestCase] {
        &self.drawn
    }

    /// How much of the answer table the cases cover, if there is one.
    pub(crate) fn coverage(&self) -> Option<TableCoverage> {
        let rows = self.table.as_ref()?.grid.rows;
        let is_swept = self.sweeps.iter().any(|sweep| sweep.grid.rows == rows);
        Some(TableCoverage { checked: if is_swept { rows } else { self.checked_rows.len() as u64 }, rows })
    }

    /// The verdict and the score alone, with the failing case as it was drawn.
    pub fn run(&self, source: &Source, options: &Options) -> Result<Judgement> {
        let trial = self.oracle.trial;
        let mut judgement = match self.fault.get() {
            None => {
                let mut options = *options;
                options.extra = Some(self);
                trial.judge(source, &options)?
            }
            Some(why) => {
                let mut judgement = trial.unjudged(source, trial.admit(source)?, options.seconds)?;
                judgement.fail_as_judge(why.clone());
                judgement
            }
        };
        self.record_draw(&mut judgement);
        judgement.table = self.coverage().filter(|_| judgement.verdict == Verdict::AC);
        Ok(judgement)
    }

    pub fn judge(&self, source: &Source, options: &Options) -> Result<Judgement> {
        let mut judgement = self.run(source, options)?;
        match self.elaborate(&mut judgement, source, options).and_then(|()| self.weigh_doubts(&mut judgement)) {
            Err(Error::Problem(why)) => judgement.fail_as_judge(why),
            other => other?,
        }
        let trial = self.oracle.trial;
        for (verdict, failure) in judgement.failures_mut().filter(|_| options.diagnoses) {
            if options.shows_secrets || failure.case.as_ref().is_some_and(|name| !trial.problem.hides_case(name)) {
                trial.diagnose(source, verdict, failure, options.seconds)?;
            }
        }
        if options.by_query {
            self.oracle.trial.problem.weigh(&mut judgement);
            judgement.give_partial_score();
        }
        Ok(judgement)
    }

    fn failed_a_drawn_case(&self, judgement: &Judgement) -> bool {
        let stored = self.oracle.trial.problem.cases.len();
        judgement.cases.iter().skip(stored).any(|case| case.verdict != Verdict::AC)
    }

    /// Gives credit by query, and shrinks the failure.
    fn elaborate(&self, judgement: &mut Judgement, source: &Source, options: &Options) -> Result<()> {
        let gives_credit = options.by_query && self.model_of_queries().is_some();
        let has_more_to_do = match judgement.verdict {
            Verdict::CE | Verdict::JE => false,
            Verdict::AC => gives_credit,
            _ => self.oracle.model().is_some() || self.oracle.calls.is_some() && self.failed_a_drawn_case(judgement),
        };
        if !has_more_to_do {
            return Ok(());
        }
        let Build::Ready(program) = self.oracle.trial.build(source)?.1 else { return Ok(()) };
        if gives_credit {
            self.give_credit(judgement, &program, options)?;
        }
        let mut failures = judgement.failures_mut();
        failures.try_for_each(|(verdict, failure)| self.explain(verdict, failure, source, &program, options.seconds))
    }

    fn record_draw(&self, judgement: &mut Judgement) {
        judgement.seed = self.draw.seed;
        judgement.record.draw = self.draw.count.unwrap_or(0);
        judgement.record.exhaustive = self.coverage().is_some_and(|table| table.checked == table.rows);
        // The answers in a sweep are in no other digest.
        if let Some(table) = &self.table {
            let own = &mut judgement.record.conditions_digest;
            *own = Digest::of(&(&own, table.conditions)).to_string();
        }
        judgement.record.drawn_digest =
            Digest::of(&self.drawn.iter().map(|case| case.digest).collect::<Vec<_>>()).to_string();
    }

    /// Whether an earlier judgement was of this very source, on these cases and under these rules.
    pub fn would_repeat(&self, earlier: &Judgement, source: &Source, options: &Options) -> bool {
        let trial = self.oracle.trial;
        let Ok(mut now) = trial.admit(source).and_then(|language| trial.unjudged(source, language, options.seconds))
        else {
            return false;
        };
        self.record_draw(&mut now);
        now.record.isolation = earlier.record.isolation.clone();
        let conditions = |it: &Judgement| Digest::of(&(&it.problem, &it.submission, it.seed, &it.record));
        let gives_credit = options.by_query && self.model_of_queries().is_some();
        earlier.verdict != Verdict::JE
            && self.fault().is_none()
            && conditions(earlier) == conditions(&now)
            && earlier.cases.iter().all(|case| case.credit.is_some() == gives_credit)
            && !earlier.cases.iter().any(|case| case.cut_short && (options.never_gives_up || !gives_credit))
    }
}
