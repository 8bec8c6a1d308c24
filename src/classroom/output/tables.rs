//! The grades as spreadsheets: ours, and the one that Canvas imports.

use crate::classroom::{Gradebook, sheet};
use anyhow::Result;
use assize_judge::text;
use rust_xlsxwriter::{Color, Format, Workbook};

/// Excel refuses a cell of more than 32,767 characters.
const CELL_BYTES: usize = 30_000;

enum Cell {
    Text(String),
    Number(Option<f64>),
}

impl Cell {
    fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Number(number) => number.map(|number| number.to_string()).unwrap_or_default(),
        }
    }
}

fn text(text: impl AsRef<str>) -> Cell {
    Cell::Text(text::head(text.as_ref().as_bytes(), CELL_BYTES))
}

/// The header first. With several exercises, each has a column of its own after the total.
fn grades(gradebook: &Gradebook) -> Vec<Vec<Cell>> {
    let columns = if gradebook.exercises.len() > 1 { &gradebook.exercises[..] } else { &[] };
    let header = ["student", "id", "file", "late", "verdict", "score"]
        .into_iter()
        .chain(columns.iter().map(|(name, _)| name.as_str()));
    let rows = gradebook.grades.iter().map(|grade| {
        let student = grade.student;
        let files: Vec<&str> = student.programs.iter().flatten().map(|program| program.file.as_str()).collect();
        let mut row = vec![
            text(&student.name),
            text(student.id.as_deref().unwrap_or_default()),
            text(files.join("; ")),
            text(if student.late { "yes" } else { "no" }),
            text(grade.verdict().map(|verdict| verdict.to_string()).unwrap_or_default()),
            Cell::Number(grade.score()),
        ];
        row.extend(grade.marks.iter().take(columns.len()).map(|mark| Cell::Number(mark.score)));
        row.push(text(gradebook.notes(grade).join("; ")));
        row
    });
    std::iter::once(header.chain(["notes"]).map(text).collect()).chain(rows).collect()
}

pub fn grades_csv(gradebook: &Gradebook) -> Result<Vec<u8>> {
    sheet::write(
        &grades(gradebook).into_iter().map(|row| row.into_iter().map(Cell::into_text).collect()).collect::<Vec<_>>(),
    )
}

pub fn grades_xlsx(gradebook: &Gradebook) -> Result<Vec<u8>> {
    let (mut workbook, rows) = (Workbook::new(), grades(gradebook));
    let sheet = workbook.add_worksheet().set_name("Grades")?;
    // The text format keeps a name from becoming a formula when its cell is edited.
    let plain = Format::new().set_num_format("@");
    let (bold, flagged) = (plain.clone().set_bold(), Format::new().set_background_color(Color::RGB(0xFFE699)));
    for (row, cells) in (0..).zip(&rows) {
        for (column, cell) in (0..).zip(cells) {
            match cell {
                Cell::Text(text) => {
                    sheet.write_string_with_format(row, column, text, if row == 0 { &bold } else { &plain })
                }
                Cell::Number(Some(number)) => sheet.write_number(row, column, *number),
                Cell::Number(None) => sheet.write_blank(row, column, &flagged),
            }?;
        }
    }
    sheet.set_freeze_panes(1, 1)?.autofilter(0, 0, rows.len() as u32 - 1, rows[0].len() as u16 - 1)?;
    sheet.set_autofit_max_width(420).autofit();
    Ok(workbook.save_to_buffer()?)
}

pub fn canvas(gradebook: &Gradebook) -> Result<Vec<u8>> {
    let has_sis =
        gradebook.grades.iter().any(|grade| grade.student.canvas_columns[..2].iter().any(|id| !id.is_empty()));
    let row = |name: &str, id: &str, columns: [&str; 3], score: String| {
        let columns = &columns[if has_sis { 0 } else { 2 }..];
        [name, id].iter().chain(columns).map(|cell| cell.to_string()).chain([score]).collect::<Vec<_>>()
    };
    let mut rows = vec![row("Student", "ID", ["SIS User ID", "SIS Login ID", "Section"], gradebook.title.clone())];
    rows.extend(gradebook.points().map(|points| row("Points Possible", "", [""; 3], points.to_string())));
    rows.extend(gradebook.grades.iter().map(|grade| {
        let (student, score) = (grade.student, Cell::Number(grade.score()).into_text());
        row(
            &student.name,
            student.id.as_deref().unwrap_or_default(),
            student.canvas_columns.each_ref().map(String::as_str),
            score,
        )
    }));
    sheet::write(&rows)
}
