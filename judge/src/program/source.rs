//! A program's files as they were handed in.

use super::{
    litter, notebook,
    outline::{Outline, split_folder},
};
use crate::{Digest, Error, Judge, Language, Result, files, text};
use std::{collections::BTreeMap, fs, path::Path};
use walkdir::WalkDir;

/// For a submission's source files together, where the problem states no limit of its own.
const DEFAULT_CODE_KIB: u64 = 4096;

#[derive(Clone, Debug)]
pub struct Source {
    /// The name of the file or the folder.
    pub name: String,
    /// By relative path.
    pub files: BTreeMap<String, Vec<u8>>,
    /// Overrides what the extensions say.
    pub language: Option<String>,
    /// The file or class to start, where there are several.
    pub entry: Option<String>,
    /// The file that is taken to start it, which also gives its language. A problem's own driver comes before it.
    pub start: Option<String>,
}

impl Source {
    pub const MAX_FILES: usize = 2000;
    pub const MAX_BYTES: u64 = 32 << 20;

    pub fn from_files(name: impl Into<String>, files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        Self { name: name.into(), files: files.into_iter().collect(), language: None, entry: None, start: None }
    }

    /// Reads a file, or a folder without its litter. A link in the folder must stay inside it.
    pub fn read(path: &Path) -> Result<Self> {
        let boundary = path.canonicalize().map_err(|cause| Error::unreadable(path, cause))?;
        Self::read_but(path, &boundary, &|name, folder| is_left_out(name, &|other| folder.join(other).exists()))
    }

    /// One of a package's programs, in which every file has a purpose.
    pub(crate) fn read_within(path: &Path, boundary: &Path) -> Result<Self> {
        Self::read_but(path, boundary, &|name, _| files::is_litter(name))
    }

    /// Leaves out of files that came by other ways what [`Self::read`] leaves out of a folder.
    pub fn drop_litter(&mut self) {
        let is_litter = |path: &&String| {
            Path::new(path).ancestors().zip(Path::new(path).ancestors().skip(1)).any(|(entry, folder)| {
                let exists = |other: &str| self.files.contains_key(&*folder.join(other).to_string_lossy());
                is_left_out(&files::file_name(entry), &exists)
            })
        };
        let litter: Vec<String> = self.files.keys().filter(is_litter).cloned().collect();
        if litter.len() < self.files.len() {
            litter.iter().for_each(|path| _ = self.files.remove(path));
        }
    }

    /// `is_left_out` takes an entry's name and its folder.
    fn read_but(path: &Path, boundary: &Path, is_left_out: &dyn Fn(&str, &Path) -> bool) -> Result<Self> {
        let name = files::file_name(&path.file_name().map_or_else(|| path.canonicalize(), |_| Ok(path.to_owned()))?);
        let mut source = Self::from_files(&name, []);
        let mut bytes = 0;
        let is_kept = |entry: &walkdir::DirEntry| {
            entry.depth() == 0
                || !is_left_out(&entry.file_name().to_string_lossy(), entry.path().parent().unwrap_or(path))
        };
        for entry in WalkDir::new(path).follow_links(true).into_iter().filter_entry(is_kept) {
            let entry = entry.map_err(|cause| Error::unreadable(path, cause))?;
            let file = entry.path();
            if !file.canonicalize()?.starts_with(boundary) {
                return Err(Error::Input(format!(
                    "{} is a link that leaves its folder; put a copy in its place",
                    file.display()
                )));
            }
            let is_empty = || files::entries(file).is_ok_and(|inside| inside.is_empty());
            if entry.depth() > 0 && entry.file_type().is_dir() && is_empty() && source.files.len() < Self::MAX_FILES {
                let mark = file.strip_prefix(path).unwrap_or(file).join(litter::EMPTY_FOLDER);
                source.files.insert(mark.to_string_lossy().into_owned(), Vec::new());
            }
            if !entry.file_type().is_file() {
                continue;
            }
            bytes += fs::metadata(file)?.len();
            if bytes > Self::MAX_BYTES || source.files.len() == Self::MAX_FILES {
                let limit = format!("{} MiB and {} files", Self::MAX_BYTES >> 20, Self::MAX_FILES);
                return Err(Error::Input(format!(
                    "{name} is too large: a program may have {limit}; hand in only its sources"
                )));
            }
            let relative = if entry.depth() == 0 {
                name.as_str().into()
            } else {
                file.strip_prefix(path).unwrap_or(file).to_string_lossy()
            };
            source.files.insert(relative.into_owned(), fs::read(file).map_err(|cause| Error::unreadable(file, cause))?);
        }
        if source.files.is_empty() {
            return Err(Error::Input(format!(
                "{} holds no files; give a source file, or a folder with one",
                path.display()
            )));
        }
        Ok(source)
    }

    pub fn digest(&self) -> Digest {
        let files: Vec<_> = self.files.iter().map(|(name, content)| (name, Digest::of_bytes(content))).collect();
        Digest::of(&(files, &self.language, self.entry.as_ref().or(self.start.as_ref())))
    }

