//! The answer to every possible query, computed once. The layer above stores it.

mod fill;
mod runs;

pub(crate) use runs::Runs;

use crate::{InputModel, Oracle, Progress, model::Grid, sheet::Sheet};
use assize_judge::{Digest, Error, Result};
use std::ops::Range;

const MAX_ROWS: u64 = 50_000_000;
const MAX_RUNS: u64 = 200_000;
/// A table that fits in this many inputs is swept for every submission.
const CHEAP_INPUTS: usize = 128;

/// The answers to consecutive rows.
pub struct Batch {
    pub first_row: u64,
    pub answers: Vec<String>,
    /// The rows among these whose answer differs from that of the row before.
    pub changes: Vec<u64>,
}

pub trait AnswerTable: Send + Sync {
    /// In the order asked.
    fn answers(&self, rows: &[u64]) -> Result<Vec<String>>;
    fn answers_between(&self, rows: Range<u64>) -> Result<Vec<String>>;
    fn change_count(&self) -> u64;
    /// The rows of the changes with these numbers, counted from 0.
    fn changes(&self, numbers: &[u64]) -> Result<Vec<u64>>;
}

/// Hands a table's batches, in order, to the function that it is given.
type Fill<'a> = &'a mut dyn FnMut(&mut dyn FnMut(Batch) -> Result<()>) -> Result<()>;

pub trait TableStore: Sync {
    /// Opens a table, after filling it if there is no whole one. A table that failed to fill must never be opened.
    /// One that is stored stands only if it is known to be what `fill` gives under these `conditions`.
    fn open_or_fill(&self, key: Digest, conditions: Digest, rows: u64, fill: Fill) -> Result<Box<dyn AnswerTable>>;

    /// The telling rows of a table under some `rules`, after choosing them if they are not stored.
    fn telling_rows(&self, key: Digest, rules: Digest, choose: &dyn Fn() -> Result<Vec<u64>>) -> Result<Vec<u64>>;
}

pub(crate) struct Table<'a> {
    pub key: Digest,
    pub conditions: Digest,
    pub grid: Grid<'a>,
    pub stored: Box<dyn AnswerTable>,
}

impl<'a> Grid<'a> {
    /// The error says why the model can have no table.
    pub(crate) fn for_table(model: &'a InputModel) -> Result<Self, String> {
        Self::new(model, MAX_ROWS.min(MAX_RUNS * model.batch().1 as u64))
    }

    /// The number of inputs that cover it.
    pub(crate) fn inputs(&self) -> usize {
        self.rows.div_ceil(self.model.batch().1 as u64) as usize
    }

    /// The rows of one of those inputs.
    pub(crate) fn rows_of(&self, input: usize) -> Range<u64> {
        let size = self.model.batch().1 as u64;
        input as u64 * size..self.rows.min((input as u64 + 1) * size)
    }

    /// This rests on the problem alone, and on no clock, so that a verdict repeats.
    pub(crate) fn is_cheap(&self) -> bool {
        self.inputs() <= CHEAP_INPUTS
    }
}

impl<'a> Table<'a> {
    /// At most a batch of rows.
    pub fn sheet(&self, rows: &[u64]) -> Result<Sheet<'a>> {
        let queries = rows.iter().map(|&row| self.grid.query(row)).collect();
        Ok(Sheet { model: self.grid.model, queries, answers: self.stored.answers(rows)? })
    }

    /// One of the inputs that cover the table.
    pub fn swept_sheet(&self, input: usize) -> Result<Sheet<'a>> {
        let rows = self.grid.rows_of(input);
        let queries = rows.clone().map(|row| self.grid.query(row)).collect();
        Ok(Sheet { model: self.grid.model, queries, answers: self.stored.answers_between(rows)? })
    }
}

impl Oracle<'_> {
    /// Builds the answer table and chooses its telling rows, unless they are stored. Returns its number of rows.
    pub fn precompute(&self, store: &dyn TableStore, progress: Progress) -> Result<u64> {
        let table = self.table(store, progress)?;
        if !table.grid.is_cheap() && !self.trial.problem.exhaustive {
            self.telling_rows(&table, store, progress)?;
        }
        Ok(table.grid.rows)
    }

    /// Whether every possible query can be listed.
    pub fn can_have_table(&self) -> bool {
        self.can_answer() && self.grid().is_ok()
    }

    fn grid(&self) -> Result<Grid<'_>> {
        let refuse = |why| Error::Input(format!("{} can have no answer table: {why}", self.trial.problem.name));
        let model =
            self.model().ok_or_else(|| refuse("its assize.toml must describe the queries under [input]".to_owned()))?;
        Grid::for_table(model)
            .map_err(|why| refuse(why + "; without `precompute` and `exhaustive`, inputs are answered on demand"))
    }

    pub(crate) fn table(&self, store: &dyn TableStore, progress: Progress) -> Result<Table<'_>> {
        let grid = self.grid()?;
        let key = Digest::of(&(self.reference_digest()?, self.model()));
        self.require_sound_reference()?;
        let conditions = self.reference_conditions()?;
        let stored = store.open_or_fill(key, conditions, grid.rows, &mut |keep| self.fill(&grid, progress, keep))?;
        Ok(Table { key, conditions, grid, stored })
    }
}
