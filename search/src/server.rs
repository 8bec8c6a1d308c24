//! Runs an instrumented program many times in one sandbox, through the server in its runtime.

use crate::{Ending, Execution, Executor};
use assize_judge::{Error, Judge, Program, Result};
use nix::{
    errno::Errno,
    fcntl::{FcntlArg, OFlag, fcntl},
    poll::{PollFd, PollFlags, PollTimeout, poll},
};
use std::{
    fs::File,
    io::{self, Read, Write},
    os::fd::AsFd,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread::{self, Scope, ScopedJoinHandle},
    time::{Duration, Instant},
};

/// How long a server may take over a run beyond the program's own time. A JVM has to start within it.
const SILENCE: Duration = Duration::from_secs(10);
const MAX_REPLY_BYTES: usize = 2 << 20;
/// Once this many runs have finished, a run may take this many times as long as most do, and at least this long.
/// A search that meets an endless loop again and again would otherwise stand still.
const TIMED_RUNS: usize = 8;
const SLOWER_BY: u32 = 30;
const LEAST_TIME: Duration = Duration::from_millis(60);
/// So many servers that end without a single reply mean that none can start.
const MAX_BARREN_STARTS: usize = 20;

pub(crate) struct Service<'a> {
    pub judge: &'a Judge,
    pub program: &'a Program,
    /// The file or class that the server runs.
    pub main: &'a str,
    pub memory_mib: u64,
    pub time_limit: Duration,
}

struct Running<'scope> {
    requests: File,
    replies: File,
    dismissed: Arc<AtomicBool>,
    thread: ScopedJoinHandle<'scope, Result<String>>,
}

struct Server<'scope, 'env> {
    service: &'env Service<'env>,
    scope: &'scope Scope<'scope, 'env>,
    running: Option<Running<'scope>>,
    /// Of the first runs that finished, shortest first.
    times: Vec<Duration>,
    barren_starts: usize,
    has_answered: bool,
}

impl Service<'_> {
    /// The server lives as long as the work.
    pub fn with<T>(&self, work: impl FnOnce(&mut dyn Executor) -> Result<T>) -> Result<T> {
        thread::scope(|scope| {
            work(&mut Server {
                service: self,
                scope,
                running: None,
                times: Vec::new(),
                barren_starts: 0,
                has_answered: false,
            })
        })
    }
}

/// Moves all the bytes through a pipe that does not block. False if its other end has gone, or time is up.
fn transfer(
    pipe: &File,
    readiness: PollFlags,
    length: usize,
    deadline: Instant,
    mut part: impl FnMut(usize) -> io::Result<usize>,
) -> bool {
    let mut done = 0;
    while done < length {
        match part(done) {
            Ok(0) => return false,
            Ok(count) => done += count,
            Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {
                let left = PollTimeout::try_from(deadline.saturating_duration_since(Instant::now()))
                    .unwrap_or(PollTimeout::MAX);
                if !matches!(poll(&mut [PollFd::new(pipe.as_fd(), readiness)], left), Ok(1) | Err(Errno::EINTR)) {
                    return false;
                }
            }
            Err(_) => return false,
        }
    }
    true
}

impl Running<'_> {
    fn read(&self, length: usize, deadline: Instant) -> Option<Vec<u8>> {
        let mut bytes = vec![0; Some(length).filter(|length| *length <= MAX_REPLY_BYTES)?];
        let read = |done: usize| (&self.replies).read(&mut bytes[done..]);
        transfer(&self.replies, PollFlags::POLLIN, length, deadline, read).then_some(bytes)
    }

    /// With whether the run left state behind. `None` if the server is lost.
    fn exchange(&self, input: &[u8], time: Duration, most_hits: usize) -> Option<(Execution, bool)> {
        let deadline = Instant::now() + 3 * time + SILENCE;
        let head = [input.len(), time.as_millis() as usize, most_hits].map(|number| (number as u32).to_le_bytes());
        let request = [head.as_flattened(), input].concat();
        let write = |done: usize| (&self.requests).write(&request[done..]);
        transfer(&self.requests, PollFlags::POLLOUT, request.len(), deadline, write).then_some(())?;
        let head = self.read(16, deadline)?;
        let [ending, is_spoilt, printed, traced] =
            [0, 1, 2, 3].map(|at| u32::from_le_bytes(head.as_chunks().0[at]) as usize);
        let mut output = self.read(printed + traced, deadline)?;
        let trace = output.split_off(printed);
        let ending = *[Ending::Finished, Ending::Failed, Ending::TimedOut].get(ending)?;
        Some((Execution::new(ending, output, trace), is_spoilt != 0))
    }
}

