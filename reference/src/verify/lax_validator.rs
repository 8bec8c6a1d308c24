//! Whether the input validators refuse tests that have been damaged.
//!
//! An input may be free text, so a damage counts only with evidence that it makes the input invalid: from the input
//! model, from what all the tests have in common, or from what the validators themselves refuse elsewhere.

use super::{
    Check,
    words::{self, JUNK, JUNK_WORD, Words, is_number},
};
use crate::{InputModel, model::Extent};
use assize_judge::{Data, Digest, InputCheck, InputValidators, Kind, Result, Severity, TestCase, Warmth, text};
use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

/// What the tests have in common is learnt from so many.
const TESTS_READ: usize = 40;
/// Some validators loop for ever on an invalid input.
const PATIENCE: Duration = Duration::from_secs(10);
/// More than a problem of free text allows.
const FLOOD_BYTES: usize = 16 << 20;
/// Beyond any bound that an input model can have.
const HUGE: &str = "99999999999999999999";

/// Not even free text. It is valid UTF-8, so that no validator refuses it by the accident of failing to decode it.
fn flood() -> String {
    let line = format!("\u{1}\u{7f}{}\n", "?".repeat(FLOOD_BYTES / 2));
    line + &"\u{1}\n".repeat(1 << 20) + &"?".repeat(FLOOD_BYTES / 2)
}

struct Test<'a> {
    case: &'a TestCase,
    words: Words,
}

/// A line of a test, by its distance from the start or as the last.
#[derive(Clone, Copy)]
enum Row {
    At(usize),
    Last,
}

impl Test<'_> {
    fn row(&self, row: Row) -> Option<std::ops::Range<usize>> {
        match row {
            Row::At(number) => self.words.lines.get(number).cloned(),
            Row::Last => self.words.lines.last().cloned(),
        }
    }

    /// Which words of a line are numbers.
    fn shape(&self, row: Row) -> Option<Vec<bool>> {
        Some(self.row(row)?.map(|number| is_number(self.words.word(number))).collect())
    }
}

struct Prober<'a, 'c> {
    check: &'a Check<'c>,
    validators: &'a InputValidators<'c>,
    model: Option<&'a InputModel>,
    tests: &'a [Test<'a>],
    /// The one that is damaged.
    test: &'a Test<'a>,
}

impl Check<'_> {
    /// `cases` are valid ones.
    pub(super) fn check_validators_refuse(&self, cases: &[TestCase]) -> Result<()> {
        let validators = self.trial.input_validators()?;
        let are_all_here = validators.skipped.is_empty() && validators.broken.is_empty();
        let Some(path) = validators.paths().next().filter(|_| are_all_here) else { return Ok(()) };
        if matches!(self.problem.kind, Kind::Function | Kind::Suite) {
            return Ok(());
        }
        let mut tests = Vec::new();
        for case in words::spread(cases, |case| &case.input, TESTS_READ) {
            tests.extend(words::read(&case.input)?.filter(|words| words.count() > 0).map(|words| Test { case, words }));
        }
        // The shortest that has as many kinds of line as any, and some words to each.
        let richness = |test: &&Test| (test.words.lines.len().min(4), test.words.count().min(6));
        let Some(test) = tests.iter().rev().max_by_key(richness) else { return Ok(()) };
        if !matches!(validators.check(test.case)?, InputCheck::Valid) {
            return Ok(());
        }
        let prober = Prober { check: self, validators: &validators, model: self.model(), tests: &tests, test };
        if let Some(fault) = prober.fault()? {
            let who = if validators.paths().count() > 1 {
                "this input validator, like the others,"
            } else {
                "this input validator"
            };
            self.note(Severity::Warning, path, format!("{who} {fault}"));
        }
        Ok(())
    }
}

impl Prober<'_, '_> {
    /// Completes "This input validator …".
    fn fault(&self) -> Result<Option<String>> {
        let probes =
            [Self::anything, Self::first_line_only, Self::word_for_number, Self::short, Self::end, Self::bounds];
        // In a plain folder, the model does the rest and a validator may add only the rule that the model lacks.
        let stands_alone = self.model.is_none() || self.check.problem.format.conventions().is_package;
        let mut faults = probes.iter().take(if stands_alone { probes.len() } else { 1 }).map(|probe| probe(self));
        faults.find_map(Result::transpose).transpose()
    }

    fn accepts(&self, text: String) -> Result<bool> {
        let case = self.test.case.with_data(text.into_bytes().into(), Data::default());
        let hangs = || {
            let deadline = Instant::now() + PATIENCE;
            match self.validators.check_until(Warmth::default(), &case, &|| Instant::now() > deadline) {
                Err(error) if error.is_cancellation() => Ok(true),
                other => Ok(matches!(other?, InputCheck::Undecided(_))),
            }
        };
        let key = Digest::of(&("hangs", self.validators.digests(), case.digest));
        Ok(!self.check.trial.remembered(key, hangs)? && matches!(self.validators.check(&case)?, InputCheck::Valid))
    }

    fn name(&self) -> &str {
        &self.test.case.name
    }

    fn model_refuses(&self, text: &str) -> Option<String> {
        self.model?.parse(text.as_bytes()).err()
    }

