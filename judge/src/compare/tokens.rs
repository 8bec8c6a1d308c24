//! The default output validator of the ICPC problem package format.

use super::{Mismatch, Pair, Stream};
use std::io::{self, BufRead};

/// A longer token is compared piece by piece, as text.
const PIECE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TokenRules {
    pub(super) case_sensitive: bool,
    space_change_sensitive: bool,
    absolute_tolerance: Option<f64>,
    relative_tolerance: Option<f64>,
    /// The last one holds, though `2025-09` forbids it.
    pub(crate) repeats_a_tolerance: bool,
}

/// Unlike `u8::is_ascii_whitespace`, this includes the vertical tab.
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | 0x09..=0x0d)
}

/// Decimal notation only: without letters, Rust's grammar is the specification's.
pub(crate) fn parse_float(token: &[u8]) -> Option<f64> {
    let decimal = token.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E'));
    str::from_utf8(token).ok().filter(|_| decimal)?.parse().ok()
}

impl TokenRules {
    /// Reads the validator's flags, such as `float_tolerance 1e-6`.
    pub fn parse(flags: &[String]) -> Result<Self, String> {
        let mut rules = Self::default();
        let mut flags = flags.iter();
        while let Some(flag) = flags.next() {
            let tolerances = match flag.as_str() {
                "case_sensitive" => {
                    rules.case_sensitive = true;
                    continue;
                }
                "space_change_sensitive" => {
                    rules.space_change_sensitive = true;
                    continue;
                }
                "float_absolute_tolerance" => vec![&mut rules.absolute_tolerance],
                "float_relative_tolerance" => vec![&mut rules.relative_tolerance],
                "float_tolerance" => vec![&mut rules.absolute_tolerance, &mut rules.relative_tolerance],
                _ => return Err(format!("the default validator has no flag `{flag}`")),
            };
            let value = flags.next().and_then(|value| parse_float(value.as_bytes())).filter(|value| *value >= 0.0);
            let value = value.ok_or_else(|| format!("`{flag}` must be followed by a number that is not negative"))?;
            for tolerance in tolerances {
                rules.repeats_a_tolerance |= tolerance.replace(value).is_some();
            }
        }
        Ok(rules)
    }

    pub(super) fn compare(&self, pair: &mut Pair) -> io::Result<Option<Mismatch>> {
        let mut expected = Vec::new();
        let mut got = Vec::new();
        loop {
            let whole_tokens =
                pair.common_prefix()?.iter().rposition(|&byte| is_space(byte)).map_or(0, |last| last + 1);
            pair.advance(whole_tokens);
            if self.space_change_sensitive {
                while let (left, right) = pair.peek()?
                    && (left.is_some_and(is_space) || right.is_some_and(is_space))
                {
                    if left != right {
                        return Ok(Some(pair.here()));
                    }
                    pair.advance(1);
                }
            }
            pair.skip_while(is_space)?;
            if pair.peek()? == (None, None) {
                return Ok(None);
            }
            let start = pair.here();
            for piece in 0.. {
                read_piece(&mut pair.expected, &mut expected)?;
                read_piece(&mut pair.got, &mut got)?;
                let last = expected.len().max(got.len()) < PIECE_BYTES;
                if !(self.same_text(&expected, &got) || piece == 0 && last && self.close_enough(&expected, &got)) {
                    return Ok(Some(start));
                }
                if last {
                    break;
                }
            }
        }
    }

    fn same_text(&self, expected: &[u8], got: &[u8]) -> bool {
        if self.case_sensitive { expected == got } else { expected.eq_ignore_ascii_case(got) }
    }

    fn close_enough(&self, expected: &[u8], got: &[u8]) -> bool {
        let finite = |token| parse_float(token).filter(|number| number.is_finite());
        let (Some(expected), Some(got)) = (finite(expected), finite(got)) else { return false };
        let error = (expected - got).abs();
        self.absolute_tolerance.is_some_and(|tolerance| error <= tolerance)
            || self.relative_tolerance.is_some_and(|tolerance| error <= tolerance * expected.abs())
    }
}

fn read_piece(stream: &mut Stream, piece: &mut Vec<u8>) -> io::Result<()> {
    piece.clear();
    loop {
        let buffer = stream.reader.fill_buf()?;
        let length = buffer.iter().take(PIECE_BYTES - piece.len()).take_while(|&&byte| !is_space(byte)).count();
        piece.extend(&buffer[..length]);
        let ended = length < buffer.len() || length == 0;
        stream.advance(length);
        if ended {
            return Ok(());
        }
    }
}
