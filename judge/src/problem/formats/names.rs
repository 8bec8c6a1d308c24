//! What the name of a file says of it: an input, an answer or a sample, as teachers name them.

use crate::files;
use regex::{Captures, Regex};
use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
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

/// Whether it is named as the data of a case in an SQL problem, such as `tests/ties.sql` or `sample1.sql`.
pub(super) fn is_database(path: &Path) -> bool {
    static CASE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?i)(\d|sample|example|test|case|secret|hidden|private)").expect("a valid pattern")
    });
    let mut folders = path.ancestors().skip(1).map(files::file_name);
    has_extension(path, "sql") && (CASE.is_match(&files::file_name(path)) || folders.any(|it| is_folder_of_tests(&it)))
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
    !says_secret(name) && name.split('/').any(|part| SAMPLE.is_match(part))
}

pub(in crate::problem) fn says_secret(name: &str) -> bool {
    ["secret", "hidden", "private"].iter().any(|word| name.to_lowercase().contains(word))
}

/// Whether a test of a suite, or its class or file, is named as a secret one, as `test_hidden1` and `PrivateTests` are.
pub(in crate::problem) fn test_says_secret(path: &str) -> bool {
    says_secret(path.split('[').next().unwrap_or_default())
}

pub(super) fn folded(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

pub(super) fn is_usual_folder(name: &str) -> bool {
    const USUAL: &[&str] =
        &["data", "hidden", "in", "input", "inputs", "sample", "samples", "secret", "test", "tests", "testcases"];
    USUAL.contains(&&*name.to_lowercase())
}

/// Whether a folder is named as a set of one problem's tests, such as `public` or `hidden_tests2`.
pub(in crate::problem) fn is_folder_of_tests(name: &str) -> bool {
    const MORE: &[&str] = &[
        "basic", "big", "cases", "corner", "edge", "example", "examples", "large", "medium", "private", "public",
        "random", "small", "subtask", "visible",
    ];
    let name = name.to_lowercase();
    let mut words = WORD.find_iter(&name).map(|word| word.as_str()).peekable();
    let is_of_a_case = name.ends_with(".files") || name.ends_with(".expected");
    is_of_a_case || words.peek().is_some() && words.all(|word| is_usual_folder(word) || MORE.contains(&word))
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

#[test]
fn only_a_name_that_says_sample_and_nothing_of_secrets_is_public() {
    let public = ["sample1", "samples/big", "Example 2", "tests/sample_input3", "SampleA", "sampleinput1", "SAMPLE-1"];
    let secret = ["secret/sample1", "sampled-large", "SAMPLED", "examples/hidden_2", "resample", "sampler/1", "1"];
    assert_eq!(public.map(is_public_name), [true; 7]);
    assert_eq!(secret.map(is_public_name), [false; 7]);
}
