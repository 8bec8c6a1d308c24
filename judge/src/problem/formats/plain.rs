//! A folder of inputs and their answers, named as teachers name them.

use super::{
    Conventions, TestData, case_files,
    names::{
        answer_paths, folded, has_extension, has_input_extension, is_answer, is_database, is_input, is_public_name,
        is_usual_folder,
    },
};
use crate::{
    Data, Result, TestCase, files,
    problem::{
        config::{self, Config},
        reader::{MAX_DEPTH, Reader, Tidy},
    },
};
use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
};

/// They hold programs, and no tests.
const PROGRAM_FOLDERS: [&str; 2] = ["submissions", "output_validator"];

pub(super) const CONVENTIONS: Conventions = Conventions {
    is_package: false,
    tests_folder: "",
    has_includes: false,
    compares_tokens: false,
    forgives_last_line_break: true,
    counts_stderr_as_output: false,
    refuses_two_tolerances: false,
    declares_validators: false,
    labels_the_verdict: true,
    demands_margins: true,
    labels_allow_margin: false,
    validators_score_undeclared: false,
    describes_tests_in_yaml: false,
    accept_status: 42,
    reject_status: 43,
};

/// Whether a test or a setting could be at or under an entry.
pub(super) fn may_hold_tests(name: &str, is_at_top: bool) -> bool {
    (!is_at_top || !PROGRAM_FOLDERS.contains(&name)) && !case_files::is_folder_name(name)
}

pub(super) fn why_a_test_is_unread(path: &Path) -> String {
    let wanted = answer_paths(path);
    let answer = if has_input_extension(path) { &wanted[0] } else { &wanted[6] };
    format!("its answer is missing; save that as {}, or move the input out of the folder", files::file_name(answer))
}

/// Whether tests lie in the folder itself, or in a subfolder whose name says that it holds them.
pub(in crate::problem) fn holds_tests(root: &Path) -> bool {
    fn holds(root: &Path, folder: &Path) -> bool {
        // A student's own folder may well have an input.txt.
        let is_answered = |input: &Path| has_answer(root, input);
        files::entries(folder).unwrap_or_default().iter().any(|entry| match entry.is_dir() && !entry.is_symlink() {
            true if has_extension(entry, "expected") => true,
            true if is_usual_folder(&files::file_name(entry)) => holds(root, entry),
            true => entry.join("input.txt").is_file() && is_answered(&entry.join("input.txt")),
            false => {
                has_input_extension(entry)
                    || has_extension(entry, "args") && is_answered(&entry.with_extension("in"))
                    || is_input(entry) && is_answered(entry)
            }
        })
    }
    holds(root, root)
}

fn has_answer(root: &Path, input: &Path) -> bool {
    answer_paths(input.strip_prefix(root).unwrap_or(input)).iter().any(|it| root.join(it).is_file())
}

/// Whether an input with its answer lies in the folder itself.
pub(in crate::problem) fn holds_answered_tests(root: &Path) -> bool {
    let is_test = |entry: &PathBuf| is_input(entry) && has_answer(root, entry) || case_files::is_part(root, entry);
    files::entries(root).unwrap_or_default().iter().any(is_test)
}

/// Whether a file, by its path in the problem, may be a part of a test that is no sample.
pub(in crate::problem) fn is_secret_test_file(root: &Path, path: &Path) -> bool {
    let is_of_a_case = path.ancestors().any(|part| case_files::is_part(root, part));
    let is_of_a_test = is_of_a_case || is_database(path) || is_answer(path) || is_input(path) && has_answer(root, path);
    is_of_a_test && !is_public_name(&path.to_string_lossy())
}

