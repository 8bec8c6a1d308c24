//! Languages are data: `languages.toml` here, with the user's own file laid over it.

mod libraries;
mod pattern;
mod probe;
mod sightings;
mod standards;
mod table;
mod toolchain;

pub(crate) use probe::PROBES;
pub(crate) use sightings::Step;
pub use toolchain::Toolchain;

use crate::{Error, Result, text};
use assize_syntax::{Dialect, facts, tree::Grammar};
use pattern::Pattern;
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    fs, io,
    path::Path,
    sync::{Arc, OnceLock},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Language {
    #[serde(skip_deserializing)]
    pub id: String,
    pub name: String,
    pub extensions: Vec<String>,
    #[serde(default)]
    pub(crate) aliases: Vec<String>,
    /// A pattern that tells a pasted program of this language from others.
    #[serde(default, skip_serializing)]
    pub telltale: Option<String>,
    /// The language whose includes and flags this one shares, and which takes its files by default.
    pub(crate) family: Option<String>,
    /// The language takes a shared extension only where the first line holds this.
    pub(crate) shebang: Option<String>,
    /// The language takes a shared extension only where the file has this.
    claims: Option<Pattern>,
    /// The language that published contests expect to run these files, used for them where it is installed.
    pub(crate) in_contests: Option<String>,
    /// The language that builds and runs these files in an MPI problem.
    #[serde(skip_serializing)]
    pub(crate) mpi: Option<String>,
    pub(crate) tool: String,
    /// Other names that the tool goes by.
    #[serde(default)]
    pub(crate) other_tools: Vec<String>,
    /// Where the real tool is, from the folder of a wrapper that works only in the user's own environment.
    pub(crate) behind_wrapper: Option<String>,
    /// The versions that lack so much of today's language that their compile errors prove nothing.
    pub(crate) outdated: Option<Pattern>,
    #[serde(default)]
    pub(crate) install: String,
    #[serde(default)]
    pub(crate) locate: Vec<String>,
    #[serde(default)]
    pub(crate) locate_prefix: String,
    pub(crate) version: Option<Vec<String>>,
    #[serde(default)]
    pub(crate) needs: Vec<String>,
    #[serde(default)]
    pub(crate) uses: Vec<String>,
    #[serde(default)]
    pub(crate) mounts: Vec<String>,
    #[serde(default)]
    pub(crate) entry: Vec<String>,
    /// A program starts at a function called `main`.
    #[serde(default)]
    pub(crate) has_main: bool,
    /// What a file has that starts a program, where that is not `main(`.
    main: Option<Pattern>,
    /// The text by which a file names others, where that is not a line with `import`, `include` or `require`.
    pub(crate) imports: Option<Pattern>,
    /// How a program reads its input. Files that never do are strays beside a program in another language.
    pub(crate) reads_input: Option<Pattern>,
    /// Only a problem that names the language takes it.
    #[serde(default)]
    pub only_when_asked: bool,
    /// The compiler takes only the sources of one folder, and finds the others itself.
    #[serde(default)]
    pub(crate) one_folder: bool,
    /// The extensions of files that sources include.
    #[serde(default)]
    headers: Vec<String>,
    #[serde(default)]
    pub(crate) compile: Vec<String>,
    /// What `{standard}` may be, the newest first.
    #[serde(default)]
    pub(crate) standards: Vec<Vec<String>>,
    /// A command that succeeds where the tool knows `{standard}`.
    #[serde(default)]
    pub(crate) knows_standard: Vec<String>,
    #[serde(default)]
    pub(crate) retries: Vec<standards::Retry>,
    /// Flags with which a run reports the line of an overrun or an overflow.
    #[serde(default)]
    pub(crate) sanitize: Vec<String>,
    /// Flags with which a build fails where a variable may be used before it is set.
    #[serde(default)]
    pub(crate) find_unset: Vec<String>,
    /// Put beside the sources of every build.
    #[serde(default)]
    pub(crate) files: BTreeMap<String, String>,
    /// Further such files, which are a part of Assize.
    #[serde(default)]
    drivers: Vec<String>,
    pub(crate) run: Vec<String>,
    /// The variable that names a further folder to import from.
    pub(crate) import_path: Option<String>,
    /// A command that prints the user's own folders of libraries, and the `NAME=value` that lead to them.
    #[serde(default)]
    pub(crate) libraries: Vec<String>,
    /// A command that prints the folders in which the tool looks for libraries.
    #[serde(default)]
    pub(crate) library_path: Vec<String>,
    #[serde(default)]
    pub(crate) env: Vec<String>,
    #[serde(default)]
    pub(crate) optional_flags: Vec<OptionalFlags>,
    pub(crate) cache: Option<ToolchainCache>,
    #[serde(default)]
    pub(crate) headroom_mib: u64,
    #[serde(default)]
    pub(crate) utf8: bool,
    #[serde(default)]
    pub(crate) named_after_class: bool,
    #[serde(default)]
    pub(crate) may_fork: bool,
    #[serde(default)]
    pub(crate) out_of_memory: Vec<String>,
    /// What runs a program on many inputs after one start.
    #[serde(skip_serializing)]
    pub(crate) warm: Option<WarmDriver>,
    pub(crate) valid_status: Option<i32>,
    for_submissions: Option<bool>,
    /// A program that prints the sum of two numbers.
    #[serde(default)]
    pub(crate) self_test: String,
    /// What gives it 19 and 23, where a line with the two will not.
    pub(crate) self_test_input: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OptionalFlags {
    pub flags: Vec<String>,
    /// The flags are used where all these are installed: paths, or the names of C libraries.
    pub files: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ToolchainCache {
    /// Text in a source that shows that it would gain.
    pub helps: String,
    pub files: BTreeMap<String, String>,
    pub make: Vec<String>,
    pub flags: Vec<String>,
}

/// What runs a program of a language on many inputs after one start.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum WarmDriver {
    Python,
    /// The language's tool is a Python script, whose first line names its interpreter.
    PythonScript,
}

impl Language {
    /// The id of the language that this is a variant of, or its own.
    pub fn family(&self) -> &str {
        self.family.as_deref().unwrap_or(&self.id)
    }

    pub fn dialect(&self) -> Dialect {
        Dialect::of_extension(&self.extensions[0])
    }

    /// `None` for a language that cannot be parsed.
    pub fn grammar(&self) -> Option<Grammar> {
        match self.family() {
            "c" => Some(Grammar::C),
            "cpp" => Some(Grammar::Cpp),
            "java" => Some(Grammar::Java),
            "python3" => Some(Grammar::Python),
            _ => None,
        }
    }

    pub(crate) fn for_submissions(&self) -> bool {
        self.for_submissions != Some(false)
    }

    pub(crate) fn defines_main(&self, source: &str) -> bool {
        self.main.as_ref().map_or_else(|| facts::defines_main(source, self.dialect()), |main| main.is_in(source))
    }

    /// The words by which a source may name the files that it uses.
    pub(crate) fn imported_words<'s>(&self, source: &'s str) -> Vec<&'s str> {
        match &self.imports {
            Some(imports) => imports.matches(source).flat_map(facts::words_in).collect(),
            None => facts::imported_words(source, self.dialect()).collect(),
        }
    }

    pub(crate) fn is_mpi(&self) -> bool {
        self.run.iter().any(|word| word.contains("{processes}"))
    }

    pub fn is_header(&self, file: &str) -> bool {
        split_extension(file)
            .is_some_and(|(_, found)| self.headers.iter().any(|known| known.eq_ignore_ascii_case(found)))
    }

    /// Whether a program is one file and those that it names, and not all the files that are there.
    pub(crate) fn follows_imports(&self) -> bool {
        let names_one_file = self.compile.iter().chain(&self.run).any(|word| word.contains("{main}"));
        self.named_after_class || names_one_file && !self.is_mpi()
    }

    /// The file's extension as this language spells it.
    pub fn extension_of(&self, file: &str) -> Option<&str> {
        let (_, written) = split_extension(file)?;
        let listed = || self.extensions.iter().map(String::as_str);
        // `.c` and `.C` are different languages, so only longer extensions may be in another case.
        listed()
            .find(|listed| *listed == written)
            .or(listed().find(|listed| listed.len() > 1 && listed.eq_ignore_ascii_case(written)))
    }
}

