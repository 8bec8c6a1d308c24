//! Takes typed values out of a YAML map, and notes each one that is wrong instead of stopping at the first.

use super::reader::{Note, Reader, Severity};
use serde_json::{Map, Value};
use std::path::{Path, PathBuf};

pub(super) struct Table {
    file: PathBuf,
    prefix: String,
    entries: Map<String, Value>,
    pub notes: Vec<Note>,
}

pub(super) fn parse(text: &str) -> Result<Value, String> {
    // An argument such as `n` or `YES` must stay the word that it is.
    let options = serde_saphyr::options! { strict_booleans: true };
    serde_saphyr::from_str_with_options(text, options).map_err(|cause| {
        let cause = cause.to_string();
        format!("this is not valid YAML: {}", cause.lines().next().unwrap_or_default().trim_start_matches("error: "))
    })
}

pub(super) fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// A sequence of strings, or one string of words.
pub(super) fn words(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Array(items) => items.iter().map(scalar).collect(),
        other => Some(scalar(other)?.split_whitespace().map(String::from).collect()),
    }
}

pub(super) fn flag(value: &Value) -> Option<bool> {
    match scalar(value)?.to_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

pub(super) fn number(value: &Value) -> Option<f64> {
    scalar(value)?.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Whether an unknown key looks like a setting that is misspelt or misplaced, and not like a remark.
fn may_bear_on_results(key: &str) -> bool {
    const PARTS: &[&str] =
        &["args", "checker", "flag", "grader", "interact", "limit", "scor", "sensitiv", "toleran", "validat"];
    const KEYS: &[&str] = &[
        "compare",
        "constants",
        "grading",
        "languages",
        "limits",
        "max_score",
        "memory",
        "objective",
        "output",
        "points",
        "problem_format_version",
        "require_pass",
        "time",
        "timeout",
        "type",
        "validation",
        "validator_flags",
    ];
    let key = key.to_lowercase();
    PARTS.iter().any(|part| key.contains(part)) || !similar::get_close_matches(&*key, KEYS, 1, 0.75).is_empty()
}

impl Table {
    /// A missing or empty file is an empty map.
    pub fn parse(file: &Path, text: Option<&str>) -> Self {
        let parsed = text.map_or(Ok(Value::Null), parse);
        let mut table = Self::new(file, String::new(), Map::new());
        match parsed {
            Ok(Value::Object(entries)) => table.entries = entries,
            Ok(Value::Null) => {}
            Ok(_) => table.note(Severity::Fatal, "this must be a map of `key: value` lines".into()),
            Err(why) => table.note(Severity::Fatal, why),
        }
        table
    }

    fn new(file: &Path, prefix: String, entries: Map<String, Value>) -> Self {
        Self { file: file.to_owned(), prefix, entries, notes: Vec::new() }
    }

    pub fn note(&mut self, severity: Severity, text: String) {
        self.notes.push(Note::new(severity, &self.file, text));
    }

    pub fn has(&self, key: &str) -> bool {
        self.entries.get(key).is_some_and(|value| !value.is_null())
    }

    pub fn keys(&self) -> Vec<String> {
        self.entries.keys().cloned().collect()
    }

    /// Removes a key. A value that `convert` refuses is a fatal fault, described by `wanted`.
    pub fn take<T>(&mut self, key: &str, wanted: &str, convert: impl FnOnce(&Value) -> Option<T>) -> Option<T> {
        let value = self.entries.remove(key).filter(|value| !value.is_null())?;
        let converted = convert(&value);
        if converted.is_none() {
            self.note(Severity::Fatal, format!("`{}{key}` must be {wanted}, not {value}", self.prefix));
        }
        converted
    }

    pub fn text(&mut self, key: &str) -> Option<String> {
        self.take(key, "text", scalar)
    }

    pub fn words(&mut self, key: &str) -> Option<Vec<String>> {
        self.take(key, "a list of words", words)
    }

    pub fn flag(&mut self, key: &str) -> Option<bool> {
        self.take(key, "true or false", flag)
    }

    pub fn number(&mut self, key: &str, least: f64, most: f64) -> Option<f64> {
        let wanted = format!("a number from {least} to {most}");
        self.take(key, &wanted, |value| number(value).filter(|number| (least..=most).contains(number)))
    }

    pub fn choice<T: Copy>(&mut self, key: &str, choices: &[(&str, T)]) -> Option<T> {
        let wanted = format!("one of {}", choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", "));
        self.take(key, &wanted, |value| choices.iter().find(|(name, _)| value == name).map(|&(_, choice)| choice))
    }

    pub fn table(&mut self, key: &str) -> Self {
        let entries = self.take(key, "a map", |value| value.as_object().cloned()).unwrap_or_default();
        Self::new(&self.file, format!("{}{key}.", self.prefix), entries)
    }

    /// Hands the notes over, with one for each key that was not taken and is not among `unused`.
    pub fn finish(mut self, reader: &mut Reader, unused: &[&str]) {
        for key in self.keys().iter().filter(|key| !unused.contains(&key.as_str())) {
            let text = format!("`{}{key}` is not a key of this version of the format", self.prefix);
            match self.prefix.starts_with("limits.") || may_bear_on_results(key) {
                true => self.note(Severity::Unsound, text + ", so it would have no effect; correct it, or remove it"),
                false => self.note(Severity::Error, text),
            }
        }
        reader.notes.append(&mut self.notes);
    }
}
