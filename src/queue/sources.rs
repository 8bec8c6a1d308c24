//! Where a worker's jobs come from: its own SQLite database, or graphile_worker on PostgreSQL.

use super::{Ending, RETRY_AFTER, Taking, Worker};
use crate::store::site::{Job, SILENCE};
use anyhow::Result;
use graphile_worker::{IntoTaskHandlerResult, TaskHandler, WorkerContext, WorkerOptions, WorkerRecoveryConfig};
use sqlx::PgPool;
use std::{fmt, sync::Arc, time::Duration};
use tokio::{sync::Notify, time};

/// graphile_worker does not listen again after a long outage, and then takes jobs only at this pace.
const POLL: Duration = Duration::from_millis(200);
const HEARTBEAT: Duration = Duration::from_secs(1);
/// How long a job waits whose author holds their share of the seats.
const NEXT_TURN: Duration = Duration::from_millis(300);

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
        let flags = context.job().flags().as_ref().and_then(|flags| flags.as_object());
        let needs: Vec<String> = flags.iter().flat_map(|flags| flags.keys()).cloned().collect();
        // graphile_worker drops this future when it loses the database, and the verdict should outlast that.
        let work = tokio::spawn(async move {
            let result = worker.run_job(self, &needs).await;
            result.inspect_err(|error| worker.complain(error)).map_err(|error| format!("{error:#}"))
        });
        let result = work.await.map_err(|cause| cause.to_string())?;
        // A slot takes one job for each notification or poll, so a backlog would otherwise move at the pace of the polls.
        let _ = sqlx::query("SELECT pg_notify('jobs:insert', '')").execute(&pool).await;
        result
    }
}

impl Worker {
    /// Sees one of graphile_worker's jobs through, or puts a new one in its place.
    async fn run_job(&self, job: Job, needs: &[String]) -> Result<()> {
        let delay = match self.take(job).await? {
            Taking::Over => return Ok(()),
            Taking::NotNow => NEXT_TURN,
            Taking::Taken(taken) => match self.see_through(taken).await? {
                Ending::Done => return Ok(()),
                Ending::HandedBack => Duration::ZERO,
            },
        };
        self.persist(|| self.database.enqueue_again(job, needs, delay)).await
    }

    /// Judges what is queued in SQLite until the process is told to stop. `arrivals` is told of each new job.
    pub async fn work_alone(self: Arc<Self>, arrivals: Arc<Notify>) -> Result<()> {
        self.database.requeue_running().await?;
        self.blames_machine(None).await;
        let dispatch = async {
            loop {
                self.stand_back().await;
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

    async fn dispatch(self: &Arc<Self>, arrivals: &Arc<Notify>) -> Result<()> {
        // The job is chosen only once there is a seat, since a more urgent one may come meanwhile.
        drop(self.seats.acquire().await?);
        let Some(job) = self.database.next_job(self.share()).await? else {
            let _ = time::timeout(RETRY_AFTER, arrivals.notified()).await;
            return Ok(());
        };
        if let Taking::Taken(taken) = self.take(job).await? {
            let worker = self.clone();
            let arrivals = arrivals.clone();
            tokio::spawn(async move {
                if let Err(error) = worker.see_through(taken).await {
                    worker.complain(&error);
                }
                // Its author's next one may have waited for this.
                arrivals.notify_one();
            });
        }
        Ok(())
    }

    /// Takes the jobs that need only these languages, until the process is told to stop.
    pub async fn work_with_others(self: Arc<Self>, pool: PgPool, languages: Vec<String>) {
        self.blames_machine(None).await;
        while self.app.judge.check_interrupted().is_ok() {
            tokio::select! { () = self.app.stopping() => break, () = self.stand_back() => {} }
            // graphile_worker stops at the first error of the database, so it is started again.
            if let Err(error) = self.run_graphile(&pool, &languages).await {
                (self.warn)(&format!("the job queue: {error:#}; connecting again"));
                let _ = time::timeout(RETRY_AFTER, self.app.stopping()).await;
            }
        }
        self.drain().await;
    }

    /// Ends when the process is told to stop, or the machine is in trouble.
    async fn run_graphile(self: &Arc<Self>, pool: &PgPool, languages: &[String]) -> Result<()> {
        // Recovery refunds graphile_worker's own count of attempts. The count that ends a job is the submission's.
        let recovery = WorkerRecoveryConfig::default().heartbeat_interval(HEARTBEAT).sweep_interval(2 * HEARTBEAT);
        let stopping = self.app.stopping();
        let mut trouble = self.trouble.subscribe();
        let leaving = async move {
            tokio::select! { () = stopping => {}, _ = trouble.wait_for(Option::is_some) => {} }
        };
        let options = WorkerOptions::default()
            .pg_pool(pool.clone())
            .concurrency(self.app.judge.jobs())
            .poll_interval(POLL)
            .job_flag_allowlist(languages)
            .worker_recovery(recovery.sweep_threshold(SILENCE).recovery_delay(Duration::ZERO))
            .listen_os_shutdown_signals(false)
            .shutdown_signal(leaving)
            .shutdown_interrupted_job_retry_delay(Duration::ZERO)
            .add_extension(Context(self.clone(), pool.clone()))
            .define_job::<Job>();
        options.init().await?.run().await?;
        let has_left = self.trouble().is_some() || self.app.judge.check_interrupted().is_err();
        anyhow::ensure!(has_left, "the connection was lost");
        Ok(())
    }
}
