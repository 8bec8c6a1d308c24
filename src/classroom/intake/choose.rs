//! Picks a student's program for each exercise, and gives the reason for each file that is left.

use super::{Handed, Handin, Intake, PassedOver, Platform, Student, platform::without_resubmission};
use crate::classroom::names::{best_exercise, find_exercise};
use assize_judge::{Candidate, text};
use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    fs,
    path::Path,
};

const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_SOURCES: usize = 500;
const MAX_SOURCE_BYTES: u64 = 32 << 20;

struct File {
    handed: Handed,
    content: Vec<u8>,
    /// `None` where its name matches none, so that it can only be a helper.
    exercise: Option<usize>,
    /// The number that Canvas gave a resubmission.
    version: u32,
}

pub(super) fn programs(
    intake: &Intake,
    platform: Platform,
    handed: Vec<Handed>,
    student: &mut Student,
    passed_over: &mut Vec<PassedOver>,
) {
    let files = read(intake, platform, handed, student, passed_over);
    let (mut used, mut reasons) = (HashSet::new(), HashMap::new());
    for exercise in 0..intake.exercises.len() {
        let current = latest(intake, &files, exercise, &mut reasons);
        let mut candidates = candidates(intake, &current, exercise);
        let shown = |candidate: &Candidate| &current[candidate.start].handed.shown;
        let contents =
            |candidate: &Candidate| candidate.files.values().map(|&index| &current[index].content).collect::<Vec<_>>();
        let others = candidates.split_off(candidates.len().min(1));
        student.programs.push(candidates.first().map(|best| {
            let rivals: Vec<&str> = others
                .iter()
                .filter(|other| contents(other) != contents(best))
                .map(|other| shown(other).as_str())
                .collect();
            if !rivals.is_empty() && !intake.chosen.contains(shown(best)) {
                student.notes.push(format!(
                    "{} possible programs: {} was taken, and not {}; --choose takes another",
                    rivals.len() + 1,
                    shown(best),
                    text::head(rivals.join(", ").as_bytes(), 400)
                ));
            }
            for other in &others {
                reasons.insert(shown(other).clone(), format!("another possible program; {} was taken", shown(best)));
            }
            used.extend(best.files.values().map(|&index| &current[index].handed.shown));
            Handin {
                file: shown(best).clone(),
                name: current[best.start].handed.name.rsplit('/').next().unwrap_or_default().into(),
                files: best
                    .files
                    .iter()
                    .map(|(name, &index)| (name.clone(), current[index].handed.path.clone()))
                    .collect(),
                entry: best.entry.clone(),
            }
        }));
    }
    if !used.is_empty() {
        student.late = files.iter().any(|file| file.handed.late && used.contains(&file.handed.shown));
    }
    for File { handed, exercise, .. } in files.iter().filter(|file| !used.contains(&file.handed.shown)) {
        let reason = reasons.remove(&handed.shown).unwrap_or_else(|| match exercise {
            Some(_) => "not part of the program".into(),
            None => "its name matches no exercise".into(),
        });
        if exercise.is_none() && student.programs.iter().any(Option::is_none) {
            student.notes.push(format!("{} was not judged: {reason}", handed.shown));
        }
        passed_over.push(handed.passed_over(reason));
    }
}

