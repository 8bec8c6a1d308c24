//! Mutants that crash where one branch is taken. An input kills such a mutant exactly if it reaches that branch.

use super::{Code, Mutant};
use assize_syntax::{Dialect, Token};
use std::ops::Range;

/// A condition that does not end is not followed further, so that the work stays in step with the source.
const MAX_CONDITION_TOKENS: usize = 1000;

/// An expression that is a truth value to the compiler, and a crash when it is run.
fn trap(dialect: Dialect) -> Option<&'static str> {
    Some(match dialect {
        Dialect::C => "(__builtin_trap(), 0)",
        Dialect::Go => "func() bool { panic(0) }()",
        Dialect::Java => "(1 / \"\".length() > 0)",
        Dialect::JavaScript => "null.trap",
        Dialect::Kotlin => "error(0)",
        Dialect::Python => "1 // 0",
        Dialect::Rust => "panic!()",
        Dialect::Other => return None,
    })
}

pub(super) fn traps(code: &Code) -> Vec<Mutant> {
    let Some(trap) = trap(code.dialect) else { return Vec::new() };
    let (and, or) = if code.dialect == Dialect::Python { ("and", "or") } else { ("&&", "||") };
    let is_like_c = matches!(code.dialect, Dialect::C | Dialect::Java | Dialect::JavaScript);
    let insertion = |at: usize, text: String| (at..at, text);
    let tokens = code.tokens();
    let mut mutants = Vec::new();
    for (index, keyword) in tokens.iter().enumerate() {
        let rest = &tokens[index + 1..tokens.len().min(index + MAX_CONDITION_TOKENS)];
        // A loop that ends at all leaves its condition false.
        let sides = if keyword.text == "while" { &[(and, "true")][..] } else { &[(and, "true"), (or, "false")] };
        match keyword.text {
            _ if index > 0 && tokens[index - 1].text == "#" => {}
            "if" | "elif" | "while" if let Some(condition) = condition(keyword, rest, code.dialect) => {
                for (operator, side) in sides {
                    let opening = insertion(condition.start, " (".into());
                    let closing = insertion(condition.end, format!(") {operator} {trap} "));
                    mutants.push(code.mutant(&format!("a trap where it is {side}"), vec![opening, closing]));
                }
            }
            "?" if is_like_c => {
                for (operator, side) in sides {
                    let edit = insertion(keyword.start, format!(" {operator} {trap} "));
                    mutants.push(code.mutant(&format!("a trap where it is {side}"), vec![edit]));
                }
            }
            "case" | "default" if is_like_c && let Some(colon) = end_of_label(rest) => {
                mutants.push(code.mutant("a trap", vec![insertion(colon, format!(" if ({trap}) {{}} "))]));
            }
            _ => {}
        }
    }
    mutants
}

/// `rest` follows its keyword.
fn end_of_label(rest: &[Token]) -> Option<usize> {
    let mut in_line = rest.iter().take_while(|token| !token.starts_line && token.text != ";");
    in_line.find(|token| token.text == ":").map(Token::end)
}

/// The condition that follows a keyword, without the brackets that its language demands.
fn condition(keyword: &Token, rest: &[Token], dialect: Dialect) -> Option<Range<usize>> {
    let enders: &[&str] = match dialect {
        Dialect::Python => &[":", "else", "for"],
        Dialect::Rust | Dialect::Go => &["{"],
        _ => &[],
    };
    let (opener, inside) = match rest.split_first()? {
        _ if !enders.is_empty() => (keyword, rest),
        (bracket, inside) if bracket.text == "(" => (bracket, inside),
        _ => return None,
    };
    let mut depth = 0;
    let mut end = opener.end();
    for token in inside {
        match token.text {
            text if depth == 0 && enders.contains(&text) => return Some(opener.end()..end),
            ")" | "]" | "}" if depth == 0 => return Some(opener.end()..end),
            // It declares something, and brackets around it would not compile.
            ";" | "let" if depth == 0 => return None,
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        end = token.end();
    }
    None
}
