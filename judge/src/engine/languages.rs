//! The languages that this judge knows, and their toolchains.

use super::Judge;
use crate::{Build, Data, Language, Limits, Recipe, Result, Source, Toolchain, language::PROBES};
use std::sync::Arc;

const IMPORT_SECONDS: f64 = 60.0;

impl Judge {
    /// The languages that a submission may be in, installed or not.
    pub fn languages(&self) -> impl Iterator<Item = &Language> + Clone {
        self.languages.all().filter(|language| language.for_submissions())
    }

    /// With those for MPI problems and for a package's own programs.
    pub fn all_languages(&self) -> impl Iterator<Item = &Language> {
        self.languages.all()
    }

    /// The language that a submitted file of this name would be judged in.
    pub fn language_of(&self, file: &str) -> Option<&Language> {
        self.languages.of_file(file, b"").filter(|language| language.for_submissions())
    }

    /// Finds a language by its id, name or alias.
    pub fn language(&self, name: &str) -> Result<&Language> {
        self.languages.named(name)
    }

    pub fn toolchain(&self, language: &str) -> Result<Arc<Toolchain>> {
        self.languages.toolchain(language, &self.cache)
    }

    /// For a list of languages to choose from. Unlike [`Self::toolchain`], it does not wait for a tool to answer.
    pub fn seems_installed(&self, language: &str) -> bool {
        self.languages.seems_installed(language, &self.cache)
    }

    /// Why a Python program cannot import a module in the sandbox, with the way to mend that.
    pub(crate) fn missing_library(&self, module: &str) -> Result<Option<String>> {
        let toolchain = self.toolchain("python3")?;
        let code = format!("import {module}\n");
        let source = Source::from_files("main.py", [("main.py".into(), code.into_bytes())]);
        let recipe = Recipe::alone(self, &source)?;
        let memos = self.memos("libraries");
        if memos.recall::<()>(recipe.digest()?).is_some() {
            return Ok(None);
        }
        let why = match recipe.build()? {
            Build::Failed(message) => message,
            Build::Ready(program) => {
                match program.answer(self, &Data::default(), &[], IMPORT_SECONDS, &Limits::default())? {
                    Err(why) => why,
                    Ok(_) => {
                        memos.remember(recipe.digest()?, &());
                        return Ok(None);
                    }
                }
            }
        };
        let python = toolchain.tool.display();
        let last_line = why.lines().last().unwrap_or_default();
        Ok(Some(format!(
            "Python cannot import {module} ({last_line}). To install it: {python} -m pip install {module}"
        )))
    }

    /// Forgets where toolchains were found, for when a version manager has switched them.
    pub fn forget_toolchains(&self) {
        self.memos(PROBES).forget_all();
    }

    /// The languages that MPI programs are built as, installed or not.
    pub fn mpi_languages(&self) -> impl Iterator<Item = &Language> {
        self.languages().filter_map(|language| self.language(language.mpi.as_ref()?).ok())
    }
}
