//! Has the reference supply what a problem leaves to it: the answers to its calls, the list of its suite's tests, the
//! tests that a package only describes, or its answers without their prompts.

mod calls;
mod sql;
mod suite;
mod tests_to_make;

use super::{Kind, Note, Problem, Sample, Severity, config};
use crate::{Build, Digest, Error, Judge, Options, Program, Result, Source, Trial, Verdict};
use serde::{Serialize, de::DeserializeOwned};

const MEMOS: &str = "completions";
/// The reference is trusted to end, so it is stopped only when something is plainly wrong.
pub(super) const REFERENCE_SECONDS: f64 = 120.0;

/// A fault, with the file that it is in.
struct Fault(String, String);
type Checked<T = ()> = Result<Result<T, Fault>>;

impl Problem {
    /// Makes a problem from [`Self::load`] ready to judge by. A reference that fails here is the problem's fault.
    pub fn complete(mut self, judge: &Judge) -> Result<Self> {
        self.complete_with_notes(judge)?;
        self.refuse_if_unsound()
    }

    /// For a problem from [`Self::inspect`]: any fault goes to [`Self::notes`].
    pub fn complete_with_notes(&mut self, judge: &Judge) -> Result<()> {
        if self.is_complete || self.notes.iter().any(|note| note.severity == Severity::Fatal) {
            return Ok(());
        }
        self.is_complete = true;
        let checked = match self.kind {
            Kind::Function => self.answer_calls(judge),
            Kind::Suite => self.list_tests(judge),
            Kind::Batch if self.is_sql() => self.answer_queries(judge),
            Kind::Batch | Kind::Interactive | Kind::Answers => match self.make_tests(judge) {
                Ok(Ok(())) if self.leniency.prompts => self.sift_answers(judge),
                made => made,
            },
        };
        let fault = match checked {
            Ok(checked) => checked.err(),
            Err(Error::Problem(why)) => Some(Fault(config::FILE.into(), why)),
            Err(other) => {
                self.is_complete = false;
                return Err(other);
            }
        };
        self.notes.extend(fault.map(|Fault(file, why)| Note::new(Severity::Fatal, file, why)));
        Ok(())
    }

    /// The named one, or else the first accepted solution whose language is installed.
    pub(super) fn own_reference(&self, trial: &Trial) -> Result<Option<(String, Source)>> {
        let mut first_refusal = None;
        for example in &self.references {
            let source = self.example_source(example)?;
            match trial.admit(&source) {
                Ok(_) => return Ok(Some((example.name.clone(), source))),
                Err(Error::Unavailable(why)) => _ = first_refusal.get_or_insert(why),
                Err(Error::Input(why)) => return Err(Error::Problem(format!("the reference cannot be used: {why}"))),
                Err(other) => return Err(other),
            }
        }
        first_refusal.map_or(Ok(None), |why| {
            Err(Error::Unavailable(format!("the reference of {} does not run here: {why}", self.name)))
        })
    }

    /// An answer that the reference has printed holds the reference's own prompts.
    fn sift_answers(&mut self, judge: &Judge) -> Checked {
        let trial = Trial::prepare(judge, self, None)?;
        let Some((name, reference)) = self.own_reference(&trial)? else { return Ok(Ok(())) };
        let sift = || trial.answers_without_prompts(&built(&trial, &name, &reference)?, REFERENCE_SECONDS).map(Ok);
        let answers: Vec<Option<String>> = remembered(&trial, &reference, "prompts", sift)?.unwrap_or_default();
        drop(trial);
        let mut sifted = Vec::new();
        for (case, answer) in self.cases.iter_mut().zip(answers) {
            if let Some(answer) = answer {
                *case = case.with_data(case.input.clone(), answer.into_bytes().into());
                sifted.push(case.name.clone());
            }
        }
        if sifted.is_empty() {
            return Ok(Ok(()));
        }
        Ok(match self.first_failed_by(judge, &reference)?.filter(|case| sifted.contains(case)) {
            Some(case) => Err(Fault(
                config::FILE.into(),
                format!(
                    "the prompts of {name} cannot be told from its answers on {case}; take them out of the answer files"
                ),
            )),
            None => Ok(()),
        })
    }

    /// The first case that the reference fails, where it is judged as a student's program is.
    fn first_failed_by(&self, judge: &Judge, reference: &Source) -> Result<Option<String>> {
        let trial = Trial::prepare(judge, self, None)?;
        let find = || {
            let cases = trial.judge(reference, &Options::new(REFERENCE_SECONDS))?.cases;
            match cases.into_iter().find(|case| case.verdict != Verdict::AC) {
                // This may pass, and so is not remembered.
                Some(case) if case.verdict == Verdict::JE => {
                    Err(Error::Unavailable(format!("the reference of {} could not be run on {}", self.name, case.name)))
                }
                failed => Ok(Ok(failed.map(|case| case.name))),
            }
        };
        Ok(remembered(&trial, reference, "failed", find)?.unwrap_or_default())
    }

    pub(super) fn show_public_cases(&mut self) {
        self.samples = self.cases.iter().filter(|case| case.public).map(Sample::of).collect();
    }
}

/// Found once for each version of the problem and of the reference's toolchain.
fn remembered<T: Serialize + DeserializeOwned>(
    trial: &Trial,
    reference: &Source,
    what: &str,
    find: impl FnOnce() -> Checked<T>,
) -> Checked<T> {
    let key = Digest::of(&(what, trial.problem.digest, trial.conditions(reference, trial.admit(reference)?)?));
    let memos = trial.judge.memos(MEMOS);
    match memos.recall(key) {
        Some(found) => Ok(Ok(found)),
        None => Ok(find()?.inspect(|found| memos.remember(key, found))),
    }
}

pub(super) fn built(trial: &Trial, name: &str, reference: &Source) -> Result<Program> {
    match trial.build(reference)?.1 {
        Build::Ready(program) => Ok(*program),
        Build::Failed(message) => Err(Error::Problem(format!("the reference {name} does not build:\n{message}"))),
    }
}
