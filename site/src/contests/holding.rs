//! From a contest's folder to a contest on the site. The same folder again changes only what has changed in it.

use super::{Contests, Seat, scribe, sql, sql::Writing};
use crate::{
    accounts::model::Caller,
    courses::{self, NewCourse},
    events::{self, NewEvent},
    ids::ProblemKey,
    policy::{Action, Course, SiteAction},
    problems::{self, Received, model::Offer},
    refusal::{Reason, Refusal, Reply, blocking},
    texts,
};
use assize_contest::{
    Change, Chronicle, Event, Kind, Moment, Record, Span,
    objects::{self, Contest, Scoring, State, id_for},
    package::{Entrant, Package, Task},
};
use assize_judge::{Digest, Problem, files};
use std::{collections::BTreeSet, path::PathBuf, sync::Arc};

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

/// One that is published.
struct Placed {
    problem: objects::Problem,
    offer: Arc<Offer>,
}

fn of_problem(task: &Task, refusal: Refusal) -> Refusal {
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

/// The events that make the folder's settings and its problems the record's.
fn settings_events(record: &Record, contest: &Contest, placed: &[Placed]) -> Vec<Event> {
    let mut events = vec![Event::Contest(contest.clone())];
    events.extend(scribe::judgement_types(contest.scoring()));
    let gone = record.problems.keys().filter(|id| placed.iter().all(|it| it.problem.id != **id));
    events.extend(gone.map(|id| Event::Deleted(Kind::Problem, id.clone())));
    events.extend(placed.iter().map(|it| Event::Problem(it.problem.clone())));
    events.push(Event::State(State::default()));
    events
}

/// A published set has the date on which it was held. To take it would end the contest, and let its problems out.
fn without_past_dates(contest: &Contest, now: Moment) -> Option<Contest> {
    let is_past = contest.end_time().is_some_and(|end| end <= now);
    is_past.then(|| Contest { start_time: None, scoreboard_thaw_time: None, ..contest.clone() })
}

impl Contests {
    async fn load(&self, holding: Holding) -> Reply<Loaded> {
        let judge = self.machine.judge.clone();
        blocking(move || {
            let mut package = Package::read(&holding.folder, holding.teams)?;
            package.contest.id = id_for(&package.contest.id.to_lowercase(), |_| false).trim_matches('_').into();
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

    async fn place(
        &self,
        seat: &Seat,
        task: &Task,
        original: Problem,
        earlier: &[Placed],
    ) -> Reply<(Placed, Vec<String>)> {
        let member = seat.require(Action::RunContest)?.clone();
        let problems = self.problems.clone();
        let seconds = task.seconds;
        let offer = blocking(move || problems.publish_for_contest(&member, &original, seconds)).await?;
        let name = &offer.problem.name;
        let problem = objects::Problem {
            id: id_for(name, |id| earlier.iter().any(|it| it.problem.id == id)),
            label: task.label.clone(),
            ordinal: earlier.len() as i64,
            rgb: task.rgb.clone(),
            color: task.color.clone(),
            package_name: Some(name.clone()),
            ..Default::default()
        };
        let cautions = offer.statement.faults.iter().map(|why| format!("{name}'s statement: {why}")).collect();
        Ok((Placed { problem, offer }, cautions))
    }

    /// The settings count until the start, and only where they have changed, since the jury may have set others.
    async fn follow(&self, seat: &Seat, contest: &Contest, mut placed: Vec<Placed>) -> Reply<Option<&'static str>> {
        let member = seat.require(Action::RunContest)?;
        let digest = Digest::of(&(contest, Vec::from_iter(placed.iter().map(|it| &it.problem)))).to_string();
        if sql::folder_digest(&self.database, member.course.id).await?.as_ref() == Some(&digest) {
            return Ok(None);
        }
        let mut languages = BTreeSet::new();
        for Placed { problem, offer } in &mut placed {
            let key = ProblemKey::of(member.course.id, &offer.problem.name);
            let listing =
                problems::sql::find(&self.database, &key).await?.ok_or_else(|| Refusal::not_found("problem"))?;
            *problem = scribe::described(problem, &listing, contest.scoring());
            languages.extend(self.problems.languages_of(offer).into_iter().map(|language| &language.id));
        }
        let undated = without_past_dates(contest, seat.live.now());
        let compose = |record: &Record, now| {
            if record.state_at(now).started.is_some() {
                return Ok(Writing::default());
            }
            let mut events = settings_events(record, undated.as_ref().unwrap_or(contest), &placed);
            events.extend(languages.iter().map(|id| scribe::language(&self.machine.judge, id)));
            Ok(Writing {
                entries: events.into_iter().map(Into::into).collect(),
                logged: Some(NewEvent::by(member, events::Kind::Contest, "The settings are read from the folder")),
                folder: Some((digest.clone(), contest.name.clone())),
                ..Writing::default()
            })
        };
        Ok(match seat.live.write(compose).await? {
            None => {
                Some("the contest has started, so its times and its list of problems are changed on the jury's page")
            }
            Some(_) if undated.is_some() => Some("the contest's date has passed, so the jury's page sets a new start"),
            Some(_) => None,
        })
    }

    async fn set_up(&self, seat: &Seat, Loaded { package, problems }: Loaded) -> Reply<Vec<String>> {
        let Package { contest, tasks, teams, jury, mut cautions } = package;
        let mut placed = Vec::new();
        for (task, problem) in tasks.iter().zip(problems) {
            let (one, faults) = self.place(seat, task, problem, &placed).await.map_err(|it| of_problem(task, it))?;
            placed.push(one);
            cautions.extend(faults);
        }
        cautions.extend(self.follow(seat, &contest, placed).await?.map(String::from));
        cautions.extend(self.enrol(seat, &teams, &jury).await?);
        Ok(cautions)
    }

    /// Returns the caller's seat, and what they should know.
    pub async fn hold(&self, caller: &Caller, holding: Holding) -> Reply<(Seat, Vec<String>)> {
        caller.actor.require(SiteAction::MakeCourses)?;
        let starts_in = holding.starts_in;
        let loaded = self.load(holding).await?;
        let seat = self.organise(caller, &loaded.package.contest).await?;
        let mut cautions = self.set_up(&seat, loaded).await?;
        if let Some(wait) = starts_in.filter(|_| seat.about(|record| record.state.started.is_none())) {
            let later = Change::Start { time: Some(seat.live.now() + wait), pause: None };
            self.change(&seat, if wait == Span(0) { Change::StartNow } else { later }).await?;
            cautions.retain(|caution| !caution.ends_with("sets a new start"));
        }
        Ok((seat, cautions))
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
                contest.id = id_for(&texts::slug_of(&contest.name), |_| false);
            }
            let seat = self.organise(caller, contest).await?;
            if seat.read(Chronicle::entries) > 0 {
                return Err(taken(&seat.course().slug));
            }
            self.set_up(&seat, loaded).await.map(|cautions| (seat, cautions))
        };
        let without_path = |text: String| text.replace(&*folder.to_string_lossy(), "the zip");
        held.await.map_err(|refusal| Refusal::new(refusal.reason, without_path(refusal.message)))
    }
}

fn taken(slug: &str) -> Refusal {
    let why = format!("There is a contest or a course called {slug} already. Give another `id` in contest.yaml.");
    Refusal::new(Reason::Conflict, why)
}
