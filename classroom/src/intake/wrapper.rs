//! Tells the folder that a class was packed from, from the folder of a class's only student.

use super::{Intake, Platform, bad_input, is_folder};
use crate::{names::find_exercise, start::Telling};
use anyhow::Result;
use assize_judge::{archive, files, is_set_aside};
use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

/// With this many entries of unrelated work, a folder is a class.
const SURELY_A_CLASS: usize = 5;
const MAX_SOURCES: usize = 200;
const MAX_SOURCE_BYTES: u64 = 1 << 20;

/// `path` is the download's only entry.
pub(super) fn wraps_a_class(intake: &Intake, path: &Path) -> Result<bool> {
    let name = files::file_name(path);
    if !is_folder(path) || Platform::of_name(&name) == Some(Platform::Moodle) || path.join(".git").exists() {
        return Ok(false);
    }
    let inside = files::entries(path).unwrap_or_default();
    let is_labelled = |entry: &PathBuf| Platform::of_name(&files::file_name(entry)).is_some();
    if name.ends_with("submissions") || inside.iter().any(is_labelled) {
        return Ok(true);
    }
    let is_main =
        |entry: &PathBuf| entry.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("main") || stem == "src");
    let is_named_plain = intake.platform == Some(Platform::Plain) && intake.download.is_dir();
    if inside.iter().any(is_main) || is_named_plain {
        return Ok(false);
    }
    if let [only] = &inside[..] {
        return wraps_a_class(intake, only);
    }
    let Some(owners) = possible_owners(intake, path) else { return Ok(true) };
    let are_packed = owners.iter().all(|owner| is_folder(&path.join(owner)) || archive::stem(owner).is_some());
    match owners.len() {
        0 | 1 => Ok(false),
        count if count >= SURELY_A_CLASS || are_packed || intake.download.is_file() => Ok(true),
        count => Err(bad_input(format!(
            "{name} may hold {count} students or one student's {count} programs; for a class give {}, and for one student add --platform plain",
            path.display()
        ))),
    }
}

/// The folder's entries that hold work which no other uses. `None` where there is more than one student would send.
fn possible_owners(intake: &Intake, folder: &Path) -> Option<HashSet<String>> {
    let mut sources = Vec::new();
    let mut apart = Vec::new();
    let is_kept = |entry: &walkdir::DirEntry| entry.depth() == 0 || !files::is_litter(&files::file_name(entry.path()));
    let found = WalkDir::new(folder).into_iter().filter_entry(is_kept).flatten();
    for file in found.filter(|entry| entry.file_type().is_file()) {
        let name = file.path().strip_prefix(folder).ok()?.to_string_lossy().into_owned();
        if archive::stem(&name).is_some() {
            apart.push(name);
        } else if intake.judge.is_program_file(&name) {
            let is_small = file.metadata().is_ok_and(|it| it.len() <= MAX_SOURCE_BYTES);
            sources.push((name, if is_small { fs::read(file.path()).ok()? } else { Vec::new() }));
        }
        if sources.len() > MAX_SOURCES {
            return None;
        }
    }
    let strays = intake.judge.strays_among(&Vec::from_iter(sources.iter().map(|(name, it)| (name.as_str(), &it[..]))));
    let sources = sources.iter().filter(|(name, _)| !strays.contains(name.as_str()));
    let heap: Vec<_> = sources.map(|(name, content)| (name.as_str(), &content[..], true)).collect();
    let candidates = intake.judge.programs_among(&heap);
    let used: HashSet<usize> = candidates.iter().flat_map(|candidate| candidate.sources.clone()).collect();
    let current = candidates.iter().filter(|it| Telling::of(it, heap[it.start].0, "").is_current());
    apart.extend(current.map(|candidate| heap[candidate.start].0.to_owned()));
    // Where the problem has the `main`, no student's file starts a program.
    let is_loose = |name: &str| {
        intake.judge.language_of(name).is_some() && !is_set_aside(name) && find_exercise(name, "test").is_none()
    };
    let unused = (0..heap.len()).filter(|index| !used.contains(index)).map(|index| heap[index].0);
    apart.extend(unused.filter(|name| is_loose(name)).map(String::from));

    let entries = apart.iter().map(|path| path.split('/').next().unwrap_or_default().to_owned());
    let is_an_exercise = |entry: &String| {
        let stem = entry.split('.').next().unwrap_or_default();
        intake.exercises.iter().any(|it| find_exercise(stem, it).is_some_and(|place| place.len() == stem.len()))
    };
    let (for_exercises, others): (Vec<String>, Vec<String>) = entries.partition(is_an_exercise);
    // A folder for each exercise may hold the whole class.
    (for_exercises.len() <= intake.exercises.len()).then(|| others.into_iter().collect())
}
