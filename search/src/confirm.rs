//! Runs each case again on the original program, in a process of its own. A case is reported as that run went.

use crate::{
    Aim, Call, Case, Coverage, Listing, Missing, Stop, Way,
    outline::Outline,
    search::{Ending, Outcome, Point},
    targets::{Route, Targets},
};
use assize_judge::{Judge, Result, text};
use std::rc::Rc;

/// A server passes on this much of a run's output.
const COMPARED_BYTES: usize = 1 << 16;

/// What the original printed, or how it failed.
pub(crate) type Ran = Result<Vec<u8>, String>;

pub(crate) struct Confirmer<'c> {
    pub judge: &'c Judge,
    pub outline: &'c Outline,
    pub run_original: &'c (dyn Fn(&[u8]) -> Result<Ran> + Sync),
    /// Of a point, and what the original printed for it.
    pub describe: &'c dyn Fn(&Point, &[u8]) -> Call,
}

fn agrees(point: &Point, ran: &Ran) -> bool {
    match ran {
        Ok(output) => point.sight.ending == Ending::Finished && output[..output.len().min(COMPARED_BYTES)] == point.sight.output,
        Err(_) => point.sight.ending != Ending::Finished,
    }
}

impl Confirmer<'_> {
    pub fn report(&self, listing: Listing, aim: Aim, targets: &dyn Targets, outcome: &Outcome) -> Result<Coverage> {
        let findings = targets.findings();
        let mut points: Vec<&Point> = Vec::new();
        for point in findings.iter().filter_map(|(_, point)| *point).chain(&outcome.failures) {
            points.extend((!points.iter().any(|other| Rc::ptr_eq(&other.sight, &point.sight))).then_some(point));
        }
        let inputs: Vec<&[u8]> = points.iter().map(|point| &point.sight.input[..]).collect();
        let runs = self.judge.for_each(&inputs, |input| (self.run_original)(input))?;
        let (confirmed, refuted): (Vec<_>, Vec<_>) = points.into_iter().zip(runs).partition(|(point, ran)| agrees(point, ran));

        let is_refuted = |point: &Point| refuted.iter().any(|(other, _)| Rc::ptr_eq(&other.sight, &point.sight));
        let missing = findings.iter().filter(|(_, point)| point.is_none_or(is_refuted));
        let not_found: Vec<Missing> = (missing.map(|(route, point)| Missing {
            way: Way::of(route, self.outline),
            infeasible: outcome.stop == Stop::Exhausted && point.is_none(),
        }))
        .collect();
        let mut notes = Vec::new();
        // A run that was only slow is stopped early in a search, and is no finding.
        let differing: Vec<_> = refuted.iter().filter(|(point, _)| point.sight.ending != Ending::TimedOut).collect();
        if let Some((point, _)) = differing.first() {
            let example = match (self.describe)(point, &[]) {
                Call::Function { arguments, .. } => serde_json::Value::from(arguments).to_string(),
                Call::Program { input, .. } => format!("{input:?}"),
            };
            notes.push(format!(
                "{} of the inputs found are left out, such as {}: the original program does not do on them what the \
                 instrumented one did. It may use unset memory, chance or the clock",
                differing.len(),
                text::head(example.as_bytes(), 200)
            ));
        }
        Ok(Coverage {
            listing,
            aim,
            targets: findings.len(),
            covered: findings.len() - not_found.len(),
            executions: outcome.executions,
            executions_to_cover: outcome.last_gain,
            stopped: outcome.stop,
            cases: confirmed.into_iter().map(|(point, ran)| self.case(point, ran)).collect(),
            not_found,
            notes,
        })
    }

    fn case(&self, point: &Point, ran: Ran) -> Case {
        let taken: Route = point.sight.walks.iter().map(|(name, walk)| (name.clone(), walk.steps.clone())).collect();
        Case {
            id: String::new(),
            call: (self.describe)(point, ran.as_deref().unwrap_or_default()),
            way: Way::of(&taken, self.outline),
            failure: ran.err(),
        }
    }
}
