//! Which of a problem's files were generated, and from what. Any other file is a person's, and is never written to.

use crate::{
    Digest, Error, Result, files,
    parallel::lock,
    problem::reader::{Tidy, read_data},
    text,
};
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    fs, io,
    os::unix::fs::symlink,
    path::{Component, Path, PathBuf},
    sync::Mutex,
};

pub(super) const FILE: &str = ".assize-generated.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Written,
    Removed,
    /// It differs from what would be generated, and stays, since a person wrote or edited it.
    Kept,
    /// It is no longer in the plan, and stays for the same reason.
    Left,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Entry {
    /// The digest of all that it was made from.
    from: String,
    /// The digest of what was made. A file with another has been edited.
    content: String,
    /// The reference made it, and nothing in the plan.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_answer: bool,
    /// It was there already, with the content that the plan gives. A person may have written it, so it is never removed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    was_found: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    format: u32,
    files: BTreeMap<PathBuf, Entry>,
}

pub(super) struct Ledger<'a> {
    root: &'a Path,
    at_first: BTreeMap<PathBuf, Entry>,
    /// The files of `at_first`, by what they were made from.
    by_origin: BTreeMap<String, Vec<PathBuf>>,
    entries: Mutex<BTreeMap<PathBuf, Entry>>,
    changes: Mutex<BTreeMap<PathBuf, Change>>,
}

