//! Judging a problem's submissions again, at once or as a preview, and the record of what each rejudging changed.

pub mod model;
pub mod previews;
pub mod sql;

use crate::{
    database::Database,
    events::{Kind, NewEvent},
    forms::FormKey,
    grades::{self, reckoning::Sight},
    ids::RejudgingId,
    jobs::{Job, JudgeSubmission, NewJob, PreviewSubmission, UNHURRIED},
    machine::Machine,
    policy::{Action, Member},
    problems::{Problems, model::Listing},
    refusal::{Reason, Refusal, Reply},
};
use model::{Entry, Report, Student};
use sql::Requeued;
use std::{collections::HashMap, sync::Arc};

pub struct Rejudgings {
    machine: Arc<Machine>,
    database: Database,
    problems: Arc<Problems>,
}

fn event_of(member: &Member, listing: &Listing) -> NewEvent {
    let text = format!("{} is rejudged by its version {}", listing.name, listing.version);
    NewEvent { assignment: listing.assignment.clone(), ..NewEvent::by(member, Kind::Rejudging, text) }
}

impl Rejudgings {
    pub fn new(machine: Arc<Machine>, database: Database, problems: Arc<Problems>) -> Self {
        Self { machine, database, problems }
    }

    /// Queues all of a problem's submissions behind new ones, and returns their number. A problem of the server's
    /// folder is read from there again. A preview changes no verdict until it is applied.
    pub async fn start(&self, member: &Member, problem: &str, is_preview: bool, form: FormKey) -> Reply<usize> {
        self.problems.get(member, Action::ManageProblems, problem).await?;
        if sql::is_started(&self.database, form).await? {
            return Ok(0);
        }
        let (listing, offer) = self.problems.refreshed(member, problem).await?;
        let job_for = |rejudging, again: &Requeued| NewJob {
            job: match is_preview {
                true => Job::Preview(PreviewSubmission { rejudging, submission: again.id }),
                false => Job::Judge(JudgeSubmission { submission: again.id, round: again.round }),
            },
            priority: UNHURRIED,
            student: again.role.share_of(again.account),
            needs: offer.needs(&self.machine.judge, &again.language),
        };
        Ok(match is_preview {
            true => previews::start(&self.database, &listing, form, job_for).await?,
            false => sql::start(&self.database, &listing.key, form, job_for, &event_of(member, &listing)).await?,
        })
    }

    /// Gives each submission the verdict that the preview has shown. A second time changes nothing.
    pub async fn apply(&self, member: &Member, problem: &str, id: RejudgingId) -> Reply<()> {
        let listing = self.problems.get(member, Action::ManageProblems, problem).await?;
        let all = sql::list(&self.database, &listing.key).await?;
        let rejudging = all.iter().find(|it| it.id == id).ok_or_else(|| Refusal::not_found("rejudging"))?;
        let why = match rejudging.previewed_version {
            None => return Ok(()),
            Some(version) if version != listing.version => "The problem has changed since this preview. Start another.",
            Some(_) if previews::apply(&self.database, &listing, id, &event_of(member, &listing)).await? => {
                return Ok(());
            }
            Some(_) => "Some submissions are still being judged. Wait for the whole preview.",
        };
        Err(Refusal::new(Reason::Conflict, why))
    }

    /// Ends the problem's preview, if it has one.
    pub async fn discard(&self, member: &Member, problem: &str) -> Reply<()> {
        let listing = self.problems.get(member, Action::ManageProblems, problem).await?;
        Ok(previews::discard(&self.database, &listing.key).await?)
    }

    /// Adds the points for the problems of its assignment: as they are, and as they would be with the previewed scores.
    async fn add_grades(&self, member: &Member, listing: &Listing, entries: &[Entry], to: &mut [Student]) -> Reply<()> {
        let mut book = grades::book(&self.database, &member.course, None).await?;
        let Some(place) = book.assignments.iter().position(|it| Some(it.id) == listing.activity) else { return Ok(()) };
        to.iter_mut().for_each(|it| it.grade_before = book.grades(it.account, Sight::Staff)[place].automatic);
        let previewed: HashMap<_, _> =
            entries.iter().filter(|it| !it.is_pending).map(|it| (it.submission, it)).collect();
        for attempt in book.records.values_mut().filter_map(|it| it.tries.get_mut(&listing.key)).flatten() {
            if let Some(entry) = previewed.get(&attempt.id) {
                attempt.score = entry.score_after;
                attempt.out_of = entry.out_of;
                attempt.verdict = entry.verdict_after;
            }
        }
        to.iter_mut().for_each(|it| it.grade_after = book.grades(it.account, Sight::Staff)[place].automatic);
        Ok(())
    }

    /// Of one rejudging, by default the last.
    pub async fn report(&self, member: &Member, problem: &str, wanted: Option<RejudgingId>) -> Reply<Report> {
        let listing = self.problems.get(member, Action::ManageProblems, problem).await?;
        let all = sql::list(&self.database, &listing.key).await?;
        let shown = all.iter().find(|it| wanted.is_none_or(|wanted| wanted == it.id));
        let is_preview = shown.is_some_and(|it| it.previewed_version.is_some());
        let id = shown.map(|it| it.id);
        let entries = match id {
            Some(id) if is_preview => previews::entries(&self.database, id).await?,
            Some(id) => sql::entries(&self.database, id).await?,
            None if wanted.is_some() => return Err(Refusal::not_found("rejudging")),
            None => Vec::new(),
        };
        let mut students: Vec<_> = entries.chunk_by(|one, next| one.account == next.account).map(Student::of).collect();
        if is_preview {
            self.add_grades(member, &listing, &entries, &mut students).await?;
        }
        Ok(Report { id, is_preview, pending: entries.iter().filter(|it| it.is_pending).count(), students, all })
    }
}
