//! Decides whether an output is right: by a built-in comparator, or by the package's validators.

use super::{Outcome, Trial, build_own, outcome::Award, testlib};
use crate::{
    Comparator, Conventions, Data, Error, Failure, Format, Judge, Kind, Problem, Program, Result, TestCase, TokenRules,
    Verdict,
    compare::{explain, parse_float},
    engine::despite_mishaps,
    problem::CheckerKind,
    program::{Invocation, Seat},
    text,
};
use assize_sandbox::{Exit, Output, RunLimits, RunReport, SCRATCH, sealed_input};
use std::{
    io::{self, Read, Seek},
    os::fd::{AsFd, BorrowedFd},
    path::Path,
    time::Duration,
};

const FEEDBACK: &str = "feedback";
/// In which an interactor of testlib's leaves what the checker is to see.
const LOG: &str = "output";
const NEXT_PASS: &str = "nextpass.in";
const MAX_NEXT_PASS_BYTES: usize = 256 << 20;

pub(super) enum Checker {
    BuiltIn,
    Validators(Vec<Program>),
}

impl Checker {
    pub fn prepare(judge: &Judge, problem: &Problem) -> Result<Self> {
        let CheckerKind::Programs(paths) = &problem.checker else { return Ok(Self::BuiltIn) };
        paths.iter().map(|path| build_own(judge, problem, path)).collect::<Result<_>>().map(Self::Validators)
    }

    pub fn programs(&self) -> &[Program] {
        match self {
            Self::BuiltIn => &[],
            Self::Validators(programs) => programs,
        }
    }
}

/// How a validator is called, and how it answers.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    OutputValidator,
    TestlibChecker,
    TestlibInteractor,
}

/// A validator in its own sandbox, for one case. Its feedback folder lasts through all the passes.
pub(super) struct Referee<'a> {
    seat: Seat<'a>,
    program: &'a Program,
    role: Role,
    args: Vec<String>,
    /// A sample's score counts for nothing.
    is_of_sample: bool,
    conventions: Conventions,
    pub limits: RunLimits,
}

/// What a validator said of one pass.
pub(super) struct Ruling {
    pub outcome: Outcome,
    pub next_input: Option<Data>,
}

impl<'a> Referee<'a> {
    fn open(trial: &Trial<'a>, program: &'a Program, role: Role, case: &TestCase) -> Result<Self> {
        let limits = &trial.problem.limits;
        // Scratch also holds the input and the answer, which are not the validator's own memory.
        let seat = program.seat(trial.judge, limits.validation_memory_mib, 2 * limits.validation_memory_mib)?;
        seat.sandbox.scratch().create_folder(Path::new(FEEDBACK))?;
        seat.sandbox.scratch().put(Path::new("answer"), &mut case.answer.open()?)?;
        let [input, answer, feedback, log] = ["input", "answer", "feedback/", LOG].map(|it| format!("{SCRATCH}/{it}"));
        let args = match role {
            Role::OutputValidator => [&[input, answer, feedback], &case.output_validator_args[..]].concat(),
            Role::TestlibChecker => vec![input, "/dev/stdin".into(), answer],
            Role::TestlibInteractor => vec![input, log, answer],
        };
        let limits =
            RunLimits::new(Duration::from_secs_f64(limits.validation_seconds), limits.validation_output_mib << 20);
        let conventions = trial.problem.format.conventions();
        Ok(Self { seat, program, role, args, conventions, is_of_sample: case.name.starts_with("sample/"), limits })
    }

