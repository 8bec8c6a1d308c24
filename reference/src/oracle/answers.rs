//! Gives a new input the ending of the stored ones, and finds its answer.

use super::Oracle;
use assize_judge::{Data, Format, Kind, Result, TestCase, Verdict, Warmth};

/// Endings are learnt from so many tests of at most this length.
const TESTS_READ: usize = 50;
const MOST_BYTES: u64 = 1 << 20;

impl Oracle<'_> {
    /// The white space that every stored input ends in, unless that is one line break.
    fn ending(&self) -> Result<&Option<Vec<u8>>> {
        self.ending.get(|| {
            let problem = self.trial.problem;
            let mut shared: Option<Vec<u8>> = None;
            for case in problem.cases.iter().filter(|case| case.input.length() > 0).take(TESTS_READ) {
                if case.input.length() > MOST_BYTES || problem.kind != Kind::Batch {
                    return Ok(None);
                }
                let text = case.input.read(usize::MAX)?;
                let own = &text[text.trim_ascii_end().len()..];
                if own == b"\n" || shared.get_or_insert(own.into()) != own {
                    return Ok(None);
                }
            }
            Ok(shared)
        })
    }

    /// A program that passes the stored tests may count on how they end.
    pub(crate) fn as_stored(&self, input: Data) -> Result<Data> {
        let Some(ending) = self.ending()? else { return Ok(input) };
        let text = input.read(usize::MAX)?;
        Ok(match text.strip_suffix(b"\n") {
            // An empty last line would vanish without its break.
            Some(body) if body.last().is_some_and(|last| !last.is_ascii_whitespace()) => [body, ending].concat().into(),
            _ => input,
        })
    }

    pub(crate) fn has_reference(&self) -> bool {
        !self.trial.problem.references.is_empty()
    }

    /// Whether new cases can be judged: by the reference's answers, or by an interactor, which needs none.
    pub fn can_judge_new_cases(&self) -> Result<bool> {
        let problem = self.trial.problem;
        if problem.kind != Kind::Interactive {
            return Ok(self.can_answer());
        }
        self.needs_no_answers
            .get(|| {
                for case in problem.cases.iter().take(TESTS_READ) {
                    // Packages often hold answer files that their interactor never opens.
                    if !case.answer.read(100)?.trim_ascii().is_empty() {
                        let unanswered = case.with_data(case.input.clone(), Data::default());
                        return Ok(self.has_reference()
                            && self
                                .answer_within(Warmth::default(), &unanswered, self.reference_seconds(), &|| false)?
                                .is_ok());
                    }
                }
                Ok(true)
            })
            .copied()
    }

    /// A case with the reference's answer and the arguments of `like`. The inner error says why it cannot be a test.
    pub fn new_test(&self, like: Option<&TestCase>, input: Data) -> Result<Result<TestCase, String>> {
        let case = like.map_or_else(|| self.unanswered(&input), |like| like.with_data(input.clone(), Data::default()));
        if !self.can_judge_new_cases()? {
            return Ok(Err("the problem has no reference that could answer it".into()));
        }
        let by_model =
            self.format()?.map(|model| Result::<_>::Ok(model.parse(&input.read(usize::MAX)?).err())).transpose()?;
        let by_signature = self.trial.problem.function.as_ref().and_then(|task| task.call(&input).err());
        if let Some(why) = by_model.flatten().or(by_signature.map(|why| why.to_string())).or(self.refusal(&case)?) {
            return Ok(Err(why));
        }
        let case = match self.answer_within(Warmth::default(), &case, self.reference_seconds(), &|| false)? {
            Ok(answer) => case.with_data(input, answer),
            Err(why) => return Ok(Err(format!("the reference {why}"))),
        };
        Ok(self.dispute(std::slice::from_ref(&case))?.map_or(Ok(case), |dispute| Err(dispute.why)))
    }

    /// The inner error says why there is none, and completes "The reference …".
    pub(crate) fn answer_within(
        &self,
        warmth: Warmth,
        case: &TestCase,
        seconds: f64,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Result<Data, String>> {
        let trial = self.trial;
        if trial.problem.kind == Kind::Interactive {
            // The interactor judges alone, but an input on which it rejects the reference can blame nobody.
            let Some(reference) = self.has_reference().then(|| self.reference()).transpose()? else {
                return Ok(Ok(Data::default()));
            };
            // Polygon's checker compares what the interactor writes with what it wrote for the reference.
            let answer = match trial.problem.format {
                Format::Polygon => match trial.log_of(reference, case, seconds)? {
                    Ok(log) => log.into(),
                    Err(why) => return Ok(Err(why)),
                },
                _ => Data::default(),
            };
            let answered = case.with_data(case.input.clone(), answer);
            let verdict = trial.run_case(reference, &answered, seconds, cancelled)?.verdict;
            return Ok(if verdict == Verdict::AC { Ok(answered.answer) } else { Err(format!("gets {verdict}")) });
        }
        let ended;
        let case = match self.wants_last_line_break(case)? {
            true => {
                ended = case.with_data(case.input.with_last_line_break()?, Data::default());
                &ended
            }
            false => case,
        };
        Ok(trial.quick_output_of(warmth, self.reference()?, case, seconds, cancelled)?.map(Data::from))
    }

    /// Stored tests are forgiven a missing last line break, so the reference may count on one. It gets one unless that
    /// changes its answer to a stored test.
    fn wants_last_line_break(&self, case: &TestCase) -> Result<bool> {
        let trial = self.trial;
        if !trial.problem.forgives_last_line_break()
            || self.ending()?.is_none()
            || !case.input.lacks_last_line_break()?
        {
            return Ok(false);
        }
        let passes_with_it = || {
            for case in trial.problem.cases.iter().take(TESTS_READ) {
                let ended = case.with_data(case.input.with_last_line_break()?, case.answer.clone());
                if trial.run_case(self.reference()?, &ended, self.reference_seconds(), &|| false)?.verdict
                    != Verdict::AC
                {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        self.takes_last_line_break.get(passes_with_it).copied()
    }
}
