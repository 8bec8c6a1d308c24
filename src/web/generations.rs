//! Test generation in the three steps of the genetic-algorithm paper: prepare, generate, results.

use super::{
    Refusal, Reply, Shared, Site,
    access::Caller,
    blocking,
    paging::{Page, Paging},
    standings::{Download, Format},
    submissions::{Receipt, check_path},
};
use crate::export::coverage;
use assize_judge::{Source, text};
use assize_search::{Bounds, Coverage, Domain, Functions, Listing, Method, Request, Settings, number_cases};
use axum::{
    Json,
    extract::{Path, Query, State},
    http::StatusCode,
    response::Response,
};
use serde::{Deserialize, Serialize};
use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};
use tokio::sync::{Semaphore, oneshot};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

/// For all the functions of one run together.
const SEARCH_TIME: Duration = Duration::from_secs(60);
const MAX_FUNCTIONS: usize = 20;
/// Stored as a run starts, and replaced as it ends.
const CUT_SHORT: &str = "The server stopped before this run had ended. Generate the tests again.";

pub fn routes() -> OpenApiRouter<Arc<Site>> {
    OpenApiRouter::new()
        .routes(routes!(prepare, list))
        .routes(routes!(show))
        .routes(routes!(run))
        .routes(routes!(export))
}

pub struct Running {
    /// With the account that started each.
    steps: Mutex<HashMap<i64, (i64, Step)>>,
    /// One build and one search at a time, so that judging keeps most of the machine.
    building: Arc<Semaphore>,
    searching: Semaphore,
}

impl Default for Running {
    fn default() -> Self {
        Self { steps: Mutex::default(), building: Semaphore::new(1).into(), searching: Semaphore::new(1) }
    }
}

impl Running {
    fn steps(&self) -> MutexGuard<'_, HashMap<i64, (i64, Step)>> {
        self.steps.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Clone, Serialize, ToSchema)]
pub struct Step {
    pub label: String,
    pub done: u64,
    /// 0 where it is not known.
    pub total: u64,
}

/// They start each case's id.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct Numbers {
    pub requirement: String,
    pub design: String,
    pub program: String,
}

#[derive(Deserialize, ToSchema)]
pub struct Preparation {
    #[serde(flatten)]
    pub numbers: Numbers,
    pub file_name: String,
    pub source: String,
}

/// One function to cover, and how.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Choice {
    /// Its place in `functions`, from 0.
    pub function: usize,
    /// `guided`, `ga`, `pso`, `surrogate` or `random`.
    #[serde(default)]
    #[schema(value_type = String)]
    pub method: Method,
    /// Such as `0..100 c=1..9`.
    #[serde(default)]
    pub ranges: String,
    /// Of arrays and strings, such as `0..8 word=3..5`.
    #[serde(default)]
    pub lengths: String,
    pub population: Option<usize>,
    pub mutation: Option<f64>,
    pub crossover: Option<f64>,
}

