//! Jobe's API: runs programs for a Moodle with CodeRunner, which does the marking itself.
//!
//! Nothing here touches the database or a problem. Runs have seats of their own, so no submission waits for one.

mod commands;
mod keys;
mod request;
mod result;

pub use keys::Keys;
pub use result::RunResult;

use crate::{
    clock::Clock,
    limits::Limit,
    refusal::{Reason, Refusal, Reply, blocking},
};
use assize_judge::{
    Digest, Judge, Language,
    guest::{Ending, Guest},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use moka::{policy::EvictionPolicy, sync::Cache};
use request::Request;
use std::{collections::HashMap, sync::Arc, thread, time::Duration};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, oneshot},
    time,
};

pub const MAX_RUN_BYTES: usize = 8 << 20;
/// The largest file, in base 64.
pub const MAX_UPLOAD_BYTES: usize = 24 << 20;
const MAX_FILE_BYTES: usize = 16 << 20;
const MAX_BYTES_OF_A_RUNS_FILES: usize = 64 << 20;
const MAX_STORED_BYTES: u64 = 256 << 20;
/// No file counts as smaller, which bounds their number.
const LEAST_FILE_BYTES: usize = 4 << 10;
/// Requests that may be open, beside those that run.
const WAITING_PLACES: usize = 256;
const MAX_WAIT: Duration = Duration::from_secs(30);
/// The protocol's own way for a client to try how it takes an overload.
const ASKS_FOR_OVERLOAD: &str = "!** TESTING OVERLOAD EXCEPTION **!";

/// The holder of a key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Holder(Digest);

pub struct Jobe {
    judge: Arc<Judge>,
    rates: HashMap<Holder, Limit<()>>,
    /// A client sends a file again when it is told that it is missing. Each key has files of its own.
    files: Cache<(Holder, String), Arc<[u8]>>,
    places: Arc<Semaphore>,
    seats: Arc<Semaphore>,
}

/// The first number with a dot, as in `gcc (Debian 12.2.0-14) 12.2.0`.
fn version_in(line: &str) -> &str {
    let mut numbers = line.split(|letter: char| !letter.is_ascii_digit() && letter != '.');
    numbers.find(|it| it.contains('.') && it.starts_with(|first: char| first.is_ascii_digit())).unwrap_or("Unknown")
}

impl Jobe {
    pub fn new(judge: Arc<Judge>, keys: Keys, clock: &Clock) -> Self {
        let limit = |(key, rate)| (Holder(key), Limit::per_minute(rate, "runs and uploads", clock));
        let files = Cache::builder().max_capacity(MAX_STORED_BYTES).eviction_policy(EvictionPolicy::lru());
        Self {
            rates: keys.rates.into_iter().map(limit).collect(),
            files: files.weigher(|_, content: &Arc<[u8]>| content.len().max(LEAST_FILE_BYTES) as u32).build(),
            places: Semaphore::new(judge.jobs() + WAITING_PLACES).into(),
            seats: Semaphore::new(judge.jobs()).into(),
            judge,
        }
    }

    pub fn holder_of(&self, key: Option<&[u8]>) -> Reply<Holder> {
        let key = key.ok_or_else(|| Refusal::new(Reason::Forbidden, "Missing API key: send one as X-API-KEY"))?;
        let holder = Holder(Digest::of_bytes(key.trim_ascii()));
        self.rates
            .contains_key(&holder)
            .then_some(holder)
            .ok_or_else(|| Refusal::new(Reason::Forbidden, "Unknown API key"))
    }

    /// Counts a request, before its body is read. It holds the place until it is answered. `None` if all are taken.
    pub fn admit(&self, holder: Holder) -> Reply<Option<OwnedSemaphorePermit>> {
        self.rates[&holder].count(&())?;
        Ok(self.places.clone().try_acquire_owned().ok())
    }

