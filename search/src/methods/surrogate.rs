//! Multi-task search with surrogates. Each process of a target is a task, with a model of its similarity and a
//! population that evolves on that model, so that only the most promising inputs are really run.
//!
//! The model's type and every parameter here are reconstructed.

use crate::{
    search::{Halt, Search},
    targets::{Point, Route},
};
use assize_reference::{Gene, Random};
use std::{collections::BTreeMap, convert::Infallible};

const DEFAULT_POPULATION: usize = 30;
const DEFAULT_CROSSOVER: f64 = 0.9;
const FIRST_SAMPLES: usize = 20;
/// A model is fitted to this many of the best samples, and refitted after this many generations.
const MAX_SAMPLES: usize = 60;
const REFIT_EVERY: usize = 2;
/// Many targets are infeasible, so each gets this many generations before the next has its turn.
const GENERATIONS: usize = 4;
/// Of differential evolution on the model, in each generation.
const STEPS: usize = 5;
/// Keeps the fit stable where samples lie close together.
const RIDGE: f64 = 1e-2;
const SWEEPS: usize = 60;

/// Each gene as a fraction of its range.
type Position = Vec<f64>;

fn position(genes: &[Gene], values: &[i64]) -> Position {
    genes
        .iter()
        .zip(values)
        .map(|(gene, value)| value.abs_diff(gene.least) as f64 / gene.most.abs_diff(gene.least).max(1) as f64)
        .collect()
}

fn values(genes: &[Gene], position: &[f64]) -> Vec<i64> {
    let value = |(gene, share): (&Gene, &f64)| {
        gene.least
            .saturating_add_unsigned((share * gene.most.abs_diff(gene.least) as f64).round() as u64)
            .min(gene.most)
    };
    genes.iter().zip(position).map(value).collect()
}

fn squared_distance(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| (left - right).powi(2)).sum()
}

/// Gaussian radial basis functions, one on each sample.
#[derive(Default)]
struct Model {
    centres: Vec<Position>,
    weights: Vec<f64>,
    sharpness: f64,
}

impl Model {
    /// By Gauss–Seidel, which converges since the kernel is positive definite.
    fn fit(samples: &[(Position, f64)]) -> Self {
        let dimensions = samples.first().map_or(1, |(position, _)| position.len().max(1)) as f64;
        let sharpness = (samples.len() as f64).powf(2.0 / dimensions) / dimensions.sqrt();
        let kernel: Vec<Vec<f64>> = samples
            .iter()
            .map(|row| samples.iter().map(|it| (-sharpness * squared_distance(&row.0, &it.0)).exp()).collect())
            .collect();
        let mean = super::bits::mean(samples.iter().map(|(_, value)| *value));
        let mut weights = vec![0.0; samples.len()];
        for index in (0..SWEEPS).flat_map(|_| 0..samples.len()) {
            let predicted: f64 = kernel[index].iter().zip(&weights).map(|(near, weight)| near * weight).sum();
            weights[index] += (samples[index].1 - mean - predicted - RIDGE * weights[index]) / (1.0 + RIDGE);
        }
        Self { centres: samples.iter().map(|(position, _)| position.clone()).collect(), weights, sharpness }
    }

    /// Less the samples' mean, which changes no order.
    fn predict(&self, at: &[f64]) -> f64 {
        self.centres
            .iter()
            .zip(&self.weights)
            .map(|(centre, weight)| weight * (-self.sharpness * squared_distance(centre, at)).exp())
            .sum()
    }
}

struct Task {
    samples: Vec<(Position, f64)>,
    model: Model,
    population: Vec<Position>,
}

impl Task {
    fn refit(&mut self) {
        self.samples.sort_by(|left, right| right.1.total_cmp(&left.1));
        self.samples.truncate(MAX_SAMPLES);
        self.model = Model::fit(&self.samples);
    }

    /// DE/rand/1/bin.
    fn evolve(&mut self, scale: f64, crossover: f64, random: &mut Random) {
        let size = self.population.len();
        for own in (0..STEPS).flat_map(|_| 0..size) {
            let mut others: Vec<usize> = Vec::new();
            while others.len() < 3.min(size - 1) {
                others.extend(Some(random.below(size)).filter(|other| *other != own && !others.contains(other)));
            }
            let [base, plus, minus] =
                [0, 1, 2].map(|place| &self.population[others.get(place).copied().unwrap_or(own)]);
            let forced = random.below(base.len().max(1));
            let gene = |(index, old): (usize, &f64)| match index == forced || random.fraction() < crossover {
                true => (base[index] + scale * (plus[index] - minus[index])).clamp(0.0, 1.0),
                false => *old,
            };
            let trial: Position = self.population[own].iter().enumerate().map(gene).collect();
            if self.model.predict(&trial) >= self.model.predict(&self.population[own]) {
                self.population[own] = trial;
            }
        }
    }

