//! Judging a problem's submissions again, and the record of what each rejudging changed.

pub mod model;
pub mod sql;

use crate::{
    database::Database,
    forms::FormKey,
    ids::RejudgingId,
    jobs::{Job, JudgeSubmission, NewJob, UNHURRIED},
    machine::Machine,
    policy::{Action, Actor},
    problems::Problems,
    refusal::{Refusal, Reply, blocking},
    submissions::share_of,
};
use model::{Report, Student};
use sql::Requeued;
use std::sync::Arc;

pub struct Rejudgings {
    machine: Arc<Machine>,
    database: Database,
    problems: Arc<Problems>,
}

impl Rejudgings {
    pub fn new(machine: Arc<Machine>, database: Database, problems: Arc<Problems>) -> Self {
        Self { machine, database, problems }
    }

    /// Reads a problem from disk again, and queues all its submissions behind new ones. Returns their number.
    pub async fn start(&self, actor: Actor, problem: &str, form: FormKey) -> Reply<usize> {
        let origin = self.problems.get(actor, Action::ManageProblems, problem)?.origin.clone();
        if sql::is_started(&self.database, form).await? {
            return Ok(0);
        }
        let problems = self.problems.clone();
        let offer = blocking(move || Ok(problems.publish(&origin)?)).await?;
        let job_for = |again: &Requeued| NewJob {
            job: Job::Judge(JudgeSubmission { submission: again.id, round: again.round }),
            priority: UNHURRIED,
            student: share_of(Actor { id: again.account, role: again.role }),
            needs: offer.needs(&self.machine.judge, &again.language),
        };
        Ok(sql::start(&self.database, problem, form, job_for).await?)
    }

    /// Of one rejudging, by default the last.
    pub async fn report(&self, actor: Actor, problem: &str, wanted: Option<RejudgingId>) -> Reply<Report> {
        self.problems.get(actor, Action::ManageProblems, problem)?;
        let all = sql::list(&self.database, problem).await?;
        let shown = all.iter().map(|it| it.id).find(|id| wanted.is_none_or(|wanted| wanted == *id));
        let entries = match shown {
            Some(id) => sql::entries(&self.database, id).await?,
            None if wanted.is_some() => return Err(Refusal::not_found("rejudging")),
            None => Vec::new(),
        };
        let students = entries.chunk_by(|one, next| one.account == next.account).map(Student::of).collect();
        Ok(Report { id: shown, pending: entries.iter().filter(|it| it.is_pending).count(), students, all })
    }
}
