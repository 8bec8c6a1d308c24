//! Mutants that crash where one branch is taken. An input kills such a mutant exactly if it reaches that branch.

use super::{Code, Dialect, Mutant};
use regex::Regex;
use std::ops::Range;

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
    let bare = code.bare();
    let insertion = |at: usize, text: String| (at..at, text);
    let mut mutants = Vec::new();
    let keywords = Regex::new(r"#?\b(?:if|elif|while)\b|\?|\bcase\b[^:;\n]*:|\bdefault\s*:").expect("a valid pattern");
    for keyword in keywords.find_iter(&bare) {
        let is_like_c = matches!(code.dialect, Dialect::C | Dialect::Java | Dialect::JavaScript);
        // A loop that ends at all leaves its condition false.
        let sides = if keyword.as_str() == "while" { &[(and, "true")][..] } else { &[(and, "true"), (or, "false")] };
        match keyword.as_str() {
            "if" | "elif" | "while" => {
                let Some(condition) = condition(&bare, keyword.end(), code.dialect) else { continue };
                mutants.extend(sides.iter().map(|(operator, side)| {
                    let opening = insertion(condition.start, " (".into());
                    let closing = insertion(condition.end, format!(") {operator} {trap} "));
                    code.mutant(&format!("a trap where it is {side}"), vec![opening, closing])
                }));
            }
            "?" if is_like_c => mutants.extend(sides.iter().map(|(operator, side)| {
                let edit = insertion(keyword.start(), format!(" {operator} {trap} "));
                code.mutant(&format!("a trap where it is {side}"), vec![edit])
            })),
            label if is_like_c && label.ends_with(':') => {
                mutants.push(code.mutant("a trap", vec![insertion(keyword.end(), format!(" if ({trap}) {{}} "))]));
            }
            _ => {}
        }
    }
    mutants
}

/// The condition that follows a keyword, without the brackets that its language demands.
fn condition(bare: &str, after_keyword: usize, dialect: Dialect) -> Option<Range<usize>> {
    let rest = &bare[after_keyword..];
    let start = match dialect {
        Dialect::Python | Dialect::Rust | Dialect::Go => after_keyword,
        _ => bare.len() - rest.trim_start().strip_prefix('(')?.len(),
    };
    let mut depth = 0;
    for (offset, letter) in bare[start..].char_indices() {
        let here = &bare[start + offset..];
        let ends = match dialect {
            Dialect::Python => letter == ':' || here.starts_with(" else ") || here.starts_with(" for "),
            Dialect::Rust | Dialect::Go => letter == '{',
            _ => false,
        };
        match letter {
            _ if depth == 0 && (ends || ")]}".contains(letter)) => return Some(start..start + offset),
            // It declares something, and brackets around it would not compile.
            _ if depth == 0 && (letter == ';' || here.starts_with(" let ")) => return None,
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
    }
    None
}
