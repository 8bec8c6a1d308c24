use std::{io, path::Path};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Something that the user handed in cannot be used; the text says what to do.
    #[error("{0}")]
    Input(String),
    /// The problem's own programs failed, so no verdict on the submission is possible.
    #[error("{0}")]
    Problem(String),
    /// It cannot be judged here, as where its language is unknown or not installed.
    #[error("{0}")]
    Unavailable(String),
    /// The machine is in trouble, which says nothing of the program or the problem. It may pass.
    #[error("{0}")]
    Machine(String),
    #[error("mpirun crashed, which says nothing of the program; try again")]
    LauncherCrashed,
    #[error(transparent)]
    Sandbox(#[from] assize_sandbox::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    pub fn is_interruption(&self) -> bool {
        matches!(self, Self::Sandbox(assize_sandbox::Error::Interrupted))
    }

    /// Whether a run was ended because its caller no longer wanted it.
    pub fn is_cancellation(&self) -> bool {
        matches!(self, Self::Sandbox(assize_sandbox::Error::Cancelled(_)))
    }

    /// For a place in the cache.
    pub fn unwritable(path: &Path, cause: impl std::fmt::Display) -> Self {
        let path = path.display();
        Self::Machine(format!("cannot write in {path}: {cause}; make room there, or set ASSIZE_HOME to another folder"))
    }

    /// A file of the user's that could not be read.
    pub(crate) fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::Input(format!("cannot read {}: {cause}", path.display()))
    }
}
