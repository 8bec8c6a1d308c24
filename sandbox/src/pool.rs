//! Warm zygotes, kept by layout: get one, reset it, and destroy it if the reset fails.

use crate::{
    cgroup::CgroupParent,
    channel::Setup,
    connection::Connection,
    error::Error,
    identity,
    scratch::Scratch,
    spec::{Layout, RunReport, RunSpec, Walls},
};
use serde::{Deserialize, Serialize};
use std::{
    collections::VecDeque,
    env,
    path::{Path, PathBuf},
    process::Child,
    sync::{
        Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};
use wait_timeout::ChildExt;

/// The layers in force beyond the system-call filter, which always is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Isolation {
    pub landlock: bool,
    /// The version of the cgroup that backs the memory limit, if one is writable.
    pub cgroup: Option<u8>,
    /// Whether programs run as another user on the host than the judge's own.
    pub separate_user: bool,
    /// The operator asked for [`Walls::UserAndLandlock`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub without_namespaces: bool,
}

pub struct Pool {
    capacity: usize,
    walls: Walls,
    switch_user: bool,
    cgroup: Option<CgroupParent>,
    landlock: OnceLock<bool>,
    interrupted: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Oldest first.
    idle: VecDeque<Connection>,
    exiting: Vec<Child>,
    hidden: Vec<PathBuf>,
    /// Another pool's, which that one restores.
    adopted_cgroup: Option<CgroupParent>,
}

/// What a pool hides, and where it limits memory.
#[derive(Serialize, Deserialize)]
pub struct Guards {
    pub hidden: Vec<PathBuf>,
    cgroup: Option<CgroupParent>,
}

impl State {
    fn retire(&mut self, connection: Connection) {
        self.exiting.retain_mut(|launcher| matches!(launcher.try_wait(), Ok(None)));
        self.exiting.push(connection.close());
    }

    fn retire_idle(&mut self, keep: usize) {
        while self.idle.len() > keep
            && let Some(oldest) = self.idle.pop_front()
        {
            self.retire(oldest);
        }
    }
}

impl Pool {
    /// A pool that keeps at most `capacity` idle sandboxes.
    pub fn new(capacity: usize, walls: Walls) -> Self {
        Self {
            capacity,
            walls,
            switch_user: identity::can_switch_user(),
            cgroup: CgroupParent::find(),
            landlock: OnceLock::new(),
            interrupted: AtomicBool::new(false),
            state: Mutex::default(),
        }
    }

    pub fn walls(&self) -> Walls {
        self.walls
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps a host path out of sight even if it lies within a mounted folder, such as `/usr/share`.
    pub fn hide(&self, path: &Path) {
        let mut state = self.state();
        if let Ok(path) = path.canonicalize()
            && !state.hidden.iter().any(|hidden| path.starts_with(hidden))
        {
            state.hidden.push(path);
            state.retire_idle(0);
        }
    }

    /// For the pool of a process that this one starts.
    pub fn guards(&self) -> Guards {
        Guards { hidden: self.state().hidden.clone(), cgroup: self.cgroup.clone() }
    }

    /// For before any sandbox is made. Under cgroup v2, a child shares its parent's leaf, and could divide no cgroup
    /// that it found by itself.
    pub fn adopt(&self, Guards { hidden, cgroup }: Guards) {
        hidden.iter().for_each(|path| self.hide(path));
        self.state().adopted_cgroup = cgroup;
    }

    pub fn lease(&self, layout: &Layout) -> Result<Sandbox<'_>, Error> {
        if self.is_interrupted() {
            return Err(Error::Interrupted);
        }
        let mut state = self.state();
        let warm = state.idle.iter().rposition(|idle| idle.layout == *layout).and_then(|at| state.idle.remove(at));
        let connection = match warm {
            Some(connection) => connection,
            None => {
                let hidden = state.hidden.clone();
                let cgroup = state.adopted_cgroup.clone().or_else(|| self.cgroup.clone());
                drop(state);
                Connection::open(Setup {
                    layout: layout.clone(),
                    hidden,
                    cgroup,
                    switch_user: self.switch_user,
                    lodge_in: (self.walls == Walls::UserAndLandlock).then(env::temp_dir),
                })?
            }
        };
        self.landlock.get_or_init(|| connection.landlock);
        Ok(Sandbox { pool: self, connection: Some(connection), once: false })
    }

    /// Sets up a sandbox, if none has been yet, and reports what it got.
    pub fn isolation(&self) -> Result<Isolation, Error> {
        if self.landlock.get().is_none() {
            self.lease(&Layout::new(64 << 20))?;
        }
        Ok(Isolation {
            landlock: self.landlock.get() == Some(&true),
            cgroup: self.cgroup.as_ref().map(|parent| if parent.unified { 2 } else { 1 }),
            separate_user: self.switch_user,
            without_namespaces: self.walls == Walls::UserAndLandlock,
        })
    }

    /// Whether programs could learn the sizes of a folder's files. Landlock guards only their contents.
    pub fn shows_sizes_in(&self, folder: &Path) -> bool {
        self.walls == Walls::UserAndLandlock && identity::closed_folder(folder).is_none()
    }

    /// Ends every run, now and later, with [`Error::Interrupted`].
    pub fn interrupt(&self) {
        self.interrupted.store(true, Ordering::Relaxed);
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let mut state = self.state();
        state.retire_idle(0);
        for mut launcher in state.exiting.drain(..) {
            if !matches!(launcher.wait_timeout(Duration::from_secs(5)), Ok(Some(_))) {
                let _ = launcher.kill().and_then(|()| launcher.wait());
            }
        }
        self.cgroup.iter().for_each(CgroupParent::restore);
    }
}

/// A lease on a warm sandbox. Scratch lasts as long as the lease; processes last for one run.
pub struct Sandbox<'pool> {
    pool: &'pool Pool,
    connection: Option<Connection>,
    once: bool,
}

impl Sandbox<'_> {
    pub fn scratch(&self) -> &Scratch {
        &self.connection.as_ref().expect("held until the lease ends").scratch
    }

    pub fn run(&mut self, spec: RunSpec) -> Result<RunReport, Error> {
        let connection = self.connection.as_mut().expect("held until the lease ends");
        let result = connection.run(spec, &self.pool.interrupted);
        if matches!(result, Err(Error::ZygoteDied)) {
            // Whatever killed this one may have killed the idle ones too, and a retry must not meet them.
            self.pool.state().retire_idle(0);
        }
        result
    }

    /// Keeps the sandbox from being offered to anyone else when the lease ends.
    pub fn use_once(&mut self) {
        self.once = true;
    }
}

impl Drop for Sandbox<'_> {
    fn drop(&mut self) {
        let Some(mut connection) = self.connection.take() else { return };
        let clean = !self.once && connection.reusable && connection.scratch.reset().is_ok();
        let mut state = self.pool.state();
        if clean {
            state.idle.push_back(connection);
            state.retire_idle(self.pool.capacity);
        } else {
            state.retire(connection);
        }
    }
}
