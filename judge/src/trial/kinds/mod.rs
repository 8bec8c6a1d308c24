//! The kinds of trial. Each has a module that runs one pass of a submission, and rules on it.

mod answers;
mod batch;
mod function;
mod interactive;
mod suite;

use super::{
    Trial,
    checker::{Referee, Ruling},
    pass::Pass,
};
use crate::{Error, Kind, Result};
use assize_sandbox::RunReport;

impl Trial<'_> {
    pub(super) fn run_pass(&self, pass: &Pass, referees: &mut [Referee]) -> Result<(RunReport, Ruling)> {
        match (self.problem.kind, referees) {
            (Kind::Batch, referees) => self.batch(pass, referees),
            (Kind::Function | Kind::Suite, _) => self.run_apart(pass),
            (Kind::Answers, referees) => self.check_handed_in(pass, referees),
            (Kind::Interactive, []) => Err(Error::Problem("An interactive problem needs one output validator".into())),
            (Kind::Interactive, referees) => {
                let (report, ruling) = self.interact(pass, &mut referees[0])?;
                Ok((report, self.after_interactor(ruling, referees, (pass.case, pass.input), pass.cancelled)?))
            }
        }
    }
}
