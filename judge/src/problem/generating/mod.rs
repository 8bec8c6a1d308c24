//! Writes a problem's generated tests and its missing answers into its folder.
//!
//! A plan says what gives each file: `generators.yaml`, or the commands in Polygon's `problem.xml`. A ledger says what
//! each was last made from, so that only what has changed is made again.

mod answers;
mod ledger;
mod running;
#[cfg(test)]
mod tests;
mod yaml;

pub use ledger::Change;
pub(crate) use running::{Command, Generator, Generators, Run, answer_for};
pub(super) use yaml::FILE;

use super::{
    Format, Problem, Severity, config,
    formats::{Metadata, polygon},
    reader::Reader,
};
use crate::{Digest, Error, Judge, Result, TestCase, Trial};
use ledger::{Content, Ledger};
use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    path::{Path, PathBuf},
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

/// Told what is being done, how much of it is done, and how much there is.
type Progress<'a> = &'a (dyn Fn(&str, u64, u64) + Sync);

/// All paths are from the problem's folder, and a pair starts with the one that is written.
#[derive(Debug, Default)]
struct Plan {
    /// Without a file that states one, nothing tells that a test is no longer wanted.
    is_stated: bool,
    /// Files of cases that it lists, and leaves to a person.
    manual: Vec<PathBuf>,
    /// Each without an extension.
    cases: Vec<PathBuf>,
    /// Those of `cases` that have no input.
    only_shown: Vec<PathBuf>,
    runs: Vec<Run>,
    texts: Vec<(PathBuf, Vec<u8>)>,
    copies: Vec<(PathBuf, PathBuf)>,
    /// Of a whole case, to one of `cases`.
    links: Vec<(PathBuf, PathBuf)>,
    file_links: Vec<(PathBuf, PathBuf)>,
    /// The reference for an input, where the plan names one.
    solutions: BTreeMap<PathBuf, PathBuf>,
}

pub struct Generated {
    pub name: String,
    pub changes: BTreeMap<PathBuf, Change>,
    /// How many of the problem's files are generated, whether now or before.
    pub files: usize,
    /// Why the work stopped. What was made until then stays.
    pub fault: Option<String>,
}

struct Generating<'a> {
    judge: &'a Judge,
    problem: &'a Problem,
    plan: &'a Plan,
    ledger: &'a Ledger<'a>,
    progress: Progress<'a>,
}

impl Plan {
    /// The error names its file.
    fn read(reader: &mut Reader, metadata: &Metadata) -> Result<Self, (&'static str, String)> {
        if let Some(description) = &metadata.polygon {
            let runs = description.runs(|_| true).map_err(|why| (polygon::FILE, why))?;
            let manual = description.tests.iter().filter(|test| test.command.is_none()).map(|it| it.input.clone());
            return Ok(Self { is_stated: true, runs, manual: manual.collect(), ..Self::default() });
        }
        let plan = reader.text(yaml::FILE).map(|text| yaml::read(reader.root, metadata, &text));
        plan.unwrap_or(Ok(Self::default())).map_err(|why| (yaml::FILE, why))
    }

    /// Each version of a package's tools numbers the cases in its own way, so only the letters of a name tell.
    fn first_missing(&self, root: &Path, stored: &[TestCase]) -> Option<PathBuf> {
        let letters = |name: &str| name.replace(|letter: char| !letter.is_alphabetic(), "");
        let mut unmatched: BTreeMap<String, usize> = BTreeMap::new();
        stored.iter().for_each(|case| *unmatched.entry(letters(&format!("data/{}", case.name))).or_default() += 1);
        let is_judged = |case: &&PathBuf| case.starts_with("data/secret") || case.starts_with("data/sample");
        let input = |case: &PathBuf| case.with_added_extension("in");
        // A sample may be only for the statement.
        let mut planned =
            Vec::from_iter(self.cases.iter().filter(is_judged).filter(|it| !self.only_shown.contains(it)));
        planned.sort_by_key(|case| !root.join(input(case)).exists());
        let is_missing = |case: &&PathBuf| {
            let left = unmatched.entry(letters(&case.to_string_lossy())).or_default();
            let is_matched = std::mem::replace(left, left.saturating_sub(1)) > 0;
            !is_matched && !root.join(input(case)).exists()
        };
        planned.into_iter().find(is_missing).map(input)
    }

