//! Versions that are put together on the server: from an uploaded zip, or by changing the current one.

use super::{
    Problems,
    model::{Listing, Offer, Origin, Published},
    publishing::Publication,
};
use crate::{
    policy::{Action, Member},
    refusal::{Reason, Refusal, Reply, blocking},
};
use anyhow::{Result, bail};
use assize_judge::{
    Error, Problem, Sought, archive,
    files::{self, TemporaryFolder},
};
use futures_util::{Stream, StreamExt};
use std::{
    fs,
    path::{Path, PathBuf},
    pin::pin,
    sync::Arc,
};
use tokio::io::AsyncWriteExt;
use walkdir::WalkDir;

pub const MAX_UPLOAD_BYTES: u64 = 2 << 30;
const MAX_UNPACKED_BYTES: u64 = 16 << 30;
const MAX_NAME_BYTES: usize = 100;
const ZIP: &str = "upload.zip";

/// A zip that has been received whole.
pub struct Received(TemporaryFolder);

fn check_name(name: &str) -> Reply<()> {
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "-_. ".contains(letter));
    if is_plain && name.len() <= MAX_NAME_BYTES && name.starts_with(char::is_alphanumeric) && name.trim() == name {
        return Ok(());
    }
    let rule = format!("at most {MAX_NAME_BYTES} letters, digits and dashes, as in twin-primes");
    Err(Refusal::invalid(format!("A problem's name needs {rule}.")))
}

/// A link could lead to another course's tests, or make one file count many times.
fn require_self_contained(folder: &Path) -> Result<()> {
    let real_folder = folder.canonicalize()?;
    let mut bytes = 0;
    for entry in WalkDir::new(folder).follow_links(true) {
        let is_inside = |path: &Path| path.canonicalize().is_ok_and(|real| real.starts_with(&real_folder));
        let path = match &entry {
            Ok(entry) if !entry.path_is_symlink() || is_inside(entry.path()) => {
                bytes += entry.metadata()?.len();
                if bytes > MAX_UNPACKED_BYTES {
                    bail!(Error::Input(format!("with its links it has more than {} GiB", MAX_UNPACKED_BYTES >> 30)));
                }
                continue;
            }
            Ok(entry) => entry.path(),
            Err(cause) => cause.path().unwrap_or(folder),
        };
        let shown = path.strip_prefix(folder).unwrap_or(path).display();
        bail!(Error::Input(format!("{shown} is a link that leaves the problem; put a copy in its place")));
    }
    Ok(())
}

impl Received {
    /// Returns a folder that lasts as long as this does. It blocks.
    pub fn unpack(&self) -> Result<PathBuf> {
        let zip = self.0.path().join(ZIP);
        let unpacked = zip.with_extension("");
        fs::create_dir(&unpacked)?;
        archive::extract_whole(&zip, &unpacked, MAX_UNPACKED_BYTES)?;
        fs::remove_file(zip)?;
        require_self_contained(&unpacked).map(|()| unpacked)
    }
}

/// Moves the one problem in a zip to `target`.
fn unpack(zip: &Received, target: &Path) -> Result<()> {
    let mut root = zip.unpack()?;
    while let [only] = &files::entries(&root)?[..]
        && only.is_dir()
        && !only.is_symlink()
        && !only.ends_with("data")
    {
        root = only.clone();
    }
    if let several @ [_, _, ..] = &Problem::find_all(&root, Sought::OneOrMore)?[..] {
        let names = Vec::from_iter(several.iter().map(|path| files::file_name(path))).join(", ");
        bail!(Error::Input(format!("the zip holds several problems ({names}); upload each in a zip of its own")));
    }
    fs::rename(root, target)?;
    require_self_contained(target)
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from)?);
        match entry.file_type().is_dir() {
            true => fs::create_dir(target)?,
            false => _ = fs::copy(entry.path(), target)?,
        }
    }
    Ok(())
}

impl Problems {
    /// For a caller who has made sure that the sender may upload. It writes a request's body to disk as it comes.
    pub async fn receive_from_anyone<Bytes: AsRef<[u8]>>(
        &self,
        body: impl Stream<Item = Result<Bytes, impl ToString>>,
    ) -> Reply<Received> {
        let folder = self.machine.archives.draft()?;
        let mut file = tokio::fs::File::create_new(folder.path().join(ZIP)).await?;
        let mut body = pin!(body);
        let mut bytes = 0;
        while let Some(chunk) = body.next().await {
            let chunk = chunk.map_err(|why| Refusal::invalid(format!("The upload broke off: {}.", why.to_string())))?;
            bytes += chunk.as_ref().len() as u64;
            if bytes > MAX_UPLOAD_BYTES {
                return Err(Self::too_large());
            }
            file.write_all(chunk.as_ref()).await?;
        }
        file.flush().await?;
        Ok(Received(folder))
    }

    pub async fn receive<Bytes: AsRef<[u8]>>(
        &self,
        member: &Member,
        body: impl Stream<Item = Result<Bytes, impl ToString>>,
    ) -> Reply<Received> {
        member.require(Action::ManageProblems)?;
        self.receive_from_anyone(body).await
    }

    pub fn too_large() -> Refusal {
        Refusal::new(
            Reason::TooLarge,
            format!("That is too large: a problem's zip may have {} GiB.", MAX_UPLOAD_BYTES >> 30),
        )
    }

    /// `fill` makes the problem's folder, at the path that it is given.
    pub(super) async fn publish_made(
        self: &Arc<Self>,
        to: Publication,
        name: &str,
        fill: impl FnOnce(&Path) -> Result<()> + Send + 'static,
    ) -> Reply<Published> {
        if to.origin != Origin::Finds {
            check_name(name)?;
        }
        let turn = self.turns.clone().acquire_owned().await?;
        let problems = self.clone();
        let name = name.to_owned();
        blocking(move || {
            let _turn = turn;
            let draft = problems.machine.archives.draft()?;
            let folder = draft.path().join(&name);
            let load = || anyhow::Ok(Problem::load(&folder, problems.machine.judge.cache())?);
            let published = fill(&folder).and_then(|()| problems.publish(&to, &load()?));
            published.map(|(published, _)| published).map_err(|error| match error.downcast_ref() {
                Some(Error::Input(why) | Error::Problem(why) | Error::Unavailable(why)) => {
                    let why = why.replace(&format!("{}/", draft.path().display()), "");
                    Refusal::invalid(format!("The problem cannot be used: {why}"))
                }
                _ => error.into(),
            })
        })
        .await
    }

    /// `is_open` counts only for a problem that is new.
    pub async fn upload(
        self: &Arc<Self>,
        member: &Member,
        name: &str,
        zip: Received,
        is_open: bool,
    ) -> Reply<Published> {
        member.require(Action::ManageProblems)?;
        let to = Publication { is_open, ..Publication::by(member, Origin::Upload) };
        self.publish_made(to, name, move |folder| unpack(&zip, folder)).await
    }

    /// `change` is given a copy of the problem, whose files it may add to.
    pub async fn revise(
        self: &Arc<Self>,
        member: &Member,
        (listing, offer): (&Listing, Arc<Offer>),
        change: impl FnOnce(&Problem) -> Result<()> + Send + 'static,
    ) -> Reply<Published> {
        member.require(Action::ManageProblems)?;
        let judge = self.machine.judge.clone();
        let to =
            Publication { open_files: Some(listing.facts.files.clone()), ..Publication::by(member, Origin::Finds) };
        self.publish_made(to, &listing.name, move |folder| {
            copy_folder(&offer.problem.root, folder)?;
            change(&Problem::load(folder, judge.cache())?)
        })
        .await
    }
}
