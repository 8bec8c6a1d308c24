//! Gradescope's file, which is there whatever goes wrong. Without it a student sees only that the autograder broke.

use crate::cli::{destination::Destination, terminal::json_bytes};
use anyhow::Result;
use assize_classroom::gradescope;
use assize_judge::Error;
use serde_json::Value;

const STOPPED: &str = "The judge was stopped before it had a verdict, so there is no score. Tell your teacher.";
const FAILED: &str =
    "This could not be judged, so there is no score. Your teacher will find the cause in the autograder's output.";

pub struct Results {
    file: Destination,
    is_finished: bool,
}

impl Results {
    /// What is written here stands if the judge is killed.
    pub fn begin(file: Destination) -> Result<Self> {
        if file.is_replaced() {
            file.write(&json_bytes(&gradescope::ungraded(STOPPED))?)?;
        }
        Ok(Self { file, is_finished: false })
    }

    pub fn finish(&mut self, results: &Value) -> Result<()> {
        self.file.write(&json_bytes(results)?)?;
        self.is_finished = true;
        Ok(())
    }

    pub fn give_up(&mut self, error: &anyhow::Error) {
        // Students read this file, and other errors may quote a secret test.
        let cause = match error.downcast_ref() {
            Some(Error::Unavailable(_) | Error::Sandbox(_)) => format!("\n\n{error}"),
            _ => String::new(),
        };
        if !self.is_finished {
            // The error that is on its way to the terminal matters more than one from here.
            let _ = self.finish(&gradescope::ungraded(&format!("{FAILED}{cause}")));
        }
    }
}
