//! Gets jobs from graphile_worker, which shares them out among the machines on one PostgreSQL database.

use super::{Ending, RETRY_AFTER, Taking, Worker};
use crate::jobs::{
    self, GenerateTests, HuntSubmission, Job, JudgeSubmission, Kind, PrepareProblem, PreviewSubmission, Queue,
    RunProgram, SendGrades, SurveyProblem, workforce::SILENCE,
};
use anyhow::{Result, ensure};
use graphile_worker::{IntoTaskHandlerResult, TaskHandler, WorkerContext, WorkerOptions, WorkerRecoveryConfig};
use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use std::{fmt, sync::Arc, time::Duration};
use tokio::time;

/// graphile_worker does not listen again after a long outage, and then takes jobs only at this pace.
const POLL: Duration = Duration::from_millis(200);
const HEARTBEAT: Duration = Duration::from_secs(1);
/// How long a job waits whose student holds their share of the seats.
const NEXT_TURN: Duration = Duration::from_millis(300);

/// A job of one kind, as graphile_worker hands it over.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Delivery<K>(K);

#[derive(Clone)]
struct Recipient {
    worker: Arc<Worker>,
    pool: PgPool,
}

impl fmt::Debug for Recipient {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Recipient")
    }
}

impl<K: Kind> TaskHandler for Delivery<K> {
    const IDENTIFIER: &'static str = K::NAME;

    async fn run(self, context: WorkerContext) -> impl IntoTaskHandlerResult {
        let recipient = context.get_ext::<Recipient>().ok_or("the worker is not set up")?.clone();
        let flags = context.job().flags().as_ref().and_then(|flags| flags.as_object());
        let needs: Vec<String> = flags.iter().flat_map(|flags| flags.keys()).cloned().collect();
        // graphile_worker drops this future when it loses the database, and the result should outlast that.
        let work = tokio::spawn(recipient.receive(self.0.into_job(), needs));
        work.await.map_err(|cause| cause.to_string())?
    }
}

impl Recipient {
    /// On an error, graphile_worker delivers the job again by itself.
    async fn receive(self, job: Job, needs: Vec<String>) -> Result<(), String> {
        let result = self.run_or_pass_on(&job, &needs).await.map_err(|error| format!("{error:#}"));
        // A slot takes one job for each notification or poll, so a backlog would otherwise move at the polls' pace.
        let _ = jobs::sql::wake_graphile(&self.pool).await;
        result.inspect_err(|why| tracing::warn!(job = job.key(), why, "the job will be delivered again"))
    }

    async fn run_or_pass_on(&self, job: &Job, needs: &[String]) -> Result<()> {
        let delay = match self.worker.take(job).await? {
            Taking::Over => return Ok(()),
            Taking::NotNow => NEXT_TURN,
            Taking::Taken(taken) => match self.worker.see_through(taken).await? {
                Ending::Done => return Ok(()),
                Ending::Released => Duration::ZERO,
            },
        };
        Ok(self.worker.persist(|| jobs::sql::deliver_again(&self.pool, job, needs, delay)).await?)
    }
}

impl Worker {
    /// Ends when the process is told to stop.
    pub(super) async fn work_with_others(self: &Arc<Self>, pool: &PgPool, languages: &[String]) {
        while !self.machine.is_stopping() {
            tokio::select! {
                () = self.machine.stopping() => break,
                () = self.stand_back() => {}
            }
            tokio::join!(
                self.serve_until_leaving(Queue::Judging, pool, languages),
                self.serve_until_leaving(Queue::Background, pool, languages),
                self.serve_until_leaving(Queue::Sending, pool, languages),
            );
        }
    }

    fn is_leaving(&self) -> bool {
        self.trouble().is_some() || self.machine.is_stopping()
    }

    /// graphile_worker stops at the first error of the database, so it is started again.
    async fn serve_until_leaving(self: &Arc<Self>, queue: Queue, pool: &PgPool, languages: &[String]) {
        while !self.is_leaving()
            && let Err(error) = self.run_graphile(queue, pool, languages).await
        {
            tracing::warn!(why = format!("{error:#}"), "the job queue failed; connecting again");
            let _ = time::timeout(RETRY_AFTER, self.machine.stopping()).await;
        }
    }

    /// Ends when the process is told to stop, or the machine is in trouble.
    async fn run_graphile(self: &Arc<Self>, queue: Queue, pool: &PgPool, languages: &[String]) -> Result<()> {
        let stopping = self.machine.stopping();
        let mut trouble = self.trouble.subscribe();
        let leaving = async move {
            tokio::select! {
                () = stopping => {}
                _ = trouble.wait_for(Option::is_some) => {}
            }
        };
        // Recovery refunds graphile_worker's own count of attempts. The count that ends a job is in `jobs`.
        let recovery = WorkerRecoveryConfig::default()
            .heartbeat_interval(HEARTBEAT)
            .sweep_interval(2 * HEARTBEAT)
            .sweep_threshold(SILENCE)
            .recovery_delay(Duration::ZERO);
        let (_, seats) = self.seats(queue);
        let options = WorkerOptions::default()
            .pg_pool(pool.clone())
            .concurrency(seats as usize)
            .poll_interval(POLL)
            .job_flag_allowlist(languages)
            .worker_recovery(recovery)
            .listen_os_shutdown_signals(false)
            .shutdown_signal(leaving)
            .shutdown_interrupted_job_retry_delay(Duration::ZERO)
            .add_extension(Recipient { worker: self.clone(), pool: pool.clone() });
        let options = match queue {
            Queue::Judging => options
                .define_job::<Delivery<JudgeSubmission>>()
                .define_job::<Delivery<PreviewSubmission>>()
                .define_job::<Delivery<RunProgram>>(),
            Queue::Background => options
                .define_job::<Delivery<PrepareProblem>>()
                .define_job::<Delivery<GenerateTests>>()
                .define_job::<Delivery<HuntSubmission>>()
                .define_job::<Delivery<SurveyProblem>>(),
            Queue::Sending => options.define_job::<Delivery<SendGrades>>(),
        };
        options.init().await?.run().await?;
        ensure!(self.is_leaving(), "the connection was lost");
        Ok(())
    }
}
