//! One pass of a batch problem: the submission reads its input, and its output is then checked.

use crate::{
    Digest, Error, Result, Verdict,
    compare::prompts::ends_waiting_for_a_key,
    trial::{
        Outcome, Trial,
        checker::{Referee, Ruling},
        pass::Pass,
    },
};
use assize_sandbox::{Exit, RunReport};
use std::{
    fs::File,
    io::{self, Read, Seek, Write},
};

/// Output beyond this waits on disk to be compared.
const OUTPUT_IN_MEMORY: usize = 1 << 20;

fn start_of(output: &mut (impl Read + Seek), most: usize) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    output.rewind()?;
    output.take(most as u64).read_to_end(&mut start)?;
    Ok(start)
}

impl Trial<'_> {
    pub(super) fn batch(&self, pass: &Pass, referees: &mut [Referee]) -> Result<(RunReport, Ruling)> {
        let mut output = tempfile::spooled_tempfile_in(OUTPUT_IN_MEMORY, self.judge.cache());
        let mut seat = self.seat(pass)?;
        let report = pass.run_in(&mut seat, &mut output).map_err(|error| match error {
            Error::Sandbox(assize_sandbox::Error::Io(cause)) => Error::unwritable(self.judge.cache(), cause),
            other => other,
        })?;
        let in_files = self.compare_files(pass.case, |name| {
            let mut content = Vec::new();
            let read = |file: File| file.take(self.problem.limits.output_mib << 20).read_to_end(&mut content);
            Ok(seat.left_file(name)?.map(read).transpose()?.map(|_| content))
        })?;
        drop(seat);
        let mut is_lenient = self.problem.leniency.ignores_exit_status;
        if self.problem.leniency.prompts {
            let marked = start_of(&mut output, usize::MAX)?;
            // The input has no line for "Press Enter to exit", and Python and Java fail for want of one.
            is_lenient |= ends_waiting_for_a_key(&String::from_utf8_lossy(&marked));
            let sifted = self.without_prompts(pass.program, &marked, Some(&pass.case.answer))?;
            output.set_len(0).and_then(|()| output.rewind()).and_then(|()| output.write_all(&sifted))?;
        }
        let mut rule_on_output = || match pass.case.ignores_output {
            true => Ok(Ruling { outcome: Outcome::new(Verdict::AC, None), next_input: None }),
            false => self.rule(referees, pass.case, pass.input, &mut output, pass.cancelled),
        };
        let mut ruling = match self.misconduct(pass.program, &report) {
            None => rule_on_output()?,
            Some(mut crash) if crash.outcome.verdict == Verdict::RTE && matches!(report.exit, Exit::Code(_)) => {
                let by_output = (is_lenient || self.gives_advice()).then(rule_on_output).transpose()?;
                match by_output.filter(|ruling| ruling.outcome.verdict == Verdict::AC && in_files.is_none()) {
                    Some(accepted) if is_lenient => accepted,
                    right => {
                        crash.outcome.forgiven_by.extend(right.map(|_| "ignore_exit_status = true".into()));
                        crash
                    }
                }
            }
            Some(ruling) => ruling,
        };
        if ruling.outcome.verdict != Verdict::AC {
            ruling.outcome.output = start_of(&mut output, OUTPUT_IN_MEMORY)?;
        }
        match (ruling.outcome.verdict, in_files) {
            (Verdict::AC, Some(outcome)) => ruling.outcome = outcome,
            (Verdict::WA, None) => {
                ruling.outcome.forgiven_by = self.forgiving_settings(&pass.case.answer, &ruling.outcome.output)?
            }
            _ => {}
        }
        let has_no_output = ruling.outcome.verdict != Verdict::AC && ruling.outcome.output.is_empty();
        ruling.outcome.remarks.extend(self.problem.metadata.streams.reminder().filter(|_| has_no_output));
        output.rewind()?;
        ruling.outcome.output_digest = Some(Digest::of_reader(output)?.to_string());
        Ok((report, ruling))
    }
}
