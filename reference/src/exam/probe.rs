//! Tries one program on one input, and tells the program's failure from the input's and the problem's.

use crate::{
    Exam, culprit,
    oracle::{Scrutiny, is_soon_valid, is_valid},
};
use assize_judge::{Data, Error, Failure, Program, Result, TestCase, Verdict, Warmth};

/// The reference is at fault only where it is well over the time limit.
const REFERENCE_ALLOWANCE: f64 = 2.0;

/// A valid input that the reference answers and the program fails on.
#[derive(Clone, Debug)]
pub struct Counterexample {
    pub verdict: Verdict,
    /// With the reference's answer.
    pub case: TestCase,
    /// The start of what the program printed.
    pub output: Vec<u8>,
    pub failure: Failure,
    /// An interactor has judged it, so there is no answer.
    pub is_of_dialogue: bool,
}

/// A valid input on which the problem itself fails.
#[derive(Clone, Debug)]
pub struct Fault {
    pub input: String,
    pub why: String,
}

impl Fault {
    pub(crate) fn on(input: &Data, why: String) -> Result<Self> {
        Ok(Self { input: input.head(Failure::INPUT_BYTES)?, why })
    }
}

pub(crate) enum Sighting {
    Invalid,
    /// With the answer.
    Passed(Data),
    Fault(Fault),
    Failed(Box<Counterexample>),
    OutOfTime,
}

/// Whether a failure is of a kind that is being looked for.
pub(crate) type Matters<'m> = &'m (dyn Fn(&Counterexample) -> Result<bool> + Sync);

#[derive(Clone, Copy)]
pub(crate) struct Probe<'p, 'a> {
    pub exam: &'p Exam<'a>,
    pub program: &'p Program,
    pub seconds: f64,
    /// Without it, every failure does.
    pub matters: Option<Matters<'p>>,
    pub warmth: Warmth<'p>,
    /// Where neither a model nor a validator vouches for the inputs, so that the reference has the last word.
    pub scrutiny: Option<&'p Scrutiny<'a>>,
}

impl Probe<'_, '_> {
    /// `like` lends its arguments. Unless the input is `doubtful`, the validators see it only if something fails.
    pub fn look(&self, like: &TestCase, input: Data, doubtful: bool, cancelled: &dyn Fn() -> bool) -> Result<Sighting> {
        let case = like.with_data(self.exam.oracle.as_stored(input)?, Data::default());
        let sighting = match !doubtful || is_soon_valid(self.exam.oracle, self.warmth, &case, cancelled)? {
            true => self.compare(&case, cancelled),
            false => Ok(Sighting::Invalid),
        };
        match sighting {
            Ok(Sighting::Fault(_) | Sighting::Failed(_))
                if !doubtful && !is_valid(self.exam.oracle, self.warmth, &case, &|| false)? =>
            {
                Ok(Sighting::Invalid)
            }
            Ok(Sighting::Fault(_)) if self.scrutiny.is_some() => Ok(Sighting::Invalid),
            Ok(Sighting::Failed(found)) if self.is_objected_to(&found.case)? => Ok(Sighting::Invalid),
            Ok(Sighting::Failed(found)) if !self.matters.map_or(Ok(true), |matters| matters(&found))? => {
                Ok(Sighting::Invalid)
            }
            Ok(Sighting::Invalid) if cancelled() => Ok(Sighting::OutOfTime),
            Err(error) if error.is_cancellation() => Ok(Sighting::OutOfTime),
            other => other,
        }
    }

    fn is_objected_to(&self, case: &TestCase) -> Result<bool> {
        self.scrutiny.map_or(Ok(false), |scrutiny| Ok(scrutiny.objection(self.warmth, case)?.is_some()))
    }

    /// Whether the validators and the reference, asked again, stand by a find.
    pub fn confirms(&self, found: &Counterexample) -> Result<bool> {
        let oracle = self.exam.oracle;
        let unanswered = found.case.with_data(found.case.input.clone(), Data::default());
        let Ok(answer) = self.answer(&unanswered, &|| false)? else { return Ok(false) };
        let is_same = answer.digest() == found.case.answer.digest()
            || oracle.trial.check_output(&found.case, &answer)?.verdict == Verdict::AC;
        Ok(is_same && is_valid(oracle, self.warmth, &unanswered, &|| false)?)
    }

