//! `[sql]`: a problem whose cases are databases, and whose submissions are queries. docs/sql.md has its rules.

use super::reader::Reader;
use crate::Problem;
use serde::Deserialize;
use serde_json::json;
use std::path::PathBuf;

pub(super) const LANGUAGE: &str = "sql";
/// The file from which the language's driver learns how to run a submission.
pub(super) const SETTINGS: &str = "assize_sql.json";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SqlTable {
    /// Run before each case's own file.
    pub schema: Option<PathBuf>,
    ordered: bool,
    /// Whether the names of the columns count.
    headers: bool,
    /// A query that runs after the submission, and whose rows are compared in place of its own.
    check: Option<String>,
}

impl SqlTable {
    pub fn settings(&self, reader: &mut Reader) -> Vec<u8> {
        let schema = self.schema.as_ref().and_then(|path| reader.text(path)).unwrap_or_default().replace("\r\n", "\n");
        json!({"schema": schema, "ordered": self.ordered, "headers": self.headers, "check": self.check})
            .to_string()
            .into()
    }
}

impl Problem {
    pub(super) fn is_sql(&self) -> bool {
        self.provided.as_ref().is_some_and(|provided| provided.files.contains_key(SETTINGS))
    }
}
