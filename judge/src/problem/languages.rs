//! The languages that a problem takes and needs.

use super::{CheckerKind, Kind, Problem};
use crate::{Error, Judge, Language, Result, Source};
use std::collections::BTreeSet;

/// Stands for the files that are handed in to a submit-answer problem.
const ANSWERS: &str = "answers";

impl Problem {
    /// The languages that a submission may be in, installed or not.
    pub fn taken_languages<'j>(&self, judge: &'j Judge) -> Vec<&'j Language> {
        match self.kind {
            Kind::Answers => Vec::from_iter(judge.language(ANSWERS)),
            _ => judge.languages().filter(|language| self.takes(language)).collect(),
        }
    }

    fn takes(&self, language: &Language) -> bool {
        let is_listed = self.metadata.languages.as_ref().is_none_or(|all| all.iter().any(|id| id == language.family()));
        let is_named = |name: &String| {
            [language.family(), &language.id, &language.name]
                .into_iter()
                .chain(language.aliases.iter().map(String::as_str))
                .any(|it| it.eq_ignore_ascii_case(name))
        };
        let of_suite = self.suite.as_ref().and_then(|suite| suite.framework.language());
        is_listed
            && self.languages.as_ref().map_or(!language.only_when_asked, |all| all.iter().any(is_named))
            && (self.processes.is_none() || language.mpi.is_some())
            && self.function.as_ref().is_none_or(|task| task.serves(language))
            && of_suite.is_none_or(|id| id == language.id)
            && self.rules.serve(language)
    }

    /// Fails if `assize.toml` names a language that is not known, which would shut out a whole class.
    pub(crate) fn check_languages(&self, judge: &Judge) -> Result<()> {
        let in_list = self.languages.iter().flatten().map(|name| ("`languages`", name));
        for (key, name) in in_list.chain(self.flags.keys().map(|name| ("[flags]", name))) {
            judge.language(name).map_err(|why| Error::Input(format!("assize.toml: {key}: {why}")))?;
        }
        match judge.languages().any(|language| self.takes(language)) {
            false if self.config_text.is_some() => {
                Err(Error::Input("assize.toml: no language is left that the problem takes; see `languages`".into()))
            }
            _ => Ok(()),
        }
    }

    /// Checks that a source can be a submission, and returns its language.
    pub fn admit<'j>(&self, judge: &'j Judge, source: &Source) -> Result<&'j Language> {
        if self.kind == Kind::Answers {
            return self.answer_files(source).and_then(|_| judge.language(ANSWERS));
        }
        let language = source.detect_language(judge, true)?;
        source.check_submission(language, self.limits.code_kib)?;
        if !self.takes(language) {
            let taken: Vec<&str> = self.taken_languages(judge).iter().map(|it| it.id.as_str()).collect();
            return Err(Error::Input(format!("{} takes only {}, not {}", self.name, taken.join(", "), language.name)));
        }
        Ok(language)
    }

    /// The language itself, or in an MPI problem its variant.
    pub fn built_as<'j>(&self, judge: &'j Judge, language: &Language) -> Result<&'j Language> {
        judge.language(language.mpi.as_ref().filter(|_| self.processes.is_some()).unwrap_or(&language.id))
    }

    /// Why no submission could be judged here, and what to install.
    pub fn missing_toolchain(&self, judge: &Judge) -> Option<String> {
        let for_mpi = judge.mpi_languages().filter(|_| self.processes.is_some());
        let toolchains = for_mpi.map(|language| judge.toolchain(&language.id));
        toolchains.reduce(Result::or)?.err().map(|why| why.to_string())
    }

    /// Of the programs that judging cannot do without: validators, the grader, generators and the reference.
    pub fn tool_languages(&self, judge: &Judge) -> Vec<String> {
        let validators = if let CheckerKind::Programs(paths) = &self.checker { &paths[..] } else { &[] };
        // Only drawn inputs are validated.
        let for_inputs = self.input_validators.iter().filter(|_| self.has_model);
        let tools = validators
            .iter()
            .chain(&self.grader)
            .chain(for_inputs)
            .chain(&self.makers)
            .map(|path| self.source(path)?.detect_language(judge, false));
        let reference = self.references.first().filter(|_| self.names_reference);
        let reference =
            reference.map(|it| self.built_as(judge, self.example_source(it)?.detect_language(judge, true)?));
        BTreeSet::from_iter(tools.chain(reference).flatten().map(|language| language.id.clone())).into_iter().collect()
    }
}
