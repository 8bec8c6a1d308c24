//! Finds where a solution overflows a number or an array, though it may give the right answer all the same.

use super::{
    Trial,
    diagnosis::{SLOWDOWN, finding, sanitize},
};
use crate::{Build, Digest, Kind, Program, Recipe, Result, Source, TestCase, engine::despite_mishaps};
use std::io;

/// Optimised, since every case is run. The checks that are left out are of slips that right programs are full of,
/// such as `1 << 31` and `memcpy(NULL, NULL, 0)`, and the first of which would end the run.
const C_FLAGS: [&str; 2] =
    ["-O1", "-fno-sanitize=alignment,bool,enum,nonnull-attribute,null,pointer-overflow,shift-base,vla-bound,vptr"];
const RUST_FLAGS: [&str; 2] = ["-C", "overflow-checks=on"];
/// The sanitizers make frames larger, so these may be their own doing.
const DOUBTFUL: [&str; 2] = ["AddressSanitizer: stack-overflow", "AddressSanitizer: SEGV"];

/// `None` for a language that has no such checks.
fn adjustment(family: &str) -> Option<fn(&mut Recipe)> {
    match family {
        "c" | "cpp" => Some(|recipe| {
            sanitize(recipe);
            recipe.flags.extend(C_FLAGS.map(String::from));
        }),
        "rust" => Some(|recipe| recipe.flags.extend(RUST_FLAGS.map(String::from))),
        _ => None,
    }
}

impl Trial<'_> {
    /// A build that stops at an overflow. `None` where the language or the kind of problem has none.
    pub fn build_checked(&self, source: &Source) -> Result<Option<Build>> {
        let can_run_alone = self.problem.processes.is_none() && self.problem.kind != Kind::Suite;
        let Some(adjust) = adjustment(self.admit(source)?.family()).filter(|_| can_run_alone) else { return Ok(None) };
        Ok(Some(self.build_adjusted(source, &adjust)?.1))
    }

    /// Where the program of [`Self::build_checked`] overflows on a case. The inner error says how a run ended that
    /// shows nothing, and completes "The program …".
    pub fn overflow_on(
        &self,
        (source, checked): (&Source, &Program),
        case: &TestCase,
        seconds: f64,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Result<Option<String>, String>> {
        self.remembered(Digest::of(&("overflow", checked.digest(), case.digest, seconds)), || {
            let _shared = self.judge.share_machine();
            let pass = self.pass(checked, case, seconds * SLOWDOWN, cancelled);
            let report = despite_mishaps(|| match self.problem.kind {
                Kind::Batch => self.capture(&pass, &mut io::sink()),
                _ => Ok(self.run_pass(&pass, &mut self.referees(case)?)?.0),
            })?;
            let said = String::from_utf8_lossy(&report.stderr);
            let is_doubtful = DOUBTFUL.iter().any(|words| said.contains(words));
            Ok(match finding(&said, &self.recipe(source, self.admit(source)?)?) {
                Some(found) if !is_doubtful => Ok(Some(found)),
                _ if report.succeeded() => Ok(None),
                _ => Err(checked.describe_end(&report)),
            })
        })
    }
}
