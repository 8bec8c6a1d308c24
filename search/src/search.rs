//! The loop that all methods share: run a candidate, keep it if it covers a target, and stop when it is time.

use crate::{
    Ending, Execution, Executor, Settings, Stop,
    outline::Outline,
    step::Step,
    targets::{Point, Sight, Targets},
    trace::Walk,
};
use assize_judge::{Error, Result};
use assize_reference::{Constants, Genome, Random};
use std::{
    collections::{BTreeMap, HashMap},
    convert::Infallible,
    rc::Rc,
    time::Instant,
};

/// Runs are remembered up to this size, and then forgotten together.
const REMEMBERED_BYTES: usize = 128 << 20;
/// A method that proposes this many known inputs in a row has run out of new ones.
const MAX_REPEATS: usize = 5000;
/// Without a budget, a domain of at most this size is run whole before a target is given up.
const SWEPT_DOMAIN: u64 = 20_000;
const MAX_FAILURES: usize = 16;

/// Why a method must return.
pub(crate) enum Halt {
    Stopped(Stop),
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// What a search is of.
#[derive(Clone, Copy)]
pub(crate) struct Ground<'g> {
    pub outline: &'g Outline,
    /// `None` for the whole program.
    pub function: Option<usize>,
    pub genome: &'g dyn Genome,
    pub constants: &'g Constants,
    pub settings: &'g Settings,
    pub most_hits: usize,
    /// Told of the executions so far, the targets covered and the targets in all.
    pub progress: &'g dyn Fn(u64, usize, usize),
}

pub(crate) struct Search<'s> {
    pub ground: Ground<'s>,
    pub targets: &'s mut dyn Targets,
    pub random: Random,
    executor: &'s mut dyn Executor,
    executions: u64,
    /// The count of executions when a target was last covered.
    last_gain: u64,
    repeats: usize,
    deadline: Option<Instant>,
    is_sweeping: bool,
    /// False once a run was cut short, and may have hidden a path.
    is_conclusive: bool,
    /// `None` for an input that the validators refuse.
    known: HashMap<Vec<u8>, Option<Rc<Sight>>>,
    known_bytes: usize,
    failures: BTreeMap<(Ending, Option<Step>), Point>,
}

pub(crate) struct Outcome {
    pub stop: Stop,
    pub executions: u64,
    pub last_gain: u64,
    /// One run for each place at which the program crashed or hung.
    pub failures: Vec<Point>,
}

impl<'s> Search<'s> {
    /// `method` proposes inputs until it is told to stop.
    pub fn run(
        ground: Ground<'s>,
        targets: &'s mut dyn Targets,
        executor: &'s mut dyn Executor,
        method: fn(&mut Search) -> Result<Infallible, Halt>,
    ) -> Result<Outcome> {
        let mut search = Self {
            ground,
            targets,
            random: Random::new(ground.settings.seed, 0),
            executor,
            executions: 0,
            last_gain: 0,
            repeats: 0,
            deadline: ground.settings.time().map(|time| Instant::now() + time),
            is_sweeping: false,
            is_conclusive: true,
            known: HashMap::new(),
            known_bytes: 0,
            failures: BTreeMap::new(),
        };
        let Err(mut halt) = method(&mut search);
        if matches!(halt, Halt::Stopped(Stop::Stalled)) {
            halt = search.sweep().map_or_else(|halt| halt, Halt::Stopped);
        }
        let Self { executions, last_gain, failures, .. } = search;
        match halt {
            Halt::Stopped(stop) => {
                Ok(Outcome { stop, executions, last_gain, failures: failures.into_values().collect() })
            }
            Halt::Failed(error) => Err(error),
        }
    }

    pub fn executions(&self) -> u64 {
        self.executions
    }

    pub fn width(&self) -> usize {
        self.executor.width()
    }

    pub fn is_new(&self, values: &[i64]) -> bool {
        self.ground.genome.express(values).is_some_and(|input| !self.known.contains_key(&input))
    }

    pub fn uniform(&mut self) -> Vec<i64> {
        self.ground.genome.genes().iter().map(|gene| self.random.between(gene.least, gene.most)).collect()
    }

    /// Runs every input there is, if they are few.
    fn sweep(&mut self) -> Result<Stop, Halt> {
        let genes = self.ground.genome.genes();
        let size =
            genes.iter().try_fold(1u64, |size, gene| size.checked_mul(gene.most.abs_diff(gene.least).checked_add(1)?));
        let most = self.ground.settings.budget.unwrap_or(SWEPT_DOMAIN.min(4 * self.executions));
        let Some(size) = size.filter(|size| *size <= most && self.ground.genome.is_complete()) else {
            return Ok(Stop::Stalled);
        };
        self.is_sweeping = true;
        for mut number in 0..size {
            let digit = |gene: &assize_reference::Gene| {
                let base = gene.most.abs_diff(gene.least) + 1;
                let digit = number % base;
                number /= base;
                gene.least + digit as i64
            };
            self.try_one(genes.iter().map(digit).collect())?;
        }
        Ok(if self.is_conclusive { Stop::Exhausted } else { Stop::Stalled })
    }

