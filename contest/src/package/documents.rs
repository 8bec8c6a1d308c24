//! The files of a contest package, which are YAML or JSON, with keys in the spellings of several systems.

use assize_judge::{Error, Result, files, text};
use serde_json::Value;
use std::{
    fs,
    path::{Path, PathBuf},
};

pub const STRUCTURED: [&str; 3] = ["yaml", "yml", "json"];
const MAX_BYTES: u64 = 16 << 20;

pub struct Document {
    pub name: String,
    pub root: Value,
}

/// In any letter case.
pub fn find(folder: &Path, stem: &str, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let unreadable = |cause| Error::Input(format!("cannot read the folder {}: {cause}", folder.display()));
    let is_wanted = |path: &PathBuf| {
        extensions.iter().any(|extension| files::file_name(path).eq_ignore_ascii_case(&format!("{stem}.{extension}")))
    };
    Ok(files::entries(folder).map_err(unreadable)?.into_iter().filter(is_wanted).collect())
}

/// Its name and its content. Two would leave it open which counts.
pub fn content(folder: &Path, stem: &str, extensions: &[&str]) -> Result<Option<(String, Vec<u8>)>> {
    let found = find(folder, stem, extensions)?;
    let names = Vec::from_iter(found.iter().map(|path| files::file_name(path)));
    match &found[..] {
        [] => Ok(None),
        [path] => {
            let unreadable = |cause| Error::Input(format!("cannot read {}: {cause}", names[0]));
            if fs::metadata(path).map_err(unreadable)?.len() > MAX_BYTES {
                return Err(Error::Input(format!("{} is larger than {} MiB", names[0], MAX_BYTES >> 20)));
            }
            Ok(Some((names[0].clone(), fs::read(path).map_err(unreadable)?)))
        }
        _ => Err(Error::Input(format!("there are {}; keep one of them", names.join(" and ")))),
    }
}

pub fn read(folder: &Path, stem: &str) -> Result<Option<Document>> {
    content(folder, stem, &STRUCTURED)?.map(|(name, content)| Document::parse(name, &content)).transpose()
}

/// As this code spells it.
pub fn plain_key(key: &str) -> String {
    key.trim().to_lowercase().replace(['-', ' '], "_")
}

/// Under the first of these keys that has one.
pub fn value_in<'v>(object: &'v Value, keys: &[&str]) -> Option<&'v Value> {
    let under = |wanted: &&str| object.as_object()?.iter().find(|(key, it)| plain_key(key) == *wanted && !it.is_null());
    keys.iter().find_map(under).map(|(_, value)| value)
}

/// A name may be given in several languages, and an id as a number.
pub fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::Null | Value::Array(_) => None,
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Object(translations) => as_text(translations.get("en").or(translations.values().next())?),
        other => Some(other.to_string()),
    }
}

pub fn text_in(object: &Value, keys: &[&str]) -> Option<String> {
    value_in(object, keys).and_then(as_text)
}

impl Document {
    pub fn parse(name: String, content: &[u8]) -> Result<Self> {
        let text = text::decode(content);
        let parsed = match name.to_lowercase().ends_with(".json") {
            true => serde_json::from_str(&text).map_err(|cause| cause.to_string()),
            false => {
                let options = serde_saphyr::options! { strict_booleans: true };
                serde_saphyr::from_str_with_options(&text, options).map_err(|cause| cause.to_string())
            }
        };
        let root = parsed.map_err(|why| Error::Input(format!("{name} cannot be read: {why}")))?;
        Ok(Self { name, root })
    }

    pub fn fault(&self, why: impl std::fmt::Display) -> Error {
        Error::Input(format!("{}: {why}", self.name))
    }

    pub fn items(&self) -> Result<&[Value]> {
        match &self.root {
            Value::Null => Ok(&[]),
            Value::Array(items) => Ok(items),
            _ => Err(self.fault("it must be a list")),
        }
    }
}
