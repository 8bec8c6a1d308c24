use super::{
    Status, fresh_seed,
    preparing::{time_limit, warn_of_faults},
    terminal::{Destination, Terminal, coloured, counted, indented, safe_line},
    verdict_view,
};
use crate::app::App;
use anyhow::Result;
use assize_judge::{Build, Failure, Source, Trial, Verdict, text};
use assize_reference::{Counterexample, Draw, Exam, Fault, Hunt, Hunter, Oracle};
use assize_search::BranchGuide;
use console::style;
use serde_json::json;
use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

const LINES_SHOWN: usize = 20;

/// Search for the smallest input on which a program fails
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assize hunt twinprimes mine.cpp\n  assize hunt contest/hello hello.py --seconds 60 --save failing.in"
)]
pub struct Arguments {
    /// A problem's folder or archive, or the name of a bundled one
    problem: PathBuf,
    /// A source file, or a folder that holds one program
    program: PathBuf,
    /// Try the same inputs as an earlier run [default: a new seed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How long to search
    #[arg(long, value_name = "N", default_value = "10", value_parser = budget)]
    seconds: Duration,
    /// The language, where the extension does not tell
    #[arg(long, value_name = "L")]
    language: Option<String>,
    /// Write the failing input to a file
    #[arg(long, value_name = "PATH")]
    save: Option<PathBuf>,
}

pub(super) fn budget(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.1..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds from 0.1 to 86400")
}

pub fn run(app: &App, terminal: &Terminal, arguments: &Arguments) -> Result<Status> {
    let problem = app.problem(&arguments.problem)?;
    let mut source = Source::read(&arguments.program)?;
    source.language.clone_from(&arguments.language);
    app.judge.hide(&arguments.program);
    let save = arguments.save.as_deref().map(|path| Destination::new(path, "--save")).transpose()?;
    save.iter().try_for_each(|file| file.spare(&arguments.program, "--save"))?;

    terminal.progress("Preparing the problem", 0, 0);
    let trial = Trial::prepare(&app.judge, &problem, None)?;
    let (oracle, seed) = (Oracle::new(&trial)?, arguments.seed.unwrap_or_else(fresh_seed));
    warn_of_faults(terminal, &problem);
    let mut document = json!({
        "format": 1, "problem": problem.name, "submission": source.name, "seed": seed, "found": false, "executions": 0,
    });
    let program = match trial.build(&source)?.1 {
        Build::Ready(program) => program,
        Build::Failed(message) => {
            terminal.say(coloured(Verdict::CE, "CE  Compile error").bold());
            verdict_view::print_failure(terminal, &Failure::saying(&message));
            (document["verdict"], document["message"]) = (json!(Verdict::CE), json!(message));
            return terminal.document(&document).map(|()| Status::Rejected);
        }
    };
    let progress = |label: &str, done, total| terminal.progress(label, done, total);
    let exam = Exam::prepare(&oracle, &app.tables(), Draw::none(), &progress)?;
    let limit = time_limit(terminal, &trial)?;
    let mut hunter = Hunter::new(&exam, limit, seed, arguments.seconds / 3)?;
    hunter.guide = Some(&BranchGuide);
    let started = Instant::now();
    let mut hunt = hunter.hunt(&source, &program, arguments.seconds.saturating_sub(hunter.guessing_time), &progress)?;
    let took = started.elapsed() + hunter.guessing_time;
    terminal.progress("Asking the other accepted solutions", 0, 0);
    hunter.cross_check(&mut hunt, &source)?;
    hunt.warnings.extend(hunter.doubts()?);

    let effort = format!("{} in {:.1} s", counted(hunt.executions as usize, "input"), took.as_secs_f64());
    let subject = format!("{} for {}, seed {seed}", safe_line(&source.name), safe_line(&problem.name));
    (document["executions"], document["faults"]) = (json!(hunt.executions), faults_json(&hunt.faults));
    document["warnings"] = json!(hunt.warnings);
    match &hunt.counterexample {
        Some(found) => {
            let (input, answer) = (found.case.input.read(usize::MAX)?, found.case.answer.read(usize::MAX)?);
            terminal.say(coloured(found.verdict, format!("{}  {}", found.verdict, found.verdict.meaning())).bold());
            terminal.say(format!("    {subject}; found after {effort}"));
            print_counterexample(terminal, found, &input, &answer, save.is_some());
            save.iter().try_for_each(|file| file.write(&input))?;
            for (key, bytes) in [("input", &input), ("expected", &answer), ("got", &found.output)] {
                document[key] = json!(String::from_utf8_lossy(bytes));
            }
            (document["found"], document["verdict"]) = (json!(true), json!(found.verdict));
            document["message"] = json!(found.failure.message);
        }
        None => {
            print_effort(terminal, &hunt, &format!("{subject}; tried {effort}"));
            if arguments.seconds.as_secs_f64() < 2.0 * limit {
                terminal.say(format!("With a time limit of {limit} s, this budget is too short to show a time-out."));
            }
        }
    }
    hunt.warnings.iter().for_each(|warning| terminal.warn(warning));
    print_faults(terminal, &hunt.faults);
    terminal.document(&document)?;
    app.make_missed_caches_later();
    Ok(match hunt.counterexample {
        Some(_) => Status::Rejected,
        None if hunt.faults.is_empty() => Status::Fine,
        None => Status::JudgeFailed,
    })
}

