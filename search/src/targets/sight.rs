//! A run as targets see it.

use super::Route;
use crate::{
    Ending,
    trace::{Walk, common_length},
};
use std::rc::Rc;

/// What came of one input.
pub(crate) struct Sight {
    pub input: Vec<u8>,
    pub ending: Ending,
    pub output: Vec<u8>,
    pub walks: Vec<(String, Walk)>,
}

impl Sight {
    pub fn walk(&self, process: &str) -> Option<&Walk> {
        self.walks.iter().find(|(name, _)| name == process).map(|(_, walk)| walk)
    }

    /// The paths as they were taken, with every turn of their loops.
    pub fn taken(&self) -> Route {
        self.walks.iter().map(|(name, walk)| (name.clone(), walk.steps.clone())).collect()
    }

    /// For each process of a target.
    pub fn similarities(&self, target: &Route) -> Vec<f64> {
        target.iter().map(|(name, path)| self.walk(name).map_or(0.0, |walk| similarity(path, &walk.route))).collect()
    }

    pub fn route(&self) -> Route {
        self.walks.iter().map(|(name, walk)| (name.clone(), walk.route.clone())).collect()
    }
}

#[derive(Clone)]
pub(crate) struct Point {
    pub values: Vec<i64>,
    pub sight: Rc<Sight>,
}

/// The paper's measure: the length of the common prefix over that of the longer path.
pub(crate) fn similarity<T: PartialEq>(target: &[T], path: &[T]) -> f64 {
    match target.len().max(path.len()) {
        0 => 1.0,
        longer => common_length(target, path) as f64 / longer as f64,
    }
}

#[cfg(test)]
mod tests {
    use super::similarity;

    /// The nodes that each of the figure's three processes passes: those from 1 to `last`, less the skipped.
    fn nodes(last: u32, skipped: &[u32]) -> Vec<u32> {
        (1..=last).filter(|node| !skipped.contains(node)).collect()
    }

    #[test]
    fn the_papers_worked_example_holds() {
        let target = [nodes(16, &[]), nodes(12, &[]), nodes(12, &[8, 10])];
        let against = |paths: [Vec<u32>; 3]| [0, 1, 2].map(|process| similarity(&target[process], &paths[process]));
        assert_eq!(against([nodes(16, &[14]), nodes(12, &[10]), nodes(12, &[8, 10])]), [13.0 / 16.0, 3.0 / 4.0, 1.0]);
        assert_eq!(
            against([nodes(16, &[12, 14]), nodes(12, &[8, 10]), nodes(12, &[10])]),
            [11.0 / 16.0, 7.0 / 12.0, 7.0 / 11.0]
        );
        assert_eq!(against(target.clone()), [1.0; 3]);
    }
}
