//! Searching for an input that breaks a submission, and who may. A hunt moves no verdict.

pub mod model;
pub mod sql;

use crate::{
    database::Database,
    ids::{AccountId, SubmissionId},
    jobs::{HuntSubmission, Job, NewJob},
    limits::Limit,
    machine::Machine,
    policy::{Action, Member},
    problems::{
        Problems,
        model::{Offer, Shown},
    },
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

/// One who has hunts waiting goes behind those who have fewer.
async fn queue(database: &Database, submission: &Submission, waiting: i64, needs: Vec<String>) -> sqlx::Result<()> {
    let hunt = HuntSubmission { submission: submission.id, round: submission.round };
    sql::add(database, hunt, NewJob { job: Job::Hunt(hunt), priority: waiting, student: None, needs }).await
}

/// Queues the hunt of a submission that has just had its first verdict, if its author may see a find.
pub async fn start_unasked(database: &Database, submission: &Submission, needs: &[String]) -> sqlx::Result<()> {
    let shown = submissions::sql::documents(database, submission).await?.shown;
    let waiting = sql::waiting(database, submission.account).await?;
    let is_hidden = submission.hidden_until > Some(database.clock.now());
    if shown == Shown::Samples || is_hidden || waiting >= MOST_WAITING_UNASKED {
        return Ok(());
    }
    queue(database, submission, waiting, needs.into()).await
}

impl Hunts {
    pub fn new(machine: Arc<Machine>, database: Database, problems: Arc<Problems>) -> Self {
        let rate = Limit::per_minute(OF_A_STUDENT_A_MINUTE, "searches", &database.clock);
        Self { machine, database, problems, rate }
    }

    /// Its problem, if the member may have the submission hunted.
    async fn allow(&self, member: &Member, submission: &Submission) -> Reply<Arc<Offer>> {
        let (listing, offer) = self.problems.get_offer(member, Action::ReadProblems, &submission.problem).await?;
        if submission.hidden_until.is_some() {
            return Err(Refusal::new(Reason::Forbidden, "This problem's results are not out yet."));
        }
        if listing.shown == Shown::Samples && !member.may(Action::SeeSecrets) {
            return Err(Refusal::new(Reason::Forbidden, "This problem shows no inputs but its samples."));
        }
        if !offer.problem.may_be_hunted() {
            return Err(Refusal::invalid("This problem has no reference that could answer new inputs."));
        }
        if matches!(submission.verdict, None | Some(Verdict::CE | Verdict::JE)) {
            return Err(Refusal::invalid("Only a program that has compiled and been judged can be searched."));
        }
        Ok(offer)
    }

    /// Queues the hunt, unless the submission has had one since it was last judged.
    pub async fn start(&self, member: &Member, id: SubmissionId) -> Reply<()> {
        let submission = submissions::find(&self.database, member, id).await?;
        let offer = self.allow(member, &submission).await?;
        if sql::find(&self.database, HuntSubmission { submission: id, round: submission.round }).await?.is_some() {
            return Ok(());
        }
        if !member.may(Action::IgnoreLimits) {
            self.rate.count(&member.id())?;
        }
        let waiting = sql::waiting(&self.database, submission.account).await?;
        Ok(queue(&self.database, &submission, waiting, offer.needs(&self.machine.judge, &submission.language)).await?)
    }

    /// Of a submission that the member has been given. `None` if it may be started, and has not been.
    pub async fn show(&self, member: &Member, submission: &Submission) -> Reply<Option<Hunt>> {
        self.allow(member, submission).await?;
        let hunt = HuntSubmission { submission: submission.id, round: submission.round };
        let Some(stored) = sql::find(&self.database, hunt).await? else { return Ok(None) };
        let mut outcome: Outcome = stored.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default();
        if !member.may(Action::SeeSecrets) {
            outcome.refusal = outcome.refusal.map(|_| NO_SEARCH.into());
        }
        Ok(Some(Hunt { is_done: stored.is_some(), outcome }))
    }
}
