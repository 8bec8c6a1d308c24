//! Picks a student's program for each exercise, and gives the reason for each file that is left.

use super::{
    Handed, Handin, Intake, Kept, PassedOver, Platform, Student, platform::without_resubmission, unpack::NOT_A_SOURCE,
};
use crate::classroom::{
    names::best_exercise,
    start::{Telling, has_code},
};
use assize_judge::{Candidate, Source, text};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    fs,
};

const MAX_SOURCE_BYTES: u64 = 4 << 20;

struct File {
    handed: Handed,
    /// `None` for data, which is read only with its program.
    content: Option<Vec<u8>>,
    /// Its name before Canvas's number was taken out, which may be part of a data file's own.
    full_name: String,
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
            |candidate: &Candidate| candidate.sources.iter().map(|&index| &current[index].content).collect::<Vec<_>>();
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
            let is_rival = |index: usize| others.iter().any(|other| other.start == index);
            // A source of another exercise belongs only where it is used.
            let belongs = |index: &usize| {
                let File { exercise: own, content, .. } = &current[*index];
                own.is_none_or(|own| own == exercise) || content.is_none() || best.sources.contains(index)
            };
            // A source that no exercise is seen to use is kept, and is still reported as one that matches none.
            let is_placed = |index: usize| current[index].exercise.is_some() || current[index].content.is_none();
            let is_used = |index: usize| best.sources.contains(&index) || is_placed(index) && !is_rival(index);
            let kept: Vec<_> = (0..current.len()).filter(belongs).map(|it| (current[it], is_used(it))).collect();
            used.extend(kept.iter().filter(|(_, is_used)| *is_used).map(|(file, _)| &file.handed.shown));
            handin(current[best.start], &kept)
        }));
    }
    if !used.is_empty() {
        student.late = files.iter().any(|file| file.handed.late && used.contains(&file.handed.shown));
    }
    for File { handed, exercise, content, .. } in files.iter().filter(|file| !used.contains(&file.handed.shown)) {
        let reason = reasons.remove(&handed.shown).unwrap_or_else(|| match exercise {
            _ if content.is_none() => NOT_A_SOURCE.into(),
            Some(_) => "not part of the program".into(),
            None => "its name matches no exercise".into(),
        });
        if exercise.is_none() && content.is_some() && student.programs.iter().any(Option::is_none) {
            student.notes.push(format!("{} was not judged: {reason}", handed.shown));
        }
        passed_over.push(handed.passed_over(reason));
    }
}

/// The files come with whether each is used. The folders that wrap them all are left off.
fn handin(start: &File, files: &[(&File, bool)]) -> Handin {
    let folders = start.handed.name.match_indices('/').map(|(slash, _)| &start.handed.name[..=slash]);
    let wraps = |folder: &&str| {
        !folder.rsplit('/').any(|part| part == "src") && files.iter().all(|(it, _)| it.handed.name.starts_with(folder))
    };
    let wrapper = folders.take_while(wraps).last().unwrap_or_default().len();
    let mut kept = BTreeMap::new();
    // Of two data files that come to one name, the later upload has it.
    let mut files = files.to_vec();
    files.sort_by_key(|(file, _)| file.handed.upload);
    for (file, is_used) in &files {
        let data_name = file.content.is_none().then_some(&file.full_name);
        let is_taken = |name: &&String| data_name.is_some() && files.iter().any(|(other, _)| other.full_name == **name);
        for name in data_name.into_iter().chain(Some(&file.handed.name).filter(|name| !is_taken(name))) {
            let name = name[wrapper..].to_owned();
            let is_shown = *is_used && file.content.is_some();
            kept.insert(name.clone(), Kept { name, path: file.handed.path.clone(), is_shown });
        }
    }
    Handin {
        file: start.handed.shown.clone(),
        name: start.handed.name.rsplit('/').next().unwrap_or_default().into(),
        files: kept.into_values().collect(),
        start: start.handed.name[wrapper..].into(),
    }
}

fn read_source(handed: &Handed, size: u64, student: &mut Student) -> Result<Vec<u8>, String> {
    let content = match size > MAX_SOURCE_BYTES {
        true => Err(format!("it is larger than {} MiB", MAX_SOURCE_BYTES >> 20)),
        false => fs::read(&handed.path).map_err(|cause| format!("it cannot be read: {cause}")),
    };
    student.has_unread_work |= content.is_err();
    let content = content?;
    match text::decode(&content) {
        text if text.trim().is_empty() && !handed.name.ends_with("__init__.py") => Err("it is empty".to_owned()),
        text if text.contains('\0') => Err("it is a binary file".to_owned()),
        _ => Ok(content),
    }
}