    /// Of a generation's real runs, the best and the one furthest from what is known.
    fn learn(&mut self, runs: Vec<(Position, f64)>) {
        let remoteness = |at: &Position| {
            self.samples.iter().map(|(known, _)| squared_distance(known, at)).fold(f64::INFINITY, f64::min)
        };
        let best = runs.iter().max_by(|left, right| left.1.total_cmp(&right.1));
        let furthest = runs
            .iter()
            .filter(|run| Some(*run) != best)
            .max_by(|left, right| remoteness(&left.0).total_cmp(&remoteness(&right.0)));
        self.samples.extend(best.into_iter().chain(furthest).cloned());
    }
}

/// Each gene takes each of `count` equal parts of its range once.
fn latin_hypercube(count: usize, dimensions: usize, random: &mut Random) -> Vec<Position> {
    let mut positions = vec![Position::new(); count];
    for _ in 0..dimensions {
        let mut parts: Vec<usize> = (0..count).collect();
        random.shuffle(&mut parts);
        positions
            .iter_mut()
            .zip(parts)
            .for_each(|(position, part)| position.push((part as f64 + random.fraction()) / count as f64));
    }
    positions
}

fn really_run(search: &mut Search, positions: &[Position]) -> Result<Vec<Point>, Halt> {
    let genes = search.ground.genome.genes();
    Ok(search.try_all(positions.iter().map(|it| values(genes, it)).collect())?.into_iter().flatten().collect())
}

pub(super) fn run(search: &mut Search) -> Result<Infallible, Halt> {
    let mut archive = Vec::<Point>::new();
    let mut turns = BTreeMap::<Route, usize>::new();
    loop {
        let nearness =
            |target: &Route| archive.iter().map(|it| it.sight.similarities(target).iter().sum()).fold(0.0, f64::max);
        let open =
            search.targets.remaining().into_iter().map(|it| (turns.get(&it).copied().unwrap_or(0), -nearness(&it), it));
        match open
            .min_by(|left, right| left.0.cmp(&right.0).then(left.1.total_cmp(&right.1)))
            .filter(|_| !archive.is_empty())
        {
            Some((.., target)) => {
                pursue(search, &target, &mut archive)?;
                *turns.entry(target).or_default() += 1;
            }
            None => {
                let sample = latin_hypercube(FIRST_SAMPLES, search.ground.genome.genes().len(), &mut search.random);
                archive.extend(really_run(search, &sample)?);
            }
        }
        archive.drain(..archive.len().saturating_sub(20 * MAX_SAMPLES));
    }
}

fn pursue(search: &mut Search, target: &Route, archive: &mut Vec<Point>) -> Result<(), Halt> {
    let genes = search.ground.genome.genes();
    let settings = search.ground.settings;
    let sample = |point: &Point, task: usize| (position(genes, &point.values), point.sight.similarities(target)[task]);
    let new_task = |task: usize| {
        let mut samples: Vec<_> = archive.iter().map(|point| sample(point, task)).collect();
        // Most samples tie, and the first few would otherwise be chosen every time.
        search.random.shuffle(&mut samples);
        let population =
            latin_hypercube(settings.population.unwrap_or(DEFAULT_POPULATION), genes.len(), &mut search.random);
        Task { samples, model: Model::default(), population }
    };
    let mut tasks: Vec<Task> = (0..target.len()).map(new_task).collect();
    for generation in 0..GENERATIONS {
        let mut bests = Vec::new();
        for task in &mut tasks {
            if generation % REFIT_EVERY == 0 {
                task.refit();
            }
            task.evolve(settings.scale, settings.crossover.unwrap_or(DEFAULT_CROSSOVER), &mut search.random);
            let untried = task.population.iter().filter(|it| search.is_new(&values(genes, it)));
            let best = untried.max_by(|left, right| task.model.predict(left).total_cmp(&task.model.predict(right)));
            bests.push(best.unwrap_or(&task.population[0]).clone());
        }
        let recombined = |_| (0..genes.len()).map(|index| search.random.pick(&bests)[index]).collect();
        let candidates = [(0..bests.len()).map(recombined).collect(), bests].concat();
        let before = search.executions();
        let runs = really_run(search, &candidates)?;
        tasks
            .iter_mut()
            .enumerate()
            .for_each(|(index, task)| task.learn(runs.iter().map(|it| sample(it, index)).collect()));
        if search.executions() > before {
            archive.extend(runs);
        }
        if !search.targets.remaining().contains(target) {
            break;
        }
    }
    Ok(())
}
