//! Why a job did not end, by who is to blame. That decides whether it counts against the job.

use assize_judge::Error;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
pub enum Setback {
    #[error("the process was told to stop")]
    Interrupted,
    #[error("{0}")]
    DatabaseAway(String),
    #[error("{0}")]
    MachineInTrouble(String),
    /// Only this counts against the job.
    #[error("{0}")]
    Failed(String),
}

impl From<anyhow::Error> for Setback {
    fn from(error: anyhow::Error) -> Self {
        let why = format!("{error:#}");
        match error.downcast_ref::<Error>() {
            Some(cause) if cause.is_interruption() => Self::Interrupted,
            Some(Error::Machine(_) | Error::Sandbox(assize_sandbox::Error::Setup(_))) => Self::MachineInTrouble(why),
            _ if error.is::<sqlx::Error>() => Self::DatabaseAway(why),
            _ => Self::Failed(why),
        }
    }
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        anyhow::Error::from(error).into()
    }
}

impl From<sqlx::Error> for Setback {
    fn from(error: sqlx::Error) -> Self {
        Self::DatabaseAway(error.to_string())
    }
}
