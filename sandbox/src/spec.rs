//! What a caller asks for, and what it gets back.

use serde::{Deserialize, Serialize};
use std::{io::Write, os::fd::BorrowedFd, path::PathBuf, time::Duration};

/// The only writable folder inside a sandbox. `/tmp` links to it, unless a toolchain is mounted there.
pub const SCRATCH: &str = "/scratch";

/// What keeps a program from the host, beside the system-call filter and the limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Walls {
    Namespaces,
    /// A user of its own, and Landlock. It takes root, and is for containers that allow no namespaces.
    UserAndLandlock,
}

/// A host file or folder, shown read-only inside.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bind {
    pub source: PathBuf,
    pub target: PathBuf,
}

/// Everything that is fixed for a sandbox's life. The system's programs and libraries are always mounted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    pub binds: Vec<Bind>,
    /// Whether the program may start processes. It may always start threads.
    pub may_fork: bool,
    /// Whether its processes may talk over TCP. The loopback interface is the sandbox's own, and there is no other.
    pub loopback: bool,
    /// Whether every run gets the same addresses and the same random bytes from the kernel.
    pub repeatable: bool,
    /// The most threads and processes alive at once.
    pub tasks: u64,
    pub memory_bytes: u64,
    pub scratch_bytes: u64,
    pub scratch_inodes: u64,
}

impl Layout {
    pub fn new(memory_bytes: u64) -> Self {
        Self {
            binds: Vec::new(),
            may_fork: false,
            loopback: false,
            repeatable: false,
            tasks: 128,
            memory_bytes,
            scratch_bytes: 64 << 20,
            scratch_inodes: 4096,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RunLimits {
    /// Summed over all threads and processes.
    pub cpu: Duration,
    /// Time spent queueing for a core does not count, up to ten times this limit.
    pub wall: Duration,
    pub(crate) stdout_bytes: u64,
    pub(crate) stderr_bytes: u64,
}

impl RunLimits {
    pub fn new(cpu: Duration, stdout_bytes: u64) -> Self {
        Self { cpu, wall: cpu + Duration::from_secs(1), stdout_bytes, stderr_bytes: stdout_bytes.max(64 << 20) }
    }
}

/// Where standard output goes.
pub enum Output<'a> {
    /// Counted against the limit and copied here.
    Capture(&'a mut dyn Write),
    /// Straight to another program, uncounted.
    Pipe(BorrowedFd<'a>),
}

pub struct RunSpec<'a, 'out> {
    /// The first word is a path inside the sandbox; there is no search.
    pub argv: &'a [String],
    /// The whole environment, as `NAME=value`.
    pub env: &'a [String],
    pub directory: &'a str,
    pub stdin: BorrowedFd<'a>,
    pub stdout: Output<'out>,
    pub limits: RunLimits,
    /// Asked every few milliseconds; true ends the run with [`crate::Error::Cancelled`].
    pub cancelled: &'a dyn Fn() -> bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exceeded {
    Cpu,
    Wall,
    Memory,
    Output,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunReport {
    pub exit: Exit,
    /// Set whenever a limit was passed, even if the program then ended by itself.
    pub exceeded: Option<Exceeded>,
    pub cpu: Duration,
    pub wall: Duration,
    /// Time spent waiting for a core. Measured only once the wall limit is near.
    pub queued: Duration,
    pub memory_bytes: u64,
    /// Bytes written to standard output and standard error together.
    pub output_bytes: u64,
    /// The start and the end of standard error.
    pub stderr: Vec<u8>,
}

impl RunReport {
    pub fn succeeded(&self) -> bool {
        self.exit == Exit::Code(0) && self.exceeded.is_none()
    }

    pub(crate) fn killed(exceeded: Option<Exceeded>) -> Self {
        Self {
            exit: Exit::Signal(libc::SIGKILL),
            exceeded,
            cpu: Duration::ZERO,
            wall: Duration::ZERO,
            queued: Duration::ZERO,
            memory_bytes: 0,
            output_bytes: 0,
            stderr: Vec::new(),
        }
    }
}
