//! The far side of the socket: the launcher, and the zygote that it forks. Both are single-threaded.

mod init;
mod lockdown;
mod loopback;
mod root;
mod syscalls;
mod usage;

use crate::{
    cgroup::{Cgroup, KillCounter, Shortage},
    channel::{Channel, Reply, Request, Setup},
    error::Step,
    spec::SCRATCH,
};
use nix::{
    sched::{CloneFlags, unshare},
    sys::{
        signal::{SigHandler, SigSet, Signal, signal},
        wait::waitpid,
    },
    unistd::{ForkResult, dup2_stdin, fork, sethostname, setsid},
};
use std::{
    env,
    fs::{self, File},
    io,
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

fn launch(channel: &mut Channel) -> Result<(), String> {
    let Request::Setup(setup) = channel.receive().step("reading the set-up")?.0 else {
        return Err("the first message was not a set-up".into());
    };
    // If the machine runs short, sandboxes go first.
    let _ = fs::write("/proc/self/oom_score_adj", "1000");
    unshare(CloneFlags::CLONE_NEWUSER).step("creating a user namespace")?;
    channel.send(&Reply::MapIds, &[]).step("asking for user ids")?;
    channel.receive::<Request>().step("waiting for user ids")?;
    let cgroup = setup.cgroup.as_ref().map(|parent| parent.create(setup.layout.memory_bytes));
    let cgroup = cgroup.transpose().step("creating a cgroup")?;

    // SAFETY: the launcher has one thread, so the child may run any code.
    match unshare(CloneFlags::CLONE_NEWPID).and_then(|()| unsafe { fork() }) {
        Ok(ForkResult::Child) => {
            let kills = cgroup.map(Cgroup::join).transpose().step("joining the cgroup")?;
            serve(channel, &setup, kills)
        }
        forked => {
            if let Ok(ForkResult::Parent { child }) = forked {
                while waitpid(child, None) == Err(nix::Error::EINTR) {}
            }
            if let Some(cgroup) = cgroup {
                if cgroup.kills.shortage() == Some(Shortage::Own) {
                    let _ = channel.send(&Reply::OutOfMemory, &[]);
                }
                cgroup.remove();
            }
            forked.map(drop).step("creating a PID namespace")
        }
    }
}

/// The zygote. It is PID 1 of its namespace, so its death takes every run with it.
fn serve(channel: &mut Channel, setup: &Setup, kills: Option<KillCounter>) -> Result<(), String> {
    let namespaces = CloneFlags::CLONE_NEWNS
        | CloneFlags::CLONE_NEWNET
        | CloneFlags::CLONE_NEWIPC
        | CloneFlags::CLONE_NEWUTS
        | CloneFlags::CLONE_NEWCGROUP;
    unshare(namespaces).step("creating namespaces")?;
    if setup.layout.loopback {
        loopback::bring_up().step("bringing up loopback")?;
    }
    setsid().step("leaving the terminal")?;
    sethostname("sandbox").step("naming the host")?;
    root::enter(&setup.layout, &setup.hidden)?;
    // Programs start with default signals, and an init without handlers cannot be signalled from inside.
    Signal::iterator().for_each(restore_default);
    SigSet::empty().thread_set_mask().step("unblocking signals")?;
    let landlock = lockdown::apply(&setup.layout, setup.switch_user)?;

    let scratch = File::open(SCRATCH).step("opening scratch")?;
    channel.send(&Reply::Ready { landlock }, &[scratch.as_fd()]).step("reporting ready")?;
    let mut runner = init::Runner::new(setup.layout.memory_bytes, scratch, kills);
    while let Ok((request, streams)) = channel.receive() {
        if let Request::Run(launch) = request {
            runner.run(channel, &launch, streams)?;
        }
    }
    Ok(())
}
