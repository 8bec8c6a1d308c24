//! The job that generates tests.

use super::{Worker, with_progress};
use crate::{
    generations::{
        apart::{self, Errand},
        model::{Document, Step},
        sql::{self, Stored},
        tasks::{Found, Task},
    },
    jobs::{self, GenerateTests, Job},
    setback::Setback,
};
use anyhow::Context;
use tokio::sync::watch;

impl Worker {
    async fn stored_generation(&self, job: GenerateTests) -> anyhow::Result<(Stored, Document)> {
        let stored = sql::find(&self.database, job.generation).await?.context("its source is gone")?;
        let document = serde_json::from_str(&stored.document)?;
        Ok((stored, document))
    }

    pub(super) async fn generate(&self, job: GenerateTests) -> Result<(), Setback> {
        let (Stored { file_name, source, run, step, .. }, mut document) = self.stored_generation(job).await?;
        let is_withdrawn = run != job.run || step.is_none();
        if is_withdrawn {
            return Ok(jobs::sql::remove(&self.database, &Job::Generate(job)).await?);
        }
        let task = Task::Search {
            choices: document.choices.clone(),
            seed: document.seed.unwrap_or_default(),
            numbers: document.numbers.clone(),
        };
        let errand = Errand { file_name, source, task };
        let (progress, watched) = watch::channel(Step::waiting());
        let search = apart::run(&self.machine.judge, &errand, |step| _ = progress.send_replace(step));
        let store = |step| async move { sql::report_progress(&self.database, job, &step).await };
        let found = tokio::select! {
            found = with_progress(search, watched, store) => found,
            () = self.machine.stopping() => return Err(Setback::Interrupted),
        };
        match found {
            Ok(Ok(Found { results, left_out })) => {
                document.error = None;
                document.results = results;
                document.left_out = left_out;
            }
            Ok(Err(why)) => document.error = Some(why),
            // A compiler that one run finds broken must not stop the judging. A full disk is found by its own check.
            Err(Setback::MachineInTrouble(why)) => return Err(Setback::Failed(why)),
            Err(setback) => return Err(setback),
        }
        Ok(self.persist(|| sql::finish_run(&self.database, job, &document)).await?)
    }

    /// The last run's results stay, marked as such by the error.
    pub(super) async fn give_up_generating(&self, job: GenerateTests, why: String) -> Result<(), Setback> {
        let (_, mut document) = self.stored_generation(job).await?;
        document.error = Some(why);
        Ok(self.persist(|| sql::finish_run(&self.database, job, &document)).await?)
    }

    pub(super) async fn pause_generating(&self, job: GenerateTests) -> sqlx::Result<()> {
        sql::report_progress(&self.database, job, &Step::waiting()).await
    }
}
