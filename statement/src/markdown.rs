//! Markdown with formulas, as HTML that is yet to be cleaned.

use super::{Page, pattern};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::{Captures, Regex};
use std::sync::LazyLock;

fn cell_count(row: &str) -> usize {
    row.trim().replace("\\|", "").trim_matches('|').split('|').count()
}

/// Markdown parts a row at every bar. Where that gives too many cells, the bars within formulas are escaped.
fn with_bars_kept(markdown: &str) -> String {
    static RULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[ >]*\|?( *:?-+:? *\|)+( *:?-+:?)? *$"));
    static FORMULA: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$[^\s$](?:[^$]*[^\s$])?\$"));
    let escaped = |formula: &Captures| formula[0].replace("\\|", "|").replace('|', "\\|");
    let mut lines = markdown.lines().peekable();
    let mut is_code = false;
    let mut width = None;
    let mut kept = String::new();
    while let Some(line) = lines.next() {
        is_code ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        let of_next_line = lines.peek().filter(|next| RULE.is_match(next)).map(|rule| cell_count(rule));
        width = of_next_line.or(width).filter(|_| !is_code && !line.trim().is_empty());
        match width.is_some_and(|width| cell_count(line) > width) {
            true => kept += &FORMULA.replace_all(line, escaped),
            false => kept += line,
        }
        kept.push('\n');
    }
    kept
}

/// Takes the events up to a picture's end, and returns their words.
fn description<'a>(events: &mut impl Iterator<Item = Event<'a>>) -> String {
    let words = |event| match event {
        Event::Text(words) | Event::Code(words) | Event::InlineMath(words) => words.into_string(),
        _ => String::new(),
    };
    events.take_while(|event| *event != Event::End(TagEnd::Image)).map(words).collect()
}

pub(super) fn to_html(markdown: &str, page: &mut Page) -> String {
    let options =
        Options::ENABLE_MATH | Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH;
    let markdown = with_bars_kept(markdown);
    let mut events = Parser::new_ext(&markdown, options);
    let converted = std::iter::from_fn(|| {
        let html = match events.next()? {
            Event::InlineMath(formula) => page.formula(&formula, false),
            Event::DisplayMath(formula) => page.formula(&formula, true),
            Event::Start(Tag::Image { dest_url, .. }) => page.picture(&dest_url, &description(&mut events)),
            other => return Some(other),
        };
        Some(Event::InlineHtml(html.into()))
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, converted);
    html
}
