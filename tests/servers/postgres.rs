//! A PostgreSQL server of a test's or a benchmark's own, on a socket in its own folder.

use crate::process::Process;
use nix::{sys::signal::Signal, unistd::geteuid};
use std::{
    fs,
    os::unix::{fs::chown, process::CommandExt},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::Duration,
};
use tempfile::TempDir;

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

pub struct Postgres {
    running: Option<Process>,
    folder: TempDir,
    pub url: String,
}

fn program(name: &str) -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let installed = versions.map(|version| version.path().join("bin").join(name)).filter(|path| path.exists()).max();
    installed.or_else(|| which::which(name).ok()).expect("the tests need PostgreSQL: sudo apt install postgresql")
}

impl Postgres {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        if geteuid().is_root() {
            chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let url = format!("postgres://judge@localhost/postgres?host={}", folder.path().display());
        let mut postgres = Self { running: None, folder, url };
        assert!(
            postgres
                .command("initdb")
                .args(["-D", "data", "-U", "judge", "--auth=trust", "--no-sync", "--no-locale", "-E", "UTF8"])
                .output()
                .unwrap()
                .status
                .success()
        );
        postgres.start();
        postgres
    }

    fn command(&self, name: &str) -> Command {
        let mut command = Command::new(program(name));
        if geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.current_dir(self.folder.path()).stderr(Stdio::null());
        command
    }

    pub fn start(&mut self) {
        let server = self.command("postgres").args(["-D", "data", "-h", "", "-k"]).arg(self.folder.path()).spawn();
        self.running = Some(Process(server.unwrap()));
        let mut tries = (0..1200).inspect(|_| thread::sleep(Duration::from_millis(50)));
        assert!(tries.any(|_| self.ask("SELECT 1") == "1"), "PostgreSQL does not answer");
    }

    /// With no checkpoint, as in a crash.
    pub fn crash(&mut self) {
        self.running.take().map(|mut running| running.end(Signal::SIGQUIT));
    }

    /// Loads a plain dump.
    #[allow(dead_code, reason = "the benchmarks restore nothing")]
    pub fn restore(&self, dump: &Path) {
        let mut psql = self.command("psql");
        psql.args([&self.url, "-Xq", "--set=ON_ERROR_STOP=1"]).stdin(fs::File::open(dump).unwrap());
        assert!(psql.output().unwrap().status.success(), "{} cannot be restored", dump.display());
    }

    pub fn ask(&self, query: &str) -> String {
        String::from_utf8(self.command("psql").args([&self.url, "-XAtc", query]).output().unwrap().stdout)
            .unwrap()
            .trim()
            .into()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}