/// With `exact`, answers keep their line ends.
pub(super) fn read_tests(reader: &mut Reader, exact: bool, provided: &[PathBuf]) -> Result<TestData> {
    let mut paths = Vec::new();
    collect(reader, Path::new(""), &mut paths)?;
    paths.retain(|path| !provided.iter().any(|given| path.starts_with(given)));
    // Judged as plain tests, a package would lose its groups, its limits and the way that its validators are run.
    let folders = ["input_validators", "output_validators"].map(Path::new).into_iter().filter(|it| reader.has(it));
    let logs = paths.iter().map(PathBuf::as_path).filter(|path| has_extension(path, "interaction"));
    let includes = ["default", "c", "cpp", "java", "python3"].map(|language| Path::new("include").join(language));
    let is_provided = |folder: &Path| provided.iter().any(|given| folder.starts_with(given));
    let includes = includes.into_iter().filter(|folder| reader.is_folder(folder) && !is_provided(folder));
    let part = folders.chain(logs).map(PathBuf::from).chain(includes).next();
    if let Some(part) = part {
        reader.fatal(Path::new("problem.yaml"), format!("it is missing, and {} needs it", part.display()));
    }
    let by_folded_name: HashMap<String, &PathBuf> = paths.iter().map(|path| (folded(path), path)).collect();
    let tidy = if exact { Tidy::ByteOrderMark } else { Tidy::MarkAndLineEnds };
    let found = |reader: &Reader, path: PathBuf| match reader.has(&path) {
        true => Some(path),
        false => by_folded_name.get(&folded(&path)).map(|&other| other.clone()),
    };
    // A case that has arguments or files need have no input.
    let inputs: BTreeSet<PathBuf> = paths.iter().filter(|path| is_input(path)).cloned().collect();
    let stems: HashSet<String> = inputs.iter().map(|input| folded(&input.with_extension(""))).collect();
    let parts = paths
        .iter()
        .filter(|path| case_files::is_part(reader.root, path) && !stems.contains(&folded(&path.with_extension(""))));
    let absent: BTreeSet<PathBuf> = parts.map(|path| path.with_extension("in")).collect();
    let mut cases = Vec::new();
    for input in inputs.iter().chain(&absent) {
        let name = input.strip_prefix("data").unwrap_or(input).with_extension("").to_string_lossy().into_owned();
        let mut case = TestCase { public: is_public_name(&name), name, ..TestCase::blank() };
        let answer = answer_paths(input).into_iter().find_map(|path| found(reader, path));
        let [args, files, expected] =
            case_files::EXTENSIONS.map(|extension| found(reader, input.with_extension(extension)));
        let expected = expected.filter(|path| reader.is_folder(path));
        case_files::read(reader, &mut case, [args, files, expected], tidy)?;
        case.ignores_output = answer.is_none();
        if answer.is_none() && case.expected_files.is_empty() {
            // `unread` reports an input without its answer.
            if absent.contains(input) {
                let stem = files::file_name(&input.with_extension(""));
                reader.unsound(
                    input.with_extension(""),
                    format!("this test has no answer; add {stem}.ans, or a folder {stem}.expected"),
                );
            }
            continue;
        }
        let answer = answer.map_or(Some(Data::default()), |path| reader.data(&path, tidy));
        let input =
            if absent.contains(input) { Some(Data::default()) } else { reader.data(input, Tidy::MarkAndLineEnds) };
        let (Some(input), Some(answer)) = (input, answer) else { continue };
        cases.push(TestCase { input, answer, ..case }.with_digest());
    }
    Ok(in_order(cases))
}

/// The cases of an SQL problem. The reference supplies their answers later, and must agree with any that is stored.
pub(super) fn read_databases(reader: &mut Reader, config: &Config) -> Result<TestData> {
    let mut paths = Vec::new();
    collect(reader, Path::new(""), &mut paths)?;
    let schema = config.sql.as_ref().and_then(|sql| sql.schema.as_ref());
    let others: Vec<&PathBuf> = config.provide.iter().chain(&config.reference).chain(schema).collect();
    let is_other = |path: &PathBuf| others.iter().any(|it| path.starts_with(it.strip_prefix(".").unwrap_or(it)));
    let mut cases = Vec::new();
    for path in paths.iter().filter(|path| (is_database(path) || has_input_extension(path)) && !is_other(path)) {
        let name = path.strip_prefix("data").unwrap_or(path).with_extension("").to_string_lossy().into_owned();
        let stored = answer_paths(&path.with_extension("in")).into_iter().take(2).find(|it| reader.has(it));
        let answer = stored.map_or(Some(Data::default()), |stored| reader.data(&stored, Tidy::MarkAndLineEnds));
        let (Some(input), Some(answer)) = (reader.data(path, Tidy::MarkAndLineEnds), answer) else { continue };
        cases.push(TestCase { public: is_public_name(&name), name, input, answer, ..TestCase::blank() }.with_digest());
    }
    if cases.is_empty() {
        reader.fatal(config::FILE, "[sql] has no cases; put the data of each in tests/NAME.sql");
    }
    Ok(in_order(cases))
}

fn in_order(mut cases: Vec<TestCase>) -> TestData {
    cases.sort_by_cached_key(|case| (!case.public, natural_order(&case.name)));
    TestData::of_plain_cases(cases)
}

fn collect(reader: &mut Reader, folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    for entry in reader.entries(folder)? {
        if !reader.is_folder(&entry) || case_files::is_folder_name(&files::file_name(&entry)) {
            files.push(entry);
        } else if !reader.root.join(&entry).is_symlink()
            && entry.iter().count() < MAX_DEPTH
            && !PROGRAM_FOLDERS.map(Path::new).contains(&&*entry)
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
