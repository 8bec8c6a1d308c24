//! One model for every form of problem: an ICPC package of any version, a plain folder of tests, or an `assize.toml`.

mod add_test;
mod case;
mod config;
mod examples;
mod group_rules;
mod groups;
mod languages;
mod layout;
mod metadata;
mod package_data;
mod plain;
mod reader;
mod samples;
mod yaml;

pub(crate) use case::ValidatorArgs;
pub use case::{Data, TestCase, ValidationCase};
pub use config::Subtask;
pub use examples::{Example, Expectation, TimeBound};
pub(crate) use groups::{Aggregate, Group, Item, LegacyRule, ModernRule, Rule, VerdictRule};
pub use metadata::Limits;
pub use reader::{Note, Severity};
pub use samples::Sample;

use crate::{Digest, Error, Result, Source, archive, files};
use config::{Compare, Config};
use metadata::Metadata;
use reader::Reader;
use serde::Serialize;
use std::{
    collections::BTreeMap,
    fs::File,
    path::{Path, PathBuf},
};

const MAX_UNPACKED_BYTES: u64 = 16 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Format {
    /// No `problem.yaml`.
    Plain,
    /// `legacy` and `legacy-icpc`.
    Legacy,
    /// `2023-07-draft`, in which real packages still use much of the legacy layout.
    Draft,
    /// `2025-09`.
    Current,
}

