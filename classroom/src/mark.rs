//! From a verdict to points.

use crate::bad_input;
use anyhow::Result;
use assize_judge::{Judgement, Problem, Verdict, round_score};
use regex::Regex;
use std::sync::LazyLock;

/// The points that an exercise is worth.
#[derive(Clone, Copy)]
pub struct Scale {
    /// `None` where the package sets no bound to its score, which then stands as it is.
    pub points: Option<f64>,
}

/// One student's result in one exercise. The rest is in the verdict file.
#[derive(Clone, Default)]
pub struct Mark {
    /// `None` where there is no program.
    pub verdict: Option<Verdict>,
    /// Not rounded. `None` where anything is in doubt, which is never a zero.
    pub earned: Option<f64>,
    /// What a right program earns.
    pub worth: Option<f64>,
    /// The percentage that lateness has taken off.
    pub late_penalty: Option<f64>,
    /// Why the problem does not take the program, in words that its author may read.
    pub refusal: Option<String>,
    pub passed: usize,
    pub cases: usize,
    pub note: Option<String>,
    /// Whether it was judged now, and not kept from an earlier run.
    pub is_new: bool,
    /// Whether it is a `JE` only because its language is not installed.
    pub lacks_language: bool,
}

impl Scale {
    /// Each exercise is worth its package's greatest score, or 100. `total` scales them all alike.
    pub fn share_out(problems: &[Problem], total: Option<f64>) -> Result<Vec<Self>> {
        let own: Vec<Option<f64>> = problems.iter().map(Problem::max_score).collect();
        let factor = match (total, own.iter().copied().sum::<Option<f64>>()) {
            (None, _) => 1.0,
            (Some(total), Some(sum)) if sum > 0.0 => total / sum,
            _ => return Err(bad_input("a problem whose package sets no greatest score cannot be scaled to points; give its groups a `range` or a `max_score`".into())),
        };
        Ok(own.into_iter().map(|points| Self { points: points.map(|points| points * factor) }).collect())
    }

    pub fn total<'s>(scales: impl Iterator<Item = &'s Self>) -> Option<f64> {
        let sum: Option<f64> = scales.map(|scale| scale.points).sum();
        sum.map(|points| round_score(points, None))
    }

    /// The package's own score if it has one, and else the share of the queries that are answered rightly.
    pub fn mark(self, judgement: &Judgement) -> Mark {
        let verdict = judgement.verdict;
        let cases = judgement.cases.len();
        let passed = judgement.cases.iter().filter(|case| case.verdict == Verdict::AC).count();
        let score = match (judgement.scoring, self.points, judgement.max_score) {
            (true, Some(points), Some(most)) if most > 0.0 => judgement.score * points / most,
            (true, ..) => judgement.score,
            (false, points, _) => points.unwrap_or(100.0) * judgement.share_earned(),
        };
        let cut_short = judgement.cases.iter().filter(|case| case.cut_short).count();
        let note = if verdict == Verdict::JE {
            let why = judgement.failure.as_ref().and_then(|failure| failure.message.as_deref()).unwrap_or_default();
            Some(format!("not graded, because the judge failed: {}", why.lines().next().unwrap_or_default()))
        } else if judgement.caveat.is_some() {
            judgement.caveat.clone()
        } else if cut_short > 0 && passed > 0 {
            Some(format!(
                "it kept timing out, so {cut_short} timed-out cases earn nothing by query; --full-time tries their queries too"
            ))
        } else {
            None
        };
        let earned = (verdict != Verdict::JE).then_some(score);
        Mark { verdict: Some(verdict), earned, worth: self.points, passed, cases, note, ..Mark::default() }
    }

    /// As a contest gives it, where a pass-fail problem is all or nothing.
    pub fn mark_whole(self, judgement: &Judgement) -> Mark {
        let mark = self.mark(judgement);
        Mark { earned: mark.earned.map(|_| judgement.score), ..mark }
    }

    pub(super) fn no_program(self) -> Mark {
        Mark { earned: Some(0.0), worth: self.points, ..Mark::default() }
    }
}

impl Mark {
    pub fn score(&self) -> Option<f64> {
        self.earned.map(|earned| round_score(earned, self.worth))
    }

    /// Whether no other program could earn more.
    pub(super) fn is_full(&self) -> bool {
        self.earned.is_some() && self.score() == self.worth.map(|worth| round_score(worth, None))
    }

    pub fn summary(&self) -> String {
        match self.verdict {
            None => "No program".into(),
            Some(verdict) if self.cases == 0 => verdict.meaning().into(),
            Some(verdict) => format!("{}: passed {} of {} cases", verdict.meaning(), self.passed, self.cases),
        }
    }

    /// Whether a comment is what an earlier run made of summaries.
    pub(super) fn is_summary(comment: &str) -> bool {
        static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^((No program|Compile error|[A-Za-z -]+: passed \d+ of \d+ cases)(; |$))+$")
                .expect("a valid pattern")
        });
        SUMMARY.is_match(comment)
    }
}
