//! Reads an Excel workbook within limits. A small file can stand for a huge table.

use anyhow::{Result, ensure};
use calamine::{Data, Reader, SheetVisible, Xlsx};
use std::io::{self, Cursor, Read};
use zip::ZipArchive;

const MAX_BYTES: u64 = 64 << 20;

/// By the first bytes of a zip archive.
pub fn is_workbook(content: &[u8]) -> bool {
    content.starts_with(b"PK\x03\x04")
}

fn take_from(room: &mut u64, bytes: u64) -> Result<()> {
    ensure!(bytes <= *room, "it holds more than {} MiB", MAX_BYTES >> 20);
    *room -= bytes;
    Ok(())
}

/// The sizes that an archive states may be false, so it is unpacked.
fn check_size(content: &[u8]) -> Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(content))?;
    let mut room = MAX_BYTES;
    for index in 0..archive.len() {
        let unpacked = io::copy(&mut archive.by_index(index)?.take(room + 1), &mut io::sink())?;
        take_from(&mut room, unpacked)?;
    }
    Ok(())
}

/// Without its empty rows. The cells are taken one by one, since a whole range has room for every empty one too.
fn csv_of_sheet(workbook: &mut Xlsx<Cursor<&[u8]>>, name: &str) -> Result<String> {
    let mut cells = workbook.worksheet_cells_reader(name)?;
    let mut writer = csv::WriterBuilder::new().flexible(true).delimiter(b'\t').from_writer(Vec::new());
    let mut room = MAX_BYTES;
    let mut last: Option<(u32, u32)> = None;
    while let Some(cell) = cells.next_cell()? {
        let (row, column) = cell.get_position();
        let text = Data::from(cell.get_value().clone()).to_string();
        if text.is_empty() {
            continue;
        }
        if last.take_if(|(last_row, _)| *last_row != row).is_some() {
            writer.write_record(None::<&str>)?;
        }
        let skipped = column.saturating_sub(last.map_or(0, |(_, column)| column.saturating_add(1)));
        take_from(&mut room, u64::from(skipped) + text.len() as u64)?;
        (0..skipped).try_for_each(|_| writer.write_field(""))?;
        writer.write_field(text)?;
        last = Some((row, column));
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// The one sheet that is shown and not empty, with tabs between its cells.
pub fn csv_of_xlsx(content: &[u8]) -> Result<String> {
    check_size(content)?;
    let mut workbook = Xlsx::new(Cursor::new(content))?;
    let shown = workbook.sheets_metadata().iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    let names: Vec<String> = shown.map(|sheet| sheet.name.clone()).collect();
    let mut table = String::new();
    for name in &names {
        let next = csv_of_sheet(&mut workbook, name)?;
        ensure!(table.is_empty() || next.is_empty(), "it has several sheets, and only one can be meant");
        table += &next;
    }
    Ok(table)
}
