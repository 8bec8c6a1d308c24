//! A contest as its organiser hands it in: a folder with `contest.yaml`, problem packages and a list of teams.

mod documents;
mod problems;
mod settings;
mod teams;

pub use problems::{Task, next_label};
pub use teams::{Entrant, Juror, MAX_TEAMS, read_list};

use crate::objects::Contest;
use assize_judge::{Error, Result};
use std::path::Path;

/// What a folder says.
pub struct Package {
    /// Its id is as the folder gives it, which may be no proper one.
    pub contest: Contest,
    /// In order.
    pub tasks: Vec<Task>,
    /// There may be none yet.
    pub teams: Vec<Entrant>,
    /// Those of `accounts.yaml`.
    pub jury: Vec<Juror>,
    /// What its organiser should know.
    pub cautions: Vec<String>,
}

impl Package {
    /// `list` takes the place of the folder's own teams.
    pub fn read(folder: &Path, list: Option<Vec<Entrant>>) -> Result<Self> {
        let Some(document) = documents::read(folder, "contest")? else {
            return Err(Error::Input(format!(
                "{} has no contest.yaml; write one with two lines, such as `name: Spring Cup` and `duration: 5:00:00`",
                folder.display()
            )));
        };
        let mut cautions = Vec::new();
        let contest = settings::read(&document, folder)?;
        let tasks = problems::read(folder, &document, &mut cautions)?;
        let (teams, jury) = teams::read(folder, list, &mut cautions)?;
        Ok(Self { contest, tasks, teams, jury, cautions })
    }
}
