//! The LaTeX that contest statements use, as HTML that is yet to be cleaned. What is not known is reported.
//!
//! A paragraph is only ever opened. The HTML parser closes it where the next one or a block starts.

mod commands;
mod environments;
mod macros;
mod scanning;
mod vocabulary;

use super::{Page, escaped, mathematics, quoted};
use scanning::{BRACES, group, letter, until, until_outer};
use std::collections::HashMap;

const MAX_DEPTH: usize = 50;
const PARAGRAPH: &str = "<p>";
/// Stands on both sides of a reference's label until all labels are known.
const REFERENCE: char = '\u{1}';
const LIGATURES: [(&str, &str); 5] = [("---", "—"), ("--", "–"), ("``", "“"), ("''", "”"), ("`", "‘")];

struct Reader<'a> {
    page: &'a mut Page,
    depth: usize,
    /// Typewriter text is what a program must print, so its dashes and quotes stay as they are.
    is_code: bool,
    /// What a caption here is of: `Figure` or `Table`.
    float: &'static str,
    captions: HashMap<&'static str, usize>,
    /// Of the last caption or item, which a label names.
    number: String,
    labels: HashMap<String, String>,
}

pub(super) fn to_html(latex: &str, page: &mut Page) -> String {
    let mut reader = Reader {
        page,
        depth: 0,
        is_code: false,
        float: "Figure",
        captions: HashMap::new(),
        number: String::new(),
        labels: HashMap::new(),
    };
    let (latex, _) = latex.split_once("\\end{document}").unwrap_or((latex, ""));
    let html = reader.convert(&macros::expand(&latex.replace(REFERENCE, "")));
    reader.labels.extend(mathematics::labels(&html));
    format!("{PARAGRAPH}{}", reader.with_references(&html))
}

/// Ends the paragraph, and starts one after it.
fn block(tag: &str, inside: &str) -> String {
    format!("<{tag}>{inside}</{tag}>{PARAGRAPH}")
}

impl Reader<'_> {
    fn report(&mut self, written: &str, why: &str) {
        self.page.faults.push(format!("{} {why}", quoted(written)));
    }

    fn with_references(&mut self, html: &str) -> String {
        let mut whole = String::new();
        for (place, part) in html.split(REFERENCE).enumerate() {
            match self.labels.get(part) {
                _ if place % 2 == 0 => whole += part,
                Some(number) => whole += number,
                None => {
                    self.report(part, "is no label of a caption, an item or an equation, so ?? stands for it");
                    whole += "??";
                }
            }
        }
        whole
    }

    fn convert(&mut self, mut text: &str) -> String {
        if self.depth == MAX_DEPTH {
            self.report(text, "is nested too deeply, and is shown as it was written");
            return escaped(text);
        }
        self.depth += 1;
        let mut html = String::new();
        while !text.is_empty() {
            html += &self.piece(&mut text);
        }
        self.depth -= 1;
        html
    }

    /// Takes one group, formula, command or letter.
    fn piece(&mut self, text: &mut &str) -> String {
        if let Some(inside) = group(text, BRACES) {
            return self.convert(inside);
        }
        if let Some((written, meant)) = LIGATURES.iter().find(|(it, _)| !self.is_code && text.starts_with(it)) {
            *text = &text[written.len()..];
            return meant.to_string();
        }
        match letter(text) {
            "%" => {
                until(text, "\n");
                *text = text.trim_start_matches([' ', '\t']);
                if text.starts_with('\n') { PARAGRAPH.into() } else { String::new() }
            }
            "\n" if text.trim_start_matches([' ', '\t']).starts_with('\n') => {
                *text = text.trim_start();
                PARAGRAPH.into()
            }
            "$" if text.starts_with('$') => {
                letter(text);
                self.page.formula(until(text, "$$"), true)
            }
            "$" => self.page.formula(until_outer(text, "$"), false),
            "~" => "\u{a0}".into(),
            "\\" => self.command(text),
            other => escaped(other),
        }
    }

    fn tagged(&mut self, tag: &str, inside: &str) -> String {
        let was_code = self.is_code;
        self.is_code |= tag == "code";
        let html = format!("<{tag}>{}</{tag}>", self.convert(inside));
        self.is_code = was_code;
        html
    }
}
