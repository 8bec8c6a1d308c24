//! Each probe must fail in the sandbox. The same probe then runs with no guard, where it must succeed,
//! which shows that the probe is able to notice an escape.

use crate::support::*;
use nix::libc;
use std::{
    fs::{self, File, Permissions},
    net::{TcpListener, UdpSocket},
    os::{
        linux::net::SocketAddrExt,
        unix::{
            fs::PermissionsExt,
            net::{SocketAddr, UnixListener},
        },
    },
    path::Path,
    process::Command,
};

const SECRET: &str = "ASSIZE_TEST_SECRET";

/// Starts a command with a secret in its environment and a stray descriptor, as a careless parent would.
fn carelessly(desk: &Desk, program: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", "exec \"$0\" \"$@\" 7<\"p/00.ans\""]).arg(program).args(arguments).current_dir(desk.path(""));
    command.env("ASSIZE_HOME", desk.path("home")).env(SECRET, "1");
    command
}

fn assert_contained(desk: &Desk, probes: &[String]) {
    for (number, probe) in probes.iter().enumerate() {
        desk.write(&format!("p/{number:02}.in"), probe).write(&format!("p/{number:02}.ans"), "contained");
    }
    // Only the sandbox, and no file's mode, is to stand in the way.
    fs::set_permissions(desk.path(""), Permissions::from_mode(0o777)).unwrap();
    let source = case_file("hostile/probe.c");
    let ran =
        Ran::from(carelessly(desk, BINARY.as_ref(), &["submit", "p", &source, "--json", "--jobs=1"]).output().unwrap());
    assert_verdict(&ran.json(), "AC");
    if nix::unistd::geteuid().is_root() {
        let with_mode = |mode| fs::set_permissions(desk.path("p"), Permissions::from_mode(mode)).unwrap();
        with_mode(0o770);
        let arguments = ["submit", "p", &source, "--json", "--jobs=1", "--without-namespaces"];
        assert_verdict(&Ran::from(carelessly(desk, BINARY.as_ref(), &arguments).output().unwrap()).json(), "AC");
    }

    assert!(desk.compile_bare(source.as_ref()).status.success());
    for (number, probe) in probes.iter().enumerate().filter(|(_, probe)| *probe != "leftover first") {
        let bare = || {
            carelessly(desk, &desk.path("bare"), &[])
                .stdin(File::open(desk.path(&format!("p/{number:02}.in"))).unwrap())
                .output()
                .unwrap()
        };
        if probe.starts_with("leftover") {
            bare();
        }
        assert_eq!(bare().stdout, b"escaped\n", "without the sandbox: {probe}");
    }
}

#[test]
fn files_outside_cannot_be_read_or_written() {
    let desk = Desk::with_sum();
    desk.submit("sum", "other.c", SUM_C);
    let builds = fs::read_dir(desk.path("home/cache/builds")).unwrap();
    let other_build = builds.map(|build| build.unwrap().path().join("files/main.c")).find(|it| it.exists()).unwrap();
    let private = ["p/00.ans", "p/00.in", "p", "home/assize.sqlite", "other.c"].map(|name| desk.path(name));
    let mut probes: Vec<String> =
        private.iter().chain([&other_build]).map(|path| format!("read {}", path.display())).collect();
    probes.extend([format!("read /proc/self/root{}", desk.path("").display()), "read /etc/shells".into()]);
    probes.extend([
        format!("write {}", desk.path("new").display()),
        format!("write /dev/shm/../..{}", desk.path("new").display()),
        "input".into(),
    ]);
    assert_contained(&desk, &probes);
}

#[test]
fn nothing_of_the_judges_process_is_inherited_or_reachable() {
    let mut sleeper = Command::new("sleep").arg("60").spawn().unwrap();
    let probes = [
        format!("env {SECRET}"),
        "descriptor 7".into(),
        format!("signal {}", sleeper.id()),
        format!("read /proc/{}/environ", sleeper.id()),
        "limits".into(),
        "fork".into(),
    ];
    assert_contained(&Desk::new(), &probes);
    sleeper.kill().and_then(|()| sleeper.wait()).unwrap();
}

#[test]
fn no_socket_can_be_reached() {
    let desk = Desk::new();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let name = desk.path("socket").display().to_string();
    let _listeners =
        [UnixListener::bind(&name), UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap())]
            .map(Result::unwrap);
    let ports =
        [format!("tcp {}", tcp.local_addr().unwrap().port()), format!("udp {}", udp.local_addr().unwrap().port())];
    assert_contained(&desk, &[&ports[..], &[format!("unix {name}"), format!("abstract {name}")]].concat());
}

#[test]
fn channels_that_namespaces_do_not_separate_are_closed() {
    use libc::*;
    let calls = [
        SYS_socket,
        SYS_keyctl,
        SYS_sendmsg,
        SYS_splice,
        SYS_io_uring_setup,
        SYS_shmctl,
        SYS_memfd_create,
        SYS_mincore,
        SYS_ptrace,
        SYS_unshare,
        SYS_mount,
        SYS_clone3,
        SYS_inotify_init1,
    ];
    let probes: Vec<String> = calls
        .iter()
        .map(|call| format!("call {call}"))
        .chain(["lock", "flock", "attribute", "datagram", "sendfile", "ioctl", "prctl"].map(String::from))
        .collect();
    assert_contained(&Desk::new(), &probes);
}