    /// The digest of each generator's source.
    fn sources(&self, problem: &Problem) -> Result<BTreeMap<&Generator, Digest>> {
        let generators = BTreeSet::from_iter(self.runs.iter().flat_map(Run::generators));
        generators.into_iter().map(|it| Ok((it, it.source(problem)?.digest()))).collect()
    }

    fn missing_generator(&self, root: &Path) -> Option<&PathBuf> {
        let generators = self.runs.iter().flat_map(Run::generators);
        generators.flat_map(|it| it.companions.iter().chain([&it.path])).find(|path| !root.join(path).exists())
    }
}

/// To judge with only some of a package's tests could pass a wrong program.
pub(super) fn check_is_done(reader: &mut Reader, metadata: &Metadata, cases: &[TestCase]) {
    if !matches!(metadata.format, Format::Icpc(_)) {
        return;
    }
    match Plan::read(reader, metadata) {
        Ok(plan) => {
            let Some(test) = plan.first_missing(reader.root, cases) else { return };
            let why = match plan.missing_generator(reader.root) {
                Some(generator) => format!("so is the generator {}", generator.display()),
                None => "`assize generate` makes it".into(),
            };
            reader.unsound(yaml::FILE, format!("its test {} is missing; {why}", test.display()));
        }
        Err((file, why)) => reader.warn(file, why),
    }
}

impl Problem {
    /// `folder` is the problem's own. An error means that nothing could be begun.
    pub fn generate(judge: &Judge, folder: &Path, progress: Progress) -> Result<Generated> {
        let mut problem = Self::inspect(folder, judge.cache())?;
        let settings = ["problem.yaml", polygon::FILE, config::FILE];
        problem.refuse_notes(|note| note.severity == Severity::Fatal && settings.contains(&&*note.file))?;
        problem.is_complete = true;
        let mut reader = Reader::new(&problem.root, judge.cache());
        let in_file = |file: &Path, why: &str| Error::Input(format!("{}: {why}", folder.join(file).display()));
        let plan = Plan::read(&mut reader, &problem.metadata).map_err(|(file, why)| in_file(file.as_ref(), &why))?;
        if let Some(note) = reader.notes.first() {
            return Err(in_file(note.file.as_ref(), &note.text));
        }
        if let Some(path) = plan.missing_generator(&problem.root) {
            return Err(in_file(path, "this generator is missing"));
        }
        let ledger = Ledger::open(&problem.root)?;
        let generating = Generating { judge, problem: &problem, plan: &plan, ledger: &ledger, progress };
        let done = generating.run().or_else(|error| generating.remove_outdated_answers().and(Err(error)));
        let (changes, files) = ledger.close()?;
        let fault = match done {
            Ok(()) => None,
            Err(Error::Problem(why)) => Some(why),
            Err(Error::Input(why)) if !changes.is_empty() => Some(why),
            Err(other) => return Err(other),
        };
        Ok(Generated { name: problem.name.clone(), changes, files, fault })
    }

    /// A generated file whose command, generator or text has changed since. What cannot be read has its own fault.
    pub fn stale_test(&self, judge: &Judge) -> Option<PathBuf> {
        let ledger = Ledger::open(&self.root).ok()?;
        let plan = Plan::read(&mut Reader::new(&self.root, judge.cache()), &self.metadata).ok()?;
        let sources = plan.sources(self).ok()?;
        let of_runs = plan.runs.iter().flat_map(|run| {
            let from = run.digest(&sources);
            run.printed.iter().chain(run.files.iter().map(|(_, path)| path)).map(move |path| (path, from))
        });
        let of_texts = plan.texts.iter().map(|(path, text)| (path, origin_of_text(path, text)));
        let is_there = |path: &Path| self.root.join(path).exists();
        let is_stale = |(path, from): &(&PathBuf, Digest)| {
            ledger.is_stale(path, *from) && !ledger.is_answer(path) && is_there(path)
        };
        of_runs.chain(of_texts).find(is_stale).map(|(path, _)| path.clone())
    }
}

fn origin_of_text(path: &Path, text: &[u8]) -> Digest {
    Digest::of(&(path, Digest::of_bytes(text)))
}

