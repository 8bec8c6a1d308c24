//! Pictures as `data:` addresses, for a page that needs no other file.

use super::File;
use base64::{Engine, engine::general_purpose::STANDARD};
use std::{
    fs, io,
    path::{self, Path},
    process::{Command, Stdio},
};

const MAX_PICTURE_BYTES: u64 = 32 << 20;
pub(super) const MAX_PAGES: usize = 50;

pub(super) fn data_address(media_type: &str, content: &[u8]) -> String {
    format!("data:{media_type};base64,{}", STANDARD.encode(content))
}

/// `None` if there is no such page.
fn draw_page(pdf: &Path, number: usize) -> io::Result<Option<Vec<u8>>> {
    let number = number.to_string();
    let mut command = Command::new("pdftocairo");
    command.args(["-svg", "-f", &number, "-l", &number]).arg(path::absolute(pdf)?).arg("-");
    let output = command.stdin(Stdio::null()).stderr(Stdio::null()).output()?;
    Ok(Some(output.stdout).filter(|drawing| output.status.success() && !drawing.is_empty()))
}

/// A picture, or each of a PDF's first pages. The error says why there is none.
pub(super) fn pictures_of(file: &File, pages: usize) -> Result<Vec<String>, String> {
    let unreadable = |cause: io::Error| format!("it cannot be read: {cause}");
    if fs::metadata(&file.path).map_err(unreadable)?.len() > MAX_PICTURE_BYTES {
        return Err(format!("it is larger than {} MiB", MAX_PICTURE_BYTES >> 20));
    }
    let media_type = file.media_type.as_deref().ok_or("it is no picture")?;
    if file.is_picture() {
        return Ok(vec![data_address(media_type, &fs::read(&file.path).map_err(unreadable)?)]);
    }
    let lacking = |_| "a PDF is drawn by pdftocairo; to install it: sudo apt install poppler-utils";
    let mut pictures = Vec::new();
    while pictures.len() < pages
        && let Some(drawing) = draw_page(&file.path, pictures.len() + 1).map_err(lacking)?
    {
        pictures.push(data_address("image/svg+xml", &drawing));
    }
    if pictures.is_empty() { Err("pdftocairo cannot draw it".into()) } else { Ok(pictures) }
}
