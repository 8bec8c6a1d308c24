//! Copies of the reference with one small slip each. Those that do not compile are dropped later.

use crate::random::Random;
use assize_judge::{Source, text};
use regex::Regex;

const MAX_MUTANTS: usize = 200;
/// A longer file is a library, not the solution.
const MAX_SOURCE_BYTES: usize = 30_000;

const SLIPS: &[(&str, &[&str])] = &[
    ("<", &["<=", ">"]),
    ("<=", &["<", "=="]),
    (">", &[">=", "<"]),
    (">=", &[">", "=="]),
    ("==", &["!=", "<=", ">="]),
    ("!=", &["==", "<"]),
    ("===", &["!=="]),
    ("!==", &["==="]),
    ("+", &["-"]),
    ("-", &["+"]),
    ("*", &["+"]),
    ("/", &["*"]),
    ("//", &["*"]),
    ("%", &["/"]),
    ("+=", &["-=", "="]),
    ("-=", &["+="]),
    ("&&", &["||"]),
    ("||", &["&&"]),
    ("and", &["or"]),
    ("or", &["and"]),
    ("min", &["max"]),
    ("max", &["min"]),
    ("long long", &["int"]),
    ("long", &["int"]),
    ("int", &["short"]),
    ("int64_t", &["int32_t"]),
    ("uint64_t", &["uint32_t"]),
    ("int64", &["int32"]),
    ("i64", &["i32"]),
    ("u64", &["u32"]),
    ("i32", &["i16"]),
    ("u32", &["u16"]),
    ("double", &["float"]),
];

/// Each is named after its slip.
pub(super) fn of(reference: &Source, is_python: bool, seed: u64) -> Vec<(String, Source)> {
    let comments = if is_python {
        r#"#[^\n]*|"""(?s:.*?)""""#
    } else {
        r"//[^\n]*|/\*(?s:.*?)\*/|#\s*(?:include|pragma)[^\n]*|\bint\s+main\b"
    };
    let quotes = if is_python { r"'(?:\\.|[^'\\\n])*'" } else { r"'(?:\\.|[^'\\\n])'" };
    let inert = format!(
        r#"{comments}|{quotes}|"(?:\\.|[^"\\\n])*"|\w+(?:::)?<[\w:, <>]*>|[0-9.]+[eE][-+]?[0-9]+|[0-9]*\.[0-9]+"#
    );
    let pattern = format!(r"{inert}|long long|\w+|<<=?|>>=?|->|=>|\+\+|--|\*\*|//|&&|\|\||[=!]==|[-+*/%<>=!]=?");
    let token = Regex::new(&pattern).expect("a valid pattern");
    let mut slips = Vec::new();
    for (file, content) in reference.files.iter().filter(|(_, content)| content.len() <= MAX_SOURCE_BYTES) {
        let code = text::decode(content).into_owned();
        for found in token.find_iter(&code) {
            let old = found.as_str();
            let listed =
                SLIPS.iter().filter(|(from, _)| *from == old && !(is_python && old == "int")).flat_map(|(_, to)| *to);
            let number =
                old.replace('_', "").parse::<i64>().ok().filter(|_| old.starts_with(|c: char| c.is_ascii_digit()));
            let neighbours = number.into_iter().flat_map(|number| [number.saturating_add(1), number - 1]);
            let written = |number: i64| if number < 0 { format!("({number})") } else { number.to_string() };
            for new in listed.map(|to| to.to_string()).chain(neighbours.map(written)) {
                let before = &code[..found.start()];
                let (line, column) = (
                    1 + before.matches('\n').count(),
                    1 + before.rsplit('\n').next().map_or(0, |it| it.chars().count()),
                );
                slips.push((format!("{file}:{line}:{column}: `{old}` → `{new}`"), file, found.range(), new));
            }
        }
    }
    let mut random = Random::new(seed, 0);
    while slips.len() > MAX_MUTANTS {
        slips.remove(random.below(slips.len()));
    }
    let apply = |(name, file, range, new): (String, &String, std::ops::Range<usize>, String)| {
        let (mut mutant, mut code) = (reference.clone(), text::decode(&reference.files[file]).into_owned());
        code.replace_range(range, &new);
        mutant.files.insert(file.clone(), code.into());
        (name, mutant)
    };
    slips.into_iter().map(apply).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_is_changed() {
        let code = "#include <vector>\n// a < 1\nvector<int> v; long long n = p->x; puts(\"1 + 1\"); if (n <= 0) n++;";
        let source = Source::from_files("a.cpp", [("a.cpp".into(), code.into())]);
        let slips: Vec<String> =
            of(&source, false, 0).into_iter().map(|(name, _)| name.replace(['`', ' '], "")).collect();
        let wanted = ["3:16:longlong→int", "3:57:<=→<", "3:57:<=→==", "3:60:0→1", "3:60:0→(-1)"];
        assert_eq!(slips, wanted.map(|slip| format!("a.cpp:{slip}")));
    }
}
