use std::{fmt::Display, io};

/// A failure of the sandbox itself. What the program did wrong is in its [`crate::RunReport`].
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the sandbox could not be set up, so nothing was run: {0}")]
    Setup(String),
    #[error("the sandbox could not start the program: {0}")]
    Start(String),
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

/// Names the step that failed, as text that can cross the socket.
pub(crate) trait Step<T> {
    fn step(self, doing: impl Display) -> Result<T, String>;
}

impl<T, E: Display> Step<T> for Result<T, E> {
    fn step(self, doing: impl Display) -> Result<T, String> {
        self.map_err(|cause| format!("{doing}: {cause}"))
    }
}
