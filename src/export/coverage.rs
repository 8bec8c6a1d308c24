//! Generated test cases as text and as tables.

use super::spreadsheet::{self, Cell};
use anyhow::Result;
use assize_search::{Call, Case, Coverage, Listing, Way};

/// One of the numbers that start a case's id, which names a test file too.
pub fn id_part(text: &str) -> Result<String, &'static str> {
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "._-".contains(letter));
    let is_fit = is_plain && (1..=40).contains(&text.len()) && text.starts_with(char::is_alphanumeric);
    is_fit.then(|| text.into()).ok_or("use up to 40 letters, digits, dots, dashes and underscores, such as REQ-1.2")
}

/// Such as `a: int, b: int`.
pub fn parameters(listing: &Listing) -> String {
    listing.parameters.iter().map(|it| format!("{}: {}", it.name, it.written_type)).collect::<Vec<_>>().join(", ")
}

pub fn inputs(listing: &Listing, case: &Case) -> String {
    match &case.call {
        Call::Function { arguments, .. } => {
            let named = listing.parameters.iter().zip(arguments).map(|(it, value)| format!("{}={value}", it.name));
            named.collect::<Vec<_>>().join(", ")
        }
        Call::Program { input, .. } => input.trim_end().into(),
    }
}

pub fn output(case: &Case) -> String {
    match (&case.failure, &case.call) {
        (Some(failure), _) => format!("The program {failure}"),
        (_, Call::Function { result, printed, .. }) if result.is_null() && !printed.is_empty() => {
            printed.trim_end().into()
        }
        (_, Call::Function { result, printed, .. }) => format!("{printed}{result}"),
        (_, Call::Program { output, .. }) => output.trim_end().into(),
    }
}

pub fn path(case: &Case) -> String {
    format!("{}{}", case.way.path, if case.nondeterministic { " (nondeterministic)" } else { "" })
}

/// A line for each decision.
pub fn decisions(way: &Way) -> String {
    let own = way.steps.iter().map(|step| match step.communication {
        true => format!("line {}: {}", step.line, step.condition),
        false => format!("line {}: {} is {}", step.line, step.condition, step.taken),
    });
    let of_processes = way.processes.iter().map(|it| format!("{}\n{}", it.process, decisions(&it.way)));
    own.chain(of_processes).collect::<Vec<_>>().join("\n")
}

fn table(header: &[&str], rows: impl Iterator<Item = Vec<Cell>>) -> Vec<Vec<Cell>> {
    std::iter::once(header.iter().map(Cell::text).collect()).chain(rows).collect()
}

fn cases(all: &[Coverage]) -> Vec<Vec<Cell>> {
    let row = |listing: &Listing, case: &Case| {
        [case.id.clone(), listing.name.clone(), inputs(listing, case), output(case), path(case), case.way.lines()]
    };
    let rows = all.iter().flat_map(|it| it.cases.iter().map(|case| row(&it.listing, case).map(Cell::text).into()));
    table(&["id", "function", "inputs", "output", "path", "lines"], rows)
}

pub fn csv(all: &[Coverage]) -> Result<Vec<u8>> {
    spreadsheet::csv(cases(all))
}

pub fn xlsx(all: &[Coverage]) -> Result<Vec<u8>> {
    let summary = all.iter().map(|it| {
        let counts = [
            it.listing.decisions,
            it.listing.complexity,
            it.targets,
            it.covered,
            it.cases.len(),
            it.executions as usize,
        ];
        let texts = [it.listing.name.clone(), parameters(&it.listing)].map(Cell::text);
        texts.into_iter().chain(counts.map(Cell::count)).chain([Cell::text(it.notes.join("; "))]).collect()
    });
    let missing = all.iter().flat_map(|coverage| {
        coverage.not_found.iter().map(|it| {
            let state = if it.infeasible { "infeasible" } else { "not found" };
            [&coverage.listing.name, state, &it.way.path, &it.way.lines(), &decisions(&it.way)].map(Cell::text).into()
        })
    });
    let header =
        ["function", "parameters", "decisions", "complexity", "targets", "covered", "cases", "executions", "notes"];
    spreadsheet::xlsx(&[
        ("Cases", cases(all)),
        ("Functions", table(&header, summary)),
        ("Not found", table(&["function", "state", "path", "lines", "decisions"], missing)),
    ])
}
