//! One run: a fresh init that starts the program, watches its limits, then kills and reaps everything.
//!
//! Init and the program's first steps borrow the zygote's memory with `CLONE_VM | CLONE_VFORK`. Nothing is copied,
//! and since each parent sleeps meanwhile, only one of the three ever runs our code.

use super::{
    lockdown,
    lodging::Lodging,
    repeat::Tracer,
    usage::{self, Processes},
};
use crate::{
    cgroup::{KillCounter, Shortage},
    channel::{Channel, Launch, Reply},
    error::{Fault, Obstacle, Step},
    spec::{Exceeded, Exit, RunLimits, RunReport},
};
use nix::{
    errno::Errno,
    poll::{PollFd, PollFlags, poll},
    sys::{
        prctl,
        signal::{Signal, kill, killpg},
        statvfs::fstatvfs,
        wait::{WaitPidFlag, WaitStatus, waitpid},
    },
    unistd::{Pid, chdir, dup2_stderr, dup2_stdin, dup2_stdout, setpgid},
};
use std::{
    ffi::{CString, c_char, c_int, c_void},
    fs::File,
    os::fd::{AsFd, FromRawFd, OwnedFd},
    ptr,
    time::{Duration, Instant},
};

const POLL_MILLIS: u8 = 4;
const STACK_BYTES: usize = 256 << 10;
/// However busy the machine, a run ends after this many wall limits.
const WALL_LIMITS_AT_MOST: u32 = 10;

pub(super) struct Runner<'a> {
    watcher: Watcher<'a>,
    init_stack: Vec<u8>,
    program_stack: Vec<u8>,
}

pub(super) struct Watcher<'a> {
    pub memory_limit: u64,
    pub scratch: File,
    pub kills: Option<KillCounter>,
    /// Where there are no namespaces.
    pub lodging: Option<&'a Lodging>,
    pub tracer: Option<Tracer>,
}

impl<'a> Runner<'a> {
    pub fn new(watcher: Watcher<'a>) -> Self {
        Self { watcher, init_stack: vec![0; STACK_BYTES], program_stack: vec![0; STACK_BYTES] }
    }

    /// Init sends the reply itself, so that tearing down its namespace costs the judge no time.
    pub fn run(&mut self, channel: &Channel, launch: &Launch, mut streams: Vec<OwnedFd>) -> Result<(), Fault> {
        let flags = self.watcher.namespace(libc::CLONE_NEWPID) | libc::CLONE_FILES | libc::CLONE_FS;
        let mut init = || {
            let result = self.watcher.supervise(channel, launch, &mut streams, &mut self.program_stack);
            c_int::from(channel.send(&result.unwrap_or_else(Reply::Failed), &[]).is_err())
        };
        let (init, _) = borrow_memory(&mut init, &mut self.init_stack, flags).step("starting init")?;
        match waitpid(init, None) {
            Ok(WaitStatus::Exited(_, 0)) => Ok(()),
            // SAFETY: init may have died holding the allocator, so the zygote ends without touching it.
            _ => unsafe { libc::_exit(1) },
        }
    }
}

