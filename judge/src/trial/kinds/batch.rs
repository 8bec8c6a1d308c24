//! One pass of a batch problem: the submission reads its input, and its output is then checked.

use crate::{
    Digest, Error, Result, Verdict,
    trial::{
        Trial,
        checker::{Referee, Ruling},
        pass::Pass,
    },
};
use assize_sandbox::RunReport;
use std::io::{Read, Seek};

/// Output beyond this waits on disk to be compared.
const OUTPUT_IN_MEMORY: usize = 1 << 20;

impl Trial<'_> {
    pub(super) fn batch(&self, pass: &Pass, referees: &mut [Referee]) -> Result<(RunReport, Ruling)> {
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
}
