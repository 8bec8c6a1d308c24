//! One run of a submission, and what holds for it in every kind of problem.

use super::{Outcome, Trial, checker::Ruling};
use crate::{
    Data, Failure, Limits, Program, Result, TestCase, Verdict,
    program::{Invocation, Seat, under_ulimit},
};
use assize_sandbox::{Exceeded, Output, RunLimits, RunReport};
use std::{io::Write, os::fd::AsFd};

pub(super) struct Pass<'a> {
    pub program: &'a Program,
    pub case: &'a TestCase,
    pub input: &'a Data,
    pub limits: RunLimits,
    pub cancelled: &'a dyn Fn() -> bool,
}

impl Trial<'_> {
    pub(super) fn capture(&self, pass: &Pass, output: &mut (impl Write + Send)) -> Result<RunReport> {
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

    /// The ruling on a run that broke a limit or crashed, whose output does not matter.
    pub(super) fn misconduct(&self, program: &Program, report: &RunReport) -> Option<Ruling> {
        let limits = &self.problem.limits;
        let both_streams_overflowed =
            self.problem.format.conventions().counts_stderr_as_output && report.output_bytes > limits.output_mib << 20;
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
