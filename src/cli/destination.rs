use super::bad_input;
use anyhow::{Context, Result};
use assize_judge::files;
use std::{
    fs, io,
    path::{Path, PathBuf},
};

/// A file that the user asked for, checked before the work starts and written whole after it. A link of that name is
/// replaced, since a program's folder may have brought it to have another file overwritten.
pub struct Destination {
    path: PathBuf,
    /// A device or a pipe, such as /dev/null, is written to and not replaced.
    is_stream: bool,
    is_private: bool,
}

impl Destination {
    pub fn new(path: &Path, flag: &str) -> Result<Self> {
        let found = fs::symlink_metadata(path);
        // `/dev/stdout` is a link of the system's own.
        let is_stream = found.as_ref().is_ok_and(|found| match found.is_symlink() {
            true => ["/dev", "/dev/fd", "/proc/self/fd"].map(Path::new).map(Some).contains(&path.parent()),
            false => !found.is_file(),
        });
        let writable = match found {
            _ if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") => {
                Err(io::ErrorKind::IsADirectory.into())
            }
            _ if is_stream => Ok(()),
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
            _ => files::unfinished_file(path).map(drop),
        };
        let why = |cause: io::Error| {
            if cause.kind() == io::ErrorKind::NotFound {
                "its folder does not exist".into()
            } else {
                cause.kind().to_string()
            }
        };
        writable.map(|()| Self { path: path.into(), is_stream, is_private: false }).map_err(|cause| {
            bad_input(format!("cannot write {} ({}); choose another file with {flag}", path.display(), why(cause)))
        })
    }

    /// For a file that may hold a secret test.
    pub fn private(self) -> Self {
        Self { is_private: true, ..self }
    }

    pub fn is_replaced(&self) -> bool {
        !self.is_stream
    }

    pub fn write(&self, content: &[u8]) -> Result<()> {
        let written = match self {
            Self { is_stream: true, .. } => fs::write(&self.path, content),
            Self { is_private: true, .. } => files::write_privately(&self.path, content),
            _ => files::write_atomically(&self.path, content),
        };
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }
}
