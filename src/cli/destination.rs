use super::bad_input;
use anyhow::Result;
use assize_judge::files;
use std::{
    fs, io,
    path::{Path, PathBuf},
};

/// A file that the user asked for, checked before the work starts and written whole after it.
pub struct Destination(PathBuf);

impl Destination {
    pub fn new(path: &Path, flag: &str) -> Result<Self> {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let writable = match fs::metadata(path) {
            _ if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") => {
                Err(io::ErrorKind::IsADirectory.into())
            }
            Ok(found) if !found.is_file() => return Ok(Self(path.to_owned())),
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
            _ => files::unfinished_file(&real).map(drop),
        };
        let why = |cause: io::Error| {
            if cause.kind() == io::ErrorKind::NotFound {
                "its folder does not exist".into()
            } else {
                cause.kind().to_string()
            }
        };
        writable.map(|()| Self(real)).map_err(|cause| {
            bad_input(format!("cannot write {} ({}); choose another file with {flag}", path.display(), why(cause)))
        })
    }

    /// A device or a pipe, such as /dev/null, must be written to and not replaced.
    pub fn is_replaced(&self) -> bool {
        !self.0.exists() || self.0.is_file()
    }

    pub fn write(&self, content: &[u8]) -> Result<()> {
        let written =
            if self.is_replaced() { files::write_atomically(&self.0, content) } else { fs::write(&self.0, content) };
        written.map_err(|cause| bad_input(format!("cannot write {}: {cause}", self.0.display())))
    }
}
