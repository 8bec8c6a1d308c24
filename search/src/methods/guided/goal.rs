//! What one climb is towards, and how far a run is from it.

use crate::{
    distance::{Distance, Moment},
    outline::Outline,
    targets::{Feature, Route, Sight, Targets},
    trace::common_length,
};
use std::collections::BTreeSet;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Goal {
    Route(Route),
    Feature(Feature),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Gap {
    /// The approach level: how many decisions lie beyond the one that went wrong.
    pub level: usize,
    pub distance: Distance,
}

impl Gap {
    pub fn is_less_than(&self, other: &Self) -> bool {
        (self.level, self.distance.cost) < (other.level, other.distance.cost)
    }
}

/// From a feature that is shown at this moment to one of its alternatives.
pub(super) fn distance_to(wanted: Feature, moment: Moment) -> Distance {
    match wanted {
        Feature::Outcome(_) => moment.to_flip(),
        Feature::Ordering(comparison, relation) => moment.to_relation(comparison, relation),
    }
}

impl Goal {
    pub fn is_open(&self, targets: &dyn Targets, shown: &BTreeSet<Feature>) -> bool {
        match self {
            Self::Route(lead) => targets.is_open(lead),
            Self::Feature(feature) => !shown.contains(feature),
        }
    }

    pub fn gap(&self, sight: &Sight, outline: &Outline) -> Gap {
        match self {
            Self::Route(route) => route_gap(route, sight, outline),
            Self::Feature(wanted) => {
                let near = wanted.alternatives();
                let shown = sight.walks.iter().flat_map(|(_, walk)| Feature::shown_by(walk, outline));
                let distances = shown.filter_map(|(feature, moment)| match feature == *wanted {
                    true => Some(Distance::default()),
                    false => near.contains(&feature).then(|| distance_to(*wanted, moment)),
                });
                match distances.min_by(|left, right| left.cost.total_cmp(&right.cost)) {
                    Some(distance) => Gap { level: 0, distance },
                    None => Gap { level: 1, distance: Distance::default() },
                }
            }
        }
    }

    /// To go the way of `wanted` at the first decision where `other` does not.
    pub fn rejoining(wanted: &Sight, other: &Sight) -> Option<Self> {
        wanted.walks.iter().find_map(|(process, walk)| {
            let length = common_length(&walk.route, &other.walk(process)?.route);
            Some(Self::Route(vec![(process.clone(), walk.route.get(..=length)?.to_vec())]))
        })
    }
}

fn route_gap(route: &Route, sight: &Sight, outline: &Outline) -> Gap {
    let mut gap = Gap::default();
    for (process, path) in route {
        let Some(walk) = sight.walk(process) else {
            gap.level += path.len() + 1;
            continue;
        };
        let length = common_length(path, &walk.route);
        match (path.get(length), walk.route.get(length)) {
            (Some(wanted), Some(taken)) if wanted.site == taken.site => {
                gap.level += path.len() - length - 1;
                gap.distance.add(Moment { outline, walk, place: walk.places[length] }.to_flip());
            }
            _ => gap.level += path.len() - length,
        }
    }
    gap
}
