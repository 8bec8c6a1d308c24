//! What is particular to MPI programs: a job's sandbox, and mpirun's last words.

use super::ending::describe_exit;
use assize_sandbox::{Exit, Layout, RunReport};
use nix::sys::signal::Signal;
use regex::{Captures, Regex};
use std::sync::LazyLock;

/// The most processes that a problem may start with, and that a job may have with those it spawns.
pub(crate) const MAX_PROCESSES: u32 = 64;
/// Each process has two threads of Open MPI's beside its own, and a few more are the program's.
const TASKS_PER_PROCESS: u64 = 8;
/// Open MPI's own memory in each process, which is allowed above the limit.
const MIB_PER_PROCESS: u64 = 4;
/// Open MPI listens on every address whatever it is told, so it is the sandbox that keeps it to loopback.
const SETTINGS: &[(&str, &str)] = &[
    // TCP only, whose traffic the waiting code sees. The rest spares the search for other hardware.
    ("pml", "ob1"),
    ("btl", "self,tcp"),
    ("osc", "pt2pt"),
    ("btl_tcp_if_include", "lo"),
    ("oob_tcp_if_include", "lo"),
    ("plm", "isolated"),
    // The same job starts on any number of cores.
    ("rmaps_base_oversubscribe", "1"),
    ("hwloc_base_binding_policy", "none"),
    ("mpi_yield_when_idle", "1"),
    // A job that has failed would linger for seconds, and so time out.
    ("odls_base_sigkill_timeout", "0"),
    // A failing rank gives its own notice, which is often lost on its way through mpirun.
    ("orte_base_help_aggregate", "0"),
    ("opal_signal", ""),
];

pub(super) fn environment() -> impl Iterator<Item = String> {
    let others = [
        "OMPI_ALLOW_RUN_AS_ROOT=1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
        "PMIX_MCA_gds=hash",
        "HWLOC_SYNTHETIC=core:1 pu:1",
        "HWLOC_PLUGINS_PATH=/dev/null",
    ];
    SETTINGS.iter().map(|(name, value)| format!("OMPI_MCA_{name}={value}")).chain(others.map(String::from))
}

pub(super) fn make_room(layout: &mut Layout, processes: u32) {
    layout.may_fork = true;
    layout.loopback = true;
    layout.tasks += TASKS_PER_PROCESS * u64::from(MAX_PROCESSES);
    layout.memory_bytes += (MIB_PER_PROCESS * u64::from(processes)) << 20;
}

/// Whether mpirun itself crashed. For a rank that crashes, it exits with a status.
pub(super) fn launcher_crashed(report: &RunReport) -> bool {
    let crashes = [Signal::SIGSEGV, Signal::SIGBUS, Signal::SIGABRT];
    report.exceeded.is_none() && crashes.iter().any(|signal| report.exit == Exit::Signal(*signal as i32))
}

/// Which rank failed and how, from what mpirun printed. It completes "The program …".
pub(super) fn describe_rank(stderr: &[u8]) -> Option<String> {
    static REPORT: LazyLock<Regex> = LazyLock::new(|| {
        let ways = [
            r"process rank (?<signalled>\d+) with PID \d+ on node \S+ exited on signal (?<signal>\d+)",
            r"Process name: \[\[\d+,\d+\],(?<exited>\d+)\]\s+Exit code:\s+(?<status>\d+)",
            r"MPI_ABORT was invoked on rank (?<aborted>\d+)",
            r"process rank (?<left>\d+) with PID \d+ on\s+node \S+ exiting improperly",
            r"An error occurred in (?<call>\w+)\s+.*reported by process \[\d+,(?<erring>\d+)\](?s:.*?)(?<error>MPI_ERR_[^\n]*)",
        ];
        Regex::new(&ways.join("|")).expect("a valid pattern")
    });
    let text = String::from_utf8_lossy(stderr);
    let first = REPORT.captures(&text)?;
    // A rank that meets an error aborts, and mpirun's notice of that may overtake the rank's own.
    let aborted = first.name("aborted").map(|rank| rank.as_str());
    let is_cause = |later: &Captures| later.name("erring").is_some_and(|rank| Some(rank.as_str()) == aborted);
    let found = REPORT.captures_iter(&text).find(is_cause).unwrap_or(first);
    let part = |name| found.name(name).map(|part| part.as_str());
    let number = |name| part(name)?.parse().ok();
    let rank = ["signalled", "exited", "aborted", "left", "erring"].into_iter().find_map(part)?;
    let how = match (
        number("signal").map(Exit::Signal).or(number("status").map(Exit::Code)),
        part("call").zip(part("error")),
    ) {
        (Some(exit), _) => describe_exit(exit),
        (_, Some((call, error))) => format!("met an error in {call} ({error})"),
        _ if part("aborted").is_some() => "called MPI_Abort".into(),
        _ => "ended without calling MPI_Init and MPI_Finalize".into(),
    };
    Some(format!("failed: rank {rank} {how}"))
}

/// Standard error without Open MPI's log. Its notices, between lines of dashes, go too once they have been read.
pub(super) fn own_words(stderr: &[u8]) -> Vec<u8> {
    let is_explained = describe_rank(stderr).is_some();
    let mut is_notice = false;
    let is_own = |line: &&[u8]| {
        let is_rule = line.starts_with(&[b'-'; 70]);
        is_notice ^= is_rule;
        !(is_rule || is_notice && is_explained || line.starts_with(b"[sandbox:"))
    };
    stderr.split_inclusive(|byte| *byte == b'\n').filter(is_own).flatten().copied().collect()
}

#[cfg(test)]
mod tests {
    use super::describe_rank;

    #[test]
    fn an_error_is_named_whichever_notice_comes_first() {
        let own = "[sandbox:] An error occurred in MPI_Send reported by process [0,1] MPI_ERR_RANK: invalid rank\n";
        let mpiruns = "MPI_ABORT was invoked on rank 1 in communicator MPI_COMM_WORLD\n";
        for stderr in [[own, mpiruns].concat(), [mpiruns, own].concat()] {
            let description = describe_rank(stderr.as_bytes()).unwrap();
            assert_eq!(description, "failed: rank 1 met an error in MPI_Send (MPI_ERR_RANK: invalid rank)");
        }
        // Another rank's error follows from the abort.
        let stderr = [mpiruns, &own.replace("0,1", "0,2")].concat();
        assert_eq!(describe_rank(stderr.as_bytes()).unwrap(), "failed: rank 1 called MPI_Abort");
    }
}
