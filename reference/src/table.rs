//! The answer to every possible query, computed once. The layer above stores it.

use crate::{Oracle, Progress, model::Grid};
use assize_judge::{Digest, Error, Result, text};

const MAX_ROWS: u64 = 50_000_000;
const MAX_RUNS: u64 = 200_000;
const MAX_ANSWER_BYTES: u64 = 4 << 30;

/// The answers to consecutive rows.
#[non_exhaustive]
pub struct Batch {
    pub first_row: u64,
    pub answers: Vec<String>,
    /// The rows among these whose answer differs from that of the row before.
    pub changes: Vec<u64>,
}

pub trait AnswerTable: Sync {
    /// In the order asked.
    fn answers(&self, rows: &[u64]) -> Result<Vec<String>>;
    fn change_count(&self) -> u64;
    /// The rows of the changes with these numbers, counted from 0.
    fn changes(&self, numbers: &[u64]) -> Result<Vec<u64>>;
}

/// Hands a table's batches, in order, to the function that it is given.
type Fill<'a> = &'a mut dyn FnMut(&mut dyn FnMut(Batch) -> Result<()>) -> Result<()>;

pub trait TableStore: Sync {
    /// Opens a table, after filling it if there is no whole one. A table that failed to fill must never be opened.
    fn open_or_fill(&self, key: Digest, rows: u64, fill: Fill) -> Result<Box<dyn AnswerTable>>;
}

pub(crate) struct Table<'a> {
    pub grid: Grid<'a>,
    pub stored: Box<dyn AnswerTable>,
}

impl Oracle<'_> {
    /// Builds the answer table unless it is stored already, and returns its number of rows.
    pub fn precompute(&self, store: &dyn TableStore, progress: Progress) -> Result<u64> {
        Ok(self.table(store, progress)?.grid.rows)
    }

    pub(crate) fn grid(&self) -> Result<Grid<'_>> {
        let refuse = |why| Error::Input(format!("{} can have no answer table: {why}", self.trial.problem.name));
        let model =
            self.model().ok_or_else(|| refuse("its assize.toml must describe the queries under [input]".to_owned()))?;
        Grid::new(model, MAX_ROWS.min(MAX_RUNS * model.batch().1 as u64))
            .map_err(|why| refuse(why + "; without `precompute`, inputs are answered on demand"))
    }

    pub(crate) fn table(&self, store: &dyn TableStore, progress: Progress) -> Result<Table<'_>> {
        let grid = self.grid()?;
        let key = Digest::of(&(self.reference_digest()?, self.model()));
        let stored = store.open_or_fill(key, grid.rows, &mut |keep| self.fill(&grid, progress, keep))?;
        Ok(Table { grid, stored })
    }

    fn fill(&self, grid: &Grid, progress: Progress, keep: &mut dyn FnMut(Batch) -> Result<()>) -> Result<()> {
        let model = self.model().expect("a grid has a model");
        let (label, size) = ("Building the answer table", model.batch().1 as u64);
        let batches = grid.rows.div_ceil(size) as usize;
        progress(label, 0, grid.rows);
        let answer = |batch: usize, _: &dyn Fn() -> bool| {
            let rows = batch as u64 * size..grid.rows.min((batch as u64 + 1) * size);
            let queries: Vec<_> = rows.map(|row| grid.query(row)).collect();
            let (input, count) = (model.pack(&queries), queries.len());
            let rendered = model.render(&input).into();
            // The validators see every input that a submission gets; here the two ends catch a wrong bound early.
            if batch == 0 || batch == batches - 1 {
                self.require_valid(&rendered)?;
            }
            let mut answers = self.split_answers(self.answer(&rendered)?, input.queries.len(), &rendered)?;
            answers.truncate(count);
            Result::<_>::Ok(answers)
        };
        self.trial.judge.in_order(batches, answer, |next| {
            let (mut previous, mut bytes) = (None, 0);
            for batch in 0..batches {
                let (first_row, answers) = (batch as u64 * size, next(batch)?);
                let before = std::iter::once(previous.as_ref()).chain(answers.iter().map(Some));
                let changed = (first_row..)
                    .zip(answers.iter().zip(before))
                    .filter(|(_, (now, before))| before.is_some_and(|before| before != *now));
                let changes = changed.map(|(row, _)| row).collect();
                previous = answers.last().cloned();
                bytes += answers.iter().map(|answer| answer.len() as u64).sum::<u64>();
                if bytes > MAX_ANSWER_BYTES {
                    return Err(Error::Input(format!(
                        "the answers take more than {} GiB; turn `precompute` off",
                        MAX_ANSWER_BYTES >> 30
                    )));
                }
                progress(label, first_row + answers.len() as u64, grid.rows);
                keep(Batch { first_row, answers, changes })?;
            }
            Ok(())
        })
    }

    fn split_answers(&self, output: Vec<u8>, queries: usize, input: &assize_judge::Data) -> Result<Vec<String>> {
        let fault = |what: String| {
            Ok(Error::Problem(format!("The reference {what} on this input:\n{}", text::head(&input.read(400)?, 200))))
        };
        let Ok(output) = String::from_utf8(output) else {
            return fault("printed bytes that are not UTF-8".into()).and_then(Err);
        };
        if self.model().is_some_and(|model| model.queries.is_none()) {
            return Ok(vec![output]);
        }
        let mut lines: Vec<String> = output.split_terminator('\n').map(String::from).collect();
        while lines.len() > queries && lines.last().is_some_and(|line| line.trim().is_empty()) {
            lines.pop();
        }
        if lines.len() != queries {
            return fault(format!("printed {} lines for {queries} queries, and must print one for each,", lines.len()))
                .and_then(Err);
        }
        Ok(lines)
    }
}
