//! File names that are not UTF-8. Windows writes those of a zip in the machine's code page, and does not say which.

use encoding_rs::Encoding;
use oem_cp::code_table::DECODING_TABLE_CP_MAP;
use std::{fmt::Write, str::FromStr};

#[derive(Clone, Copy)]
pub enum CodePage {
    /// One of those from DOS, which Windows still uses for zips in Europe and the Americas.
    Dos(u16),
    Other(&'static Encoding),
}

impl FromStr for CodePage {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let number = name.trim().to_lowercase().trim_start_matches("cp").parse::<u16>().ok();
        if let Some(number) = number.filter(|number| DECODING_TABLE_CP_MAP.get(number).is_some()) {
            return Ok(Self::Dos(number));
        }
        let encoding = number.map_or_else(|| Encoding::for_label(name.as_bytes()), codepage::to_encoding);
        let encoding = encoding.filter(|encoding| encoding.is_ascii_compatible());
        encoding
            .map(Self::Other)
            .ok_or("give a Windows code page, such as 437, 850, 866, 932 or 936, or a name such as gbk")
    }
}

impl CodePage {
    pub(super) fn decode(self, bytes: &[u8]) -> Option<String> {
        match self {
            Self::Dos(number) => DECODING_TABLE_CP_MAP.get(&number)?.decode_string_checked(bytes),
            Self::Other(encoding) => {
                encoding.decode_without_bom_handling_and_without_replacement(bytes).map(String::from)
            }
        }
    }
}

/// UTF-8, or else the code page. What neither can read is [garbled](is_garbled), and still differs from other names.
pub fn read_name(bytes: &[u8], code_page: Option<CodePage>) -> String {
    let read = str::from_utf8(bytes).ok().map(String::from).or_else(|| code_page?.decode(bytes));
    read.unwrap_or_else(|| garble(bytes))
}

/// Writes each run of unknown bytes in hexadecimal, after U+FFFD.
pub(super) fn garble(bytes: &[u8]) -> String {
    let mut name = String::new();
    let mut follows_unknown = false;
    for &byte in bytes {
        // In Shift-JIS, a letter's second byte may be that of a backslash.
        let is_unknown = !byte.is_ascii() || follows_unknown && byte == b'\\';
        if is_unknown && !follows_unknown {
            name.push(char::REPLACEMENT_CHARACTER);
        }
        match is_unknown {
            true => write!(name, "{byte:02X}").expect("a string takes any text"),
            false => name.push(byte.into()),
        }
        follows_unknown = is_unknown;
    }
    name
}

/// Whether some of a name's letters could not be read.
pub fn is_garbled(name: &str) -> bool {
    name.contains(char::REPLACEMENT_CHARACTER)
}
