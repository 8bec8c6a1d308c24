//! What answer tables cost: to build, and to judge by.

use crate::support::{Target::*, *};
use anyhow::{Context, Result};
use std::{cell::Cell, env, fs};

const SOURCES: &str = env!("CARGO_MANIFEST_DIR");

pub fn against_an_import(bench: &Bench) -> Result<()> {
    bench.write("rows.csv", (0..1_000_000).map(|row| format!("{row},{}\n", row / 122)).collect::<String>())?;
    let mut import = || {
        let script = ["CREATE TABLE answers (row INTEGER PRIMARY KEY, answer TEXT)", ".import --csv rows.csv answers"];
        let took = timed(bench.command("sqlite3", &["rows.sqlite"]).args(script))?;
        fs::remove_file(bench.path("rows.sqlite"))?;
        Ok(took)
    };
    // A table that is swept for everyone needs no telling rows.
    timed(bench.command("cp", &["-r"]).arg(format!("{SOURCES}/problems/twinprimes")).arg("swept"))?;
    let settings = fs::read_to_string(bench.path("swept/assize.toml"))?;
    bench.write("swept/assize.toml", format!("exhaustive = true\n{settings}"))?;
    let peak = Cell::new(0.0);
    let precompute = |problem| {
        let (took, mib) = timed_with_memory(&mut bench.assize(&["precompute", problem]))?;
        peak.set(mib.max(peak.get()));
        fs::remove_dir_all(bench.path("home"))?;
        Ok(took)
    };
    let [imported, answers, whole] =
        medians(3, [&mut import, &mut || precompute("swept"), &mut || precompute("twinprimes")])?;
    report_ratio("Twin-prime answers, from nothing ÷ sqlite3 import", answers, imported, AtMost(6.0));
    report_ratio("The same with its telling rows", whole, imported, AtMost(6.0));
    report("The judge's memory meanwhile, MiB", peak.get(), AtMost(100.0), "");
    Ok(())
}

/// `ASSIZE_BENCH_BASELINE` names the binary of an earlier release.
pub fn against_a_baseline(bench: &Bench) -> Result<()> {
    let baseline = env::var("ASSIZE_BENCH_BASELINE").context("set ASSIZE_BENCH_BASELINE to an earlier binary")?;
    let before = |arguments: &[&str]| {
        let mut command = bench.command(&baseline, arguments);
        timed(command.env("ASSIZE_HOME", bench.path("earlier home")).env("ASSIZE_NO_BACKGROUND", "1"))
    };
    let now = |arguments: &[&str]| timed(&mut bench.assize(arguments));

    for program in ["examples/twins.c", "tests/cases/twinprimes/sieve.rs"] {
        let submit = ["submit", "twinprimes", &format!("{SOURCES}/{program}")];
        // The first of each builds the table, which the median leaves out.
        let [now, before] = medians(21, [&mut || now(&submit), &mut || before(&submit)])?;
        report_ratio(&format!("submit ÷ the baseline's, {program}"), now, before, AtMost(1.5));
    }
    let precompute = ["precompute", &format!("{SOURCES}/tests/cases/tables/roman")];
    report_ratio("The baseline's Roman table ÷ ours", before(&precompute)?, now(&precompute)?, AtLeast(10.0));
    Ok(())
}
