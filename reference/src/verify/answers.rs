//! Finds the answer files that every accepted solution contradicts.

use super::{Check, Report};
use assize_judge::{
    Build, Data, Example, InputCheck, Judgement, Limits, Note, Options, Program, Result, Severity, TestCase, Verdict,
    text,
};
use std::path::PathBuf;

const SHOWN_BYTES: usize = 60;

/// A stored case whose answer is wrong.
pub(super) struct Mend {
    /// Among the problem's cases.
    pub index: usize,
    /// With the solutions' answer.
    pub case: TestCase,
    pub note: Note,
}

/// A checker may call it its own failure when an output is better than the answer.
fn contradicts(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::WA | Verdict::JE)
}

/// Those that ran.
fn accepted(report: &Report) -> impl Iterator<Item = (&Example, Verdict)> {
    let ran = report.examples.iter().filter_map(|entry| Some((&entry.example, entry.judgement.as_ref()?.verdict)));
    ran.filter(|(example, verdict)| example.folder == "accepted" && *verdict != Verdict::CE)
}

impl Check<'_> {
    fn has_answer_files(&self) -> bool {
        self.problem.has_plain_answers() && self.problem.function.is_none()
    }

    /// The answer that the only accepted solution contradicts. Nothing tells which of the two is wrong.
    pub(super) fn disputed_answer(&self, example: &Example, judgement: &Judgement) -> Option<PathBuf> {
        let is_alone = example.folder == "accepted" && self.problem.references.len() == 1;
        let failure = judgement.failure.as_ref().filter(|failure| failure.file.is_none())?;
        let case = failure.test.as_ref().filter(|_| is_alone && judgement.verdict == Verdict::WA)?;
        self.has_answer_files().then(|| self.problem.answer_file(case))
    }

    /// Once every solution has been judged.
    pub(super) fn wrong_answers(&self) -> Result<Vec<Mend>> {
        let mut solutions = Vec::new();
        self.update(|report| solutions.extend(accepted(report).map(|(example, verdict)| (example.clone(), verdict))));
        if !self.has_answer_files()
            || solutions.len() < 2
            || solutions.iter().any(|(_, verdict)| *verdict == Verdict::AC)
        {
            return Ok(Vec::new());
        }
        let mut options = Options::new(self.problem.limits.seconds.unwrap_or(Limits::UNKNOWN_SECONDS));
        options.all_cases = true;
        let mut suspects: Vec<(usize, &TestCase)> = self.problem.cases.iter().enumerate().collect();
        let mut programs = Vec::new();
        for (example, _) in &solutions {
            let source = self.problem.example_source(example)?;
            let results = self.trial.judge(&source, &options)?.cases;
            suspects.retain(|(_, case)| results.iter().any(|it| it.name == case.name && contradicts(it.verdict)));
            match self.trial.build(&source)?.1 {
                Build::Ready(program) if !suspects.is_empty() => programs.push(*program),
                _ => return Ok(Vec::new()),
            }
        }
        let mends = self
            .trial
            .judge
            .for_each(&suspects, |&(index, case)| self.mend(index, case, &programs, options.seconds))?;
        Ok(mends.into_iter().flatten().collect())
    }

    /// `None` unless the solutions agree with one another.
    fn mend(&self, index: usize, stored: &TestCase, programs: &[Program], seconds: f64) -> Result<Option<Mend>> {
        // An invalid input has its own error, and no right answer.
        if matches!(self.trial.input_validators()?.check(stored)?, InputCheck::Invalid(_)) {
            return Ok(None);
        }
        let Ok(output) = self.trial.output_of(&programs[0], stored, seconds, &|| false)? else { return Ok(None) };
        let output = Data::from(output);
        let case = stored.with_data(stored.input.clone(), output.clone());
        for program in programs {
            if self.trial.verdict_on(program, &case, seconds)? != Verdict::AC {
                return Ok(None);
            }
        }
        let failure = self.trial.check_output(stored, &output)?.failure.unwrap_or_default();
        let short = |line: &str| text::head(line.trim_end().as_bytes(), SHOWN_BYTES);
        let difference = match (failure.line, &failure.expected, &failure.got) {
            (Some(line), Some(has), Some(got)) => {
                format!("line {line} is {:?}, and they print {:?}", short(has), short(got))
            }
            _ => {
                let [has, got] = [stored.answer.head(SHOWN_BYTES)?, output.head(SHOWN_BYTES)?];
                format!("it is {:?}, and they print {:?}", has.trim_end(), got.trim_end())
            }
        };
        let text = format!(
            "all {} accepted solutions disagree with this answer: {difference}; the rest of this report takes theirs",
            programs.len()
        );
        Ok(Some(Mend { index, case, note: Note::new(Severity::Error, self.problem.answer_file(stored), text) }))
    }
}
