//! Starts each run of a program alike, so that one which reads unset memory finds the same there every time.
//!
//! Two things differ between runs: the addresses, and 16 random bytes that the kernel hands to every program, from
//! which C makes its stack guards and Go its hash seeds. Where the machine refuses a step here, the run goes on.

use libc::{c_long, c_uint};
use nix::{
    sys::{
        personality::{self, Persona},
        signal::Signal,
        wait::{Id, WaitPidFlag, WaitStatus, waitid},
    },
    unistd::Pid,
};
use std::hash::{BuildHasher, RandomState};

const WORD: u64 = 8;
const FIXED_BYTES: [u64; 2] = [0x9e37_79b9_7f4a_7c15, 0xd1b5_4a32_d192_ed03];

/// Stops each program before its first instruction.
#[derive(Clone, Copy)]
pub(super) struct Tracer {
    /// The system-call filter lets `ptrace` pass only with this.
    pub key: u64,
}

impl Tracer {
    /// Also fixes the addresses of every program that this process starts.
    pub fn new() -> Self {
        let _ = personality::get().and_then(|now| personality::set(now | Persona::ADDR_NO_RANDOMIZE));
        Self { key: RandomState::new().hash_one(()) }
    }

    fn request(self, request: c_uint, program: Pid, address: u64, data: u64) -> Option<()> {
        // SAFETY: only the reading requests write to this process, and `read` gives those a word to write to.
        let result = unsafe {
            libc::syscall(libc::SYS_ptrace, request as c_long, program.as_raw() as c_long, address, data, self.key)
        };
        (result == 0).then_some(())
    }

    fn read(self, request: c_uint, program: Pid, address: u64) -> Option<u64> {
        let mut word = 0u64;
        self.request(request, program, address, (&raw mut word).expose_provenance() as u64)?;
        Some(word)
    }

    /// For the program's own process, before `execve`. True if it will stop there.
    pub fn volunteer(self) -> bool {
        self.request(libc::PTRACE_TRACEME, Pid::from_raw(0), 0, 0).is_some()
    }

    /// Waits for a volunteer to stop, replaces its random bytes, and lets it go.
    pub fn settle(self, program: Pid, variables: usize) {
        // An exit is left for the caller to collect.
        let changes = WaitPidFlag::WEXITED | WaitPidFlag::WSTOPPED | WaitPidFlag::WNOWAIT;
        let signal = match waitid(Id::Pid(program), changes) {
            Ok(WaitStatus::PtraceEvent(_, signal, _) | WaitStatus::Stopped(_, signal)) => signal,
            _ => return,
        };
        if signal == Signal::SIGTRAP {
            self.replace_random_bytes(program, variables);
        }
        let passed_on = if signal == Signal::SIGTRAP { 0 } else { signal as u64 };
        self.request(libc::PTRACE_DETACH, program, 0, passed_on);
    }

    /// A new stack holds the number of arguments, the arguments, a null, the variables, a null, and the auxiliary vector.
    fn replace_random_bytes(self, program: Pid, variables: usize) -> Option<()> {
        let at = |address| self.read(libc::PTRACE_PEEKDATA, program, address);
        let stack = self.read(libc::PTRACE_PEEKUSER, program, libc::RSP as u64 * WORD)?;
        let arguments = u64::from(u32::try_from(at(stack)?).ok()?);
        let mut entry = stack + WORD * (arguments + variables as u64 + 3);
        while at(entry).filter(|kind| *kind != libc::AT_NULL)? != libc::AT_RANDOM {
            entry += 2 * WORD;
        }
        let bytes = at(entry + WORD)?;
        self.request(libc::PTRACE_POKEDATA, program, bytes, FIXED_BYTES[0])?;
        self.request(libc::PTRACE_POKEDATA, program, bytes + WORD, FIXED_BYTES[1])
    }
}
