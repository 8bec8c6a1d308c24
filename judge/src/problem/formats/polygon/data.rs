//! A package's tests, and the tests of its validator and its checker.

use super::{
    FILE,
    description::{Description, Test, ToolTest},
};
use crate::{
    Data, Digest, TestCase, ValidationCase,
    case::ValidatorArgs,
    problem::{
        formats::{Sample, TestData},
        reader::{Reader, Tidy},
    },
};
use serde::Deserialize;
use std::path::Path;

/// What lies beside each statement.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Properties {
    sample_tests: Vec<ShownSample>,
}

#[derive(Deserialize)]
struct ShownSample {
    input: String,
    output: String,
}

pub(in crate::problem::formats) fn read(reader: &mut Reader, description: &Description) -> TestData {
    let mut data = TestData::of_plain_cases(Vec::new());
    let (tests, groups) = match description.grouped() {
        Ok(grouped) => grouped,
        Err(why) => {
            reader.fatal(FILE, why);
            return data;
        }
    };
    data.groups = groups;
    data.template = blank_case(description, None);
    for test in tests {
        let case = case(reader, description, test);
        data.cases.push(case);
        if !reader.has(&test.input) || !reader.has(&test.answer) {
            data.unmade.push(data.cases.len() - 1);
        }
    }
    note_unlisted_test(reader, description);
    data.samples = samples(reader, description, &data);
    // A checker of an interactive problem sees only what the interactor has written.
    let of_checker = description.checker_tests.iter().filter(|_| description.interactor.is_none());
    let tool_tests = description.validator_tests.iter().chain(of_checker);
    data.validation_cases = tool_tests.filter_map(|test| validation_case(reader, description, test)).collect();
    data
}

fn blank_case(description: &Description, group: Option<&String>) -> TestCase {
    let mut args = vec!["--testset".into(), description.testset.clone()];
    args.extend(group.into_iter().flat_map(|group| ["--group".into(), group.clone()]));
    TestCase { input_validator_args: ValidatorArgs::Shared(args), ..TestCase::blank() }
}

/// Packages that are built for Windows have its line ends.
fn stored(reader: &mut Reader, path: &Path) -> Option<Data> {
    reader.has(path).then(|| reader.data(path, Tidy::MarkAndLineEnds))?
}

/// What is not stored is empty until the problem is completed.
fn case(reader: &mut Reader, description: &Description, test: &Test) -> TestCase {
    let input = stored(reader, &test.input);
    let is_to_be_generated = input.is_none();
    if test.command.is_none() && !reader.has(&test.input) {
        reader.fatal(&test.input, format!("{FILE} lists this test, and it is missing; download the package again"));
    }
    let mut case = TestCase {
        name: description.case_name(test),
        input: input.unwrap_or_default(),
        answer: stored(reader, &test.answer).unwrap_or_default(),
        public: test.is_sample,
        ..blank_case(description, test.group.as_ref())
    }
    .with_digest();
    if is_to_be_generated {
        case.digest = Digest::of(&(case.digest, &test.command, &test.from_file));
    }
    case
}

/// A test that was put after the last, and not into `problem.xml`, would not be run.
fn note_unlisted_test(reader: &mut Reader, description: &Description) {
    let Some(last) = description.tests.last() else { return };
    let width = last.number.len();
    let next =
        crate::files::file_name(&last.input).replace(&last.number, &format!("{:0width$}", description.tests.len() + 1));
    let next = last.input.with_file_name(next);
    if next != last.input && reader.has(&next) {
        reader
            .unsound(next, format!("this test would not be run, since {FILE} does not list it; list it, or remove it"));
    }
}

/// A statement may show another text than the test, and for an interactive problem it must.
fn samples(reader: &mut Reader, description: &Description, data: &TestData) -> Vec<Sample> {
    let beside_statement = description.statements.iter().map(|it| it.path.with_file_name("problem-properties.json"));
    let properties = beside_statement.into_iter().find_map(|path| reader.text(path));
    let shown = properties.and_then(|text| serde_json::from_str::<Properties>(&text).ok()).map(|it| it.sample_tests);
    let tests: Vec<&Test> = description.tests.iter().filter(|test| test.is_sample).collect();
    let shown = shown.filter(|shown| shown.len() == tests.len()).unwrap_or_default();
    let as_data = |text: &String| Data::from(text.replace("\r\n", "\n").into_bytes());
    let mut samples = Vec::new();
    for (place, test) in tests.into_iter().enumerate() {
        let name = description.case_name(test);
        let case = data.cases.iter().find(|case| case.name == name);
        let case =
            case.filter(|_| description.interactor.is_none() && reader.has(&test.input) && reader.has(&test.answer));
        let (input, output) = match (shown.get(place), case) {
            (Some(shown), _) => (as_data(&shown.input), as_data(&shown.output)),
            (None, Some(case)) => (case.input.clone(), case.answer.clone()),
            (None, None) => continue,
        };
        samples.push(Sample { name, input, output, interaction: None, case: case.cloned() });
    }
    samples
}

fn validation_case(reader: &mut Reader, description: &Description, test: &ToolTest) -> Option<ValidationCase> {
    let mut required = |path: &Path| {
        if !reader.has(path) {
            reader.error(path, format!("{FILE} lists this file, and it is missing"));
        }
        stored(reader, path)
    };
    let mut case = blank_case(description, test.group.as_ref());
    case.name = test.input.to_string_lossy().into_owned();
    case.input = required(&test.input)?;
    let Some((output, answer)) = &test.outputs else {
        return Some(ValidationCase { case: case.with_digest(), input_is_valid: Some(test.must_pass), output: None });
    };
    case.answer = required(answer)?;
    let output = Some((required(output)?, test.must_pass));
    Some(ValidationCase { case: case.with_digest(), input_is_valid: None, output })
}
