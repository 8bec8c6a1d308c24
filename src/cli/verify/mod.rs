mod earlier;
mod statement;
mod times;
mod view;

use super::{Status, bad_input, destination::Destination, preparing, terminal::Terminal};
use crate::app::App;
use anyhow::Result;
use assize_judge::{Error, Note, Problem, Severity, Sought, Trial, files};
use assize_reference::{Changes, Draw, Oracle, Report, VerifyOptions, Versions};
use assize_search::BranchGuide;
use assize_store::Outcomes;
use earlier::Earlier;
use std::{
    path::{Path, PathBuf},
    time::Instant,
};
use view::Verified;

/// Check that problems and their solutions are sound
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assize verify staircase\n  assize verify problems/ --strict --junit report.xml\n  assize verify problems/ --against origin/main"
)]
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
    /// List the inputs whose answers differ from those of an earlier version, and fail if there are any
    #[arg(long, value_name = "FOLDER_OR_GIT_REVISION")]
    against: Option<PathBuf>,
    /// Check the whole answer table as `submit --exhaustive` does, and build one even without `precompute`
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
    let earlier = arguments.against.as_deref().map(|name| Earlier::new(app, name)).transpose()?;
    let mut paths = Vec::new();
    let mut earlier_paths = Vec::new();
    for given in &arguments.problems {
        let located = app.locate(given)?;
        let found = Problem::find_all(&located, Sought::OneOrMore)?;
        if found.is_empty() {
            return Err(bad_input(format!(
                "{} holds no problem: no problem.yaml, problem.xml, assize.toml or .in file",
                given.display()
            )));
        }
        earlier_paths
            .extend(earlier.as_ref().map(|earlier| earlier.of(&located, &found)).transpose()?.into_iter().flatten());
        paths.extend(found);
    }
    // Each problem's data is hidden from every other's programs too.
    paths.iter().chain(earlier_paths.iter().flatten()).for_each(|path| app.judge.hide(path));
    let mut results = Vec::new();
    for (index, path) in paths.into_iter().enumerate() {
        let started = Instant::now();
        let (name, mut report) = verify_one(app, terminal, arguments, &path)?;
        let mut changes = None;
        if let Some(Earlier { name: version, .. }) = &earlier {
            match &earlier_paths[index] {
                None => report.skipped.push(format!("the comparison with {version}, which does not hold this problem")),
                Some(before) => {
                    changes = compare(app, terminal, arguments.seed, (version, before), &path, &mut report)?
                }
            }
        }
        let verified = Verified { name, path, report, changes, strict: arguments.strict, took: started.elapsed() };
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
        let mut problem = Problem::inspect(path, app.judge.cache())?;
        match problem.complete_with_notes(&app.judge) {
            Err(Error::Unavailable(why) | Error::Input(why)) => problem.notes.push(Note::new(Severity::Fatal, "", why)),
            other => other?,
        }
        let outdated = "this is out of date, since what gives it has changed; run `assize generate`";
        problem.notes.extend(problem.stale_test(&app.judge).map(|path| Note::new(Severity::Warning, path, outdated)));
        problem.notes.extend(statement::faults(&problem)?);
        let outcomes = if arguments.no_cache { Outcomes::default() } else { preparing::outcomes(app, terminal, path) };
        let draw = Draw::new(arguments.seed, arguments.draw, arguments.exhaustive);
        let tables = app.tables();
        let progress = terminal.reporter();
        terminal.progress(&format!("Preparing {}", problem.name), 0, 0);
        let report = assize_reference::verify(
            &app.judge,
            &mut problem,
            &VerifyOptions::new(draw, &outcomes, &tables, &progress),
        )?;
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

/// Compares a problem with its earlier `version`. A change is an error in the report, and so is a failure to compare.
fn compare(
    app: &App,
    terminal: &Terminal,
    seed: u64,
    (version, before): (&str, &Path),
    after: &Path,
    report: &mut Report,
) -> Result<Option<Changes>> {
    let find_changes = || {
        // The earlier version may have faults that this one mends, and still have answers.
        let mut before = Problem::inspect(before, app.judge.cache())?;
        before.complete_with_notes(&app.judge)?;
        let after = Problem::load(after, app.judge.cache())?.complete(&app.judge)?;
        let before = Trial::prepare(&app.judge, &before, None)?;
        let after = Trial::prepare(&app.judge, &after, None)?;
        let before = Oracle::unchecked(&before)?;
        let after = Oracle::unchecked(&after)?;
        let progress = terminal.reporter();
        let tables = app.tables();
        Versions { before: &before, after: &after, tables: &tables, guide: &BranchGuide, seed, progress: &progress }
            .changes()
    };
    let (text, changes) = match find_changes() {
        Ok(changes) => (view::describe(&changes, version), Some(changes)),
        Err(Error::Input(why) | Error::Problem(why) | Error::Unavailable(why)) => {
            (Some(format!("its answers cannot be compared with those of {version}: {why}")), None)
        }
        Err(other) => return Err(other.into()),
    };
    report.notes.extend(text.map(|text| Note::new(Severity::Error, "", text)));
    Ok(changes)
}
