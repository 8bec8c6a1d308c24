//! What a contest takes from its folder, which is read at every start of the server.
//!
//! Only what has changed in the folder counts, so that the jury's own changes stay. Nothing in it can start a contest
//! by a date that has passed, or change a problem that teams have.

use super::{Contests, Seat, holding::of_problem, scribe, sql, sql::Writing};
use crate::{
    events::{self, NewEvent},
    ids::ProblemKey,
    policy::Action,
    problems::{self, model::Offer},
    refusal::{Refusal, Reply, blocking},
};
use assize_contest::{
    Change, Event, Kind, Record, Span,
    objects::{self, Contest, State, id_for},
    package::{Entrant, Package, Task},
};
use assize_judge::{Digest, Problem};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

/// What the folder and the command last said. It is stored.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Reading {
    settings: Option<Contest>,
    /// These two are digests: of which problems there are under which labels, and of their packages with their limits.
    list: String,
    packages: String,
    /// Each team's id, by the digest of its row.
    teams: BTreeMap<String, String>,
    starts_in: Option<Span>,
}

/// A problem that is published.
struct Placed {
    problem: objects::Problem,
    offer: Arc<Offer>,
}

fn digest_of(content: &impl Serialize) -> String {
    format!("{:.32}", Digest::of(content).to_string())
}

impl Reading {
    fn of(&self, package: &Package, problems: &[Problem]) -> Self {
        let all = || package.tasks.iter().zip(problems);
        Self {
            settings: Some(package.contest.clone()),
            list: digest_of(&Vec::from_iter(all().map(|(task, it)| (&it.name, &task.label, &task.rgb, &task.color)))),
            packages: digest_of(&Vec::from_iter(all().map(|(task, it)| (it.digest, task.seconds)))),
            ..self.clone()
        }
    }

    fn as_writing(&self) -> Writing {
        Writing { reading: Some(json!(self).to_string()), ..Writing::default() }
    }
}

/// The folder's settings, with each time as it is on the site unless the folder has changed that.
fn merged(folder: &Contest, earlier: Option<&Contest>, present: &Contest) -> Contest {
    let mut contest = folder.clone();
    let Some(earlier) = earlier else { return contest };
    if folder.start_time == earlier.start_time {
        contest.start_time = present.start_time;
        contest.countdown_pause_time = present.countdown_pause_time;
    }
    if (folder.duration, folder.scoreboard_freeze_duration) == (earlier.duration, earlier.scoreboard_freeze_duration) {
        contest.duration = present.duration;
        contest.scoreboard_freeze_duration = present.scoreboard_freeze_duration;
    }
    if folder.scoreboard_thaw_time == earlier.scoreboard_thaw_time {
        contest.scoreboard_thaw_time = present.scoreboard_thaw_time;
    }
    contest
}

/// The events that make these the record's problems.
fn listing_events(record: &Record, placed: &[Placed]) -> Vec<Event> {
    let gone = record.problems.keys().filter(|id| placed.iter().all(|it| it.problem.id != **id));
    let deletions = gone.map(|id| Event::Deleted(Kind::Problem, id.clone()));
    deletions.chain(placed.iter().map(|it| Event::Problem(it.problem.clone()))).collect()
}

impl Contests {
    async fn reading(&self, seat: &Seat) -> Reply<Reading> {
        let stored = sql::folder_reading(&self.database, seat.course().id).await?;
        Ok(stored.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default())
    }

    async fn place(
        &self,
        seat: &Seat,
        contest: &Contest,
        task: &Task,
        original: Problem,
        earlier: &[Placed],
    ) -> Reply<Placed> {
        let member = seat.require(Action::RunContest)?.clone();
        let problems = self.problems.clone();
        let seconds = task.seconds;
        let offer = blocking(move || problems.publish_for_contest(&member, &original, seconds)).await?;
        let key = ProblemKey::of(seat.course().id, &offer.problem.name);
        let listing = problems::sql::find(&self.database, &key).await?.ok_or_else(|| Refusal::not_found("problem"))?;
        let problem = objects::Problem {
            id: id_for(&listing.name, |id| earlier.iter().any(|it| it.problem.id == id)),
            label: task.label.clone(),
            ordinal: earlier.len() as i64,
            rgb: task.rgb.clone(),
            color: task.color.clone(),
            ..Default::default()
        };
        Ok(Placed { problem: scribe::described(&problem, &listing, contest.scoring()), offer })
    }