    /// The inner error completes "The reference …".
    pub fn answer(&self, case: &TestCase, cancelled: &dyn Fn() -> bool) -> Result<Result<Data, String>> {
        let seconds = self.scrutiny.map_or(self.seconds * REFERENCE_ALLOWANCE, Scrutiny::seconds);
        let is_stored = |stored: &&TestCase| stored.input.digest() == case.input.digest() && stored.args == case.args;
        // An interactor may read the answer file of a stored test.
        let stored =
            self.exam.oracle.trial.problem.cases.iter().filter(|_| !self.exam.oracle.can_answer()).find(is_stored);
        match self.exam.look_up(&case.input)?.map(|(_, answer)| answer).or(stored.map(|it| it.answer.clone())) {
            Some(answer) => Ok(Ok(answer)),
            None => self.exam.oracle.answer_within(self.warmth, case, seconds, cancelled),
        }
    }

    /// A time-out on one query alone, if that is what the one that was found comes down to.
    pub fn hanging_query(&self, found: &Counterexample) -> Result<Option<Counterexample>> {
        let oracle = self.exam.oracle;
        let Some(model) = oracle.format()?.filter(|_| oracle.can_answer()) else { return Ok(None) };
        let suspect = culprit::suspect(oracle.trial, self.program, model, &found.case, self.seconds)?;
        let Some(query) = suspect else { return Ok(None) };
        Ok(match self.look(&found.case, model.input_of(&[query]), false, &|| false)? {
            Sighting::Failed(alone) if alone.verdict == Verdict::TLE => Some(*alone),
            _ => None,
        })
    }

    fn compare(&self, case: &TestCase, cancelled: &dyn Fn() -> bool) -> Result<Sighting> {
        let oracle = self.exam.oracle;
        let trial = self.exam.oracle.trial;
        let fault = |why: String| Fault::on(&case.input, why).map(Sighting::Fault);
        let reference = || Result::<_, Error>::Ok(&oracle.chosen()?.0.name);
        let answer = match self.answer(case, cancelled)? {
            Ok(answer) => answer,
            // Bounds cannot say every rule of a function's arguments, so its reference has the last word.
            Err(_) if trial.problem.function.is_some() || self.scrutiny.is_some() => return Ok(Sighting::Invalid),
            // A warm run does not say how it failed.
            Err(_) if let Err(why) = (Probe { warmth: Warmth::default(), ..*self }).answer(case, cancelled)? => {
                return fault(format!("The reference {} {why}", reference()?));
            }
            Err(_) => return Ok(Sighting::Invalid),
        };
        let case = case.with_data(case.input.clone(), answer);
        if trial.plainly_passes(self.warmth, self.program, &case, self.seconds, cancelled)? {
            return Ok(Sighting::Passed(case.answer));
        }
        let outcome = trial.run_case(self.program, &case, self.seconds, cancelled)?;
        let outcome = trial.held_to_answer(&case, outcome)?;
        let failure = outcome.failure.unwrap_or_default();
        match outcome.verdict {
            Verdict::AC => Ok(Sighting::Passed(case.answer)),
            Verdict::JE => fault(failure.message.unwrap_or_default()),
            Verdict::TLE if let Some(why) = trial.doubt_in_time_limit().filter(|_| oracle.is_checked) => fault(why),
            _ if trial.problem.has_output_validator()
                && oracle.can_answer()
                && trial.check_output(&case, &case.answer)?.verdict != Verdict::AC =>
            {
                fault(format!("The output validator does not accept the answer of the reference {}", reference()?))
            }
            verdict => {
                let failure = Failure { case: None, ..Failure::on_case(&case, trial.problem.kind, failure)? };
                Ok(Sighting::Failed(
                    Counterexample {
                        verdict,
                        case,
                        output: outcome.output,
                        failure,
                        is_of_dialogue: !oracle.can_answer(),
                    }
                    .into(),
                ))
            }
        }
    }
}
