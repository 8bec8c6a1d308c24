//! The files of an exported package, and their way into a folder or a zip.

use crate::{Data, Error, Result, Source, files};
use serde::Serialize;
use std::{
    collections::BTreeMap,
    fs::{self, OpenOptions},
    io::{self, BufWriter, Write},
    os::unix::fs::OpenOptionsExt,
    path::Path,
};
use zip::{ZipWriter, write::SimpleFileOptions};

#[derive(Default)]
pub struct Package {
    /// By their paths.
    files: BTreeMap<String, Data>,
    /// Each says in a clause how the package differs from the problem.
    pub cautions: Vec<String>,
}

/// The format's two scripts must be executable.
fn mode_of(path: &str) -> u32 {
    if path.ends_with("/build") || path.ends_with("/run") { 0o755 } else { 0o644 }
}

impl Package {
    pub fn add(&mut self, path: impl Into<String>, content: Data) {
        self.files.insert(path.into(), content);
    }

    pub fn add_text(&mut self, path: impl Into<String>, text: impl Into<String>) {
        self.add(path, text.into().into_bytes().into());
    }

    pub(super) fn add_yaml(&mut self, path: impl Into<String>, value: &impl Serialize) -> Result<()> {
        self.add_text(path, serde_saphyr::to_string(value).map_err(io::Error::other)?);
        Ok(())
    }

    pub(super) fn add_source(&mut self, folder: &str, source: Source) {
        source.files.into_iter().for_each(|(name, content)| self.add(format!("{folder}/{name}"), content.into()));
    }

    pub(super) fn has_within(&self, path: &str) -> bool {
        self.files.keys().any(|other| Path::new(other).starts_with(path))
    }

    /// How many cases it has, the samples among them.
    pub fn case_count(&self) -> usize {
        self.files.keys().filter(|path| path.starts_with("data/") && path.ends_with(".in")).count()
    }

    /// Whole or not at all, and for its owner alone, since it holds the secret tests.
    pub fn write_folder(&self, folder: &Path) -> Result<()> {
        let written = files::create_folder_once(folder, |draft| {
            files::make_private(draft)?;
            for (path, content) in &self.files {
                let target = draft.join(path);
                fs::create_dir_all(target.parent().unwrap_or(draft))?;
                let mut file = OpenOptions::new().write(true).create_new(true).mode(mode_of(path)).open(target)?;
                io::copy(&mut content.open()?, &mut file)?;
            }
            io::Result::Ok(())
        });
        written.map_err(|cause| unwritable(folder, &cause))
    }

    /// As [`Self::write_folder`]. DOMjudge wants no folder around the files.
    pub fn write_zip(&self, archive: &Path) -> Result<()> {
        let write = || {
            let draft = files::unfinished_file(archive)?;
            let mut zip = ZipWriter::new(BufWriter::new(draft.as_file()));
            for (path, content) in &self.files {
                let options = SimpleFileOptions::DEFAULT.large_file(content.length() >= 1 << 31);
                zip.start_file(path, options.unix_permissions(mode_of(path)))?;
                io::copy(&mut content.open()?, &mut zip)?;
            }
            zip.finish()?.flush()?;
            io::Result::Ok(draft.persist_noclobber(archive)?)
        };
        write().map(drop).map_err(|cause| unwritable(archive, &cause))
    }
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    Error::Input(format!("cannot write {}: {}", path.display(), cause.kind()))
}

/// With only the letters that a package's names may have.
pub(super) fn proper_name(name: &str) -> String {
    let proper = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && !"_.-".contains(letter), "_");
    let trimmed = proper.trim_matches(['_', '.', '-']);
    if trimmed.is_empty() { "x".into() } else { trimmed.into() }
}