/// Looks through the `.txt` that Notepad adds, as in `main.py.txt`.
pub(crate) fn split_extension(file: &str) -> Option<(&str, &str)> {
    let (stem, extension) = file.rsplit_once('.')?;
    if extension.eq_ignore_ascii_case("txt") { stem.rsplit_once('.') } else { Some((stem, extension)) }
}

/// A language, and what has been found out about it.
struct Entry {
    language: Language,
    /// Or the reason that there is none.
    toolchain: OnceLock<Result<Arc<Toolchain>, String>>,
    seems_installed: OnceLock<bool>,
}

pub(crate) struct Languages(Vec<Entry>);

impl Languages {
    pub fn load(user_file: Option<&Path>) -> Result<Self> {
        let broken = |cause: String| Error::Input(format!("{}: {cause}", user_file.unwrap_or(Path::new("")).display()));
        let own = match user_file.map(fs::read) {
            None => Vec::new(),
            Some(Err(error)) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            Some(read) => read.map_err(|error| broken(error.to_string()))?,
        };
        let entry = |language| Entry { language, toolchain: OnceLock::new(), seems_installed: OnceLock::new() };
        Ok(Self(table::read(&text::decode(&own)).map_err(broken)?.into_iter().map(entry).collect()))
    }

    pub fn all(&self) -> impl Iterator<Item = &Language> + Clone {
        self.0.iter().map(|entry| &entry.language)
    }

