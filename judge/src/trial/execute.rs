//! Runs a program on one case, pass by pass, and turns the sandbox's report into a verdict.

use super::{
    Outcome, Trial,
    checker::{Referee, Ruling},
};
use crate::{
    Data, Digest, Error, Failure, Format, Limits, Program, Result, TestCase, Verdict,
    engine::despite_mishaps,
    program::{Invocation, Seat, under_ulimit},
};
use assize_sandbox::{Exceeded, Exit, Output, RunLimits, RunReport};
use nix::sys::signal::Signal;
use std::{
    io::{Read, Seek, Write},
    os::fd::AsFd,
    time::Duration,
};

/// Output beyond this waits on disk to be compared.
const OUTPUT_IN_MEMORY: usize = 1 << 20;

/// One run of a submission.
pub(super) struct Pass<'a> {
    pub program: &'a Program,
    pub case: &'a TestCase,
    pub input: &'a Data,
    pub limits: RunLimits,
    pub cancelled: &'a dyn Fn() -> bool,
}

fn milliseconds(duration: Duration) -> f64 {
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
        let limits = RunLimits::new(Duration::from_secs_f64(seconds), self.problem.limits.output_mib << 20);
        let mut referees = self.referees(case)?;
        let (mut input, mut reports) = (case.input.clone(), Vec::new());
        let outcome = loop {
            let pass = Pass { program, case, input: &input, limits, cancelled };
            let (report, ruling) = match (&mut referees[..], self.problem.interactive) {
                ([referee], true) => self.interact(&pass, referee)?,
                (referees, _) => self.batch(&pass, referees)?,
            };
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

    /// What a program prints for a case, unjudged. The inner error says how it failed.
    pub fn output_of(
        &self,
        program: &Program,
        case: &TestCase,
        seconds: f64,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Result<Vec<u8>, String>> {
        let _shared = self.judge.share_machine();
        let limits = RunLimits::new(Duration::from_secs_f64(seconds), self.problem.limits.output_mib << 20);
        let pass = Pass { program, case, input: &case.input, limits, cancelled };
        despite_mishaps(|| {
            let mut output = Vec::new();
            let report = self.capture(&pass, &mut output)?;
            Ok(if report.succeeded() { Ok(output) } else { Err(program.describe_failure(&report)) })
        })
    }

    fn capture(&self, pass: &Pass, output: &mut (impl Write + Send)) -> Result<RunReport> {
        self.seat(pass)?.run(Invocation {
            args: &pass.case.args,
            stdin: pass.input.sealed()?.as_fd(),
            stdout: Output::Capture(output),
            limits: pass.limits,
            cancelled: pass.cancelled,
        })
    }

    pub(super) fn seat<'s>(&'s self, pass: &Pass<'s>) -> Result<Seat<'s>> {
        let memory_mib = self.problem.limits.memory_mib;
        let scratch_mib = Limits::SCRATCH_MIB + if pass.case.files.is_some() { memory_mib } else { 0 };
        let mut seat = pass.program.seat(self.judge, memory_mib, scratch_mib)?;
        // A pass could tell the next one something through the process ids that it uses up.
        if self.problem.limits.is_multi_pass() {
            seat.sandbox.use_once();
        }
        if let Some(files) = &pass.case.files {
            seat.add_files(files)?;
        }
        Ok(seat)
    }

    fn batch(&self, pass: &Pass, referees: &mut [Referee]) -> Result<(RunReport, Ruling)> {
        let mut output = tempfile::spooled_tempfile_in(OUTPUT_IN_MEMORY, self.judge.cache());
        let report = self.capture(pass, &mut output).map_err(|error| match error {
            Error::Sandbox(assize_sandbox::Error::Io(cause)) => Error::unwritable(self.judge.cache(), cause),
            other => other,
        })?;
        let mut ruling = match self.misconduct(pass.program, &report) {
            Some(ruling) => ruling,
            None => self.rule(referees, pass.case, pass.input, &mut output, pass.cancelled)?,
        };
        if ruling.outcome.verdict != Verdict::AC {
            output.rewind()?;
            (&mut output).take(OUTPUT_IN_MEMORY as u64).read_to_end(&mut ruling.outcome.output)?;
        }
        output.rewind()?;
        ruling.outcome.output_digest = Some(Digest::of_reader(output)?.to_string());
        Ok((report, ruling))
    }

    /// The ruling on a run that broke a limit or crashed, whose output does not matter.
    pub(super) fn misconduct(&self, program: &Program, report: &RunReport) -> Option<Ruling> {
        let limits = &self.problem.limits;
        let both_streams_overflowed =
            self.problem.format == Format::Current && report.output_bytes > limits.output_mib << 20;
        let over = |what, mib| format!("The program {what} more than the limit of {mib} MiB.");
        let (verdict, message) = match report.exceeded {
            Some(Exceeded::Wall) if report.queued > report.wall * 4 / 5 => {
                (Verdict::JE, "The machine is so busy that the program hardly got a core. Try again later.".into())
            }
            Some(Exceeded::Cpu | Exceeded::Wall) => {
                (Verdict::TLE, format!("The program {}.", program.describe_end(report)))
            }
            Some(Exceeded::Memory) => (Verdict::MLE, over("used", limits.memory_mib)),
            Some(Exceeded::Output) => (Verdict::OLE, over("printed", limits.output_mib)),
            None if both_streams_overflowed => (Verdict::OLE, over("printed, with standard error,", limits.output_mib)),
            None if report.succeeded() => return None,
            None if let Some(flag) = assize_sandbox::limit_to_blame(report, limits.memory_mib << 20) => {
                (Verdict::JE, under_ulimit("The program", flag))
            }
            None if program.ran_out_of_memory(report) => (Verdict::MLE, over("asked for", limits.memory_mib)),
            None => (Verdict::RTE, format!("The program {}.", program.describe_end(report))),
        };
        let failure = Failure { stderr: program.last_words(report), ..Failure::saying(message) };
        Some(Ruling { outcome: Outcome::new(verdict, Some(failure)), next_input: None })
    }
}
