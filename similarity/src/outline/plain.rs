//! Reads a file that has no syntax tree, as plain tokens.

use super::draft::{Draft, Line, Purpose, Word};
use assize_syntax::{Dialect, Kind, code_tokens, tokens};
use std::ops::Range;

/// Of many languages, in lower case. Any other word is taken for a name of the author's own.
const KEYWORDS: &[&str] = &[
    "and",
    "begin",
    "break",
    "case",
    "class",
    "cond",
    "continue",
    "def",
    "define",
    "do",
    "elif",
    "else",
    "elseif",
    "elsif",
    "end",
    "false",
    "fn",
    "for",
    "foreach",
    "fun",
    "func",
    "function",
    "if",
    "in",
    "lambda",
    "let",
    "match",
    "mod",
    "not",
    "of",
    "or",
    "print",
    "println",
    "procedure",
    "puts",
    "repeat",
    "return",
    "then",
    "to",
    "true",
    "unless",
    "until",
    "when",
    "where",
    "while",
];
const PUNCTUATION: [&str; 4] = ["{", "}", ";", ","];

/// The nearest dialect, and the mark of a comment that it does not know.
fn conventions_of(extension: &str) -> (Dialect, Option<&'static str>) {
    match extension {
        "ipynb" | "rb" | "r" | "jl" | "pl" | "sh" | "ex" | "exs" | "nim" => (Dialect::Python, None),
        "ts" | "tsx" | "jsx" | "dart" => (Dialect::JavaScript, None),
        "php" => (Dialect::JavaScript, Some("#")),
        "hs" | "lua" | "sql" | "adb" | "vhd" => (Dialect::Other, Some("--")),
        "m" | "erl" | "pro" => (Dialect::Other, Some("%")),
        "rkt" | "scm" | "lisp" | "clj" | "asm" => (Dialect::Other, Some(";")),
        "s" => (Dialect::Other, Some("#")),
        "f90" => (Dialect::Other, Some("!")),
        _ => (Dialect::of_extension(extension), None),
    }
}

pub fn prose(extension: &str, source: &str) -> Vec<Range<usize>> {
    let (dialect, comment_mark) = conventions_of(extension);
    let mut is_marked = false;
    let prose = tokens(source, dialect).filter(|token| {
        is_marked = is_marked && !token.starts_line || Some(token.text) == comment_mark;
        is_marked || matches!(token.kind, Kind::Comment | Kind::Text)
    });
    prose.map(|token| token.range()).collect()
}

pub fn read<'s>(draft: &mut Draft<'s>, file: usize, extension: &str, source: &'s str) {
    let (dialect, comment_mark) = conventions_of(extension);
    let mut is_in_comment = false;
    let mut is_on_new_line = true;
    for token in code_tokens(source, dialect) {
        is_in_comment = is_in_comment && !token.starts_line || Some(token.text) == comment_mark;
        is_on_new_line |= token.starts_line;
        if is_in_comment || PUNCTUATION.contains(&token.text) {
            continue;
        }
        if std::mem::take(&mut is_on_new_line) {
            let place = token.range();
            draft.lines.push(Line {
                words: Vec::new(),
                purpose: Purpose::Unknown,
                file,
                place,
                parent: None,
                function: 0,
            });
        }
        let word = match token.kind {
            Kind::Text => Word::Fixed("\""),
            Kind::Word => match KEYWORDS.iter().find(|keyword| keyword.eq_ignore_ascii_case(token.text)) {
                Some(keyword) => Word::Fixed(keyword),
                None => Word::Name(token.text),
            },
            _ => Word::Fixed(token.text),
        };
        draft.functions[0].variables.extend(word.name());
        if let Some(line) = draft.lines.last_mut() {
            line.words.push(word);
            line.place.end = token.end();
        }
    }
}
