//! The graphs that setters draw by hand, because a random graph is shallow: no path in it is long, and no node busy.

use crate::random::Random;

/// Narrow enough for long paths, and wide enough for many of them.
const GRID_WIDTH: u64 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Figure {
    Path,
    Cycle,
    Star,
    /// A path, with a leaf on each of its nodes.
    Caterpillar,
    BinaryTree,
    Grid,
    /// As few nodes as the edges allow.
    Dense,
    /// Two paths, and a node on its own.
    Disconnected,
}

/// How a figure is written down. Some programs are quick, or right, in one order only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    /// From the first node outwards.
    Forward,
    /// The same edges, the last one first.
    Reversed,
    /// The nodes and the edges in any order, and the edges in either direction.
    Shuffled,
}

impl Figure {
    pub const ALL: [Self; 8] = [
        Self::Path,
        Self::Cycle,
        Self::Star,
        Self::Caterpillar,
        Self::BinaryTree,
        Self::Grid,
        Self::Dense,
        Self::Disconnected,
    ];

    pub fn any(random: &mut Random) -> (Self, Order) {
        (*random.pick(&Self::ALL), *random.pick(&[Order::Forward, Order::Reversed, Order::Shuffled]))
    }

    /// The most nodes that this many edges are enough for.
    pub(super) fn nodes_for(self, edges: u64) -> u64 {
        match self {
            Self::Cycle => edges,
            Self::Grid => edges / 2 + 1,
            Self::Dense => edges.saturating_mul(2).isqrt() + 1,
            Self::Path | Self::Star | Self::Caterpillar | Self::BinaryTree | Self::Disconnected => {
                edges.saturating_add(1)
            }
        }
    }

    /// Between nodes that are counted from 0. Each leads to a higher node, but for the one that closes a cycle.
    pub(super) fn edges(self, nodes: u64) -> Box<dyn Iterator<Item = (u64, u64)>> {
        let later = 1..nodes;
        let path = later.clone().map(|node| (node - 1, node));
        match self {
            Self::Path => Box::new(path),
            Self::Cycle => Box::new(path.chain((nodes > 2).then(|| (nodes - 1, 0)))),
            Self::Star => Box::new(later.map(|node| (0, node))),
            Self::Caterpillar => Box::new(later.map(|node| ((node - 1) / 2 * 2, node))),
            Self::BinaryTree => Box::new(later.map(|node| ((node - 1) / 2, node))),
            Self::Grid => {
                let width = GRID_WIDTH.min(nodes.isqrt()).max(2);
                Box::new(later.flat_map(move |node| {
                    let left = (node % width > 0).then(|| (node - 1, node));
                    let above = node.checked_sub(width).map(|above| (above, node));
                    left.into_iter().chain(above)
                }))
            }
            Self::Dense => Box::new(short_edges_first(nodes)),
            Self::Disconnected => Box::new(path.filter(move |&(_, node)| node != nodes / 2 && node != nodes - 1)),
        }
    }
}

/// Every edge. Added to a figure in this order, they shorten its paths the least.
pub(super) fn short_edges_first(nodes: u64) -> impl Iterator<Item = (u64, u64)> {
    (1..nodes).flat_map(move |gap| (gap..nodes).map(move |node| (node - gap, node)))
}
