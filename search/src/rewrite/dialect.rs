//! What differs between the languages that can be instrumented, as far as it is data.

use crate::step::SiteId;
use assize_syntax::tree::Grammar;

pub(super) const JAVA_PROBE: &str = "assize.AssizeProbe";

/// The start of a call of the runtime, up to its first argument.
pub(super) fn call(grammar: Grammar, function: &str, site: SiteId) -> String {
    match grammar {
        Grammar::C | Grammar::Cpp => format!("assize_{function}({site}"),
        Grammar::Java => format!("{JAVA_PROBE}.{function}({site}"),
        Grammar::Python => format!("assize_probe.{function}({site}"),
    }
}

/// Nodes whose expressions are constant or never evaluated.
pub(super) fn is_untouchable(grammar: Grammar, kind: &str) -> bool {
    let kinds: &[&str] = match grammar {
        Grammar::C | Grammar::Cpp => &[
            "alignas_qualifier",
            "alignof_expression",
            "array_declarator",
            "attribute_declaration",
            "attribute_specifier",
            "bitfield_clause",
            "decltype",
            "enum_specifier",
            "generic_expression",
            "gnu_asm_expression",
            "noexcept",
            "parameter_list",
            "requires_clause",
            "requires_expression",
            "sizeof_expression",
            "static_assert_declaration",
            "template_argument_list",
            "template_parameter_list",
        ],
        Grammar::Java => &["annotation", "annotation_type_declaration", "assert_statement"],
        Grammar::Python => &["type", "format_specifier", "future_import_statement"],
    };
    kinds.contains(&kind)
}
