//! A problem as one archive, named by its digest. It is what gets judged by, so an edit on disk changes no verdict
//! until the problem is published again.

use crate::store::site::Database;
use anyhow::{Result, ensure};
use assize_judge::{Digest, Problem, files};
use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};
use walkdir::WalkDir;
use zip::{ZipWriter, write::SimpleFileOptions};

/// A problem takes its name from its archive's.
fn place(cache: &Path, name: &str, digest: &str) -> PathBuf {
    cache.join("served").join(digest).join(format!("{name}.zip"))
}

/// Returns the archive's digest and path. Links are followed as far as the folder around the problem, where contests
/// keep what their problems share.
pub fn pack(problem: &Problem, cache: &Path) -> Result<(String, PathBuf)> {
    let (unfinished, boundary) =
        (files::unfinished_file(&cache.join("package"))?, problem.root.parent().unwrap_or(&problem.root));
    let mut archive = ZipWriter::new(BufWriter::new(unfinished.as_file()));
    let is_wanted = |entry: &walkdir::DirEntry| {
        // A hidden file may matter, as `.timelimit` does.
        let is_litter =
            entry.depth() > 0 && entry.file_type().is_dir() && files::is_litter(&entry.file_name().to_string_lossy());
        !is_litter && entry.path().canonicalize().is_ok_and(|real| real.starts_with(boundary))
    };
    let walk = WalkDir::new(&problem.root).follow_links(true).sort_by_file_name().into_iter();
    // What cannot be read is no part of the problem, which has been loaded whole.
    for entry in walk.filter_entry(is_wanted).flatten().filter(|entry| entry.file_type().is_file()) {
        let (mut file, inside) = (File::open(entry.path())?, entry.path().strip_prefix(&problem.root)?);
        let options =
            SimpleFileOptions::DEFAULT.compression_level(Some(1)).large_file(file.metadata()?.len() >= 1 << 31);
        archive.start_file_from_path(Path::new(&problem.name).join(inside), options)?;
        io::copy(&mut file, &mut archive)?;
    }
    archive.finish()?.flush()?;
    let digest = Digest::of_reader(File::open(unfinished.path())?)?.to_string();
    let path = place(cache, &problem.name, &digest);
    path.parent().map(fs::create_dir_all).transpose()?;
    unfinished.persist(&path)?;
    Ok((digest, path))
}

/// The archive's path, once it is in this machine's cache.
pub async fn fetch(database: &Database, cache: &Path, name: &str, digest: &str) -> Result<PathBuf> {
    let path = place(cache, name, digest);
    if !path.is_file() {
        path.parent().map(fs::create_dir_all).transpose()?;
        let mut unfinished = files::unfinished_file(&path)?;
        database.fetch_package(digest, &mut unfinished).await?;
        ensure!(
            Digest::of_reader(File::open(unfinished.path())?)?.to_string() == digest,
            "the problem {name} arrived damaged"
        );
        unfinished.persist(&path)?;
    }
    Ok(path)
}
