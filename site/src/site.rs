//! The site's services, put together.

use crate::{
    accounts::Accounts,
    assignments::Assignments,
    contests::{Contests, Holding, Slips},
    courses::Courses,
    database::Database,
    generations::Generations,
    gradebook::Gradebook,
    hunts::Hunts,
    ids::CourseId,
    jobe::{Jobe, Keys},
    likeness::Likenesses,
    lti::Lti,
    machine::Machine,
    marking::Marking,
    members::Members,
    problems::{self, Problems},
    refusal::Refusal,
    rejudgings::Rejudgings,
    runs::Runs,
    submissions::Submissions,
    surveys::Surveys,
    worker::Worker,
};
use anyhow::Result;
use assize_judge::{Error, Problem};
use std::{path::Path, sync::Arc};

/// What the operator has chosen.
pub struct Settings {
    /// Where users find the site, without a final slash.
    pub address: String,
    /// An API token that acts as the first teacher.
    pub administrator_token: Option<String>,
    /// Without them, Jobe's API is off.
    pub jobe_keys: Option<Keys>,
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
    pub(crate) accounts: Arc<Accounts>,
    pub(crate) courses: Courses,
    pub(crate) contests: Arc<Contests>,
    pub(crate) members: Members,
    pub(crate) assignments: Assignments,
    pub(crate) marking: Marking,
    pub(crate) runs: Arc<Runs>,
    pub(crate) surveys: Surveys,
    pub(crate) likenesses: Likenesses,
    pub(crate) lti: Lti,
    pub(crate) jobe: Option<Arc<Jobe>>,
    pub(crate) problems: Arc<Problems>,
    pub(crate) submissions: Arc<Submissions>,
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
    /// The first teacher's account is made if there is none.
    pub async fn open(
        machine: Arc<Machine>,
        database: Database,
        worker: Option<Arc<Worker>>,
        settings: Settings,
    ) -> Result<Self> {
        let Settings { address, administrator_token, jobe_keys } = settings;
        let problems = Arc::new(Problems::new(machine.clone(), database.clone()));
        let accounts = Arc::new(Accounts::open(database.clone(), address.clone(), administrator_token).await?);
        let runs = Arc::new(Runs::new(machine.clone(), database.clone(), problems.clone()));
        let submissions = Arc::new(Submissions::new(machine.clone(), database.clone(), problems.clone()));
        let contests = Contests::new(&machine, &database, &accounts, &problems, &submissions, &runs);
        Ok(Self {
            contests: contests.into(),
            courses: Courses::new(database.clone()),
            members: Members::new(database.clone(), accounts.clone()),
            assignments: Assignments::new(database.clone(), problems.clone()),
            marking: Marking::new(database.clone()),
            runs,
            surveys: Surveys::new(machine.clone(), database.clone(), problems.clone()),
            likenesses: Likenesses::new(machine.clone(), database.clone(), problems.clone()),
            lti: Lti::new(database.clone(), accounts.clone(), address.clone()),
            jobe: jobe_keys.map(|keys| Jobe::new(machine.judge.clone(), keys, &database.clock).into()),
            accounts,
            submissions,
            rejudgings: Rejudgings::new(machine.clone(), database.clone(), problems.clone()),
            hunts: Hunts::new(machine.clone(), database.clone(), problems.clone()),
            gradebook: Gradebook::new(database.clone()),
            generations: Generations::new(machine.clone(), database.clone()),
            problems,
            machine,
            database,
            worker,
            address,
        })
    }

    /// Offers the problem at a path in the default course. It blocks, and `then` is given the problem and what its operator should know.
    pub fn publish(&self, path: &Path, then: impl FnOnce(&Problem, Vec<String>)) -> Result<()> {
        let offer = self.problems.publish_from_disk(path)?;
        then(&offer.problem, self.problems.cautions(&offer)?);
        Ok(())
    }

    /// Sets a contest up from its folder, or brings it up to date. `keep` is given the passwords that are about to be
    /// set. Returns the contest's address, and what its organiser should know.
    pub async fn hold_contest(
        &self,
        holding: Holding,
        keep: impl FnOnce(&Slips) -> Result<()>,
    ) -> Result<(String, Vec<String>)> {
        let held = async {
            let starts_in = holding.starts_in;
            let (seat, mut cautions) = self.contests.hold(&self.accounts.operator(), holding).await?;
            self.contests.give_first_passwords(&seat, &self.address, keep).await?;
            cautions.extend(self.contests.start_as_asked(&seat, starts_in).await?);
            Ok::<_, Refusal>((self.address.clone() + &seat.course().home(), cautions))
        };
        held.await.map_err(|refusal| match refusal.is_ours() {
            true => anyhow::anyhow!(refusal.message),
            false => Error::Input(refusal.message).into(),
        })
    }

    /// How many problems its default course offers.
    pub async fn problem_count(&self) -> Result<usize> {
        Ok(problems::sql::list(&self.database, CourseId::DEFAULT, None, 0, i64::MAX).await?.len())
    }

    /// Withdraws the problems that came from disk and have not been published again. Returns those with submissions.
    pub async fn withdraw_absent_problems(&self) -> Result<Vec<String>> {
        Ok(self.problems.withdraw_absent().await?)
    }

    /// For the operator: a link for this login, or else for the first teacher if they have no password yet.
    pub async fn invite(&self, login: Option<&str>) -> Result<Option<Invitation>> {
        let invited = self.accounts.invite_as_operator(login).await?;
        Ok(invited.map(|invited| Invitation { login: invited.account.login, link: invited.invitation }))
    }
}
