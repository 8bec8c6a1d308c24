//! Runs generators and the reference in the sandbox, for the files that they give.

use crate::{
    Data, Digest, Error, Kind, Limits, Problem, Program, Result, Source, TestCase, Trial, engine::despite_mishaps,
    files::file_name, problem::completion::REFERENCE_SECONDS, program::Invocation, trial::build_of_package,
};
use assize_sandbox::{Output, RunLimits};
use std::{
    collections::{BTreeMap, BTreeSet},
    io::Read,
    os::fd::AsFd,
    path::PathBuf,
    time::Duration,
};

const SECONDS: f64 = 120.0;
const MEMORY_MIB: u64 = 4096;
/// Of what one run prints, and of the files that it writes together.
const OUTPUT_MIB: u64 = 1024;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Generator {
    /// From the problem's folder.
    pub path: PathBuf,
    /// Further files that it is built with.
    pub companions: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
pub(crate) struct Command {
    pub generator: Generator,
    pub args: Vec<String>,
}

/// One line of a script, and where its results belong.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    /// As its author wrote it.
    pub line: String,
    /// Each is tried until one succeeds. Its commands form a pipe.
    pub attempts: Vec<Vec<Command>>,
    /// Where what it prints belongs, unless one of its `files` belongs there. With none, it must write all of those.
    pub printed: Option<PathBuf>,
    /// By their names in its working folder.
    pub files: Vec<(String, PathBuf)>,
}

pub(crate) type Files = BTreeMap<PathBuf, Vec<u8>>;

impl Generator {
    pub fn alone(path: PathBuf) -> Self {
        Self { path, companions: Vec::new() }
    }

    pub fn source(&self, problem: &Problem) -> Result<Source> {
        let mut source = problem.source(&self.path)?;
        for path in &self.companions {
            source.start = Some(file_name(&self.path));
            source.files.extend(problem.source(path)?.files);
        }
        Ok(source)
    }
}

impl Run {
    pub fn generators(&self) -> impl Iterator<Item = &Generator> {
        self.attempts.iter().take(1).flatten().map(|command| &command.generator)
    }

    /// Of all that its results depend on. It is the same on every machine.
    pub fn digest(&self, sources: &BTreeMap<&Generator, Digest>) -> Digest {
        let described = |command: &Command| Digest::of(&(sources[&command.generator], &command.args));
        Digest::of(&(Vec::from_iter(self.attempts.iter().flatten().map(described)), &self.printed, &self.files))
    }
}

/// Those that some runs need, built.
pub(crate) struct Generators<'a> {
    trial: &'a Trial<'a>,
    programs: BTreeMap<&'a Generator, Program>,
}

impl<'a> Generators<'a> {
    pub fn build(trial: &'a Trial<'a>, runs: impl Iterator<Item = &'a Run>) -> Result<Self> {
        let needed = Vec::from_iter(BTreeSet::from_iter(runs.flat_map(Run::generators)));
        let build = |it: &&Generator| build_of_package(trial.judge, &it.path, &it.source(trial.problem)?, false);
        let programs = trial.judge.for_each(&needed, build)?;
        Ok(Self { trial, programs: needed.into_iter().zip(programs).collect() })
    }

    pub fn run(&self, run: &Run) -> Result<Files> {
        let mut why = String::new();
        for commands in &run.attempts {
            match despite_mishaps(|| self.attempt(run, commands))? {
                Ok(files) => return Ok(files),
                Err(failure) => why = failure,
            }
        }
        Err(Error::Problem(format!("the generator `{}` {why}", run.line.trim())))
    }

    /// The inner error completes "The generator …".
    fn attempt(&self, run: &Run, commands: &[Command]) -> Result<Result<Files, String>> {
        let judge = self.trial.judge;
        let _shared = judge.share_machine();
        let mut printed = Vec::new();
        let mut files = Files::new();
        for Command { generator, args } in commands {
            let program = &self.programs[generator];
            let input = Data::from(std::mem::take(&mut printed));
            let mut seat = program.seat(judge, MEMORY_MIB, Limits::SCRATCH_MIB + OUTPUT_MIB)?;
            run.files.iter().try_for_each(|(name, _)| seat.withhold(name))?;
            let report = seat.run(Invocation {
                args,
                stdin: input.sealed()?.as_fd(),
                stdout: Output::Capture(&mut printed),
                limits: RunLimits::new(Duration::from_secs_f64(SECONDS), OUTPUT_MIB << 20),
                cancelled: &|| false,
            })?;
            if !report.succeeded() {
                return Ok(Err(program.describe_failure(&report)));
            }
            for (name, path) in &run.files {
                if let Some(file) = seat.left_file(name)? {
                    let mut content = Vec::new();
                    file.take(OUTPUT_MIB << 20).read_to_end(&mut content)?;
                    files.insert(path.clone(), content);
                }
            }
        }
        match &run.printed {
            Some(path) => _ = files.entry(path.clone()).or_insert(printed),
            None if let Some((name, _)) = run.files.iter().find(|(_, path)| !files.contains_key(path)) => {
                return Ok(Err(format!("does not write the file {name}")));
            }
            None => {}
        }
        Ok(Ok(files))
    }
}

/// What a reference, which has this name, gives as the answer to a case.
pub(crate) fn answer_for(trial: &Trial, (name, reference): (&str, &Program), case: &TestCase) -> Result<Vec<u8>> {
    let answer = match trial.problem.kind {
        // The validator tells each pass what comes next, and is given no answer.
        _ if trial.problem.limits.is_multi_pass() => Ok(Vec::new()),
        Kind::Interactive => {
            trial.log_of(reference, &case.with_data(case.input.clone(), Data::default()), REFERENCE_SECONDS)?
        }
        _ => trial.output_of(reference, case, REFERENCE_SECONDS, &|| false)?,
    };
    answer.map_err(|why| Error::Problem(format!("on {}, the reference {name} {why}", case.name)))
}
