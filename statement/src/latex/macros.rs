//! Expands the commands that a statement defines, in its text and its formulas alike.

use super::scanning::{BRACKETS, argument, body, group, letter, name, until};
use std::collections::HashMap;

/// A definition that uses itself stops here.
const MAX_DEPTH: usize = 16;

struct Macro {
    parameters: usize,
    /// Of the first parameter, which is then given in brackets.
    default: Option<String>,
    meaning: String,
}

#[derive(Default)]
struct Expander {
    macros: HashMap<String, Macro>,
    expanded: String,
}

pub fn expand(latex: &str) -> String {
    let mut expander = Expander::default();
    expander.read(latex, 0);
    expander.expanded
}

impl Expander {
    fn read(&mut self, mut text: &str, depth: usize) {
        while !text.is_empty() {
            let start = text;
            let is_kept = match letter(&mut text) {
                "%" => {
                    until(&mut text, "\n");
                    true
                }
                "\\" => self.command(&mut text, depth),
                _ => true,
            };
            if is_kept {
                self.expanded += &start[..start.len() - text.len()];
            }
        }
    }

    /// Takes what follows a backslash, and returns whether that stays as it is.
    fn command(&mut self, text: &mut &str, depth: usize) -> bool {
        let command = name(text);
        match command {
            "def" | "newcommand" | "renewcommand" | "providecommand" => {
                self.define(text, command != "providecommand");
                return false;
            }
            "begin" if text.starts_with("{verbatim}") => _ = body(text, "verbatim"),
            "verb" => {
                let mark = letter(text);
                until(text, mark);
            }
            _ if depth < MAX_DEPTH && self.macros.contains_key(command) => {
                let meaning = self.macros[command].applied_to(text);
                self.expanded.push('{');
                self.read(&meaning, depth + 1);
                self.expanded.push('}');
                return false;
            }
            _ => {}
        }
        true
    }

    fn define(&mut self, text: &mut &str, replaces: bool) {
        *text = text.trim_start_matches('*');
        let command = argument(text).trim().trim_start_matches('\\');
        let mut parameters = group(text, BRACKETS).and_then(|count| count.parse().ok()).unwrap_or(0).min(9);
        let default = group(text, BRACKETS).map(String::from);
        while let Some(rest) = text.strip_prefix(&format!("#{}", parameters + 1)) {
            *text = rest;
            parameters += 1;
        }
        let defined = Macro { parameters, default, meaning: argument(text).into() };
        if replaces || !self.macros.contains_key(command) {
            self.macros.insert(command.into(), defined);
        }
    }
}

impl Macro {
    /// Takes its arguments.
    fn applied_to(&self, text: &mut &str) -> String {
        let mut meaning = self.meaning.clone();
        for number in 1..=self.parameters {
            let given = match self.default.as_deref().filter(|_| number == 1) {
                Some(default) => group(text, BRACKETS).unwrap_or(default),
                None => argument(text),
            };
            meaning = meaning.replace(&format!("#{number}"), given);
        }
        meaning
    }
}
