//! The job that searches for an input that breaks a submission.

use super::{Worker, on_a_thread};
use crate::{
    hunts::{
        model::{Find, Outcome},
        sql,
    },
    jobs::HuntSubmission,
    problems::versions,
    setback::Setback,
};
use assize_classroom::choose_start;
use assize_judge::{Error, Source, Trial};
use assize_reference::{HuntSettings, Prepared};
use std::time::Duration;

const BUDGET: Duration = Duration::from_secs(10);

/// It is not guided by the program's conditions, since a parser of sources must not run in the site's own process.
fn search(prepared: &Prepared, mut source: Source, seed: u64) -> anyhow::Result<Outcome> {
    prepared.examine(|exam| {
        let Trial { judge, problem, .. } = exam.oracle.trial;
        choose_start(judge, &mut source, &problem.name)
    })?;
    let settings = HuntSettings { keeps_secrets: true, ..HuntSettings::new(prepared.seconds(), seed) };
    let hunted = prepared.with_hunter(settings, |hunter| {
        let mut hunt = hunter.hunt(&source, &hunter.built(&source)?, BUDGET, &|_, _, _| {})?;
        hunter.cross_check(&mut hunt)?;
        Ok((hunt, hunter.is_inferring()))
    });
    let (hunt, inferred) = match hunted {
        Ok(hunted) => hunted,
        Err(Error::Input(why) | Error::Problem(why) | Error::Unavailable(why)) => {
            return Ok(Outcome { refusal: Some(why), ..Outcome::default() });
        }
        Err(other) => return Err(other.into()),
    };
    let doubtful = hunt.doubtful.map(|it| Find::of(it.found, Some(it.why)));
    let find = hunt.counterexample.map(|found| Find::of(found, None)).or(doubtful).transpose()?;
    Ok(Outcome { executions: hunt.executions, inferred, find, refusal: None })
}

impl Worker {
    pub(super) async fn hunt(&self, job: HuntSubmission) -> Result<(), Setback> {
        let (subject, source) = self.subject(job.submission).await?;
        let version = versions::find(&self.database, &subject.key, None).await?;
        let problems = self.problems.clone();
        // The problem's own seed is secret, and the inputs of a hunt would give it away.
        let seed = job.submission.0 as u64;
        let work = move || problems.with(&version, |ready| Ok(search(&ready.prepared, source, seed)?));
        let outcome = on_a_thread(work).await?;
        Ok(self.persist(|| sql::finish(&self.database, job, &outcome)).await?)
    }

    pub(super) async fn give_up_hunting(&self, job: HuntSubmission, why: String) -> Result<(), Setback> {
        let outcome = Outcome { refusal: Some(why), ..Outcome::default() };
        Ok(self.persist(|| sql::finish(&self.database, job, &outcome)).await?)
    }
}
