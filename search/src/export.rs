//! Generated test cases as text and as tables.

use crate::{Call, Case, Coverage, Listing, Method, Missing, Stop, Way};
use anyhow::Result;
use assize_spreadsheet::{self as spreadsheet, Cell};

pub const LEGEND: &str =
    "A path has a digit for each decision, with 1 for true. Its lines give each decision's line, with T or F.";
/// Each with its name in flags and its name on a page.
pub const METHODS: [(Method, &str, &str); 5] = [
    (Method::Guided, "guided", "Guided"),
    (Method::Ga, "ga", "Genetic algorithm"),
    (Method::Pso, "pso", "Particle swarm"),
    (Method::Surrogate, "surrogate", "Surrogate"),
    (Method::Random, "random", "Random"),
];

/// Empty where it is not on record.
pub fn method(coverage: &Coverage) -> &'static str {
    METHODS.iter().find(|(method, ..)| Some(*method) == coverage.method).map_or("", |(_, id, _)| id)
}

/// Completes "The search stopped because …".
pub fn why_stopped(coverage: &Coverage) -> &'static str {
    match coverage.stopped {
        Stop::Covered => "it had covered every target",
        Stop::Budget => "its budget was spent",
        Stop::Time => "its time was up",
        Stop::Exhausted => "it had run every input in the ranges",
        Stop::Stalled => "it had long found nothing new",
    }
}

/// A wider range may well hold an input for it.
pub fn state(missing: &Missing) -> &'static str {
    if missing.infeasible { "not in these ranges" } else { "not found" }
}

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
        (_, Call::Function { result, printed, .. }) if printed.is_empty() => result.to_string(),
        (_, Call::Function { result, printed, .. }) => format!("returns {result}, prints {:?}", printed.trim_end()),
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
        let seed = it.seed.map(|seed| seed.to_string()).unwrap_or_default();
        let search = [&it.notes.join("; "), &it.ranges.join("; "), method(it), &seed, why_stopped(it)].map(Cell::text);
        texts.into_iter().chain(counts.map(Cell::count)).chain(search).collect()
    });
    let missing = all.iter().flat_map(|coverage| {
        coverage.not_found.iter().map(|it| {
            [&coverage.listing.name, state(it), &it.way.path, &it.way.lines(), &decisions(&it.way)]
                .map(Cell::text)
                .into()
        })
    });
    let header = [
        "function",
        "parameters",
        "decisions",
        "complexity",
        "targets",
        "covered",
        "cases",
        "executions",
        "notes",
        "ranges",
        "method",
        "seed",
        "stopped because",
    ];
    spreadsheet::xlsx(&[
        ("Cases", cases(all)),
        ("Functions", table(&header, summary)),
        ("Not found", table(&["function", "state", "path", "lines", "decisions"], missing)),
        ("Legend", table(&["legend"], [vec![Cell::text(LEGEND)]].into_iter())),
    ])
}
