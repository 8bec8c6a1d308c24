//! Tables as spreadsheets save them: CSV, or an Excel workbook.

use super::bad_input;
use anyhow::Result;
use assize_judge::text;
use std::{borrow::Cow, fs::File, io::Read, path::Path};

const MAX_BYTES: u64 = 64 << 20;
/// A title, a date and some empty rows may stand above the header.
const MAX_ROWS_ABOVE_HEADER: usize = 30;
/// The largest class, with room for titles and totals.
const MAX_ROWS: usize = 20_100;
const MAX_COLUMNS: usize = 5000;
const MAX_CELLS: usize = 4_000_000;

pub type Row = Vec<String>;

/// Reads the rows from the first one that `is_header` takes, given it and those below. Empty rows are left out.
/// Of the separators that give a header, the one that gives it most cells is the file's.
pub fn read(path: &Path, is_header: impl Fn(&[Row]) -> bool) -> Result<Option<Vec<Row>>> {
    let refuse = |why: &str| bad_input(format!("{} {why}", path.display()));
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| refuse(&format!("cannot be read: {cause}")))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(refuse(&format!("is larger than {} MiB", MAX_BYTES >> 20)));
    }
    parse(&bytes, &path.to_string_lossy(), is_header)
}

/// A file as CSV. It is called `name` in messages.
pub fn text_of<'b>(bytes: &'b [u8], name: &str) -> Result<Cow<'b, str>> {
    if assize_spreadsheet::is_workbook(bytes) {
        let refuse = |why| bad_input(format!("{name} cannot be read as .xlsx ({why}); save it as \"CSV UTF-8\""));
        return Ok(assize_spreadsheet::csv_of_xlsx(bytes).map_err(refuse)?.into());
    }
    let text = text::decode(bytes);
    if text.contains(['\0', char::REPLACEMENT_CHARACTER]) {
        return Err(bad_input(format!(
            "{name} is not a CSV file in UTF-8; in your spreadsheet, save it as \"CSV UTF-8\" or .xlsx"
        )));
    }
    Ok(text)
}

/// As [`read`] does, for a file that is called `name` in messages.
pub fn parse(bytes: &[u8], name: &str, is_header: impl Fn(&[Row]) -> bool) -> Result<Option<Vec<Row>>> {
    let text = text_of(bytes, name)?;
    let header_with = |separator| {
        // One more, since a header may be known by the row below it.
        let top = records(&text, separator).take(MAX_ROWS_ABOVE_HEADER + 1);
        let top: Vec<Row> = top.map(|record| record.iter().take(MAX_COLUMNS).map(String::from).collect()).collect();
        let header = (0..top.len().min(MAX_ROWS_ABOVE_HEADER)).find(|&row| is_header(&top[row..]))?;
        Some((top[header].len(), separator, header))
    };
    let found = [b'|', b'\t', b';', b','].into_iter().filter_map(header_with).max_by_key(|(width, ..)| *width);
    let Some((width, separator, header)) = found else { return Ok(None) };
    // Under a lone heading, a comma is a part of a name such as `Doe, Jane`.
    let separator = if width == 1 { b'\t' } else { separator };
    let mut rows: Vec<Row> = Vec::new();
    let mut cells = 0;
    for record in records(&text, separator).skip(header) {
        cells += record.len();
        if rows.len() == MAX_ROWS || record.len() > MAX_COLUMNS || cells > MAX_CELLS {
            return Err(bad_input(format!(
                "{name} is too large: it may list 20,000 people, in 5,000 columns and 4 million cells; leave out what is not needed"
            )));
        }
        rows.push(record.iter().map(String::from).collect());
    }
    Ok(Some(rows))
}

/// Those that are not empty.
fn records(text: &str, separator: u8) -> impl Iterator<Item = csv::StringRecord> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    records.filter(|record| record.iter().any(|cell| !cell.is_empty()))
}

/// A heading without case, accents or marks.
pub fn heading(cell: &str) -> String {
    deunicode::deunicode(cell).to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// The first column whose heading is one of these words, tried in order.
pub fn column(header: &Row, words: &[&str]) -> Option<usize> {
    let headings: Vec<String> = header.iter().map(|cell| heading(cell)).collect();
    words.iter().map(|word| heading(word)).find_map(|word| headings.iter().position(|found| *found == word))
}

pub fn cell(row: &Row, column: Option<usize>) -> &str {
    column.and_then(|column| row.get(column)).map_or("", String::as_str)
}

/// With a decimal point or a decimal comma.
pub fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}
