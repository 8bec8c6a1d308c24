//! The hard memory limit. Verdicts come from polling in every mode; a cgroup stops what polling cannot see in time.

use crate::delegation;
use nix::unistd::{UnlinkatFlags, unlinkat};
use serde::{Deserialize, Serialize};
use std::{
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
    process, thread,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

/// Room for the zygote and for kernel memory, so that polling reaches the limit first.
const SLACK_BYTES: u64 = 64 << 20;
const JUDGE_LEAF: &str = "assize-judge";

/// The judge's own cgroup, in which it may make memory cgroups.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CgroupParent {
    folder: PathBuf,
    pub unified: bool,
    moved_judge: bool,
}

impl CgroupParent {
    pub fn find() -> Option<Self> {
        let memberships = fs::read_to_string("/proc/self/cgroup").ok()?;
        let own_path = |controller: &str| {
            memberships.lines().find_map(|line| {
                let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
                controllers.split(',').any(|name| name == controller).then_some(path)
            })
        };
        let (unified, path) = own_path("memory").map(|path| (false, path)).or(own_path("").map(|path| (true, path)))?;
        let mut parent = Self { folder: mounted_folder(Path::new(path), unified)?, unified, moved_judge: false };
        if !delegation::is_ours(&parent.folder) {
            return None;
        }
        if unified && !parent.lists_memory("cgroup.subtree_control") {
            parent.delegate_memory()?;
        }
        match parent.create(SLACK_BYTES) {
            Ok(trial) => trial.remove(),
            Err(_) => {
                parent.restore();
                return None;
            }
        }
        Some(parent)
    }

    fn lists_memory(&self, file: &str) -> bool {
        fs::read_to_string(self.folder.join(file))
            .is_ok_and(|text| text.split_whitespace().any(|name| name == "memory"))
    }

    /// Version 2 lets only an empty cgroup limit its children. A judge that has one to itself steps down into a leaf.
    fn delegate_memory(&mut self) -> Option<()> {
        let members = fs::read_to_string(self.folder.join("cgroup.procs")).ok()?;
        if members.trim() != process::id().to_string() || !self.lists_memory("cgroup.controllers") {
            return None;
        }
        let leaf = self.folder.join(JUDGE_LEAF);
        fs::create_dir_all(&leaf).ok()?;
        self.moved_judge = true;
        // A failure here shows in the trial cgroup, which then has no memory files.
        let _ = fs::write(leaf.join("cgroup.procs"), "0")
            .and_then(|()| fs::write(self.folder.join("cgroup.subtree_control"), "+memory"));
        Some(())
    }

    /// Undoes `delegate_memory`, once every sandbox has gone.
    pub fn restore(&self) {
        if self.moved_judge {
            let _ = fs::write(self.folder.join("cgroup.subtree_control"), "-memory");
            let _ = fs::write(self.folder.join("cgroup.procs"), "0");
            let _ = fs::remove_dir(self.folder.join(JUDGE_LEAF));
        }
    }

    pub fn create(&self, memory_bytes: u64) -> io::Result<Cgroup> {
        // Judges in different PID namespaces may share a cgroup, so the process id alone is not unique.
        let nanos = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().subsec_nanos();
        let name = format!("assize-{}-{nanos}", process::id());
        let folder = self.folder.join(&name);
        fs::create_dir(&folder)?;
        self.configure(&folder, name, memory_bytes).inspect_err(|_| drop(fs::remove_dir(&folder)))
    }

    fn configure(&self, folder: &Path, name: String, memory_bytes: u64) -> io::Result<Cgroup> {
        let limit = memory_bytes.saturating_add(SLACK_BYTES).to_string();
        let (memory, swap, swap_limit, members, events) = if self.unified {
            ("memory.max", "memory.swap.max", "0", "cgroup.procs", "memory.events")
        } else {
            // Moving one thread through `tasks` avoids a global lock that takes milliseconds.
            ("memory.limit_in_bytes", "memory.memsw.limit_in_bytes", limit.as_str(), "tasks", "memory.oom_control")
        };
        let open = |file| File::options().write(true).open(folder.join(file));
        open(memory)?.write_all(limit.as_bytes())?;
        // The file is absent where the kernel does not account for swap.
        if let Ok(mut file) = open(swap) {
            file.write_all(swap_limit.as_bytes())?;
        }
        let peak = (!self.unified).then(|| File::open(folder.join("memory.max_usage_in_bytes"))).transpose()?;
        let kills = KillCounter { events: File::open(folder.join(events))?, peak, memory_bytes };
        Ok(Cgroup { parent: File::open(&self.folder)?, name, members: open(members)?, kills })
    }
}

/// Where a cgroup path appears in the file system. In a container the mount may show only a subtree.
fn mounted_folder(cgroup: &Path, unified: bool) -> Option<PathBuf> {
    fs::read_to_string("/proc/self/mountinfo").ok()?.lines().find_map(|line| {
        let (mount, filesystem) = line.split_once(" - ")?;
        let mut filesystem = filesystem.split(' ');
        let kind = filesystem.next()?;
        let options = filesystem.nth(1)?;
        let wanted =
            if unified { kind == "cgroup2" } else { kind == "cgroup" && options.split(',').any(|o| o == "memory") };
        let mut mount = mount.split(' ').skip(3);
        let root = mount.next()?;
        let mount_point = mount.next()?;
        wanted.then_some(Path::new(mount_point).join(cgroup.strip_prefix(root).ok()?))
    })
}

/// One sandbox's cgroup, held by descriptors because its path is out of reach after the root changes.
pub(crate) struct Cgroup {
    parent: File,
    name: String,
    members: File,
    pub kills: KillCounter,
}

impl Cgroup {
    /// Moves the calling process in, and closes every descriptor that could change a cgroup.
    pub fn join(mut self) -> io::Result<KillCounter> {
        self.members.write_all(b"0")?;
        Ok(self.kills)
    }

    pub fn remove(self) {
        // The last process can stay listed for a moment after it is reaped.
        for _ in 0..200 {
            if unlinkat(&self.parent, self.name.as_str(), UnlinkatFlags::RemoveDir) != Err(nix::Error::EBUSY) {
                return;
            }
            thread::sleep(Duration::from_millis(5));
        }
    }
}

/// Why the kernel killed a process for memory. Its counter of kills does not tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shortage {
    Own,
    /// Of the machine or of an outer cgroup, which says nothing about the program.
    Outside,
}

pub(crate) struct KillCounter {
    events: File,
    /// Version 1 has no count of the times that the cgroup's own limit was reached.
    peak: Option<File>,
    memory_bytes: u64,
}

fn text_of(file: &File) -> String {
    let mut buffer = [0; 512];
    let length = file.read_at(&mut buffer, 0).unwrap_or(0);
    String::from_utf8_lossy(&buffer[..length]).into_owned()
}

impl KillCounter {
    /// `None` unless the kernel has killed a process in this cgroup for memory.
    pub fn shortage(&self) -> Option<Shortage> {
        let events = text_of(&self.events);
        let happened = |event| events.lines().any(|line| line.strip_prefix(event).is_some_and(|count| count != "0"));
        let is_own = || match &self.peak {
            Some(peak) => text_of(peak).trim().parse().is_ok_and(|bytes: u64| bytes > self.memory_bytes),
            None => happened("oom "),
        };
        happened("oom_kill ").then(|| if is_own() { Shortage::Own } else { Shortage::Outside })
    }
}
