//! How a run ended, in words.

use assize_sandbox::{Exceeded, Exit, RunReport};
use nix::sys::signal::Signal;

/// Completes "The program …".
pub(super) fn describe_end(report: &RunReport) -> String {
    match (report.exceeded, report.exit) {
        (Some(Exceeded::Cpu), _) => "ran out of time".into(),
        (Some(Exceeded::Wall), _) => "ran out of time while asleep or waiting for input".into(),
        (Some(Exceeded::Memory), _) => "used too much memory".into(),
        (Some(Exceeded::Output), _) => "printed too much".into(),
        (None, exit) => describe_exit(exit),
    }
}

/// Why a failure is not held against a program.
pub(crate) fn under_ulimit(who: &str, flag: &str) -> String {
    format!("{who} failed, and `ulimit {flag}` may be the cause. Start Assize from a shell without that limit.")
}

pub(super) fn describe_exit(exit: Exit) -> String {
    match exit {
        Exit::Code(status) => format!("exited with status {status}"),
        Exit::Signal(number) => {
            let Ok(signal) = Signal::try_from(number) else { return format!("was ended by signal {number}") };
            let meaning = match signal {
                Signal::SIGSEGV => {
                    "a segmentation fault, from a bad pointer, an index out of range or too deep a recursion"
                }
                Signal::SIGABRT => "an abort, from a failed assertion or an uncaught exception",
                Signal::SIGFPE => "an arithmetic error, such as a division by zero",
                Signal::SIGILL | Signal::SIGTRAP => "an illegal instruction, often from a missing return statement",
                Signal::SIGBUS => "a bus error, from a bad memory access",
                Signal::SIGPIPE => "a write to a closed pipe",
                Signal::SIGSYS => "a system call of another architecture",
                _ => "a signal",
            };
            format!("was ended by {meaning} ({signal})")
        }
    }
}
