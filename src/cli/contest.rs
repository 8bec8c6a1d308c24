//! `assize contest`.

use super::{
    Status, bad_input, serve,
    terminal::{Terminal, safe_line},
};
use crate::app::App;
use anyhow::Result;
use assize_contest::{
    Span,
    package::{Entrant, Package, read_list},
};
use assize_judge::files;
use assize_site::{Holding, Site, Slips};
use serde_json::json;
use std::{
    fs,
    path::{Path, PathBuf},
};

/// Hold a contest: serve the site, with a folder's problems and teams
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assize contest spring-cup/ --start now\n  assize contest spring-cup/ --teams teams.csv --listen 0.0.0.0:8080 --url http://judge.local:8080\n\nAfter a stop or a crash, the same command goes on with the contest."
)]
pub struct Arguments {
    /// It holds contest.yaml and the problem packages
    folder: PathBuf,
    /// A list of teams [default: teams.csv, .xlsx, .tsv, .txt, .json or .yaml in the folder]
    #[arg(long, value_name = "FILE")]
    teams: Option<PathBuf>,
    /// Start `now`, or after a time such as 10m, unless it has started [default: as contest.yaml or the jury says]
    #[arg(long, value_name = "WHEN", value_parser = wait)]
    start: Option<Span>,
    #[command(flatten)]
    server: serve::Server,
}

fn wait(typed: &str) -> Result<Span, String> {
    let wait = if typed.eq_ignore_ascii_case("now") {
        Some(Span(0))
    } else {
        typed.contains(char::is_alphabetic).then(|| Span::typed(typed)).flatten()
    };
    wait.ok_or_else(|| {
        "give `now`, or a wait such as 10m; a time of day goes into contest.yaml, as `start_time`".into()
    })
}

fn teams_in(path: &Path) -> Result<Vec<Entrant>> {
    let content = fs::read(path).map_err(|cause| bad_input(format!("cannot read {}: {cause}", path.display())))?;
    Ok(read_list(&files::file_name(path), &content)?)
}

/// They go into the state folder, since a contest's own is often shared. Earlier ones stay. Returns the page's path.
fn keep(app: &App, slips: &Slips) -> Result<PathBuf> {
    let folder = app.data.join("passwords");
    files::create_private_folder(&folder)?;
    let path_of = |number| folder.join(format!("{}-{number}.html", slips.id));
    let page = (1..).map(path_of).find(|path| !path.exists()).expect("numbers never end");
    files::write_privately(&page.with_extension("csv"), &slips.as_csv()?)?;
    files::write_privately(&page, slips.as_html()?.as_bytes())?;
    Ok(page)
}

fn set_up(app: &App, terminal: &Terminal, site: &Site, holding: Holding) -> Result<serve::Greeting> {
    terminal.progress("Reading the problems, and making the teams' passwords", 0, 0);
    let mut passwords = None;
    let keeping = |slips: &Slips| keep(app, slips).map(|page| passwords = Some(page));
    let (address, cautions) = app.wait_for(site.hold_contest(holding, keeping))?;
    cautions.iter().for_each(|caution| terminal.warn(caution));
    let mut lines = vec![format!("The contest is at {address}"), format!("Its jury's page is at {address}/jury")];
    if let Some(page) = &passwords {
        let page = safe_line(&page.to_string_lossy());
        lines.push(format!("Print the teams' passwords from {page}, or take the .csv beside it"));
    }
    let fields = json!({ "contest": address, "passwords": passwords.map(|page| page.with_extension("csv")) });
    Ok(serve::Greeting { lines, fields })
}

pub fn run(app: &App, terminal: &Terminal, arguments: &Arguments) -> Result<Status> {
    let teams = arguments.teams.as_deref().map(teams_in).transpose()?;
    // A slip in a file is told before a database is made or a port is taken.
    Package::read(&arguments.folder, teams.clone())?;
    [&arguments.folder].into_iter().chain(&arguments.teams).for_each(|path| app.judge.hide(path));
    let holding = Holding { folder: arguments.folder.clone(), teams, starts_in: arguments.start };
    serve::serve(app, terminal, &arguments.server, |site| set_up(app, terminal, site, holding))
}
