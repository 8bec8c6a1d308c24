//! Which of someone's files are code, and whether each can be compared.

use crate::intake::{OTHER_SOURCES, has_extension};
use assize_judge::{Judge, notebook, text};
use assize_similarity::File;

const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_WORK_BYTES: usize = 4 << 20;
const DATA: &[&str] = &[
    "ans", "cfg", "csv", "dat", "htm", "html", "in", "ini", "json", "lock", "log", "md", "out", "toml", "tsv", "txt",
    "xml", "yaml", "yml",
];

/// Where none is in a language that is known by its ending, any that is not known to be data.
pub fn code_among<T>(judge: &Judge, mut files: Vec<(String, T)>) -> Vec<(String, T)> {
    let is_known = |name: &str| judge.is_always_code(name) || has_extension(name, OTHER_SOURCES);
    let has_known = files.iter().any(|(name, _)| is_known(name));
    files.retain(|(name, _)| if has_known { is_known(name) } else { name.contains('.') && !has_extension(name, DATA) });
    files
}

fn file_of(name: &str, content: Vec<u8>) -> Result<File, String> {
    let content = match notebook::is_notebook(name) {
        true => notebook::code_of(&content).ok_or("Jupyter could not open it")?.into_bytes(),
        false => content,
    };
    match text::decode(&content) {
        _ if content.len() > MAX_FILE_BYTES => Err(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)),
        text if text.contains('\0') => Err("it is a binary file".into()),
        text => Ok(File { name: name.into(), text: text.replace("\r\n", "\n").replace('\r', "\n") }),
    }
}

/// Each of the others gets a note, which starts with their owner.
pub fn readable(
    owner: &str,
    files: impl IntoIterator<Item = (String, std::io::Result<Vec<u8>>)>,
    notes: &mut Vec<String>,
) -> Vec<File> {
    let mut kept = Vec::new();
    let mut bytes = 0;
    for (name, content) in files {
        let content = content.map_err(|cause| format!("it cannot be read: {cause}"));
        match content.and_then(|content| file_of(&name, content)) {
            Ok(file) if bytes + file.text.len() > MAX_WORK_BYTES => {
                let most = MAX_WORK_BYTES >> 20;
                notes.push(format!(
                    "{owner}: {name} and the files after it were not compared: there is more than {most} MiB"
                ));
                break;
            }
            Ok(file) => {
                bytes += file.text.len();
                kept.push(file);
            }
            Err(why) => notes.push(format!("{owner}: {name} was not compared: {why}")),
        }
    }
    kept
}
