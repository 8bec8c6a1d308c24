//! The LaTeX that contest statements use, as Markdown. Of a command that is not known, the last argument is kept.

use regex::{Captures, Regex};
use std::{collections::HashMap, sync::LazyLock};

const MAX_DEPTH: usize = 50;
const MAX_MACRO_BYTES: usize = 500;
const LETTERS: &[(&str, &str)] = &[
    ("aa", "å"),
    ("AA", "Å"),
    ("o", "ø"),
    ("O", "Ø"),
    ("ae", "æ"),
    ("ss", "ß"),
    ("textless", "\\<"),
    ("textgreater", ">"),
    ("textbackslash", "\\\\"),
    ("ldots", "…"),
    ("dots", "…"),
];
/// Commands whose arguments are not text.
const SILENT: &[&str] =
    &["problemname", "label", "ref", "vspace", "hspace", "setlength", "usepackage", "documentclass", "cline", "input"];

/// Takes a group such as `{…}` from the front, and returns its inside.
fn group<'t>(text: &mut &'t str, [open, close]: [char; 2]) -> Option<&'t str> {
    let inside = text.strip_prefix(open)?;
    let mut depth = 1;
    let mut is_escaped = false;
    let (end, _) = inside.char_indices().find(|&(_, letter)| {
        if !std::mem::replace(&mut is_escaped, letter == '\\') {
            depth += i32::from(letter == open) - i32::from(letter == close);
        } else {
            is_escaped = false;
        }
        depth == 0
    })?;
    *text = &inside[end + 1..];
    Some(&inside[..end])
}

/// Takes all up to a mark, and the mark.
fn until<'t>(text: &mut &'t str, mark: &str) -> &'t str {
    let before;
    (before, *text) = text.split_once(mark).unwrap_or((text, ""));
    before
}

/// Markdown takes no blank inside a formula's marks.
fn formula(text: &str, mark: &str) -> String {
    static CHOOSE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"((?:[^{}]|\{[^{}]*\})+)\\choose\b((?:[^{}]|\{[^{}]*\})+)").expect("a valid pattern")
    });
    // A bar would part the cells of a table.
    let text =
        text.split_whitespace().collect::<Vec<_>>().join(" ").replace("\\|", "\\Vert{}").replace('|', "\\vert{}");
    format!("{mark}{}{mark}", CHOOSE.replace_all(&text, r"\binom{$1}{$2}"))
}

/// Takes all up to the next dollar sign that has no backslash, and that sign.
fn until_dollar<'t>(text: &mut &'t str) -> &'t str {
    let whole = *text;
    while until(text, "$").ends_with('\\') && !text.is_empty() {}
    let inside = &whole[..whole.len() - text.len()];
    inside.strip_suffix('$').unwrap_or(inside)
}

/// Macros without parameters are expanded, once.
pub(super) fn to_markdown(latex: &str) -> String {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r"\\(?:def|(?:re|provide)?(?:new)?command\*?)\s*\{?\\([a-zA-Z]+)\}?\s*(\[\d\])?", r"\\([a-zA-Z]+)"]
            .map(|it| Regex::new(it).expect("a valid pattern"))
    });
    let [definition, name] = &*PATTERNS;
    let mut macros = HashMap::new();
    let mut rest = latex;
    let mut kept = String::new();
    while let Some(found) = definition.captures(rest) {
        kept += &rest[..found.get_match().start()];
        rest = &rest[found.get_match().end()..];
        let meaning = group(&mut rest, ['{', '}']).filter(|it| found.get(2).is_none() && it.len() <= MAX_MACRO_BYTES);
        macros.extend(meaning.map(|meaning| (found[1].to_owned(), meaning)));
    }
    let expanded =
        |used: &Captures| macros.get(&used[1]).map_or(used[0].to_owned(), |meaning| format!("{{{meaning}}}"));
    convert(&name.replace_all(&(kept + rest), expanded), 0)
}

