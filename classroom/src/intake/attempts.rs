//! Sorts a student's files into the attempts in which they were handed in.

use super::{Intake, reading::File};
use std::collections::{HashMap, HashSet};

/// Older ones are not looked at.
const MAX_ATTEMPTS: usize = 100;

/// The files as they stood after each attempt at an exercise, the latest first.
pub(super) fn each<'f>(intake: &Intake, files: &'f [File], exercise: usize) -> Vec<Vec<&'f File>> {
    let mut pool: Vec<&File> = files.iter().collect();
    let mut attempts = Vec::new();
    while attempts.len() < MAX_ATTEMPTS && !pool.is_empty() {
        let current = latest(intake, &pool, exercise);
        let brought: HashSet<&String> = brought_last(&current, &pool).map(|file| &file.handed.shown).collect();
        attempts.push(current);
        if brought.is_empty() {
            break;
        }
        pool.retain(|file| !brought.contains(&file.handed.shown));
    }
    attempts
}

/// `input-1.txt` and `input-2.txt` are two files.
fn identity(file: &File) -> &String {
    if file.content.is_some() { &file.handed.name } else { &file.full_name }
}

/// The files, less those that a later attempt at the exercise replaced.
fn latest<'f>(intake: &Intake, files: &[&'f File], exercise: usize) -> Vec<&'f File> {
    let age = |file: &'f File| {
        (intake.rank_of_choice(&file.handed.shown), file.handed.upload, &file.handed.attempt, file.version)
    };
    let programs = files
        .iter()
        .filter(|file| file.content.is_some())
        .filter(|file| file.exercise == Some(exercise) && intake.judge.language_of(&file.handed.name).is_some());
    let attempt = programs.max_by_key(|file| age(file)).map(|file| &file.handed.attempt);
    let mut newest = HashMap::new();
    for &file in files.iter().filter(|file| Some(&file.handed.attempt) == attempt) {
        let known = newest.entry(identity(file)).or_insert(age(file));
        *known = age(file).max(*known);
    }
    let is_current = |file: &&'f File| attempt.is_none() || newest.get(identity(file)) == Some(&age(file));
    files.iter().copied().filter(is_current).collect()
}

/// What the latest attempt brought. Canvas's loose files do not say, but a late one or a second version shows it.
fn brought_last<'f>(current: &[&'f File], pool: &[&'f File]) -> impl Iterator<Item = &'f File> {
    let mut versions = HashMap::<&String, usize>::new();
    pool.iter().for_each(|file| *versions.entry(identity(file)).or_default() += 1);
    let any_is_late = current.iter().any(|file| file.handed.late);
    current.iter().copied().filter(move |file| match any_is_late {
        _ if !file.handed.attempt.is_empty() => true,
        true => file.handed.late,
        false => versions[identity(file)] > 1,
    })
}
