//! Finds the programs for one exercise that are too alike. It runs nothing, and knows nothing of students.
//!
//! Each program becomes an outline, and that a set of fingerprints. A fingerprint weighs by how rare it is in the class.
//! A pair's overlap is the weight that they share, over the geometric mean of their own weights. Their score is that,
//! raised where they also agree statement by statement.

mod agreement;
mod fingerprints;
mod index;
mod outline;
mod parts;
#[cfg(test)]
mod tests;

pub use index::MAX_PROGRAMS;
pub use outline::prose_in;
pub use parts::{Part, Place};

use agreement::Sketch;
use index::Index;
use outline::{Given, Outline, outline};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use std::hash::{BuildHasher, Hash};

/// What a thread needs to read a tree.
pub const STACK_BYTES: usize = 16 << 20;
/// Up to so many programs, every pair is scored.
const SMALL_CLASS: usize = 300;
/// The same, where every pair is asked for.
const LARGE_CLASS: usize = 2000;
/// The score from which a pair may stand out.
pub const ALIKE: f32 = 0.6;
// These two are overlaps.
const OF_A_TWIN: f32 = 0.5;
const LEAST_RAISED: f32 = 0.03;
/// A factor.
const MOST_RAISED: f32 = 3.0;
// These three are sizes. A statement that nobody else has adds about 10.
const LEAST_SHARED: f32 = 80.0;
const TINY: f32 = 40.0;
const SHORT: f32 = 120.0;

#[derive(Clone, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    /// The lower number first, which is of the class.
    pub programs: [usize; 2],
    pub score: f32,
    overlap: f32,
}

pub struct Comparison<'p> {
    programs: Vec<&'p [File]>,
    /// The first so many are of the class. The others are earlier ones.
    class_size: usize,
    given: Given,
    asked_for: FxHashSet<u64>,
    index: Index,
    sketches: Vec<Vec<Sketch>>,
}

