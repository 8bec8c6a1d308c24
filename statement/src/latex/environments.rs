//! Lists, tables, figures and the other parts between `\begin` and `\end`.

use super::{
    PARAGRAPH, Reader, block,
    scanning::{BRACKETS, argument, group, until_outer},
};
use crate::{escaped, pattern};
use regex::Regex;
use std::sync::LazyLock;

/// How many arguments set an environment's size or columns.
fn argument_count(name: &str) -> usize {
    match name {
        "tabular" | "longtable" | "minipage" | "subfigure" | "multicols" | "minted" => 1,
        "tabular*" | "tabularx" | "wrapfigure" | "wraptable" => 2,
        _ => 0,
    }
}

/// That of a list with an option such as `(a)` or `label=\Alph*.`.
fn first_mark(option: &str) -> char {
    match option.trim_matches(|letter: char| !letter.is_alphanumeric()) {
        word if word == "a" || word.contains("alph") => 'a',
        word if word == "A" || word.contains("Alph") => 'A',
        _ => '1',
    }
}

impl Reader<'_> {
    pub(super) fn environment(&mut self, name: &str, whole: &str) -> String {
        let mut inside = whole;
        let option = group(&mut inside, BRACKETS).unwrap_or_default();
        for _ in 0..argument_count(name) {
            group(&mut inside, BRACKETS);
            argument(&mut inside);
        }
        match name.trim_end_matches('*') {
            "verbatim" => block("pre", &escaped(whole.trim_matches('\n'))),
            "lstlisting" | "Verbatim" | "minted" => block("pre", &escaped(inside.trim_matches('\n'))),
            "displaymath" => self.page.formula(whole, true),
            "eqnarray" => self.page.formula(&format!("\\begin{{array}}{{rcl}}{whole}\\end{{array}}"), true),
            "equation" | "align" | "gather" | "multline" | "alignat" => {
                self.page.formula(&format!("\\begin{{{name}}}{whole}\\end{{{name}}}"), true)
            }
            "itemize" | "description" => block("ul", &self.items(inside, None)),
            "enumerate" => {
                let first = first_mark(option);
                format!("<ol type=\"{first}\">{}</ol>{PARAGRAPH}", self.items(inside, Some(first)))
            }
            "tabular" | "tabularx" | "longtable" => self.table(inside),
            "figure" | "wrapfigure" => self.float("Figure", inside),
            "table" | "wraptable" => self.float("Table", inside),
            "quote" | "quotation" | "verse" => block("blockquote", &self.convert(inside)),
            // BAPCtools has these for sections.
            "Input" | "Output" | "Interaction" => block("h2", name) + &self.convert(whole) + PARAGRAPH,
            "comment" => String::new(),
            "tikzpicture" | "picture" | "pspicture" => {
                self.report(name, "is a drawing that cannot be shown; include it as PNG or SVG");
                "<em>(A drawing is left out here.)</em>".into()
            }
            "center" | "flushleft" | "flushright" | "minipage" | "subfigure" | "multicols" | "document" | "small" => {
                block("div", &self.convert(inside))
            }
            _ => {
                self.report(name, "is an environment that is not known, and is shown as plain text");
                block("div", &self.convert(whole))
            }
        }
    }

    fn float(&mut self, kind: &'static str, inside: &str) -> String {
        self.float = kind;
        block("figure", &self.convert(inside))
    }

    /// `first` is the mark of the first, where they are counted.
    fn items(&mut self, mut inside: &str, first: Option<char>) -> String {
        let mut items = String::new();
        let mut number = 0;
        if until_outer(&mut inside, "\\item").contains("\\setcounter") {
            self.report("\\setcounter", "is not known, so its list starts at the first number");
        }
        while !inside.is_empty() {
            let mut item = until_outer(&mut inside, "\\item").trim();
            // A length such as `\itemsep` starts as an item does.
            if item.starts_with("sep") && number == 0 && !item.contains(char::is_whitespace) {
                continue;
            }
            number += 1;
            if let Some(first) = first {
                let letter = char::from_u32(u32::from(first) + number - 1).filter(|_| first != '1');
                self.number = letter.map_or(number.to_string(), String::from);
            }
            let label = group(&mut item, BRACKETS).map(|label| self.tagged("strong", label) + " ");
            items += &format!("<li>{}{}</li>", label.unwrap_or_default(), self.convert(item));
        }
        items
    }

    fn table(&mut self, mut inside: &str) -> String {
        static RULES: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"^(\s|%.*|\\(hline|(top|mid|bottom)rule)\b|\\c(line|midrule)(\(\w*\))?\{[^}]*\})*")
        });
        let mut rows = String::new();
        while !inside.is_empty() {
            let row = until_outer(&mut inside, "\\\\");
            group(&mut inside, BRACKETS);
            let mut row = &row[RULES.find(row).map_or(0, |rules| rules.end())..];
            if row.is_empty() {
                continue;
            }
            rows += "<tr>";
            while !row.is_empty() {
                rows += &self.cell(until_outer(&mut row, "&").trim());
            }
            rows += "</tr>";
        }
        block("table", &rows)
    }

    fn cell(&mut self, written: &str) -> String {
        let Some(mut rest) = written.strip_prefix("\\multicolumn") else { return self.tagged("td", written) };
        let width = escaped(argument(&mut rest));
        argument(&mut rest);
        format!("<td colspan=\"{width}\">{}</td>", self.convert(rest))
    }
}
