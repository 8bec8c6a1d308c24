//! Finds the earlier version of each problem for `--against`: in a folder, or in a git revision.

use crate::{app::App, cli::bad_input};
use anyhow::Result;
use assize_judge::{
    Problem, Sought,
    files::{self, TemporaryFolder},
};
use std::{
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

pub struct Earlier {
    /// As the user named it.
    pub name: String,
    /// Holds what is taken out of git.
    copies: TemporaryFolder,
}

impl Earlier {
    pub fn new(app: &App, name: &Path) -> Result<Self> {
        let copies = TemporaryFolder::new(&app.judge.cache().join("revisions"))?;
        Ok(Self { name: name.to_string_lossy().into_owned(), copies })
    }

    /// For each of the problems that were found at `given`. Of several, some may be new, and have none.
    pub fn of(&self, given: &Path, problems: &[PathBuf]) -> Result<Vec<Option<PathBuf>>> {
        let place = Path::new(&self.name);
        let found = match place.exists() {
            true => self.in_folder(place, given, problems)?,
            false => problems.iter().map(|problem| self.in_revision(problem)).collect::<Result<_>>()?,
        };
        if found.iter().all(Option::is_none) {
            let what = if problems == [given] { "the problem" } else { "any problem of" };
            return Err(bad_input(format!("--against: `{}` does not hold {what} {}", self.name, given.display())));
        }
        Ok(found)
    }

    fn in_folder(&self, folder: &Path, given: &Path, problems: &[PathBuf]) -> Result<Vec<Option<PathBuf>>> {
        let held = Problem::find_all(folder, Sought::OneOrMore)?;
        // One problem is compared with one problem, whatever the two are called.
        if problems == [given] && held == [folder] {
            return Ok(vec![Some(folder.to_owned())]);
        }
        let name = |path: &Path| path.canonicalize().ok().map(|path| files::file_name(&path));
        let namesake = |problem: &PathBuf| {
            let same_place = folder.join(problem.strip_prefix(given).unwrap_or(problem));
            let by_place = held.iter().find(|path| **path == same_place);
            by_place.or_else(|| held.iter().find(|path| name(path) == name(problem))).cloned()
        };
        Ok(problems.iter().map(namesake).collect())
    }

    fn in_revision(&self, problem: &Path) -> Result<Option<PathBuf>> {
        let problem = problem.canonicalize()?;
        let near = if problem.is_dir() { &problem } else { problem.parent().unwrap_or(&problem) };
        let refuse = |why: &str| bad_input(format!("--against: `{}` is no folder, and {why}", self.name));
        let top = git(near, &["rev-parse", "--show-toplevel"], None).map_err(|why| refuse(&why))?;
        let top = Path::new(&top).canonicalize()?;
        let revision = format!("{}^{{tree}}", self.name);
        let tree = git(&top, &["rev-parse", "--verify", "--quiet", "--end-of-options", &revision], None)
            .map_err(|_| refuse(&format!("no revision of {}; a shallow clone may have to fetch it", top.display())))?;

        let inside = problem.strip_prefix(&top)?;
        if git(&top, &["cat-file", "-e", &format!("{tree}:{}", inside.display())], None).is_err() {
            return Ok(None);
        }
        // With an index and a work tree of its own, git leaves the user's as they are.
        let scratch = tempfile::tempdir_in(self.copies.path())?.keep();
        let copy = scratch.join(files::file_name(&top));
        std::fs::create_dir(&copy)?;
        let work_tree = format!("--work-tree={}", copy.display());
        let path = Path::new(".").join(inside);
        let checkout = [&work_tree, "--literal-pathspecs", "checkout", &tree, "--", &path.to_string_lossy()];
        git(&top, &checkout, Some(&scratch.join(".index"))).map_err(|why| refuse(&why))?;
        let copy = copy.join(inside);
        Ok((Problem::find_all(&copy, Sought::OneOrMore)? == [copy.as_path()]).then_some(copy))
    }
}

/// What git prints. The error completes a sentence.
fn git(folder: &Path, arguments: &[&str], index: Option<&Path>) -> Result<String, String> {
    let mut command = Command::new("git");
    command.current_dir(folder).args(["-c", "core.hooksPath=/dev/null"]).args(arguments).stdin(Stdio::null());
    command.envs(index.map(|index| ("GIT_INDEX_FILE", index)));
    let Output { status, stdout, stderr } =
        command.output().map_err(|cause| format!("git cannot be run to read a revision: {cause}"))?;
    if !status.success() {
        return Err(format!("git says: {}", String::from_utf8_lossy(&stderr).trim()));
    }
    Ok(String::from_utf8_lossy(&stdout).trim_end_matches('\n').to_owned())
}
