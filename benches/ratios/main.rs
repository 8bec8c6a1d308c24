//! Side-by-side benchmarks. Each figure is a ratio of times taken in one run; docs/evidence.md has the method.
//!
//! `cargo bench` runs the quick ones, and `cargo bench --bench ratios -- NAME...` those that are named.

mod builds;
mod class;
mod contest;
mod cover;
mod endurance;
mod held_out;
mod hunt;
mod jobe;
mod judging;
#[path = "../../tests/programs/made_up.rs"]
mod made_up;
mod mpi;
mod papers;
mod papers_plot;
#[path = "../../tests/servers/postgres.rs"]
mod postgres;
#[path = "../../tests/servers/process.rs"]
mod process;
mod runs;
mod served;
mod similar;
mod site;
mod starting;
mod support;
mod tables;
mod term;
mod verify;

use anyhow::{Result, bail};
use support::Bench;

type Benchmark = (&'static str, fn(&Bench) -> Result<()>);

const QUICK: &[Benchmark] = &[
    ("table", tables::against_an_import),
    ("run", runs::against_peers),
    ("scale", judging::scale),
    ("compile", builds::against_plain_compilers),
    ("compare", judging::compare),
    ("hunt", hunt::against_a_bare_loop),
    ("warm", hunt::against_new_interpreters),
    ("cover", cover::against_new_processes),
    ("mpi", mpi::against_plain_mpirun),
];
const SLOW: &[Benchmark] = &[
    ("soak", endurance::soak),
    ("load", endurance::load),
    ("class", class::against_a_loop),
    ("functions", class::against_pytest),
    ("school", class::growth),
    ("baseline", tables::against_a_baseline),
    ("start", starting::with_many_toolchains),
    ("first", builds::first_command),
    ("mutants", held_out::mutants),
    ("papers", papers::against_libfuzzer),
    ("launches", mpi::methods),
    ("burst", site::burst),
    ("jobe", jobe::against_grade),
    ("workers", site::workers),
    ("problems", site::many_problems),
    ("deadline", term::deadline),
    ("gradebook", term::gradebook),
    ("contest", contest::watched),
    ("similar", similar::against_dolos),
    ("verify", verify::against_problemtools),
];

fn main() -> Result<()> {
    assize_sandbox::enter_if_launcher();
    let names: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if names.is_empty() {
        return QUICK.iter().try_for_each(|(_, run)| run(&Bench::new()?));
    }
    for name in names {
        let Some((_, run)) = QUICK.iter().chain(SLOW).find(|(known, _)| *known == name) else {
            bail!("choose from {:?}", QUICK.iter().chain(SLOW).map(|(name, _)| name).collect::<Vec<_>>());
        };
        run(&Bench::new()?)?;
    }
    Ok(())
}
