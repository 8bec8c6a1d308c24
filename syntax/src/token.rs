//! Splits source code into tokens. A text or a comment that is not closed runs as far as it can, so that no byte is
//! read twice.

use crate::dialect::{Dialect, Quote};
use std::ops::Range;

/// The longest first. Any other letter is a symbol by itself.
const SYMBOLS: &[&str] = &[
    "<<=", ">>=", "===", "!==", "**=", "//=", "...", "..=", "->", "=>", "++", "--", "**", "//", "&&", "||", "<<", ">>",
    "::", ":=", "..", "??", "?.", "<=", ">=", "==", "!=", "+=", "-=", "*=", "/=", "%=",
];
/// With its quotes, as in `'\u{10FFFF}'`.
const MAX_CHARACTER_LETTERS: usize = 12;
/// Of what stands between the quote and the bracket in C++'s `R"name(…)name"`.
const MAX_DELIMITER_BYTES: usize = 16;
const MAX_HASHES: usize = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Comment,
    /// A string, with its quotes.
    Text,
    Character,
    Number,
    /// A name or a keyword.
    Word,
    Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    /// In bytes.
    pub start: usize,
    /// Whether a line has ended since the token before, with no backslash to join the two.
    pub starts_line: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }
}

/// Outside of ASCII, a name may also have accents that stand apart, and other marks.
fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_$".contains(letter) || !letter.is_ascii() && !letter.is_whitespace()
}

// Each of the functions below takes the rest of the source, and returns the length of the token at its start.

fn line(rest: &str) -> usize {
    rest.find(['\n', '\r']).unwrap_or(rest.len())
}

fn word(rest: &str) -> usize {
    rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len())
}

/// As far as a closing mark that is looked for from `from` on.
fn closed_by(rest: &str, from: usize, mark: &str) -> usize {
    rest[from..].find(mark).map_or(rest.len(), |at| from + at + mark.len())
}

fn block_comment(rest: &str, nests: bool) -> usize {
    let bytes = rest.as_bytes();
    let mut depth = 1;
    let mut at = 2;
    while at < bytes.len() && depth > 0 {
        let change = match &bytes[at..] {
            [b'*', b'/', ..] => -1,
            [b'/', b'*', ..] if nests => 1,
            _ => 0,
        };
        depth += change;
        at += if change == 0 { 1 } else { 2 };
    }
    at
}

fn quoted(rest: &str, quote: &Quote) -> usize {
    let bytes = rest.as_bytes();
    let mut at = quote.mark.len();
    while at < bytes.len() {
        at += match &bytes[at..] {
            here if here.starts_with(quote.mark.as_bytes()) => return at + quote.mark.len(),
            [b'\n', ..] if !quote.spans_lines => return at,
            [b'\\', b'\r', b'\n', ..] if quote.has_escapes => 3,
            [b'\\', ..] if quote.has_escapes => 2,
            _ => 1,
        };
    }
    rest.len()
}

fn cpp_raw_text(rest: &str) -> Option<usize> {
    let inside = ["R\"", "LR\"", "uR\"", "UR\"", "u8R\""].iter().find_map(|start| rest.strip_prefix(start))?;
    let delimiter = &inside[..inside.bytes().take(MAX_DELIMITER_BYTES + 1).position(|byte| byte == b'(')?];
    Some(closed_by(rest, rest.len() - inside.len(), &format!("){delimiter}\"")))
}

fn rust_raw_text(rest: &str) -> Option<usize> {
    let after = ["r", "br", "cr"].iter().find_map(|start| rest.strip_prefix(start))?;
    let (hashes, after) = after.split_at(after.bytes().take(MAX_HASHES).take_while(|byte| *byte == b'#').count());
    let inside = after.strip_prefix('"')?;
    Some(closed_by(rest, rest.len() - inside.len(), &format!("\"{hashes}")))
}

/// `None` for a quote that stands alone, as before a lifetime in Rust.
fn character(rest: &str) -> Option<usize> {
    let mut letters = rest.strip_prefix('\'')?.char_indices().take(MAX_CHARACTER_LETTERS - 1);
    let (_, first) = letters.next()?;
    let closing = if first == '\\' { letters.skip(1).find(|(_, letter)| *letter == '\'') } else { letters.next() };
    closing.filter(|(_, letter)| *letter == '\'').map(|(at, _)| at + 2)
}

fn number(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let is_hexadecimal = rest.starts_with("0x") || rest.starts_with("0X");
    let ends_at = |at: &usize| match (bytes[at - 1], &bytes[*at..]) {
        (b'e' | b'E', [b'+' | b'-', ..]) => is_hexadecimal,
        // A point may start a range or a call, and a quote separates digits in C++.
        (_, [b'.' | b'\'', next, ..]) => !next.is_ascii_digit(),
        (_, here) => !here[0].is_ascii_alphanumeric() && here[0] != b'_',
    };
    (1..bytes.len()).find(ends_at).unwrap_or(bytes.len())
}

/// JavaScript's, which may hold quotes and what looks like a comment.
fn regular_expression(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let mut is_in_class = false;
    let mut at = 1;
    while at < bytes.len() {
        match bytes[at] {
            b'\n' => return at,
            b'/' if !is_in_class => return at + 1,
            b'\\' => at += 1,
            bracket @ (b'[' | b']') => is_in_class = bracket == b'[',
            _ => {}
        }
        at += 1;
    }
    rest.len()
}

fn symbol(rest: &str) -> usize {
    SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)).map_or(1, |symbol| symbol.len())
}

