//! The papers' experiments, and harder ones, beside libFuzzer: executions to cover every feasible path.

use crate::{
    papers_plot,
    support::{Target::*, *},
};
use anyhow::{Context, Result};
use assize_judge::{Judge, Source};
use assize_search::{Domain, Ending, Execution, Executor, Functions, Method, Request, Settings};
use std::{
    io::{BufReader, Read, Write},
    process::{Child, ChildStdout, Stdio},
};

const SEEDS: u64 = 100;
pub const BUDGET: u64 = 50_000;
const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches");

/// The ends of a range, and the swarm paper's population for it.
type Range = (i64, i64, usize);
const PAPERS: &[Range] = &[(0, 100, 30), (0, 200, 50), (0, 500, 80), (0, 1000, 100), (0, 2000, 200)];
const WIDE: &[Range] = &[(1, 1_000_000_000, 50)];
const MILLION: &[Range] = &[(0, 1_000_000, 50)];
/// With the number of feasible paths.
const PROGRAMS: &[(&str, usize, &[&[Range]])] = &[
    ("triangle4", 4, &[PAPERS, WIDE]),
    ("triangle5", 5, &[PAPERS, WIDE]),
    ("maxmin", 9, &[PAPERS]),
    ("bubble", 6, &[PAPERS]),
    ("sort3", 7, &[PAPERS]),
    ("constants", 4, &[MILLION]),
    ("shipping", 5, &[MILLION]),
    ("equations", 4, &[MILLION]),
];
pub const COLUMNS: [&str; 7] = ["Random", "Plain GA", "Fixed GA", "Adaptive GA", "PSO", "libFuzzer", "Guided"];

pub struct Row {
    pub program: &'static str,
    pub range: String,
    /// `None` where half of the runs or more did not finish.
    pub medians: Vec<Option<u64>>,
}

/// The instrumented subject, outside the sandbox like libFuzzer's.
struct Harness {
    child: Child,
    traces: BufReader<ChildStdout>,
    batch: usize,
}

impl Executor for Harness {
    fn run(&mut self, inputs: &[&[u8]], _most_hits: usize) -> assize_judge::Result<Vec<Execution>> {
        if let Some(pipe) = self.child.stdin.as_mut().filter(|_| !inputs.is_empty()) {
            pipe.write_all(&[&inputs.join(&b'\n')[..], b"\n\n"].concat())?;
        }
        let read = |_| {
            let mut length = [0; 4];
            self.traces.read_exact(&mut length)?;
            let mut trace = vec![0; u32::from_le_bytes(length) as usize];
            self.traces.read_exact(&mut trace)?;
            Ok(Execution::new(Ending::Finished, Vec::new(), trace))
        };
        inputs.iter().map(read).collect()
    }

    fn width(&self) -> usize {
        self.batch
    }
}

/// It stops early once the median is known to be missing.
fn median(mut run: impl FnMut(u64) -> Result<Option<u64>>) -> Result<Option<u64>> {
    let mut finished = Vec::new();
    for seed in 1..=SEEDS {
        finished.extend(run(seed)?);
        if seed - finished.len() as u64 >= SEEDS / 2 {
            return Ok(None);
        }
    }
    finished.sort_unstable();
    Ok(finished.get(SEEDS as usize / 2).copied())
}

fn settings(column: &str, population: usize) -> Settings {
    let method = match column {
        "Random" => Method::Random,
        "PSO" => Method::Pso,
        "Guided" => Method::Guided,
        _ => Method::Ga,
    };
    let is_adaptive = column == "Adaptive GA";
    let mut settings =
        Settings { method, budget: Some(BUDGET), population: Some(population), is_adaptive, ..Settings::default() };
    if column == "Plain GA" {
        settings.crossover = Some(0.9);
        settings.mutation = 0.3;
    }
    settings
}

/// The better of its two settings. It starts from one input of the full length, as the other methods do.
fn libfuzzer(bench: &Bench, program: &str, paths: usize, (least, most, _): Range) -> Result<Option<u64>> {
    let binary = format!("./{program}-{most}");
    let start = bench.path("start").display().to_string();
    let defines = [
        format!("-DSUBJECT=\"{HERE}/programs/{program}.c\""),
        format!("-DLEAST={least}"),
        format!("-DMOST={most}"),
        format!("-DPATHS={paths}"),
    ];
    timed(
        bench
            .command("clang", &["-fsanitize=fuzzer", "-o", &binary, &format!("{HERE}/harness/fuzzed.c")])
            .args(defines),
    )?;
    let with_profile = |profile: u8| {
        median(|seed| {
            let mut fuzzer = bench
                .command(&bench.path(&binary).to_string_lossy(), &["-max_len=12", "-len_control=0", "-rss_limit_mb=0"]);
            fuzzer.args([
                format!("-seed={seed}"),
                format!("-runs={BUDGET}"),
                format!("-use_value_profile={profile}"),
                format!("-seed_inputs={start}"),
            ]);
            Ok(String::from_utf8(fuzzer.stdout(Stdio::piped()).output()?.stdout)?.trim().parse().ok())
        })
    };
    Ok([with_profile(0)?, with_profile(1)?].into_iter().flatten().min())
}

