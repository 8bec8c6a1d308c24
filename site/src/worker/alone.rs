//! Finds the next job in SQLite, where this process is the only worker.

use super::{RETRY_AFTER, Taking, Worker};
use crate::{
    jobs::{self, Queue},
    submissions,
};
use anyhow::Result;
use std::sync::Arc;
use tokio::time;

impl Worker {
    /// Ends when the process is told to stop.
    pub(super) async fn work_alone(self: &Arc<Self>) -> Result<()> {
        submissions::rounds::pause_all(&self.database).await?;
        jobs::sql::requeue_running(&self.database).await?;
        tokio::select! {
            biased;
            () = self.machine.stopping() => {}
            () = self.serve_queue(Queue::Judging) => {}
            () = self.serve_queue(Queue::Background) => {}
            () = self.serve_queue(Queue::Sending) => {}
        }
        Ok(())
    }

    async fn serve_queue(self: &Arc<Self>, queue: Queue) {
        loop {
            self.stand_back().await;
            if let Err(error) = self.start_next(queue).await {
                tracing::warn!(why = format!("{error:#}"), "no job could be taken; trying again");
                time::sleep(RETRY_AFTER).await;
            }
        }
    }

    async fn start_next(self: &Arc<Self>, queue: Queue) -> Result<()> {
        // The job is chosen only once there is a seat, since a more urgent one may come meanwhile.
        let (seats, _) = self.seats(queue);
        drop(seats.acquire().await?);
        let mut arrivals = self.database.arrivals.subscribe();
        let Some(job) = jobs::sql::next(&self.database, queue, self.share()).await? else {
            let _ = time::timeout(RETRY_AFTER, arrivals.changed()).await;
            return Ok(());
        };
        if let Taking::Taken(taken) = self.take(&job).await? {
            let worker = self.clone();
            tokio::spawn(async move {
                // The next start of the server takes up a job whose end could not be stored.
                let _ = worker.see_through(taken).await;
                // Its student's next job may have waited for this.
                jobs::sql::announce(&worker.database);
            });
        }
        Ok(())
    }
}
