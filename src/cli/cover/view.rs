//! Coverage on the terminal.

use crate::cli::terminal::{Terminal, counted, safe_line};
use anyhow::Result;
use assize_judge::text;
use assize_search::export as coverage;
use assize_search::{Aim, Coverage, Listing, Missing, Settings, Stop};
use console::style;
use serde_json::json;
use std::iter::repeat;

const CELL_BYTES: usize = 60;
const CASES_SHOWN: usize = 60;
const MISSING_SHOWN: usize = 12;

fn cell(text: &str) -> String {
    safe_line(&text::head(text.as_bytes(), CELL_BYTES))
}

fn heading(words: &[&str]) -> Vec<Vec<String>> {
    vec![words.iter().map(|word| word.to_string()).collect()]
}

pub fn print_list(terminal: &Terminal, program: &str, listings: &[Listing]) -> Result<()> {
    let mut rows = heading(&["Function", "Line", "Decisions", "Complexity", "Parameters"]);
    rows.extend(listings.iter().map(|it| {
        let counts = [it.line, it.decisions, it.complexity].map(|count| count.to_string());
        [safe_line(&it.name)].into_iter().chain(counts).chain([safe_line(&coverage::parameters(it))]).collect()
    }));
    match listings.is_empty() {
        true => terminal.say(format!("{} has no functions; cover it whole with --problem", safe_line(program))),
        false => terminal.table(&rows),
    }
    for (name, why) in listings.iter().filter_map(|it| Some((&it.name, it.unsupported.as_ref()?))) {
        terminal.say(style(safe_line(&format!("`{name}` cannot be searched: {why}."))).dim());
    }
    terminal.document(&json!({ "format": 1, "program": program, "functions": listings }))
}

pub fn print(terminal: &Terminal, all: &[Coverage], settings: &Settings) {
    for coverage in all {
        print_cases(terminal, coverage);
        print_missing(terminal, coverage);
        coverage.notes.iter().for_each(|note| terminal.warn(note));
        terminal.say("");
    }
    terminal.say(style(coverage::LEGEND).dim());
    terminal.say(style(format!("Every case was confirmed on the original program. Seed {}.", settings.seed)).dim());
}

fn print_cases(terminal: &Terminal, coverage: &Coverage) {
    let Coverage { listing, targets, covered, executions, cases, .. } = coverage;
    let noun = match coverage.aim {
        Aim::Basis => "basis path",
        Aim::Outcomes => "decision outcome",
        Aim::SubPaths => "sub-path",
        _ => "path",
    };
    let tally = style(format!("{covered} of {} covered", counted(*targets, noun))).bold();
    let tally = if covered == targets { tally.green() } else { tally.yellow() };
    terminal.say(format!(
        "{}  {tally} in {}",
        style(safe_line(&listing.name)).bold(),
        counted(*executions as usize, "execution")
    ));
    if !coverage.ranges.is_empty() {
        terminal.say(style(safe_line(&format!("Over {}", coverage.ranges.join("; ")))).dim());
    }
    terminal.say(
        style(format!(
            "The {} search stopped because {}.",
            coverage::method(coverage),
            coverage::why_stopped(coverage)
        ))
        .dim(),
    );
    let mut rows = heading(&["Case", "Input", "Output", "Path", "Lines"]);
    rows.extend(cases.iter().take(CASES_SHOWN).flat_map(|case| {
        let output = match &case.failure {
            // An exception's own words are its last line in Python, and elsewhere its first.
            Some(failure) if failure.contains("Traceback") => failure.lines().last().unwrap_or_default().into(),
            Some(failure) => {
                failure.split_once("\"main\" ").map_or(&**failure, |(_, thrown)| thrown).lines().take(1).collect()
            }
            None => coverage::output(case),
        };
        let output = if case.failure.is_some() { style(cell(&output)).red().to_string() } else { cell(&output) };
        let short = |text: &str| text::head(text.as_bytes(), CELL_BYTES / 2);
        let mut ways: Vec<[String; 2]> = (case.way.processes.iter())
            .map(|it| {
                let remark = if it.nondeterministic { " (nondeterministic)" } else { "" };
                [short(&it.way.path), format!("{}: {}{remark}", safe_line(&it.process), short(&it.way.lines()))]
            })
            .collect();
        ways.extend(ways.is_empty().then(|| [short(&case.way.path), short(&case.way.lines())]));
        let starts = [[case.id.clone(), cell(&coverage::inputs(listing, case)), output]]
            .into_iter()
            .chain(repeat(Default::default()));
        starts.zip(ways).map(|(start, way)| [&start[..], &way].concat())
    }));
    if !cases.is_empty() {
        terminal.say("");
        terminal.table(&rows);
    }
    if cases.len() > CASES_SHOWN {
        terminal.say(style(format!("and {} more; --export or --json gives them all", cases.len() - CASES_SHOWN)).dim());
    }
}

fn print_missing(terminal: &Terminal, coverage: &Coverage) {
    let why = match coverage.stopped {
        _ if coverage.not_found.is_empty() => return,
        Stop::Exhausted => "No input in these ranges takes these; wider ranges may:",
        Stop::Time => "Not found in these ranges; wider ones or more --seconds may find them:",
        _ => "Not found in these ranges; wider ones or a larger --budget may find them:",
    };
    let has_processes = coverage.not_found.iter().any(|it| !it.way.processes.is_empty());
    terminal.say(format!(
        "\n{why}{}",
        if has_processes { "\n    (in brackets, the similarity of the nearest case)" } else { "" }
    ));
    for Missing { way, .. } in coverage.not_found.iter().take(MISSING_SHOWN) {
        terminal.say(match (coverage.aim, way.steps.first()) {
            (Aim::Outcomes, Some(it)) => {
                safe_line(&format!("    {}:{}  {} is {}", it.file, it.line, it.condition, it.taken))
            }
            _ if !way.processes.is_empty() => {
                let each = way
                    .processes
                    .iter()
                    .map(|it| format!("{} {} ({:.2})", it.process, cell(&it.way.path), it.similarity));
                safe_line(&format!("    {}", each.collect::<Vec<_>>().join(", ")))
            }
            _ => format!("    {}  lines {}", cell(&way.path), text::head(way.lines().as_bytes(), 2 * CELL_BYTES)),
        });
    }
    if coverage.not_found.len() > MISSING_SHOWN {
        terminal.say(style(format!("    and {} more", coverage.not_found.len() - MISSING_SHOWN)).dim());
    }
}
