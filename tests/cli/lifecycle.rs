//! What happens when the judge or its zygotes are killed.

use crate::support::*;
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use std::{
    fs,
    process::{Child, Stdio},
};

pub fn children(pid: u32) -> Vec<u32> {
    let tasks = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: Vec<String> = tasks.filter_map(|task| fs::read_to_string(task.path().join("children")).ok()).collect();
    lists.iter().flat_map(|list| list.split_whitespace()).map(|child| child.parse().unwrap()).collect()
}

fn descendants(pid: u32) -> Vec<u32> {
    children(pid).into_iter().flat_map(|child| [vec![child], descendants(child)].concat()).collect()
}

pub fn is_alive(pid: u32) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

/// Sleeps until it gets `SIGUSR1`, and shows by its name that it is ready for that.
const NAP: &str = r#"#include <signal.h>
#include <sys/prctl.h>
__attribute__((constructor)) void nap(void) {
    sigset_t waking;
    int received;
    sigemptyset(&waking), sigaddset(&waking, SIGUSR1), sigprocmask(SIG_BLOCK, &waking, 0);
    prctl(PR_SET_NAME, "napping");
    sigwait(&waking, &received);
}
"#;

fn is_napping(pid: u32) -> bool {
    fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|name| name == "napping\n")
}

/// Starts a submission that naps, and returns the judge with its launcher, zygote, init and program.
fn napping(desk: &Desk) -> (Child, [u32; 4]) {
    desk.write("sum/assize.toml", "[limits]\nseconds = 300").write("nap.c", [NAP, SUM_C].concat());
    let judge = desk
        .command(&["submit", "sum", "nap.c", "--json", "--jobs=1"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let chain = eventually("the program runs", || {
        let chains = children(judge.id()).into_iter().map(|launcher| [vec![launcher], descendants(launcher)].concat());
        chains.filter_map(|chain| <[u32; 4]>::try_from(chain).ok()).find(|chain| is_napping(chain[3]))
    });
    (judge, chain)
}

fn signal(pid: u32, which: Signal) {
    kill(Pid::from_raw(pid as i32), which).unwrap();
}

fn cgroups_of(launcher: u32) -> usize {
    let is_ours =
        |entry: &walkdir::DirEntry| entry.file_name().to_string_lossy().starts_with(&format!("assize-{launcher}-"));
    walkdir::WalkDir::new("/sys/fs/cgroup").into_iter().flatten().filter(is_ours).count()
}

#[test]
fn ctrl_c_and_kill_9_leave_nothing_behind() {
    for (which, status) in [(Signal::SIGINT, 130), (Signal::SIGKILL, -1)] {
        let desk = Desk::with_sum();
        let has_cgroup = !desk.submit("sum", "a.c", SUM_C)["isolation"]["cgroup"].is_null();
        let (judge, chain) = napping(&desk);
        assert_eq!(cgroups_of(chain[0]), usize::from(has_cgroup));
        let started = descendants(judge.id());
        signal(judge.id(), which);
        assert_eq!(Ran::from(judge.wait_with_output().unwrap()).status, status);
        assert!(which == Signal::SIGKILL || !started.iter().any(|&pid| is_alive(pid)));
        eventually("every process has gone", || (!started.iter().any(|&pid| is_alive(pid))).then_some(()));
        assert_eq!(cgroups_of(chain[0]), 0);
        assert!(!fs::read_to_string("/proc/self/mountinfo").unwrap().contains(desk.path("").to_str().unwrap()));
        let names: Vec<_> = walkdir::WalkDir::new(desk.path(""))
            .into_iter()
            .map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned())
            .collect();
        assert!(!names.iter().any(|name| name.contains("unfinished") || name == "nap.c.verdict.json"), "{names:?}");
    }
}

#[test]
fn a_dead_zygote_is_replaced_and_its_case_run_again() {
    for victim in [1, 2] {
        let desk = Desk::with_sum();
        let (mut judge, chain) = napping(&desk);
        signal(chain[victim], Signal::SIGKILL);
        eventually("the judge ends", || {
            for later_run in descendants(judge.id()).into_iter().filter(|pid| *pid != chain[3] && is_napping(*pid)) {
                // It may have been woken and have ended already.
                let _ = kill(Pid::from_raw(later_run as i32), Signal::SIGUSR1);
            }
            judge.try_wait().unwrap()
        });
        assert_verdict(&Ran::from(judge.wait_with_output().unwrap()).json(), "AC");
    }
}

#[test]
fn a_program_has_no_privilege_and_is_pid_2() {
    let desk = Desk::with_sum();
    let (mut judge, chain) = napping(&desk);
    let status = fs::read_to_string(format!("/proc/{}/status", chain[3])).unwrap();
    judge.kill().and_then(|()| judge.wait()).unwrap();
    for line in ["CapPrm:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2", "\t2\nNSpgid"] {
        assert!(status.contains(line), "{line:?} is not in {status}");
    }
    assert!(!status.contains("Uid:\t0\t"));
}
