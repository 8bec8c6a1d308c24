//! Turns files as people save and name them into files that a compiler accepts.

use super::{
    notebook,
    outline::{split_folder, stem},
    places::{BUILD_FOLDER, PROGRAM, WORKING_FOLDER},
};
use crate::{Digest, Language, Source, text};
use assize_syntax::facts::public_type;
use std::{
    collections::{BTreeMap, HashSet},
    fs, io,
    path::Path,
};

#[derive(Clone, Default)]
pub(super) struct Staged {
    pub files: BTreeMap<String, Vec<u8>>,
    /// The files to compile.
    pub sources: Vec<String>,
    /// (staged name, the author's name), for messages.
    pub renamed: Vec<(String, String)>,
    /// The files that are not the author's.
    pub included: Vec<String>,
    /// Those of them that are the judge's own.
    pub helpers: Vec<String>,
    /// [`Source::start`], as it is staged.
    pub own_start: Option<String>,
}

impl Staged {
    pub fn new(source: &Source, language: &Language, includes: Option<&Source>) -> Self {
        let mut staged = Self::default();
        let alone = source.code(language).count() == 1 && includes.is_none();
        // The JVM would take what an IDE has left for a class that is not compiled now.
        let compiled: HashSet<&str> = source.code(language).map(|(name, _)| stem(name)).collect();
        let is_stale = |name: &str| {
            name.ends_with(".class") && stem(name).split('$').next().is_some_and(|it| compiled.contains(it))
        };
        for (name, content) in source.files.iter().filter(|(name, _)| source.files.len() == 1 || !is_stale(name)) {
            let is_lone_source = source.files.len() == 1 && !(language.id == "script" && name == "build");
            let extension = language.extension_of(name).or(is_lone_source.then(|| language.extensions[0].as_str()));
            let Some(extension) = extension else {
                staged.files.insert(name.clone(), content.clone());
                continue;
            };
            let (content, extension) = match notebook::is_notebook(name) {
                true => (notebook::code_of(content).unwrap_or_default().into_bytes(), language.extensions[0].as_str()),
                false => (normalised(content, language), extension),
            };
            let mut staged_name = staged_name(name, extension, &content, language, alone);
            if staged_name != *name
                && (source.files.contains_key(&staged_name) || staged.files.contains_key(&staged_name))
            {
                staged_name.clone_from(name);
            }
            if staged_name != *name {
                staged.renamed.push((staged_name.clone(), name.clone()));
            }
            if source.start.as_ref() == Some(name) {
                staged.own_start = Some(staged_name.clone());
            }
            staged.files.insert(staged_name, content);
        }
        for (name, content) in includes.iter().flat_map(|includes| &includes.files) {
            staged.files.insert(name.clone(), content.clone());
            staged.included.push(name.clone());
        }
        if staged.files.len() > 1 {
            staged.rename_as_asked(language);
        }
        staged.sources = staged.files.keys().filter(|name| language.extension_of(name).is_some()).cloned().collect();
        if source.files.len() > 1 {
            staged.add_aliases(language);
        }
        staged
    }

    /// The file that starts the program, as far as that is known: a driver that the problem includes, or the author's.
    pub fn start(&self, language: &Language) -> Option<&str> {
        let is_driver = |file: &&String| match language.has_main {
            true => language.defines_main(&text::decode(&self.files[*file])),
            false => has_usual_name(file, language),
        };
        let is_source = |file: &&String| language.extension_of(file).is_some() && !self.helpers.contains(file);
        let included = self.included.iter().filter(is_source).filter(is_driver);
        let is_usual = |file: &str| language.entry.iter().any(|usual| stem(usual).eq_ignore_ascii_case(stem(file)));
        let driver = included.min_by_key(|file| (!is_usual(file), file.matches('/').count()));
        driver.or(self.own_start.as_ref()).map(String::as_str)
    }

    pub fn is_own_source(&self, file: &str) -> bool {
        self.sources.iter().any(|source| source == file) && !self.included.iter().any(|included| included == file)
    }

    /// The folder that the files are in, and the Java libraries among them.
    pub fn class_path(&self, folder: &str) -> String {
        let jars = self.files.keys().filter(|name| name.ends_with(".jar") && !name.contains(':'));
        jars.fold(folder.to_owned(), |path, jar| format!("{path}:{folder}/{jar}"))
    }

    /// For a build that compiles nothing. Only the judge reads these.
    pub fn write_to(&self, folder: &Path) -> io::Result<()> {
        self.files.iter().try_for_each(|(name, content)| {
            fs::create_dir_all(folder.join(split_folder(name).0))?;
            fs::write(folder.join(name), content)
        })
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.files.iter().map(|(name, content)| (name, Digest::of_bytes(content))).collect::<Vec<_>>())
    }

    /// The file to start: the one asked for, the one that is known, one with a usual name, or the only one.
    pub fn main_file(&self, language: &Language, asked: Option<&str>) -> Result<String, String> {
        if let Some(asked) = asked {
            let staged = self.renamed.iter().find(|(_, own)| own == asked).map_or(asked, |(staged, _)| staged);
            let found = self.files.contains_key(staged).then(|| staged.to_owned());
            return found.ok_or_else(|| format!("the entry point {asked} is not among the files"));
        }
        if self.files.contains_key("build") && language.id == "script" {
            return Ok("run".into());
        }
        if let Some(start) = self.start(language) {
            return Ok(start.into());
        }
        let usual = self.files.keys().filter(|file| has_usual_name(file, language));
        let usual = usual.min_by_key(|file| file.matches('/').count());
        let own: Vec<&String> = self.sources.iter().filter(|file| !self.included.contains(file)).collect();
        // The program that no other mentions is the one that imports the rest.
        let is_mentioned = |file: &str| {
            let module = stem(file);
            let imports = |other: &String| language.imported_words(&text::decode(&self.files[other])).contains(&module);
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

fn has_usual_name(file: &str, language: &Language) -> bool {
    language.entry.iter().any(|entry| split_folder(file).1.eq_ignore_ascii_case(entry))
}

fn normalised(content: &[u8], language: &Language) -> Vec<u8> {
    if text::has_byte_order_mark(content) || language.utf8 && !text::declares_encoding(content) {
        text::decode(content).into_owned().into_bytes()
    } else {
        content.to_vec()
    }
}

/// A lone source becomes `main`, so that `random.py` does not hide a library and equal sources share one build.
fn staged_name(name: &str, extension: &str, content: &[u8], language: &Language, alone: bool) -> String {
    let content = String::from_utf8_lossy(content);
    let stem = match language.named_after_class.then(|| public_type(&content)).flatten() {
        Some(class) => class,
        None if alone => "main",
        None => stem(name),
    };
    format!("{}{stem}.{extension}", split_folder(name).0)
}

/// Puts the author's own file names back into a tool's message.
pub(super) fn restore_names(message: &str, renamed: &[(String, String)]) -> String {
    let folders = [PROGRAM, BUILD_FOLDER, WORKING_FOLDER];
    let message = folders.iter().fold(message.to_owned(), |message, folder| message.replace(&format!("{folder}/"), ""));
    renamed.iter().rev().fold(message, |message, (staged, own)| message.replace(staged, own))
}