    /// Its settings and its problems. Returns what the organiser should know.
    pub(super) async fn follow_settings(
        &self,
        seat: &Seat,
        package: &Package,
        problems: Vec<Problem>,
    ) -> Reply<Vec<String>> {
        let member = seat.require(Action::RunContest)?;
        let earlier = self.reading(seat).await?;
        let reading = earlier.of(package, &problems);
        let has_changed = (&reading.settings, &reading.list, &reading.packages)
            != (&earlier.settings, &earlier.list, &earlier.packages);
        if seat.about(|record| record.state.started.is_some()) {
            let caution = "the contest has started, so the folder's changed settings or problems are not taken; change \
                them on the jury's page, or give a new contest another `id`";
            return Ok(Vec::from_iter(has_changed.then(|| caution.into())));
        }
        let mut placed = Vec::new();
        let mut cautions = Vec::new();
        for (task, problem) in package.tasks.iter().zip(problems) {
            let one =
                self.place(seat, &package.contest, task, problem, &placed).await.map_err(|it| of_problem(task, it))?;
            let name = &one.offer.problem.name;
            cautions.extend(one.offer.statement.faults.iter().map(|why| format!("{name}'s statement: {why}")));
            placed.push(one);
        }
        let languages = placed.iter().flat_map(|it| self.problems.languages_of(&it.offer));
        let languages = BTreeSet::from_iter(languages.map(|language| &language.id));
        let compose = |record: &Record, now| {
            if !has_changed || record.state_at(now).started.is_some() {
                return Ok(Writing::default());
            }
            let mut contest = merged(&package.contest, earlier.settings.as_ref(), &record.contest);
            contest.start_time.take_if(|start| *start <= now);
            let end = contest.end_time();
            contest.scoreboard_thaw_time.take_if(|thaw| end.is_none_or(|end| *thaw < end));
            let mut events = vec![Event::Contest(contest.clone())];
            events.extend(scribe::judgement_types(contest.scoring()));
            events.extend(languages.iter().map(|id| scribe::language(&self.machine.judge, id)));
            if reading.list != earlier.list {
                events.extend(listing_events(record, &placed));
            }
            events.push(Event::State(State::default()));
            Ok(Writing {
                entries: events.into_iter().map(Into::into).collect(),
                logged: Some(NewEvent::by(member, events::Kind::Contest, "The settings are read from the folder")),
                ..reading.as_writing()
            })
        };
        seat.live.write(compose).await?;
        Ok(cautions)
    }

    /// Its rows that are new or changed. Before the start, a team whose row is gone leaves.
    pub(super) async fn follow_teams(&self, seat: &Seat, package: &Package) -> Reply<Vec<String>> {
        let earlier = self.reading(seat).await?;
        let is_new = |team: &&Entrant| !earlier.teams.contains_key(&digest_of(team));
        let changed = Vec::from_iter(package.teams.iter().filter(is_new).cloned());
        if seat.about(|record| record.state.ended.is_some()) {
            let caution = "the contest has ended, so the changes to the list of teams are not taken";
            return Ok(Vec::from_iter((!changed.is_empty()).then(|| caution.into())));
        }
        let (ids, mut cautions) = self.enrol(seat, &changed, &package.jury).await?;
        let kept =
            package.teams.iter().map(digest_of).filter_map(|row| Some((row.clone(), earlier.teams.get(&row)?.clone())));
        let teams = BTreeMap::from_iter(kept.chain(changed.iter().map(digest_of).zip(ids)));
        let listed = BTreeSet::from_iter(teams.values());
        // A command that has lost its list must not empty the contest.
        if teams.is_empty() {
            return Ok(cautions);
        }
        for id in earlier.teams.values().filter(|id| !listed.contains(id)) {
            let Some(name) = seat.about(|record| Some(record.teams.get(id)?.name.clone())) else { continue };
            cautions.push(match self.remove_team(seat, id).await {
                Ok(()) => format!("{name} is no longer in the list, and has left the contest"),
                Err(refusal) if refusal.is_ours() => return Err(refusal),
                Err(_) => format!("{name} is no longer in the list, and stays; the Teams page can disqualify it"),
            });
        }
        let reading = Reading { teams, ..earlier };
        seat.live.write(|_, _| Ok(reading.as_writing())).await.map(|_| cautions)
    }

    /// A wait counts once, so that the same command after a crash does not put the start off again. Returns a caution.
    pub async fn start_as_asked(&self, seat: &Seat, starts_in: Option<Span>) -> Reply<Option<String>> {
        let earlier = self.reading(seat).await?;
        let has_started = seat.about(|record| record.state.started.is_some());
        if let Some(wait) = starts_in.filter(|_| !has_started && starts_in != earlier.starts_in) {
            let later = Change::Start { time: Some(seat.now() + wait), pause: None };
            self.change(seat, if wait == Span(0) { Change::StartNow } else { later }).await?;
            let reading = Reading { starts_in, ..earlier.clone() };
            seat.live.write(|_, _| Ok(reading.as_writing())).await?;
        }
        let has_passed = earlier.settings.and_then(|it| it.start_time).is_some_and(|start| start <= seat.now());
        let waits = has_passed && seat.about(|record| record.contest.start_time.is_none());
        Ok(waits.then(|| "the contest's date has passed, so it waits for the jury to start it".into()))
    }
}
