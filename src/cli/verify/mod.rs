mod view;

use super::{
    Status, bad_input,
    destination::Destination,
    preparing::{self, find_problems},
    terminal::Terminal,
};
use crate::{app::App, store::Outcomes};
use anyhow::Result;
use assize_judge::{Error, Note, Problem, Severity, files};
use assize_reference::{Draw, Report, VerifyOptions};
use std::{
    path::{Path, PathBuf},
    time::Instant,
};
use view::Verified;

/// Check that problems and their solutions are sound
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  assize verify staircase\n  assize verify problems/ --strict --junit report.xml")]
pub struct Arguments {
    /// Problems, or folders of problems
    #[arg(required = true, value_name = "PROBLEM")]
    problems: Vec<PathBuf>,
    /// Write a JUnit XML report
    #[arg(long, value_name = "PATH")]
    junit: Option<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Compare the accepted solutions with the reference on the whole answer table
    #[arg(long)]
    exhaustive: bool,
    /// Run every case again, whatever has been run before
    #[arg(long)]
    no_cache: bool,
    /// The seed of the drawn inputs, fixed so that CI gives the same result twice
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many inputs to draw, or queries where an input holds several [default: 20 inputs, with at most 3000 queries]
    #[arg(long, value_name = "N")]
    draw: Option<u64>,
}

pub fn run(app: &App, terminal: &Terminal, arguments: &Arguments) -> Result<Status> {
    let junit = arguments.junit.as_deref().map(|path| Destination::new(path, "--junit")).transpose()?;
    let mut paths = Vec::new();
    for given in &arguments.problems {
        let found = find_problems(&app.locate(given)?, 0)?;
        if found.is_empty() {
            return Err(bad_input(format!(
                "{} holds no problem: no problem.yaml, assize.toml or .in file",
                given.display()
            )));
        }
        paths.extend(found);
    }
    // Each problem's data is hidden from every other's programs too.
    paths.iter().for_each(|path| app.judge.hide(path));
    let mut results = Vec::new();
    for path in paths {
        let started = Instant::now();
        let (name, report) = verify_one(app, terminal, arguments, &path)?;
        let verified = Verified { name, path, report, strict: arguments.strict, took: started.elapsed() };
        view::print(terminal, &verified);
        results.push(verified);
    }
    view::print_total(terminal, &results);
    terminal.document(&view::document(&results))?;
    if let Some(junit) = junit {
        junit.write(view::junit(&results)?.as_bytes())?;
    }
    Ok(if results.iter().all(Verified::ok) { Status::Fine } else { Status::Rejected })
}

fn verify_one(app: &App, terminal: &Terminal, arguments: &Arguments, path: &Path) -> Result<(String, Report)> {
    let verify = || {
        let problem = Problem::inspect(path, app.judge.cache())?;
        let outcomes = if arguments.no_cache { Outcomes::default() } else { preparing::outcomes(app, terminal, path) };
        let (draw, tables) = (Draw::new(arguments.seed, arguments.draw, arguments.exhaustive), app.tables());
        let progress = terminal.reporter();
        terminal.progress(&format!("Preparing {}", problem.name), 0, 0);
        let report =
            assize_reference::verify(&app.judge, &problem, &VerifyOptions::new(draw, &outcomes, &tables, &progress))?;
        outcomes.forget_stale();
        anyhow::Ok((problem.name, report))
    };
    // One unreadable problem fails, and the others are still checked.
    verify().or_else(|error| match error.downcast_ref() {
        Some(Error::Input(why) | Error::Problem(why)) => {
            let mut report = Report::default();
            report.notes.push(Note::new(Severity::Fatal, "", why));
            Ok((files::file_name(path), report))
        }
        _ => Err(error),
    })
}
