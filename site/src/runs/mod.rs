//! Running a program on inputs of its author's own. It is no submission, and nothing of it is kept.

pub mod sql;

use crate::{
    database::Database,
    ids::{AccountId, ProblemKey, RunId},
    limits::Limit,
    machine::Machine,
    policy::{Action, Member},
    problems::{
        Problems,
        model::{Listing, Offer},
    },
    refusal::{Reason, Refusal, Reply},
    submissions,
};
use assize_judge::{Source, text};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, sync::Arc, time::Duration};
use utoipa::ToSchema;

const OF_A_STUDENT_A_MINUTE: u32 = 20;
const PATIENCE: Duration = Duration::from_secs(90);
const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);
/// Of what a student's program prints.
const SHOWN_BYTES: usize = 64 << 10;

/// What a worker is asked to do.
#[derive(Serialize, Deserialize)]
pub struct Errand {
    /// Whose limits, flags and files it gets. A reference that is being written has none yet.
    pub problem: Option<ProblemKey>,
    pub file_name: String,
    pub files: BTreeMap<String, String>,
    pub language: Option<String>,
    pub inputs: Vec<String>,
}

/// One for each input.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct Ran {
    pub stdout: String,
    /// Its end.
    pub stderr: Option<String>,
    /// Why it did not compile, or how it crashed or broke a limit.
    pub failure: Option<String>,
}

/// The error says why nothing could be run.
pub type Outcome = Result<Vec<Ran>, String>;

pub struct Runs {
    machine: Arc<Machine>,
    database: Database,
    problems: Arc<Problems>,
    rate: Limit<AccountId>,
}

impl Errand {
    fn new(problem: Option<ProblemKey>, source: Source, inputs: Vec<String>) -> Self {
        let files = source.files.iter().map(|(path, content)| (path.clone(), text::decode(content).into())).collect();
        Self { problem, file_name: source.name, files, language: source.language, inputs }
    }

    pub fn source(&self) -> Source {
        let files = self.files.iter().map(|(path, text)| (path.clone(), text.clone().into_bytes()));
        Source { language: self.language.clone(), ..Source::from_files(&self.file_name, files) }
    }
}

impl Runs {
    pub fn new(machine: Arc<Machine>, database: Database, problems: Arc<Problems>) -> Self {
        let rate = Limit::per_minute(OF_A_STUDENT_A_MINUTE, "runs", &database.clock);
        Self { machine, database, problems, rate }
    }

    async fn outcome_of(&self, id: RunId) -> Reply<Outcome> {
        let mut pause = FIRST_PAUSE;
        loop {
            tokio::time::sleep(pause).await;
            if let Some(stored) = sql::outcome(&self.database, id).await? {
                return Ok(serde_json::from_str(&stored)?);
            }
            pause = LONGEST_PAUSE.min(pause * 5 / 4);
        }
    }

    async fn wait_for(&self, member: &Member, errand: Errand, needs: Vec<String>) -> Reply<Outcome> {
        let id = sql::add(&self.database, &errand, member.role.share_of(member.id()), needs).await?;
        let outcome = tokio::time::timeout(PATIENCE, self.outcome_of(id)).await;
        sql::remove(&self.database, id).await?;
        let busy =
            "No worker had time for this run. Try again later. A submission would wait its turn, and be on time.";
        outcome.map_err(|_| Refusal::new(Reason::Conflict, busy))?
    }

    /// Under a problem's limits. In a function problem, the input is a call.
    pub async fn of_student(&self, member: &Member, problem: &str, source: Source, input: String) -> Reply<Ran> {
        let (listing, offer) = self.problems.get_offer(member, Action::Submit, problem).await?;
        self.try_out(member, (&listing, offer), source, input).await
    }

    /// For a caller who has made sure that the member has this problem.
    pub async fn try_out(
        &self,
        member: &Member,
        (listing, offer): (&Listing, Arc<Offer>),
        source: Source,
        input: String,
    ) -> Reply<Ran> {
        if !offer.problem.has_plain_answers() {
            return Err(Refusal::invalid("A program for this problem cannot run on an input of your own."));
        }
        if !member.may(Action::IgnoreLimits) {
            self.rate.count(&member.id())?;
        }
        let (source, _, needs) = submissions::admit(&self.machine, &self.problems, offer, source).await?;
        let outcome = self.wait_for(member, Errand::new(Some(listing.key.clone()), source, vec![input]), needs).await?;
        // Its cause may quote a test or the reference.
        let hidden = "The judge failed to run it. This is not your fault.";
        let refusal =
            |why| Refusal::new(Reason::Conflict, if member.may(Action::SeeSecrets) { why } else { hidden.into() });
        let ran = outcome.map_err(refusal)?.pop().unwrap_or_default();
        Ok(Ran { stdout: text::head(ran.stdout.as_bytes(), SHOWN_BYTES), ..ran })
    }

    /// Under the usual limits.
    pub async fn of_reference(&self, member: &Member, name: &str, code: &str, inputs: Vec<String>) -> Reply<Vec<Ran>> {
        member.require(Action::ManageProblems)?;
        let unknown = || Refusal::invalid("The reference's file name does not tell its language.");
        let needs = vec![self.machine.judge.language_of(name).ok_or_else(unknown)?.id.clone()];
        let source = Source::from_files(name, [(name.to_owned(), code.into())]);
        self.wait_for(member, Errand::new(None, source, inputs), needs).await?.map_err(Refusal::invalid)
    }
}
