//! A problem that is ready to judge by, as one owned value that can be kept and shared between threads.

use crate::{Draw, Exam, HuntSettings, Hunter, Oracle, TableStore};
use assize_judge::{Judge, Problem, Result, Trial};
use std::sync::Arc;

/// Each part borrows from those above it.
#[ouroboros::self_referencing]
struct Parts {
    judge: Arc<Judge>,
    problem: Problem,
    #[borrows(judge, problem)]
    #[not_covariant]
    trial: Trial<'this>,
    #[borrows(trial)]
    #[not_covariant]
    oracle: Oracle<'this>,
    #[borrows(oracle)]
    #[not_covariant]
    exam: Exam<'this>,
    /// A hunter needs it for as long as the exam itself lives.
    #[borrows(exam)]
    #[not_covariant]
    lent: &'this Exam<'this>,
}

/// A problem with its validators built, its cases drawn and its time limit known.
pub struct Prepared {
    parts: Parts,
    seconds: f64,
}

impl Prepared {
    pub fn new(judge: Arc<Judge>, problem: Problem, store: &dyn TableStore, draw: Draw) -> Result<Self> {
        let problem = problem.complete(&judge)?;
        let parts = Parts::try_new(
            judge,
            problem,
            |judge, problem| Trial::prepare(judge, problem, None),
            |trial| Oracle::new(trial),
            |oracle| Exam::prepare(oracle, store, draw, &|_, _, _| {}),
            |exam| Ok(exam),
        )?;
        let seconds = parts.with_trial(|trial| trial.time_limit())?;
        Ok(Self { parts, seconds })
    }

    /// With the time limit that another machine has fixed.
    pub fn under_limit(self, seconds: f64) -> Self {
        Self { seconds, ..self }
    }

    /// The time limit.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// Lends its exam, through which any number of threads may judge at once.
    pub fn examine<T>(&self, work: impl FnOnce(&Exam) -> T) -> T {
        self.parts.with_exam(work)
    }

    /// `settings` can name no case to be like.
    pub fn with_hunter<T>(
        &self,
        settings: HuntSettings<'static>,
        work: impl FnOnce(&Hunter) -> Result<T>,
    ) -> Result<T> {
        self.parts.with_lent(|exam| work(&Hunter::new(exam, settings)?))
    }

    /// Why every verdict would be `JE`.
    pub fn fault(&self) -> Option<String> {
        self.examine(|exam| exam.fault().map(String::from))
    }
}
