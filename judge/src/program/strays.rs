//! Tells a program from a file that only lies beside one, such as `schema.sql`, `plot.r` or gcc's `main.d`.

use crate::Judge;
use std::collections::HashSet;

impl Judge {
    /// Whether a file of this name is code wherever it lies, and never a stray.
    pub fn is_always_code(&self, name: &str) -> bool {
        self.is_program_file(name) && !self.may_be_a_stray(name)
    }

    pub fn may_be_a_stray(&self, name: &str) -> bool {
        self.language_of(name).is_some_and(|language| language.reads_input.is_some())
    }

    /// Takes paths with their contents, and returns the paths of those that are no program. They are in a language
    /// with `reads_input` of which no file reads input, and lie beside a program in another.
    pub fn strays_among<'f>(&self, files: &[(&'f str, &[u8])]) -> HashSet<&'f str> {
        let in_a_language = |&(path, content): &(&'f str, _)| {
            let language = self.languages.of_file(path, content).filter(|it| it.for_submissions())?;
            Some((path, content, language))
        };
        let sources: Vec<_> = files.iter().filter_map(in_a_language).collect();
        let mut of_programs = HashSet::new();
        for (_, content, language) in sources.iter().filter(|(.., language)| !language.only_when_asked) {
            if language.reads_input.as_ref().is_none_or(|pattern| pattern.is_in(content)) {
                of_programs.insert(&language.id);
            }
        }
        // A program need read no input, but it still comes before a file of SQL.
        if of_programs.is_empty() {
            of_programs.extend(sources.iter().filter(|(.., it)| !it.only_when_asked).map(|(.., it)| &it.id));
        }
        let strays = sources.iter().filter(|(.., it)| !of_programs.is_empty() && !of_programs.contains(&it.id));
        strays.map(|(path, ..)| *path).collect()
    }
}
