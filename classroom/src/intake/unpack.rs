//! Opens the download, and the folders and archives that students put in it.

use super::{Handed, Intake, PassedOver, Platform, Student, bad_input, is_folder, wrapper::wraps_a_class};
use anyhow::Result;
use assize_judge::{
    Error,
    archive::{self, CodePage, Unread},
    files, litter,
};
use std::{
    collections::HashMap,
    fs, io,
    os::unix::ffi::OsStrExt,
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
    code_page: Option<CodePage>,
    /// The files that stand for entries which could not be unpacked, each with the cause.
    unread: HashMap<PathBuf, String>,
}

/// The folder that holds one entry or more for each student.
pub(super) struct Top {
    pub name: String,
    pub entries: Vec<Handed>,
}

/// One student's files so far.
struct Gathering {
    files: Vec<Handed>,
    /// What could not be opened, by its path in the download, and why.
    unread: Vec<(String, String)>,
    platform: Platform,
    seen: usize,
    unpacked_bytes: u64,
}

pub fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, found)| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

impl Unpacker {
    pub fn new(intake: &Intake) -> Result<Self> {
        let downloads = intake.judge.cache().join("downloads");
        Ok(Self {
            folder: files::TemporaryFolder::new(&downloads).map_err(|cause| Error::unwritable(&downloads, cause))?,
            passed_over: Vec::new(),
            archives: 0,
            code_page: intake.code_page,
            unread: HashMap::new(),
        })
    }

    fn extract(&mut self, archive: &Path, max_bytes: u64) -> (PathBuf, assize_judge::Result<()>) {
        self.archives += 1;
        let folder = self.folder.path().join(self.archives.to_string());
        let created = fs::create_dir(&folder).map_err(|cause| Error::unwritable(self.folder.path(), cause));
        let unread = created.and_then(|()| archive::extract(archive, &folder, max_bytes, self.code_page));
        let result =
            unread.and_then(|unread| unread.into_iter().try_for_each(|it| self.remember(archive, &folder, it)));
        (folder, result)
    }

    /// An entry that could not be unpacked troubles only its own student, and a report or litter troubles nobody.
    fn remember(&mut self, archive: &Path, folder: &Path, Unread { path, why, .. }: Unread) -> Result<(), Error> {
        let is_litter = path.iter().any(|part| litter::is_left_by_a_tool(&part.to_string_lossy(), &|_| false));
        if is_litter || litter::is_for_people(&path.to_string_lossy()) {
            return Ok(());
        }
        if !folder.join(&path).is_file() {
            let name = files::file_name(archive);
            return Err(Error::Input(format!("{name} cannot be unpacked ({}: {why})", path.display())));
        }
        self.unread.insert(folder.join(path), why);
        Ok(())
    }

    /// A folder's entries in order, less its litter and its links, which are passed over.
    pub fn list(&mut self, folder: &Handed) -> io::Result<Vec<Handed>> {
        let mut paths = fs::read_dir(&folder.path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        let mut entries = Vec::new();
        for path in paths {
            let name = archive::read_name(path.file_name().unwrap_or_default().as_bytes(), self.code_page);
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

    pub fn open(&mut self, intake: &Intake) -> Result<Top> {
        let Intake { download, own, .. } = intake;
        let unreadable = |cause| bad_input(format!("cannot read {}: {cause}", download.display()));
        let located = download.canonicalize().map_err(unreadable)?;
        let mut name = files::file_name(&located);
        let path = if located.is_dir() {
            located
        } else if let Some(stem) = archive::stem(&name).filter(|_| located.is_file()) {
            name.truncate(stem.len());
            let (folder, result) = self.extract(download, MAX_DOWNLOAD_BYTES);
            result.map(|()| folder).map_err(archive::with_advice)?
        } else {
            return Err(bad_input(format!(
                "{name} is not a folder or an archive; to judge one program, use `assize submit`"
            )));
        };
        let mut entries = self.list(&Handed { path, ..Handed::default() }).map_err(unreadable)?;
        let own: Vec<PathBuf> = own.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let teachers = entries.extract_if(.., |entry| own.contains(&entry.path));
        self.passed_over.extend(teachers.map(|entry| entry.passed_over("named on the command line")));
        while let [only] = &entries[..]
            && wraps_a_class(intake, &only.path)?
        {
            name = files::file_name(&only.path);
            entries = self.list(&Handed { name: String::new(), ..only.clone() }).map_err(unreadable)?;
        }
        Ok(Top { name, entries })
    }

    /// The files under one student's entries that could be part of a program. Only the machine's fault stops the class.
    pub fn gather(&mut self, entries: Vec<Handed>, platform: Platform, student: &mut Student) -> Result<Vec<Handed>> {
        let mut gathering = Gathering { files: Vec::new(), unread: Vec::new(), platform, seen: 0, unpacked_bytes: 0 };
        for entry in entries {
            self.visit(entry, 0, &mut gathering)?;
        }
        report_unread(&gathering, student);
        Ok(gathering.files)
    }

    fn visit(&mut self, entry: Handed, archive_depth: usize, into: &mut Gathering) -> Result<(), Error> {
        into.seen += 1;
        let reason = if let Err(cause) = entry.path.symlink_metadata() {
            format!("it cannot be read: {cause}")
        } else if let Some(why) = self.unread.get(&entry.path) {
            format!("it cannot be unpacked ({why})")
        } else if is_folder(&entry.path) || archive::stem(&entry.name).is_some() {
            match self.enter(&entry, archive_depth, into) {
                Err(Error::Input(why)) => why.replacen(&files::file_name(&entry.path), "it", 1),
                other => return other,
            }
        } else if entry.path.is_file() && !litter::is_for_people(&entry.name) {
            into.files.push(entry);
            return Ok(());
        } else {
            self.passed_over.push(entry.passed_over(NOT_A_SOURCE));
            return Ok(());
        };
        into.unread.push((entry.shown.clone(), reason.clone()));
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
            folder.name.truncate(archive::stem(&entry.name).map_or(entry.name.len(), str::len));
        }
        // On Canvas, an archive is a whole attempt, and so is the folder that the teacher has made of one.
        if into.platform == Platform::Canvas && entry.attempt.is_empty() && entry.upload > 0 {
            folder.attempt = format!("{:020}", entry.upload);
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

/// Work that was not opened may hold the right program, unless the teacher has unpacked it beside itself.
fn report_unread(gathering: &Gathering, student: &mut Student) {
    const MOST_NAMED: usize = 3;
    // An archive with a password opens, and the files in it do not.
    let folder_for = |shown: &str| {
        let mut ends = shown.match_indices('/').map(|(slash, _)| slash).chain([shown.len()]);
        ends.find_map(|end| archive::stem(&shown[..end])).map(|stem| format!("{stem}/"))
    };
    let is_settled = |shown: &str| {
        folder_for(shown).is_some_and(|folder| gathering.files.iter().any(|file| file.shown.starts_with(&folder)))
    };
    let unsettled: Vec<_> = gathering.unread.iter().filter(|(shown, _)| !is_settled(shown)).collect();
    student.has_unread_work |= !unsettled.is_empty();
    for (shown, why) in unsettled.into_iter().take(MOST_NAMED) {
        student.unread.push((shown.clone(), why.clone()));
        let advice = folder_for(shown).map(|folder| format!("; unpack it into a new folder of the download, {folder}"));
        student.notes.push(format!("{shown} was not opened: {why}{}", advice.unwrap_or_default()));
    }
}
