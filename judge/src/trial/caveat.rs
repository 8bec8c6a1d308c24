//! What a verdict may owe to the files that were handed in, and not to what the program does.

use super::Trial;
use crate::{Format, Judgement, Language, Program, Result, Source, Verdict, text};
use regex::{Captures, Regex};
use std::sync::LazyLock;

const QUOTED: &str = r#""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#;

fn with_quoted(comments: &str) -> Regex {
    Regex::new(&format!("({QUOTED})|{comments}")).expect("a valid pattern")
}

fn has_bad_bytes_in_code(content: &[u8], language: &Language) -> bool {
    static LIKE_C: LazyLock<Regex> = LazyLock::new(|| with_quoted(r"//[^\n]*|(?s:/\*.*?\*/)"));
    static LIKE_PYTHON: LazyLock<Regex> = LazyLock::new(|| with_quoted(r"#[^\n]*"));
    let text = text::decode(content);
    if !text.contains(char::REPLACEMENT_CHARACTER) || text::declares_encoding(content) {
        return false;
    }
    let comments = if language.extensions.iter().any(|it| it == "py") { &LIKE_PYTHON } else { &LIKE_C };
    let quoted_only = |found: &Captures| found.get(1).map_or("", |quoted| quoted.as_str()).to_owned();
    comments.replace_all(&text, quoted_only).contains(char::REPLACEMENT_CHARACTER)
}

/// A source, or a text file that one names, whose bytes are not UTF-8 where that can matter.
fn garbled_file<'s>(source: &'s Source, language: &'s Language) -> Option<&'s str> {
    let is_named = |path: &str| {
        let name = path.rsplit('/').next().unwrap_or(path);
        source.code(language).any(|(_, code)| memchr::memmem::find(code, name.as_bytes()).is_some())
    };
    let is_garbled = |(path, content): &(&String, &Vec<u8>)| {
        if source.files.len() == 1 || language.extension_of(path).is_some() || language.is_header(path) {
            return has_bad_bytes_in_code(content, language);
        }
        let is_text = [".txt", ".csv", ".tsv", ".json"].iter().any(|it| path.to_lowercase().ends_with(it));
        is_text && text::decode(content).contains(char::REPLACEMENT_CHARACTER) && is_named(path)
    };
    source.files.iter().find(is_garbled).map(|(path, _)| path.as_str())
}

impl Trial<'_> {
    pub(super) fn caveat(
        &self,
        judgement: &Judgement,
        source: &Source,
        language: &Language,
        program: Option<&Program>,
    ) -> Result<Option<String>> {
        if let Some(program) = program.filter(|program| !program.left_out.is_empty()) {
            let files = text::head(program.left_out.join(", ").as_bytes(), 400);
            return Ok(Some(format!(
                "it builds only without {files}, and was judged so; hand in only the current sources"
            )));
        }
        if matches!(judgement.verdict, Verdict::AC | Verdict::JE) {
            return Ok(None);
        }
        if let Some(file) = garbled_file(source, language) {
            return Ok(Some(format!(
                "{file} is not saved as UTF-8, so its accented letters and symbols are garbled, which may be the cause; save it as UTF-8"
            )));
        }
        let needs_line_break = program.map_or(Ok(false), |program| self.needs_last_line_break(judgement, program))?;
        let words = "the failing test's input does not end with a line break, and the program passes where it does; the test may need one";
        Ok(needs_line_break.then(|| words.into()))
    }

    /// A test that is typed by hand often lacks it. It cannot simply be added, since the answer may count characters.
    fn needs_last_line_break(&self, judgement: &Judgement, program: &Program) -> Result<bool> {
        let case = judgement.failure.as_ref().and_then(|failure| failure.test.as_ref());
        let Some(case) = case.filter(|_| self.problem.format == Format::Plain) else { return Ok(false) };
        let mut input = case.input.read(usize::MAX)?;
        if input.last().is_none_or(|last| *last == b'\n') {
            return Ok(false);
        }
        input.push(b'\n');
        let ended = case.with_data(input.into(), case.answer.clone())?;
        Ok(self.run_case(program, &ended, judgement.record.limits.seconds, &|| false)?.verdict == Verdict::AC)
    }
}
