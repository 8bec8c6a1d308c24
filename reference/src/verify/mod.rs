//! Proves a problem sound, and reports every fault in one run.

mod answers;
mod duplicates;
mod interaction;
mod labels;
mod lax_checker;
mod lax_validator;
mod overflow;
mod reach;
mod reference;
mod sweep;
mod validators;
mod words;

use crate::{Draw, Exam, InputModel, Oracle, Progress, TableStore};
use answers::Mend;
use assize_judge::{
    Error, Example, Judge, Judgement, Limits, Note, Options, OutcomeCache, Problem, Result, Severity, Source, TestCase,
    TimeBound, Trial,
};
use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicU64, Ordering::Relaxed},
};

pub struct VerifyOptions<'a> {
    pub draw: Draw,
    /// Must keep at least this run's outcomes: a submission is graded again under other limits.
    pub cache: &'a dyn OutcomeCache,
    pub tables: &'a dyn TableStore,
    pub progress: Progress<'a>,
}

impl<'a> VerifyOptions<'a> {
    pub fn new(draw: Draw, cache: &'a dyn OutcomeCache, tables: &'a dyn TableStore, progress: Progress<'a>) -> Self {
        Self { draw, cache, tables, progress }
    }
}

#[derive(Debug, Default)]
pub struct Report {
    pub notes: Vec<Note>,
    /// Of a suite, whose tests are secret by their names alone.
    pub secret_tests: Option<Vec<String>>,
    /// What was not checked, and why.
    pub skipped: Vec<String>,
    pub time_limit: Option<f64>,
    pub margins: Option<Margins>,
    pub examples: Vec<ExampleReport>,
    /// The cases that were drawn from the model, with the reference's answers.
    pub drawn: Vec<TestCase>,
}

/// The seconds on either side of the time limit.
#[derive(Clone, Copy, Debug)]
pub struct Margins {
    pub accepted_within: f64,
    pub too_slow_from: f64,
}

#[derive(Debug)]
pub struct ExampleReport {
    pub example: Example,
    /// `None` if it was not run.
    pub judgement: Option<Judgement>,
    pub ok: bool,
}

struct Check<'a> {
    problem: &'a Problem,
    trial: &'a Trial<'a>,
    oracle: Option<&'a Oracle<'a>>,
    options: &'a VerifyOptions<'a>,
    report: Mutex<Report>,
    steps: (AtomicU64, u64),
}

/// Work that needs no time limit, longest first.
enum Early<'a> {
    Inputs,
    Outputs,
    Time(&'a Example, &'a Source),
    Build(&'a Source),
}

/// Work that needs the time limit, or the drawn cases.
enum Late<'a> {
    Example(&'a Example, &'a Source),
    Overflow,
    Repeats,
    LaxValidator,
    LaxChecker,
    Reach,
    Interactions,
}

/// Takes a problem from [`Problem::inspect`] and [`Problem::complete_with_notes`]. Its faults are in the report; an error is the judge's own failure.
/// An answer that every accepted solution contradicts is replaced in `problem`, so that it is blamed only once.
pub fn verify(judge: &Judge, problem: &mut Problem, options: &VerifyOptions) -> Result<Report> {
    let (report, mends) = check_all(judge, problem, options)?;
    if mends.is_empty() {
        return Ok(report);
    }
    for Mend { index, case, note } in mends {
        problem.validation_cases.retain(|entry| entry.case.name != case.name);
        problem.cases[index] = case;
        problem.notes.push(note);
    }
    Ok(check_all(judge, problem, options)?.0)
}

fn check_all(judge: &Judge, problem: &Problem, options: &VerifyOptions) -> Result<(Report, Vec<Mend>)> {
    let secret_tests = problem.cases.iter().filter(|case| !case.public).map(|case| case.name.clone());
    let secret_tests = (problem.suite.is_some() && !problem.cases.is_empty()).then(|| secret_tests.collect());
    let mut report = Report { notes: problem.notes.clone(), secret_tests, ..Report::default() };
    // With unreadable settings, every result would be under the wrong rules.
    if report.notes.iter().any(|note| note.severity == Severity::Fatal && !note.file.starts_with("data/")) {
        return Ok((report, Vec::new()));
    }
    let trial = match Trial::prepare(judge, problem, Some(options.cache)) {
        Ok(trial) => trial,
        Err(Error::Input(why) | Error::Unavailable(why)) => {
            report.notes.push(Note::new(Severity::Error, "", why));
            return Ok((report, Vec::new()));
        }
        Err(other) => return Err(other),
    };
    let oracle = Oracle::unchecked(&trial).map_err(|why| report.notes.push(config_fault(&why))).ok();
    let steps = (AtomicU64::new(0), 2 * problem.all_examples().count() as u64 + 8);
    let check = Check { problem, trial: &trial, oracle: oracle.as_ref(), options, report: Mutex::new(report), steps };
    check.run()?;
    let mends = check.wrong_answers()?;
    let mut report = check.report.into_inner().unwrap_or_else(PoisonError::into_inner);
    report.notes.sort_by(|left, right| (&left.file, &left.text).cmp(&(&right.file, &right.text)));
    report.notes.dedup();
    report.skipped.sort();
    report.examples.sort_by_key(|entry| problem.all_examples().position(|example| example.path == entry.example.path));
    Ok((report, mends))
}

