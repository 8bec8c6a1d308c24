//! Tells which case each file answers, in a submission to a submit-answer problem.

use super::Problem;
use crate::{Error, Result, Source};
use std::{collections::BTreeMap, path::Path};

const EXTENSIONS: [&str; 9] = ["", "a", "ans", "answer", "answers", "out", "output", "sol", "txt"];
const OTHER_FILES: [&str; 6] = ["in", "input", "inputs", "note", "notes", "readme"];

/// A path's folders and its last part, in small letters and from the last to the first.
fn parts(path: &str) -> Vec<String> {
    path.rsplit('/').map(str::to_lowercase).collect()
}

/// The one number in a name such as `output_07`.
fn number_in(name: &str) -> Option<u64> {
    let mut numbers = name.split(|letter: char| !letter.is_ascii_digit()).filter(|digits| !digits.is_empty());
    numbers.next().filter(|_| numbers.next().is_none())?.parse().ok()
}

/// Without its extension. `None` for an input, a program or a note that lies beside the answers.
fn as_answer(file: &str) -> Option<Vec<String>> {
    let extension = Path::new(file).extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let parts = parts(&Path::new(file).with_extension("").to_string_lossy());
    let is_other = |part: &String| part.split(|it: char| !it.is_alphabetic()).any(|word| OTHER_FILES.contains(&word));
    (EXTENSIONS.contains(&&*extension) && !parts.iter().take(2).any(is_other)).then_some(parts)
}

impl Problem {
    /// The cases that a file fits best: by name or else by number, then by its folders, and then the secret ones.
    fn cases_for(&self, file: &[String]) -> Vec<&str> {
        let fit = |name: &str| {
            let case = parts(name);
            let by_number = number_in(&file[0]).is_some_and(|number| number_in(&case[0]) == Some(number));
            let folders = case.iter().zip(file).skip(1).take_while(|(ours, theirs)| ours == theirs).count();
            let is_secret = !name.starts_with("sample/");
            (case[0] == file[0] || by_number).then_some((
                case[0] == file[0] && (is_secret || !by_number || folders > 0),
                folders,
                is_secret,
            ))
        };
        let best = self.cases.iter().filter_map(|case| fit(&case.name)).max();
        self.cases.iter().map(|case| case.name.as_str()).filter(|name| best.is_some() && fit(name) == best).collect()
    }

    /// The file that answers each case that has one.
    pub(crate) fn answer_files<'s>(&self, source: &'s Source) -> Result<BTreeMap<&str, &'s String>> {
        let secret: Vec<&str> =
            self.cases.iter().map(|it| it.name.as_str()).filter(|it| !it.starts_with("sample/")).collect();
        let answers: Vec<_> = source.files.keys().filter_map(|file| Some((file, as_answer(file)?))).collect();
        if let ([case], [(file, _)]) = (&secret[..], &answers[..]) {
            return Ok([(*case, *file)].into());
        }
        let mut found = BTreeMap::new();
        for (file, parts) in answers {
            match self.cases_for(&parts)[..] {
                [] => {}
                [case] => {
                    if let Some(other) = found.insert(case, file) {
                        return Err(Error::Input(format!("{other} and {file} both answer {case}; keep one")));
                    }
                }
                [one, another, ..] => {
                    return Err(Error::Input(format!(
                        "{file} may answer {one} or {another}; name it {one}.out, or so"
                    )));
                }
            }
        }
        if found.is_empty() {
            let example = secret.first().and_then(|name| name.rsplit('/').next()).unwrap_or("1");
            return Err(Error::Input(format!(
                "{} takes the answers themselves, and no program; hand in a file for each case, named as {example}.out is, and in no archive",
                self.name
            )));
        }
        Ok(found)
    }
}
