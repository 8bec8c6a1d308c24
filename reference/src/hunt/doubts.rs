//! Tells a find that blames the program from one that may only show what the problem leaves open.

use super::{Doubtful, Hunter, Reach};
use crate::{Counterexample, exam::Probe};
use assize_judge::{Data, Result, Verdict, text};
use regex::bytes::Regex;
use std::sync::LazyLock;

const BYTES_READ: usize = 1 << 16;
/// A number this small is no burden to any program.
const SMALL_NUMBER: u128 = 10;
/// Python's recursion ends at about twice this depth.
const DEEP: u128 = 500;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[0-9]+(?:\.[0-9]+)?").expect("a valid pattern"));

/// How large some texts are.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    bytes: u64,
    /// The greatest, without its sign.
    number: u128,
}

impl Extent {
    pub fn of_all<'d>(texts: impl IntoIterator<Item = &'d Data>) -> Result<Self> {
        let mut extent = Self::default();
        for data in texts {
            let start = data.read(BYTES_READ)?;
            let numbers = NUMBER.find_iter(&start).filter_map(|found| value_of(found.as_bytes()));
            extent.number = numbers.fold(extent.number, |most, number| most.max(number as u128));
            extent.bytes = extent.bytes.max(data.length());
        }
        Ok(extent)
    }

    /// Whether a slow program that manages these would manage the input.
    pub fn covers(self, input: &Data) -> Result<bool> {
        let own = Self::of_all([input])?;
        Ok(own.bytes <= 2 * self.bytes + 20 && own.number <= self.number.max(SMALL_NUMBER))
    }
}

fn value_of(digits: &[u8]) -> Option<f64> {
    str::from_utf8(digits).ok()?.parse().ok()
}

/// Whether an answer has a number with a fraction.
pub(super) fn has_fractions(answer: &Data) -> Result<bool> {
    let is_fraction = |digits: &[u8]| digits.contains(&b'.');
    Ok(NUMBER.find_iter(&answer.read(BYTES_READ)?).any(|found| is_fraction(found.as_bytes())))
}

/// Whether two texts differ only in what a `float` and a `double`, or two orders of adding, would make of one number.
fn differ_by_rounding(expected: &[u8], got: &[u8]) -> bool {
    let without_numbers = |text: &[u8]| {
        let rest = NUMBER.replace_all(text, b"#");
        text::decode(&rest).replace("-#", "#").split_whitespace().collect::<String>()
    };
    let signed = |text: &'_ [u8], found: regex::bytes::Match| {
        let sign = if text[..found.start()].ends_with(b"-") { -1.0 } else { 1.0 };
        sign * value_of(found.as_bytes()).unwrap_or(0.0)
    };
    let is_close = |(wanted, other): (regex::bytes::Match, regex::bytes::Match)| {
        let decimals = |found: regex::bytes::Match| found.as_bytes().iter().rev().position(|byte| *byte == b'.');
        let (own, others) = (signed(expected, wanted), signed(got, other));
        match decimals(wanted).zip(decimals(other)).filter(|(own, others)| own == others || *own.max(others) > 9) {
            Some((decimals, _)) => (own - others).abs() <= (1.001 * 0.1f64.powi(decimals as i32)).max(own.abs() * 1e-6),
            _ => own == others && wanted.as_bytes() == other.as_bytes(),
        }
    };
    let pairs = || NUMBER.find_iter(expected).zip(NUMBER.find_iter(got));
    let is_different = |(wanted, other): (regex::bytes::Match, regex::bytes::Match)| {
        wanted.as_bytes() != other.as_bytes()
            || signed(expected, wanted).is_sign_negative() != signed(got, other).is_sign_negative()
    };
    without_numbers(expected) == without_numbers(got) && pairs().all(is_close) && pairs().any(is_different)
}

/// Whether the program has checked its input, and found it out of range.
fn refuses_its_input(found: &Counterexample) -> bool {
    static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\binvalid\b( [^l]|\W*$)|must be|assertion|illegal|\bValueError: [^ic]|too (large|big|high)")
            .expect("a valid pattern")
    });
    let last_words = found.failure.stderr.as_deref().and_then(|stderr| stderr.lines().last()).unwrap_or_default();
    REFUSAL.is_match(&found.output) || REFUSAL.is_match(last_words.as_bytes())
}

