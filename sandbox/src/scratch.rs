//! The judge's side of a sandbox's scratch folder. No link that a program planted there is ever followed.

use nix::{
    dir::{Dir, Type},
    errno::Errno,
    fcntl::{OFlag, OpenHow, ResolveFlag, openat2},
    sys::{
        stat::{FileStat, Mode, fchmod, fstat, futimens, mkdirat},
        statvfs::fstatvfs,
        time::TimeSpec,
    },
    unistd::{UnlinkatFlags, symlinkat, unlinkat},
};
use std::{
    ffi::OsStr,
    fs::{self, File},
    io::{self, Read},
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::ffi::OsStrExt,
    },
    path::{Path, PathBuf},
};

const MAX_DEPTH: usize = 32;
const MAX_EMPTIED_INODES: u64 = 256;
const OPEN_TO_ALL: Mode = Mode::from_bits_truncate(0o777);

/// Paths are relative to [`crate::SCRATCH`]. The folder is empty at the start of every lease.
pub struct Scratch {
    root: OwnedFd,
    clean: FileStat,
    /// `None` where the folder is not a mount of its own.
    free_inodes: Option<u64>,
}

impl Scratch {
    pub(crate) fn new(root: OwnedFd, is_a_mount: bool) -> io::Result<Self> {
        futimens(&root, &TimeSpec::new(0, 0), &TimeSpec::new(0, 0))?;
        Ok(Self { clean: fstat(&root)?, free_inodes: is_a_mount.then_some(fstatvfs(&root)?.files_free()), root })
    }

    fn resolve(&self, path: &Path, flags: OFlag) -> nix::Result<OwnedFd> {
        let rules = ResolveFlag::RESOLVE_BENEATH | ResolveFlag::RESOLVE_NO_SYMLINKS | ResolveFlag::RESOLVE_NO_XDEV;
        let how = OpenHow::new().flags(flags | OFlag::O_CLOEXEC | OFlag::O_NONBLOCK).resolve(rules);
        openat2(&self.root, &Path::new(".").join(path), how)
    }

    /// Makes a folder, and its parents, that the program may write in.
    pub fn create_folder(&self, path: &Path) -> io::Result<()> {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Ok(()) };
        self.create_folder(parent)?;
        match mkdirat(self.resolve(parent, OFlag::O_DIRECTORY)?, name, OPEN_TO_ALL) {
            Err(Errno::EEXIST) => Ok(()),
            made => Ok(made.and_then(|()| fchmod(self.resolve(path, OFlag::O_DIRECTORY)?, OPEN_TO_ALL))?),
        }
    }

    /// Places a file that the program may read, change and run.
    pub fn put(&self, path: &Path, content: &mut impl Read) -> io::Result<()> {
        self.create_folder(path.parent().unwrap_or(Path::new("")))?;
        let mut file = File::from(self.resolve(path, OFlag::O_WRONLY | OFlag::O_CREAT | OFlag::O_TRUNC)?);
        fchmod(&file, OPEN_TO_ALL)?;
        io::copy(content, &mut file).map(drop)
    }

    /// Places a symbolic link, unless something has its name.
    pub fn link(&self, path: &Path, target: &Path) -> io::Result<()> {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Ok(()) };
        match symlinkat(target, self.resolve(parent, OFlag::O_DIRECTORY)?, name) {
            Err(Errno::EEXIST) => Ok(()),
            made => Ok(made?),
        }
    }

    /// Opens a regular file. Anything else, a link included, is `None`.
    pub fn open(&self, path: &Path) -> io::Result<Option<File>> {
        match self.resolve(path, OFlag::O_RDONLY) {
            Ok(descriptor) => {
                let file = File::from(descriptor);
                Ok(file.metadata()?.is_file().then_some(file))
            }
            Err(Errno::ENOENT | Errno::ELOOP | Errno::ENOTDIR | Errno::EACCES) => Ok(None),
            Err(errno) => Err(errno.into()),
        }
    }

    pub fn remove(&self, path: &Path) -> io::Result<()> {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Ok(()) };
        Ok(unlinkat(self.resolve(parent, OFlag::O_DIRECTORY)?, name, UnlinkatFlags::NoRemoveDir)?)
    }

    /// The regular files under a folder, relative to it and sorted.
    pub fn files(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        let mut pending = vec![PathBuf::new()];
        while let Some(relative) = pending.pop() {
            let Ok(descriptor) = self.resolve(&folder.join(&relative), OFlag::O_DIRECTORY) else { continue };
            for entry in Dir::from_fd(descriptor)? {
                let entry = entry?;
                let name = OsStr::from_bytes(entry.file_name().to_bytes());
                match entry.file_type() {
                    Some(Type::File) => found.push(relative.join(name)),
                    Some(Type::Directory) if name != "." && name != ".." && relative.iter().count() < MAX_DEPTH => {
                        pending.push(relative.join(name));
                    }
                    _ => {}
                }
            }
        }
        found.sort();
        Ok(found)
    }

    /// Empties the folder. After an error the sandbox must not be used again.
    pub(crate) fn reset(&mut self) -> io::Result<()> {
        let marks =
            |stat: &FileStat| (stat.st_mode, stat.st_mtime, stat.st_mtime_nsec, stat.st_atime, stat.st_atime_nsec);
        let free_now = fstatvfs(&self.root)?.files_free();
        let used_inodes = self.free_inodes.map(|free| free - free_now);
        if used_inodes == Some(0) && marks(&fstat(&self.root)?) == marks(&self.clean) {
            return Ok(());
        }
        if used_inodes > Some(MAX_EMPTIED_INODES) {
            return Err(io::Error::other("dropping the mount is cheaper than emptying it"));
        }
        // No process is alive inside, and `remove_dir_all` does not follow links.
        for entry in fs::read_dir(format!("/proc/self/fd/{}", self.root.as_raw_fd()))? {
            let entry = entry?;
            if entry.file_type()?.is_dir() { fs::remove_dir_all(entry.path()) } else { fs::remove_file(entry.path()) }?;
        }
        fchmod(&self.root, Mode::from_bits_truncate(self.clean.st_mode))?;
        Ok(futimens(&self.root, &TimeSpec::new(0, 0), &TimeSpec::new(0, 0))?)
    }
}
