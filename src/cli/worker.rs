//! `assize worker`.

use super::{
    Status, bad_input, log,
    terminal::{Terminal, counted, safe_line},
};
use crate::app::App;
use anyhow::Result;
use assize_site::{Clock, Database, Worker, is_postgres};
use serde_json::json;

/// Judge the submissions of a site on PostgreSQL
#[derive(clap::Args)]
#[command(after_help = "Example:\n  assize worker --database postgres://assize@db/assize")]
pub struct Arguments {
    /// The site's database
    #[arg(long, value_name = "URL", env = "ASSIZE_DATABASE", hide_env_values = true)]
    database: String,
}

pub fn run(app: &App, terminal: &Terminal, arguments: &Arguments) -> Result<Status> {
    if !is_postgres(&arguments.database) {
        return Err(bad_input(
            "a worker needs --database postgres://…; on SQLite, `assize serve` judges by itself".into(),
        ));
    }
    log::start()?;
    terminal.progress("Looking for compilers", 0, 0);
    let languages = app.installed_languages()?;
    let jobs = app.judge.jobs();
    let database = app.wait_for(Database::postgres(&arguments.database, jobs, Clock::default()))?;
    let worker = Worker::new(app.machine(), database)?;
    terminal.say(format!("Judging {} at a time, in {}", counted(jobs, "submission"), safe_line(&languages.join(", "))));
    terminal.document(&json!({ "format": 1, "jobs": jobs, "languages": languages }))?;
    app.wait_for(worker.work(languages))?;
    Ok(Status::Fine)
}
