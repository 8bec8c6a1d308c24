//! A process that runs beside a test or a benchmark.

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::Value;
use std::process::{Child, Command, Stdio};

/// It is killed when dropped.
pub struct Process(pub Child);

impl Process {
    /// Returns once the command has printed its document.
    pub fn start(command: &mut Command) -> (Self, Value) {
        let mut process = Self(command.arg("--json").stdout(Stdio::piped()).spawn().unwrap());
        let printed = serde_json::Deserializer::from_reader(process.0.stdout.take().unwrap()).into_iter().next();
        (process, printed.expect("it ended without a word").unwrap())
    }

    /// Returns its exit status.
    pub fn end(&mut self, signal: Signal) -> Option<i32> {
        kill(Pid::from_raw(self.0.id() as i32), signal).unwrap();
        self.0.wait().unwrap().code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
