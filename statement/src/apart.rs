//! Renders a statement in a process of its own. Several parsers read it, and any of them can be led to take gigabytes,
//! minutes or its whole stack. That then costs one statement its layout, and not the site its life.

use super::{Job, Statement};
use anyhow::Result;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use std::{
    io,
    process::{Command, Stdio},
};

/// The hidden command that calls [`serve`].
const COMMAND: &str = "render-statement";
const CPU_SECONDS: u64 = 3;
const MEMORY_BYTES: u64 = 256 << 20;

/// `None` if it takes too much.
pub(super) fn render(job: &Job) -> Result<Option<Statement>> {
    let input = assize_sandbox::sealed_input(&mut &serde_json::to_vec(job)?[..])?;
    let output = Command::new("/proc/self/exe").arg(COMMAND).env_clear().stdin(input).stderr(Stdio::null()).output()?;
    Ok(serde_json::from_slice(&output.stdout).ok())
}

/// For a process that reads what strangers have written.
pub fn limit_this_process(cpu_seconds: u64, memory_bytes: u64) -> Result<()> {
    // One is the kernel's value for no core dump at all.
    let limits =
        [(Resource::RLIMIT_CPU, cpu_seconds), (Resource::RLIMIT_DATA, memory_bytes), (Resource::RLIMIT_CORE, 1)];
    for (resource, limit) in limits {
        let limit = limit.min(getrlimit(resource)?.1);
        setrlimit(resource, limit, limit)?;
    }
    Ok(())
}

/// Takes a job on standard input, and writes the statement to `output`.
pub fn serve(output: impl io::Write) -> Result<()> {
    limit_this_process(CPU_SECONDS, MEMORY_BYTES)?;
    let job: Job = serde_json::from_reader(io::stdin().lock())?;
    Ok(serde_json::to_writer(output, &Statement::render(job))?)
}
