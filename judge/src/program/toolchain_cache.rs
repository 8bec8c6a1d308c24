//! Caches that speed a compiler up, such as a precompiled header. They are made from the language table alone.

use super::{cache::prune, staging::Staged, workshop::Workshop};
use crate::{Error, Judge, Result, Source, Toolchain, files, parallel::lock};
use assize_sandbox::Bind;
use std::{fs::File, path::PathBuf};

const CACHES: &str = "toolchains";
const MOUNT: &str = "/toolchain-cache";
const MAX_BYTES: u64 = 512 << 20;
/// Making a cache costs about as much as it saves on this many builds.
const WORTH_WAITING_AT: usize = 6;

fn folder(judge: &Judge, toolchain: &Toolchain) -> PathBuf {
    judge.cache().join(CACHES).join(format!("{}-{}", toolchain.language.id, toolchain.digest))
}

fn would_help(toolchain: &Toolchain, content: &[u8]) -> bool {
    toolchain
        .language
        .cache
        .as_ref()
        .is_some_and(|cache| memchr::memmem::find(content, cache.helps.as_bytes()).is_some())
}

/// The mount and the flags for a build, if the cache exists. A build never waits for one.
pub(super) fn for_build<'t>(judge: &Judge, toolchain: &'t Toolchain, staged: &Staged) -> Option<(Bind, &'t [String])> {
    let cache =
        toolchain.language.cache.as_ref().filter(|_| staged.files.values().any(|file| would_help(toolchain, file)))?;
    let source = folder(judge, toolchain).join("files");
    if source.is_dir() {
        return Some((Bind { source, target: MOUNT.into() }, &cache.flags));
    }
    // One build does not show that a cache would be used again; a second does.
    if File::create_new(judge.cache().join(format!("missed-{}", toolchain.language.id))).is_err() {
        lock(&judge.missed_caches).insert(toolchain.language.id.clone());
    }
    None
}

impl Judge {
    /// The languages whose cache is worth making once the verdict is out.
    pub fn missed_toolchain_caches(&self) -> Vec<String> {
        let still_missing = |id: &&String| self.toolchain(id).is_ok_and(|toolchain| !folder(self, &toolchain).is_dir());
        lock(&self.missed_caches).iter().filter(still_missing).cloned().collect()
    }

    /// Makes the caches that so many of these sources would gain from that waiting for them pays.
    pub fn make_toolchain_caches_for<'s>(&self, sources: impl Iterator<Item = &'s Source>) -> Result<()> {
        let mut gaining = std::collections::BTreeMap::<&str, usize>::new();
        for source in sources {
            if let Ok(language) = source.detect_language(self, true)
                && language.cache.is_some()
                && let Ok(toolchain) = self.toolchain(&language.id)
                && source.files.values().any(|file| would_help(&toolchain, file))
            {
                *gaining.entry(&language.id).or_default() += 1;
            }
        }
        let worthwhile: Vec<&str> =
            gaining.into_iter().filter(|&(_, count)| count >= WORTH_WAITING_AT).map(|(id, _)| id).collect();
        self.for_each(&worthwhile, |id| match self.make_toolchain_cache(id) {
            Err(error) if error.is_interruption() => Err(error),
            // Builds work without it, and `doctor` shows why it failed.
            _ => Ok(()),
        })
        .map(drop)
    }

    /// Makes a language's cache, unless it has none, it exists, or another process is making it.
    pub fn make_toolchain_cache(&self, language: &str) -> Result<()> {
        let toolchain = self.toolchain(language)?;
        let (Some(cache), folder) = (&toolchain.language.cache, folder(self, &toolchain)) else { return Ok(()) };
        let making = File::create(self.cache().join(format!("making-{}", toolchain.language.id)))?;
        if making.try_lock().is_err() {
            return Ok(());
        }
        files::create_folder_once(&folder, |unfinished| {
            let mut workshop = Workshop::open(self, &toolchain, None, 2048)?;
            cache.files.iter().try_for_each(|(name, content)| workshop.put(name, content.as_bytes()))?;
            let argv = toolchain.command(&cache.make, &[("{standard}", &toolchain.standard)], &[]);
            if let Some((message, _)) = workshop.run(&argv, 120.0)? {
                return Err(Error::Unavailable(format!("its compiler cache could not be made: {message}")));
            }
            if !workshop.collect(&unfinished.join("files"))? {
                return Err(Error::Unavailable("its compiler cache is too large to keep".into()));
            }
            Ok(())
        })?;
        prune(&self.cache().join(CACHES), MAX_BYTES);
        Ok(())
    }
}
