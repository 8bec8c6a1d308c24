//! How a run ended, in Jobe's terms.

use assize_judge::guest::Ending;
use assize_sandbox::{Exceeded, Exit, RunReport};
use nix::sys::signal::Signal;
use serde::Serialize;

const COMPILE_ERROR: u8 = 11;
const RUNTIME_ERROR: u8 = 12;
const TIME_LIMIT: u8 = 13;
const SUCCESS: u8 = 15;
const MEMORY_LIMIT: u8 = 17;
/// CodeRunner gives no mark for it, and has the student try again.
const OVERLOAD: u8 = 21;

#[derive(Default, Serialize)]
pub struct RunResult {
    /// Always null, since no result is kept to be asked for later.
    run_id: (),
    outcome: u8,
    cmpinfo: String,
    stdout: String,
    stderr: String,
}

/// What is not UTF-8 is given as ASCII, with escapes such as `\xc0`.
fn as_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|fault| {
        let mut text = String::new();
        for &byte in fault.as_bytes() {
            match byte {
                b'\t' | b'\n' | b'\r' | b' '..=b'~' => text.push(byte.into()),
                _ => text.push_str(&format!("\\x{byte:02x}")),
            }
        }
        text
    })
}

/// As a shell says it.
fn describe_signal(number: i32) -> String {
    match Signal::try_from(number) {
        Ok(Signal::SIGSEGV) => "Segmentation fault".into(),
        Ok(Signal::SIGABRT) => "Aborted".into(),
        Ok(Signal::SIGFPE) => "Floating point exception".into(),
        Ok(Signal::SIGXFSZ) => "File size limit exceeded".into(),
        Ok(signal) => format!("Ended by {signal}"),
        Err(_) => format!("Ended by signal {number}"),
    }
}

/// With the text of standard error. That text makes a run-time error, and the exit status does not.
fn outcome_of(report: RunReport) -> (u8, String) {
    let stderr = as_text(report.stderr);
    match (report.exceeded, report.exit) {
        // Jobe lets a program that prints for ever run out of time. With any text here, CodeRunner would see a crash.
        (Some(Exceeded::Cpu | Exceeded::Wall | Exceeded::Output), _) => (TIME_LIMIT, String::new()),
        (Some(Exceeded::Memory), _) => (MEMORY_LIMIT, String::new()),
        (None, Exit::Signal(number)) => (RUNTIME_ERROR, format!("{stderr}{}\n", describe_signal(number))),
        (None, Exit::Code(_)) if stderr.is_empty() => (SUCCESS, stderr),
        (None, Exit::Code(_)) => (RUNTIME_ERROR, stderr),
    }
}

impl From<Ending> for RunResult {
    fn from(ending: Ending) -> Self {
        match ending {
            Ending::CrowdedOut => Self { outcome: OVERLOAD, ..Self::default() },
            Ending::NotCompiled(cmpinfo) => Self { outcome: COMPILE_ERROR, cmpinfo, ..Self::default() },
            Ending::Ran { output, report } => {
                let (outcome, stderr) = outcome_of(report);
                Self { outcome, stdout: as_text(output), stderr, ..Self::default() }
            }
        }
    }
}
