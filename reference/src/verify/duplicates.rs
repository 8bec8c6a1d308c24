//! Whether a test is a copy of another, and so tests nothing.

use super::Check;
use assize_judge::{Data, Kind, Severity};
use std::{
    collections::{HashMap, HashSet},
    os::unix::fs::MetadataExt,
};

/// Further duplicates share one warning.
const MOST_APART: usize = 5;

impl Check<'_> {
    /// A link is a repeat on purpose. So is a test in two scored groups, and a sample that is a secret test too.
    pub(super) fn check_duplicates(&self) {
        let problem = self.problem;
        // An interactor may play differently each time, and a suite's tests have no input.
        if matches!(problem.kind, Kind::Interactive | Kind::Suite) {
            return;
        }
        let mut files = HashSet::new();
        let mut firsts = HashMap::new();
        let mut duplicates = Vec::new();
        for (case, part) in problem.cases.iter().zip(problem.scored_parts()) {
            let file = problem.input_file(case);
            let is_link = match problem.root.join(&file).symlink_metadata() {
                Ok(found) if problem.function.is_none() => {
                    found.is_symlink() || !files.insert((found.dev(), found.ino()))
                }
                _ => false,
            };
            // Where many outputs are right, the answers to one input may differ.
            let task = case.with_data(case.input.clone(), Data::default()).digest;
            if !is_link
                && let first = *firsts.entry((task, part, case.public)).or_insert(&case.name)
                && *first != case.name
            {
                duplicates.push((file, &case.name, first));
            }
        }
        let (apart, further) = duplicates.split_at(duplicates.len().min(MOST_APART));
        for (file, name, first) in apart {
            let text = format!("{name} is a duplicate of {first}, with the same input; remove or change one");
            self.note(Severity::Warning, file, text);
        }
        if let Some((file, ..)) = further.first() {
            let pairs = Vec::from_iter(further.iter().map(|(_, name, first)| format!("{name} of {first}")));
            self.note(Severity::Warning, file, format!("there are further duplicates: {}", pairs.join(", ")));
        }
    }
}
