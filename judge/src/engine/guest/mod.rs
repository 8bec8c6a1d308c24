//! Runs a guest's program: one that belongs to no problem, and whose output another system marks.
//!
//! A guest gives way to the judge's own work. Its run is ended, and started again later, when a borderline case has
//! need of a quiet machine.

mod built;
mod scripted;

pub use scripted::Script;

use super::{Judge, despite_mishaps};
use crate::{Error, Result, Toolchain, language::Step, parallel::lock};
use assize_sandbox::{Exceeded, RunLimits, RunReport};
use std::{
    io::{self, Write},
    sync::Arc,
    time::{Duration, Instant},
};

/// A run that prints more is ended. Up to here, what is not kept is dropped.
const MAX_PRINTED_BYTES: u64 = 256 << 20;
/// Most runs end within this time, and so never have to give way.
const GRACE: Duration = Duration::from_secs(2);
const MAX_STARTS: usize = 3;

pub struct Guest {
    /// An id.
    pub language: String,
    /// The name of the source.
    pub main: String,
    /// By their names, with the source.
    pub files: Vec<(String, Arc<[u8]>)>,
    pub input: String,
    /// Of CPU time. It may take twice as long by the clock.
    pub seconds: f64,
    pub memory_mib: u64,
    /// How much of its standard output is kept.
    pub output_bytes: usize,
    pub way: Way,
}

/// How a guest's program is built and started.
pub enum Way {
    /// By the guest's own commands.
    Scripted(Script),
    /// As a submission in its language is.
    Usual { flags: Vec<String>, arguments: Vec<String> },
}

pub enum Ending {
    /// With the compiler's message.
    NotCompiled(String),
    Ran {
        output: Vec<u8>,
        report: RunReport,
    },
    /// The machine was too busy to tell anything of the program.
    CrowdedOut,
}

/// Keeps the start of a stream.
struct Start {
    kept: Vec<u8>,
    room: usize,
}

impl Write for Start {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = self.room - self.kept.len();
        self.kept.extend(&bytes[..bytes.len().min(room)]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn limits(seconds: f64) -> RunLimits {
    let mut limits = RunLimits::new(Duration::from_secs_f64(seconds), MAX_PRINTED_BYTES);
    limits.wall = limits.wall.max(limits.cpu * 2);
    limits
}

/// Whether it ran out of time only by waiting for a core.
fn was_crowded_out(report: &RunReport, limits: &RunLimits) -> bool {
    report.exceeded == Some(Exceeded::Wall) && report.wall <= limits.wall + report.queued
}

/// One guest's stay on the machine.
struct Visit<'a> {
    judge: &'a Judge,
    guest: &'a Guest,
    toolchain: Arc<Toolchain>,
    is_abandoned: &'a dyn Fn() -> bool,
}

impl Visit<'_> {
    /// Shares the machine for one run. `run` is given a place for the output, and the test that cancels it.
    fn take_turn(
        &self,
        seconds: f64,
        run: impl FnOnce(&mut Start, RunLimits, &dyn Fn() -> bool) -> Result<RunReport>,
    ) -> Result<Ending> {
        let _shared = self.judge.share_machine();
        let started = Instant::now();
        let must_end = || (self.is_abandoned)() || started.elapsed() > GRACE && self.judge.is_machine_wanted();
        let mut output = Start { kept: Vec::new(), room: self.guest.output_bytes };
        let limits = limits(seconds);
        let report = run(&mut output, limits, &must_end)?;
        if was_crowded_out(&report, &limits) {
            return Ok(Ending::CrowdedOut);
        }
        Ok(Ending::Ran { output: output.kept, report })
    }

    /// A failure says nothing of the program, unless its language works here.
    fn require_working(&self, step: Step) -> Result<()> {
        let Toolchain { language, sightings, .. } = &*self.toolchain;
        let _testing = lock(&sightings.testing);
        if language.self_test.is_empty() || sightings.is_recent(step, &[]) {
            return Ok(());
        }
        if let Some(why) = self.judge.self_test(language)? {
            return Err(Error::Machine(format!("{} fails its self-test here: {why}", language.name)));
        }
        sightings.record(step, &[]);
        Ok(())
    }
}

impl Judge {
    /// `is_abandoned` turns true when nobody waits for the result any more.
    pub fn host(&self, guest: &Guest, is_abandoned: &dyn Fn() -> bool) -> Result<Ending> {
        let visit = Visit { judge: self, guest, toolchain: self.toolchain(&guest.language)?, is_abandoned };
        for _ in 0..MAX_STARTS {
            let ended = despite_mishaps(|| match &guest.way {
                Way::Scripted(script) => visit.follow(script),
                Way::Usual { flags, arguments } => visit.build_and_run(flags, arguments),
            });
            match ended {
                Err(error) if error.is_cancellation() && is_abandoned() => break,
                Err(error) if error.is_cancellation() => {}
                other => return other,
            }
        }
        Ok(Ending::CrowdedOut)
    }
}

#[test]
fn only_time_that_was_spent_in_the_queue_is_the_machines_fault() {
    let report = |wall, queued| RunReport {
        exit: assize_sandbox::Exit::Signal(9),
        exceeded: Some(Exceeded::Wall),
        cpu: Duration::ZERO,
        wall: Duration::from_secs(wall),
        queued: Duration::from_secs(queued),
        memory_bytes: 0,
        output_bytes: 0,
        stderr: Vec::new(),
    };
    assert!(was_crowded_out(&report(101, 98), &limits(5.0)));
    assert!(!was_crowded_out(&report(14, 3), &limits(5.0)));
}
