//! Reads a contest's folder or its zip, and finds or makes the contest that it is of.

use super::{Contests, Seat};
use crate::{
    accounts::model::Caller,
    courses::{self, NewCourse},
    policy::{Action, Course, SiteAction},
    problems::{self, Received},
    refusal::{Reason, Refusal, Reply, blocking},
    texts,
};
use assize_contest::{
    Chronicle, Span,
    objects::{Contest, Scoring, is_id},
    package::{Entrant, Package, Task},
};
use assize_judge::{Problem, files};
use std::{path::PathBuf, sync::Arc};

/// What an organiser hands in.
pub struct Holding {
    /// It has `contest.yaml`.
    pub folder: PathBuf,
    /// They take the place of the folder's own.
    pub teams: Option<Vec<Entrant>>,
    /// How long from now the contest starts, if it has not.
    pub starts_in: Option<Span>,
}

/// A folder of which every part has been read.
struct Loaded {
    package: Package,
    /// One for each task.
    problems: Vec<Problem>,
}

pub fn of_problem(task: &Task, refusal: Refusal) -> Refusal {
    let name = files::file_name(&task.path);
    let reason = if refusal.reason == Reason::Failed { Reason::Invalid } else { refusal.reason };
    Refusal::new(reason, format!("The problem {name} cannot be used: {}", refusal.message))
}

pub fn require_greatest_score(scoring: Scoring, max_score: Option<f64>) -> Reply<()> {
    match max_score {
        None if scoring == Scoring::Score => {
            Err(Refusal::invalid(format!("It {}.", problems::model::Facts::NO_GREATEST_SCORE)))
        }
        _ => Ok(()),
    }
}

/// It is never cut short, since two contests would then be one.
fn id_of(typed: &str) -> Reply<String> {
    let typed = typed.to_lowercase();
    let id = if is_id(&typed) { typed } else { texts::slug_of(&typed) };
    let advice = "Give the contest an `id` of at most 36 letters, digits and dashes in contest.yaml.";
    if is_id(&id) { Ok(id) } else { Err(Refusal::invalid(advice)) }
}

impl Contests {
    async fn load(&self, holding: Holding) -> Reply<Loaded> {
        let judge = self.machine.judge.clone();
        blocking(move || {
            let mut package = Package::read(&holding.folder, holding.teams)?;
            package.contest.id = id_of(&package.contest.id)?;
            package.contest.name = texts::line("The contest's name", &package.contest.name)?;
            super::teams::check_people(&package.teams, &package.jury)?;
            let load = |task: &Task| {
                let problem = Problem::load(&task.path, judge.cache())?;
                require_greatest_score(package.contest.scoring(), problem.max_score()).map(|()| problem)
            };
            let problems = package.tasks.iter().map(|task| load(task).map_err(|refusal| of_problem(task, refusal)));
            Ok(Loaded { problems: problems.collect::<Reply<_>>()?, package })
        })
        .await
    }

    /// The caller's, as an organiser. The contest's course is made if there is none.
    async fn organise(&self, caller: &Caller, contest: &Contest) -> Reply<Seat> {
        let new = NewCourse { slug: contest.id.clone(), name: contest.name.clone(), zone: None };
        let course = Course { is_contest: true, ..new.checked("UTC")? };
        courses::sql::add(&self.database, &course, Some(&caller.account)).await?;
        let seat = async { self.seat_at(self.open(&course.slug).await?, Some(caller)).await };
        match seat.await {
            Ok(seat) if seat.may(Action::RunContest) => Ok(seat),
            Err(refusal) if refusal.is_ours() => Err(refusal),
            _ => Err(taken(&course.slug)),
        }
    }

    async fn set_up(&self, seat: &Seat, Loaded { package, problems }: Loaded) -> Reply<Vec<String>> {
        let of_settings = self.follow_settings(seat, &package, problems).await?;
        let of_teams = self.follow_teams(seat, &package).await?;
        Ok([package.cautions, of_settings, of_teams].concat())
    }

    /// Returns the caller's seat, and what they should know. [`Self::start_as_asked`] comes after it.
    pub async fn hold(&self, caller: &Caller, holding: Holding) -> Reply<(Seat, Vec<String>)> {
        caller.actor.require(SiteAction::MakeCourses)?;
        let loaded = self.load(holding).await?;
        let seat = self.organise(caller, &loaded.package.contest).await?;
        self.set_up(&seat, loaded).await.map(|cautions| (seat, cautions))
    }

    /// As [`Self::hold`], for a zip of the folder. A form must not change a contest that is there by a slip.
    pub async fn hold_uploaded(
        &self,
        caller: &Caller,
        zip: Received,
        teams: Option<Vec<Entrant>>,
    ) -> Reply<(Seat, Vec<String>)> {
        caller.actor.require(SiteAction::MakeCourses)?;
        let zip = Arc::new(zip);
        let unpacking = zip.clone();
        let unpacked = blocking(move || Ok(unpacking.unpack()?)).await?;
        let mut folder = unpacked.clone();
        while let [only] = &files::entries(&folder)?[..]
            && only.is_dir()
        {
            folder = only.clone();
        }
        let held = async {
            let mut loaded = self.load(Holding { folder: folder.clone(), teams, starts_in: None }).await?;
            // A zip of the folder's content has lost the folder's name.
            let contest = &mut loaded.package.contest;
            if folder == unpacked && contest.id == files::file_name(&unpacked) {
                contest.id = id_of(&contest.name)?;
            }
            let seat = self.organise(caller, contest).await?;
            if seat.read(Chronicle::entries) > 0 {
                return Err(taken(&seat.course().slug));
            }
            let mut cautions = self.set_up(&seat, loaded).await?;
            cautions.extend(self.start_as_asked(&seat, None).await?);
            Ok((seat, cautions))
        };
        let without_path = |text: String| text.replace(&*folder.to_string_lossy(), "the zip");
        held.await.map_err(|refusal| Refusal::new(refusal.reason, without_path(refusal.message)))
    }
}

fn taken(slug: &str) -> Refusal {
    let why = format!("There is a contest or a course called {slug} already. Give another `id` in contest.yaml.");
    Refusal::new(Reason::Conflict, why)
}
