//! Takes back a failure that may be the problem's own.

use super::Exam;
use assize_judge::{Judgement, Result, TestCase, Verdict};
use std::{collections::HashSet, sync::PoisonError};

impl Exam<'_> {
    pub(super) fn weigh_doubts(&self, judgement: &mut Judgement) -> Result<()> {
        if !self.oracle.is_checked || matches!(judgement.verdict, Verdict::AC | Verdict::CE | Verdict::JE) {
            return Ok(());
        }
        let timed_out = judgement.cases.iter().any(|case| case.verdict == Verdict::TLE);
        if let Some(why) = self.oracle.trial.doubt_in_time_limit().filter(|_| timed_out) {
            judgement.fail_as_judge(why);
            return Ok(());
        }
        let cases = self.unconfirmed_answers(judgement);
        match self.oracle.dispute(&cases)? {
            None => {
                self.confirmed.lock().unwrap_or_else(PoisonError::into_inner).extend(cases.iter().map(|it| it.digest))
            }
            Some(dispute) => {
                let why = dispute.with_input()?;
                let _ = self.fault.set(why.clone());
                self.oracle.forget_agreement()?;
                judgement.fail_as_judge(why);
            }
        }
        Ok(())
    }

    /// The cases that got `WA` on the reference's word alone.
    fn unconfirmed_answers(&self, judgement: &Judgement) -> Vec<TestCase> {
        let wrong = judgement.cases.iter().filter(|case| case.verdict == Verdict::WA);
        let wrong: HashSet<&str> = wrong.map(|case| case.name.as_str()).collect();
        let stored = &self.oracle.trial.problem.cases;
        // The case that is shown may have been shrunk, or come from a sweep.
        let first = judgement.failure.iter().filter(|_| judgement.verdict == Verdict::WA);
        let visible = judgement.visible_failure.iter().filter(|it| it.verdict == Verdict::WA).map(|it| &it.failure);
        let shown = first.chain(visible).flat_map(|it| &it.test);
        let shown = shown.filter(|case| stored.iter().all(|other| other.digest != case.digest));
        let cases = shown.chain(self.drawn.iter().filter(|case| wrong.contains(case.name.as_str())));
        let confirmed = self.confirmed.lock().unwrap_or_else(PoisonError::into_inner);
        cases.filter(|case| !confirmed.contains(&case.digest)).cloned().collect()
    }
}
