//! The formats that a problem can come in. Each has a module that reads it, and gives its [`Conventions`]. The rest of
//! the judge asks those.

mod case_files;
mod icpc;
mod metadata;
mod names;
mod plain;
pub(crate) mod polygon;
mod unread;

pub use icpc::Version as IcpcVersion;
pub(crate) use metadata::{Metadata, NamedStreams};
pub(crate) use names::is_public_name;
pub(super) use names::{is_folder_of_tests, says_secret, test_says_secret};
pub(super) use plain::{holds_answered_tests, holds_tests, is_secret_test_file};

use super::{
    config::{Compare, Config},
    groups::{Group, Item},
    reader::Reader,
};
use crate::{Data, Result, TestCase, ValidationCase};
use metadata::{PROBLEM_YAML, Stated};
use serde::Serialize;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Format {
    /// No `problem.yaml`.
    Plain,
    /// With a `problem.xml`.
    Polygon,
    /// Its version alone stands for it in a problem's digest.
    #[serde(untagged)]
    Icpc(IcpcVersion),
}

/// What a format settles for all of its problems.
#[derive(Clone, Copy)]
pub struct Conventions {
    /// Whether it is written for other judges too. Its names then follow a rule, its labels must hold on its stored
    /// cases alone, and its Python may be run as contests run it.
    pub is_package: bool,
    /// Comes before a case's name in the path of its input.
    pub tests_folder: &'static str,
    /// Whether `include/` holds files that are added to each submission.
    pub(crate) has_includes: bool,
    /// Where nothing says how to compare: tokens, or else lines.
    pub(crate) compares_tokens: bool,
    /// Whether an input that lacks its last line break may have been meant with one.
    pub(crate) forgives_last_line_break: bool,
    pub(crate) counts_stderr_as_output: bool,
    pub(crate) refuses_two_tolerances: bool,
    /// Whether output validators are used only where they are declared. There may then be several.
    pub declares_validators: bool,
    /// Whether an example submission's folder names its verdict, and not what each of its cases may get.
    pub(crate) labels_the_verdict: bool,
    /// Whether an example submission that comes too near the time limit is an error, and not a warning.
    pub demands_margins: bool,
    /// Whether an example submission may earn its label with that margin's extra time.
    pub labels_allow_margin: bool,
    /// Whether the validator of a scoring problem may give scores without being declared to.
    pub(crate) validators_score_undeclared: bool,
    /// Whether a test's description goes in its `.yaml`, and not in a `.desc`.
    pub(crate) describes_tests_in_yaml: bool,
    /// The exit statuses of its validators.
    pub(crate) accept_status: i32,
    pub(crate) reject_status: i32,
}

/// A sample as a statement shows it, which is not always as it is judged.
#[derive(Clone, Debug)]
pub struct Sample {
    pub name: String,
    pub input: Data,
    pub output: Data,
    /// A log of an exchange with the judge, which is shown in place of the other two.
    pub interaction: Option<Data>,
    /// The case that it is judged as, which has its arguments and files.
    pub case: Option<TestCase>,
}

impl Sample {
    /// Shown as it is judged.
    pub(super) fn of(case: &TestCase) -> Self {
        Self {
            name: case.name.clone(),
            input: case.input.clone(),
            output: case.answer.clone(),
            interaction: None,
            case: Some(case.clone()),
        }
    }
}

pub(super) struct TestData {
    pub cases: Vec<TestCase>,
    pub samples: Vec<Sample>,
    pub validation_cases: Vec<ValidationCase>,
    pub groups: Group,
    pub template: TestCase,
    /// The places of the cases whose input or answer is yet to be made.
    pub unmade: Vec<usize>,
}

impl TestData {
    /// In one group, and with no samples yet.
    pub(super) fn of_plain_cases(cases: Vec<TestCase>) -> Self {
        let groups = Group::pass_fail("", (0..cases.len()).map(Item::Case).collect());
        let template = TestCase::blank();
        Self { cases, samples: Vec::new(), validation_cases: Vec::new(), groups, template, unmade: Vec::new() }
    }
}

impl Format {
    pub fn conventions(self) -> Conventions {
        match self {
            Self::Plain => plain::CONVENTIONS,
            Self::Polygon => polygon::CONVENTIONS,
            Self::Icpc(version) => icpc::conventions(version),
        }
    }

    /// Notes what the format demands of a problem's other parts.
    pub(super) fn check_parts(self, reader: &mut Reader, validates_inputs: bool) -> Result<()> {
        match self {
            Self::Plain | Self::Polygon => Ok(()),
            Self::Icpc(version) => icpc::check_parts(reader, version, validates_inputs),
        }
    }
}

/// Tells the format by the file in which a problem describes itself, and reads that.
pub(super) fn read_metadata(reader: &mut Reader, config: &Config) -> Metadata {
    let (mut metadata, stated) = if reader.has(PROBLEM_YAML) {
        Metadata::from_problem_yaml(reader)
    } else if polygon::is_at(reader) {
        polygon::read_metadata(reader)
    } else {
        (Metadata::new(Format::Plain), Stated::default())
    };
    metadata.settle_limits(reader, config, stated);
    if metadata.takes_answers {
        // Nothing runs, so there is nothing to infer a limit from.
        metadata.limits.seconds.get_or_insert(1.0);
    }
    reader.has_rule_for_names = matches!(metadata.format, Format::Icpc(_));
    metadata
}

/// Any test or setting that is left unread is noted.
pub(super) fn read_tests(reader: &mut Reader, metadata: &Metadata, config: &Config) -> Result<TestData> {
    // What lies beside a suite is the data of its tests.
    if config.suite.is_some() {
        return Ok(TestData::of_plain_cases(Vec::new()));
    }
    // Its tests are those that it lists.
    if let Some(description) = &metadata.polygon {
        return Ok(polygon::read_tests(reader, description));
    }
    let data = match metadata.format {
        Format::Plain if config.sql.is_some() => plain::read_databases(reader, config)?,
        Format::Icpc(_) => icpc::read_tests(reader, metadata)?,
        _ => plain::read_tests(reader, config.compare == Some(Compare::Exact), &config.provide)?,
    };
    unread::check(reader, metadata.format, &data.cases, &config.provide);
    Ok(data)
}

/// Each test's input, and where its answer is or belongs.
pub(super) fn answer_places(root: &Path, metadata: &Metadata) -> Vec<(PathBuf, PathBuf)> {
    match &metadata.polygon {
        Some(description) => description.tests.iter().map(|it| (it.input.clone(), it.answer.clone())).collect(),
        None => unread::answer_places(root, metadata.format),
    }
}
