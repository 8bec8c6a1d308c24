//! Narrows an input on which a program hangs or crashes to the one query that does it.

use crate::{InputModel, model::Query};
use assize_judge::{Program, Result, TestCase, Trial};
use std::{ops::Range, time::Instant};

/// Added to the time of every try, for the noise of a busy machine.
const SPARE_SECONDS: f64 = 0.25;

/// The first of `count` places at which `fails` holds, provided that one place is enough for it.
pub(crate) fn bisect(count: usize, mut fails: impl FnMut(Range<usize>) -> Result<bool>) -> Result<usize> {
    let mut suspects = 0..count;
    while suspects.len() > 1 {
        let middle = suspects.start.midpoint(suspects.end);
        suspects = if fails(suspects.start..middle)? { suspects.start..middle } else { middle..suspects.end };
    }
    Ok(suspects.start)
}

/// The likeliest query of a case, which the caller has yet to try alone. `seconds` is the limit for all of them.
/// A part gets only its share of that, so the search takes about one limit, and not one for each step.
pub(crate) fn suspect(
    trial: &Trial,
    program: &Program,
    model: &InputModel,
    case: &TestCase,
    seconds: f64,
) -> Result<Option<Query>> {
    let Ok(input) = model.parse(&case.input.read(usize::MAX)?) else { return Ok(None) };
    let mut queries = input.queries;
    if queries.len() < 2 {
        return Ok(None);
    }
    let fails = |places: Range<usize>, seconds: f64| {
        let part = case.with_data(model.input_of(&queries[places]), Default::default());
        Ok(trial.output_of(program, &part, seconds, &|| false)?.is_err())
    };
    // One query shows what the program needs before it answers any.
    let started = Instant::now();
    let place = if fails(0..1, seconds)? {
        0
    } else {
        let start_up = SPARE_SECONDS + 2.0 * started.elapsed().as_secs_f64();
        let share = |places: &Range<usize>| seconds * places.len() as f64 / queries.len() as f64;
        bisect(queries.len(), |places| fails(places.clone(), seconds.min(start_up + share(&places))))?
    };
    Ok(Some(queries.swap_remove(place)))
}
