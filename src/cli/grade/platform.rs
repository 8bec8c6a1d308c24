//! What the learning platform asks of a run, and what the teacher should know before uploading to it.

use super::settings::Settings;
use crate::cli::{bad_input, terminal::Terminal};
use anyhow::Result;
use assize_classroom::{CanvasAssignment, Gradebook, Platform};

/// The total for a right solution. `maximum` is the platform's, which scales nothing.
pub fn total_points(terminal: &Terminal, asked: Option<f64>, maximum: Option<f64>, whose: &str) -> Result<Option<f64>> {
    match asked.zip(maximum) {
        Some((points, maximum)) if points > maximum => {
            return Err(bad_input(format!(
                "--points {points} is above {whose} maximum grade of {maximum}; give another, or add --forget points"
            )));
        }
        Some((points, maximum)) if points < maximum => {
            terminal.warn(&format!("with --points {points}, a right solution gets {points} of {whose} {maximum}"));
        }
        _ => {}
    }
    Ok(asked.or(maximum))
}

/// The heading in `canvas.csv`, and the points that Canvas has for it.
pub fn canvas_column(
    terminal: &Terminal,
    found: Option<CanvasAssignment>,
    title: &str,
) -> Result<(String, Option<f64>)> {
    if let Some(CanvasAssignment::Found { heading, points: None, .. }) = &found {
        terminal.warn(&format!("the roster has no Points Possible for {heading}, so canvas.csv sets them too"));
    }
    match found {
        None => Ok((title.into(), None)),
        Some(CanvasAssignment::Found { heading, points, is_certain: true, .. }) => Ok((heading, points)),
        Some(CanvasAssignment::Found { heading, points, .. }) => {
            terminal.warn(&format!(
                "the points and the grades of {heading}, the roster's only assignment, are used; name it with --assignment, or Canvas will ask which it is"
            ));
            Ok((title.into(), points))
        }
        Some(CanvasAssignment::New) => {
            terminal.warn(&format!("the roster has no assignment called {title}, so Canvas will offer to make one"));
            Ok((title.into(), None))
        }
        Some(CanvasAssignment::Unclear(headings)) => Err(bad_input(format!(
            "say with --assignment which of the roster's assignments this is, since Canvas does not scale scores: {}",
            headings.join(", ")
        ))),
    }
}

pub fn advise(terminal: &Terminal, gradebook: &Gradebook, settings: &Settings, has_canvas_grades: bool) {
    let is_rerun = !gradebook.ledger.is_empty();
    let advice = match gradebook.class.platform {
        _ if settings.worksheet.is_some() && is_rerun => Some(
            "If you have uploaded or changed grades since you downloaded the worksheet, download a fresh worksheet and run again with it: Moodle skips each grade that was modified more recently.",
        ),
        Platform::Moodle if settings.worksheet.is_none() => {
            Some("For a file that Moodle imports, add --worksheet with its grading worksheet.")
        }
        Platform::Canvas if !has_canvas_grades => Some(
            "canvas.csv replaces whatever Canvas holds. To keep its points, and the grades given there, add --roster with the gradebook's export.",
        ),
        Platform::Canvas if is_rerun => Some(
            "If you have changed grades in Canvas since you exported the roster, export it again and run again with it.",
        ),
        _ => None,
    };
    advice.inspect(|advice| terminal.say(advice));
    if settings.terms().penalty.percent_off(1) > 0.0 && !gradebook.class.students.iter().any(|student| student.late) {
        terminal.warn("--late-penalty costs nobody anything, since nothing is marked as late");
    }
}
