//! A sample as titled texts, for a terminal or for paper.

use super::transcript;
use assize_judge::{FileExcerpt, Sample};
use std::io;

pub struct SamplePart {
    /// Such as `input`, or `expected file a.txt`.
    pub title: String,
    pub text: String,
    /// Whether the program makes it, and is not given it.
    pub is_result: bool,
}

/// The input, the output and an interaction are each cut after `most` bytes.
pub fn sample_parts(sample: &Sample, most: usize) -> io::Result<Vec<SamplePart>> {
    let given = |title: &str, text| SamplePart { title: title.into(), text, is_result: false };
    let result = |title: &str, text| SamplePart { is_result: true, ..given(title, text) };
    if let Some(log) = &sample.interaction {
        return Ok(vec![given("interaction", transcript(&log.head(most)?))]);
    }
    let mut streams = vec![given("input", sample.input.head(most)?), result("output", sample.output.head(most)?)];
    let Some(case) = &sample.case else { return Ok(streams) };
    let mut parts = Vec::from_iter(case.quoted_arguments().map(|arguments| given("arguments", arguments + "\n")));
    for FileExcerpt { name, content } in case.given_files()? {
        parts.push(given(&format!("given file {name}"), content));
    }
    let left = case.files_to_leave()?;
    if !parts.is_empty() || !left.is_empty() {
        streams.retain(|part| !part.text.is_empty());
    }
    parts.extend(streams);
    parts.extend(left.into_iter().map(|file| result(&format!("expected file {}", file.name), file.content)));
    Ok(parts)
}
