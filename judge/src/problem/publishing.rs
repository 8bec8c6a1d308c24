//! Which of a problem's files a statement may offer. No link publishes a test or a solution.

use super::{Problem, config, formats};
use std::path::Path;

const OPEN_IN_A_PACKAGE: [&str; 5] = ["attachments", "data/sample", "include", "problem_statement", "statement"];
const NEVER_OPEN: [&str; 3] = [config::FILE, "submissions", "output_validator"];

/// Such as `solutions/a.py` or `hidden/notes.txt`. Attachments are named for students, as `solution.h` may be.
fn is_named_as_secret(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let is_picture = ["png", "jpg", "jpeg", "svg", "gif", "webp"].iter().any(|ending| name.ends_with(ending));
    let is_solution = name.split('/').any(|part| part.starts_with("solution") || part == "submissions");
    let is_in_secret_folder = path.parent().is_some_and(|folder| formats::says_secret(&folder.to_string_lossy()));
    !path.starts_with("attachments") && (is_in_secret_folder || is_solution && !is_picture)
}

impl Problem {
    /// `path` is within the problem. If it is a symbolic link, what it leads to must be open too.
    pub fn may_publish(&self, path: &Path) -> bool {
        let (Ok(real), Ok(root)) = (self.root.join(path).canonicalize(), self.root.canonicalize()) else {
            return false;
        };
        let around = root.parent().unwrap_or(&root);
        let is_target_open = match (real.strip_prefix(&root), real.strip_prefix(around)) {
            (Ok(own), _) => self.is_open(own),
            // Contests keep what their problems share beside them.
            (_, Ok(shared)) => {
                shared.iter().next().is_some_and(|first| !Self::is_at(&around.join(first)))
                    && !is_named_as_secret(shared)
            }
            _ => false,
        };
        self.is_open(path) && is_target_open
    }

    fn is_open(&self, path: &Path) -> bool {
        if let Some(description) = &self.metadata.polygon {
            return description.may_publish(path);
        }
        let is_under = |folders: &[&str]| folders.iter().any(|folder| path.starts_with(folder));
        if self.format.conventions().is_package && path.iter().count() > 1 {
            return is_under(&OPEN_IN_A_PACKAGE);
        }
        let is_reference = self.references.iter().any(|reference| path.starts_with(&reference.path));
        let is_of_suite = self.suite.as_ref().is_some_and(|it| it.files.files.contains_key(&*path.to_string_lossy()));
        let has_secret_cases = self.cases.iter().any(|case| !case.public);
        !(is_reference
            || is_of_suite && has_secret_cases
            || is_under(&NEVER_OPEN)
            || is_named_as_secret(path)
            || formats::is_secret_test_file(&self.root, path))
    }
}
