//! One program against all the cases: runs them ahead of the grading, and writes the judgement.

use super::{
    Membership, Options, Outcome, Trial,
    grading::{self, Cases},
    outcome::{Clock, Memory},
    sitting::Sitting,
    stray,
    subtasks::Standing,
};
use crate::{CaseResult, Failure, GroupResult, Judgement, Kind, Program, Result, TestCase, Verdict, VisibleFailure};
use std::collections::HashMap;

pub(super) struct Session<'a> {
    trial: &'a Trial<'a>,
    program: &'a Program,
    options: &'a Options<'a>,
    recent: Memory<Outcome>,
}

type Ran = (TestCase, Outcome);

/// Takes the results in order, and remembers what the judgement needs of them.
struct Tally<'a> {
    session: &'a Session<'a>,
    next: &'a mut dyn FnMut(usize) -> Result<Ran>,
    cases: Vec<CaseResult>,
    /// The first failure of each kind that can be the reported one.
    failures: Vec<(Verdict, Failure)>,
    first_visible: Option<VisibleFailure>,
    standing: Standing<'a>,
    /// Each stored case's verdict and score, by its place.
    graded: HashMap<usize, (Verdict, f64)>,
    /// That of the first of `failures`.
    failed: Option<Outcome>,
    remarks: Vec<String>,
    /// The settings that would forgive every failure so far, once there is one.
    forgiven_by: Option<Vec<String>>,
}

fn is_full(groups: &[GroupResult]) -> bool {
    let root = groups.last().expect("the root is always graded");
    root.max_score.is_some_and(|max| max > 0.0 && root.score >= max - grading::slack(max))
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

    fn case(&self, index: usize) -> Result<TestCase> {
        let stored = &self.trial.problem.cases;
        match self.options.extra.filter(|_| index >= stored.len()) {
            Some(extra) => extra.case(index - stored.len()),
            None => Ok(stored[index].clone()),
        }
    }

    fn run(&self, case: &TestCase, cancelled: &dyn Fn() -> bool) -> Result<Outcome> {
        let limit = self.options.seconds;
        let clock = Clock { limit, allowed: limit * self.options.overtime, repeat: false };
        self.trial.outcome(self.program, case, clock, &self.recent, cancelled)
    }

    pub fn judge(&self, judgement: &mut Judgement) -> Result<()> {
        self.options.on_start.inspect(|on_start| on_start(self.count()));
        match self.trial.problem.kind {
            Kind::Batch | Kind::Interactive | Kind::Answers => {
                let run = |index, cancelled: &dyn Fn() -> bool| {
                    let case = self.case(index)?;
                    self.run(&case, cancelled).map(|outcome| (case, outcome))
                };
                self.trial.judge.in_order(self.count(), run, |next| self.tally(next, judgement))
            }
            Kind::Function | Kind::Suite => {
                let mut sitting = Sitting {
                    trial: self.trial,
                    program: self.program,
                    seconds: self.options.seconds,
                    count: self.count(),
                    case_at: &|index| self.case(index),
                    run_alone: &|case| self.run(case, &|| false),
                    progress: Default::default(),
                };
                self.tally(&mut |index| sitting.next(index), judgement)
            }
        }
    }

    fn tally(&self, next: &mut dyn FnMut(usize) -> Result<Ran>, judgement: &mut Judgement) -> Result<()> {
        let problem = self.trial.problem;
        let mut tally = Tally {
            session: self,
            next,
            cases: Vec::new(),
            failures: Vec::new(),
            first_visible: None,
            standing: Standing::new(&problem.subtasks),
            graded: HashMap::new(),
            failed: None,
            remarks: Vec::new(),
            forgiven_by: None,
        };
        // A stored case may count for a subtask that the first failure has left standing.
        let has_subtasks = !problem.subtasks.is_empty();
        let groups = grading::grade(self.trial, &mut tally, self.options.all_cases || has_subtasks)?;
        let root = groups.last().expect("the root is always graded");
        // A failed case that the package does not count takes nothing from a full score.
        let has_full_score = problem.scoring && is_full(&groups);
        if has_full_score {
            tally.failures.retain(|(verdict, _)| *verdict == Verdict::JE);
        }
        for index in problem.cases.len()..self.count() {
            if tally.failures.is_empty() || self.options.all_cases || tally.standing.is_at_stake(self.membership(index))
            {
                tally.outcome(index, &|_| Ok(0.0))?;
            }
        }
        let Tally { cases, mut failures, first_visible, standing, graded, failed, remarks, forgiven_by, .. } = tally;
        judgement.remarks = remarks;
        judgement.forgiven_by = forgiven_by.and_then(|settings| settings.into_iter().next());
        let reported = failures.iter().position(|(verdict, _)| *verdict == Verdict::JE).unwrap_or(0);
        (judgement.verdict, judgement.failure) = match failures.is_empty() {
            false => {
                let (verdict, failure) = failures.swap_remove(reported);
                (verdict, Some(failure))
            }
            true if has_full_score => (Verdict::AC, None),
            true => (
                root.verdict,
                (root.verdict != Verdict::AC).then(|| Failure::saying("The problem's grader gave this verdict.")),
            ),
        };
        let mut groups = if has_subtasks { standing.results(judgement.verdict) } else { groups };
        let is_failure = !matches!(judgement.verdict, Verdict::AC | Verdict::JE);
        if let Some(failure) = failed.filter(|_| is_failure && problem.gives_scores() && is_full(&groups)) {
            let full = groups.last().expect("the root is always graded").score;
            match stray::least_cost(self.trial, &graded, &failure, full)? {
                Some(cost) => stray::charge(&mut groups, judgement.verdict, cost),
                None => (judgement.verdict, judgement.failure) = (Verdict::AC, None),
            }
        }
        judgement.score = match judgement.verdict {
            Verdict::JE => 0.0,
            _ if problem.gives_scores() => groups.last().expect("the root is always graded").score,
            Verdict::AC => grading::PASS_SCORE,
            _ => 0.0,
        };
        let reported = judgement.failure.as_ref().filter(|_| judgement.verdict != Verdict::JE);
        let is_of_secret_case = reported.and_then(|it| it.case.as_ref()).is_some_and(|case| problem.hides_case(case));
        judgement.visible_failure = first_visible.filter(|_| is_of_secret_case);
        judgement.cases = cases;
        judgement.groups = groups;
        Ok(())
    }
}

