//! `history` and `show`.

use super::{
    Status, bad_input,
    terminal::{Terminal, indented, safe_line},
    verdict_view,
};
use crate::app::App;
use anyhow::Result;
use assize_judge::{files, text};
use jiff::{Timestamp, tz::TimeZone};
use serde_json::json;
use std::path::PathBuf;

/// List earlier judgements, newest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  assize history --problem twinprimes")]
pub struct ListArguments {
    /// Only this problem's
    #[arg(long, value_name = "PROBLEM")]
    problem: Option<PathBuf>,
    /// How many to list
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: u32,
}

/// Show an earlier judgement, with its source
#[derive(clap::Args)]
#[command(after_help = "Example:\n  assize show 12")]
pub struct ShowArguments {
    /// An id from `assize history` [default: the last]
    id: Option<i64>,
}

pub fn list(app: &App, terminal: &Terminal, arguments: &ListArguments) -> Result<Status> {
    let problem = arguments.problem.as_deref().map(files::file_name);
    let entries = app.history()?.recent(problem.as_deref(), arguments.limit)?;
    let mut rows = vec![["Id", "When", "Problem", "Submission", "Verdict", "Score"].map(String::from).to_vec()];
    for entry in &entries {
        let when =
            entry.judged_at.parse::<Timestamp>()?.to_zoned_datetime(TimeZone::system()).strftime("%F %R").to_string();
        let score = verdict_view::rounded(entry.score).to_string();
        rows.push(vec![
            entry.id.to_string(),
            when,
            safe_line(&entry.problem),
            safe_line(&entry.submission),
            entry.verdict.clone(),
            score,
        ]);
    }
    match problem {
        _ if !entries.is_empty() => terminal.table(&rows),
        Some(name) => {
            terminal.say(format!("Nothing has been judged for `{}`; `assize history` lists all.", safe_line(&name)))
        }
        None => terminal.say("Nothing has been judged yet."),
    }
    terminal.document(&json!({"format": 1, "judgements": entries}))?;
    Ok(Status::Fine)
}

pub fn show(app: &App, terminal: &Terminal, ShowArguments { id }: &ShowArguments) -> Result<Status> {
    let mut history = app.history()?;
    let id = id
        .or(history.recent(None, 1)?.first().map(|last| last.id))
        .ok_or_else(|| bad_input("nothing has been judged yet".into()))?;
    let found = history.get(id)?;
    let (judgement, source) =
        found.ok_or_else(|| bad_input(format!("there is no judgement {id}; `assize history` lists them")))?;
    verdict_view::print(terminal, &judgement);
    let mut document = serde_json::to_value(&judgement)?;
    document["id"] = json!(id);
    for (path, content) in &source.files {
        let content = text::decode(content);
        terminal.say(format!(
            "\n{}\n{}",
            console::style(safe_line(path)).bold(),
            indented(&content.replace("\r\n", "\n"), 4)
        ));
        document["source"][path] = json!(content);
    }
    terminal.document(&document)?;
    Ok(Status::Fine)
}
