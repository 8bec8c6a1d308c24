//! From a download to a list of students, each with at most one program for each exercise.

mod attempts;
mod choose;
mod owners;
mod plain_names;
mod platform;
mod reading;
mod strays;
mod unpack;
mod unplaced;
mod wrapper;

pub use platform::Platform;
pub(super) use unpack::has_extension;
pub(super) use unplaced::OTHER_SOURCES;

use super::{Likelihood, bad_input};
use anyhow::Result;
use assize_judge::{Digest, Error, Judge, Source, archive::CodePage, files::TemporaryFolder, notebook, text};
use jiff::{ZonedDateTime, civil::DateTime};
use serde::Serialize;
use std::{
    fs,
    iter::once,
    path::{Path, PathBuf},
};
use unpack::Unpacker;

const MAX_STUDENTS: usize = 20_000;
/// The files that a feedback page names.
const MAX_UNJUDGED: usize = 20;

pub struct Intake<'a> {
    pub judge: &'a Judge,
    pub download: &'a Path,
    pub exercises: &'a [String],
    /// For each exercise, the name that it asks the student's file to have.
    pub asked_files: &'a [Option<String>],
    /// Where the names do not tell.
    pub platform: Option<Platform>,
    /// Paths in the download that the teacher prefers to a student's other programs. A later one wins.
    pub chosen: &'a [String],
    /// That of names which are not UTF-8.
    pub code_page: Option<CodePage>,
    /// The last minute that is on time, as `2026-03-01 23:59`, where the download has times and no marks of lateness.
    pub due: Option<&'a str>,
    /// The teacher's own files and folders, which may lie in the download's folder.
    pub own: &'a [PathBuf],
}

pub struct Class {
    pub platform: Platform,
    pub students: Vec<Student>,
    pub passed_over: Vec<PassedOver>,
    _unpacked: TemporaryFolder,
}

#[derive(Clone, Default)]
pub struct Student {
    pub name: String,
    /// The name that the download gave them, if they are in it.
    pub handed_in_as: Option<String>,
    /// The team whose work this is.
    pub team: Option<String>,
    pub id: Option<String>,
    pub late: bool,
    /// One for each exercise.
    pub programs: Vec<Option<Handin>>,
    /// Where an exercise has no program, those whose names match no exercise. One may be meant for it.
    pub unplaced: Vec<Handin>,
    /// What the teacher should look at.
    pub notes: Vec<String>,
    /// What they sent that is in no program, and why, in words that they may read.
    pub unjudged: Vec<String>,
    /// There may be work of theirs that was not read. It may be the right program, so no failure becomes a grade.
    pub has_unread_work: bool,
    /// For each exercise, the name and the path of every file of their last attempt, in any language or none.
    pub sources: Vec<Vec<(String, PathBuf)>>,
    /// The sources and archives that are not among those, and why.
    pub unread: Vec<(String, String)>,
    /// The attempts that came after the close, or beyond the cap.
    pub uncounted: Vec<Handin>,
    /// Canvas's SIS User ID, SIS Login ID and Section, from a roster that has them.
    pub canvas_columns: [String; 3],
    /// Their row in Moodle's worksheet.
    pub participant: Option<String>,
    /// The grade that the platform holds for them, as the worksheet or the gradebook's export has it.
    pub held_grade: Option<String>,
}

/// A program in the download. It is read only when its turn comes, so that a large class stays small.
#[derive(Clone)]
pub struct Handin {
    /// The path in the download of the file that starts it.
    pub file: String,
    name: String,
    files: Vec<Kept>,
    /// The name of the file that starts it.
    start: String,
    pub late: bool,
    /// How many days had begun since it was due, where the download tells.
    pub days_late: Option<u32>,
    /// The other programs of the same attempt that might have been meant.
    pub rivals: Vec<(Handin, Likelihood)>,
    /// The attempts before it, the latest first.
    pub earlier: Vec<Handin>,
}

/// One of a program's files.
#[derive(Clone)]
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
    days_late: Option<u32>,
}

impl PassedOver {
    fn for_student(&self) -> String {
        let name = self.file.rsplit('/').next().unwrap_or_default();
        let label = Platform::of_name(name).and_then(|platform| platform.label(name));
        let own_name = label.map(|label| label.original).filter(|original| !original.is_empty());
        format!("{}: {}", own_name.as_deref().unwrap_or(name), self.reason)
    }
}

impl Handed {
    fn passed_over(&self, reason: impl Into<String>) -> PassedOver {
        PassedOver { file: self.shown.clone(), reason: reason.into() }
    }
}

impl Handin {
    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// `earlier` has the latest first.
    pub(super) fn after(self, earlier: Vec<Self>) -> Self {
        Self { earlier, ..self }
    }

