//! A folder of inputs and their answers, named as teachers name them.

use super::{
    TestCase,
    groups::{Group, Item},
    package_data::TestData,
    reader::{MAX_DEPTH, Reader, Tidy},
};
use crate::{Result, files};
use regex::{Captures, Regex};
use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::LazyLock,
};

const CHECKER: &str = "output_validator";

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new("[A-Za-z]+").expect("a valid pattern"));

/// Such as `1.in.txt`, as Notepad saves it, or `input1.txt`. `words` are in lower case.
fn is_text_called(path: &Path, words: &[&str]) -> bool {
    let name = files::file_name(path).to_lowercase();
    has_extension(path, "txt") && WORD.find_iter(&name).any(|word| words.contains(&word.as_str()))
}

fn has_input_extension(path: &Path) -> bool {
    has_extension(path, "in") || has_extension(path, "inp")
}

fn is_input(path: &Path) -> bool {
    has_input_extension(path) || is_text_called(path, &["in", "input"])
}

/// Where an input's answer may be, the likeliest first: beside it, or in a folder such as `out/`.
fn answer_paths(input: &Path) -> Vec<PathBuf> {
    let mut paths =
        Vec::from_iter(["ans", "out"].iter().filter(|_| has_input_extension(input)).map(|it| input.with_extension(it)));
    let names = ["ans", "out"].into_iter().flat_map(|short| ["output", "answer", "expected"].map(|long| (short, long)));
    for (short, long) in names {
        let opposite = |word: &Captures| match word[0].to_lowercase().as_str() {
            "in" => short.into(),
            "input" => long.into(),
            "inputs" => format!("{long}s"),
            _ => word[0].to_owned(),
        };
        paths.push(input.with_file_name(&*WORD.replace_all(&files::file_name(input), opposite)));
        paths.push(WORD.replace_all(&input.to_string_lossy(), opposite).into_owned().into());
    }
    paths
}

/// Whether tests lie in the folder itself, or in a subfolder whose name says that it holds them.
pub(super) fn holds_tests(root: &Path) -> bool {
    const USUAL: &[&str] =
        &["data", "in", "input", "inputs", "sample", "samples", "secret", "test", "tests", "testcases"];
    fn holds(root: &Path, folder: &Path) -> bool {
        // A student's own folder may well have an input.txt.
        let is_answered = |input: &Path| {
            answer_paths(input.strip_prefix(root).unwrap_or(input)).iter().any(|it| root.join(it).is_file())
        };
        files::entries(folder).unwrap_or_default().iter().any(|entry| match entry.is_dir() && !entry.is_symlink() {
            true if USUAL.contains(&files::file_name(entry).to_lowercase().as_str()) => holds(root, entry),
            true => entry.join("input.txt").is_file() && is_answered(&entry.join("input.txt")),
            false => has_input_extension(entry) || is_input(entry) && is_answered(entry),
        })
    }
    holds(root, root)
}

/// With `exact`, answers keep their line ends.
pub(super) fn read(reader: &mut Reader, exact: bool) -> Result<TestData> {
    let mut paths = Vec::new();
    collect(reader, Path::new(""), &mut paths)?;
    // Judged as plain tests, a package would lose its groups, its limits and the way that its validators are run.
    let folders = ["input_validators", "output_validators"].map(Path::new).into_iter().filter(|it| reader.has(it));
    let is_of_package = |path: &&Path| {
        has_extension(path, "interaction") || ["testdata.yaml", "test_group.yaml"].iter().any(|it| path.ends_with(it))
    };
    let has_checker = reader.has(CHECKER);
    let files = paths.iter().map(PathBuf::as_path).filter(|path| has_checker && is_of_package(path));
    let part = folders.chain(files).next();
    if let Some(part) = part {
        reader.fatal(Path::new("problem.yaml"), format!("it is missing, and {} needs it", part.display()));
    }
    let folded = |path: &Path| path.to_string_lossy().to_lowercase();
    let by_folded_name: HashMap<String, &PathBuf> = paths.iter().map(|path| (folded(path), path)).collect();
    let (mut cases, mut paired) = (Vec::new(), HashSet::new());
    for input in paths.iter().filter(|path| is_input(path)) {
        let (wanted, found) =
            (answer_paths(input), |path: &PathBuf| by_folded_name.get(&folded(path)).map(|&it| it.clone()));
        paired.extend(wanted.iter().map(|path| folded(path)));
        let Some(answer) =
            wanted.iter().find_map(|path| if reader.has(path) { Some(path.clone()) } else { found(path) })
        else {
            match has_input_extension(input) {
                true => reader.fatal(
                    input,
                    format!(
                        "its answer is missing; add {} or {}",
                        files::file_name(&wanted[0]),
                        files::file_name(&wanted[1])
                    ),
                ),
                false => reader.error(
                    input,
                    format!("this is not run, since it has no answer such as {}", files::file_name(&wanted[6])),
                ),
            }
            continue;
        };
        let answer = reader.data(&answer, if exact { Tidy::ByteOrderMark } else { Tidy::MarkAndLineEnds });
        let (Some(data), Some(answer)) = (reader.data(input, Tidy::MarkAndLineEnds), answer) else { continue };
        let name = input.strip_prefix("data").unwrap_or(input).with_extension("").to_string_lossy().into_owned();
        let public =
            name.split('/').any(|part| ["sample", "example"].iter().any(|word| part.to_lowercase().starts_with(word)));
        cases.push(TestCase { name, input: data, answer, public, ..TestCase::blank() }.with_digest()?);
    }
    let is_answer = |path: &Path| {
        ["ans", "out"].iter().any(|it| has_extension(path, it)) || is_text_called(path, &["ans", "out", "output"])
    };
    // `a.out` is what a compiler leaves.
    for answer in
        paths.iter().filter(|path| is_answer(path) && !path.ends_with("a.out") && !paired.contains(&folded(path)))
    {
        reader.error(answer, "this answer is not used, since it has no input");
    }
    cases.sort_by_cached_key(|case| (!case.public, natural_order(&case.name)));
    let groups = Group::pass_fail("", (0..cases.len()).map(Item::Case).collect());
    Ok(TestData { cases, validation_cases: Vec::new(), groups, template: TestCase::blank() })
}

fn collect(reader: &mut Reader, folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    for entry in reader.entries(folder)? {
        if !reader.is_folder(&entry) {
            files.push(entry);
        } else if reader.root.join(&entry).is_symlink() {
            reader.warn(&entry, "a link to a folder is not followed");
        } else if entry.iter().count() < MAX_DEPTH && !["submissions", CHECKER].map(Path::new).contains(&&*entry) {
            collect(reader, &entry, files)?;
        }
    }
    Ok(())
}

/// Puts `2` before `10`.
fn natural_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_vec())).collect()
}
