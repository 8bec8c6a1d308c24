//! The ICPC's problem package format, in each of its versions.

mod data;
mod group_rules;
mod problem_yaml;
mod samples;

use super::{Conventions, TestData, metadata::Metadata, names};
use crate::{
    Result,
    files::file_name,
    problem::reader::{Reader, is_proper_name},
};
use serde::Serialize;
use std::path::Path;

const DATA: &str = "data";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Version {
    /// `legacy` and `legacy-icpc`.
    Legacy,
    /// `2023-07-draft`, in which real packages still use much of the legacy layout.
    Draft,
    /// `2025-09`.
    Current,
}

pub(super) fn conventions(version: Version) -> Conventions {
    Conventions {
        is_package: true,
        tests_folder: "data/",
        has_includes: true,
        compares_tokens: true,
        forgives_last_line_break: false,
        counts_stderr_as_output: version == Version::Current,
        refuses_two_tolerances: version == Version::Current,
        declares_validators: version == Version::Legacy,
        labels_the_verdict: version != Version::Current,
        demands_margins: version == Version::Current,
        labels_allow_margin: version == Version::Legacy,
        validators_score_undeclared: version == Version::Draft,
        describes_tests_in_yaml: version != Version::Legacy,
        accept_status: 42,
        reject_status: 43,
    }
}

pub(super) fn read_tests(reader: &mut Reader, metadata: &Metadata) -> Result<TestData> {
    let mut data = data::read(reader, metadata)?;
    data.samples = samples::read(reader, metadata, &mut data)?;
    Ok(data)
}

pub(super) fn check_parts(reader: &mut Reader, version: Version, validates_inputs: bool) -> Result<()> {
    if !validates_inputs {
        reader.error("input_validators", "the package has no input validator, and no `[input]` in assize.toml");
    }
    if reader.has("static_validator") {
        reader.fatal("static_validator", "static validators are not supported");
    }
    let (proper, other) = match version {
        Version::Legacy => ("problem_statement", "statement"),
        Version::Draft | Version::Current => ("statement", "problem_statement"),
    };
    let mut holds_statement = |folder| {
        let is_statement =
            |name: &str| name.starts_with("problem.") && [".tex", ".md", ".pdf"].iter().any(|end| name.ends_with(end));
        Result::<_>::Ok(reader.entries(folder)?.iter().any(|file| is_statement(&file_name(file))))
    };
    match (holds_statement(proper)?, holds_statement(other)?) {
        (true, _) => {}
        (false, true) => reader.warn(other, format!("this version of the format keeps the statement in {proper}/")),
        (false, false) => reader.error(proper, "there is no statement, such as problem.en.md or problem.en.tex"),
    }
    Ok(())
}

pub(super) fn is_among_tests(path: &Path) -> bool {
    path.starts_with("data/secret") || path.starts_with("data/sample")
}

/// Invalid inputs have none.
pub(super) fn has_answer_file(input: &Path) -> bool {
    let is_of_an_output = ["data/valid_output", "data/invalid_output"].iter().any(|it| input.starts_with(it));
    input.extension().is_some_and(|it| it == "in") && (is_among_tests(input) || is_of_an_output)
}

/// Whether a test or a setting could be at or under an entry.
pub(super) fn may_hold_tests(name: &str, is_at_top: bool, is_folder: bool) -> bool {
    // A leading dash is how a setter leaves something out on purpose.
    let is_left_out = name.starts_with('-') || name.ends_with(".files");
    !is_left_out && (!is_at_top || !is_folder || names::is_usual_folder(name))
}

pub(super) fn why_a_test_is_unread(path: &Path) -> String {
    if !is_among_tests(path) {
        format!("a package's tests are those in {DATA}/sample and {DATA}/secret; move it there, or remove it")
    } else if !path.iter().all(|part| is_proper_name(&part.to_string_lossy())) {
        "a name in a package may hold only a-z, A-Z, 0-9, `_`, `.` and `-`; rename it".into()
    } else {
        "in a package, a test is NAME.in with NAME.ans; rename the two".into()
    }
}