    fn anything(&self) -> Result<Option<String>> {
        let accepts_all = self.accepts(JUNK.into())? && self.accepts(flood())?;
        Ok(accepts_all
            .then(|| "accepts anything, even megabytes of junk; make it check the format and the bounds".into()))
    }

    fn first_line_only(&self) -> Result<Option<String>> {
        let words = &self.test.words;
        let first_line = words.first(words.lines[0].end);
        let ignores_the_rest =
            words.lines.len() > 1 && self.accepts(first_line.clone() + JUNK)? && self.accepts(first_line + &flood())?;
        Ok(ignores_the_rest.then(|| {
            format!("checks only the first line: it accepts {} with junk in place of all the others", self.name())
        }))
    }

    /// Whether every test has a number at that place of a line.
    fn is_always_number(&self, row: Row, column: usize) -> bool {
        let shapes: Vec<Vec<bool>> = self.tests.iter().filter_map(|test| test.shape(row)).collect();
        let has_only_numbers = shapes.iter().flatten().all(|&is_number| is_number);
        let is_one_shape = shapes.len() > 2 && shapes.iter().all(|shape| *shape == shapes[0]);
        has_only_numbers || is_one_shape && shapes[0][column]
    }

    /// Some of the numbers on the first lines and on the last, and whether the tests show that each must be a number.
    fn numbers(&self) -> Vec<(usize, bool)> {
        let mut seen = HashSet::new();
        let mut numbers = Vec::new();
        for row in [Row::At(0), Row::At(1), Row::At(2), Row::Last] {
            let Some(line) = self.test.row(row) else { continue };
            for number in line.clone().take(3).chain([line.end - 1]) {
                if is_number(self.test.words.word(number)) && seen.insert(number) {
                    numbers.push((number, self.is_always_number(row, number - line.start)));
                }
            }
        }
        numbers
    }

    fn describe(&self, number: usize, other: &str) -> String {
        let words = &self.test.words;
        let word = text::head(words.word(number).as_bytes(), 40);
        format!("accepts {} with `{other}` in place of the `{word}` on line {}", self.name(), words.line_of(number))
    }

    fn word_for_number(&self) -> Result<Option<String>> {
        for (number, is_always_number) in self.numbers() {
            let damaged = self.test.words.with_word(number, JUNK_WORD);
            let is_invalid =
                if self.model.is_some() { self.model_refuses(&damaged).is_some() } else { is_always_number };
            if is_invalid && self.accepts(damaged)? {
                return Ok(Some(format!("{}; make it check every value", self.describe(number, JUNK_WORD))));
            }
        }
        Ok(None)
    }

    /// Whether a number on the first line is `size` in every test, and not the same in all.
    fn is_counted(&self, size: fn(&Words) -> usize) -> bool {
        let states_it = |test: &Test, column: usize| {
            column < test.words.lines[0].end && test.words.word(column).parse() == Ok(size(&test.words))
        };
        let sizes: HashSet<usize> = self.tests.iter().map(|test| size(&test.words)).collect();
        sizes.len() > 1 && (0..3).any(|column| self.tests.iter().all(|test| states_it(test, column)))
    }

    fn short(&self) -> Result<Option<String>> {
        let words = &self.test.words;
        let last_line = words.lines[words.lines.len() - 1].clone();
        let lines_are_counted = self.is_counted(|words| words.lines.len() - 1);
        let values_are_counted = self.is_counted(|words| words.count() - words.lines[0].end);
        for (what, kept, is_counted) in
            [("line", last_line.start, lines_are_counted), ("value", last_line.end - 1, values_are_counted)]
        {
            let damaged = words.first(kept);
            let is_invalid = if self.model.is_some() { self.model_refuses(&damaged).is_some() } else { is_counted };
            if is_invalid && self.accepts(damaged)? {
                return Ok(Some(format!("accepts {} without its last {what}; make it count them", self.name())));
            }
        }
        Ok(None)
    }

    /// Junk that cannot stand for the last line is no further line of the input either.
    fn end(&self) -> Result<Option<String>> {
        let words = &self.test.words;
        let all_but_the_last_line = words.first(words.lines[words.lines.len() - 1].start);
        let whole = words.first(words.count());
        // A line of free text may follow the others, or be missing.
        let ignores_the_rest = self.accepts(whole.clone() + JUNK)?
            && !self.accepts(all_but_the_last_line + JUNK)?
            && self.accepts(whole + &flood())?;
        Ok(ignores_the_rest
            .then(|| format!("accepts {} with junk after its end; make it check that nothing follows", self.name())))
    }

    fn bounds(&self) -> Result<Option<String>> {
        let Some(model) = self.model else { return Ok(None) };
        let mut extent = Extent::new(model);
        model.parse(self.test.words.text.as_bytes()).iter().for_each(|input| extent.add(input));
        for (number, _) in self.numbers() {
            let fraction = self.test.words.word(number).trim_start_matches(|letter| letter != '.');
            let huge = [format!("{HUGE}{fraction}"), format!("-{HUGE}{fraction}")];
            for beyond in huge.into_iter().chain(extent.just_beyond()) {
                let damaged = self.test.words.with_word(number, &beyond);
                if self.model_refuses(&damaged).is_some() && self.accepts(damaged)? {
                    return Ok(Some(format!("{}; give it the bounds of assize.toml", self.describe(number, &beyond))));
                }
            }
        }
        Ok(None)
    }
}
