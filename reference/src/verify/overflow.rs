//! Whether the reference overflows a number or an array, on a stored case or on a drawn one.

use super::Check;
use assize_judge::{Build, Result, Severity, TestCase, text};
use std::collections::HashSet;

/// A function problem may draw thousands of calls. The edges come first, and the largest inputs last.
const DRAWN_AT_EACH_END: usize = 100;
/// Once so many runs have shown nothing, the others would only take long.
const MOST_UNFINISHED: usize = 2;
const INPUT_BYTES: usize = 200;

impl Check<'_> {
    pub(super) fn check_overflow(&self, drawn: &[TestCase], seconds: f64) -> Result<()> {
        let Some((example, source)) = self.oracle.and_then(|oracle| oracle.chosen().ok()) else { return Ok(()) };
        let Some(_) = self.reference()? else { return Ok(()) };
        let skip = |what: String| {
            self.update(|report| {
                report.skipped.push(format!("{}: the search for overflows{what}", example.path.display()))
            })
        };
        let checked = match self.trial.build_checked(source)? {
            Some(Build::Ready(program)) => program,
            Some(Build::Failed(why)) => {
                skip(format!(", since it does not build with the sanitizers:\n{}", text::head(why.as_bytes(), 300)));
                return Ok(());
            }
            None => return Ok(()),
        };
        let mut seen = HashSet::new();
        let last = drawn.len().saturating_sub(DRAWN_AT_EACH_END);
        let all = self.problem.cases.iter().chain(drawn.iter().take(DRAWN_AT_EACH_END)).chain(&drawn[last..]);
        let cases: Vec<&TestCase> = all.filter(|case| seen.insert(case.digest)).collect();
        let run = |index: usize, cancelled: &dyn Fn() -> bool| {
            self.trial.overflow_on((source, &checked), cases[index], seconds, cancelled)
        };
        self.trial.judge.in_order(cases.len(), run, |next| {
            let mut unfinished = 0;
            for (index, case) in cases.iter().enumerate() {
                match next(index)? {
                    Ok(None) => {}
                    Ok(Some(finding)) => return self.report_overflow(&example.path, case, &finding),
                    Err(how) => {
                        unfinished += 1;
                        let others = if unfinished == MOST_UNFINISHED { " and those after it" } else { "" };
                        skip(format!(" on {}{others}, since with the sanitizers it {how}", case.name));
                    }
                }
                if unfinished == MOST_UNFINISHED {
                    break;
                }
            }
            Ok(())
        })
    }

    fn report_overflow(&self, path: &std::path::Path, case: &TestCase, finding: &str) -> Result<()> {
        let mut text = format!("the reference cannot be trusted on {}. {finding}", case.name);
        if self.problem.cases.iter().all(|stored| stored.name != case.name) {
            text += &format!("\ninput:\n{}", case.input.head(INPUT_BYTES)?.trim_end());
        }
        self.note(Severity::Warning, path, text);
        Ok(())
    }
}