impl Generating<'_> {
    fn run(&self) -> Result<()> {
        let mut planned = self.run_generators()?;
        planned.extend(self.write_given_files()?);
        // A link to an answer that is gone would keep the problem from being read.
        let links: HashSet<PathBuf> = self.links().into_iter().map(|(link, _)| link).collect();
        let is_live_link = |path: &Path| links.contains(path) && self.problem.root.join(path).exists();
        let is_wanted = |path: &Path| planned.contains(path) || is_live_link(path) || self.ledger.is_answer(path);
        self.plan.manual.iter().filter(|path| !is_wanted(path)).for_each(|path| self.ledger.forget(path));
        self.ledger.keep_only(|path| is_wanted(path) || !self.plan.is_stated)?;
        self.write_answers(&planned)?;
        for (link, target) in self.links() {
            self.put(&link, Content::Link(&target), Digest::of(&(&link, &target)))?;
        }
        Ok(())
    }

    fn in_steps<T: Sync>(&self, label: &str, items: &[T], step: impl Fn(&T) -> Result<()> + Sync) -> Result<()> {
        let done = AtomicU64::new(0);
        let count = |(): &()| (self.progress)(label, done.fetch_add(1, Relaxed) + 1, items.len() as u64);
        self.judge.for_each(items, |item| step(item).inspect(count)).map(drop)
    }

    fn put(&self, path: &Path, content: Content, from: Digest) -> Result<()> {
        if !self.ledger.put(path, content, from)? {
            self.ledger.report(path, Change::Kept);
        }
        Ok(())
    }

    /// Returns the files that they give.
    fn run_generators(&self) -> Result<HashSet<PathBuf>> {
        let Self { problem, plan, ledger, .. } = self;
        let sources = plan.sources(problem)?;
        let mut given = HashSet::new();
        let mut stale = Vec::new();
        for run in &plan.runs {
            let from = run.digest(&sources);
            match ledger.made_from(from).filter(|paths| paths.iter().all(|path| ledger.owns(path))) {
                Some(paths) => given.extend(paths.iter().cloned()),
                None => stale.push((run, from)),
            }
        }
        if stale.is_empty() {
            return Ok(given);
        }
        (self.progress)("Building the generators", 0, 0);
        let trial = Trial::prepare(self.judge, problem, None)?;
        let generators = Generators::build(&trial, stale.iter().map(|(run, _)| *run))?;
        let given = Mutex::new(given);
        self.in_steps("Generating", &stale, |(run, from)| {
            for (path, content) in generators.run(run)? {
                self.put(&path, Content::Bytes(&content), *from)?;
                crate::parallel::lock(&given).insert(path);
            }
            Ok(())
        })?;
        Ok(std::mem::take(&mut crate::parallel::lock(&given)))
    }

    /// The texts and the copies. Returns their paths.
    fn write_given_files(&self) -> Result<Vec<PathBuf>> {
        let mut reader = Reader::new(&self.problem.root, self.judge.cache());
        let write = |path: &Path, bytes: &[u8]| self.put(path, Content::Bytes(bytes), origin_of_text(path, bytes));
        self.plan.texts.iter().try_for_each(|(path, text)| write(path, text))?;
        for (path, original) in &self.plan.copies {
            let data = reader.data(original, super::reader::Tidy::Nothing);
            let unreadable = || Error::Input(format!("{} is no file within the problem", original.display()));
            write(path, &data.ok_or_else(unreadable)?.read(usize::MAX)?)?;
        }
        let texts = self.plan.texts.iter().map(|(path, _)| path);
        Ok(texts.chain(self.plan.copies.iter().map(|(path, _)| path)).cloned().collect())
    }

    /// Each with its target, which exists. What only a statement shows is not included elsewhere.
    fn links(&self) -> Vec<(PathBuf, PathBuf)> {
        let extensions = yaml::EXTENSIONS.iter().filter(|it| !it.contains('.') && **it != "interaction");
        let of_case = |(link, case): &(PathBuf, PathBuf)| {
            Vec::from_iter(extensions.clone().map(|it| (link.with_added_extension(it), case.with_added_extension(it))))
        };
        let all = self.plan.links.iter().flat_map(of_case).chain(self.plan.file_links.iter().cloned());
        all.filter(|(_, target)| self.problem.root.join(target).exists()).collect()
    }
}
