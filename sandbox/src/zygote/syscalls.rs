//! The system-call allow-list. Every other call answers `ENOSYS`, which libraries take as a cue to fall back.
//!
//! Left out on purpose, because namespaces do not separate them or they widen the kernel's attack surface:
//! sockets (but for IPv4 where there is loopback), keyrings, file locks, io_uring, System V and POSIX IPC, `memfd_create`, `mincore`,
//! extended attributes, inotify, `ptrace`, BPF, `perf_event_open`, `userfaultfd`, mounts, `unshare` and `clone3`,
//! whose flags a filter cannot read. x32 calls match nothing here; a call of another architecture kills.

use crate::spec::Layout;
use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};
use std::collections::BTreeMap;

#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    // Descriptors that the program already holds.
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_lseek,
    SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_fsync, SYS_fdatasync,
    // Its own memory, which is polled.
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_membarrier,
    // Looking at files; the mounts decide which exist.
    SYS_openat, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2,
    SYS_readlinkat, SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir,
    // Changing files; only scratch is writable.
    SYS_mkdirat, SYS_unlinkat, SYS_renameat, SYS_renameat2, SYS_linkat, SYS_symlinkat, SYS_truncate, SYS_ftruncate,
    SYS_fallocate, SYS_fchmod, SYS_fchmodat, SYS_utimensat, SYS_umask,
    // Threads and their locks.
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield,
    // Event loops, in Node, Go and the JVM.
    SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_epoll_pwait2, SYS_eventfd2,
    // Clocks, sleeps and alarms.
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_nanosleep, SYS_clock_nanosleep, SYS_times,
    SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_gettime, SYS_timer_delete,
    // Signals; the PID namespace holds nobody else to send them to.
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigpending,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_restart_syscall, SYS_kill, SYS_tkill, SYS_tgkill,
    // Facts about itself and the machine, which runtimes read at start.
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getsid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
    SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_getrusage, SYS_getpriority, SYS_getcpu, SYS_getrandom, SYS_uname,
    SYS_sysinfo, SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_get_priority_min,
    SYS_sched_get_priority_max,
    // Starting and ending. A new image keeps every restriction.
    SYS_execve, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_setpgid,
    // The zygote's own socket, which no program inherits.
    SYS_recvmsg, SYS_sendmsg,
];

/// Older spellings of the calls above, which aarch64 never had, and x86's thread-local storage.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const ALLOWED_HERE: &[c_long] = &[
    SYS_open, SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_mkdir, SYS_rmdir,
    SYS_unlink, SYS_rename, SYS_link, SYS_symlink, SYS_chmod, SYS_dup2, SYS_pipe, SYS_poll, SYS_select,
    SYS_epoll_create, SYS_epoll_wait, SYS_time, SYS_alarm, SYS_pause, SYS_getpgrp, SYS_getrlimit,
    SYS_arch_prctl,
];
#[cfg(target_arch = "aarch64")]
const ALLOWED_HERE: &[c_long] = &[];

#[cfg(target_arch = "x86_64")]
const FORKS: &[c_long] = &[SYS_fork, SYS_vfork];
#[cfg(target_arch = "aarch64")]
const FORKS: &[c_long] = &[];

/// Thread names, and on aarch64 `PR_SVE_SET_VL` and `PR_SVE_GET_VL`, without which older JVMs crash.
const PROCESS_OPTIONS: &[c_int] =
    if cfg!(target_arch = "aarch64") { &[PR_SET_NAME, PR_GET_NAME, 50, 51] } else { &[PR_SET_NAME, PR_GET_NAME] };

type Rules = Result<Vec<SeccompRule>, seccompiler::BackendError>;

/// One rule for each value that an argument's masked low 32 bits may have. The kernel reads no more of these.
fn argument_in(index: u8, mask: u32, values: &[c_int]) -> Rules {
    let rule = |&value: &c_int| {
        let test = SeccompCmpOp::MaskedEq(mask.into());
        SeccompRule::new(vec![SeccompCondition::new(index, SeccompCmpArgLen::Dword, test, (value as u32).into())?])
    };
    values.iter().map(rule).collect()
}

/// The zygote and init pass a namespace flag, which the kernel refuses to a program without their capability.
/// That is how one inherited filter lets them start a process and lets the program start only threads.
fn clone_rules(may_fork: bool) -> Rules {
    let namespaces =
        CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWUTS | CLONE_NEWCGROUP | CLONE_NEWPID | CLONE_NEWIPC;
    let mut allowed = vec![CLONE_THREAD, CLONE_NEWPID, CLONE_NEWUTS];
    allowed.extend(may_fork.then_some(0));
    argument_in(0, (namespaces | CLONE_THREAD) as u32, &allowed)
}

fn equals(index: u8, mask: u32, value: c_int) -> Result<SeccompCondition, seccompiler::BackendError> {
    SeccompCondition::new(index, SeccompCmpArgLen::Dword, SeccompCmpOp::MaskedEq(mask.into()), value as u64)
}

