//! Where a worker's jobs come from: its own SQLite database, or graphile_worker on PostgreSQL.

use super::{RETRY_AFTER, Worker};
use crate::store::site::Job;
use anyhow::Result;
use graphile_worker::{IntoTaskHandlerResult, TaskHandler, WorkerContext, WorkerOptions, WorkerRecoveryConfig};
use sqlx::PgPool;
use std::{fmt, sync::Arc, time::Duration};
use tokio::{sync::Notify, time};

/// graphile_worker does not listen again after a long outage, and then takes jobs only at this pace.
const POLL: Duration = Duration::from_millis(200);
const HEARTBEAT: Duration = Duration::from_secs(1);
/// A worker that has been silent for this long has its jobs taken from it.
const SILENCE: Duration = Duration::from_secs(8);

#[derive(Clone)]
struct Context(Arc<Worker>, PgPool);

impl fmt::Debug for Context {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Context")
    }
}

impl TaskHandler for Job {
    const IDENTIFIER: &'static str = Job::TASK;

    async fn run(self, context: WorkerContext) -> impl IntoTaskHandlerResult {
        let Context(worker, pool) = context.get_ext::<Context>().ok_or("the worker is not set up")?.clone();
        // graphile_worker drops this future when it loses the database, and the verdict should outlast that.
        let work = tokio::spawn(async move {
            let result = async {
                if let Some(taken) = worker.take(self).await? { worker.see_through(taken).await } else { Ok(()) }
            };
            result.await.inspect_err(|error| worker.complain(error)).map_err(|error| format!("{error:#}"))
        });
        let result = work.await.map_err(|cause| cause.to_string())?;
        // A slot takes one job for each notification or poll, so a backlog would otherwise move at the pace of the polls.
        let _ = sqlx::query("SELECT pg_notify('jobs:insert', '')").execute(&pool).await;
        result
    }
}

impl Worker {
    /// Judges what is queued in SQLite until the process is told to stop. `arrivals` is told of each new job.
    pub async fn work_alone(self: Arc<Self>, arrivals: Arc<Notify>) -> Result<()> {
        self.database.requeue_running().await?;
        let dispatch = async {
            loop {
                if let Err(error) = self.dispatch(&arrivals).await {
                    self.complain(&error);
                    time::sleep(RETRY_AFTER).await;
                }
            }
        };
        tokio::select! { biased; () = self.app.stopping() => {}, () = dispatch => {} }
        self.drain().await;
        Ok(())
    }

    async fn dispatch(self: &Arc<Self>, arrivals: &Notify) -> Result<()> {
        let Some(job) = self.database.next_job().await? else {
            let _ = time::timeout(RETRY_AFTER, arrivals.notified()).await;
            return Ok(());
        };
        if let Some(taken) = self.take(job).await? {
            let worker = self.clone();
            tokio::spawn(async move { worker.see_through(taken).await.inspect_err(|error| worker.complain(error)) });
        }
        Ok(())
    }

    /// Takes the jobs that need only these languages, until the process is told to stop.
    pub async fn work_with_others(self: Arc<Self>, pool: PgPool, languages: Vec<String>) {
        // graphile_worker stops at the first error of the database, so it is started again.
        while let Err(error) = self.run_graphile(&pool, &languages).await {
            (self.warn)(&format!("the job queue: {error:#}; connecting again"));
            if time::timeout(RETRY_AFTER, self.app.stopping()).await.is_ok() {
                break;
            }
        }
        self.drain().await;
    }

    async fn run_graphile(self: &Arc<Self>, pool: &PgPool, languages: &[String]) -> Result<()> {
        // Recovery refunds graphile_worker's own count of attempts. The count that ends a job is the submission's.
        let recovery = WorkerRecoveryConfig::default().heartbeat_interval(HEARTBEAT).sweep_interval(2 * HEARTBEAT);
        let options = WorkerOptions::default()
            .pg_pool(pool.clone())
            .concurrency(self.app.judge.jobs())
            .poll_interval(POLL)
            .job_flag_allowlist(languages)
            .worker_recovery(recovery.sweep_threshold(SILENCE).recovery_delay(Duration::ZERO))
            .listen_os_shutdown_signals(false)
            .shutdown_signal(self.app.stopping())
            .shutdown_interrupted_job_retry_delay(Duration::ZERO)
            .add_extension(Context(self.clone(), pool.clone()))
            .define_job::<Job>();
        options.init().await?.run().await?;
        self.app.judge.check_interrupted().map_or(Ok(()), |()| Err(anyhow::anyhow!("the connection was lost")))
    }
}
