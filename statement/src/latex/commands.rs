//! What follows a backslash.

use super::{
    PARAGRAPH, REFERENCE, Reader, block,
    scanning::{self, BRACES, BRACKETS, argument, body, group, letter, until},
    vocabulary::{ACCENTS, LAYOUT, LETTERS, STYLES, SWITCHES, WRAPPERS, look_up},
};
use crate::{escaped, pattern};
use regex::Regex;
use std::{mem, sync::LazyLock};

fn skip_arguments(text: &mut &str, count: &str) {
    for _ in 0..count.parse().unwrap_or(0) {
        group(text, BRACKETS);
        argument(text);
    }
}

/// Takes all up to `\fi`, and that.
fn conditional<'t>(text: &mut &'t str) -> &'t str {
    static END: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\fi\b|\z"));
    let end = END.find(text).map_or(0..0, |end| end.range());
    let inside = &text[..end.start];
    *text = &text[end.end..];
    inside
}

/// An address, without the backslashes that LaTeX wants before some of its marks.
fn address(text: &mut &str) -> String {
    escaped(&argument(text).replace('\\', ""))
}

impl Reader<'_> {
    pub(super) fn command(&mut self, text: &mut &str) -> String {
        let name = scanning::name(text);
        if let Some(mark) = look_up(ACCENTS, name) {
            return self.convert(argument(text)) + mark;
        }
        if !name.starts_with(char::is_alphabetic) {
            return self.mark(name, text);
        }
        *text = text.trim_start_matches('*');
        self.listed(name, text).or_else(|| self.structural(name, text)).unwrap_or_else(|| self.unknown(name, text))
    }

    fn mark(&mut self, mark: &str, text: &mut &str) -> String {
        match mark {
            "[" => self.page.formula(until(text, "\\]"), true),
            "(" => self.page.formula(until(text, "\\)"), false),
            "\\" => {
                *text = text.trim_start_matches('*');
                group(text, BRACKETS);
                "<br>".into()
            }
            "," => "\u{202f}".into(),
            ";" | ":" | "\n" => " ".into(),
            "-" | "/" | "!" | "@" => String::new(),
            _ => escaped(mark),
        }
    }

    fn listed(&mut self, name: &str, text: &mut &str) -> Option<String> {
        if let Some(letters) = look_up(LETTERS, name) {
            // As in `\aa r`, where the blank only ends the command.
            *text = text.strip_prefix(' ').filter(|_| name.len() <= 2).unwrap_or(text);
            Some(escaped(letters))
        } else if let Some(tag) = look_up(STYLES, name) {
            Some(self.tagged(tag, argument(text)))
        } else if let Some(tag) = look_up(SWITCHES, name) {
            Some(self.tagged(tag, mem::take(text).trim_start()))
        } else if let Some(count) = look_up(LAYOUT, name) {
            skip_arguments(text, count);
            Some(String::new())
        } else {
            skip_arguments(text, look_up(WRAPPERS, name)?);
            while group(text, BRACKETS).is_some() {}
            Some(self.convert(argument(text)))
        }
    }

    fn structural(&mut self, name: &str, text: &mut &str) -> Option<String> {
        Some(match name {
            "begin" => {
                let environment = argument(text);
                self.environment(environment, body(text, environment))
            }
            "section" => block("h2", &self.convert(argument(text))),
            "subsection" | "subsubsection" | "paragraph" => block("h3", &self.convert(argument(text))),
            "par" => PARAGRAPH.into(),
            "newline" | "linebreak" => "<br>".into(),
            "quad" | "qquad" => "\u{2003}".into(),
            "verb" | "lstinline" => {
                let mark = letter(text);
                format!("<code>{}</code>", escaped(until(text, if mark == "{" { "}" } else { mark })))
            }
            "ensuremath" => self.page.formula(argument(text), false),
            "includegraphics" => {
                group(text, BRACKETS);
                self.page.picture(argument(text).trim(), "")
            }
            "illustration" => {
                argument(text);
                let picture = self.page.picture(argument(text).trim(), "");
                block("figure", &(picture + &self.tagged("figcaption", argument(text))))
            }
            "caption" => self.caption(text),
            "label" => {
                let label = escaped(argument(text));
                self.labels.extend((!self.number.is_empty()).then(|| (label, self.number.clone())));
                String::new()
            }
            "ref" => format!("{REFERENCE}{}{REFERENCE}", escaped(argument(text))),
            "eqref" => format!("({REFERENCE}{}{REFERENCE})", escaped(argument(text))),
            "href" => format!("<a href=\"{}\">{}</a>", address(text), self.convert(argument(text))),
            "url" => format!("<a href=\"{0}\">{0}</a>", address(text)),
            "footnote" => format!(" ({})", self.convert(argument(text))),
            "enquote" => format!("“{}”", self.convert(argument(text))),
            "iffalse" => self.convert(conditional(text).split_once("\\else").unwrap_or_default().1),
            // problemtools has this for what only the web shows.
            "ifplastex" => self.convert(until(&mut conditional(text), "\\else")),
            _ => return None,
        })
    }

    fn caption(&mut self, text: &mut &str) -> String {
        let count = self.captions.entry(self.float).or_default();
        *count += 1;
        self.number = count.to_string();
        group(text, BRACKETS);
        let start = format!("{} {}", self.float, self.number);
        format!("<figcaption>{start}: {}</figcaption>", self.convert(argument(text)))
    }

    /// It is shown with its arguments, so that a reader can tell what was meant.
    fn unknown(&mut self, name: &str, text: &mut &str) -> String {
        self.report(&format!("\\{name}"), "is not known, and is shown as it was written");
        let mut html = format!("<code>\\{name}</code>");
        while let Some(inside) = group(text, BRACES) {
            html += &format!("{{{}}}", self.convert(inside));
        }
        html
    }
}
