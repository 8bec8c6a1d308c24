//! Tells when a library has been installed, removed or edited, so that no result from before is used again.
//!
//! An environment may hold 200,000 files. So only the top of each folder is looked at, where any installer leaves a
//! trace, and the whole of the packages that a program names.

use crate::{Digest, files, parallel::lock};
use std::{
    collections::{BTreeSet, HashMap},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::Mutex,
    time::{Duration, Instant},
};
use walkdir::WalkDir;

/// One look serves the builds of this long a time.
const FRESH_FOR: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub(crate) struct Libraries {
    folders: Vec<PathBuf>,
    survey: Mutex<Option<Survey>>,
}

#[derive(Debug)]
struct Survey {
    taken: Instant,
    top: Digest,
    packages: HashMap<String, Digest>,
}

/// By size and time alone, which stay the same in each new container of one image.
fn digest_of(folder: &Path, depth: usize) -> Option<Digest> {
    folder.is_dir().then(|| {
        let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).into_iter();
        let entries = walk.filter_entry(|entry| !files::is_litter(&entry.file_name().to_string_lossy())).flatten();
        let described = entries.map(|entry| {
            let file = entry.path().metadata().ok().filter(|found| found.is_file());
            (entry.path().to_string_lossy().into_owned(), file.map(|it| (it.len(), it.mtime(), it.mtime_nsec())))
        });
        Digest::of(&BTreeSet::from_iter(described))
    })
}

/// The words on each line that may load a library.
fn named_packages(source: &[u8]) -> impl Iterator<Item = &str> {
    let loads = |line: &&str| ["import", "include", "require"].iter().any(|word| line.contains(word));
    let lines = source.utf8_chunks().flat_map(|chunk| chunk.valid().lines()).filter(loads);
    lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c))).filter(|it| !it.is_empty())
}

impl Libraries {
    pub(super) fn new(folders: Vec<PathBuf>) -> Self {
        Self { folders, survey: Mutex::default() }
    }

    pub fn digest_for<'s>(&self, sources: impl Iterator<Item = &'s [u8]>) -> Digest {
        let names: BTreeSet<&str> = sources.flat_map(named_packages).collect();
        let in_each = |name: &str, depth| {
            Digest::of(&Vec::from_iter(self.folders.iter().map(|folder| digest_of(&folder.join(name), depth))))
        };
        let mut survey = lock(&self.survey);
        survey.take_if(|survey| survey.taken.elapsed() > FRESH_FOR);
        let new_survey = || Survey { taken: Instant::now(), top: in_each("", 1), packages: HashMap::new() };
        let Survey { top, packages, .. } = survey.get_or_insert_with(new_survey);
        let whole = |name: &str| *packages.entry(name.into()).or_insert_with(|| in_each(name, usize::MAX));
        Digest::of(&(*top, Vec::from_iter(names.into_iter().map(whole))))
    }
}
