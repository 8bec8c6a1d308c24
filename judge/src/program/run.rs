//! Runs a built program in the sandbox.

use super::{
    adjustments::Adjustments,
    belongings::Belongings,
    builds::Entry,
    ending::describe_end,
    mpi,
    places::{PROGRAM, WORKING_FOLDER},
    server::Attachment,
    staging::restore_names,
    traits::Traits,
};
use crate::{Data, Digest, Error, Failure, Judge, Limits, Result, Toolchain, engine::despite_mishaps, text};
use assize_sandbox::{Bind, Exceeded, Exit, Layout, Output, RunLimits, RunReport, RunSpec, SCRATCH, Sandbox};
use std::{
    io::Read,
    os::fd::{AsFd, BorrowedFd},
    path::Path,
    sync::Arc,
    time::Duration,
};

/// What a server may use beside the program that it runs.
const SERVER_MIB: u64 = 64;
/// Textbooks start a thousand.
const MAX_THREADS: u64 = 1100;
const MAX_OBSERVED_FILES: usize = 128;
const MAX_OBSERVED_BYTES: u64 = 2 << 20;
const SERVER_LIFE: Duration = Duration::from_secs(7 * 24 * 3600);

pub struct Program {
    pub(super) digest: Digest,
    pub(super) toolchain: Arc<Toolchain>,
    pub(super) entry: Entry,
    pub(super) main: String,
    pub(super) flags: Vec<String>,
    pub(super) doubted_flags: Vec<String>,
    pub(super) may_fork: bool,
    /// How many an MPI program starts with.
    pub(super) processes: Option<u32>,
    /// Whether it came with files that it may want to open.
    pub(super) has_companions: bool,
    /// Sources with which it did not build.
    pub(crate) left_out: Vec<String>,
    pub(super) class_path: String,
    pub(super) adjustments: Adjustments,
    pub(crate) traits: Traits,
    pub(super) is_tool: bool,
    pub(super) is_repeatable: bool,
    pub(super) belongings: Belongings,
    pub(super) renamed: Vec<(String, String)>,
}

pub struct Observation {
    pub output: Vec<u8>,
    /// Completes "The program …".
    pub failure: Option<String>,
    pub timed_out: bool,
    /// The start of each file that it left in [`Self::FOLDER`], by name.
    pub files: Vec<(String, Vec<u8>)>,
}

impl Observation {
    /// In scratch. A program that wants it makes it.
    pub const FOLDER: &str = "observed";
}

pub(crate) struct Invocation<'a, 'out> {
    pub args: &'a [String],
    pub stdin: BorrowedFd<'a>,
    pub stdout: Output<'out>,
    pub limits: RunLimits,
    pub cancelled: &'a dyn Fn() -> bool,
}

/// A sandbox with one program mounted.
pub(crate) struct Seat<'a> {
    pub sandbox: Sandbox<'a>,
    pub(super) program: &'a Program,
    memory_mib: u64,
    pub(super) directory: &'static str,
    /// Beside the toolchain's own.
    pub environment: Vec<String>,
    /// Words after the problem's flags, which make an interpreter start a driver in place of the program.
    pub starter: Vec<String>,
    /// In place of the language's.
    pub(super) command: Option<Vec<String>>,
}

impl Program {
    pub fn digest(&self) -> Digest {
        self.digest
    }

    pub fn toolchain(&self) -> &Toolchain {
        &self.toolchain
    }

    /// For a reference. It starts faster so, and one that reads unset memory shows that by differing between runs.
    pub fn with_random_addresses(self) -> Self {
        Self { is_repeatable: false, ..self }
    }

    /// The file or class that it starts at, in a language that has to be told.
    pub fn main(&self) -> &str {
        &self.main
    }

    /// `scratch_mib` is how much the program, and the judge for it, may put in scratch.
    pub(crate) fn seat<'a>(&'a self, judge: &'a Judge, memory_mib: u64, scratch_mib: u64) -> Result<Seat<'a>> {
        let mut seat = self.seat_in(judge, self.layout(memory_mib, scratch_mib), memory_mib)?;
        if !self.is_tool {
            seat.move_in()?;
        }
        Ok(seat)
    }