fn convert(mut text: &str, depth: usize) -> String {
    let mut markdown = String::new();
    while let Some(letter) = text.chars().next().filter(|_| depth < MAX_DEPTH) {
        if let Some(inside) = group(&mut text, ['{', '}']) {
            markdown += &styled(inside, depth);
            continue;
        }
        let ligatures = [("---", "—"), ("--", "–"), ("``", "“"), ("''", "”"), ("`", "‘"), ("~", "\u{a0}")];
        if let Some((written, meant)) = ligatures.iter().find(|(written, _)| text.starts_with(written)) {
            text = &text[written.len()..];
            markdown = markdown + meant;
            continue;
        }
        text = &text[letter.len_utf8()..];
        match letter {
            '%' => _ = until(&mut text, "\n"),
            '$' if text.starts_with('$') => {
                text = &text[1..];
                markdown += &formula(until(&mut text, "$$"), "$$");
            }
            '$' => markdown += &formula(until_dollar(&mut text), "$"),
            '\\' => markdown += &command(&mut text, depth),
            // Indented text would be code.
            ' ' | '\t' if markdown.is_empty() || markdown.ends_with('\n') => {}
            '*' | '_' | '<' | '[' | '#' | '|' => markdown.extend(['\\', letter]),
            _ => markdown.push(letter),
        }
    }
    markdown
}

fn tagged(tag: &str, inside: &str, depth: usize) -> String {
    // Typewriter text is what a program must print, so its dashes and quotes stay apart.
    let inside = if tag == "code" && !inside.contains('$') {
        inside.replace('-', "{-}").replace("''", "{'}{'}")
    } else {
        inside.into()
    };
    format!("<{tag}>{}</{tag}>", convert(&inside, depth + 1).trim())
}

/// A group, which may start with a switch such as `\bf`.
fn styled(inside: &str, depth: usize) -> String {
    let switches = [("\\bf ", "strong"), ("\\em ", "em"), ("\\it ", "em"), ("\\tt ", "code")];
    let switched = switches.iter().find_map(|(switch, tag)| Some(tagged(tag, inside.strip_prefix(switch)?, depth)));
    switched.unwrap_or_else(|| convert(inside, depth + 1))
}

/// What follows a backslash.
fn command(text: &mut &str, depth: usize) -> String {
    let length = text.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(text.len());
    let name;
    (name, *text) = text.split_at(if length == 0 { text.ceil_char_boundary(1) } else { length });
    match name {
        "[" => return formula(until(text, "\\]"), "$$"),
        "(" => return formula(until(text, "\\)"), "$"),
        "\\" => return "<br>".into(),
        "," | " " | "\n" => return " ".into(),
        "verb" if !text.is_empty() => {
            let mark;
            (mark, *text) = text.split_at(text.ceil_char_boundary(1));
            return format!("`` {} ``", until(text, mark));
        }
        "\"" | "'" | "`" | "^" | "~" => {
            let accents = [("\"", '\u{308}'), ("'", '\u{301}'), ("`", '\u{300}'), ("^", '\u{302}'), ("~", '\u{303}')];
            let letter = group(text, ['{', '}']).unwrap_or_else(|| {
                let letter;
                (letter, *text) = text.split_at(text.ceil_char_boundary(1));
                letter
            });
            return convert(letter, depth + 1)
                + &String::from_iter(accents.iter().filter(|it| it.0 == name).map(|it| it.1));
        }
        _ if length == 0 => return format!("\\{name}"),
        _ => {}
    }
    *text = text.trim_start_matches('*');
    let option = group(text, ['[', ']']);
    let arguments: Vec<&str> = std::iter::from_fn(|| group(text, ['{', '}']))
        .take(if ["begin", "section", "subsection", "textbf", "emph", "textit", "texttt"].contains(&name) {
            1
        } else {
            3
        })
        .collect();
    let inner = |text: &str| convert(text, depth + 1);
    match (name, &arguments[..]) {
        ("begin", [environment]) => {
            let inside = body(text, environment);
            self::environment(environment.trim_end_matches('*'), inside, depth + 1)
        }
        ("section", [title, ..]) => format!("\n\n## {}\n\n", inner(title)),
        ("subsection" | "subsubsection" | "paragraph", [title, ..]) => format!("\n\n### {}\n\n", inner(title)),
        ("textbf", [inside, ..]) => tagged("strong", inside, depth),
        ("emph" | "textit" | "caption", [inside, ..]) => tagged("em", inside, depth),
        ("texttt", [inside, ..]) => tagged("code", inside, depth),
        ("includegraphics", [file, ..]) => format!("\n\n![](<{file}>)\n\n"),
        ("illustration", [_, file, caption]) => format!("\n\n![](<{file}>)\n\n{}\n\n", tagged("small", caption, depth)),
        ("href", [address, words, ..]) => format!("[{}](<{address}>)", inner(words)),
        ("url", [address, ..]) => format!("<{address}>"),
        ("footnote", [note, ..]) => format!(" ({})", inner(note)),
        ("item", _) => format!("\u{1}{}", option.map(|label| tagged("strong", label, depth)).unwrap_or_default()),
        (_, [.., last]) if !SILENT.contains(&name) => inner(last),
        _ => LETTERS.iter().filter(|(command, _)| *command == name).map(|(_, letter)| *letter).collect(),
    }
}