impl Hunter<'_> {
    /// `None` for a find that stands.
    pub(super) fn doubt_in(&self, probe: Probe, found: &Counterexample) -> Result<Option<Doubtful>> {
        let is_stored = self.scrutiny.examples.iter().any(|case| case.input.digest() == found.case.input.digest());
        if !self.is_inferring() || is_stored {
            return Ok(None);
        }
        let doubtful = |why: String, is_only_new| Doubtful { found: found.clone(), why, is_only_new };
        if let Some(why) = self.doubt_in_failure(probe, found)? {
            return Ok(Some(doubtful(why, false)));
        }
        if self.has_new_zeros(probe, &found.case.input)? {
            return Ok(Some(doubtful("It has a number that starts with 0, and no example has one.".into(), true)));
        }
        Ok(self.beyond_the_model(&found.case.input)?.map(|why| doubtful(why, true)))
    }

    /// Leading zeros are meant only where an example has one, or the reference sees through them.
    fn has_new_zeros(&self, probe: Probe, input: &Data) -> Result<bool> {
        static PADDED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(^|\s)0[0-9]+(\s|$)").expect("a valid pattern"));
        let has_zeros = |input: &Data| Result::<_>::Ok(PADDED.is_match(&input.read(BYTES_READ)?));
        let is_of_digits = |input: &Data| {
            Result::<_>::Ok(input.read(BYTES_READ)?.iter().all(|it| it.is_ascii_digit() || it.is_ascii_whitespace()))
        };
        let Some(example) = self.scrutiny.examples.last().filter(|_| probe.scrutiny.is_some()) else {
            return Ok(false);
        };
        if !has_zeros(input)? || !is_of_digits(input)? || !self.exam.oracle.can_answer() {
            return Ok(false);
        }
        for other in &self.scrutiny.examples {
            if has_zeros(&other.input)? {
                return Ok(false);
            }
        }
        let padded = NUMBER.replace_all(&example.input.read(BYTES_READ)?, b"0$0").into_owned();
        let answer_to = |input: Data| self.scrutiny.sound_answer(probe.warmth, &self.scrutiny.case_of(input)?);
        Ok(answer_to(padded.into())? != answer_to(example.input.clone())?)
    }

    fn beyond_the_model(&self, input: &Data) -> Result<Option<String>> {
        if let Some((calls, task)) =
            self.grounds.calls(Reach::Sure).zip(self.exam.oracle.trial.problem.function.as_ref())
        {
            let name = calls.argument_beyond(&task.call(input)?);
            return Ok(name.map(|name| {
                format!("Its `{name}` goes beyond the signs, sizes or order that the problem's calls share.")
            }));
        }
        let Some((sure, wide)) = self.grounds.model(Reach::Sure).zip(self.grounds.model(Reach::Wide)) else {
            return Ok(None);
        };
        let text = input.read(usize::MAX)?;
        // What the validators accept in another format, the model knows nothing of.
        let breach = sure.parse(&text).err().filter(|_| wide.parse(&text).is_ok());
        Ok(breach.map(|why| {
            let why = why.split_once(": ").map_or(&*why, |(_, why)| why);
            format!("It goes beyond what the examples share. In the inferred model, {why}.")
        }))
    }

    fn doubt_in_failure(&self, probe: Probe, found: &Counterexample) -> Result<Option<String>> {
        let oracle = self.exam.oracle;
        let problem = oracle.trial.problem;
        let has_validators = !oracle.validators()?.is_empty();
        let knows_sizes = has_validators || self.grounds.has_stated_sizes;
        let input = &found.case.input;
        let is_large = match found.verdict {
            // A limit that is inferred from small tests says nothing of large ones.
            Verdict::TLE if problem.limits.seconds.is_none() => !self.extent.covers(input)?,
            _ if knows_sizes => false,
            Verdict::TLE | Verdict::MLE | Verdict::OLE => !self.extent.covers(input)?,
            Verdict::RTE => Extent::of_all([input])?.number > DEEP.max(self.extent.number.saturating_mul(10)),
            _ => false,
        };
        if is_large {
            return Ok(Some(
                "It is larger than every stored test, and nothing says that the limits are meant for such sizes."
                    .into(),
            ));
        }
        if let Some(why) = self.broken_promise(found)? {
            return Ok(Some(why));
        }
        if has_validators {
            return Ok(self
                .scrutiny
                .objection(probe.warmth, &found.case)?
                .map(|what| format!("On it, the reference {what}.")));
        }
        if self.grounds.misses_stated_bounds
            && self.scrutiny.examples.iter().all(|case| case.digest != found.case.digest)
        {
            return Ok(Some("It may break the statement's bounds, which could not be paired with the values.".into()));
        }
        if !knows_sizes && refuses_its_input(found) && Extent::of_all([input])?.number > self.extent.number {
            return Ok(Some(
                "The program refuses it, and its numbers are larger than those of every stored test.".into(),
            ));
        }
        if found.verdict != Verdict::WA || !oracle.can_answer() {
            return Ok(None);
        }
        let needs_64_bits = |answers: Vec<&Data>| Result::<_>::Ok(Extent::of_all(answers)?.number > i32::MAX as u128);
        let has_fixed_integers = probe.program.toolchain().language.family() != "python3";
        if has_fixed_integers
            && !knows_sizes
            && needs_64_bits(vec![&found.case.answer])?
            && Extent::of_all([input])?.number <= i32::MAX as u128
            && !needs_64_bits(self.scrutiny.examples.iter().map(|case| &case.answer).collect())?
        {
            return Ok(Some("Its answer needs more than 32 bits, and that of no stored test does.".into()));
        }
        if differ_by_rounding(&found.case.answer.read(BYTES_READ)?, &found.output) {
            return Ok(Some(
                "The outputs differ only by rounding. A `tolerance` in assize.toml would settle that.".into(),
            ));
        }
        Ok((!self.scrutiny.answers_alike_again(&found.case)?)
            .then(|| "The reference answers it differently each time.".into()))
    }
}

#[test]
fn only_the_last_digit_of_a_fraction_is_rounding() {
    for (expected, got, is_rounding) in [
        ("mean: 2.35\n", "mean: 2.36\n", true),
        ("68.300003 1.000000", "68.300000 1.000000", true),
        ("0.30000000000000004", "0.3", true),
        ("-0.00", "0.00", true),
        ("2.35", "2.37", false),
        ("2.50", "2.5", false),
        ("2.5", "2.3", false),
        ("2.35", "-2.35", false),
        ("3", "4", false),
        ("2.35 a", "2.36 b", false),
        ("2.35\n", "2.35", false),
    ] {
        assert_eq!(differ_by_rounding(expected.as_bytes(), got.as_bytes()), is_rounding, "{expected} {got}");
    }
}
