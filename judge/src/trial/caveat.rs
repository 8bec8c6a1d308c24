//! What a verdict may owe to the files that were handed in, and not to what the program does.

use crate::{Data, Failure, Judgement, Language, Problem, Program, Source, Verdict, text};
use assize_syntax::code_tokens;
use std::collections::HashSet;

fn has_bad_bytes_in_code(content: &[u8], language: &Language) -> bool {
    let text = text::decode(content);
    if !text.contains(char::REPLACEMENT_CHARACTER) || text::declares_encoding(content) {
        return false;
    }
    code_tokens(&text, language.dialect()).any(|token| token.text.contains(char::REPLACEMENT_CHARACTER))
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

/// Whether a failure lies where letters are not plain ASCII, so that it may be our reading of them that is wrong.
fn turns_on_accents(failure: &Failure) -> bool {
    let is_accented =
        |text: &Option<String>| text.as_ref().is_some_and(|text| text.chars().any(|c| !c.is_ascii() && c != '…'));
    let is_garbled =
        |text: &Option<String>| text.as_ref().is_some_and(|text| text.contains(char::REPLACEMENT_CHARACTER));
    is_accented(&failure.input) || is_accented(&failure.expected) || is_garbled(&failure.message)
}

/// The same for the stored cases that failed after the first, since they cost points too.
fn fails_accented_case(judgement: &Judgement, problem: &Problem) -> bool {
    let failed = judgement.cases.iter().filter(|case| case.verdict != Verdict::AC);
    let failed: HashSet<&str> = failed.map(|case| case.name.as_str()).collect();
    let is_accented = |data: &Data| data.read(Failure::INPUT_BYTES).is_ok_and(|start| !start.is_ascii());
    let mut cases = problem.cases.iter().filter(|case| failed.contains(case.name.as_str()));
    cases.any(|case| is_accented(&case.input) || is_accented(&case.answer))
}

pub(super) fn weigh(
    judgement: &mut Judgement,
    problem: &Problem,
    source: &Source,
    language: &Language,
    program: Option<&Program>,
) {
    if let Some(program) = program.filter(|program| !program.left_out.is_empty()) {
        let files = text::head(program.left_out.join(", ").as_bytes(), 400);
        judgement.caveat =
            Some(format!("it builds only without {files}, and was judged so; hand in only the current sources"));
    }
    if judgement.verdict != Verdict::JE
        && let Some(failure) = &judgement.failure
        && let Some(file) = garbled_file(source, language)
        && (turns_on_accents(failure) || fails_accented_case(judgement, problem))
    {
        judgement.fail_as_judge(format!("{file} is not saved as UTF-8, so its accented letters cannot be read."));
        judgement.caveat = Some(format!("{file} is not saved as UTF-8, which may be why it fails; save it as UTF-8"));
    }
}