fn config_fault(error: &Error) -> Note {
    Note::new(Severity::Error, "assize.toml", error.to_string().trim_start_matches("assize.toml: "))
}

impl<'a> Check<'a> {
    fn update(&self, change: impl FnOnce(&mut Report)) {
        change(&mut self.report.lock().unwrap_or_else(PoisonError::into_inner));
    }

    fn note(&self, severity: Severity, file: impl AsRef<std::path::Path>, text: impl Into<String>) {
        self.update(|report| report.notes.push(Note::new(severity, file, text)));
    }

    fn step(&self) {
        (self.options.progress)(
            &format!("Verifying {}", self.problem.name),
            self.steps.0.fetch_add(1, Relaxed) + 1,
            self.steps.1,
        );
    }

    /// Before 2025-09 the margins only guide the choice of a limit, and a narrow one is a warning.
    fn margin_severity(&self) -> Severity {
        if self.problem.format.conventions().demands_margins { Severity::Error } else { Severity::Warning }
    }

    /// The input model, if it has a format that inputs can be read by.
    fn model(&self) -> Option<&'a InputModel> {
        self.oracle?.model().filter(|model| model.has_format())
    }

    /// A package must hold on other judges too, which know only its stored cases.
    fn counts_drawn_cases(&self) -> bool {
        !self.problem.format.conventions().is_package || !self.problem.subtasks.is_empty()
    }

    fn run(&self) -> Result<()> {
        self.check_duplicates();
        if let Some(why) = self.trial.fault() {
            self.note(Severity::Error, "", why);
            return self.check_inputs();
        }
        let runnable = self.runnable()?;
        if !runnable.iter().any(|(example, _)| example.folder == "accepted") {
            let place = self.problem.place_for("submissions/accepted");
            self.note(Severity::Error, place, "there is no accepted solution that runs here");
        }
        self.trial.judge.make_toolchain_caches_for(runnable.iter().map(|(_, source)| source))?;
        let seconds = self.time_limit(&runnable)?;
        let limits = &self.problem.limits;
        let margins =
            Margins { accepted_within: seconds / limits.pass_margin, too_slow_from: seconds * limits.timeout_margin };
        self.update(|report| {
            report.time_limit = Some(seconds);
            report.margins = Some(margins);
        });

        let exam = self.exam()?;
        let drawn = exam.as_ref().map_or(&[][..], Exam::drawn);
        let to_damage = [&self.problem.cases, drawn].concat();
        // Those that must time out take longest, so they start first.
        let (quick, slow): (Vec<_>, Vec<_>) =
            runnable.iter().partition(|(example, _)| example.bounds_time(TimeBound::Lower));
        let mut tasks = vec![Late::Overflow];
        tasks.extend(slow.into_iter().chain(quick).map(|(example, source)| Late::Example(example, source)));
        tasks.extend([Late::Repeats, Late::LaxValidator, Late::LaxChecker, Late::Reach, Late::Interactions]);
        let run = |task: &Late| match *task {
            Late::Example(example, source) => self.check_example(example, source, seconds, exam.as_ref()),
            Late::Overflow => self.check_overflow(drawn, seconds),
            Late::Repeats => self.check_reference_repeats(seconds),
            Late::LaxValidator => self.check_validators_refuse(&to_damage),
            Late::LaxChecker => self.check_checker_rejects(&to_damage),
            Late::Reach => self.check_reach(drawn),
            Late::Interactions => self.check_interactions(),
        };
        self.trial.judge.for_each(&tasks, |task| run(task).inspect(|()| self.step()))?;
        exam.map_or(Ok(()), |exam| self.check_reference_is_checked(&exam, &runnable))
    }

    fn runnable(&self) -> Result<Vec<(&'a Example, Source)>> {
        let mut runnable = Vec::new();
        for example in self.problem.all_examples() {
            let ok =
                match self.problem.example_source(example).and_then(|source| self.trial.admit(&source).map(|_| source))
                {
                    Ok(source) => {
                        runnable.push((example, source));
                        continue;
                    }
                    Err(Error::Unavailable(why)) => {
                        let is_known = |source: Source| {
                            source.files.keys().any(|file| self.trial.judge.language_of(file).is_some())
                        };
                        let why = if self.problem.example_source(example).is_ok_and(is_known) {
                            &why
                        } else {
                            "its language is not known here"
                        };
                        self.update(|report| report.skipped.push(format!("{}: {why}", example.path.display())));
                        true
                    }
                    Err(Error::Input(why)) => {
                        self.note(Severity::Error, &example.path, why);
                        false
                    }
                    Err(other) => return Err(other),
                };
            self.update(|report| report.examples.push(ExampleReport { example: example.clone(), judgement: None, ok }));
        }
        Ok(runnable)
    }

    /// Does all that needs no time limit, and returns the limit.
    fn time_limit(&self, runnable: &[(&Example, Source)]) -> Result<f64> {
        let limits = &self.problem.limits;
        let mut tasks = vec![Early::Inputs, Early::Outputs];
        let (timed, others): (Vec<_>, Vec<_>) =
            runnable.iter().partition(|(example, _)| example.bounds_time(TimeBound::Lower));
        tasks.extend(timed.into_iter().map(|(example, source)| Early::Time(example, source)));
        tasks.extend(others.into_iter().map(|(_, source)| Early::Build(source)));
        let wholly_timed = Mutex::new(Vec::new());
        let run = |task: &Early| match *task {
            Early::Inputs => self.check_inputs().map(|()| None),
            Early::Outputs => self.check_outputs().map(|()| None),
            Early::Build(source) => self.trial.build(source).map(|_| None),
            Early::Time(example, source) => {
                let mut options = Options::new(limits.seconds.unwrap_or(Limits::UNKNOWN_SECONDS));
                options.all_cases = example.needs_all_cases();
                let judgement = self.trial.judge(source, &options)?;
                if example.is_timed_by(&judgement) {
                    wholly_timed.lock().unwrap_or_else(PoisonError::into_inner).push(example.path.clone());
                }
                Ok(example
                    .slowest(&judgement, TimeBound::Lower)
                    .map(|(seconds, case)| (seconds, case.to_owned(), example.path.clone())))
            }
        };
        let timings = self.trial.judge.for_each(&tasks, |task| run(task).inspect(|_| self.step()))?;
        let slowest = timings.into_iter().flatten().max_by(|left, right| left.0.total_cmp(&right.0));
        let Some((slowest, case, path)) = slowest else {
            if limits.seconds.is_none() {
                self.note(
                    Severity::Error,
                    "submissions/accepted",
                    "no time limit is stated, and no solution ran to infer one from",
                );
            }
            return Ok(limits.seconds.unwrap_or(limits.infer(0.0)));
        };
        let Some(stated) = limits.seconds else {
            let wholly_timed = wholly_timed.into_inner().unwrap_or_else(PoisonError::into_inner);
            let mut bounding = self.problem.examples.iter().filter(|example| example.bounds_time(TimeBound::Lower));
            let untimed = bounding.find(|example| !wholly_timed.contains(&example.path));
            if let Some(example) = untimed {
                let text = "the time limit is inferred without it, and may be too short, so a time-out gets no verdict; state the limit";
                self.note(Severity::Warning, &example.path, text);
            }
            self.trial.remember_time_limit(limits.infer(slowest), untimed);
            return Ok(limits.infer(slowest));
        };
        if slowest * limits.pass_margin > stated {
            let margin = limits.pass_margin;
            let wanted = limits.infer(slowest);
            let text = format!(
                "it takes {slowest:.2} s on {case}, so the time limit of {stated} s lacks its margin of {margin}×; it would take {wanted} s"
            );
            self.note(self.margin_severity(), path, text);
        }
        Ok(stated)
    }

    /// The validators may know a rule that the model cannot state, so a refusal is no fault.
    fn record_draw(&self, exam: &Exam) {
        let refused = exam.refusals.len();
        let all = exam.refusals.len() + exam.drawn().len();
        let refusal = exam.refusals.first().map(|why| {
            let judges = if self.problem.function.is_some() { "the reference does" } else { "the validators do" };
            format!("{refused} of {all} drawn inputs, since assize.toml allows more than {judges}: {why}")
        });
        self.update(|report| {
            report.drawn = exam.drawn().to_vec();
            report.skipped.extend(refusal);
            report.notes.extend(exam.shortfalls.first().map(|why| Note::new(Severity::Error, "assize.toml", why)));
        });
    }

    /// The drawn cases, where the problem has a model and they can be had.
    fn exam(&self) -> Result<Option<Exam<'a>>> {
        let Some(oracle) = self.oracle.filter(|_| self.problem.draws_cases()) else { return Ok(None) };
        let mut draw = self.options.draw;
        draw.exhaustive &= oracle.can_have_table();
        match Exam::prepare(oracle, self.options.tables, draw, self.options.progress) {
            Ok(exam) => match exam.fault() {
                Some(why) => self.note(Severity::Error, "assize.toml", why),
                None => {
                    self.record_draw(&exam);
                    return Ok(Some(exam));
                }
            },
            Err(error @ (Error::Input(_) | Error::Unavailable(_))) => {
                self.update(|report| report.notes.push(config_fault(&error)))
            }
            Err(other) => return Err(other),
        }
        Ok(None)
    }
}