fn read(
    intake: &Intake,
    platform: Platform,
    mut handed: Vec<Handed>,
    student: &mut Student,
    passed_over: &mut Vec<PassedOver>,
) -> Vec<File> {
    let is_source = |handed: &Handed| intake.judge.is_program_file(&handed.name);
    let size_of = |handed: &Handed| handed.path.metadata().map_or(0, |file| file.len());
    // Where there is too much, it is the largest data that is left out.
    handed.sort_by_cached_key(|handed| (!is_source(handed)).then(|| size_of(handed)));
    let mut files = Vec::new();
    let mut bytes = 0;
    let mut has_overflowed = false;
    for mut handed in handed {
        let size = size_of(&handed);
        let is_read = !is_source(&handed) || size <= MAX_SOURCE_BYTES;
        if files.len() == Source::MAX_FILES || is_read && bytes + size > Source::MAX_BYTES {
            let most = Source::MAX_BYTES >> 20;
            let limit = format!("one student may have {} files, of {most} MiB in all", Source::MAX_FILES);
            student.notes.extend((!has_overflowed).then(|| format!("some files were not read: {limit}")));
            passed_over.push(handed.passed_over(limit));
            has_overflowed = true;
            student.has_unread_work = true;
            continue;
        }
        let content = match is_source(&handed).then(|| read_source(&handed, size, student)).transpose() {
            Ok(content) => content,
            Err(why) => {
                student.notes.push(format!("{} was not judged: {why}", handed.shown));
                passed_over.push(handed.passed_over(why));
                continue;
            }
        };
        let full_name = handed.name.clone();
        let exercise = match intake.exercises {
            [_] => Some(0),
            all => handed.name.rsplit('/').find_map(|part| Some(best_exercise(part, all)?.0)),
        };
        let mut version = 0;
        if platform == Platform::Canvas {
            (handed.name, version) = without_resubmission(&handed.name);
        }
        bytes += size;
        files.push(File { handed, content, full_name, exercise, version });
    }
    files
}

/// The files, less those that a later attempt at the exercise replaced.
fn latest<'f>(
    intake: &Intake,
    files: &'f [File],
    exercise: usize,
    reasons: &mut HashMap<String, String>,
) -> Vec<&'f File> {
    let mut current: Vec<&File> = files.iter().collect();
    let age = |file: &'f File| {
        (intake.chosen.contains(&file.handed.shown), file.handed.upload, &file.handed.attempt, file.version)
    };
    let programs = current
        .iter()
        .filter(|file| file.exercise == Some(exercise) && intake.judge.language_of(&file.handed.name).is_some());
    let attempt = programs.max_by_key(|file| age(file)).map(|file| &file.handed.attempt);
    // `input-1.txt` and `input-2.txt` are two files.
    let identity = |file: &'f File| if file.content.is_some() { &file.handed.name } else { &file.full_name };
    let mut newest = HashMap::new();
    for &file in current.iter().filter(|file| Some(&file.handed.attempt) == attempt) {
        let known = newest.entry(identity(file)).or_insert(age(file));
        *known = age(file).max(*known);
    }
    let is_current = |file: &'f File| attempt.is_none() || newest.get(identity(file)) == Some(&age(file));
    for file in current.extract_if(.., |file| !is_current(file)) {
        if file.exercise.is_none_or(|own| own == exercise) {
            reasons.insert(file.handed.shown.clone(), "from an earlier attempt".into());
        }
    }
    current
}

/// The likeliest first: the teacher's choice, more than comments, a late attempt, a telling name, the latest upload,
/// then the nearest to the top.
fn candidates<'f>(intake: &Intake, files: &[&'f File], exercise: usize) -> Vec<Candidate> {
    let content_of = |file: &'f File| file.content.as_deref().unwrap_or_default();
    let heap: Vec<_> = files
        .iter()
        .map(|file| (file.handed.name.as_str(), content_of(file), file.exercise == Some(exercise)))
        .collect();
    let mut candidates = intake.judge.programs_among(&heap);
    candidates.sort_by_cached_key(|candidate| {
        let file = files[candidate.start];
        let Handed { name, shown, upload, late, .. } = &file.handed;
        let telling = Telling::of(candidate, name, &intake.exercises[exercise]);
        (
            Reverse((intake.chosen.contains(shown), has_code(content_of(file)), *late, telling, *upload)),
            name.matches('/').count(),
            name.clone(),
        )
    });
    candidates
}
