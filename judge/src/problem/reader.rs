//! Reads a problem's files without leaving its folder, and collects what is wrong with them.

use crate::{Data, Error, Result, Spool, files, text};
use std::{
    collections::{HashMap, HashSet},
    fs::{self, File},
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
};

const MAX_SETTINGS_BYTES: u64 = 4 << 20;
pub(super) const MAX_DEPTH: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Warning,
    /// It breaks the format, but cannot change a verdict.
    Error,
    /// It could change a verdict, so nothing is judged until it is mended. `verify` still checks the rest.
    Unsound,
    /// Nothing can be judged until it is mended.
    Fatal,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub severity: Severity,
    /// Relative to the problem; empty for the problem as a whole.
    pub file: String,
    pub text: String,
}

impl Note {
    pub fn new(severity: Severity, file: impl AsRef<Path>, text: impl Into<String>) -> Self {
        Self { severity, file: file.as_ref().to_string_lossy().into_owned(), text: text.into() }
    }
}

/// How much of what editors add to a test file is taken out again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Tidy {
    Nothing,
    ByteOrderMark,
    MarkAndLineEnds,
}

/// All paths are relative to the root.
pub(super) struct Reader<'a> {
    pub root: &'a Path,
    pub notes: Vec<Note>,
    /// Whether the package format's rule for names applies.
    pub has_rule_for_names: bool,
    /// Answers that are about to be made. Each is read as [`placeholder`] gives it, whether it exists or not.
    pub awaited: HashSet<PathBuf>,
    /// Groups share cases through links, and each file is hashed once.
    known: HashMap<(PathBuf, Tidy), Data>,
    /// The real paths of the tests and settings that have been read.
    read: HashSet<PathBuf>,
    /// For the tests that had to be tidied.
    spool: Spool,
}

impl<'a> Reader<'a> {
    pub fn new(root: &'a Path, cache: &Path) -> Self {
        Self {
            root,
            notes: Vec::new(),
            has_rule_for_names: false,
            awaited: HashSet::new(),
            known: HashMap::new(),
            read: HashSet::new(),
            spool: Spool::new(cache),
        }
    }

    pub fn has_read(&self, path: &Path) -> bool {
        let path = self.root.join(path);
        self.read.contains(&path) || path.canonicalize().is_ok_and(|real| self.read.contains(&real))
    }

    pub fn warn(&mut self, file: impl AsRef<Path>, text: impl Into<String>) {
        self.notes.push(Note::new(Severity::Warning, file, text));
    }

    pub fn error(&mut self, file: impl AsRef<Path>, text: impl Into<String>) {
        self.notes.push(Note::new(Severity::Error, file, text));
    }

    pub fn unsound(&mut self, file: impl AsRef<Path>, text: impl Into<String>) {
        self.notes.push(Note::new(Severity::Unsound, file, text));
    }

    pub fn fatal(&mut self, file: impl AsRef<Path>, text: impl Into<String>) {
        self.notes.push(Note::new(Severity::Fatal, file, text));
    }

    pub fn has(&self, path: impl AsRef<Path>) -> bool {
        self.awaited.contains(path.as_ref()) || self.root.join(path).symlink_metadata().is_ok()
    }

    pub fn is_folder(&self, path: impl AsRef<Path>) -> bool {
        self.root.join(path).is_dir()
    }

    /// The real path, if it is inside the problem.
    pub fn resolve(&mut self, path: &Path) -> Option<PathBuf> {
        self.resolve_within(path, self.root)
    }

    fn resolve_within(&mut self, path: &Path, boundary: &Path) -> Option<PathBuf> {
        match self.root.join(path).canonicalize() {
            Ok(real) if real.starts_with(boundary) => return Some(real),
            Ok(_) => self.fatal(path, "this is a link that leaves the package; put a copy in its place"),
            Err(cause) => self.fatal(path, format!("cannot be read: {cause}")),
        }
        None
    }

    pub fn entries(&mut self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        let folder = folder.as_ref();
        if !self.has(folder) || self.resolve(folder).is_none() {
            return Ok(Vec::new());
        }
        let path = self.root.join(folder);
        let entries = files::entries(&path).map_err(|cause| Error::unreadable(&path, cause))?;
        let entries = entries.iter().filter_map(|entry| Some(folder.join(entry.file_name()?)));
        let (kept, ignored): (_, Vec<_>) =
            entries.partition(|entry| !self.has_rule_for_names || is_proper_name(&files::file_name(entry)));
        // A leading dash is how a setter leaves a file out on purpose.
        for entry in ignored.iter().filter(|entry| !files::file_name(entry).starts_with('-')) {
            let severity = if entry.starts_with("data") { Severity::Error } else { Severity::Warning };
            self.notes.push(Note::new(
                severity,
                entry,
                "this is left out: a name in a package may hold only a-z, A-Z, 0-9, `_`, `.` and `-`",
            ));
        }
        Ok(kept)
    }

