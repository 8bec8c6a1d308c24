//! A language as it is installed: its tool, the folders that it needs, and its commands.

use super::{Language, Languages, libraries::Libraries, probe::Probe, sightings::Sightings};
use crate::{Digest, files};
use assize_sandbox::{Bind, SCRATCH};
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

const MAX_LINKS: usize = 40;
const SYSTEM_PATH: [&str; 2] = ["/usr/bin", "/bin"];
/// The parts of an installation that are mounted. Its root may be a home folder, which must stay out.
const INSTALLATION: &[&str] = &["bin", "lib", "lib64", "libexec", "include", "conf", "pyvenv.cfg"];

/// A language as it is installed here.
#[derive(Debug)]
pub struct Toolchain {
    pub language: Language,
    /// The first line that the tool prints about itself.
    pub version: String,
    pub tool: PathBuf,
    pub(crate) digest: Digest,
    pub(crate) optional_flags: Vec<String>,
    /// The newest that the tool knows.
    pub(crate) standard: Vec<String>,
    /// What leads to the user's own libraries.
    variables: Vec<String>,
    pub(crate) binds: Vec<Bind>,
    pub(crate) libraries: Libraries,
    pub(crate) sightings: Sightings,
    search_path: Vec<PathBuf>,
}

impl Toolchain {
    pub(super) fn find(language: &Language, others: &Languages, cache: &Path) -> Result<Self, String> {
        let probe =
            Probe::cached(cache, language).map_err(|cause| format!("{} is not available: {cause}", language.name))?;
        let bin = probe.tool.parent().unwrap_or(Path::new("/")).to_owned();
        let root = bin.parent().unwrap_or(&bin);
        // A virtual environment's tool is a link into the installation that it was made from.
        let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        let tools = std::iter::successors(Some(probe.tool.clone()), follow).take(MAX_LINKS);
        let mut paths: Vec<PathBuf> = tools.chain(probe.tool.canonicalize()).flat_map(installation).collect();
        let (libraries, variables): (Vec<String>, _) = probe.libraries.into_iter().partition(|it| it.starts_with('/'));
        paths.extend(libraries.iter().map(PathBuf::from));
        let library_path = BTreeSet::from_iter(libraries.into_iter().map(PathBuf::from).chain(probe.library_path));
        let filled =
            |mount: &String| mount.replace("{root}", &root.to_string_lossy()).replace("{bin}", &bin.to_string_lossy());
        paths.extend(language.mounts.iter().flat_map(|mount| matching(&filled(mount))));
        let mut seen = std::collections::HashSet::new();
        paths.retain(|path| path.exists() && seen.insert(path.clone()));
        let mut binds: Vec<Bind> = paths.into_iter().map(|path| Bind { source: path.clone(), target: path }).collect();

        let mut search_path = vec![bin];
        let mut digests = Vec::new();
        let needed = language
            .needs
            .iter()
            .map(|id| others.toolchain(id, cache).map_err(|why| format!("{} needs it too: {why}", language.name)));
        for other in needed.chain(language.uses.iter().filter_map(|id| others.toolchain(id, cache).ok().map(Ok))) {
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
                &probe.standard,
                digests,
            )),
            optional_flags,
            standard: probe.standard,
            variables,
            language: language.clone(),
            version: probe.version,
            tool: probe.tool,
            binds,
            libraries: Libraries::new(library_path.into_iter().collect()),
            sightings: Sightings::default(),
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
        let tool = self.tool.to_string_lossy();
        let root = self.tool.ancestors().nth(2).unwrap_or(Path::new("/")).to_string_lossy();
        let bin = self.tool.parent().unwrap_or(Path::new("/")).to_string_lossy();
        let own = [("{tool}", tool.as_ref()), ("{bin}", bin.as_ref()), ("{root}", root.as_ref())];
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
            "USER=nobody".into(),
            "ONLINE_JUDGE=1".into(),
        ];
        common.into_iter().chain(self.variables.iter().chain(&self.language.env).cloned()).collect()
    }
}

fn installation(tool: PathBuf) -> Vec<PathBuf> {
    // A relative link leads within one installation, or to one that its real path gives.
    if tool.components().any(|part| part == std::path::Component::ParentDir) {
        return Vec::new();
    }
    match tool.parent().filter(|folder| folder.ends_with("bin")).and_then(Path::parent) {
        Some(root) => INSTALLATION.iter().map(|part| root.join(part)).collect(),
        None => vec![tool],
    }
}

/// The path itself, or with a final `*` every path that starts so.
fn matching(pattern: &str) -> Vec<PathBuf> {
    let Some(prefix) = pattern.strip_suffix('*') else { return vec![pattern.into()] };
    let mut paths = files::entries(Path::new(prefix).parent().unwrap_or(Path::new("/"))).unwrap_or_default();
    paths.retain(|path| path.to_string_lossy().starts_with(prefix));
    paths
}
