//! A folder to work in, clocks, and the printed line.

use anyhow::{Result, ensure};
use std::{
    fs,
    path::PathBuf,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};
use tempfile::TempDir;

pub const SUM_C: &str = "#include <stdio.h>\nint main(void) { long a, b; if (scanf(\"%ld %ld\", &a, &b) == 2) printf(\"%ld\\n\", a + b); }\n";
pub const SUM_CPP: &str = "#include <bits/stdc++.h>\nusing namespace std;\nint main() { vector<long> v(2); cin >> v[0] >> v[1]; cout << accumulate(v.begin(), v.end(), 0L) << endl; }\n";

pub struct Bench(TempDir);

impl Bench {
    pub fn new() -> Result<Self> {
        Ok(Self(TempDir::new()?))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        self.path(name).parent().map_or(Ok(()), fs::create_dir_all)?;
        Ok(fs::write(self.path(name), content)?)
    }

    /// A plain problem of sums, all different.
    pub fn write_sums(&self, folder: &str, cases: usize) -> Result<()> {
        (0..cases).try_for_each(|n| {
            self.write(&format!("{folder}/{n}.in"), format!("{n} 1\n"))?;
            self.write(&format!("{folder}/{n}.ans"), format!("{}\n", n + 1))
        })
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.0.path()).stdin(Stdio::null()).stdout(Stdio::null());
        command
    }

    pub fn assize(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_assize"), arguments);
        command.env("ASSIZE_HOME", self.path("home")).env("ASSIZE_NO_BACKGROUND", "1");
        command
    }
}

pub fn seconds<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let started = Instant::now();
    work()?;
    Ok(started.elapsed().as_secs_f64())
}

/// Runs a command that must succeed, and returns its seconds.
pub fn timed(command: &mut Command) -> Result<f64> {
    seconds(|| {
        ensure!(command.status()?.success(), "{command:?} failed");
        Ok(())
    })
}

pub fn status_mib(process: &str, key: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kib: f64 = status.lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse().ok())?;
    Some(kib / 1024.0)
}

/// Returns the seconds, and the peak resident MiB of the process itself, without its children.
pub fn timed_with_memory(command: &mut Command) -> Result<(f64, f64)> {
    let started = Instant::now();
    let mut child = command.spawn()?;
    let mut peak = 0.0;
    while child.try_wait()?.is_none() {
        peak = status_mib(&child.id().to_string(), "VmHWM:").unwrap_or(peak);
        thread::sleep(Duration::from_millis(5));
    }
    ensure!(child.wait()?.success(), "{command:?} failed");
    Ok((started.elapsed().as_secs_f64(), peak))
}

pub type Contender<'a> = &'a mut dyn FnMut() -> Result<f64>;

/// Takes turns, so that a change in the machine's speed touches all alike.
pub fn medians<const N: usize>(rounds: usize, mut contenders: [Contender; N]) -> Result<[f64; N]> {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            times.push(contender()?);
        }
    }
    Ok(times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[rounds / 2]
    }))
}

pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

pub fn report(measure: &str, value: f64, target: Target, detail: &str) {
    let (met, target) = match target {
        Target::AtMost(most) => (value <= most, format!("≤ {most}")),
        Target::AtLeast(least) => (value >= least, format!("≥ {least}")),
    };
    println!("{measure:52} {value:8.2}  {target:7} {:6}  {detail}", if met { "met" } else { "MISSED" });
}

pub fn report_ratio(measure: &str, above: f64, below: f64, target: Target) {
    let shown =
        |seconds: f64| if seconds < 0.1 { format!("{:.3} ms", seconds * 1e3) } else { format!("{seconds:.2} s") };
    report(measure, above / below, target, &format!("{} ÷ {}", shown(above), shown(below)));
}
