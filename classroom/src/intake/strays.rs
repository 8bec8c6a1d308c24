//! Finds the files that have a language's extension, and are yet only data beside a student's program.

use super::{Handed, Intake};
use assize_judge::Source;
use std::{collections::HashSet, fs::File, io::Read, path::PathBuf};

/// A program reads its input within this much of its text.
const BYTES_SEARCHED: u64 = 256 << 10;

fn start_of(handed: &Handed) -> Vec<u8> {
    let mut start = Vec::new();
    // What cannot be read is reported when it is needed.
    let _ = File::open(&handed.path).and_then(|file| file.take(BYTES_SEARCHED).read_to_end(&mut start));
    start
}

/// Each exercise may be in a language of its own. `exercise_of` takes a file's name.
pub(super) fn among(
    intake: &Intake,
    handed: &[Handed],
    exercise_of: &dyn Fn(&str) -> Option<usize>,
) -> HashSet<PathBuf> {
    let judge = intake.judge;
    let mut strays = HashSet::new();
    if !handed.iter().any(|file| judge.may_be_a_stray(&file.name)) {
        return strays;
    }
    let sources = handed.iter().filter(|file| judge.language_of(&file.name).is_some());
    let text_of = |file: &Handed| if judge.may_be_a_stray(&file.name) { start_of(file) } else { Vec::new() };
    let sources: Vec<(&Handed, Vec<u8>)> = sources.take(Source::MAX_FILES).map(|it| (it, text_of(it))).collect();
    for exercise in (0..intake.exercises.len()).map(Some).chain([None]) {
        let is_own = |file: &Handed| exercise_of(&file.name) == exercise;
        // A file that is named after no exercise may lie beside any program.
        let around = sources.iter().filter(|(file, _)| exercise.is_none() || is_own(file));
        let by_company = judge.strays_among(&Vec::from_iter(around.map(|(file, it)| (file.name.as_str(), &it[..]))));
        let asked = intake.asked_files.iter().enumerate().filter(|(index, _)| exercise.is_none_or(|it| it == *index));
        let asked = asked.filter_map(|(_, name)| judge.language_of(name.as_ref()?)).find(|it| it.only_when_asked);
        for (file, _) in sources.iter().filter(|(file, _)| is_own(file)) {
            let Some(language) = judge.language_of(&file.name) else { continue };
            let is_stray = match asked {
                Some(asked) if asked.id == language.id => false,
                Some(_) if exercise.is_some() => true,
                _ => language.only_when_asked || by_company.contains(file.name.as_str()),
            };
            strays.extend(is_stray.then(|| file.path.clone()));
        }
    }
    strays
}
