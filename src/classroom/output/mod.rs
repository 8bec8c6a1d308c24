//! The folder that `grade` writes, and what it remembers from one run to the next.

mod feedback;
pub mod gradescope;
mod report;
mod tables;

pub use feedback::ResultView;

use super::{Class, Gradebook, Platform, Secrecy, Worksheet, bad_input};
use anyhow::{Context, Result};
use assize_judge::{Judgement, Problem, TestCase, files};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, HashSet},
    fs::{self, File},
    io::{self, BufWriter},
    path::{Path, PathBuf},
};

const STATE: &str = "grading.json";
const VERDICTS: &str = "verdicts";
const FEEDBACK: &str = "feedback";
const GRADES_CSV: &str = "grades.csv";
const GRADES_XLSX: &str = "grades.xlsx";
const CANVAS: &str = "canvas.csv";
const MOODLE: &str = "moodle.csv";
const REPORT: &str = "report.html";
const OURS: [&str; 8] = [STATE, GRADES_CSV, GRADES_XLSX, CANVAS, MOODLE, REPORT, VERDICTS, FEEDBACK];

#[derive(Serialize, Deserialize)]
struct State {
    format: u32,
    seed: u64,
    draw: Option<u64>,
    /// Of the last run that ended, by key.
    grades: BTreeMap<String, Option<f64>>,
    /// What that run wrote for single students, so that nothing else is ever removed.
    files: Vec<PathBuf>,
    /// The flags of that run which bear on grades.
    #[serde(default)]
    flags: Vec<String>,
}

pub struct OutFolder {
    path: PathBuf,
    exercises: Vec<String>,
    state: State,
    _lock: File,
}

pub struct Publication<'a> {
    /// Each with its drawn cases.
    pub exercises: Vec<(&'a Problem, &'a [TestCase])>,
    pub secrecy: Secrecy,
    pub worksheet: Option<&'a Worksheet>,
}

#[derive(Serialize)]
pub struct Moved {
    #[serde(skip)]
    pub label: String,
    pub student: String,
    pub id: Option<String>,
    pub from: Option<f64>,
    pub to: Option<f64>,
}

impl OutFolder {
    /// Takes the folder for this run, and records the seed before anything is judged with it.
    pub fn open(
        path: &Path,
        exercises: &[String],
        seed: Option<u64>,
        fresh_seed: u64,
        draw: Option<u64>,
    ) -> Result<Self> {
        let refuse = |why: String| bad_input(format!("{} {why}; choose another folder with --out", path.display()));
        let lock = files::create_private_folder(path)
            .and_then(|()| files::unfinished_file(&path.join(STATE)))
            .and_then(|_| File::open(path));
        let lock = lock.map_err(|cause| refuse(format!("cannot be written ({})", cause.kind())))?;
        lock.try_lock().map_err(|_| refuse("is in use by another `assize grade`".into()))?;
        let mut state = match fs::read(path.join(STATE)) {
            Ok(bytes) => {
                serde_json::from_slice(&bytes).map_err(|cause| refuse(format!("has a damaged {STATE} ({cause})")))?
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                if let Some(name) = OURS.iter().find(|name| path.join(name).exists()) {
                    return Err(refuse(format!("has a {name} that `assize grade` did not write, and would lose it")));
                }
                State {
                    format: 1,
                    seed: fresh_seed,
                    draw,
                    grades: BTreeMap::new(),
                    files: Vec::new(),
                    flags: Vec::new(),
                }
            }
            Err(cause) => return Err(refuse(format!("has a {STATE} that cannot be read ({cause})"))),
        };
        (state.seed, state.draw) = (seed.unwrap_or(state.seed), draw.or(state.draw));
        let folder = Self { path: path.into(), exercises: exercises.into(), state, _lock: lock };
        [path, &path.join(VERDICTS), &path.join(FEEDBACK)].into_iter().for_each(files::remove_unfinished);
        for path in OURS.map(|name| path.join(name)) {
            files::make_private(&path).with_context(|| format!("cannot close {} to other users", path.display()))?;
        }
        folder.save()?;
        Ok(folder)
    }

    pub fn seed_and_draw(&self) -> (u64, Option<u64>) {
        (self.state.seed, self.state.draw)
    }

    /// Records this run's flags once it ends, and returns those of the last run that it lacks.
    pub fn replace_flags(&mut self, flags: Vec<String>) -> Vec<String> {
        let earlier = std::mem::replace(&mut self.state.flags, flags);
        earlier.into_iter().filter(|flag| !self.state.flags.contains(flag)).collect()
    }

    /// A name for each student's files that is safe on any system, and differs in more than case.
    pub(super) fn keys(class: &Class) -> Vec<String> {
        let mut taken = HashSet::new();
        let plain = |text: &str, most| {
            let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
            words.join("_").chars().take(most).collect::<String>()
        };
        let key = |student: &super::intake::Student| {
            let id = student.id.as_ref().filter(|id| **id != student.name).map(|id| format!("_{}", plain(id, 16)));
            let stem = Some(plain(&student.name, 32) + &id.unwrap_or_default()).filter(|stem| !stem.is_empty());
            let stem = stem.unwrap_or_else(|| "student".into());
            let mut keys = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
            keys.find(|key| taken.insert(key.to_lowercase())).unwrap_or_default()
        };
        class.students.iter().map(key).collect()
    }