    /// The language, from the extensions unless one was named. Only a package's own programs may be scripts.
    pub fn detect_language<'j>(&self, judge: &'j Judge, submission: bool) -> Result<&'j Language> {
        let allowed = |language: &&Language| !submission || language.for_submissions();
        if let Some(name) = &self.language {
            let refusal = || Error::Unavailable(format!("`{name}` is not a language for submissions"));
            return Some(judge.language(name)?).filter(allowed).ok_or_else(refusal);
        }
        if !submission && ["build", "run"].iter().any(|script| self.files.contains_key(*script)) {
            return judge.language("script");
        }
        let of_file = |(name, content): (&String, &Vec<u8>)| judge.languages.of_file(name, content).filter(allowed);
        if let Some(language) = self.start.as_ref().and_then(|start| of_file(self.files.get_key_value(start)?)) {
            return Ok(language);
        }
        let strays = judge.strays_among(&Vec::from_iter(self.files.iter().map(|(path, it)| (path.as_str(), &it[..]))));
        let sources = self.files.iter().filter(|(path, _)| !strays.contains(path.as_str()));
        let found: BTreeMap<&str, &Language> =
            sources.filter_map(of_file).map(|found| (found.id.as_str(), found)).collect();
        let found: Vec<&Language> = found.into_values().collect();
        match found[..] {
            [language] => Ok(language),
            [] if self.name.to_lowercase().ends_with(".zip") => {
                Err(Error::Input(format!("{} is an archive; unpack it, and hand in what it holds", self.name)))
            }
            [] => {
                let mut extensions: Vec<_> =
                    judge.languages().map(|language| format!(".{}", language.extensions[0])).collect();
                extensions.sort();
                extensions.dedup();
                let name = &self.name;
                let extensions = extensions.join(" ");
                Err(Error::Unavailable(format!(
                    "{name} is in no known language ({extensions}); name one with --language, or add one to languages.toml"
                )))
            }
            _ => {
                let names: Vec<&str> = found.iter().map(|language| language.name.as_str()).collect();
                Err(Error::Input(format!(
                    "{} mixes {}; keep one, or name the language",
                    self.name,
                    names.join(" and ")
                )))
            }
        }
    }

    /// The files that the language's compiler is given. A lone file is one whatever it is called.
    pub(crate) fn code<'s>(&'s self, language: &'s Language) -> impl Iterator<Item = (&'s String, &'s Vec<u8>)> {
        self.files.iter().filter(|(name, _)| self.files.len() == 1 || language.extension_of(name).is_some())
    }

    /// Gives the name that a problem expects to the file that is meant by it: one with that name in another folder or
    /// letter case, or the only source.
    pub(crate) fn give_name(&mut self, name: &str, language: &Language) {
        let is_test = |(path, content): &(&String, &Vec<u8>)| Outline::new(path, content, Some(language)).is_test();
        let sources: Vec<&String> =
            self.code(language).filter(|it| self.files.len() == 1 || !is_test(it)).map(|it| it.0).collect();
        let is_namesake = |path: &&&String| split_folder(path).1.eq_ignore_ascii_case(split_folder(name).1);
        let namesake = sources.iter().filter(is_namesake).min_by_key(|path| (**path != name, path.len()));
        let Some(own) = namesake.or(sources.first().filter(|_| sources.len() == 1)).map(|own| own.to_string()) else {
            return;
        };
        let mut content = self.content_after_move(&own, name);
        self.files.remove(&own);
        if notebook::is_notebook(&own) {
            content = notebook::code_of(&content).unwrap_or_default().into_bytes();
        }
        self.files.insert(name.into(), content);
        self.start = Some(name.into());
    }

    /// Refuses what cannot be a submission at all, which is bad input and not a compile error.
    pub(crate) fn check_submission(&self, language: &Language, code_kib: Option<u64>) -> Result<()> {
        let name = &self.name;
        let limit = code_kib.unwrap_or(DEFAULT_CODE_KIB);
        let headers = self.files.iter().filter(|(name, _)| self.files.len() > 1 && language.is_header(name));
        // A notebook's pictures are no source.
        let bytes = |(name, content): (&String, &Vec<u8>)| match notebook::is_notebook(name) {
            true => notebook::code_of(content).map_or(0, |code| code.len()),
            false => content.len(),
        };
        let kib = self.code(language).chain(headers).map(bytes).sum::<usize>().div_ceil(1024) as u64;
        let is_damaged =
            |(name, content): &(&String, &Vec<u8>)| notebook::is_notebook(name) && notebook::code_of(content).is_none();
        let why = if kib > limit {
            let why = format!("{name} is too large: it has {kib} KiB of source, and the limit is {limit} KiB");
            // Only the problem's own limit is a rule that a student can be said to have broken.
            return Err(if code_kib.is_some() { Error::Input(why) } else { Error::Unavailable(why) });
        } else if self.code(language).next().is_none() {
            format!("{name} holds no {} file", language.name)
        } else if let Some((file, _)) = self.code(language).find(|(_, content)| text::decode(content).contains('\0')) {
            format!("{file} is a binary file; hand in the source code")
        } else if let Some((file, _)) = self.code(language).find(is_damaged).filter(|_| kib == 0) {
            format!("{file} is no notebook that Jupyter could open; save it again")
        } else if self.code(language).all(|(_, content)| text::decode(content).trim().is_empty()) {
            format!("{name} is empty; save it and try again")
        } else {
            return Ok(());
        };
        Err(Error::Input(why))
    }
}

fn is_left_out(name: &str, exists: &dyn Fn(&str) -> bool) -> bool {
    litter::is_left_by_a_tool(name, exists) || litter::is_for_people(name)
}
