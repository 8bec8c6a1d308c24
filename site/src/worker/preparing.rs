//! The job that prepares and checks a problem ahead of its submissions.

use super::{Worker, on_a_thread, prepared::Ready};
use crate::{
    jobs::{self, Job, JudgeSubmission, NewJob, PrepareProblem, UNHURRIED},
    problems::{model::Version, versions},
    rejudgings::{self, sql::Requeued},
    setback::Setback,
};

impl Worker {
    /// They have no score, so a sound version can take none away.
    async fn retry_judge_errors(&self, version: &Version, tools: &[String]) -> sqlx::Result<()> {
        let job_for = |again: &Requeued| NewJob {
            job: Job::Judge(JudgeSubmission { submission: again.id, round: again.round }),
            priority: UNHURRIED,
            student: again.role.share_of(again.account),
            needs: [std::slice::from_ref(&again.language), tools].concat(),
        };
        rejudgings::sql::retry_judge_errors(&self.database, version, job_for).await
    }

    /// A failure ends the job too, since the first submission will try again.
    pub(super) async fn prepare(&self, job: &PrepareProblem) -> Result<(), Setback> {
        let version = versions::find(&self.database, &job.problem, job.version).await?;
        let problems = self.problems.clone();
        let wanted = version.clone();
        let check = |Ready { prepared, .. }: &Ready| {
            let tools = prepared.examine(|exam| exam.oracle.trial.problem.tool_languages(exam.oracle.trial.judge));
            Ok(prepared.fault().map_or(Ok(tools), Err))
        };
        match on_a_thread(move || problems.with(&wanted, check)).await {
            Ok(Ok(tools)) => self.retry_judge_errors(&version, &tools).await?,
            Ok(Err(why)) | Err(Setback::Failed(why) | Setback::MachineInTrouble(why)) => {
                tracing::warn!(why, "the problem could not be prepared");
                versions::record_check(&self.database, &version, Some(&why)).await?;
            }
            Err(setback) => return Err(setback),
        }
        Ok(jobs::sql::remove(&self.database, &Job::Prepare(job.clone())).await?)
    }
}
