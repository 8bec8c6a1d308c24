//! What the sandbox adds to an MPI launch, and how many launches each method needs.

use crate::support::{Target::*, *};
use anyhow::{Context, Result};
use serde_json::Value;
use std::process::Stdio;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/mpi");
const LAUNCHES: usize = 10;
const PLAIN: &str = "HWLOC_COMPONENTS=-gl,-opencl mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none \
    --mca oob_tcp_if_include lo --mca btl_tcp_if_include lo --mca pml ob1 --mca btl self,tcp -n 4 ./plain";
const BUDGET: u64 = 150;

pub fn against_plain_mpirun(bench: &Bench) -> Result<()> {
    let program = format!("{CASES}/four_ranks/program.c");
    timed(&mut bench.command("mpicc.openmpi", &["-O2", "-w", &program, "-o", "plain"]))?;
    for (folder, cases) in [("one", 1), ("many", 1 + LAUNCHES)] {
        bench.write(&format!("{folder}/assize.toml"), "[mpi]\nprocesses = 4\n")?;
        for case in 0..cases {
            bench.write(&format!("{folder}/{case}.in"), format!("{case} 1\n"))?;
            bench.write(&format!("{folder}/{case}.ans"), "0\n")?;
        }
    }
    // Open MPI listens on every address, so even the baseline has a network of its own.
    let script = format!("ip link set lo up && for _ in $(seq {LAUNCHES}); do echo 1 1 | {PLAIN} || exit; done");
    let mut plain = || timed(&mut bench.command("unshare", &["--map-root-user", "--net", "sh", "-c", &script]));
    let submit = |problem| timed(&mut bench.assize(&["submit", problem, &program, "--jobs=1"]));
    let [plain, one, many] = medians(3, [&mut plain, &mut || submit("one"), &mut || submit("many")])?;
    let each = |seconds: f64| seconds / LAUNCHES as f64;
    report_ratio("A sandboxed MPI launch ÷ a plain mpirun", each(many - one), each(plain), AtMost(1.3));
    Ok(())
}

pub fn methods(bench: &Bench) -> Result<()> {
    for (problem, program, feasible) in [("spawn", "program", 15), ("four_ranks", "program.c", 7)] {
        let folder = format!("{CASES}/{problem}");
        let program = format!("{CASES}/{problem}/{program}");
        for (method, seeds) in [("guided", 5), ("surrogate", 3), ("random", 3)] {
            let run = |seed| {
                let mut cover = bench.assize(&["cover", &program, "--problem", &folder, "--method", method, "--json"]);
                cover.arg(format!("--seed={seed}")).args((method != "guided").then(|| format!("--budget={BUDGET}")));
                let document: Value = serde_json::from_slice(&cover.stdout(Stdio::piped()).output()?.stdout)?;
                let number = |key| document["functions"][0][key].as_u64().context("the search failed");
                Ok([number("covered")?, number("executions_to_cover")?, number("executions")?])
            };
            let runs: Vec<[u64; 3]> = (1..=seeds).map(run).collect::<Result<_>>()?;
            println!(
                "{problem}, {method}: paths of {feasible}, launches until the last of them, launches in all: {runs:?}"
            );
            let mut launches: Vec<u64> =
                runs.iter().map(|run| if run[0] == feasible { run[1] } else { u64::MAX }).collect();
            launches.sort_unstable();
            if (problem, method) == ("spawn", "guided") {
                report(
                    "Launches until guided has all 15 paths",
                    launches[launches.len() / 2] as f64,
                    AtMost(150.0),
                    "",
                );
            }
        }
    }
    Ok(())
}
