//! Covers a whole program that reads standard input, and guides a hunt through one.

use crate::{
    Aim, Call, Coverage, Listing, Settings,
    confirm::Confirmer,
    functions::built,
    instrument::{Rewritten, dialect_of},
    outline::Outline,
    runtime::{self, Part},
    search::{Ground, Search},
    server::Service,
    targets::Outcomes,
};
use assize_judge::{Error, Program, Recipe, Result, Source, Trial, text};
use assize_reference::{Constants, Genome, Guide, Progress, Scouting};
use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

/// A program's loops are long, and their first turns say enough.
const MOST_HITS: usize = 24;
const MAX_OUTPUT_BYTES: usize = 1 << 20;
/// A guide's inputs are small, and one that takes longer than this is of no use to it.
const SCOUTING_TIME: Duration = Duration::from_secs(1);

fn served(recipe: &Recipe) -> Result<(Outline, Program)> {
    let dialect = dialect_of(recipe)?;
    let (rewritten, program) = Rewritten::build(recipe, false, &|it| runtime::add(&mut it.recipe, dialect, Part::Server))?;
    Ok((rewritten.outline, program))
}

/// Searches among a problem's inputs for both outcomes of each decision. `seconds` is the problem's time limit.
/// The cases have no ids yet.
pub fn cover_program(
    (trial, seconds): (&Trial, f64),
    source: &Source,
    genome: &dyn Genome,
    settings: &Settings,
    progress: Progress,
) -> Result<Coverage> {
    progress("Compiling", 0, 0);
    let (judge, recipe) = (trial.judge, trial.recipe(source, trial.build(source)?.0)?);
    dialect_of(&recipe)?;
    let (original, (outline, program)) = (built(&recipe, &source.name)?, served(&recipe)?);
    let (mut targets, label) = (Outcomes::new(&outline), format!("Covering {}", source.name));
    let ground = Ground {
        outline: &outline,
        function: None,
        genome,
        constants: &Constants::of([source]),
        settings,
        most_hits: MOST_HITS,
        progress: &|_, covered, all| progress(&label, covered as u64, all as u64),
    };
    // Recording slows a program down, an interpreted one most.
    let (memory_mib, time_limit) = (trial.problem.limits.memory_mib, Duration::from_secs_f64(4.0 * seconds));
    let service = Service { judge, program: &program, main: original.main(), memory_mib, time_limit };
    let outcome = service.with(|executor| Search::run(ground, &mut targets, executor))?;
    let confirmer = Confirmer {
        judge,
        outline: &outline,
        run_original: &|input| {
            let case = trial.problem.new_case(String::new(), input.to_vec().into(), Default::default())?;
            trial.output_of(&original, &case, seconds, &|| false)
        },
        describe: &|point, output| Call::Program {
            input: String::from_utf8_lossy(&point.sight.input).into(),
            output: text::head(output, MAX_OUTPUT_BYTES),
        },
    };
    let mut coverage = confirmer.report(Listing::of_program(&outline, &source.name), Aim::Outcomes, &targets, &outcome)?;
    coverage.notes.extend(outline.notes.iter().cloned());
    Ok(coverage)
}

/// Guides a hunt by instrumenting its programs.
pub struct BranchGuide;

impl Guide for BranchGuide {
    fn scout(&self, scouting: &Scouting) -> Result<Result<Vec<Vec<u8>>, String>> {
        match scout(scouting) {
            Err(Error::Input(why)) => Ok(Err(why)),
            other => other.map(Ok),
        }
    }
}

/// A hunt asks the validators itself, and only about an input that shows something.
struct Unvalidated<'g>(&'g dyn Genome);

impl Genome for Unvalidated<'_> {
    fn genes(&self) -> &[assize_reference::Gene] {
        self.0.genes()
    }

    fn express(&self, values: &[i64]) -> Option<Vec<u8>> {
        self.0.express(values)
    }

    fn is_complete(&self) -> bool {
        false
    }
}

fn scout(scouting: &Scouting) -> Result<Vec<Vec<u8>>> {
    let Scouting { recipe, genome, constants, memory_mib, seed, executions, deadline, .. } = scouting;
    let (outline, program) = served(recipe)?;
    let time = Some(deadline.saturating_duration_since(Instant::now()));
    let settings = &Settings { seed: *seed, budget: Some(*executions), time, ..Settings::default() };
    let (genome, mut targets) = (&Unvalidated(*genome), Outcomes::new(&outline).with_boundaries());
    let ground = Ground { outline: &outline, function: None, genome, constants, settings, most_hits: MOST_HITS, progress: &|_, _, _| {} };
    let main = scouting.program.main();
    let service = Service { judge: recipe.judge(), program: &program, main, memory_mib: *memory_mib, time_limit: SCOUTING_TIME };
    let outcome = service.with(|executor| Search::run(ground, &mut targets, executor))?;
    let mut seen = HashSet::new();
    let inputs = outcome.failures.iter().chain(targets.cases()).map(|point| &point.sight.input);
    Ok(inputs.filter(|input| seen.insert(*input)).cloned().collect())
}
