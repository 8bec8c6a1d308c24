//! A genetic algorithm over signed path vectors, whose rates rise for the individuals below the mean.

use super::bits::{Bits, mean};
use crate::search::{Halt, Search};
use assize_reference::Random;
use std::convert::Infallible;

const DEFAULT_CROSSOVER: f64 = 0.3;

/// A run through n decisions is [±n, …, ±1], plus for true.
fn signed(path: &[bool]) -> impl Iterator<Item = f64> {
    path.iter().zip((1..=path.len()).rev()).map(|(taken, weight)| if *taken { weight as f64 } else { -(weight as f64) })
}

/// Σ A·P / Σ P², from −1 to 1.
fn fit(path: &[bool], target: &[bool]) -> f64 {
    let product = |other| signed(other).zip(signed(target)).map(|(left, right)| left * right).sum::<f64>();
    product(path) / product(target).max(1.0)
}

/// Over the targets of the path's own length, and moved to lie from 0 to 1.
fn fitness(path: &[bool], targets: &[Bits]) -> f64 {
    (mean(targets.iter().filter(|target| target.len() == path.len()).map(|target| fit(path, target))) + 1.0) / 2.0
}

/// Reconstructed.
fn adapted(rate: f64, fitness: f64, mean_fitness: f64) -> f64 {
    (rate * (1.0 + mean_fitness - fitness)).clamp(0.0, 1.0)
}

/// Roulette: `totals` holds the running sums of the fitnesses.
fn select(totals: &[f64], random: &mut Random) -> usize {
    match totals[totals.len() - 1] * random.fraction() {
        0.0 => random.below(totals.len()),
        ticket => totals.partition_point(|total| *total <= ticket).min(totals.len() - 1),
    }
}

pub(super) fn run(search: &mut Search) -> Result<Infallible, Halt> {
    let settings = search.ground.settings;
    let mut population = search.first_population();
    let size = population.len();
    let length = population[0].len();
    loop {
        let paths = search.paths_of(&population)?;
        let targets = search.remaining_paths();
        let scores: Vec<f64> = paths.iter().map(|path| fitness(path, &targets)).collect();
        let totals: Vec<f64> =
            scores.iter().scan(0.0, |total, score| Some(*total + score).inspect(|sum| *total = *sum)).collect();
        let random = &mut search.random;
        let mean_score = totals[size - 1] / size as f64;
        let rate = |base: f64, score: f64| if settings.is_adaptive { adapted(base, score, mean_score) } else { base };
        let mut children = Vec::with_capacity(size + 1);
        while children.len() < size {
            let parents = [select(&totals, random), select(&totals, random)];
            let [mut first, mut second] = parents.map(|parent| population[parent].clone());
            let fitter = scores[parents[0]].max(scores[parents[1]]);
            if length > 1 && random.fraction() < rate(settings.crossover.unwrap_or(DEFAULT_CROSSOVER), fitter) {
                let cut = 1 + random.below(length - 1);
                first[cut..].swap_with_slice(&mut second[cut..]);
            }
            for (mut child, parent) in [first, second].into_iter().zip(parents) {
                if length > 0 && random.fraction() < rate(settings.mutation, scores[parent]) {
                    child[random.below(length)] ^= true;
                }
                children.push(child);
            }
        }
        children.truncate(size);
        population = children;
    }
}

#[cfg(test)]
mod tests {
    use super::{super::bits::bits, *};

    #[test]
    fn the_papers_worked_example_holds() {
        assert_eq!(signed(&bits("110")).collect::<Vec<_>>(), [3.0, 2.0, -1.0]);
        let target = bits("101");
        let path = bits("011");
        assert_eq!(fit(&path, &target), -12.0 / 14.0);
        assert!((fitness(&path, &[target, bits("01")]) - 1.0 / 14.0).abs() < 1e-15);
    }

    #[test]
    fn rates_rise_below_the_mean_and_stay_chances() {
        assert!(adapted(0.3, 0.2, 0.5) > 0.3 && adapted(0.3, 0.8, 0.5) < 0.3);
        assert_eq!((adapted(0.3, 0.5, 0.5), adapted(0.9, 0.0, 0.9)), (0.3, 1.0));
    }
}
