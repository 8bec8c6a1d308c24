//! The reference answers the cases of an SQL problem.

use super::{Checked, Fault, REFERENCE_SECONDS, built, remembered};
use crate::{Judge, Problem, Program, Result, TestCase, Trial, problem::config, text};

/// Has SQLite read its tables backwards, and break ties another way, wherever a query leaves the order open.
const BACKWARDS: &str = "--backwards";

impl Problem {
    pub(super) fn answer_queries(&mut self, judge: &Judge) -> Checked {
        let trial = Trial::prepare(judge, self, None)?;
        let (name, reference) = self.own_reference(&trial)?.expect("loading requires one");
        let answer_all = || {
            let program = built(&trial, &name, &reference)?;
            let answers = judge.for_each(&self.cases, |case| rows(&trial, &program, case))?;
            let fault = |case: &TestCase, why| Fault(config::FILE.into(), format!("on {}, {name} {why}", case.name));
            Ok(self.cases.iter().zip(answers).map(|(case, answer)| answer.map_err(|why| fault(case, why))).collect())
        };
        let answers: Vec<String> = match remembered(&trial, &reference, "rows", answer_all)? {
            Ok(answers) => answers,
            Err(fault) => return Ok(Err(fault)),
        };
        drop(trial);
        if answers.iter().all(String::is_empty) {
            let why = format!(
                "{name} returns no row on any case, so any query without a result would pass; add a case with rows, or a `check` under [sql]"
            );
            return Ok(Err(Fault(config::FILE.into(), why)));
        }
        for (case, answer) in self.cases.iter_mut().zip(answers) {
            *case = case.with_data(case.input.clone(), answer.into_bytes().into());
        }
        self.show_public_cases();
        Ok(Ok(()))
    }
}

/// The inner error completes "The reference …".
fn rows(trial: &Trial, reference: &Program, case: &TestCase) -> Result<Result<String, String>> {
    let run =
        |args: &[String]| reference.answer(trial.judge, &case.input, args, REFERENCE_SECONDS, &trial.problem.limits);
    let rows = match run(&[])? {
        Ok(rows) => rows,
        Err(why) => return Ok(Err(why)),
    };
    if run(&[BACKWARDS.into()])?.as_ref() != Ok(&rows) {
        let why = "gives another result when the tables are read backwards or ties fall otherwise, so a right query could fail; add an ORDER BY that breaks every tie, or take the ties out of the data";
        return Ok(Err(why.into()));
    }
    if case.answer.length() > 0 && trial.check_output(case, &rows.clone().into())?.verdict != crate::Verdict::AC {
        let start = text::head(&rows, 200);
        return Ok(Err(format!(
            "disagrees with the stored answer; mend either, or remove that file. It gives:\n{start}"
        )));
    }
    Ok(Ok(String::from_utf8_lossy(&rows).into_owned()))
}
