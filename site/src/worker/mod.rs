//! Runs jobs: in the server on SQLite, and in any number of processes on PostgreSQL.
//!
//! `alone` and `graphile` find the next job on each database. From there on all is the same: this file gives it a
//! seat and counts its attempts, and the module of its kind runs it.

mod alone;
mod generating;
mod graphile;
mod hunting;
mod judging;
mod prepared;
mod preparing;
mod running;
mod surveying;
mod trouble;

use crate::{
    database::{Database, Pool},
    jobs::{self, Job, Queue, sql::Release},
    lti,
    machine::Machine,
    setback::Setback,
};
use anyhow::Result;
use prepared::PreparedProblems;
use std::{sync::Arc, time::Duration};
use tokio::{
    sync::{Mutex, OwnedSemaphorePermit, Semaphore, watch},
    time,
};
use tracing::Instrument;

/// A job that has been started this often without a result is given up.
const MAX_ATTEMPTS: i64 = 3;
/// Courses whose grades are. One platform that is slow then holds up no other.
const SENT_AT_ONCE: u32 = 2;
const PROGRESS_EVERY: Duration = Duration::from_millis(300);
const RETRY_AFTER: Duration = Duration::from_secs(1);

/// The part of a process that runs a site's jobs.
pub struct Worker {
    machine: Arc<Machine>,
    database: Database,
    problems: PreparedProblems,
    judging_seats: Arc<Semaphore>,
    background_seats: Arc<Semaphore>,
    sending_seats: Arc<Semaphore>,
    /// Held for a claim, so that it counts the ones before it.
    claiming: Mutex<()>,
    /// Why it stands back.
    trouble: watch::Sender<Option<String>>,
}

enum Taking {
    Taken(Taken),
    /// It has ended.
    Over,
    NotNow,
}

/// A job that this worker has claimed, and the seats that it holds.
struct Taken {
    job: Job,
    /// With this one.
    attempts: i64,
    _seats: OwnedSemaphorePermit,
}

enum Ending {
    Done,
    /// It waits in the queue again.
    Released,
}

impl Worker {
    /// It fails at once where nothing could be run.
    pub fn new(machine: Arc<Machine>, database: Database) -> Result<Arc<Self>> {
        machine.judge.isolation()?;
        Ok(Arc::new(Self {
            problems: PreparedProblems::new(machine.clone(), database.clone()),
            judging_seats: Semaphore::new(machine.judge.jobs()).into(),
            background_seats: Semaphore::new(1).into(),
            sending_seats: Semaphore::new(SENT_AT_ONCE as usize).into(),
            claiming: Mutex::new(()),
            trouble: watch::Sender::new(None),
            machine,
            database,
        }))
    }

    /// Runs jobs until the process is told to stop. Among others, it takes only those that need just these languages.
    pub async fn work(self: Arc<Self>, languages: Vec<String>) -> Result<()> {
        self.stand_back_if_unwell().await;
        match &self.database.pool {
            Pool::Sqlite(_) => self.work_alone().await?,
            Pool::Postgres(pool) => self.work_with_others(pool, &languages).await,
        }
        for queue in Queue::ALL {
            let (seats, count) = self.seats(queue);
            drop(seats.acquire_many(count).await?);
        }
        Ok(())
    }

    /// With their number.
    fn seats(&self, queue: Queue) -> (&Arc<Semaphore>, u32) {
        match queue {
            Queue::Judging => (&self.judging_seats, self.machine.judge.jobs() as u32),
            Queue::Background => (&self.background_seats, 1),
            Queue::Sending => (&self.sending_seats, SENT_AT_ONCE),
        }
    }

    /// The most seats that one student may hold, so that one is left for the others.
    fn share(&self) -> i64 {
        (self.machine.judge.jobs() as i64 - 1).max(1)
    }

    /// Waits for seats, and claims the job. `None` where [`jobs::sql::claim`] refuses it.
    async fn claim(&self, job: &Job, seats: u32, share: Option<i64>) -> Result<Option<Taking>> {
        let (all_seats, _) = self.seats(job.queue());
        let _seats = all_seats.clone().acquire_many_owned(seats).await?;
        if self.trouble().is_some() || self.machine.is_stopping() {
            return Ok(Some(Taking::NotNow));
        }
        let _claiming = self.claiming.lock().await;
        let attempts = jobs::sql::claim(&self.database, job, share).await?;
        Ok(attempts.map(|attempts| Taking::Taken(Taken { job: job.clone(), attempts, _seats })))
    }

    async fn take(&self, job: &Job) -> Result<Taking> {
        if let Some(first_attempt) = self.claim(job, 1, Some(self.share())).await? {
            return Ok(first_attempt);
        }
        match jobs::sql::attempts(&self.database, job).await? {
            None => Ok(Taking::Over),
            // Its student holds their share of the seats.
            Some(0) => Ok(Taking::NotNow),
            // It now runs alone. If it is what kills workers, it then takes no other job down with it again.
            Some(_) => {
                let (_, all) = self.seats(job.queue());
                Ok(self.claim(job, all, None).await?.unwrap_or(Taking::Over))
            }
        }
    }

