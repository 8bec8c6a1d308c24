//! Finds the programs among a heap of files, such as a project folder with old versions and tests in it.

use crate::{Judge, Language, language::jvm, language::split_extension, text};
use regex::Regex;
use std::{
    collections::{BTreeMap, HashSet},
    sync::LazyLock,
};

/// One program that could be what the author meant.
#[non_exhaustive]
pub struct Candidate {
    /// The index of the file that starts it.
    pub start: usize,
    /// The index of each of its files, by the name that it is built under.
    pub files: BTreeMap<String, usize>,
    /// For [`crate::Source::entry`].
    pub entry: Option<String>,
}

struct File<'a> {
    index: usize,
    path: &'a str,
    text: String,
    /// `None` for a header.
    language: Option<&'a Language>,
    may_start: bool,
    has_main: bool,
    /// What other files would call it, and what it calls others.
    names: HashSet<String>,
    mentions: HashSet<String>,
    /// The words that may name the programs that it spawns.
    spawned: HashSet<String>,
}

fn split_folder(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The words of the lines that load other files.
pub(super) fn imported_words(text: &str) -> impl Iterator<Item = &str> {
    let imports = |line: &&str| words(line).any(|word| matches!(word, "import" | "require" | "mod" | "include"));
    text.lines().filter(imports).flat_map(words)
}

static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r#"//[^\n]*|(?s:/\*.*?\*/)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"#,
        r"(?:^|[^.\w])main\s*\(",
        r"\b(?:class|interface|enum|record)\s+(\w+)",
    ]
    .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});

pub(super) fn defines_main(text: &str) -> bool {
    let [not_code, main, _] = &*PATTERNS;
    main.is_match(&not_code.replace_all(text, " "))
}

impl<'a> File<'a> {
    fn new(index: usize, path: &'a str, content: &[u8], language: Option<&'a Language>, may_start: bool) -> Self {
        let [not_code, main, declaration] = &*PATTERNS;
        let text = text::decode(content).into_owned();
        let code = not_code.replace_all(&text, " ");
        let (folder, name) = split_folder(path);
        let stem = match split_extension(name).map_or(name, |(stem, _)| stem) {
            "__init__" | "mod" => split_folder(folder.trim_end_matches('/')).1,
            stem => stem,
        };
        let (names, mentions): (HashSet<_>, HashSet<_>) = if language.is_some_and(|found| found.named_after_class) {
            let declared = declaration.captures_iter(&code).map(|found| found[1].to_owned());
            (declared.collect(), words(&code).map(String::from).collect())
        } else {
            // `my-util.h` is mentioned as two words, of which the last will do.
            (
                words(stem).last().into_iter().map(String::from).collect(),
                imported_words(&text).map(String::from).collect(),
            )
        };
        let has_main = language.is_some_and(|found| found.has_main) && main.is_match(&code);
        let quoted = code.contains("MPI_Comm_spawn").then(|| not_code.find_iter(&text)).into_iter().flatten();
        let spawned = quoted
            .filter(|it| it.as_str().starts_with('"'))
            .flat_map(|it| words(it.as_str()))
            .map(String::from)
            .collect();
        Self { index, path, language, may_start, has_main, names, mentions, spawned, text }
    }

    fn is_in(&self, language: &Language) -> bool {
        self.language.is_some_and(|own| own.id == language.id)
    }

    /// Two versions of one file mention each other's names, and use neither.
    fn uses(&self, other: &File) -> bool {
        let is_java = self.language.is_some_and(|language| language.named_after_class);
        self.index != other.index
            && other.names.iter().any(|name| self.mentions.contains(name) && !(is_java && self.names.contains(name)))
    }

    fn spawns(&self, other: &File) -> bool {
        self.index != other.index && !other.names.contains("main") && !self.spawned.is_disjoint(&other.names)
    }

    fn is_test(&self) -> bool {
        const FRAMEWORKS: &[&str] = &["unittest", "pytest", "junit", "gtest", "catch2", "doctest", "testing"];
        let path = self.path.to_lowercase();
        let (folder, name) = split_folder(&path);
        folder.split('/').any(|part| matches!(part, "test" | "tests"))
            || name.starts_with("test_")
            || name.contains("test") && imported_words(&self.text).any(|word| FRAMEWORKS.contains(&word))
    }

