//! Covers a whole program that reads standard input, and guides a hunt through one.

use crate::{
    Aim, Call, Coverage, Listing, Settings,
    confirm::Confirmer,
    functions::built,
    instrument::{Rewritten, grammar_of},
    launcher::Launcher,
    methods,
    outline::Outline,
    runtime::{self, Part},
    search::{Ground, Outcome},
    server::Service,
    targets::{Outcomes, Processes, Targets},
    trace::Walk,
};
use assize_judge::{Error, Judge, Limits, Program, Recipe, Result, Source, Trial, text};
use assize_reference::{Constants, Genome, Guide, Progress, Scouting};
use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

/// A program's loops are long, and their first turns say enough.
const MOST_HITS: usize = 24;
const MAX_OUTPUT_BYTES: usize = 1 << 20;
/// A guide's inputs are small, and one that takes longer than this is of no use to it.
const SCOUTING_TIME: Duration = Duration::from_secs(2);
/// What an MPI launch counts as, in a guide's budget.
const EXECUTIONS_PER_LAUNCH: u64 = 10;

/// An instrumented program, and how to run it.
struct Subject<'s> {
    judge: &'s Judge,
    outline: Outline,
    program: Program,
    /// Where the original starts.
    main: &'s str,
    is_job: bool,
    limits: &'s Limits,
    time_limit: Duration,
}

impl<'s> Subject<'s> {
    fn build(recipe: &Recipe<'s>, original: &'s Program, limits: &'s Limits, time_limit: Duration) -> Result<Self> {
        let grammar = grammar_of(recipe)?;
        let is_job = recipe.processes().is_some();
        let part = if is_job { Part::Job } else { Part::Server };
        let (Rewritten { outline, .. }, program) =
            Rewritten::build(recipe, false, &|it| runtime::add(&mut it.recipe, grammar, part))?;
        Ok(Self { judge: recipe.judge(), outline, program, main: original.main(), is_job, limits, time_limit })
    }

    fn launcher(&self) -> Launcher<'_> {
        Launcher { judge: self.judge, program: &self.program, limits: self.limits, time_limit: self.time_limit }
    }

    fn search(
        &self,
        (genome, constants): (&dyn Genome, &Constants),
        settings: &Settings,
        targets: &mut dyn Targets,
        progress: &dyn Fn(u64, usize, usize),
    ) -> Result<Outcome> {
        let Self { judge, outline, program, main, time_limit, .. } = self;
        let ground = Ground { outline, function: None, genome, constants, settings, most_hits: MOST_HITS, progress };
        if self.is_job {
            return methods::search(ground, targets, &mut self.launcher());
        }
        let service = Service { judge, program, main, memory_mib: self.limits.memory_mib, time_limit: *time_limit };
        service.with(|executor| methods::search(ground, targets, executor))
    }
}

/// Searches among a problem's inputs for both outcomes of each decision, or for each path of an MPI job.
/// `seconds` is the problem's time limit. The cases have no ids yet.
pub fn cover_program(
    (trial, seconds): (&Trial, f64),
    source: &Source,
    genome: &dyn Genome,
    settings: &Settings,
    progress: Progress,
) -> Result<Coverage> {
    progress("Compiling", 0, 0);
    let judge = trial.judge;
    let recipe = trial.recipe(source, trial.build(source)?.0)?;
    grammar_of(&recipe)?;
    let original = built(&recipe, &source.name)?;
    // Recording slows an interpreted program down. A job's time-outs are deadlocks, which more time only prolongs.
    let time_limit = Duration::from_secs_f64(if recipe.processes().is_some() { seconds } else { 4.0 * seconds });
    let subject = Subject::build(&recipe, &original, &trial.problem.limits, time_limit)?;
    let outline = &subject.outline;
    let label = format!("Covering {}", source.name);
    let mut outcomes = Outcomes::new(outline);
    let mut paths = Processes::new(outline, settings.max_paths);
    let targets: &mut dyn Targets = if subject.is_job { &mut paths } else { &mut outcomes };
    let progress = |_, covered: usize, all: usize| progress(&label, covered as u64, all as u64);
    let outcome = subject.search((genome, &Constants::of([source])), settings, targets, &progress)?;
    let retrace = |input: &[u8]| {
        let traces = subject.launcher().launch(input, MOST_HITS)?.traces.into_iter();
        Ok(traces.map(|(name, trace)| (name, Walk::read(&trace, outline, None, MOST_HITS).steps)).collect())
    };
    let confirmer = Confirmer {
        settings,
        judge,
        outline,
        retrace: subject.is_job.then_some(&retrace),
        run_original: &|input| {
            let case = trial.problem.new_case(String::new(), input.to_vec().into(), Default::default());
            trial.output_of(&original, &case, seconds, &|| false)
        },
        describe: &|point, output| Call::Program {
            input: String::from_utf8_lossy(&point.sight.input).into(),
            output: text::head(output, MAX_OUTPUT_BYTES),
        },
    };
    let (aim, targets): (Aim, &dyn Targets) = match subject.is_job {
        true => (if paths.is_split() { Aim::SubPaths } else { Aim::Paths }, &paths),
        false => (Aim::Outcomes, &outcomes),
    };
    let mut coverage = confirmer.report(Listing::of_program(outline, &source.name), aim, targets, &outcome)?;
    if aim == Aim::SubPaths {
        coverage
            .notes
            .push(format!("there are more than {} paths, so the targets are each process's own", settings.max_paths));
    }
    coverage.notes.extend(outline.notes_on(None));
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
    let Scouting { recipe, program, genome, constants, limits, seed, executions, deadline, .. } = scouting;
    let subject = Subject::build(recipe, program, limits, SCOUTING_TIME)?;
    let time = Some(deadline.saturating_duration_since(Instant::now()));
    let budget = Some(if subject.is_job { executions / EXECUTIONS_PER_LAUNCH } else { *executions });
    let settings = Settings { seed: *seed, budget, time, ..Settings::default() };
    let mut targets = Outcomes::new(&subject.outline).with_boundaries();
    let outcome = subject.search((&Unvalidated(*genome), constants), &settings, &mut targets, &|_, _, _| {})?;
    let mut seen = HashSet::new();
    let inputs = outcome.failures.iter().chain(targets.cases()).map(|point| &point.sight.input);
    Ok(inputs.filter(|input| seen.insert(*input)).cloned().collect())
}
