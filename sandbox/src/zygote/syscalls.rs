//! The system-call allow-list. Every other call answers `ENOSYS`, which libraries take as a cue to fall back.
//!
//! Left out on purpose, because namespaces do not separate them or they widen the kernel's attack surface:
//! sockets (but for connected pairs, and IPv4 where there is loopback), keyrings, io_uring, System V and POSIX IPC,
//! `memfd_create`, `mincore`, `splice`, inotify, BPF, `perf_event_open`, `userfaultfd`, mounts, `unshare` and `clone3`,
//! whose flags a filter cannot read. x32 calls match nothing here; a call of another architecture kills.

use super::{
    filter::{Calls, Rules, always, apply, argument_in, equals, is_exactly},
    stand_ins,
};
use crate::spec::Layout;
use libc::*;
use seccompiler::{BackendError, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompRule};

#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    // Descriptors that the program already holds.
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_lseek,
    SYS_close, SYS_close_range, SYS_dup, SYS_dup2, SYS_dup3, SYS_pipe, SYS_pipe2, SYS_fsync, SYS_fdatasync,
    // Its own memory, which is polled.
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_membarrier,
    // Looking at files; the mounts decide which exist.
    SYS_open, SYS_openat, SYS_stat, SYS_lstat, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs,
    SYS_access, SYS_faccessat, SYS_faccessat2, SYS_readlink, SYS_readlinkat, SYS_getdents, SYS_getdents64,
    SYS_getcwd, SYS_chdir, SYS_fchdir,
    // Changing files; only scratch is writable, and without a capability no file can be given away.
    SYS_creat, SYS_mkdir, SYS_mkdirat, SYS_rmdir, SYS_unlink, SYS_unlinkat, SYS_rename, SYS_renameat, SYS_renameat2,
    SYS_link, SYS_linkat, SYS_symlink, SYS_symlinkat, SYS_truncate, SYS_ftruncate, SYS_fallocate, SYS_copy_file_range,
    SYS_chmod, SYS_fchmod, SYS_fchmodat, SYS_chown, SYS_lchown, SYS_fchown, SYS_fchownat, SYS_utime, SYS_utimes,
    SYS_futimesat, SYS_utimensat, SYS_umask,
    // Threads, their locks and their local storage.
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield, SYS_arch_prctl,
    // Event loops.
    SYS_poll, SYS_ppoll, SYS_select, SYS_pselect6, SYS_epoll_create, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_wait,
    SYS_epoll_pwait, SYS_epoll_pwait2, SYS_eventfd, SYS_eventfd2, SYS_signalfd4,
    // A connected pair, by which an event loop wakes itself. Without `sendmsg` it carries no descriptors.
    SYS_sendto, SYS_recvfrom, SYS_recvmsg, SYS_shutdown, SYS_getsockname, SYS_getpeername,
    // Clocks, sleeps and alarms.
    SYS_time, SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_nanosleep, SYS_clock_nanosleep, SYS_times,
    SYS_alarm, SYS_pause, SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_gettime,
    SYS_timer_getoverrun, SYS_timer_delete, SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime,
    // Signals; its PID namespace, or its user, has nobody else to send them to.
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigpending,
    SYS_rt_sigtimedwait, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo, SYS_sigaltstack, SYS_restart_syscall,
    SYS_kill, SYS_tkill, SYS_tgkill,
    // Facts about itself and the machine, which runtimes read at start.
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getpgrp, SYS_getsid, SYS_getuid, SYS_geteuid, SYS_getgid,
    SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_getrlimit, SYS_getrusage, SYS_getpriority,
    SYS_getcpu, SYS_getrandom, SYS_uname, SYS_sysinfo, SYS_sched_getaffinity, SYS_sched_getparam,
    SYS_sched_getscheduler, SYS_sched_get_priority_min, SYS_sched_get_priority_max, SYS_sched_rr_get_interval,
    // Without a capability these can only keep the ids as they are.
    SYS_setuid, SYS_setgid, SYS_setreuid, SYS_setregid, SYS_setresuid, SYS_setresgid,
    // Starting and ending. A new image keeps every restriction.
    SYS_execve, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_setpgid, SYS_setsid,
];

/// The zygote and init pass a namespace flag, which the kernel refuses to a program without their capability.
/// That is how one inherited filter lets them start a process and lets the program start only threads.
fn clone_rules(may_fork: bool) -> Rules {
    let namespaces =
        CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWUTS | CLONE_NEWCGROUP | CLONE_NEWPID | CLONE_NEWIPC;
    let mut allowed = vec![CLONE_THREAD, CLONE_NEWPID, CLONE_NEWUTS];
    allowed.extend(may_fork.then_some(0));
    argument_in(0, (namespaces | CLONE_THREAD) as u32, &allowed)
}

/// At a limit of 0, a crash would be piped to the host's crash handler after all.
fn is_not_core_limit(index: u8) -> Result<SeccompCondition, BackendError> {
    SeccompCondition::new(index, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, RLIMIT_CORE as u64)
}

/// What a program may call itself. Init has the same user id, and so must not be named.
fn own_ids(has_namespaces: bool) -> &'static [c_int] {
    if has_namespaces { &[0, 2] } else { &[0] }
}

fn limit_rules(own_ids: &[c_int]) -> Rules {
    let only_reads = is_exactly(2, 0)?;
    let harmless = [is_not_core_limit(1)?, only_reads];
    let each = own_ids.iter().flat_map(|id| harmless.iter().map(move |test| (*id, test.clone())));
    each.map(|(id, test)| SeccompRule::new(vec![equals(0, u32::MAX, id)?, test])).collect()
}

