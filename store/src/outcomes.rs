//! The outcomes of single cases, kept so that a second `verify` or `grade` runs only what changed.

use anyhow::Result;
use assize_judge::{
    Digest, Outcome, OutcomeCache,
    cache::{sealed, unsealed},
};
use sqlx::{SqliteConnection, migrate::Migrator, sqlite::SqliteSynchronous};
use std::{
    collections::HashMap,
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};
use tokio::runtime::Handle;

static MIGRATOR: Migrator = sqlx::migrate!("../migrations/outcomes");
/// At most this much work is lost to `kill -9`.
const SAVE_EVERY: Duration = Duration::from_millis(500);

/// One scope's outcomes, held in memory as JSON and written back in batches. The default is in memory alone.
#[derive(Default)]
pub struct Outcomes(Mutex<State>);

#[derive(Default)]
struct State {
    /// With whether this run has used it.
    known: HashMap<String, (String, bool)>,
    unsaved: HashMap<String, String>,
    database: Option<Database>,
}

struct Database {
    runtime: Handle,
    connection: SqliteConnection,
    scope: String,
    saved_at: Instant,
}

impl Database {
    /// A write that fails costs only a rerun later, so it does not stop the job.
    fn write(&mut self, statement: &'static str, json: &impl serde::Serialize) {
        let query = sqlx::query(statement).bind(&self.scope).bind(serde_json::to_string(json).unwrap_or_default());
        let _ = self.runtime.block_on(query.execute(&mut self.connection));
        self.saved_at = Instant::now();
    }
}

impl State {
    fn save(&mut self) {
        let unsaved = std::mem::take(&mut self.unsaved);
        if let Some(database) = self.database.as_mut().filter(|_| !unsaved.is_empty()) {
            database.write("INSERT OR REPLACE INTO outcomes SELECT $1, key, value FROM json_each($2)", &unsaved);
        }
    }
}

impl Outcomes {
    pub fn open(runtime: &Handle, cache: &Path, scope: &Path) -> Result<Self> {
        let scope = scope.canonicalize()?.to_string_lossy().into_owned();
        // Each row has its checksum, so a power cut can only lose some.
        let options =
            crate::sqlite::connection_options(&cache.join("outcomes.sqlite")).synchronous(SqliteSynchronous::Off);
        let mut connection = runtime.block_on(crate::sqlite::open_shared(&options, &MIGRATOR))?;
        let query = sqlx::query_as("SELECT key, outcome FROM outcomes WHERE scope = $1").bind(&scope);
        let rows: Vec<(String, String)> = runtime.block_on(query.fetch_all(&mut connection))?;
        let known = rows.into_iter().map(|(key, outcome)| (key, (outcome, false))).collect();
        let database = Database { runtime: runtime.clone(), connection, scope, saved_at: Instant::now() };
        Ok(Self(Mutex::new(State { known, unsaved: HashMap::new(), database: Some(database) })))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// After a whole job: once most of the scope has gone unused, drops that part.
    pub fn forget_stale(&self) {
        let State { known, database: Some(database), .. } = &mut *self.state() else { return };
        let stale: Vec<&String> = known.iter().filter(|(_, (_, used))| !used).map(|(key, _)| key).collect();
        if stale.len() * 4 > known.len() * 3 {
            database
                .write("DELETE FROM outcomes WHERE scope = $1 AND key IN (SELECT value FROM json_each($2))", &stale);
        }
    }
}

impl OutcomeCache for Outcomes {
    fn get(&self, key: Digest) -> Option<Outcome> {
        let mut state = self.state();
        let (outcome, used) = state.known.get_mut(&key.to_string())?;
        *used = true;
        unsealed(key, outcome)
    }

    fn put(&self, key: Digest, outcome: &Outcome) {
        let Some(outcome) = sealed(key, outcome) else { return };
        let mut state = self.state();
        state.known.insert(key.to_string(), (outcome.clone(), true));
        state.unsaved.insert(key.to_string(), outcome);
        if state.database.as_ref().is_none_or(|database| database.saved_at.elapsed() > SAVE_EVERY) {
            state.save();
        }
    }
}

impl Drop for Outcomes {
    fn drop(&mut self) {
        self.state().save();
    }
}
