//! A package's solutions, and what each one's tag says that it gets.

use super::{
    FILE,
    description::{Description, Solution},
    grouping::group_name,
};
use crate::{
    Example, Expectation,
    Verdict::{self, AC, MLE, RTE, TLE, WA},
    files::file_name,
    problem::reader::Reader,
};

const ACCEPTED: &str = "accepted";
const NOT_RUN: &str = "do-not-run";

/// Each tag, with the verdicts that earn it.
const TAGS: &[(&str, &[Verdict])] = &[
    ("main", &[AC]),
    (ACCEPTED, &[AC]),
    ("time-limit-exceeded-or-accepted", &[AC, TLE]),
    ("rejected", &[WA, TLE, RTE]),
    ("wrong-answer", &[WA]),
    ("presentation-error", &[WA]),
    ("time-limit-exceeded", &[TLE]),
    ("time-limit-exceeded-or-memory-limit-exceeded", &[TLE, MLE]),
    ("memory-limit-exceeded", &[MLE]),
    ("failed", &[WA, TLE, RTE]),
    ("runtime-error", &[RTE]),
];

fn verdicts(tag: &str) -> Option<&'static [Verdict]> {
    TAGS.iter().find(|(name, _)| *name == tag).map(|(_, verdicts)| *verdicts)
}

/// The main solution comes first.
pub(in crate::problem) fn read(reader: &mut Reader, description: &Description) -> Vec<Example> {
    let mut solutions: Vec<&Solution> = description.solutions.iter().filter(|it| it.tag != NOT_RUN).collect();
    solutions.sort_by_key(|solution| TAGS.iter().position(|(name, _)| *name == solution.tag));
    solutions.into_iter().filter_map(|solution| example(reader, description, solution)).collect()
}

fn example(reader: &mut Reader, description: &Description, solution: &Solution) -> Option<Example> {
    let Solution { source, tag, tags_of_groups } = solution;
    if !reader.has(&source.path) {
        reader.error(&source.path, format!("{FILE} names this solution, and it is missing"));
        return None;
    }
    let mut known = |tag: &str| {
        let found = verdicts(tag);
        if found.is_none() && tag != NOT_RUN {
            reader.error(&source.path, format!("the tag `{tag}` is not known, and is not checked"));
        }
        found
    };
    let mut expectations = vec![Expectation::of_verdict(known(tag)?)];
    for (group, tag) in tags_of_groups {
        if description.tests.iter().any(|test| test.group.as_ref() == Some(group)) {
            expectations.extend(known(tag).map(|verdicts| Expectation::of_group(&group_name(group), verdicts)));
        }
    }
    Some(Example {
        path: source.path.clone(),
        name: format!("{tag}/{}", file_name(&source.path)),
        folder: if tag == "main" { ACCEPTED } else { tag }.into(),
        expectations,
        language: source.language(),
        entry: None,
    })
}
