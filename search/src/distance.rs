//! Branch distance: how far a run's values were from making a condition go the other way.

use crate::{
    outline::{Condition, Outline, Relation, Role},
    step::Value,
    trace::{Event, Walk},
};

/// The cost of a part that was not evaluated. It is above that of any part that was.
const UNKNOWN: f64 = 100.0;

/// A comparison that came out the wrong way.
#[derive(Clone, Debug)]
pub(crate) struct Miss {
    pub comparison: usize,
    pub wanted: Relation,
    pub operands: [Value; 2],
    /// What must be added to the left operand, or taken from the right one. For texts, how unlike they are.
    pub shift: f64,
}

/// The misses come nearest first where any one would do.
#[derive(Clone, Debug, Default)]
pub(crate) struct Distance {
    pub cost: f64,
    pub misses: Vec<Miss>,
}

impl Value {
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Whole(whole) => Some(*whole as f64),
            Self::Real(real) => Some(*real).filter(|real| real.is_finite()),
            Self::Text(_) => None,
        }
    }
}

/// Zero where the relation holds, and `None` where the values cannot be compared.
pub(crate) fn shift(wanted: Relation, left: &Value, right: &Value) -> Option<f64> {
    let (difference, least_step) = match (left, right) {
        (Value::Whole(left), Value::Whole(right)) => ((i128::from(*right) - i128::from(*left)) as f64, 1.0),
        (Value::Text(left), Value::Text(right)) => {
            let unlike = left.chars().zip(right.chars()).filter(|(left, right)| left != right).count();
            (((unlike + left.len().abs_diff(right.len())) as f64).copysign(right.cmp(left) as i8 as f64), 1.0)
        }
        _ => (right.number()? - left.number()?, 1e-12 * left.number()?.abs().max(1.0)),
    };
    Some(match wanted {
        Relation::Less if difference <= 0.0 => difference - least_step,
        Relation::Greater if difference >= 0.0 => difference + least_step,
        Relation::AtMost => difference.min(0.0),
        Relation::AtLeast => difference.max(0.0),
        Relation::Equal => difference,
        Relation::Unequal if difference == 0.0 => least_step,
        _ => 0.0,
    })
}

impl Distance {
    fn unknown() -> Self {
        Self { cost: UNKNOWN, misses: Vec::new() }
    }

    pub fn add(&mut self, other: Self) {
        self.cost += other.cost;
        self.misses.extend(other.misses);
    }
}

/// One event of a walk, from which the values before it are looked at.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub outline: &'a Outline,
    pub walk: &'a Walk,
    pub place: usize,
}

impl Moment<'_> {
    /// To the other outcome of the decision that is passed here.
    pub fn to_flip(self) -> Distance {
        let Event::Step(step) = &self.walk.events[self.place] else { return Distance::unknown() };
        let Role::Decision { condition, .. } = &self.outline.site(step.site).role else { return Distance::unknown() };
        // Unsigned operands can look as if the other outcome were taken already.
        Some(self.to_outcome(condition, !step.taken)).filter(|it| it.cost > 0.0).unwrap_or_else(Distance::unknown)
    }

    fn to_outcome(self, condition: &Condition, wanted: bool) -> Distance {
        match (condition, wanted) {
            (Condition::All(parts), true) | (Condition::Any(parts), false) => {
                let mut sum = Distance::default();
                parts.iter().for_each(|part| sum.add(self.to_outcome(part, wanted)));
                sum
            }
            (Condition::All(parts) | Condition::Any(parts), _) => {
                let mut each: Vec<Distance> = parts.iter().map(|part| self.to_outcome(part, wanted)).collect();
                each.sort_by(|left, right| left.cost.total_cmp(&right.cost));
                let cost = each.first().map_or(UNKNOWN, |nearest| nearest.cost);
                Distance {
                    cost,
                    misses: each.into_iter().flat_map(|part| part.misses).filter(|_| cost > 0.0).collect(),
                }
            }
            (Condition::Not(inner), _) => self.to_outcome(inner, !wanted),
            (Condition::Compare(comparison), _) => {
                let relation = self.outline.comparisons[*comparison].relation;
                self.to_relation(*comparison, if wanted { relation } else { relation.negated() })
            }
            (Condition::Opaque, _) => Distance::unknown(),
        }
    }

    pub fn to_relation(self, comparison: usize, wanted: Relation) -> Distance {
        let since = if let Event::Step(step) = &self.walk.events[self.place] { Some(step.site) } else { None };
        let operands = self.outline.comparisons[comparison].operands.each_ref();
        let [Some(left), Some(right)] = operands.map(|operand| self.walk.value(operand, self.place, since)) else {
            return Distance::unknown();
        };
        match shift(wanted, left, right) {
            None => Distance::unknown(),
            Some(0.0) => Distance::default(),
            Some(shift) => Distance {
                cost: shift.abs().ln_1p().min(UNKNOWN - 1.0),
                misses: vec![Miss { comparison, wanted, operands: [left.clone(), right.clone()], shift }],
            },
        }
    }
}
