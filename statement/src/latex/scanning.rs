//! Takes the pieces of LaTeX from the front of a text.

pub const BRACES: [char; 2] = ['{', '}'];
pub const BRACKETS: [char; 2] = ['[', ']'];

/// Takes a group such as `{…}`, and returns its inside.
pub fn group<'t>(text: &mut &'t str, [open, close]: [char; 2]) -> Option<&'t str> {
    let inside = text.strip_prefix(open)?;
    let mut depth = 1;
    let mut letters = inside.char_indices();
    while let Some((place, letter)) = letters.next() {
        if letter == '\\' {
            letters.next();
        }
        depth += i32::from(letter == open) - i32::from(letter == close);
        if depth == 0 {
            *text = &inside[place + 1..];
            return Some(&inside[..place]);
        }
    }
    None
}

fn first_bytes<'t>(text: &mut &'t str, count: usize) -> &'t str {
    let first;
    (first, *text) = text.split_at(count);
    first
}

pub fn letter<'t>(text: &mut &'t str) -> &'t str {
    first_bytes(text, text.ceil_char_boundary(1))
}

/// Takes what follows a backslash: a word, or one other letter.
pub fn name<'t>(text: &mut &'t str) -> &'t str {
    match text.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(text.len()) {
        0 => letter(text),
        length => first_bytes(text, length),
    }
}

/// Takes a group, or else one command or letter.
pub fn argument<'t>(text: &mut &'t str) -> &'t str {
    *text = text.trim_start();
    if let Some(inside) = group(text, BRACES) {
        return inside;
    }
    let whole = *text;
    if letter(text) == "\\" {
        name(text);
    }
    &whole[..whole.len() - text.len()]
}

/// Takes all up to a mark, and the mark.
pub fn until<'t>(text: &mut &'t str, mark: &str) -> &'t str {
    let before;
    (before, *text) = text.split_once(mark).unwrap_or((text, ""));
    before
}

/// Takes an environment's inside and its end, past any of the same name within it.
pub fn body<'t>(text: &mut &'t str, name: &str) -> &'t str {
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

/// Like [`until`], but a mark does not count in a group, an environment or a comment, or after a backslash.
pub fn until_outer<'t>(text: &mut &'t str, mark: &str) -> &'t str {
    let whole = *text;
    while !text.is_empty() && !text.starts_with(mark) {
        if group(text, BRACES).is_some() {
            continue;
        }
        match letter(text) {
            "%" => _ = until(text, "\n"),
            "\\" if name(text) == "begin" => {
                let environment = argument(text);
                body(text, environment);
            }
            _ => {}
        }
    }
    let before = &whole[..whole.len() - text.len()];
    *text = text.strip_prefix(mark).unwrap_or(text);
    before
}
