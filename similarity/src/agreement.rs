//! How far two programs agree statement by statement, where a statement need only be nearly the same.
//!
//! Fingerprints tell what two programs share. This tells how little else they have, which is what sets a reworded copy
//! apart from another program with the same idea.

use crate::{
    hash_of,
    outline::{Statement, Symbol},
};
use rustc_hash::FxHashMap;

const WORDS: usize = 4;
/// Of those that have no equal. Matching more would take quadratic time.
const MOST_COMPARED: usize = 200;
const LEAST_LIKENESS: f32 = 0.3;

/// A statement, as a bit for each two and each three symbols in a row.
#[derive(Clone, Copy)]
pub struct Sketch {
    bits: [u64; WORDS],
    count: u32,
    weight: f32,
}

impl Sketch {
    fn of(statement: &Statement) -> Self {
        let code = |symbol: &Symbol| if let Symbol::Fixed(text) = symbol { *text } else { 1 };
        let codes = Vec::from_iter([0].into_iter().chain(statement.symbols.iter().map(code)).chain([0]));
        let mut seen = FxHashMap::<&[u64], usize>::default();
        let mut bits = [0u64; WORDS];
        for row in codes.windows(2).chain(codes.windows(3)) {
            let times = seen.entry(row).and_modify(|times| *times += 1).or_default();
            let bit = (hash_of((row, times)) >> 32) as usize % (64 * WORDS);
            bits[bit / 64] |= 1 << (bit % 64);
        }
        Self { bits, count: bits.iter().map(|word| word.count_ones()).sum(), weight: statement.symbols.len() as f32 }
    }

    fn likeness(&self, other: &Self) -> f32 {
        let shared: u32 = self.bits.iter().zip(&other.bits).map(|(own, their)| (own & their).count_ones()).sum();
        2.0 * shared as f32 / (self.count + other.count) as f32
    }
}

/// Sorted by their bits. Input and output are left out, since each author has their own way with them.
pub fn sketches_of(statements: &[Statement]) -> Vec<Sketch> {
    let mut sketches =
        Vec::from_iter(statements.iter().filter(|it| it.is_whole && !it.is_input_or_output).map(Sketch::of));
    sketches.sort_by_key(|sketch| sketch.bits);
    sketches
}

/// From 0 to 1. Each statement has one match, and the likest are matched first.
pub fn between(one: &[Sketch], other: &[Sketch]) -> f32 {
    let whole: f32 = one.iter().chain(other).map(|sketch| sketch.weight).sum();
    let mut agreed = 0.0;
    let mut left = Vec::new();
    let mut right = Vec::new();
    let mut theirs = other.iter().peekable();
    for own in one {
        right.extend(std::iter::from_fn(|| theirs.next_if(|their| their.bits < own.bits)));
        match theirs.next_if(|their| their.bits == own.bits) {
            Some(their) => agreed += own.weight + their.weight,
            None => left.push(own),
        }
    }
    right.extend(theirs);
    let mut near = Vec::new();
    for (row, own) in left.iter().take(MOST_COMPARED).enumerate() {
        for (column, their) in right.iter().take(MOST_COMPARED).enumerate() {
            let likeness = own.likeness(their);
            near.extend((likeness >= LEAST_LIKENESS).then_some((likeness, row, column)));
        }
    }
    near.sort_by(|one, next| next.0.total_cmp(&one.0));
    let mut is_taken = [[false; MOST_COMPARED]; 2];
    for (likeness, row, column) in near {
        if !is_taken[0][row] && !is_taken[1][column] {
            is_taken[0][row] = true;
            is_taken[1][column] = true;
            agreed += likeness * likeness * (left[row].weight + right[column].weight);
        }
    }
    agreed / whole.max(1.0)
}
