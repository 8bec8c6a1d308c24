//! Each solution's times against the limit, as a picture in plain characters.

use crate::cli::terminal::{Terminal, coloured, safe_line};
use assize_judge::{CaseResult, Verdict};
use assize_reference::{Margins, Report};
use console::{measure_text_width, style};

/// The place of the margin above the limit, in characters.
const AXIS: usize = 36;
/// The place of all that lies beyond that margin.
const BEYOND: usize = AXIS + 2;

struct Scale {
    limit: f64,
    margins: Margins,
}

fn seconds_of(case: &CaseResult) -> f64 {
    case.cpu_ms / 1000.0
}

impl Scale {
    fn place(&self, seconds: f64) -> usize {
        let end = self.margins.too_slow_from.max(self.limit);
        if seconds > end { BEYOND } else { (seconds / end * AXIS as f64).round() as usize }
    }

    /// Rounding never moves a case to the wrong side of the limit.
    fn place_of(&self, case: &CaseResult) -> usize {
        let limit = self.place(self.limit);
        let own = self.place(seconds_of(case));
        match case.verdict {
            // It was stopped while it waited.
            Verdict::TLE if seconds_of(case) < self.limit => BEYOND,
            Verdict::TLE => own.max(limit + 1),
            _ => own.min(limit.saturating_sub(1)),
        }
    }

    fn bar(&self, cases: &[CaseResult]) -> String {
        let mut cells = vec![" ".to_owned(); BEYOND + 1];
        let reach = cases.iter().map(|case| self.place_of(case)).max().unwrap_or(0);
        cells[..reach].fill(style("-").dim().to_string());
        cells[self.place(self.margins.accepted_within)] = ":".into();
        cells[self.place(self.margins.too_slow_from)] = ":".into();
        cells[self.place(self.limit)] = "|".into();
        let (passed, failed): (Vec<_>, Vec<_>) = cases.iter().partition(|case| case.verdict == Verdict::AC);
        for case in passed.into_iter().chain(failed) {
            let mark = match case.verdict {
                Verdict::AC => "o",
                Verdict::TLE => "T",
                _ => "x",
            };
            cells[self.place_of(case)] = coloured(case.verdict, mark).to_string();
        }
        cells.concat()
    }
}

/// To thousandths.
pub fn rounded(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0
}

pub fn print(terminal: &Terminal, report: &Report) {
    let Some((limit, margins)) = report.time_limit.zip(report.margins) else { return };
    let scale = Scale { limit, margins };
    let mut rows = Vec::new();
    for entry in &report.examples {
        let cases = entry.judgement.as_ref().map_or(&[][..], |judgement| &judgement.cases);
        let rank = |case: &CaseResult| (case.verdict == Verdict::TLE, (case.cpu_ms * 1000.0) as u64);
        let Some(slowest) = cases.iter().max_by_key(|case| rank(case)) else { continue };
        let time = match slowest.verdict {
            Verdict::TLE if seconds_of(slowest) < limit => "waits".into(),
            _ => format!("{:.2} s", seconds_of(slowest)),
        };
        rows.push((
            safe_line(&entry.example.name),
            scale.bar(cases),
            format!("{time} on {}", safe_line(&slowest.name)),
        ));
    }
    let Some(width) = rows.iter().map(|(name, ..)| measure_text_width(name)).max() else { return };
    let legend = format!(
        "(o AC, T TLE, x other; | the limit of {limit} s; : its margins, {} s and {} s)",
        rounded(margins.accepted_within),
        rounded(margins.too_slow_from)
    );
    terminal.say(format!("{} {}", style("Times of the cases").bold(), style(legend).dim()));
    for (name, bar, slowest) in rows {
        terminal.say(format!("{}  [{bar}]  {slowest}", console::pad_str(&name, width, console::Alignment::Left, None)));
    }
}