    /// `None` where the values make no valid input.
    pub fn try_one(&mut self, values: Vec<i64>) -> Result<Option<Point>, Halt> {
        Ok(self.try_all(vec![values])?.pop().flatten())
    }

    /// No input is run twice.
    pub fn try_all(&mut self, candidates: Vec<Vec<i64>>) -> Result<Vec<Option<Point>>, Halt> {
        let mut points = Vec::with_capacity(candidates.len());
        let mut candidates = candidates.into_iter().peekable();
        while candidates.peek().is_some() {
            let room = self.ground.settings.budget.map_or(u64::MAX, |budget| budget.saturating_sub(self.executions));
            let count = self.executor.width().min(room.try_into().unwrap_or(usize::MAX)).max(1);
            let batch = candidates.by_ref().take(count).map(|values| (self.ground.genome.express(&values), values));
            let batch: Vec<_> = batch.collect();
            let mut new: Vec<&[u8]> = Vec::new();
            for input in batch.iter().filter_map(|(input, _)| input.as_deref()) {
                new.extend((!self.known.contains_key(input) && !new.contains(&input)).then_some(input));
            }
            let mut executions = self.executor.run(&new, self.ground.most_hits)?.into_iter();
            for (input, values) in batch {
                let point = match input.map(|input| (self.known.get(&input).cloned(), input)) {
                    Some((None, input)) => {
                        executions.next().map(|run| self.learn(values, input, run)).transpose()?.flatten()
                    }
                    known => {
                        self.repeats += 1;
                        known.and_then(|(sight, _)| sight?).map(|sight| Point { values, sight })
                    }
                };
                points.push(point);
                if let Some(stop) = self.reason_to_stop() {
                    return Err(Halt::Stopped(stop));
                }
            }
            if self.known_bytes > REMEMBERED_BYTES {
                self.known = HashMap::new();
                self.known_bytes = 0;
            }
        }
        Ok(points)
    }

    fn learn(&mut self, values: Vec<i64>, input: Vec<u8>, execution: Execution) -> Result<Option<Point>> {
        let Ground { outline, function, genome, most_hits, progress, .. } = self.ground;
        let Execution { ending, output, traces } = execution;
        self.executions += 1;
        self.repeats = 0;
        self.known_bytes +=
            400 + 2 * input.len() + output.len() + traces.iter().map(|(_, it)| 12 * it.len()).sum::<usize>();
        let walks = traces.into_iter().map(|(name, trace)| (name, Walk::read(&trace, outline, function, most_hits)));
        let sight = Rc::new(Sight { input: input.clone(), ending, output, walks: walks.collect() });
        self.is_conclusive &= ending != Ending::TimedOut && sight.walks.iter().all(|(_, walk)| walk.is_whole);
        let place = (ending, sight.walks.first().and_then(|(_, walk)| walk.steps.last().copied()));
        let is_new_failure =
            ending != Ending::Finished && self.failures.len() < MAX_FAILURES && !self.failures.contains_key(&place);
        let point = Point { values, sight: sight.clone() };
        let is_gain = self.targets.would_gain(&sight);
        let is_valid = !(is_gain || is_new_failure) || genome.is_valid(&input)?;
        self.known.insert(input, is_valid.then_some(sight));
        if is_valid && is_new_failure {
            self.failures.insert(place, point.clone());
        }
        let before = self.targets.tally().0;
        if is_valid && is_gain {
            self.targets.record(&point);
        }
        self.targets.notice(&point.sight);
        let (covered, all) = self.targets.tally();
        if covered > before {
            self.last_gain = self.executions;
        }
        progress(self.executions, covered, all);
        Ok(is_valid.then_some(point))
    }

    fn reason_to_stop(&self) -> Option<Stop> {
        let settings = self.ground.settings;
        let (covered, all) = self.targets.tally();
        let patience = || self.targets.patience(settings.method, all - covered);
        let is_stalled =
            self.repeats > MAX_REPEATS || settings.budget.is_none() && self.executions - self.last_gain > patience();
        match () {
            () if self.executions > 0 && self.targets.is_done()
                || settings.enough.is_some_and(|enough| covered >= enough) =>
            {
                Some(Stop::Covered)
            }
            () if settings.budget.is_some_and(|budget| self.executions >= budget) => Some(Stop::Budget),
            () if self.deadline.is_some_and(|deadline| Instant::now() > deadline) => Some(Stop::Time),
            () => (is_stalled && !self.is_sweeping).then_some(Stop::Stalled),
        }
    }
}
