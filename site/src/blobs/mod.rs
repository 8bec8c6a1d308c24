//! A problem as one archive, named by its digest. It is what gets judged by, so an edit on disk changes no verdict
//! until the problem is published again. The database holds it, and each machine's cache a copy.

pub mod sql;

use crate::database::Database;
use anyhow::{Result, ensure};
use assize_judge::{
    Digest, Problem,
    cache::{Item, SEAL, Shelf},
    files::{self, TemporaryFolder},
};
use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};
use walkdir::WalkDir;
use zip::{ZipWriter, write::SimpleFileOptions};

/// Of the archives that are not in use.
const MAX_KEPT_BYTES: u64 = 4 << 30;

pub struct Archive {
    pub digest: String,
    pub path: PathBuf,
    _in_use: Item,
}

/// The archives in this machine's cache.
pub struct Archives {
    shelf: Shelf,
}

/// A problem takes its name from its archive's.
fn archive_in(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}.zip"))
}

fn digest_of(path: &Path) -> io::Result<String> {
    Ok(Digest::of_reader(File::open(path)?)?.to_string())
}

/// Links are followed as far as the folder around the problem, where contests keep what their problems share.
fn write_archive(problem: &Problem, path: &Path) -> Result<()> {
    let boundary = problem.root.parent().unwrap_or(&problem.root);
    let mut archive = ZipWriter::new(BufWriter::new(File::create_new(path)?));
    let is_wanted = |entry: &walkdir::DirEntry| {
        // A hidden file may matter, as `.timelimit` does.
        let name = entry.file_name().to_string_lossy();
        let is_litter = name == SEAL || entry.depth() > 0 && entry.file_type().is_dir() && files::is_litter(&name);
        !is_litter && entry.path().canonicalize().is_ok_and(|real| real.starts_with(boundary))
    };
    let walk = WalkDir::new(&problem.root).follow_links(true).sort_by_file_name().into_iter();
    // What cannot be read is no part of the problem, which has been loaded whole.
    for entry in walk.filter_entry(is_wanted).flatten().filter(|entry| entry.file_type().is_file()) {
        let mut file = File::open(entry.path())?;
        let inside = entry.path().strip_prefix(&problem.root)?;
        let options =
            SimpleFileOptions::DEFAULT.compression_level(Some(1)).large_file(file.metadata()?.len() >= 1 << 31);
        archive.start_file_from_path(Path::new(&problem.name).join(inside), options)?;
        io::copy(&mut file, &mut archive)?;
    }
    Ok(archive.finish()?.flush()?)
}

impl Archive {
    fn new(item: Item, name: &str, digest: &str) -> Self {
        Self { digest: digest.into(), path: archive_in(item.path(), name), _in_use: item }
    }
}

impl Archives {
    pub fn new(cache: &Path) -> Self {
        Self { shelf: Shelf::new(cache, "served", MAX_KEPT_BYTES) }
    }

    pub fn pack(&self, problem: &Problem) -> Result<Archive> {
        let draft = self.shelf.draft()?;
        let path = archive_in(draft.path(), &problem.name);
        write_archive(problem, &path).map_err(|cause| cause.context(format!("cannot write {}", path.display())))?;
        let digest = digest_of(&path)?;
        Ok(Archive::new(self.shelf.keep(&digest, draft)?, &problem.name, &digest))
    }

    /// An empty folder, which goes when it is dropped.
    pub fn draft(&self) -> Result<TemporaryFolder> {
        Ok(self.shelf.draft()?)
    }

    pub async fn fetch(&self, database: &Database, name: &str, digest: &str) -> Result<Archive> {
        if let Some(item) = self.shelf.open(digest) {
            return Ok(Archive::new(item, name, digest));
        }
        let draft = self.shelf.draft()?;
        let path = archive_in(draft.path(), name);
        sql::fetch(database, digest, &mut File::create_new(&path)?).await?;
        ensure!(digest_of(&path)? == digest, "the copy of the problem {name} is damaged; upload it again");
        Ok(Archive::new(self.shelf.keep(digest, draft)?, name, digest))
    }
}
