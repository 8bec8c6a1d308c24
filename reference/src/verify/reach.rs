//! Whether the tests come near the bounds of the input model.

use super::Check;
use crate::{InputModel, model::Extent, sampler};
use assize_judge::{Digest, Result, Severity, TestCase};

impl Check<'_> {
    pub(super) fn check_reach(&self, drawn: &[TestCase]) -> Result<()> {
        let (Some(oracle), Some(model)) = (self.oracle, self.model()) else { return Ok(()) };
        let stored = &self.problem.cases;
        // Other judges run only a package's stored tests. One with nothing but samples is not meant for them.
        let counts_drawn = self.counts_drawn_cases() || stored.iter().all(|case| case.public);
        let draws_edges = !drawn.is_empty() && oracle.format().is_ok_and(|format| format.is_some());
        if counts_drawn && (draws_edges || drawn.is_empty()) {
            return Ok(());
        }
        let tests = if counts_drawn { [stored, drawn].concat() } else { stored.clone() };
        let digests = |cases: &[TestCase]| Vec::from_iter(cases.iter().map(|case| case.input.digest()));
        let key = Digest::of(&("reach", model, digests(&tests), digests(drawn), draws_edges));
        let find = || {
            let mut possible = extent(model, drawn)?;
            if !draws_edges {
                // A model from which nothing can be drawn has its error already.
                sampler::edges(model, None).into_iter().flatten().for_each(|edge| possible.add(&model.pack(&[edge])));
            }
            Ok(extent(model, &tests)?.shortfalls(&possible))
        };
        let shortfalls: Vec<String> = self.trial.remembered(key, find)?;
        if !shortfalls.is_empty() {
            let (which, advice) = match counts_drawn {
                true => ("test, stored or generated,", "have the generator make larger inputs"),
                false => ("stored test", "add a test at the bounds, since other judges draw none"),
            };
            let text = format!("no {which} comes near the bounds of the model: {}; {advice}", shortfalls.join("; "));
            self.note(Severity::Warning, "assize.toml", text);
        }
        Ok(())
    }
}

/// An input that does not fit the model has its error already.
fn extent<'m>(model: &'m InputModel, cases: &[TestCase]) -> Result<Extent<'m>> {
    let mut extent = Extent::new(model);
    for case in cases {
        model.parse(&case.input.read(usize::MAX)?).iter().for_each(|input| extent.add(input));
    }
    Ok(extent)
}
