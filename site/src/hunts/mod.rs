//! Searching for an input that breaks a submission, and who may. A hunt moves no verdict.

pub mod model;
pub mod sql;

use crate::{
    database::Database,
    ids::{AccountId, SubmissionId},
    jobs::{HuntSubmission, Job, NewJob},
    limits::Limit,
    machine::Machine,
    policy::{Action, Actor},
    problems::{Problems, model::Shown},
    refusal::{Reason, Refusal, Reply},
    submissions::{self, model::Submission},
};
use assize_judge::Verdict;
use model::{Hunt, Outcome};
use std::sync::Arc;

const OF_A_STUDENT_A_MINUTE: u32 = 3;
const MOST_WAITING_UNASKED: i64 = 2;
/// The true cause may quote a secret test or the reference.
const NO_SEARCH: &str = "No inputs can be made for this problem. Your teacher can see why on this page.";

pub struct Hunts {
    machine: Arc<Machine>,
    database: Database,
    problems: Arc<Problems>,
    rate: Limit<AccountId>,
}

/// Queues the hunt of a submission that has just had its first verdict, if its author may see a find.
pub async fn start_unasked(database: &Database, id: SubmissionId, needs: &[String]) -> sqlx::Result<()> {
    let Some(submission) = submissions::sql::find(database, id).await? else { return Ok(()) };
    let shown = submissions::sql::documents(database, &submission).await?.shown;
    let waiting = sql::waiting(database, submission.account).await?;
    if shown == Shown::Samples || waiting >= MOST_WAITING_UNASKED {
        return Ok(());
    }
    let hunt = HuntSubmission { submission: id, round: 0 };
    sql::add(database, hunt, NewJob { job: Job::Hunt(hunt), priority: waiting, student: None, needs: needs.into() })
        .await
}

impl Hunts {
    pub fn new(machine: Arc<Machine>, database: Database, problems: Arc<Problems>) -> Self {
        let rate = Limit::per_minute(OF_A_STUDENT_A_MINUTE, "searches", &database.clock);
        Self { machine, database, problems, rate }
    }

    /// The submission, if the actor may have it hunted.
    async fn subject(&self, actor: Actor, id: SubmissionId) -> Reply<Submission> {
        let submission = submissions::sql::find(&self.database, id).await?;
        let submission = submission.filter(|it| actor.may(Action::SeeWorkOf(it.account)));
        let submission = submission.ok_or_else(|| Refusal::not_found("submission"))?;
        let shown = submissions::sql::documents(&self.database, &submission).await?.shown;
        if matches!(shown, Shown::Samples) && !actor.may(Action::SeeSecrets) {
            return Err(Refusal::new(Reason::Forbidden, "This problem shows no inputs but its samples."));
        }
        if !self.problems.get(actor, Action::ReadProblems, &submission.problem)?.problem.may_be_hunted() {
            return Err(Refusal::invalid("This problem has no reference that could answer new inputs."));
        }
        if matches!(submission.verdict, None | Some(Verdict::CE | Verdict::JE)) {
            return Err(Refusal::invalid("Only a program that has compiled and been judged can be searched."));
        }
        Ok(submission)
    }

    /// Queues the hunt, unless the submission has had one since it was last judged.
    pub async fn start(&self, actor: Actor, id: SubmissionId) -> Reply<()> {
        let Submission { round, account, problem, language, .. } = self.subject(actor, id).await?;
        let hunt = HuntSubmission { submission: id, round };
        if sql::find(&self.database, hunt).await?.is_some() {
            return Ok(());
        }
        if !actor.may(Action::IgnoreFairShare) {
            self.rate.count(&actor.id)?;
        }
        let needs = self.problems.get(actor, Action::ReadProblems, &problem)?.needs(&self.machine.judge, &language);
        // One who has hunts waiting goes behind those who have fewer.
        let priority = sql::waiting(&self.database, account).await?;
        Ok(sql::add(&self.database, hunt, NewJob { job: Job::Hunt(hunt), priority, student: None, needs }).await?)
    }

    /// `None` if it may be started, and has not been.
    pub async fn show(&self, actor: Actor, id: SubmissionId) -> Reply<Option<Hunt>> {
        let round = self.subject(actor, id).await?.round;
        let Some(stored) = sql::find(&self.database, HuntSubmission { submission: id, round }).await? else {
            return Ok(None);
        };
        let mut outcome: Outcome = stored.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default();
        if !actor.may(Action::SeeSecrets) {
            outcome.refusal = outcome.refusal.map(|_| NO_SEARCH.into());
        }
        Ok(Some(Hunt { is_done: stored.is_some(), outcome }))
    }
}
