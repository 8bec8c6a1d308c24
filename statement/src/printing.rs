//! A set of problems as one HTML file for paper. It holds only what the site shows to students.

use super::{
    MATH_FONT, STYLE, SamplePart, Statement,
    files::Medium,
    pasting::{MAX_PAGES, data_address, pictures_of},
    pattern, quoted, sample_parts,
};
use anyhow::Result;
use askama::Template;
use assize_judge::{Kind, Problem};
use percent_encoding::percent_decode_str;
use regex::Captures;

/// Stands for the folder of a statement's files, until they are pasted in.
const FILES: &str = "/files-to-paste";
const MAX_SAMPLES: usize = 100;
const MAX_SAMPLE_BYTES: usize = 8 << 10;

#[derive(Template)]
#[template(path = "set.html")]
pub struct ProblemSet {
    pub title: String,
    pub date: Option<String>,
    pub has_cover: bool,
    pub sheets: Vec<Sheet>,
}

/// One problem's pages.
pub struct Sheet {
    /// Such as `A`. It may be empty.
    pub label: String,
    pub title: String,
    pub seconds: Option<f64>,
    /// Each says in a clause what is not shown as it should be.
    pub faults: Vec<String>,
    memory_mib: u64,
    /// Such as its points.
    remarks: Vec<String>,
    html: String,
    /// Of a statement that is only a PDF.
    pages: Vec<String>,
    attachments: Vec<String>,
    signatures: Vec<String>,
    samples: Vec<Vec<SamplePart>>,
}

/// Pictures are pasted in, and a link to a file keeps only its text.
fn self_contained(statement: &Statement, faults: &mut Vec<String>) -> String {
    let paste = |found: &Captures| {
        let name = percent_decode_str(&found["name"]).decode_utf8_lossy();
        // One that is missing has been withheld, which is a fault already.
        let Some(file) = statement.files.get(&*name).filter(|_| &found["attribute"] == "src") else {
            return found["tag"].to_owned();
        };
        let picture = pictures_of(file, 1).map(|pictures| format!(" src=\"{}\"", pictures[0]));
        let left_out = |why: &String| faults.push(format!("the picture {} is left out: {why}", quoted(&name)));
        found["tag"].to_owned() + &picture.inspect_err(left_out).unwrap_or_default()
    };
    // In the cleaned HTML, only a tag starts with `<`, and an attribute's value holds no quote.
    let reference = format!(r#"(?<tag><\w+(?: \w+="[^"]*")*?) (?<attribute>src|href)="{FILES}/(?<name>[^"]*)""#);
    pattern(&reference).replace_all(&statement.html, paste).into_owned()
}

fn pages_of(statement: &Statement, faults: &mut Vec<String>) -> Vec<String> {
    let pdf = statement.files.get(Statement::PDF_NAME).filter(|_| statement.has_pdf);
    let pages = pdf.ok_or("call it problem.md, problem.tex or problem.pdf".into());
    let pages = pages.and_then(|pdf| pictures_of(pdf, MAX_PAGES + 1));
    let mut pages =
        pages.inspect_err(|why| faults.push(format!("it has no statement to print: {why}"))).unwrap_or_default();
    if pages.len() > MAX_PAGES {
        pages.truncate(MAX_PAGES);
        faults.push(format!("only the first {MAX_PAGES} pages of its PDF are printed"));
    }
    pages
}

fn samples_of(problem: &Problem, faults: &mut Vec<String>) -> Result<Vec<Vec<SamplePart>>> {
    if problem.samples.len() > MAX_SAMPLES {
        faults.push(format!("only the first {MAX_SAMPLES} samples are printed"));
    }
    let mut samples = Vec::new();
    for sample in problem.samples.iter().take(MAX_SAMPLES) {
        let shown = sample.interaction.as_ref().map_or(vec![&sample.input, &sample.output], |log| vec![log]);
        if shown.iter().any(|data| data.length() > MAX_SAMPLE_BYTES as u64) {
            faults.push(format!("the sample {} is cut after {} KiB", quoted(&sample.name), MAX_SAMPLE_BYTES >> 10));
        }
        samples.push(sample_parts(sample, MAX_SAMPLE_BYTES)?);
    }
    Ok(samples)
}

impl Sheet {
    pub fn of(problem: &Problem) -> Result<Self> {
        let statement = Statement::for_medium(problem, FILES, Medium::Paper)?;
        let mut faults = statement.faults.clone();
        let html = self_contained(&statement, &mut faults);
        let pages = if html.trim().is_empty() { pages_of(&statement, &mut faults) } else { Vec::new() };
        let points = problem.max_score().filter(|_| problem.gives_scores()).map(|most| format!("{most} points"));
        let interactive = (problem.kind == Kind::Interactive).then(|| "Interactive".into());
        let processes = problem.processes.map(|count| format!("{count} MPI processes"));
        let prototypes = problem.function.iter().flat_map(|task| &task.prototypes);
        Ok(Self {
            label: String::new(),
            title: problem.title.clone(),
            seconds: problem.limits.seconds,
            memory_mib: problem.limits.memory_mib,
            remarks: [points, interactive, processes].into_iter().flatten().collect(),
            signatures: prototypes.map(|prototype| prototype.written.clone()).collect(),
            // A statement in PDF has its own.
            samples: if pages.is_empty() { samples_of(problem, &mut faults)? } else { Vec::new() },
            attachments: statement.attachments,
            html,
            pages,
            faults,
        })
    }

    fn heading_of(&self, part: &SamplePart, number: &usize) -> String {
        match (part.title.as_str(), self.signatures.is_empty()) {
            ("input", false) => format!("Call {number}"),
            ("output", false) => format!("Result {number}"),
            (title, _) if title.contains(" file ") => format!("Sample {number}: {title}"),
            (title, _) => format!("Sample {title} {number}"),
        }
    }
}

impl ProblemSet {
    pub fn html(&self) -> Result<String> {
        Ok(self.render()?)
    }

    fn statement_style(&self) -> String {
        let has_formula = self.sheets.iter().any(|sheet| sheet.html.contains("<math"));
        STYLE.replace("/math.otf", &data_address("font/otf", if has_formula { MATH_FONT } else { &[] }))
    }
}
