//! One model for every form of problem: an ICPC package of any version, one of Polygon's, a plain folder of tests,
//! or an `assize.toml`.

mod answer_files;
mod completion;
mod config;
mod course;
mod editing;
mod examples;
mod export;
mod finding;
mod formats;
mod generating;
mod groups;
mod languages;
mod layout;
mod points;
mod publishing;
mod reader;
mod rules;
mod sources;
mod sql;
mod statement;
mod unpack;
mod whereabouts;
mod yaml;

pub use config::Subtask;
pub use examples::{Example, Expectation, TimeBound};
pub use export::{Export, Package};
pub use finding::Sought;
pub use formats::{Conventions, Format, IcpcVersion, Sample};
pub(crate) use formats::{NamedStreams, is_public_name, polygon};
pub use generating::{Change, Generated};
pub(crate) use groups::{Aggregate, Group, Item, LegacyRule, ModernRule, PointsRule, Rule, VerdictRule};
pub use reader::{Note, Severity};

use crate::{
    Data, Digest, Error, Limits, Result, Source, Suite, TestCase, ValidationCase, cache,
    call::Task,
    case::Tree,
    compare::{Leniency, Spacing},
    files,
};
use config::Config;
use course::Course;
use formats::{Metadata, TestData};
use reader::Reader;
use serde::Serialize;
use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

const INCLUDE: &str = "include";

/// How a submission meets a case. Each kind has a module in `trial/kinds`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Kind {
    /// It reads the input, and its output is then checked.
    Batch,
    /// It talks with the problem's validator.
    Interactive,
    /// A driver calls its functions.
    Function,
    /// The problem's unit tests run with it.
    Suite,
    /// It is no program, but a file with the answer to each case.
    Answers,
}

/// What decides whether an output is right.
#[derive(Debug, Serialize)]
pub(crate) enum CheckerKind {
    Lines,
    Exact,
    Tokens,
    /// All must accept. In a package of Polygon's, an interactor comes before the checker.
    Programs(#[serde(skip)] Vec<PathBuf>),
}

#[derive(Debug)]
pub struct Problem {
    /// The name of its folder or archive.
    pub name: String,
    pub title: String,
    pub root: PathBuf,
    /// As the user named it, for messages.
    pub given_path: PathBuf,
    pub format: Format,
    pub limits: Limits,
    pub kind: Kind,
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
    has_model: bool,
    pub precompute: bool,
    /// Every judgement checks the whole answer table.
    pub exhaustive: bool,
    /// Whether `assize.toml` names the first of [`Self::references`].
    pub names_reference: bool,
    /// The named reference, then the accepted solutions that may stand in for it.
    pub references: Vec<Example>,
    /// What is wrong with the package.
    pub notes: Vec<Note>,
    pub function: Option<Task>,
    pub suite: Option<Suite>,
    /// The name that a lone source is given.
    pub submit_as: Option<String>,
    /// The Python modules that submissions may count on.
    pub(crate) libraries: Vec<String>,
    /// As `assize.toml` names them, where it limits them.
    languages: Option<Vec<String>>,
    pub(crate) provided: Option<Source>,
    points: points::Points,
    pub(crate) rules: rules::SourceRules,
    pub(crate) leniency: Leniency,
    /// Whether [`Self::complete`] has nothing left to do.
    pub(crate) is_complete: bool,
    /// Its reference keeps state between calls, so that each needs a process of its own.
    pub(crate) runs_cases_apart: bool,
    states_time_limit: bool,
    pub(crate) checker: CheckerKind,
    pub(crate) groups: Group,
    pub(crate) grader: Option<PathBuf>,
    pub(crate) input_validators: Vec<PathBuf>,
    /// The settings of the secret data, which a case that is made later takes too.
    pub(crate) template: TestCase,
    pub(crate) metadata: Metadata,
    pub(crate) flags: BTreeMap<String, Vec<String>>,
    /// Whether submissions may start processes, where `assize.toml` says.
    pub(crate) may_fork: Option<bool>,
    /// The programs and includes that the digest covers.
    decisive: Vec<Tree>,
    /// The places of the cases whose input or answer [`Self::complete`] has yet to make.
    unmade: Vec<usize>,
    /// The programs that it needs for that.
    makers: Vec<PathBuf>,
    /// The copy of an archive, and the tests that were made, which stay in the cache while they are held.
    cached: Vec<cache::Item>,
}

impl Problem {
    /// Reads a folder or an archive for judging: small faults become notes, and any that could change a verdict fail.
    pub fn load(path: &Path, cache: &Path) -> Result<Self> {
        Self::inspect(path, cache)?.refuse_if_unsound()
    }

    fn refuse_if_unsound(self) -> Result<Self> {
        self.refuse_notes(|note| note.severity >= Severity::Unsound).map(|()| self)
    }

