//! `assize print`.

use super::{
    Status, bad_input,
    destination::Destination,
    terminal::{Terminal, counted, safe_line},
};
use crate::app::App;
use anyhow::{Context, Result};
use assize_contest::package::{Programme, Task, next_label};
use assize_judge::{Error, Problem, Sought, Trial, files};
use assize_statement::{ProblemSet, Sheet};
use serde_json::json;
use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

/// Write problems as one HTML file to print, with a cover
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assize print spring-cup/ --out set.html\n  assize print triangle walk --title 'Week 3' --out week3.html"
)]
pub struct Arguments {
    /// Problems, folders of problems, or a contest's folder
    #[arg(required = true, value_name = "PROBLEM_OR_FOLDER")]
    problems: Vec<PathBuf>,
    /// The file to write
    #[arg(long, value_name = "FILE", default_value = "set.html")]
    out: PathBuf,
    /// For the cover [default: the contest's, the folder's or the one problem's]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
}

fn programme_at(app: &App, given: &Path) -> Result<Programme> {
    let path = app.locate(given)?;
    if path.is_dir()
        && let Some(programme) = Programme::read(&path)?
    {
        return Ok(programme);
    }
    let found = Problem::find_all(&path, Sought::OneOrMore)?;
    if found.is_empty() {
        return Err(bad_input(format!("{} holds no problem; give a problem, or a folder of them", given.display())));
    }
    let title = (found.len() > 1).then(|| files::file_name(&path.canonicalize().unwrap_or(path)));
    let tasks = found.into_iter().map(|path| Task { path, ..Task::default() }).collect();
    Ok(Programme { title, date: None, tasks, cautions: Vec::new() })
}

fn sheet_of(app: &App, terminal: &Terminal, task: &Task) -> Result<Sheet> {
    let problem = app.problem(&task.path)?;
    let mut sheet = Sheet::of(&problem)?;
    sheet.label = task.label.clone();
    sheet.seconds = task.seconds.or(sheet.seconds);
    if sheet.seconds.is_none() {
        terminal.progress(
            &format!("Timing the solutions of {}, to find its time limit", safe_line(&problem.name)),
            0,
            0,
        );
        let inferred = Trial::prepare(&app.judge, &problem, None).and_then(|trial| match trial.fault() {
            Some(fault) => Err(Error::Problem(fault.to_string())),
            None => trial.time_limit(),
        });
        sheet.seconds = inferred.as_ref().ok().copied();
        sheet.faults.push(match inferred {
            Ok(seconds) => {
                format!("its time limit of {seconds} s is inferred on this machine; state it in the package")
            }
            Err(Error::Input(why) | Error::Problem(why) | Error::Unavailable(why)) => {
                format!("it is printed without a time limit: {why}")
            }
            Err(other) => return Err(other.into()),
        });
    }
    sheet.faults.iter().for_each(|fault| terminal.warn(&format!("{}: {fault}", problem.name)));
    Ok(sheet)
}

pub fn run(app: &App, terminal: &Terminal, arguments: &Arguments) -> Result<Status> {
    // It must not replace a statement or a test.
    let is_other = |extension: &OsStr| !["html", "htm"].iter().any(|it| extension.eq_ignore_ascii_case(it));
    if arguments.out.extension().is_some_and(is_other) {
        return Err(bad_input("--out takes an HTML file, such as set.html, which a browser prints to PDF".into()));
    }
    let destination = Destination::new(&arguments.out, "--out")?;
    let programmes = arguments.problems.iter().map(|given| programme_at(app, given)).collect::<Result<Vec<_>>>()?;
    programmes.iter().flat_map(|it| &it.cautions).for_each(|caution| terminal.warn(caution));
    let tasks = Vec::from_iter(programmes.iter().flat_map(|programme| &programme.tasks));
    tasks.iter().for_each(|task| app.judge.hide(&task.path));

    let mut sheets: Vec<Sheet> = Vec::new();
    for task in &tasks {
        let mut sheet =
            sheet_of(app, terminal, task).with_context(|| format!("cannot print {}", task.path.display()))?;
        if sheet.label.is_empty() && tasks.len() > 1 {
            let taken = tasks.iter().map(|it| &it.label).chain(sheets.iter().map(|it| &it.label));
            sheet.label = next_label(|label| taken.clone().any(|other| other == label));
        }
        sheets.push(sheet);
    }
    let only = programmes.first().filter(|_| programmes.len() == 1);
    let usual_title = if let [sheet] = &sheets[..] { sheet.title.clone() } else { "Problems".into() };
    let title = arguments.title.clone().or_else(|| only?.title.clone()).unwrap_or(usual_title);
    let set = ProblemSet { title, date: only.and_then(|programme| programme.date.clone()), has_cover: true, sheets };
    destination.write(set.html()?.as_bytes())?;

    let out = arguments.out.to_string_lossy();
    if destination.is_replaced() {
        terminal.say(format!(
            "Wrote {} to {}. Print it from a browser.",
            counted(tasks.len(), "problem"),
            safe_line(&out)
        ));
    }
    let describe =
        |it: &Sheet| json!({ "label": it.label, "title": it.title, "seconds": it.seconds, "warnings": it.faults });
    let problems = Vec::from_iter(set.sheets.iter().map(describe));
    terminal.document(&json!({ "format": 1, "out": out, "title": set.title, "problems": problems }))?;
    Ok(Status::Fine)
}
