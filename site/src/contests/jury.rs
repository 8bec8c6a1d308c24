//! What the jury sees of a contest, and its say over the clock, the list of problems and the final results.

use super::{
    Contests, Seat,
    holding::require_greatest_score,
    scribe,
    sql::{self, Writing},
};
use crate::{
    events::{self, NewEvent},
    ids::RejudgingId,
    paging::Paging,
    policy::{Action, Member},
    problems::model::Listing,
    refusal::{Reason, Refusal, Reply},
    submissions::{
        self,
        model::{Selection, Submission},
    },
};
use assize_contest::{
    Change, Event, Kind, Record, Row, Scoreboard, Side, Sight,
    objects::{Contest, Judgement, Problem, State, id_for},
    package::next_label,
};
use std::{collections::HashMap, time::Duration};

/// Of each list of submissions on the jury's page.
const SHOWN: u32 = 10;

pub struct Overview {
    /// The number of submissions that count and wait.
    pub waiting: i64,
    /// These three have only the first few.
    pub queue: Vec<Submission>,
    pub judge_errors: Vec<Submission>,
    pub recent: Vec<Submission>,
    /// Those in the contest come first.
    pub problems: Vec<ProblemReport>,
}

pub struct ProblemReport {
    /// `None` where it is not in the contest.
    pub problem: Option<Problem>,
    pub listing: Listing,
    /// Whether a verdict stands that an earlier version gave.
    pub is_stale: bool,
    /// These two count teams.
    pub solved_by: usize,
    pub tried_by: usize,
}

/// What a rejudging would do to a team.
pub struct Move {
    pub name: String,
    pub before: Row,
    pub after: Row,
}

pub fn is_final() -> Refusal {
    Refusal::new(Reason::Conflict, "The contest's results are final, so this cannot change any more.")
}

pub fn require_open(record: &Record) -> Reply<()> {
    if record.state.finalized.is_some() { Err(is_final()) } else { Ok(()) }
}

fn times_of(contest: &Contest) -> Vec<(String, String)> {
    let parts = [
        ("start", contest.start_time.map(String::from)),
        ("duration", Some(contest.duration.to_string())),
        ("freeze", contest.scoreboard_freeze_duration.map(String::from)),
        ("thaw", contest.scoreboard_thaw_time.map(String::from)),
    ];
    parts.map(|(label, value)| (label.into(), value.unwrap_or_default())).into()
}

fn logged(member: &Member, event: Event, text: String) -> Writing {
    let logged = Some(NewEvent::by(member, events::Kind::Contest, text));
    Writing { entries: vec![event.into()], logged, ..Writing::default() }
}

impl Contests {
    pub async fn overview(&self, seat: &Seat) -> Reply<Overview> {
        let member = seat.require(Action::SeeSecrets)?;
        let mut queue = Vec::new();
        for id in sql::queue(&self.database, member.course.id, SHOWN.into()).await? {
            queue.push(submissions::find(&self.database, member, id).await?);
        }
        let board = seat.read(|chronicle| chronicle.scoreboard(Side::Jury));
        let mut problems = Vec::new();
        for listing in self.problems.all(member).await? {
            let place = board.problems.iter().position(|it| it.package_name.as_ref() == Some(&listing.name));
            let cells = || board.rows.iter().filter_map(|row| Some(&row.cells[place?]));
            problems.push(ProblemReport {
                problem: place.map(|place| board.problems[place].clone()),
                is_stale: listing.version > 1 && self.problems.wants_rejudging(member, &listing).await?,
                solved_by: cells().filter(|cell| cell.is_solved).count(),
                tried_by: cells().filter(|cell| cell.judged + cell.pending > 0).count(),
                listing,
            });
        }
        problems.sort_by_key(|report| report.problem.as_ref().map_or(i64::MAX, |problem| problem.ordinal));
        let some = |selection| self.submissions.list(member, selection, Paging::default().of(SHOWN));
        Ok(Overview {
            waiting: sql::count_waiting(&self.database, member.course.id).await?,
            judge_errors: some(Selection { verdict: Some("JE".into()), ..Selection::default() }).await?.items,
            recent: some(Selection::default()).await?.items,
            queue,
            problems,
        })
    }

    pub async fn change(&self, seat: &Seat, change: Change) -> Reply<()> {
        let member = seat.require(Action::RunContest)?;
        let compose = |record: &Record, now| {
            let contest =
                record.changed(change, now).map_err(|why| Refusal::new(Reason::Forbidden, why.to_string()))?;
            if contest == record.contest {
                return Ok(Writing::default());
            }
            let text = events::differences(&times_of(&record.contest), &times_of(&contest));
            Ok(logged(member, Event::Contest(contest), text))
        };
        seat.live.write(compose).await?;
        // What is done now takes effect with the next millisecond.
        tokio::time::sleep(Duration::from_millis(1)).await;
        seat.live.refresh().await
    }

