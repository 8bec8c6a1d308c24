//! One program against all the cases: runs them ahead of the grading, and writes the judgement.

use super::{
    Membership, Options, Outcome, Trial,
    grading::{self, Cases},
    outcome::{Clock, Memory},
    subtasks::Standing,
};
use crate::{CaseResult, Failure, Judgement, Program, Result, TestCase, Verdict, text};

/// After this many time-outs in a row, a program's next cases may be cut short.
const PATIENCE: usize = 2;
/// A program that has ended on some case is more likely slow than stuck.
const PATIENCE_ONCE_ENDED: usize = 4;

pub(super) struct Session<'a> {
    trial: &'a Trial<'a>,
    program: &'a Program,
    options: &'a Options<'a>,
    recent: Memory<Outcome>,
}

/// A case that was run, and whether it had less than the full time.
type Ran = (TestCase, Outcome, bool);

/// Takes the results in order, and remembers what the judgement needs of them.
struct Tally<'a> {
    session: &'a Session<'a>,
    next: &'a mut dyn FnMut(usize, Option<f64>) -> Result<Ran>,
    cases: Vec<CaseResult>,
    /// The first failure of each kind that can be the reported one.
    failures: Vec<(Verdict, Failure)>,
    standing: Standing<'a>,
    timeouts: usize,
    timeouts_in_a_row: usize,
    slowest_pass_ms: f64,
}

impl<'a> Session<'a> {
    pub fn new(trial: &'a Trial, program: &'a Program, options: &'a Options) -> Self {
        Self { trial, program, options, recent: Memory::default() }
    }

    fn count(&self) -> usize {
        self.trial.problem.cases.len() + self.options.extra.map_or(0, |extra| extra.count())
    }

    fn membership(&self, index: usize) -> Membership {
        self.options.extra.map_or(Membership::ALL, |extra| extra.membership(index))
    }

    fn run(&self, index: usize, short_time: Option<f64>, cancelled: &dyn Fn() -> bool) -> Result<Ran> {
        let stored = &self.trial.problem.cases;
        let case = match self.options.extra.filter(|_| index >= stored.len()) {
            Some(extra) => extra.case(index - stored.len())?,
            None => stored[index].clone(),
        };
        let limit = self.options.seconds;
        let clock = Clock { limit, allowed: short_time.unwrap_or(limit * self.options.overtime), repeat: false };
        let outcome = self.trial.outcome(self.program, &case, clock, &self.recent, cancelled)?;
        let cut_short = outcome.verdict == Verdict::TLE && outcome.allowed_seconds < limit;
        Ok((case, outcome, cut_short))
    }

    pub fn judge(&self, judgement: &mut Judgement) -> Result<()> {
        if self.options.cut_short {
            // A case's time then depends on the cases before it, so none can be run ahead.
            return self.tally(&mut |index, short_time| self.run(index, short_time, &|| false), judgement);
        }
        let run = |index, cancelled: &dyn Fn() -> bool| self.run(index, None, cancelled);
        self.trial.judge.in_order(self.count(), run, |next| self.tally(&mut |index, _| next(index), judgement))
    }

