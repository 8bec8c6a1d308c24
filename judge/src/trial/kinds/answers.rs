//! One case of a submit-answer problem: nothing runs, and the file that was handed in is checked as an output.

use crate::{
    Digest, Error, Failure, Language, Recipe, Result, Source, Verdict,
    trial::{
        Outcome, Trial,
        checker::{Referee, Ruling},
        pass::Pass,
    },
};
use assize_sandbox::{Exit, RunReport};
use std::{io, time::Duration};

fn stored_name(case: &str) -> String {
    format!("answers/{case}")
}

impl<'a> Trial<'a> {
    /// Its build holds each answer under its case's name.
    pub(in crate::trial) fn recipe_of_answers(&self, source: &Source, language: &'a Language) -> Result<Recipe<'a>> {
        let start = Source::from_files(&source.name, [("main".into(), Vec::new())]);
        let mut recipe = Recipe::new(self.judge, &start, language, None);
        recipe.adjustments.compile = Some(Vec::new());
        for (case, file) in self.problem.answer_files(source)? {
            recipe.put(&stored_name(case), source.files[file].clone());
        }
        Ok(recipe)
    }

    pub(super) fn check_handed_in(&self, pass: &Pass, referees: &mut [Referee]) -> Result<(RunReport, Ruling)> {
        let case = pass.case;
        let settled = |outcome| Ruling { outcome, next_input: None };
        let ruling = match pass.program.product(&stored_name(&case.name)) {
            Ok(answer) => {
                let mut ruling =
                    self.rule(referees, case, pass.input, &mut io::Cursor::new(&answer), pass.cancelled)?;
                ruling.outcome.output_digest = Some(Digest::of_bytes(&answer).to_string());
                ruling
            }
            // The statement gives a sample's answer, so nobody hands it in.
            Err(Error::Io(cause)) if cause.kind() == io::ErrorKind::NotFound && case.name.starts_with("sample/") => {
                settled(Outcome::new(Verdict::AC, None))
            }
            Err(Error::Io(cause)) if cause.kind() == io::ErrorKind::NotFound => {
                let message = format!("No answer was handed in for this case. Its file would be {}.out.", case.name);
                settled(Outcome::new(
                    Verdict::WA,
                    Some(Failure { tells_nothing_of_case: true, ..Failure::saying(message) }),
                ))
            }
            Err(other) => return Err(other),
        };
        let report = RunReport {
            exit: Exit::Code(0),
            exceeded: None,
            cpu: Duration::ZERO,
            wall: Duration::ZERO,
            queued: Duration::ZERO,
            memory_bytes: 0,
            output_bytes: 0,
            stderr: Vec::new(),
        };
        Ok((report, ruling))
    }
}
