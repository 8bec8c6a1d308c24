//! Which of a program's sources go to the compiler. Every file is there, but drafts and tests must not fail the build.

use super::{
    outline::{Outline, included_paths, reached, split_folder},
    staging::Staged,
};
use crate::Language;
use std::collections::HashSet;

impl Staged {
    /// The sets of sources to try, in order, for a program that starts at `start`. There is at least one.
    pub fn selections(&self, language: &Language, start: Option<&str>) -> Vec<Vec<String>> {
        if self.sources.iter().filter(|source| self.is_own_source(source)).count() < 2 {
            return vec![self.sources.clone()];
        }
        let files = self.outlines(language);
        let is_root = |file: &&Outline| Some(file.path) == start || self.included.iter().any(|it| it == file.path);
        let mut roots: Vec<&Outline> = files.iter().filter(is_root).collect();
        roots.sort_by_key(|file| Some(file.path) != start);
        // C compiles such a source as a part of the one that includes it.
        let parts: HashSet<String> = files
            .iter()
            .flat_map(|file| included_paths(&file.text))
            .map(|it| split_folder(it).1.to_lowercase())
            .collect();
        let is_part = |file: &Outline| parts.contains(&split_folder(file.path).1.to_lowercase());
        let pool: Vec<&Outline> = files.iter().filter(|file| !is_part(file) || file.language.is_none()).collect();
        let is_helper = |file: &Outline| !file.is_test() && !file.names.is_empty();
        let reach = |wanted: &dyn Fn(&Outline) -> bool| reached(roots.clone(), pool.clone(), language, wanted);

        let named = reach(&|_| false);
        let nearest = reach(&is_helper);
        let mut with_namesakes = nearest.clone();
        with_namesakes.extend(pool.iter().filter(|file| is_helper(file) && !file.has_main));
        let folder = split_folder(start.unwrap_or_default()).0;
        let beside_start = reach(&|file| is_helper(file) && split_folder(file.path).0 == folder);
        let in_one_folder = beside_start.into_iter().filter(|file| split_folder(file.path).0 == folder).collect();
        let everything = files.iter().collect();
        let sets = match start {
            None if roots.is_empty() => vec![everything, pool],
            // An interpreter finds the others itself. These are only checked.
            _ if language.follows_imports() && !language.named_after_class => vec![named],
            _ => vec![with_namesakes, nearest, named, in_one_folder, everything],
        };
        let mut selections: Vec<Vec<String>> = Vec::new();
        for set in sets {
            let paths: HashSet<&str> = set.iter().chain(&roots).map(|file| file.path).collect();
            let sources: Vec<String> = self.sources.iter().filter(|it| paths.contains(it.as_str())).cloned().collect();
            if !selections.contains(&sources) {
                selections.push(sources);
            }
        }
        selections
    }

    pub(super) fn outlines<'s>(&'s self, language: &'s Language) -> Vec<Outline<'s>> {
        let outline = |(path, content): (&'s String, &Vec<u8>)| match language.extension_of(path) {
            Some(_) => Some(Outline::new(path, content, Some(language))),
            None => language.is_header(path).then(|| Outline::new(path, content, None)),
        };
        self.files.iter().filter_map(outline).collect()
    }
}
