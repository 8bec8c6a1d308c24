//! The values of literals, which need no recording.

use super::Rewriter;
use crate::step::Value;
use assize_syntax::tree::{Grammar, Node, parts};

fn number(written: &str, grammar: Grammar) -> Option<Value> {
    let text = written.replace(['_', '\'', ' '], "").to_ascii_lowercase();
    let (sign, text) = text.strip_prefix('-').map_or((1, text.trim_start_matches('+')), |rest| (-1, rest));
    let digits = text.trim_end_matches(['u', 'l', 'z']);
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0b", rest)) => (2, rest),
        Some(("0o", rest)) => (8, rest),
        _ if digits.starts_with('0') && grammar != Grammar::Python => (8, digits),
        _ => (10, digits),
    };
    let whole = i64::from_str_radix(digits, radix).ok().map(|whole| Value::Whole(sign * whole));
    whole.or_else(|| {
        text.trim_end_matches(['f', 'd', 'l']).parse().ok().map(|real: f64| Value::Real(sign as f64 * real))
    })
}

/// Only the plain escapes are known.
fn quoted(written: &str) -> Option<String> {
    let inner = written.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
    let mut text = String::new();
    let mut letters = inner.chars();
    while let Some(letter) = letters.next() {
        text.push(match (letter, letter == '\\') {
            (_, false) => letter,
            _ => match letters.next()? {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                '0' => '\0',
                mark @ ('\\' | '\'' | '"') => mark,
                _ => return None,
            },
        });
    }
    Some(text).filter(|_| !inner.starts_with(['"', '\'']) || inner.len() == 1)
}

impl Rewriter<'_> {
    pub(super) fn literal(&self, node: Node) -> Option<Value> {
        match node.kind() {
            "true" => Some(Value::Whole(1)),
            "false" => Some(Value::Whole(0)),
            "char_literal" | "character_literal" => {
                Some(Value::Whole(quoted(&self.text(node))?.chars().next()? as i64))
            }
            "string_literal" | "string" => quoted(&self.text(node)).map(Value::Text),
            "parenthesized_expression" => self.literal(*parts(node).first()?),
            "unary_expression" | "unary_operator" if self.text(node).starts_with('-') => {
                match self.literal(*parts(node).first()?)? {
                    Value::Whole(whole) => whole.checked_neg().map(Value::Whole),
                    Value::Real(real) => Some(Value::Real(-real)),
                    Value::Text(_) => None,
                }
            }
            "number_literal" | "integer" | "float" => number(&self.text(node), self.grammar),
            kind if kind.ends_with("_integer_literal") || kind.ends_with("_floating_point_literal") => {
                number(&self.text(node), self.grammar)
            }
            _ => None,
        }
    }
}