impl Tally<'_> {
    fn keep_if_visible(&mut self, case: &TestCase, is_stored: bool, outcome: &Outcome) -> Result<()> {
        let problem = self.session.trial.problem;
        let is_wanted = self.session.options.keeps_visible_failure && self.first_visible.is_none();
        let is_secret = || if is_stored { !case.public } else { problem.hides_drawn_case(&case.name) };
        if is_wanted && !matches!(outcome.verdict, Verdict::AC | Verdict::JE) && !is_secret() {
            let failure = Failure::on_case(case, problem.kind, outcome.failure.clone().unwrap_or_default())?;
            self.first_visible = Some(VisibleFailure { verdict: outcome.verdict, failure });
        }
        Ok(())
    }

    fn note(&mut self, outcome: &Outcome) {
        for remark in &outcome.remarks {
            if !self.remarks.contains(remark) {
                self.remarks.push(remark.clone());
            }
        }
        if outcome.verdict != Verdict::AC {
            let settings = self.forgiven_by.get_or_insert_with(|| outcome.forgiven_by.clone());
            settings.retain(|setting| outcome.forgiven_by.contains(setting));
        }
    }
}

impl Cases for Tally<'_> {
    fn outcome(&mut self, index: usize, score: &dyn Fn(&Outcome) -> Result<f64, String>) -> Result<(Verdict, f64)> {
        let options = self.session.options;
        let (case, mut outcome) = (self.next)(index)?;
        let score = score(&outcome).unwrap_or_else(|why| {
            outcome.verdict = Verdict::JE;
            outcome.failure = Some(Failure::saying(format!("The output validator {why}")));
            0.0
        });
        self.standing.record(self.session.membership(index), outcome.verdict);
        self.note(&outcome);
        let kind = self.session.trial.problem.kind;
        let is_first_of_its_kind =
            !self.failures.iter().any(|(verdict, _)| (*verdict == Verdict::JE) == (outcome.verdict == Verdict::JE));
        let has_own_message = matches!(kind, Kind::Function | Kind::Suite);
        let is_described = outcome.verdict != Verdict::AC && (is_first_of_its_kind || has_own_message);
        let failure = is_described
            .then(|| Failure::on_case(&case, kind, outcome.failure.clone().unwrap_or_default()))
            .transpose()?;
        let is_stored = index < self.session.trial.problem.cases.len();
        self.keep_if_visible(&case, is_stored, &outcome)?;
        let result = CaseResult {
            name: case.name,
            verdict: outcome.verdict,
            cpu_ms: outcome.cpu_ms,
            wall_ms: outcome.wall_ms,
            memory_kib: outcome.memory_kib,
            rerun_alone: outcome.rerun_alone,
            cut_short: false,
            credit: None,
            weight: None,
            forfeited: false,
            message: failure
                .as_ref()
                .filter(|_| has_own_message && outcome.verdict != Verdict::JE)
                .map(Failure::summary),
            judge_message: outcome.judge_message.clone(),
        };
        options.on_case.inspect(|on_case| on_case(&result, self.session.count()));
        self.cases.push(result);
        if let Some(failure) = failure.filter(|_| is_first_of_its_kind) {
            if self.failures.is_empty() {
                self.failed = Some(outcome.clone());
            }
            self.failures.push((outcome.verdict, failure));
        }
        if is_stored {
            self.graded.insert(index, (outcome.verdict, score));
        }
        Ok((outcome.verdict, score))
    }
}
