//! Makes a problem's folder its next version, wherever that folder came from.

use super::{
    Problems,
    model::{Facts, Listing, Offer, Origin, Published, Revision},
    sql,
    versions::{self, NewVersion},
};
use crate::{
    blobs::{self, Archive},
    courses,
    events::{Kind, NewEvent},
    ids::{CourseId, ProblemKey},
    jobs::{Job, NewJob, PrepareProblem, UNHURRIED},
    policy::{Action, Course, Member},
    refusal::{Refusal, Reply, blocking},
};
use anyhow::{Result, bail};
use assize_judge::{Error, Problem};
use std::{
    path::{Path, PathBuf},
    sync::{Arc, PoisonError},
};

/// Where a version goes, and how it came about.
pub struct Publication {
    pub course: Course,
    pub author: Option<String>,
    pub origin: Origin,
    /// Of a problem that is new.
    pub is_open: bool,
    /// Those of the version that it is a copy of, which has lost the links that made others secret.
    pub open_files: Option<Vec<String>>,
    /// A contest's own time limit for it.
    pub seconds: Option<f64>,
}

impl Publication {
    /// A new problem may be an exam's, so students get it only when a teacher says so.
    pub fn by(member: &Member, origin: Origin) -> Self {
        Self {
            course: member.course.clone(),
            author: Some(member.login.clone()),
            origin,
            is_open: false,
            open_files: None,
            seconds: None,
        }
    }

    /// Of one from disk, only an answer table and an inferred time limit take long enough to be worth making ahead.
    fn job_for(&self, key: &ProblemKey, offer: &Offer, version: i64) -> Option<NewJob> {
        let problem = &offer.problem;
        let takes_long = problem.precompute || problem.exhaustive || problem.limits.seconds.is_none();
        let priority = match self.origin {
            Origin::Disk => takes_long.then_some(UNHURRIED)?,
            _ => 0,
        };
        let job = Job::Prepare(PrepareProblem { problem: key.clone(), version: Some(version) });
        Some(NewJob { job, priority, student: None, needs: offer.tools.clone() })
    }
}

impl Problems {
    pub(super) fn folder_of(&self, key: &ProblemKey) -> Option<PathBuf> {
        self.folders.lock().unwrap_or_else(PoisonError::into_inner).get(key).cloned()
    }

    async fn record(&self, to: &Publication, offer: &Offer, package: &str, facts: &Facts) -> Result<Published> {
        let name = &offer.problem.name;
        let key = ProblemKey::of(to.course.id, name);
        if !facts.can_have_points() && sql::find(&self.database, &key).await?.is_some_and(|it| it.activity.is_some()) {
            bail!(Error::Input(format!("it is in an assignment, and {}", Facts::NO_GREATEST_SCORE)));
        }
        let event = NewEvent { actor: to.author.clone(), ..NewEvent::of_site(to.course.id, Kind::Problem, "") };
        let keeps_seconds = to.course.is_contest && facts.seconds.is_none();
        let Publication { origin, is_open, seconds, .. } = *to;
        let new = NewVersion { name, package, origin, facts, is_open, seconds, keeps_seconds, event };
        let (version, is_new) = versions::publish(&self.database, &new, |it| to.job_for(&key, offer, it)).await?;
        Ok(Published { name: name.clone(), version, is_new })
    }

    /// It blocks.
    pub(super) fn publish(&self, to: &Publication, original: &Problem) -> Result<(Published, Arc<Offer>)> {
        let archive = self.machine.archives.pack(original)?;
        let copy = Problem::load(&archive.path, self.machine.judge.cache())?;
        if copy.digest != original.digest {
            return Err(Error::Input("it links to files too far outside it; put copies in their place".into()).into());
        }
        let mut offer = self.offer_of(&to.course, copy)?;
        offer.statement.withhold_secrets(&offer.problem.root, original);
        to.open_files.iter().for_each(|names| offer.keep_only(names));
        let runtime = &self.machine.runtime;
        runtime.block_on(blobs::sql::store(&self.database, &archive.digest, &archive.path))?;
        let published = runtime.block_on(self.record(to, &offer, &archive.digest, &Facts::of(&offer)))?;
        let offer = Arc::new(offer);
        self.offers.insert((ProblemKey::of(to.course.id, &original.name), archive.digest.clone()), offer.clone());
        Ok((published, offer))
    }

