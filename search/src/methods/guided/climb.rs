//! One climb: substitute operands, and where that fails follow the slope of a comparison, one gene at a time.

use super::{
    Guided,
    goal::{Gap, Goal},
    substitute::{candidates, shifted},
};
use crate::{distance::Miss, search::Halt, step::Value, targets::Point};

const MAX_MOVES: usize = 40;
const MAX_MISSES: usize = 3;
const MAX_SECANTS: usize = 8;
/// Of the genes, this many are tried in one move, chosen anew for each.
const MAX_GENES: usize = 200;

#[derive(Clone, Copy)]
pub(super) struct Effort {
    follows_slopes: bool,
    /// Slopes are taken over a step of any size, which sees across a plateau such as that of `x / 1000`.
    strides: bool,
    /// The gene whose move is being made up for. It stays as it is, and no further move is made up for.
    held: Option<usize>,
}

impl Effort {
    pub const SUBSTITUTE: Self = Self { follows_slopes: false, strides: false, held: None };

    pub fn full(strides: bool) -> Self {
        Self { follows_slopes: true, strides, held: None }
    }
}

type Stand = (Point, Gap);

impl Gap {
    /// The same comparison's shift in this gap, if it still decides.
    fn shift_of(&self, miss: &Miss, level: usize) -> Option<f64> {
        let same = self
            .distance
            .misses
            .iter()
            .find(|other| (other.comparison, other.wanted) == (miss.comparison, miss.wanted));
        same.filter(|_| self.level == level).map(|other| other.shift)
    }
}

impl Guided<'_, '_> {
    /// Returns the nearest that it came.
    pub(super) fn climb(&mut self, goal: &Goal, start: Point, effort: Effort) -> Result<Stand, Halt> {
        let gap = goal.gap(&start.sight, self.search.ground.outline);
        let mut stand = (start, gap);
        for _ in 0..MAX_MOVES {
            let better = match self.substitute(goal, &stand, effort)? {
                None if effort.follows_slopes => self.follow_slopes(goal, &stand, effort)?,
                better => better,
            };
            let Some(better) = better else { break };
            stand = better;
        }
        Ok(stand)
    }

    fn stand(&mut self, goal: &Goal, values: Vec<i64>) -> Result<Option<Stand>, Halt> {
        let outline = self.search.ground.outline;
        Ok(self.try_one(values)?.map(|point| (goal.gap(&point.sight, outline), point)).map(|(gap, point)| (point, gap)))
    }

    fn substitute(&mut self, goal: &Goal, (point, gap): &Stand, effort: Effort) -> Result<Option<Stand>, Halt> {
        let genome = self.search.ground.genome;
        let misses = gap.distance.misses.iter().take(MAX_MISSES);
        for values in misses.flat_map(|miss| candidates(genome, &point.values, miss)) {
            if effort.held.is_none_or(|held| values[held] == point.values[held])
                && let Some(better) = self.stand(goal, values)?.filter(|(_, new)| new.is_less_than(gap))
            {
                return Ok(Some(better));
            }
        }
        Ok(None)
    }

    fn follow_slopes(&mut self, goal: &Goal, stand: &Stand, effort: Effort) -> Result<Option<Stand>, Halt> {
        let genes = self.search.ground.genome.genes();
        let is_free = |index: &usize| genes[*index].least < genes[*index].most && effort.held != Some(*index);
        let mut order: Vec<usize> = (0..genes.len()).filter(is_free).collect();
        self.search.random.shuffle(&mut order);
        let numeric = stand.1.distance.misses.iter().filter(|miss| !matches!(miss.operands[0], Value::Text(_)));
        let mut best: Option<Stand> = None;
        for miss in numeric.take(MAX_MISSES) {
            for &gene in order.iter().take(MAX_GENES) {
                let Some(found) = self.slide(goal, stand, miss, gene, effort)? else { continue };
                // A small gain is kept in reserve, since another gene may close the gap at once.
                if found.1.shift_of(miss, stand.1.level).is_none_or(|shift| shift.abs() < miss.shift.abs() / 2.0) {
                    return Ok(Some(found));
                }
                best = best.filter(|(_, gap)| gap.is_less_than(&found.1)).or(Some(found));
            }
        }
        Ok(best)
    }

    /// The secant method, on one gene and one comparison. Returns the nearest stand that is better than this one.
    fn slide(
        &mut self,
        goal: &Goal,
        stand: &Stand,
        miss: &Miss,
        index: usize,
        effort: Effort,
    ) -> Result<Option<Stand>, Halt> {
        let gene = self.search.ground.genome.genes()[index];
        let origin = stand.0.values[index];
        let stride =
            if effort.strides { self.search.random.of_any_size(gene.most.abs_diff(gene.least) / 2).max(1) } else { 1 };
        // Beside a huge shift, the effect of a step of one is lost in rounding.
        let stride = (stride as i64).max((miss.shift.abs() / 1e13) as i64);
        let probes = [origin.saturating_add(stride).min(gene.most), origin.saturating_sub(stride).max(gene.least)];
        let mut probes = probes.into_iter().filter(|probe| *probe != origin);
        let mut last = (origin, miss.shift);
        let mut next = probes.next();
        let mut best = None::<Stand>;
        for _ in 0..MAX_SECANTS {
            let Some(value) = next.filter(|value| *value != last.0) else { break };
            let moved = self.moved(goal, stand, miss, (index, value), effort)?;
            let shift = moved.as_ref().and_then(|(_, gap)| gap.shift_of(miss, stand.1.level));
            if let Some(better) = moved.filter(|(_, gap)| gap.is_less_than(&best.as_ref().unwrap_or(stand).1)) {
                best = Some(better);
                if shift.is_none() {
                    break;
                }
            }
            next = match shift {
                Some(shift) if shift == last.1 => None,
                Some(shift) => {
                    let run = (i128::from(value) - i128::from(std::mem::replace(&mut last.0, value))) as f64;
                    let by = -shift * run / (shift - std::mem::replace(&mut last.1, shift));
                    Some(shifted(&gene, value, by, miss.wanted))
                }
                // The move left the path. A probe is made the other way, and a jump is halved.
                None if last.0 == origin => probes.next(),
                None => Some(last.0.midpoint(value)).filter(|middle| *middle != value),
            };
        }
        Ok(best)
    }

    /// Sets one gene. If that undoes a condition that had been met, the other genes make up for it.
    fn moved(
        &mut self,
        goal: &Goal,
        (from, gap): &Stand,
        miss: &Miss,
        (index, value): (usize, i64),
        effort: Effort,
    ) -> Result<Option<Stand>, Halt> {
        let mut values = from.values.clone();
        values[index] = value;
        let Some((point, new)) = self.stand(goal, values)? else { return Ok(None) };
        if effort.held.is_some() || new.is_less_than(gap) || new.shift_of(miss, gap.level).is_some() {
            return Ok(Some((point, new)));
        }
        let way_back = Goal::rejoining(&from.sight, &point.sight).filter(|_| new.level > gap.level);
        let (point, _) = self.climb(
            way_back.as_ref().unwrap_or(goal),
            point,
            Effort { held: Some(index), strides: false, ..effort },
        )?;
        let gap = goal.gap(&point.sight, self.search.ground.outline);
        Ok(Some((point, gap)))
    }
}
