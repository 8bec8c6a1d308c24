//! The judge's end of one zygote: starting it, and seeing one run through.

use crate::{
    channel::{Channel, Launch, Reply, Request, Setup},
    error::{Error, Obstacle, Step},
    identity,
    scratch::Scratch,
    spec::{Exceeded, Layout, Output, RunReport, RunSpec},
    streams::{Drain, HeadAndTail},
    zygote::LAUNCHER_NAME,
};
use nix::{
    errno::Errno,
    poll::{PollFd, PollFlags, poll},
};
use std::{
    ffi::CString,
    io,
    os::{
        fd::{AsFd, OwnedFd},
        unix::process::CommandExt,
    },
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

const PIPE_BYTES: usize = 64 << 10;
/// The judge looks at a run every 10 ms. A gap as long as the first is a pause, and pauses that add up to the second
/// may use up the spare second of a wall limit.
const PAUSE: Duration = Duration::from_millis(200);
const HARMFUL_PAUSES: Duration = Duration::from_millis(500);

/// Adds up the time for which the judge did not look at a run.
struct Attention {
    last: Instant,
    paused: Duration,
}

impl Attention {
    fn tick(&mut self) {
        let gap = self.last.elapsed();
        self.last += gap;
        if gap > PAUSE {
            self.paused += gap;
        }
    }
}

pub(crate) struct Connection {
    pub layout: Layout,
    pub scratch: Scratch,
    pub landlock: bool,
    /// False from the start of a run until it has ended in good order.
    pub reusable: bool,
    prefix: Option<String>,
    channel: Channel,
    launcher: Child,
    buffer: Vec<u8>,
}

impl Connection {
    pub fn open(setup: Setup) -> Result<Self, Error> {
        let (mut channel, theirs) = Channel::pair()?;
        let mut launcher = Command::new("/proc/self/exe")
            .arg0(LAUNCHER_NAME)
            .env_clear()
            .stdin(theirs)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Ctrl-C must not reach the launcher, which cleans up after the judge.
            .process_group(0)
            .spawn()
            .step("starting the launcher")
            .map_err(Error::Setup)?;
        let layout = setup.layout.clone();
        match handshake(&mut channel, launcher.id(), setup) {
            Ok(Welcome { scratch, prefix, landlock }) => {
                let buffer = vec![0; PIPE_BYTES];
                Ok(Self { layout, scratch, landlock, reusable: true, prefix, channel, launcher, buffer })
            }
            Err(error) => {
                drop(channel);
                launcher.wait()?;
                Err(error)
            }
        }
    }

    /// Closes the socket, which ends the zygote. The launcher is left for the caller to reap.
    pub fn close(self) -> Child {
        self.launcher
    }

    pub fn run(&mut self, spec: RunSpec, interrupted: &AtomicBool) -> Result<RunReport, Error> {
        let launch = Launch {
            argv: c_strings(spec.argv)?,
            env: c_strings(spec.env)?,
            directory: CString::new(spec.directory).map_err(io::Error::from)?,
            limits: spec.limits,
        };
        let mut stderr = HeadAndTail::default();
        let mut drains = vec![Drain::new(&mut stderr, spec.limits.stderr_bytes)?];
        let piped = match spec.stdout {
            Output::Pipe(pipe) => Some(pipe),
            Output::Capture(sink) => {
                drains.push(Drain::new(sink, spec.limits.stdout_bytes)?);
                None
            }
        };
        let stdout = piped.unwrap_or_else(|| drains[1].writer.as_fd());
        let started = Instant::now();
        self.reusable = false;
        self.channel.send(&Request::Run(launch), &[spec.stdin, stdout, drains[0].writer.as_fd()]).map_err(lost)?;

        let mut attention = Attention { last: started, paused: Duration::ZERO };
        let is_abandoned = || interrupted.load(Ordering::Relaxed) || (spec.cancelled)();
        let abandoned = self.drain_until_reply(&mut drains, &mut attention, &is_abandoned)?;
        let mut report = match self.channel.receive().map_err(lost)?.0 {
            Reply::Finished(report) => report,
            Reply::OutOfMemory => RunReport {
                wall: started.elapsed(),
                memory_bytes: self.layout.memory_bytes,
                ..RunReport::killed(Some(Exceeded::Memory))
            },
            Reply::Failed(reason) => return Err(Error::Start(reason)),
            Reply::Starved | Reply::MapIds | Reply::Scratch { .. } | Reply::Ready { .. } => {
                return Err(Error::ZygoteDied);
            }
        };
        for drain in &mut drains {
            while drain.pull(&mut self.buffer)? == PIPE_BYTES {}
        }
        // The cgroup's count of kills never goes back to zero.
        self.reusable = report.exceeded != Some(Exceeded::Memory);
        if drains.iter().any(Drain::overflowed) {
            report.exceeded.get_or_insert(Exceeded::Output);
        }
        report.output_bytes = drains.into_iter().map(|drain| drain.count).sum();
        report.stderr = stderr.into_bytes();
        if let Some(prefix) = &self.prefix {
            report.stderr = String::from_utf8_lossy(&report.stderr).replace(prefix, "").into_bytes();
        }
        match abandoned {
            false if report.exceeded == Some(Exceeded::Wall) && attention.paused > HARMFUL_PAUSES => Err(Error::Paused),
            false => Ok(report),
            true if interrupted.load(Ordering::Relaxed) => Err(Error::Interrupted),
            true => Err(Error::Cancelled(Box::new(report))),
        }
    }

    /// Returns once the reply can be read, and says whether the run was abandoned on the way.
    fn drain_until_reply(
        &mut self,
        drains: &mut [Drain],
        attention: &mut Attention,
        is_abandoned: &dyn Fn() -> bool,
    ) -> Result<bool, Error> {
        let mut abandoned = false;
        let mut stopping = false;
        // Waking the judge for every small write would be charged to the program, so a trickle is read on a timer.
        let mut trickling = true;
        loop {
            let mut watched = vec![PollFd::new(self.channel.as_fd(), PollFlags::POLLIN)];
            if !trickling {
                watched.extend(drains.iter().map(|drain| PollFd::new(drain.as_fd(), PollFlags::POLLIN)));
            }
            let polled = poll(&mut watched, if trickling { 1u8 } else { 10 });
            attention.tick();
            match polled {
                Ok(_) if watched[0].any() == Some(true) => return Ok(abandoned),
                Ok(_) | Err(Errno::EINTR) => {}
                Err(errno) => return Err(errno.into()),
            }
            let pulled = drains.iter_mut().map(|drain| drain.pull(&mut self.buffer)).sum::<io::Result<usize>>()?;
            trickling = (1..1024).contains(&pulled);
            if !stopping {
                abandoned = is_abandoned();
                stopping = abandoned || drains.iter().any(Drain::overflowed);
                if stopping {
                    self.channel.send(&Request::Stop, &[]).map_err(lost)?;
                }
            }
        }
    }
}

struct Welcome {
    scratch: Scratch,
    prefix: Option<String>,
    landlock: bool,
}

fn handshake(channel: &mut Channel, launcher: u32, setup: Setup) -> Result<Welcome, Error> {
    let mut given = None;
    let switch_user = setup.switch_user;
    channel.send(&Request::Setup(setup), &[]).map_err(lost)?;
    loop {
        let (reply, mut descriptors): (Reply, Vec<OwnedFd>) = channel.receive().map_err(lost)?;
        match (reply, descriptors.pop()) {
            (Reply::MapIds, _) => {
                identity::write_maps(launcher, switch_user)
                    .step_blaming(Obstacle::UserIds, "mapping user ids")
                    .map_err(Error::Setup)?;
                channel.send(&Request::IdsMapped, &[]).map_err(lost)?;
            }
            (Reply::Scratch { prefix }, Some(folder)) => {
                given = Some((Scratch::new(folder, prefix.is_none())?, prefix))
            }
            (Reply::Ready { landlock }, _) => {
                let (scratch, prefix) = given.ok_or(Error::ZygoteDied)?;
                return Ok(Welcome { scratch, prefix, landlock });
            }
            (Reply::Failed(reason), _) => return Err(Error::Setup(reason)),
            _ => return Err(Error::ZygoteDied),
        }
    }
}

fn lost(error: io::Error) -> Error {
    use io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
    if matches!(error.kind(), BrokenPipe | ConnectionReset | UnexpectedEof) { Error::ZygoteDied } else { error.into() }
}

fn c_strings(words: &[String]) -> io::Result<Vec<CString>> {
    words.iter().map(|word| Ok(CString::new(word.as_str())?)).collect()
}
