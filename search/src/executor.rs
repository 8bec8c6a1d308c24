//! How a search has its inputs run.

use assize_judge::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    Finished,
    /// A crash, an exception or a status other than 0.
    Failed,
    TimedOut,
}

/// One run of an instrumented program.
pub struct Execution {
    pub(crate) ending: Ending,
    pub(crate) output: Vec<u8>,
    /// By the name of the process, which is empty where there is only one.
    pub(crate) traces: Vec<(String, Vec<u8>)>,
}

impl Execution {
    pub fn new(ending: Ending, output: Vec<u8>, trace: Vec<u8>) -> Self {
        Self { ending, output, traces: vec![(String::new(), trace)] }
    }
}

pub trait Executor {
    /// Each site is recorded for its first `most_hits` hits.
    fn run(&mut self, inputs: &[&[u8]], most_hits: usize) -> Result<Vec<Execution>>;

    /// How many inputs it runs in the time of one.
    fn width(&self) -> usize {
        1
    }
}
