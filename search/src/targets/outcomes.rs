//! Both outcomes of every decision of a whole program, whose paths are too many to count.

use super::{Route, Targets};
use crate::{
    Ending,
    distance::{Moment, shift},
    flow::Path,
    outline::{Outline, Relation, Role},
    step::Step,
    targets::{Point, Sight},
    trace::{Event, Walk},
};
use std::collections::BTreeMap;

const ORDERINGS: [Relation; 3] = [Relation::Less, Relation::Equal, Relation::Greater];
/// The papers' methods are led to an outcome by the steps before it, up to this many.
const MAX_APPROACH: usize = 200;

/// Something that a run may show, wherever in its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Feature {
    Outcome(Step),
    /// How the operands of a comparison stand, whatever it asks of them.
    Ordering(usize, Relation),
}

impl Feature {
    /// Each that a walk shows, with the event that shows it.
    pub fn shown_by<'w>(walk: &'w Walk, outline: &'w Outline) -> impl Iterator<Item = (Self, Moment<'w>)> {
        walk.events.iter().enumerate().flat_map(move |(place, event)| {
            let (outcome, comparisons) = match event {
                Event::Step(step) => (Some(Self::Outcome(*step)), &[][..]),
                Event::Value(site, _) => {
                    (None, if let Role::Operand(all) = &outline.site(*site).role { &all[..] } else { &[] })
                }
            };
            let ordering = move |&comparison: &usize| {
                let [left, right] =
                    outline.comparisons[comparison].operands.each_ref().map(|it| walk.value(it, place, None));
                let left = left?;
                let right = right?;
                let holds = |relation: &Relation| shift(*relation, left, right) == Some(0.0);
                ORDERINGS.into_iter().find(holds).map(|relation| Self::Ordering(comparison, relation))
            };
            let features = outcome.into_iter().chain(comparisons.iter().filter_map(ordering));
            features.map(move |feature| (feature, Moment { outline, walk, place }))
        })
    }

    /// What could have been shown in its place.
    pub fn alternatives(self) -> Vec<Self> {
        match self {
            Self::Outcome(step) => vec![Self::Outcome(step.flipped())],
            Self::Ordering(comparison, own) => ORDERINGS
                .into_iter()
                .filter(|other| *other != own)
                .map(|other| Self::Ordering(comparison, other))
                .collect(),
        }
    }
}

pub(crate) struct Outcomes<'o> {
    outline: &'o Outline,
    targets: BTreeMap<Feature, Option<Point>>,
    covered: usize,
    /// For each outcome whose other one was taken, the steps that led there.
    approaches: BTreeMap<Step, Path>,
}

impl<'o> Outcomes<'o> {
    pub fn new(outline: &'o Outline) -> Self {
        let both = |site| [true, false].map(|taken| (Feature::Outcome(Step { site, taken }), None));
        Self {
            outline,
            targets: outline.decisions(None).flat_map(both).collect(),
            covered: 0,
            approaches: BTreeMap::new(),
        }
    }

    /// Adds each ordering of each comparison, since a wrong `<` shows only where its operands are equal.
    pub fn with_boundaries(mut self) -> Self {
        let all = |comparison| ORDERINGS.map(|relation| (Feature::Ordering(comparison, relation), None));
        self.targets.extend((0..self.outline.comparisons.len()).flat_map(all));
        self
    }

    pub fn cases(&self) -> impl Iterator<Item = &Point> {
        self.targets.values().flatten()
    }

    fn gains(&self, sight: &Sight) -> Vec<Feature> {
        let is_better = |case: &Option<Point>| case.as_ref().is_none_or(|old| sight.ending < old.sight.ending);
        let shown = sight.walks.iter().flat_map(|(_, walk)| Feature::shown_by(walk, self.outline));
        shown.map(|(feature, _)| feature).filter(|feature| self.targets.get(feature).is_some_and(is_better)).collect()
    }
}

impl Targets for Outcomes<'_> {
    fn would_gain(&self, sight: &Sight) -> bool {
        sight.ending != Ending::TimedOut && !self.gains(sight).is_empty()
    }

    fn record(&mut self, point: &Point) {
        for feature in self.gains(&point.sight) {
            self.covered += usize::from(matches!(self.targets.insert(feature, Some(point.clone())), Some(None)));
        }
        for (_, walk) in &point.sight.walks {
            for (length, step) in walk.route.iter().enumerate().take(MAX_APPROACH) {
                self.approaches
                    .entry(step.flipped())
                    .or_insert_with(|| [&walk.route[..length], &[step.flipped()]].concat());
            }
        }
    }

    fn tally(&self) -> (usize, usize) {
        (self.covered, self.targets.len())
    }

    fn findings(&self) -> Vec<(Route, Option<&Point>)> {
        let outcomes = self.targets.iter().filter_map(|(feature, point)| match feature {
            Feature::Outcome(step) => Some((vec![(String::new(), vec![*step])], point.as_ref())),
            Feature::Ordering(..) => None,
        });
        outcomes.collect()
    }

    fn remaining(&self) -> Vec<Route> {
        let open = self
            .approaches
            .iter()
            .filter(|(step, _)| matches!(self.targets.get(&Feature::Outcome(**step)), Some(None)));
        open.map(|(_, path)| vec![(String::new(), path.clone())]).collect()
    }

    fn delay(&self, feature: Feature) -> Option<usize> {
        Some(match feature {
            Feature::Outcome(_) => 0,
            Feature::Ordering(_, Relation::Equal) if self.targets.contains_key(&feature) => 0,
            Feature::Ordering(..) => 2,
        })
    }
}
