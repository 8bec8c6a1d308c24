//! Runs a program on one case, pass by pass, and turns the sandbox's report into a verdict.

use super::{Outcome, Trial, pass::Pass};
use crate::{Program, Result, TestCase, Verdict, engine::despite_mishaps};
use assize_sandbox::{Exceeded, Exit, RunReport};
use nix::sys::signal::Signal;
use std::time::Duration;

pub(super) fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

impl Trial<'_> {
    pub(super) fn execute(
        &self,
        program: &Program,
        case: &TestCase,
        seconds: f64,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Outcome> {
        let mut referees = self.referees(case)?;
        let mut input = case.input.clone();
        let mut reports = Vec::new();
        let outcome = loop {
            let pass = Pass { input: &input, ..self.pass(program, case, seconds, cancelled) };
            let (report, ruling) = self.run_pass(&pass, &mut referees)?;
            reports.push(report);
            match (ruling.next_input, self.problem.limits.passes as usize) {
                (None, _) => break ruling.outcome,
                (Some(_), most) if reports.len() >= most => {
                    break Outcome::judge_error(format!(
                        "The output validator asked for more passes than the {most} allowed"
                    ));
                }
                (Some(next), _) => input = next,
            }
        };
        let starved = |report: &RunReport| match report.exceeded {
            Some(Exceeded::Wall) => report.queued > report.wall / 10,
            // As the kernel does when the whole machine is short of memory.
            None => report.exit == Exit::Signal(Signal::SIGKILL as i32) && outcome.verdict == Verdict::RTE,
            Some(_) => false,
        };
        Ok(Outcome {
            cpu_ms: milliseconds(reports.iter().map(|report| report.cpu).max().unwrap_or_default()),
            wall_ms: milliseconds(reports.iter().map(|report| report.wall).max().unwrap_or_default()),
            memory_kib: reports.iter().map(|report| report.memory_bytes).max().unwrap_or_default() >> 10,
            allowed_seconds: seconds,
            starved: reports.iter().any(starved),
            ..outcome
        })
    }

    /// What an interactor of testlib's writes for the checker as a program talks with it. The inner error says how the
    /// program failed.
    pub fn log_of(&self, program: &Program, case: &TestCase, seconds: f64) -> Result<Result<Vec<u8>, String>> {
        let _shared = self.judge.share_machine();
        despite_mishaps(|| {
            let mut referees = self.referees(case)?;
            let Some(interactor) = referees.first_mut() else { return Ok(Ok(Vec::new())) };
            let (_, ruling) = self.interact(&self.pass(program, case, seconds, &|| false), interactor)?;
            let message = ruling.outcome.failure.and_then(|failure| failure.message).unwrap_or_default();
            Ok(match ruling.outcome.verdict {
                Verdict::AC => Ok(interactor.log()?.unwrap_or_default()),
                verdict => Err(format!("gets {verdict}. {message}")),
            })
        })
    }

    /// What a program prints for a case, unjudged. The inner error says how it failed.
    pub fn output_of(
        &self,
        program: &Program,
        case: &TestCase,
        seconds: f64,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Result<Vec<u8>, String>> {
        if let Some(task) = &self.problem.function {
            let effects = self.effects_of(program, case, seconds, cancelled)?;
            return Ok(effects.map(|(call, effects)| task.answer_from(&call, effects).into_bytes()));
        }
        let _shared = self.judge.share_machine();
        let pass = self.pass(program, case, seconds, cancelled);
        despite_mishaps(|| {
            let mut output = Vec::new();
            let report = self.capture(&pass, &mut output)?;
            if self.problem.leniency.prompts {
                output = self.without_prompts(program, &output, None)?;
            }
            Ok(if report.succeeded() { Ok(output) } else { Err(program.describe_failure(&report)) })
        })
    }
}
