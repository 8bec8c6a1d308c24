//! Finds a language's real executable behind shims and links, and the folders that it needs. The result is cached.

use super::Language;
use crate::{Digest, Judge, files};
use assize_sandbox::{Bind, SCRATCH};
use serde::{Deserialize, Serialize};
use std::{
    env, fs,
    io::{self, Seek},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};
use wait_timeout::ChildExt;

pub(super) const PROBES: &str = "probes";
const SYSTEM_PATH: [&str; 2] = ["/usr/bin", "/bin"];
/// The parts of an installation that are mounted. Its root may be a home folder, which must stay out.
const INSTALLATION: &[&str] = &["bin", "lib", "lib64", "libexec", "include", "conf", "pyvenv.cfg"];
/// What makes a shim choose another version.
const SELECTORS: &[&str] = &["PATH", "PYENV_VERSION", "RUSTUP_TOOLCHAIN", "RUSTUP_HOME", "JAVA_HOME"];

/// A language as it is installed here.
#[derive(Debug)]
pub struct Toolchain {
    pub language: Language,
    /// The first line that the tool prints about itself.
    pub version: String,
    pub tool: PathBuf,
    pub(crate) digest: Digest,
    pub(crate) optional_flags: Vec<String>,
    pub(crate) binds: Vec<Bind>,
    search_path: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Probe {
    tool: PathBuf,
    stamp: (u64, i64),
    version: String,
    /// For each of the language's optional flags, where its files would be.
    optional_files: Vec<Vec<PathBuf>>,
}

fn stamp(path: &Path) -> (u64, i64) {
    fs::metadata(path).map_or((0, 0), |metadata| (metadata.len(), metadata.mtime()))
}

impl Toolchain {
    pub(super) fn find(judge: &Judge, language: &Language) -> Result<Self, String> {
        let probe = Probe::cached(judge.cache(), language).map_err(|cause| {
            format!("{} is not available: {cause}. To install it: {}", language.name, language.install)
        })?;
        let bin = probe.tool.parent().unwrap_or(Path::new("/")).to_owned();
        let root = bin.parent().unwrap_or(&bin);
        let mut paths: Vec<PathBuf> = match bin.ends_with("bin") {
            true => INSTALLATION.iter().map(|part| root.join(part)).collect(),
            false => vec![probe.tool.clone()],
        };
        paths.extend(
            language.mounts.iter().flat_map(|mount| matching(&mount.replace("{root}", &root.to_string_lossy()))),
        );
        paths.retain(|path| path.exists());
        let mut binds: Vec<Bind> = paths.into_iter().map(|path| Bind { source: path.clone(), target: path }).collect();

        let (mut search_path, mut digests) = (vec![bin], Vec::new());
        let needed = language
            .needs
            .iter()
            .map(|id| judge.toolchain(id).map_err(|why| format!("{} needs it too: {why}", language.name)));
        for other in needed.chain(language.uses.iter().filter_map(|id| judge.toolchain(id).ok().map(Ok))) {
            let other = other?;
            binds.extend(other.binds.iter().filter(|bind| !binds.contains(bind)).cloned().collect::<Vec<_>>());
            search_path.extend(other.search_path.iter().cloned());
            digests.push(other.digest);
        }
        // A toolchain's own folder comes before the system's, which may hold another version.
        search_path.retain(|folder| !SYSTEM_PATH.iter().any(|system| folder == Path::new(system)));
        search_path.extend(SYSTEM_PATH.map(PathBuf::from));
        let is_installed = |file: &PathBuf| file.is_absolute() && file.exists();
        let usable = language
            .optional_flags
            .iter()
            .zip(&probe.optional_files)
            .filter(|(_, files)| files.iter().all(is_installed));
        let optional_flags: Vec<String> = usable.flat_map(|(optional, _)| optional.flags.clone()).collect();
        Ok(Self {
            digest: Digest::of(&(
                language,
                probe.tool.to_string_lossy(),
                probe.stamp,
                &probe.version,
                &optional_flags,
                digests,
            )),
            optional_flags,
            language: language.clone(),
            version: probe.version,
            tool: probe.tool,
            binds,
            search_path,
        })
    }

