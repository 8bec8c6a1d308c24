//! Test generation in the three steps of the genetic-algorithm paper: prepare, generate, results.

pub mod apart;
pub mod model;
pub mod sql;
pub mod tasks;

use crate::{
    database::Database,
    forms::FormKey,
    ids::{AccountId, GenerationId},
    jobs::GenerateTests,
    limits::Limit,
    machine::Machine,
    members,
    paging::{Page, Paging},
    policy::{Actor, SiteAction},
    refusal::{Reason, Refusal, Reply},
    uploads::check_path,
};
use apart::Errand;
use assize_search::export::id_part;
use model::{Choice, Document, Entry, Generation, Numbers, Order};
use serde::de::DeserializeOwned;
use sql::Stored;
use std::sync::Arc;
use tasks::{Listed, Task};
use tokio::sync::Semaphore;

const MAX_FUNCTIONS: usize = 20;
/// A run that has waited this long for a worker gives way to its starter's next.
const PATIENCE_SECONDS: i64 = 600;
/// Stored as a run is queued, and replaced as it ends, so that the last results never pass as its own.
const NOT_RUN: &str = "No worker took this run. Generate the tests again.";
const STEPS_A_MINUTE: u32 = 20;
/// Of the tasks that a request waits for, so that judging keeps most of the machine.
const TASKS_AT_ONCE: usize = 2;

pub struct Generations {
    machine: Arc<Machine>,
    database: Database,
    rate: Limit<AccountId>,
    turns: Semaphore,
}

fn check_numbers(Numbers { requirement, design, program }: &Numbers) -> Reply<()> {
    for (number, what) in [(requirement, "requirement"), (design, "design"), (program, "program")] {
        id_part(number).map_err(|why| Refusal::invalid(format!("For the {what} number, {why}.")))?;
    }
    Ok(())
}

fn check_choices(choices: &[Choice]) -> Reply<()> {
    if !(1..=MAX_FUNCTIONS).contains(&choices.len()) {
        return Err(Refusal::invalid(format!("Choose from 1 to {MAX_FUNCTIONS} functions.")));
    }
    let is_sound = |choice: &Choice| {
        let are_chances = [choice.mutation, choice.crossover].iter().flatten().all(|rate| (0.0..=1.0).contains(rate));
        are_chances && choice.population.is_none_or(|size| (4..=1000).contains(&size))
    };
    if !choices.iter().all(is_sound) {
        return Err(Refusal::invalid("A population must be from 4 to 1000, and a rate from 0 to 1."));
    }
    Ok(())
}

impl Generations {
    pub fn new(machine: Arc<Machine>, database: Database) -> Self {
        let rate = Limit::per_minute(STEPS_A_MINUTE, "steps of test generation", &database.clock);
        Self { machine, database, rate, turns: Semaphore::new(TASKS_AT_ONCE) }
    }

    async fn wait_for<T: DeserializeOwned>(&self, errand: &Errand) -> Reply<T> {
        let _turn = self.turns.acquire().await?;
        apart::run(&self.machine.judge, errand, |_| {}).await?.map_err(Refusal::invalid)
    }

    async fn find(&self, actor: Actor, id: GenerationId) -> Reply<Stored> {
        let missing = || Refusal::not_found("source for test generation");
        let stored = sql::find(&self.database, id).await?.ok_or_else(missing)?;
        let is_own = stored.account == actor.id;
        if is_own || members::sql::is_taught_by(&self.database, stored.account, actor).await? {
            return Ok(stored);
        }
        Err(missing())
    }

    /// Instruments a source, and lists its functions.
    pub async fn prepare(
        &self,
        actor: Actor,
        numbers: Numbers,
        file_name: String,
        source: Vec<u8>,
        form: FormKey,
    ) -> Reply<GenerationId> {
        actor.require(SiteAction::GenerateTests)?;
        check_numbers(&numbers)?;
        check_path(&file_name)?;
        self.rate.count(&actor.id)?;
        let form = form.with(&(&numbers, &file_name, &source));
        let errand = Errand { file_name, source, task: Task::List };
        let Listed { functions, instrumented } = self.wait_for(&errand).await?;
        let document = Document { numbers, functions, instrumented, ..Document::default() };
        Ok(sql::add(&self.database, actor.id, &errand.file_name, &errand.source, &document, &form).await?)
    }

    /// The actor's own.
    pub async fn list(&self, actor: Actor, paging: Paging) -> Reply<Page<Entry>> {
        let entries = sql::list(&self.database, actor.id, paging.before(), paging.to_fetch()).await?;
        Ok(paging.by_id(entries, |entry| entry.id.0))
    }

    pub async fn show(&self, actor: Actor, id: GenerationId) -> Reply<Generation> {
        let Stored { file_name, document, step, .. } = self.find(actor, id).await?;
        let running = step.as_deref().map(serde_json::from_str).transpose()?;
        let mut document: Document = serde_json::from_str(&document)?;
        document.error.take_if(|_| step.is_some());
        Ok(Generation { id, file_name, running, document })
    }

    /// Queues a run, once its choices are known to suit the source.
    pub async fn start(&self, actor: Actor, id: GenerationId, order: Order) -> Reply<()> {
        actor.require(SiteAction::GenerateTests)?;
        let Stored { file_name, source, run, document, .. } = self.find(actor, id).await?;
        check_choices(&order.choices)?;
        self.rate.count(&actor.id)?;
        let needs = Vec::from_iter(self.machine.judge.language_of(&file_name).map(|language| language.id.clone()));
        self.wait_for::<()>(&Errand { file_name, source, task: Task::Check(order.choices.clone()) }).await?;
        let document = Document {
            choices: order.choices,
            unticked: order.unticked,
            seed: Some(order.seed.unwrap_or_else(|| uuid::Uuid::new_v4().as_fields().0)),
            error: Some(NOT_RUN.into()),
            ..serde_json::from_str(&document)?
        };
        let run = GenerateTests { generation: id, run: run + 1 };
        sql::withdraw_waiting(&self.database, id, actor.id, self.database.clock.now() - PATIENCE_SECONDS).await?;
        if !sql::start_run(&self.database, run, actor.id, &document, needs).await? {
            return Err(Refusal::new(Reason::Conflict, "Tests are being generated for you already. Wait for those."));
        }
        Ok(())
    }
}
