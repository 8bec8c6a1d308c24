//! The answer table, growth with the number of cases, and the comparators.

use crate::support::{Target::*, *};
use anyhow::{Result, ensure};
use assize_judge::{Comparator, TokenRules};
use std::fs::{self, File};

pub fn table(bench: &Bench) -> Result<()> {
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

pub fn scale(bench: &Bench) -> Result<()> {
    bench.write("sum.c", SUM_C)?;
    bench.write_sums("few", 1000)?;
    bench.write_sums("many", 10_000)?;
    let submit = |problem| timed(&mut bench.assize(&["submit", problem, "sum.c"]));
    let [few, many] = medians(3, [&mut || submit("few"), &mut || submit("many")])?;
    report_ratio("10,000 cases ÷ 1,000 cases", many, few, AtMost(11.0));
    Ok(())
}

pub fn compare(bench: &Bench) -> Result<()> {
    let text: String = (1_000_000_000u32..1_009_090_910).map(|number| format!("{number}\n")).collect();
    bench.write("answer", &text).and_then(|()| bench.write("output", &text))?;
    drop(text);
    let open = |name| File::open(bench.path(name));
    // This sets the peak back to the present size.
    fs::write("/proc/self/clear_refs", "5")?;
    let before = status_mib("self", "VmHWM:");
    for (name, comparator) in [("lines", Comparator::Lines), ("tokens", Comparator::Tokens(TokenRules::default()))] {
        let mut ours = || {
            seconds(|| {
                ensure!(comparator.compare(open("answer")?, open("output")?)?.is_none(), "equal files differ");
                Ok(())
            })
        };
        let [compared, cmp] =
            medians(11, [&mut ours, &mut || timed(&mut bench.command("cmp", &["answer", "output"]))])?;
        report_ratio(&format!("Comparing 100 MB as {name} ÷ cmp"), compared, cmp, AtMost(2.0));
    }
    let growth = status_mib("self", "VmHWM:").zip(before).map_or(f64::NAN, |(after, before)| after - before);
    report("Memory that comparing adds, MiB", growth, AtMost(1.0), "");
    Ok(())
}
