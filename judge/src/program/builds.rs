//! Finished builds on disk, by digest.

use crate::{
    Digest, Error, Judge, Result,
    cache::{Item, Shelf},
};
use serde::{Deserialize, Serialize};
use std::{
    fs, io,
    path::{Path, PathBuf},
};

const MANIFEST: &str = "manifest.json";
const PRODUCTS: &str = "files";
const MAX_BYTES: u64 = 2 << 30;

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Manifest {
    Built {
        main: String,
        /// Sources with which it did not build.
        left_out: Vec<String>,
    },
    Failed {
        message: String,
        /// A time-out or a kill, which may not happen again and so is not kept.
        by_chance: bool,
    },
}

pub(super) struct Entry {
    pub manifest: Manifest,
    pub files: PathBuf,
    item: Option<Item>,
}

fn shelf(judge: &Judge) -> Shelf {
    Shelf::new(judge.cache(), "builds", MAX_BYTES)
}

impl Entry {
    pub fn open(judge: &Judge, digest: Digest) -> Option<Self> {
        Self::read(shelf(judge).open(&digest.to_string())?).ok()
    }

    fn read(item: Item) -> io::Result<Self> {
        let manifest = serde_json::from_slice(&fs::read(item.path().join(MANIFEST))?)?;
        Ok(Self { manifest, files: item.path().join(PRODUCTS), item: Some(item) })
    }

    /// Keeps what `compile` leaves in the folder that it is given.
    pub fn store(judge: &Judge, digest: Digest, compile: impl FnOnce(&Path) -> Result<Manifest>) -> Result<Self> {
        let draft = shelf(judge).draft()?;
        let manifest = compile(&draft.path().join(PRODUCTS))?;
        if let Manifest::Failed { by_chance: true, .. } = manifest {
            return Ok(Self { manifest, files: PathBuf::new(), item: None });
        }
        let json = serde_json::to_vec(&manifest).map_err(io::Error::other)?;
        fs::write(draft.path().join(MANIFEST), json).map_err(|cause| Error::unwritable(judge.cache(), cause))?;
        Ok(Self::read(shelf(judge).keep(&digest.to_string(), draft)?)?)
    }

    /// A program whose files have gone fails as a wrong one does.
    pub fn require_untouched(&self) -> Result<()> {
        if self.item.as_ref().is_none_or(Item::is_untouched) {
            return Ok(());
        }
        let folder = self.files.display();
        Err(Error::Machine(format!("the build in {folder} was changed or deleted while it was in use; run again")))
    }
}