impl Watcher<'_> {
    fn namespace(&self, flag: c_int) -> c_int {
        if self.lodging.is_none() { flag } else { 0 }
    }

    fn supervise(
        &self,
        channel: &Channel,
        launch: &Launch,
        streams: &mut Vec<OwnedFd>,
        stack: &mut [u8],
    ) -> Result<Reply, Fault> {
        let scratch_before = self.scratch_bytes();
        if self.lodging.is_some() {
            prctl::set_child_subreaper(true).step("adopting orphans")?;
        }
        let started = Instant::now();
        let (program, ended) = self.start_program(launch, streams, stack)?;
        streams.clear();

        let mut report = RunReport::killed(None);
        while report.exceeded.is_none() {
            // The socket wakes init for a request to stop, and when the judge has died.
            let mut watched = [ended.as_fd(), channel.as_fd()].map(|fd| PollFd::new(fd, PollFlags::POLLIN));
            if poll(&mut watched, POLL_MILLIS).is_ok_and(|ready| ready > 0) {
                break;
            }
            reap(program, libc::WNOHANG, &mut report.exit);
            report.wall = started.elapsed();
            self.sample(program, &launch.limits, self.scratch_bytes().saturating_sub(scratch_before), &mut report);
        }
        report.wall = started.elapsed();
        let _ = match self.lodging {
            // From PID 1 this reaches every other process in the namespace, and none outside it.
            None => kill(Pid::from_raw(-1), Signal::SIGKILL),
            Some(_) => killpg(program, Signal::SIGKILL),
        };
        reap(program, 0, &mut report.exit);

        let (cpu, peak) = usage::reaped();
        report.cpu = report.cpu.max(cpu);
        report.memory_bytes = report.memory_bytes.max(peak);
        let shortage = self.kills.as_ref().filter(|_| report.exit != Exit::Code(0)).and_then(KillCounter::shortage);
        if shortage == Some(Shortage::Own) || report.memory_bytes > self.memory_limit {
            report.exceeded = Some(Exceeded::Memory);
        } else if shortage == Some(Shortage::Outside) {
            return Ok(Reply::Starved);
        } else if report.cpu > launch.limits.cpu {
            report.exceeded = Some(Exceeded::Cpu);
        }
        Ok(Reply::Finished(report))
    }

    fn sample(&self, program: Pid, limits: &RunLimits, scratch_bytes: u64, report: &mut RunReport) {
        let processes = if self.lodging.is_none() { Processes::of_namespace() } else { Processes::of_group(program) };
        report.cpu = report.cpu.max(processes.cpu() + usage::reaped().0);
        report.memory_bytes = report.memory_bytes.max(processes.memory_bytes(self.memory_limit) + scratch_bytes);
        if report.wall > limits.wall + report.queued {
            report.queued = report.queued.max(processes.queued());
        }
        let allowed_wall: Duration = (limits.wall + report.queued).min(limits.wall * WALL_LIMITS_AT_MOST);
        report.exceeded = if report.memory_bytes > self.memory_limit {
            Some(Exceeded::Memory)
        } else if report.cpu > limits.cpu {
            Some(Exceeded::Cpu)
        } else {
            (report.wall > allowed_wall).then_some(Exceeded::Wall)
        };
    }

    fn scratch_bytes(&self) -> u64 {
        if let Some(lodging) = self.lodging {
            return lodging.scratch_bytes().unwrap_or(self.memory_limit + 2 * lodging.layout().scratch_bytes);
        }
        fstatvfs(&self.scratch).map_or(0, |stats| (stats.blocks() - stats.blocks_free()) * stats.fragment_size())
    }

    /// Returns the program's id, and a descriptor that becomes readable when it ends.
    fn start_program(&self, launch: &Launch, streams: &[OwnedFd], stack: &mut [u8]) -> Result<(Pid, OwnedFd), Fault> {
        let ([stdin, stdout, stderr], Some(path)) = (streams, launch.argv.first()) else {
            return Err("it needs a command and three streams").step("starting a run");
        };
        let pointers = |words: &[CString]| -> Vec<*const c_char> {
            words.iter().map(|word| word.as_ptr()).chain([ptr::null()]).collect()
        };
        let argv = pointers(&launch.argv);
        let env = pointers(&launch.env);
        let mut tracer = None;
        let mut prepare = || {
            dup2_stdin(stdin)
                .and_then(|()| dup2_stdout(stdout))
                .and_then(|()| dup2_stderr(stderr))
                .and_then(|()| setpgid(Pid::from_raw(0), Pid::from_raw(0)))
                .and_then(|()| chdir(launch.directory.as_c_str()))
                .step("giving it its streams and its folder")?;
            tracer = self.tracer.filter(|tracer| tracer.volunteer());
            self.lodging.map_or(Ok(()), lockdown::apply_in)
        };
        let mut failure = None;
        let mut execute = || {
            failure = Some(prepare().err().unwrap_or_else(|| {
                // SAFETY: both arrays end in null and point into `launch`, which outlives the call.
                unsafe { libc::execve(path.as_ptr(), argv.as_ptr(), env.as_ptr()) };
                Fault::new(Obstacle::Unknown, Errno::last().desc())
            }));
            127
        };
        // The filter wants a namespace flag here. IPC would not do: before Linux 6.3, those are freed too slowly.
        let flags = self.namespace(libc::CLONE_NEWUTS) | libc::CLONE_PIDFD;
        let (program, ended) = borrow_memory(&mut execute, stack, flags).step("forking")?;
        tracer.inspect(|tracer| tracer.settle(program, launch.env.len()));
        match (failure, ended) {
            (None, Some(ended)) => Ok((program, ended)),
            (None, None) => Err("no pidfd was given").step("forking"),
            (Some(fault), _) => {
                let obstacle = fault.obstacle;
                Err(fault).step_blaming(obstacle, path.to_string_lossy())
            }
        }
    }
}

/// Runs `body` in a child process that shares this one's memory, and returns when it has exited or called `execve`.
fn borrow_memory(
    mut body: &mut dyn FnMut() -> c_int,
    stack: &mut [u8],
    flags: c_int,
) -> nix::Result<(Pid, Option<OwnedFd>)> {
    extern "C" fn enter(body: *mut c_void) -> c_int {
        // SAFETY: this is the pointer passed below, and its owner sleeps until the child is done with it.
        unsafe { (*body.cast::<&mut dyn FnMut() -> c_int>())() }
    }
    let top = stack.as_mut_ptr_range().end.map_addr(|address| address & !15);
    let flags = flags | libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    let mut pidfd: c_int = -1;
    // SAFETY: the child has a stack of its own, and CLONE_VFORK suspends the only other user of this memory.
    let pid = Errno::result(unsafe { libc::clone(enter, top.cast(), flags, (&raw mut body).cast(), &raw mut pidfd) })?;
    // SAFETY: with CLONE_PIDFD the kernel has stored a new descriptor there, which nothing else owns.
    Ok((Pid::from_raw(pid), (pidfd >= 0).then(|| unsafe { OwnedFd::from_raw_fd(pidfd) })))
}

/// Reaps every child that has ended, or without `WNOHANG` every child. nix's `waitpid` rejects real-time signals.
fn reap(program: Pid, flags: c_int, exit: &mut Exit) {
    let mut status = 0;
    loop {
        // SAFETY: `status` is a valid place for the result.
        let pid = unsafe { libc::waitpid(-1, &mut status, flags | WaitPidFlag::__WALL.bits()) };
        if pid <= 0 {
            return;
        }
        if pid == program.as_raw() {
            let signalled = libc::WIFSIGNALED(status);
            *exit =
                if signalled { Exit::Signal(libc::WTERMSIG(status)) } else { Exit::Code(libc::WEXITSTATUS(status)) };
        }
    }
}
