//! What a run's processes are using now, read from `/proc`.

use nix::{
    sys::resource::{UsageWho, getrusage},
    sys::time::TimeValLike,
    unistd::{Pid, getpgid, getsid},
};
use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

/// `/proc` counts in USER_HZ, which is 100 on every supported architecture.
const TICK: Duration = Duration::from_millis(10);

/// The `/proc` folders of the program and its descendants: everything but the zygote and init.
pub(super) struct Processes(Vec<PathBuf>);

impl Processes {
    /// Where the sandbox has no `/proc` of its own.
    pub fn of_group(group: Pid) -> Self {
        let is_member = |path: &PathBuf| id_of(path).is_some_and(|process| getpgid(Some(process)) == Ok(group));
        Self(numbered(Path::new("/proc")).filter(is_member).collect())
    }

    pub fn of_namespace() -> Self {
        let init = Path::new("/proc").join(fs::read_link("/proc/self").unwrap_or_default());
        Self(numbered(Path::new("/proc")).filter(|path| *path != init && path != Path::new("/proc/1")).collect())
    }

    /// Of living processes and the children that they reaped.
    pub fn cpu(&self) -> Duration {
        let ticks = |process: &PathBuf| {
            let stat = read(process, "stat");
            // The name before the fields may itself hold spaces and brackets.
            let fields = stat.rsplit_once(')')?.1.split_whitespace();
            Some(fields.skip(11).take(4).filter_map(|field| field.parse::<u32>().ok()).sum::<u32>())
        };
        TICK * self.0.iter().filter_map(ticks).sum::<u32>()
    }

    /// Resident and swapped pages, and page tables.
    pub fn memory_bytes(&self, limit: u64) -> u64 {
        let statuses: Vec<String> = self.0.iter().filter_map(|process| status_with_memory(process)).collect();
        let total = |key| statuses.iter().map(|status| bytes(status, key)).sum::<u64>();
        let resident = total("VmRSS:");
        let other = total("VmPTE:") + total("VmSwap:");
        if statuses.len() < 2 {
            return resident + other;
        }
        // Resident sizes count a shared page once for each process. The exact figure is dear, so it is read only
        // when it could decide the run.
        let largest = statuses.iter().map(|status| bytes(status, "VmRSS:")).max().unwrap_or(0);
        if resident + other <= limit {
            return largest + other;
        }
        let share = |process: &PathBuf| {
            numbered(&process.join("task")).map(|task| bytes(&read(&task, "smaps_rollup"), "Pss:")).find(|&pss| pss > 0)
        };
        let own_share = |process| share(process).or_else(|| Some(bytes(&status_with_memory(process)?, "VmRSS:")));
        self.0.iter().filter_map(own_share).sum::<u64>().max(largest) + other
    }

    /// The longest that any one thread has waited for a core.
    pub fn queued(&self) -> Duration {
        let tasks = self.0.iter().flat_map(|process| numbered(&process.join("task")));
        let waits = tasks.filter_map(|task| read(&task, "schedstat").split(' ').nth(1)?.parse().ok());
        Duration::from_nanos(waits.max().unwrap_or(0))
    }
}

/// The CPU time and peak resident size of the processes that init has reaped.
pub(super) fn reaped() -> (Duration, u64) {
    getrusage(UsageWho::RUSAGE_CHILDREN).map_or((Duration::ZERO, 0), |usage| {
        let micros = (usage.user_time() + usage.system_time()).num_microseconds();
        (Duration::from_micros(micros as u64), usage.max_rss() as u64 * 1024)
    })
}

fn id_of(process: &Path) -> Option<Pid> {
    Some(Pid::from_raw(process.file_name()?.to_str()?.parse().ok()?))
}

/// The process groups in a session.
pub(super) fn groups_in(session: Pid) -> Vec<Pid> {
    let processes = numbered(Path::new("/proc")).filter_map(|path| id_of(&path));
    processes.filter(|&process| getsid(Some(process)) == Ok(session)).flat_map(|it| getpgid(Some(it))).collect()
}

/// Once a main thread has exited, only the other threads' files show the memory.
fn status_with_memory(process: &Path) -> Option<String> {
    let shown = |folder: &Path| Some(read(folder, "status")).filter(|status| status.contains("\nVmRSS:"));
    shown(process).or_else(|| numbered(&process.join("task")).find_map(|task| shown(&task)))
}

fn numbered(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_name().as_encoded_bytes()[0].is_ascii_digit()).map(|entry| entry.path())
}

/// Empty if the process has just gone. A process's name need not be UTF-8.
fn read(folder: &Path, file: &str) -> String {
    String::from_utf8_lossy(&fs::read(folder.join(file)).unwrap_or_default()).into_owned()
}

fn bytes(text: &str, key: &str) -> u64 {
    let kib = text.split('\n').find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse::<u64>().ok());
    kib.unwrap_or(0) * 1024
}
