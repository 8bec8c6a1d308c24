//! The site's only source of time, so that a test can move it.

use assize_contest::Moment;
use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

/// The machine's clock, by default.
#[derive(Clone, Default)]
pub struct Clock {
    lead_file: Option<Arc<Path>>,
}

impl Clock {
    /// A clock that is ahead of the machine's by the seconds that a file holds whenever it is asked.
    pub fn ahead_by(file: PathBuf) -> Self {
        Self { lead_file: Some(file.into()) }
    }

    fn lead(&self) -> Duration {
        let text = self.lead_file.as_ref().and_then(|file| fs::read_to_string(file).ok());
        let seconds: Option<u32> = text.and_then(|text| text.trim().parse().ok());
        Duration::from_secs(seconds.unwrap_or(0).into())
    }

    /// In seconds since 1970.
    pub(crate) fn now(&self) -> i64 {
        self.moment().seconds()
    }

    /// To the millisecond, which decides who was first in a contest.
    pub(crate) fn moment(&self) -> Moment {
        Moment((jiff::Timestamp::now() + self.lead()).as_millisecond())
    }
}

impl governor::clock::Clock for Clock {
    type Instant = Instant;

    fn now(&self) -> Instant {
        Instant::now() + self.lead()
    }
}