    fn shared_depth(&self, other: &File) -> usize {
        self.path.split('/').zip(other.path.split('/')).take_while(|(own, other)| own == other).count()
    }
}

impl Judge {
    /// Whether a file of this name could be part of a submission: a source or a header.
    pub fn is_program_file(&self, name: &str) -> bool {
        self.language_of(name).is_some() || self.languages().any(|language| language.is_header(name))
    }

    /// Takes each file's path and content, and whether a program may start in it.
    pub fn programs_among(&self, files: &[(&str, &[u8], bool)]) -> Vec<Candidate> {
        let mut files: Vec<File> = (0..)
            .zip(files)
            .map(|(index, &(path, content, may_start))| {
                File::new(index, path, content, self.languages.of_file(path, content), may_start)
            })
            .collect();
        let could_start = |file: &File| file.may_start && file.language.is_some();
        if files.iter().any(|file| could_start(file) && !file.is_test()) {
            files.retain(|file| file.language.is_none() || !file.is_test());
        }
        let is_start = |file: &&File| {
            let Some(language) = file.language else { return false };
            let is_used = || {
                files
                    .iter()
                    .any(|other| other.is_in(language) && other.may_start && other.uses(file) && !file.uses(other))
            };
            let is_helper = language.follows_imports() && is_used() || files.iter().any(|other| other.spawns(file));
            (file.has_main || !language.has_main) && !is_helper
        };
        let mut starts: Vec<&File> = files.iter().filter(|file| could_start(file)).filter(is_start).collect();
        // A program that lacks its `main` is still the program, and the compiler will say what is wrong.
        if starts.is_empty() {
            starts.extend(files.iter().filter(|file| could_start(file)).max_by_key(|file| file.text.len()));
        }
        starts.into_iter().filter_map(|start| Some(candidate(start, start.language?, &files))).collect()
    }
}

fn candidate(start: &File, language: &Language, files: &[File]) -> Candidate {
    let mut pool: Vec<&File> =
        files.iter().filter(|file| file.is_in(language) || language.is_header(file.path)).collect();
    pool.sort_by_key(|file| std::cmp::Reverse(file.shared_depth(start)));
    let mut chosen = vec![start];
    let belongs = |file: &File, chosen: &[&File]| {
        let is_used = chosen.iter().any(|user| user.uses(file));
        // Of two files with one name, the nearer belongs to this version of the program.
        let name = split_folder(file.path).1;
        let is_twin = |other: &&File| match language.named_after_class {
            true => other.index == file.index || other.names == file.names,
            false if name.starts_with("__init__.") || name == "mod.rs" => other.index == file.index,
            false => split_folder(other.path).1 == name,
        };
        !chosen.iter().any(is_twin)
            && if file.language.is_none() || language.follows_imports() {
                is_used
            } else {
                !file.has_main && (is_used || file.may_start) || chosen.iter().any(|parent| parent.spawns(file))
            }
    };
    while let Some(next) = pool.iter().find(|file| belongs(file, &chosen)) {
        chosen.push(next);
    }

    let depth = chosen.iter().map(|file| file.shared_depth(start).min(file.path.matches('/').count())).min();
    let relative = |file: &File| file.path.splitn(depth.unwrap_or(0) + 1, '/').last().unwrap_or(file.path).to_owned();
    let mut names: BTreeMap<String, usize> = chosen.iter().map(|file| (relative(file), file.index)).collect();
    // An IDE finds `include/x.h` from `src/`; a compiler needs it beside the file that names it.
    for header in chosen.iter().filter(|file| file.language.is_none()) {
        let name = split_folder(header.path).1;
        for user in chosen.iter().filter(|user| user.text.contains(&format!("\"{name}\""))) {
            names.entry(format!("{}{name}", split_folder(&relative(user)).0)).or_insert(header.index);
        }
    }
    let entry = match language.named_after_class {
        true if chosen.iter().filter(|file| file.has_main).count() < 2 => None,
        true => jvm::public_type(&start.text).map(String::from),
        false => (chosen.len() > 1 && language.follows_imports()).then(|| relative(start)),
    };
    Candidate { start: start.index, files: names, entry }
}
