//! The site under a burst: its throughput against `grade`, its pages meanwhile, and what a second worker adds.

use crate::{
    postgres::Postgres,
    process::Process,
    served::{ADMIN, Site},
    support::{Target::*, *},
};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::Duration,
};

const ACCOUNTS: usize = 200;
const BURST: usize = 1000;
const FOR_WORKERS: usize = 300;
const SENDERS: usize = 8;
const PAGES: [&str; 4] = ["/", "/problems/sums", "/submissions", "/submissions/1"];

/// No two are alike, and every fourth is wrong.
fn program(number: usize) -> String {
    format!("{}// {number}\n", if number.is_multiple_of(4) { SUM_C.replace("a + b", "a - b") } else { SUM_C.into() })
}

impl Site {
    /// Returns once they are all judged, and rightly. All those before them must have been sent too.
    fn judge(&self, numbers: std::ops::Range<usize>) -> Result<()> {
        let send = |sender: usize| {
            let handin = |number| json!({ "problem": "sums", "file_name": "sum.c", "source": program(number) });
            numbers
                .clone()
                .skip(sender)
                .step_by(SENDERS)
                .try_for_each(|it| self.post(&self.tokens[it % ACCOUNTS], "/submissions", handin(it)).map(drop))
        };
        thread::scope(|scope| {
            let senders: Vec<_> = (0..SENDERS).map(|sender| scope.spawn(move || send(sender))).collect();
            senders.into_iter().try_for_each(|sender| sender.join().ok().context("a sender panicked")?)
        })?;
        self.wait_until_judged(numbers.end)?;
        let listed = self.get("/submissions?limit=1000")?;
        // A program's number and its account's are alike modulo 4.
        let is_wrong = |it: &Value| {
            it["login"]
                .as_str()
                .and_then(|login| login[1..].parse::<usize>().ok())
                .is_some_and(|number| number % 4 == 0)
        };
        let is_right = |it: &Value| it["verdict"] == if is_wrong(it) { "WA" } else { "AC" };
        ensure!(listed["items"].as_array().is_some_and(|all| all.iter().all(is_right)), "a verdict is wrong");
        Ok(())
    }
}

pub fn burst(bench: &Bench) -> Result<()> {
    bench.write_sums("sums", 10)?;
    (1..=BURST).try_for_each(|number| bench.write(&format!("class/s{number}.c"), program(number)))?;
    let graded = timed(&mut bench.assize(&["grade", "sums", "class", "--out=grades"]))?;
    let site = Site::start(bench, "site", ACCOUNTS, &["--problems=sums"])?;
    let is_over = AtomicBool::new(false);
    site.judge(0..1)?;
    let idle = site.page_time(&PAGES, &|count| count < 500)?;
    let (served, busy) = thread::scope(|scope| {
        let pages = scope.spawn(|| site.page_time(&PAGES, &|_| !is_over.load(Relaxed)));
        let served = seconds(|| site.judge(1..BURST + 1));
        is_over.store(true, Relaxed);
        anyhow::Ok((served?, pages.join().ok().context("the reader panicked")??))
    })?;
    report_ratio("Throughput in a burst of 1,000, the site ÷ grade", graded, served, AtLeast(0.8));
    report_ratio("99th percentile of a page, in the burst ÷ idle", busy, idle, AtMost(10.0));
    let memory = status_mib(&site.process.0.id().to_string(), "VmHWM:").unwrap_or_default();
    let stored = std::fs::metadata(bench.path("site/site.sqlite"))?.len() / BURST as u64;
    println!("The server's memory: {memory:.0} MiB. Stored for each submission: {stored} bytes.");
    Ok(())
}

pub fn workers(bench: &Bench) -> Result<()> {
    bench.write_sums("sums", 10)?;
    let postgres = Postgres::new();
    let site = Site::start(bench, "site", ACCOUNTS, &["--problems=sums", "--database", &postgres.url])?;
    let worker = |core: &str| {
        let mut pinned = bench
            .command("taskset", &["-c", core, env!("CARGO_BIN_EXE_assize"), "worker", "--database", &postgres.url]);
        Process::start(pinned.env("ASSIZE_HOME", bench.path(&format!("worker-{core}")))).0
    };
    let _first = worker("0");
    let one = seconds(|| site.judge(0..FOR_WORKERS))?;
    let _second = worker("1");
    let two = seconds(|| site.judge(FOR_WORKERS..2 * FOR_WORKERS))?;
    ensure!(postgres.ask("SELECT count(*) FROM jobs") == "0", "a job is left");
    report_ratio("Throughput, two one-core workers ÷ one", one, two, AtLeast(1.7));
    Ok(())
}

/// Each has a reference and a model of its own, and every tenth an answer table.
fn write_many_problems(bench: &Bench, folder: &str, count: usize) -> Result<()> {
    for number in 0..count {
        let has_table = number.is_multiple_of(10);
        let queries = if has_table { "queries = [1, 9]" } else { "" };
        let config = format!(
            "reference = 'echo.c'\nprecompute = {has_table}\n[input]\n{queries}\nformat = ['n']\nvalues.n = {{ int = [0, {}] }}",
            number + 9
        );
        let problem = format!("{folder}/p{number}");
        bench.write(&format!("{problem}/assize.toml"), config)?;
        bench.write(&format!("{problem}/echo.c"), echo(has_table))?;
        bench.write(&format!("{problem}/statement.md"), format!("Print $n$, which is at most {}.", number + 9))?;
    }
    Ok(())
}

fn echo(has_queries: bool) -> String {
    let skip_count = if has_queries { "scanf(\"%d\", &n);" } else { "" };
    let each = "while (scanf(\"%d\", &n) == 1) printf(\"%d\\n\", n);";
    format!("#include <stdio.h>\nint main(void) {{ int n; {skip_count} {each} }}")
}

/// The server's most memory in MiB and its most threads, with one submission to each of so many problems.
fn footprint(bench: &Bench, count: usize) -> Result<(f64, usize)> {
    let folder = format!("problems-{count}");
    write_many_problems(bench, &folder, count)?;
    let site = Site::start(bench, &format!("site-{count}"), ACCOUNTS, &["--problems", &folder])?;
    for number in 0..count {
        let source = echo(number.is_multiple_of(10));
        site.post(
            ADMIN,
            "/submissions",
            json!({ "problem": format!("p{number}"), "file_name": "a.c", "source": source }),
        )?;
    }
    let pid = site.process.0.id().to_string();
    let mut threads = 0;
    while !site.page("/metrics")?.contains(&format!("{{status=\"done\"}} {count}\n")) {
        threads = threads.max(std::fs::read_dir(format!("/proc/{pid}/task"))?.count());
        thread::sleep(Duration::from_millis(100));
    }
    ensure!(site.page("/metrics")?.contains(&format!("{{verdict=\"AC\"}} {count}\n")), "a verdict is wrong");
    Ok((status_mib(&pid, "VmHWM:").context("no memory figure")?, threads))
}

pub fn many_problems(bench: &Bench) -> Result<()> {
    let (few_mib, few_threads) = footprint(bench, 200)?;
    let (many_mib, many_threads) = footprint(bench, 2000)?;
    let memory = format!("{many_mib:.0} MiB, and {few_mib:.0} MiB with 200");
    report("Memory with 2,000 problems ÷ 300 MiB", many_mib / 300.0, AtMost(1.0), &memory);
    let growth = many_threads as f64 / few_threads as f64;
    report("Threads with 2,000 problems ÷ with 200", growth, AtMost(1.5), &format!("{many_threads} ÷ {few_threads}"));
    Ok(())
}
