//! The sandbox in which a toolchain builds.

use super::{
    ending::{describe_end, under_ulimit},
    places::BUILD_FOLDER,
};
use crate::{Error, Failure, Judge, Result, Toolchain, text};
use assize_sandbox::{Bind, Exit, Layout, Output, RunLimits, RunReport, RunSpec, Sandbox, sealed_input};
use std::{
    fs::{self, File, Permissions},
    io,
    os::{fd::AsFd, unix::fs::PermissionsExt},
    path::Path,
    time::Duration,
};

const IN_SCRATCH: &str = "build";
pub(super) const MAX_PRODUCT_BYTES: u64 = 256 << 20;

/// A sandbox in which a toolchain may fork and write. It serves one build, and sees no test data.
pub(super) struct Workshop<'a> {
    judge: &'a Judge,
    toolchain: &'a Toolchain,
    sandbox: Sandbox<'a>,
}

impl<'a> Workshop<'a> {
    pub fn open(judge: &'a Judge, toolchain: &'a Toolchain, extra: Option<Bind>, memory_mib: u64) -> Result<Self> {
        let mut layout = Layout::new(memory_mib << 20);
        layout.binds = toolchain.binds.iter().cloned().chain(extra).collect();
        layout.may_fork = true;
        layout.tasks = 256;
        layout.scratch_bytes = 2 * MAX_PRODUCT_BYTES;
        layout.scratch_inodes = 16 << 10;
        let mut sandbox = judge.pool.lease(&layout)?;
        sandbox.use_once();
        sandbox.scratch().create_folder(Path::new(IN_SCRATCH))?;
        Ok(Self { judge, toolchain, sandbox })
    }

    pub fn put(&self, name: &str, mut content: &[u8]) -> io::Result<()> {
        self.sandbox.scratch().put(&Path::new(IN_SCRATCH).join(name), &mut content)
    }

    /// Returns the tool's message if it failed.
    pub fn run(&mut self, argv: &[String], seconds: f64) -> Result<Option<(String, RunReport)>> {
        let _shared = self.judge.share_machine();
        let mut limits = RunLimits::new(Duration::from_secs_f64(seconds), 8 << 20);
        limits.wall = limits.cpu * 2;
        let mut printed = Vec::new();
        let report = self.sandbox.run(RunSpec {
            argv,
            env: &self.toolchain.environment(),
            directory: BUILD_FOLDER,
            stdin: sealed_input(&mut io::empty())?.as_fd(),
            stdout: Output::Capture(&mut printed),
            limits,
            cancelled: &|| false,
        })?;
        if report.succeeded() {
            return Ok(None);
        }
        let mut message = text::head(&[&report.stderr[..], &printed].concat(), Failure::MESSAGE_BYTES);
        let is_short_of_something =
            ["out of memory", "allocate memory", "memory exhausted", "terminated program", "size limit"]
                .iter()
                .any(|it| message.contains(it));
        if report.exceeded.is_none()
            && (is_short_of_something || matches!(report.exit, Exit::Signal(_)))
            && let Some(flag) = assize_sandbox::limit_to_blame(&report, MAX_PRODUCT_BYTES)
        {
            // A source can make its compiler say such things, so this must not count as the whole machine's trouble.
            return Err(Error::Unavailable(under_ulimit("The compiler", flag)));
        }
        if report.exceeded.is_some() || message.trim().is_empty() {
            message = format!("The compiler {}.\n{message}", describe_end(&report));
        } else if ["No space left on device", "File size limit"].iter().any(|words| message.contains(words)) {
            message = format!("{}\n{message}", too_large());
        }
        Ok(Some((message.trim_end().to_owned(), report)))
    }

    /// Copies the build folder's regular files out, for anyone to read and run. False if they are too large.
    pub fn collect(self, destination: &Path) -> io::Result<bool> {
        let scratch = self.sandbox.scratch();
        let mut total = 0;
        let open_to_all = |path: &Path| fs::set_permissions(path, Permissions::from_mode(0o755));
        fs::create_dir_all(destination).and_then(|()| open_to_all(destination))?;
        for name in scratch.files(Path::new(IN_SCRATCH))? {
            let Some(mut file) = scratch.open(&Path::new(IN_SCRATCH).join(&name))? else { continue };
            total = file.metadata()?.len().saturating_add(total);
            if total > MAX_PRODUCT_BYTES {
                return Ok(false);
            }
            let target = destination.join(&name);
            fs::create_dir_all(target.parent().unwrap_or(destination))?;
            io::copy(&mut file, &mut File::create(&target)?)?;
            name.ancestors().try_for_each(|part| open_to_all(&destination.join(part)))?;
        }
        Ok(true)
    }
}

pub(super) fn too_large() -> String {
    let most = MAX_PRODUCT_BYTES >> 20;
    format!(
        "The build is too large: it may make {most} MiB of files. An array with first values takes its whole size there."
    )
}
