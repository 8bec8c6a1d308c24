//! Who the program is. Inside it is always `nobody`; outside it is the judge's user, or `nobody` in place of root.

use nix::unistd::{getegid, geteuid};
use std::{fs, io, os::unix::fs::MetadataExt, path::Path};

pub(crate) const NOBODY: u32 = 65534;

/// The ranges of ids that exist in this process's user namespace, as (first, count).
fn own_ranges(map: &str) -> Vec<(u64, u64)> {
    let text = fs::read_to_string(format!("/proc/self/{map}")).unwrap_or_default();
    let range = |line: &str| {
        let mut numbers = line.split_whitespace().map_while(|word| word.parse().ok());
        Some((numbers.next()?, numbers.nth(1)?))
    };
    text.lines().filter_map(range).collect()
}

/// False for an ordinary user, and for the "root" of a namespace that holds a single id.
pub(crate) fn can_switch_user() -> bool {
    let has_nobody =
        |map| own_ranges(map).iter().any(|&(first, count)| (first..first + count).contains(&NOBODY.into()));
    geteuid().is_root() && has_nobody("uid_map") && has_nobody("gid_map")
}

/// Root maps every id to itself, so that the launcher can reach toolchains in private folders before it switches.
pub(crate) fn write_maps(launcher: u32, switch_user: bool) -> io::Result<()> {
    if !switch_user {
        fs::write(format!("/proc/{launcher}/setgroups"), "deny")?;
    }
    for (map, own_id) in [("uid_map", geteuid().as_raw()), ("gid_map", getegid().as_raw())] {
        let lines: String = if switch_user {
            own_ranges(map).iter().map(|(first, count)| format!("{first} {first} {count}\n")).collect()
        } else {
            format!("{NOBODY} {own_id} 1\n")
        };
        fs::write(format!("/proc/{launcher}/{map}"), lines)?;
    }
    Ok(())
}

/// The outermost of a path and the folders above it that is closed to other users.
pub(crate) fn closed_folder(path: &Path) -> Option<&Path> {
    let is_closed = |found: fs::Metadata| found.mode() & if found.is_dir() { 0o001 } else { 0o004 } == 0;
    path.ancestors().filter(|part| fs::metadata(part).is_ok_and(is_closed)).last()
}
