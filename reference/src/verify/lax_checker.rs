//! Whether the checker rejects right outputs that have been damaged.
//!
//! Many outputs may be right, and a damaged one may be among them. So no single change that passes is a fault: only
//! junk that passes, or a place where everything passes on every case that is tried.

use super::{
    Check,
    words::{self, JUNK, JUNK_WORD, Words, is_number},
};
use assize_judge::{Data, Digest, Outcome, Result, Severity, TestCase, Trial, Verdict};

const CASES_READ: usize = 16;
const CASES_TRIED: usize = 5;

/// An output that the checker accepts.
struct Right<'a> {
    trial: &'a Trial<'a>,
    case: &'a TestCase,
    words: Words,
    outcome: Outcome,
}

/// Which word of an output of so many words.
type Place = fn(usize) -> usize;
const PLACES: [(&str, Place); 5] = [
    ("last", |count| count - 1),
    ("first", |_| 0),
    ("second", |count| 1.min(count - 1)),
    ("last but one", |count| count.saturating_sub(2)),
    ("middle", |count| count / 2),
];

fn all<T>(items: impl IntoIterator<Item = T>, holds: impl FnMut(T) -> Result<bool>) -> Result<bool> {
    items.into_iter().map(holds).find(|held| !matches!(held, Ok(true))).unwrap_or(Ok(true))
}

impl Right<'_> {
    /// A checker that gives scores may accept a wrong output, with a lower one.
    fn is_as_good(&self, output: String) -> Result<bool> {
        Ok(self.trial.check_output(self.case, &output.into_bytes().into())?.earns_as_much_as(&self.outcome))
    }

    fn takes_junk_after(&self, count: usize) -> Result<bool> {
        self.is_as_good(self.words.first(count) + JUNK)
    }

    /// As where it must only hold a name somewhere.
    fn is_free_text(&self) -> Result<bool> {
        Ok(!self.words.all().all(is_number)
            && self.is_as_good(format!("{JUNK}{}{JUNK}", self.words.first(self.words.count())))?)
    }

    /// The least number of words after which junk may follow, given that it may follow all.
    fn words_read(&self) -> Result<usize> {
        let mut candidates = 1..self.words.count();
        while !candidates.is_empty() {
            let middle = candidates.start.midpoint(candidates.end);
            candidates =
                if self.takes_junk_after(middle)? { candidates.start..middle } else { middle + 1..candidates.end };
        }
        Ok(candidates.start)
    }

    /// Among the tries are what a problem may ask to avoid: the input's own words, and the output's others.
    fn takes_anything_at(&self, number: usize) -> Result<bool> {
        let input = Words::of(String::from_utf8_lossy(&self.case.input.read(4 << 10)?).into_owned());
        let is_numeric = is_number(self.words.word(number));
        let wild = if is_numeric { ["987654321", "-987654321", "0", "1"] } else { [JUNK_WORD, "0", "a", "?"] };
        let borrowed =
            [&input, &self.words].into_iter().flat_map(|words| words.all().take(4).chain(words.all().rev().take(2)));
        let others = wild.into_iter().chain(borrowed.filter(|word| is_number(word) == is_numeric));
        all(others, |other| self.is_as_good(self.words.with_word(number, other)))
    }
}

