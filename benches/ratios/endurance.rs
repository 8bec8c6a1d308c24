//! Long runs: that nothing leaks, and that a busy machine changes no verdict.

use crate::{
    runs::{run_sandboxed, sum_layout},
    support::{Target::*, *},
};
use anyhow::Result;
use assize_judge::{Judge, Options, Problem, Source, Trial, Verdict};
use assize_sandbox::{Pool, Walls};
use std::{
    fs, hint,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
};

fn family(process: &str) -> Vec<String> {
    let tasks = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let children: String = tasks.filter_map(|task| fs::read_to_string(task.path().join("children")).ok()).collect();
    children.split_whitespace().flat_map(family).chain([process.to_owned()]).collect()
}

/// Summed over this process, its launchers and their zygotes.
fn holdings() -> [(&'static str, f64); 5] {
    // The last run's init may still be on its way out.
    thread::sleep(std::time::Duration::from_millis(200));
    let processes = family("self");
    let total = |of: &dyn Fn(&str) -> Option<f64>| processes.iter().filter_map(|process| of(process)).sum::<f64>();
    let entries = walkdir::WalkDir::new("/sys/fs/cgroup").into_iter().flatten();
    let is_ours = |name: &str| processes.iter().any(|process| name.starts_with(&format!("assize-{process}-")));
    [
        ("processes", processes.len() as f64),
        ("descriptors", total(&|process| Some(fs::read_dir(format!("/proc/{process}/fd")).ok()?.count() as f64))),
        (
            "mounts",
            total(&|process| {
                Some(fs::read_to_string(format!("/proc/{process}/mountinfo")).ok()?.lines().count() as f64)
            }),
        ),
        ("cgroups", entries.filter(|entry| is_ours(&entry.file_name().to_string_lossy())).count() as f64),
        ("MiB", total(&|process| status_mib(process, "VmRSS:"))),
    ]
}

pub fn soak(bench: &Bench) -> Result<()> {
    let mut layout = sum_layout(bench)?;
    let pool = Pool::new(2, Walls::Namespaces);
    let mut run = |count: u64| {
        (0..count).try_for_each(|number| {
            // A new limit needs a new sandbox, so their making and retiring is tried too.
            layout.memory_bytes += u64::from(number % 100 == 0);
            run_sandboxed(&pool, &layout)
        })
    };
    run(1000)?;
    let before = holdings();
    run(100_000)?;
    for ((name, before), (_, after)) in before.into_iter().zip(holdings()) {
        let allowed = if name == "MiB" { 1.0 } else { 0.0 };
        report(
            &format!("Gained in 100,000 runs: {name}"),
            after - before,
            AtMost(allowed),
            &format!("{before:.1} before"),
        );
    }
    Ok(())
}

/// Right programs that use half of their time limit, beside two spinning threads for each core.
pub fn load(bench: &Bench) -> Result<()> {
    const LIMIT: f64 = 0.04;
    bench.write_sums("sums", 1)?;
    let cores = thread::available_parallelism()?.get();
    let judge = Judge::new(&bench.path("cache"), None, cores, Walls::Namespaces)?;
    let problem = Problem::load(&bench.path("sums"), judge.cache())?;
    let trial = Trial::prepare(&judge, &problem, None)?;
    let with_work = |steps: f64| {
        let work = format!(
            "__attribute__((constructor)) void work(void) {{ unsigned long x = 1; for (long i = 0; i < {steps:.0}; i++) {{ x = x * x + 1; __asm__ volatile(\"\" : \"+r\"(x)); }} }}"
        );
        Source::from_files("sum.c", [("sum.c".into(), format!("{SUM_C}{work}").into())])
    };
    let idle_seconds = trial.judge(&with_work(2e8), &Options::new(10.0))?.cases[0].cpu_ms / 1000.0;
    let source = with_work(2e8 * LIMIT / 2.0 / idle_seconds);

    let done = AtomicBool::new(false);
    let judgements = thread::scope(|scope| {
        for _ in 0..2 * cores {
            scope.spawn(|| while !hint::black_box(done.load(Relaxed)) {});
        }
        let judgements = judge.for_each(&[(); 1000], |()| trial.judge(&source, &Options::new(LIMIT)));
        done.store(true, Relaxed);
        judgements
    })?;
    let cases = || judgements.iter().flat_map(|judgement| &judgement.cases);
    let (cpu, wall) = cases().fold((0.0, 0.0), |(cpu, wall), case| (case.cpu_ms.max(cpu), case.wall_ms.max(wall)));
    let reruns = cases().filter(|case| case.rerun_alone).count();
    let changed = judgements.iter().filter(|judgement| judgement.verdict != Verdict::AC).count();
    let detail = format!("at worst {cpu:.0} ms of CPU in {wall:.0} ms; {reruns} run again");
    report("Verdicts changed in 1,000 under full load", changed as f64, AtMost(0.0), &detail);
    Ok(())
}
