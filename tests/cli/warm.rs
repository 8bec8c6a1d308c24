//! Finding the toolchains takes seconds, and each test has a cache of its own. So they are found once for each run of
//! the tests, and each cache starts with a copy.

use std::{
    env,
    fs::{self, DirBuilder, File},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    process::{self, Command},
};

const PROBES: &str = "cache/probes";

/// A state folder in which every toolchain has been found.
fn shared_home() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let home = folder.join("warm");
    let lock = File::create(folder.join("warm.lock")).unwrap();
    lock.lock().unwrap();
    // cargo-nextest gives each test a process, and `cargo test` has one for all.
    let run = env::var("NEXTEST_RUN_ID").unwrap_or_else(|_| process::id().to_string());
    if fs::read_to_string(home.join("run")).ok() != Some(run.clone()) {
        let _ = fs::remove_dir_all(&home);
        let found = Command::new(env!("CARGO_BIN_EXE_assize")).arg("languages").env("ASSIZE_HOME", &home).output();
        assert!(found.unwrap().status.success(), "the languages cannot be listed");
        fs::write(home.join("run"), run).unwrap();
    }
    home
}

pub fn seed(home: &Path) {
    let probes = home.join(PROBES);
    DirBuilder::new().recursive(true).mode(0o700).create(&probes).unwrap();
    for probe in fs::read_dir(shared_home().join(PROBES)).unwrap().map(Result::unwrap) {
        fs::copy(probe.path(), probes.join(probe.file_name())).unwrap();
    }
}
