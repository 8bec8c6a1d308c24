//! A team at work: its problems, its submissions, and what it is told of them.

use super::{Contests, Seat, scribe, sql};
use crate::{
    accounts::model::Caller,
    forms::FormKey,
    ids::{ProblemKey, SubmissionId},
    paging::{Page, Paging},
    policy::Action,
    problems::{
        self,
        model::{Listing, Offer},
    },
    refusal::{Reason, Refusal, Reply},
    runs::Ran,
    submissions::{
        self,
        model::{Selection, Status, Submission},
        sql::Terms,
    },
};
use assize_classroom::{Disclosed, Mark};
use assize_contest::{
    Event, Kind, Moment, Span,
    objects::{Problem, Scoring},
};
use assize_judge::{GroupResult, Judgement, Source, Verdict, text};
use std::sync::Arc;

/// A problem that a seat has.
pub struct Task {
    pub problem: Problem,
    pub listing: Listing,
    pub offer: Arc<Offer>,
}

/// All that a team is told of a submission in a list. Nothing in it names a test.
pub struct Attempt {
    pub id: SubmissionId,
    /// `None` once the jury has taken it out.
    pub problem: Option<Problem>,
    pub language: String,
    /// Since the start. Practice has none.
    pub time: Option<Span>,
    pub status: Status,
    pub verdict: Option<Verdict>,
    /// In a contest with scores.
    pub score: Option<f64>,
}

/// The same, on its own page.
pub struct AttemptDetails {
    pub attempt: Attempt,
    /// The compiler's, where it does not compile.
    pub message: Option<String>,
    /// In a contest with scores.
    pub subtasks: Vec<GroupResult>,
    /// Of practice, as a student would get it.
    pub result: Option<(Mark, Disclosed)>,
    pub files: Vec<(String, String)>,
}

impl Seat {
    /// Those that its audience knows, in order.
    pub fn problems(&self) -> Vec<Problem> {
        let all = self.objects(Kind::Problem);
        let problems = all.iter().filter_map(|it| if let Event::Problem(it) = &**it { Some(it.clone()) } else { None });
        let mut problems = Vec::from_iter(problems);
        problems.sort_by_key(|problem| problem.ordinal);
        problems
    }

    /// Whether it is a team that is out.
    pub fn is_disqualified(&self) -> bool {
        self.team()
            .is_some_and(|id| self.about(|record| record.teams.get(id).is_none_or(|team| team.is_disqualified())))
    }

    /// Whether a submission at this time would be on the scoreboard.
    pub fn counts_at(&self, time: Moment) -> bool {
        let (start, end) = self.about(|record| (record.state.started, record.contest.end_time()));
        self.team().is_some() && start.is_some() && Some(time) < end
    }

    fn attempt(&self, problems: &[Problem], submission: &Submission) -> Attempt {
        let Submission { id, verdict, score, max_score, .. } = *submission;
        self.about(|record| {
            let scoring = record.contest.scoring();
            let to_the_second = || record.contest_time(Moment(submission.submitted_at * 1000)).max(Span(0));
            let exact = record.submissions.get(&id.to_string()).map(|it| it.contest_time);
            Attempt {
                id,
                problem: problems.iter().find(|it| it.package_name.as_ref() == Some(&submission.problem)).cloned(),
                language: record
                    .languages
                    .get(&submission.language)
                    .map_or(&submission.language, |it| &it.name)
                    .clone(),
                time: (!submission.is_practice).then(|| exact.unwrap_or_else(to_the_second)),
                status: submission.status,
                verdict: verdict.map(|verdict| scribe::verdict_under(scoring, verdict, score, max_score)),
                score: score.filter(|_| scoring == Scoring::Score),
            }
        })
    }
}

impl Contests {
    /// To one who may not see it yet, it does not exist.
    pub async fn task(&self, seat: &Seat, is_meant: impl Fn(&Problem) -> bool) -> Reply<Task> {
        let problem = seat.problems().into_iter().find(is_meant).ok_or_else(|| Refusal::not_found("problem"))?;
        let key = ProblemKey::of(seat.course().id, problem.package_name.as_deref().unwrap_or_default());
        let listing = problems::sql::find(&self.database, &key).await?.ok_or_else(|| Refusal::not_found("problem"))?;
        Ok(Task { problem, offer: self.problems.offer(seat.course(), &listing).await?, listing })
    }

