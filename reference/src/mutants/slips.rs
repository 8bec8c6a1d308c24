//! Mutants with one token changed.

use super::{Code, Dialect, Mutant};
use regex::Regex;

/// Each token, what takes its place in a subtle slip, and what in a gross one.
const SLIPS: &[(&str, &[&str], &[&str])] = &[
    ("<", &["<="], &[">"]),
    ("<=", &["<"], &["=="]),
    (">", &[">="], &["<"]),
    (">=", &[">"], &["=="]),
    ("==", &["<=", ">="], &["!="]),
    ("!=", &["<"], &["=="]),
    ("===", &[], &["!=="]),
    ("!==", &[], &["==="]),
    ("+", &[], &["-"]),
    ("-", &[], &["+"]),
    ("*", &[], &["+"]),
    ("/", &[], &["*"]),
    ("//", &[], &["*"]),
    ("%", &[], &["/"]),
    ("+=", &["="], &["-="]),
    ("-=", &[], &["+="]),
    ("&&", &["||"], &[]),
    ("||", &["&&"], &[]),
    ("and", &["or"], &[]),
    ("or", &["and"], &[]),
    ("min", &["max"], &[]),
    ("max", &["min"], &[]),
    ("long long", &["int"], &[]),
    ("long", &["int"], &[]),
    ("int", &[], &["short"]),
    ("int64_t", &["int32_t"], &[]),
    ("uint64_t", &["uint32_t"], &[]),
    ("int64", &[], &["int32"]),
    ("i64", &[], &["i32"]),
    ("u64", &[], &["u32"]),
    ("i32", &[], &["i16"]),
    ("u32", &[], &["u16"]),
    ("double", &["float"], &[]),
];

pub(super) fn all(code: &Code) -> Vec<Mutant> {
    in_tokens(code, true)
}

pub(super) fn subtle(code: &Code) -> Vec<Mutant> {
    in_tokens(code, false)
}

fn in_tokens(code: &Code, with_gross: bool) -> Vec<Mutant> {
    let floats = r"[0-9.]+[eE][-+]?[0-9]+|[0-9]+\.[0-9]+|\.\.";
    let inert = format!(r"{}|\bint\s+main\b|\w+(?:::)?<[\w:, <>]*>|{floats}|\.[0-9]+", code.dialect.not_code());
    let pattern = format!(r"{inert}|long long|\w+|<<=?|>>=?|->|=>|\+\+|--|\*\*|//|&&|\|\||[=!]==|[-+*/%<>=!]=?");
    let mut mutants = Vec::new();
    for found in Regex::new(&pattern).expect("a valid pattern").find_iter(&code.text) {
        let old = found.as_str();
        let is_a_function = code.dialect == Dialect::Python && old == "int";
        let listed = SLIPS.iter().filter(|(token, ..)| *token == old && !is_a_function);
        let listed = listed.flat_map(|(_, subtle, gross)| subtle.iter().chain(gross.iter().filter(|_| with_gross)));
        let number = old.replace('_', "").parse::<i64>().ok().filter(|_| old.starts_with(|c: char| c.is_ascii_digit()));
        let neighbours = number.into_iter().flat_map(|number| [number.saturating_add(1), number - 1]);
        let written = |number: i64| if number < 0 { format!("({number})") } else { number.to_string() };
        for new in listed.map(|token| token.to_string()).chain(neighbours.map(written)) {
            mutants.push(code.mutant(&format!("`{old}` → `{new}`"), vec![(found.range(), new)]));
        }
    }
    mutants
}

/// A letter more in each quoted word, which shows wherever the word is printed.
pub(super) fn in_texts(code: &Code) -> Vec<Mutant> {
    let not_code = Regex::new(&code.dialect.not_code()).expect("a valid pattern");
    let is_word = |text: &str| {
        let is_quoted = text.starts_with(['"', '\'']) && !text.starts_with("\"\"\"");
        let is_a_character = text.starts_with('\'') && !matches!(code.dialect, Dialect::Python | Dialect::JavaScript);
        is_quoted && !is_a_character && text.contains(char::is_alphanumeric) && !text.contains(['%', '{'])
    };
    let words = not_code.find_iter(&code.text).filter(|found| is_word(found.as_str()));
    words.map(|word| code.mutant("a longer text", vec![(word.end() - 1..word.end() - 1, "x".into())])).collect()
}
