//! Lets a borderline case have the machine to itself: among this judge's runs, and those of the processes that work
//! for it.

use super::Judge;
use super::turns::Turns;
use crate::Result;
use assize_sandbox::Guards;
use nix::sys::memfd::{MFdFlags, memfd_create};
use serde::{Deserialize, Serialize};
use std::{
    fs::File,
    io,
    os::fd::{AsRawFd, OwnedFd},
    path::PathBuf,
    process,
    sync::OnceLock,
};

#[derive(Default)]
pub(super) struct Machine {
    among_threads: Turns,
    /// A file that processes lock. It has no name, so that a judge that is paused holds up no other.
    own_gate: OnceLock<OwnedFd>,
    /// That of the judge that this one works for.
    parents_gate: OnceLock<PathBuf>,
}

/// What another process needs to know to work for a judge, with all its guards.
#[derive(Serialize, Deserialize)]
pub struct Delegation {
    guards: Guards,
    gate: PathBuf,
}

fn path_of(gate: &OwnedFd) -> PathBuf {
    format!("/proc/{}/fd/{}", process::id(), gate.as_raw_fd()).into()
}

/// A lock belongs to one opening of the file, and ends with it. A gate that cannot be opened has lost its owner.
fn locked(gate: Option<PathBuf>, lock: fn(&File) -> io::Result<()>) -> Option<File> {
    File::open(gate?).ok().filter(|file| lock(file).is_ok())
}

impl Judge {
    /// For a process that this one starts, which passes it to [`Self::work_for`].
    pub fn delegate(&self) -> Result<Delegation> {
        let new_gate = memfd_create("gate", MFdFlags::MFD_CLOEXEC).map_err(io::Error::from)?;
        let gate = path_of(self.machine.own_gate.get_or_init(|| new_gate));
        Ok(Delegation { guards: self.pool.guards(), gate })
    }

    pub fn work_for(&self, Delegation { guards, gate }: Delegation) {
        self.pool.adopt(guards);
        self.machine.parents_gate.get_or_init(|| gate);
    }

    /// Held around every build and test case. It must not be taken twice by one thread.
    pub(crate) fn share_machine(&self) -> impl Sized {
        let among_threads = self.machine.among_threads.take(usize::MAX);
        (among_threads, locked(self.machine.parents_gate.get().cloned(), File::lock_shared))
    }

    /// Whether a borderline case waits for a quiet machine.
    pub(super) fn is_machine_wanted(&self) -> bool {
        self.machine.among_threads.is_wanted()
    }

    /// Keeps half of the cores idle, so that each run can have a whole physical one. `None` where that leaves no other.
    pub(crate) fn quieten_machine(&self) -> Option<impl Sized> {
        let half = self.jobs() / 2;
        (half > 1).then(|| self.machine.among_threads.take(half))
    }

    /// Waits for the other runs to end, and holds new ones back.
    pub(crate) fn take_machine(&self) -> impl Sized {
        let among_threads = self.machine.among_threads.take(1);
        (among_threads, locked(self.machine.own_gate.get().map(path_of), File::lock))
    }
}

#[test]
fn a_delegate_hides_the_same_paths_and_waits_while_the_machine_is_taken() {
    let folders = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let [parent, child] = [0, 1].map(|it| Judge::new(folders[it].path(), None, 1, crate::Walls::Namespaces).unwrap());
    let secrets = folders[2].path().canonicalize().unwrap();
    parent.hide(&secrets);
    child.work_for(parent.delegate().unwrap());
    assert!(child.pool.guards().hidden.contains(&secrets));

    let gate = || File::open(child.machine.parents_gate.get().unwrap()).unwrap();
    let alone = parent.take_machine();
    assert!(gate().try_lock_shared().is_err());
    drop(alone);
    let _shared = child.share_machine();
    assert!(gate().try_lock().is_err());
}
