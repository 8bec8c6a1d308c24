//! Runs untrusted programs in warm Linux sandboxes. It measures and limits them, and knows no verdicts.
//!
//! A [`Pool`] lends a [`Sandbox`] for a [`Layout`]. Four processes stand behind each run:
//!
//! ```text
//! judge ── socket ─┐
//!   launcher       │  this binary again: makes the namespaces and the cgroup, and removes the cgroup at the end
//!     zygote ──────┘  builds the root and locks itself down once; exits when the socket closes
//!       init          one for each run, PID 1 of a new PID namespace: polls the limits, kills and reaps
//!         program     PID 2
//! ```
//!
//! With [`Walls::UserAndLandlock`] the same four run without namespaces, and the program has a user of its own.
//!
//! ```no_run
//! use assize_sandbox::{Layout, Output, Pool, RunLimits, RunSpec, Walls, sealed_input};
//! use std::{os::fd::AsFd, time::Duration};
//!
//! assize_sandbox::enter_if_launcher();
//! let pool = Pool::new(4, Walls::Namespaces);
//! let (input, mut output) = (sealed_input(&mut &b"hello"[..])?, Vec::new());
//! let report = pool.lease(&Layout::new(256 << 20))?.run(RunSpec {
//!     argv: &["/usr/bin/cat".into()],
//!     env: &[],
//!     directory: assize_sandbox::SCRATCH,
//!     stdin: input.as_fd(),
//!     stdout: Output::Capture(&mut output),
//!     limits: RunLimits::new(Duration::from_secs(1), 1 << 20),
//!     cancelled: &|| false,
//! })?;
//! assert!(report.succeeded() && output == b"hello");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cgroup;
mod channel;
mod connection;
mod delegation;
mod error;
mod identity;
mod inherited;
mod pool;
mod scratch;
mod spec;
mod streams;
mod zygote;

pub use error::{Error, Fault, Obstacle};
pub use inherited::{limit_to_blame, lowered_limits};
pub use pool::{Guards, Isolation, Pool, Sandbox};
pub use scratch::Scratch;
pub use spec::{Bind, Exceeded, Exit, Layout, Output, RunLimits, RunReport, RunSpec, SCRATCH, Walls};
pub use streams::{connecting_pipe, sealed_input};
pub use zygote::enter_if_launcher;
