//! The paths of an MPI job, each of which is one sub-path for each process.
//!
//! Which processes there are shows only when the job runs, so the targets grow with the search. A process's sub-paths
//! are those that it has taken, and those that leave one of them at a decision that depends on the input.

use super::{Feature, Route, Targets};
use crate::{
    Ending, Method,
    distance::Moment,
    flow::Path,
    outline::{Outline, Role},
    targets::{Point, Sight},
    trace::{HITS_IN_ROUTE, Walk},
};
use std::collections::{BTreeMap, BTreeSet};

/// A decision that was as far from its other outcome in this many runs is taken to depend on the rank alone.
const RUNS_TO_TRUST: usize = 3;
/// How many launches may pass without a gain, where there is no budget.
const GUIDED_PATIENCE: u64 = 100;
const PATIENCE: u64 = 200;

/// The start of a sub-path that no run has taken.
struct Turning {
    first_cost: f64,
    /// The runs that came to its last decision at that cost, or `None` once one came at another.
    steady_runs: Option<usize>,
}

#[derive(Default)]
struct Process {
    taken: BTreeSet<Path>,
    turnings: BTreeMap<Path, Turning>,
}

impl Process {
    fn sub_paths(&self) -> impl Iterator<Item = &Path> {
        let live = self.turnings.iter().filter(|(_, it)| it.steady_runs.is_none_or(|runs| runs < RUNS_TO_TRUST));
        self.taken.iter().chain(live.map(|(path, _)| path))
    }

    fn has_reached(&self, start: &Path) -> bool {
        self.taken.range(start.clone()..).next().is_some_and(|path| path.starts_with(start))
    }
}

pub(crate) struct Processes<'o> {
    outline: &'o Outline,
    most: usize,
    processes: BTreeMap<String, Process>,
    cases: BTreeMap<Route, Point>,
    is_split: bool,
}

impl<'o> Processes<'o> {
    pub fn new(outline: &'o Outline, most: usize) -> Self {
        Self { outline, most, processes: BTreeMap::new(), cases: BTreeMap::new(), is_split: false }
    }

    /// Whether there are too many paths, so that each sub-path is a target of its own.
    pub fn is_split(&self) -> bool {
        self.is_split
    }

    /// Each start of a walk's route with its last decision flipped, and the event of that decision.
    fn turnings<'w>(&self, walk: &'w Walk) -> impl Iterator<Item = (Path, usize)> + use<'w, 'o> {
        let route = &walk.route;
        let outline = self.outline;
        (0..route.len()).filter_map(move |length| {
            let before = &route[..length];
            let other = route[length].flipped();
            let is_decision = matches!(outline.site(other.site).role, Role::Decision { .. });
            let would_show = before.iter().filter(|step| **step == other).count() < HITS_IN_ROUTE;
            (is_decision && would_show).then(|| ([before, &[other]].concat(), walk.places[length]))
        })
    }

    /// For each set of processes that a run has had, every choice of one sub-path for each. `None` if too many.
    fn combinations(&self) -> Option<Vec<Route>> {
        let casts: BTreeSet<Vec<&String>> =
            self.cases.keys().map(|route| route.iter().map(|(name, _)| name).collect()).collect();
        let mut all = Vec::new();
        for cast in casts {
            let mut routes = vec![Route::new()];
            for name in cast {
                let sub_paths: Vec<&Path> = self.processes[name].sub_paths().collect();
                if all.len() + routes.len() * sub_paths.len() > self.most {
                    return None;
                }
                let longer = |route: &Route, path: &Path| [&route[..], &[(name.clone(), path.clone())]].concat();
                routes = routes.iter().flat_map(|route| sub_paths.iter().map(|path| longer(route, path))).collect();
            }
            all.extend(routes);
        }
        Some(all)
    }

    fn case_for(&self, target: &Route) -> Option<&Point> {
        let holds = |route: &Route| target.iter().all(|part| route.contains(part));
        self.cases
            .get(target)
            .or_else(|| self.cases.iter().find(|(route, _)| self.is_split && holds(route)).map(|(_, case)| case))
    }
}

