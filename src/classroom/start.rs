//! Which of the programs among a student's files is the one that was meant. It is one rule for every way of handing in.

use super::{bad_input, names::find_exercise};
use anyhow::Result;
use assize_judge::{Candidate, Judge, Source, is_set_aside};
use std::{cmp::Reverse, path::Path};

const TRIALS: [&str; 2] = ["test", "hello"];

/// What speaks for a program. The greater is the likelier, and an earlier field counts before a later one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Telling {
    is_current: bool,
    is_listed: bool,
    reads_input: bool,
    names_the_exercise: bool,
    /// `sum.py` and `lab2.py` are both for "Lab 2 Sum".
    is_in_the_exercises_name: bool,
    is_usual: bool,
}

impl Telling {
    pub fn of(candidate: &Candidate, path: &str, exercise: &str) -> Self {
        let is_called = |word: &str| find_exercise(path, word).is_some();
        let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
        Self {
            is_current: (!is_set_aside(path) || is_set_aside(exercise))
                && !TRIALS.into_iter().any(|word| is_called(word) && find_exercise(exercise, word).is_none()),
            is_listed: candidate.is_listed,
            reads_input: candidate.reads_input,
            names_the_exercise: is_called(exercise),
            is_in_the_exercises_name: find_exercise(exercise, &stem).is_some(),
            is_usual: ["main", "solution", "index"].into_iter().any(is_called),
        }
    }
}

/// Whether a source holds more than comments.
pub(super) fn has_code(content: &[u8]) -> bool {
    let is_comment = |line: &[u8]| matches!(line.trim_ascii(), [] | [b'#', ..] | [b'/', b'/', ..]);
    !content.split(|byte| *byte == b'\n').all(is_comment)
}

/// Sets where a program of several files starts. Returns the other files that might have been meant.
pub fn choose_start(judge: &Judge, source: &mut Source, exercise: &str) -> Result<Vec<String>> {
    if let Some(start) = source.start.as_ref().filter(|start| !source.files.contains_key(*start)) {
        return Err(bad_input(format!("--start: {} holds no {start}; give a path from that folder", source.name)));
    }
    if source.files.len() == 1 || source.start.is_some() {
        return Ok(Vec::new());
    }
    let named = source.language.as_deref().map(|name| judge.language(name)).transpose()?;
    let may_start = |path: &str| named.is_none_or(|language| language.extension_of(path).is_some());
    let heap: Vec<_> = source.files.iter().map(|(path, it)| (path.as_str(), &it[..], may_start(path))).collect();
    let mut candidates = judge.programs_among(&heap);
    candidates.sort_by_cached_key(|candidate| {
        let (path, content, _) = heap[candidate.start];
        (Reverse((has_code(content), Telling::of(candidate, path, exercise))), path.matches('/').count(), path)
    });
    let starts: Vec<_> = candidates.iter().map(|candidate| heap[candidate.start]).collect();
    let Some((&(best, best_content, _), others)) = starts.split_first() else { return Ok(Vec::new()) };
    let rivals = others.iter().filter(|(_, content, _)| *content != best_content && has_code(content));
    let rivals = rivals.map(|(path, ..)| path.to_string()).collect();
    source.start = Some(best.into());
    Ok(rivals)
}
