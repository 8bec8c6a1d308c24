//! What each platform's download says in the names of its files.

use regex::Regex;
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    Plain,
    Canvas,
    Moodle,
    Blackboard,
    Github,
}

/// Whose an entry at the top of a download is.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Label {
    /// On Blackboard, this still starts with the assignment's name.
    pub name: String,
    pub id: Option<String>,
    pub late: bool,
    /// Only the files of one attempt make a program. Later attempts sort last.
    pub attempt: String,
    /// Rises with each upload.
    pub upload: u64,
    /// In a Canvas quiz, the question that it answers.
    pub question: Option<String>,
    /// The name that the student gave the file. Empty for a folder of the platform's, and for a receipt.
    pub original: String,
}

static PATTERNS: LazyLock<[(Platform, Regex); 5]> = LazyLock::new(|| {
    [
        // The team of those who are in no group has no id.
        (Platform::Moodle, r"(?<name>.*?)(?:_(?<id>[0-9]+))?_assignsubmission_[a-z]+(?:_(?<original>.*))?"),
        // The word "attempt" is translated.
        (
            Platform::Blackboard,
            r"(?<name>.+?)_[^_0-9]+_(?<attempt>[0-9]{4}(?:-[0-9]{2}){5})(?:_(?<original>.+)|\.txt)",
        ),
        (
            Platform::Canvas,
            r"(?<name>.*?)_?(?<id>[0-9]+)_question_(?<question>[0-9]+)_(?<upload>[0-9]+)_(?<original>.+)",
        ),
        (Platform::Canvas, r"(?<late>LATE_)?(?<name>anon)_(?<id>[[:alnum:]]+)_(?:(?<upload>[0-9]+)_)?(?<original>.+)"),
        (
            Platform::Canvas,
            r"(?<name>.*?)(?<late>_LATE|[_-]late)?_(?<id>[0-9]+)_(?:(?<upload>[0-9]+)_(?<original>.+)|(?<entry>(?:text|link)\.html))",
        ),
    ]
    .map(|(platform, pattern)| (platform, Regex::new(&format!("(?s)^{pattern}$")).expect("a valid pattern")))
});

impl Platform {
    pub fn title(self) -> &'static str {
        match self {
            Self::Plain => "a plain folder",
            Self::Canvas => "a Canvas download",
            Self::Moodle => "a Moodle download",
            Self::Blackboard => "a Blackboard download",
            Self::Github => "a GitHub Classroom download",
        }
    }

    /// The platform whose pattern a name has.
    pub(super) fn of_name(name: &str) -> Option<Self> {
        PATTERNS.iter().find(|(_, pattern)| pattern.is_match(name)).map(|(platform, _)| *platform)
    }

    pub(super) fn label(self, name: &str) -> Option<Label> {
        let found = PATTERNS
            .iter()
            .filter(|(platform, _)| *platform == self)
            .find_map(|(_, pattern)| pattern.captures(name))?;
        let part = |key| found.name(key).map(|part| part.as_str().to_owned());
        Some(Label {
            name: part("name")?,
            id: part("id"),
            late: part("late").is_some(),
            attempt: part("attempt").unwrap_or_default(),
            upload: part("upload").and_then(|number| number.parse().ok()).unwrap_or(0),
            question: part("question"),
            original: part("original").or(part("entry")).unwrap_or_default(),
        })
    }
}

/// Takes off what Canvas adds to a file that is handed in again, and returns its number: `-1` to `-7`, and then a UUID.
pub(super) fn without_resubmission(name: &str) -> (String, u32) {
    static SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
        let uuid = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
        Regex::new(&format!(r"^([^/]+?)-([0-9]{{1,3}}|{uuid})((?:\.[[:alpha:]][^./-]*)+)$")).expect("a valid pattern")
    });
    match SUFFIX.captures(name) {
        Some(found) => (format!("{}{}", &found[1], &found[3]), found[2].parse().unwrap_or(u32::MAX)),
        None => (name.into(), 0),
    }
}

/// The student's name and user name in a Blackboard receipt, whose first line is `Name: Jane Doe (jdoe)`.
pub(super) fn read_receipt(text: &str) -> Option<(String, String)> {
    let (name, user) = text.lines().next()?.split_once([':', '：'])?.1.trim().strip_suffix(')')?.rsplit_once('(')?;
    Some((name.trim().into(), user.into()))
}

/// The start that all names share, up to a separator, such as the assignment in `Lab 1_jdoe`.
pub(super) fn shared_prefix<'a>(names: &[&'a str], separator: char) -> &'a str {
    let first = names.first().copied().unwrap_or_default();
    let mut prefixes = first.rmatch_indices(separator).map(|(at, _)| &first[..=at]);
    prefixes.find(|prefix| names.iter().all(|name| name.len() > prefix.len() && name.starts_with(prefix))).unwrap_or("")
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_name_gives_back_its_parts(
            name in "[b-kéßж]{1,9}([_ -][b-k]{1,5})?",
            id in "[1-9][0-9]{0,8}",
            upload in 1u64..1 << 40,
            late: bool,
            word in "attempt|poging|尝试",
            original in "[a-z0-9_ .é-]{1,14}",
        ) {
            let canvas = format!("{name}{}_{id}_{upload}_{original}", if late { "_LATE" } else { "" });
            let plain = || Label { name: name.clone(), id: Some(id.clone()), original: original.clone(), ..Label::default() };
            let attempt = "2026-01-02-03-04-05".to_owned();
            for (platform, file, label) in [
                (Platform::Canvas, canvas, Label { late, upload, ..plain() }),
                (
                    Platform::Canvas,
                    format!("{name}{id}_question_55_{upload}_{original}"),
                    Label { upload, question: Some("55".into()), ..plain() },
                ),
                (Platform::Moodle, format!("{name}_{id}_assignsubmission_file_{original}"), plain()),
                (Platform::Blackboard, format!("{name}_{word}_{attempt}_{original}"), Label { attempt, id: None, ..plain() }),
            ] {
                prop_assert_eq!(Platform::of_name(&file), Some(platform));
                prop_assert_eq!(platform.label(&file), Some(label));
            }
        }
    }
}
