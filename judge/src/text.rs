//! Bytes as text, and text cut to a length.

use std::borrow::Cow;

/// UTF-8, or UTF-16 where a byte-order mark says so. The mark is dropped, and bad bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub(crate) fn has_byte_order_mark(bytes: &[u8]) -> bool {
    encoding_rs::Encoding::for_bom(bytes).is_some()
}

/// A Python file may name its own encoding, in its first two lines.
pub(crate) fn declares_encoding(source: &[u8]) -> bool {
    let declares =
        |line: &[u8]| line.starts_with(b"#") && line.windows(7).any(|word| word == b"coding:" || word == b"coding=");
    source.split(|&byte| byte == b'\n').take(2).any(declares)
}

/// At most the first `limit` bytes, with `…` where more followed.
pub fn head(bytes: &[u8], limit: usize) -> String {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(limit + 4)]);
    if text.len() <= limit { text.into_owned() } else { format!("{}…", &text[..text.floor_char_boundary(limit)]) }
}

/// At most the last `limit` bytes, with `…` where more came before.
pub(crate) fn tail(bytes: &[u8], limit: usize) -> String {
    let text = String::from_utf8_lossy(bytes);
    match text.len().checked_sub(limit) {
        None | Some(0) => text.into_owned(),
        Some(start) => format!("…{}", &text[text.ceil_char_boundary(start)..]),
    }
}

/// As in 1,000,000.
pub fn with_commas(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", with_commas(thousands), number % 1000),
    }
}

/// Shows control and direction characters as escapes, so that a program's output cannot drive the terminal.
/// So too the two characters that XML cannot hold.
pub fn safe(text: &str) -> String {
    let is_dangerous = |c: char| {
        c.is_control() && c != '\n' && c != '\t'
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.chars().fold(String::new(), |mut shown, c| {
        if is_dangerous(c) {
            shown.extend(c.escape_default())
        } else {
            shown.push(c)
        }
        shown
    })
}

/// For a name, which has no business starting a line of its own.
pub fn safe_line(text: &str) -> String {
    safe(text).replace('\n', "\\n")
}
