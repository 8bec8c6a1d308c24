//! The rows whose answers stand out: the largest, the smallest, the longest, the shortest and the rarest.

use crate::{Progress, table::Table};
use assize_judge::{Judge, Result};
use std::{
    collections::{BTreeMap, HashMap},
    hash::{DefaultHasher, Hash, Hasher},
};

const LABEL: &str = "Reading the answer table";
const INPUTS_READ_AT_ONCE: u64 = 50;
/// How many different values are kept at each end of a scale.
const EXTREMES: usize = 16;
/// Beyond this many kinds of answer nearly all are rare, and later ones are not counted.
const MAX_KINDS: usize = 200_000;

/// Rows that have something in common.
#[derive(Clone, Copy)]
struct Rows {
    count: u64,
    first: u64,
    last: u64,
}

impl Rows {
    fn add(&mut self, later: Self) {
        self.count += later.count;
        self.last = later.last;
    }
}

fn ends(each: impl Iterator<Item = Rows>) -> Vec<u64> {
    each.flat_map(|rows| [rows.first, rows.last]).collect()
}

/// The greatest values of some measure.
#[derive(Default)]
struct Greatest(BTreeMap<i64, Rows>);

impl Greatest {
    fn see(&mut self, measure: i64, rows: Rows) {
        if self.0.len() == EXTREMES && self.0.first_key_value().is_some_and(|(least, _)| measure < *least) {
            return;
        }
        self.0.entry(measure).and_modify(|earlier| earlier.add(rows)).or_insert(rows);
        if self.0.len() > EXTREMES {
            self.0.pop_first();
        }
    }

    fn rows(self) -> Vec<u64> {
        ends(self.0.into_values().rev())
    }
}

/// The kinds of answer, by some trait.
#[derive(Default)]
struct Rarest(HashMap<u64, Rows>);

impl Rarest {
    fn see(&mut self, kind: impl Hash, rows: Rows) {
        let mut hasher = DefaultHasher::new();
        kind.hash(&mut hasher);
        let has_room = self.0.len() < MAX_KINDS;
        match self.0.get_mut(&hasher.finish()) {
            Some(earlier) => earlier.add(rows),
            None if has_room => _ = self.0.insert(hasher.finish(), rows),
            None => {}
        }
    }

    fn rows(self) -> Vec<u64> {
        let mut kinds: Vec<Rows> = self.0.into_values().collect();
        // Of kinds that are equally rare, rows from all over the table tell more than its first ones.
        kinds.sort_by_key(|rows| (rows.count, rows.first.reverse_bits(), rows.last));
        ends(kinds.into_iter())
    }
}

#[derive(Default)]
struct Survey {
    largest: Greatest,
    smallest: Greatest,
    longest: Greatest,
    shortest: Greatest,
    answers: Rarest,
    /// The answers without their digits.
    wordings: Rarest,
    lengths: Rarest,
    characters: BTreeMap<u8, Rows>,
}

/// An integer that is ordered as the number is.
fn rank(number: f64) -> i64 {
    let size = number.abs().to_bits() as i64;
    if number < 0.0 { -size } else { size }
}

impl Survey {
    fn see(&mut self, answer: &str, rows: Rows) {
        let numbers = answer.split_ascii_whitespace().filter_map(|word| word.parse::<f64>().ok());
        let ranks = numbers.filter(|number| !number.is_nan()).map(rank);
        if let Some((least, most)) = ranks.map(|it| (it, it)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) {
            self.largest.see(most, rows);
            self.smallest.see(-least, rows);
        }
        self.longest.see(answer.len() as i64, rows);
        self.shortest.see(-(answer.len() as i64), rows);
        self.answers.see(answer, rows);
        self.lengths.see(answer.len(), rows);
        let mut wording: Vec<u8> = answer.bytes().filter(|byte| !byte.is_ascii_digit()).collect();
        self.wordings.see(&wording, rows);
        wording.sort_unstable();
        wording.dedup();
        for byte in wording {
            self.characters.entry(byte).and_modify(|earlier| earlier.add(rows)).or_insert(rows);
        }
    }
}

/// A list for each way of standing out, with its most notable row first.
pub(super) fn notable_rows(table: &Table, judge: &Judge, progress: Progress) -> Result<Vec<Vec<u64>>> {
    let mut survey = Survey::default();
    let step = INPUTS_READ_AT_ONCE * (table.grid.model.batch().1 as u64).min(1000);
    for start in (0..table.grid.rows).step_by(step as usize) {
        judge.check_interrupted()?;
        progress(LABEL, start, table.grid.rows);
        let answers = table.stored.answers_between(start..table.grid.rows.min(start + step))?;
        let mut first = start;
        for run in answers.chunk_by(|one, next| one == next) {
            let count = run.len() as u64;
            survey.see(&run[0], Rows { count, first, last: first + count - 1 });
            first += count;
        }
    }
    let mut characters: Vec<Rows> = survey.characters.into_values().collect();
    characters.sort_by_key(|rows| rows.count);
    Ok(vec![
        survey.largest.rows(),
        survey.smallest.rows(),
        survey.longest.rows(),
        survey.shortest.rows(),
        survey.answers.rows(),
        survey.wordings.rows(),
        survey.lengths.rows(),
        ends(characters.into_iter()),
    ])
}