/// The last step spreads each bit over all, since the index keeps only the first ones.
fn hash_of(value: impl Hash) -> u64 {
    let hash = rustc_hash::FxBuildHasher.hash_one(value);
    (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// What is kept of a program's outline.
struct Reading {
    fingerprints: Vec<u64>,
    sketches: Vec<Sketch>,
    functions: FxHashMap<u64, bool>,
}

/// The functions that are live in a third of the programs. The exercise asks for those, whatever a `main` calls.
fn asked_for_in(readings: &[Reading]) -> FxHashSet<u64> {
    let mut counts = FxHashMap::<u64, usize>::default();
    for (name, is_live) in readings.iter().flat_map(|reading| &reading.functions) {
        *counts.entry(*name).or_default() += usize::from(*is_live);
    }
    counts.into_iter().filter(|(_, count)| 3 * count >= readings.len()).map(|(name, _)| name).collect()
}

impl<'p> Comparison<'p> {
    /// There must be fewer than [`MAX_PROGRAMS`] in all. It works in rayon's pool, whose threads need [`STACK_BYTES`].
    pub fn of(class: &[&'p [File]], earlier: &[&'p [File]], starter: &[File]) -> Self {
        let given = Given::of(starter);
        // These catch the starter code under other names.
        let none = FxHashSet::default();
        let of_starter = fingerprints::set_of(&outline(starter, &Given::default(), &none).statements);
        let programs = [class, earlier].concat();
        let read = |files: &[File], asked_for: &FxHashSet<u64>| {
            let Outline { statements, functions } = outline(files, &given, asked_for);
            let mut fingerprints = fingerprints::set_of(&statements);
            fingerprints.retain(|fingerprint| of_starter.binary_search(fingerprint).is_err());
            Reading { fingerprints, sketches: agreement::sketches_of(&statements), functions }
        };
        let mut readings: Vec<Reading> = programs.par_iter().map(|files| read(files, &none)).collect();
        let asked_for = asked_for_in(&readings);
        readings.par_iter_mut().zip(&programs).for_each(|(reading, files)| {
            if reading.functions.iter().any(|(name, is_live)| !is_live && asked_for.contains(name)) {
                *reading = read(files, &asked_for);
            }
        });
        let (sets, sketches) = readings.into_iter().map(|it| (it.fingerprints, it.sketches)).unzip();
        let index = Index::of(sets, class.len());
        Self { programs, class_size: class.len(), given, asked_for, index, sketches }
    }

    /// How much a program has that is neither given nor common, in fingerprints that no other has.
    pub fn size(&self, program: usize) -> f32 {
        self.index.sizes[program]
    }

    /// The powers were fitted to labelled pairs. The bound keeps what is common from making a score by itself.
    fn raised(&self, Pair { programs: [one, other], overlap, .. }: Pair) -> f32 {
        let agreement = agreement::between(&self.sketches[one], &self.sketches[other]).min(1.0);
        (overlap * agreement.powi(4)).cbrt().clamp(overlap, MOST_RAISED * overlap)
    }

    /// The highest first. In a large class, only each program's nearest are scored.
    pub fn pairs(&self, wants_all: bool) -> Vec<Pair> {
        let count = self.programs.len();
        let scores_all = count <= if wants_all { LARGE_CLASS } else { SMALL_CLASS };
        let pairs_of = |scratch: &mut Vec<f32>, program: usize| {
            let others = if scores_all { (program + 1..count).collect() } else { self.index.neighbours(program) };
            let overlaps = self.index.overlaps(program, &others, scratch);
            let pair = |(other, overlap): (usize, f32)| Pair {
                programs: [program.min(other), program.max(other)],
                score: overlap,
                overlap,
            };
            Vec::from_iter(others.into_iter().zip(overlaps).map(pair))
        };
        let of_class = (0..self.class_size).into_par_iter().with_min_len(64);
        let mut pairs: Vec<Pair> = of_class.map_init(|| self.index.scratch(), pairs_of).flatten_iter().collect();
        pairs.par_sort_unstable_by_key(|pair| pair.programs);
        pairs.dedup_by_key(|pair| pair.programs);
        pairs
            .par_iter_mut()
            .filter(|pair| pair.overlap >= LEAST_RAISED)
            .for_each(|pair| pair.score = self.raised(*pair));
        pairs.par_sort_by(|one, next| next.score.total_cmp(&one.score));
        pairs
    }

    /// Whether they share so much, and so large a part of their own code, that a teacher should look.
    pub fn stands_out(&self, Pair { programs: [one, other], score, overlap }: Pair) -> bool {
        score >= ALIKE && overlap * self.index.whole(one, other) >= LEAST_SHARED
    }

    /// Whether honest programs for this exercise must be expected to coincide. `pairs` are those of [`Self::pairs`].
    pub fn is_too_short(&self, pairs: &[Pair]) -> bool {
        let mut sizes = Vec::from_iter((0..self.class_size).map(|program| self.size(program)));
        sizes.sort_by(f32::total_cmp);
        let median = sizes.get(sizes.len() / 2).copied().unwrap_or(0.0);
        let within_class = pairs.iter().filter(|pair| pair.overlap >= OF_A_TWIN && pair.programs[1] < self.class_size);
        let with_twin = FxHashSet::from_iter(within_class.flat_map(|pair| pair.programs)).len();
        let many_coincide = with_twin > index::NEVER_MOST && 4 * with_twin > self.class_size;
        median < TINY && !self.has_long_programs() || median < SHORT && many_coincide
    }

    /// As where most have handed in little more than the starter code, and a few the whole work.
    fn has_long_programs(&self) -> bool {
        let long = (0..self.programs.len()).filter(|program| self.size(*program) >= 2.0 * SHORT).count();
        long > 1 && 5 * long > self.class_size
    }

    pub fn parts(&self, pair: Pair) -> Vec<Part> {
        let [one, other] =
            pair.programs.map(|program| outline(self.programs[program], &self.given, &self.asked_for).statements);
        parts::between(&one, &other, |fingerprint| self.index.counts(fingerprint))
    }
}
