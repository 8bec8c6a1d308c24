//! Runs an instrumented MPI job: one real launch for each input, on every core.

use crate::{Ending, Execution, Executor};
use assize_judge::{Judge, Limits, Observation, Program, Result};
use std::time::Duration;

pub(crate) struct Launcher<'a> {
    pub judge: &'a Judge,
    pub program: &'a Program,
    pub limits: &'a Limits,
    pub time_limit: Duration,
}

/// A process's file holds the length of its trace, and then the trace.
fn trace_in(file: &[u8]) -> Option<Vec<u8>> {
    let (length, records) = file.split_first_chunk()?;
    Some(records[..records.len().min(u32::from_le_bytes(*length) as usize)].to_vec())
}

/// Parents come before their children, and rank 2 before rank 10.
fn place(process: &str) -> Vec<(usize, String)> {
    process.split(['#', '>']).map(|part| (part.parse().unwrap_or(0), part.into())).collect()
}

impl Launcher<'_> {
    pub fn launch(&self, input: &[u8], most_hits: usize) -> Result<Execution> {
        let environment = [
            format!("ASSIZE_TRACES={}/{}", assize_sandbox::SCRATCH, Observation::FOLDER),
            format!("ASSIZE_HITS={most_hits}"),
        ];
        let input = input.to_vec().into();
        let seconds = self.time_limit.as_secs_f64();
        let seen = self.program.observe(self.judge, &input, (&[], &environment), seconds, self.limits)?;
        let ending = match seen.failure {
            None => Ending::Finished,
            Some(_) if seen.timed_out => Ending::TimedOut,
            Some(_) => Ending::Failed,
        };
        let mut traces: Vec<_> =
            seen.files.into_iter().filter_map(|(name, file)| Some((name, trace_in(&file)?))).collect();
        traces.sort_by_cached_key(|(process, _)| place(process));
        Ok(Execution { ending, output: seen.output, traces })
    }
}

impl Executor for Launcher<'_> {
    fn run(&mut self, inputs: &[&[u8]], most_hits: usize) -> Result<Vec<Execution>> {
        self.judge.for_each(inputs, |input| self.launch(input, most_hits))
    }

    fn width(&self) -> usize {
        self.judge.jobs()
    }
}
