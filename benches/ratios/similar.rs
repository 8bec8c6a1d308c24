//! `similar` against Dolos, which `ASSIZE_BENCH_DOLOS` names as the folder with its `node_modules`, and on a class ten
//! times as large.

use crate::{
    made_up::program,
    support::{Target::*, *},
};
use anyhow::{Context, Result, ensure};
use std::{env, fs::File};

const DOLOS: &str = "const { Dolos } = await import('@dodona/dolos-lib');
    const folder = process.argv[1];
    const paths = (await import('node:fs')).readdirSync(folder).map((name) => `${folder}/${name}`);
    (await new Dolos({ language: 'java' }).analyzePaths(paths)).allPairs();";
/// One in so many is a copy of the one before.
const COPIER: u64 = 50;

/// Returns the seconds and the MiB, once every copy is found.
fn compare(bench: &Bench, count: u64) -> Result<(f64, f64)> {
    let mut similar = bench.assize(&["similar", &format!("class-{count}"), "--out=alike", "--json"]);
    let measured = timed_with_memory(similar.stdout(File::create(bench.path("found.json"))?))?;
    let found: serde_json::Value = serde_json::from_reader(File::open(bench.path("found.json"))?)?;
    let clusters = found["exercises"][0]["clusters"].as_array().context("no clusters")?.len();
    ensure!(clusters as u64 == count / COPIER, "{clusters} clusters among {count} programs");
    Ok(measured)
}

pub fn against_dolos(bench: &Bench) -> Result<()> {
    let dolos =
        env::var_os("ASSIZE_BENCH_DOLOS").context("set ASSIZE_BENCH_DOLOS to where npm put @dodona/dolos-lib")?;
    for count in [1000, 10_000] {
        for number in 1..=count {
            let is_copier = number % COPIER == 0;
            let source = program(number - u64::from(is_copier), "java", is_copier);
            bench.write(&format!("class-{count}/s{number}.java"), source)?;
        }
    }
    let mut memory = 0.0f64;
    let mut of_many = || {
        let (seconds, mib) = compare(bench, 10_000)?;
        memory = memory.max(mib);
        Ok(seconds)
    };
    let [few, many] = medians(3, [&mut || Ok(compare(bench, 1000)?.0), &mut of_many])?;
    let mut node = bench.command("node", &["--max-old-space-size=6000", "--input-type=module", "-e", DOLOS]);
    let theirs = timed(node.arg(bench.path("class-1000")).current_dir(dolos))?;
    report_ratio("1,000 programs, similar ÷ Dolos", few, theirs, AtMost(0.2));
    report_ratio("10,000 programs ÷ 1,000", many, few, AtMost(15.0));
    report("Memory for 10,000 ÷ 1 GiB", memory / 1024.0, AtMost(1.0), &format!("{memory:.0} MiB"));
    Ok(())
}