    pub fn run(
        &mut self,
        input: &Data,
        stdin: BorrowedFd,
        stdout: Output,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<RunReport> {
        self.seat.sandbox.scratch().put(Path::new("input"), &mut input.open()?)?;
        self.seat.run(Invocation { args: &self.args, stdin, stdout, limits: self.limits, cancelled })
    }

    /// Whether it has accepted the output. `None` if it ended in any other way than its format knows.
    pub fn accepted(&self, report: &RunReport) -> Option<bool> {
        if let Some(Outcome { verdict, .. }) = self.by_testlib(report) {
            return (verdict != Verdict::JE).then_some(verdict == Verdict::AC);
        }
        match report.exit {
            _ if report.exceeded.is_some() => None,
            Exit::Code(status) if status == self.conventions.accept_status => Some(true),
            Exit::Code(status) if status == self.conventions.reject_status => Some(false),
            _ => None,
        }
    }

    fn by_testlib(&self, report: &RunReport) -> Option<Outcome> {
        match self.role {
            Role::OutputValidator => None,
            Role::TestlibChecker => Some(testlib::outcome("checker", self.program, report)),
            Role::TestlibInteractor => Some(testlib::outcome("interactor", self.program, report)),
        }
    }

    /// What an interactor of testlib's has written for the checker.
    pub fn log(&self) -> Result<Option<Vec<u8>>> {
        if self.role != Role::TestlibInteractor {
            return Ok(None);
        }
        let mut log = Vec::new();
        self.seat.sandbox.scratch().open(Path::new(LOG))?.map(|mut file| file.read_to_end(&mut log)).transpose()?;
        Ok(Some(log))
    }

    fn feedback(&self, name: &str, limit: usize) -> io::Result<Option<Vec<u8>>> {
        let Some(file) = self.seat.sandbox.scratch().open(&Path::new(FEEDBACK).join(name))? else { return Ok(None) };
        let mut bytes = Vec::new();
        file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    }

    fn message(&self, name: &str) -> io::Result<Option<String>> {
        let message = self.feedback(name, Failure::MESSAGE_BYTES)?.unwrap_or_default();
        Ok(Some(text::head(message.trim_ascii(), Failure::MESSAGE_BYTES)).filter(|message| !message.is_empty()))
    }

    pub fn ruling(&self, report: &RunReport) -> Result<Ruling> {
        if let Some(outcome) = self.by_testlib(report) {
            return Ok(Ruling { outcome, next_input: None });
        }
        let next_input = self.feedback(NEXT_PASS, MAX_NEXT_PASS_BYTES)?;
        if next_input.is_some() {
            self.seat.sandbox.scratch().remove(&Path::new(FEEDBACK).join(NEXT_PASS))?;
        }
        let number = |name| io::Result::Ok(self.feedback(name, 100)?.map(|text| parse_float(text.trim_ascii())));
        let award = match (number("score.txt")?, number("score_multiplier.txt")?) {
            (None, None) => Ok(None),
            (Some(Some(score)), None) if score.is_finite() => Ok(Some(Award::Score(score))),
            (None, Some(Some(share @ 0.0..=1.0))) => Ok(Some(Award::Multiplier(share))),
            _ => Err("must write one number, to score.txt or else from 0 to 1 to score_multiplier.txt"),
        };
        let fault = |what: &str| Outcome::judge_error(format!("The output validator {what}"));
        let mut outcome = match (self.accepted(report), award) {
            _ if report.exceeded.is_some() => fault(&self.program.describe_failure(report)),
            (Some(_), Err(what)) => fault(what),
            (Some(true), _) if next_input.as_ref().is_some_and(|input| input.len() > MAX_NEXT_PASS_BYTES) => {
                fault(&format!("wrote more than {} MiB to {NEXT_PASS}", MAX_NEXT_PASS_BYTES >> 20))
            }
            (Some(true), Ok(award)) => Outcome { award, ..Outcome::new(Verdict::AC, None) },
            (Some(false), _) if next_input.is_some() => fault("rejected the output, and yet asked for another pass"),
            (Some(false), Ok(Some(_))) if !self.is_of_sample => fault("rejected the output, and yet gave it a score"),
            (Some(false), _) => Outcome::new(
                Verdict::WA,
                Some(Failure { message: self.message("teammessage.txt")?, ..Failure::default() }),
            ),
            (None, _) => {
                let Conventions { accept_status, reject_status, .. } = self.conventions;
                let ending = self.program.describe_failure(report);
                fault(&format!("must exit with {accept_status} or {reject_status}, but {ending}"))
            }
        };
        outcome.judge_message = self.message("judgemessage.txt")?;
        Ok(Ruling { next_input: next_input.filter(|_| outcome.verdict == Verdict::AC).map(Data::from), outcome })
    }
}

impl<'a> Trial<'a> {
    /// Judges an output that no submission made, such as the answer itself.
    pub fn check_output(&self, case: &TestCase, output: &Data) -> Result<Outcome> {
        let _shared = self.judge.share_machine();
        despite_mishaps(|| {
            Ok(self.rule(&mut self.referees(case)?, case, &case.input, &mut output.open()?, &|| false)?.outcome)
        })
    }