    /// Takes a problem of the server's folder into the default course. It blocks.
    pub fn publish_from_disk(&self, folder: &Path) -> Result<Arc<Offer>> {
        let original = Problem::load(folder, self.machine.judge.cache())?;
        let key = ProblemKey::of(CourseId::DEFAULT, &original.name);
        if let Some(other) = self.folder_of(&key).filter(|other| other != folder) {
            return Err(Error::Input(format!("{} has the same name; rename one", other.display())).into());
        }
        let course = self.machine.runtime.block_on(courses::sql::find(&self.database, CourseId::DEFAULT))?;
        let to =
            Publication { course, author: None, origin: Origin::Disk, is_open: true, open_files: None, seconds: None };
        let (_, offer) = self.publish(&to, &original)?;
        self.folders.lock().unwrap_or_else(PoisonError::into_inner).insert(key, folder.into());
        Ok(offer)
    }

    /// Takes a problem of a contest's folder. It blocks.
    pub fn publish_for_contest(&self, member: &Member, original: &Problem, seconds: Option<f64>) -> Reply<Arc<Offer>> {
        member.require(Action::ManageProblems)?;
        Ok(self.publish(&Publication { seconds, ..Publication::by(member, Origin::Contest) }, original)?.1)
    }

    /// What the operator should know of a problem that has just been read from disk. It blocks.
    pub fn cautions(&self, offer: &Offer) -> Result<Vec<String>> {
        let name = &offer.problem.name;
        let key = ProblemKey::of(CourseId::DEFAULT, name);
        let runtime = &self.machine.runtime;
        let mut cautions =
            Vec::from_iter(offer.statement.faults.iter().map(|why| format!("{name}'s statement: {why}")));
        if runtime.block_on(sql::has_stale_verdicts(&self.database, &key))? {
            cautions.push(format!("{name} has changed since its submissions were judged; its page can rejudge them"));
        }
        if runtime.block_on(sql::find(&self.database, &key))?.is_some_and(|it| it.origin != Origin::Disk) {
            cautions.push(format!("{name} was changed on the site, and that version holds until its folder changes"));
        }
        Ok(cautions)
    }

    /// Once the server's folder has been read. Returns those that have submissions and are no longer served.
    pub async fn withdraw_absent(&self) -> sqlx::Result<Vec<String>> {
        let present: Vec<String> =
            self.folders.lock().unwrap_or_else(PoisonError::into_inner).keys().map(ToString::to_string).collect();
        sql::withdraw_absent(&self.database, &present).await?;
        let withdrawn = sql::withdrawn(&self.database, CourseId::DEFAULT).await?.into_iter();
        Ok(withdrawn.filter(|it| it.origin == Origin::Disk).map(|it| it.name).collect())
    }

    /// Reads a problem from the server's folder again, if it is there.
    pub async fn refreshed(self: &Arc<Self>, member: &Member, name: &str) -> Reply<(Listing, Arc<Offer>)> {
        let listing = self.get(member, Action::ManageProblems, name).await?;
        if let Some(folder) = self.folder_of(&listing.key) {
            let problems = self.clone();
            blocking(move || Ok(problems.publish_from_disk(&folder)?)).await?;
        }
        self.get_offer(member, Action::ManageProblems, name).await
    }

    /// Newest first.
    pub async fn revisions(&self, member: &Member, name: &str) -> Reply<Vec<Revision>> {
        let listing = self.get(member, Action::ManageProblems, name).await?;
        Ok(versions::list(&self.database, &listing.key).await?)
    }

    async fn kept_revision(&self, member: &Member, name: &str, number: i64) -> Reply<Revision> {
        let found = self.revisions(member, name).await?.into_iter().find(|it| it.number == number && it.is_kept);
        found.ok_or_else(|| Refusal::not_found("version that was kept"))
    }

    pub async fn archive(self: &Arc<Self>, member: &Member, name: &str, number: i64) -> Reply<Archive> {
        let package = self.kept_revision(member, name, number).await?.package;
        let problems = self.clone();
        let name = name.to_owned();
        blocking(move || {
            let fetching = problems.machine.archives.fetch(&problems.database, &name, &package);
            Ok(problems.machine.runtime.block_on(fetching)?)
        })
        .await
    }

    /// Makes an earlier version the next one.
    pub async fn restore(self: &Arc<Self>, member: &Member, name: &str, number: i64) -> Reply<Published> {
        let Revision { package, facts, .. } = self.kept_revision(member, name, number).await?;
        let earlier = Listing { package, facts, ..self.get(member, Action::ManageProblems, name).await? };
        let offer = self.offer(&member.course, &earlier).await?;
        Ok(self
            .record(&Publication::by(member, Origin::Restoring), &offer, &earlier.package, &Facts::of(&offer))
            .await?)
    }
}
