//! The problems that the site offers, and a teacher's say over them.

pub mod model;
mod publishing;
pub mod sql;

use crate::{
    database::Database,
    machine::Machine,
    paging::{Page, Paging},
    policy::{Action, Actor},
    refusal::{Reason, Refusal, Reply, blocking},
    standings,
};
use assize_judge::{Kind, Language, text};
use model::{Attachment, Configuration, Offer, ProblemDetails, Summary};
use std::{
    collections::BTreeMap,
    fs,
    sync::{Arc, PoisonError, RwLock, RwLockReadGuard},
};

/// Of the list of problems in the answer to a wrong name.
const MAX_NAMES_BYTES: usize = 500;

const UNAVAILABLE: &str = "Nothing can be submitted to this problem just now. Your teacher can see why on this page.";

type Offers = BTreeMap<String, Arc<Offer>>;

pub struct Problems {
    machine: Arc<Machine>,
    database: Database,
    offers: RwLock<Offers>,
}

impl Problems {
    pub fn new(machine: Arc<Machine>, database: Database) -> Self {
        Self { machine, database, offers: RwLock::default() }
    }

    fn offers(&self) -> RwLockReadGuard<'_, Offers> {
        self.offers.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn find(&self, name: &str) -> Option<Arc<Offer>> {
        self.offers().get(name).cloned()
    }

    /// By name.
    pub fn all(&self) -> Vec<Arc<Offer>> {
        self.offers().values().cloned().collect()
    }

    /// Those that have submissions and are no longer served.
    pub async fn withdrawn(&self) -> sqlx::Result<Vec<String>> {
        let mut names = sql::attempted(&self.database).await?;
        names.retain(|name| self.find(name).is_none());
        Ok(names)
    }

    /// Gives the submissions of a withdrawn problem to one that is served, as after its folder was renamed.
    pub async fn move_submissions(&self, actor: Actor, from: &str, to: &str) -> Reply<()> {
        self.get(actor, Action::ManageProblems, to)?;
        if self.find(from).is_some() {
            return Err(Refusal::new(Reason::Conflict, "That problem is served, so it keeps its submissions."));
        }
        Ok(sql::move_submissions(&self.database, &from.replace('\0', ""), to).await?)
    }

    pub fn max_score(&self, name: &str) -> Option<f64> {
        self.find(name)?.problem.max_score()
    }

    /// A problem, for an actor who may do something with it.
    pub fn get(&self, actor: Actor, action: Action, name: &str) -> Reply<Arc<Offer>> {
        actor.require(action)?;
        self.find(name).ok_or_else(|| {
            let names = Vec::from_iter(self.offers().keys().map(String::as_str)).join(", ");
            let names = text::head(names.as_bytes(), MAX_NAMES_BYTES);
            Refusal::new(Reason::NotFound, format!("There is no such problem. There are: {names}"))
        })
    }

    /// Where other machines judge, this one's toolchains do not matter.
    pub fn judges_here(&self) -> bool {
        !self.database.is_shared()
    }

    async fn summaries(&self, actor: Actor, offers: &[Arc<Offer>]) -> Reply<Vec<Summary>> {
        let standings = standings::of(&self.database, &[actor.id]).await?;
        let summary = |offer: &Arc<Offer>| {
            let problem = &offer.problem;
            let missing = self.judges_here().then(|| problem.missing_toolchain(&self.machine.judge)).flatten();
            Summary {
                name: problem.name.clone(),
                title: problem.title.clone(),
                seconds: problem.limits.seconds,
                memory_mib: problem.limits.memory_mib,
                max_score: problem.max_score(),
                interactive: problem.kind == Kind::Interactive,
                processes: problem.processes,
                unavailable: missing
                    .map(|why| if actor.may(Action::ManageProblems) { why } else { UNAVAILABLE.into() }),
                standing: standings.iter().find(|standing| standing.problem == problem.name).cloned(),
            }
        };
        Ok(offers.iter().map(summary).collect())
    }

    pub async fn list(&self, actor: Actor, paging: Paging) -> Reply<Page<Summary>> {
        actor.require(Action::ReadProblems)?;
        let offers: Vec<_> =
            self.offers().values().skip(paging.offset() as usize).take(paging.to_fetch() as usize).cloned().collect();
        Ok(paging.by_offset(self.summaries(actor, &offers).await?))
    }

    pub async fn show(&self, actor: Actor, name: &str) -> Reply<ProblemDetails> {
        let offer = self.get(actor, Action::ReadProblems, name)?;
        Ok(ProblemDetails {
            summary: self.summaries(actor, std::slice::from_ref(&offer)).await?.remove(0),
            statement_html: offer.statement.html.clone(),
            has_pdf: offer.statement.has_pdf,
            attachments: offer.statement.attachments.clone(),
            faults: if actor.may(Action::ManageProblems) { offer.statement.faults.clone() } else { Vec::new() },
            samples: offer.samples.clone(),
            signatures: offer
                .problem
                .function
                .iter()
                .flat_map(|task| &task.prototypes)
                .map(|it| it.written.clone())
                .collect(),
            file_name: offer.file_name.clone(),
            shown: sql::shown(&self.database, name).await?,
        })
    }

    /// Those in which a submission to it can be judged.
    pub fn languages(&self, actor: Actor, name: &str) -> Reply<Vec<&Language>> {
        Ok(self.languages_of(&*self.get(actor, Action::ReadProblems, name)?))
    }

    pub fn languages_of(&self, offer: &Offer) -> Vec<&Language> {
        let judge = &self.machine.judge;
        let is_installed = |language: &Language| judge.toolchain(&offer.needs(judge, &language.id)[0]).is_ok();
        judge.languages().filter(|it| offer.problem.takes(it) && (!self.judges_here() || is_installed(it))).collect()
    }

    /// Whether the actor should be told that some verdicts are from an earlier version.
    pub async fn wants_rejudging(&self, actor: Actor, name: &str) -> Reply<bool> {
        let offer = self.get(actor, Action::ReadProblems, name)?;
        Ok(actor.may(Action::ManageProblems) && sql::has_other_verdicts(&self.database, name, &offer.package).await?)
    }

    pub async fn attachment(&self, actor: Actor, name: &str, file: &str) -> Reply<Attachment> {
        let offer = self.get(actor, Action::ReadProblems, name)?;
        let file = offer.statement.files.get(file).cloned().ok_or_else(|| Refusal::not_found("file"))?;
        blocking(move || Ok(Attachment { media_type: file.media_type, content: fs::read(file.path)? })).await
    }

    pub async fn configure(&self, actor: Actor, name: &str, wanted: Configuration) -> Reply<()> {
        self.get(actor, Action::ManageProblems, name)?;
        Ok(sql::set_shown(&self.database, name, wanted.shown).await?)
    }
}
