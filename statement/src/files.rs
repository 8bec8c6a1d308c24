//! The files that a statement shows or links to. Each gets a name under which the site serves it.

use super::quoted;
use assize_judge::files;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
};

const ATTACHMENTS: &str = "attachments";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
const PDF: &str = "application/pdf";
/// What a browser may show. LaTeX leaves out a picture's extension, and these are then tried in order.
const SHOWN: [(&str, &str); 9] = [
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("svg", "image/svg+xml"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("avif", "image/avif"),
    ("bmp", "image/bmp"),
    ("pdf", PDF),
];

#[derive(Clone, Serialize, Deserialize)]
pub struct File {
    pub path: PathBuf,
    /// `None` for one that is only downloaded.
    pub media_type: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Medium {
    Screen,
    /// No link can be followed there, so a PDF is drawn as a picture.
    Paper,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Files {
    /// The problem's.
    root: PathBuf,
    /// The statement's.
    folder: PathBuf,
    address: String,
    medium: Medium,
    pub adopted: BTreeMap<String, File>,
    pub faults: Vec<String>,
}

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_elsewhere(written: &str) -> bool {
    written.starts_with("//") || written.split('/').next().is_some_and(|first| first.contains(':'))
}

impl File {
    pub(super) fn at(path: PathBuf) -> Self {
        let media_type = SHOWN.iter().find(|(ending, _)| *ending == extension(&path)).map(|(_, it)| it.to_string());
        Self { path, media_type }
    }

    pub(super) fn is_picture(&self) -> bool {
        self.media_type.as_ref().is_some_and(|it| it != PDF)
    }
}

/// Adds a file under its own name, with a number before it if another has that.
pub(super) fn name_for(adopted: &mut BTreeMap<String, File>, path: PathBuf) -> String {
    let mut name = files::file_name(&path);
    while adopted.get(&name).is_some_and(|other| other.path != path) {
        name = format!("{}-{name}", adopted.len());
    }
    adopted.insert(name.clone(), File::at(path));
    name
}

pub(super) fn attachments(root: &Path) -> io::Result<Vec<PathBuf>> {
    fn beneath(path: PathBuf) -> io::Result<Vec<PathBuf>> {
        if path.is_file() {
            return Ok(vec![path]);
        }
        let entries = if path.is_symlink() { Vec::new() } else { files::entries(&path)? };
        Ok(entries.into_iter().map(beneath).collect::<io::Result<Vec<_>>>()?.concat())
    }
    beneath(root.join(ATTACHMENTS))
}

impl Files {
    pub fn new(root: &Path, folder: &Path, address: &str, medium: Medium) -> Self {
        Self {
            root: root.into(),
            folder: folder.into(),
            address: address.into(),
            medium,
            adopted: BTreeMap::new(),
            faults: Vec::new(),
        }
    }

    /// The file of the problem that a reference means.
    pub fn find(&self, written: &str) -> Option<PathBuf> {
        let decoded = percent_decode_str(written.split(['#', '?']).next()?).decode_utf8_lossy();
        let completed = SHOWN.map(|(ending, _)| format!("{written}.{ending}"));
        let names: Vec<&str> = [written, &decoded].into_iter().chain(completed.iter().map(String::as_str)).collect();
        let real_root = self.root.canonicalize().ok()?;
        let folders = [self.folder.clone(), self.root.join(ATTACHMENTS)];
        let mut candidates = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
        candidates.find_map(|path| {
            let real = path.canonicalize().ok().filter(|real| real.is_file())?;
            Some(self.root.join(real.strip_prefix(&real_root).ok()?))
        })
    }

    /// A missing picture is, so that its description takes its place.
    pub fn is_shown_in_place(&self, written: &str) -> bool {
        let is_pasted = written.starts_with("data:image/");
        let is_drawn = |file: File| file.is_picture() || self.medium == Medium::Paper && file.media_type.is_some();
        is_pasted || !is_elsewhere(written) && self.find(written).map(File::at).is_none_or(is_drawn)
    }

    /// What the page has in place of a link's or a picture's address. `None` where that leads nowhere.
    pub fn address_of(&mut self, written: &str, is_picture: bool) -> Option<String> {
        if written.starts_with("data:") {
            return (is_picture && written.starts_with("data:image/")).then(|| written.into());
        }
        if !is_picture && (is_elsewhere(written) || written.starts_with(['#', '/'])) {
            return Some(written.into());
        }
        let Some(path) = self.find(written) else {
            self.faults.push(format!("{} is no file of the problem; put it beside the statement", quoted(written)));
            return None;
        };
        let name = name_for(&mut self.adopted, path);
        Some(format!("{}/{}", self.address, utf8_percent_encode(&name, ESCAPED)))
    }
}