    /// Fails with the first of these notes.
    fn refuse_notes(&self, is_refused: impl Fn(&Note) -> bool) -> Result<()> {
        match self.notes.iter().find(|note| is_refused(note)) {
            Some(note) => Err(Error::Input(format!("{}: {}", self.given_path.join(&note.file).display(), note.text))),
            None => Ok(()),
        }
    }

    /// Reads as much as can be read, with every fault in [`Self::notes`].
    pub fn inspect(path: &Path, cache: &Path) -> Result<Self> {
        Self::inspect_awaiting(path, cache, HashSet::new())
    }

    /// `answers` are about to be made, and so are no fault where they are missing.
    fn inspect_awaiting(path: &Path, cache: &Path, answers: HashSet<PathBuf>) -> Result<Self> {
        let located = path.canonicalize().map_err(|cause| Error::unreadable(path, cause))?;
        let (name, root, copy) = if located.is_dir() {
            (files::file_name(&located), located, None)
        } else {
            let (root, copy) = unpack::unpack(path, cache)?;
            (located.file_stem().unwrap_or_default().to_string_lossy().into_owned(), root, Some(copy))
        };
        let mut reader = Reader::new(&root, cache);
        reader.awaited = answers;
        let config = Config::read(&mut reader);
        let metadata = formats::read_metadata(&mut reader, &config);
        let mut data = formats::read_tests(&mut reader, &metadata, &config)?;
        let mut course = Course::read(&mut reader, &config, metadata.format);
        if config.function.is_some() {
            if let Some(TestCase { name, .. }) = data.cases.first() {
                reader
                    .unsound(name, "this test would not be run, since [function] judges by its `calls`; remove either");
            }
            data = TestData::of_plain_cases(course.calls());
        }
        if let Some(description) = &metadata.polygon
            && let Some(graders) = polygon::graders(&mut reader, description)?
        {
            // A grader in Python imports the submission by this name.
            course.submit_as = course.submit_as.or(graders.files.contains_key("main.py").then(|| "solution.py".into()));
            course.provided.get_or_insert(Source::from_files("", [])).files.extend(graders.files);
        }
        if metadata.takes_answers {
            // Each has an answer of its own, even where two are alike.
            data.cases.iter_mut().for_each(|case| case.digest = Digest::of(&(case.digest, &case.name)));
        }
        generating::check_is_done(&mut reader, &metadata, &data.cases);
        data.cases.iter_mut().for_each(|case| course.points.set_visibility(case));
        let programs = layout::programs(&mut reader, &metadata, &config, &data)?;
        let examples = examples::read(&mut reader, &metadata, &data)?;
        let references = examples::references(&mut reader, &config, &metadata, &examples);
        if config.function.is_some() && references.is_empty() {
            reader.fatal(config::FILE, "[function] needs a `reference` above it, whose results are the answers");
        }
        course.leniency.spacing = match programs.checker {
            CheckerKind::Exact => Spacing::Exact,
            CheckerKind::Tokens => Spacing::Tokens,
            CheckerKind::Lines | CheckerKind::Programs(_) => course.leniency.spacing,
        };
        let kind = match (&config.function, &config.suite) {
            (Some(_), _) => Kind::Function,
            (_, Some(_)) => Kind::Suite,
            _ if metadata.interactive => Kind::Interactive,
            _ if metadata.takes_answers => Kind::Answers,
            _ => Kind::Batch,
        };
        let wanted = match (&config.input, references.is_empty()) {
            _ if !data.cases.is_empty()
                || kind == Kind::Suite
                || reader.notes.iter().any(|note| {
                    [config::FILE, polygon::FILE].contains(&&*note.file) && note.severity == Severity::Fatal
                }) =>
            {
                None
            }
            (None, true) => {
                Some("an assize.toml with a `reference` and an `[input]`, or with a `[suite]` for unit tests")
            }
            (None, false) => Some("an `[input]` table in assize.toml"),
            (Some(_), true) => Some("a `reference` in assize.toml"),
            (Some(_), false) => None,
        };
        let awaits_generators =
            reader.notes.iter().any(|note| note.file == generating::FILE && note.severity == Severity::Unsound);
        wanted.filter(|_| !awaits_generators).inspect(|wanted| {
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
        let decisive = Digest::of(&Vec::from_iter(programs.decisive.iter().map(|tree| tree.digest)));
        let digest = Digest::of(&(&metadata, &config.text, cases, &data.groups, &programs.checker, decisive, flags));
        let leaves_work_to_the_reference =
            matches!(kind, Kind::Function | Kind::Suite) || config.sql.is_some() || config.prompts;
        let mut problem = Self {
            title: metadata.title.clone().unwrap_or_else(|| name.clone()),
            name,
            format: metadata.format,
            limits: metadata.limits.clone(),
            kind,
            is_complete: !leaves_work_to_the_reference && data.unmade.is_empty(),
            runs_cases_apart: false,
            states_time_limit: config.limits.is_some_and(|limits| limits.seconds.is_some())
                || root.join(".timelimit").exists(),
            function: course.function,
            suite: course.suite,
            submit_as: course.submit_as,
            provided: course.provided,
            points: course.points,
            leniency: course.leniency,
            libraries: config.libraries,
            languages: config.languages,
            rules: config.rules,
            scoring: metadata.scoring,
            subtasks: config.groups,
            processes: config.mpi.map(|mpi| mpi.processes),
            digest,
            cases: data.cases,
            samples: data.samples,
            validation_cases: data.validation_cases,
            examples,
            config_text: config.text,
            has_model: config.input.is_some(),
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
            may_fork: config.may_fork,
            makers: programs.makers,
            decisive: programs.decisive,
            unmade: data.unmade,
            cached: Vec::from_iter(copy),
            given_path: path.into(),
            root,
        };
        if problem.metadata.title.is_none() {
            problem.title = problem.title_in_statement().unwrap_or(problem.title);
        }
        problem.check_course()?;
        Ok(problem)
    }

    fn check_course(&mut self) -> Result<()> {
        let is_read = !self.notes.iter().any(|note| note.severity == Severity::Fatal);
        // A suite's cases are known only once it is complete.
        let fault = self.fault_in_course()?.or_else(|| self.fault_in_points().filter(|_| self.kind != Kind::Suite));
        self.notes.extend(fault.filter(|_| is_read).map(|why| Note::new(Severity::Fatal, config::FILE, why)));
        if self.format == Format::Plain && self.kind == Kind::Batch {
            self.show_public_cases();
        }
        let is_hidden = |sample: &Sample| self.cases.iter().any(|case| case.name == sample.name && !case.public);
        self.samples = self.samples.iter().filter(|sample| !is_hidden(sample)).cloned().collect();
        Ok(())
    }

    /// Whether it says how to draw cases beside the stored ones.
    pub fn draws_cases(&self) -> bool {
        self.has_model || self.function.as_ref().is_some_and(|task| !task.bounded.is_empty())
    }

    /// Whether the path looks like one problem, and not like a folder of them.
    pub fn is_at(path: &Path) -> bool {
        let holds = |names: &[&str]| names.iter().any(|name| path.join(name).exists());
        unpack::is_archive(path) || holds(&["problem.yaml", polygon::FILE, config::FILE]) || formats::holds_tests(path)
    }

    /// Whether it gives scores of its own, by the package's groups or by those of `assize.toml`.
    pub fn gives_scores(&self) -> bool {
        self.scoring || !self.subtasks.is_empty()
    }

    /// Whether a case is one input and one output, so that a reference's output can serve as an answer.
    pub fn has_plain_answers(&self) -> bool {
        match self.kind {
            Kind::Batch => !self.limits.is_multi_pass(),
            Kind::Function => true,
            Kind::Interactive | Kind::Suite | Kind::Answers => false,
        }
    }

    /// Whether anything could judge a new input: a reference, or an interactor.
    pub fn may_be_hunted(&self) -> bool {
        self.kind == Kind::Interactive || self.has_plain_answers() && !self.references.is_empty()
    }

    /// Whether an answer with a fraction may be a little off.
    pub fn forgives_rounding(&self) -> bool {
        let has_tolerance = self.template.output_validator_args.iter().any(|arg| arg.contains("tolerance"));
        self.has_output_validator() || self.kind == Kind::Function || self.leniency.tolerance.is_some() || has_tolerance
    }

    /// A file as the input of a new test.
    pub fn read_input(&self, path: &Path) -> Result<Data> {
        let content =
            std::fs::read(path).map_err(|cause| Error::Input(format!("cannot read {}: {cause}", path.display())))?;
        Ok(self.tidy_input(&content))
    }

    /// Without a byte-order mark or Windows line ends.
    pub fn tidy_input(&self, content: &[u8]) -> Data {
        let text = crate::text::decode(content).replace("\r\n", "\n");
        if self.kind == Kind::Function { text.trim() } else { &text }.as_bytes().to_vec().into()
    }

    /// A text from a form as an input. A box in a page has no visible last line break, and its user means one.
    pub fn typed_input(&self, typed: &str) -> Data {
        let text = match typed.replace("\r\n", "\n") {
            call if self.kind == Kind::Function => call.trim().into(),
            lines if lines.is_empty() || lines.ends_with('\n') => lines,
            lines => lines + "\n",
        };
        text.into_bytes().into()
    }

    /// Whether a program that fails on an input without a last line break is tried again with one.
    pub fn forgives_last_line_break(&self) -> bool {
        self.format.conventions().forgives_last_line_break
            && self.kind == Kind::Batch
            && !matches!(self.checker, CheckerKind::Exact)
    }

    /// A case that is not in the package, checked as the secret ones are.
    pub fn new_case(&self, name: String, input: Data, answer: Data) -> TestCase {
        TestCase { name, input, answer, ..self.template.clone() }.with_digest()
    }

    /// Whether a program of the package, and not a built-in comparator, judges the output.
    pub fn has_output_validator(&self) -> bool {
        matches!(self.checker, CheckerKind::Programs(_))
    }
}
