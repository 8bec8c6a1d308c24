//! What every command shares: the sandboxes, the languages, the cache folder and the cores.

pub mod guest;
mod languages;
mod sharing;
mod turns;

pub use sharing::Delegation;

use crate::{
    Digest, Error, Result,
    cache::{Memos, Stamp},
    files,
    language::Languages,
    parallel::{lock, look_ahead},
};
use assize_sandbox::{Isolation, Pool, Walls};
use sharing::Machine;
use std::{
    collections::{HashMap, HashSet},
    fs::File,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, OnceLock, PoisonError, Weak,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

/// With less room than this in the cache, a build may not fit.
const LEAST_FREE_BYTES: u64 = 16 << 20;
const START_AGAIN_AFTER: Duration = Duration::from_millis(50);

pub struct Judge {
    pub(crate) pool: Pool,
    pub(crate) languages: Languages,
    /// Languages whose toolchain cache would have sped up a build.
    pub(crate) missed_caches: Mutex<HashSet<String>>,
    cache: PathBuf,
    own_digest: OnceLock<String>,
    jobs: usize,
    /// Threads of [`Self::for_each`] that have work.
    busy: AtomicUsize,
    machine: Machine,
    building: Mutex<HashMap<Digest, Weak<Mutex<()>>>>,
}

impl Judge {
    /// `languages` names the user's own language file, which need not exist.
    pub fn new(cache: &Path, languages: Option<&Path>, jobs: usize, walls: Walls) -> Result<Self> {
        // It holds copies of secret tests and of programs.
        let created = files::create_private_folder(cache).and_then(|()| files::make_private(cache));
        let cache = created.and_then(|()| cache.canonicalize()).map_err(|cause| match cause.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Error::unwritable(cache, cause),
            _ => Error::Input(format!(
                "cannot use {}: {cause}; set ASSIZE_HOME to a folder of your own",
                cache.display()
            )),
        })?;
        let jobs = jobs.max(1);
        // A submission, a validator and a reference for each job, and a few to spare.
        let pool = Pool::new(3 * jobs + 4, walls);
        pool.hide(&cache);
        Ok(Self {
            pool,
            languages: Languages::load(languages)?,
            own_digest: OnceLock::new(),
            missed_caches: Mutex::default(),
            cache,
            jobs,
            busy: AtomicUsize::new(0),
            machine: Machine::default(),
            building: Mutex::default(),
        })
    }

    pub fn cache(&self) -> &Path {
        &self.cache
    }

    pub fn memos(&self, kind: &str) -> Memos {
        Memos::new(&self.cache, kind)
    }

    /// Of the running binary. It is in the key of every result that is kept, so that none outlives a fix to the judge.
    pub(crate) fn own_digest(&self) -> Result<&str> {
        if let Some(digest) = self.own_digest.get() {
            return Ok(digest);
        }
        let binary = File::open("/proc/self/exe")?;
        let key = Digest::of(&Stamp::from(binary.metadata()?));
        let memos = self.memos("binaries");
        let digest = match memos.recall(key) {
            Some(digest) => digest,
            None => {
                let digest = Digest::of_reader(binary)?.to_string();
                memos.remember(key, &digest);
                digest
            }
        };
        Ok(self.own_digest.get_or_init(|| digest))
    }

    /// Fails unless the cache takes a file, and has room for more.
    pub fn require_room(&self) -> Result<()> {
        let write = || {
            files::create_private_folder(&self.cache)?;
            let disk = nix::sys::statvfs::statvfs(&self.cache)?;
            // Some file systems report no size at all.
            if disk.blocks() > 0 && disk.blocks_available() * disk.fragment_size() < LEAST_FREE_BYTES {
                return Err(ErrorKind::StorageFull.into());
            }
            // A quota shows only in a write, and on NFS only once that is synced.
            let mut file = tempfile::tempfile_in(&self.cache)?;
            file.write_all(&vec![1; 1 << 20])?;
            file.sync_all()
        };
        write().map_err(|cause| Error::unwritable(&self.cache, cause))
    }

    pub fn jobs(&self) -> usize {
        self.jobs
    }

    /// The cores that a task has to itself, which is one where every core has such a task.
    pub fn free_jobs(&self) -> usize {
        (self.jobs + 1).saturating_sub(self.busy.load(Relaxed).max(1)).max(1)
    }

    /// Keeps a path from every program, even if it lies under a system folder.
    pub fn hide(&self, path: &Path) {
        self.pool.hide(path);
    }

    pub fn walls(&self) -> Walls {
        self.pool.walls()
    }

    pub fn isolation(&self) -> Result<Isolation> {
        Ok(self.pool.isolation()?)
    }

    /// Makes every run, now and later, fail as interrupted.
    pub fn interrupt(&self) {
        self.pool.interrupt();
    }

    /// For long work that runs nothing, and would not otherwise notice an interruption.
    pub fn check_interrupted(&self) -> Result<()> {
        if self.pool.is_interrupted() { Err(assize_sandbox::Error::Interrupted.into()) } else { Ok(()) }
    }

    /// Runs numbered jobs on the cores that are free, ahead of a reader that asks for them in rising order.
    /// A job is given a test that turns true once the reader has gone past it.
    pub fn in_order<T: Send, R>(
        &self,
        count: usize,
        job: impl Fn(usize, &dyn Fn() -> bool) -> T + Sync,
        read: impl FnOnce(&mut dyn FnMut(usize) -> T) -> R,
    ) -> R {
        look_ahead(count, self.jobs, &|| self.free_jobs(), &job, read)
    }

    /// Runs a task for each item on every core, and stops at the first error.
    pub fn for_each<I: Sync, T: Send, E: Send>(
        &self,
        items: &[I],
        task: impl Fn(&I) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let next = AtomicUsize::new(0);
        let failed = AtomicBool::new(false);
        let results = Mutex::new(Vec::new());
        let work = || {
            self.busy.fetch_add(1, Relaxed);
            while let index = next.fetch_add(1, Relaxed)
                && index < items.len()
                && !failed.load(Relaxed)
            {
                let result = task(&items[index]);
                failed.fetch_or(result.is_err(), Relaxed);
                lock(&results).push((index, result));
            }
            self.busy.fetch_sub(1, Relaxed);
        };
        thread::scope(|scope| (0..self.jobs.min(items.len())).for_each(|_| drop(scope.spawn(work))));
        let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.sort_by_key(|&(index, _)| index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// The lock that keeps two threads from building the same program.
    pub(crate) fn build_lock(&self, digest: Digest) -> Arc<Mutex<()>> {
        let mut building = lock(&self.building);
        building.retain(|_, entry| entry.strong_count() > 0);
        let entry = building.entry(digest).or_default();
        entry.upgrade().unwrap_or_else(|| {
            let fresh = Arc::default();
            *entry = Arc::downgrade(&fresh);
            fresh
        })
    }
}

/// A mishap says nothing about the program, so the work is done again.
pub(crate) fn despite_mishaps<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    use assize_sandbox::Error::{Paused, Start, ZygoteDied};
    for _ in 0..3 {
        match attempt() {
            Err(Error::Sandbox(ZygoteDied | Paused) | Error::LauncherCrashed) => {}
            // A new executable is busy while a process that another thread is starting still has it open.
            Err(Error::Sandbox(Start(_))) => thread::sleep(START_AGAIN_AFTER),
            other => return other,
        }
    }
    attempt()
}
