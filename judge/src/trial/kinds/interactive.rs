//! One pass of an interactive problem: the submission and the validator, in two sandboxes joined by pipes.
//!
//! The judge holds every pipe end until it has noted who ended first. So neither side sees the other's end before
//! the judge does, and neither is killed for writing to a closed pipe.

use crate::{
    Error, Result, Verdict,
    program::Invocation,
    trial::{
        Outcome, Trial,
        checker::{Referee, Ruling},
        dialogue::{Speaker, line_from},
        pass::Pass,
    },
};
use assize_sandbox::{Error::Cancelled, Exceeded, Output, RunReport};
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use std::{
    fs::File,
    io,
    os::fd::AsFd,
    sync::atomic::{AtomicBool, Ordering::SeqCst},
    thread,
};

/// Takes what the other side still writes to a program that has ended.
fn drain(mut pipe: &File) {
    // The program shared this end's flags, and Node makes it non-blocking.
    let _ = fcntl(pipe, FcntlArg::F_SETFL(OFlag::empty()));
    let _ = io::copy(&mut pipe, &mut io::sink());
}

impl Trial<'_> {
    pub(in crate::trial) fn interact(&self, pass: &Pass, referee: &mut Referee) -> Result<(RunReport, Ruling)> {
        thread::scope(|scope| {
            let from_validator = line_from(Speaker::Judge, pass.dialogue, scope)?;
            let from_submission = line_from(Speaker::Program, pass.dialogue, scope)?;
            self.interact_over(from_validator, from_submission, pass, referee)
        })
    }

    fn interact_over(
        &self,
        (submission_reads, validator_writes): (File, File),
        (validator_reads, submission_writes): (File, File),
        pass: &Pass,
        referee: &mut Referee,
    ) -> Result<(RunReport, Ruling)> {
        let mut seat = self.seat(pass)?;
        // The submission also waits while the validator thinks, and the validator must outlast it.
        let mut limits = pass.limits;
        limits.wall += limits.cpu;
        referee.limits.wall = referee.limits.cpu + limits.wall * 10;
        let submission_ended = AtomicBool::new(false);
        let abandoned = AtomicBool::new(false);
        let rejected_first = AtomicBool::new(false);
        let input = pass.input;

        let (submission, validator) = thread::scope(|scope| {
            let validator = scope.spawn(|| {
                let stdout = Output::Pipe(validator_writes.as_fd());
                let report = referee.run(input, validator_reads.as_fd(), stdout, &|| abandoned.load(SeqCst));
                let has_accepted = report.as_ref().is_ok_and(|report| referee.accepted(report) == Some(true));
                rejected_first.store(!submission_ended.load(SeqCst) && !has_accepted, SeqCst);
                drop(validator_writes);
                drain(&validator_reads);
                report
            });
            let submission = seat.run(Invocation {
                args: &pass.case.args,
                stdin: submission_reads.as_fd(),
                stdout: Output::Pipe(submission_writes.as_fd()),
                limits,
                cancelled: &|| rejected_first.load(SeqCst) || (pass.cancelled)(),
            });
            submission_ended.store(true, SeqCst);
            abandoned.store(submission.is_err(), SeqCst);
            drop(submission_writes);
            drain(&submission_reads);
            (submission, validator.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let rejected_first = rejected_first.into_inner();
        let (report, validator) = match (submission, validator) {
            // The submission was stopped because the validator had ended, or the other way round.
            (Err(Error::Sandbox(Cancelled(report))), validator) if rejected_first => (*report, validator?),
            (submission, validator) => (submission?, validator?),
        };
        let ruling = referee.ruling(&validator)?;
        if rejected_first || ruling.outcome.verdict == Verdict::JE {
            return Ok((report, ruling));
        }
        if report.exceeded == Some(Exceeded::Wall) && validator.cpu > report.wall / 2 {
            let why = "The output validator was so slow that the submission ran out of time waiting for it";
            return Ok((report, Ruling { outcome: Outcome::judge_error(why.into()), next_input: None }));
        }
        let mut ruling = self.misconduct(pass.program, &report).unwrap_or(ruling);
        let message = ruling.outcome.failure.as_mut().and_then(|failure| failure.message.as_mut());
        if let Some(message) = message.filter(|_| report.exceeded == Some(Exceeded::Wall)) {
            message.push_str("\nIn an interactive problem, flush the output after each line.");
        }
        Ok((report, ruling))
    }
}
