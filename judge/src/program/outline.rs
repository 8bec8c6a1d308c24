//! What a source file defines and what it names, as far as its words tell.

use crate::{Language, language::split_extension, text};
use assize_syntax::{Dialect, facts};
use regex::Regex;
use std::{collections::HashSet, sync::LazyLock};

const SPAWN: &str = "MPI_Comm_spawn";

pub(super) struct Outline<'a> {
    pub path: &'a str,
    pub text: String,
    /// `None` for a header.
    pub language: Option<&'a Language>,
    dialect: Dialect,
    pub has_main: bool,
    pub is_set_aside: bool,
    /// What other files would call it.
    pub names: HashSet<String>,
    /// What it calls others.
    mentions: HashSet<String>,
    /// The words that may name the programs that it spawns.
    spawned: HashSet<String>,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// The folder keeps its slash.
pub(crate) fn split_folder(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

pub(crate) fn stem(path: &str) -> &str {
    let name = split_folder(path).1;
    split_extension(name).map_or(name, |(stem, _)| stem)
}

/// How many folders two paths have in common.
pub(super) fn shared_depth(one: &str, other: &str) -> usize {
    one.split('/').zip(other.split('/')).take_while(|(one, other)| one == other).count()
}

/// Whether a file's name, or that of a folder on its path, says that it is not the current work.
pub fn is_set_aside(path: &str) -> bool {
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern("[A-Z]?[a-z]+|[A-Z]+"));
    const WORDS: &[&str] = &["backup", "bak", "copy", "draft", "old", "previous", "scratch"];
    const FOLDERS: &[&str] = &["dist", "examples"];
    WORD.find_iter(path).any(|word| WORDS.iter().any(|it| it.eq_ignore_ascii_case(word.as_str())))
        || split_folder(path).0.split('/').any(|folder| FOLDERS.contains(&folder))
}

/// The stems of the sources that a project's own build files name.
pub(super) fn listed_stems<'f>(files: impl Iterator<Item = (&'f str, &'f [u8])>) -> HashSet<String> {
    static SOURCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"#[^\n]*|([\w-]+)\.(?:c|cc|cpp|cxx|o|js|mjs)\b"));
    let is_build_file =
        |path: &str| ["cmakelists.txt", "makefile", "package.json"].contains(&&*split_folder(path).1.to_lowercase());
    let mut stems = HashSet::new();
    for (_, content) in files.filter(|(path, _)| is_build_file(path) && !is_set_aside(path)) {
        let text = text::decode(content);
        stems.extend(SOURCE.captures_iter(&text).filter_map(|found| Some(found.get(1)?.as_str().to_owned())));
    }
    stems
}

/// What an import may call a file, in lower case.
fn module_names(path: &str) -> HashSet<String> {
    let folder = split_folder(split_folder(path).0.trim_end_matches('/')).1;
    let module = match stem(path) {
        "__init__" | "mod" => folder,
        stem => stem,
    };
    // `my-util.h` is mentioned as two words, of which the last will do.
    let name = facts::words_in(module).last();
    let as_package = (module == "index" && !matches!(folder, "" | "src")).then_some(folder);
    name.into_iter().chain(as_package).map(str::to_lowercase).collect()
}

impl<'a> Outline<'a> {
    pub fn new(path: &'a str, content: &[u8], language: Option<&'a Language>) -> Self {
        let text = text::decode(content).into_owned();
        // Only C and C++ have headers.
        let dialect = language.map_or(Dialect::C, Language::dialect);
        let (names, mentions) = if language.is_some_and(|found| found.named_after_class) {
            let declared = facts::declared_types(&text, dialect).map(String::from);
            (declared.collect(), facts::words(&text, dialect).map(String::from).collect())
        } else {
            let of_header = || facts::imported_words(&text, dialect).collect();
            let imported = language.map_or_else(of_header, |language| language.imported_words(&text));
            (module_names(path), imported.into_iter().map(str::to_lowercase).collect())
        };
        let mut spawned = HashSet::new();
        if text.contains(SPAWN) && facts::words(&text, dialect).any(|word| word.starts_with(SPAWN)) {
            spawned.extend(facts::texts(&text, dialect).flat_map(facts::words_in).map(str::to_lowercase));
        }
        let has_main = language.is_some_and(|found| found.has_main && found.defines_main(&text));
        Self { path, language, has_main, is_set_aside: is_set_aside(path), names, mentions, spawned, dialect, text }
    }

    pub fn is_in(&self, language: &Language) -> bool {
        self.language.is_some_and(|own| own.id == language.id)
    }

    /// Two versions of one file mention each other's names, and use neither.
    pub fn uses(&self, other: &Self) -> bool {
        let is_java = self.language.is_some_and(|language| language.named_after_class);
        self.path != other.path
            && other.names.iter().any(|name| self.mentions.contains(name) && !(is_java && self.names.contains(name)))
    }

    pub fn spawns(&self, other: &Self) -> bool {
        self.path != other.path && !other.names.contains("main") && !self.spawned.is_disjoint(&other.names)
    }

    pub fn is_test(&self) -> bool {
        const FRAMEWORKS: &[&str] = &["unittest", "pytest", "junit", "gtest", "catch2", "doctest", "testing"];
        let path = self.path.to_lowercase();
        let (folder, name) = split_folder(&path);
        folder.split('/').any(|part| matches!(part, "test" | "tests"))
            || name.starts_with("test_")
            || name.contains("test")
                && facts::imported_words(&self.text, self.dialect).any(|word| FRAMEWORKS.contains(&word))
    }

    pub fn reads_input(&self) -> bool {
        static READING: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"\binput\s*\(|(?i:stdin|scanf|readl)|\bcin\b|System\.in|getchar|gets\b|\.Scan|Sync\(0|open\(0")
        });
        match self.language.and_then(|language| language.reads_input.as_ref()) {
            Some(pattern) => pattern.is_in(&self.text),
            None => READING.is_match(&self.text),
        }
    }

    /// Whether the two are versions of one file.
    fn is_twin_of(&self, other: &Self, language: &Language) -> bool {
        let name = split_folder(self.path).1;
        self.path == other.path
            || match language.named_after_class {
                true => self.names == other.names,
                false => !name.starts_with("__init__.") && name != "mod.rs" && name == split_folder(other.path).1,
            }
    }
}

/// `chosen`, with the files of `pool` that it leads to or that are `wanted` anyway. Of twins, the current and nearer is taken.
pub(super) fn reached<'o, 'a>(
    mut chosen: Vec<&'o Outline<'a>>,
    mut pool: Vec<&'o Outline<'a>>,
    language: &Language,
    wanted: impl Fn(&Outline) -> bool,
) -> Vec<&'o Outline<'a>> {
    let Some(&start) = chosen.first() else { return chosen };
    pool.sort_by_cached_key(|file| {
        (file.is_set_aside != start.is_set_aside, std::cmp::Reverse(shared_depth(file.path, start.path)))
    });
    let mut users = 0;
    while let Some(user) = chosen.get(users).copied() {
        let is_first_turn = users == 0;
        users += 1;
        let belongs = |file: &mut &Outline| {
            let is_another_program = file.has_main && !language.follows_imports();
            user.spawns(file) || !is_another_program && (user.uses(file) || is_first_turn && wanted(file))
        };
        for file in pool.extract_if(.., belongs) {
            if !chosen.iter().any(|other| file.is_twin_of(other, language)) {
                chosen.push(file);
            }
        }
    }
    chosen
}