/// What a file is to hold.
pub(super) enum Content<'a> {
    Bytes(&'a [u8]),
    Answer(&'a [u8]),
    /// To this file, from the problem's folder.
    Link(&'a Path),
}

/// Git may change line ends on a checkout, which is no edit.
fn digest_of(bytes: &[u8]) -> String {
    let lines: Vec<&[u8]> = bytes.split(|&byte| byte == b'\n').map(|it| it.strip_suffix(b"\r").unwrap_or(it)).collect();
    Digest::of_bytes(&lines.join(&b'\n')).to_string()
}

/// The way from a link's folder to its target.
fn way_to(target: &Path, link: &Path) -> PathBuf {
    let folder = link.parent().unwrap_or(link);
    let shared = folder.iter().zip(target).take_while(|(ours, theirs)| ours == theirs).count();
    folder.iter().skip(shared).map(|_| "..".as_ref()).chain(target.iter().skip(shared)).collect()
}

impl<'a> Ledger<'a> {
    pub fn open(root: &'a Path) -> Result<Self> {
        let damaged = |cause: String| Error::Input(format!("{FILE} is damaged ({cause}); restore it, or delete it"));
        let mut stored: Stored = match fs::read(root.join(FILE)) {
            Ok(bytes) => serde_json::from_str(&text::decode(&bytes)).map_err(|cause| damaged(cause.to_string()))?,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Stored::default(),
            Err(cause) => return Err(damaged(cause.to_string())),
        };
        // It may have come with a stranger's package.
        stored.files.retain(|path, _| is_inside(root, path));
        let mut by_origin: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
        stored.files.iter().for_each(|(path, it)| by_origin.entry(it.from.clone()).or_default().push(path.clone()));
        Ok(Self {
            root,
            by_origin,
            entries: stored.files.clone().into(),
            at_first: stored.files,
            changes: Mutex::default(),
        })
    }

    fn exists(&self, path: &Path) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    /// The digest of what a file holds, or of where a link leads.
    fn present(&self, path: &Path) -> Option<String> {
        let path = self.root.join(path);
        match fs::read_link(&path) {
            Ok(target) => Some(digest_of(target.as_os_str().as_encoded_bytes())),
            Err(_) => Some(digest_of(&fs::read(path).ok()?)),
        }
    }

    /// Whether it is there as it was generated.
    pub fn owns(&self, path: &Path) -> bool {
        let content = lock(&self.entries).get(path).map(|entry| entry.content.clone());
        content.is_some() && content == self.present(path)
    }

    pub fn is_answer(&self, path: &Path) -> bool {
        lock(&self.entries).get(path).is_some_and(|entry| entry.is_answer)
    }

    pub fn has_written(&self, path: &Path) -> bool {
        lock(&self.changes).get(path) == Some(&Change::Written)
    }

    /// The files that were made from this, if there are some and none is missing.
    pub fn made_from(&self, from: Digest) -> Option<&[PathBuf]> {
        let paths = self.by_origin.get(&from.to_string())?;
        paths.iter().all(|path| self.exists(path)).then_some(paths)
    }

    pub fn report(&self, path: &Path, change: Change) {
        lock(&self.changes).insert(path.into(), change);
    }

    /// Writes a file, unless it is a person's. Returns whether it now has that content.
    pub fn put(&self, path: &Path, content: Content, from: Digest) -> Result<bool> {
        let unwritable = |cause: String| Error::Input(format!("cannot write {}: {cause}", path.display()));
        if !is_inside(self.root, path) {
            return Err(unwritable("a link on the way to it leaves the problem".into()));
        }
        let digest = match content {
            Content::Bytes(bytes) | Content::Answer(bytes) => digest_of(bytes),
            Content::Link(target) => digest_of(way_to(target, path).as_os_str().as_encoded_bytes()),
        };
        let mut was_found = lock(&self.entries).get(path).is_none_or(|earlier| earlier.was_found);
        let mut is_as_wanted = self.present(path).as_ref() == Some(&digest);
        if !is_as_wanted && (!self.exists(path) || self.owns(path)) {
            self.write(path, &content).map_err(|cause| unwritable(cause.to_string()))?;
            self.report(path, Change::Written);
            is_as_wanted = true;
            was_found = false;
        }
        let is_answer = matches!(content, Content::Answer(_));
        lock(&self.entries)
            .insert(path.into(), Entry { from: from.to_string(), content: digest, is_answer, was_found });
        Ok(is_as_wanted || self.reads_alike(path, &content))
    }

    fn write(&self, path: &Path, content: &Content) -> io::Result<()> {
        let full = self.root.join(path);
        fs::create_dir_all(full.parent().unwrap_or(self.root))?;
        match content {
            Content::Bytes(bytes) | Content::Answer(bytes) => files::write_atomically(&full, bytes),
            Content::Link(target) if self.exists(path) => {
                fs::remove_file(&full).and_then(|()| symlink(way_to(target, path), full))
            }
            Content::Link(target) => symlink(way_to(target, path), full),
        }
    }

    /// As a copy in place of a link does, or the same settings in another layout.
    fn reads_alike(&self, path: &Path, content: &Content) -> bool {
        let read = |path: &Path| {
            read_data(&self.root.join(path), Tidy::MarkAndLineEnds).and_then(|it| it.read(usize::MAX)).ok()
        };
        let as_settings = |bytes: &[u8]| crate::problem::yaml::parse(&text::decode(bytes));
        read(path).is_some_and(|present| match content {
            Content::Link(target) => read(target) == Some(present),
            Content::Bytes(bytes) if path.extension().is_some_and(|it| it == "yaml") => {
                as_settings(bytes) == as_settings(&present)
            }
            Content::Bytes(bytes) | Content::Answer(bytes) => digest_of(bytes) == digest_of(&present),
        })
    }

    /// Whether it was last made from something else.
    pub fn is_stale(&self, path: &Path, from: Digest) -> bool {
        self.at_first.get(path).is_some_and(|entry| entry.from != from.to_string())
    }

    /// Whether nothing has been made for it in this run.
    pub fn is_as_at_first(&self, path: &Path) -> bool {
        lock(&self.entries).get(path) == self.at_first.get(path)
    }

    /// It is a person's from now on.
    pub fn forget(&self, path: &Path) {
        lock(&self.entries).remove(path);
    }

    /// Forgets the files that are not `wanted`, and removes those that no person has written or edited.
    pub fn keep_only(&self, wanted: impl Fn(&Path) -> bool) -> Result<()> {
        let known = lock(&self.entries).clone();
        for (path, entry) in known.into_iter().filter(|(path, _)| !wanted(path)) {
            if self.owns(&path) && !entry.was_found {
                let full = self.root.join(&path);
                fs::remove_file(&full)
                    .map_err(|cause| Error::Input(format!("cannot remove {}: {cause}", path.display())))?;
                // An empty group is a fault. A folder that holds anything stays.
                full.ancestors().skip(1).take_while(|it| *it != self.root && fs::remove_dir(it).is_ok()).for_each(drop);
                self.report(&path, Change::Removed);
            } else if self.exists(&path) {
                self.report(&path, Change::Left);
            }
            self.forget(&path);
        }
        Ok(())
    }

    /// Returns what has changed, and how many files are generated in all.
    pub fn close(self) -> Result<(BTreeMap<PathBuf, Change>, usize)> {
        let files = lock(&self.entries).clone();
        let count = files.len();
        if files != self.at_first {
            let mut text = serde_json::to_string_pretty(&Stored { format: 1, files }).map_err(io::Error::from)?;
            text.push('\n');
            let written = files::write_atomically(&self.root.join(FILE), text.as_bytes());
            written.map_err(|cause| Error::Input(format!("cannot write {FILE}: {cause}")))?;
        }
        Ok((lock(&self.changes).clone(), count))
    }
}

fn is_inside(root: &Path, path: &Path) -> bool {
    let nearest = root.join(path).ancestors().skip(1).find_map(|folder| folder.canonicalize().ok());
    path.components().all(|part| matches!(part, Component::Normal(_))) && nearest.is_some_and(|it| it.starts_with(root))
}
