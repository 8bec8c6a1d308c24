//! Whether the inputs are valid, and whether the validators refuse what they should.

use super::Check;
use assize_judge::{Data, InputCheck, InputValidators, Outcome, Result, Severity, TestCase, Verdict};

/// Junk must be refused on at least one of this many cases.
const CASES_FOR_JUNK: usize = 8;

impl Check<'_> {
    pub(super) fn check_inputs(&self) -> Result<()> {
        let validators = self.trial.input_validators()?;
        self.update(|report| report.skipped.extend(validators.skipped.iter().cloned()));
        if !validators.skipped.is_empty() {
            // A package often has the same rules in two languages.
            let severity = if validators.is_empty() { Severity::Error } else { Severity::Warning };
            let place = self.problem.place_for("input_validators");
            self.note(severity, place, "one does not run here, so the inputs are not proved valid");
        }
        validators.broken.iter().for_each(|why| self.note(Severity::Error, "", why));
        let stored = self.problem.cases.iter().map(|case| (case, true));
        let trying = self.problem.validation_cases.iter().filter_map(|it| Some((&it.case, it.input_is_valid?)));
        let cases: Vec<_> = stored.chain(trying).collect();
        let check = |index: usize, _: &dyn Fn() -> bool| self.check_input(&validators, cases[index].0, cases[index].1);
        self.trial.judge.in_order(cases.len(), check, |next| {
            // A validator that hangs would do so on every case.
            (0..cases.len()).map(next).find(|decided| !matches!(decided, Ok(true))).transpose().map(drop)
        })
    }

    /// False if a validator broke a limit.
    fn check_input(&self, validators: &InputValidators, case: &TestCase, valid: bool) -> Result<bool> {
        let fault = |text: String| self.note(Severity::Error, self.problem.input_file(case), text);
        let by_model = match self.model() {
            Some(model) => model.parse(&case.input.read(usize::MAX)?).err(),
            None => None,
        };
        match (validators.check(case)?, valid) {
            (InputCheck::Undecided(why), _) => {
                fault(why);
                return Ok(false);
            }
            (InputCheck::Invalid(why), true) => fault(format!("this input is invalid: {why}")),
            (InputCheck::Valid, false)
                if validators.skipped.is_empty() && (!validators.is_empty() || by_model.is_none()) =>
            {
                fault("this input is meant to be invalid, but no input validator refuses it".into());
            }
            _ => {}
        }
        if let Some(why) = by_model.filter(|_| valid) {
            fault(format!("this input does not fit the model in assize.toml: {why}"));
        }
        Ok(true)
    }

    pub(super) fn check_outputs(&self) -> Result<()> {
        let cause = |outcome: &Outcome| {
            outcome
                .failure
                .iter()
                .flat_map(|failure| &failure.message)
                .chain(&outcome.judge_message)
                .cloned()
                .collect::<Vec<_>>()
                .join("\n")
        };
        for entry in &self.problem.validation_cases {
            let Some((output, valid)) = &entry.output else { continue };
            let outcome = self.trial.check_output(&entry.case, output)?;
            let wanted = if *valid { Verdict::AC } else { Verdict::WA };
            if outcome.verdict != wanted {
                let text = format!("this output should get {wanted}, but got {}\n{}", outcome.verdict, cause(&outcome));
                self.note(Severity::Error, self.problem.output_file(entry), text.trim_end());
            }
        }

        let place = if self.problem.format.conventions().declares_validators {
            "output_validators"
        } else {
            "output_validator"
        };
        let place = self.problem.place_for(if self.problem.has_output_validator() { place } else { "data" });
        let judged = self.problem.cases.iter().filter(|case| self.problem.suite.is_none() && !case.ignores_output);
        let cases: Vec<&TestCase> = judged.step_by(self.problem.cases.len().div_ceil(CASES_FOR_JUNK).max(1)).collect();
        let junk = [
            ("empty output", Vec::new()),
            ("junk words", b"lorem -ipsum 3.x dolor\n".repeat(20)),
            ("junk bytes", (0..=255).rev().collect()),
        ];
        for (name, bytes) in junk {
            let output = Data::from(bytes);
            let mut accepted = 0;
            for case in &cases {
                let outcome = self.trial.check_output(case, &output)?;
                match outcome.verdict {
                    Verdict::AC => accepted += 1,
                    Verdict::JE => {
                        self.note(
                            Severity::Error,
                            place,
                            format!("given {name} for {}: {}", case.name, cause(&outcome)),
                        );
                        return Ok(());
                    }
                    _ => break,
                }
            }
            // The first of several passes may take any message.
            if accepted > 0 && accepted == cases.len() && !self.problem.limits.is_multi_pass() {
                self.note(
                    Severity::Error,
                    place,
                    format!("{name} is accepted on all {accepted} cases that were tried"),
                );
            }
        }
        Ok(())
    }
}
