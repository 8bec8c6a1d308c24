//! The tree of a file in any language that has a grammar here, for work that goes by the kinds of node alone.

use crate::tree::Tree;
use std::ops::ControlFlow;
use tree_sitter::{Language, ParseOptions, Parser};

/// The parser reports after each hundred of its steps. A sound program needs about one report for each 100 bytes.
const BYTES_FOR_A_REPORT: usize = 10;
const SPARE_REPORTS: usize = 100;

fn language_of(extension: &str) -> Option<Language> {
    Some(Language::new(match extension {
        "c" => tree_sitter_c::LANGUAGE,
        "cc" | "cpp" | "cxx" | "c++" | "h" | "hh" | "hpp" => tree_sitter_cpp::LANGUAGE,
        "cs" => tree_sitter_c_sharp::LANGUAGE,
        "go" => tree_sitter_go::LANGUAGE,
        "java" => tree_sitter_java::LANGUAGE,
        "js" | "mjs" | "cjs" => tree_sitter_javascript::LANGUAGE,
        "py" | "py2" | "py3" | "ipynb" => tree_sitter_python::LANGUAGE,
        "rs" => tree_sitter_rust::LANGUAGE,
        _ => return None,
    }))
}

/// `None` without a grammar for this lower-case extension, and for a source that is too garbled to parse in a time that
/// fits its size. The tree may be of any depth.
pub fn parse(extension: &str, source: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&language_of(extension)?).ok()?;
    let mut reports_left = SPARE_REPORTS + source.len() / BYTES_FOR_A_REPORT;
    let mut count = |_: &_| {
        reports_left = reports_left.saturating_sub(1);
        if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut read = |offset: usize, _| source.as_bytes().get(offset..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut count)))
}