    fn require_in_good_standing(seat: &Seat) -> Reply<()> {
        match seat.is_disqualified() {
            true => Err(Refusal::new(Reason::Forbidden, "The jury has taken your team out of the contest. Ask them.")),
            false => Ok(()),
        }
    }

    /// `arrived_at` is when its last byte came. After the end it is practice, as the jury's own always is.
    pub async fn submit(
        &self,
        seat: &Seat,
        task: &Task,
        source: Source,
        form: FormKey,
        arrived_at: Moment,
    ) -> Reply<SubmissionId> {
        let member = seat.require(Action::Submit)?;
        Self::require_in_good_standing(seat)?;
        let start = seat.about(|record| record.state.started);
        let in_contest = seat.counts_at(arrived_at).then(|| arrived_at.max(start.unwrap_or(arrived_at)));
        let terms =
            Terms { submitted_at: arrived_at.seconds(), is_practice: in_contest.is_none(), cap: None, in_contest };
        self.submissions.store(member, (&task.listing, task.offer.clone()), source, form, terms).await
    }

    /// As the feed has it.
    pub async fn told(&self, seat: &Seat, id: SubmissionId) -> Reply<Arc<Event>> {
        seat.live.advance().await?;
        seat.object(Kind::Submission, Some(&id.to_string()))
    }

    pub async fn try_out(&self, seat: &Seat, task: &Task, source: Source, input: String) -> Reply<Ran> {
        Self::require_in_good_standing(seat)?;
        self.runs.try_out(seat.require(Action::Submit)?, (&task.listing, task.offer.clone()), source, input).await
    }

    /// The seat's own, the newest first.
    pub async fn attempts(&self, seat: &Seat, task: Option<&Task>, paging: Paging) -> Reply<Page<Attempt>> {
        let member = seat.require(Action::Submit)?;
        let problem = task.map(|task| task.listing.name.clone());
        let own = Selection { account: Some(member.id()), problem, ..Selection::default() };
        let Page { items, next } = self.submissions.list(member, own, paging).await?;
        let problems = seat.problems();
        Ok(Page { items: items.iter().map(|submission| seat.attempt(&problems, submission)).collect(), next })
    }

    pub async fn attempt(&self, seat: &Seat, id: SubmissionId) -> Reply<AttemptDetails> {
        let member = seat.require(Action::Submit)?;
        let submission = submissions::find(&self.database, member, id).await?;
        let attempt = seat.attempt(&seat.problems(), &submission);
        let files = self.files(seat, id).await?.into_iter();
        let files = files.map(|(path, content)| (path, text::decode(&content).into_owned())).collect();
        let mut details = AttemptDetails { attempt, message: None, subtasks: Vec::new(), result: None, files };
        let stored = submissions::sql::documents(&self.database, &submission).await?.judgement;
        let Some(stored) = stored.filter(|_| submission.verdict.is_some()) else { return Ok(details) };
        if submission.is_practice && !seat.about(|record| record.state.is_running()) {
            details.result = self.submissions.show(member, id).await?.result;
        } else if submission.verdict == Some(Verdict::CE) {
            details.message = serde_json::from_str::<Judgement>(&stored)?.failure.and_then(|failure| failure.message);
        } else if details.attempt.score.is_some() {
            details.subtasks = scribe::scores_in(&stored)?.1;
        }
        Ok(details)
    }

    /// For its team and the jury.
    pub async fn files(&self, seat: &Seat, id: SubmissionId) -> Reply<Vec<(String, Vec<u8>)>> {
        submissions::find(&self.database, seat.require(Action::Submit)?, id).await?;
        Ok(submissions::sql::files(&self.database, id).await?)
    }

    /// The contest of one of the caller's own submissions.
    pub async fn slug_of_submission(&self, caller: &Caller, id: SubmissionId) -> Reply<Option<String>> {
        Ok(sql::slug_of_submission(&self.database, id, caller.actor.id).await?)
    }
}
