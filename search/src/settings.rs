//! What a user may choose about a search.

use serde::{Deserialize, Serialize};
use std::time::Duration;

const DEFAULT_TIME: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    #[default]
    Guided,
    Ga,
    Pso,
    Surrogate,
    Random,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub method: Method,
    pub seed: u64,
    /// In executions, for each function. Without one, a search ends once it has long found nothing.
    pub budget: Option<u64>,
    /// For each function. It is two minutes where there is no budget either.
    pub time: Option<Duration>,
    /// Stop once this many targets are covered.
    pub enough: Option<usize>,
    /// For one call of a function.
    pub call_time: Duration,
    /// A function with more paths than this gets basis paths as its targets.
    pub max_paths: usize,
    /// `None` is the method's own.
    pub population: Option<usize>,
    pub mutation: f64,
    /// `None` is the method's own.
    pub crossover: Option<f64>,
    /// Whether the GA's rates follow an individual's fitness.
    pub is_adaptive: bool,
    pub max_velocity: f64,
    /// Differential evolution's F.
    pub scale: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::Guided,
            seed: 1,
            budget: None,
            time: None,
            enough: None,
            call_time: Duration::from_secs(1),
            max_paths: 256,
            population: None,
            mutation: 0.9,
            crossover: None,
            is_adaptive: true,
            max_velocity: 3.0,
            scale: 0.5,
        }
    }
}

impl Settings {
    pub(crate) fn time(&self) -> Option<Duration> {
        self.time.or(self.budget.is_none().then_some(DEFAULT_TIME))
    }
}