    pub fn read(&self) -> assize_judge::Result<Source> {
        let read = |Kept { name, path, .. }: &Kept| match fs::read(path) {
            Ok(content) => Ok((name.clone(), content)),
            Err(cause) => Err(Error::Machine(format!("cannot read {}: {cause}", path.display()))),
        };
        let mut source = Source::from_files(&self.name, self.files.iter().map(read).collect::<Result<Vec<_>, _>>()?);
        source.start = (self.files.len() > 1).then(|| self.start.clone());
        Ok(source)
    }

    /// Tells one program from another, whatever its files are called.
    pub(super) fn digest(&self) -> String {
        let contents: Vec<Digest> = self.sources().map(|(_, content)| Digest::of_bytes(&content)).collect();
        Digest::of(&contents).to_string()
    }

    /// Each source's name and content.
    pub fn sources(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        let shown = self.files.iter().filter(|file| file.is_shown);
        shown.filter_map(|file| {
            let content = fs::read(&file.path).ok()?;
            let code = notebook::is_notebook(&file.name).then(|| notebook::code_of(&content)).flatten();
            Some((file.name.clone(), code.map_or(content, String::into_bytes)))
        })
    }
}

impl Student {
    /// With every attempt and rival.
    pub(super) fn all_programs(&self) -> impl Iterator<Item = &Handin> {
        let attempts = self.programs.iter().flatten().flat_map(|last| once(last).chain(&last.earlier));
        let with_rivals = attempts.flat_map(|it| once(it).chain(it.rivals.iter().map(|(rival, _)| rival)));
        with_rivals.chain(&self.unplaced).chain(&self.uncounted)
    }

    /// As lists and messages name them, which tells namesakes apart.
    pub fn label(&self) -> String {
        match self.id.as_ref().filter(|id| **id != self.name) {
            Some(id) => format!("{} ({id})", self.name),
            None => self.name.clone(),
        }
    }
}

impl Class {
    /// Whether the platform has withheld the names. Moodle then calls everyone "Participant", in some language.
    pub(super) fn is_anonymous(&self) -> bool {
        let Some((first, others)) = self.students.split_first() else { return false };
        let is_known_word = ["anon", "Participant"].contains(&first.name.trim());
        others.iter().all(|other| other.name == first.name) && (is_known_word || !others.is_empty())
    }

    /// Whether a program that is taken starts in this file.
    pub fn takes(&self, file: &str) -> bool {
        self.students.iter().flat_map(|student| &student.programs).flatten().any(|program| program.file == file)
    }

    pub fn sort(&mut self) {
        self.students.sort_by_cached_key(|it| (deunicode::deunicode(&it.name).to_lowercase(), it.id.clone()));
    }
}

impl Intake<'_> {
    fn rank_of_choice(&self, file: &String) -> Option<usize> {
        self.chosen.iter().rposition(|chosen| chosen == file)
    }

    /// `attempt` is a time as Blackboard writes it. Both are on the course's clock, whatever its zone.
    fn days_overdue(&self, attempt: &str) -> Option<u32> {
        let due: ZonedDateTime = format!("{}:59[UTC]", self.due?).parse().ok()?;
        let handed_in = DateTime::strptime("%Y-%m-%d-%H-%M-%S", attempt).ok()?.in_tz("UTC").ok()?;
        Some(crate::days_late(&due, handed_in.timestamp()))
    }

    fn why_garbled(&self) -> &'static str {
        match self.code_page {
            Some(_) => "its name is neither UTF-8 nor in the code page that --code-page names; try another",
            None => {
                "its name is not UTF-8; name the code page of the Windows machine that wrote it, as in --code-page 850 (Western Europe), 437 (United States), 852, 866, 932 (Japanese), 936 (Chinese) or 949 (Korean)"
            }
        }
    }

    pub fn read(&self) -> Result<Class> {
        let mut unpacker = Unpacker::new(self)?;
        let top = unpacker.open(self)?;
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
            student.handed_in_as = Some(student.name.clone());
            student.unjudged = sent.clone().take(MAX_UNJUDGED).map(PassedOver::for_student).collect();
            let sent = Vec::from_iter(sent.map(|it| it.file.as_str())).join(", ");
            if student.all_programs().next().is_none() && student.notes.is_empty() && !sent.is_empty() {
                student.notes.push(format!("sent no program, only {}", text::head(sent.as_bytes(), 400)));
            }
            students.push(student);
        }
        if self.due.is_some() && platform != Platform::Blackboard {
            return Err(bad_input(format!(
                "--due needs the times of a Blackboard download, and this is {}",
                platform.title()
            )));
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

fn is_folder(path: &Path) -> bool {
    path.is_dir() && !path.is_symlink()
}
