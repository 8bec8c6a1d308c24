//! The resource limits that a program inherits from whoever started the judge.

use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit, setrlimit};

/// With the flag that `ulimit` sets each by.
const LIMITS: [(Resource, &str); 5] = [
    (Resource::RLIMIT_STACK, "-s"),
    (Resource::RLIMIT_AS, "-v"),
    (Resource::RLIMIT_DATA, "-d"),
    (Resource::RLIMIT_CPU, "-t"),
    (Resource::RLIMIT_FSIZE, "-f"),
];

/// The `ulimit` flags of the hard limits that are in force. No sandbox can lift them, and they can crash a program.
pub fn lowered_limits() -> Vec<&'static str> {
    let is_lowered = |resource| getrlimit(resource).is_ok_and(|(_, hard)| hard != RLIM_INFINITY);
    LIMITS.into_iter().filter(|(resource, _)| is_lowered(*resource)).map(|(_, flag)| flag).collect()
}

pub(crate) fn lift_soft_limits() -> nix::Result<()> {
    LIMITS
        .into_iter()
        .try_for_each(|(resource, _)| getrlimit(resource).and_then(|(_, hard)| setrlimit(resource, hard, hard)))
}
