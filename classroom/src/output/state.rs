//! `grading.json`: what `grade` remembers from one run to the next.

use crate::{Ledger, Seen, bad_input};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

pub(super) const STATE: &str = "grading.json";

/// Each flag's value, by its name without the dashes.
pub type Flags = serde_json::Map<String, serde_json::Value>;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub(super) format: u32,
    pub seed: u64,
    pub draw: Option<u64>,
    /// Of the last run that ended, by key.
    pub(super) grades: BTreeMap<String, Option<f64>>,
    /// What that run wrote for single students, so that nothing else is ever removed.
    pub(super) files: Vec<PathBuf>,
    #[serde(default)]
    pub settings: Flags,
    /// The flags of a run whose values are not on record.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<String>,
    /// The digests that each page and table may have, unless someone has edited it.
    #[serde(default)]
    pub(super) written: BTreeMap<PathBuf, Vec<String>>,
    #[serde(default)]
    pub(super) ledger: Option<Ledger>,
    #[serde(default)]
    pub(super) seen: Seen,
    /// The total to which marks by hand were given.
    #[serde(default)]
    pub(super) points: Option<f64>,
}

impl State {
    /// `None` where nothing was graded into this folder.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let refuse =
            |why: String| bad_input(format!("{} has {why}; choose another folder with --out", folder.display()));
        match fs::read(folder.join(STATE)) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|cause| refuse(format!("a damaged {STATE} ({cause})"))),
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
            Err(cause) => Err(refuse(format!("a {STATE} that cannot be read ({cause})"))),
        }
    }

    /// Without a ledger, the last grades are all that is known to be ours. A key ends with its student's id.
    pub(super) fn ledger(&self) -> Ledger {
        let last = self.grades.iter().filter_map(|(key, score)| Some((key.rsplit_once('_')?.1.to_owned(), (*score)?)));
        self.ledger.clone().unwrap_or_else(|| Ledger::of_scores(last))
    }
}
