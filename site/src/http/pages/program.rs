//! The program in a problem's form: its uploads or its typed files, and its language.

use super::form::Upload;
use crate::{
    policy::Member,
    problems::model::{Listing, Offer, ProblemDetails},
    refusal::{Refusal, Reply},
    runs::Ran,
    site::Site,
};
use assize_judge::{Judge, Kind, Language, Source};
use regex::Regex;
use std::collections::BTreeSet;

const MAX_TYPED_FILES: usize = 100;

/// What the form shows.
pub struct Editor<'a> {
    /// Under which a browser keeps what is typed.
    pub draft: String,
    pub languages: Vec<&'a Language>,
    /// Whether the problem takes a file for each case, and no program.
    pub takes_answers: bool,
    /// The id of the one that was chosen last time, or nothing.
    pub remembered: String,
    /// What was filled in, where it was run or refused.
    pub form: Option<Upload>,
    pub ran: Option<Ran>,
}

impl<'a> Editor<'a> {
    pub async fn new(
        site: &'a Site,
        member: &Member,
        (listing, offer): (&Listing, &Offer),
        form: Option<Upload>,
    ) -> Reply<Self> {
        Ok(Self {
            draft: format!("{}/{}", member.id(), listing.key),
            languages: site.problems.languages_of(offer),
            takes_answers: offer.problem.kind == Kind::Answers,
            remembered: site.submissions.chosen_language(member).await?.unwrap_or_default(),
            form,
            ran: None,
        })
    }

    pub fn is_selected(&self, language: &Language) -> bool {
        language.id == self.form.as_ref().map_or(&*self.remembered, |form| form.field("language"))
    }

    /// Each with its name and its text. There is at least one.
    pub fn files(&self) -> Vec<(&str, &str)> {
        self.form.as_ref().map_or_else(|| vec![("", "")], typed_files)
    }

    pub fn input<'p>(&'p self, problem: &'p ProblemDetails) -> &'p str {
        let sample = problem.samples.first().map_or("", |sample| &sample.input);
        self.form.as_ref().map_or(sample, |form| form.field("input"))
    }
}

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
fn contradict(names: &[&str], language: &Language, judge: &Judge) -> bool {
    names.iter().all(|name| language.extension_of(name).is_none())
        && names.iter().any(|name| judge.language_of(name).is_some())
}

/// Each with its name, which may be empty, and its text. There is at least one.
fn typed_files(form: &Upload) -> Vec<(&str, &str)> {
    let further = (1..MAX_TYPED_FILES).map_while(|number| {
        Some((form.field(&format!("name-{number}")), form.all(&format!("source-{number}")).next()?))
    });
    [(form.field("name"), form.field("source"))].into_iter().chain(further).collect()
}

/// One without a name is the main file, in the language that is chosen or that the program tells.
fn named(
    typed: &[(&str, &str)],
    language: Option<&Language>,
    judge: &Judge,
    taken: &[&Language],
) -> Reply<Vec<(String, Vec<u8>)>> {
    let language = language.or_else(|| typed.iter().find_map(|(name, _)| judge.language_of(name.trim())));
    let mut files: Vec<(String, Vec<u8>)> = Vec::new();
    for (name, text) in typed {
        let main = || {
            let extension = language.map(|it| it.extensions[0].as_str()).or_else(|| extension_of(text, taken));
            let unclear = || Refusal::invalid("Choose the language, since the text that you pasted does not tell it.");
            extension.map(|extension| format!("main.{extension}")).ok_or_else(unclear)
        };
        let name = if name.trim().is_empty() { main()? } else { name.trim().into() };
        if files.iter().any(|(other, _)| *other == name) {
            return Err(Refusal::invalid("Give each file a name of its own."));
        }
        files.push((name, text.as_bytes().into()));
    }
    Ok(files)
}

pub fn program_in(form: &Upload, judge: &Judge, taken: &[&Language]) -> Reply<Source> {
    let chosen = Some(form.field("language")).filter(|id| !id.is_empty());
    let mut language = chosen.map(|id| judge.language(id)).transpose()?;
    let mut typed = typed_files(form);
    typed.retain(|(name, text)| !text.trim().is_empty() || !name.trim().is_empty() && form.files.is_empty());
    let names: Vec<&str> =
        form.files.iter().map(|(name, _)| name.as_str()).chain(typed.iter().map(|(name, _)| *name)).collect();
    // A choice that the page has only remembered gives way to a file's name.
    language.take_if(|it| it.id == form.field("remembered") && contradict(&names, it, judge));
    let files = match (&form.files[..], &typed[..]) {
        ([_, ..], []) => form.files.clone(),
        ([], [_, ..]) => named(&typed, language, judge, taken)?,
        ([], []) => return Err(Refusal::invalid("Choose a file, or paste a program.")),
        _ => return Err(Refusal::invalid("You both chose a file and pasted a program. Do only one.")),
    };
    let mut source = Source::from_files(files[0].0.clone(), files);
    source.language = language.map(|language| language.id.clone());
    Ok(source)
}
