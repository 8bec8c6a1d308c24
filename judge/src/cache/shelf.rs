//! Folders that are made once and used often, such as builds and unpacked problems, with a cap on their total size.
//!
//! An item is filled as a draft, gets a seal with the digest of its files, and is then renamed into place. One whose
//! files no longer match its seal counts as missing.

use super::Stamp;
use crate::{
    Digest, Error, Result,
    files::{self, TemporaryFolder},
};
use serde::{Deserialize, Serialize};
use std::{
    cmp::Reverse,
    fs::{self, File},
    io::{self, Write},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    time::SystemTime,
};

/// The one file in an item that is not the item's own.
pub const SEAL: &str = ".assize-seal";
const DRAFTS: &str = ".drafts";
/// A file with a byte for each `GRAIN` that was added since the shelf was last pruned.
const TALLY: &str = ".tally";
/// No item counts as smaller, so the cap bounds their number too.
const GRAIN: u64 = 64 << 10;
/// A small item is read whole whenever it is opened. A larger one is synced once, and then known by its stamps.
const SMALL_BYTES: u64 = 16 << 20;

#[derive(Serialize, Deserialize)]
struct Seal {
    content: String,
    stamps: String,
    bytes: u64,
}

pub struct Shelf {
    folder: PathBuf,
    max_bytes: u64,
}

#[derive(Debug)]
pub struct Item {
    path: PathBuf,
    content: String,
    /// As they were when it was opened.
    stamps: Digest,
    /// A shared lock, which keeps pruning away.
    _in_use: File,
}

/// The files and links in a folder, in order.
struct Listing<'f> {
    folder: &'f Path,
    files: Vec<(PathBuf, Stamp)>,
}

impl<'f> Listing<'f> {
    fn of(folder: &'f Path) -> io::Result<Self> {
        let mut files = Vec::new();
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            if !entry.file_type().is_dir() && name != SEAL {
                // A sandbox without namespaces links to these files.
                files.push((name.to_owned(), Stamp::of_content(entry.metadata()?)));
            }
        }
        Ok(Self { folder, files })
    }

    fn stamps(&self) -> Digest {
        Digest::of(&Vec::from_iter(self.files.iter().map(|(name, stamp)| (name.to_string_lossy(), stamp))))
    }

    fn content(&self) -> io::Result<String> {
        let mut digests = Vec::new();
        for (name, _) in &self.files {
            let path = self.folder.join(name);
            let digest = match fs::read_link(&path) {
                Ok(target) => Digest::of_bytes(target.as_os_str().as_bytes()),
                Err(_) => Digest::of_reader(File::open(path)?)?,
            };
            digests.push((name.to_string_lossy(), digest));
        }
        Ok(Digest::of(&digests).to_string())
    }
}

impl Item {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether nothing has written to it, or deleted from it, since it was opened.
    pub(crate) fn is_untouched(&self) -> bool {
        Listing::of(&self.path).is_ok_and(|listing| listing.stamps() == self.stamps)
    }

    /// Reads all of it, and so also finds damage that left no stamp.
    pub(crate) fn is_whole(&self) -> bool {
        Listing::of(&self.path).and_then(|listing| listing.content()).is_ok_and(|content| content == self.content)
    }
}

fn read_seal(item: &Path) -> Option<Seal> {
    serde_json::from_slice(&fs::read(item.join(SEAL)).ok()?).ok()
}

fn write_seal(item: &Path) -> io::Result<u64> {
    // An archive may bring a file or a link of that name.
    let _ = fs::remove_file(item.join(SEAL));
    let mut file = File::create_new(item.join(SEAL))?;
    let listing = Listing::of(item)?;
    let bytes = listing.files.iter().map(|(_, stamp)| stamp.bytes).sum();
    if bytes > SMALL_BYTES {
        nix::unistd::syncfs(&file)?;
    }
    let seal = Seal { content: listing.content()?, stamps: listing.stamps().to_string(), bytes };
    file.write_all(&serde_json::to_vec(&seal)?)?;
    Ok(bytes)
}

impl Shelf {
    pub fn new(cache: &Path, name: &str, max_bytes: u64) -> Self {
        Self { folder: cache.join(name), max_bytes }
    }