/// Takes an environment's inside, past any of the same name within it.
fn body<'t>(text: &mut &'t str, name: &str) -> &'t str {
    let whole = *text;
    let begin = format!("\\begin{{{name}}}");
    let end = format!("\\end{{{name}}}");
    let mut open = 1;
    while open > 0 && !text.is_empty() {
        open += until(text, &end).matches(&begin).count();
        open -= 1;
    }
    let inside = &whole[..whole.len() - text.len()];
    inside.strip_suffix(&end).unwrap_or(inside)
}

fn environment(name: &str, mut inside: &str, depth: usize) -> String {
    static COLUMN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(^|[^\\])&").expect("a valid pattern"));
    group(&mut inside, ['[', ']']);
    if matches!(name, "tabular" | "minipage" | "wrapfigure") {
        while group(&mut inside, ['{', '}']).is_some() {}
    }
    let block = match name {
        "verbatim" | "lstlisting" => format!("~~~~\n{}\n~~~~", inside.trim_matches('\n')),
        "equation" | "displaymath" => formula(inside, "$$"),
        "align" | "eqnarray" => formula(&format!("\\begin{{aligned}}{inside}\\end{{aligned}}"), "$$"),
        "itemize" | "enumerate" | "description" => {
            let items = convert(inside, depth);
            let bullet = if name == "enumerate" { "1." } else { "- " };
            items
                .split('\u{1}')
                .skip(1)
                .map(|item| format!("{bullet} {}\n", item.trim().replace('\n', "\n   ")))
                .collect()
        }
        "tabular" => {
            let cells = |row: &str| {
                let parted = COLUMN.replace_all(row, "$1\u{1}");
                parted.split('\u{1}').map(|cell| convert(cell, depth).replace('\n', " ")).collect::<Vec<_>>()
            };
            let mut rows: Vec<Vec<String>> =
                inside.split("\\\\").map(cells).filter(|row| !row.concat().trim().is_empty()).collect();
            let width = rows.iter().map(Vec::len).max().unwrap_or(0);
            rows.iter_mut().for_each(|row| row.resize(width, String::new()));
            rows.insert(rows.len().min(1), vec!["---".into(); width]);
            rows.iter().map(|row| format!("|{}|\n", row.join("|"))).collect()
        }
        _ => convert(inside, depth),
    };
    format!("\n\n{block}\n\n")
}

#[cfg(test)]
mod tests {
    use super::to_markdown;
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    #[test]
    fn a_contest_statement_becomes_markdown() {
        let latex = "\\problemname{X}% gone\n\\section*{Input}\n  Say ``\\texttt{a\\_b}'' for $ 1 \\le n $ -- 5\\%.\n\
            \\begin{itemize}\\item {\\bf one}\\item two\\end{itemize}\\begin{tabular}{|l|l|}\\hline a & b\\\\ $x$ & 2\\\\\\hline\\end{tabular}";
        let lines: Vec<String> =
            to_markdown(latex).lines().map(|line| line.replace(' ', "")).filter(|line| !line.is_empty()).collect();
        assert_eq!(
            lines,
            [
                "##Input",
                "Say“<code>a\\_b</code>”for$1\\len$–5\\%.",
                "-<strong>one</strong>",
                "-two",
                "|a|b|",
                "|---|---|",
                "|$x$|2|"
            ]
        );
    }

    #[test]
    fn macros_bars_dollars_and_dashes_keep_their_meaning() {
        let latex = r"\def\v{2}\newcommand{\game}{Go}\game{} $|t|$ $\$5$ ${m \choose k}$ \texttt{--x}";
        assert_eq!(to_markdown(latex), r"Go $\vert{}t\vert{}$ $\$5$ ${\binom{m }{ k}}$ <code>--x</code>");
    }

    const PIECES: &[&str] = &[
        "\\",
        "{",
        "}",
        "$",
        "é",
        "\\begin{tabular}",
        "\\end{tabular}",
        "\\verb",
        "\\\"",
        "[",
        "&",
        "\\\\",
        "\\item",
        "\\emph",
        "%",
        "\n",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn broken_markup_never_loses_the_words_before_it(pieces in vec(proptest::sample::select(PIECES), 0..30)) {
            let markdown = to_markdown(&format!("Words {}", pieces.concat()));
            prop_assert!(markdown.starts_with("Words "));
        }
    }
}