    /// No verdict and no disqualification changes the results from then on.
    pub async fn finalize(&self, seat: &Seat) -> Reply<()> {
        let member = seat.require(Action::RunContest)?;
        seat.live.advance().await?;
        let waiting = sql::count_waiting(&self.database, member.course.id).await?;
        let has_stale_verdicts =
            self.overview(seat).await?.problems.iter().any(|it| it.is_stale && it.problem.is_some());
        let compose = |record: &Record, now| {
            let is_pending = |row: &Row| row.cells.iter().any(|cell| cell.pending > 0);
            let why = if record.state.finalized.is_some() {
                return Ok(Writing::default());
            } else if record.state.ended.is_none() {
                "The contest has not ended."
            } else if waiting > 0 {
                "Some submissions are still being judged. Wait for them."
            } else if has_stale_verdicts {
                "A problem has changed since some of its verdicts were given. Rejudge it first."
            } else if Scoreboard::of(record, Sight::Whole).rows.iter().any(is_pending) {
                "A judge error could still change a team's result. Mend its problem, and rejudge that."
            } else {
                let state = State { finalized: Some(now), ..record.state };
                return Ok(logged(member, Event::State(state), "The results are final".into()));
            };
            Err(Refusal::new(Reason::Conflict, why))
        };
        seat.live.write(compose).await.map(drop)
    }

    /// Puts a problem that has been uploaded into the contest, or takes one out to which nothing refers.
    pub async fn place_problem(&self, seat: &Seat, name: &str, is_in: bool) -> Reply<()> {
        let member = seat.require(Action::RunContest)?;
        let listing = self.problems.get(member, Action::ManageProblems, name).await?;
        let compose = |record: &Record, _| {
            require_open(record)?;
            let all = || record.problems.values();
            match (all().find(|it| it.package_name.as_deref() == Some(name)), is_in) {
                (Some(_), true) | (None, false) => Ok(Writing::default()),
                (None, true) => {
                    require_greatest_score(record.contest.scoring(), listing.facts.max_score)?;
                    let problem = Problem {
                        id: id_for(name, |id| record.problems.contains_key(id)),
                        label: next_label(|label| all().any(|it| it.label.eq_ignore_ascii_case(label))),
                        ordinal: all().map(|it| it.ordinal + 1).max().unwrap_or(0),
                        ..Problem::default()
                    };
                    let problem = scribe::described(&problem, &listing, record.contest.scoring());
                    Ok(logged(member, Event::Problem(problem), format!("{name} is put into the contest")))
                }
                (Some(Problem { id, .. }), false) => {
                    if record.submissions.values().any(|it| it.problem_id == *id)
                        || record.clarifications.values().any(|it| it.problem_id.as_ref() == Some(id))
                    {
                        let why = "This problem has submissions or clarifications, so it stays. Mend it, and rejudge.";
                        return Err(Refusal::new(Reason::Conflict, why));
                    }
                    Ok(logged(member, Event::Deleted(Kind::Problem, id.clone()), format!("{name} is taken out")))
                }
            }
        };
        seat.live.write(compose).await.map(drop)
    }

    /// The teams whose row a previewed rejudging would change, as they would then be ranked.
    pub async fn moves(&self, seat: &Seat, id: RejudgingId) -> Reply<Vec<Move>> {
        seat.require(Action::ManageProblems)?;
        let previewed = sql::previewed(&self.database, id).await?;
        let mut record = seat.about(Record::clone);
        let before = Scoreboard::of(&record, Sight::Whole);
        let mut results = HashMap::new();
        for sql::Previewed { submission, result } in previewed {
            results.extend(
                scribe::judgement_of(record.contest.scoring(), &result)?.map(|it| (submission.to_string(), it)),
            );
        }
        for judgement in record.judgements.values_mut().filter(|judgement| judgement.is_current()) {
            if let Some(result) = results.remove(&judgement.submission_id) {
                *judgement = Judgement { submission_id: judgement.submission_id.clone(), ..result };
            }
        }
        let mut before: HashMap<String, Row> = before.rows.into_iter().map(|row| (row.team.clone(), row)).collect();
        let moved = |after: Row| {
            let before = before.remove(&after.team)?;
            let has_moved = (before.rank, before.points, before.penalty) != (after.rank, after.points, after.penalty);
            has_moved.then(|| Move { name: record.teams[&after.team].shown_name().into(), before, after })
        };
        Ok(Scoreboard::of(&record, Sight::Whole).rows.into_iter().filter_map(moved).collect())
    }
}
