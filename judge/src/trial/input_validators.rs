//! A package's input validators, which have the last word on every input.

use super::{Outcome, Trial};
use crate::{
    Digest, Error, Failure, Limits, Program, Result, TestCase, Verdict, Warmth,
    case::ValidatorArgs,
    engine::despite_mishaps,
    program::{Errand, Invocation},
    text,
};
use assize_sandbox::{Exit, Output, RunLimits};
use std::{os::fd::AsFd, path::PathBuf, time::Duration};

pub struct InputValidators<'a> {
    trial: &'a Trial<'a>,
    ready: Vec<(PathBuf, Program)>,
    /// Those whose language is unknown or not installed, with the reason.
    pub skipped: Vec<String>,
    /// Those that do not compile, with the message.
    pub broken: Vec<String>,
}

#[derive(Debug)]
pub enum InputCheck {
    Valid,
    /// Which validator refused the input, and what it said.
    Invalid(String),
    /// A validator broke a limit, so nothing is known of the input.
    Undecided(String),
}

impl Trial<'_> {
    pub fn input_validators(&self) -> Result<InputValidators<'_>> {
        let mut validators =
            InputValidators { trial: self, ready: Vec::new(), skipped: Vec::new(), broken: Vec::new() };
        for path in &self.problem.input_validators {
            match self.build_tool(path) {
                Ok(program) => validators.ready.push((path.clone(), program)),
                Err(Error::Unavailable(why)) => validators.skipped.push(why),
                Err(Error::Problem(why) | Error::Input(why)) => validators.broken.push(why),
                Err(other) => return Err(other),
            }
        }
        Ok(validators)
    }
}

impl InputValidators<'_> {
    pub fn is_empty(&self) -> bool {
        self.ready.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.ready.iter().map(|(path, _)| path)
    }

    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        self.ready.iter().map(|(_, program)| program)
    }

    fn accept_status(&self, program: &Program) -> i32 {
        program.toolchain().language.valid_status.unwrap_or(self.trial.problem.format.conventions().accept_status)
    }

    pub fn digests(&self) -> Vec<Digest> {
        self.ready.iter().map(|(_, program)| program.digest()).collect()
    }

    pub fn check(&self, case: &TestCase) -> Result<InputCheck> {
        self.check_until(Warmth::default(), case, &|| false)
    }

    /// For an input that is about to become a test, in this `file`.
    pub(crate) fn require_valid(&self, case: &TestCase, file: &str) -> Result<()> {
        let why = match self.check(case)? {
            InputCheck::Valid => self.broken.first().cloned(),
            InputCheck::Invalid(why) => Some(format!("{file} is invalid: {why}")),
            InputCheck::Undecided(why) => Some(format!("{file} cannot be validated: {why}")),
        };
        why.map_or(Ok(()), |why| Err(Error::Problem(why)))
    }

    /// A warm validator gives no reason for a refusal.
    pub fn check_until(&self, warmth: Warmth, case: &TestCase, cancelled: &dyn Fn() -> bool) -> Result<InputCheck> {
        for (path, program) in &self.ready {
            let own_args = match &case.input_validator_args {
                ValidatorArgs::Shared(args) => Some(args),
                ValidatorArgs::ByName(map) => {
                    [path.file_name(), path.file_stem()].into_iter().flatten().find_map(|name| map.get(name.to_str()?))
                }
            };
            // Checktestdata and VIVA take no arguments.
            let takes_args = program.toolchain().language.valid_status.is_none();
            let args: Vec<String> =
                own_args.into_iter().flatten().chain(&case.args).filter(|_| takes_args).cloned().collect();
            let accepts = self.accept_status(program);
            let errand = Errand { program, args: &args, input: &case.input, good: accepts..=accepts };
            match if case.files.is_none() { warmth.run(&errand)? } else { None } {
                Some(reply) if reply.status == Some(accepts) => continue,
                Some(_) => return Ok(InputCheck::Invalid(format!("{} refuses it", path.display()))),
                None => {}
            }
            let files = case.files.is_some().then_some(case.digest);
            let key = Digest::of(&("input", program.digest(), case.input.digest(), &args, files));
            let outcome = match self.trial.cache.and_then(|cache| cache.get(key)) {
                Some(outcome) => outcome,
                None => {
                    let outcome = despite_mishaps(|| self.run(program, case, &args, cancelled))?;
                    program.account_for(self.trial.judge, outcome.verdict == Verdict::AC)?;
                    self.trial
                        .cache
                        .filter(|_| outcome.verdict != Verdict::JE)
                        .inspect(|cache| cache.put(key, &outcome));
                    outcome
                }
            };
            if let Some(message) = outcome.failure.and_then(|failure| failure.message) {
                let message = format!("{} {message}", path.display());
                return Ok(if outcome.verdict == Verdict::JE {
                    InputCheck::Undecided(message)
                } else {
                    InputCheck::Invalid(message)
                });
            }
        }
        Ok(InputCheck::Valid)
    }

    fn run(
        &self,
        program: &Program,
        case: &TestCase,
        args: &[String],
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Outcome> {
        // A package's limits on validation are for judging, which runs no input validator.
        let judge = self.trial.judge;
        let stated = &self.trial.problem.limits;
        let usual = Limits::default();
        let memory_mib = stated.validation_memory_mib.max(usual.validation_memory_mib);
        let _shared = judge.share_machine();
        let mut seat = program.seat(judge, memory_mib, Limits::SCRATCH_MIB + stated.memory_mib)?;
        if let Some(files) = &case.files {
            seat.add_files(files)?;
        }
        let mut printed = Vec::new();
        let report = seat.run(Invocation {
            args,
            stdin: case.input.sealed()?.as_fd(),
            stdout: Output::Capture(&mut printed),
            limits: RunLimits::new(
                Duration::from_secs_f64(stated.validation_seconds.max(usual.validation_seconds)),
                stated.validation_output_mib.max(usual.validation_output_mib) << 20,
            ),
            cancelled,
        })?;
        let accept_status = self.accept_status(program);
        Ok(if report.exceeded.is_some() {
            Outcome::judge_error(program.describe_failure(&report))
        } else if report.exit == Exit::Code(accept_status) {
            Outcome::new(Verdict::AC, None)
        } else {
            let hint = match report.exit {
                Exit::Code(0) => &format!(" (a validator accepts with {accept_status})"),
                _ if case.input.read(Failure::INPUT_BYTES)?.contains(&b'\r') => " (the input has Windows line ends)",
                _ => "",
            };
            let said =
                format!("{}{hint}\n{}", program.describe_failure(&report), text::tail(&printed, Failure::LINE_BYTES));
            Outcome::new(Verdict::WA, Some(Failure::saying(said.trim_end())))
        })
    }
}
