//! The order in which a ceremony uncovers the frozen results: always the lowest team's next problem.

use crate::{Record, Row, Scoreboard, Sight};
use std::collections::HashMap;

/// One cell is uncovered.
pub struct Step {
    /// Its team's, afterwards. Its rank is not renewed.
    pub row: Row,
    /// Its place among the problems.
    pub problem: usize,
}

/// The frozen board, and the steps from there to the final one.
pub fn reveal(record: &Record) -> (Scoreboard, Vec<Step>) {
    let frozen = Scoreboard::of(record, Sight::Frozen);
    let whole = Scoreboard::of(record, Sight::Whole);
    let final_rows: HashMap<&str, &Row> = whole.rows.iter().map(|row| (&*row.team, row)).collect();
    let mut rows = frozen.rows.clone();
    let mut steps = Vec::new();
    while let Some(mut lowest) = rows.pop() {
        let final_cells = &final_rows[&*lowest.team].cells;
        let Some(problem) = lowest.cells.iter().zip(final_cells).position(|(shown, last)| shown != last) else {
            continue;
        };
        lowest.cells[problem] = final_cells[problem].clone();
        let row = frozen.totalled(lowest);
        steps.push(Step { row: row.clone(), problem });
        let place = rows.partition_point(|other| frozen.compare(other, &row).is_lt());
        rows.insert(place, row);
    }
    (frozen, steps)
}
