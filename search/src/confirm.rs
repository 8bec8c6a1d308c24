//! Runs each case again on the original program, in a process of its own. A case is reported as that run went.

use crate::{
    Aim, Call, Case, Coverage, Ending, Listing, Missing, Settings, Stop, Way,
    outline::Outline,
    search::Outcome,
    targets::{Point, Route, Sight, Targets},
};
use assize_judge::{Judge, Result, text};
use std::rc::Rc;

/// A server passes on this much of a run's output.
const COMPARED_BYTES: usize = 1 << 16;

/// What the original printed, or how it failed.
pub(crate) type Ran = Result<Vec<u8>, String>;

type Runner<'c, T> = &'c (dyn Fn(&[u8]) -> Result<T> + Sync);

pub(crate) struct Confirmer<'c> {
    pub judge: &'c Judge,
    pub outline: &'c Outline,
    pub settings: &'c Settings,
    pub run_original: Runner<'c, Ran>,
    /// Of a point, and what the original printed for it.
    pub describe: &'c dyn Fn(&Point, &[u8]) -> Call,
    /// For an MPI job: runs the instrumented program again, and gives the path that it took.
    pub retrace: Option<Runner<'c, Route>>,
}

/// The second look at one input.
struct Second {
    ran: Ran,
    /// The processes whose paths differ from the first run's.
    unsteady: Vec<String>,
}

impl Second {
    fn agrees(&self, sight: &Sight) -> bool {
        // Processes print in no fixed order.
        let in_order = |output: &[u8]| {
            let mut lines: Vec<&[u8]> =
                output[..output.len().min(COMPARED_BYTES)].split(|byte| *byte == b'\n').collect();
            if sight.walks.len() > 1 {
                lines.sort();
            }
            lines.join(&b'\n')
        };
        match &self.ran {
            _ if !self.unsteady.is_empty() => true,
            Ok(output) => sight.ending == Ending::Finished && in_order(output) == in_order(&sight.output),
            Err(_) => sight.ending != Ending::Finished,
        }
    }
}

impl Confirmer<'_> {
    pub fn report(&self, listing: Listing, aim: Aim, targets: &dyn Targets, outcome: &Outcome) -> Result<Coverage> {
        let findings = targets.findings();
        let mut points: Vec<&Point> = Vec::new();
        for point in findings.iter().filter_map(|(_, point)| *point).chain(&outcome.failures) {
            points.extend((!points.iter().any(|other| Rc::ptr_eq(&other.sight, &point.sight))).then_some(point));
        }
        let firsts: Vec<(&[u8], Route)> =
            points.iter().map(|point| (&point.sight.input[..], point.sight.taken())).collect();
        let run_original = self.run_original;
        let retrace = self.retrace;
        let seconds = self.judge.for_each(&firsts, |(input, first)| {
            let again = retrace.map_or_else(|| Ok(first.clone()), |retrace| retrace(input))?;
            let differing = first.iter().chain(&again).filter(|part| !first.contains(part) || !again.contains(part));
            Result::<_>::Ok(Second {
                ran: run_original(input)?,
                unsteady: differing.map(|(name, _)| name.clone()).collect(),
            })
        })?;
        let (confirmed, refuted): (Vec<_>, Vec<_>) =
            points.into_iter().zip(seconds).partition(|(point, second)| second.agrees(&point.sight));

        let is_refuted = |point: &Point| refuted.iter().any(|(other, _)| Rc::ptr_eq(&other.sight, &point.sight));
        let missing = findings.iter().filter(|(_, point)| point.is_none_or(is_refuted));
        let not_found: Vec<Missing> = (missing.map(|(route, point)| Missing {
            way: self.missed(route, &confirmed),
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
        let unsteady = confirmed.iter().filter(|(_, second)| !second.unsteady.is_empty()).count();
        if unsteady > 0 {
            notes.push(format!(
                "the program is nondeterministic: on {unsteady} of the inputs, a second run took another path"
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
            method: Some(self.settings.method),
            seed: Some(self.settings.seed),
            ranges: Vec::new(),
            cases: confirmed.into_iter().map(|(point, ran)| self.case(point, ran)).collect(),
            not_found,
            notes,
        })
    }

    /// With each process's similarity in the case that comes nearest.
    fn missed(&self, target: &Route, cases: &[(&Point, Second)]) -> Way {
        let mut way = Way::of(target, self.outline);
        let each =
            cases.iter().filter(|_| !way.processes.is_empty()).map(|(point, _)| point.sight.similarities(target));
        let nearest =
            each.max_by(|left, right| left.iter().sum::<f64>().total_cmp(&right.iter().sum())).unwrap_or_default();
        for (index, part) in way.processes.iter_mut().enumerate() {
            part.similarity = nearest.get(index).copied().unwrap_or(0.0);
        }
        way
    }

    fn case(&self, point: &Point, Second { ran, unsteady }: Second) -> Case {
        let mut way = Way::of(&point.sight.taken(), self.outline);
        way.processes.iter_mut().for_each(|part| part.nondeterministic = unsteady.contains(&part.process));
        let call = (self.describe)(point, ran.as_deref().unwrap_or_default());
        Case { id: String::new(), call, way, failure: ran.err(), nondeterministic: !unsteady.is_empty() }
    }
}
