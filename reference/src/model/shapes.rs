//! The large inputs that a setter would add to random ones: each figure of a graph, or each pattern of an array.

use super::{
    InputModel, Kind, Query, Style, Taste,
    expression::Scope,
    figure::{Figure, Order},
    pattern::Pattern,
};
use crate::random::Random;

/// A shape is as large as the model allows, up to this many values and characters.
const FULL_VALUES: u64 = 2_100_000;
/// Large enough to tell whether a shape can satisfy the model.
const TRIAL_SIZE: u64 = 40;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub name: &'static str,
    figure: Option<(Figure, Order)>,
    /// In a graph, of the weights.
    pattern: Pattern,
}

const fn graph(name: &'static str, figure: Figure, order: Order, pattern: Pattern) -> Shape {
    Shape { name, figure: Some((figure, order)), pattern }
}

const fn list(name: &'static str, pattern: Pattern) -> Shape {
    Shape { name, figure: None, pattern }
}

const GRAPHS: &[Shape] = &[
    graph("path", Figure::Path, Order::Forward, Pattern::Greatest),
    graph("path-reversed", Figure::Path, Order::Reversed, Pattern::Least),
    graph("path-shuffled", Figure::Path, Order::Shuffled, Pattern::Random),
    graph("cycle", Figure::Cycle, Order::Forward, Pattern::Alternating),
    graph("star", Figure::Star, Order::Forward, Pattern::Falling),
    graph("star-shuffled", Figure::Star, Order::Shuffled, Pattern::Greatest),
    graph("caterpillar", Figure::Caterpillar, Order::Reversed, Pattern::Rising),
    graph("binary-tree", Figure::BinaryTree, Order::Shuffled, Pattern::Few),
    graph("grid", Figure::Grid, Order::Shuffled, Pattern::Random),
    graph("grid-level", Figure::Grid, Order::Forward, Pattern::Least),
    graph("dense", Figure::Dense, Order::Forward, Pattern::Rising),
    graph("disconnected", Figure::Disconnected, Order::Shuffled, Pattern::Greatest),
    list("random", Pattern::Random),
];

const LISTS: &[Shape] = &[
    list("random", Pattern::Random),
    list("least", Pattern::Least),
    list("greatest", Pattern::Greatest),
    list("rising", Pattern::Rising),
    list("falling", Pattern::Falling),
    list("peak", Pattern::Peak),
    list("alternating", Pattern::Alternating),
    list("few", Pattern::Few),
    list("outlier", Pattern::Outlier),
];

impl InputModel {
    /// Those that the model allows. A query of a few numbers has none.
    pub(crate) fn shapes(&self) -> Vec<Shape> {
        let shapes = match &self.graph {
            Some(_) => GRAPHS,
            None if self.is_few_numbers() => &[],
            None => LISTS,
        };
        let suits_graph = |shape: &&Shape| match (&self.graph, shape.figure) {
            (Some(graph), Some((figure, _))) => graph.allows(figure),
            _ => true,
        };
        // A bound that ties the ends of an edge together may rule a figure out.
        let can_be_made = |shape: &&Shape| self.shaped(shape, TRIAL_SIZE).is_some();
        shapes.iter().filter(suits_graph).filter(can_be_made).copied().collect()
    }

    /// The same on every call. Counts go `size` above their least, where their bounds allow it.
    pub(crate) fn shaped(&self, shape: &Shape, size: u64) -> Option<Query> {
        let mut random = Random::new(0, 2);
        let taste = match shape.pattern {
            Pattern::Least => Taste::Least,
            Pattern::Greatest => Taste::Greatest,
            _ => Taste::Uniform,
        };
        let mut style = Style::new(&mut random, taste, size);
        style.full = true;
        style.figure = shape.figure;
        style.pattern = Some(shape.pattern);
        self.realise(None, &mut style).ok()
    }

    /// The greatest size at which a query is not too large to draw for every submission.
    pub(crate) fn full_size(&self) -> u64 {
        let mut size = FULL_VALUES;
        while size > 1 && self.values_at(size) > FULL_VALUES {
            size = size * 9 / 10;
        }
        size
    }

    /// About how many values and characters a query of this size holds.
    fn values_at(&self, size: u64) -> u64 {
        let mut scope = Scope::new(self.variables.len());
        let mut total = 0u64;
        let count = |expression: &Option<super::Expression>, scope: &Scope| {
            expression.as_ref().and_then(|it| it.evaluate(scope)).map_or(1, i64::unsigned_abs)
        };
        for line in &self.lines {
            let rows = count(&line.repeat, &scope);
            scope.position = rows as usize;
            for index in line.variables.clone() {
                let variable = &self.variables[index];
                let (least, most) = variable.bounds(&scope).unwrap_or_default();
                let measure = if variable.is_size { most.min(least.saturating_add_unsigned(size)) } else { most };
                scope.latest[index] = measure;
                let letters = if let Kind::Text(_) = variable.kind { measure.unsigned_abs() } else { 1 };
                let values = rows.saturating_mul(count(&variable.length, &scope)).saturating_mul(letters);
                total = total.saturating_add(values);
            }
        }
        total
    }
}