impl Targets for Processes<'_> {
    /// Where a job fails, its other processes are stopped at no fixed place, so it has no path to speak of.
    fn would_gain(&self, sight: &Sight) -> bool {
        let is_new = |(name, walk): &(String, Walk)| {
            self.processes.get(name).is_none_or(|it| it.taken.len() < self.most && !it.taken.contains(&walk.route))
        };
        let is_gain =
            if self.is_split { sight.walks.iter().any(is_new) } else { !self.cases.contains_key(&sight.route()) };
        sight.ending == Ending::Finished && !sight.walks.is_empty() && is_gain
    }

    fn record(&mut self, point: &Point) {
        for (name, walk) in &point.sight.walks {
            let process = self.processes.entry(name.clone()).or_default();
            process.turnings.retain(|start, _| !walk.route.starts_with(start));
            process.taken.insert(walk.route.clone());
        }
        self.cases.insert(point.sight.route(), point.clone());
    }

    fn notice(&mut self, sight: &Sight) {
        for (name, walk) in &sight.walks {
            for (start, place) in self.turnings(walk) {
                let has_room = |it: &&mut Process| it.turnings.len() < self.most || it.turnings.contains_key(&start);
                let Some(process) = self.processes.get_mut(name).filter(|it| !it.has_reached(&start)).filter(has_room)
                else {
                    continue;
                };
                let cost = Moment { outline: self.outline, walk, place }.to_flip().cost;
                let turning =
                    process.turnings.entry(start).or_insert(Turning { first_cost: cost, steady_runs: Some(0) });
                turning.steady_runs = turning.steady_runs.filter(|_| cost == turning.first_cost).map(|runs| runs + 1);
            }
        }
        // Early runs leave many turnings in doubt, so this may be undone by later ones.
        self.is_split = self.combinations().is_none();
    }

    fn tally(&self) -> (usize, usize) {
        let findings = self.findings();
        (findings.iter().filter(|(_, case)| case.is_some()).count(), findings.len())
    }

    fn findings(&self) -> Vec<(Route, Option<&Point>)> {
        let targets = self.combinations().unwrap_or_else(|| {
            let each = self
                .processes
                .iter()
                .flat_map(|(name, it)| it.sub_paths().map(|path| vec![(name.clone(), path.clone())]));
            each.collect()
        });
        targets
            .into_iter()
            .map(|target| (self.case_for(&target), target))
            .map(|(case, target)| (target, case))
            .collect()
    }

    /// A decision that looks settled may yet depend on the input, so only patience ends a search.
    fn is_done(&self) -> bool {
        let (covered, all) = self.tally();
        covered == all && all > 0 && self.processes.values().all(|process| process.turnings.is_empty())
    }

    fn leads(&self, sight: &Sight) -> Vec<Route> {
        let route = sight.route();
        let mut leads = Vec::new();
        for (index, (name, walk)) in sight.walks.iter().enumerate() {
            for (start, _) in self.turnings(walk) {
                let is_new = self.processes.get(name).is_none_or(|process| !process.has_reached(&start));
                // A new sub-path is wanted with any others. A known one is wanted beside those of this run.
                match (is_new, self.is_split) {
                    (true, _) => leads.push(vec![(name.clone(), start)]),
                    (false, false) => leads.push_mut(route.clone())[index].1 = start,
                    (false, true) => {}
                }
            }
        }
        leads.retain(|lead| self.is_open(lead));
        leads
    }

    fn is_open(&self, lead: &Route) -> bool {
        let follows = |route: &Route| {
            lead.iter().all(|(name, start)| route.iter().any(|(own, path)| own == name && path.starts_with(start)))
        };
        !self.cases.keys().any(follows)
    }

    fn delay(&self, feature: Feature) -> Option<usize> {
        matches!(feature, Feature::Ordering(..)).then_some(3)
    }

    fn patience(&self, method: Method, _open: usize) -> u64 {
        if method == Method::Guided { GUIDED_PATIENCE } else { PATIENCE }
    }
}
