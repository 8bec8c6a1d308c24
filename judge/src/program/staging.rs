//! Turns files as people save and name them into files that a compiler accepts.

use super::discover::imported_words;
use crate::{
    Digest, Language, Source,
    language::{jvm, split_extension},
    text,
};
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub(super) struct Staged {
    pub files: BTreeMap<String, Vec<u8>>,
    /// The files to compile.
    pub sources: Vec<String>,
    /// (staged name, the author's name), for messages.
    pub renamed: Vec<(String, String)>,
    /// The files that are not the author's.
    pub included: Vec<String>,
}

impl Staged {
    pub fn new(source: &Source, language: &Language, includes: Option<&Source>) -> Self {
        let mut staged = Self::default();
        let alone = source.files.len() == 1 && includes.is_none();
        for (name, content) in &source.files {
            let is_lone_source = source.files.len() == 1 && !(language.id == "script" && name == "build");
            let extension = language.extension_of(name).or(is_lone_source.then(|| language.extensions[0].as_str()));
            let Some(extension) = extension else {
                staged.files.insert(name.clone(), content.clone());
                continue;
            };
            let content = normalised(content, language);
            let mut staged_name = staged_name(name, extension, &content, language, alone);
            if staged_name != *name
                && (source.files.contains_key(&staged_name) || staged.files.contains_key(&staged_name))
            {
                staged_name.clone_from(name);
            }
            if staged_name != *name {
                staged.renamed.push((staged_name.clone(), name.clone()));
            }
            staged.files.insert(staged_name, content);
        }
        for (name, content) in includes.iter().flat_map(|includes| &includes.files) {
            staged.files.insert(name.clone(), content.clone());
            staged.included.push(name.clone());
        }
        staged.sources = staged.files.keys().filter(|name| language.extension_of(name).is_some()).cloned().collect();
        staged
    }

    pub fn is_own_source(&self, file: &str) -> bool {
        self.sources.iter().any(|source| source == file) && !self.included.iter().any(|included| included == file)
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.files.iter().map(|(name, content)| (name, Digest::of_bytes(content))).collect::<Vec<_>>())
    }

    /// The file to start: the one asked for, an included driver, one with a usual name, or the only one.
    pub fn main_file(&self, language: &Language, asked: Option<&str>) -> Result<String, String> {
        if let Some(asked) = asked {
            let staged = self.renamed.iter().find(|(_, own)| own == asked).map_or(asked, |(staged, _)| staged);
            let found = self.files.contains_key(staged).then(|| staged.to_owned());
            return found.ok_or_else(|| format!("the entry point {asked} is not among the files"));
        }
        if self.files.contains_key("build") && language.id == "script" {
            return Ok("run".into());
        }
        let has_usual_name = |file: &&String| {
            language
                .entry
                .iter()
                .any(|entry| file.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case(entry)))
        };
        let usual = self.files.keys().filter(has_usual_name);
        let usual = usual.min_by_key(|file| (!self.included.contains(file), file.matches('/').count()));
        let own: Vec<&String> = self.sources.iter().filter(|file| !self.included.contains(file)).collect();
        // The program that no other mentions is the one that imports the rest.
        let is_mentioned = |file: &str| {
            let module = split_extension(file.rsplit('/').next().unwrap_or(file)).map_or(file, |(stem, _)| stem);
            let imports = |other: &String| imported_words(&text::decode(&self.files[other])).any(|word| word == module);
            module == "__init__" || own.iter().any(|other| *other != file && imports(other))
        };
        match (usual, &own.iter().filter(|file| !is_mentioned(file)).collect::<Vec<_>>()[..]) {
            (Some(file), _) | (None, &[&file]) => Ok(file.clone()),
            _ => Err(format!(
                "cannot tell which file to start; name it {}",
                language.entry.last().map_or("main", String::as_str)
            )),
        }
    }
}

fn normalised(content: &[u8], language: &Language) -> Vec<u8> {
    // A Python file may name its own encoding, in its first two lines.
    let declares =
        |line: &[u8]| line.starts_with(b"#") && line.windows(7).any(|word| word == b"coding:" || word == b"coding=");
    let declares_encoding = content.split(|&byte| byte == b'\n').take(2).any(declares);
    if text::has_byte_order_mark(content) || language.utf8 && !declares_encoding {
        text::decode(content).into_owned().into_bytes()
    } else {
        content.to_vec()
    }
}

/// A lone file becomes `main`, so that `random.py` does not hide a library and equal sources share one build.
fn staged_name(name: &str, extension: &str, content: &[u8], language: &Language, alone: bool) -> String {
    let (folder, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
    let content = String::from_utf8_lossy(content);
    let stem = match language.named_after_class.then(|| jvm::public_type(&content)).flatten() {
        Some(class) => class,
        None if alone => "main",
        None => split_extension(file).map_or(file, |(stem, _)| stem),
    };
    format!("{}{stem}.{extension}", if alone { "" } else { folder })
}

/// Puts the author's own file names back into a tool's message.
pub(super) fn restore_names(message: &str, renamed: &[(String, String)]) -> String {
    let message =
        message.replace(&format!("{}/", super::run::PROGRAM), "").replace(&format!("{}/", super::build::FOLDER), "");
    renamed.iter().fold(message, |message, (staged, own)| message.replace(staged, own))
}
