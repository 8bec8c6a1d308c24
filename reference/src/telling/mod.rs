//! Chooses, once for each table, the rows that are likeliest to refute a wrong program. Everyone is tested on them.

mod answers;
mod killers;

use crate::{
    Constants, Oracle, Progress,
    model::{Style, Taste},
    random::Random,
    sampler,
    table::{Table, TableStore},
};
use assize_judge::{Digest, Result};
use std::collections::BTreeSet;

/// Raised whenever other rows would be chosen, so that stored ones are not used.
const METHOD: u32 = 1;
/// The rows that stand out by their answer or their query fill at most this many inputs, and are at most this many.
const NOTABLE_INPUTS: usize = 48;
const NOTABLE_ROWS: usize = 800;
const MIXED_QUERIES: usize = 200;

impl Oracle<'_> {
    /// In rising order, and without the edges of the range.
    pub(crate) fn telling_rows(&self, table: &Table, store: &dyn TableStore, progress: Progress) -> Result<Vec<u64>> {
        let rules = Digest::of(&(METHOD, self.trial.comparison_digest()));
        let rows = store.telling_rows(table.key, rules, &|| self.choose_rows(table, progress))?;
        Ok(rows.into_iter().filter(|row| *row < table.grid.rows).collect())
    }

    fn choose_rows(&self, table: &Table, progress: Progress) -> Result<Vec<u64>> {
        let grid = &table.grid;
        let edges: BTreeSet<u64> = sampler::edges(grid.model, Some(grid))?.iter().map(|it| grid.row(it)).collect();
        let mut lists = answers::notable_rows(table, self.trial.judge, progress)?;
        lists.extend(self.notable_queries(table)?);

        // Each list gives its first row before any gives its second.
        let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
        let in_turns = (0..longest).flat_map(|turn| lists.iter().filter_map(move |list| list.get(turn).copied()));
        let allowed = edges.len() + NOTABLE_ROWS.min(NOTABLE_INPUTS * grid.model.batch().1);
        let mut rows = edges.clone();
        for row in in_turns {
            if rows.len() < allowed {
                rows.insert(row);
            }
        }
        let killers = killers::find(self, table, &rows, progress)?;
        rows.extend(killers);
        Ok(rows.difference(&edges).copied().collect())
    }

    /// Rows at and beside the reference's constants, where types end, and at the powers of two and ten.
    fn notable_queries(&self, table: &Table) -> Result<[Vec<u64>; 4]> {
        let grid = &table.grid;
        let constants = Constants::of([&self.chosen()?.1]).numbers;
        let mut random = Random::new(0, 3);
        let mut row_of = |taste: Taste| {
            let mut style = Style::new(&mut random, taste, 0);
            style.constants = &constants;
            grid.model.sample(&mut style).ok().map(|query| grid.row(&query))
        };
        let mut around = |numbers: &[i64]| {
            let near = |offset: i64| numbers.iter().rev().map(move |number| Taste::Near(number.saturating_add(offset)));
            let mut seen = BTreeSet::new();
            [0, -1, 1].into_iter().flat_map(near).filter_map(&mut row_of).filter(|row| seen.insert(*row)).collect()
        };
        let powers: Vec<i64> = (1..63).map(|n| 1 << n).chain((1..19).map(|n| 10i64.pow(n))).collect();
        let at_constants = around(&constants);
        let at_powers = around(&powers);
        let mut mixed = |taste| (0..MIXED_QUERIES).filter_map(|_| row_of(taste)).collect();
        Ok([at_constants, at_powers, mixed(Taste::Constants), mixed(Taste::Edges)])
    }
}
