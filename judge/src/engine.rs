//! What every command shares: the sandboxes, the languages, the cache folder and the cores.

use crate::{
    Digest, Error, Result,
    language::Languages,
    parallel::{lock, look_ahead},
};
use assize_sandbox::{Isolation, Pool, Walls};
use std::{
    collections::{HashMap, HashSet},
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, Weak,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    thread,
};

pub struct Judge {
    pub(crate) pool: Pool,
    pub(crate) languages: Languages,
    pub(crate) fresh_builds: AtomicUsize,
    /// Languages whose toolchain cache would have sped up a build.
    pub(crate) missed_caches: Mutex<HashSet<String>>,
    cache: PathBuf,
    jobs: usize,
    /// Threads of [`Self::for_each`] that have work.
    busy: AtomicUsize,
    machine: RwLock<()>,
    building: Mutex<HashMap<Digest, Weak<Mutex<()>>>>,
}

impl Judge {
    /// `languages` names the user's own language file, which need not exist.
    pub fn new(cache: &Path, languages: Option<&Path>, jobs: usize, walls: Walls) -> Result<Self> {
        let cache = fs::create_dir_all(cache).and_then(|()| cache.canonicalize()).map_err(|cause| {
            Error::Input(format!("cannot create {}: {cause}; set ASSIZE_HOME to a writable folder", cache.display()))
        })?;
        let jobs = jobs.max(1);
        // A submission, a validator and a reference for each job, and a few to spare.
        let pool = Pool::new(3 * jobs + 4, walls);
        if pool.shows_sizes_in(&cache) {
            fs::set_permissions(&cache, Permissions::from_mode(0o700))?;
        }
        pool.hide(&cache);
        Ok(Self {
            pool,
            languages: Languages::load(languages)?,
            fresh_builds: AtomicUsize::new(0),
            missed_caches: Mutex::default(),
            cache,
            jobs,
            busy: AtomicUsize::new(0),
            machine: RwLock::new(()),
            building: Mutex::default(),
        })
    }

    pub fn cache(&self) -> &Path {
        &self.cache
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
        let (next, failed, results) = (AtomicUsize::new(0), AtomicBool::new(false), Mutex::new(Vec::new()));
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

    /// Held around every build and test case. It must not be taken twice by one thread.
    pub(crate) fn share_machine(&self) -> RwLockReadGuard<'_, ()> {
        self.machine.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for the other runs to end, and holds new ones back.
    pub(crate) fn take_machine(&self) -> RwLockWriteGuard<'_, ()> {
        self.machine.write().unwrap_or_else(PoisonError::into_inner)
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

/// A dead zygote says nothing about the program, so its work is done again in a new one.
pub(crate) fn surviving_zygotes<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 0..3 {
        match attempt() {
            Err(Error::Sandbox(assize_sandbox::Error::ZygoteDied)) => {}
            other => return other,
        }
    }
    attempt()
}
