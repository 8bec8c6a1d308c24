//! Finished builds on disk, by digest, with a cap on their total size.

use crate::{Digest, Judge, Result, files};
use serde::{Deserialize, Serialize};
use std::{
    cmp::Reverse,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::atomic::Ordering::Relaxed,
    time::{Duration, SystemTime},
};

const BUILDS: &str = "builds";
const MANIFEST: &str = "manifest.json";
const MAX_BYTES: u64 = 2 << 30;
const PRUNE_EVERY_BUILDS: usize = 200;
const PRUNE_EVERY: Duration = Duration::from_secs(3600);

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Manifest {
    Built {
        main: String,
        /// Sources with which it did not build.
        #[serde(default)]
        left_out: Vec<String>,
    },
    Failed {
        message: String,
        /// A time-out or a kill, which may not happen again and so is not kept.
        by_chance: bool,
    },
}

pub(super) struct Entry {
    pub manifest: Manifest,
    pub files: PathBuf,
    /// A shared lock, which keeps pruning away while the program is in use.
    _in_use: Option<File>,
}

fn folder(judge: &Judge, digest: Digest) -> PathBuf {
    judge.cache().join(BUILDS).join(digest.to_string())
}

impl Entry {
    pub fn open(judge: &Judge, digest: Digest) -> Option<Self> {
        let folder = folder(judge, digest);
        let file = File::open(folder.join(MANIFEST)).ok()?;
        file.lock_shared().ok()?;
        let _ = file.set_modified(SystemTime::now());
        // Read by path, since the entry may have been pruned while this waited for the lock.
        let (manifest, bytes): (_, u64) = serde_json::from_slice(&fs::read(folder.join(MANIFEST)).ok()?).ok()?;
        // Nothing is synced, so a power cut can leave a product empty.
        let files = folder.join("files");
        (size_of_files(&files) == bytes).then_some(Self { manifest, files, _in_use: Some(file) })
    }
}

/// Keeps what `compile` leaves in the folder that it is given.
pub(super) fn store(judge: &Judge, digest: Digest, compile: impl FnOnce(&Path) -> Result<Manifest>) -> Result<Entry> {
    let (folder, builds) = (folder(judge, digest), judge.cache().join(BUILDS));
    let stamp = judge.cache().join("pruned");
    let due =
        fs::metadata(&stamp).and_then(|stamp| stamp.modified()).map_or(true, |time| older_than(time, PRUNE_EVERY));
    if judge.fresh_builds.fetch_add(1, Relaxed) % PRUNE_EVERY_BUILDS == PRUNE_EVERY_BUILDS - 1 || due {
        fs::write(stamp, "\n")?;
        prune(&builds, MAX_BYTES);
    }
    if folder.exists() && Entry::open(judge, digest).is_none() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&builds)?;
    let unfinished = tempfile::Builder::new().prefix(files::UNFINISHED).tempdir_in(&builds)?;
    let manifest = compile(&unfinished.path().join("files"))?;
    if let Manifest::Failed { by_chance: true, .. } = manifest {
        return Ok(Entry { manifest, files: PathBuf::new(), _in_use: None });
    }
    let bytes = size_of_files(&unfinished.path().join("files"));
    fs::write(unfinished.path().join(MANIFEST), serde_json::to_vec(&(manifest, bytes)).map_err(io::Error::other)?)?;
    // This fails if another judge finished the same build first, and then its entry serves.
    let renamed = fs::rename(unfinished.path(), &folder);
    Entry::open(judge, digest).ok_or_else(|| renamed.err().unwrap_or(io::ErrorKind::NotFound.into()).into())
}

fn size_of_files(folder: &Path) -> u64 {
    let found = walkdir::WalkDir::new(folder).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
    found.filter(|it| it.is_file()).map(|it| it.len()).sum()
}

fn older_than(time: SystemTime, age: Duration) -> bool {
    time.elapsed().is_ok_and(|elapsed| elapsed > age)
}

/// Removes the least recently used entries beyond `max_bytes`, and whatever a killed judge left unfinished.
pub(super) fn prune(entries: &Path, max_bytes: u64) {
    let mut kept = Vec::new();
    for entry in fs::read_dir(entries).into_iter().flatten().flatten() {
        let path = entry.path();
        let Ok(used) =
            fs::metadata(path.join(MANIFEST)).or_else(|_| entry.metadata()).and_then(|found| found.modified())
        else {
            continue;
        };
        if !files::file_name(&path).starts_with(files::UNFINISHED) {
            kept.push((Reverse(used), path));
        } else if older_than(used, PRUNE_EVERY) {
            let _ = fs::remove_dir_all(path);
        }
    }
    kept.sort();
    let mut total = 0;
    for (_, path) in kept {
        total += size_of_files(&path);
        // On NFS, an exclusive lock needs a file that is open for writing.
        let manifest = File::options().write(true).open(path.join(MANIFEST));
        if total > max_bytes && manifest.as_ref().map_or(true, |file| file.try_lock().is_ok()) {
            let _ = fs::remove_file(path.join(MANIFEST));
            let _ = fs::remove_dir_all(path);
        }
    }
}
