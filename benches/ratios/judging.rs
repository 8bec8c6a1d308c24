//! Growth with the number of cases, and the comparators.

use crate::support::{Target::*, *};
use anyhow::{Result, ensure};
use assize_judge::{Comparator, TokenRules};
use std::fs::{self, File};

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
