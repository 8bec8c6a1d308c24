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
    collections::HashMap,
    path::{Path, PathBuf},
    sync::LazyLock,
};

pub(super) const CHECKER: &str = "output_validator";

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new("[A-Za-z]+").expect("a valid pattern"));

/// Such as `1.in.txt`, as Notepad saves it, or `input1.txt`. `words` are in lower case.
fn is_text_called(path: &Path, words: &[&str]) -> bool {
    let name = files::file_name(path).to_lowercase();
    has_extension(path, "txt") && WORD.find_iter(&name).any(|word| words.contains(&word.as_str()))
}

pub(super) fn has_input_extension(path: &Path) -> bool {
    // Build tools have templates with this ending.
    const TEMPLATES: &[&str] = &["makefile.in", "manifest.in", "requirements.in", "config.h.in"];
    let is_template = || TEMPLATES.contains(&&*files::file_name(path).to_lowercase());
    has_extension(path, "in") && !is_template() || has_extension(path, "inp")
}

pub(super) fn is_input(path: &Path) -> bool {
    has_input_extension(path) || is_text_called(path, &["in", "input"])
}

pub(super) fn is_answer(path: &Path) -> bool {
    let is_text = is_text_called(path, &["ans", "answer", "out", "output", "expected"]) && !is_prose(path);
    is_text || ["ans", "out"].iter().any(|it| has_extension(path, it))
}

/// Such as `input format.txt` or `done in class.txt`.
fn is_prose(path: &Path) -> bool {
    const WORDS: &[&str] =
        &["description", "explanation", "format", "guide", "instructions", "notes", "readme", "spec", "template"];
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_sentence = [" in ", " out "].iter().any(|word| stem.contains(word) && !stem.contains(char::is_numeric));
    is_sentence || is_text_called(path, WORDS)
}

/// A text that could be an answer under a name that is not known.
pub(super) fn may_be_answer(path: &Path) -> bool {
    is_text_called(path, &["correct", "key", "res", "result", "results", "sol", "solution"])
}

/// Whether an input that has no answer was still meant as a test. A bare `input.txt` is often left from a trial run.
pub(super) fn is_named_as_test(input: &Path, has_lone_answer: bool) -> bool {
    let is_bare = ["input.txt", "in.txt"].contains(&&*folded(input));
    has_input_extension(input) || !is_prose(input) && (has_lone_answer || !is_bare)
}

/// Whether a test is a sample. Any doubt makes it secret.
pub(crate) fn is_public_name(name: &str) -> bool {
    static SAMPLE: LazyLock<Regex> = LazyLock::new(|| {
        let word = "(?i:(?:sample|example)s?(?:(?:in|input|test|case)s?)*)";
        Regex::new(&format!("^(?:{word}(?:$|[^A-Za-z])|(?:[Ss]ample|[Ee]xample)s?[A-Z])")).expect("a valid pattern")
    });
    let says_secret = ["secret", "hidden", "private"].iter().any(|word| name.to_lowercase().contains(word));
    !says_secret && name.split('/').any(|part| SAMPLE.is_match(part))
}

pub(super) fn folded(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

pub(super) fn is_usual_folder(name: &str) -> bool {
    const USUAL: &[&str] =
        &["data", "hidden", "in", "input", "inputs", "sample", "samples", "secret", "test", "tests", "testcases"];
    USUAL.contains(&&*name.to_lowercase())
}

/// Where an input's answer may be, the likeliest first: beside it, or in a folder such as `out/`.
pub(super) fn answer_paths(input: &Path) -> Vec<PathBuf> {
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
    fn holds(root: &Path, folder: &Path) -> bool {
        // A student's own folder may well have an input.txt.
        let is_answered = |input: &Path| {
            answer_paths(input.strip_prefix(root).unwrap_or(input)).iter().any(|it| root.join(it).is_file())
        };
        files::entries(folder).unwrap_or_default().iter().any(|entry| match entry.is_dir() && !entry.is_symlink() {
            true if is_usual_folder(&files::file_name(entry)) => holds(root, entry),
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
    let logs = paths.iter().map(PathBuf::as_path).filter(|path| has_extension(path, "interaction"));
    let includes = ["default", "c", "cpp", "java", "python3"].map(|language| Path::new("include").join(language));
    let includes = includes.into_iter().filter(|folder| reader.is_folder(folder));
    let part = folders.chain(logs).map(PathBuf::from).chain(includes).next();
    if let Some(part) = part {
        reader.fatal(Path::new("problem.yaml"), format!("it is missing, and {} needs it", part.display()));
    }
    let by_folded_name: HashMap<String, &PathBuf> = paths.iter().map(|path| (folded(path), path)).collect();
    let mut cases = Vec::new();
    for input in paths.iter().filter(|path| is_input(path)) {
        let found = |path: PathBuf| match reader.has(&path) {
            true => Some(path),
            false => by_folded_name.get(&folded(&path)).map(|&other| other.clone()),
        };
        // `unread` reports an input without its answer.
        let Some(answer) = answer_paths(input).into_iter().find_map(found) else { continue };
        let answer = reader.data(&answer, if exact { Tidy::ByteOrderMark } else { Tidy::MarkAndLineEnds });
        let (Some(data), Some(answer)) = (reader.data(input, Tidy::MarkAndLineEnds), answer) else { continue };
        let name = input.strip_prefix("data").unwrap_or(input).with_extension("").to_string_lossy().into_owned();
        let public = is_public_name(&name);
        cases.push(TestCase { name, input: data, answer, public, ..TestCase::blank() }.with_digest());
    }
    cases.sort_by_cached_key(|case| (!case.public, natural_order(&case.name)));
    let groups = Group::pass_fail("", (0..cases.len()).map(Item::Case).collect());
    Ok(TestData { cases, validation_cases: Vec::new(), groups, template: TestCase::blank() })
}

fn collect(reader: &mut Reader, folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    for entry in reader.entries(folder)? {
        if !reader.is_folder(&entry) {
            files.push(entry);
        } else if !reader.root.join(&entry).is_symlink()
            && entry.iter().count() < MAX_DEPTH
            && !["submissions", CHECKER].map(Path::new).contains(&&*entry)
        {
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

#[test]
fn only_a_name_that_says_sample_and_nothing_of_secrets_is_public() {
    let public = ["sample1", "samples/big", "Example 2", "tests/sample_input3", "SampleA", "sampleinput1", "SAMPLE-1"];
    let secret = ["secret/sample1", "sampled-large", "SAMPLED", "examples/hidden_2", "resample", "sampler/1", "1"];
    assert_eq!(public.map(is_public_name), [true; 7]);
    assert_eq!(secret.map(is_public_name), [false; 7]);
}
