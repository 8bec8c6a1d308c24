//! Takes each way that no run has gone yet in turn, and climbs towards it from the nearest run.
//!
//! A goal's first attempt only exchanges compared inputs, and then puts compared values into the input, which costs a
//! run or two and settles most goals.
//! Its second follows the slopes of the branch distance. Later ones start afresh, from biased values.

mod climb;
mod goal;
mod substitute;

use crate::{
    search::{Halt, Search},
    targets::{Feature, Point},
};
use assize_reference::Role;
use goal::{Gap, Goal, distance_to};
use std::{
    collections::{BTreeMap, BTreeSet},
    convert::Infallible,
};

/// The most decisions that are mended to bring a fresh start to where a goal is decided.
const MAX_REJOININGS: usize = 4;

struct Prospect {
    nearest: Point,
    gap: Gap,
    attempts: usize,
    /// Exchanges come before all else in a round, since so few inputs can be made by them.
    has_exchanged: bool,
    /// Rounds that it waits at first, and then between its attempts.
    delay: usize,
    /// The count of executions when it was first seen.
    born: u64,
}

impl Prospect {
    fn round(&self) -> usize {
        self.delay + self.attempts * (1 + self.delay)
    }
}

struct Guided<'g, 's> {
    search: &'g mut Search<'s>,
    prospects: BTreeMap<Goal, Prospect>,
    shown: BTreeSet<Feature>,
    /// The count of executions at which the current attempt ends.
    allowance: u64,
}

pub(super) fn run(search: &mut Search) -> Result<Infallible, Halt> {
    let mut guided = Guided { search, prospects: BTreeMap::new(), shown: BTreeSet::new(), allowance: u64::MAX };
    let first = guided.first_values();
    guided.try_one(first)?;
    loop {
        guided.allowance = guided.search.executions() + guided.attempt_length();
        let goals = guided.next_goals();
        guided.run_ahead(&goals)?;
        match goals.first() {
            Some(goal) => guided.attempt(goal)?,
            None => {
                let batch = (0..guided.search.width()).map(|_| guided.biased()).collect();
                guided.try_all(batch)?;
            }
        }
    }
}

impl Guided<'_, '_> {
    fn attempt_length(&self) -> u64 {
        40 + 10 * self.search.ground.genome.genes().len().min(16) as u64
    }

    /// Unlike numbers show which of them an operand came from, and short lists keep the paths short.
    fn first_values(&mut self) -> Vec<i64> {
        let mut values = self.search.uniform();
        for (value, gene) in values.iter_mut().zip(self.search.ground.genome.genes()) {
            if matches!(gene.role, Role::Count | Role::Text(_)) {
                *value = 2.clamp(gene.least, gene.most);
            }
        }
        values
    }

    fn biased(&mut self) -> Vec<i64> {
        self.search.ground.genome.biased(&mut self.search.random, self.search.ground.constants)
    }

    /// `None` also once the attempt has used up its executions.
    fn try_one(&mut self, values: Vec<i64>) -> Result<Option<Point>, Halt> {
        let before = self.search.executions();
        if before >= self.allowance {
            return Ok(None);
        }
        let point = self.search.try_one(values)?;
        if let Some(new) = point.as_ref().filter(|_| self.search.executions() > before) {
            self.learn(new);
        }
        Ok(point)
    }

    /// Every run may be the nearest yet to any goal.
    fn learn(&mut self, point: &Point) {
        let outline = self.search.ground.outline;
        for lead in self.search.targets.leads(&point.sight) {
            let goal = Goal::Route(lead);
            self.offer(point, goal.gap(&point.sight, outline), goal, 0);
        }
        let features = || point.sight.walks.iter().flat_map(|(_, walk)| Feature::shown_by(walk, outline));
        self.shown.extend(features().map(|(feature, _)| feature));
        for (feature, moment) in features() {
            for wanted in feature.alternatives() {
                if let Some(delay) = self.search.targets.delay(wanted).filter(|_| !self.shown.contains(&wanted)) {
                    self.offer(
                        point,
                        Gap { level: 0, distance: distance_to(wanted, moment) },
                        Goal::Feature(wanted),
                        delay,
                    );
                }
            }
        }
    }

