//! The far side of the socket: the launcher, and the zygote that it forks. Both are single-threaded.

mod filter;
mod init;
mod lockdown;
mod lodging;
mod loopback;
mod repeat;
mod root;
mod stand_ins;
mod syscalls;
mod usage;

use crate::{
    cgroup::{Cgroup, KillCounter, Shortage},
    channel::{Channel, Reply, Request, Setup},
    error::{Fault, Obstacle, Step},
    spec::SCRATCH,
};
use lodging::Lodging;
use nix::{
    sched::{CloneFlags, unshare},
    sys::{
        signal::{SigHandler, SigSet, Signal, killpg, signal},
        stat::{Mode, umask},
        wait::{Id, WaitPidFlag, waitid, waitpid},
    },
    unistd::{ForkResult, Pid, dup2_stdin, fork, sethostname, setsid},
};
use repeat::Tracer;
use std::{
    env,
    fs::{self, File},
    io,
    mem::ManuallyDrop,
    os::fd::AsFd,
    process,
};

pub(crate) const LAUNCHER_NAME: &str = "assize-sandbox";

/// Call this first in `main`, before any thread starts. In a process that a [`crate::Pool`] started, it never returns.
pub fn enter_if_launcher() {
    if env::args_os().next().is_none_or(|name| name != LAUNCHER_NAME) {
        // An ignored SIGCHLD is inherited, and would make every `wait` fail.
        restore_default(Signal::SIGCHLD);
        return;
    }
    let Ok(mut channel) = take_socket() else { process::exit(1) };
    if let Err(reason) = launch(&mut channel) {
        let _ = channel.send(&Reply::Failed(reason), &[]);
        process::exit(1);
    }
    process::exit(0);
}

fn restore_default(which: Signal) {
    // SAFETY: the default action runs no code of ours. It fails only for SIGKILL and SIGSTOP, which always have it.
    let _ = unsafe { signal(which, SigHandler::SigDfl) };
}

/// Moves the socket off standard input, and closes whatever else the judge's own parent left open.
fn take_socket() -> io::Result<Channel> {
    // SAFETY: this process has opened nothing yet, so no Rust value owns a descriptor above 2.
    nix::Error::result(unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) })?;
    let socket = io::stdin().as_fd().try_clone_to_owned()?;
    dup2_stdin(File::open("/dev/null")?)?;
    Ok(Channel::new(socket))
}

fn leave_namespaces(kinds: CloneFlags, doing: &str) -> Result<(), Fault> {
    let left = unshare(kinds);
    let obstacle = if left == Err(nix::Error::ENOSPC) { Obstacle::NamespaceLimit } else { Obstacle::Unknown };
    left.step_blaming(obstacle, doing)
}

fn launch(channel: &mut Channel) -> Result<(), Fault> {
    let Request::Setup(setup) = channel.receive().step("reading the set-up")?.0 else {
        return Err(Fault::new(Obstacle::Unknown, "the first message was not a set-up"));
    };
    // If the machine runs short, sandboxes go first.
    let _ = fs::write("/proc/self/oom_score_adj", "1000");
    let lodging = setup.lodge_in.as_ref().map(|parent| Lodging::new(&setup, parent)).transpose()?;
    if lodging.is_none() {
        leave_namespaces(CloneFlags::CLONE_NEWUSER, "creating a user namespace")?;
        channel.send(&Reply::MapIds, &[]).step("asking for user ids")?;
        channel.receive::<Request>().step("waiting for user ids")?;
        leave_namespaces(CloneFlags::CLONE_NEWPID, "creating a PID namespace")?;
    }
    let cgroup = setup.cgroup.as_ref().map(|parent| parent.create(setup.layout.memory_bytes));
    let cgroup = cgroup.transpose().step_blaming(Obstacle::Cgroup, "creating a cgroup")?;

    // SAFETY: the launcher has one thread, so the child may run any code.
    match unsafe { fork() } {
        Ok(ForkResult::Child) => {
            // The launcher removes the folder.
            let lodging = ManuallyDrop::new(lodging);
            let kills = cgroup.map(Cgroup::join).transpose().step("joining the cgroup")?;
            serve(channel, &setup, lodging.as_ref(), kills)
        }
        forked => {
            if let Ok(ForkResult::Parent { child }) = forked {
                outlive(child, lodging.is_none());
            }
            if let Some(cgroup) = cgroup {
                if cgroup.kills.shortage() == Some(Shortage::Own) {
                    let _ = channel.send(&Reply::OutOfMemory, &[]);
                }
                cgroup.remove();
            }
            forked.map(drop).step("starting the zygote")
        }
    }
}

