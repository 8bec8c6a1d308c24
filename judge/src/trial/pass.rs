//! One run of a submission, and what holds for it in every kind of problem.

use super::{Outcome, Trial, checker::Ruling};
use crate::{
    Data, Failure, Limits, Problem, Program, Result, TestCase, Verdict,
    program::{Invocation, Seat, under_ulimit},
};
use assize_sandbox::{Exceeded, Output, RunLimits, RunReport, SCRATCH};
use std::{
    io::{self, Read, Write},
    os::fd::AsFd,
    path::Path,
    time::Duration,
};

pub(super) struct Pass<'a> {
    pub program: &'a Program,
    pub case: &'a TestCase,
    pub input: &'a Data,
    pub limits: RunLimits,
    pub cancelled: &'a dyn Fn() -> bool,
    pub problem: &'a Problem,
    /// Where an interactive run is recorded. One that gives a verdict never is.
    pub dialogue: Option<&'a std::sync::Mutex<super::dialogue::Dialogue>>,
}

impl Pass<'_> {
    pub fn run_in(&self, seat: &mut Seat, output: &mut (impl Write + Send)) -> Result<RunReport> {
        let streams = &self.problem.metadata.streams;
        let stdin = if streams.input.is_some() { &Data::default() } else { self.input };
        let mut ignored = io::sink();
        let mut report = seat.run(Invocation {
            args: &self.case.args,
            stdin: stdin.sealed()?.as_fd(),
            stdout: if streams.output.is_some() { Output::Capture(&mut ignored) } else { Output::Capture(output) },
            limits: self.limits,
            cancelled: self.cancelled,
        })?;
        streams.collect(seat, self.problem.limits.output_mib << 20, &mut report, output)?;
        Ok(report)
    }
}

/// A run of a driver or a test runner, which takes its requests from one file and leaves its replies in another.
pub(super) struct Exchange {
    pub report: RunReport,
    pub replies: Vec<u8>,
    pub output: Vec<u8>,
}

impl Exchange {
    const FILES: [&str; 2] = ["assize-requests", "assize-replies"];

    /// Of the two files, as the program sees them.
    pub fn paths() -> [String; 2] {
        Self::FILES.map(|name| format!("{SCRATCH}/{name}"))
    }
}

impl Trial<'_> {
    pub(super) fn pass<'p>(
        &'p self,
        program: &'p Program,
        case: &'p TestCase,
        seconds: f64,
        cancelled: &'p dyn Fn() -> bool,
    ) -> Pass<'p> {
        let limits = RunLimits::new(Duration::from_secs_f64(seconds), self.problem.limits.output_mib << 20);
        Pass { program, case, input: &case.input, limits, cancelled, problem: self.problem, dialogue: None }
    }

    pub(super) fn capture(&self, pass: &Pass, output: &mut (impl Write + Send)) -> Result<RunReport> {
        pass.run_in(&mut self.seat(pass)?, output)
    }

    /// `own_file` is where in the working folder the replies are, if not in the usual place. Standard input is empty.
    pub(super) fn exchange(
        &self,
        pass: &Pass,
        mut seat: Seat,
        requests: &str,
        args: &[String],
        own_file: Option<&str>,
    ) -> Result<Exchange> {
        let [requests_file, replies_file] = Exchange::FILES.map(Path::new);
        seat.sandbox.scratch().put(requests_file, &mut requests.as_bytes())?;
        let mut output = Vec::new();
        let mut report = seat.run(Invocation {
            args,
            stdin: Data::default().sealed()?.as_fd(),
            stdout: Output::Capture(&mut output),
            limits: pass.limits,
            cancelled: pass.cancelled,
        })?;
        let file = own_file.map_or_else(|| seat.sandbox.scratch().open(replies_file), |name| seat.left_file(name))?;
        let mut replies = Vec::new();
        let most = self.problem.limits.output_mib << 20;
        file.map(|file| file.take(most).read_to_end(&mut replies)).transpose()?;
        if replies.len() as u64 == most {
            report.exceeded.get_or_insert(Exceeded::Output);
        }
        Ok(Exchange { report, replies, output })
    }

    pub(super) fn seat<'s>(&'s self, pass: &Pass<'s>) -> Result<Seat<'s>> {
        let memory_mib = self.problem.limits.memory_mib;
        let scratch_mib = Limits::SCRATCH_MIB + if pass.case.files.is_some() { memory_mib } else { 0 };
        let streams = &self.problem.metadata.streams;
        let scratch_mib = scratch_mib + streams.room_mib(pass.input, self.problem.limits.output_mib);
        // What a program writes to a file counts as its memory, and a right output must cost it none.
        let for_output_mib =
            streams.output.as_ref().map_or(0, |_| (pass.case.answer.length() >> 20).next_multiple_of(16));
        let mut seat = pass.program.seat(self.judge, memory_mib + for_output_mib, scratch_mib)?;
        streams.lay_out(&mut seat, pass.input)?;
        // A pass could tell the next one something through the process ids that it uses up.
        if self.problem.limits.is_multi_pass() {
            seat.sandbox.use_once();
        }
        // A file that is left from a run at home must not pass for this run's.
        pass.case.expected_files.iter().try_for_each(|(name, _)| seat.withhold(name))?;
        if let Some(files) = &pass.case.files {
            seat.add_files(files)?;
        }
        Ok(seat)
    }

    /// The ruling on a run that broke a limit or crashed, whose output does not matter.
    pub(super) fn misconduct(&self, program: &Program, report: &RunReport) -> Option<Ruling> {
        let counts_stderr = self.problem.format.conventions().counts_stderr_as_output;
        Some(Ruling { outcome: misconduct(program, report, &self.problem.limits, counts_stderr)?, next_input: None })
    }
}

/// The outcome of a run that broke a limit or crashed.
pub(super) fn misconduct(
    program: &Program,
    report: &RunReport,
    limits: &Limits,
    counts_stderr: bool,
) -> Option<Outcome> {
    let both_streams_overflowed = counts_stderr && report.output_bytes > limits.output_mib << 20;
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
    Some(Outcome::new(verdict, Some(failure)))
}
