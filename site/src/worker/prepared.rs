//! The problems that are ready to judge by, in a cache of bounded size.

use crate::{database::Database, machine::Machine, problems::model::Version, setback::Setback};
use assize_judge::Problem;
use assize_reference::{Draw, Prepared};
use assize_store::Tables;
use moka::{policy::EvictionPolicy, sync::Cache};
use std::sync::Arc;

/// More than a course or a contest has open at once. Each holds a few files, and a thread if it has an answer table.
const KEPT: u64 = 64;

#[derive(Clone)]
pub struct PreparedProblems {
    machine: Arc<Machine>,
    database: Database,
    cache: Cache<Version, Arc<Prepared>>,
}

impl PreparedProblems {
    pub fn new(machine: Arc<Machine>, database: Database) -> Self {
        let cache = Cache::builder().max_capacity(KEPT).eviction_policy(EvictionPolicy::lru()).build();
        Self { machine, database, cache }
    }

    fn prepare(&self, version: &Version) -> Result<Arc<Prepared>, Setback> {
        let Machine { judge, archives, runtime, .. } = &*self.machine;
        let archive = runtime.block_on(archives.fetch(&self.database, &version.name, &version.package))?;
        let problem = Problem::load(&archive.path, judge.cache())?;
        let draw = Draw::new(version.seed as u64, None, false);
        Ok(Arc::new(Prepared::new(judge.clone(), problem, &Tables::new(runtime, judge), draw)?))
    }

    /// Does some work with a problem, which is prepared once however many ask for it together. It blocks.
    pub fn with<T>(&self, version: &Version, work: impl FnOnce(&Prepared) -> Result<T, Setback>) -> Result<T, Setback> {
        let prepared = self.cache.try_get_with_by_ref(version, || self.prepare(version));
        let prepared = prepared.map_err(Arc::unwrap_or_clone)?;
        let result = work(&prepared);
        // A fault may pass, as a time-out of the reference does, and what was prepared may be what is damaged.
        if result.is_err() || prepared.fault().is_some() {
            self.cache.invalidate(version);
        }
        // The cache evicts only when it is told to, or now and then.
        self.cache.run_pending_tasks();
        result
    }
}
