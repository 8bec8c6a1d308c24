//! Makes a judgement's failure as small and as plain as it can be. The verdict stands, whatever comes of it.

use super::Exam;
use crate::{
    Constants, Counterexample,
    exam::{Effort, Probe},
};
use assize_judge::{Error, Failure, Program, Result, Source, Verdict, Warmth, text};

impl Exam<'_> {
    pub(super) fn explain(
        &self,
        verdict: Verdict,
        failure: &mut Failure,
        source: &Source,
        program: &Program,
        seconds: f64,
    ) -> Result<()> {
        let Some(case) = failure.test.clone() else { return Ok(()) };
        let is_stored = self.oracle.trial.problem.cases.iter().any(|stored| stored.name == case.name);
        let probe = Probe { exam: self, program, seconds, matters: None, warmth: Warmth::default(), scrutiny: None };
        let found = Counterexample {
            verdict,
            case: case.clone(),
            output: Vec::new(),
            failure: failure.clone(),
            is_of_dialogue: !self.oracle.can_answer(),
        };
        let smaller = match verdict {
            _ if is_stored && self.oracle.model().is_none() => Ok(None),
            // Shrinking a time-out any further would take too long.
            Verdict::TLE => probe.hanging_query(&found),
            _ if is_stored => Ok(None),
            _ => self.shrink(probe, source, found).map(Some),
        };
        match smaller {
            // A stored case is the setter's own, and stays as it is.
            Ok(Some(small)) if is_stored => failure.query = self.failing_query(&small.failure),
            Ok(Some(small)) if small.case.input.digest() != case.input.digest() => {
                *failure = small.failure;
                failure.case = Some(case.name);
                failure.shrunk_from_bytes = Some(case.input.length());
            }
            Ok(_) | Err(Error::Problem(_) | Error::Unavailable(_)) => {}
            Err(other) => return Err(other),
        }
        failure.query = failure.query.take().or_else(|| self.failing_query(failure));
        Ok(())
    }

    fn shrink(&self, probe: Probe, source: &Source, found: Counterexample) -> Result<Counterexample> {
        let oracle = self.oracle;
        let mut programs: Vec<&Program> = oracle.validators()?.programs().chain([probe.program]).collect();
        programs.extend((oracle.has_reference() && self.table.is_none()).then(|| oracle.reference()).transpose()?);
        let (small, _) = oracle.trial.judge.keep_warm(&programs, &oracle.trial.problem.limits, |warmth| {
            Probe { warmth, ..probe }.minimise(
                found.clone(),
                None,
                oracle.calls.as_ref(),
                &Constants::of([source]),
                Effort::BRIEF,
            )
        })?;
        let is_sound = small.case.digest == found.case.digest || probe.confirms(&small)?;
        Ok(if is_sound { small } else { found })
    }

    /// The query on the line that differs, or the only one that the input has.
    pub(crate) fn failing_query(&self, failure: &Failure) -> Option<String> {
        let model = self.model_of_queries()?;
        let queries = model.parse(&failure.test.as_ref()?.input.read(usize::MAX).ok()?).ok()?.queries;
        let query = match failure.line {
            Some(line) => queries.get(line as usize - 1)?,
            None => queries.first().filter(|first| queries.iter().all(|query| query == *first))?,
        };
        Some(text::head(model.query_text(query).trim_end().as_bytes(), Failure::LINE_BYTES))
    }
}
