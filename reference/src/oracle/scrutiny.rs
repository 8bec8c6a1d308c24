//! The reference's evidence against an input that no model or validator has vouched for.

use super::{Lazy, Oracle};
use crate::infer::Statement;
use assize_judge::{Build, Conduct, Data, Error, Kind, Program, Result, TestCase, Verdict, Warmth, text};
use regex::Regex;
use std::sync::LazyLock;

/// A reference that needs longer for a made-up input was not written for it.
const REFERENCE_SECONDS: f64 = 1.0;
const SANITIZED_SLOWER_BY: f64 = 5.0;
/// An answer may be this long, or a hundred times as long as the examples' are.
const ANSWER_BYTES: u64 = 64 << 10;
/// The reference's usual conduct is learnt from so many examples.
const EXAMPLES_WATCHED: usize = 6;
const FEW_VALUES: usize = 2;
const EXAMPLE_BYTES: usize = 4 << 10;

pub(crate) struct Scrutiny<'a> {
    pub oracle: &'a Oracle<'a>,
    /// The case whose arguments new inputs get.
    pub like: TestCase,
    /// The stored cases that may be learnt from, the smallest first.
    pub examples: Vec<&'a TestCase>,
    pub statement: Statement,
    written_statement: String,
    keeps_secrets: bool,
    /// The start of each example's answer, in lower case.
    answers: Vec<String>,
    /// The watched build, and what it does on some example.
    watched: Lazy<Option<(Program, Conduct)>>,
}

impl<'a> Scrutiny<'a> {
    pub fn new(
        oracle: &'a Oracle<'a>,
        like: TestCase,
        examples: Vec<&'a TestCase>,
        keeps_secrets: bool,
    ) -> Result<Self> {
        // A statement that cannot be read is only one clue less.
        let written_statement = oracle.trial.problem.read_statement().ok().flatten().unwrap_or_default().1;
        let answer = |case: &&TestCase| Ok(text::decode(&case.answer.read(EXAMPLE_BYTES)?).to_lowercase());
        let answers = examples.iter().take(100).map(answer).collect::<Result<_>>()?;
        let statement = Statement::read(&written_statement);
        Ok(Self { oracle, keeps_secrets, like, examples, statement, written_statement, answers, watched: Lazy::new() })
    }

    pub fn statement_text(&self) -> &str {
        &self.written_statement
    }

    /// Whether an input must not be shown, since a secret test has the same words.
    pub fn is_secret(&self, input: &Data) -> Result<bool> {
        let words = |data: &Data| {
            Result::<_>::Ok(text::decode(&data.read(usize::MAX)?).split_whitespace().collect::<Vec<_>>().join(" "))
        };
        let is_like = |case: &&TestCase| self.keeps_secrets && case.input.length() <= 2 * input.length() + 100;
        let mut is_secret = false;
        for case in self.oracle.trial.problem.cases.iter().filter(is_like) {
            match words(&case.input)? == words(input)? {
                true if case.public => return Ok(false),
                is_same => is_secret |= is_same,
            }
        }
        Ok(is_secret)
    }

    /// A new input as an unanswered case.
    pub fn case_of(&self, input: Data) -> Result<TestCase> {
        Ok(self.like.with_data(self.oracle.as_stored(input)?, Data::default()))
    }

    /// How long the reference may take on a made-up input.
    pub fn seconds(&self) -> f64 {
        self.oracle
            .trial
            .problem
            .limits
            .seconds
            .map_or(REFERENCE_SECONDS, |limit| limit.max(REFERENCE_SECONDS).min(2.0 * limit))
    }

    /// Keeps the problem's own programs warm, and these.
    pub fn keep_warm<T>(
        &self,
        others: &[&Program],
        with_watched: bool,
        work: impl FnOnce(Warmth) -> Result<T>,
    ) -> Result<T> {
        let Oracle { trial, .. } = self.oracle;
        let validators = self.oracle.validators()?;
        let mut programs: Vec<&Program> = validators.programs().chain(others.iter().copied()).collect();
        programs.extend(self.oracle.has_reference().then(|| self.oracle.reference()).transpose()?);
        if with_watched && validators.is_empty() {
            programs.extend(self.watched()?.map(|(program, _)| program));
        }
        trial.judge.keep_warm(&programs, &trial.problem.limits, work)
    }

    fn watched(&self) -> Result<Option<&(Program, Conduct)>> {
        let trial = self.oracle.trial;
        let build = || {
            // A reference may trip a sanitizer even on the examples, and be right all the same.
            for with_sanitizers in [true, false].into_iter().filter(|_| self.oracle.has_reference()) {
                let Some(program) = trial.build_watched(&self.oracle.chosen()?.1, with_sanitizers)? else { continue };
                let examples = &self.examples[..self.examples.len().min(EXAMPLES_WATCHED)];
                let seconds = self.oracle.reference_seconds();
                let seen =
                    trial.judge.for_each(examples, |case| trial.watch(Warmth::default(), &program, case, seconds))?;
                if !seen.iter().any(|conduct| conduct.has_failed) {
                    let leaves_input_unread = seen.iter().any(|conduct| conduct.leaves_input_unread);
                    let reaches_the_end = seen.iter().any(|conduct| conduct.reaches_the_end);
                    return Ok(Some((program, Conduct { has_failed: false, leaves_input_unread, reaches_the_end })));
                }
            }
            Ok(None)
        };
        Ok(self.watched.get(build)?.as_ref())
    }

