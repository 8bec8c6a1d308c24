//! Finds a row that kills each mutant of the reference, where the rows that are chosen already do not.
//!
//! Most mutants die on those rows, or on a fixed sample. The others are either equal to the reference or differ on few
//! rows, and only a sweep can tell which. So their faults go into one program, and one sweep serves them all.

use crate::{
    Oracle, Progress,
    culprit::bisect,
    mutants::{self, Mutant},
    random::Random,
    sheet::Sheet,
    table::{Runs, Table},
};
use assize_judge::{Build, Data, Program, Result, Source, TestCase};
use assize_syntax::Dialect;
use std::{
    collections::BTreeSet,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Instant,
};

/// The sample has at most this many inputs, and this many rows.
const SAMPLE_INPUTS: usize = 128;
const SAMPLE_ROWS: usize = 4000;
/// The survivors' sweeps end once they have taken this many times the table's inputs. A count, so that it repeats.
const SWEEPS: usize = 4;
/// A mutant hangs once it takes this many times as long as the reference, and at least this long.
const HANGING_RATIO: f64 = 12.0;
const HANGING_SECONDS: f64 = 0.1;
/// Overflow has many forms, so where rows are cheap, more than one is kept for it.
const ROWS_FOR_A_TYPE: usize = 8;
/// Python is this much slower with narrowed integers.
const NARROWING_RATIO: f64 = 4.0;

struct Search<'s, 'a> {
    oracle: &'s Oracle<'a>,
    table: &'s Table<'s>,
    reference: &'s Source,
    like: TestCase,
    /// The inputs of the rows that are chosen already, and after them those of the sample.
    first_tries: Vec<(Vec<u64>, Sheet<'s>, Data)>,
    chosen_inputs: usize,
    /// The inputs that cover the table, in an order that soon visits every part of it.
    sweep: Vec<usize>,
    is_warm: bool,
    seconds: f64,
    progress: Progress<'s>,
}

/// The rows that kill a mutant. There are none where the chosen rows do, or where no single row does.
type Killers = Vec<u64>;

pub(super) fn find(oracle: &Oracle, table: &Table, chosen: &BTreeSet<u64>, progress: Progress) -> Result<Vec<u64>> {
    let search = Search::new(oracle, table, chosen, progress)?;
    let dialect = oracle.trial.admit(search.reference)?.dialect();
    let mutants = mutants::subtle(search.reference, dialect);
    let judge = oracle.trial.judge;
    judge.make_toolchain_caches_for(mutants.iter().map(|_| search.reference))?;

    let done = AtomicU64::new(0);
    let results = judge.for_each(&mutants, |mutant| {
        progress("Trying mutants of the reference", done.fetch_add(1, Relaxed), mutants.len() as u64);
        let Some(program) = search.build(&mutants::apply(search.reference, &[mutant]))? else {
            return Ok(Some(Killers::new()));
        };
        search.try_first(&search.runs(&program, 1.0), 1)
    })?;
    let survivors = mutants.iter().zip(&results).filter(|(_, killers)| killers.is_none()).map(|(mutant, _)| mutant);
    let mut rows = search.sweep_together(survivors.collect())?;
    rows.extend(results.into_iter().flatten().flatten());
    rows.extend(search.kill_narrower_types(dialect)?);
    Ok(rows)
}

impl<'s, 'a> Search<'s, 'a> {
    fn new(oracle: &'s Oracle<'a>, table: &'s Table, chosen: &BTreeSet<u64>, progress: Progress<'s>) -> Result<Self> {
        let grid = &table.grid;
        let batch = grid.model.batch().1;
        let mut random = Random::new(0, 4);
        let chosen: Vec<u64> = chosen.iter().copied().collect();
        let sample: Vec<u64> =
            (0..SAMPLE_ROWS.min(SAMPLE_INPUTS * batch)).map(|_| random.below(grid.rows as usize) as u64).collect();
        let prepare = |rows: &[u64]| {
            let sheet = table.sheet(rows)?;
            let input = sheet.input();
            Ok((rows.to_vec(), sheet, input))
        };
        let first_tries = chosen.chunks(batch).chain(sample.chunks(batch)).map(prepare).collect::<Result<_>>()?;
        let mut sweep: Vec<usize> = (0..grid.inputs()).collect();
        random.shuffle(&mut sweep);
        let mut search = Self {
            oracle,
            table,
            reference: &oracle.chosen()?.1,
            like: oracle.unanswered(&Data::default()),
            first_tries,
            chosen_inputs: chosen.len().div_ceil(batch),
            sweep,
            is_warm: false,
            seconds: 0.0,
            progress,
        };
        (search.is_warm, search.seconds) = search.time_reference()?;
        Ok(search)
    }

