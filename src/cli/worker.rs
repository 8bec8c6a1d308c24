use super::{
    Status, bad_input,
    terminal::{Terminal, counted, safe_line},
};
use crate::{
    app::App,
    queue::Worker,
    store::site::{Database, is_postgres},
};
use anyhow::Result;
use serde_json::json;
use std::sync::Arc;

/// Judge the submissions of a site on PostgreSQL
#[derive(clap::Args)]
#[command(after_help = "Example:\n  assize worker --database postgres://assize@db/assize")]
pub struct Arguments {
    /// The site's database
    #[arg(long, value_name = "URL", env = "ASSIZE_DATABASE", hide_env_values = true)]
    database: String,
}

pub fn run(app: Arc<App>, terminal: &Terminal, arguments: &Arguments) -> Result<Status> {
    if !is_postgres(&arguments.database) {
        return Err(bad_input(
            "a worker needs --database postgres://…; on SQLite, `assize serve` judges by itself".into(),
        ));
    }
    terminal.progress("Looking for compilers", 0, 0);
    let (languages, jobs) = (app.installed_languages()?, app.judge.jobs());
    let pool = app.wait_for(Database::postgres(&arguments.database, jobs))?;
    let worker = Worker::new(app.clone(), pool.clone(), Terminal::warner())?;
    terminal.say(format!("Judging {} at a time, in {}", counted(jobs, "submission"), safe_line(&languages.join(", "))));
    terminal.document(&json!({ "format": 1, "jobs": jobs, "languages": languages }))?;
    if let Database::Postgres(pool) = pool {
        app.wait_for(worker.work_with_others(pool, languages));
    }
    Ok(Status::Fine)
}
