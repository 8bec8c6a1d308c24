//! Reads a student's sources, and tells which exercise each is for.

use super::{Handed, Intake, PassedOver, Platform, Student, platform::without_resubmission, strays};
use crate::names::best_exercise;
use assize_judge::{Source, notebook, text};
use std::fs;

const MAX_SOURCE_BYTES: u64 = 4 << 20;

pub(super) struct File {
    pub handed: Handed,
    /// `None` for data, which is read only with its program.
    pub content: Option<Vec<u8>>,
    /// Its name before Canvas's number was taken out, which may be part of a data file's own.
    pub full_name: String,
    /// `None` where its name matches none, so that it can only be a helper.
    pub exercise: Option<usize>,
    /// The number that Canvas gave a resubmission.
    pub version: u32,
}

/// A notebook's pictures are no source.
fn is_too_large(handed: &Handed, size: u64) -> bool {
    size > MAX_SOURCE_BYTES && !notebook::is_notebook(&handed.name)
}

fn read_source(handed: &Handed, size: u64, student: &mut Student) -> Result<Vec<u8>, String> {
    let content = match is_too_large(handed, size) {
        true => Err(format!("it is larger than {} MiB", MAX_SOURCE_BYTES >> 20)),
        false => fs::read(&handed.path).map_err(|cause| format!("it cannot be read: {cause}")),
    };
    let code = |content: Vec<u8>| match notebook::is_notebook(&handed.name) {
        true => notebook::code_of(&content).map(String::into_bytes).ok_or("Jupyter could not open it".to_owned()),
        false => Ok(content),
    };
    let content = content.and_then(code);
    student.has_unread_work |= content.is_err();
    let content = content?;
    match text::decode(&content) {
        text if text.trim().is_empty() && !handed.name.ends_with("__init__.py") => Err("it is empty".to_owned()),
        text if text.contains('\0') => Err("it is a binary file".to_owned()),
        _ => Ok(content),
    }
}

pub(super) fn read(
    intake: &Intake,
    platform: Platform,
    mut handed: Vec<Handed>,
    student: &mut Student,
    passed_over: &mut Vec<PassedOver>,
) -> Vec<File> {
    let exercise_of = |name: &str| match intake.exercises {
        [_] => Some(0),
        all => name.rsplit('/').find_map(|part| Some(best_exercise(part, all)?.0)),
    };
    let strays = strays::among(intake, &handed, &exercise_of);
    let is_source = |handed: &Handed| intake.judge.is_program_file(&handed.name) && !strays.contains(&handed.path);
    let size_of = |handed: &Handed| handed.path.metadata().map_or(0, |file| file.len());
    // Where there is too much, it is the largest data that is left out.
    handed.sort_by_cached_key(|handed| (!is_source(handed)).then(|| size_of(handed)));
    let mut files = Vec::new();
    let mut bytes = 0;
    let mut has_overflowed = false;
    for mut handed in handed {
        let size = size_of(&handed);
        let is_read = !is_source(&handed) || !is_too_large(&handed, size);
        if files.len() == Source::MAX_FILES || is_read && bytes + size > Source::MAX_BYTES {
            let most = Source::MAX_BYTES >> 20;
            let limit = format!("one student may have {} files, of {most} MiB in all", Source::MAX_FILES);
            student.notes.extend((!has_overflowed).then(|| format!("some files were not read: {limit}")));
            student.unread.extend((!has_overflowed).then(|| (handed.name.clone(), limit.clone())));
            passed_over.push(handed.passed_over(limit));
            has_overflowed = true;
            student.has_unread_work = true;
            continue;
        }
        let content = match is_source(&handed).then(|| read_source(&handed, size, student)).transpose() {
            Ok(content) => content,
            Err(why) => {
                student.notes.push(format!("{} was not judged: {why}", handed.shown));
                student.unread.push((handed.name.clone(), why.clone()));
                passed_over.push(handed.passed_over(why));
                continue;
            }
        };
        let full_name = handed.name.clone();
        let exercise = exercise_of(&handed.name);
        let mut version = 0;
        if platform == Platform::Canvas {
            let (plain, number) = without_resubmission(&handed.name);
            // The number in `ex-2.py` may be the exercise's.
            if exercise_of(&plain) == exercise {
                handed.name = plain;
                version = number;
            }
        }
        bytes += size;
        files.push(File { handed, content, full_name, exercise, version });
    }
    files
}
