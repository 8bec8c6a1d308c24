//! What the cases of one of Polygon's groups earn, and when a part of a case's points is a failure.

use super::{Outcome, Trial, grading::slack, outcome::Award};
use crate::{Failure, Format, Result, TestCase, Verdict, problem::PointsRule};

impl Trial<'_> {
    /// Whether an accepted output may have only a part of its case's points, though nothing states how many it has.
    pub(super) fn may_give_a_part(&self) -> bool {
        self.problem.format == Format::Polygon && self.problem.scoring && self.problem.has_plain_answers()
    }

    /// For a search, which looks for failures: an output that earns less than the case's own answer is wrong.
    pub fn held_to_answer(&self, case: &TestCase, outcome: Outcome) -> Result<Outcome> {
        let Some(Award::Score(given)) = outcome.award.filter(|_| self.may_give_a_part()) else { return Ok(outcome) };
        let best = self.check_output(case, &case.answer)?;
        let is_as_good = matches!(best.award, Some(Award::Score(most)) if given + slack(most) >= most);
        if is_as_good || best.verdict != Verdict::AC {
            return Ok(outcome);
        }
        let failure = Failure::saying(format!("The checker gives it {given} points, and the answer gets more."));
        Ok(Outcome { verdict: Verdict::WA, failure: Some(failure), award: None, ..outcome })
    }
}

impl PointsRule {
    /// From 0 to 1, of a case that has these `points`. The error completes "The output validator …".
    pub(super) fn share(&self, outcome: &Outcome, points: f64) -> Result<f64, String> {
        let most = if self.awards_are_percent { 100.0 } else { points };
        match outcome.award {
            _ if outcome.verdict != Verdict::AC => Ok(0.0),
            None => Ok(1.0),
            Some(Award::Multiplier(share)) => Ok(share),
            // As a sample is.
            Some(Award::Score(_)) if most == 0.0 && self.points.iter().all(|points| *points == 0.0) => Ok(1.0),
            Some(Award::Score(given)) if given <= most + slack(most) && most > 0.0 => Ok((given / most).min(1.0)),
            Some(Award::Score(given)) => Err(format!("gave {given} points, and this test can have {most}")),
        }
    }

    /// Each case's points. `cap` is the least share in the groups that this one depends on.
    pub(super) fn earned(&self, shares: &[f64], cap: f64, verdict: Verdict) -> Vec<f64> {
        let least = shares.iter().copied().fold(cap, f64::min);
        let counted = |share: f64| match (self.is_all_or_nothing, self.awards_are_percent) {
            (true, _) if verdict != Verdict::AC => 0.0,
            (true, true) => least,
            (false, true) => share.min(cap),
            (_, false) => share,
        };
        shares.iter().zip(&self.points).map(|(&share, points)| counted(share) * points).collect()
    }
}