fn priority_rules(own_ids: &[c_int]) -> Rules {
    let rule = |&id| SeccompRule::new(vec![equals(0, u32::MAX, PRIO_PROCESS as c_int)?, equals(1, u32::MAX, id)?]);
    own_ids.iter().map(rule).collect()
}

/// A datagram socket is left out, since it can send to any address.
fn pair_rules() -> Rules {
    let connected = |kind| SeccompRule::new(vec![equals(0, u32::MAX, AF_UNIX)?, equals(1, 0xf, kind)?]);
    [SOCK_STREAM, SOCK_SEQPACKET].into_iter().map(connected).collect()
}

fn option_rules(options: &[(c_int, c_int)]) -> Rules {
    let rule = |&(level, name)| SeccompRule::new(vec![equals(1, u32::MAX, level)?, equals(2, u32::MAX, name)?]);
    options.iter().map(rule).collect()
}

/// TCP, and the datagram socket through which interfaces are listed. No other protocol, since each is kernel code
/// that a program could load, and of socket options only those that Open MPI sets.
fn loopback_calls() -> Result<Calls, BackendError> {
    let plain =
        |kind| SeccompRule::new(vec![equals(0, u32::MAX, AF_INET)?, equals(1, 0xf, kind)?, equals(2, u32::MAX, 0)?]);
    let general = [SO_REUSEADDR, SO_RCVTIMEO, SO_KEEPALIVE].map(|name| (SOL_SOCKET, name));
    let options = [&general[..], &[(SOL_TCP, TCP_NODELAY)]].concat();
    let mut calls = always(&[SYS_bind, SYS_listen, SYS_accept, SYS_accept4, SYS_connect]);
    calls.extend([
        (SYS_socket, vec![plain(SOCK_STREAM)?, plain(SOCK_DGRAM)?]),
        (SYS_setsockopt, option_rules(&options)?),
        (SYS_getsockopt, option_rules(&options)?),
    ]);
    Ok(calls)
}

/// Asking whether a stream is a terminal or has data, and descriptor flags.
fn ioctl_rules(has_loopback: bool) -> Rules {
    let mut requests = vec![TCGETS, TCGETS2, TIOCGWINSZ, TIOCGPGRP, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX];
    if has_loopback {
        requests.extend([SIOCGIFCONF, SIOCGIFFLAGS, SIOCGIFINDEX, SIOCGIFADDR, SIOCGIFNETMASK]);
        requests.extend([SIOCGIFHWADDR, SIOCGIFMTU]);
    }
    argument_in(1, u32::MAX, &requests.into_iter().map(|request| request as c_int).collect::<Vec<_>>())
}

fn allowed(layout: &Layout, has_namespaces: bool, trace_key: Option<u64>) -> Result<Calls, BackendError> {
    // No leases, signal owners or pipe sizes. Asking about a lock shows none of another sandbox, since none is set.
    let commands = [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_OFD_GETLK, F_GETPIPE_SZ];
    let facts = [SO_TYPE, SO_DOMAIN, SO_PROTOCOL, SO_ERROR, SO_SNDBUF, SO_RCVBUF].map(|name| (SOL_SOCKET, name));
    let plain_files = [0, S_IFREG as c_int, S_IFIFO as c_int];
    let mut calls = always(ALLOWED);
    calls.extend([
        (SYS_clone, clone_rules(layout.may_fork)?),
        (SYS_ioctl, ioctl_rules(layout.loopback)?),
        (SYS_fcntl, argument_in(1, u32::MAX, &commands)?),
        (SYS_prctl, argument_in(0, u32::MAX, &[PR_SET_NAME, PR_GET_NAME])?),
        (SYS_prlimit64, limit_rules(own_ids(has_namespaces))?),
        (SYS_setrlimit, vec![SeccompRule::new(vec![is_not_core_limit(0)?])?]),
        (SYS_setpriority, priority_rules(own_ids(has_namespaces))?),
        (SYS_mknod, argument_in(1, S_IFMT, &plain_files)?),
        (SYS_mknodat, argument_in(2, S_IFMT, &plain_files)?),
        (SYS_socketpair, pair_rules()?),
        (SYS_getsockopt, option_rules(&facts)?),
    ]);
    if let Some(key) = trace_key {
        // `ptrace` has four arguments. Only init knows what the fifth must be.
        calls.push((SYS_ptrace, vec![SeccompRule::new(vec![is_exactly(4, key)?])?]));
    }
    if layout.may_fork {
        calls.extend(always(&[SYS_fork, SYS_vfork, SYS_sendmsg]));
    }
    if layout.loopback {
        calls.extend(loopback_calls()?);
    }
    Ok(calls)
}

pub(super) fn install(layout: &Layout, has_namespaces: bool, trace_key: Option<u64>) -> Result<(), seccompiler::Error> {
    let mut calls = allowed(layout, has_namespaces, trace_key)?;
    // A filter has one answer. The allow-list passes these calls, and of all the filters the strictest decides.
    for (errno, answered) in stand_ins::by_answer(layout, has_namespaces)? {
        apply(answered.clone(), SeccompAction::Allow, SeccompAction::Errno(errno as u32))?;
        calls.extend(answered);
    }
    apply(calls, SeccompAction::Errno(ENOSYS as u32), SeccompAction::Allow)
}
