//! A worker whose machine is in trouble takes no jobs, so that it spoils none, and says why.

use super::{Worker, on_a_thread};
use crate::{jobs::workforce, setback::Setback};
use std::time::Duration;
use tokio::time;

const CHECK_EVERY: Duration = Duration::from_secs(3);

impl Worker {
    /// Why it stands back, if it does.
    pub(crate) fn trouble(&self) -> Option<String> {
        self.trouble.borrow().clone()
    }

    /// Called before a failure is held against a job.
    pub(super) async fn check_machine(&self) -> Result<(), Setback> {
        let judge = self.machine.judge.clone();
        on_a_thread(move || Ok(judge.require_room()?)).await
    }

    pub(super) fn start_standing_back(&self, why: String) {
        if self.trouble.send_replace(Some(why.clone())).is_none() {
            tracing::error!(why, "this worker stands back, and its jobs stay in the queue");
        }
    }

    pub(super) async fn stand_back_if_unwell(&self) {
        if let Err(setback) = self.check_machine().await {
            self.start_standing_back(setback.to_string());
        }
    }

    /// Returns once the machine looks sound. Only the next job can show that a toolchain has been mended.
    pub(super) async fn stand_back(&self) {
        while self.trouble().is_some() {
            // The site counts the workers that hold this.
            let _notice = workforce::announce_standing_back(&self.database).await;
            time::sleep(CHECK_EVERY).await;
            if self.check_machine().await.is_ok() && self.trouble.send_replace(None).is_some() {
                tracing::warn!("this worker takes jobs again");
            }
        }
    }
}