    fn verdict_file(&self, key: &str, exercise: usize) -> PathBuf {
        let exercise = if self.exercises.len() > 1 { format!(".{}", self.exercises[exercise]) } else { String::new() };
        Path::new(VERDICTS).join(format!("{key}{exercise}.verdict.json"))
    }

    pub(super) fn judgement(&self, key: &str, exercise: usize) -> Option<Judgement> {
        serde_json::from_slice(&fs::read(self.path.join(self.verdict_file(key, exercise))).ok()?).ok()
    }

    pub(super) fn keep(&self, key: &str, exercise: usize, judgement: &Judgement) -> Result<()> {
        self.write(self.verdict_file(key, exercise), &serde_json::to_vec_pretty(judgement)?)
    }

    pub(super) fn forget(&self, key: &str, exercise: usize) -> Result<()> {
        match fs::remove_file(self.path.join(self.verdict_file(key, exercise))) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause.into()),
            _ => Ok(()),
        }
    }

    fn write(&self, name: impl AsRef<Path>, content: &[u8]) -> Result<()> {
        let path = self.path.join(name);
        if fs::read(&path).is_ok_and(|earlier| earlier == content) {
            return Ok(());
        }
        let written = path
            .parent()
            .map_or(Ok(()), files::create_private_folder)
            .and_then(|()| files::write_privately(&path, content));
        written.with_context(|| format!("cannot write {}", path.display()))
    }

    fn save(&self) -> Result<()> {
        self.write(STATE, &serde_json::to_vec_pretty(&self.state)?)
    }

    pub fn moved(&self, gradebook: &Gradebook) -> Vec<Moved> {
        // A roster changes a student's name, and so the key, but not the id that ends it.
        let current: HashSet<&String> = gradebook.grades.iter().map(|grade| &grade.key).collect();
        let renamed: BTreeMap<&str, _> = (self.state.grades.iter().filter(|(key, _)| !current.contains(key)))
            .filter_map(|(key, score)| Some((key.rsplit_once('_')?.1, score)))
            .collect();
        let moved = gradebook.grades.iter().filter_map(|grade| {
            let earlier =
                self.state.grades.get(&grade.key).or_else(|| renamed.get(grade.student.id.as_deref()?).copied());
            let (from, to) = (*earlier?, grade.score());
            (from != to).then(|| Moved {
                label: grade.student.label(),
                student: grade.student.name.clone(),
                id: grade.student.id.clone(),
                from,
                to,
            })
        });
        moved.collect()
    }

    /// The platforms' files that lie in the folder and were not just written.
    pub fn stale_imports(&self, written: &[&str]) -> Vec<&'static str> {
        [CANVAS, MOODLE].into_iter().filter(|name| !written.contains(name) && self.path.join(name).exists()).collect()
    }

    /// Writes all that is made from the verdict files, and returns the names to tell the teacher.
    pub fn publish(&mut self, gradebook: &Gradebook, publication: &Publication) -> Result<Vec<&'static str>> {
        let mut written =
            vec![(GRADES_CSV, tables::grades_csv(gradebook)?), (GRADES_XLSX, tables::grades_xlsx(gradebook)?)];
        if gradebook.class.platform == Platform::Canvas {
            written.push((CANVAS, tables::canvas(gradebook)?));
        }
        if let Some(worksheet) = publication.worksheet {
            written.push((MOODLE, worksheet.filled(gradebook)?));
        }
        written.iter().try_for_each(|(name, content)| self.write(name, content))?;

        let mut files = Vec::new();
        for grade in &gradebook.grades {
            let page = Path::new(FEEDBACK).join(format!("{}.html", grade.key));
            self.write(&page, feedback::page(self, gradebook, grade, publication)?.as_bytes())?;
            let judged = (0..).zip(&grade.marks).filter(|(_, mark)| mark.verdict.is_some());
            files.extend(judged.map(|(exercise, _)| self.verdict_file(&grade.key, exercise)).chain([page]));
        }
        let report = self.path.join(REPORT);
        let write_report = || {
            let mut writer = BufWriter::new(files::unfinished_file(&report)?);
            report::write(self, gradebook, publication, &mut writer)?;
            writer.into_inner().map_err(io::IntoInnerError::into_error)?.persist(&report)?;
            anyhow::Ok(())
        };
        write_report().with_context(|| format!("cannot write {}", report.display()))?;

        let current: HashSet<&PathBuf> = files.iter().collect();
        let is_ours = |file: &&PathBuf| file.parent().is_some_and(|folder| folder == VERDICTS || folder == FEEDBACK);
        for stale in self.state.files.iter().filter(is_ours).filter(|file| !current.contains(file)) {
            let _ = fs::remove_file(self.path.join(stale));
        }
        self.state.files = files;
        self.state.grades = gradebook.grades.iter().map(|grade| (grade.key.clone(), grade.score())).collect();
        self.save()?;
        Ok([REPORT]
            .into_iter()
            .chain(written.iter().map(|(name, _)| *name))
            .chain(["feedback/", "verdicts/"])
            .collect())
    }
}
