//! The resource limits that a program inherits from whoever started the judge.

use crate::spec::{Exit, RunReport};
use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit, setrlimit};

/// With the flag that `ulimit` sets each by.
const LIMITS: [(Resource, &str); 5] = [
    (Resource::RLIMIT_STACK, "-s"),
    (Resource::RLIMIT_AS, "-v"),
    (Resource::RLIMIT_DATA, "-d"),
    (Resource::RLIMIT_CPU, "-t"),
    (Resource::RLIMIT_FSIZE, "-f"),
];

fn lowered() -> impl Iterator<Item = (Resource, &'static str, u64)> {
    let with_value = |(resource, flag)| Some((resource, flag, getrlimit(resource).ok()?.1));
    LIMITS.into_iter().filter_map(with_value).filter(|(_, _, hard)| *hard != RLIM_INFINITY)
}

/// The `ulimit` flags of the hard limits that are in force. No sandbox can lift them, and they can crash a program.
pub fn lowered_limits() -> Vec<&'static str> {
    lowered().map(|(_, flag, _)| flag).collect()
}

/// The flag of a hard limit that may have caused a crash, where the program was promised `bytes` of memory and files.
pub fn limit_to_blame(report: &RunReport, bytes: u64) -> Option<&'static str> {
    let ended_by = |signals: [i32; 2]| signals.map(Exit::Signal).contains(&report.exit);
    let may_be_the_cause = |(resource, _, hard): &(Resource, _, u64)| match resource {
        Resource::RLIMIT_STACK => *hard < bytes && ended_by([libc::SIGSEGV, libc::SIGBUS]),
        Resource::RLIMIT_CPU => report.cpu.as_secs() + 1 >= *hard && ended_by([libc::SIGXCPU, libc::SIGKILL]),
        Resource::RLIMIT_FSIZE => *hard < bytes,
        // Runtimes reserve far more addresses than they use, and fail in any way when they cannot.
        _ => true,
    };
    lowered().find(may_be_the_cause).map(|(_, flag, _)| flag)
}

pub(crate) fn lift_soft_limits() -> nix::Result<()> {
    LIMITS
        .into_iter()
        .try_for_each(|(resource, _)| getrlimit(resource).and_then(|(_, hard)| setrlimit(resource, hard, hard)))
}
