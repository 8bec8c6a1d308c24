//! CSV as spreadsheets save it.

use super::bad_input;
use anyhow::Result;
use assize_judge::text;
use std::{fs::File, io::Read, path::Path};

const MAX_BYTES: u64 = 64 << 20;
/// A title, a date and some empty rows may stand above the header.
const MAX_ROWS_ABOVE_HEADER: usize = 30;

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

/// As [`read`] does, for a file that is called `name` in messages.
pub fn parse(bytes: &[u8], name: &str, is_header: impl Fn(&[Row]) -> bool) -> Result<Option<Vec<Row>>> {
    let text = text::decode(bytes);
    if text.contains(['\0', char::REPLACEMENT_CHARACTER]) {
        return Err(bad_input(format!(
            "{name} is not a CSV file in UTF-8; in your spreadsheet, save it as \"CSV UTF-8\""
        )));
    }
    let table = |separator| {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
        let records = reader.from_reader(text.as_bytes()).into_records().flatten();
        let filled = records.filter(|record| record.iter().any(|cell| !cell.is_empty()));
        let mut rows: Vec<Row> = filled.map(|record| record.iter().map(String::from).collect()).collect();
        let header = (0..rows.len().min(MAX_ROWS_ABOVE_HEADER)).find(|&row| is_header(&rows[row..]))?;
        Some(rows.split_off(header))
    };
    Ok([b'|', b'\t', b';', b','].into_iter().filter_map(table).max_by_key(|rows| rows[0].len()))
}

/// A heading without case, accents or marks.
pub fn heading(cell: &str) -> String {
    deunicode::deunicode(cell).to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// The first column whose heading is one of these words, tried in order.
pub fn column(header: &Row, words: &[&str]) -> Option<usize> {
    let headings: Vec<String> = header.iter().map(|cell| heading(cell)).collect();
    words.iter().find_map(|word| headings.iter().position(|found| *found == heading(word)))
}

pub fn cell(row: &Row, column: Option<usize>) -> &str {
    column.and_then(|column| row.get(column)).map_or("", String::as_str)
}
