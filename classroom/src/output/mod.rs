//! The folder that `grade` writes, and what it remembers from one run to the next.

mod feedback;
mod findings;
pub mod gradescope;
mod publication;
mod publish;
mod report;
mod state;
mod tables;

pub use feedback::ResultView;
pub use findings::Findings;
pub use publication::Publication;
pub use state::{Flags, State};

use super::{Attempt, ByHand, Class, Grade, Gradebook, Ledger, bad_input};
use anyhow::{Context, Result};
use assize_judge::{Judgement, files};
use serde::{Serialize, de::DeserializeOwned};
use state::STATE;
use std::{
    collections::{BTreeMap, HashSet},
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

const VERDICTS: &str = "verdicts";
const FEEDBACK: &str = "feedback";
const GRADES_CSV: &str = "grades.csv";
const GRADES_XLSX: &str = "grades.xlsx";
const CANVAS: &str = "canvas.csv";
const MOODLE: &str = "moodle.csv";
const REPORT: &str = "report.html";
const MARKS: &str = "marks.csv";
const OURS: [&str; 8] = [STATE, GRADES_CSV, GRADES_XLSX, CANVAS, MOODLE, REPORT, VERDICTS, FEEDBACK];

pub struct OutFolder {
    path: PathBuf,
    exercises: Vec<String>,
    state: State,
    _lock: File,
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
    pub fn open(path: &Path, exercises: &[String], seed: u64, draw: Option<u64>) -> Result<Self> {
        let refuse = |why: String| bad_input(format!("{} {why}; choose another folder with --out", path.display()));
        let lock = files::create_private_folder(path)
            .and_then(|()| files::unfinished_file(&path.join(STATE)))
            .and_then(|_| File::open(path));
        let lock = lock.map_err(|cause| match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                anyhow::anyhow!("cannot write in {}: {cause}; make room there", path.display())
            }
            kind => refuse(format!("cannot be written ({kind})")),
        })?;
        lock.try_lock().map_err(|_| refuse("is in use by another `assize grade`".into()))?;
        let state = match (State::read(path)?, OURS.iter().find(|name| path.join(name).exists())) {
            (Some(state), _) => State { seed, draw, ..state },
            (None, None) => State { format: 1, seed, draw, ..State::default() },
            (None, Some(name)) => {
                return Err(refuse(format!("has a {name} that `assize grade` did not write, and would lose it")));
            }
        };
        let folder = Self { path: path.into(), exercises: exercises.into(), state, _lock: lock };
        [path, &path.join(VERDICTS), &path.join(FEEDBACK)].into_iter().for_each(files::remove_unfinished);
        for path in OURS.iter().chain([&MARKS]).map(|name| path.join(name)) {
            files::make_private(&path).with_context(|| format!("cannot close {} to other users", path.display()))?;
        }
        folder.require_unedited()?;
        folder.save()?;
        Ok(folder)
    }

    pub fn remember(&mut self, settings: Flags) -> Result<()> {
        self.state.settings = settings;
        self.state.flags.clear();
        self.save()
    }

    /// Its marks, its flags and its record of the platform's grades would pass to another assignment.
    pub fn require_same_assignment(&self, class: &Class) -> Result<()> {
        let Some(earlier) = self.state.seen.other_assignment(class, &self.exercises) else { return Ok(()) };
        Err(bad_input(format!(
            "{} holds the grades of another assignment, {}; choose another folder with --out",
            self.path.display(),
            earlier.join(", ")
        )))
    }

    /// Stops once where the total changes under marks by hand, since only the teacher knows their scale.
    pub fn set_points(&mut self, points: Option<f64>, by_hand: &[ByHand]) -> Result<()> {
        let earlier = std::mem::replace(&mut self.state.points, points);
        self.save()?;
        match earlier.zip(points) {
            Some((earlier, points)) if earlier != points && by_hand.iter().any(|it| it.score.is_some()) => {
                Err(bad_input(format!(
                    "the total was {earlier} and is now {points}; see that the marks in {} are out of {points}, and run this again",
                    self.marks_file().display()
                )))
            }
            _ => Ok(()),
        }
    }

    /// Gives no grade where work that an earlier run judged has vanished. [`Self::publish`] stores what was seen.
    pub fn compare_with_earlier_work(&mut self, class: &Class, grades: &mut [Grade], rule: Attempt) {
        self.state.seen.review(class, grades, &self.exercises, rule);
    }

    pub fn ledger(&self) -> Ledger {
        self.state.ledger()
    }

    pub fn marks_file(&self) -> PathBuf {
        self.path.join(MARKS)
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

    /// The verdict file of the program that counts, and a list of those of the student's others that were judged.
    fn verdict_files(&self, key: &str, exercise: usize) -> [PathBuf; 2] {
        let exercise = if self.exercises.len() > 1 { format!(".{}", self.exercises[exercise]) } else { String::new() };
        ["verdict", "others"].map(|kind| Path::new(VERDICTS).join(format!("{key}{exercise}.{kind}.json")))
    }

    fn read<T: DeserializeOwned>(&self, name: &Path) -> Option<T> {
        serde_json::from_slice(&fs::read(self.path.join(name)).ok()?).ok()
    }

    pub(super) fn has_judgement(&self, key: &str, exercise: usize) -> bool {
        self.path.join(&self.verdict_files(key, exercise)[0]).exists()
    }

    pub fn judgement(&self, key: &str, exercise: usize) -> Option<Judgement> {
        self.read(&self.verdict_files(key, exercise)[0])
    }

    pub(super) fn judgements(&self, key: &str, exercise: usize) -> Vec<Judgement> {
        let others: Option<Vec<Judgement>> = self.read(&self.verdict_files(key, exercise)[1]);
        self.judgement(key, exercise).into_iter().chain(others.into_iter().flatten()).collect()
    }

    pub(super) fn keep(
        &self,
        key: &str,
        exercise: usize,
        counted: Option<&Judgement>,
        others: &[Judgement],
    ) -> Result<()> {
        let [counted_file, others_file] = self.verdict_files(key, exercise);
        self.write_or_remove(&counted_file, counted)?;
        self.write_or_remove(&others_file, Some(others).filter(|others| !others.is_empty()))
    }

    fn write_or_remove(&self, name: &Path, content: Option<impl Serialize>) -> Result<()> {
        if let Some(content) = content {
            return self.write(name, &serde_json::to_vec_pretty(&content)?);
        }
        let path = self.path.join(name);
        match fs::remove_file(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed.with_context(|| format!("cannot remove {}", path.display())),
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
            let from = *earlier?;
            let to = grade.score();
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
}