    /// Finds a language by its id, name or alias.
    pub fn named(&self, name: &str) -> Result<&Language> {
        let is_named = |language: &&Language| {
            [&language.id, &language.name]
                .into_iter()
                .chain(&language.aliases)
                .any(|known| known.eq_ignore_ascii_case(name))
        };
        self.all().find(is_named).ok_or_else(|| {
            let known: Vec<&str> =
                self.all().filter(|it| it.for_submissions()).map(|language| language.id.as_str()).collect();
            Error::Unavailable(format!("there is no language `{name}`; choose from {}", known.join(", ")))
        })
    }

    fn entry(&self, language: &str) -> Result<&Entry> {
        let id = &self.named(language)?.id;
        Ok(self.0.iter().find(|entry| entry.language.id == *id).expect("just found"))
    }

    /// Each is looked for once.
    pub fn toolchain(&self, language: &str, cache: &Path) -> Result<Arc<Toolchain>> {
        let Entry { language, toolchain, .. } = self.entry(language)?;
        let found = toolchain.get_or_init(|| Toolchain::find(language, self, cache).map(Arc::new));
        found.clone().map_err(Error::Unavailable)
    }

    /// Goes by `PATH` until the toolchain has been asked for, and so starts no compiler.
    pub fn seems_installed(&self, language: &str, cache: &Path) -> bool {
        let Ok(Entry { language, toolchain, seems_installed }) = self.entry(language) else { return false };
        let look = || match probe::on_path(language).next() {
            None => false,
            // A version manager has a shim for each tool of every version, also of those that are not chosen.
            Some(tool) if tool.iter().any(|part| part == "shims") => self.toolchain(&language.id, cache).is_ok(),
            Some(_) => language.needs.iter().all(|id| self.seems_installed(id, cache)),
        };
        toolchain.get().map_or_else(|| *seems_installed.get_or_init(look), Result::is_ok)
    }

    /// The language that takes a file by default.
    pub fn of_file(&self, name: &str, content: &[u8]) -> Option<&Language> {
        let first_line = text::head(content.split(|&byte| byte == b'\n').next().unwrap_or_default(), 200);
        let rank = |language: &Language| match (&language.shebang, &language.claims) {
            (Some(shebang), _) if first_line.starts_with("#!") && first_line.contains(shebang) => 0,
            (_, Some(claims)) if claims.is_in(content) => 0,
            (Some(_), _) | (_, Some(_)) => 3,
            (None, None) => 1 + u8::from(language.family.is_some()),
        };
        self.all().filter(|language| language.extension_of(name).is_some()).min_by_key(|language| rank(language))
    }
}
