//! Whether some files are a program that a problem takes.

use crate::{
    machine::Machine,
    problems::{Problems, model::Offer},
    refusal::{Refusal, Reply, blocking},
    uploads::check_path,
};
use assize_classroom::choose_start;
use assize_judge::{Error, Judge, Kind, Language, Source};
use std::sync::Arc;

const MAX_FILES: usize = 100;

fn check_layout(source: &Source) -> Reply<()> {
    let lies_in = |folder: &str, path: &str| path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'));
    let is_also_folder = |name: &String| source.files.keys().any(|other| lies_in(name, other));
    if source.files.len() > MAX_FILES || source.files.keys().any(is_also_folder) {
        return Err(Refusal::invalid(format!("A program may have {MAX_FILES} files, and no folder of a file's name.")));
    }
    Ok(())
}

/// The judge's own refusals tell an operator what to install, and a student can only choose among what is `taken`.
fn require_language(judge: &Judge, source: &Source, taken: &[&Language]) -> Reply<()> {
    let fault = match source.detect_language(judge, true) {
        Ok(language) if taken.iter().any(|it| it.id == language.id) => return Ok(()),
        Ok(language) => format!("{} cannot be used here.", language.name),
        Err(Error::Unavailable(_)) => format!("{} is in no known language.", source.name),
        Err(other) => return Err(other.into()),
    };
    let names: Vec<String> = taken.iter().map(|it| format!("{} (.{})", it.name, it.extensions[0])).collect();
    Err(Refusal::invalid(match names.is_empty() {
        true => format!("{fault} No language of this problem is installed. Tell your teacher."),
        false => format!("{fault} This problem takes {}.", names.join(", ")),
    }))
}

/// Returns the program without its litter, its language, and the languages that a worker needs for it.
pub async fn admit(
    machine: &Machine,
    problems: &Arc<Problems>,
    offer: Arc<Offer>,
    mut source: Source,
) -> Reply<(Source, String, Vec<String>)> {
    source.files.keys().try_for_each(|path| check_path(path))?;
    source.drop_litter();
    check_layout(&source)?;
    let judge = machine.judge.clone();
    let problems = problems.clone();
    blocking(move || {
        choose_start(&judge, &mut source, &offer.problem.name)?;
        // A tool that is on `PATH` may yet not work, and its language is then no longer among those that are taken.
        if let Some(language) = source.detect_language(&judge, true).ok().filter(|_| problems.judges_here()) {
            let _ = judge.toolchain(&offer.needs(&judge, &language.id)[0]);
        }
        if offer.problem.kind != Kind::Answers {
            require_language(&judge, &source, &problems.languages_of(&offer))?;
        }
        let language = offer.problem.admit(&judge, &source)?.id.clone();
        let needs = offer.needs(&judge, &language);
        Ok((source, language, needs))
    })
    .await
}
