//! `assize export`: writes a problem as a package that problemtools and DOMjudge take.

use super::{
    Status, bad_input, preparing,
    terminal::{Terminal, counted, safe_line},
};
use crate::app::App;
use anyhow::Result;
use assize_judge::{Error, Example, Export, ExtraCases, Judgement, Options, Trial};
use assize_reference::{Draw, Exam, Oracle};
use serde_json::json;
use std::path::PathBuf;

/// Write a problem as a legacy ICPC package, for DOMjudge, Kattis and problemtools
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assize export staircase\n  assize export from-polygon.zip --out packages/staircase"
)]
pub struct Arguments {
    /// A problem of any format
    problem: PathBuf,
    /// A .zip or a folder, which must not exist yet [default: NAME.zip]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// The seed of the drawn cases, which become stored ones
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many queries or inputs to draw
    #[arg(long, value_name = "N")]
    draw: Option<u64>,
}

pub fn run(app: &App, terminal: &Terminal, arguments: &Arguments) -> Result<Status> {
    let problem = app.problem(&arguments.problem)?;
    problem.require_exportable()?;
    let out = arguments.out.clone().unwrap_or_else(|| format!("{}.zip", problem.name).into());
    if out.symlink_metadata().is_ok() {
        return Err(bad_input(format!("{} exists already; remove it, or choose another with --out", out.display())));
    }
    let trial = Trial::prepare(&app.judge, &problem, None)?;
    let oracle = Oracle::new(&trial)?;
    let (exam, seconds) = preparing::exam(app, terminal, &oracle, Draw::new(arguments.seed, arguments.draw, false))?;
    if let Some(fault) = exam.fault() {
        return Err(bad_input(format!("{} cannot be exported: {fault}", problem.name)));
    }

    terminal.progress("Judging the example submissions", 0, 0);
    let examples: Vec<&Example> = problem.all_examples().collect();
    let judgements = app.judge.for_each(&examples, |example| judgement_of(&exam, example, seconds))?;
    let cases = problem.cases.iter().chain(exam.drawn()).enumerate();
    let export = Export {
        judge: &app.judge,
        problem: &problem,
        cases: cases.map(|(place, case)| (case, exam.membership(place))).collect(),
        seconds,
        examples: examples.into_iter().zip(judgements).collect(),
    };
    let mut package = export.package()?;
    assize_statement::exporting::add_to(&mut package, &problem, seconds)?;

    let is_archive = out.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip") || it.eq_ignore_ascii_case("kpp"));
    let short_name = if is_archive { out.file_stem() } else { out.file_name() }.unwrap_or_default().to_string_lossy();
    if !short_name.chars().all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit()) {
        package.cautions.push(format!("problemtools takes only a-z and 0-9 in a package's name, not `{short_name}`"));
    }
    if is_archive { package.write_zip(&out) } else { package.write_folder(&out) }?;

    package.cautions.iter().for_each(|caution| terminal.warn(&format!("{}: {caution}", problem.name)));
    let out = out.to_string_lossy();
    let cases = package.case_count();
    terminal.say(format!("Wrote {}: {}, time limit {seconds} s.", safe_line(&out), counted(cases, "case")));
    let warnings = &package.cautions;
    terminal.document(&json!({ "format": 1, "out": out, "cases": cases, "seconds": seconds, "warnings": warnings }))?;
    Ok(Status::Fine)
}

/// `None` if it does not run here.
fn judgement_of(exam: &Exam, example: &Example, seconds: f64) -> Result<Option<Judgement>, Error> {
    let source = exam.oracle.trial.problem.example_source(example)?;
    match exam.run(&source, &Options::new(seconds)) {
        Err(Error::Input(_) | Error::Unavailable(_)) => Ok(None),
        judged => judged.map(Some),
    }
}
