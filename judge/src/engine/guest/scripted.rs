//! A guest's program that is built and started by its own shell commands, in one sandbox with every toolchain.

use super::{Ending, Visit};
use crate::{Limits, Result, Toolchain, language::Step};
use assize_sandbox::{Exceeded, Layout, Output, RunSpec, SCRATCH, Sandbox, sealed_input};
use std::{os::fd::AsFd, path::Path, sync::Arc};

const IN_SCRATCH: &str = "work";
const SCRATCH_BYTES: u64 = 256 << 20;
/// The judge's own runs get nine tenths of a core that they share with a guest.
const NICENESS: &str = "10";
/// The unit of `ulimit -f`.
const BLOCK_BYTES: u64 = 512;

/// Commands for `sh`, in which `$0` is the language's tool and `$1` the name of the source.
pub struct Script {
    pub compile: Option<String>,
    /// Whether a compiler that succeeds has still failed if it says anything on standard error.
    pub warnings_fail: bool,
    pub run: String,
    /// The most threads and processes at once.
    pub tasks: u64,
    /// Of each process of the run. Past it an allocation fails, and the program goes on.
    pub address_space_kib: Option<u64>,
    /// Of each file that the run writes.
    pub file_bytes: u64,
}

impl Script {
    fn limited_run(&self) -> String {
        let address_space = self.address_space_kib.map(|kib| format!("ulimit -v {kib}\n")).unwrap_or_default();
        format!("{address_space}ulimit -f {}\n{}", self.file_bytes / BLOCK_BYTES, self.run)
    }
}

/// The language's own, with the other toolchains at the end of its `PATH`.
fn environment(own: &Toolchain, all: &[Arc<Toolchain>]) -> Vec<String> {
    let mut folders: Vec<String> = Vec::new();
    for variable in own.environment().into_iter().chain(all.iter().flat_map(|other| other.environment())) {
        for folder in variable.strip_prefix("PATH=").into_iter().flat_map(|path| path.split(':')) {
            if !folders.iter().any(|known| known == folder) {
                folders.push(folder.into());
            }
        }
    }
    let others = own.environment().into_iter().filter(|variable| !variable.starts_with("PATH="));
    others.chain([format!("PATH={}", folders.join(":"))]).collect()
}

struct Room<'a> {
    sandbox: Sandbox<'a>,
    environment: Vec<String>,
}

impl Visit<'_> {
    /// A script in one language often compiles and runs a student's program in another.
    fn furnish(&self, script: &Script) -> Result<Room<'_>> {
        let Self { judge, guest, .. } = self;
        let toolchains = Vec::from_iter(judge.languages().filter_map(|language| judge.toolchain(&language.id).ok()));
        let mut layout = Layout::new(guest.memory_mib << 20);
        for bind in toolchains.iter().flat_map(|toolchain| &toolchain.binds) {
            if !layout.binds.contains(bind) {
                layout.binds.push(bind.clone());
            }
        }
        layout.may_fork = true;
        layout.tasks = script.tasks;
        layout.scratch_bytes = SCRATCH_BYTES;
        layout.scratch_inodes = 16 << 10;
        let sandbox = judge.pool.lease(&layout)?;
        for (name, content) in &guest.files {
            sandbox.scratch().put(&Path::new(IN_SCRATCH).join(name), &mut &content[..])?;
        }
        Ok(Room { sandbox, environment: environment(&self.toolchain, &toolchains) })
    }

    fn in_shell(&self, room: &mut Room, command: &str, input: &str, seconds: f64) -> Result<Ending> {
        // A new thread's stack is as large as a finite limit, and would take all of the address space.
        let command = format!("ulimit -s unlimited 2>/dev/null || ulimit -s 8192\n{command}");
        let words = ["nice", "-n", NICENESS, "sh", "-c"].map(String::from);
        let mut argv = self.toolchain.command(&words, &[], &[]);
        argv.extend([command, self.toolchain.tool.to_string_lossy().into_owned(), self.guest.main.clone()]);
        let input = sealed_input(&mut input.as_bytes())?;
        let directory = format!("{SCRATCH}/{IN_SCRATCH}");
        let mut ending = self.take_turn(seconds, |output, limits, cancelled| {
            Ok(room.sandbox.run(RunSpec {
                argv: &argv,
                env: &room.environment,
                directory: &directory,
                stdin: input.as_fd(),
                stdout: Output::Capture(output),
                limits,
                cancelled,
            })?)
        })?;
        // A traceback then names a file as its author does.
        if let Ending::Ran { report, .. } = &mut ending
            && let Ok(said) = str::from_utf8(&report.stderr)
        {
            report.stderr = said.replace(&format!("{directory}/"), "").into_bytes();
        }
        Ok(ending)
    }

    /// `None` if the program can be run.
    fn compile(&self, room: &mut Room, script: &Script) -> Result<Option<Ending>> {
        let Some(command) = &script.compile else { return Ok(None) };
        let (output, report) = match self.in_shell(room, command, "", Limits::default().compile_seconds)? {
            Ending::Ran { output, report } => (output, report),
            other => return Ok(Some(other)),
        };
        let has_fatal_warning = script.warnings_fail && !report.stderr.is_empty();
        if report.succeeded() && !has_fatal_warning {
            return Ok(None);
        }
        self.require_working(Step::Building)?;
        let said = String::from_utf8_lossy(&[output, report.stderr].concat()).into_owned();
        Ok(Some(Ending::NotCompiled(match report.exceeded {
            Some(Exceeded::Cpu | Exceeded::Wall) => format!("The compiler ran out of time.\n{said}"),
            Some(Exceeded::Memory) => format!("The compiler used too much memory.\n{said}"),
            _ if said.trim().is_empty() => "The compiler failed, and gave no message.\n".into(),
            _ => said,
        })))
    }

    pub(super) fn follow(&self, script: &Script) -> Result<Ending> {
        let mut room = self.furnish(script)?;
        if let Some(ending) = self.compile(&mut room, script)? {
            return Ok(ending);
        }
        let ending = self.in_shell(&mut room, &script.limited_run(), &self.guest.input, self.guest.seconds)?;
        if matches!(&ending, Ending::Ran { report, .. } if !report.succeeded()) {
            self.require_working(Step::Running)?;
        }
        Ok(ending)
    }
}
