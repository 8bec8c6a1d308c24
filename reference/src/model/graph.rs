//! Repeated lines that are the edges of a graph. Its nodes are the values that the first end may take.

use super::{
    InputModel, Kind, Line, Query, Value,
    check::Fault,
    expression::{Expression, Scope},
};
use crate::random::Random;
use serde::{Deserialize, Serialize};
use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

/// None has a loop or a repeated edge.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Shape {
    Tree,
    Connected,
    Simple,
    /// Each edge leads from the lower node to the higher, so there is no directed cycle.
    Dag,
}

#[derive(Debug, Serialize)]
pub(super) struct Graph {
    pub ends: (usize, usize),
    shape: Shape,
    #[serde(skip)]
    line: usize,
}

/// Which nodes are joined so far.
#[derive(Default)]
struct Components {
    parents: HashMap<i64, i64>,
    joins: u64,
}

impl Components {
    fn root(&mut self, mut node: i64) -> i64 {
        while let Some(&parent) = self.parents.get(&node) {
            let above = self.parents.get(&parent).copied().unwrap_or(parent);
            self.parents.insert(node, above);
            node = above;
        }
        node
    }

    /// False if they were joined already.
    fn join(&mut self, (from, to): (i64, i64)) -> bool {
        let (from, to) = (self.root(from), self.root(to));
        if from != to {
            self.parents.insert(from, to);
            self.joins += 1;
        }
        from != to
    }
}

fn unordered((from, to): (i64, i64)) -> (i64, i64) {
    (from.min(to), from.max(to))
}

impl Graph {
    pub fn new(model: &InputModel, (from, to): &(String, String), shape: Shape, line: usize) -> Result<Self, String> {
        let end = |name: &String| {
            let is_node = |index: &usize| {
                matches!(model.variables[*index].kind, Kind::Int) && model.variables[*index].length.is_none()
            };
            model.index_of(name).filter(is_node).ok_or_else(|| format!("`{name}` is not an integer of the format"))
        };
        let ends = (end(from)?, end(to)?);
        let holds_both =
            |line: &Line| line.repeat.is_some() && line.variables.contains(&ends.0) && line.variables.contains(&ends.1);
        if ends.0 == ends.1 || !model.lines.iter().any(holds_both) {
            return Err(format!("`{from}` and `{to}` must be two values of one repeated line, as in \"m * u v\""));
        }
        Ok(Self { ends, shape, line })
    }

    fn fault(&self, why: &str) -> Fault {
        Fault { line: self.line, why: why.into() }
    }

    fn nodes(&self, model: &InputModel, scope: &Scope) -> Result<(i64, i64), Fault> {
        model.variables[self.ends.0].bounds(scope).map_err(|why| self.fault(&why))
    }

    fn edges(&self, query: &Query) -> Vec<(i64, i64)> {
        query.0[self.ends.0]
            .iter()
            .zip(&query.0[self.ends.1])
            .map(|(from, to)| (from[0].measure(), to[0].measure()))
            .collect()
    }

    fn must_connect(&self) -> bool {
        matches!(self.shape, Shape::Tree | Shape::Connected)
    }

    pub fn check(&self, model: &InputModel, query: &Query, scope: &Scope) -> Result<(), Fault> {
        let ((first, last), edges) = (self.nodes(model, scope)?, self.edges(query));
        let (mut seen, mut components) = (HashSet::new(), Components::default());
        for &edge in &edges {
            if edge.0 == edge.1 || !seen.insert(unordered(edge)) {
                return Err(self.fault("the graph may have no loop and no repeated edge"));
            }
            if self.shape == Shape::Dag && edge.0 > edge.1 {
                return Err(self.fault("each edge must lead from the lower node to the higher"));
            }
            if !components.join(edge) && self.shape == Shape::Tree {
                return Err(self.fault("a tree may have no cycle"));
            }
        }
        if self.must_connect() && components.joins != last.abs_diff(first) {
            return Err(self.fault("the graph must be connected"));
        }
        Ok(())
    }

    /// Takes some nodes, counted from 0, out of a draft with their edges, and renumbers the rest.
    pub fn drop_nodes(&self, model: &InputModel, line: &Line, draft: &mut Query, nodes: usize, dropped: &Range<usize>) {
        let first = model.variables[self.ends.0].least.evaluate(&Scope::new(model.variables.len())).unwrap_or(0);
        let gone = first + dropped.start as i64..first + dropped.end as i64;
        let stays: Vec<bool> =
            self.edges(draft).iter().map(|(from, to)| !gone.contains(from) && !gone.contains(to)).collect();
        for index in line.variables.clone() {
            let mut stays = stays.iter();
            draft.0[index].retain(|_| stays.next() == Some(&true));
        }
        for end in [self.ends.0, self.ends.1] {
            for value in draft.0[end].iter_mut().flatten().filter(|value| value.measure() >= gone.end) {
                *value = Value::Number(value.measure() - dropped.len() as i64);
            }
        }
        if let Some(&Expression::Variable(count)) = line.repeat.as_ref()
            && count != nodes
        {
            draft.0[count][0][0] = Value::Number(draft.0[self.ends.0].len() as i64);
        }
    }

    /// Keeps the edges that fit, and replaces the others. A `fresh` graph may first become a path or a star.
    pub fn repair(
        &self,
        model: &InputModel,
        query: &mut Query,
        scope: &Scope,
        fresh: bool,
        random: &mut Random,
    ) -> Result<(), Fault> {
        let ((first, last), mut edges) = (self.nodes(model, scope)?, self.edges(query));
        let (others, count) = (last.abs_diff(first), edges.len() as u64);
        let joins_needed = if self.must_connect() { others } else { 0 };
        if count < joins_needed || u128::from(count) > u128::from(others) * (u128::from(others) + 1) / 2 {
            return Err(self.fault("no graph of this shape has that many nodes and edges"));
        }
        if let (true, kind @ (0 | 1)) = (fresh, random.below(5)) {
            let spine = (first..last).map(|node| (if kind == 0 { node } else { first }, node + 1));
            edges.iter_mut().zip(spine).for_each(|(edge, spine)| *edge = spine);
        }
        let (mut seen, mut components, mut spare, mut unfit) =
            (HashSet::new(), Components::default(), count - joins_needed, Vec::new());
        for (row, &edge) in edges.iter().enumerate() {
            let is_new = edge.0 != edge.1 && !seen.contains(&unordered(edge));
            let joins = is_new && self.must_connect() && components.join(edge);
            if joins || is_new && spare > 0 {
                spare -= u64::from(!joins);
                seen.insert(unordered(edge));
            } else {
                unfit.push(row);
            }
        }
        let mut next_node = first;
        for row in unfit {
            let edge = loop {
                if components.joins < joins_needed {
                    // Every node up to this one is joined to the first.
                    next_node += 1;
                    let edge = (random.between(first, next_node - 1), next_node);
                    if components.join(edge) {
                        break edge;
                    }
                } else if let edge = (random.between(first, last), random.between(first, last))
                    && edge.0 != edge.1
                    && !seen.contains(&unordered(edge))
                {
                    break edge;
                }
            };
            seen.insert(unordered(edge));
            edges[row] = edge;
        }
        for (row, edge) in edges.into_iter().enumerate() {
            let (from, to) = if self.shape == Shape::Dag { unordered(edge) } else { edge };
            (query.0[self.ends.0][row][0], query.0[self.ends.1][row][0]) = (Value::Number(from), Value::Number(to));
        }
        Ok(())
    }
}
