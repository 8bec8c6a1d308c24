use super::{
    Status,
    terminal::{Terminal, safe_line},
};
use crate::app::App;
use anyhow::Result;
use assize_judge::Trial;
use assize_reference::Oracle;
use std::{
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Instant,
};

/// Run the reference on every possible query, and store the answers
#[derive(clap::Args)]
#[command(after_help = "Example:\n  assize precompute twinprimes")]
pub struct Arguments {
    /// A problem's folder or archive, or the name of a bundled one
    problem: PathBuf,
}

pub fn run(app: &App, terminal: &Terminal, arguments: &Arguments) -> Result<Status> {
    let started = Instant::now();
    let built = AtomicBool::new(false);
    let problem = app.problem(&arguments.problem)?;
    let trial = Trial::prepare(&app.judge, &problem, None)?;
    let rows = Oracle::new(&trial)?.precompute(&app.tables(), &|label, done, total| {
        built.store(true, Relaxed);
        terminal.progress(label, done, total);
    })?;
    let built = built.into_inner();
    let name = safe_line(&problem.name);
    terminal.say(match built {
        true => format!("Stored {rows} answers for {name} in {:.1} s.", started.elapsed().as_secs_f64()),
        false => format!("The {rows} answers for {name} are already stored."),
    });
    terminal.document(&serde_json::json!({"format": 1, "problem": problem.name, "rows": rows, "built": built}))?;
    Ok(Status::Fine)
}
