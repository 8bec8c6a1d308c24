//! Inputs and paths as bit strings, which is how both papers see them.

use crate::{
    search::{Halt, Search},
    targets::Route,
};
use assize_reference::Gene;

pub(super) type Bits = Vec<bool>;

const DEFAULT_POPULATION: usize = 50;

fn width(gene: &Gene) -> usize {
    (u64::BITS - gene.most.abs_diff(gene.least).leading_zeros()) as usize
}

/// Each gene has as many bits as its range needs, and a number past the range wraps around.
fn decode(genes: &[Gene], mut bits: &[bool]) -> Vec<i64> {
    let value = |gene: &Gene| {
        let own = bits.split_off(..width(gene)).unwrap_or_default();
        let number = own.iter().fold(0u128, |number, bit| number << 1 | u128::from(*bit));
        gene.least.wrapping_add_unsigned((number % (u128::from(gene.most.abs_diff(gene.least)) + 1)) as u64)
    };
    genes.iter().map(value).collect()
}

fn outcomes(route: &Route) -> Bits {
    route.iter().flat_map(|(_, path)| path).map(|step| step.taken).collect()
}

impl Search<'_> {
    pub(super) fn first_population(&mut self) -> Vec<Bits> {
        let size = self.ground.settings.population;
        let length = self.ground.genome.genes().iter().map(width).sum();
        let individual = |_| (0..length).map(|_: usize| self.random.one_in(2)).collect();
        (0..size.unwrap_or(DEFAULT_POPULATION)).map(individual).collect()
    }

    /// The path of each individual. One that makes no valid input has an empty one.
    pub(super) fn paths_of(&mut self, population: &[Bits]) -> Result<Vec<Bits>, Halt> {
        let genes = self.ground.genome.genes();
        let points = self.try_all(population.iter().map(|bits| decode(genes, bits)).collect())?;
        Ok(points.into_iter().map(|point| point.map(|it| outcomes(&it.sight.route())).unwrap_or_default()).collect())
    }

    pub(super) fn remaining_paths(&self) -> Vec<Bits> {
        self.targets.remaining().iter().map(outcomes).collect()
    }
}

pub(super) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    if count == 0.0 { 0.0 } else { sum / count }
}

#[cfg(test)]
pub(super) fn bits(text: &str) -> Bits {
    text.chars().map(|digit| digit == '1').collect()
}
