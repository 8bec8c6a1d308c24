//! What a failure costs where its case belongs to no group that has points.
//!
//! To pick a group for it would be a guess, and could take points that were earned. So a partial score stands, and a full
//! one loses the least that any failed case can cost. Nobody then scores less for passing more.

use super::{
    Outcome, Trial,
    grading::{self, Cases},
};
use crate::{
    GroupResult, Result, Verdict,
    problem::{Group, Item},
};
use std::collections::HashMap;

/// The row that shows the loss.
const NAME: &str = "other inputs";

/// The results of the stored cases again, but that one of them fails.
struct Replay<'a> {
    graded: &'a HashMap<usize, (Verdict, f64)>,
    failing: usize,
    failure: &'a Outcome,
}

impl Cases for Replay<'_> {
    fn outcome(&mut self, index: usize, score: &dyn Fn(&Outcome) -> Result<f64, String>) -> Result<(Verdict, f64)> {
        Ok(match self.graded.get(&index) {
            Some(&graded) if index != self.failing => graded,
            _ => (self.failure.verdict, score(self.failure).unwrap_or(0.0)),
        })
    }
}

fn last_case(group: &Group) -> Option<usize> {
    group.items.iter().rev().find_map(|item| match item {
        Item::Case(index) => Some(*index),
        Item::Group(_) => None,
    })
}

/// `graded` has each stored case's verdict and score, which come to `full`. `None` where no failure costs anything.
pub(super) fn least_cost(
    trial: &Trial,
    graded: &HashMap<usize, (Verdict, f64)>,
    failure: &Outcome,
    full: f64,
) -> Result<Option<f64>> {
    let problem = trial.problem;
    let mut costs: Vec<f64> = problem.subtasks.iter().map(|subtask| subtask.points).collect();
    if problem.scoring {
        for failing in problem.groups.walk().into_iter().filter_map(last_case) {
            let groups = grading::grade(trial, &mut Replay { graded, failing, failure }, false)?;
            costs.extend(groups.last().map(|root| full - root.score));
        }
    }
    Ok(costs.into_iter().filter(|cost| *cost > grading::slack(full)).reduce(f64::min))
}

/// Takes `cost` from the whole problem, which is the last of `groups`, in a row of its own.
pub(super) fn charge(groups: &mut Vec<GroupResult>, verdict: Verdict, cost: f64) {
    let root = groups.len() - 1;
    groups[root].score -= cost;
    groups.insert(root, GroupResult { name: NAME.into(), verdict, score: -cost, max_score: None, drawn: true });
}