/// At a limit of 0, a crash would be piped to the host's crash handler after all.
fn is_not_core_limit(index: u8) -> Result<SeccompCondition, seccompiler::BackendError> {
    SeccompCondition::new(index, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, RLIMIT_CORE as u64)
}

/// Its own limits only, since init has the same user id.
fn limit_rules() -> Rules {
    let only_reads = SeccompCondition::new(2, SeccompCmpArgLen::Qword, SeccompCmpOp::Eq, 0)?;
    [is_not_core_limit(1)?, only_reads]
        .into_iter()
        .map(|test| SeccompRule::new(vec![equals(0, u32::MAX, 0)?, test]))
        .collect()
}

fn of_ipv6() -> Result<SeccompRule, seccompiler::BackendError> {
    SeccompRule::new(vec![equals(0, u32::MAX, AF_INET6)?])
}

fn apply(
    rules: BTreeMap<c_long, Vec<SeccompRule>>,
    otherwise: SeccompAction,
    matched: SeccompAction,
) -> Result<(), seccompiler::Error> {
    let filter = SeccompFilter::new(rules, otherwise, matched, std::env::consts::ARCH.try_into()?)?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}

/// TCP, and the datagram socket through which interfaces are listed. No other protocol, since each is kernel code
/// that a program could load, and of socket options only those that Open MPI sets.
fn loopback_rules() -> Result<Vec<(c_long, Vec<SeccompRule>)>, seccompiler::BackendError> {
    let plain =
        |kind| SeccompRule::new(vec![equals(0, u32::MAX, AF_INET)?, equals(1, 0xf, kind)?, equals(2, u32::MAX, 0)?]);
    let option = |(level, name)| SeccompRule::new(vec![equals(1, u32::MAX, level)?, equals(2, u32::MAX, name)?]);
    let general = [SO_REUSEADDR, SO_RCVTIMEO, SO_KEEPALIVE, SO_ERROR].map(|name| (SOL_SOCKET, name));
    let options = || general.into_iter().chain([(SOL_TCP, TCP_NODELAY)]).map(option).collect::<Rules>();
    let calls =
        [SYS_bind, SYS_listen, SYS_accept, SYS_accept4, SYS_connect, SYS_shutdown, SYS_getsockname, SYS_getpeername];
    let filtered = [
        (SYS_socket, vec![plain(SOCK_STREAM)?, plain(SOCK_DGRAM)?, of_ipv6()?]),
        (SYS_setsockopt, options()?),
        (SYS_getsockopt, options()?),
    ];
    Ok(calls.map(|call| (call, Vec::new())).into_iter().chain(filtered).collect())
}

pub(super) fn install(layout: &Layout) -> Result<(), seccompiler::Error> {
    let may_fork = layout.may_fork;
    let mut rules: BTreeMap<_, _> = ALLOWED.iter().chain(ALLOWED_HERE).map(|&call| (call, Vec::new())).collect();
    // Asking whether a stream is a terminal or has data, and descriptor flags.
    let mut requests =
        [TCGETS, TCGETS2, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX].map(|request| request as c_int).to_vec();
    if layout.loopback {
        let of_interfaces =
            [SIOCGIFCONF, SIOCGIFFLAGS, SIOCGIFINDEX, SIOCGIFADDR, SIOCGIFNETMASK, SIOCGIFHWADDR, SIOCGIFMTU];
        requests.extend(of_interfaces.map(|request| request as c_int));
        rules.extend(loopback_rules()?);
        // Open MPI goes on without IPv6 only after this very error, so the allow-list leaves it to a filter of its own.
        apply(
            [(SYS_socket, vec![of_ipv6()?])].into(),
            SeccompAction::Allow,
            SeccompAction::Errno(EAFNOSUPPORT as u32),
        )?;
    }
    // No locks, leases, signal owners or pipe sizes.
    let commands = [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL];
    rules.extend([
        (SYS_clone, clone_rules(may_fork)?),
        (SYS_ioctl, argument_in(1, u32::MAX, &requests)?),
        (SYS_fcntl, argument_in(1, u32::MAX, &commands)?),
        (SYS_prctl, argument_in(0, u32::MAX, PROCESS_OPTIONS)?),
        (SYS_prlimit64, limit_rules()?),
        #[cfg(target_arch = "x86_64")]
        (SYS_setrlimit, vec![SeccompRule::new(vec![is_not_core_limit(0)?])?]),
    ]);
    if may_fork {
        // Build tools start, detach and copy, and Rust's process spawning talks over a connected pair.
        let tools = [SYS_setsid, SYS_copy_file_range, SYS_recvfrom, SYS_sendto];
        rules.extend(FORKS.iter().chain(&tools).map(|&call| (call, Vec::new())));
        let connected = |kind| SeccompRule::new(vec![equals(0, u32::MAX, AF_UNIX)?, equals(1, 0xf, kind)?]);
        rules.insert(SYS_socketpair, vec![connected(SOCK_STREAM)?, connected(SOCK_SEQPACKET)?]);
    }
    apply(rules, SeccompAction::Errno(ENOSYS as u32), SeccompAction::Allow)
}
