//! The rules for the names, texts and numbers that users type.

use crate::refusal::{Refusal, Reply};

const MAX_SLUG_BYTES: usize = 60;
const MAX_LINE_BYTES: usize = 200;
const MAX_TEXT_BYTES: usize = 20_000;
const MAX_POINTS: f64 = 1e6;

/// A name that stands in addresses. `what` starts a sentence.
pub fn slug(what: &str, typed: &str) -> Reply<String> {
    let slug = typed.trim().to_lowercase();
    let is_plain = slug.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    if is_plain && slug.len() <= MAX_SLUG_BYTES && slug.starts_with(char::is_alphanumeric) {
        return Ok(slug);
    }
    let rule = format!("from 1 to {MAX_SLUG_BYTES} letters, digits, dashes and dots, with no space, as in lab-1");
    Err(Refusal::invalid(format!("{what} needs {rule}.")))
}

/// What [`slug`] takes, made from a title. It is empty where that has no letter.
pub fn slug_of(title: &str) -> String {
    let plain = deunicode::deunicode(title).to_lowercase();
    let words: Vec<&str> = plain.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    words.join("-").chars().take(MAX_SLUG_BYTES - 10).collect()
}

pub fn line(what: &str, typed: &str) -> Reply<String> {
    let line = typed.trim();
    if line.is_empty() || line.len() > MAX_LINE_BYTES || line.contains(char::is_control) {
        return Err(Refusal::invalid(format!("{what} needs one line, of at most {MAX_LINE_BYTES} bytes.")));
    }
    Ok(line.into())
}

/// What [`line`] takes, from a text that nobody here can mend.
pub fn as_line(text: &str) -> String {
    let line = text.replace(char::is_control, " ");
    line[..line.floor_char_boundary(MAX_LINE_BYTES)].trim().into()
}

/// It may be empty.
pub fn paragraphs(what: &str, typed: &str) -> Reply<String> {
    if typed.len() > MAX_TEXT_BYTES {
        return Err(Refusal::invalid(format!("{what} may have at most {MAX_TEXT_BYTES} bytes.")));
    }
    Ok(storable(typed.trim()).replace("\r\n", "\n"))
}

/// PostgreSQL's text cannot hold a zero byte.
pub fn storable(text: &str) -> String {
    text.replace('\0', "")
}

pub fn points(what: &str, points: f64) -> Reply<f64> {
    if !(0.0..=MAX_POINTS).contains(&points) {
        return Err(Refusal::invalid(format!("{what} must be from 0 to a million.")));
    }
    Ok(points)
}

/// In lower-case ASCII, so that every database gives one order.
pub fn for_sorting(name: &str) -> String {
    deunicode::deunicode(name).to_lowercase()
}

/// 122 bits from the system's generator.
pub fn new_secret() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