/// Whether a slash after this token divides.
fn ends_a_value(token: &Token) -> bool {
    match token.kind {
        Kind::Symbol => [")", "]", "}", "++", "--"].contains(&token.text),
        _ => token.text != "return",
    }
}

fn first_token(rest: &str, dialect: Dialect, follows_value: bool) -> (Kind, usize) {
    let raw_text = match dialect {
        Dialect::C => cpp_raw_text(rest),
        Dialect::Rust => rust_raw_text(rest),
        _ => None,
    };
    if rest.starts_with(dialect.line_comment()) {
        (Kind::Comment, line(rest))
    } else if rest.starts_with("/*") && dialect != Dialect::Python {
        (Kind::Comment, block_comment(rest, dialect.nests_comments()))
    } else if let Some(length) = raw_text {
        (Kind::Text, length)
    } else if let Some(quote) = dialect.quotes().iter().find(|quote| rest.starts_with(quote.mark)) {
        (Kind::Text, quoted(rest, quote))
    } else if let Some(length) = character(rest) {
        (Kind::Character, length)
    } else if let [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] = rest.as_bytes() {
        (Kind::Number, number(rest))
    } else if rest.starts_with(is_in_word) {
        (Kind::Word, word(rest))
    } else if rest.starts_with('/') && dialect == Dialect::JavaScript && !follows_value {
        (Kind::Text, regular_expression(rest))
    } else {
        (Kind::Symbol, symbol(rest))
    }
}

/// All but the white space, in order.
pub fn tokens(source: &str, dialect: Dialect) -> impl Iterator<Item = Token<'_>> + Clone {
    let mut end = 0;
    let mut follows_value = false;
    std::iter::from_fn(move || {
        let rest = source[end..].trim_start();
        if rest.is_empty() {
            return None;
        }
        let start = source.len() - rest.len();
        let starts_line = end == 0 || source[end..start].contains(['\n', '\r']) && !source[..end].ends_with('\\');
        let (kind, length) = first_token(rest, dialect, follows_value);
        let token = Token { kind, text: &rest[..length], start, starts_line };
        end = token.end();
        if kind != Kind::Comment {
            follows_value = ends_a_value(&token);
        }
        Some(token)
    })
}

/// Without the comments. A token starts a line if a comment before it did.
pub fn code_tokens(source: &str, dialect: Dialect) -> impl Iterator<Item = Token<'_>> + Clone {
    let mut all = tokens(source, dialect);
    let mut is_after_comment = false;
    std::iter::from_fn(move || {
        let mut starts_line = false;
        loop {
            let token = all.next()?;
            // A backslash that ends a comment joins nothing.
            starts_line |= token.starts_line || is_after_comment && source[..token.start].ends_with('\n');
            is_after_comment = token.kind == Kind::Comment;
            if !is_after_comment {
                return Some(Token { starts_line, ..token });
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use Dialect::*;
    use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

    const DIALECTS: &[Dialect] = &[C, Go, Java, JavaScript, Kotlin, Python, Rust, Other];

    fn code(source: &str, dialect: Dialect) -> String {
        let shown = |token: Token<'_>| match token.kind {
            Kind::Text => "T".to_owned(),
            Kind::Character => "C".to_owned(),
            _ => token.text.to_owned(),
        };
        code_tokens(source, dialect).map(shown).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_language_ends_its_texts_and_comments_in_its_own_way() {
        for (dialect, source, expected) in [
            (C, r#"a /* " /* */ '"' "\"//" R"x(")")x" 1'000 '\'' 1e-5-0xE-1 // b"#, "a C T T 1'000 C 1e-5 - 0xE - 1"),
            (Go, "`a\\\n\\` b := '\\u1234'", "T b := C"),
            (Java, "\"\"\"\n \" \\\"\"\" \"\"\" a$b", "T a$b"),
            (JavaScript, "a / b / 'c d'; x = /['/]\"/g; `\n\\``", "a / b / T ; x = T g ; T"),
            (Kotlin, "/* /* */ */ \"\"\"\\\"\"\" a?.b", "T a ?. b"),
            (Python, "a // b # c\n'''it's\n''' f'{x}' /*", "a // b T f T / *"),
            (Rust, "&'a f<'b>('c', r#\"\"\"#, \"\n\") 0..=9 t.0", "& ' a f < ' b > ( C , T , T ) 0 ..= 9 t .0"),
            (C, "\"not closed\nnext /* nor this", "T next"),
        ] {
            assert_eq!(code(source, dialect), expected, "{source}");
        }
    }

    #[test]
    fn a_backslash_joins_lines_except_in_a_comment() {
        let firsts = code_tokens("a \\\r\n b # \\\nc # d\n  e", Python).filter(|token| token.starts_line);
        assert_eq!(firsts.map(|token| token.text).collect::<Vec<_>>(), ["a", "c", "e"]);
    }

    fn hostile_source() -> impl Strategy<Value = String> {
        let pieces = "\" ' ` \\ / * /* */ // # \n \r R\" ( ) r br [ ] é 字 0 . e - x \"\"\" ''' \t".split(' ');
        vec(select(Vec::from_iter(pieces)), 0..40).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_tokens_and_the_white_space_make_up_the_source(source in hostile_source(), dialect in select(DIALECTS)) {
            let mut end = 0;
            for token in tokens(&source, dialect) {
                prop_assert!(!token.text.is_empty() && source[end..token.start].trim().is_empty());
                prop_assert_eq!(&source[token.range()], token.text);
                end = token.end();
            }
            prop_assert!(source[end..].trim().is_empty());
        }
    }
}
