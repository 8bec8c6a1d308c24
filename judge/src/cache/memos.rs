//! Small values that took long to find, one file each.

use crate::{Digest, files};
use serde::{Serialize, de::DeserializeOwned};
use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

const UNREAD_FOR: Duration = Duration::from_secs(180 * 24 * 3600);

/// A value as JSON, after a checksum that ties it to its key.
pub fn sealed(key: Digest, value: &impl Serialize) -> Option<String> {
    let json = serde_json::to_string(value).ok()?;
    Some(format!("{} {json}", Digest::of(&(key, &json))))
}

/// `None` if the text is not what [`sealed`] gave for this key.
pub fn unsealed<T: DeserializeOwned>(key: Digest, text: &str) -> Option<T> {
    let (checksum, json) = text.split_once(' ')?;
    (Digest::of(&(key, json)).to_string() == checksum).then(|| serde_json::from_str(json).ok())?
}

pub struct Memos(PathBuf);

impl Memos {
    pub fn new(cache: &Path, kind: &str) -> Self {
        Self(cache.join(kind))
    }

    fn file(&self, key: Digest) -> PathBuf {
        self.0.join(key.to_string())
    }

    pub fn recall<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        unsealed(key, &fs::read_to_string(self.file(key)).ok()?)
    }

    /// A value that cannot be written is only found again by the next run.
    pub fn remember(&self, key: Digest, value: &impl Serialize) {
        let Some(text) = sealed(key, value) else { return };
        let _ = files::create_private_folder(&self.0)
            .and_then(|()| files::write_privately(&self.file(key), text.as_bytes()));
        // One key in sixteen starts so.
        if key.to_string().starts_with('0') {
            self.forget_unread();
        }
    }

    pub fn forget(&self, key: Digest) {
        let _ = fs::remove_file(self.file(key));
    }

    pub(crate) fn forget_all(&self) {
        let _ = fs::remove_dir_all(&self.0);
    }

    fn forget_unread(&self) {
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let read = entry.metadata().and_then(|file| file.accessed());
            if read.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > UNREAD_FOR)) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}
