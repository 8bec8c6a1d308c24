//! Infers an input model for a problem that states none. No verdict rests on it until a teacher has saved it.
//!
//! The examples suggest formats (`layout`, `rows`, `words`). Then the input validators say which is right and how far
//! it goes (`validated`). Without them the reference does, within what the examples share (`unvalidated`).

mod distrust;
mod guess;
mod habits;
mod kinds;
mod layout;
mod learner;
pub(crate) mod letters;
mod ranges;
mod rows;
mod statement;
#[cfg(test)]
mod tests;
mod unvalidated;
mod validated;
mod words;

pub(crate) use guess::alphabet_text;
pub(crate) use ranges::reach_of;
pub(crate) use statement::Statement;

use crate::{
    Constants, InputModel,
    oracle::{Scrutiny, is_soon_valid},
};
use assize_judge::{Data, Digest, Error, Result, Source, TestCase, text};
use guess::UPPER;
use learner::Ask;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};
use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    sync::LazyLock,
};
use unvalidated::Clues;

const MEMOS: &str = "inferences";
const MOST_EXAMPLES: usize = 24;
const MOST_EXAMPLE_BYTES: usize = 16 << 10;
/// After so many questions, every further input counts as invalid. A timer would make the result differ between runs.
const MOST_QUESTIONS: usize = 1500;

/// Each model is the text of an `[input]` table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Inferred {
    /// What the teacher is likely to have meant.
    pub sure: String,
    /// What is not ruled out. A find that is only within this is doubtful.
    pub wide: String,
    pub doubts: Vec<String>,
    /// Whether the statement has said how large an input may be.
    pub has_stated_sizes: bool,
    /// Whether the statement sets many bounds, which neither the model nor any validator keeps.
    pub misses_stated_bounds: bool,
}

impl Inferred {
    pub fn models(&self) -> Result<[Option<InputModel>; 2]> {
        let wide = InputModel::from_config(&self.wide).ok().flatten().filter(|_| self.wide != self.sure);
        Ok([InputModel::from_config(&self.sure)?, wide])
    }
}

/// For the languages in which that cannot be watched.
fn seems_to_read_to_the_end(reference: &Source) -> bool {
    static LOOP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\bin (sys\.)?stdin\b|EOFError|fileinput|readlines\(|hasNext|readLine\(\)\) *!= *null|\.Scan\(\) *\{|\.lines\(\) *\{")
            .expect("a valid pattern")
    });
    reference.files.values().any(|code| LOOP.is_match(code))
}

/// `sources` are those of the reference and the validators. `None` if no format fits.
pub(crate) fn infer(scrutiny: &Scrutiny, sources: &[Source]) -> Result<Option<Inferred>> {
    let Scrutiny { oracle, examples, .. } = scrutiny;
    let validators = oracle.validators()?;
    let written = scrutiny.statement_text();
    let digests: Vec<Digest> = examples.iter().map(|case| case.digest).collect();
    let reference = oracle.has_reference().then(|| oracle.reference_conditions()).transpose()?;
    let key = Digest::of(&(
        oracle.trial.problem.digest,
        reference,
        validators.digests(),
        digests,
        scrutiny.like.digest,
        &written,
    ));
    let memos = oracle.trial.judge.memos(MEMOS);
    if let Some(inferred) = memos.recall(key) {
        return Ok(inferred);
    }
    scrutiny.require_repeatable()?;
    let read = |case: &&TestCase| case.input.read(MOST_EXAMPLE_BYTES + 1);
    let mut tests = examples.iter().take(MOST_EXAMPLES).map(read).collect::<Result<Vec<_>, _>>()?;
    tests.retain(|test| test.len() <= MOST_EXAMPLE_BYTES && !test.trim_ascii().is_empty());
    // Empty lines at the end are no part of the format. New inputs get them back if every example has them.
    tests.iter_mut().for_each(|test| test.truncate(test.trim_ascii_end().len()));
    let tests: Vec<&[u8]> = tests.iter().map(Vec::as_slice).collect();
    let constants = Constants::of(sources);
    let reads_to_the_end =
        validators.is_empty() && (scrutiny.reads_to_the_end()? || sources.iter().any(seems_to_read_to_the_end));
    let clues = Clues { statement: &scrutiny.statement, constants: &constants, reads_to_the_end };

    let error = RefCell::new(None::<Error>);
    let inferred = scrutiny.keep_warm(&[], true, |warmth| {
        let known = RefCell::new(HashMap::new());
        let asked = Cell::new(0);
        let ask_anew = |input: Data| {
            let case = scrutiny.case_of(input)?;
            match validators.is_empty() {
                true => scrutiny.sound_answer(warmth, &case),
                false => Ok(is_soon_valid(oracle, warmth, &case, &|| false)?.then(Vec::new)),
            }
        };
        let ask = |text: &[u8]| {
            let mut known = known.borrow_mut();
            let answer = known.entry(Digest::of_bytes(text)).or_insert_with(|| {
                let may_ask = asked.replace(asked.get() + 1) < MOST_QUESTIONS && error.borrow().is_none();
                may_ask.then(|| ask_anew(text.to_vec().into()).map_err(|cause| error.replace(Some(cause))).ok()?)?
            });
            answer.clone()
        };
        Ok(from_answers(&tests, &clues, &ask, !validators.is_empty()))
    })?;
    error.into_inner().map_or(Ok(()), Err)?;
    memos.remember(key, &inferred);
    Ok(inferred)
}

fn from_answers(tests: &[&[u8]], clues: &Clues, ask: Ask, has_validators: bool) -> Option<Inferred> {
    let (learner, wide) = if has_validators {
        let mut learner = validated::learn(tests, clues, ask)?;
        let wide = learner.guess.clone();
        learner.distrust_validators(clues);
        (learner, wide)
    } else {
        let learner = unvalidated::learn(tests, clues, ask)?;
        let wide = learner.guess.loosened();
        (learner, wide)
    };
    let mut doubts: Vec<String> = learner.doubts.iter().map(|doubt| learner.guess.with_names(doubt)).collect();
    learner.guess.model()?;
    if let Some(unfit) = tests.iter().find(|test| !learner.tests.contains(test)) {
        let shown = text::head(unfit.trim_ascii_end(), 60).replace('\n', "⏎");
        doubts.insert(0, format!("The format does not fit every example, such as `{shown}`."));
    }
    if tests.len() == 1 {
        doubts.push("There is only one example. A second, as unlike it as is allowed, would settle more.".into());
    }
    let is_guessed = |field: &guess::Field| !field.is_stated && field.bound(UPPER).is_some() && !field.is_settled;
    let has_stated_sizes = !learner.guess.fields.iter().any(is_guessed);
    let misses_stated_bounds = !has_validators
        && clues.statement.has_many_constraints()
        && clues.statement.constraints_of(&learner.guess).is_empty();
    Some(Inferred { sure: learner.guess.toml(), wide: wide.toml(), doubts, has_stated_sizes, misses_stated_bounds })
}
