//! Judges stored submissions: in the server on SQLite, and in any number of workers on PostgreSQL.

mod examiners;
pub mod package;
mod sources;
mod trouble;

use crate::{
    app::App,
    classroom::{Scale, Secrecy, Secrets},
    store::site::{Claim, Database, Job, Progress, Redactions, Release, Verdicted},
};
use anyhow::Result;
use assize_judge::{Error, Judgement, Problem, Source, Verdict};
use examiners::Examiners;
use std::{sync::Arc, time::Duration};
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore, watch};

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
    /// Held for a claim, so that it counts the ones before it.
    claiming: Mutex<()>,
    /// Why it stands back.
    trouble: watch::Sender<Option<String>>,
    warn: Warn,
}

enum Taking {
    Taken(Taken),
    /// It has its verdict, or a rejudging has taken its place.
    Over,
    NotNow,
}

/// What became of a job that did not fail.
enum Ending {
    Done,
    /// It waits again, through no fault of its own.
    HandedBack,
}

/// A job that this worker has taken, and the seats that it holds.
struct Taken {
    job: Job,
    claim: Claim,
    _seats: OwnedSemaphorePermit,
}

impl From<Secrets> for Redactions {
    fn from(Secrets { failure_needs, public }: Secrets) -> Self {
        Self {
            samples: (None, failure_needs > Secrecy::Samples),
            drawn: (None, failure_needs > Secrecy::Drawn),
            public,
        }
    }
}

impl From<Redactions> for Secrets {
    fn from(Redactions { samples, drawn, public }: Redactions) -> Self {
        let failure_needs = match (samples.1, drawn.1) {
            (_, true) => Secrecy::All,
            (true, false) => Secrecy::Drawn,
            (false, false) => Secrecy::Samples,
        };
        Self { failure_needs, public }
    }
}

impl Verdicted {
    /// The problem is `None` where it could not be read.
    fn of(judgement: &Judgement, problem: Option<&Problem>) -> Result<Self> {
        Ok(Self {
            verdict: judgement.verdict,
            score: Scale { points: judgement.max_score }.mark(judgement).score(),
            judgement: serde_json::to_string(judgement)?,
            redactions: serde_json::to_string(&Redactions::from(Secrets::of(judgement, problem)))?,
        })
    }
}

impl Worker {
    /// It fails at once where nothing could be run.
    pub fn new(app: Arc<App>, database: Database, warn: Warn) -> Result<Arc<Self>> {
        app.judge.isolation()?;
        let examiners = Examiners::new(app.clone(), database.clone());
        let seats = Semaphore::new(app.judge.jobs()).into();
        let trouble = watch::Sender::new(None);
        Ok(Arc::new(Self { app, database, examiners, seats, claiming: Mutex::new(()), trouble, warn }))
    }

    /// The most seats that one student may hold, so that one is left for the others.
    fn share(&self) -> i64 {
        (self.app.judge.jobs() as i64 - 1).max(1)
    }

    /// A job that was started before runs alone, so that if it is what kills workers, it takes no other job down with
    /// it again.
    async fn take(&self, job: Job) -> Result<Taking> {
        for (seats, share) in [(1, Some(self.share())), (self.app.judge.jobs() as u32, None)] {
            let _seats = self.seats.clone().acquire_many_owned(seats).await?;
            if self.trouble().is_some() || self.app.judge.check_interrupted().is_err() {
                return Ok(Taking::NotNow);
            }
            let _claiming = self.claiming.lock().await;
            if let Some(claim) = self.database.claim(job, share).await? {
                return Ok(Taking::Taken(Taken { job, claim, _seats }));
            }
            match self.database.attempts(job).await? {
                None => break,
                Some(0) => return Ok(Taking::NotNow),
                Some(_) => {}
            }
        }
        Ok(Taking::Over)
    }

    /// An error means that the job has failed, and is to be tried again.
    async fn see_through(&self, Taken { job, claim, _seats }: Taken) -> Result<Ending> {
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
        let release = match &result {
            Ok(verdicted) if verdicted.verdict != Verdict::JE => None,
            Err(error) if error.downcast_ref().is_some_and(Error::is_interruption) => Some(Release::Interrupted),
            Err(error) if error.is::<sqlx::Error>() => {
                self.complain(error);
                tokio::time::sleep(RETRY_AFTER).await;
                Some(Release::Interrupted)
            }
            _ if self.blames_machine(result.as_ref().err()).await => Some(Release::MachineInTrouble),
            Err(_) if claim.attempts < MAX_ATTEMPTS => Some(Release::Failed),
            _ => None,
        };
        if let Some(why) = release {
            self.persist(|| self.database.release(job, why)).await?;
            return if why == Release::Failed { result.map(|_| Ending::HandedBack) } else { Ok(Ending::HandedBack) };
        }
        let verdicted = result.or_else(|error| give_up(format!("{error:#}")))?;
        if verdicted.verdict == Verdict::JE {
            (self.warn)(&format!(
                "submission {} to {} got a judge error; its page says why",
                job.submission, claim.problem
            ));
        }
        self.persist(|| self.database.finish(job, &claim.package, &verdicted)).await.map(|()| Ending::Done)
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
        (self.warn)(&format!("a job will be tried again: {error:#}"));
    }

    /// Waits until no job is running.
    async fn drain(&self) {
        let _ = self.seats.acquire_many(self.app.judge.jobs() as u32).await;
    }
}
