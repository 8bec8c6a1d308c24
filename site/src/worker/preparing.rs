//! The job that prepares a problem ahead of its submissions.

use super::{Worker, on_a_thread};
use crate::{
    jobs::{self, Job, PrepareProblem},
    problems,
    setback::Setback,
};

impl Worker {
    /// A failure is only logged, since the first submission will try again.
    pub(super) async fn prepare(&self, job: &PrepareProblem) -> Result<(), Setback> {
        let version = problems::sql::current_version(&self.database, &job.problem).await?;
        let problems = self.problems.clone();
        let fault = on_a_thread(move || problems.with(&version, |prepared| Ok(prepared.fault()))).await;
        match fault {
            Ok(None) => {}
            Ok(Some(why)) | Err(Setback::Failed(why) | Setback::MachineInTrouble(why)) => {
                tracing::warn!(why, "the problem could not be prepared");
            }
            Err(setback) => return Err(setback),
        }
        Ok(jobs::sql::remove(&self.database, &Job::Prepare(job.clone())).await?)
    }
}
