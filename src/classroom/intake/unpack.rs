//! Opens the download, and the folders and archives that students put in it.

use super::{Handed, PassedOver, Platform, Student, bad_input};
use anyhow::Result;
use assize_judge::{Error, Judge, archive, files, litter};
use std::{
    fs, io,
    path::{Path, PathBuf},
};

const MAX_DOWNLOAD_BYTES: u64 = 8 << 30;
/// For all of one student's archives together.
const MAX_STUDENT_BYTES: u64 = 256 << 20;
const MAX_STUDENT_FILES: usize = 5000;
const MAX_ARCHIVE_DEPTH: usize = 3;
const MAX_FOLDER_DEPTH: usize = 40;
pub(super) const NOT_A_SOURCE: &str = "not a source file in a known language";
pub(super) const LITTER: &str = "left by an operating system, an editor or a build tool";

pub(super) struct Unpacker {
    pub folder: files::TemporaryFolder,
    pub passed_over: Vec<PassedOver>,
    archives: usize,
}

/// The folder that holds one entry or more for each student.
pub(super) struct Top {
    pub name: String,
    pub entries: Vec<Handed>,
}

/// One student's files so far.
struct Gathering<'a> {
    files: Vec<Handed>,
    student: &'a mut Student,
    platform: Platform,
    seen: usize,
    unpacked_bytes: u64,
}

pub(super) fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, found)| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

pub(super) fn is_folder(path: &Path) -> bool {
    path.is_dir() && !path.is_symlink()
}

fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

impl Unpacker {
    pub fn new(judge: &Judge) -> Result<Self> {
        let downloads = judge.cache().join("downloads");
        Ok(Self {
            folder: files::TemporaryFolder::new(&downloads).map_err(|cause| Error::unwritable(&downloads, cause))?,
            passed_over: Vec::new(),
            archives: 0,
        })
    }

    fn extract(&mut self, archive: &Path, max_bytes: u64) -> (PathBuf, assize_judge::Result<()>) {
        self.archives += 1;
        let folder = self.folder.path().join(self.archives.to_string());
        let created = fs::create_dir(&folder).map_err(|cause| Error::unwritable(self.folder.path(), cause));
        let result = created.and_then(|()| archive::extract(archive, &folder, max_bytes));
        (folder, result)
    }

