//! A worker whose machine is in trouble takes no jobs, so that it spoils none, and says why.

use super::Worker;
use anyhow::Result;
use assize_judge::Error;
use std::time::Duration;
use tokio::{task, time};

const CHECK_EVERY: Duration = Duration::from_secs(3);

impl Worker {
    /// Why it stands back, if it does.
    pub fn trouble(&self) -> Option<String> {
        self.trouble.borrow().clone()
    }

    async fn check_machine(&self) -> Result<()> {
        let judge = self.app.judge.clone();
        Ok(task::spawn_blocking(move || judge.require_room()).await??)
    }

    /// Called when a job has no verdict, or only `JE`. Returns whether the machine is to blame, and then stands back.
    pub(super) async fn blames_machine(&self, error: Option<&anyhow::Error>) -> bool {
        let why = match error.and_then(anyhow::Error::downcast_ref) {
            Some(error @ (Error::Machine(_) | Error::Sandbox(assize_sandbox::Error::Setup(_)))) => error.to_string(),
            _ => match self.check_machine().await {
                Ok(()) => return false,
                Err(error) => error.to_string(),
            },
        };
        if self.trouble.send_replace(Some(why.clone())).is_none() {
            (self.warn)(&format!("this worker stands back, and its jobs stay in the queue: {why}"));
        }
        true
    }

    /// Returns once the machine looks sound. Only the next job can show that a toolchain has been mended.
    pub(super) async fn stand_back(&self) {
        while self.trouble().is_some() {
            // The site counts the workers that hold this.
            let _notice = self.database.announce_standing_back().await;
            time::sleep(CHECK_EVERY).await;
            if self.check_machine().await.is_ok() {
                self.trouble.send_replace(None);
                (self.warn)("this worker takes jobs again");
            }
        }
    }
}
