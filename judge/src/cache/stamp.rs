use serde::Serialize;
use std::{fs::Metadata, os::unix::fs::MetadataExt};

/// What any write to a file changes. It tells without reading the file that a digest of it still holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Stamp {
    pub bytes: u64,
    inode: u64,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    /// Without the time of the last change of status, which a new hard link moves too.
    pub fn of_content(file: Metadata) -> Self {
        Self { changed: (0, 0), ..file.into() }
    }
}

impl From<Metadata> for Stamp {
    fn from(file: Metadata) -> Self {
        Self {
            bytes: file.len(),
            inode: file.ino(),
            modified: (file.mtime(), file.mtime_nsec()),
            changed: (file.ctime(), file.ctime_nsec()),
        }
    }
}
