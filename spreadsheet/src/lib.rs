//! Tables as CSV and as Excel workbooks, in which users' text stays text.

mod reading;

pub use reading::{csv_of_xlsx, is_workbook};

use anyhow::Result;
use assize_judge::text;
use rust_xlsxwriter::{Color, Format, Workbook};
use std::borrow::Cow;

/// Excel refuses a cell of more than 32,767 characters.
const CELL_BYTES: usize = 30_000;

pub enum Cell {
    Text(String),
    /// A missing number is coloured.
    Number(Option<f64>),
}

impl Cell {
    pub fn text(text: impl AsRef<str>) -> Self {
        Self::Text(text::head(text::safe(text.as_ref()).as_bytes(), CELL_BYTES))
    }

    /// For a name, which takes one line.
    pub fn line(text: impl AsRef<str>) -> Self {
        Self::text(text::safe_line(text.as_ref()).replace('\t', "\\t"))
    }

    pub fn count(count: impl TryInto<u32>) -> Self {
        Self::Number(count.try_into().ok().map(f64::from))
    }
}

impl From<Cell> for String {
    fn from(cell: Cell) -> Self {
        match cell {
            Cell::Text(text) => text,
            Cell::Number(number) => number.map(|number| number.to_string()).unwrap_or_default(),
        }
    }
}

/// A spreadsheet takes a cell that starts with one of these marks for a formula, unless an apostrophe comes first.
fn as_text(cell: &str) -> Cow<'_, str> {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']);
    // Moodle writes a lone dash for "never".
    let is_harmless = cell == "-" || cell.parse().is_ok_and(f64::is_finite);
    if is_formula && !is_harmless { format!("'{cell}").into() } else { cell.into() }
}

pub fn csv(rows: Vec<Vec<impl Into<String>>>) -> Result<Vec<u8>> {
    csv_keeping(rows, None)
}

/// The column `verbatim` is for a program to read, which would keep an apostrophe.
pub fn csv_keeping(rows: Vec<Vec<impl Into<String>>>, verbatim: Option<usize>) -> Result<Vec<u8>> {
    let mut builder = csv::WriterBuilder::new();
    // Excel reads UTF-8 only after a byte-order mark.
    let mut writer = builder.flexible(true).terminator(csv::Terminator::CRLF).from_writer(Vec::from("\u{feff}"));
    let guard = |(column, cell): (usize, String)| if Some(column) == verbatim { cell } else { as_text(&cell).into() };
    for row in rows {
        writer.write_record(row.into_iter().map(Into::into).enumerate().map(guard))?;
    }
    Ok(writer.into_inner()?)
}

/// Each sheet has a name, and its header as its first row.
pub fn xlsx(sheets: &[(&str, Vec<Vec<Cell>>)]) -> Result<Vec<u8>> {
    let mut workbook = Workbook::new();
    // The text format keeps a name from becoming a formula when its cell is edited.
    let plain = Format::new().set_num_format("@");
    let bold = plain.clone().set_bold();
    let flagged = Format::new().set_background_color(Color::RGB(0xFFE699));
    for (name, rows) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name)?;
        for (row, cells) in (0..).zip(rows) {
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
    }
    Ok(workbook.save_to_buffer()?)
}
