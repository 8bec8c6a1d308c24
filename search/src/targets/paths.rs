//! A function's paths. A path that was not foreseen becomes a target once it takes a decision a new way.

use super::{Feature, Route, Targets, trie::Trie};
use crate::{
    Ending,
    flow::{Flow, Path},
    step::Step,
    targets::{Point, Sight},
    trace::Walk,
};
use std::collections::HashSet;

pub(crate) struct Paths {
    targets: Vec<(Path, Option<Point>)>,
    trie: Trie,
    covered: usize,
    /// The targets that only an endless run covers.
    dead_ends: Vec<usize>,
    /// The outcomes that the cases take.
    taken: HashSet<Step>,
    /// Whether there were too many paths to take them all.
    pub is_basis: bool,
}

/// Of two runs on one path, the one that ends well and has fewer turns is the better case.
fn merit(sight: &Sight) -> (Ending, usize) {
    (sight.ending, sight.walks.iter().map(|(_, walk)| walk.steps.len()).sum())
}

impl Paths {
    pub fn new(flow: &Flow, most: usize) -> Self {
        let all = flow.paths(most);
        let mut paths = Self {
            targets: Vec::new(),
            trie: Trie::default(),
            covered: 0,
            dead_ends: Vec::new(),
            taken: HashSet::new(),
            is_basis: all.is_none(),
        };
        all.unwrap_or_else(|| flow.basis(most)).into_iter().for_each(|path| _ = paths.add(path));
        paths.dead_ends = flow.dead_ends().into_iter().map(|path| paths.add(path)).collect();
        paths
    }

    fn add(&mut self, path: Path) -> usize {
        self.trie.insert(&path).end = Some(self.targets.len());
        self.targets.push((path, None));
        self.targets.len() - 1
    }

    fn target_of(&self, sight: &Sight, walk: &Walk) -> Option<usize> {
        self.trie
            .get(&walk.route)?
            .end
            .filter(|target| walk.is_whole && (sight.ending != Ending::TimedOut || self.dead_ends.contains(target)))
    }

    fn is_unforeseen(&self, sight: &Sight, walk: &Walk) -> bool {
        sight.ending == Ending::Finished && walk.steps.iter().any(|step| !self.taken.contains(step))
    }
}

impl Targets for Paths {
    fn would_gain(&self, sight: &Sight) -> bool {
        let Some((_, walk)) = sight.walks.first() else { return false };
        let is_better =
            |target: usize| self.targets[target].1.as_ref().is_none_or(|old| merit(sight) < merit(&old.sight));
        self.target_of(sight, walk).map_or_else(|| self.is_unforeseen(sight, walk), is_better)
            || walk.is_whole && self.trie.would_reach_more(&walk.route)
    }

    fn record(&mut self, point: &Point) {
        let (sight, Some((_, walk))) = (&point.sight, point.sight.walks.first()) else { return };
        let target = self.target_of(sight, walk).or_else(|| {
            let is_unforeseen = self.is_unforeseen(sight, walk);
            // A route with gaps is not held against later runs.
            if is_unforeseen && !walk.is_whole {
                self.targets.push((walk.route.clone(), None));
                return Some(self.targets.len() - 1);
            }
            is_unforeseen.then(|| self.add(walk.route.clone()))
        });
        if walk.is_whole {
            self.trie.reach(&walk.route);
        }
        let Some(case) = target.map(|target| &mut self.targets[target].1) else { return };
        self.covered += usize::from(case.is_none());
        if case.as_ref().is_none_or(|old| merit(sight) < merit(&old.sight)) {
            *case = Some(point.clone());
            self.taken.extend(&walk.steps);
        }
    }

    fn tally(&self) -> (usize, usize) {
        (self.covered, self.targets.len())
    }

    fn findings(&self) -> Vec<(Route, Option<&Point>)> {
        self.targets.iter().map(|(path, point)| (vec![(String::new(), path.clone())], point.as_ref())).collect()
    }

    fn leads(&self, sight: &Sight) -> Vec<Route> {
        let turns = sight.walks.iter().flat_map(|(_, walk)| self.trie.unreached_turns(&walk.route));
        turns.map(|path| vec![(String::new(), path)]).collect()
    }

    fn is_open(&self, lead: &Route) -> bool {
        lead.iter().any(|(_, path)| self.trie.would_reach_more(path))
    }

    /// A helper's decision, or a comparison kept in a flag, may be what a path depends on.
    fn delay(&self, _feature: Feature) -> Option<usize> {
        Some(2)
    }
}
