//! A problem's statement as safe HTML, with its mathematics as MathML, and the files that go with it.

pub mod apart;
mod cleaning;
pub mod exporting;
mod files;
mod latex;
mod markdown;
mod mathematics;
mod pasting;
mod printing;
mod samples;
#[cfg(test)]
mod tests;
mod unshown;

pub use files::File;
pub use printing::{ProblemSet, Sheet};
pub use samples::{SamplePart, sample_parts};

use anyhow::Result;
use assize_judge::{Error, Problem, text};
use files::{Files, Medium};
use mathematics::Mathematics;
use regex::Regex;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, path::Path};

/// For the class `statement`. It looks for [`MATH_FONT`] at `/math.otf`.
pub const STYLE: &str = include_str!("../templates/statement.css");
pub static MATH_FONT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/math.otf"));

/// Of one that is shown as it was written.
const PLAIN_BYTES: usize = 1 << 20;
const MAX_FAULTS: usize = 20;
const QUOTED_BYTES: usize = 80;

/// What it takes to render a statement.
#[derive(Serialize, Deserialize)]
struct Job {
    written: String,
    is_latex: bool,
    files: Files,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Statement {
    pub html: String,
    /// Each says in a clause what is not shown as it should be.
    pub faults: Vec<String>,
    /// Those of the faults that are a picture or a link that leads to no file.
    pub missing_files: Vec<String>,
    /// Whether `files` has the statement itself, as [`Self::PDF_NAME`].
    pub has_pdf: bool,
    /// The only files of the problem that may be served, by the name that the page uses.
    pub files: BTreeMap<String, File>,
    /// The names of those that come from `attachments/`.
    pub attachments: Vec<String>,
}

/// What both readers of markup write to, beside their HTML.
struct Page {
    files: Files,
    mathematics: Mathematics,
    faults: Vec<String>,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// A piece of the statement, for a message.
fn quoted(written: &str) -> String {
    let line = written.split_whitespace().collect::<Vec<_>>().join(" ");
    format!("`{}`", text::head(line.as_bytes(), QUOTED_BYTES))
}

/// A sample's log of an exchange, with its speakers named.
pub fn transcript(log: &str) -> String {
    let spoken = |line: &str| match line.split_at_checked(1) {
        Some(("<", said)) => format!("Judge:  {said}\n"),
        Some((">", said)) => format!("You:    {said}\n"),
        _ => format!("{line}\n"),
    };
    log.lines().map(spoken).collect()
}

impl Page {
    /// One that cannot be read is shown as it was written.
    fn formula(&mut self, written: &str, is_block: bool) -> String {
        self.mathematics.convert(written, is_block).unwrap_or_else(|why| {
            self.faults.push(format!("the formula {} is shown as it was written: {why}", quoted(written)));
            format!("<code>{}</code>", escaped(written))
        })
    }

    /// A browser shows no PDF as a picture, and nothing is loaded from other sites, so those become links.
    fn picture(&mut self, written: &str, description: &str) -> String {
        let target = escaped(written);
        let description = escaped(description);
        if self.files.is_shown_in_place(written) {
            return format!("<img src=\"{target}\" alt=\"{description}\">");
        }
        self.faults.push(format!(
            "the picture {} is only linked to; put it beside the statement as PNG or SVG",
            quoted(written)
        ));
        format!("<a href=\"{target}\">Figure {description}</a>")
    }
}

impl Statement {
    pub const PDF_NAME: &str = "statement.pdf";

    /// `address` is that of the folder that the page finds the files in.
    pub fn of(problem: &Problem, address: &str) -> Result<Self> {
        Self::for_medium(problem, address, Medium::Screen)
    }

    fn for_medium(problem: &Problem, address: &str, medium: Medium) -> Result<Self> {
        let mut statement = match problem.read_statement() {
            Ok(None) => Self::default(),
            Ok(Some((path, written))) => {
                let files = Files::new(&problem.root, path.parent().unwrap_or(&path), address, medium);
                let job = Job { written, is_latex: files::extension(&path) == "tex", files };
                let fault = "it takes too much time or memory to lay out, and is shown as it was written";
                apart::render(&job)?.unwrap_or_else(|| Self::plain(&job.written, fault.into()))
            }
            Err(Error::Input(why)) => Self::plain(&format!("The statement cannot be shown: {why}."), why),
            Err(other) => return Err(other.into()),
        };
        statement.add_attachments(problem)?;
        statement.withhold_secrets(&problem.root, problem);
        if let Some(pdf) = problem.find_statement(&["pdf"]) {
            statement.has_pdf = true;
            statement.files.insert(Self::PDF_NAME.into(), File::at(pdf));
        }
        Ok(statement)
    }

    fn plain(written: &str, fault: String) -> Self {
        let html = format!("<pre>{}</pre>", escaped(&text::head(written.as_bytes(), PLAIN_BYTES)));
        Self { html, faults: vec![fault], ..Self::default() }
    }

    fn render(job: Job) -> Self {
        let mut page = Page { files: job.files, mathematics: Mathematics::new(), faults: Vec::new() };
        let read = if job.is_latex { latex::to_html } else { markdown::to_html };
        let html = read(&job.written, &mut page);
        let (html, files) = cleaning::clean(&html, page.files);
        let mut faults = Vec::new();
        for fault in page.faults.into_iter().chain(files.faults.clone()) {
            if faults.len() < MAX_FAULTS && !faults.contains(&fault) {
                faults.push(fault);
            }
        }
        Self { html, faults, missing_files: files.faults, files: files.adopted, ..Self::default() }
    }

    fn add_attachments(&mut self, problem: &Problem) -> Result<()> {
        for path in files::attachments(&problem.root)? {
            self.attachments.push(files::name_for(&mut self.files, path));
        }
        Ok(())
    }

    /// `root` is where the statement was read. If that is a copy of the problem, it has lost its symbolic links.
    pub fn withhold_secrets(&mut self, root: &Path, problem: &Problem) {
        let inside = |file: &File| file.path.strip_prefix(root).unwrap_or(&file.path).to_owned();
        let is_open =
            |name: &str, file: &File| self.has_pdf && name == Self::PDF_NAME || problem.may_publish(&inside(file));
        for (_, file) in self.files.extract_if(.., |name, file| !is_open(name, file)) {
            let inside = inside(&file);
            let advice = "if students should have it, put a copy in attachments/ under another name";
            self.faults.push(format!(
                "{} is not offered, since it may be a secret test or a solution; {advice}",
                inside.display()
            ));
        }
        self.attachments.retain(|name| self.files.contains_key(name));
    }
}
