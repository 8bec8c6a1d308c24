//! Formulas as MathML, by `math-core`.

use super::pattern;
use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};
use regex::{Captures, Regex};
use std::sync::LazyLock;

/// A formula in a line that is longer may not fit a phone, and gets a scroll bar of its own.
const LONG_BYTES: usize = 20;
/// Commands that statements use, and the converter lacks.
const MACROS: [(&str, &str); 5] = [
    ("boxed", r"\begin{array}{|c|}\hline #1\\ \hline\end{array}"),
    ("texttimes", r"\times"),
    ("textdegree", r"{}^\circ"),
    ("ensuremath", "#1"),
    ("allowbreak", "{}"),
];

/// It numbers equations through the whole statement.
pub(super) struct Mathematics(LatexToMathML);

/// The converter would show a break's height, and a formula within text, as they are written. It has no boxes
/// of text, and its macros cannot hold any.
fn prepared(formula: &str) -> String {
    static HEIGHT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\\\\*?\[-?[\d.]+ *[a-z]{2}\]"));
    static TEXT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(\\(?:text(?:rm|bf|it|tt|sf)?|[fmh]box))\{((?:[^{}]|\{[^{}]*\})*)\}"));
    static NESTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(^|[^\\])\$([^$]+)\$"));
    let unnested = |text: &Captures| {
        let command = if text[1].ends_with("box") { r"\text" } else { &text[1] };
        let frame = if &text[1] == r"\fbox" { r"\boxed" } else { "" };
        let inside = NESTED.replace_all(&text[2], format!("${{1}}}}{{${{2}}}}{command}{{"));
        format!("{frame}{{{command}{{{inside}}}}}")
    };
    // After a backslash, the end of a line is a blank.
    let formula = formula.replace("\\\n", "\\ \n");
    TEXT.replace_all(&HEIGHT.replace_all(&formula, r"\\"), unnested).into_owned()
}

impl Mathematics {
    pub fn new() -> Self {
        let macros = MACROS.map(|(name, meaning)| (name.into(), meaning.into())).into();
        let config = MathCoreConfig { macros, allow_unreliable_rendering: true, ..MathCoreConfig::default() };
        Self(LatexToMathML::new(config).expect("valid macros"))
    }

    pub fn convert(&mut self, formula: &str, is_block: bool) -> Result<String, String> {
        let display = if is_block { MathDisplay::Block } else { MathDisplay::Inline };
        let converted = self.0.convert_with_global_state(&prepared(formula), display);
        let markup = converted.map_err(|why| why.to_string().trim_end_matches('.').to_owned())?.mathml;
        Ok(if !is_block && formula.len() > LONG_BYTES {
            format!("<span class=\"long\">{markup}</span>")
        } else {
            markup
        })
    }
}

/// Each label of an equation in converted formulas, with the equation's number.
pub(super) fn labels(markup: &str) -> Vec<(String, String)> {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| pattern(r#" id="([^"]*)"><mtext>\(([^<]*)\)</mtext>"#));
    LABEL.captures_iter(markup).map(|found| (found[1].into(), found[2].into())).collect()
}
