//! The site's services, put together.

use crate::{
    accounts::Accounts, database::Database, generations::Generations, gradebook::Gradebook, hunts::Hunts,
    machine::Machine, problems::Problems, rejudgings::Rejudgings, submissions::Submissions, worker::Worker,
};
use anyhow::Result;
use assize_judge::Problem;
use std::{path::Path, sync::Arc};

/// What the operator has chosen.
pub struct Settings {
    /// Where users find the site, without a final slash.
    pub address: String,
    /// An API token that acts as the first teacher.
    pub administrator_token: Option<String>,
}

/// A link that sets an account's password.
pub struct Invitation {
    /// The account's.
    pub login: String,
    /// It works once.
    pub link: String,
}

/// One running site.
pub struct Site {
    pub(crate) accounts: Accounts,
    pub(crate) problems: Arc<Problems>,
    pub(crate) submissions: Submissions,
    pub(crate) rejudgings: Rejudgings,
    pub(crate) hunts: Hunts,
    pub(crate) gradebook: Gradebook,
    pub(crate) generations: Generations,
    pub(crate) machine: Arc<Machine>,
    pub(crate) database: Database,
    /// Where this process runs the jobs too.
    pub(crate) worker: Option<Arc<Worker>>,
    pub(crate) address: String,
}

impl Site {
    /// It has no problems yet. The first teacher's account is made if there is none.
    pub async fn open(
        machine: Arc<Machine>,
        database: Database,
        worker: Option<Arc<Worker>>,
        settings: Settings,
    ) -> Result<Self> {
        let Settings { address, administrator_token } = settings;
        let problems = Arc::new(Problems::new(machine.clone(), database.clone()));
        Ok(Self {
            accounts: Accounts::open(database.clone(), address.clone(), administrator_token).await?,
            submissions: Submissions::new(machine.clone(), database.clone(), problems.clone()),
            rejudgings: Rejudgings::new(machine.clone(), database.clone(), problems.clone()),
            hunts: Hunts::new(machine.clone(), database.clone(), problems.clone()),
            gradebook: Gradebook::new(database.clone(), problems.clone()),
            generations: Generations::new(machine.clone(), database.clone()),
            problems,
            machine,
            database,
            worker,
            address,
        })
    }

    /// Offers the problem at a path. It blocks, and `then` is given the problem and what its operator should know.
    pub fn publish(&self, path: &Path, then: impl FnOnce(&Problem, Vec<String>)) -> Result<()> {
        let offer = self.problems.publish(path)?;
        then(&offer.problem, self.problems.cautions(&offer)?);
        Ok(())
    }

    /// How many problems it offers.
    pub fn problem_count(&self) -> usize {
        self.problems.all().len()
    }

    /// The problems that have submissions and are not offered.
    pub async fn withdrawn_problems(&self) -> Result<Vec<String>> {
        Ok(self.problems.withdrawn().await?)
    }

    /// For the operator: a link for this login, or else for the first teacher if they have no password yet.
    pub async fn invite(&self, login: Option<&str>) -> Result<Option<Invitation>> {
        let invited = self.accounts.invite_as_operator(login).await?;
        Ok(invited.map(|invited| Invitation { login: invited.account.login, link: invited.invitation }))
    }
}
