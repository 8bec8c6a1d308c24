//! The job that prepares and checks a problem ahead of its submissions.

use super::{Worker, on_a_thread};
use crate::{
    jobs::{self, Job, PrepareProblem},
    problems::versions,
    setback::Setback,
};

impl Worker {
    /// A failure ends the job too, since the first submission will try again.
    pub(super) async fn prepare(&self, job: &PrepareProblem) -> Result<(), Setback> {
        let version = versions::find(&self.database, &job.problem, job.version).await?;
        let problems = self.problems.clone();
        let wanted = version.clone();
        match on_a_thread(move || problems.with(&wanted, |ready| Ok(ready.prepared.fault()))).await {
            Ok(None) => {}
            Ok(Some(why)) | Err(Setback::Failed(why) | Setback::MachineInTrouble(why)) => {
                tracing::warn!(why, "the problem could not be prepared");
                versions::record_check(&self.database, &version, Some(&why)).await?;
            }
            Err(setback) => return Err(setback),
        }
        Ok(jobs::sql::remove(&self.database, &Job::Prepare(job.clone())).await?)
    }
}