/// What decides whether an output is right.
#[derive(Debug, Serialize)]
pub(crate) enum CheckerKind {
    Lines,
    Exact,
    Tokens,
    /// All must accept.
    Programs(#[serde(skip)] Vec<PathBuf>),
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Problem {
    /// The name of its folder or archive.
    pub name: String,
    pub title: String,
    pub root: PathBuf,
    pub format: Format,
    pub limits: Limits,
    pub interactive: bool,
    /// Whether the package scores its own groups of stored cases.
    pub scoring: bool,
    /// The `[[groups]]` of `assize.toml`, which only a problem without `scoring` may have.
    pub subtasks: Vec<Subtask>,
    /// How many a submission starts with, in an MPI problem.
    pub processes: Option<u32>,
    /// Covers all that a verdict depends on, but not the example submissions.
    pub digest: Digest,
    /// Samples first, in the order in which they are run.
    pub cases: Vec<TestCase>,
    pub samples: Vec<Sample>,
    pub validation_cases: Vec<ValidationCase>,
    pub examples: Vec<Example>,
    /// The text of `assize.toml`, whose `[input]` the next layer reads.
    pub config_text: Option<String>,
    pub precompute: bool,
    /// Every judgement checks the whole answer table.
    pub exhaustive: bool,
    /// Whether `assize.toml` names the first of [`Self::references`].
    pub names_reference: bool,
    /// The named reference, then the accepted solutions that may stand in for it.
    pub references: Vec<Example>,
    /// What is wrong with the package.
    pub notes: Vec<Note>,
    pub(crate) checker: CheckerKind,
    pub(crate) groups: Group,
    pub(crate) grader: Option<PathBuf>,
    pub(crate) input_validators: Vec<PathBuf>,
    /// The settings of the secret data, which a case that is made later takes too.
    pub(crate) template: TestCase,
    pub(crate) metadata: Metadata,
    pub(crate) flags: BTreeMap<String, Vec<String>>,
}

impl Problem {
    /// Reads a folder or an archive for judging: small faults become notes, and any that could change a verdict fail.
    pub fn load(path: &Path, cache: &Path) -> Result<Self> {
        let problem = Self::inspect(path, cache)?;
        match problem.notes.iter().find(|note| note.severity == Severity::Fatal) {
            Some(note) => Err(Error::Input(format!("{}: {}", path.join(&note.file).display(), note.text))),
            None => Ok(problem),
        }
    }

    /// Reads as much as can be read, with every fault in [`Self::notes`].
    pub fn inspect(path: &Path, cache: &Path) -> Result<Self> {
        let located = path.canonicalize().map_err(|cause| Error::unreadable(path, cause))?;
        let (name, root) = match located.is_dir() {
            true => (files::file_name(&located), located),
            false => (located.file_stem().unwrap_or_default().to_string_lossy().into_owned(), unpack(path, cache)?),
        };
        let mut reader = Reader::new(&root);
        let config = Config::read(&mut reader);
        let metadata = Metadata::read(&mut reader, &config);
        reader.is_package = metadata.format != Format::Plain;
        let mut data = match metadata.format {
            Format::Plain => plain::read(&mut reader, config.compare == Some(Compare::Exact))?,
            _ => package_data::read(&mut reader, &metadata)?,
        };
        let samples = samples::read(&mut reader, &metadata, &mut data)?;
        let programs = layout::programs(&mut reader, &metadata, &config, &data)?;
        let examples = examples::read(&mut reader, &metadata, &data)?;
        let references = examples::references(&mut reader, &config, &examples);
        let wanted = match (&config.input, references.is_empty()) {
            _ if !data.cases.is_empty()
                || reader.notes.iter().any(|note| note.file == config::FILE && note.severity == Severity::Fatal) =>
            {
                None
            }
            (None, true) => Some("an assize.toml with a `reference` and an `[input]`"),
            (None, false) => Some("an `[input]` table in assize.toml"),
            (Some(_), true) => Some("a `reference` in assize.toml"),
            (Some(_), false) => None,
        };
        wanted.inspect(|wanted| {
            reader.fatal("", format!("there are no test cases; add NAME.in with NAME.ans, or {wanted}"))
        });
        if let Some(Subtask { name, .. }) = config.groups.first() {
            let why = if metadata.scoring {
                Some("the package scores groups of its own; keep one or the other")
            } else if metadata.interactive || metadata.limits.is_multi_pass() {
                Some("no input can be drawn for an interactive or multi-pass problem")
            } else {
                references.is_empty().then_some("there is no `reference` to answer its inputs")
            };
            why.inspect(|why| reader.fatal(config::FILE, format!("the group `{name}` cannot be drawn: {why}")));
        }
        let cases: Vec<_> = data.cases.iter().map(|case| (&case.name, case.digest)).collect();
        let flags = &config.flags;
        let digest =
            Digest::of(&(&metadata, &config.text, cases, &data.groups, &programs.checker, programs.digest, flags));
        Ok(Self {
            title: metadata.title.clone().unwrap_or_else(|| name.clone()),
            name,
            format: metadata.format,
            limits: metadata.limits.clone(),
            interactive: metadata.interactive,
            scoring: metadata.scoring,
            subtasks: config.groups,
            processes: config.mpi.map(|mpi| mpi.processes),
            digest,
            cases: data.cases,
            samples,
            validation_cases: data.validation_cases,
            examples,
            config_text: config.text,
            precompute: config.precompute,
            exhaustive: config.exhaustive,
            names_reference: config.reference.is_some(),
            references,
            notes: reader.notes,
            checker: programs.checker,
            groups: data.groups,
            grader: programs.grader,
            input_validators: programs.input_validators,
            template: data.template,
            metadata,
            flags: config.flags,
            root,
        })
    }

    /// Whether the path looks like one problem, and not like a folder of them.
    pub fn is_at(path: &Path) -> bool {
        let holds = |names: &[&str]| names.iter().any(|name| path.join(name).exists());
        is_archive(path) || holds(&["problem.yaml", config::FILE]) || plain::holds_tests(path)
    }

    /// Whether it gives scores of its own, by the package's groups or by those of `assize.toml`.
    pub fn gives_scores(&self) -> bool {
        self.scoring || !self.subtasks.is_empty()
    }

    /// A case that is not in the package, checked as the secret ones are.
    pub fn new_case(&self, name: String, input: Data, answer: Data) -> Result<TestCase> {
        Ok(TestCase { name, input, answer, ..self.template.clone() }.with_digest()?)
    }

    /// Reads one of the package's own programs, with its constants filled in.
    pub fn source(&self, path: &Path) -> Result<Source> {
        let mut source = Source::read_within(&self.root.join(path), reader::program_boundary(&self.root))?;
        if self.format != Format::Plain && source.files.len() > 1 {
            source.files.retain(|path, _| path.split('/').all(reader::is_proper_name));
        }
        source.files.values_mut().for_each(|content| self.fill_constants(content));
        Ok(source)
    }

    /// Replaces each `{{name}}` that names one of the package's constants.
    pub fn fill_constants(&self, content: &mut Vec<u8>) {
        self.metadata.fill_constants(content);
    }

    pub fn example_source(&self, example: &Example) -> Result<Source> {
        let source = self.source(&example.path)?;
        Ok(Source { language: example.language.clone(), entry: example.entry.clone(), ..source })
    }

    /// The files that are added to each submission in a language.
    pub(crate) fn includes(&self, language: &str) -> Result<Option<Source>> {
        let candidates = [language, "default"].map(|name| Path::new("include").join(name));
        let folder = candidates.iter().find(|folder| self.format != Format::Plain && self.root.join(folder).is_dir());
        folder.map(|folder| self.source(folder)).transpose()
    }

    /// Whether a program of the package, and not a built-in comparator, judges the output.
    pub fn has_output_validator(&self) -> bool {
        matches!(self.checker, CheckerKind::Programs(_))
    }
}

fn is_archive(path: &Path) -> bool {
    path.is_file()
        && path.extension().is_some_and(|found| ["zip", "kpp"].iter().any(|known| found.eq_ignore_ascii_case(known)))
}

fn unpack(path: &Path, cache: &Path) -> Result<PathBuf> {
    if !is_archive(path) {
        return Err(Error::Input(format!("{} is not a problem; give a folder, a .zip or a .kpp", path.display())));
    }
    let digest = File::open(path).and_then(Digest::of_reader).map_err(|cause| Error::unreadable(path, cause))?;
    let folder = cache.join("packages").join(digest.to_string());
    files::create_folder_once(&folder, |unfinished| archive::extract(path, unfinished, MAX_UNPACKED_BYTES))?;
    Ok(match &files::entries(&folder)?[..] {
        [only] if only.is_dir() && !only.is_symlink() => only.clone(),
        _ => folder,
    })
}
