//! Which version of its language a program is compiled as. A verdict should not turn on the compiler's age.

use super::{Toolchain, pattern::Pattern};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Another way to compile a program that has failed to.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Retry {
    /// It is tried where the compiler's message has this. The empty pattern is in every one.
    #[serde(default)]
    when: Pattern,
    /// It is tried first where a file of one of these names has its pattern.
    #[serde(default)]
    first_if: BTreeMap<String, Pattern>,
    /// In place of the usual one.
    standard: Option<Vec<String>>,
    /// After the standard.
    #[serde(default)]
    flags: Vec<String>,
}

impl Toolchain {
    /// Why a compiler's message may not be the program's fault.
    pub(crate) fn doubt_about(&self, message: &str) -> Option<String> {
        let Self { language, version, .. } = self;
        language.outdated.as_ref().filter(|outdated| outdated.is_in(version)).map(|_| {
            format!(
                "the program does not compile, but it may be right: the compiler ({version}) is too old for today's {}. To install a current one: {}\n{message}",
                language.name, language.install
            )
        })
    }

    fn words_of(&self, retry: &Retry) -> Vec<String> {
        [retry.standard.as_deref().unwrap_or(&self.standard), &retry.flags].concat()
    }

    pub(crate) fn first_standard(&self, files: &BTreeMap<String, Vec<u8>>) -> Vec<String> {
        let is_asked_for = |retry: &&Retry| {
            files.iter().any(|(path, content)| {
                let name = path.rsplit('/').next().unwrap_or(path);
                retry.first_if.get(name).is_some_and(|pattern| pattern.is_in(content))
            })
        };
        self.language.retries.iter().find(is_asked_for).map_or(self.standard.clone(), |retry| self.words_of(retry))
    }

    /// What to try after a failure, in order. The usual standard is among them.
    pub(crate) fn retries_after(&self, message: &str) -> Vec<Vec<String>> {
        let fitting = self.language.retries.iter().filter(|retry| retry.when.is_in(message));
        std::iter::once(self.standard.clone()).chain(fitting.map(|retry| self.words_of(retry))).collect()
    }
}