    pub(super) fn layout(&self, memory_mib: u64, scratch_mib: u64) -> Layout {
        let Adjustments { headroom_mib, lives_in_scratch, .. } = self.adjustments;
        let mut layout = Layout::new((memory_mib + self.toolchain.language.headroom_mib + headroom_mib) << 20);
        let own = (!lives_in_scratch).then(|| Bind { source: self.entry.files.clone(), target: PROGRAM.into() });
        layout.binds = self.toolchain.binds.iter().cloned().chain(own).collect();
        layout.may_fork = self.may_fork;
        // Rounded up, so that programs of like size can have the same layout.
        layout.scratch_bytes = ((scratch_mib + headroom_mib) << 20) + self.belongings.bytes.next_multiple_of(1 << 20);
        // Each file may need a folder and two links.
        layout.scratch_inodes += (4 * self.belongings.names.len() as u64).next_multiple_of(256);
        layout.repeatable = self.is_repeatable;
        self.processes.into_iter().for_each(|processes| mpi::make_room(&mut layout, processes));
        layout
    }

    /// Its files stay where they are, read-only.
    pub(super) fn seat_in<'a>(&'a self, judge: &'a Judge, mut layout: Layout, memory_mib: u64) -> Result<Seat<'a>> {
        if !layout.may_fork {
            layout.tasks = MAX_THREADS;
        }
        let directory = if self.has_companions { PROGRAM } else { SCRATCH };
        let sandbox = judge.pool.lease(&layout)?;
        Ok(Seat {
            sandbox,
            program: self,
            memory_mib,
            directory,
            environment: Vec::new(),
            starter: self.adjustments.starter.clone(),
            command: self.adjustments.run.clone(),
        })
    }

    /// Runs a program that answers requests on a pair of pipes, until it ends or is dismissed. It may start
    /// processes, and it limits their time itself. Returns how it ended, which completes "The program …".
    pub fn serve(&self, judge: &Judge, environment: &[String], pipes: Attachment, memory_mib: u64) -> Result<String> {
        let mut layout = self.layout(memory_mib + SERVER_MIB, Limits::SCRATCH_MIB);
        layout.may_fork = true;
        let mut seat = self.seat_in(judge, layout, memory_mib)?;
        seat.environment = environment.to_vec();
        seat.serve(pipes, &[])
    }

    /// Runs the program on one input. The inner error says how it failed.
    pub fn answer(
        &self,
        judge: &Judge,
        input: &Data,
        args: &[String],
        seconds: f64,
        limits: &Limits,
    ) -> Result<Result<Vec<u8>, String>> {
        let observation = self.observe(judge, input, (args, &[]), seconds, limits)?;
        Ok(observation.failure.map_or(Ok(observation.output), Err))
    }

    /// Runs the program on one input, with arguments and further environment, and keeps all that it leaves.
    pub fn observe(
        &self,
        judge: &Judge,
        input: &Data,
        (args, environment): (&[String], &[String]),
        seconds: f64,
        limits: &Limits,
    ) -> Result<Observation> {
        let _shared = judge.share_machine();
        despite_mishaps(|| {
            let mut seat = self.seat(judge, limits.memory_mib, Limits::SCRATCH_MIB)?;
            let mut output = Vec::new();
            seat.environment = environment.to_vec();
            let report = seat.run(Invocation {
                args,
                stdin: input.sealed()?.as_fd(),
                stdout: Output::Capture(&mut output),
                limits: RunLimits::new(Duration::from_secs_f64(seconds), limits.output_mib << 20),
                cancelled: &|| false,
            })?;
            let scratch = seat.sandbox.scratch();
            let folder = Path::new(Observation::FOLDER);
            let mut files = Vec::new();
            for name in scratch.files(folder)?.into_iter().take(MAX_OBSERVED_FILES) {
                let mut content = Vec::new();
                scratch
                    .open(&folder.join(&name))?
                    .map(|file| file.take(MAX_OBSERVED_BYTES).read_to_end(&mut content))
                    .transpose()?;
                files.push((name.to_string_lossy().into_owned(), content));
            }
            let failure = (!report.succeeded()).then(|| self.describe_failure(&report));
            Ok(Observation {
                output,
                failure,
                timed_out: matches!(report.exceeded, Some(Exceeded::Cpu | Exceeded::Wall)),
                files,
            })
        })
    }

