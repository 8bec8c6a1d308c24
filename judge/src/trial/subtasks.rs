//! Scores the `[[groups]]` of `assize.toml`. A subtask earns its points if every case that counts for it passes.

use crate::{GroupResult, Subtask, Verdict};

/// The subtasks that a case counts for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Membership(u64);

impl Membership {
    pub const ALL: Self = Self(u64::MAX);

    /// `subtask` is its place in the problem's list, which has at most [`Subtask::MOST`].
    pub fn with(self, subtask: usize) -> Self {
        Self(self.0 | 1 << subtask)
    }

    pub(crate) fn has(self, subtask: usize) -> bool {
        self.0 >> subtask & 1 == 1
    }
}

/// Each subtask's verdict so far.
pub(super) struct Standing<'a> {
    subtasks: &'a [Subtask],
    verdicts: Vec<Verdict>,
}

impl<'a> Standing<'a> {
    pub fn new(subtasks: &'a [Subtask]) -> Self {
        Self { subtasks, verdicts: vec![Verdict::AC; subtasks.len()] }
    }

    /// Whether a case could still cost points.
    pub fn is_at_stake(&self, case: Membership) -> bool {
        (0..).zip(&self.verdicts).any(|(subtask, verdict)| case.has(subtask) && *verdict == Verdict::AC)
    }

    pub fn record(&mut self, case: Membership, verdict: Verdict) {
        for (subtask, so_far) in self.verdicts.iter_mut().enumerate() {
            if case.has(subtask) && *so_far == Verdict::AC {
                *so_far = verdict;
            }
        }
    }

    /// Each subtask, and last the whole problem, which gets `verdict`.
    pub fn results(&self, verdict: Verdict) -> Vec<GroupResult> {
        let result = |(subtask, &verdict): (&Subtask, &Verdict)| GroupResult {
            name: subtask.name.clone(),
            verdict,
            score: if verdict == Verdict::AC { subtask.points } else { 0.0 },
            max_score: Some(subtask.points),
            drawn: true,
        };
        let mut results: Vec<GroupResult> = self.subtasks.iter().zip(&self.verdicts).map(result).collect();
        let score = results.iter().map(|result| result.score).sum();
        let max_score = results.iter().map(|result| result.max_score).sum();
        results.push(GroupResult { name: String::new(), verdict, score, max_score, drawn: false });
        results
    }
}