impl<'scope> Server<'scope, '_> {
    fn start(&self) -> Result<Running<'scope>> {
        let (their_requests, requests) = assize_sandbox::connecting_pipe()?;
        let (replies, their_replies) = assize_sandbox::connecting_pipe()?;
        for ours in [&requests, &replies] {
            fcntl(ours, FcntlArg::F_SETFL(OFlag::O_NONBLOCK)).map_err(io::Error::from)?;
        }
        let Service { judge, program, main, memory_mib, .. } = self.service;
        let dismissed = Arc::<AtomicBool>::default();
        let environment = [format!("ASSIZE_SERVE={}", assize_sandbox::SCRATCH), format!("ASSIZE_MAIN={main}")];
        let flag = dismissed.clone();
        let thread = self.scope.spawn(move || {
            let pipes = (their_requests.as_fd(), their_replies.as_fd());
            program.serve(judge, &environment, pipes, *memory_mib, &|| flag.load(Relaxed))
        });
        Ok(Running { requests, replies, dismissed, thread })
    }

    /// Returns how the server ended, if it did so by itself.
    fn stop(&mut self) -> Result<Option<String>> {
        let Some(running) = self.running.take() else { return Ok(None) };
        running.dismissed.store(true, Relaxed);
        match running.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
            Err(error)
                if error.is_cancellation() || matches!(error, Error::Sandbox(assize_sandbox::Error::ZygoteDied)) =>
            {
                Ok(None)
            }
            ended => ended.map(Some),
        }
    }

    fn time_allowed(&self) -> Duration {
        let usual = self.times.get(self.times.len() / 4).filter(|_| self.times.len() >= TIMED_RUNS);
        usual.map_or(Duration::MAX, |usual| LEAST_TIME.max(*usual * SLOWER_BY)).min(self.service.time_limit)
    }

    fn execute(&mut self, input: &[u8], most_hits: usize) -> Result<Execution> {
        let is_new = self.running.is_none();
        let running = self.running.take().map_or_else(|| self.start(), Ok)?;
        let started = Instant::now();
        let time = if is_new { self.service.time_limit } else { self.time_allowed() };
        let reply = self.running.insert(running).exchange(input, time, most_hits);
        let Some((execution, is_spoilt)) = reply else {
            let is_late = started.elapsed() > SILENCE;
            let ended = self.stop()?;
            self.barren_starts += if is_late || !self.has_answered { MAX_BARREN_STARTS / 2 } else { 1 };
            if !self.has_answered && self.barren_starts < MAX_BARREN_STARTS {
                return self.execute(input, most_hits);
            }
            if self.barren_starts >= MAX_BARREN_STARTS {
                let how = ended.unwrap_or_else(|| "stopped answering".into());
                return Err(Error::Input(format!("the instrumented program cannot be run: again and again, it {how}")));
            }
            return Ok(Execution::new(if is_late { Ending::TimedOut } else { Ending::Failed }, Vec::new(), Vec::new()));
        };
        self.barren_starts = 0;
        self.has_answered = true;
        if execution.ending != Ending::TimedOut && self.times.len() < 8 * TIMED_RUNS {
            self.times.push(started.elapsed());
            self.times.sort();
        }
        if is_spoilt {
            self.stop()?;
        }
        Ok(execution)
    }
}

impl Executor for Server<'_, '_> {
    fn run(&mut self, inputs: &[&[u8]], most_hits: usize) -> Result<Vec<Execution>> {
        inputs.iter().map(|input| self.execute(input, most_hits)).collect()
    }
}

impl Drop for Server<'_, '_> {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}