fn row(bench: &Bench, judge: &Judge, program: &'static str, paths: usize, range: Range) -> Result<Row> {
    let (least, most, population) = range;
    let functions = Functions::read(judge, &Source::read(format!("{HERE}/programs/{program}.c").as_ref())?)?;
    let folder = format!("{program}-{most}-traced");
    functions
        .instrumented()?
        .files
        .iter()
        .try_for_each(|(name, content)| bench.write(&format!("{folder}/{name}"), content))?;
    let subject = format!("-DSUBJECT=\"{program}.c\"");
    let binary = bench.path(&folder).join("run").display().to_string();
    timed(
        &mut bench
            .command("gcc", &["-O2", "-I", &folder, &subject, "-o", &binary, &format!("{HERE}/harness/traced.c")]),
    )?;
    let mut child = bench.command(&binary, &[]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut harness = Harness { traces: BufReader::new(child.stdout.take().context("no pipe")?), child, batch: 1 };
    let domain = Domain::new(vec![format!("{least}..{most}").parse().map_err(anyhow::Error::msg)?], Vec::new());
    let measure = |column: &str| {
        let mut request = Request::new(0, settings(column, population), domain.clone());
        harness.batch = if column == "Guided" { 1 } else { population };
        request.settings.enough = Some(paths);
        match column {
            _ if std::env::var("ASSIZE_BENCH_METHODS").is_ok_and(|wanted| !wanted.contains(column)) => Ok(None),
            "libFuzzer" => libfuzzer(bench, program, paths, range),
            _ => median(|seed| {
                request.settings.seed = seed;
                Ok(functions.measure(&request, &mut harness)?)
            }),
        }
    };
    let medians: Vec<_> = COLUMNS.into_iter().map(measure).collect::<Result<_>>()?;
    harness.child.wait()?;
    eprintln!("{program} {least}..{most}: {medians:?}");
    Ok(Row {
        program,
        range: format!("{least}..{most}").replace("1000000000", "10⁹").replace("1000000", "10⁶"),
        medians,
    })
}

pub fn against_libfuzzer(bench: &Bench) -> Result<()> {
    let judge = Judge::new(
        &bench.path("cache"),
        None,
        std::thread::available_parallelism()?.into(),
        assize_judge::Walls::Namespaces,
    )?;
    bench.write("start", [0; 12])?;
    let all = PROGRAMS
        .iter()
        .flat_map(|&(program, paths, ranges)| ranges.concat().into_iter().map(move |range| (program, paths, range)));
    let rows = judge
        .for_each(&all.collect::<Vec<_>>(), |&(program, paths, range)| row(bench, &judge, program, paths, range))?;

    println!(
        "| Program | Range | {} | libFuzzer ÷ guided |\n|---|---|{}",
        COLUMNS.join(" | "),
        "--:|".repeat(COLUMNS.len() + 1)
    );
    let advantage = |row: &Row| Some(row.medians[5]? as f64 / row.medians[6].map_or(f64::INFINITY, |it| it as f64));
    for row in &rows {
        let cells: Vec<String> =
            row.medians.iter().map(|median| median.map_or("–".into(), |it| it.to_string())).collect();
        println!(
            "| {} | {} | {} | {} |",
            row.program,
            row.range,
            cells.join(" | "),
            advantage(row).map_or("–".into(), |it| format!("{it:.1}"))
        );
    }
    let triangle =
        rows.iter().find(|row| (row.program, &*row.range) == ("triangle4", "0..1000")).and_then(|row| row.medians[6]);
    report(
        "Guided executions, 4-path triangle on 0..1000",
        triangle.map_or(f64::INFINITY, |it| it as f64),
        AtMost(30.0),
        "",
    );
    if let Some(least) = rows.iter().filter_map(advantage).reduce(f64::min) {
        report("libFuzzer's executions ÷ guided's, at worst", least, AtLeast(5.0), "");
    }
    let plot = concat!(env!("CARGO_TARGET_TMPDIR"), "/coverage.svg");
    papers_plot::draw(&rows, plot).inspect(|()| println!("The plot is in {plot}"))
}