    /// Fills in a command. A word that is exactly a name in `lists` becomes that list; `texts` go anywhere.
    pub(crate) fn command(
        &self,
        template: &[String],
        lists: &[(&str, &[String])],
        texts: &[(&str, &str)],
    ) -> Vec<String> {
        let (tool, root) =
            (self.tool.to_string_lossy(), self.tool.ancestors().nth(2).unwrap_or(Path::new("/")).to_string_lossy());
        let own = [("{tool}", tool.as_ref()), ("{root}", root.as_ref())];
        let expand = |word: &String| match lists.iter().find(|(name, _)| name == word) {
            Some((_, list)) => list.to_vec(),
            None => vec![own.iter().chain(texts).fold(word.clone(), |word, (name, text)| word.replace(name, text))],
        };
        let mut argv: Vec<String> = template.iter().flat_map(expand).collect();
        if let Some(first) = argv.first_mut().filter(|first| !first.contains('/'))
            && let Some(found) = self.search_path.iter().map(|folder| folder.join(&first)).find(|path| path.exists())
        {
            *first = found.to_string_lossy().into_owned();
        }
        argv
    }

    /// A program's whole environment. Nothing of the user's is in it.
    pub(crate) fn environment(&self) -> Vec<String> {
        let path: Vec<_> = self.search_path.iter().map(|folder| folder.to_string_lossy()).collect();
        let common = [
            format!("PATH={}", path.join(":")),
            format!("HOME={SCRATCH}"),
            format!("TMPDIR={SCRATCH}"),
            "LANG=C.UTF-8".into(),
        ];
        common.into_iter().chain(self.language.env.iter().cloned()).collect()
    }
}

/// The path itself, or with a final `*` every path that starts so.
fn matching(pattern: &str) -> Vec<PathBuf> {
    let Some(prefix) = pattern.strip_suffix('*') else { return vec![pattern.into()] };
    let mut paths = files::entries(Path::new(prefix).parent().unwrap_or(Path::new("/"))).unwrap_or_default();
    paths.retain(|path| path.to_string_lossy().starts_with(prefix));
    paths
}

impl Probe {
    fn cached(cache: &Path, language: &Language) -> Result<Self, String> {
        // ccache's links resolve to ccache itself, which is no compiler under that name.
        let found = which::which_all(&language.tool)
            .into_iter()
            .flatten()
            .find(|path| !path.iter().any(|part| part == "ccache"));
        let found = found.ok_or_else(|| format!("`{}` is not on PATH", language.tool))?;
        let selectors: Vec<_> = SELECTORS.iter().map(|name| env::var(name).ok()).collect();
        let key = Digest::of(&(language, found.to_string_lossy(), stamp(&found), selectors));
        let file = cache.join(PROBES).join(format!("{}-{key}.json", language.id));
        let stored = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        if let Some(probe) = stored.filter(|probe| probe.stamp == stamp(&probe.tool)) {
            return Ok(probe);
        }
        let probe = Self::run(language, &found)?;
        if let Ok(bytes) = serde_json::to_vec(&probe) {
            // Without the cache, the next start only probes again.
            let _ = fs::create_dir_all(cache.join(PROBES)).and_then(|()| files::write_atomically(&file, &bytes));
        }
        Ok(probe)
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
        let tool = tool.canonicalize().map_err(|cause| format!("{}: {cause}", tool.display()))?;
        let version = match language.version.clone().unwrap_or(vec!["{tool}".into(), "--version".into()]) {
            command if command.is_empty() => String::new(),
            command => {
                ask(&command, &tool)?.lines().find(|line| !line.contains("warning")).unwrap_or("").trim().to_owned()
            }
        };
        let locate = |file: &String| match file.starts_with('/') {
            true => PathBuf::from(file),
            false => ask(&["cc".into(), format!("-print-file-name={file}")], &tool).unwrap_or_default().trim().into(),
        };
        let optional_files =
            language.optional_flags.iter().map(|optional| optional.files.iter().map(locate).collect()).collect();
        Ok(Self { stamp: stamp(&tool), tool, version, optional_files })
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
        let mut output = tempfile::tempfile()?;
        let mut child = Command::new(program)
            .args(&command[1..])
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
