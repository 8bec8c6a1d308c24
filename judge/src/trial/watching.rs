//! A second build of a reference, which shows what its answer does not: undefined behaviour, and how far it has read.

use super::{Trial, diagnosis::sanitize};
use crate::{
    Build, Kind, Program, Recipe, Result, Source, TestCase, Warmth,
    engine::despite_mishaps,
    program::{
        Errand,
        watching::{LEFT_UNREAD, REACHED_THE_END, WATCHED},
    },
};
use assize_sandbox::Exit;
use std::{cell::Cell, io};

/// What a watched run has shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conduct {
    /// It has crashed, run out of time or tripped a sanitizer, so that the rest is not known.
    pub has_failed: bool,
    pub leaves_input_unread: bool,
    pub reaches_the_end: bool,
}

impl<'a> Trial<'a> {
    /// `None` where such a build would show nothing, or cannot be made.
    pub fn build_watched(&self, reference: &Source, with_sanitizers: bool) -> Result<Option<Program>> {
        let language = self.admit(reference)?;
        let can_sanitize = with_sanitizers && !language.sanitize.is_empty();
        // Only what it reads from standard input can be watched.
        let uses_files = !self.problem.metadata.streams.are_standard();
        if !self.problem.has_plain_answers() || self.problem.processes.is_some() || uses_files {
            return Ok(None);
        }
        let is_watched = Cell::new(self.problem.kind == Kind::Function && can_sanitize);
        let adjust = |recipe: &mut Recipe<'a>| {
            if self.problem.kind == Kind::Batch
                && let Ok(plain) = self.recipe(reference, language)
            {
                // The marks of prompts would stand in the way.
                *recipe = plain;
                is_watched.set(recipe.watch_reading());
            }
            if can_sanitize {
                sanitize(recipe);
            }
        };
        Ok(match self.build_adjusted(reference, &adjust)?.1 {
            Build::Ready(program) if is_watched.get() => Some(*program),
            _ => None,
        })
    }

    /// `watched` is from [`Self::build_watched`].
    pub fn watch(&self, warmth: Warmth, watched: &Program, case: &TestCase, seconds: f64) -> Result<Conduct> {
        if self.problem.kind == Kind::Function {
            let has_failed = self.output_of(watched, case, seconds, &|| false)?.is_err();
            return Ok(Conduct { has_failed, ..Conduct::default() });
        }
        // Without a last line break, even the last number is read up to the end.
        let case = case.with_data(case.input.with_last_line_break()?, case.answer.clone());
        let good = WATCHED..=WATCHED + LEFT_UNREAD + REACHED_THE_END;
        let errand = Errand { program: watched, args: &case.args, input: &case.input, good: good.clone() };
        let status = match if case.files.is_none() { warmth.run(&errand)? } else { None } {
            Some(reply) => reply.status,
            None => {
                let _shared = self.judge.share_machine();
                let pass = self.pass(watched, &case, seconds, &|| false);
                let report = despite_mishaps(|| self.capture(&pass, &mut io::sink()))?;
                if let (Exit::Code(status), None) = (report.exit, report.exceeded) { Some(status) } else { None }
            }
        };
        Ok(match status.filter(|status| good.contains(status)) {
            Some(status) => Conduct {
                has_failed: false,
                leaves_input_unread: status & LEFT_UNREAD != 0,
                reaches_the_end: status & REACHED_THE_END != 0,
            },
            None => Conduct { has_failed: true, ..Conduct::default() },
        })
    }
}
