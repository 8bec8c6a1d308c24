//! How many inputs a hunt tries in a second, against a loop that only starts the two programs.

use crate::{
    runs::run_piped,
    support::{Target::*, *},
};
use anyhow::{Context, Result};
use std::process::{Command, Stdio};

const MODEL: &str =
    "reference = 'sum.c'\n[input]\nformat = ['a b']\nvalues = { a = { int = [0, 1e9] }, b = { int = [0, 1e9] } }";

pub fn against_a_bare_loop(bench: &Bench) -> Result<()> {
    bench.write("sums/assize.toml", MODEL)?;
    bench.write("sums/sum.c", SUM_C)?;
    bench.write("mine.c", format!("{SUM_C}// Another build.\n"))?;
    timed(&mut bench.command("gcc", &["-O2", "-static", "mine.c", "-o", "sum"]))?;
    let mut bare = || {
        let run = |_| run_piped(&mut Command::new(bench.path("sum")));
        Ok(seconds(|| (0..4000).map(run).sum::<Result<f64>>())? / 2000.0)
    };
    let mut ours = || {
        let mut hunt = bench.assize(&["hunt", "sums", "mine.c", "--seconds=3", "--jobs=1", "--json"]);
        let document: serde_json::Value = serde_json::from_slice(&hunt.stdout(Stdio::piped()).output()?.stdout)?;
        Ok(3.0 / document["executions"].as_f64().context("the hunt failed")?)
    };
    let [bare, ours] = medians(3, [&mut bare, &mut ours])?;
    report_ratio("Inputs a second on one core, hunt ÷ a bare loop", bare, ours, AtLeast(0.5));
    Ok(())
}
