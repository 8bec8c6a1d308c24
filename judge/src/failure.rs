//! The part of the verdict file that says what went wrong.

use crate::{FileExcerpt, Kind, TestCase, Verdict, text};
use serde::{Deserialize, Serialize};
use std::io;

/// Why a submission was not accepted. Each text is cut to a length, and then ends or starts with `…`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    /// The first line of the output that differs, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    /// The program's command-line arguments, as a shell takes them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<String>,
    /// In the program's working folder. Only a sample's are given: a drawn case may have those of a secret one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileExcerpt>,
    /// The length of the case's own input, where `input` is a smaller one that fails in the same way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shrunk_from_bytes: Option<u64>,
    /// The query that the differing line answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub got: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// The cause in words: the compiler's or the validator's message, the signal, or the limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The message names a slip in the program, and may be shown even where the case is secret.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub tells_nothing_of_case: bool,
    /// Where `line`, `expected` and `got` are of a file that the program leaves, and not of its output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
    /// The line at which a program in C or C++ goes wrong, as the sanitizers or the compiler find it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<String>,
    /// The start and the end of what the program and the interactor have said, in another run with the same verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialogue: Option<String>,
    /// `input` is a call, and `expected` and `got` are values.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_of_call: bool,
    /// The problem setter's advice for this case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// The failing case itself, uncut.
    #[serde(skip)]
    pub test: Option<TestCase>,
}

/// The first failure on a case that is no secret.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VisibleFailure {
    pub verdict: Verdict,
    #[serde(flatten)]
    pub failure: Failure,
}

impl Failure {
    pub const ONLY_WHITE_SPACE: &str = "The output differs only in white space.";
    pub const ONLY_LETTER_CASE: &str = "The output differs only in letter case.";
    pub const INPUT_BYTES: usize = 16 << 10;
    pub const LINE_BYTES: usize = 1 << 10;
    pub(crate) const MESSAGE_BYTES: usize = 8 << 10;
    pub(crate) const STDERR_BYTES: usize = 2 << 10;

    pub fn saying(message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..Self::default() }
    }

    /// With the case that it is of.
    pub fn on_case(case: &TestCase, kind: Kind, failure: Self) -> io::Result<Self> {
        let input = case.input.head(Self::INPUT_BYTES)?;
        Ok(Self {
            case: Some(case.name.clone()),
            input: Some(input).filter(|_| kind != Kind::Suite),
            arguments: case.quoted_arguments().filter(|_| kind != Kind::Suite),
            files: if case.public { case.given_files()? } else { Vec::new() },
            is_of_call: kind == Kind::Function,
            hint: case.hint.clone(),
            test: Some(case.clone()),
            ..failure
        })
    }

    /// A case that is all arguments and files has none to show.
    pub fn input_to_show(&self) -> Option<&String> {
        let has_other_parts = self.arguments.is_some() || !self.files.is_empty();
        self.input.as_ref().filter(|input| !input.is_empty() || !has_other_parts)
    }

    pub(crate) fn of_any_case(message: impl Into<String>) -> Self {
        Self { tells_nothing_of_case: true, ..Self::saying(message) }
    }

    /// In a few lines, for the list of all cases.
    pub(crate) fn summary(&self) -> String {
        let result = self
            .expected
            .as_ref()
            .zip(self.got.as_ref())
            .map(|(expected, got)| format!("expected {expected}, got {got}"));
        let start = [self.input.clone(), result].into_iter().flatten().collect::<Vec<_>>().join(": ");
        let lines = [Some(&start), self.message.as_ref(), self.stderr.as_ref()]
            .into_iter()
            .flatten()
            .filter(|line| !line.is_empty());
        text::head(lines.cloned().collect::<Vec<_>>().join("\n").as_bytes(), Self::STDERR_BYTES)
    }
}
