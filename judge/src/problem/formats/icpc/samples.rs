//! The samples as a statement shows them, which is not always as they are judged.

use crate::{
    Result, ValidationCase,
    problem::{
        formats::{Sample, TestData, metadata::Metadata},
        reader::{Reader, Tidy},
    },
};
use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

/// Each output that is shown as right is added to the validation cases.
pub(super) fn read(reader: &mut Reader, metadata: &Metadata, data: &mut TestData) -> Result<Vec<Sample>> {
    // A secret case with full feedback is public too, but only to one who has failed on it.
    let cases = data.cases.iter().filter(|case| case.name.starts_with("sample/"));
    let cases: HashMap<_, _> = cases.map(|case| (case.name.clone(), case)).collect();
    let logs = reader
        .entries("data/sample")?
        .into_iter()
        .filter_map(|path| Some(path.to_str()?.strip_prefix("data/")?.strip_suffix(".interaction")?.to_owned()));
    let mut samples = Vec::new();
    for name in BTreeSet::from_iter(logs.chain(cases.keys().cloned())) {
        let [interaction, input, answer, output] =
            ["interaction", "in.statement", "ans.statement", "out"].map(|extension| {
                let path = Path::new("data").join(format!("{name}.{extension}"));
                reader.has(&path).then(|| reader.data(&path, Tidy::ByteOrderMark))?
            });
        // An interactive problem's input is for its validator.
        let case = cases.get(&name).filter(|_| !metadata.interactive);
        if let Some(&case) = case.filter(|_| !metadata.limits.is_multi_pass()) {
            let right = output.clone().or((answer.is_none() && interaction.is_none()).then(|| case.answer.clone()));
            data.validation_cases.extend(right.map(|right| ValidationCase {
                case: case.clone(),
                input_is_valid: Some(true),
                output: Some((right, true)),
            }));
        }
        let input = input.or(case.map(|case| case.input.clone()));
        let output = answer.or(output).or(case.map(|case| case.answer.clone()));
        if input.is_some() || interaction.is_some() {
            samples.push(Sample {
                name,
                input: input.unwrap_or_default(),
                output: output.unwrap_or_default(),
                interaction,
                case: case.map(|&case| case.clone()),
            });
        }
    }
    Ok(samples)
}
