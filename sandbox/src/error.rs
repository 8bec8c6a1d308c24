use serde::{Deserialize, Serialize};
use std::{fmt::Display, io};

/// A failure of the sandbox itself. What the program did wrong is in its [`crate::RunReport`].
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the sandbox could not be set up, so nothing was run: {0}")]
    Setup(Fault),
    #[error("the sandbox could not start the program: {0}")]
    Start(Fault),
    #[error("the sandbox was ended from outside, perhaps because the machine is short of memory; try fewer --jobs")]
    ZygoteDied,
    /// As by Ctrl-Z. The program may have waited for the judge to read its output.
    #[error("the judge was paused while a program ran out of time")]
    Paused,
    /// With what the program had used until then.
    #[error("the run was cancelled")]
    Cancelled(Box<crate::RunReport>),
    #[error("interrupted")]
    Interrupted,
    #[error("sandbox I/O failed: {0}")]
    Io(#[from] io::Error),
}

impl From<nix::Error> for Error {
    fn from(errno: nix::Error) -> Self {
        Self::Io(errno.into())
    }
}

/// What stood in the way of a sandbox, as far as that decides what to advise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Obstacle {
    Unknown,
    /// The fault's own words say what to do.
    Explained,
    /// The kernel allows no more namespaces.
    NamespaceLimit,
    UserIds,
    Cgroup,
}

/// A step that failed. It can cross the socket.
#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
#[error("{text}")]
pub struct Fault {
    pub obstacle: Obstacle,
    text: String,
}

impl Fault {
    pub(crate) fn new(obstacle: Obstacle, text: impl Into<String>) -> Self {
        Self { obstacle, text: text.into() }
    }

    pub(crate) fn explained(text: impl Into<String>) -> Self {
        Self::new(Obstacle::Explained, text)
    }
}

/// Names the step that failed.
pub(crate) trait Step<T>: Sized {
    fn step_blaming(self, obstacle: Obstacle, doing: impl Display) -> Result<T, Fault>;

    fn step(self, doing: impl Display) -> Result<T, Fault> {
        self.step_blaming(Obstacle::Unknown, doing)
    }
}

impl<T, E: Display> Step<T> for Result<T, E> {
    fn step_blaming(self, obstacle: Obstacle, doing: impl Display) -> Result<T, Fault> {
        self.map_err(|cause| Fault::new(obstacle, format!("{doing}: {cause}")))
    }
}
