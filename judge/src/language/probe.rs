//! Asks an installed tool where it really is, behind shims and links, and what it can do. The answers are cached.

use super::Language;
use crate::{Digest, cache::Memos};
use nix::sys::memfd::{MFdFlags, memfd_create};
use serde::{Deserialize, Serialize};
use std::{
    env,
    fs::{self, File},
    io::{self, Seek},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};
use wait_timeout::ChildExt;

pub(crate) const PROBES: &str = "probes";
/// What makes a shim choose another version.
const SELECTORS: &[&str] =
    &["PATH", "PYENV_VERSION", "RUSTUP_TOOLCHAIN", "RUSTUP_HOME", "JAVA_HOME", "HOME", "PYTHONUSERBASE"];

#[derive(Serialize, Deserialize)]
pub(super) struct Probe {
    pub tool: PathBuf,
    pub stamp: (u64, i64),
    pub standard: Vec<String>,
    /// Folders, and `NAME=value`.
    pub libraries: Vec<String>,
    pub library_path: Vec<PathBuf>,
    pub version: String,
    /// For each of the language's optional flags, where its files would be.
    pub optional_files: Vec<Vec<PathBuf>>,
}

fn stamp(path: &Path) -> (u64, i64) {
    fs::metadata(path).map_or((0, 0), |metadata| (metadata.len(), metadata.mtime()))
}

/// Every file on `PATH` that may be the language's tool, the likeliest first.
pub(super) fn on_path(language: &Language) -> impl Iterator<Item = PathBuf> {
    let names = [&language.tool].into_iter().chain(&language.other_tools);
    let found = names.flat_map(|name| which::which_all(name).into_iter().flatten());
    // ccache's links resolve to ccache itself, which is no compiler under that name.
    let found = found.filter(|path| !path.iter().any(|part| part == "ccache"));
    found.map(|path| {
        let real = language.behind_wrapper.as_ref().map(|real| path.with_file_name(real));
        real.and_then(|real| real.canonicalize().ok()).unwrap_or(path)
    })
}

impl Probe {
    /// Of the first tool on `PATH`, or of a later one where that is outdated.
    pub fn cached(cache: &Path, language: &Language) -> Result<Self, String> {
        let mut probes = on_path(language).map(|found| Self::cached_at(cache, language, &found));
        let missing = || format!("`{}` is not on PATH. To install it: {}", language.tool, language.install);
        let first = probes.next().ok_or_else(missing)??;
        let is_current = |probe: &Self| language.outdated.as_ref().is_none_or(|old| !old.is_in(&probe.version));
        Ok(if is_current(&first) { first } else { probes.flatten().find(is_current).unwrap_or(first) })
    }

    fn cached_at(cache: &Path, language: &Language, found: &Path) -> Result<Self, String> {
        // `/bin` and `/usr/bin` are often one folder, which need not be asked twice.
        let folder = found.parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or_default();
        let place = folder.join(found.file_name().unwrap_or_default());
        let selectors: Vec<_> = SELECTORS.iter().map(|name| env::var(name).ok()).collect();
        let key = Digest::of(&(language, place.to_string_lossy(), stamp(found), selectors));
        let memos = Memos::new(cache, PROBES);
        if let Some(probe) = memos.recall(key).filter(|probe: &Self| probe.stamp == stamp(&probe.tool)) {
            return Ok(probe);
        }
        Self::run(language, found).inspect(|probe| memos.remember(key, probe))
    }

    fn run(language: &Language, found: &Path) -> Result<Self, String> {
        let mut tool = found.to_owned();
        if !language.locate.is_empty() {
            let printed = ask(&language.locate, found)?;
            let located =
                printed.lines().filter_map(|line| line.trim().strip_prefix(&language.locate_prefix)).map(Path::new);
            let inside =
                |path: &Path| if path.is_dir() { path.join("bin").join(&language.tool) } else { path.to_owned() };
            tool = located.map(inside).find(|path| path.is_absolute() && path.is_file()).unwrap_or(tool);
        }
        // Python finds its virtual environment from the link that it is started by.
        if !tool.ancestors().nth(2).is_some_and(|root| root.join("pyvenv.cfg").exists()) {
            tool = tool.canonicalize().map_err(|cause| format!("{}: {cause}", tool.display()))?;
        }
        let is_version = |line: &&str| !line.contains("warning") && !line.trim().is_empty();
        let version = match language.version.clone().unwrap_or(vec!["{tool}".into(), "--version".into()]) {
            command if command.is_empty() => String::new(),
            command => ask(&command, &tool)?.lines().find(is_version).unwrap_or("").trim().to_owned(),
        };
        let root = tool.ancestors().nth(2).unwrap_or(Path::new("/")).to_string_lossy().into_owned();
        let locate = |file: &String| match file.contains('/') {
            true => PathBuf::from(file.replace("{root}", &root)),
            false => ask(&["cc".into(), format!("-print-file-name={file}")], &tool).unwrap_or_default().trim().into(),
        };
        let optional_files =
            language.optional_flags.iter().map(|optional| optional.files.iter().map(locate).collect()).collect();
        let is_known = |standard: &&Vec<String>| {
            let filled = |word: &String| if word == "{standard}" { standard.to_vec() } else { vec![word.clone()] };
            let command: Vec<String> = language.knows_standard.iter().flat_map(filled).collect();
            command.is_empty() || ask(&command, &tool).is_ok()
        };
        let standard = match language.standards.iter().find(is_known) {
            None if !language.standards.is_empty() => return Err(format!("{version} is too old, or does not work")),
            standard => standard.cloned().unwrap_or_default(),
        };
        let printed_by = |command: &[String]| if command.is_empty() { Ok(String::new()) } else { ask(command, &tool) };
        let libraries = printed_by(&language.libraries)?;
        let libraries = libraries.lines().filter(|line| line.contains(['/', '='])).map(String::from).collect();
        // A user's own `tool` may not know the command that the built-in one does.
        let library_path = printed_by(&language.library_path).unwrap_or_default();
        let library_path = library_path.lines().map(|line| PathBuf::from(line.trim())).filter(|it| it.is_absolute());
        let library_path = library_path.collect();
        Ok(Self { stamp: stamp(&tool), standard, libraries, library_path, tool, version, optional_files })
    }
}

/// Runs a toolchain's own command outside the sandbox, in a folder where no submitted file can steer a shim.
fn ask(command: &[String], tool: &Path) -> Result<String, String> {
    let beside_tool = tool.with_file_name(&command[0]);
    let program = match command[0].as_str() {
        "{tool}" => tool,
        _ if beside_tool.is_file() => &beside_tool,
        other => Path::new(other),
    };
    let run = || {
        // In memory, so that a full disk does not look like a broken tool.
        let mut output = File::from(memfd_create("probe", MFdFlags::MFD_CLOEXEC)?);
        let mut child = Command::new(program)
            .args(command[1..].iter().map(|word| word.replace("{tool}", &tool.to_string_lossy())))
            .current_dir("/")
            .env_remove("JAVA_TOOL_OPTIONS")
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?)
            .spawn()?;
        let Some(status) = child.wait_timeout(Duration::from_secs(60))? else {
            child.kill().and_then(|()| child.wait())?;
            return Err(io::ErrorKind::TimedOut.into());
        };
        output.rewind()?;
        let printed = io::read_to_string(output)?;
        if status.success() {
            Ok(printed)
        } else {
            Err(io::Error::other(printed.lines().next().unwrap_or("").to_owned()))
        }
    };
    run().map_err(|cause| format!("`{}` failed ({cause})", program.display()))
}