    pub fn reads_to_the_end(&self) -> Result<bool> {
        Ok(self.watched()?.is_some_and(|(_, usual)| usual.reaches_the_end))
    }

    /// Refuses a reference that answers an example in two ways, unless a validator judges the answers.
    pub fn require_repeatable(&self) -> Result<()> {
        let Oracle { trial, .. } = self.oracle;
        if !self.oracle.can_answer() {
            return Ok(());
        }
        let (example, source) = self.oracle.chosen()?;
        let Build::Ready(reference) = trial.build(source)?.1 else { return Ok(()) };
        let reference = reference.with_random_addresses();
        let seconds = self.oracle.reference_seconds();
        for case in self.examples.iter().take(2) {
            let Ok(answer) = trial.output_of(&reference, case, seconds, &|| false)? else { continue };
            let answered = case.with_data(case.input.clone(), answer.into());
            if trial.run_case(&reference, &answered, seconds, &|| false)?.verdict == Verdict::WA {
                return Err(Error::Input(format!(
                    "no input can be made for {}: the reference {} answers {} differently each time; take chance, the clock and unset variables out of it",
                    trial.problem.name, example.name, case.name
                )));
            }
        }
        Ok(())
    }

    pub fn answers_alike_again(&self, answered: &TestCase) -> Result<bool> {
        let seconds = self.oracle.reference_seconds();
        Ok(self.oracle.trial.run_case(self.oracle.reference()?, answered, seconds, &|| false)?.verdict != Verdict::WA)
    }

    /// The reference's answer, unless it has an objection.
    pub fn sound_answer(&self, warmth: Warmth, case: &TestCase) -> Result<Option<Vec<u8>>> {
        let Ok(answer) = self.oracle.answer_within(warmth, case, self.seconds(), &|| false)? else { return Ok(None) };
        let answered = case.with_data(case.input.clone(), answer);
        Ok(self.objection(warmth, &answered)?.is_none().then(|| answered.answer.read(usize::MAX)).transpose()?)
    }

    /// What the reference does on an answered case that it does on no example. It completes "The reference …".
    pub fn objection(&self, warmth: Warmth, case: &TestCase) -> Result<Option<&'static str>> {
        let has_validators = !self.oracle.validators()?.is_empty();
        if let Some(oddity) = self.oddity_of(case)?.filter(|_| !has_validators) {
            return Ok(Some(oddity));
        }
        let Some((watched, usual)) = self.watched()? else { return Ok(None) };
        let seconds =
            SANITIZED_SLOWER_BY * if has_validators { self.oracle.reference_seconds() / 10.0 } else { self.seconds() };
        let conduct = self.oracle.trial.watch(warmth, watched, case, seconds)?;
        Ok(match conduct {
            Conduct { has_failed: true, .. } => {
                Some("does something undefined, such as overflowing or leaving an array")
            }
            _ if has_validators => None,
            _ if conduct.leaves_input_unread && !usual.leaves_input_unread => Some("leaves a part of it unread"),
            _ if conduct.reaches_the_end && !usual.reaches_the_end => Some("reads past its end"),
            _ => None,
        })
    }

    fn oddity_of(&self, case: &TestCase) -> Result<Option<&'static str>> {
        static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(
                r"\b(error|bad input|invalid|illegal|usage|must be|out of range|nan|inf|infinity|undefined)\b|[0-9]j\b",
            )
            .expect("a valid pattern")
        });
        if !self.oracle.can_answer() {
            return Ok(None);
        }
        let longest = self.examples.iter().map(|example| example.answer.length()).max().unwrap_or(0);
        let answer = text::decode(&case.answer.read(EXAMPLE_BYTES)?).to_lowercase();
        let input = text::decode(&case.input.read(EXAMPLE_BYTES)?).to_lowercase();
        let is_meant = |word: &str| {
            self.statement.mentions(word) || input.contains(word) || self.answers.iter().any(|it| it.contains(word))
        };
        let is_blank = |answer: &String| match self.oracle.trial.problem.kind {
            Kind::Function => answer.trim() == "none",
            // Of a list, there may rightly be nothing to say.
            _ => answer.is_empty() && input.split_whitespace().count() <= FEW_VALUES,
        };
        Ok(match () {
            () if case.answer.length() > ANSWER_BYTES.max(100 * longest) => {
                Some("prints far more than for the examples")
            }
            () if COMPLAINT.find_iter(&answer).any(|word| !is_meant(word.as_str())) => Some("answers with a complaint"),
            () if is_blank(&answer) && !self.answers.iter().any(is_blank) => Some("gives no answer"),
            () => None,
        })
    }
}
