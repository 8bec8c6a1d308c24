//! Grading a class: against a teacher's own loop, as the class grows, and again unchanged.

use crate::support::{Target::*, *};
use anyhow::Result;
use std::{fs, thread};

const CASES: usize = 10;

fn write_class(bench: &Bench, folder: &str, students: usize, extension: &str, source: &str) -> Result<()> {
    // The comment keeps one student's build from standing for another's.
    (0..students).try_for_each(|n| bench.write(&format!("{folder}/s{n}.{extension}"), format!("{source}// {n}\n")))
}

fn forget(bench: &Bench, folders: &[&str]) {
    folders
        .iter()
        .for_each(|folder| _ = fs::remove_dir_all(bench.path(folder)).or_else(|_| fs::remove_file(bench.path(folder))));
}

pub fn against_a_loop(bench: &Bench) -> Result<()> {
    bench.write_sums("sums", CASES)?;
    write_class(bench, "class", 30, "cpp", SUM_CPP)?;
    let each = r#"g++ -O2 "$0" -o "$0.out" && for case in sums/*.in; do "$0.out" <"$case" | cmp - "${case%.in}.ans" || exit; done; rm "$0.out""#;
    let script = format!("ls class/*.cpp | xargs -n 1 -P {} sh -c '{each}'", thread::available_parallelism()?);
    let grade = |forgotten: &[&str]| {
        forget(bench, forgotten);
        timed(&mut bench.assize(&["grade", "sums", "class", "--out", "out"]))
    };
    let [plain, fresh, warm, again] = medians(
        3,
        [
            &mut || timed(&mut bench.command("sh", &["-c", &script])),
            &mut || grade(&["out", "home"]),
            &mut || grade(&["out", "home/cache/builds", "home/cache/outcomes.sqlite"]),
            &mut || grade(&[]),
        ],
    )?;
    report_ratio("A plain loop ÷ grade, 30 C++ students, nothing cached", plain, fresh, AtLeast(2.5));
    report_ratio("The same, with the precompiled header made", plain, warm, AtLeast(2.5));
    report_ratio("The first run ÷ an unchanged rerun", warm, again, AtLeast(20.0));
    Ok(())
}

pub fn growth(bench: &Bench) -> Result<()> {
    bench.write_sums("sums", CASES)?;
    let grade = |class| timed_with_memory(&mut bench.assize(&["grade", "sums", class, "--out", "out"]));
    let first_run = |class, students| {
        forget(bench, &["out", "home"]);
        write_class(bench, class, students, "c", SUM_C).and_then(|()| grade(class))
    };
    // One short run varies by more than the target's margin.
    let [few] = medians(5, [&mut || Ok(first_run("few", 300)?.0)])?;
    let (many, mib) = first_run("many", 3000)?;
    report_ratio("3,000 C students ÷ 300", many, few, AtMost(11.0));
    report("The judge's memory meanwhile, MiB", mib, AtMost(200.0), "");
    report_ratio("The first run ÷ an unchanged rerun", many, grade("many")?.0, AtLeast(20.0));
    Ok(())
}
