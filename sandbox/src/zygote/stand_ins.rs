//! Calls that never reach the kernel, and yet must not answer `ENOSYS`, at which ordinary libraries would give up.

use super::filter::{Calls, always, argument_in};
use crate::spec::Layout;
use libc::*;
use seccompiler::BackendError;

const SUCCESS: c_int = 0;

/// A lock or a hint on a system file would show in every sandbox. A lone process cannot tell that its lock is not set.
fn without_effect(has_namespaces: bool) -> Result<Calls, BackendError> {
    let mut calls = always(&[SYS_flock, SYS_fadvise64, SYS_readahead, SYS_sync, SYS_syncfs, SYS_sync_file_range]);
    calls.push((SYS_fcntl, argument_in(1, u32::MAX, &[F_SETLK, F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW])?));
    // The operator says which cores programs get.
    calls.extend(always(&[SYS_sched_setaffinity]));
    if !has_namespaces {
        // There a run is known by its process group, which nothing may leave.
        calls.extend(always(&[SYS_setpgid, SYS_setsid]));
    }
    Ok(calls)
}

/// As on a file system without them. An extended attribute could outlast its run.
#[rustfmt::skip]
fn unsupported(has_namespaces: bool) -> Calls {
    let mut calls = always(&[
        SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr, SYS_flistxattr,
        SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr,
    ]);
    if !has_namespaces {
        // Scratch is on a disk there, which this could fill between two polls.
        calls.extend(always(&[SYS_fallocate]));
    }
    calls
}

/// Each error number, with the calls that answer it.
pub(super) fn by_answer(layout: &Layout, has_namespaces: bool) -> Result<Vec<(c_int, Calls)>, BackendError> {
    let mut answers = vec![
        (SUCCESS, without_effect(has_namespaces)?),
        (EOPNOTSUPP, unsupported(has_namespaces)),
        // It would lend a pipe the pages of a system file. After this error, libraries copy by hand.
        (EINVAL, always(&[SYS_sendfile])),
    ];
    if layout.loopback {
        // Open MPI goes on without IPv6 only after this very error.
        answers.push((EAFNOSUPPORT, vec![(SYS_socket, argument_in(0, u32::MAX, &[AF_INET6])?)]));
    }
    Ok(answers)
}
