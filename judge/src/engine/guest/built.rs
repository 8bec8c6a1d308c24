//! A guest's program that is built and started as a submission in its language is.

use super::{Ending, Visit};
use crate::{Build, Error, Limits, Recipe, Result, Source, program::Invocation};
use assize_sandbox::{Output, sealed_input};
use std::os::fd::AsFd;

impl Visit<'_> {
    pub(super) fn build_and_run(&self, flags: &[String], args: &[String]) -> Result<Ending> {
        let Self { judge, guest, .. } = self;
        let files = guest.files.iter().map(|(name, content)| (name.clone(), content.to_vec()));
        let mut source = Source::from_files(&guest.main, files);
        source.language = Some(guest.language.clone());
        source.start = Some(guest.main.clone());
        let mut recipe = match Recipe::alone(judge, &source) {
            Err(Error::Input(why)) => return Ok(Ending::NotCompiled(why)),
            other => other?,
        };
        recipe.flags = flags.to_vec();
        recipe.may_fork = true;
        recipe.seconds = Limits::default().compile_seconds;
        let program = match recipe.build()? {
            Build::Ready(program) => program,
            Build::Failed(message) => return Ok(Ending::NotCompiled(message)),
        };
        let input = sealed_input(&mut guest.input.as_bytes())?;
        let ending = self.take_turn(guest.seconds, |output, limits, cancelled| {
            let mut seat = program.seat(judge, guest.memory_mib, Limits::SCRATCH_MIB)?;
            seat.run(Invocation { args, stdin: input.as_fd(), stdout: Output::Capture(output), limits, cancelled })
        })?;
        if let Ending::Ran { report, .. } = &ending {
            program.account_for(judge, report.succeeded())?;
        }
        Ok(ending)
    }
}