    /// A folder's entries in order, less its litter and its links, which are passed over.
    pub fn list(&mut self, folder: &Handed) -> io::Result<Vec<Handed>> {
        let mut paths = fs::read_dir(&folder.path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        let mut entries = Vec::new();
        for path in paths {
            let name = files::file_name(&path);
            let entry = Handed {
                path,
                shown: joined(&folder.shown, &name),
                name: joined(&folder.name, &name),
                ..folder.clone()
            };
            // A student may be called anything, and a platform puts that name first.
            let is_left = litter::is_left_by_a_tool(&name, &|other| folder.path.join(other).exists());
            let is_litter = is_left && (name.starts_with("._") || Platform::of_name(&name).is_none());
            if entry.path.is_symlink() {
                self.passed_over.push(entry.passed_over("a link, which is not followed"));
            } else if is_litter {
                self.passed_over.push(entry.passed_over(LITTER));
            } else {
                entries.push(entry);
            }
        }
        Ok(entries)
    }

    pub fn open(&mut self, download: &Path, own: &[PathBuf]) -> Result<Top> {
        let unreadable = |cause| bad_input(format!("cannot read {}: {cause}", download.display()));
        let located = download.canonicalize().map_err(unreadable)?;
        let mut name = files::file_name(&located);
        let path = if located.is_dir() {
            located
        } else if located.is_file() && has_extension(&name, &["zip"]) {
            name.truncate(name.len() - ".zip".len());
            let (folder, result) = self.extract(download, MAX_DOWNLOAD_BYTES);
            result.map(|()| folder)?
        } else {
            return Err(bad_input(format!(
                "{name} is not a folder or a .zip; to judge one program, use `assize submit`"
            )));
        };
        let mut entries = self.list(&Handed { path, ..Handed::default() }).map_err(unreadable)?;
        let own: Vec<PathBuf> = own.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let teachers = entries.extract_if(.., |entry| own.contains(&entry.path));
        self.passed_over.extend(teachers.map(|entry| entry.passed_over("named on the command line")));
        while let [only] = &entries[..]
            && wraps_a_class(&only.path)
        {
            name = files::file_name(&only.path);
            entries = self.list(&Handed { name: String::new(), ..only.clone() }).map_err(unreadable)?;
        }
        Ok(Top { name, entries })
    }

    /// The files under one student's entries that could be part of a program. Only the machine's fault stops the class.
    pub fn gather(&mut self, entries: Vec<Handed>, platform: Platform, student: &mut Student) -> Result<Vec<Handed>> {
        let mut gathering = Gathering { files: Vec::new(), student, platform, seen: 0, unpacked_bytes: 0 };
        entries.into_iter().try_for_each(|entry| self.visit(entry, 0, &mut gathering))?;
        Ok(gathering.files)
    }

    fn visit(&mut self, entry: Handed, archive_depth: usize, into: &mut Gathering) -> Result<(), Error> {
        into.seen += 1;
        let reason = if let Err(cause) = entry.path.symlink_metadata() {
            format!("it cannot be read: {cause}")
        } else if is_folder(&entry.path) || has_extension(&entry.name, &["zip"]) {
            match self.enter(&entry, archive_depth, into) {
                Err(Error::Input(why)) => why.replacen(&files::file_name(&entry.path), "it", 1),
                other => return other,
            }
        } else if has_extension(&entry.name, &["rar", "7z", "tar", "gz", "tgz", "xz", "bz2"]) {
            "an archive that is not a zip; unpack it in the download's folder".into()
        } else if entry.path.is_file() && !litter::is_for_people(&entry.name) {
            into.files.push(entry);
            return Ok(());
        } else {
            self.passed_over.push(entry.passed_over(NOT_A_SOURCE));
            return Ok(());
        };
        into.student.has_unread_work = true;
        into.student.notes.push(format!("{} was not opened: {reason}", entry.shown));
        self.passed_over.push(entry.passed_over(reason));
        Ok(())
    }

    fn enter(&mut self, entry: &Handed, mut archive_depth: usize, into: &mut Gathering) -> Result<(), Error> {
        let refuse = |why: String| Err(Error::Input(why));
        let mut folder = entry.clone();
        if entry.name.matches('/').count() > MAX_FOLDER_DEPTH {
            return refuse(format!("it lies more than {MAX_FOLDER_DEPTH} folders deep"));
        }
        if !is_folder(&entry.path) {
            archive_depth += 1;
            if archive_depth > MAX_ARCHIVE_DEPTH || !entry.path.is_file() {
                return refuse(format!("only files are unpacked, and only {MAX_ARCHIVE_DEPTH} archives deep"));
            }
            let result;
            (folder.path, result) = self.extract(&entry.path, MAX_STUDENT_BYTES.saturating_sub(into.unpacked_bytes));
            let sizes = walkdir::WalkDir::new(&folder.path).into_iter().flatten().flat_map(|file| file.metadata());
            into.unpacked_bytes += sizes.map(|file| file.len()).sum::<u64>();
            result?;
            // On Canvas, a zip is a whole attempt.
            if into.platform == Platform::Canvas && archive_depth == 1 {
                folder.attempt = format!("{:020}", entry.upload);
            }
            folder.name.truncate(entry.name.len() - ".zip".len());
        }
        let entries = self.list(&folder).map_err(|cause| Error::Input(format!("it cannot be read: {cause}")))?;
        if into.seen + entries.len() > MAX_STUDENT_FILES {
            return refuse(format!("one student may hand in {MAX_STUDENT_FILES} files"));
        }
        if entries.is_empty() && !folder.name.is_empty() {
            let name = joined(&folder.name, litter::EMPTY_FOLDER);
            into.files.push(Handed { name, path: "/dev/null".into(), ..folder });
        }
        entries.into_iter().try_for_each(|entry| self.visit(entry, archive_depth, into))
    }
}

/// Whether a download's only entry is the folder that it was packed from, and not its only student.
fn wraps_a_class(path: &Path) -> bool {
    let (name, inside) = (files::file_name(path), files::entries(path).unwrap_or_default());
    let is_labelled = |entry: &PathBuf| Platform::of_name(&files::file_name(entry)).is_some();
    let is_main =
        |entry: &PathBuf| entry.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("main") || stem == "src");
    let holds_students = inside.len() > 1 && !inside.iter().any(is_main)
        || matches!(&inside[..], [only] if is_folder(only) && !is_main(only));
    is_folder(path)
        && Platform::of_name(&name) != Some(Platform::Moodle)
        && !path.join(".git").exists()
        && (name.ends_with("submissions") || inside.iter().any(is_labelled) || holds_students)
}