/// The start of a text, and whether that is all of it.
pub(super) fn excerpt(bytes: &[u8]) -> (String, bool) {
    let text = String::from_utf8_lossy(bytes);
    let mut lines: Vec<String> = text.lines().take(LINES_SHOWN).map(|line| text::head(line.as_bytes(), 200)).collect();
    let is_whole = lines.iter().map(String::as_str).eq(text.lines());
    lines.extend(text.lines().nth(LINES_SHOWN).map(|_| "…".into()));
    (if text.is_empty() { "(nothing)".into() } else { lines.join("\n") }, is_whole)
}

fn print_counterexample(terminal: &Terminal, found: &Counterexample, input: &[u8], answer: &[u8], is_saved: bool) {
    let section = |title: &str, bytes: &[u8]| {
        let (shown, is_whole) = excerpt(bytes);
        terminal.say(format!("\n{}\n{}", style(title).bold(), indented(&shown, 4)));
        is_whole
    };
    if !section("Input", input) && !is_saved {
        terminal.say(style(format!("    ({} bytes in all; --save PATH writes them)", input.len())).dim());
    }
    let is_whole = section("Expected", answer) & section("Got", &found.output);
    let mut rest = found.failure.clone();
    (rest.input, rest.query, rest.diff) = (None, None, None);
    if is_whole || rest.line.is_none() {
        (rest.expected, rest.got) = (None, None);
    }
    verdict_view::print_failure(terminal, &rest);
}

fn print_effort(terminal: &Terminal, hunt: &Hunt, effort: &str) {
    terminal.say(format!(
        "{}\n    {effort}, the largest of {} bytes",
        style("No failing input was found").bold(),
        hunt.largest_bytes
    ));
    if let Some((swept, rows)) = hunt.swept {
        terminal.say(format!("    the sweep of the answer table reached {swept} of its {rows} rows"));
    }
    if hunt.invalid > 0 {
        terminal.say(format!("    the input validators refused {} more", hunt.invalid));
    }
    if let Some(why) = &hunt.unguided {
        terminal.say(format!(
            "    it was not guided by the program's conditions: {}",
            safe_line(why.lines().next().unwrap_or_default())
        ));
    }
    terminal.say("\nThat does not prove the program right. More --seconds, or another --seed, may find one.");
}

pub(super) fn print_faults(terminal: &Terminal, faults: &[Fault]) {
    for Fault { why, input, .. } in faults {
        let input = indented(&excerpt(input.as_bytes()).0, 4);
        terminal
            .warn(&format!("this is a fault of the problem, not of a program. {why}\non this valid input:\n{input}"));
    }
}

pub(super) fn faults_json(faults: &[Fault]) -> serde_json::Value {
    faults.iter().map(|fault| json!({ "input": fault.input, "message": fault.why })).collect()
}
