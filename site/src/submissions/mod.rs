//! Handing in a program, and what each actor may see of its verdict.

pub mod model;
pub mod rounds;
pub mod sql;

use crate::{
    database::Database,
    forms::FormKey,
    ids::{AccountId, SubmissionId},
    jobs::{Job, JudgeSubmission, NewJob},
    limits::Limit,
    machine::Machine,
    paging::{Page, Paging},
    policy::{Action, Actor},
    problems::Problems,
    refusal::{Refusal, Reply, blocking},
    uploads::check_path,
};
use assize_classroom::{Disclosed, Mark, Scale, Secrets, choose_start};
use assize_judge::{Error, Judge, Judgement, Language, Source, text};
use model::{Redactions, Selection, Status, Submission, SubmissionDetails};
use serde_json::Value;
use sql::{Documents, NewSubmission};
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
pub fn share_of(author: Actor) -> Option<AccountId> {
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

/// The judge's own refusals tell an operator what to install, and a student can only choose among what is `taken`.
fn require_language(judge: &Judge, source: &Source, taken: &[&Language]) -> Reply<()> {
    let fault = match source.detect_language(judge, true) {
        Ok(language) if taken.iter().any(|it| it.id == language.id) => return Ok(()),
        Ok(language) => format!("{} cannot be used here.", language.name),
        Err(Error::Unavailable(_)) => format!("{} is in no known language.", source.name),
        Err(other) => return Err(other.into()),
    };
    let names: Vec<String> = taken.iter().map(|it| format!("{} (.{})", it.name, it.extensions[0])).collect();
    Err(Refusal::invalid(match names.is_empty() {
        true => format!("{fault} No language of this problem is installed. Tell your teacher."),
        false => format!("{fault} This problem takes {}.", names.join(", ")),
    }))
}

/// A stored verdict file as the actor may see it: as JSON, and for a page.
fn disclose(actor: Actor, stored: &str, documents: &Documents) -> Reply<(Value, (Mark, Disclosed))> {
    let mut judgement: Judgement = serde_json::from_str(stored)?;
    // The first release stored 0 for every pass-fail program that fails.
    judgement.give_partial_score();
    let mark = Scale { points: judgement.max_score }.mark(&judgement);
    if actor.may(Action::SeeSecrets) {
        return Ok((serde_json::to_value(&judgement)?, (mark, Disclosed::to_teacher(judgement))));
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
    pub async fn hand_in(&self, actor: Actor, problem: &str, mut source: Source, form: FormKey) -> Reply<SubmissionId> {
        let offer = self.problems.get(actor, Action::Submit, problem)?;
        source.files.keys().try_for_each(|path| check_path(path))?;
        source.drop_litter();
        check_layout(&source)?;
        if !actor.may(Action::IgnoreFairShare) {
            self.rate.count(&actor.id)?;
        }
        let judge = self.machine.judge.clone();
        let problems = self.problems.clone();
        let admit = move || {
            choose_start(&judge, &mut source, &offer.problem.name)?;
            require_language(&judge, &source, &problems.languages_of(&offer))?;
            let language = offer.problem.admit(&judge, &source)?.id.clone();
            let needs = offer.needs(&judge, &language);
            Ok((source, language, needs))
        };
        let (source, language, needs) = blocking(admit).await?;
        let form = form.with(&(problem, source.digest()));
        let new = NewSubmission { account: actor.id, problem, source: &source, language: &language, form };
        // One who has submissions waiting goes behind those who have fewer, so that nobody can hold up a class.
        let job_for = |submission, waiting| {
            let job = Job::Judge(JudgeSubmission { submission, round: 0 });
            NewJob { job, priority: waiting, student: share_of(actor), needs }
        };
        let id = sql::add(&self.database, new, job_for).await?;
        tracing::info!(submission = id.0, "a submission is stored");
        Ok(id)
    }

    /// The language that the actor named for their last submission.
    pub async fn chosen_language(&self, actor: Actor) -> Reply<Option<String>> {
        Ok(sql::chosen_language(&self.database, actor.id).await?)
    }

    pub async fn list(&self, actor: Actor, mut selection: Selection, paging: Paging) -> Reply<Page<Submission>> {
        if !actor.may(Action::SeeEveryonesWork) {
            selection.account = Some(actor.id);
        }
        // PostgreSQL's text cannot hold a zero byte, and a form sends an empty field for no choice.
        let plain = |text: Option<String>| text.map(|it| it.trim().replace('\0', "")).filter(|it| !it.is_empty());
        selection.problem = plain(selection.problem);
        selection.login = plain(selection.login).map(|login| login.to_lowercase());
        selection.verdict = plain(selection.verdict).map(|code| code.to_uppercase());
        let mut submissions = sql::list(&self.database, &selection, paging.before(), paging.to_fetch()).await?;
        submissions.iter_mut().for_each(|it| it.max_score = self.problems.max_score(&it.problem));
        Ok(paging.by_id(submissions, |submission| submission.id.0))
    }

    pub async fn show(&self, actor: Actor, id: SubmissionId) -> Reply<SubmissionDetails> {
        let submission = sql::find(&self.database, id).await?.filter(|it| actor.may(Action::SeeWorkOf(it.account)));
        let mut submission = submission.ok_or_else(|| Refusal::not_found("submission"))?;
        submission.max_score = self.problems.max_score(&submission.problem);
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