fn read(
    intake: &Intake,
    platform: Platform,
    handed: Vec<Handed>,
    student: &mut Student,
    passed_over: &mut Vec<PassedOver>,
) -> Vec<File> {
    let (mut files, mut bytes, mut overflowed) = (Vec::new(), 0, false);
    for mut handed in handed {
        let size = handed.path.metadata().map_or(0, |file| file.len());
        if files.len() == MAX_SOURCES || bytes > MAX_SOURCE_BYTES {
            let limit =
                format!("one student may have {MAX_SOURCES} source files, of {} MiB in all", MAX_SOURCE_BYTES >> 20);
            student.notes.extend((!overflowed).then(|| format!("some files were not read: {limit}")));
            passed_over.push(handed.passed_over(limit));
            overflowed = true;
            continue;
        }
        let content = if size > MAX_FILE_BYTES {
            Err(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20))
        } else {
            fs::read(&handed.path).map_err(|cause| format!("it cannot be read: {cause}"))
        };
        let content = content.and_then(|content| match text::decode(&content) {
            text if text.trim().is_empty() && !handed.name.ends_with("__init__.py") => Err("it is empty".to_owned()),
            text if text.contains('\0') => Err("it is a binary file".to_owned()),
            _ => Ok(content),
        });
        let content = match content {
            Ok(content) => content,
            Err(why) => {
                student.notes.push(format!("{} was not judged: {why}", handed.shown));
                passed_over.push(handed.passed_over(why));
                continue;
            }
        };
        let exercise = match intake.exercises {
            [_] => Some(0),
            all => handed.name.rsplit('/').find_map(|part| Some(best_exercise(part, all)?.0)),
        };
        let mut version = 0;
        if platform == Platform::Canvas {
            (handed.name, version) = without_resubmission(&handed.name);
        }
        bytes += size;
        files.push(File { handed, content, exercise, version });
    }
    files
}

/// The exercise's files and possible helpers, less those that a later attempt replaced.
fn latest<'f>(
    intake: &Intake,
    files: &'f [File],
    exercise: usize,
    reasons: &mut HashMap<String, String>,
) -> Vec<&'f File> {
    let mut current: Vec<&File> = files.iter().filter(|file| file.exercise.is_none_or(|own| own == exercise)).collect();
    let age = |file: &'f File| {
        (intake.chosen.contains(&file.handed.shown), file.handed.upload, &file.handed.attempt, file.version)
    };
    let programs =
        current.iter().filter(|file| file.exercise.is_some() && intake.judge.language_of(&file.handed.name).is_some());
    let attempt = programs.max_by_key(|file| age(file)).map(|file| &file.handed.attempt);
    let mut newest = HashMap::new();
    for &file in current.iter().filter(|file| Some(&file.handed.attempt) == attempt) {
        let known = newest.entry(&file.handed.name).or_insert(age(file));
        *known = age(file).max(*known);
    }
    let is_current = |file: &'f File| attempt.is_none() || newest.get(&file.handed.name) == Some(&age(file));
    for file in current.extract_if(.., |file| !is_current(file)) {
        reasons.insert(file.handed.shown.clone(), "from an earlier attempt".into());
    }
    current
}

/// The likeliest first: the teacher's choice, more than comments, a late attempt, a telling name, the latest upload,
/// then the nearest to the top.
fn candidates(intake: &Intake, files: &[&File], exercise: usize) -> Vec<Candidate> {
    let heap: Vec<_> =
        files.iter().map(|file| (file.handed.name.as_str(), &file.content[..], file.exercise.is_some())).collect();
    let (mut candidates, exercise) = (intake.judge.programs_among(&heap), intake.exercises[exercise].as_str());
    candidates.sort_by_cached_key(|candidate| {
        let File { handed: Handed { name, shown, upload, late, .. }, content, .. } = &files[candidate.start];
        let is_comment = |line: &[u8]| matches!(line.trim_ascii(), [] | [b'#', ..] | [b'/', b'/', ..]);
        let has_code = !content.split(|byte| *byte == b'\n').all(is_comment);
        let is_called = |word: &str| find_exercise(name, word).is_some();
        let telling = (
            !["old", "backup", "copy", "draft", "scratch", "test", "hello"]
                .into_iter()
                .any(|word| is_called(word) && find_exercise(exercise, word).is_none()),
            is_called(exercise),
            // `sum.py` and `lab2.py` are both for "Lab 2 Sum".
            Path::new(name).file_stem().is_some_and(|stem| find_exercise(exercise, &stem.to_string_lossy()).is_some()),
            ["main", "solution"].into_iter().any(is_called),
        );
        (
            Reverse((intake.chosen.contains(shown), has_code, *late, telling, *upload)),
            name.matches('/').count(),
            name.clone(),
        )
    });
    candidates
}
