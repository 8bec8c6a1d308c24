//! Turns a submission into a program for this problem: with its flags, its files, and the driver or the tests.

use super::Trial;
use crate::{
    Build, Digest, Error, Kind, Language, Recipe, Result, Source, call,
    program::{Traits, split_folder, stem},
    text,
};
use assize_syntax::facts;

impl<'a> Trial<'a> {
    /// Checks that a source can be a submission to this problem, and that its language is installed.
    pub fn admit(&self, source: &Source) -> Result<&'a Language> {
        let language = self.problem.admit(self.judge, source)?;
        let for_contest = source.language.is_none()
            && self.problem.format.conventions().is_package
            && self.problem.config_text.is_none();
        let language = match language.in_contests.as_ref().filter(|id| for_contest && self.judge.toolchain(id).is_ok())
        {
            Some(id) => self.judge.language(id)?,
            None => self.judge.toolchain(&self.problem.built_as(self.judge, language)?.id).map(|_| language)?,
        };
        match self.missing_library.as_ref().filter(|_| language.family() == "python3") {
            Some(lack) => Err(Error::Unavailable(format!("{} cannot be judged here: {lack}", self.problem.name))),
            None => Ok(language),
        }
    }

    fn flags(&self, language: &Language) -> Vec<String> {
        let applies = |name: &String| {
            self.judge.language(name).is_ok_and(|named| [&language.id, language.family()].contains(&&*named.id))
        };
        self.problem.flags.iter().filter(|(name, _)| applies(name)).flat_map(|(_, flags)| flags.clone()).collect()
    }

    /// Of a source with the flags and included files that it would be built with, whatever the toolchain's version.
    pub fn recipe_digest(&self, source: &Source) -> Result<Digest> {
        let language = self.admit(source)?;
        let includes = self.problem.includes(self.judge, language)?.map(|includes| includes.digest());
        Ok(Digest::of(&(source.digest(), &language.id, self.flags(language), includes, &self.problem.template.args)))
    }

    /// The name by which the problem's own files ask for the student's. Unless it is stated, it is the reference's.
    fn expected_name(&self, language: &Language, includes: Option<&Source>) -> Option<String> {
        if let Some(name) = &self.problem.submit_as {
            let in_this_language = format!("{}{}.{}", split_folder(name).0, stem(name), language.extensions[0]);
            return Some(if language.extension_of(name).is_some() { name.clone() } else { in_this_language });
        }
        let asks_for = |name: &String| {
            includes.iter().flat_map(|it| it.code(language)).any(|(_, code)| {
                facts::imported_words(&text::decode(code), language.dialect()).any(|word| word == stem(name))
            })
        };
        let names = self.problem.references.iter().map(|example| crate::files::file_name(&example.path));
        let is_included = |name: &String| includes.is_some_and(|includes| includes.files.contains_key(name));
        let mut own = names.filter(|name| language.extension_of(name).is_some() && !is_included(name));
        own.find(|name| self.problem.suite.is_some() || asks_for(name))
    }

    /// A submission with the problem's flags and included files.
    pub fn recipe(&self, source: &Source, language: &'a Language) -> Result<Recipe<'a>> {
        let problem = self.problem;
        if problem.kind == Kind::Answers {
            return self.recipe_of_answers(source, language);
        }
        let mut includes = problem.includes(self.judge, language)?;
        let mut source =
            problem.suite.as_ref().map_or_else(|| source.clone(), |it| it.admitted_files(source, language));
        if let Some(provided) = problem.provided.as_ref().filter(|_| ["c", "cpp"].contains(&language.family())) {
            source.yield_to(provided, language);
            let has_main = |(_, code): (_, &Vec<u8>)| facts::defines_main(&text::decode(code), language.dialect());
            if provided.files.iter().filter(|(name, _)| language.extension_of(name).is_some()).any(has_main) {
                source.set_main_aside(language);
            }
        }
        let expected = self.expected_name(language, includes.as_ref());
        expected.iter().for_each(|name| source.give_name(name, language));
        if let Some((name, includes)) = expected.as_ref().filter(|it| it.ends_with(".java")).zip(includes.as_ref()) {
            source.move_to_package_of(includes, name);
        }
        if let Some(task) = problem.function.as_ref().filter(|_| source.files.len() > 1) {
            source.start = call::file_to_call(task, &source, language);
        }
        let has_includes = includes.is_some();
        // With files of the problem's beside it, a lone source keeps its name.
        includes = includes.or(expected.map(|_| Source::from_files("", [])));
        let mut recipe = Recipe::new(self.judge, &source, problem.built_as(self.judge, language)?, includes.as_ref());
        problem.processes.into_iter().for_each(|processes| recipe.launch_as_job(processes));
        recipe.flags = self.flags(language);
        recipe.seconds = problem.limits.compile_seconds;
        recipe.memory_mib = problem.limits.compile_memory_mib;
        if !has_includes {
            recipe.doubted_flags.clone_from(&recipe.flags);
        }
        // The package format has no key for it, and published contests' drivers start the submission several times.
        let forks = |code: &[u8]| facts::starts_processes(&text::decode(code), language.dialect());
        let driver_forks = |includes: Source| includes.code(language).any(|(_, code)| forks(code));
        recipe.may_fork = problem.may_fork.unwrap_or_else(|| includes.is_some_and(driver_forks));
        Ok(recipe)
    }

    /// With whatever runs it in this kind of problem.
    pub(super) fn full_recipe(&self, source: &Source, language: &'a Language) -> Result<Recipe<'a>> {
        let mut recipe = self.recipe(source, language)?;
        if let Some(task) = &self.problem.function {
            call::attach_driver(task, &mut recipe);
        } else if let Some(suite) = &self.problem.suite {
            suite.attach_runner(&mut recipe)?;
        } else if self.problem.leniency.prompts {
            recipe.mark_reads();
        }
        Ok(recipe)
    }

    pub fn build(&self, source: &Source) -> Result<(&'a Language, Build)> {
        self.build_adjusted(source, &|_| {})
    }

    pub(super) fn build_adjusted(
        &self,
        source: &Source,
        adjust: &dyn Fn(&mut Recipe<'a>),
    ) -> Result<(&'a Language, Build)> {
        let build_as = |language: &'a Language| {
            let mut recipe = self.full_recipe(source, language)?;
            adjust(&mut recipe);
            let build = match self.finish(&recipe, recipe.build()?) {
                Build::Ready(_) if let Some(breach) = self.breach(source, language)? => Build::Failed(breach),
                build => build,
            };
            Result::<_>::Ok((language, build))
        };
        let preferred = self.admit(source)?;
        let default = self.problem.admit(self.judge, source)?;
        match build_as(preferred)? {
            // PyPy trails CPython's syntax by some versions.
            (_, Build::Failed(_)) if preferred.id != default.id && self.judge.toolchain(&default.id).is_ok() => {
                build_as(default)
            }
            built => Ok(built),
        }
    }

    /// In the source as the student wrote it, with nothing that a driver adds.
    fn breach(&self, source: &Source, language: &'a Language) -> Result<Option<String>> {
        let rules = &self.problem.rules;
        if rules.is_empty() {
            return Ok(None);
        }
        Ok(rules.breach(&self.recipe(source, language)?, self.problem.function.as_ref()))
    }

    fn finish(&self, recipe: &Recipe, build: Build) -> Build {
        let problem = self.problem;
        let has_secret_tests = || !problem.cases.iter().all(|case| case.public);
        match build {
            Build::Failed(message) if let Some(suite) = problem.suite.as_ref().filter(|_| has_secret_tests()) => {
                Build::Failed(suite.without_quotes_of_tests(&message))
            }
            Build::Ready(mut program) if problem.function.is_some() || problem.leniency.prompts => {
                program.traits = Traits::of(recipe);
                Build::Ready(program)
            }
            build => build,
        }
    }
}
