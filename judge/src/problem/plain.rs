//! A folder of `NAME.in` files with `NAME.ans` or `NAME.out`, as teachers keep them.

use super::{
    TestCase,
    groups::{Group, Item},
    package_data::TestData,
    reader::{MAX_DEPTH, Reader, Tidy},
};
use crate::{Result, files};
use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Whether tests lie in the folder itself, or in a subfolder whose name says that it holds them.
pub(super) fn holds_tests(folder: &Path) -> bool {
    const USUAL: &[&str] = &["data", "sample", "samples", "secret", "test", "tests", "testcases"];
    files::entries(folder).unwrap_or_default().iter().any(|entry| match entry.is_dir() && !entry.is_symlink() {
        true => USUAL.contains(&files::file_name(entry).to_lowercase().as_str()) && holds_tests(entry),
        false => has_extension(entry, "in"),
    })
}

/// With `exact`, answers are kept byte for byte.
pub(super) fn read(reader: &mut Reader, exact: bool) -> Result<TestData> {
    let mut paths = Vec::new();
    // Judged as plain tests, a package would lose its validators and its groups.
    let of_packages = ["input_validators", "output_validator", "output_validators"].map(Path::new);
    if let Some(folder) = of_packages.into_iter().find(|folder| reader.has(folder)) {
        reader.fatal(Path::new("problem.yaml"), format!("it is missing, and {} needs it", folder.display()));
    }
    collect(reader, Path::new(""), &mut paths)?;
    let folded = |path: &Path| path.to_string_lossy().to_lowercase();
    let by_folded_name: HashMap<String, &PathBuf> = paths.iter().map(|path| (folded(path), path)).collect();
    let mut cases = Vec::new();
    for input in paths.iter().filter(|path| has_extension(path, "in")) {
        let partner = |extension| {
            let path = input.with_extension(extension);
            if reader.has(&path) { Some(path) } else { by_folded_name.get(&folded(&path)).map(|&path| path.clone()) }
        };
        let Some(answer) = partner("ans").or_else(|| partner("out")) else {
            let [ans, out] = ["ans", "out"].map(|extension| files::file_name(&input.with_extension(extension)));
            reader.fatal(input, format!("its answer is missing; add {ans} or {out}"));
            continue;
        };
        let answer = reader.data(&answer, if exact { Tidy::Nothing } else { Tidy::MarkAndLineEnds });
        let (Some(data), Some(answer)) = (reader.data(input, Tidy::MarkAndLineEnds), answer) else { continue };
        let name = input.strip_prefix("data").unwrap_or(input).with_extension("").to_string_lossy().into_owned();
        let public =
            name.split('/').any(|part| ["sample", "example"].iter().any(|word| part.to_lowercase().starts_with(word)));
        cases.push(TestCase { name, input: data, answer, public, ..TestCase::blank() }.with_digest()?);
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
        } else if entry.iter().count() < MAX_DEPTH && entry != Path::new("submissions") {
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