    pub(super) fn referees(&self, case: &TestCase) -> Result<Vec<Referee<'_>>> {
        let checker = self.checker.as_ref().map_err(|why| Error::Problem(why.clone()))?;
        let role = |place: usize| match self.problem.format {
            Format::Plain | Format::Icpc(_) => Role::OutputValidator,
            Format::Polygon if place == 0 && self.problem.kind == Kind::Interactive => Role::TestlibInteractor,
            Format::Polygon => Role::TestlibChecker,
        };
        let programs = checker.programs().iter().enumerate();
        programs.map(|(place, program)| Referee::open(self, program, role(place), case)).collect()
    }

    /// Where an interactor of testlib's has accepted and given no points, the checker has the last word.
    pub(super) fn after_interactor(
        &self,
        ruling: Ruling,
        referees: &mut [Referee],
        (case, input): (&TestCase, &Data),
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Ruling> {
        let is_open = ruling.outcome.verdict == Verdict::AC && ruling.outcome.award.is_none();
        match referees.split_first_mut().filter(|_| is_open) {
            Some((interactor, checkers)) if let Some(log) = interactor.log()? => {
                self.rule(checkers, case, input, &mut io::Cursor::new(log), cancelled)
            }
            _ => Ok(ruling),
        }
    }

    /// Judges the output of one pass. With several validators, the first that does not accept decides.
    pub(super) fn rule(
        &self,
        referees: &mut [Referee],
        case: &TestCase,
        input: &Data,
        output: &mut (impl Read + Seek),
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Ruling> {
        let mut last = None;
        for place in 0..referees.len() {
            let referee = &mut referees[place];
            output.rewind()?;
            let report =
                referee.run(input, sealed_input(output)?.as_fd(), Output::Capture(&mut io::sink()), cancelled)?;
            let mut ruling = referee.ruling(&report)?;
            if let (Verdict::WA, Some(failure)) = (ruling.outcome.verdict, &mut ruling.outcome.failure) {
                let mut start = Vec::new();
                output.rewind().and_then(|()| output.take(Failure::LINE_BYTES as u64 + 1).read_to_end(&mut start))?;
                failure.got = Some(text::head(start.trim_ascii_end(), Failure::LINE_BYTES));
                failure.expected =
                    Some(text::head(case.answer.read(Failure::LINE_BYTES + 1)?.trim_ascii_end(), Failure::LINE_BYTES));
            }
            if ruling.outcome.verdict != Verdict::AC || referee.role == Role::TestlibInteractor {
                return self.after_interactor(ruling, &mut referees[place..], (case, input), cancelled);
            }
            last = Some(ruling);
        }
        last.map_or_else(|| Ok(Ruling { outcome: self.compare(case, &case.answer, output)?, next_input: None }), Ok)
    }

    /// `answer` is the case's own, or one of the files that it expects.
    pub(super) fn compare(&self, case: &TestCase, answer: &Data, output: &mut (impl Read + Seek)) -> Result<Outcome> {
        let is_binary = || answer.read(usize::MAX).map(|it| it.contains(&0) || str::from_utf8(&it).is_err());
        let is_binary_file = answer.digest() != case.answer.digest() && is_binary()?;
        if self.problem.kind == Kind::Function || self.problem.leniency.is_set() && !is_binary_file {
            let mut whole = Vec::new();
            output.rewind().and_then(|()| output.read_to_end(&mut whole))?;
            return if self.problem.kind == Kind::Function {
                self.check_answer(case, &whole)
            } else {
                self.compare_leniently(answer, &whole)
            };
        }
        let comparator = match self.problem.checker {
            _ if is_binary_file => Comparator::Exact,
            CheckerKind::Exact => Comparator::Exact,
            CheckerKind::Lines | CheckerKind::Programs(_) => Comparator::Lines,
            CheckerKind::Tokens => {
                Comparator::Tokens(TokenRules::parse(&case.output_validator_args).map_err(Error::Problem)?)
            }
        };
        let mut answer = answer.open()?;
        output.rewind()?;
        Ok(match comparator.compare(&mut answer, &mut *output)? {
            None => Outcome::new(Verdict::AC, None),
            Some(mismatch) => Outcome::new(Verdict::WA, Some(explain(mismatch, &mut answer, output)?)),
        })
    }
}
