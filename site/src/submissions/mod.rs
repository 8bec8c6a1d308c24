//! Handing in a program, judging it again, and what each actor may see of its verdict.

pub mod model;
pub mod rounds;
pub mod sql;

use crate::{
    database::Database,
    ids::{AccountId, SubmissionId},
    jobs::{Job, JudgeSubmission, NewJob, UNHURRIED},
    limits::Limit,
    machine::Machine,
    paging::{Page, Paging},
    policy::{Action, Actor},
    problems::Problems,
    refusal::{Refusal, Reply, blocking},
    uploads::check_path,
};
use assize_classroom::{Disclosed, Mark, Scale, Secrets, choose_start};
use assize_judge::{Judgement, Source, text};
use model::{Redactions, Selection, Status, Submission, SubmissionDetails};
use serde_json::Value;
use sql::{Documents, NewSubmission, Requeued};
use std::sync::Arc;

const MAX_FILES: usize = 100;
const OF_A_STUDENT_A_MINUTE: u32 = 30;

pub struct Submissions {
    machine: Arc<Machine>,
    database: Database,
    problems: Arc<Problems>,
    rate: Limit<AccountId>,
}

/// The account whose share of the seats an author's submission counts against.
fn share_of(author: Actor) -> Option<AccountId> {
    (!author.may(Action::IgnoreFairShare)).then_some(author.id)
}

fn check_layout(source: &Source) -> Reply<()> {
    let lies_in = |folder: &str, path: &str| path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'));
    let is_also_folder = |name: &String| source.files.keys().any(|other| lies_in(name, other));
    if source.files.len() > MAX_FILES || source.files.keys().any(is_also_folder) {
        return Err(Refusal::invalid(format!("A program may have {MAX_FILES} files, and no folder of a file's name.")));
    }
    Ok(())
}

/// A stored verdict file as the actor may see it: as JSON, and for a page.
fn disclose(actor: Actor, stored: &str, documents: &Documents) -> Reply<(Value, (Mark, Disclosed))> {
    let judgement: Judgement = serde_json::from_str(stored)?;
    let mark = Scale { points: judgement.max_score }.mark(&judgement);
    if actor.may(Action::SeeSecrets) {
        return Ok((serde_json::from_str(stored)?, (mark, Disclosed::to_teacher(judgement))));
    }
    let secrets = match &documents.redactions {
        Some(redactions) => serde_json::from_str::<Redactions>(redactions)?.into(),
        None => Secrets::of(&judgement, None),
    };
    let disclosed = Disclosed::to_student(judgement, &secrets, documents.shown.into());
    Ok((serde_json::to_value(&disclosed)?, (mark, disclosed)))
}

impl Submissions {
    pub fn new(machine: Arc<Machine>, database: Database, problems: Arc<Problems>) -> Self {
        let rate = Limit::per_minute(OF_A_STUDENT_A_MINUTE, "submissions", &database.clock);
        Self { machine, database, problems, rate }
    }

    /// Returns the submission's id, once it is stored.
    pub async fn hand_in(&self, actor: Actor, problem: &str, mut source: Source) -> Reply<SubmissionId> {
        let offer = self.problems.get(actor, Action::Submit, problem)?;
        source.files.keys().try_for_each(|path| check_path(path))?;
        source.drop_litter();
        check_layout(&source)?;
        if !actor.may(Action::IgnoreFairShare) {
            self.rate.count(&actor.id)?;
        }
        let judge = self.machine.judge.clone();
        let judges_here = self.problems.judges_here();
        let admit = move || {
            choose_start(&judge, &mut source, &offer.problem.name)?;
            let language = offer.problem.admit(&judge, &source)?.id.clone();
            let needs = offer.needs(&judge, &language);
            if judges_here {
                judge.toolchain(&needs[0])?;
            }
            Ok((source, language, needs))
        };
        let (source, language, needs) = blocking(admit).await?;
        let new = NewSubmission { account: actor.id, problem, source: &source, language: &language };
        // One who has submissions waiting goes behind those who have fewer, so that nobody can hold up a class.
        let job_for = |submission, waiting| {
            let job = Job::Judge(JudgeSubmission { submission, round: 0 });
            NewJob { job, priority: waiting, student: share_of(actor), needs }
        };
        let id = sql::add(&self.database, new, job_for).await?;
        tracing::info!(submission = id.0, "a submission is stored");
        Ok(id)
    }

    /// Reads a problem from disk again, and queues all its submissions behind new ones. Returns their number.
    pub async fn rejudge(&self, actor: Actor, problem: &str) -> Reply<usize> {
        let origin = self.problems.get(actor, Action::ManageProblems, problem)?.origin.clone();
        let problems = self.problems.clone();
        let offer = blocking(move || Ok(problems.publish(&origin)?)).await?;
        let job_for = |again: &Requeued| NewJob {
            job: Job::Judge(JudgeSubmission { submission: again.id, round: again.round }),
            priority: UNHURRIED,
            student: share_of(Actor { id: again.account, role: again.role }),
            needs: offer.needs(&self.machine.judge, &again.language),
        };
        Ok(sql::requeue(&self.database, problem, job_for).await?)
    }

    /// How many of a problem's submissions are not judged yet.
    pub async fn pending(&self, actor: Actor, problem: &str) -> Reply<i64> {
        self.problems.get(actor, Action::ManageProblems, problem)?;
        Ok(sql::pending(&self.database, problem).await?)
    }

    pub async fn list(&self, actor: Actor, mut selection: Selection, paging: Paging) -> Reply<Page<Submission>> {
        if !actor.may(Action::SeeEveryonesWork) {
            selection.account = Some(actor.id);
        }
        // PostgreSQL's text cannot hold a zero byte.
        selection.problem = selection.problem.map(|name| name.replace('\0', "")).filter(|name| !name.is_empty());
        let submissions = sql::list(&self.database, &selection, paging.before(), paging.to_fetch()).await?;
        Ok(paging.by_id(submissions, |submission| submission.id.0))
    }

    pub async fn show(&self, actor: Actor, id: SubmissionId) -> Reply<SubmissionDetails> {
        let submission = sql::find(&self.database, id).await?.filter(|it| actor.may(Action::SeeWorkOf(it.account)));
        let submission = submission.ok_or_else(|| Refusal::not_found("submission"))?;
        // The status decides what is shown, since the verdict may come between the two queries.
        let documents = sql::documents(&self.database, &submission).await?;
        let progress = documents.progress.as_deref().filter(|_| submission.status == Status::Running);
        let stored = documents.judgement.as_deref().filter(|_| submission.status == Status::Done);
        let (judgement, result) = stored.map(|stored| disclose(actor, stored, &documents)).transpose()?.unzip();
        let files = sql::files(&self.database, id).await?;
        Ok(SubmissionDetails {
            submission,
            progress: progress.map(serde_json::from_str).transpose()?,
            is_secret: result.as_ref().is_some_and(|(_, disclosed)| disclosed.is_secret),
            judgement,
            result,
            files: files.into_iter().map(|(path, content)| (path, text::decode(&content).into_owned())).collect(),
        })
    }
}
