//! What a search is to cover: a function's paths, the outcomes of a program's decisions, or the paths of an MPI job.

mod outcomes;
mod paths;
mod processes;
mod sight;
mod trie;

pub(crate) use outcomes::{Feature, Outcomes};
pub(crate) use paths::Paths;
pub(crate) use processes::Processes;
pub(crate) use sight::{Point, Sight};

use crate::{Method, flow::Path};

/// A path, or the start of one, for each of some processes.
pub(crate) type Route = Vec<(String, Path)>;

pub(crate) trait Targets {
    /// Whether the run covers a new target, or is a better case for an old one.
    fn would_gain(&self, sight: &Sight) -> bool;
    fn record(&mut self, point: &Point);
    /// Told of every run.
    fn notice(&mut self, _sight: &Sight) {}
    /// How many are covered, and how many there are.
    fn tally(&self) -> (usize, usize);
    /// Each target, with the run that covers it.
    fn findings(&self) -> Vec<(Route, Option<&Point>)>;

    fn is_done(&self) -> bool {
        let (covered, all) = self.tally();
        covered == all
    }

    /// What the papers' fitness functions hold a path against.
    fn remaining(&self) -> Vec<Route> {
        self.findings().into_iter().filter(|(_, point)| point.is_none()).map(|(route, _)| route).collect()
    }

    /// Ways towards targets that no run has gone, each of which leaves this run's path at one decision.
    fn leads(&self, _sight: &Sight) -> Vec<Route> {
        Vec::new()
    }

    fn is_open(&self, _lead: &Route) -> bool {
        false
    }

    /// How many rounds a climb towards this feature waits for those towards targets. `None` if it is not worth one.
    fn delay(&self, feature: Feature) -> Option<usize>;

    /// How many executions may pass without a gain, where there is no budget.
    fn patience(&self, method: Method, open: usize) -> u64 {
        if method == Method::Guided { (2000 + 250 * open as u64).min(20_000) } else { 50_000 }
    }
}
