//! Judges stored submissions: in the server on SQLite, and in any number of workers on PostgreSQL.

mod examiners;
pub mod package;
mod sources;

use crate::{
    app::App,
    classroom::{Scale, Secrecy},
    store::site::{Claim, Database, Job, Progress, Redactions, Verdicted},
};
use anyhow::Result;
use assize_judge::{Error, Judgement, Problem, Source, Verdict};
use examiners::Examiners;
use std::{sync::Arc, time::Duration};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};

/// A job that has been started this often without a verdict ends as a judge error.
const MAX_ATTEMPTS: i64 = 3;
const PROGRESS_EVERY: Duration = Duration::from_millis(300);
const RETRY_AFTER: Duration = Duration::from_secs(1);

/// Tells the operator of something that went wrong and was survived.
pub type Warn = Arc<dyn Fn(&str) + Send + Sync>;

pub struct Worker {
    app: Arc<App>,
    database: Database,
    examiners: Examiners,
    /// One for each job that may run at once.
    seats: Arc<Semaphore>,
    warn: Warn,
}

/// A job that this worker has taken, and the seats that it holds.
struct Taken {
    job: Job,
    claim: Claim,
    _seats: OwnedSemaphorePermit,
}

impl Verdicted {
    /// The problem is `None` where it could not be read.
    fn of(judgement: &Judgement, problem: Option<&Problem>) -> Result<Self> {
        let redact = |secrecy: Secrecy| {
            let (mut shown, is_secret) = secrecy.redact(judgement.clone(), problem);
            // With many tries, an exit status could spell out a secret case.
            shown
                .failure
                .iter_mut()
                .filter(|_| is_secret && judgement.verdict == Verdict::RTE)
                .for_each(|it| it.message = None);
            (shown.failure, is_secret)
        };
        let public = problem.iter().flat_map(|problem| &problem.cases).filter(|case| case.public);
        Ok(Self {
            verdict: judgement.verdict,
            score: Scale { points: judgement.max_score }.mark(judgement).score,
            judgement: serde_json::to_string(judgement)?,
            redactions: serde_json::to_string(&Redactions {
                samples: redact(Secrecy::Samples),
                drawn: redact(Secrecy::Drawn),
                public: public.map(|case| case.name.clone()).collect(),
            })?,
        })
    }
}

impl Worker {
    /// It fails at once where nothing could be run.
    pub fn new(app: Arc<App>, database: Database, warn: Warn) -> Result<Arc<Self>> {
        app.judge.isolation()?;
        let (examiners, seats) =
            (Examiners::new(app.clone(), database.clone()), Semaphore::new(app.judge.jobs()).into());
        Ok(Arc::new(Self { app, database, examiners, seats, warn }))
    }

    /// `None` if the job is over. One that was started before runs alone, so that if it is what kills workers, it
    /// takes no other job down with it again.
    async fn take(&self, job: Job) -> Result<Option<Taken>> {
        for (seats, only_first) in [(1, true), (self.app.judge.jobs() as u32, false)] {
            let _seats = self.seats.clone().acquire_many_owned(seats).await?;
            if let Some(claim) = self.database.claim(job, only_first).await? {
                return Ok(Some(Taken { job, claim, _seats }));
            }
            if !self.database.is_open(job).await? {
                break;
            }
        }
        Ok(None)
    }

    /// An error means that the job is to be tried again.
    async fn see_through(&self, Taken { job, claim, _seats }: Taken) -> Result<()> {
        let give_up = |why: String| {
            let judgement = Judgement::not_made(
                &claim.problem,
                &claim.file_name,
                &claim.language,
                why,
                self.app.judge.isolation()?,
            );
            Verdicted::of(&judgement, None)
        };
        let result = match claim.attempts > MAX_ATTEMPTS {
            true => give_up(format!("Its worker was lost {MAX_ATTEMPTS} times while judging it.")),
            false => self.judge(job, &claim).await,
        };
        let verdicted = match result {
            Ok(verdicted) => verdicted,
            Err(error) => {
                let is_its_own_fault =
                    !error.downcast_ref().is_some_and(Error::is_interruption) && !error.is::<sqlx::Error>();
                if !is_its_own_fault || claim.attempts < MAX_ATTEMPTS {
                    self.persist(|| self.database.release(job, is_its_own_fault)).await?;
                    return Err(error);
                }
                give_up(format!("{error:#}"))?
            }
        };
        if verdicted.verdict == Verdict::JE {
            (self.warn)(&format!(
                "submission {} to {} got a judge error; its page says why",
                job.submission, claim.problem
            ));
        }
        self.persist(|| self.database.finish(job, &claim.package, &verdicted)).await
    }

    async fn judge(&self, job: Job, claim: &Claim) -> Result<Verdicted> {
        let mut source = Source::from_files(&claim.file_name, self.database.files(job.submission).await?);
        let by_extension = self.app.judge.language_of(&claim.file_name);
        source.language = Some(claim.language.clone())
            .filter(|named| claim.language_is_chosen || by_extension.is_none_or(|it| it.id != *named));
        let (progress, mut watched) = watch::channel(Progress::default());
        let mut verdicted = std::pin::pin!(self.examiners.judge(claim, source, progress));
        loop {
            if let Ok(verdicted) = tokio::time::timeout(PROGRESS_EVERY, &mut verdicted).await {
                return verdicted;
            }
            if watched.has_changed().unwrap_or(false) {
                let so_far = serde_json::to_string(&*watched.borrow_and_update())?;
                // It is only for show.
                let _ = self.database.report_progress(job, &so_far).await;
            }
        }
    }

    /// Waits for a database that is away, so that the work is not done twice.
    async fn persist<Write: Future<Output = sqlx::Result<()>>>(&self, write: impl Fn() -> Write) -> Result<()> {
        loop {
            match write().await {
                Err(cause) if self.app.judge.check_interrupted().is_ok() => {
                    (self.warn)(&format!("the database: {cause}; trying again"))
                }
                other => return Ok(other?),
            }
            tokio::time::sleep(RETRY_AFTER).await;
        }
    }

    fn complain(&self, error: &anyhow::Error) {
        if !error.downcast_ref().is_some_and(Error::is_interruption) {
            (self.warn)(&format!("a job will be tried again: {error:#}"));
        }
    }

    /// Waits until no job is running.
    async fn drain(&self) {
        let _ = self.seats.acquire_many(self.app.judge.jobs() as u32).await;
    }
}
