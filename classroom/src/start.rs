//! Which of the programs among a student's files is the one that was meant. It is one rule for every way of handing in.

use super::{Mark, names::find_exercise};
use anyhow::Result;
use assize_judge::{Candidate, Error, Judge, Source, is_set_aside};
use std::{cmp::Reverse, path::Path};

/// More are not judged, and leave the score in doubt.
pub(super) const MAX_RIVALS: usize = 12;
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
    pub fn is_current(&self) -> bool {
        self.is_current
    }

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

/// How another program among a student's files compares with the one that was taken.
#[derive(Clone, Copy, PartialEq)]
pub enum Likelihood {
    AsLikely,
    LessLikely,
    /// Its name says that it is an old version or a trial.
    SetAside,
}

impl Likelihood {
    pub(super) fn of(rival: &Telling, taken: &Telling) -> Self {
        if taken.is_current && !rival.is_current {
            Self::SetAside
        } else if rival < taken {
            Self::LessLikely
        } else {
            Self::AsLikely
        }
    }

    /// Whether a grade would rest on our choice between the two.
    fn casts_doubt(self, rival_score: f64, taken_score: f64) -> bool {
        match self {
            Self::AsLikely => rival_score != taken_score,
            Self::LessLikely => rival_score > taken_score,
            Self::SetAside => false,
        }
    }
}

/// The first of a program's rivals because of which its mark would rest on our choice. `score_of` judges one.
pub fn doubtful_rival<'r, R, E>(
    mark: &Mark,
    rivals: &'r [(R, Likelihood)],
    mut score_of: impl FnMut(&R) -> Result<Option<f64>, E>,
) -> Result<Option<&'r R>, E> {
    let Some(score) = mark.score() else { return Ok(None) };
    let may_matter = |likelihood: Likelihood| match likelihood {
        Likelihood::AsLikely => true,
        Likelihood::LessLikely => !mark.is_full(),
        Likelihood::SetAside => false,
    };
    for (count, (rival, likelihood)) in rivals.iter().filter(|(_, it)| may_matter(*it)).enumerate() {
        if count == MAX_RIVALS || score_of(rival)?.is_none_or(|other| likelihood.casts_doubt(other, score)) {
            return Ok(Some(rival));
        }
    }
    Ok(None)
}

/// Whether a source holds more than comments.
pub(super) fn has_code(content: &[u8]) -> bool {
    let is_comment = |line: &[u8]| matches!(line.trim_ascii(), [] | [b'#', ..] | [b'/', b'/', ..]);
    !content.split(|byte| *byte == b'\n').all(is_comment)
}

/// Sets where a program of several files starts. Returns the other files that might have been meant.
pub fn choose_start(judge: &Judge, source: &mut Source, exercise: &str) -> Result<Vec<(String, Likelihood)>, Error> {
    if let Some(start) = source.start.as_ref().filter(|start| !source.files.contains_key(*start)) {
        return Err(Error::Input(format!("--start: {} holds no {start}; give a path from that folder", source.name)));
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
    let described = |candidate: &Candidate| {
        let (path, content, _) = heap[candidate.start];
        (path, content, Telling::of(candidate, path, exercise))
    };
    let starts: Vec<_> = candidates.iter().map(described).collect();
    let Some((&(best, best_content, ref for_best), others)) = starts.split_first() else { return Ok(Vec::new()) };
    let rivals = others.iter().filter(|(_, content, _)| *content != best_content && has_code(content));
    let rivals = rivals.map(|(path, _, telling)| (path.to_string(), Likelihood::of(telling, for_best))).collect();
    source.start = Some(best.into());
    Ok(rivals)
}
