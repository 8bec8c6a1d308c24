//! What a source file defines and what it names, as far as its words tell.

use crate::{Language, language::split_extension, text};
use regex::Regex;
use std::{collections::HashSet, sync::LazyLock};

pub(super) struct Outline<'a> {
    pub path: &'a str,
    pub text: String,
    /// `None` for a header.
    pub language: Option<&'a Language>,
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

static NOT_CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"//[^\n]*|(?s:/\*.*?\*/)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"#));
static MAIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|[^.\w])main\s*\("));
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:class|interface|enum|record)\s+(\w+)"));
/// A line that loads another file, with the lines that a bracket or a backslash joins to it.
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    let keyword = r"\b(?:import|import_module|__import__|require|mod|include)\b";
    pattern(&format!(r"(?m)^.*{keyword}[ \t]*(?:\([^)]*\)|\{{[^}}]*\}})?(?:.*\\\r?\n)*.*"))
});
static INCLUDE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?m)^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)""#));

/// The folder keeps its slash.
pub(super) fn split_folder(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

pub(super) fn stem(path: &str) -> &str {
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

fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

pub(super) fn imported_words(text: &str) -> impl Iterator<Item = &str> {
    IMPORT.find_iter(text).flat_map(|statement| words(statement.as_str()))
}

/// What C's `#include "…"` names.
pub(super) fn included_paths(text: &str) -> impl Iterator<Item = &str> {
    INCLUDE.captures_iter(text).map(|found| found.extract::<1>().1[0])
}

pub(super) fn defines_main(text: &str) -> bool {
    MAIN.is_match(&NOT_CODE.replace_all(text, " "))
}

/// Whether a source's code, apart from its comments and texts, starts a process.
pub(crate) fn starts_processes(content: &[u8], language: &Language) -> bool {
    static NOT_PYTHON: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"#[^\n]*|(?s:""".*?"""|'''.*?''')|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#));
    static START: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\b(?:v?fork|ProcessBuilder)\s*\(|\b(?:import|from)\b.*\b(?:subprocess|multiprocessing)\b")
    });
    let not_code = if language.extension_of("a.py").is_some() { &NOT_PYTHON } else { &NOT_CODE };
    START.is_match(&not_code.replace_all(&text::decode(content), " "))
}

impl<'a> Outline<'a> {
    pub fn new(path: &'a str, content: &[u8], language: Option<&'a Language>) -> Self {
        let text = text::decode(content).into_owned();
        let code = NOT_CODE.replace_all(&text, " ");
        let module = match stem(path) {
            "__init__" | "mod" => split_folder(split_folder(path).0.trim_end_matches('/')).1,
            stem => stem,
        };
        let (names, mentions) = if language.is_some_and(|found| found.named_after_class) {
            let declared = DECLARATION.captures_iter(&code).map(|found| found[1].to_owned());
            (declared.collect(), words(&code).map(String::from).collect())
        } else {
            // `my-util.h` is mentioned as two words, of which the last will do.
            let name = words(module).last().map(str::to_lowercase);
            let folder = split_folder(split_folder(path).0.trim_end_matches('/')).1;
            let as_package = (module == "index" && !matches!(folder, "" | "src")).then(|| folder.to_lowercase());
            (name.into_iter().chain(as_package).collect(), imported_words(&text).map(str::to_lowercase).collect())
        };
        let has_main = language.is_some_and(|found| found.has_main) && MAIN.is_match(&code);
        let literals = code.contains("MPI_Comm_spawn").then(|| NOT_CODE.find_iter(&text)).into_iter().flatten();
        let quoted = literals.map(|it| it.as_str()).filter(|it| it.starts_with('"'));
        let spawned = quoted.flat_map(words).map(str::to_lowercase).collect();
        Self { path, language, has_main, is_set_aside: is_set_aside(path), names, mentions, spawned, text }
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
            || name.contains("test") && imported_words(&self.text).any(|word| FRAMEWORKS.contains(&word))
    }

    pub fn reads_input(&self) -> bool {
        static READING: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"\binput\s*\(|(?i:stdin|scanf|readl)|\bcin\b|System\.in|getchar|gets\b|\.Scan|Sync\(0|open\(0")
        });
        READING.is_match(&self.text)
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
