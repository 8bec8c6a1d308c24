//! Whether the reference gives the same answer twice, and whether anything else vouches for its answers.
//! That it gives the stored answer is its label's check.

use super::Check;
use crate::{Exam, Oracle};
use assize_judge::{Data, Error, Example, Kind, Program, Result, Severity, Source, TestCase, Verdict, text};
use std::collections::HashSet;

/// How many drawn cases show whether a checker does without the answer.
const CASES_FOR_CHECKER: usize = 8;

/// Without names and white space, in which a mere copy may differ.
fn bare_text(source: &Source) -> Vec<String> {
    source.files.values().map(|content| text::decode(content).split_whitespace().collect()).collect()
}

impl<'a> Check<'a> {
    /// Drawn cases are judged by the reference's word alone, and a few stored answers say little about the rest.
    pub(super) fn check_reference_is_checked(&self, exam: &Exam, runnable: &[(&Example, Source)]) -> Result<()> {
        let is_left_to_interactor =
            |case: &TestCase| self.problem.kind == Kind::Interactive && case.answer.length() == 0;
        if exam.drawn().iter().all(is_left_to_interactor) {
            return Ok(());
        }
        let (reference, source) = exam.oracle.chosen()?;
        let own_text = bare_text(source);
        let is_witness =
            |(other, source): &(&Example, Source)| other.folder == "accepted" && bare_text(source) != own_text;
        if !runnable.iter().any(is_witness) && !self.checker_needs_no_answer(exam)? {
            let text = "nothing independent checks this reference, whose answers decide the drawn cases; add a second solution, written another way, to submissions/accepted/";
            self.note(Severity::Warning, &reference.path, text);
        }
        Ok(())
    }

    /// Such a checker judges the reference as it judges anyone.
    fn checker_needs_no_answer(&self, exam: &Exam) -> Result<bool> {
        if !self.problem.has_output_validator() {
            return Ok(false);
        }
        for case in exam.drawn().iter().step_by(exam.drawn().len().div_ceil(CASES_FOR_CHECKER)) {
            let unanswered = case.with_data(case.input.clone(), Data::default());
            if self.trial.check_output(&unanswered, &case.answer)?.verdict != Verdict::AC {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `None` where there is none that runs.
    pub(super) fn reference(&self) -> Result<Option<(&'a Oracle<'a>, &'a Program)>> {
        let Some(oracle) = self.oracle else { return Ok(None) };
        match oracle.reference() {
            Ok(reference) => Ok(Some((oracle, reference))),
            // Each of these is reported with the submission itself.
            Err(Error::Input(_) | Error::Problem(_) | Error::Unavailable(_)) => Ok(None),
            Err(other) => Err(other),
        }
    }

    pub(super) fn check_reference_repeats(&self, seconds: f64) -> Result<()> {
        let Some((oracle, reference)) = self.reference()?.filter(|(oracle, _)| oracle.can_answer()) else {
            return Ok(());
        };
        let (example, _) = oracle.chosen()?;
        let mut seen = HashSet::new();
        let mut cases = self.problem.cases.clone();
        cases.retain(|case| seen.insert(case.digest));
        if cases.is_empty()
            && let Some(model) = self.model()
        {
            for query in crate::sampler::edges(model, None)?.into_iter().take(8) {
                let input = model.render(&model.pack(&[query])).into();
                cases.push(self.problem.new_case("an edge of the input model".into(), input, Default::default()));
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