    /// Whether the reference can stay warm, and how long a mutant may take for an input.
    fn time_reference(&self) -> Result<(bool, f64)> {
        let runs = Runs::new(self.oracle.trial, self.oracle.reference()?, &self.like, self.oracle.reference_seconds());
        runs.check_warmth(&self.table.grid.first_and_last_input())?;
        let started = Instant::now();
        self.try_first(&runs, 1)?;
        let cores = self.oracle.trial.judge.free_jobs().min(self.first_tries.len());
        let each = started.elapsed().as_secs_f64() * cores as f64 / self.first_tries.len() as f64;
        Ok((runs.is_warm(), HANGING_SECONDS.max(HANGING_RATIO * each)))
    }

    fn build(&self, source: &Source) -> Result<Option<Program>> {
        let trial = self.oracle.trial;
        let language = trial.judge.language(&self.oracle.reference()?.toolchain().language.id)?;
        let language = if trial.problem.processes.is_some() { trial.admit(source)? } else { language };
        Ok(match trial.recipe(source, language)?.build()? {
            Build::Ready(program) => Some(*program),
            Build::Failed(_) => None,
        })
    }

    fn runs<'p>(&'p self, program: &'p Program, slower_by: f64) -> Runs<'p> {
        let mut runs = Runs::new(self.oracle.trial, program, &self.like, self.seconds * slower_by);
        runs.confirms_failures = false;
        if !self.is_warm {
            runs.keep_cold();
        }
        runs
    }

    fn passes(&self, sheet: &Sheet, printed: &Result<Vec<u8>, String>) -> Result<bool> {
        printed
            .as_ref()
            .map_or(Ok(false), |output| sheet.accepts(self.oracle.trial, &self.like, &output.clone().into()))
    }

    fn fails(&self, runs: &Runs, sheet: &Sheet) -> Result<bool> {
        Ok(!self.passes(sheet, &runs.one(sheet.input())?)?)
    }

    /// At most `most` places in a sheet that a program has failed, each of which it fails alone too.
    fn blame(&self, runs: &Runs, sheet: &Sheet, printed: Result<Vec<u8>, String>, most: usize) -> Result<Vec<usize>> {
        let wrong = printed.ok().map(|output| sheet.wrong_places(self.oracle.trial, &self.like, &output, most));
        let places = match wrong.transpose()?.flatten() {
            Some(places) => places,
            None => vec![bisect(sheet.queries.len(), |places| self.fails(runs, &sheet.part(places)))?],
        };
        // A mutant that is merely slow, or that reads unset memory, would make the choice a matter of chance.
        let is_sure = !places.is_empty() && self.fails(runs, &sheet.part([places[0]]))?;
        Ok(if is_sure { places } else { Vec::new() })
    }

    /// `None` if the program survives the chosen rows and the sample.
    fn try_first(&self, runs: &Runs, most: usize) -> Result<Option<Killers>> {
        let size = (self.first_tries.len(), self.table.grid.model.batch().1);
        let make = |number: usize| Ok(((), self.first_tries[number].2.clone()));
        runs.find(size, make, &|_| {}, |number, (), printed| {
            let (rows, sheet, _) = &self.first_tries[number];
            if self.passes(sheet, &printed)? {
                return Ok(None);
            }
            let places = if number < self.chosen_inputs { Vec::new() } else { self.blame(runs, sheet, printed, most)? };
            Ok(Some(places.into_iter().map(|place| rows[place]).collect()))
        })
    }

