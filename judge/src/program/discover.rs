//! Finds where programs start among a heap of files, such as a project folder with old versions and tests in it.

use super::{
    notebook::is_notebook,
    outline::{Outline, listed_stems, reached, stem},
};
use crate::Judge;
use std::collections::HashMap;

/// Each costs a walk through all the sources. Those nearest to the top are kept.
const MAX_CANDIDATES: usize = 200;

/// One program that could be what the author meant.
pub struct Candidate {
    /// The index of the file that starts it.
    pub start: usize,
    /// The indexes of the sources that it is seen to use, with its start. It may use others too.
    pub sources: Vec<usize>,
    /// Whether a `Makefile`, `CMakeLists.txt` or `package.json` names its start.
    pub is_listed: bool,
    /// An IDE's untouched template reads none.
    pub reads_input: bool,
}

fn is_called_main(file: &Outline) -> bool {
    stem(file.path).eq_ignore_ascii_case("main")
}

/// Whether a file stays a program although `user` borrows from it, as `ex2.py` may from `ex1.py`.
fn is_peer(user: &Outline, file: &Outline) -> bool {
    let without_number = |file: &'_ Outline| stem(file.path).trim_end_matches(char::is_numeric).to_owned();
    let is_numbered = |file: &Outline| stem(file.path).ends_with(char::is_numeric);
    is_called_main(file) || is_numbered(user) && is_numbered(file) && without_number(user) == without_number(file)
}

impl Judge {
    /// Whether a file of this name is a source or a header.
    pub fn is_program_file(&self, name: &str) -> bool {
        self.language_of(name).is_some() || self.languages().any(|language| language.is_header(name))
    }

    /// Takes each file's path and content, and whether a program may start in it.
    pub fn programs_among(&self, heap: &[(&str, &[u8], bool)]) -> Vec<Candidate> {
        let index_of: HashMap<&str, usize> = heap.iter().map(|(path, ..)| *path).zip(0..).collect();
        let may_start = |file: &Outline| heap[index_of[file.path]].2 && file.language.is_some();
        let starters = heap.iter().filter(|(.., may_start)| *may_start).map(|(path, content, _)| (*path, *content));
        let strays = self.strays_among(&Vec::from_iter(starters));
        let mut files: Vec<Outline> = heap
            .iter()
            .filter(|(path, ..)| self.is_program_file(path) && !strays.contains(path))
            .map(|(path, content, _)| Outline::new(path, content, self.languages.of_file(path, content)))
            .collect();
        if files.iter().any(|file| may_start(file) && !file.is_test()) {
            files.retain(|file| file.language.is_none() || !file.is_test());
        }
        let is_start = |file: &&Outline| {
            let Some(language) = file.language else { return false };
            let is_user = |other: &Outline| {
                other.is_in(language) && may_start(other) && other.uses(file) && !is_peer(other, file)
            };
            let is_used = || files.iter().any(|other| is_user(other) && !file.uses(other));
            let is_helper = language.follows_imports() && is_used() || files.iter().any(|other| other.spawns(file));
            (file.has_main || !language.has_main) && !is_helper
        };
        let mut starts: Vec<&Outline> = files.iter().filter(|file| may_start(file)).filter(is_start).collect();
        // A notebook beside a program is where its author tried things out, or what the program was exported from.
        if starts.iter().any(|start| !is_notebook(start.path) && !start.is_set_aside) {
            starts.retain(|start| !is_notebook(start.path));
        }
        // A slip in the word `main` must not make an old version the program.
        if !starts.is_empty() && starts.iter().all(|start| start.is_set_aside) {
            starts.extend(files.iter().filter(|file| may_start(file) && is_called_main(file) && !file.is_set_aside));
        }
        // Its `main` may be the problem's own. If it has none at all, the compiler will say so.
        if starts.is_empty() {
            starts.extend(files.iter().filter(|file| may_start(file)).max_by_key(|file| file.text.len()));
        }
        starts.sort_by_key(|start| (start.is_set_aside, start.path.matches('/').count()));
        starts.truncate(MAX_CANDIDATES);
        let listed = listed_stems(heap.iter().map(|(path, content, _)| (*path, *content)));
        let candidate = |start: &Outline| {
            let language = start.language?;
            let pool = files.iter().filter(|file| file.is_in(language) || language.is_header(file.path));
            let is_linked = |file: &Outline| !language.follows_imports() && may_start(file);
            let sources = reached(vec![start], pool.collect(), language, is_linked);
            Some(Candidate {
                start: index_of[start.path],
                is_listed: listed.contains(stem(start.path)),
                reads_input: sources.iter().any(|source| source.reads_input()),
                sources: sources.iter().map(|it| index_of[it.path]).collect(),
            })
        };
        starts.into_iter().filter_map(candidate).collect()
    }
}
