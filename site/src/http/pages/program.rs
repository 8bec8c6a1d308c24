//! The program in a problem's form: its files or its pasted text, and its language.

use super::form::Upload;
use crate::refusal::{Refusal, Reply};
use assize_judge::{Judge, Language, Source};
use regex::Regex;
use std::collections::BTreeSet;

/// That of the only language which the problem takes, or which the text looks like.
fn extension_of<'l>(text: &str, taken: &[&'l Language]) -> Option<&'l str> {
    let sole = |languages: &mut dyn Iterator<Item = &&'l Language>| {
        let mut extensions: BTreeSet<&str> = languages.map(|language| language.extensions[0].as_str()).collect();
        extensions.pop_first().filter(|_| extensions.is_empty())
    };
    let fits = |pattern: &String| Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(text));
    sole(&mut taken.iter()).or_else(|| sole(&mut taken.iter().filter(|it| it.telltale.as_ref().is_some_and(fits))))
}

/// Whether the files' names say that they are in another language.
fn contradict(files: &[(String, Vec<u8>)], language: &Language, judge: &Judge) -> bool {
    let mut names = files.iter().map(|(name, _)| name);
    names.clone().all(|name| language.extension_of(name).is_none())
        && names.any(|name| judge.language_of(name).is_some())
}

pub fn program_in(form: &Upload, judge: &Judge, taken: &[&Language]) -> Reply<Source> {
    let chosen = Some(form.field("language")).filter(|id| !id.is_empty());
    let mut language = chosen.map(|id| judge.language(id)).transpose()?;
    // A choice that the page has only remembered gives way to a file's name.
    language.take_if(|it| it.id == form.field("remembered") && contradict(&form.files, it, judge));
    let pasted = Some(form.field("source")).filter(|text| !text.trim().is_empty());
    let files = match (&form.files[..], pasted) {
        ([_, ..], None) => form.files.clone(),
        ([], Some(text)) => {
            let extension = language.map(|it| it.extensions[0].as_str()).or_else(|| extension_of(text, taken));
            let unclear = || Refusal::invalid("Choose the language, since the text that you pasted does not tell it.");
            vec![(format!("main.{}", extension.ok_or_else(unclear)?), text.into())]
        }
        ([], None) => return Err(Refusal::invalid("Choose a file, or paste a program.")),
        _ => return Err(Refusal::invalid("You both chose a file and pasted a program. Do only one.")),
    };
    let mut source = Source::from_files(files[0].0.clone(), files);
    source.language = language.map(|language| language.id.clone());
    Ok(source)
}
