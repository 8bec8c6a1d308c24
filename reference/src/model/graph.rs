//! Repeated lines that are the edges of a graph. Its nodes are the values that the first end may take.

use super::{
    InputModel, Kind, Line, Query, Style, Value,
    check::Fault,
    expression::{Expression, Scope},
    figure::{Figure, Order, short_edges_first},
    labels::{Edge, follows, ranks, relabel},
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
pub(super) enum GraphShape {
    Tree,
    Connected,
    Simple,
    /// Each edge leads from the lower node to the higher, so there is no directed cycle.
    Dag,
    /// There is no directed cycle, and the nodes' numbers say nothing of their order.
    Acyclic,
}

#[derive(Debug, Serialize)]
pub(super) struct Graph {
    pub ends: (usize, usize),
    shape: GraphShape,
    /// The variable that says how many nodes there are, if one does.
    #[serde(skip)]
    pub node_count: Option<usize>,
    #[serde(skip)]
    edge_count: Option<usize>,
    /// The line of the format that holds the edges.
    #[serde(skip)]
    edge_line: usize,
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
        let from = self.root(from);
        let to = self.root(to);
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
    pub fn new(
        model: &InputModel,
        (from, to): &(String, String),
        shape: GraphShape,
        line: usize,
    ) -> Result<Self, String> {
        let end = |name: &String| {
            let is_node = |index: &usize| {
                matches!(model.variables[*index].kind, Kind::Int) && model.variables[*index].length.is_none()
            };
            model.index_of(name).filter(is_node).ok_or_else(|| format!("`{name}` is not an integer of the format"))
        };
        let ends = (end(from)?, end(to)?);
        let holds_both =
            |line: &Line| line.repeat.is_some() && line.variables.contains(&ends.0) && line.variables.contains(&ends.1);
        let Some(edge_line) = model.lines.iter().position(holds_both).filter(|_| ends.0 != ends.1) else {
            return Err(format!("`{from}` and `{to}` must be two values of one repeated line, as in \"m * u v\""));
        };
        let node_count = model.variables[ends.0].most.variables().first().copied();
        let edge_count = match model.lines[edge_line].repeat {
            Some(Expression::Variable(count)) if Some(count) != node_count => Some(count),
            _ => None,
        };
        Ok(Self { ends, shape, node_count, edge_count, edge_line, line })
    }

    /// Whether every graph of the other is one of this.
    pub fn includes(&self, other: &Self) -> bool {
        use GraphShape::{Acyclic, Connected, Dag, Simple, Tree};
        let is_wider = matches!((self.shape, other.shape), (Simple, _) | (Connected, Tree) | (Acyclic, Dag));
        self.ends == other.ends && (is_wider || self.shape == other.shape)
    }

    pub fn allows(&self, figure: Figure) -> bool {
        match figure {
            Figure::Path | Figure::Star | Figure::Caterpillar | Figure::BinaryTree => true,
            Figure::Grid | Figure::Dense => self.shape != GraphShape::Tree,
            Figure::Cycle => matches!(self.shape, GraphShape::Simple | GraphShape::Connected),
            Figure::Disconnected => !self.must_connect(),
        }
    }

    /// What the count of nodes or of edges should be, for the style's figure to come out whole and bare.
    pub fn wanted_count(&self, model: &InputModel, index: usize, scope: &mut Scope, style: &mut Style) -> Option<i64> {
        let (figure, _) = style.figure?;
        let edge_count = self.edge_count?;
        if Some(index) == self.node_count {
            let (least, most) = model.variables[index].bounds(scope).ok()?;
            let nodes = style.count(least, most);
            let edges = if edge_count < index {
                scope.latest[edge_count]
            } else {
                scope.latest[index] = nodes;
                let (least, most) = model.variables[edge_count].bounds(scope).ok()?;
                most.min(least.saturating_add_unsigned(style.size))
            };
            return Some(nodes.min(figure.nodes_for(edges.try_into().ok()?).try_into().ok()?));
        }
        if index != edge_count || self.node_count.is_some_and(|node_count| node_count > index) {
            return None;
        }
        let (first, last) = self.nodes(model, scope).ok()?;
        let most = model.variables[index].bounds(scope).ok()?.0.unsigned_abs().saturating_add(style.size);
        let edges = figure.edges(last.abs_diff(first).saturating_add(1)).take(most.try_into().ok()?);
        edges.count().try_into().ok()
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
        matches!(self.shape, GraphShape::Tree | GraphShape::Connected)
    }

    pub fn check(&self, model: &InputModel, query: &Query, scope: &Scope) -> Result<(), Fault> {
        let (first, last) = self.nodes(model, scope)?;
        let edges = self.edges(query);
        let mut seen = HashSet::new();
        let mut components = Components::default();
        for &edge in &edges {
            if edge.0 == edge.1 || !seen.insert(unordered(edge)) {
                return Err(self.fault("the graph may have no loop and no repeated edge"));
            }
            if self.shape == GraphShape::Dag && edge.0 > edge.1 {
                return Err(self.fault("each edge must lead from the lower node to the higher"));
            }
            if !components.join(edge) && self.shape == GraphShape::Tree {
                return Err(self.fault("a tree may have no cycle"));
            }
        }
        if self.shape == GraphShape::Acyclic && !follows(&edges, &ranks(&edges)) {
            return Err(self.fault("the graph may have no directed cycle"));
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

    /// Keeps the edges that fit, and replaces the others. A `fresh` graph first becomes the style's figure.
    pub fn repair(
        &self,
        model: &InputModel,
        query: &mut Query,
        scope: &Scope,
        fresh: bool,
        style: &mut Style,
    ) -> Result<(), Fault> {
        let random = &mut *style.random;
        let (first, last) = self.nodes(model, scope)?;
        let mut edges = self.edges(query);
        let others = last.abs_diff(first);
        let count = edges.len() as u64;
        let joins_needed = if self.must_connect() { others } else { 0 };
        if count < joins_needed || u128::from(count) > u128::from(others) * (u128::from(others) + 1) / 2 {
            return Err(self.fault("no graph of this shape has that many nodes and edges"));
        }
        if let Some((figure, _)) = style.figure {
            let nodes = others.saturating_add(1);
            let mut seen = HashSet::new();
            let node = |offset: u64| first.wrapping_add_unsigned(offset);
            let drawn = figure.edges(nodes).chain(short_edges_first(nodes)).map(|(from, to)| (node(from), node(to)));
            edges = drawn.filter(|edge| seen.insert(unordered(*edge))).take(edges.len()).collect();
        }
        let mut seen = HashSet::new();
        let mut components = Components::default();
        let mut spare = count - joins_needed;
        let mut unfit = Vec::new();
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
        let order = style.figure.map(|(_, order)| order);
        self.direct(&mut edges, (first, last), fresh.then_some(order), random);
        for (row, (from, to)) in edges.into_iter().enumerate() {
            query.0[self.ends.0][row][0] = Value::Number(from);
            query.0[self.ends.1][row][0] = Value::Number(to);
        }
        let columns = &mut query.0[model.lines[self.edge_line].variables.clone()];
        match order {
            None | Some(Order::Forward) => {}
            Some(Order::Reversed) => columns.iter_mut().for_each(|column| column.reverse()),
            Some(Order::Shuffled) => {
                for last in 1..count as usize {
                    let other = random.below(last + 1);
                    columns.iter_mut().for_each(|column| column.swap(last, other));
                }
            }
        }
        Ok(())
    }

    /// Turns the edges as the shape demands. In a fresh graph, which has its figure's order or none, the nodes may get
    /// other numbers too.
    fn direct(&self, edges: &mut [Edge], nodes: (i64, i64), fresh: Option<Option<Order>>, random: &mut Random) {
        let is_shuffled = fresh == Some(Some(Order::Shuffled));
        match (self.shape, fresh) {
            (GraphShape::Dag, _) => edges.iter_mut().for_each(|edge| *edge = unordered(*edge)),
            (GraphShape::Acyclic, None) => {
                let ranks = ranks(edges);
                edges.iter_mut().filter(|edge| !follows(&[**edge], &ranks)).for_each(|edge| *edge = (edge.1, edge.0));
            }
            (GraphShape::Acyclic, Some(order)) => {
                edges.iter_mut().for_each(|edge| *edge = unordered(*edge));
                // Many problems ask for a way from the first node to the last.
                let keeps_ends = order.is_some() && !is_shuffled;
                let inner = (nodes.0.saturating_add(1), nodes.1.saturating_sub(1));
                relabel(edges, if keeps_ends { inner } else { nodes }, random);
            }
            _ if is_shuffled => {
                relabel(edges, nodes, random);
                edges.iter_mut().filter(|_| random.one_in(2)).for_each(|edge| *edge = (edge.1, edge.0));
            }
            _ => {}
        }
    }
}
