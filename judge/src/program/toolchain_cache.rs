//! Caches that speed a compiler up, such as a precompiled header. They are made from the language table alone.

use super::{staging::Staged, workshop::Workshop};
use crate::{
    Digest, Error, Judge, Result, Source, Toolchain,
    cache::{Item, Shelf},
    parallel::lock,
};
use assize_sandbox::Bind;
use std::fs::File;

const PRODUCTS: &str = "files";
const MOUNT: &str = "/toolchain-cache";
const MAX_BYTES: u64 = 512 << 20;
/// Making a cache costs about as much as it saves on this many builds.
const WORTH_WAITING_AT: usize = 6;

fn shelf(judge: &Judge) -> Shelf {
    Shelf::new(judge.cache(), "toolchains", MAX_BYTES)
}

/// A precompiled header holds the libraries' headers as they were.
fn name(toolchain: &Toolchain) -> String {
    let sources = toolchain.language.cache.iter().flat_map(|cache| cache.files.values()).map(String::as_bytes);
    format!("{}-{}", toolchain.language.id, Digest::of(&(toolchain.digest, toolchain.libraries.digest_for(sources))))
}

pub(super) struct CompilerCache<'t> {
    item: Item,
    pub flags: &'t [String],
}

impl CompilerCache<'_> {
    pub fn bind(&self) -> Bind {
        Bind { source: self.item.path().join(PRODUCTS), target: MOUNT.into() }
    }

    /// Returns whether it was damaged.
    pub fn discard_if_damaged(&self, judge: &Judge) -> bool {
        let is_damaged = !self.item.is_whole();
        if is_damaged {
            shelf(judge).discard(self.item.path());
        }
        is_damaged
    }
}

fn would_help(toolchain: &Toolchain, content: &[u8]) -> bool {
    toolchain
        .language
        .cache
        .as_ref()
        .is_some_and(|cache| memchr::memmem::find(content, cache.helps.as_bytes()).is_some())
}

/// The cache that would speed a build up, if it exists. A build never waits for one.
pub(super) fn for_build<'t>(judge: &Judge, toolchain: &'t Toolchain, staged: &Staged) -> Option<CompilerCache<'t>> {
    let cache =
        toolchain.language.cache.as_ref().filter(|_| staged.files.values().any(|file| would_help(toolchain, file)))?;
    if let Some(item) = shelf(judge).open(&name(toolchain)) {
        return Some(CompilerCache { item, flags: &cache.flags });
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
        let still_missing =
            |id: &&String| self.toolchain(id).is_ok_and(|toolchain| shelf(self).open(&name(&toolchain)).is_none());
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
        let Some(cache) = &toolchain.language.cache else { return Ok(()) };
        let unwritable = |cause| Error::unwritable(self.cache(), cause);
        let making =
            File::create(self.cache().join(format!("making-{}", toolchain.language.id))).map_err(unwritable)?;
        if making.try_lock().is_err() {
            return Ok(());
        }
        shelf(self).open_or_fill(&name(&toolchain), |draft| {
            let mut workshop = Workshop::open(self, &toolchain, None, 2048)?;
            cache.files.iter().try_for_each(|(name, content)| workshop.put(name, content.as_bytes()))?;
            let argv = toolchain.command(&cache.make, &[("{standard}", &toolchain.standard)], &[]);
            if let Some((message, _)) = workshop.run(&argv, 120.0)? {
                return Err(Error::Unavailable(format!("its compiler cache could not be made: {message}")));
            }
            if !workshop.collect(&draft.join(PRODUCTS)).map_err(unwritable)? {
                return Err(Error::Unavailable("its compiler cache is too large to keep".into()));
            }
            Ok(())
        })?;
        Ok(())
    }
}
