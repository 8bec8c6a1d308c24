//! A problem may have a submission read its input from a file, and write its output to one.

use crate::{Data, Result, problem::NamedStreams, program::Seat};
use assize_sandbox::{Exceeded, RunReport};
use std::{
    io::{self, Read, Write},
    path::Path,
};

impl NamedStreams {
    /// What the files may take in the working folder.
    pub(super) fn room_mib(&self, input: &Data, output_mib: u64) -> u64 {
        // Rounded up, so that the cases of a problem share a few layouts.
        let for_input = self.input.as_ref().map_or(0, |_| (input.length() >> 20).next_power_of_two());
        for_input + self.output.as_ref().map_or(0, |_| output_mib)
    }

    pub(super) fn lay_out(&self, seat: &mut Seat, input: &Data) -> Result<()> {
        // A file that is left from a run at home must not pass for this run's.
        self.input.iter().chain(&self.output).try_for_each(|name| seat.withhold(name))?;
        if let Some(name) = &self.input {
            seat.sandbox.scratch().put(&Path::new("work").join(name), &mut input.open()?)?;
        }
        Ok(())
    }

    /// Copies the file of output, if there is one.
    pub(super) fn collect(
        &self,
        seat: &Seat,
        most: u64,
        report: &mut RunReport,
        output: &mut impl Write,
    ) -> Result<()> {
        if let Some(file) = self.output.as_ref().map(|name| seat.left_file(name)).transpose()?.flatten()
            && io::copy(&mut file.take(most + 1), output)? > most
        {
            report.exceeded.get_or_insert(Exceeded::Output);
        }
        Ok(())
    }

    /// For a program that has failed, and may not know.
    pub(super) fn reminder(&self) -> Option<String> {
        let input = self.input.iter().map(|name| format!("read from the file {name}"));
        let output = self.output.iter().map(|name| format!("written to the file {name}"));
        let parts = input.map(|it| format!("the input is {it}")).chain(output.map(|it| format!("the output is {it}")));
        (!self.are_standard()).then(|| format!("In this problem {}.", Vec::from_iter(parts).join(", and ")))
    }
}
