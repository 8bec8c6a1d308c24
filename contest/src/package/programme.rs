//! What a contest's folder says for the cover of its problem set. Its rules and its teams need not be settled yet.

use super::{
    documents::{self, Document, text_in},
    problems::{self, Task},
    settings::START,
};
use assize_judge::Result;
use std::path::Path;

/// A contest's name and problems.
pub struct Programme {
    /// In its longest form.
    pub title: Option<String>,
    /// Of its start, in the zone in which that is written.
    pub date: Option<String>,
    /// In order.
    pub tasks: Vec<Task>,
    /// What its organiser should know.
    pub cautions: Vec<String>,
}

impl Programme {
    /// `None` for a folder with neither `contest.yaml` nor `problems.yaml`.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let settings = match documents::read(folder, "contest")? {
            Some(settings) => settings,
            None if documents::read(folder, "problems")?.is_none() => return Ok(None),
            None => Document { name: String::new(), root: serde_json::Value::Null },
        };
        let mut cautions = Vec::new();
        let start = text_in(&settings.root, START);
        Ok(Some(Self {
            title: text_in(&settings.root, &["formal_name", "title", "name"]),
            date: start.and_then(|start| start.split(['T', ' ']).next().map(String::from)),
            tasks: problems::read(folder, &settings, &mut cautions)?,
            cautions,
        }))
    }
}
