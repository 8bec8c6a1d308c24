//! A problem that comes as an archive is judged from a copy in the cache.

use crate::{
    Digest, Error, Result, archive,
    cache::{Item, Shelf},
    files,
};
use std::{
    fs::File,
    path::{Path, PathBuf},
};

const MAX_UNPACKED_BYTES: u64 = 16 << 30;
/// Of the copies that are not in use.
const MAX_KEPT_BYTES: u64 = 4 << 30;

pub(super) fn is_archive(path: &Path) -> bool {
    path.is_file()
        && path.extension().is_some_and(|found| ["zip", "kpp"].iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// The problem's folder, and what keeps it in the cache.
pub(super) fn unpack(path: &Path, cache: &Path) -> Result<(PathBuf, Item)> {
    if !is_archive(path) {
        return Err(Error::Input(format!("{} is not a problem; give a folder, a .zip or a .kpp", path.display())));
    }
    let digest = File::open(path).and_then(Digest::of_reader).map_err(|cause| Error::unreadable(path, cause))?;
    let extract = |draft: &Path| archive::extract_whole(path, draft, MAX_UNPACKED_BYTES);
    let copy = Shelf::new(cache, "packages", MAX_KEPT_BYTES).open_or_fill(&digest.to_string(), extract)?;
    let root = match &files::entries(copy.path())?[..] {
        [only] if only.is_dir() && !only.is_symlink() => only.clone(),
        _ => copy.path().into(),
    };
    Ok((root, copy))
}
