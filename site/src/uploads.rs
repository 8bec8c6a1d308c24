//! The rules for the names of files that users hand in. Each becomes a path in a build folder.

use crate::refusal::{Refusal, Reply};
use assize_judge::text;

const MAX_PATH_BYTES: usize = 200;
const MAX_SHOWN_BYTES: usize = 60;

pub fn check_path(path: &str) -> Reply<()> {
    let is_odd = |letter: char| letter.is_control() || letter == '\\';
    let is_plain = |part: &str| !["", ".", ".."].contains(&part) && !part.contains(is_odd);
    if path.len() <= MAX_PATH_BYTES && path.split('/').all(is_plain) {
        return Ok(());
    }
    let shown = text::head(path.as_bytes(), MAX_SHOWN_BYTES);
    Err(Refusal::invalid(format!("{shown:?} cannot be a file's name. Use a plain one, such as main.cpp.")))
}
