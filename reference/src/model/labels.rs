//! The numbers and the order of a graph's nodes.

use crate::random::Random;
use std::collections::{BTreeSet, HashMap};

pub(super) type Edge = (i64, i64);

/// Shuffles the numbers of the nodes from `first` to `last`, at a cost that grows with the edges alone.
pub(super) fn relabel(edges: &mut [Edge], (first, last): (i64, i64), random: &mut Random) {
    let mut labels = HashMap::new();
    // The steps of a Fisher-Yates shuffle, with only the places that it has changed.
    let mut moved = HashMap::new();
    let ends = edges.iter_mut().flat_map(|(from, to)| [from, to]);
    for node in ends.filter(|node| (first..=last).contains(node)) {
        let step = first.saturating_add(labels.len() as i64);
        *node = *labels.entry(*node).or_insert_with(|| {
            let chosen = random.between(step, last);
            let displaced = moved.get(&step).copied().unwrap_or(step);
            moved.insert(chosen, displaced).unwrap_or(chosen)
        });
    }
}

/// The nodes' places in a topological order. Where there is a cycle, its lowest node goes first regardless.
pub(super) fn ranks(edges: &[Edge]) -> HashMap<i64, usize> {
    let mut successors = HashMap::<i64, Vec<i64>>::new();
    let mut waiting_for = HashMap::<i64, usize>::new();
    for &(from, to) in edges {
        successors.entry(from).or_default().push(to);
        *waiting_for.entry(to).or_default() += 1;
    }
    let nodes: BTreeSet<i64> = edges.iter().flat_map(|&(from, to)| [from, to]).collect();
    let sources = nodes.iter().filter(|node| !waiting_for.contains_key(node));
    let starts: Vec<i64> = sources.chain(&nodes).copied().collect();
    let mut ranks = HashMap::new();
    for start in starts {
        let mut ready = vec![start];
        while let Some(node) = ready.pop() {
            if ranks.contains_key(&node) {
                continue;
            }
            ranks.insert(node, ranks.len());
            for &next in successors.get(&node).into_iter().flatten() {
                let left = waiting_for.entry(next).or_default();
                *left -= 1;
                ready.extend((*left == 0).then_some(next));
            }
        }
    }
    ranks
}

pub(super) fn follows(edges: &[Edge], ranks: &HashMap<i64, usize>) -> bool {
    edges.iter().all(|(from, to)| ranks[from] < ranks[to])
}
