//! Unpacks zip archives that nobody has vouched for.

use crate::{Error, Result};
use std::{
    fs::{self, File},
    io::{self, BufReader, Read},
    os::unix::fs::symlink,
    path::{Component, Path, PathBuf},
};
use zip::ZipArchive;

const MAX_ENTRIES: usize = 500_000;
const MAX_DEPTH: usize = 40;
/// Real test data packs well, so the ratio is held only against archives that unpack to a lot.
const MAX_RATIO: u64 = 200;
const RATIO_APPLIES_ABOVE: u64 = 256 << 20;

/// Unpacks into an empty folder, refusing an archive that leaves it or unpacks to more than `max_bytes`.
/// Symbolic links are recreated as they stand: whoever reads the folder must check where they lead.
pub fn extract(archive: &Path, destination: &Path, max_bytes: u64) -> Result<()> {
    let name = crate::files::file_name(archive);
    let refuse = |why: String| Error::Input(format!("{name} {why}"));
    let damaged = |cause: &dyn std::fmt::Display| {
        refuse(format!("cannot be unpacked ({cause}); download it again, or unpack it yourself and give the folder"))
    };
    let failed = |entry: &Path, cause: io::Error| match is_machines_fault(&cause) {
        true => Error::unwritable(destination, cause),
        false => damaged(&format_args!("{}: {cause}", entry.display())),
    };
    let file = File::open(archive).map_err(|cause| Error::unreadable(archive, cause))?;
    let allowed = max_bytes.min(RATIO_APPLIES_ABOVE.max(file.metadata()?.len().saturating_mul(MAX_RATIO)));
    let mut zip = ZipArchive::new(BufReader::new(file)).map_err(|cause| damaged(&cause))?;
    if zip.len() > MAX_ENTRIES {
        return Err(refuse(format!("holds {} entries, and the limit is {MAX_ENTRIES}", zip.len())));
    }

    let (mut declared, mut paths) = (0u64, Vec::new());
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index).map_err(|cause| damaged(&cause))?;
        declared = declared.saturating_add(entry.size());
        // macOS writes UTF-8 names without the flag that says so.
        let written = str::from_utf8(entry.name_raw()).map(String::from).or_else(|_| entry.name().map(String::from));
        let written = written.map_err(|cause| damaged(&cause))?;
        let path =
            enclosed(&written).ok_or_else(|| refuse(format!("has an entry that escapes its folder: {written}")))?;
        if path.iter().count() > MAX_DEPTH {
            return Err(refuse(format!("nests folders more than {MAX_DEPTH} deep")));
        }
        paths.push(path);
    }
    if declared > allowed {
        return Err(refuse(format!(
            "swells to {} MiB when unpacked, and its limit is {} MiB",
            declared >> 20,
            allowed >> 20
        )));
    }

    // Links come last, and never inside one another, so that nothing is written through one.
    let mut links = Vec::new();
    for (index, path) in paths.iter().enumerate() {
        let mut entry = zip.by_index(index).map_err(|cause| damaged(&cause))?;
        let (target, size) = (destination.join(path), entry.size());
        let mut unpack = || {
            if entry.is_dir() {
                return fs::create_dir_all(&target);
            }
            fs::create_dir_all(target.parent().unwrap_or(destination))?;
            if entry.is_symlink() {
                let points_to = io::read_to_string((&mut entry).take(4096))?;
                links.extend((!points_to.is_empty()).then(|| (points_to, target.clone(), path)));
            } else if io::copy(&mut (&mut entry).take(size + 1), &mut File::create_new(&target)?)? > size {
                return Err(io::Error::other("it swells past its stated size"));
            }
            Ok(())
        };
        unpack().map_err(|cause| failed(path, cause))?;
    }
    links.into_iter().try_for_each(|(points_to, link, path)| symlink(points_to, link).map_err(|it| failed(path, it)))
}

/// Whether the kernel refused for a reason that no archive can give it.
fn is_machines_fault(cause: &io::Error) -> bool {
    use io::ErrorKind::{AlreadyExists, InvalidFilename, InvalidInput, IsADirectory, NotADirectory};
    cause.raw_os_error().is_some()
        && !matches!(cause.kind(), AlreadyExists | InvalidFilename | InvalidInput | IsADirectory | NotADirectory)
}

/// Some Windows tools write backslashes between folders.
fn enclosed(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(name.replace('\\', "/"));
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)).then_some(path)
}
