//! Which parts of two programs match, for showing them side by side.

use crate::{
    fingerprints::{self, Spot},
    outline::Statement,
};
use rustc_hash::FxHashMap;
use std::{cmp::Reverse, ops::Range};

/// Of one fingerprint in one program. More would take quadratic time.
const MOST_PLACES: usize = 8;
/// A part goes on over so many statements that do not match.
const WIDEST_GAP: usize = 3;

/// Where a statement stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub file: usize,
    pub bytes: Range<usize>,
}

/// Statements that are near each other in both programs, each with its match.
pub type Part = Vec<[Place; 2]>;

/// Each statement has at most one match: the one with which it shares most.
fn matches(one: &[Statement], other: &[Statement], counts: impl Fn(u64) -> bool) -> Vec<[usize; 2]> {
    let mut places = FxHashMap::<u64, Vec<Vec<Spot>>>::default();
    fingerprints::for_each(other, |hash, spots| {
        let known = places.entry(hash).or_default();
        known.extend((known.len() < MOST_PLACES).then(|| spots.to_vec()));
    });
    let mut votes = FxHashMap::<[usize; 2], usize>::default();
    fingerprints::for_each(one, |hash, spots| {
        for theirs in places.get(&hash).filter(|_| counts(hash)).into_iter().flatten() {
            spots.iter().zip(theirs).for_each(|(own, their)| *votes.entry([own.1, their.1]).or_default() += 1);
        }
    });
    let mut votes = Vec::from_iter(votes);
    // A fingerprint that only touches a statement's edge says nothing of it.
    votes.retain(|([own, their], count)| *count > one[*own].symbols.len().max(other[*their].symbols.len()));
    votes.sort_unstable_by_key(|(pair, count)| (Reverse(*count), *pair));
    let mut is_taken = [vec![false; one.len()], vec![false; other.len()]];
    let is_free = |&[own, their]: &[usize; 2]| {
        let is_free = !is_taken[0][own] && !is_taken[1][their];
        is_taken[0][own] |= is_free;
        is_taken[1][their] |= is_free;
        is_free
    };
    votes.into_iter().map(|(pair, _)| pair).filter(is_free).collect()
}

/// For each statement, how many stand before it in the source.
fn ranks_of(statements: &[Statement]) -> Vec<usize> {
    let mut in_source = Vec::from_iter(0..statements.len());
    in_source.sort_by_key(|number| (statements[*number].file, statements[*number].place.start));
    let mut ranks = vec![0; statements.len()];
    in_source.into_iter().enumerate().for_each(|(rank, number)| ranks[number] = rank);
    ranks
}

/// In the order of the first program.
pub fn between(one: &[Statement], other: &[Statement], counts: impl Fn(u64) -> bool) -> Vec<Part> {
    let sides = [one, other];
    let ranks = sides.map(ranks_of);
    let mut matches = matches(one, other, counts);
    matches.sort_by_key(|[own, _]| ranks[0][*own]);
    let are_near = |last: &[usize; 2], next: &[usize; 2]| {
        (0..2).all(|side| {
            let is_in_one_section = sides[side][last[side]].section == sides[side][next[side]].section;
            is_in_one_section && ranks[side][last[side]].abs_diff(ranks[side][next[side]]) <= WIDEST_GAP + 1
        })
    };
    let places_of = |pair: &[usize; 2]| {
        [0, 1].map(|side| &sides[side][pair[side]]).map(|it| Place { file: it.file, bytes: it.place.clone() })
    };
    matches.chunk_by(are_near).map(|part| part.iter().map(places_of).collect()).collect()
}
