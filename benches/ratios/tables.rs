//! What answer tables cost: to build, and to judge by.

use crate::support::{Target::*, *};
use anyhow::{Context, Result};
use std::{env, fs};

const SOURCES: &str = env!("CARGO_MANIFEST_DIR");

pub fn against_an_import(bench: &Bench) -> Result<()> {
    bench.write("rows.csv", (0..1_000_000).map(|row| format!("{row},{}\n", row / 122)).collect::<String>())?;
    let mut import = || {
        let script = ["CREATE TABLE answers (row INTEGER PRIMARY KEY, answer TEXT)", ".import --csv rows.csv answers"];
        let took = timed(bench.command("sqlite3", &["rows.sqlite"]).args(script))?;
        fs::remove_file(bench.path("rows.sqlite"))?;
        Ok(took)
    };
    let mut peak = 0.0;
    let mut precompute = || {
        let (took, mib) = timed_with_memory(&mut bench.assize(&["precompute", "twinprimes"]))?;
        peak = mib.max(peak);
        fs::remove_dir_all(bench.path("home"))?;
        Ok(took)
    };
    let [imported, built] = medians(5, [&mut import, &mut precompute])?;
    report_ratio("Twin-prime table, from nothing ÷ sqlite3 import", built, imported, AtMost(6.0));
    report("The judge's memory meanwhile, MiB", peak, AtMost(100.0), "");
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
