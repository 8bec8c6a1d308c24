//! All that is printed goes through here, so that users' text stays text and a closed pipe ends quietly.

use super::progress_log::ProgressLog;
use anyhow::Result;
use assize_judge::Verdict;
pub use assize_judge::text::{safe, safe_line};
use console::{Alignment, StyledObject, measure_text_width, pad_str, style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::{
    fmt::Display,
    io::{self, Write},
    sync::{Mutex, PoisonError},
    time::Duration,
};

pub struct Terminal {
    pub json: bool,
    bar: Mutex<Option<ProgressBar>>,
    /// Takes the place of the bar where standard error is no terminal.
    log: Option<ProgressLog>,
}

pub fn indented(text: &str, by: usize) -> String {
    safe(text).lines().map(|line| format!("{:by$}{line}", "")).collect::<Vec<_>>().join("\n")
}

pub fn coloured<T>(verdict: Verdict, text: T) -> StyledObject<T> {
    match verdict {
        Verdict::AC => style(text).green(),
        Verdict::JE => style(text).magenta(),
        Verdict::WA | Verdict::RTE => style(text).red(),
        _ => style(text).yellow(),
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Terminal {
    pub fn new(json: bool) -> Self {
        let log = ProgressDrawTarget::stderr().is_hidden().then(ProgressLog::default);
        Self { json, bar: Mutex::new(None), log }
    }

    /// A line for people, on standard output. The caller has made users' text [`safe`].
    pub fn say(&self, line: impl Display) {
        if !self.json {
            self.clear_progress();
            let _ = writeln!(io::stdout(), "{line}");
        }
    }

    /// The command's result for scripts, printed only under `--json`.
    pub fn document(&self, document: &impl serde::Serialize) -> Result<()> {
        if self.json {
            self.clear_progress();
            let _ = io::stdout().write_all(&json_bytes(document)?);
        }
        Ok(())
    }

    /// The first row is the heading.
    pub fn table(&self, rows: &[Vec<String>]) {
        let width = |column: usize| {
            rows.iter().filter_map(|row| row.get(column)).map(|cell| measure_text_width(cell)).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
        for (number, row) in rows.iter().enumerate() {
            let cells: Vec<_> =
                row.iter().zip(&widths).map(|(cell, width)| pad_str(cell, *width, Alignment::Left, None)).collect();
            let line = cells.join("  ");
            self.say(if number == 0 { style(line.trim_end()).bold() } else { style(line.trim_end()) });
        }
    }

    fn to_stderr(&self, label: impl Display, text: &str) {
        self.clear_progress();
        let _ = writeln!(io::stderr(), "{label}{}", safe(text));
    }

    pub fn remark(&self, text: &str) {
        self.to_stderr("", text);
    }

    pub fn warn(&self, text: &str) {
        self.to_stderr(style("warning: ").for_stderr().yellow().bold(), text);
    }

    pub fn error(&self, text: &str) {
        self.to_stderr(style("error: ").for_stderr().red().bold(), text);
    }

    /// Draws a bar on standard error, or writes a line there now and then. A total of 0 is work of unknown length.
    pub fn progress(&self, label: &str, done: u64, total: u64) {
        let label = safe_line(label);
        if let Some(log) = &self.log {
            return log.report(label, done, total);
        }
        let mut bar = self.bar.lock().unwrap_or_else(PoisonError::into_inner);
        bar.take_if(|bar| bar.message() != label).inspect(ProgressBar::finish_and_clear);
        let bar = bar.get_or_insert_with(|| {
            let template =
                if total == 0 { "{spinner} {msg}" } else { "{msg} [{bar:30}] {human_pos}/{human_len}, {eta} left" };
            let look = ProgressStyle::with_template(template).expect("a valid template").progress_chars("=> ");
            let bar = ProgressBar::new(total).with_style(look).with_message(label);
            bar.enable_steady_tick(Duration::from_millis(100));
            bar
        });
        bar.set_length(total);
        bar.set_position(done);
    }

    /// [`Self::progress`], as the libraries take it.
    pub fn reporter(&self) -> impl Fn(&str, u64, u64) + Sync {
        |label, done, total| self.progress(label, done, total)
    }

    pub fn clear_progress(&self) {
        self.log.iter().for_each(ProgressLog::clear);
        self.bar.lock().unwrap_or_else(PoisonError::into_inner).take().inspect(ProgressBar::finish_and_clear);
    }
}

pub fn json_bytes(document: &impl serde::Serialize) -> Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(document)?;
    bytes.push(b'\n');
    Ok(bytes)
}
