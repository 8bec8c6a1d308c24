//! What one team's submissions to one problem come to.

use crate::{
    Record, Span,
    objects::{Judgement, Problem},
};
use std::collections::HashMap;

/// The specification's known types, for a feed that does not declare its own.
const ACCEPTING: [&str; 2] = ["AC", "APE"];
const FREE: [&str; 2] = ["CE", "CTL"];
const REJECTING: [&str; 26] = [
    "RE", "WA", "TLE", "RTE", "OLE", "PE", "EO", "IO", "NO", "WTL", "ILE", "TCO", "TWA", "TPE", "TEO", "TIO", "TNO",
    "MLE", "SV", "IF", "RCO", "RWA", "RPE", "REO", "RIO", "RNO",
];
const NOT_THE_TEAMS_FAULT: [&str; 2] = ["SE", "CS"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effect {
    /// It has no verdict that may be seen, or a judge error.
    Pending,
    Solves,
    Costs,
    Free,
}

pub(crate) struct Attempt<'a> {
    pub time: Span,
    pub effect: Effect,
    pub judgement: Option<&'a Judgement>,
}

/// One team on one problem.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    /// Up to the one that solves it. A compile error is none.
    pub judged: u32,
    /// Those that wait for the judge or the thaw, and could still change this.
    pub pending: u32,
    /// In a contest with scores, it has the whole of the problem's.
    pub is_solved: bool,
    /// In a contest with scores.
    pub score: f64,
    /// When it was solved, or last improved.
    pub time: Option<Span>,
    /// No team solved it earlier, and no earlier submission waits.
    pub is_first: bool,
    /// Of the earliest that is pending.
    pub(crate) waits_since: Option<Span>,
}

/// `None` for a type that is neither declared nor known.
pub(crate) fn effect_of(record: &Record, verdict: &str) -> Option<Effect> {
    let is_free = FREE.contains(&verdict) || NOT_THE_TEAMS_FAULT.contains(&verdict);
    match record.judgement_types.get(verdict) {
        _ if verdict == "JE" => Some(Effect::Pending),
        Some(declared) if declared.solved => Some(Effect::Solves),
        Some(declared) if declared.penalty.unwrap_or(!is_free) => Some(Effect::Costs),
        Some(_) => Some(Effect::Free),
        None if ACCEPTING.contains(&verdict) => Some(Effect::Solves),
        None if REJECTING.contains(&verdict) => Some(Effect::Costs),
        None => is_free.then_some(Effect::Free),
    }
}

/// To millionths, so that two sums of the same parts tie in whichever order they were added.
pub(crate) fn rounded(score: f64) -> f64 {
    (score * 1e6).round() / 1e6 + 0.0
}

impl Cell {
    fn wait_for(&mut self, attempt: &Attempt) {
        self.pending += 1;
        self.waits_since.get_or_insert(attempt.time);
    }

    /// By the ICPC's rules. The attempts are in order of time.
    pub(crate) fn of_pass_fail(attempts: &[Attempt]) -> Self {
        let mut cell = Self::default();
        for attempt in attempts {
            match attempt.effect {
                Effect::Pending => cell.wait_for(attempt),
                Effect::Free => {}
                Effect::Costs => cell.judged += 1,
                Effect::Solves => {
                    return Self { judged: cell.judged + 1, is_solved: true, time: Some(attempt.time), ..cell };
                }
            }
        }
        cell
    }

    /// By the IOI's rules: each subtask counts with its best score in any attempt.
    pub(crate) fn of_scores(attempts: &[Attempt], problem: &Problem) -> Self {
        let most = problem.max_score.map_or(f64::INFINITY, rounded);
        let mut cell = Self::default();
        let mut best: HashMap<&str, f64> = HashMap::new();
        for attempt in attempts {
            let Some(judgement) = attempt.judgement.filter(|_| attempt.effect != Effect::Pending) else {
                cell.wait_for(attempt);
                continue;
            };
            for (subtask, score) in judgement.subtask_scores.iter().flatten() {
                let so_far = best.entry(subtask).or_default();
                *so_far = so_far.max(*score);
            }
            let own = judgement.score.unwrap_or(0.0);
            let score = rounded(own.max(best.values().sum::<f64>().min(most)));
            cell.judged += u32::from(attempt.effect != Effect::Free || own > 0.0);
            if score > cell.score {
                cell.score = score;
                cell.time = Some(attempt.time);
            }
            cell.is_solved = cell.score > 0.0 && cell.score >= most;
            if cell.is_solved {
                break;
            }
        }
        cell
    }
}
