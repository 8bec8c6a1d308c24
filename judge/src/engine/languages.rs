//! The languages that this judge knows, and their toolchains.

use super::Judge;
use crate::{Language, Result, Toolchain, language::PROBES};
use std::sync::Arc;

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

    /// Forgets where toolchains were found, for when a version manager has switched them.
    pub fn forget_toolchains(&self) {
        self.memos(PROBES).forget_all();
    }

    /// The languages that MPI programs are built as, installed or not.
    pub fn mpi_languages(&self) -> impl Iterator<Item = &Language> {
        self.languages().filter_map(|language| self.language(language.mpi.as_ref()?).ok())
    }
}
