//! Tells one problem with folders of tests from a folder of problems.

use super::{Problem, config, formats, statement, unpack};
use crate::{Error, Result, files};
use std::path::{Path, PathBuf};

/// Contests sort problems into days or rounds; nothing real goes deeper than this.
const MAX_DEPTH: usize = 3;
/// A package that has lost its problem.yaml must fail, not drop out of sight.
const MARKS: [&str; 6] =
    ["problem.yaml", formats::polygon::FILE, config::FILE, "submissions/accepted", "data/secret", "problem_statement"];

/// What the user has said that a path is. It settles only what the files leave open.
#[derive(Clone, Copy, PartialEq)]
pub enum Sought {
    OneOrMore,
    Collection,
}

fn is_marked(path: &Path) -> bool {
    MARKS.iter().any(|mark| path.join(mark).exists())
}

fn has_statement(folder: &Path) -> bool {
    statement::find(folder, &["md", "tex", "pdf"]).is_some()
}

/// `holders` are the subfolders in which tests or problems were `found`.
fn is_one_problem(folder: &Path, holders: &[PathBuf], found: &[PathBuf], sought: Sought) -> bool {
    if found.iter().any(|path| path.is_dir() && (is_marked(path) || has_statement(path))) {
        return false;
    }
    let names = holders.iter().map(|holder| files::file_name(holder));
    let (of_tests, others): (Vec<String>, Vec<String>) = names.partition(|name| formats::is_folder_of_tests(name));
    let has_own_tests = formats::holds_answered_tests(folder);
    if holders.is_empty() {
        // Beside archives, an input without its answer is a stray.
        return has_own_tests || found.is_empty() && formats::holds_tests(folder);
    }
    if others.is_empty() || has_statement(folder) {
        return true;
    }
    let has_secret_tests = of_tests.iter().any(|name| formats::says_secret(name));
    match sought {
        Sought::OneOrMore => has_own_tests || !of_tests.is_empty(),
        Sought::Collection => others.len() == 1 && has_secret_tests || has_own_tests && holders.len() == 1,
    }
}

fn find(path: &Path, sought: Sought, depth: usize) -> Result<Vec<PathBuf>> {
    if unpack::is_archive(path) || is_marked(path) {
        return Ok(vec![path.into()]);
    }
    let entries = match files::entries(path) {
        Err(cause) => return Err(Error::Input(format!("cannot read {}: {cause}", path.display()))),
        Ok(_) if depth == MAX_DEPTH => Vec::new(),
        Ok(entries) => entries,
    };
    let mut holders = Vec::new();
    let mut found = Vec::new();
    for entry in entries {
        let beneath = find(&entry, Sought::OneOrMore, depth + 1)?;
        if !beneath.is_empty() && entry.is_dir() {
            holders.push(entry);
        }
        found.extend(beneath);
    }
    Ok(if is_one_problem(path, &holders, &found, sought) { vec![path.into()] } else { found })
}

impl Problem {
    /// The problem at a path, or those beneath it.
    pub fn find_all(path: &Path, sought: Sought) -> Result<Vec<PathBuf>> {
        find(path, sought, 0)
    }

    /// The subfolders of one that [`Self::find_all`] has found, which may have been meant as problems of their own.
    pub fn doubtful_parts(path: &Path) -> Result<Vec<String>> {
        let mut names = Vec::new();
        if !is_marked(path) && !has_statement(path) {
            let holders = files::entries(path)?.into_iter().filter(|entry| formats::holds_answered_tests(entry));
            names.extend(holders.map(|holder| files::file_name(&holder)));
        }
        names.retain(|name| !formats::is_folder_of_tests(name));
        Ok(names)
    }
}
