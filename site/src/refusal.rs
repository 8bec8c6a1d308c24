//! Why a request was not done. It knows nothing of HTTP, which gives each reason its status.

use assize_judge::Error;

pub type Reply<T> = Result<T, Refusal>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    Invalid,
    /// It is not known who is asking.
    Stranger,
    Forbidden,
    NotFound,
    Conflict,
    TooLarge,
    TooOften,
    DatabaseAway,
    Failed,
}

#[derive(Debug)]
pub struct Refusal {
    pub reason: Reason,
    pub message: String,
}

impl Refusal {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Reason::Invalid, message)
    }

    /// Also for what exists and is somebody else's.
    pub fn not_found(what: &str) -> Self {
        Self::new(Reason::NotFound, format!("There is no such {what}."))
    }

    /// Whether the fault is ours. The message is then for the operator alone.
    pub fn is_ours(&self) -> bool {
        matches!(self.reason, Reason::DatabaseAway | Reason::Failed)
    }
}

impl<Cause: Into<anyhow::Error>> From<Cause> for Refusal {
    fn from(cause: Cause) -> Self {
        let error = cause.into();
        let reason = match error.downcast_ref() {
            Some(Error::Input(_) | Error::Unavailable(_)) => Reason::Invalid,
            _ if error.is::<sqlx::Error>() => Reason::DatabaseAway,
            _ => Reason::Failed,
        };
        Self::new(reason, format!("{error:#}"))
    }
}

/// Runs work that would hold up other requests.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Reply<T> + Send + 'static) -> Reply<T> {
    tokio::task::spawn_blocking(work).await?
}
