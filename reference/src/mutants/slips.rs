//! Mutants with one token changed.

use super::{Code, Mutant};
use assize_syntax::{Dialect, Kind, Token};
use std::ops::Range;

const MAX_TYPE_LETTERS: usize = 200;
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

/// Where the type arguments end that follow a name at once, as in `vector<int>` or `parse::<i64>`.
fn end_of_type_arguments(text: &str, name: &Token) -> Option<usize> {
    let after = &text[name.end()..];
    let inside = after.strip_prefix("::").unwrap_or(after).strip_prefix('<').filter(|_| name.kind == Kind::Word)?;
    let may_be_inside = |(_, letter): &(usize, char)| letter.is_alphanumeric() || "_:, <>".contains(*letter);
    let letters = inside.char_indices().take(MAX_TYPE_LETTERS).take_while(may_be_inside);
    let (last, _) = letters.filter(|(_, letter)| *letter == '>').last()?;
    Some(text.len() - inside.len() + last + 1)
}

/// The places of the tokens in which a slip would compile. `long long` counts as one.
fn places(code: &Code) -> Vec<Range<usize>> {
    let tokens = code.tokens();
    let mut places = Vec::new();
    let mut skipped_until = 0;
    for (index, token) in tokens.iter().enumerate() {
        if token.start < skipped_until {
            continue;
        }
        match (token.text, tokens.get(index + 1)) {
            _ if let Some(end) = end_of_type_arguments(&code.text, token) => skipped_until = end,
            ("int", Some(next)) if next.text == "main" || code.dialect == Dialect::Python => {}
            ("long", Some(next)) if &code.text[token.start..next.end()] == "long long" => {
                places.push(token.start..next.end());
                skipped_until = next.end();
            }
            _ => places.push(token.range()),
        }
    }
    places
}

/// What may stand in a token's place.
fn replacements(old: &str, with_gross: bool) -> Vec<String> {
    if old.starts_with(|letter: char| letter.is_ascii_digit()) {
        let Ok(number) = old.replace('_', "").parse::<i64>() else { return Vec::new() };
        let written = |number: i64| if number < 0 { format!("({number})") } else { number.to_string() };
        return [number.saturating_add(1), number - 1].map(written).into();
    }
    let Some((_, subtle, gross)) = SLIPS.iter().find(|(token, ..)| *token == old) else { return Vec::new() };
    subtle.iter().chain(gross.iter().filter(|_| with_gross)).map(|token| token.to_string()).collect()
}

fn in_tokens(code: &Code, with_gross: bool) -> Vec<Mutant> {
    let mut mutants = Vec::new();
    for place in places(code) {
        let old = &code.text[place.clone()];
        for new in replacements(old, with_gross) {
            mutants.push(code.mutant(&format!("`{old}` → `{new}`"), vec![(place.clone(), new)]));
        }
    }
    mutants
}

/// A letter more in each quoted word, which shows wherever the word is printed.
pub(super) fn in_texts(code: &Code) -> Vec<Mutant> {
    let is_word = |token: &Token| {
        let text = token.text;
        let is_plain = text.starts_with(['"', '\'']) && text.ends_with(['"', '\'']) && !text.ends_with("\"\"\"");
        token.kind == Kind::Text && is_plain && text.contains(char::is_alphanumeric) && !text.contains(['%', '{'])
    };
    let longer = |word: Token| {
        let closing_quote = word.end() - 1;
        code.mutant("a longer text", vec![(closing_quote..closing_quote, "x".into())])
    };
    code.tokens().into_iter().filter(is_word).map(longer).collect()
}
