//! Which of a program's sources go to the compiler. Every file is there, but drafts and tests must not fail the build.

use super::{
    outline::{Outline, is_set_aside, listed_stems, reached, split_folder, stem},
    staging::Staged,
};
use crate::Language;
use assize_syntax::facts::included_paths;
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
        let home = start.unwrap_or_default();
        let is_set_aside_too = is_set_aside(home);
        let is_helper = |file: &Outline| {
            let is_near = !language.one_folder || split_folder(file.path).0 == split_folder(home).0;
            is_near && !file.is_test() && !file.names.is_empty() && (is_set_aside_too || !file.is_set_aside)
        };
        let reach = |wanted: &dyn Fn(&Outline) -> bool| reached(roots.clone(), pool.clone(), language, wanted);
        let stems = listed_stems(self.files.iter().map(|(path, content)| (path.as_str(), &content[..])));

        let named = reach(&|_| false);
        let nearest = reach(&is_helper);
        let mut with_namesakes = nearest.clone();
        with_namesakes.extend(pool.iter().filter(|file| is_helper(file) && !file.has_main));
        let mut listed = reach(&|file| stems.contains(stem(file.path)));
        listed.retain(|file| stems.contains(stem(file.path)));
        let mut sets = match start {
            None => vec![files.iter().collect(), pool],
            // An interpreter finds the others itself. These are only checked.
            _ if language.follows_imports() && !language.named_after_class => vec![named],
            _ if language.one_folder => vec![nearest.into_iter().filter(|file| is_helper(file)).collect()],
            _ if stems.contains(stem(home)) && !language.is_mpi() => vec![listed, with_namesakes, nearest, named],
            _ => vec![with_namesakes, nearest, named],
        };
        // A helper may have a `main` that a macro takes out. Where the start has none, it must not get another's.
        if language.has_main && roots.first().is_some_and(|start| start.has_main) && !language.one_folder {
            sets.push(files.iter().collect());
        }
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
