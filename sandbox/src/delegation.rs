//! Whether a cgroup is ours to divide. systemd undoes what is done to a unit's cgroup, unless it has `Delegate=`.

use nix::{NixPath, unistd::geteuid};
use std::{os::unix::fs::MetadataExt, path::Path};

/// systemd.resource-control(5): systemd 251 and later set the second, and somewhat older ones the first, for root.
const MARKS: [&std::ffi::CStr; 2] = [c"trusted.delegate", c"user.delegate"];

fn is_marked(folder: &Path) -> bool {
    MARKS.iter().any(|mark| {
        let mut value = 0u8;
        // SAFETY: both names end in null, and `value` has room for the one byte that is asked for.
        let read =
            |path: &std::ffi::CStr| unsafe { libc::getxattr(path.as_ptr(), mark.as_ptr(), (&raw mut value).cast(), 1) };
        folder.with_nix_path(read) == Ok(1) && value == b'1'
    })
}

pub(crate) fn is_ours(folder: &Path) -> bool {
    let is_unit =
        |part: &&Path| part.extension().is_some_and(|kind| kind == "service" || kind == "scope" || kind == "slice");
    let mut units = folder.ancestors().filter(is_unit);
    // In a container, or on a machine without systemd, nobody else manages it.
    let Some(unit) = units.next() else { return true };
    let user = geteuid();
    let is_own = |part: &Path| !user.is_root() && part.metadata().is_ok_and(|found| found.uid() == user.as_raw());
    // An older systemd shows it only by giving the unit to its user. A user's own systemd owns all of its units.
    is_marked(unit) || is_own(unit) && !units.any(is_own)
}
