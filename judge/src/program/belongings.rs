//! The files of a build that each run gets a copy of.

use std::{
    collections::BTreeSet,
    io,
    path::{Path, PathBuf},
};

#[derive(Default)]
pub(super) struct Belongings {
    pub names: Vec<PathBuf>,
    pub bytes: u64,
    /// The folder of the file that starts the program. `None` for a problem's driver, which may count the files.
    pub home: Option<PathBuf>,
}

impl Belongings {
    pub fn among(built: &Path, home: Option<&str>, is_kept: impl Fn(&str) -> bool) -> io::Result<Self> {
        let mut belongings = Self { home: home.map(PathBuf::from), ..Self::default() };
        for entry in walkdir::WalkDir::new(built) {
            let entry = entry?;
            let name = entry.path().strip_prefix(built).unwrap_or(entry.path());
            if entry.file_type().is_file() && is_kept(&name.to_string_lossy()) {
                belongings.names.push(name.into());
                belongings.bytes += entry.metadata()?.len().next_multiple_of(4096);
            }
        }
        Ok(belongings)
    }

    /// The files and folders that lie directly in a folder.
    pub fn entries_of<'b>(&'b self, folder: &Path) -> BTreeSet<&'b Path> {
        self.names.iter().filter_map(|name| name.strip_prefix(folder).ok()?.iter().next()).map(Path::new).collect()
    }
}
