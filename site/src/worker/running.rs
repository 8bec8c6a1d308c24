//! The job that runs a program on inputs of its author's own.

use super::{Worker, on_a_thread};
use crate::{
    jobs::{self, Job, RunProgram},
    problems::versions,
    runs::{Errand, Outcome, Ran, sql},
    setback::Setback,
};
use assize_classroom::choose_start;
use assize_judge::{Build, Data, Error, Judge, Limits, Recipe, Result, Trial, Tryout};
use assize_reference::Prepared;

const REFERENCE_SECONDS: f64 = 10.0;

fn failed(why: String) -> Ran {
    Ran { failure: Some(why), ..Ran::default() }
}

fn try_out(prepared: &Prepared, errand: &Errand) -> Result<Vec<Ran>> {
    prepared.examine(|exam| {
        let trial @ Trial { judge, problem, .. } = exam.oracle.trial;
        let mut source = errand.source();
        choose_start(judge, &mut source, &problem.name)?;
        let program = match trial.build(&source)?.1 {
            Build::Ready(program) => program,
            Build::Failed(message) => return Ok(vec![failed(format!("It does not compile:\n{message}"))]),
        };
        let run = |input: &String| {
            let input = problem.typed_input(input);
            if let Some(fault) = problem.function.as_ref().and_then(|task| task.call(&input).err()) {
                return Ok(failed(format!("The input must be a call, as in the samples: {fault}")));
            }
            let Tryout { output, stderr, failure, .. } = trial.try_out(&program, input, prepared.seconds())?;
            Ok(Ran { stdout: String::from_utf8_lossy(&output).into(), stderr, failure })
        };
        errand.inputs.iter().map(run).collect()
    })
}

/// It stops at the first input on which the reference fails.
fn answer(judge: &Judge, errand: &Errand) -> Result<Vec<Ran>> {
    let program = match Recipe::alone(judge, &errand.source())?.build()? {
        Build::Ready(program) => program,
        Build::Failed(message) => return Err(Error::Input(format!("The reference does not compile:\n{message}"))),
    };
    let mut results = Vec::new();
    for input in &errand.inputs {
        let input = Data::from(input.clone().into_bytes());
        match program.answer(judge, &input, &[], REFERENCE_SECONDS, &Limits::default())?.map(String::from_utf8) {
            Ok(Ok(stdout)) => results.push(Ran { stdout, ..Ran::default() }),
            Ok(Err(_)) => return Ok(results.into_iter().chain([failed("Its output is not UTF-8.".into())]).collect()),
            Err(why) => return Ok(results.into_iter().chain([failed(format!("It {why}"))]).collect()),
        }
    }
    Ok(results)
}

fn as_outcome(result: Result<Vec<Ran>>) -> Result<Outcome, Setback> {
    match result {
        Err(Error::Input(why) | Error::Problem(why) | Error::Unavailable(why)) => Ok(Err(why)),
        other => Ok(Ok(other?)),
    }
}

impl Worker {
    pub(super) async fn run_program(&self, job: RunProgram) -> Result<(), Setback> {
        let Some(stored) = sql::errand(&self.database, job.run).await? else {
            return Ok(jobs::sql::remove(&self.database, &Job::Run(job)).await?);
        };
        let errand: Errand = serde_json::from_str(&stored).map_err(anyhow::Error::from)?;
        let outcome = if let Some(problem) = &errand.problem {
            let version = versions::find(&self.database, problem, None).await?;
            let problems = self.problems.clone();
            on_a_thread(move || problems.with(&version, |ready| as_outcome(try_out(&ready.prepared, &errand)))).await?
        } else {
            let judge = self.machine.judge.clone();
            on_a_thread(move || as_outcome(answer(&judge, &errand))).await?
        };
        Ok(self.persist(|| sql::finish(&self.database, job, &outcome)).await?)
    }

    pub(super) async fn give_up_running(&self, job: RunProgram, why: String) -> Result<(), Setback> {
        let outcome = Err(why);
        Ok(self.persist(|| sql::finish(&self.database, job, &outcome)).await?)
    }
}