    /// A file of settings, if it exists.
    pub fn text(&mut self, path: impl AsRef<Path>) -> Option<String> {
        let path = path.as_ref();
        let real = self.has(path).then(|| self.resolve(path))??;
        self.read.insert(real.clone());
        let read = fs::metadata(&real).and_then(|found| match found.is_file() && found.len() <= MAX_SETTINGS_BYTES {
            true => fs::read(&real),
            false => Err(io::Error::other(format!("it must be a file of at most {} MiB", MAX_SETTINGS_BYTES >> 20))),
        });
        let bytes = read.map_err(|cause| self.fatal(path, format!("cannot be read: {cause}"))).ok()?;
        Some(text::decode(&bytes).into_owned())
    }

    pub fn data(&mut self, path: &Path, tidy: Tidy) -> Option<Data> {
        if self.awaited.contains(path) {
            return Some(placeholder(path));
        }
        let key = (self.resolve(path)?, tidy);
        if !self.known.contains_key(&key) {
            self.read.insert(key.0.clone());
            let data = read_data(&key.0, tidy).map_err(Error::from).and_then(|data| self.spool.keep(data));
            let data = data.map_err(|cause| self.fatal(path, format!("cannot be read: {cause}"))).ok()?;
            self.known.insert(key.clone(), data);
        }
        self.known.get(&key).cloned()
    }

    /// Whether every link under a program or a folder stays inside a boundary.
    pub fn stays_inside(&mut self, path: &Path, boundary: &Path) -> bool {
        let before = self.notes.len();
        let mut walk = walkdir::WalkDir::new(self.root.join(path)).follow_links(true).into_iter();
        while let Some(entry) = walk.next() {
            match entry {
                Err(cause) => self.fatal(path, format!("cannot be read: {cause}")),
                Ok(entry) if entry.path_is_symlink() || entry.depth() == 0 => {
                    let relative = entry.path().strip_prefix(self.root).unwrap_or(path);
                    if self.resolve_within(relative, boundary).is_none() && entry.file_type().is_dir() {
                        walk.skip_current_dir();
                    }
                }
                Ok(_) => {}
            }
        }
        self.notes.len() == before
    }
}

/// Stands for an answer that is about to be made, and tells which case has it.
pub(super) fn placeholder(answer: &Path) -> Data {
    format!("\0{}", answer.display()).into_bytes().into()
}

/// The package format has a judge ignore every other file, though it lists `.c++` as an extension.
pub(super) fn is_proper_name(name: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "_.-".contains(letter);
    !name.starts_with(['.', '-']) && name.trim_end_matches(".c++").chars().all(is_allowed)
}

/// How far a link in a package's program may lead. BAPCtools' contests share one header among their validators.
pub(super) fn program_boundary(root: &Path) -> &Path {
    root.parent().filter(|contest| contest.join("contest.yaml").is_file()).unwrap_or(root)
}

fn has_windows_line_end(file: &mut impl BufRead) -> io::Result<bool> {
    while file.skip_until(b'\r')? > 0 {
        if file.fill_buf()?.starts_with(b"\n") {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(super) fn read_data(path: &Path, tidy: Tidy) -> io::Result<Data> {
    if !path.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut file = BufReader::with_capacity(64 << 10, File::open(path)?);
    let marked = tidy != Tidy::Nothing && text::has_byte_order_mark(file.fill_buf()?);
    let windows_lines = tidy == Tidy::MarkAndLineEnds && (marked || has_windows_line_end(&mut file)?);
    if !marked && !windows_lines {
        return Data::in_file(path.to_owned());
    }
    let mut bytes = fs::read(path)?;
    if marked {
        bytes = text::decode(&bytes).into_owned().into_bytes();
    }
    if windows_lines {
        let kept = |at: &usize| !bytes[*at..].starts_with(b"\r\n");
        bytes = (0..bytes.len()).filter(kept).map(|at| bytes[at]).collect();
    }
    Ok(bytes.into())
}
