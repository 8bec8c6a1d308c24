//! When a toolchain was last seen to work, which spares it a self-test.

use crate::parallel::lock;
use std::{
    collections::HashMap,
    sync::Mutex,
    time::{Duration, Instant},
};

const TRUSTED_FOR: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Building,
    Running,
}

/// When each step was last seen to work, with some flags of a problem's.
#[derive(Debug, Default)]
pub(crate) struct Sightings {
    seen: Mutex<HashMap<(Step, Vec<String>), Instant>>,
    /// Held during a self-test, so that threads share its result.
    pub testing: Mutex<()>,
}

impl Sightings {
    pub(crate) fn record(&self, step: Step, flags: &[String]) {
        lock(&self.seen).insert((step, flags.to_vec()), Instant::now());
    }

    pub(crate) fn is_recent(&self, step: Step, flags: &[String]) -> bool {
        lock(&self.seen).get(&(step, flags.to_vec())).is_some_and(|time| time.elapsed() < TRUSTED_FOR)
    }
}
