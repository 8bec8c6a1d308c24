//! Writes an archive's entries, whatever its format, inside one folder and within the limits.

use super::Unread;
use crate::{Error, Result, files};
use std::{
    fmt::Display,
    fs::{self, File},
    io::{self, Read},
    os::unix::fs::symlink,
    path::{Component, Path, PathBuf},
};

pub(super) const MAX_ENTRIES: usize = 500_000;
const MAX_DEPTH: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Folder,
    File,
    /// Its content is where it leads.
    Link,
}

pub(super) struct Unpacking<'a> {
    archive: &'a Path,
    destination: &'a Path,
    pub allowed_bytes: u64,
    declared_bytes: u64,
    entries: usize,
    /// Where each leads, and its own path. They come last, so that nothing is written through one.
    links: Vec<(String, PathBuf)>,
    unread: Vec<Unread>,
}

pub(super) fn damaged(archive: &Path, cause: impl Display) -> Error {
    Error::Input(format!("{} cannot be unpacked ({cause})", files::file_name(archive)))
}

impl<'a> Unpacking<'a> {
    pub fn new(archive: &'a Path, destination: &'a Path, allowed_bytes: u64) -> Self {
        Self {
            archive,
            destination,
            allowed_bytes,
            declared_bytes: 0,
            entries: 0,
            links: Vec::new(),
            unread: Vec::new(),
        }
    }

    pub fn damaged(&self, cause: impl Display) -> Error {
        damaged(self.archive, cause)
    }

    fn refusal(&self, why: String) -> Error {
        Error::Input(format!("{} {why}", files::file_name(self.archive)))
    }

    /// Counts an entry against the limits, and gives its path in the destination.
    pub fn admit(&mut self, name: &str, size: u64) -> Result<PathBuf> {
        self.entries += 1;
        self.declared_bytes = self.declared_bytes.saturating_add(size);
        // Some Windows tools write backslashes between folders.
        let path = PathBuf::from(name.replace('\\', "/"));
        let why = if !path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            format!("has an entry that escapes its folder: {name}")
        } else if path.iter().count() > MAX_DEPTH {
            format!("nests folders more than {MAX_DEPTH} deep")
        } else if self.entries > MAX_ENTRIES {
            format!("holds more than {MAX_ENTRIES} entries, which is the limit")
        } else if self.declared_bytes > self.allowed_bytes {
            format!("swells past its limit of {} MiB when unpacked", self.allowed_bytes >> 20)
        } else {
            return Ok(path);
        };
        Err(self.refusal(why))
    }

    /// Writes an entry that was admitted. If it cannot be read, the others still are.
    pub fn write(&mut self, path: PathBuf, kind: Kind, size: u64, content: io::Result<impl Read>) -> Result<()> {
        let target = self.destination.join(&path);
        let write = || {
            if kind == Kind::Folder {
                return fs::create_dir_all(&target);
            }
            fs::create_dir_all(target.parent().unwrap_or(self.destination))?;
            if kind == Kind::Link {
                let leads_to = io::read_to_string(content?.take(4096))?;
                self.links.extend((!leads_to.is_empty()).then(|| (leads_to, path.clone())));
                return Ok(());
            }
            let mut file = File::create_new(&target)?;
            match io::copy(&mut content?.take(size.saturating_add(1)), &mut file)? == size {
                true => Ok(()),
                false => Err(io::Error::other("it is cut short, or swells past its stated size")),
            }
        };
        let written = write();
        self.record(path, written)
    }

    fn record(&mut self, path: PathBuf, written: io::Result<()>) -> Result<()> {
        match written {
            Err(cause) if is_machines_fault(&cause) => return Err(Error::unwritable(self.destination, cause)),
            Err(cause) => self.unread.push(Unread { path, why: cause.to_string() }),
            Ok(()) => {}
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<Unread>> {
        for (leads_to, path) in std::mem::take(&mut self.links) {
            // Its folders were all made before any link was, so none of them is one.
            let made = symlink(leads_to, self.destination.join(&path));
            self.record(path, made)?;
        }
        Ok(self.unread)
    }
}

/// Whether the kernel refused for a reason that no archive can give it.
fn is_machines_fault(cause: &io::Error) -> bool {
    use io::ErrorKind::{AlreadyExists, InvalidFilename, InvalidInput, IsADirectory, NotADirectory};
    cause.raw_os_error().is_some()
        && !matches!(cause.kind(), AlreadyExists | InvalidFilename | InvalidInput | IsADirectory | NotADirectory)
}
