//! From a download to a list of students, each with at most one program for each exercise.

mod choose;
mod owners;
mod platform;
mod unpack;

pub use platform::Platform;

use super::bad_input;
use anyhow::Result;
use assize_judge::{Error, Judge, Source, files::TemporaryFolder, text};
use serde::Serialize;
use std::{
    fs,
    path::{Path, PathBuf},
};
use unpack::Unpacker;

const MAX_STUDENTS: usize = 20_000;

pub struct Intake<'a> {
    pub judge: &'a Judge,
    pub download: &'a Path,
    pub exercises: &'a [String],
    /// Where the names do not tell.
    pub platform: Option<Platform>,
    /// Paths in the download that the teacher prefers to a student's other programs.
    pub chosen: &'a [String],
    /// The teacher's own files and folders, which may lie in the download's folder.
    pub own: &'a [PathBuf],
}

pub struct Class {
    pub platform: Platform,
    pub students: Vec<Student>,
    pub passed_over: Vec<PassedOver>,
    _unpacked: TemporaryFolder,
}

#[derive(Default)]
pub struct Student {
    pub name: String,
    pub id: Option<String>,
    pub late: bool,
    /// One for each exercise.
    pub programs: Vec<Option<Handin>>,
    /// What the teacher should look at.
    pub notes: Vec<String>,
    /// Something that they sent could not be opened. It may hold the right program, so no failure becomes a grade.
    pub has_unread_work: bool,
    /// Canvas's SIS User ID, SIS Login ID and Section, from a roster that has them.
    pub canvas_columns: [String; 3],
    /// Their row in Moodle's worksheet.
    pub participant: Option<String>,
}

/// A program in the download. It is read only when its turn comes, so that a large class stays small.
pub struct Handin {
    /// The path in the download of the file that starts it.
    pub file: String,
    name: String,
    files: Vec<Kept>,
    /// The name of the file that starts it.
    start: String,
}

/// One of a program's files.
struct Kept {
    /// Its path in the program.
    name: String,
    path: PathBuf,
    /// Whether it is a source that pages show, and neither data nor another program.
    is_shown: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct PassedOver {
    pub file: String,
    pub reason: String,
}

/// A file that a student handed in.
#[derive(Clone, Default)]
struct Handed {
    path: PathBuf,
    /// Its path in the download, through any archives.
    shown: String,
    /// Its path as the student named it.
    name: String,
    attempt: String,
    upload: u64,
    late: bool,
}

impl Handed {
    fn passed_over(&self, reason: impl Into<String>) -> PassedOver {
        PassedOver { file: self.shown.clone(), reason: reason.into() }
    }
}

impl Handin {
    pub fn read(&self) -> assize_judge::Result<Source> {
        let read = |Kept { name, path, .. }: &Kept| match fs::read(path) {
            Ok(content) => Ok((name.clone(), content)),
            Err(cause) => Err(Error::Machine(format!("cannot read {}: {cause}", path.display()))),
        };
        let mut source = Source::from_files(&self.name, self.files.iter().map(read).collect::<Result<Vec<_>, _>>()?);
        source.start = (self.files.len() > 1).then(|| self.start.clone());
        Ok(source)
    }

    /// Each source's name and content.
    pub fn sources(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        let shown = self.files.iter().filter(|file| file.is_shown);
        shown.filter_map(|file| Some((file.name.clone(), fs::read(&file.path).ok()?)))
    }
}

impl Student {
    /// As lists and messages name them, which tells namesakes apart.
    pub fn label(&self) -> String {
        match self.id.as_ref().filter(|id| **id != self.name) {
            Some(id) => format!("{} ({id})", self.name),
            None => self.name.clone(),
        }
    }
}

impl Class {
    pub fn sort(&mut self) {
        self.students.sort_by_cached_key(|it| (deunicode::deunicode(&it.name).to_lowercase(), it.id.clone()));
    }
}

impl Intake<'_> {
    pub fn read(&self) -> Result<Class> {
        let mut unpacker = Unpacker::new(self.judge)?;
        let top = unpacker.open(self.download, self.own)?;
        let (platform, owners) = owners::assign(self, top, &mut unpacker)?;
        let download = self.download.display();
        if owners.is_empty() {
            return Err(bad_input(format!(
                "{download} holds no student's work; give the platform's download, or a folder with a file or a folder for each student"
            )));
        }
        if owners.len() > MAX_STUDENTS {
            let count = owners.len();
            return Err(bad_input(format!("{download} holds {count} students, and the limit is {MAX_STUDENTS}")));
        }
        let mut students = Vec::new();
        for (mut student, entries) in owners {
            self.judge.check_interrupted()?;
            let passed_before = unpacker.passed_over.len();
            let files = unpacker.gather(entries, platform, &mut student)?;
            choose::programs(self, platform, files, &mut student, &mut unpacker.passed_over);
            let sent = unpacker.passed_over[passed_before..].iter().filter(|it| it.reason != unpack::LITTER);
            let sent = Vec::from_iter(sent.map(|it| it.file.as_str())).join(", ");
            if student.programs.iter().all(Option::is_none) && student.notes.is_empty() && !sent.is_empty() {
                student.notes.push(format!("sent no program, only {}", text::head(sent.as_bytes(), 400)));
            }
            students.push(student);
        }
        let is_in_use =
            |path: &String| students.iter().flat_map(|it| &it.programs).flatten().any(|it| it.file == *path);
        if let Some(path) = self.chosen.iter().find(|path| !is_in_use(path)) {
            return Err(bad_input(format!("--choose: `{path}` starts no program; give a path as --dry-run shows it")));
        }
        let Unpacker { folder, mut passed_over, .. } = unpacker;
        if !folder.path().is_dir() {
            return Err(Error::Machine(format!("{} was deleted while it was in use", folder.path().display())).into());
        }
        passed_over.sort();
        let mut class = Class { platform, students, passed_over, _unpacked: folder };
        class.sort();
        Ok(class)
    }
}
