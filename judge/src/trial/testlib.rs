//! What a checker or an interactor that is written with testlib says, by its exit status and on standard error.

use super::{Outcome, outcome::Award};
use crate::{Failure, Program, Verdict, compare::parse_float, text};
use assize_sandbox::{Exit, RunReport};

const ACCEPTED: i32 = 0;
const WRONG_ANSWER: i32 = 1;
/// A presentation error, something after the answer, and an early end.
const MALFORMED: [i32; 3] = [2, 4, 8];
const FAILED: i32 = 3;
const POINTS: i32 = 7;
/// Python and Java end with testlib's status for a wrong answer when they crash.
const CRASHES: [&str; 2] = ["Traceback (most recent call last):", "Exception in thread \"main\""];

/// `role` is "checker" or "interactor".
pub(super) fn outcome(role: &str, program: &Program, report: &RunReport) -> Outcome {
    let said = text::head(report.stderr.trim_ascii(), Failure::MESSAGE_BYTES);
    let fault = |what: &str| Outcome::judge_error(format!("The {role} {what}"));
    let wrong = |note: &str| {
        let message = format!("{note}The {role} says: {said}");
        Outcome::new(
            Verdict::WA,
            Some(Failure { message: (!said.is_empty()).then_some(message), ..Failure::default() }),
        )
    };
    let status = match report.exit {
        Exit::Code(status) if report.exceeded.is_none() => status,
        _ => return fault(&program.describe_failure(report)),
    };
    let has_crashed = CRASHES.iter().any(|crash| said.lines().any(|line| line.starts_with(crash)));
    match status {
        // Its status is then the score, on a scale that each judge has chosen for itself.
        _ if said.starts_with("partially correct") => fault("gave a score by `_pc`, which has no scale; use `quitp`"),
        ACCEPTED => Outcome::new(Verdict::AC, None),
        WRONG_ANSWER if has_crashed => fault(&format!("crashed: {said}")),
        WRONG_ANSWER => wrong(""),
        _ if MALFORMED.contains(&status) => wrong("The output is not in the form that is asked for. "),
        FAILED => fault(&format!("finds a fault in the problem: {said}")),
        POINTS => match points_in(&said) {
            Some(0.0) => wrong(""),
            Some(points) => Outcome { award: Some(Award::Score(points)), ..Outcome::new(Verdict::AC, None) },
            None => fault(&format!("gave points, and no number of them: {said}")),
        },
        _ => fault(&program.describe_failure(report)),
    }
}

/// From a line such as `points 12.5 nearly right`, which may follow others.
fn points_in(said: &str) -> Option<f64> {
    let rest = said.lines().rev().find_map(|line| line.strip_prefix("points "))?;
    parse_float(rest.split_whitespace().next()?.as_bytes()).filter(|points| points.is_finite() && *points >= 0.0)
}
