//! Unpacks archives that nobody has vouched for.

mod formats;
mod names;
mod unpacking;

pub use names::{CodePage, is_garbled, read_name};

use crate::{Error, Result};
use std::{
    fs::File,
    path::{Path, PathBuf},
};
use unpacking::Unpacking;

/// Real test data packs well, so the ratio is held only against archives that unpack to a lot.
const MAX_RATIO: u64 = 200;
const RATIO_APPLIES_ABOVE: u64 = 256 << 20;
/// The longer of two that overlap comes first.
const ENDINGS: &[&str] =
    &[".zip", ".7z", ".rar", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar", ".tgz", ".tbz2", ".txz", ".gz", ".bz2", ".xz"];

/// An entry that could not be unpacked, in an archive whose other entries could.
pub struct Unread {
    /// From the destination. A file stands there, unless the name itself was the trouble.
    pub path: PathBuf,
    pub why: String,
}

/// An archive's name without its ending, or `None` for any other name.
pub fn stem(name: &str) -> Option<&str> {
    ENDINGS.iter().find_map(|ending| {
        let (stem, found) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        found.eq_ignore_ascii_case(ending).then_some(stem)
    })
}

/// Unpacks into an empty folder, refusing an archive that leaves it or unpacks to more than `max_bytes`.
/// Symbolic links are recreated as they stand: whoever reads the folder must check where they lead.
pub fn extract(archive: &Path, destination: &Path, max_bytes: u64, code_page: Option<CodePage>) -> Result<Vec<Unread>> {
    let file = File::open(archive).map_err(|cause| Error::unreadable(archive, cause))?;
    let by_ratio = RATIO_APPLIES_ABOVE.max(file.metadata()?.len().saturating_mul(MAX_RATIO));
    let mut unpacking = Unpacking::new(archive, destination, max_bytes.min(by_ratio));
    formats::unpack(file, code_page, &mut unpacking)?;
    unpacking.finish()
}

/// As [`extract`], where every entry is needed.
pub fn extract_whole(archive: &Path, destination: &Path, max_bytes: u64) -> Result<()> {
    let extracted = extract(archive, destination, max_bytes, None).and_then(|unread| match unread.first() {
        Some(Unread { path, why }) => Err(unpacking::damaged(archive, format_args!("{}: {why}", path.display()))),
        None => Ok(()),
    });
    extracted.map_err(with_advice)
}

/// For an archive that was named on the command line.
pub fn with_advice(error: Error) -> Error {
    match error {
        Error::Input(why) => {
            Error::Input(format!("{why}; download it again, or unpack it yourself and give the folder"))
        }
        other => other,
    }
}
