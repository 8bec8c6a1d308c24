//! Chooses the queries that a submission is tested on. The same seed gives the same ones on any machine.

use crate::{
    InputModel,
    model::{Query, Style, Taste},
    random::Random,
    table::Table,
};
use assize_judge::Result;

/// Large enough for most overflows, and small enough to be drawn for every submission.
pub(crate) const LARGEST_SIZE: u64 = 200_000;
/// Queries stop being added to an input once it holds this many values.
const VALUES_IN_AN_INPUT: usize = 200_000;

/// The corners of the range, and their neighbours.
pub(crate) fn edges(model: &InputModel, table: Option<&Table>) -> Result<Vec<Query>> {
    let mut random = Random::new(0, 0);
    let mut styles = vec![(Taste::Least, 0), (Taste::Simplest, 0), (Taste::Greatest, 2)];
    styles.extend(std::iter::repeat_n((Taste::Edges, 2), if model.batch().1 >= 50 { 200 } else { 3 }));
    styles.push((Taste::Greatest, LARGEST_SIZE));
    let mut queries: Vec<Query> =
        table.into_iter().flat_map(|table| (0..table.grid.rows.min(4)).map(|row| table.grid.query(row))).collect();
    for (taste, size) in styles {
        let query = model.sample(&mut Style::new(&mut random, taste, size))?;
        if !queries.contains(&query) {
            queries.push(query);
        }
    }
    Ok(queries)
}

/// A third each: uniform rows, rows of small values, and rows beside a change in the answer.
pub(crate) fn from_table(model: &InputModel, table: &Table, seed: u64, count: u64) -> Result<Vec<Query>> {
    let (mut random, changes) = (Random::new(seed, 0), table.stored.change_count());
    let numbers: Vec<u64> =
        (0..if changes > 0 { count / 3 } else { 0 }).map(|_| random.below(changes as usize) as u64).collect();
    let mut changes = table.stored.changes(&numbers)?.into_iter();
    let mut draw = |number: u64| match (number % 3, (number % 3 == 2).then(|| changes.next()).flatten()) {
        (_, Some(change)) => Ok(table.grid.query(change - random.below(2) as u64)),
        (1, _) => Ok(model.sample(&mut Style::new(&mut random, Taste::AnySize, 0))?),
        _ => Ok(table.grid.query(random.below(table.grid.rows as usize) as u64)),
    };
    (0..count).map(&mut draw).collect()
}

/// Queries of every taste. Most are small; they grow towards the end, and the last few are large.
pub(crate) fn from_model(model: &InputModel, seed: u64, count: u64) -> Result<Vec<Query>> {
    let mut random = Random::new(seed, 0);
    let draw = |number: u64| {
        let size = match count - number {
            1 if count > 5 => LARGEST_SIZE,
            2 | 3 if count > 5 => 2000,
            _ => 2 + 60 * number / count,
        };
        Ok(model.sample(&mut if number.is_multiple_of(4) {
            Style::new(&mut random, Taste::Uniform, size)
        } else {
            Style::varied(&mut random, size)
        })?)
    };
    (0..count).map(draw).collect()
}

/// Splits queries into the batches that make one input each.
pub(crate) fn batches(model: &InputModel, queries: Vec<Query>) -> Vec<Vec<Query>> {
    let (mut batches, mut values): (Vec<Vec<Query>>, _) = (Vec::new(), 0);
    for query in queries {
        let size = query.size();
        values += size;
        match batches.last_mut() {
            Some(batch) if batch.len() < model.batch().1 && values <= VALUES_IN_AN_INPUT => batch.push(query),
            _ => {
                batches.push(vec![query]);
                values = size;
            }
        }
    }
    batches
}
