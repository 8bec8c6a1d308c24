//! Builds the read-only root, and moves into it.

use crate::{
    error::{Fault, Step},
    spec::{Layout, SCRATCH},
};
use nix::{
    errno::Errno,
    mount::{MntFlags, MsFlags, mount, umount2},
    unistd::{chdir, pivot_root},
};
use std::{
    ffi::CString,
    fs::{self, File},
    io,
    os::{
        fd::AsRawFd,
        unix::{
            ffi::OsStrExt,
            fs::{OpenOptionsExt, symlink},
        },
    },
    path::{Path, PathBuf},
};

/// Programs and libraries only. The rest of `/usr` stays out: `/usr/src/app` is where containers keep their data.
pub(super) const SYSTEM: &[&str] = &[
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/include",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/share",
    "/usr/local/bin",
    "/usr/local/include",
    "/usr/local/lib",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/mime.types",
    "/etc/protocols",
    "/etc/services",
];
pub(super) const DEVICES: &[&str] = &["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];
const LINKS: &[(&str, &str)] = &[
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
    // Named semaphores are files there.
    ("/dev/shm", SCRATCH),
];
/// Libraries look up the user and the host. The machine's own files would tell of its people.
const WRITTEN: &[(&str, &str)] = &[
    ("/etc/passwd", "root:x:0:0::/:/bin/false\nnobody:x:65534:65534:nobody:/scratch:/bin/sh\n"),
    ("/etc/group", "root:x:0:\nnogroup:x:65534:\n"),
    ("/etc/hosts", "127.0.0.1 localhost sandbox\n"),
];
/// Where the new root is assembled. Any folder will do, since every source is opened before it is covered.
const STAGE: &str = "/dev";
const NO_TEXT: Option<&str> = None;
const INERT: MsFlags = MsFlags::MS_NOSUID.union(MsFlags::MS_NODEV);

fn staged(inside: impl AsRef<Path>) -> PathBuf {
    let inside = inside.as_ref();
    Path::new(STAGE).join(inside.strip_prefix("/").unwrap_or(inside))
}

pub(super) fn enter(layout: &Layout, hidden: &[PathBuf]) -> Result<(), Fault> {
    mount(NO_TEXT, "/", NO_TEXT, MsFlags::MS_REC | MsFlags::MS_PRIVATE, NO_TEXT).step("making mounts private")?;
    let mut links: Vec<(&str, PathBuf)> = LINKS.iter().map(|&(name, target)| (name, target.into())).collect();
    let mut binds: Vec<(&Path, &Path)> = Vec::new();
    for &name in SYSTEM.iter().chain(DEVICES) {
        match fs::read_link(name) {
            Ok(target) => links.push((name, target)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(_) => binds.push((name.as_ref(), name.as_ref())),
        }
    }
    for bind in &layout.binds {
        let already_shown = bind.source == bind.target && SYSTEM.iter().any(|folder| bind.source.starts_with(folder));
        if !already_shown {
            binds.push((&bind.source, &bind.target));
        }
    }
    let open =
        |source: &Path| File::options().read(true).custom_flags(libc::O_PATH).open(source).step(source.display());
    let sources: Vec<File> = binds.iter().map(|(source, _)| open(source)).collect::<Result<_, _>>()?;

    mount_new("tmpfs", "/", INERT, "mode=755,size=1m")?;
    for (source, (_, target)) in sources.iter().zip(&binds) {
        bind(source, &staged(target)).step(format_args!("mounting {}", target.display()))?;
    }
    if !staged("/tmp").exists() {
        links.push(("/tmp", SCRATCH.into()));
    }
    for (name, target) in links {
        create_parent(&staged(name)).and_then(|()| symlink(target, staged(name))).step(name)?;
    }
    for (name, text) in WRITTEN.iter().filter(|(name, _)| !staged(name).exists()) {
        create_parent(&staged(name)).and_then(|()| fs::write(staged(name), text)).step(name)?;
    }
    for path in hidden.iter().filter(|path| binds.iter().any(|(from, to)| from == to && path.starts_with(from))) {
        cover(path)?;
    }
    // In a user namespace, a new /proc must keep the host's choice about access times.
    let mount_proc = |times| mount_new("proc", "/proc", INERT | MsFlags::MS_NOEXEC | times, "subset=pid");
    mount_proc(MsFlags::empty()).or_else(|_| mount_proc(MsFlags::MS_NOATIME))?;
    fs::create_dir_all(staged(SCRATCH)).step(SCRATCH)?;
    make_read_only(Path::new(STAGE)).step("making the root read-only")?;
    let scratch = format!("mode=777,size={},nr_inodes={}", layout.scratch_bytes, layout.scratch_inodes);
    mount_new("tmpfs", SCRATCH, INERT | MsFlags::MS_NOATIME, &scratch)?;

    // pivot_root(2) documents this form, which needs no folder for the old root.
    chdir(STAGE).and_then(|()| pivot_root(".", ".")).step("changing the root")?;
    umount2(".", MntFlags::MNT_DETACH).and_then(|()| chdir("/")).step("dropping the old root")
}

fn mount_new(kind: &str, inside: impl AsRef<Path>, flags: MsFlags, options: &str) -> Result<(), Fault> {
    let target = staged(&inside);
    let doing = format!("mounting {}", inside.as_ref().display());
    fs::create_dir_all(&target).step(&doing)?;
    mount(Some(kind), &target, Some(kind), flags, Some(options)).step(&doing)
}

fn cover(path: &Path) -> Result<(), Fault> {
    match staged(path) {
        folder if folder.is_dir() => mount_new("tmpfs", path, INERT, "size=4k"),
        file if file.exists() => {
            mount(Some(&staged("/dev/null")), &file, NO_TEXT, MsFlags::MS_BIND, NO_TEXT).step(path.display())
        }
        _ => Ok(()),
    }
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn bind(source: &File, target: &Path) -> io::Result<()> {
    if source.metadata()?.is_dir() {
        fs::create_dir_all(target)?;
    } else if !target.exists() {
        create_parent(target)?;
        File::create(target)?;
    }
    let by_descriptor = format!("/proc/self/fd/{}", source.as_raw_fd());
    Ok(mount(Some(by_descriptor.as_str()), target, NO_TEXT, MsFlags::MS_BIND | MsFlags::MS_REC, NO_TEXT)?)
}

/// Unlike a remount, this reaches the mounts beneath too.
fn make_read_only(tree: &Path) -> io::Result<()> {
    let path = CString::new(tree.as_os_str().as_bytes())?;
    let attr_set = libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID;
    let attributes = libc::mount_attr { attr_set, attr_clr: 0, propagation: 0, userns_fd: 0 };
    let size = size_of_val(&attributes);
    // SAFETY: both pointers are to live values of the types and size that mount_setattr(2) asks for.
    let result = unsafe {
        libc::syscall(libc::SYS_mount_setattr, libc::AT_FDCWD, path.as_ptr(), libc::AT_RECURSIVE, &attributes, size)
    };
    Ok(Errno::result(result).map(drop)?)
}