    /// The names and versions of those that are installed. It blocks.
    pub fn languages(&self) -> Vec<(String, String)> {
        let installed = self.judge.languages().filter_map(|language| self.judge.toolchain(&language.id).ok());
        installed.map(|it| (commands::name_of(&it.language).into(), version_in(&it.version).into())).collect()
    }

    fn language(&self, name: &str) -> Reply<&Language> {
        let alias = self.judge.language(name).ok().map(|language| &language.id);
        let mut offered = self.judge.languages();
        let named = offered.find(|language| commands::name_of(language) == name || Some(&language.id) == alias);
        let installed = named.filter(|language| self.judge.toolchain(&language.id).is_ok());
        installed.ok_or_else(|| Refusal::invalid(format!("Language '{name:.60}' is not known")))
    }

    pub fn has_file(&self, holder: Holder, id: String) -> bool {
        self.files.get(&(holder, id)).is_some()
    }

    /// It blocks.
    pub fn store_file(&self, holder: Holder, id: String, body: &[u8]) -> Reply<()> {
        request::require_file_id(&id)?;
        let document = request::document_in(body)?;
        let encoded = document["file_contents"].as_str();
        let mut encoded = encoded.ok_or_else(|| Refusal::invalid("The request has no file_contents"))?.to_owned();
        // `base64` breaks its lines.
        encoded.retain(|letter| !letter.is_ascii_whitespace());
        let content = STANDARD.decode(encoded);
        let content = content.map_err(|_| Refusal::invalid("The file_contents are not valid base 64"))?;
        if content.len() > MAX_FILE_BYTES {
            return Err(Refusal::new(Reason::TooLarge, format!("A file may have {} MiB", MAX_FILE_BYTES >> 20)));
        }
        self.files.insert((holder, id), content.into());
        // Old files go only now.
        self.files.run_pending_tasks();
        Ok(())
    }

    /// `None` for a request that asks for an overload.
    fn guest_of(&self, holder: Holder, body: &[u8]) -> Reply<Option<Guest>> {
        let request = Request::read(body)?;
        let language = self.language(&request.language)?;
        if request.source == ASKS_FOR_OVERLOAD {
            return Ok(None);
        }
        let missing = || Refusal::new(Reason::NotFound, "One or more of the specified files is missing/unavailable");
        let mut files = Vec::new();
        for (id, name) in &request.files {
            files.push((name.clone(), self.files.get(&(holder, id.clone())).ok_or_else(missing)?));
        }
        if files.iter().map(|(_, content)| content.len()).sum::<usize>() > MAX_BYTES_OF_A_RUNS_FILES {
            let most = MAX_BYTES_OF_A_RUNS_FILES >> 20;
            return Err(Refusal::new(Reason::TooLarge, format!("The files of a run may have {most} MiB together")));
        }
        commands::guest_of(language, request, files).map(Some)
    }

    /// The run ends if this is dropped, as when its client has gone.
    pub async fn run(self: Arc<Self>, holder: Holder, body: impl AsRef<[u8]> + Send + 'static) -> Reply<RunResult> {
        let jobe = self.clone();
        let Some(guest) = blocking(move || jobe.guest_of(holder, body.as_ref())).await? else {
            return Ok(Ending::CrowdedOut.into());
        };
        let Ok(seat) = time::timeout(MAX_WAIT, self.seats.clone().acquire_owned()).await else {
            return Ok(Ending::CrowdedOut.into());
        };
        let (sender, result) = oneshot::channel();
        // The runtime's threads for blocking work are few, and the site's own jobs and pages need them.
        thread::Builder::new().spawn(move || {
            let ending = self.judge.host(&guest, &|| sender.is_closed());
            drop(seat);
            let _ = sender.send(ending.map(RunResult::from));
        })?;
        // Whatever the request could be blamed for has been refused by now.
        result.await?.map_err(|cause| Refusal::new(Reason::Failed, cause.to_string()))
    }
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