    fn offer(&mut self, point: &Point, gap: Gap, goal: Goal, delay: usize) {
        match self.prospects.get_mut(&goal) {
            Some(prospect) if gap.is_less_than(&prospect.gap) => {
                (prospect.nearest, prospect.gap) = (point.clone(), gap)
            }
            Some(_) => {}
            None => {
                let born = self.search.executions();
                self.prospects.insert(
                    goal,
                    Prospect { nearest: point.clone(), gap, attempts: 0, has_exchanged: false, delay, born },
                );
            }
        }
    }

    /// Where several inputs can run at once, these are the ones that the next first attempts would run.
    fn run_ahead(&mut self, goals: &[Goal]) -> Result<(), Halt> {
        let genome = self.search.ground.genome;
        let width = self.search.width();
        let untried =
            goals.iter().map(|goal| &self.prospects[goal]).take_while(|prospect| prospect.attempts == 0 && width > 1);
        let first_move = |it: &Prospect| {
            substitute::candidates(genome, &it.nearest.values, it.gap.distance.misses.first()?).into_iter().next()
        };
        let mut batch: Vec<Vec<i64>> = Vec::new();
        for (place, values) in untried.map(first_move).enumerate() {
            match values.filter(|values| self.search.is_new(values) && !batch.contains(values)) {
                None if place == 0 => return Ok(()),
                new => batch.extend(new.filter(|_| batch.len() < width)),
            }
        }
        self.try_all(batch)
    }

    fn try_all(&mut self, batch: Vec<Vec<i64>>) -> Result<(), Halt> {
        self.search.try_all(batch)?.iter().flatten().for_each(|point| self.learn(point));
        Ok(())
    }

    /// The most urgent first.
    fn next_goals(&mut self) -> Vec<Goal> {
        self.prospects.retain(|goal, _| goal.is_open(self.search.targets, &self.shown));
        let mut open: Vec<_> = self.prospects.iter().collect();
        open.sort_by_key(|(_, prospect)| (prospect.round(), prospect.has_exchanged, prospect.born));
        open.into_iter().take(4 * self.search.width()).map(|(goal, _)| goal.clone()).collect()
    }

    fn attempt(&mut self, goal: &Goal) -> Result<(), Halt> {
        let is_open = goal.is_open(self.search.targets, &self.shown);
        let Some(prospect) = self.prospects.get_mut(goal).filter(|_| is_open) else { return Ok(()) };
        if !std::mem::replace(&mut prospect.has_exchanged, true) {
            let genes = self.search.ground.genome.genes();
            let miss = prospect.gap.distance.misses.first();
            let exchanged = miss.and_then(|miss| substitute::exchange(genes, &prospect.nearest.values, miss));
            return exchanged.map(|values| self.try_one(values)).transpose().map(drop);
        }
        prospect.attempts += 1;
        let nearest = prospect.nearest.clone();
        let attempts = prospect.attempts;
        let effort = match attempts {
            1 => climb::Effort::SUBSTITUTE,
            _ => climb::Effort::full(attempts > 2 && self.search.random.one_in(2)),
        };
        let start = if attempts <= 2 { Some(nearest) } else { self.restart(goal, &nearest)? };
        start.map(|start| self.climb(goal, start, effort)).transpose().map(drop)
    }

    /// Biased values for all the genes or for some, brought back to where the goal is decided.
    fn restart(&mut self, goal: &Goal, nearest: &Point) -> Result<Option<Point>, Halt> {
        let mut values = if self.search.random.one_in(4) { self.search.uniform() } else { self.biased() };
        if self.search.random.one_in(3) {
            let kept = values.iter_mut().zip(&nearest.values).filter(|_| !self.search.random.one_in(3));
            kept.for_each(|(value, old)| *value = *old);
        }
        let Some(mut start) = self.try_one(values)? else { return Ok(None) };
        for _ in 0..MAX_REJOININGS {
            let is_lost =
                matches!(goal, Goal::Feature(_)) && goal.gap(&start.sight, self.search.ground.outline).level > 0;
            let Some(way_back) = Goal::rejoining(&nearest.sight, &start.sight).filter(|_| is_lost) else { break };
            start = self.climb(&way_back, start, climb::Effort::full(false))?.0;
        }
        Ok(Some(start))
    }
}
