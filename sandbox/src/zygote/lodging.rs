//! What stands in for namespaces where there are none: a user of the sandbox's own, and a folder on the host.
//!
//! The zygote and init stay root, so that no program can touch them. Each program gives root up before it starts.

use super::root::{DEVICES, SYSTEM};
use crate::{
    channel::{Launch, Setup},
    error::{Fault, Step},
    identity::closed_folder,
    spec::{Layout, SCRATCH},
};
use nix::unistd::geteuid;
use std::{
    ffi::CString,
    fs::{self, Permissions},
    hash::{BuildHasher, RandomState},
    io,
    ops::Range,
    os::{
        linux::net::SocketAddrExt,
        unix::{
            fs::{MetadataExt, PermissionsExt, chown},
            net::{SocketAddr, UnixDatagram},
        },
    },
    path::{Path, PathBuf},
};
use tempfile::TempDir;
use walkdir::WalkDir;

/// Neither Debian nor systemd gives these ids to anyone, and a container with 65,536 ids has them.
const USERS: Range<u32> = 65_000..65_500;
/// Node stops at a configuration that exists and cannot be read, and runtimes look themselves up in `/proc`.
const ALSO_READ: [&str; 2] = ["/etc/ssl/openssl.cnf", "/proc"];

pub(super) struct Lodging {
    pub user: u32,
    pub folder: TempDir,
    /// What programs may read and run.
    pub readable: Vec<PathBuf>,
    /// The paths of the layout that lie in the folder.
    moved: Vec<String>,
    layout: Layout,
    /// Keeps other sandboxes from the user, and ends with the last process that holds it.
    _claim: UnixDatagram,
}

fn claim_user() -> Result<(u32, UnixDatagram), Fault> {
    // Containers on one kernel share a user's count of tasks, so they should not all take the same one.
    let first = RandomState::new().hash_one(()) as usize % USERS.len();
    let claim = |user: u32| {
        let name = SocketAddr::from_abstract_name(format!("assize-user-{user}")).ok()?;
        let has_account = nix::unistd::User::from_uid(user.into()).is_ok_and(|account| account.is_some());
        Some((user, UnixDatagram::bind_addr(&name).ok().filter(|_| !has_account)?))
    };
    USERS
        .cycle()
        .skip(first)
        .take(USERS.len())
        .find_map(claim)
        .ok_or_else(|| Fault::explained("no user id is free; try fewer --jobs"))
}

fn link_or_copy(source: &Path, target: &Path) -> io::Result<()> {
    for entry in WalkDir::new(source) {
        let entry = entry?;
        let placed = target.join(entry.path().strip_prefix(source).unwrap_or(entry.path()));
        if entry.file_type().is_dir() {
            fs::create_dir(&placed)?;
            fs::set_permissions(&placed, Permissions::from_mode(0o755))?;
        } else if fs::hard_link(entry.path(), &placed).is_err() {
            fs::copy(entry.path(), &placed)?;
        }
    }
    Ok(())
}

impl Lodging {
    pub fn new(setup: &Setup, parent: &Path) -> Result<Self, Fault> {
        if !geteuid().is_root() {
            return Err(Fault::explained(
                "without namespaces Assize must run as root, to give each program a user of its own",
            ));
        }
        if setup.layout.loopback {
            return Err(Fault::explained("an MPI job needs a network of its own, which takes namespaces"));
        }
        let (user, _claim) = claim_user()?;
        let folder = tempfile::Builder::new().prefix("assize-").tempdir_in(parent).step(parent.display())?;
        let mut readable: Vec<PathBuf> = SYSTEM.iter().chain(DEVICES).chain(&ALSO_READ).map(PathBuf::from).collect();
        readable.push(folder.path().into());
        let layout = setup.layout.clone();
        let mut lodging = Self { user, folder, readable, moved: vec![SCRATCH.into()], layout, _claim };
        lodging.furnish().step("making the sandbox's folder")?;
        lodging.check_access(&setup.hidden)?;
        Ok(lodging)
    }

    fn furnish(&mut self) -> io::Result<()> {
        chown(self.folder.path(), None, Some(self.user))?;
        fs::set_permissions(self.folder.path(), Permissions::from_mode(0o750))?;
        fs::create_dir(self.scratch())?;
        fs::set_permissions(self.scratch(), Permissions::from_mode(0o777))?;
        for bind in &self.layout.binds {
            if bind.source == bind.target {
                self.readable.push(bind.source.clone());
            } else {
                let target = bind.target.to_string_lossy().into_owned();
                link_or_copy(&bind.source, &self.real(&target))?;
                self.moved.push(target);
            }
        }
        Ok(())
    }

    fn check_access(&self, hidden: &[PathBuf]) -> Result<(), Fault> {
        if let Some(closed) = self.readable.iter().find_map(|path| closed_folder(path.parent()?)) {
            let closed = closed.display();
            return Err(Fault::explained(format!(
                "programs need files under {closed}, which is closed to them; run: chmod o+x {closed}"
            )));
        }
        // Landlock cannot take back a part of what it allows.
        let is_shown = |path: &&PathBuf| self.readable.iter().any(|readable| path.starts_with(readable));
        match hidden.iter().filter(is_shown).find(|path| closed_folder(path).is_none()) {
            Some(path) => {
                Err(Fault::explained(format!("programs could read {0}; run: chmod o-rwx {0}", path.display())))
            }
            None => Ok(()),
        }
    }

    fn real(&self, inside: &str) -> PathBuf {
        self.folder.path().join(inside.trim_start_matches('/'))
    }

    pub fn scratch(&self) -> PathBuf {
        self.real(SCRATCH)
    }

    /// What scratch holds, or `None` if that is more than it may. No mount bounds it here.
    pub fn scratch_bytes(&self) -> Option<u64> {
        let mut entries = WalkDir::new(self.scratch()).into_iter().flatten();
        let counted = entries.by_ref().take(self.layout.scratch_inodes as usize);
        let bytes = counted.flat_map(|entry| entry.metadata()).map(|file| file.blocks() * 512).sum();
        (entries.next().is_none() && bytes <= 2 * self.layout.scratch_bytes).then_some(bytes)
    }

    /// Puts the real paths in place of the layout's, also in a setting such as `HOME=/scratch`, and in a list.
    pub fn translate(&self, launch: &mut Launch) {
        let translated = |part: &str| {
            let path = Path::new(part.trim_end_matches(['=', ':']));
            let is_moved = self.moved.iter().any(|moved| path.starts_with(moved));
            if is_moved { format!("{}{part}", self.folder.path().display()) } else { part.to_owned() }
        };
        for word in launch.argv.iter_mut().chain(&mut launch.env).chain([&mut launch.directory]) {
            let text: String = word.to_string_lossy().split_inclusive(['=', ':']).map(translated).collect();
            *word = CString::new(text).expect("neither a word nor a path holds a null");
        }
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }
}
