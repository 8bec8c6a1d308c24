//! `submit --server`: hands a program to a site, and waits for its verdict.

use super::connection::{Connection, Trouble};
use crate::{
    app::App,
    cli::{
        bad_input,
        terminal::{Terminal, safe_line},
        verdict_view,
    },
};
use anyhow::{Context, Result};
use assize_judge::{Source, VisibleFailure, text};
use console::style;
use serde_json::{Value, json};
use std::{
    collections::BTreeMap,
    thread,
    time::{Duration, Instant},
};

/// What follows a site's own address in that of a course.
const COURSES: &str = "/courses/";
const POLL_EVERY: Duration = Duration::from_millis(250);
/// A site that is silent or restarts is waited for so long.
const PATIENCE: Duration = Duration::from_secs(60);
/// A search that waits behind others is left to its page.
const PATIENCE_FOR_A_HUNT: Duration = Duration::from_secs(30);

/// A submission that a site has stored.
pub struct Stored<'a> {
    app: &'a App,
    terminal: &'a Terminal,
    connection: Connection<'a>,
    /// In the API.
    path: String,
    pub page: String,
}

fn handin(app: &App, problem: &str, source: &Source) -> Result<Value> {
    // What a build left in a folder is no part of the program.
    let texts = source.files.iter().map(|(name, content)| (name, text::decode(content)));
    let mut files: BTreeMap<_, _> = texts.filter(|(_, text)| source.files.len() == 1 || !text.contains('\0')).collect();
    let rank = |name: &&String| (source.start.as_ref() != Some(name), app.judge.language_of(name).is_none());
    let first = files.keys().copied().min_by_key(rank);
    let first = first.ok_or_else(|| bad_input(format!("{} holds no source file", source.name)))?;
    let text = files.remove(first);
    Ok(json!({ "problem": problem, "file_name": first, "source": text, "files": files, "language": source.language }))
}

impl<'a> Stored<'a> {
    pub fn hand_in(
        app: &'a App,
        terminal: &'a Terminal,
        server: &'a str,
        problem: &str,
        source: &Source,
    ) -> Result<Self> {
        let (site, course) = server.split_at(server.find(COURSES).unwrap_or(server.len()));
        let connection = Connection::new(site)?;
        terminal.progress("Submitting", 0, 0);
        let receipt = connection.post(&format!("{course}/submissions"), handin(app, problem, source)?)?;
        let path = format!("/submissions/{}", receipt["id"]);
        Ok(Self { app, terminal, connection, page: format!("{site}{path}"), path })
    }

    fn pause(&self, time: Duration) -> Result<()> {
        let start = Instant::now();
        while start.elapsed() < time {
            self.app.judge.check_interrupted()?;
            thread::sleep(POLL_EVERY);
        }
        Ok(())
    }

    fn ask_patiently(&self, path: &str) -> Result<Value> {
        let start = Instant::now();
        loop {
            match self.connection.get(path) {
                Err(Trouble::Passing(_, pause)) if start.elapsed() < PATIENCE => {
                    self.terminal.progress("The submission is stored. Waiting for the site to answer", 0, 0);
                    self.pause(pause.unwrap_or_default().clamp(POLL_EVERY, PATIENCE))?;
                }
                other => return Ok(other?),
            }
        }
    }

    fn wait_until_done(&self) -> Result<Value> {
        loop {
            let state = self.ask_patiently(&self.path)?;
            if state["status"] == "done" {
                return Ok(state);
            }
            let done = state["progress"]["cases"].as_array().map_or(0, Vec::len);
            let step = if state["status"] == "queued" { "Waiting in the queue" } else { "Judging" };
            self.terminal.progress(step, done as u64, state["progress"]["total"].as_u64().unwrap_or(0));
            self.pause(POLL_EVERY)?;
        }
    }

    /// The submission as the API gives it, once it has its verdict.
    pub fn when_done(&self) -> Result<Value> {
        let is_stored = || format!("the submission is stored, and its verdict will be at {}", self.page);
        self.wait_until_done().with_context(is_stored)
    }

    /// Shows the find of the search that the site starts where only secret cases fail. The verdict needs none of it.
    pub fn show_hunt(&self) {
        let start = Instant::now();
        let ask = || self.connection.get(&format!("{}/hunt", self.path)).ok();
        while let Some(mut hunt) = ask() {
            if hunt["is_done"] == true {
                let is_sure = hunt["find"]["doubt"].is_null();
                let find = serde_json::from_value(hunt["find"].take()).ok().filter(|_| is_sure);
                return find.into_iter().for_each(|find| self.show_find(find));
            }
            self.terminal.progress("Searching for a failing input that you may see", 0, 0);
            if start.elapsed() > PATIENCE_FOR_A_HUNT || self.pause(POLL_EVERY).is_err() {
                return self.terminal.say(safe_line(&format!("A search for a failing input goes on at {}", self.page)));
            }
        }
    }

    fn show_find(&self, VisibleFailure { verdict, failure }: VisibleFailure) {
        let heading = format!("{} on an input that a search has found", verdict.meaning());
        self.terminal.say(format!("\n{}", style(heading).bold()));
        verdict_view::print_failure(self.terminal, &failure);
    }
}
