//! What differs between the languages that can be instrumented, as far as it is data.

use crate::outline::SiteId;
use assize_judge::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    C,
    Cpp,
    Java,
    Python,
}

pub(super) const JAVA_PROBE: &str = "assize.AssizeProbe";

impl Dialect {
    pub fn of(language: &Language) -> Option<Self> {
        match language.family() {
            "c" => Some(Self::C),
            "cpp" => Some(Self::Cpp),
            "java" => Some(Self::Java),
            "python3" => Some(Self::Python),
            _ => None,
        }
    }

    pub fn is_c_like(self) -> bool {
        matches!(self, Self::C | Self::Cpp)
    }

    pub(super) fn grammar(self) -> tree_sitter::Language {
        match self {
            Self::C => tree_sitter_c::LANGUAGE.into(),
            Self::Cpp => tree_sitter_cpp::LANGUAGE.into(),
            Self::Java => tree_sitter_java::LANGUAGE.into(),
            Self::Python => tree_sitter_python::LANGUAGE.into(),
        }
    }

    /// The start of a call of the runtime, up to its first argument.
    pub(super) fn call(self, function: &str, site: SiteId) -> String {
        match self {
            Self::C | Self::Cpp => format!("assize_{function}({site}"),
            Self::Java => format!("{JAVA_PROBE}.{function}({site}"),
            Self::Python => format!("assize_probe.{function}({site}"),
        }
    }

    /// Nodes whose expressions are constant or never evaluated.
    pub(super) fn is_untouchable(self, kind: &str) -> bool {
        let kinds: &[&str] = match self {
            Self::C | Self::Cpp => &[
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
            Self::Java => &["annotation", "annotation_type_declaration", "assert_statement"],
            Self::Python => &["type", "format_specifier", "future_import_statement"],
        };
        kinds.contains(&kind)
    }
}
