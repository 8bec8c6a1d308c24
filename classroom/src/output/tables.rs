//! The grades as spreadsheets: ours, and the one that Canvas imports.

use super::Publication;
use crate::{Gradebook, Ledger};
use anyhow::Result;
use assize_spreadsheet::{self as spreadsheet, Cell};

/// The header first. With several exercises, each has a column of its own after the total.
fn grades(gradebook: &Gradebook) -> Vec<Vec<Cell>> {
    let columns = if gradebook.exercises.len() > 1 { &gradebook.exercises[..] } else { &[] };
    let header = ["student", "id", "file", "late", "verdict", "score"]
        .into_iter()
        .chain(columns.iter().map(|(name, _)| name.as_str()));
    let rows = gradebook.grades.iter().map(|grade| {
        let student = grade.student;
        let files: Vec<&str> = grade.programs.iter().flatten().map(|program| program.file.as_str()).collect();
        let mut row = vec![
            Cell::line(&student.name),
            Cell::line(student.id.as_deref().unwrap_or_default()),
            Cell::line(files.join("; ")),
            Cell::line(if grade.is_late() { "yes" } else { "no" }),
            Cell::line(grade.verdict().map(|verdict| verdict.to_string()).unwrap_or_default()),
            Cell::Number(grade.score()),
        ];
        row.extend(grade.marks.iter().take(columns.len()).map(|mark| Cell::Number(mark.score())));
        row.push(Cell::line(gradebook.notes(grade).join("; ")));
        row
    });
    std::iter::once(header.chain(["notes"]).map(Cell::line).collect()).chain(rows).collect()
}

pub fn grades_csv(gradebook: &Gradebook) -> Result<Vec<u8>> {
    spreadsheet::csv(grades(gradebook))
}

pub fn grades_xlsx(gradebook: &Gradebook) -> Result<Vec<u8>> {
    spreadsheet::xlsx(&[("Grades", grades(gradebook))])
}

/// A student with no score to hand back has no row, since an empty cell erases the grade that Canvas holds.
pub fn canvas(gradebook: &Gradebook, publication: &Publication, ledger: &mut Ledger) -> Result<Vec<u8>> {
    let has_sis =
        gradebook.grades.iter().any(|grade| grade.student.canvas_columns[..2].iter().any(|id| !id.is_empty()));
    let row = |name: &str, id: &str, columns: [&str; 3], score: String| {
        let columns = &columns[if has_sis { 0 } else { 2 }..];
        [name, id].iter().chain(columns).copied().chain([score.as_str()]).map(Cell::line).collect::<Vec<_>>()
    };
    let mut rows =
        vec![row("Student", "ID", ["SIS User ID", "SIS Login ID", "Section"], publication.canvas_heading.into())];
    let points = publication.canvas_points.or(gradebook.points());
    rows.extend(points.map(|points| row("Points Possible", "", [""; 3], points.to_string())));
    for grade in &gradebook.grades {
        let Some(score) = ledger.hand_back(grade) else { continue };
        let student = grade.student;
        let id = student.id.as_deref().unwrap_or_default();
        rows.push(row(&student.name, id, student.canvas_columns.each_ref().map(String::as_str), score.to_string()));
    }
    spreadsheet::csv(rows)
}