    pub fn open(&self, name: &str) -> Option<Item> {
        let path = self.folder.join(name);
        let in_use = File::open(path.join(SEAL)).ok()?;
        in_use.lock_shared().ok()?;
        let _ = in_use.set_modified(SystemTime::now());
        // Read by path, since the item may have been pruned while this waited for the lock.
        let seal = read_seal(&path)?;
        let stamps = Listing::of(&path).ok()?.stamps();
        let is_known = seal.bytes > SMALL_BYTES && seal.stamps == stamps.to_string();
        let item = Item { path, content: seal.content, stamps, _in_use: in_use };
        (is_known || item.is_whole()).then_some(item)
    }

    /// An empty folder to fill. It goes unless it is kept, even after `kill -9`.
    pub fn draft(&self) -> Result<TemporaryFolder> {
        TemporaryFolder::new(&self.folder.join(DRAFTS)).map_err(|cause| Error::unwritable(&self.folder, cause))
    }

    /// If another process has finished the same item first, its copy serves.
    pub fn keep(&self, name: &str, draft: TemporaryFolder) -> Result<Item> {
        let path = self.folder.join(name);
        let bytes = write_seal(draft.path()).map_err(|cause| Error::unwritable(&self.folder, cause))?;
        if let Some(item) = self.open(name) {
            return Ok(item);
        }
        self.discard(&path);
        self.make_room(bytes);
        let renamed = fs::rename(draft.path(), &path);
        drop(draft);
        self.open(name).ok_or_else(|| Error::unwritable(&path, renamed.err().unwrap_or(io::ErrorKind::NotFound.into())))
    }

    pub fn open_or_fill(&self, name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<Item> {
        if let Some(item) = self.open(name) {
            return Ok(item);
        }
        let draft = self.draft()?;
        fill(draft.path())?;
        self.keep(name, draft)
    }

    /// The seal goes first, so that a part is never opened.
    pub(crate) fn discard(&self, item: &Path) {
        let _ = fs::remove_file(item.join(SEAL));
        let _ = fs::remove_dir_all(item);
    }

    /// Prunes whenever a sixteenth of the cap has been added.
    fn make_room(&self, bytes: u64) {
        let path = self.folder.join(TALLY);
        let is_new = !path.exists();
        let Ok(mut tally) = File::options().create(true).append(true).open(path) else { return };
        let _ = tally.write_all(&vec![b'.'; (bytes / GRAIN) as usize + 1]);
        if is_new || tally.metadata().is_ok_and(|tally| tally.len() * GRAIN > self.max_bytes / 16) {
            let _ = tally.set_len(0);
            self.prune(self.max_bytes.saturating_sub(bytes));
        }
    }

    /// Removes what has no seal, and the least recently used items beyond `room`.
    fn prune(&self, room: u64) {
        let mut items = Vec::new();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let path = entry.path();
            match fs::metadata(path.join(SEAL)).and_then(|seal| seal.modified()) {
                Ok(used) => items.push((Reverse(used), path)),
                Err(_) if [DRAFTS, TALLY].contains(&&*files::file_name(&path)) => {}
                Err(_) => self.discard(&path),
            }
        }
        items.sort();
        let mut total = 0;
        for (_, path) in items {
            total += read_seal(&path).map_or(0, |seal| seal.bytes).max(GRAIN);
            // On NFS, an exclusive lock needs a file that is open for writing.
            if total > room
                && let Ok(seal) = File::options().write(true).open(path.join(SEAL))
                && seal.try_lock().is_ok()
            {
                self.discard(&path);
            }
        }
    }
}

#[test]
fn the_oldest_items_go_unless_they_are_in_use() {
    let cache = tempfile::tempdir().unwrap();
    let shelf = Shelf::new(cache.path(), "shelf", 3 << 20);
    let add = |name: &str| {
        let item = shelf.open_or_fill(name, |draft| Ok(fs::write(draft.join("data"), vec![7; 1 << 20])?)).unwrap();
        let used = SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(name.parse().unwrap());
        item._in_use.set_modified(used).unwrap();
        item
    };
    let _in_use = add("1");
    ["2", "3", "4", "5"].into_iter().for_each(|name| drop(add(name)));
    let kept: Vec<_> = ["1", "2", "3", "4", "5"].into_iter().filter(|name| shelf.open(name).is_some()).collect();
    assert_eq!(kept, ["1", "3", "4", "5"]);
}
