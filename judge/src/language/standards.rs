//! Which version of its language a program is compiled as. A verdict should not turn on the compiler's age.

use super::Toolchain;
use regex::bytes::Regex;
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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Pattern(String);

impl Pattern {
    /// It is compiled only when it is needed, which is seldom. One that is not valid matches nothing.
    fn is_in(&self, text: &[u8]) -> bool {
        Regex::new(&self.0).is_ok_and(|pattern| pattern.is_match(text))
    }
}

impl Toolchain {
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
        let fitting = self.language.retries.iter().filter(|retry| retry.when.is_in(message.as_bytes()));
        std::iter::once(self.standard.clone()).chain(fitting.map(|retry| self.words_of(retry))).collect()
    }
}
