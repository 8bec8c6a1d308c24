//! From downloads and starter code on disk to an inquiry's works.

use super::{Inquiry, Mistake, Work, code_among, readable};
use crate::{Class, Intake, bad_input, intake::Student, names::find_exercise};
use anyhow::Result;
use assize_judge::{Judge, Problem, Source, archive, files};
use assize_similarity::File;
use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fs,
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

const MAX_STARTER_BYTES: u64 = 256 << 20;

fn read_code(judge: &Judge, owner: &str, files: Vec<(String, PathBuf)>, notes: &mut Vec<String>) -> Vec<File> {
    let read = |path: PathBuf| match path.metadata()?.len() > Source::MAX_BYTES {
        true => Err(std::io::ErrorKind::FileTooLarge.into()),
        false => fs::read(path),
    };
    readable(owner, code_among(judge, files).into_iter().map(|(name, path)| (name, read(path))), notes)
}

/// The code in a file, a folder or an archive.
pub fn starter_at(judge: &Judge, path: &Path, notes: &mut Vec<String>) -> Result<Vec<File>> {
    let located = path.canonicalize().map_err(|cause| bad_input(format!("cannot read {}: {cause}", path.display())))?;
    let unpacked = tempfile::tempdir()?;
    let is_archive = located.is_file() && archive::stem(&files::file_name(path)).is_some();
    if is_archive {
        archive::extract_whole(path, unpacked.path(), MAX_STARTER_BYTES)?;
    }
    let found = WalkDir::new(if is_archive { unpacked.path() } else { path }).sort_by_file_name().into_iter();
    let found = found.filter_entry(|it| it.depth() == 0 || !files::is_litter(&files::file_name(it.path()))).flatten();
    let found = found.filter(|it| it.file_type().is_file() || it.depth() == 0 && it.path().is_file());
    let named = found.map(|it| (files::file_name(it.path()), it.into_path()));
    Ok(read_code(judge, &files::file_name(&located), named.collect(), notes))
}

/// The code that a problem gives its students.
pub fn attached_to(judge: &Judge, problem: &Problem) -> Result<Vec<File>> {
    let folder = problem.root.join("attachments");
    if folder.is_dir() { starter_at(judge, &folder, &mut Vec::new()) } else { Ok(Vec::new()) }
}

/// The names of the programs that most students have handed in side by side. One program is no exercise of its own.
pub fn exercises_in(class: &Class) -> Option<Vec<String>> {
    let mut counts = BTreeMap::<String, usize>::new();
    for program in class.students.iter().flat_map(|student| &student.programs).flatten() {
        let all = program.rivals.iter().map(|(rival, _)| rival).chain([program]);
        let stems = all.filter_map(|it| Some(Path::new(it.name()).file_stem()?.to_string_lossy().to_lowercase()));
        BTreeSet::from_iter(stems).into_iter().for_each(|stem| *counts.entry(stem).or_default() += 1);
    }
    counts.retain(|stem, count| 2 * *count > class.students.len() && find_exercise(stem, "test").is_none());
    (counts.len() > 1).then(|| counts.into_keys().collect())
}

impl Inquiry {
    /// A team's work is there once, under the team's name.
    fn works_of(
        &mut self,
        judge: &Judge,
        class: &Class,
        prefix: &str,
        mistake_of: impl Fn(usize, usize) -> Option<Mistake>,
    ) -> Vec<Work> {
        let mut works = Vec::new();
        let mut teams = HashSet::new();
        let has_handed_in = |it: &Student| it.handed_in_as.is_some() || !it.sources.is_empty();
        for (number, student) in class.students.iter().enumerate().filter(|(_, student)| has_handed_in(student)) {
            let own = match &student.team {
                Some(team) if !teams.insert(team) => continue,
                Some(team) => Work { student: format!("{prefix}{team}"), ..Work::default() },
                None => {
                    Work { student: format!("{prefix}{}", student.name), id: student.id.clone(), ..Work::default() }
                }
            };
            let notes_before = self.notes.len();
            let works_before = works.len();
            self.notes.extend(
                student.unread.iter().map(|(file, why)| format!("{}: {file} was not compared: {why}", own.label())),
            );
            for (exercise, sources) in student.sources.iter().enumerate() {
                let files = read_code(judge, &own.label(), sources.clone(), &mut self.notes);
                if !files.is_empty() {
                    works.push(Work { exercise, files, mistake: mistake_of(number, exercise), ..own.clone() });
                }
            }
            if works.len() == works_before && self.notes.len() == notes_before {
                self.notes.push(format!("{}: no code was found", own.label()));
            }
        }
        works
    }

    /// `mistake_of` takes a student's place in the class, and an exercise's.
    pub fn add_class(&mut self, judge: &Judge, class: &Class, mistake_of: impl Fn(usize, usize) -> Option<Mistake>) {
        self.class = self.works_of(judge, class, "", mistake_of);
    }

    /// `intake` names another year's download, or one program, which may be for any exercise.
    pub fn add_earlier(&mut self, intake: &Intake) -> Result<()> {
        let path = intake.download;
        let name = files::file_name(&path.canonicalize().unwrap_or(path.into()));
        let works = if path.is_file() && archive::stem(&name).is_none() {
            let files = readable(&name, [(name.clone(), fs::read(path))], &mut self.notes);
            let work = Work { student: name, files, ..Work::default() };
            (0..self.exercises.len()).map(|exercise| Work { exercise, ..work.clone() }).collect()
        } else {
            let prefix = format!("{}/", archive::stem(&name).unwrap_or(&name));
            self.works_of(intake.judge, &intake.read()?, &prefix, |_, _| None)
        };
        self.earlier.extend(works);
        Ok(())
    }
}
