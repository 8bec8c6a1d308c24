//! The kinds of background work. `sql` queues them, and the worker has a module that runs each kind.
//!
//! A job is a row of `jobs` until it ends, on either database. On PostgreSQL, graphile_worker also carries it to a
//! machine. It may be run more than once, so only its first result is stored.

pub mod sql;
pub mod workforce;

use crate::ids::{AccountId, CourseId, GenerationId, ProblemKey, RejudgingId, RunId, SubmissionId};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// One round of judging one submission.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct JudgeSubmission {
    pub submission: SubmissionId,
    pub round: i64,
}

/// Checks a problem, builds its answer table and infers its time limit, so that its first submission need not wait.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PrepareProblem {
    pub problem: ProblemKey,
    /// Without one, the current.
    pub version: Option<i64>,
}

/// One run of the search for a source's tests.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct GenerateTests {
    pub generation: GenerationId,
    pub run: i64,
}

/// A search for an input that breaks a submission, as it was judged in one round.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct HuntSubmission {
    pub submission: SubmissionId,
    pub round: i64,
}

/// Judges a submission for a rejudging that has not been applied.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PreviewSubmission {
    pub rejudging: RejudgingId,
    pub submission: SubmissionId,
}

/// Runs a program on inputs of its author's own, while a request waits.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RunProgram {
    pub run: RunId,
}

/// A search for the inputs that a problem's tests miss.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SurveyProblem {
    pub problem: ProblemKey,
}

/// Sends a course's learning platform each grade that it lacks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SendGrades {
    pub course: CourseId,
    /// By the server's clock, which decides deadlines.
    pub queued_at: i64,
}

/// Jobs are stored, so a kind's name and its fields must keep their meaning.
pub trait Kind: DeserializeOwned + Serialize + Send + Sync + 'static {
    const NAME: &str;
    fn into_job(self) -> Job;
}

macro_rules! kinds {
    ($($variant:ident($kind:ty) = $name:literal,)*) => {
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(tag = "kind")]
        pub enum Job {
            $(#[serde(rename = $name)] $variant($kind),)*
        }

        $(impl Kind for $kind {
            const NAME: &str = $name;

            fn into_job(self) -> Job {
                Job::$variant(self)
            }
        })*
    };
}

kinds! {
    Judge(JudgeSubmission) = "judge",
    Preview(PreviewSubmission) = "preview",
    Run(RunProgram) = "run",
    Prepare(PrepareProblem) = "prepare",
    Generate(GenerateTests) = "generate",
    Hunt(HuntSubmission) = "hunt",
    Survey(SurveyProblem) = "survey",
    Send(SendGrades) = "send",
}

/// Each has seats of its own, so that long work never holds up a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Queue {
    Judging,
    Background,
    /// It waits for other sites, and takes hardly any of a core.
    Sending,
}

impl Queue {
    pub const ALL: [Self; 3] = [Self::Judging, Self::Background, Self::Sending];
}

/// Within a queue, the lowest goes first. Work that somebody waits for starts at 0.
pub const UNHURRIED: i64 = 1000;

impl Job {
    /// Names it in the table and in the log. No two jobs with one key wait at once.
    pub fn key(&self) -> String {
        match self {
            Self::Judge(JudgeSubmission { submission, round }) => format!("judge/{submission}/{round}"),
            Self::Preview(PreviewSubmission { rejudging, submission }) => format!("preview/{rejudging}/{submission}"),
            Self::Run(RunProgram { run }) => format!("run/{run}"),
            Self::Prepare(PrepareProblem { problem, version: None }) => format!("prepare/{problem}"),
            Self::Prepare(PrepareProblem { problem, version: Some(number) }) => format!("prepare/{problem}/{number}"),
            Self::Survey(SurveyProblem { problem }) => format!("survey/{problem}"),
            Self::Send(SendGrades { course, .. }) => format!("send/{course}"),
            Self::Generate(GenerateTests { generation, run }) => format!("generate/{generation}/{run}"),
            Self::Hunt(HuntSubmission { submission, round }) => format!("hunt/{submission}/{round}"),
        }
    }

    pub fn queue(&self) -> Queue {
        match self {
            Self::Judge(_) | Self::Preview(_) | Self::Run(_) => Queue::Judging,
            Self::Prepare(_) | Self::Generate(_) | Self::Hunt(_) | Self::Survey(_) => Queue::Background,
            Self::Send(_) => Queue::Sending,
        }
    }
}

pub struct NewJob {
    pub job: Job,
    pub priority: i64,
    /// The student whose share of the seats it counts against.
    pub student: Option<AccountId>,
    /// The languages that a worker must have.
    pub needs: Vec<String>,
}
