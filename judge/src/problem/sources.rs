//! A problem's own programs, and the files that it adds to each submission.

use super::{Example, INCLUDE, Problem, reader};
use crate::{Judge, Language, Result, Source, Suite, case::Tree, files};
use std::path::Path;

impl Problem {
    /// Reads one of the package's own programs, with its constants filled in.
    pub fn source(&self, path: &Path) -> Result<Source> {
        let read = |path: &Path| {
            let source = Source::read_within(&self.root.join(path), reader::program_boundary(&self.root));
            self.require_unchanged(path)?;
            source
        };
        let mut source = read(path)?;
        if let Some(description) = &self.metadata.polygon {
            description.complete_source(path, &mut source, read)?;
        } else if self.format.conventions().is_package && source.files.len() > 1 {
            source.files.retain(|path, _| path.split('/').all(reader::is_proper_name));
        }
        source.files.values_mut().for_each(|content| self.fill_constants(content));
        Ok(source)
    }

    /// Fails if a path is no longer what the problem's digest says.
    fn require_unchanged(&self, path: &Path) -> std::io::Result<()> {
        let path = self.root.join(path);
        self.decisive.iter().filter(|tree| path.starts_with(&tree.path)).try_for_each(Tree::require_unchanged)
    }

    /// Replaces each `{{name}}` that names one of the package's constants.
    pub fn fill_constants(&self, content: &mut Vec<u8>) {
        self.metadata.fill_constants(content);
    }

    /// The example submissions, and the reference if it is not one of them.
    pub fn all_examples(&self) -> impl Iterator<Item = &Example> {
        let is_apart = |reference: &&Example| !self.examples.iter().any(|example| example.path == reference.path);
        self.references.iter().filter(is_apart).chain(&self.examples)
    }

    pub fn example_source(&self, example: &Example) -> Result<Source> {
        let source = self.source(&example.path)?;
        Ok(Source { language: example.language.clone(), entry: example.entry.clone(), ..source })
    }

    /// The name that a lone source is given, where one is stated or a suite has it from the reference.
    pub fn asked_file_name(&self) -> Option<String> {
        let reference = self.references.first().filter(|it| self.suite.is_some() && self.root.join(&it.path).is_file());
        self.submit_as.clone().or(reference.map(|reference| files::file_name(&reference.path)))
    }

    /// The files that are added to each submission in a language.
    pub(crate) fn includes(&self, judge: &Judge, language: &Language) -> Result<Option<Source>> {
        let names = [language.family()].into_iter().chain(language.aliases.iter().map(String::as_str));
        let mut folders = names.chain(["default"]).map(|name| Path::new(INCLUDE).join(name));
        let of_package =
            match folders.find(|folder| self.format.conventions().has_includes && self.root.join(folder).is_dir()) {
                Some(folder) => Some(self.source(&folder)?),
                None => self.require_unchanged(Path::new(INCLUDE)).map(|()| None)?,
            };
        let is_for_others = |name: &str| {
            let is_code = judge.is_always_code(name) || name.ends_with(".jar");
            let is_own = language.extension_of(name).is_some() || language.is_header(name);
            is_code && !is_own && !(name.ends_with(".jar") && language.run.iter().any(|word| word == "{class}"))
        };
        let provided = self.provided.iter().flat_map(|it| it.files.clone()).filter(|(name, _)| !is_for_others(name));
        let others = of_package.into_iter().chain(self.suite.as_ref().map(Suite::staged_files));
        let all = Source::from_files(INCLUDE, provided.chain(others.flat_map(|source| source.files)));
        Ok((!all.files.is_empty()).then_some(all))
    }
}
