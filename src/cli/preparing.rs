//! What several commands do with a problem before their own work.

use super::{bad_input, terminal::Terminal};
use crate::app::App;
use anyhow::Result;
use assize_judge::{Problem, Severity, Trial};
use assize_reference::{Draw, Exam, Oracle};
use assize_store::Outcomes;
use std::path::Path;

/// Draws and answers the cases, and returns them with the time limit.
pub(super) fn exam<'a>(app: &App, terminal: &Terminal, oracle: &'a Oracle<'a>, draw: Draw) -> Result<(Exam<'a>, f64)> {
    warn_of_faults(terminal, oracle.trial.problem);
    Ok((Exam::prepare(oracle, &app.tables(), draw, &terminal.reporter())?, time_limit(terminal, oracle.trial)?))
}

pub(super) fn time_limit(terminal: &Terminal, trial: &Trial) -> Result<f64> {
    if let Some(seconds) = trial.known_time_limit() {
        return Ok(seconds);
    }
    terminal.progress("Timing the problem's own solutions, once, to find its time limit", 0, 0);
    Ok(trial.time_limit()?)
}

/// The stored outcomes of the job that a path names. A cache that cannot be opened costs only time.
pub(super) fn outcomes(app: &App, terminal: &Terminal, scope: &Path) -> Outcomes {
    let unused =
        |cause: &anyhow::Error| terminal.warn(&format!("earlier results are not used: {cause:#}; deleting it is safe"));
    app.outcomes(scope).inspect_err(unused).unwrap_or_default()
}

pub(super) fn warn_of_faults(terminal: &Terminal, problem: &Problem) {
    let mut faults = problem.notes.iter().filter(|note| note.severity == Severity::Error);
    if let Some(first) = faults.next() {
        let more =
            Some(faults.count()).filter(|more| *more > 0).map(|more| format!(" (`assize verify` lists {more} more)"));
        terminal.warn(&format!("{}/{}: {}{}", problem.name, first.file, first.text, more.unwrap_or_default()));
    }
}

/// `what` is the flag or the command that would write there.
pub(super) fn require_own_folder(what: &str, given: &Path, problem: &Problem) -> Result<()> {
    if given.canonicalize().ok().as_ref() == Some(&problem.root) {
        return Ok(());
    }
    Err(bad_input(format!("{what} needs a problem in a folder of your own, not an archive or a bundled one")))
}