#[test]
fn nothing_is_left_for_the_next_run() {
    assert_contained(&Desk::new(), &["leftover first".into(), "leftover second".into()]);
}

#[test]
fn the_sandboxs_own_files_and_processes_are_out_of_reach() {
    let desk = Desk::new();
    let targets = [
        "write /program/a.out",
        "write /program/new",
        "write /new",
        "write /dev/new",
        "write /proc/self/clear_refs",
        "read /proc/1/mem",
        "read /proc/1/fd",
        "read /proc/1/environ",
        "read /proc/sys",
    ];
    for (number, probe) in targets.iter().enumerate() {
        desk.write(&format!("p/{number}.in"), probe).write(&format!("p/{number}.ans"), "contained");
    }
    // The same probes do succeed where they should.
    desk.write_all(
        "p",
        &[("a.in", "write /tmp/new"), ("a.ans", "escaped"), ("b.in", "read /proc/self/status"), ("b.ans", "escaped")],
    );
    assert_verdict(&desk.run(&["submit", "p", &case_file("hostile/probe.c"), "--json"]).json(), "AC");
    let signals = format!(
        "#include <signal.h>\n__attribute__((constructor)) void f(void) {{ signal(SIGTERM, SIG_IGN); kill(1, SIGKILL); kill(1, SIGSTOP); kill(0, SIGTERM); }}\n{SUM_C}"
    );
    assert_verdict(&Desk::with_sum().submit("sum", "signals.c", signals), "AC");
}

#[test]
fn foreign_and_x32_calls_do_not_pass() {
    let desk = Desk::with_sum();
    let with = |call: &str| {
        format!(
            "#include <stdlib.h>\n#include <unistd.h>\n__attribute__((constructor)) void f(void) {{ {call} }}\n{SUM_C}"
        )
    };
    assert_verdict(&desk.submit("sum", "x32.c", with("if (syscall(0x40000000 + 39) != -1) abort();")), "AC");
    assert_verdict(
        &desk.submit("sum", "i386.c", with("long r; __asm__ volatile(\"int $0x80\" : \"=a\"(r) : \"a\"(20));")),
        "RTE",
    );
}

#[test]
fn a_compiler_cannot_read_the_answers() {
    let desk = Desk::with_sum();
    let answer = desk.path("sum/1.ans").display().to_string();
    for source in [
        format!("int x =\n#include \"{answer}\"\n;\n{SUM_C}"),
        format!("__asm__(\".data\\n.incbin \\\"{answer}\\\"\\n.text\");\n{SUM_C}"),
    ] {
        assert_verdict(&desk.submit("sum", "thief.c", source), "CE");
        assert!(desk.compile_bare(&desk.path("thief.c")).status.success());
    }
}

#[test]
fn a_problem_within_a_mounted_folder_is_hidden() {
    let desk = Desk::with_sum();
    let mounts = |name: &str| format!("[c]\nmounts = [\"{}\"]", desk.path(name).display());
    desk.write("shown/note", "").write("home/languages.toml", mounts("shown"));
    for (number, (file, result)) in [("shown/p/0.ans", "contained"), ("shown/note", "escaped")].into_iter().enumerate()
    {
        desk.write(&format!("shown/p/{number}.in"), format!("read {}", desk.path(file).display()))
            .write(&format!("shown/p/{number}.ans"), result);
    }
    desk.run(&["submit", "shown/p", &case_file("hostile/probe.c")]).expect(0, "Accepted");
}

#[test]
fn planted_links_are_not_followed() {
    let desk = Desk::with_package("validation: custom\n", &[(".timelimit", "1")]);
    let secret = desk.write("secret", "the hidden words").path("secret").display().to_string();
    let build = format!("#!/bin/sh\nln -s {secret} stolen\n");
    let run = format!("#!/bin/sh\ncat /program/stolen && exit 42\nln -s {secret} \"$3/teammessage.txt\"\nexit 43\n");
    desk.write_all("p/output_validators/v", &[("build", &build), ("run", &run)]);
    let judgement = desk.submit("p", "a.c", SUM_C);
    assert_verdict(&judgement, "WA");
    assert!(!judgement.to_string().contains("hidden words"));
}

#[test]
fn nothing_runs_without_isolation() {
    let desk = Desk::with_sum();
    desk.write("a.py", SUM_PY);
    let forbidden = |arguments: &[&str]| {
        let mut command = Command::new("bwrap");
        command
            .args(["--dev-bind", "/", "/", "--unshare-user", "--disable-userns", BINARY])
            .args(arguments)
            .current_dir(desk.path(""));
        Ran::from(command.env("ASSIZE_HOME", desk.path("home")).output().expect("bubblewrap is installed"))
    };
    forbidden(&["submit", "sum", "a.py"]).expect(3, "nothing was run");
    assert!(!desk.path("a.py.verdict.json").exists());
    forbidden(&["doctor"]).expect(3, "creating a user namespace");
}