    pub(crate) fn in_own_names(&self, message: &str) -> String {
        restore_names(message, &self.renamed)
    }

    /// A file that its build has made.
    pub(crate) fn product(&self, name: &str) -> Result<Vec<u8>> {
        Ok(std::fs::read(self.entry.files.join(name))?)
    }

    /// The end of standard error, under the author's file names.
    pub(crate) fn last_words(&self, report: &RunReport) -> Option<String> {
        let stderr = if self.processes.is_some() { &mpi::own_words(&report.stderr) } else { &report.stderr };
        let words = restore_names(text::tail(stderr, Failure::STDERR_BYTES).trim_end(), &self.renamed);
        (!words.is_empty()).then_some(words)
    }

    /// Completes "The program …".
    pub(crate) fn describe_end(&self, report: &RunReport) -> String {
        let of_job = self.processes.and_then(|_| match report.exceeded {
            Some(Exceeded::Wall) => Some("ran out of time with its processes waiting, as in a deadlock".into()),
            Some(_) => None,
            None => mpi::describe_rank(&report.stderr),
        });
        of_job.unwrap_or_else(|| describe_end(report))
    }

    /// Completes "The program …", with its last words.
    pub(crate) fn describe_failure(&self, report: &RunReport) -> String {
        let words = self.last_words(report).map(|words| format!(": {words}"));
        format!("{}{}", self.describe_end(report), words.unwrap_or_default())
    }

    /// Whether a runtime that manages its own heap gave up for want of memory.
    pub(crate) fn ran_out_of_memory(&self, report: &RunReport) -> bool {
        let said = |marker: &String| memchr::memmem::find(&report.stderr, marker.as_bytes()).is_some();
        report.exit != Exit::Code(0) && self.toolchain.language.out_of_memory.iter().any(said)
    }
}

impl Seat<'_> {
    /// Returns how the program ended, which completes "The program …".
    pub(super) fn serve(&mut self, pipes: Attachment, args: &[String]) -> Result<String> {
        let Attachment { requests: stdin, replies, dismissed: cancelled } = pipes;
        let limits = RunLimits::new(SERVER_LIFE, 0);
        let report = self.run(Invocation { args, stdin, stdout: Output::Pipe(replies), limits, cancelled })?;
        Ok(self.program.describe_failure(&report))
    }

    pub fn run(&mut self, invocation: Invocation) -> Result<RunReport> {
        let Program { toolchain, main, flags, adjustments, .. } = self.program;
        let memory = self.memory_mib.to_string();
        let memory_hex = format!("{:x}", self.memory_mib << 20);
        let has_copy = self.directory == WORKING_FOLDER && !self.program.belongings.names.is_empty();
        let path = format!("{}/{main}", if has_copy { self.directory } else { PROGRAM });
        let processes = self.program.processes.unwrap_or(1).to_string();
        let texts = [
            ("{processes}", &*processes),
            ("{program}", PROGRAM),
            ("{memory}", &memory),
            ("{memory_hex}", &memory_hex),
            ("{class}", main),
            ("{class_path}", &self.program.class_path),
            ("{main}", &path),
        ];
        let flags = [&flags[..], &self.starter].concat();
        let classes: Vec<String> = adjustments.launcher.iter().chain([main]).cloned().collect();
        let command = self.command.as_ref().unwrap_or(&toolchain.language.run);
        let mut argv = toolchain.command(command, &[("{flags}", &flags), ("{class}", &classes)], &texts);
        argv.extend_from_slice(invocation.args);
        let Invocation { stdin, stdout, limits, cancelled, .. } = invocation;
        let mut env = [toolchain.environment(), adjustments.environment.clone(), self.environment.clone()].concat();
        env.extend(self.program.processes.iter().flat_map(|_| mpi::environment()));
        // As an IDE does, for a main file that imports from the top of its project.
        let import_path = toolchain.language.import_path.iter().filter(|_| main.contains('/'));
        env.extend(import_path.map(|variable| format!("{variable}={}", self.directory)));
        let spec = RunSpec { argv: &argv, env: &env, directory: self.directory, stdin, stdout, limits, cancelled };
        let report = self.sandbox.run(spec)?;
        if self.program.processes.is_some() && mpi::launcher_crashed(&report) {
            return Err(Error::LauncherCrashed);
        }
        Ok(report)
    }
}