#[derive(Deserialize, ToSchema)]
pub struct Order {
    pub choices: Vec<Choice>,
    pub seed: Option<u32>,
    /// What the form held for the other functions.
    #[serde(skip)]
    pub unticked: Vec<Choice>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Document {
    #[serde(flatten)]
    pub numbers: Numbers,
    /// As `assize cover --list --json` gives them.
    #[schema(value_type = Vec<Object>)]
    pub functions: Vec<Listing>,
    pub instrumented: String,
    /// Of the last run.
    pub choices: Vec<Choice>,
    pub seed: Option<u32>,
    /// What the form held for the other functions.
    #[serde(default)]
    pub unticked: Vec<Choice>,
    /// Why each function that was chosen and has no results was left out.
    #[serde(default)]
    pub left_out: Vec<String>,
    /// As `assize cover --json` gives them. Beside an `error`, they are an earlier run's.
    #[schema(value_type = Vec<Object>)]
    pub results: Vec<Coverage>,
    pub error: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Generation {
    pub id: i64,
    pub file_name: String,
    /// Null unless it is running.
    pub running: Option<Step>,
    #[serde(flatten)]
    pub document: Document,
}

#[derive(Serialize, ToSchema)]
pub struct Entry {
    pub id: i64,
    pub file_name: String,
}

impl Choice {
    fn request(&self, seed: u32, time: Duration) -> Reply<Request> {
        let mut settings = Settings::default();
        (settings.method, settings.seed, settings.time) = (self.method, seed.into(), Some(time));
        (settings.population, settings.crossover) = (self.population, self.crossover);
        settings.mutation = self.mutation.unwrap_or(settings.mutation);
        let are_chances = [self.mutation, self.crossover].iter().flatten().all(|rate| (0.0..=1.0).contains(rate));
        if !are_chances || self.population.is_some_and(|size| !(4..=1000).contains(&size)) {
            return Err(Refusal::bad("A population must be from 4 to 1000, and a rate from 0 to 1."));
        }
        let read = |text: &str| Bounds::list(text).map_err(|why| Refusal::bad(format!("{why}.")));
        let domain = Domain::new(read(&self.ranges)?, read(&self.lengths)?);
        Ok(Request::new(self.function, settings, domain))
    }
}

impl Site {
    pub(super) async fn prepare(
        self: &Arc<Self>,
        caller: &Caller,
        numbers: Numbers,
        name: String,
        content: Vec<u8>,
    ) -> Reply<i64> {
        for (number, what) in
            [(&numbers.requirement, "requirement"), (&numbers.design, "design"), (&numbers.program, "program")]
        {
            coverage::id_part(number).map_err(|why| Refusal::bad(format!("For the {what} number, {why}.")))?;
        }
        check_path(&name)?;
        self.activity.limits.generations.count(&caller.account.id)?;
        let (site, source) = (self.clone(), Source::from_files(&name, [(name.clone(), content.clone())]));
        let turn = self.activity.generations.building.clone().acquire_owned().await?;
        let document = blocking(move || {
            let (functions, _turn) = (Functions::read(&site.app.judge, &source)?, turn);
            let own = functions
                .instrumented()?
                .files
                .into_iter()
                .find(|(name, _)| !name.to_lowercase().starts_with("assize"));
            let instrumented = own.map(|(_, content)| text::decode(&content).into_owned()).unwrap_or_default();
            Ok(Document {
                numbers,
                functions: functions.list(),
                instrumented,
                choices: Vec::new(),
                seed: None,
                unticked: Vec::new(),
                left_out: Vec::new(),
                results: Vec::new(),
                error: None,
            })
        });
        Ok(self
            .database
            .add_generation(caller.account.id, &name, &content, &serde_json::to_string(&document.await?)?)
            .await?)
    }

    async fn generation(&self, caller: &Caller, id: i64) -> Reply<(Generation, Source)> {
        // A run stores its results before it leaves this list, so they are not missed.
        let running = self.activity.generations.steps().get(&id).map(|(_, step)| step.clone());
        let stored = self.database.generation(id).await?.filter(|(owner, ..)| caller.may_see(*owner));
        let (_, file_name, content, document) =
            stored.ok_or_else(|| Refusal::not_found("source for test generation"))?;
        let source = Source::from_files(&file_name, [(file_name.clone(), content)]);
        let mut document: Document = serde_json::from_str(&document)?;
        // A run may have started since the first look.
        let running = running.or_else(|| self.activity.generations.steps().get(&id).map(|(_, step)| step.clone()));
        document.error.take_if(|_| running.is_some());
        Ok((Generation { id, file_name, running, document }, source))
    }

    async fn store_generation(&self, id: i64, document: &Document) -> Reply<()> {
        Ok(self.database.update_generation(id, &serde_json::to_string(document)?).await?)
    }

    /// Tells `started` once the run is on record, so that a restart cannot pass the last results off as its own.
    async fn run_generation(
        self: Arc<Self>,
        id: i64,
        (source, requests): (Source, Vec<Request>),
        mut document: Document,
        started: oneshot::Sender<Reply<()>>,
    ) {
        document.error = Some(CUT_SHORT.into());
        let recorded = self.store_generation(id, &document).await;
        let is_recorded = recorded.is_ok();
        let _ = started.send(recorded);
        if is_recorded {
            self.search(id, source, requests, &mut document).await;
            if let Err(refusal) = self.store_generation(id, &document).await {
                (self.warn)(&format!("generated tests were not stored: {}", refusal.message));
            }
        }
        self.activity.generations.steps().remove(&id);
    }

    async fn search(self: &Arc<Self>, id: i64, source: Source, mut requests: Vec<Request>, document: &mut Document) {
        let _turn = self.activity.generations.searching.acquire().await;
        let site = self.clone();
        let found = blocking(move || {
            let progress = |label: &str, done, total| {
                site.activity
                    .generations
                    .steps()
                    .entry(id)
                    .and_modify(|(_, step)| *step = Step { label: label.into(), done, total });
            };
            let functions = Functions::read(&site.app.judge, &source)?;
            let mut callable = requests.iter().map(|request| request.function).collect();
            let left_out = functions.sift(&mut callable)?;
            requests.retain(|request| callable.contains(&request.function));
            if requests.is_empty() {
                return Err(Refusal::bad(left_out.join("\n")));
            }
            Ok((functions.cover(&requests, &progress)?, left_out))
        });
        match found.await {
            Ok((mut results, left_out)) => {
                let Numbers { requirement, design, program } = &document.numbers;
                number_cases(&mut results, &[requirement, design, program]);
                document.results = results;
                document.left_out = left_out;
                document.error = None;
            }
            Err(refusal) => document.error = Some(refusal.message),
        }
    }
}

/// Instrument a source, and list its functions
#[utoipa::path(post, path = "/generations", responses((status = CREATED, body = Receipt)))]
async fn prepare(
    State(site): Shared,
    caller: Caller,
    Json(given): Json<Preparation>,
) -> Reply<(StatusCode, Json<Receipt>)> {
    Ok((
        StatusCode::CREATED,
        Json(Receipt { id: site.prepare(&caller, given.numbers, given.file_name, given.source.into()).await? }),
    ))
}

/// List the caller's own prepared sources, newest first
#[utoipa::path(get, path = "/generations", operation_id = "list_generations", params(Paging), responses((status = OK, body = Page<Entry>)))]
pub async fn list(State(site): Shared, caller: Caller, Query(paging): Query<Paging>) -> Reply<Json<Page<Entry>>> {
    let all = site.database.generations(caller.account.id, paging.before(), paging.to_fetch()).await?;
    Ok(Json(paging.by_id(all.into_iter().map(|(id, file_name)| Entry { id, file_name }).collect(), |entry| entry.id)))
}

/// A prepared source, with the progress or the results of its last run
#[utoipa::path(get, path = "/generations/{id}", operation_id = "show_generation", responses((status = OK, body = Generation)))]
pub async fn show(State(site): Shared, caller: Caller, Path(id): Path<i64>) -> Reply<Json<Generation>> {
    Ok(Json(site.generation(&caller, id).await?.0))
}

/// Start generating tests for some of its functions
#[utoipa::path(post, path = "/generations/{id}/run", responses((status = ACCEPTED)))]
pub async fn run(
    State(site): Shared,
    caller: Caller,
    Path(id): Path<i64>,
    Json(order): Json<Order>,
) -> Reply<StatusCode> {
    let (Generation { mut document, .. }, source) = site.generation(&caller, id).await?;
    if !(1..=MAX_FUNCTIONS).contains(&order.choices.len()) {
        return Err(Refusal::bad(format!("Choose from 1 to {MAX_FUNCTIONS} functions.")));
    }
    site.activity.limits.generations.count(&caller.account.id)?;
    let (seed, time) = (order.seed.unwrap_or_else(crate::app::fresh_seed), SEARCH_TIME / order.choices.len() as u32);
    let requests = order.choices.iter().map(|choice| choice.request(seed, time)).collect::<Reply<Vec<_>>>()?;
    let checker = site.clone();
    let work = blocking(move || {
        let functions = Functions::read(&checker.app.judge, &source)?;
        // Each has ranges of its own, so each may name only its own parameters.
        requests.chunks(1).try_for_each(|request| functions.admit(request))?;
        Ok((source, requests))
    })
    .await?;
    document.choices = order.choices;
    document.unticked = order.unticked;
    document.seed = Some(seed);
    let (started, has_started) = oneshot::channel();
    {
        let mut steps = site.activity.generations.steps();
        if steps.iter().any(|(other, (account, _))| *other == id || *account == caller.account.id) {
            return Err(Refusal::new(
                StatusCode::CONFLICT,
                "Tests are being generated for you already. Wait for those.",
            ));
        }
        steps.insert(id, (caller.account.id, Step { label: "Waiting for its turn".into(), done: 0, total: 0 }));
    }
    tokio::spawn(site.clone().run_generation(id, work, document, started));
    has_started.await??;
    Ok(StatusCode::ACCEPTED)
}

/// The generated cases as a spreadsheet
#[utoipa::path(get, path = "/generations/{id}/export", params(Download), responses((status = OK, content_type = "application/octet-stream")))]
pub async fn export(
    State(site): Shared,
    caller: Caller,
    Path(id): Path<i64>,
    Query(Download { format }): Query<Download>,
) -> Reply<Response> {
    let results = site.generation(&caller, id).await?.0.document.results;
    let write = move || match format {
        Format::Xlsx => coverage::xlsx(&results),
        Format::Csv => coverage::csv(&results),
    };
    Ok(format.attachment("cases", blocking(move || Ok(write()?)).await?))
}