/// The zygote's death takes every run with it. In a PID namespace, the kernel sees to that.
fn outlive(zygote: Pid, has_namespaces: bool) {
    // Until the zygote is reaped, its id names its session and no other.
    while waitid(Id::Pid(zygote), WaitPidFlag::WEXITED | WaitPidFlag::WNOWAIT) == Err(nix::Error::EINTR) {}
    if !has_namespaces {
        usage::groups_in(zygote).into_iter().for_each(|group| _ = killpg(group, Signal::SIGKILL));
    }
    let _ = waitpid(zygote, None);
}

fn enter_namespaces(setup: &Setup) -> Result<(), Fault> {
    let namespaces = CloneFlags::CLONE_NEWNS
        | CloneFlags::CLONE_NEWNET
        | CloneFlags::CLONE_NEWIPC
        | CloneFlags::CLONE_NEWUTS
        | CloneFlags::CLONE_NEWCGROUP;
    leave_namespaces(namespaces, "creating namespaces")?;
    if setup.layout.loopback {
        loopback::bring_up().step("bringing up loopback")?;
    }
    sethostname("sandbox").step("naming the host")?;
    root::enter(&setup.layout, &setup.hidden)
}

/// Shows in a process that starts no program whether one could be locked down.
fn rehearse_lockdown(channel: &Channel, lodging: &Lodging) -> Result<(), Fault> {
    // SAFETY: the zygote has one thread, so the child may run any code.
    match unsafe { fork() }.step("forking")? {
        ForkResult::Child => {
            let _ = lockdown::apply_in(lodging).map_err(|reason| channel.send(&Reply::Failed(reason), &[]));
            process::exit(0)
        }
        ForkResult::Parent { child } => waitpid(child, None).map(drop).step("trying the restrictions"),
    }
}

/// The zygote.
fn serve(
    channel: &mut Channel,
    setup: &Setup,
    lodging: Option<&Lodging>,
    kills: Option<KillCounter>,
) -> Result<(), Fault> {
    setsid().step("leaving the terminal")?;
    umask(Mode::from_bits_truncate(0o022));
    if lodging.is_none() {
        enter_namespaces(setup)?;
    }
    // Programs start with default signals, and an init without handlers cannot be signalled from inside.
    Signal::iterator().for_each(restore_default);
    SigSet::empty().thread_set_mask().step("unblocking signals")?;
    let scratch = File::open(lodging.map_or(SCRATCH.into(), Lodging::scratch)).step("opening scratch")?;
    let prefix = lodging.map(|lodging| lodging.folder.path().to_string_lossy().into_owned());
    channel.send(&Reply::Scratch { prefix }, &[scratch.as_fd()]).step("handing over scratch")?;

    let tracer = setup.layout.repeatable.then(Tracer::new);
    let landlock = match lodging {
        None => lockdown::apply(&setup.layout, setup.switch_user, tracer.map(|tracer| tracer.key))?,
        Some(lodging) => rehearse_lockdown(channel, lodging).map(|()| true)?,
    };
    channel.send(&Reply::Ready { landlock }, &[]).step("reporting ready")?;
    let memory_limit = setup.layout.memory_bytes;
    let mut runner = init::Runner::new(init::Watcher { memory_limit, scratch, kills, lodging, tracer });
    while let Ok((request, streams)) = channel.receive() {
        if let Request::Run(mut launch) = request {
            lodging.inspect(|lodging| lodging.translate(&mut launch));
            runner.run(channel, &launch, streams)?;
        }
    }
    Ok(())
}
