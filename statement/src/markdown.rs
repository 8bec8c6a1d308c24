//! Markdown with formulas, as HTML that is yet to be cleaned.

use super::{Page, cleaning::MATH_TAGS, pattern};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::{Captures, Regex};
use std::sync::LazyLock;

/// What else stands in angle brackets is text, as in `vector<int>` or `Hello, <name>!`.
const HTML_TAGS: &str = "a abbr b blockquote br caption center code dd del details div dl dt em figcaption figure font h1 h2 \
    h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q s samp script small span strike strong style sub summary sup table \
    tbody td tfoot th thead tr tt u ul var";

fn is_known_tag(name: &str) -> bool {
    [HTML_TAGS, MATH_TAGS].iter().flat_map(|it| it.split_whitespace()).any(|it| it.eq_ignore_ascii_case(name))
}

fn with_only_known_tags(html: &str) -> String {
    static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"<(/?([a-zA-Z][\w-]*))"));
    let opened = |tag: &Captures| format!("{}{}", if is_known_tag(&tag[2]) { "<" } else { "&lt;" }, &tag[1]);
    TAG.replace_all(html, opened).into_owned()
}

/// A comment goes too, since its author did not mean it to be read.
pub(super) fn without_known_tags(html: &str) -> String {
    static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?-->|</?([a-zA-Z][\w-]*)[^>]*>"));
    let kept = |tag: &Captures| match tag.get(1) {
        Some(name) if !is_known_tag(name.as_str()) => tag[0].to_owned(),
        _ => String::new(),
    };
    TAG.replace_all(html, kept).into_owned()
}

/// Writes each formula as Markdown knows one: between dollars, with no blank inside them, and on one line. A line
/// of its own such as `+ b` would start a list.
fn with_plain_formulas(markdown: &str) -> String {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?xm) ^\ *(?:```|~~~) (?s:.*?) ^\ *(?:```|~~~) | `[^`\n]+` | ^(?:\ {4}|\t)[^$\n]*$ | \\[$\\]
            | \$\$ (?<block>\n?(?:[^\n]+?\n)*?[^\n]*?) \$\$
            | ^\\\[ (?<bracketed>\n?(?:[^\n]+?\n)*?[^\n]*?) \\\]\ *$
            | \\\( (?<inline>.+?) \\\)
            | \$\ (?<padded>[^$\n]*[\\^_][^$\n]*)\ \$ | \$[^$\s][^$\n]*\$",
        )
    });
    let plain = |piece: &Captures| {
        let marks = [("block", "$$"), ("bracketed", "$$"), ("inline", "$"), ("padded", "$")];
        let formula = marks.into_iter().find_map(|(name, mark)| Some((piece.name(name)?.as_str(), mark)));
        formula.map_or(piece[0].into(), |(inside, mark)| format!("{mark}{}{mark}", inside.trim().replace('\n', " ")))
    };
    PIECE.replace_all(markdown, plain).into_owned()
}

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
pub(super) fn description<'a>(events: &mut impl Iterator<Item = Event<'a>>) -> String {
    let words = |event| match event {
        Event::Text(words) | Event::Code(words) | Event::InlineMath(words) => words.into_string(),
        _ => String::new(),
    };
    events.take_while(|event| *event != Event::End(TagEnd::Image)).map(words).collect()
}

/// In the form that [`events`] reads.
pub(super) fn prepared(markdown: &str) -> String {
    with_bars_kept(&with_plain_formulas(markdown))
}

pub(super) fn events(prepared: &str) -> Parser<'_> {
    let options =
        Options::ENABLE_MATH | Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH;
    Parser::new_ext(prepared, options)
}

pub(super) fn to_html(markdown: &str, page: &mut Page) -> String {
    let markdown = prepared(markdown);
    let mut events = events(&markdown);
    let converted = std::iter::from_fn(|| {
        let html = match events.next()? {
            Event::InlineMath(formula) => page.formula(&formula, false),
            Event::DisplayMath(formula) => page.formula(&formula, true),
            Event::Start(Tag::Image { dest_url, .. }) => page.picture(&dest_url, &description(&mut events)),
            Event::Html(html) | Event::InlineHtml(html) => with_only_known_tags(&html),
            other => return Some(other),
        };
        Some(Event::InlineHtml(html.into()))
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, converted);
    html
}
