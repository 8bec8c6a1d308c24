//! What one run costs: bare, in our sandbox, through `submit`, and in the peers'.

use crate::support::{Target::*, *};
use anyhow::{Result, ensure};
use assize_sandbox::{Bind, Layout, Output, Pool, RunLimits, RunSpec, SCRATCH, Walls, sealed_input};
use std::{
    fs::{self, Permissions},
    io::Write,
    os::{fd::AsFd, unix::fs::PermissionsExt},
    process::{Command, Stdio},
    time::Duration,
};

const ROUNDS: usize = 501;

/// Builds a small dynamic C program, and returns a layout that shows it at `/program/sum`.
pub fn sum_layout(bench: &Bench) -> Result<Layout> {
    bench.write("program/sum.c", SUM_C)?;
    timed(&mut bench.command("gcc", &["-O2", "program/sum.c", "-o", "program/sum"]))?;
    fs::set_permissions(bench.path(""), Permissions::from_mode(0o755))?;
    let mut layout = Layout::new(256 << 20);
    layout.binds.push(Bind { source: bench.path("program"), target: "/program".into() });
    Ok(layout)
}

pub fn run_sandboxed(pool: &Pool, layout: &Layout) -> Result<()> {
    let mut output = Vec::new();
    let report = pool.lease(layout)?.run(RunSpec {
        argv: &["/program/sum".into()],
        env: &[],
        directory: SCRATCH,
        stdin: sealed_input(&mut &b"19 23\n"[..])?.as_fd(),
        stdout: Output::Capture(&mut output),
        limits: RunLimits::new(Duration::from_secs(1), 1 << 20),
        cancelled: &|| false,
    })?;
    ensure!(report.succeeded() && output == b"42\n", "{report:?}");
    Ok(())
}

/// The standard library starts this with `posix_spawn`, which is vfork and exec.
pub fn run_piped(command: &mut Command) -> Result<f64> {
    seconds(|| {
        let mut child = command.env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(b"19 23\n"))?;
        ensure!(child.wait_with_output()?.stdout == b"42\n", "{command:?} gave a wrong sum");
        Ok(())
    })
}

pub fn against_peers(bench: &Bench) -> Result<()> {
    let layout = sum_layout(bench)?;
    let pool = Pool::new(1, Walls::Namespaces);
    let folder = bench.path("program").display().to_string();
    let mut bare = || run_piped(&mut Command::new(bench.path("program/sum")));
    let mut ours = || seconds(|| run_sandboxed(&pool, &layout));
    let [floor, sandboxed] = medians(ROUNDS, [&mut bare, &mut ours])?;
    report_ratio("One sandboxed run ÷ vfork and exec", sandboxed, floor, AtMost(1.5));

    bench.write_sums("few", 100)?;
    bench.write_sums("many", 1100)?;
    let submit = |problem| timed(&mut bench.assize(&["submit", problem, "program/sum.c", "--jobs=1"]));
    let [few, many] = medians(7, [&mut || submit("few"), &mut || submit("many")])?;
    report_ratio("One more case through submit ÷ vfork and exec", (many - few) / 1000.0, floor, AtMost(2.0));

    // A peer's tearing down of namespaces goes on after it returns, so each is timed in a stretch of its own.
    let against = |name: &str, peer: &mut Command| {
        let [theirs] = medians(ROUNDS, [&mut || run_piped(peer)])?;
        report_ratio(&format!("{name} ÷ one sandboxed run"), theirs, sandboxed, AtLeast(4.0));
        anyhow::Ok(())
    };
    let mut bubblewrap = Command::new(which::which("bwrap")?);
    bubblewrap.args("--unshare-all --ro-bind /usr /usr --ro-bind /lib /lib --ro-bind-try /lib64 /lib64 --proc /proc --dev /dev --tmpfs /tmp".split(' '));
    against("bubblewrap", bubblewrap.args(["--ro-bind", &folder, "/program", "/program/sum"]))?;
    let Ok(isolate) = which::which("isolate") else {
        println!("isolate is not on PATH");
        return Ok(());
    };
    let in_box = |action: &str| {
        let mut command = Command::new(&isolate);
        command.args(["--box-id=97", "--silent", action]).stdout(Stdio::null());
        command
    };
    timed(&mut in_box("--init"))?;
    let result = against("isolate", in_box("--run").args([&format!("--dir=/program={folder}"), "/program/sum"]));
    timed(&mut in_box("--cleanup")).and(result)
}