    /// Stores the job's result, and so ends it.
    async fn run(&self, job: &Job) -> Result<(), Setback> {
        match job {
            Job::Judge(job) => self.judge(*job).await,
            Job::Prepare(job) => self.prepare(job).await,
            Job::Generate(job) => self.generate(*job).await,
            Job::Hunt(job) => self.hunt(*job).await,
            Job::Preview(job) => self.preview(*job).await,
            Job::Run(job) => self.run_program(*job).await,
            Job::Survey(job) => self.survey(job).await,
            Job::Send(job) => lti::sending::send(&self.machine, &self.database, *job).await,
        }
    }

    /// Stores why the job has no result, and so ends it.
    async fn give_up(&self, job: &Job, why: String) -> Result<(), Setback> {
        tracing::error!(why, "the job is given up");
        match job {
            Job::Judge(job) => self.give_up_judging(*job, why).await,
            Job::Prepare(_) => Ok(jobs::sql::remove(&self.database, job).await?),
            Job::Generate(job) => self.give_up_generating(*job, why).await,
            Job::Hunt(job) => self.give_up_hunting(*job, why).await,
            Job::Preview(job) => self.give_up_previewing(*job, why).await,
            Job::Run(job) => self.give_up_running(*job, why).await,
            Job::Survey(job) => self.give_up_surveying(job, why).await,
            Job::Send(job) => Ok(lti::sending::give_up(&self.database, *job, &why).await?),
        }
    }

    /// Shows users that the job waits again.
    async fn pause(&self, job: &Job) -> sqlx::Result<()> {
        match job {
            Job::Judge(job) => self.pause_judging(*job).await,
            Job::Prepare(_) | Job::Hunt(_) | Job::Preview(_) | Job::Run(_) | Job::Survey(_) | Job::Send(_) => Ok(()),
            Job::Generate(job) => self.pause_generating(*job).await,
        }
    }

    async fn attempt(&self, job: &Job, attempts: i64) -> Result<(), Setback> {
        if attempts > MAX_ATTEMPTS {
            return self.give_up(job, format!("Its worker was lost {MAX_ATTEMPTS} times while running it.")).await;
        }
        let Err(setback) = self.run(job).await else { return Ok(()) };
        let Setback::Failed(why) = &setback else { return Err(setback) };
        self.machine.judge.check_interrupted()?;
        self.check_machine().await?;
        if attempts < MAX_ATTEMPTS { Err(setback) } else { self.give_up(job, why.clone()).await }
    }

    async fn after_setback(&self, setback: Setback) -> Release {
        match setback {
            Setback::Interrupted => Release::Interrupted,
            Setback::DatabaseAway(why) => {
                tracing::warn!(why, "the job will be tried again");
                time::sleep(RETRY_AFTER).await;
                Release::Interrupted
            }
            Setback::MachineInTrouble(why) => {
                self.start_standing_back(why);
                Release::MachineInTrouble
            }
            Setback::Failed(why) => {
                tracing::warn!(why, "the job failed, and will be tried again");
                time::sleep(RETRY_AFTER).await;
                Release::Failed
            }
        }
    }

    /// It fails only if the process is told to stop while the database is away.
    async fn see_through(&self, Taken { job, attempts, _seats }: Taken) -> sqlx::Result<Ending> {
        let work = async {
            tracing::info!(attempts, "the job has started");
            let Err(setback) = self.attempt(&job, attempts).await else {
                tracing::info!("the job has ended");
                return Ok(Ending::Done);
            };
            let why = self.after_setback(setback).await;
            self.persist(|| self.pause(&job)).await?;
            self.persist(|| jobs::sql::release(&self.database, &job, why)).await?;
            Ok(Ending::Released)
        };
        work.instrument(tracing::error_span!(parent: None, "job", id = job.key())).await
    }

    /// Waits for a database that is away, so that the work is not done twice.
    async fn persist<Write: Future<Output = sqlx::Result<()>>>(&self, write: impl Fn() -> Write) -> sqlx::Result<()> {
        loop {
            match write().await {
                Err(cause) if !self.machine.is_stopping() => {
                    tracing::warn!(why = cause.to_string(), "the database failed; trying again");
                }
                other => return other,
            }
            time::sleep(RETRY_AFTER).await;
        }
    }
}

/// Waits for some work, and meanwhile stores its progress now and then. That is only for show, and may fail.
async fn with_progress<T, Progress: Clone, Store: Future>(
    work: impl Future<Output = T>,
    mut progress: watch::Receiver<Progress>,
    store: impl Fn(Progress) -> Store,
) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        if let Ok(result) = time::timeout(PROGRESS_EVERY, &mut work).await {
            return result;
        }
        if progress.has_changed().unwrap_or(false) {
            let so_far = progress.borrow_and_update().clone();
            store(so_far).await;
        }
    }
}

/// Runs work that blocks, with the job's id on what it logs. A panic is the job's failure.
async fn on_a_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Setback> + Send + 'static,
) -> Result<T, Setback> {
    let span = tracing::Span::current();
    let ended = tokio::task::spawn_blocking(move || span.in_scope(work)).await;
    ended.unwrap_or_else(|cause| Err(Setback::Failed(cause.to_string())))
}
