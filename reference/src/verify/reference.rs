//! Whether the reference gives the same answer twice. That it gives the stored answer is its label's check.

use super::Check;
use assize_judge::{Error, Result, Severity};
use std::collections::HashSet;

impl Check<'_> {
    pub(super) fn check_reference_repeats(&self, seconds: f64) -> Result<()> {
        let Some(oracle) = self.oracle.filter(|oracle| oracle.can_answer()) else { return Ok(()) };
        let (reference, (example, _)) = match oracle.reference().and_then(|reference| Ok((reference, oracle.chosen()?)))
        {
            Ok(found) => found,
            // Each of these is reported with the submission itself.
            Err(Error::Input(_) | Error::Problem(_) | Error::Unavailable(_)) => return Ok(()),
            Err(other) => return Err(other),
        };
        let (mut seen, mut cases) = (HashSet::new(), self.problem.cases.clone());
        cases.retain(|case| seen.insert(case.digest));
        if cases.is_empty()
            && let Some(model) = oracle.model().filter(|model| model.has_format())
        {
            for query in crate::sampler::edges(model, None)?.into_iter().take(8) {
                let input = model.render(&model.pack(&[query])).into();
                cases.push(self.problem.new_case("an edge of the input model".into(), input, Default::default())?);
            }
        }
        let repeats = |index: usize, _: &dyn Fn() -> bool| {
            self.trial.prints_the_same_twice(reference, &cases[index], seconds * 2.0)
        };
        self.trial.judge.in_order(cases.len(), repeats, |next| {
            for (index, case) in cases.iter().enumerate() {
                if !next(index)? {
                    // A solution that merely stands in may choose at random among right answers.
                    let severity = if self.problem.names_reference { Severity::Error } else { Severity::Warning };
                    self.note(
                        severity,
                        &example.path,
                        format!("the reference prints different answers to {} when run twice", case.name),
                    );
                    break;
                }
            }
            Ok(())
        })
    }
}
