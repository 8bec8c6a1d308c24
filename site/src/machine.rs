//! What this process brings to the site, as its server or as a worker.

use crate::blobs::Archives;
use assize_judge::Judge;
use std::sync::Arc;
use tokio::{runtime::Handle, sync::watch};

/// The judge, the runtime and the cached problems of one process.
pub struct Machine {
    pub(crate) judge: Arc<Judge>,
    pub(crate) archives: Archives,
    pub(crate) runtime: Handle,
    is_stopping: watch::Receiver<bool>,
}

impl Machine {
    /// `is_stopping` turns true when the process is told to stop.
    pub fn new(judge: Arc<Judge>, runtime: Handle, is_stopping: watch::Receiver<bool>) -> Arc<Self> {
        let archives = Archives::new(judge.cache());
        Arc::new(Self { judge, archives, runtime, is_stopping })
    }

    /// Ends when the process is told to stop.
    pub fn stopping(&self) -> impl Future<Output = ()> + use<> {
        let mut is_stopping = self.is_stopping.clone();
        async move { _ = is_stopping.wait_for(|is_stopping| *is_stopping).await }
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.judge.check_interrupted().is_err()
    }
}
