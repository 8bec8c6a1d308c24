//! A contest as its organiser hands it in: a folder with `contest.yaml`, problem packages and a list of teams.

mod documents;
mod problems;
mod programme;
mod settings;
mod teams;

pub use problems::{Task, next_label};
pub use programme::Programme;
pub use teams::{Entrant, Juror, MAX_TEAMS, Named, read_list};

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
        let (mut teams, jury) = teams::read(folder, list, &mut cautions)?;
        if let Some(main) = documents::text_in(&document.root, &["main_scoreboard_group_id"]) {
            let is_in = |team: &Entrant| team.groups.iter().any(|it| *it.id.as_ref().unwrap_or(&it.name) == main);
            if !teams.iter().any(is_in) {
                return Err(document.fault(format!("no team is in the `main_scoreboard_group_id`, `{main:.40}`")));
            }
            teams.iter_mut().filter(|team| !is_in(team)).for_each(|team| team.is_guest = true);
        }
        Ok(Self { contest, tasks, teams, jury, cautions })
    }
}
