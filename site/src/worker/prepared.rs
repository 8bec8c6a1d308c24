//! The problems that are ready to judge by, in a cache of bounded size.

use crate::{
    database::Database,
    machine::Machine,
    problems::{
        model::{State, Version},
        versions,
    },
    setback::Setback,
};
use assize_judge::{Error, Options, Problem, Verdict};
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
    cache: Cache<Version, Arc<Ready>>,
}

pub struct Ready {
    pub prepared: Prepared,
    /// What its check has found wrong. No failure is then held against a submission.
    pub fault: Option<String>,
}

/// Why the problem cannot judge, or how its reference fails its own tests.
fn check(prepared: &Prepared) -> Result<Option<String>, Error> {
    let fault_in_reference = prepared.examine(|exam| {
        let trial = exam.oracle.trial;
        let Some(reference) = trial.problem.references.first() else { return Ok(None) };
        let judgement = match trial.judge(&trial.problem.example_source(reference)?, &Options::new(prepared.seconds()))
        {
            // Another worker may have its language.
            Err(Error::Unavailable(_)) => return Ok(None),
            other => other?,
        };
        let failure = judgement.failure.filter(|_| judgement.verdict != Verdict::AC);
        Ok::<_, Error>(failure.map(|failure| {
            let case = failure.case.map(|case| format!(" on {case}")).unwrap_or_default();
            let texts = failure
                .expected
                .zip(failure.got)
                .map(|(own, got)| format!("The test has `{own}`, and it prints `{got}`."));
            let details = texts.or(failure.message).unwrap_or_default();
            format!("The reference {} gets {}{case}. {details}", reference.name, judgement.verdict)
        }))
    });
    prepared.fault().map_or(fault_in_reference, |fault| Ok(Some(fault)))
}

impl PreparedProblems {
    pub fn new(machine: Arc<Machine>, database: Database) -> Self {
        let cache = Cache::builder().max_capacity(KEPT).eviction_policy(EvictionPolicy::lru()).build();
        Self { machine, database, cache }
    }

    /// The first worker to find a version's time limit fixes it for all. One that may be too short is not fixed.
    fn with_common_limit(&self, version: &Version, prepared: Prepared, fixed: Option<f64>) -> sqlx::Result<Prepared> {
        let is_sure =
            prepared.fault().is_none() && prepared.examine(|it| it.oracle.trial.doubt_in_time_limit().is_none());
        let seconds = match fixed {
            Some(seconds) => seconds,
            None if is_sure => {
                self.machine.runtime.block_on(versions::fix_seconds(&self.database, version, prepared.seconds()))?
            }
            None => prepared.seconds(),
        };
        Ok(prepared.under_limit(seconds))
    }

    fn prepare(&self, version: &Version) -> Result<Arc<Ready>, Setback> {
        let Machine { judge, archives, runtime, .. } = &*self.machine;
        let (state, fixed) = runtime.block_on(versions::state(&self.database, version))?;
        let archive = runtime.block_on(archives.fetch(&self.database, &version.name, &version.package))?;
        let mut problem = Problem::load(&archive.path, judge.cache())?;
        problem.limits.seconds = problem.limits.seconds.or(fixed);
        let draw = Draw::new(version.seed as u64, None, false);
        let prepared = Prepared::new(judge.clone(), problem, &Tables::new(runtime, judge), draw)?;
        let prepared = self.with_common_limit(version, prepared, fixed)?;
        let mut fault = None;
        // A fault is looked for again, since it may have been a busy machine's.
        if matches!(state, State::Waiting | State::Faulty) {
            fault = check(&prepared)?;
            runtime.block_on(versions::record_check(&self.database, version, fault.as_deref()))?;
        }
        Ok(Arc::new(Ready { prepared, fault }))
    }

    /// Does some work with a problem, which is prepared once however many ask for it together. It blocks.
    pub fn with<T>(&self, version: &Version, work: impl FnOnce(&Ready) -> Result<T, Setback>) -> Result<T, Setback> {
        let ready = self.cache.try_get_with_by_ref(version, || self.prepare(version));
        let ready = ready.map_err(Arc::unwrap_or_clone)?;
        let result = work(&ready);
        // A fault may pass, as a time-out of the reference does, and what was prepared may be what is damaged.
        if result.is_err() || ready.fault.is_some() || ready.prepared.fault().is_some() {
            self.cache.invalidate(version);
        }
        // The cache evicts only when it is told to, or now and then.
        self.cache.run_pending_tasks();
        result
    }
}