impl Check<'_> {
    pub(super) fn check_checker_rejects(&self, cases: &[TestCase]) -> Result<()> {
        let problem = self.problem;
        let Some(path) = problem.output_validators().first().filter(|_| problem.has_plain_answers()) else {
            return Ok(());
        };
        let cases = words::spread(cases, |case| &case.answer, CASES_READ);
        let may_go_on = self.shows_that_output_may_go_on()?;
        let named: Vec<_> = cases.iter().map(|case| (&case.name, case.digest)).collect();
        let reference = self.oracle.and_then(|oracle| oracle.reference_digest().ok());
        let key = Digest::of(&("lax checker", named, reference, may_go_on, problem.scoring));
        if let Some(fault) = self.trial.remembered(key, || self.fault_of_checker(&cases, may_go_on))? {
            self.note(Severity::Warning, path, format!("this checker {fault}"));
        }
        Ok(())
    }

    /// Whether the setter has given a valid output that is the answer with more words after it.
    fn shows_that_output_may_go_on(&self) -> Result<bool> {
        for entry in &self.problem.validation_cases {
            if let Some((output, true)) = &entry.output
                && let (Some(output), Some(answer)) = (words::read(output)?, words::read(&entry.case.answer)?)
                && output.count() > answer.count()
                && output.all().take(answer.count()).eq(answer.all())
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The answer, or what the reference prints where the answer is only a note for the checker.
    fn right_output<'r>(&'r self, case: &'r TestCase) -> Result<Option<Right<'r>>> {
        let accepted = |output: &Data| -> Result<_> {
            let Some(words) = words::read(output)?.filter(|words| words.count() > 0) else { return Ok(None) };
            let outcome = self.trial.check_output(case, output)?;
            Ok((outcome.verdict == Verdict::AC).then_some(Right { trial: self.trial, case, words, outcome }))
        };
        if let Some(right) = accepted(&case.answer)? {
            return Ok(Some(right));
        }
        let Some((oracle, reference)) = self.reference()? else { return Ok(None) };
        let printed = self.trial.output_of(reference, case, oracle.reference_seconds(), &|| false)?;
        printed.map_or(Ok(None), |output| accepted(&output.into()))
    }

    /// Completes "This checker …".
    fn fault_of_checker(&self, cases: &[&TestCase], may_go_on: bool) -> Result<Option<String>> {
        let mut rights = Vec::new();
        // Every third, from the longest, comes first.
        let from_longest = || cases.iter().rev().filter(|case| !case.ignores_output);
        for case in (0..3).flat_map(|start| from_longest().skip(start).step_by(3)) {
            if rights.len() < CASES_TRIED {
                rights.extend(self.right_output(case)?);
            }
        }
        rights.sort_by_key(|right| std::cmp::Reverse(right.words.count()));
        let Some(longest) = rights.first() else { return Ok(None) };
        let count = longest.words.count();
        let name = &longest.case.name;
        // An answer such as `impossible` has a branch of its own in the checker.
        let alike: Vec<&Right> = rights.iter().filter(|right| right.words.count() > 1 || count == 1).collect();
        // A subtask may ask for a part of the output only.
        let tried = if self.problem.scoring { &alike[..] } else { &alike[..1] };

        if all(tried, |right| right.takes_junk_after(right.words.count()))? {
            // One that takes junk alone has its error already.
            if longest.is_free_text()? || all(&rights, |right| right.takes_junk_after(0))? {
                return Ok(None);
            }
            let read = longest.words_read()?;
            if read < count {
                return Ok(Some(format!(
                    "ignores a part of the output: it accepts the first {read} of the {count} words for {name}, with junk in place of the rest"
                )));
            }
            if !may_go_on {
                return Ok(Some(format!(
                    "ignores what follows the answer: it accepts the output for {name} with junk after it; make it check that nothing follows"
                )));
            }
        }
        // Where any part of the answer will do, the start may be left out as well as the end.
        let takes_only_a_start = |right: &&Right| {
            let words = &right.words;
            Ok(right.is_as_good(words.first(1))? && !right.is_as_good(words.starting_at(1).into())?)
        };
        if count > 1 && all(&alike, takes_only_a_start)? {
            return Ok(Some(format!(
                "accepts an output that is cut short, such as the first of the {count} words for {name}"
            )));
        }
        for (which, place) in PLACES.iter().take(count) {
            let word_of = |right: &Right| right.words.word(place(right.words.count())).to_owned();
            // A label such as `Case` says nothing of the answer.
            let is_label =
                !is_number(&word_of(longest)) && alike.iter().all(|right| word_of(right) == word_of(longest));
            if !is_label && all(&alike, |right| right.takes_anything_at(place(right.words.count())))? {
                return Ok(Some(format!(
                    "ignores a part of the output: it accepts anything as its {which} word, on {name} and every other case that was tried"
                )));
            }
        }
        Ok(None)
    }
}
