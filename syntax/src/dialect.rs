//! How each language writes its comments and its quoted texts.

/// A language, as far as its tokens go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// With C++.
    C,
    Go,
    Java,
    JavaScript,
    Kotlin,
    Python,
    Rust,
    /// Taken to have C's comments and operators.
    Other,
}

/// A pair of marks around a text.
pub(crate) struct Quote {
    pub mark: &'static str,
    /// Whether a backslash hides the letter after it.
    pub has_escapes: bool,
    pub spans_lines: bool,
}

const fn in_one_line(mark: &'static str) -> Quote {
    Quote { mark, has_escapes: true, spans_lines: false }
}

const fn over_lines(mark: &'static str) -> Quote {
    Quote { mark, has_escapes: true, spans_lines: true }
}

const fn raw(mark: &'static str) -> Quote {
    Quote { mark, has_escapes: false, spans_lines: true }
}

impl Dialect {
    /// That of the files with this extension.
    pub fn of_extension(extension: &str) -> Self {
        match extension {
            "c" | "C" | "cc" | "cpp" | "cxx" | "c++" | "h" | "hpp" => Self::C,
            "go" => Self::Go,
            "java" => Self::Java,
            "js" | "mjs" | "cjs" => Self::JavaScript,
            "kt" => Self::Kotlin,
            "py" | "py2" | "py3" => Self::Python,
            "rs" => Self::Rust,
            _ => Self::Other,
        }
    }

    pub(crate) fn line_comment(self) -> &'static str {
        if self == Self::Python { "#" } else { "//" }
    }

    pub(crate) fn nests_comments(self) -> bool {
        matches!(self, Self::Kotlin | Self::Rust)
    }

    /// The longest mark first. Where a single quote is not among them, it holds one character.
    pub(crate) fn quotes(self) -> &'static [Quote] {
        match self {
            Self::C | Self::Other => const { &[in_one_line("\"")] },
            Self::Go => const { &[in_one_line("\""), raw("`")] },
            Self::Java => const { &[over_lines("\"\"\""), in_one_line("\"")] },
            Self::JavaScript => const { &[in_one_line("\""), in_one_line("'"), over_lines("`")] },
            Self::Kotlin => const { &[raw("\"\"\""), in_one_line("\"")] },
            Self::Python => const { &[over_lines("\"\"\""), over_lines("'''"), in_one_line("\""), in_one_line("'")] },
            Self::Rust => const { &[over_lines("\"")] },
        }
    }
}
