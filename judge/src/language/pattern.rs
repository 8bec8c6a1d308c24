//! A regular expression in the table of languages.

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

/// It is compiled when it is first needed, since a command needs few of the table's. One that is not valid matches nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Pattern {
    written: String,
    #[serde(skip)]
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    fn compiled(&self) -> Option<&Regex> {
        self.compiled.get_or_init(|| Regex::new(&self.written).ok()).as_ref()
    }

    pub fn is_in(&self, text: impl AsRef<[u8]>) -> bool {
        self.compiled().is_some_and(|pattern| pattern.is_match(text.as_ref()))
    }

    pub fn matches<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        let found = self.compiled().into_iter().flat_map(|pattern| pattern.find_iter(text.as_bytes()));
        found.filter_map(|found| text.get(found.range()))
    }
}