    fn tally(&self, next: &mut dyn FnMut(usize, Option<f64>) -> Result<Ran>, judgement: &mut Judgement) -> Result<()> {
        let problem = self.trial.problem;
        let mut tally = Tally {
            session: self,
            next,
            cases: Vec::new(),
            failures: Vec::new(),
            standing: Standing::new(&problem.subtasks),
            timeouts: 0,
            timeouts_in_a_row: 0,
            slowest_pass_ms: 0.0,
        };
        // A stored case may count for a subtask that the first failure has left standing.
        let has_subtasks = !problem.subtasks.is_empty();
        let groups = grading::grade(self.trial, &mut tally, self.options.all_cases || has_subtasks)?;
        let root = groups.last().expect("the root is always graded");
        // A failed sample that the package does not count takes nothing from a full score.
        let has_full_score = problem.scoring
            && root.verdict == Verdict::AC
            && root.max_score.is_some_and(|max| root.score >= max - grading::slack(max));
        if has_full_score {
            tally.failures.retain(|(verdict, _)| *verdict == Verdict::JE);
        }
        for index in problem.cases.len()..self.count() {
            if has_subtasks && index > 0 && self.membership(index) != self.membership(index - 1) {
                tally.start_subtask();
            }
            if tally.failures.is_empty() || self.options.all_cases || tally.standing.is_at_stake(self.membership(index))
            {
                tally.outcome(index, &|_| Ok(0.0))?;
            }
        }
        let Tally { cases, mut failures, standing, .. } = tally;
        let reported = failures.iter().position(|(verdict, _)| *verdict == Verdict::JE).unwrap_or(0);
        (judgement.verdict, judgement.failure) = match failures.is_empty() {
            false => {
                let (verdict, failure) = failures.swap_remove(reported);
                (verdict, Some(failure))
            }
            true => (
                root.verdict,
                (root.verdict != Verdict::AC).then(|| Failure::saying("The problem's grader gave this verdict.")),
            ),
        };
        let groups = if has_subtasks { standing.results(judgement.verdict) } else { groups };
        judgement.score = match judgement.verdict {
            Verdict::JE => 0.0,
            _ if problem.gives_scores() => groups.last().expect("the root is always graded").score,
            Verdict::AC => grading::PASS_SCORE,
            _ => 0.0,
        };
        (judgement.cases, judgement.groups) = (cases, groups);
        Ok(())
    }
}

impl Cases for Tally<'_> {
    fn outcome(&mut self, index: usize, score: &dyn Fn(&Outcome) -> Result<f64, String>) -> Result<(Verdict, f64)> {
        let options = self.session.options;
        let short_time = (options.seconds / 10.0).max(3.0 * self.slowest_pass_ms / 1000.0).max(0.25);
        let patience = if self.cases.len() > self.timeouts { PATIENCE_ONCE_ENDED } else { PATIENCE };
        let short_time = (self.timeouts_in_a_row >= patience && short_time < options.seconds).then_some(short_time);
        let (case, mut outcome, cut_short) = (self.next)(index, short_time)?;
        let score = score(&outcome).unwrap_or_else(|why| {
            (outcome.verdict, outcome.failure) =
                (Verdict::JE, Some(Failure::saying(format!("The output validator {why}"))));
            0.0
        });
        self.standing.record(self.session.membership(index), outcome.verdict);
        self.timeouts_in_a_row = if outcome.verdict == Verdict::TLE { self.timeouts_in_a_row + 1 } else { 0 };
        if outcome.verdict == Verdict::TLE {
            self.timeouts += 1;
        } else {
            self.slowest_pass_ms = self.slowest_pass_ms.max(outcome.cpu_ms);
        }
        let result = CaseResult {
            name: case.name.clone(),
            verdict: outcome.verdict,
            cpu_ms: outcome.cpu_ms,
            wall_ms: outcome.wall_ms,
            memory_kib: outcome.memory_kib,
            rerun_alone: outcome.rerun_alone,
            cut_short,
            credit: None,
            judge_message: outcome.judge_message.clone(),
        };
        options.on_case.inspect(|on_case| on_case(&result, self.session.count()));
        self.cases.push(result);
        let is_first_of_its_kind =
            !self.failures.iter().any(|(verdict, _)| (*verdict == Verdict::JE) == (outcome.verdict == Verdict::JE));
        if outcome.verdict != Verdict::AC && is_first_of_its_kind {
            let input = text::head(&case.input.read(Failure::INPUT_BYTES + 1)?, Failure::INPUT_BYTES);
            let (name, hint) = (case.name.clone(), case.hint.clone());
            let failure = Failure {
                case: Some(name),
                input: Some(input),
                hint,
                test: Some(case),
                ..outcome.failure.clone().unwrap_or_default()
            };
            self.failures.push((outcome.verdict, failure));
        }
        Ok((outcome.verdict, score))
    }

    fn start_subtask(&mut self) {
        self.timeouts_in_a_row = 0;
    }
}
