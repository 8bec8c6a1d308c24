//! `assize generate`: runs a problem's generators, and writes its missing answers.

use super::{
    Status, bad_input,
    terminal::{Terminal, counted, safe_line},
};
use crate::app::App;
use anyhow::Result;
use assize_judge::{Change, Generated, Problem, Sought};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Of each kind of change. The JSON has them all.
const MOST_LISTED: usize = 10;

/// Run a problem's generators, and write its missing answers from the reference
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  assize generate staircase\n  assize generate problems/")]
pub struct Arguments {
    /// A problem's folder, or a folder of problems
    #[arg(value_name = "PROBLEM", required = true)]
    problems: Vec<PathBuf>,
}

pub fn run(app: &App, terminal: &Terminal, arguments: &Arguments) -> Result<Status> {
    let mut folders = Vec::new();
    for given in &arguments.problems {
        if !given.is_dir() {
            let shown = given.display();
            return Err(bad_input(format!("{shown} is no folder; generate writes into a problem's own folder")));
        }
        let mut found = Problem::find_all(given, Sought::OneOrMore)?;
        if found.is_empty() {
            return Err(bad_input(format!("{} holds no problem", given.display())));
        }
        // An archive cannot be written to, and holds its tests.
        found.retain(|path| path.is_dir());
        folders.extend(found);
    }
    folders.iter().for_each(|folder| app.judge.hide(folder));
    let mut status = Status::Fine;
    let mut documents = Vec::new();
    for folder in &folders {
        let generated = Problem::generate(&app.judge, folder, &terminal.reporter())?;
        print(terminal, folder, &generated);
        if generated.fault.is_some() || !kept(&generated).is_empty() {
            status = Status::Rejected;
        }
        documents.push(document(&generated));
    }
    terminal.document(&json!({ "format": 1, "problems": documents }))?;
    Ok(status)
}

fn changed(generated: &Generated, wanted: Change) -> Vec<String> {
    let paths = generated.changes.iter().filter(|(_, change)| **change == wanted);
    paths.map(|(path, _)| path.to_string_lossy().into_owned()).collect()
}

fn kept(generated: &Generated) -> Vec<String> {
    [changed(generated, Change::Kept), changed(generated, Change::Left)].concat()
}

fn document(generated: &Generated) -> Value {
    json!({
        "problem": generated.name,
        "written": changed(generated, Change::Written),
        "removed": changed(generated, Change::Removed),
        "kept": kept(generated),
        "error": generated.fault,
    })
}

fn print(terminal: &Terminal, folder: &Path, generated: &Generated) {
    let [written, removed, kept] = [Change::Written, Change::Removed, Change::Kept].map(|it| changed(generated, it));
    for (verb, paths) in [("wrote", &written), ("removed", &removed)] {
        paths.iter().take(MOST_LISTED).for_each(|path| terminal.say(format!("{verb} {}", safe_line(path))));
        if paths.len() > MOST_LISTED {
            terminal.say(format!("{verb} {} more", paths.len() - MOST_LISTED));
        }
    }
    for path in kept.iter().take(MOST_LISTED) {
        let path = folder.join(path);
        let advice = "it is kept, since a person wrote it. Delete it to have it generated";
        terminal.warn(&format!("{} differs from what would be generated; {advice}", path.display()));
    }
    for path in changed(generated, Change::Left).iter().take(MOST_LISTED) {
        let advice = "it is kept, since a person may have written it. Delete it, or give it its new name";
        terminal.warn(&format!("{} is no longer in the plan; {advice}", folder.join(path).display()));
    }
    let name = safe_line(&generated.name);
    let unchanged = generated.files.saturating_sub(written.len() + kept.len());
    terminal.say(match &generated.fault {
        Some(why) => return terminal.error(&format!("{}: {why}", generated.name)),
        None if generated.files == 0 && removed.is_empty() => format!("{name}: there is nothing to generate."),
        None => {
            let kept = if kept.is_empty() { String::new() } else { format!(", {} kept as they are", kept.len()) };
            format!(
                "{name}: {} written, {} removed, {unchanged} up to date{kept}.",
                counted(written.len(), "file"),
                removed.len()
            )
        }
    });
}