    /// Goes through `turns` of the sweep. Returns the turn at which the program fails, and the rows to blame.
    fn sweep(&self, runs: &Runs, turns: std::ops::Range<usize>, most: usize) -> Result<Option<(usize, Killers)>> {
        let grid = &self.table.grid;
        let inputs = &self.sweep[turns.clone()];
        let make = |number: usize| {
            let sheet = self.table.swept_sheet(inputs[number])?;
            let input = sheet.input();
            Ok((sheet, input))
        };
        let count_runs = grid.counter("Sweeping the table with the mutants that are left", self.progress);
        count_runs(turns.start);
        runs.find((inputs.len(), grid.model.batch().1), make, &count_runs, |number, sheet, printed| {
            if self.passes(&sheet, &printed)? {
                return Ok(None);
            }
            let first_row = grid.rows_of(inputs[number]).start;
            let rows = self.blame(runs, &sheet, printed, most)?.into_iter().map(|place| first_row + place as u64);
            Ok(Some((turns.start + number, rows.collect())))
        })
    }

    fn sweep_together(&self, survivors: Vec<&Mutant>) -> Result<Killers> {
        // Each team is mutants that fit in one program, and the turn at which its sweep goes on.
        let mut teams: Vec<(Vec<&Mutant>, usize)> = Vec::new();
        for mutant in survivors {
            match teams.iter_mut().find(|(team, _)| !team.iter().any(|other| other.clashes_with(mutant))) {
                Some((team, _)) => team.push(mutant),
                None => teams.push((vec![mutant], 0)),
            }
        }
        let mut teams = std::collections::VecDeque::from(teams);
        let mut budget = SWEEPS * self.sweep.len();
        let mut rows = Killers::new();
        while let Some((team, turn)) = teams.pop_front().filter(|_| budget > 0) {
            let end = self.sweep.len().min(turn + budget);
            let failure = match self.build(&mutants::apply(self.reference, &team))? {
                Some(program) => self.sweep(&self.runs(&program, 1.0), turn..end, 1)?,
                None => Some((turn, Killers::new())),
            };
            budget -= failure.as_ref().map_or(end, |(failed_at, _)| *failed_at) - turn;
            let Some((turn, killers)) = failure else { continue };
            let alive = self.survivors_of(&team, &killers)?;
            if alive.len() < team.len() {
                rows.extend(killers);
                teams.extend((!alive.is_empty()).then_some((alive, turn)));
            } else if team.len() > 1 {
                // Faults that are harmless alone have done harm together.
                teams.extend(team.chunks(team.len().div_ceil(2)).map(|half| (half.to_vec(), turn)));
            }
        }
        Ok(rows)
    }

    fn survivors_of<'m>(&self, team: &[&'m Mutant], rows: &[u64]) -> Result<Vec<&'m Mutant>> {
        if rows.is_empty() {
            return Ok(team.to_vec());
        }
        let sheet = self.table.sheet(rows)?;
        let survivors = self.oracle.trial.judge.for_each(team, |&mutant| {
            let Some(program) = self.build(&mutants::apply(self.reference, &[mutant]))? else { return Ok(None) };
            Result::<_>::Ok((!self.fails(&self.runs(&program, 1.0), &sheet)?).then_some(mutant))
        })?;
        Ok(survivors.into_iter().flatten().collect())
    }

    fn kill_narrower_types(&self, dialect: Dialect) -> Result<Killers> {
        let most = ROWS_FOR_A_TYPE.min(self.table.grid.model.batch().1);
        let mut rows = Killers::new();
        let mut has_swept_in_vain = false;
        for narrowed in mutants::with_narrower_types(self.oracle.trial, self.reference, dialect)? {
            let Some(program) = self.build(&narrowed.source)? else { continue };
            let runs = self.runs(&program, NARROWING_RATIO);
            let mut killers = self.try_first(&runs, most)?;
            // Where one type overflows nowhere, a wider one hardly does.
            if killers.is_none() && narrowed.is_common && !has_swept_in_vain {
                killers = self.sweep(&runs, 0..self.sweep.len(), most)?.map(|(_, killers)| killers);
                has_swept_in_vain = killers.is_none();
            }
            rows.extend(killers.into_iter().flatten());
        }
        Ok(rows)
    }
}
