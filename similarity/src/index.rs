//! Which programs have each fingerprint, what it weighs, and the overlaps that follow from that.

use rayon::prelude::*;
use std::ops::Range;

/// An entry is the start of a fingerprint, and then a program's number in so many bits.
const PROGRAM_BITS: u32 = 20;
pub const MAX_PROGRAMS: usize = 1 << PROGRAM_BITS;
/// So few may have copied from each other, however small the class.
pub const NEVER_MOST: usize = 4;
/// Two programs need so many fingerprints that nobody else has for a full score, so a few that coincide give little.
const FEWEST_FOR_A_FULL_SCORE: f32 = 40.0;
/// A program that lies whole within a larger one has an overlap of at least one in so many.
const MOST_DILUTED: f32 = 1.4;
/// In a large class, a program looks for its neighbours by its rarest fingerprints, until it has met so many holders.
const HOLDERS_MET: usize = 10_000;
const NEIGHBOURS: usize = 30;

/// One that several programs have, and that counts.
struct Shared {
    /// In the entries.
    holders: Range<u32>,
    weight: f32,
}

pub struct Index {
    entries: Vec<u64>,
    shared: Vec<Shared>,
    /// For each program, the numbers of its shared fingerprints.
    lists: Vec<Vec<u32>>,
    /// For each program, the weight of all its fingerprints. One that no other has weighs 1.
    pub sizes: Vec<f32>,
}

fn program_of(entry: u64) -> usize {
    entry as usize & (MAX_PROGRAMS - 1)
}

fn key_of(entry: u64) -> u64 {
    entry >> PROGRAM_BITS
}

/// By the information in it. A pair's own two copies are no sign that it is common.
fn weight_of(holders: usize, programs: usize) -> f32 {
    let all = (programs + 1) as f32;
    (all / (holders.max(2) - 1) as f32).ln() / all.ln()
}

impl Index {
    /// The first so many are the class's.
    pub fn of(sets: Vec<Vec<u64>>, class_size: usize) -> Self {
        let count = sets.len();
        // An empty hand-in must not make what everyone else writes look rare.
        let with_code = sets.iter().filter(|set| !set.is_empty()).count();
        let of_class = sets[..class_size].iter().filter(|set| !set.is_empty()).count();
        let mut entries = Vec::with_capacity(sets.iter().map(Vec::len).sum());
        for (program, set) in (0..).zip(sets) {
            entries.extend(set.into_iter().map(|fingerprint| key_of(fingerprint) << PROGRAM_BITS | program));
        }
        entries.par_sort_unstable();
        entries.dedup();
        let mut shared = Vec::new();
        let mut lists = vec![Vec::new(); count];
        let mut sizes = vec![0.0; count];
        let mut start = 0;
        for holders in entries.chunk_by(|one, next| key_of(*one) == key_of(*next)) {
            let in_class = holders.partition_point(|entry| program_of(*entry) < class_size);
            let is_of_most = in_class > NEVER_MOST && 2 * in_class > of_class;
            let weight = if is_of_most { 0.0 } else { weight_of(holders.len(), with_code) };
            let end = start + holders.len() as u32;
            holders.iter().for_each(|entry| sizes[program_of(*entry)] += weight);
            if holders.len() > 1 && weight > 0.0 {
                holders.iter().for_each(|entry| lists[program_of(*entry)].push(shared.len() as u32));
                shared.push(Shared { holders: start..end, weight });
            }
            start = end;
        }
        Self { entries, shared, lists, sizes }
    }

    /// Whether several programs have it, and not most.
    pub fn counts(&self, fingerprint: u64) -> bool {
        let key_at = |it: &Shared| key_of(self.entries[it.holders.start as usize]);
        self.shared.binary_search_by_key(&key_of(fingerprint), key_at).is_ok()
    }

    /// The programs that seem nearest to one.
    pub fn neighbours(&self, program: usize) -> Vec<usize> {
        let mut rarest = Vec::from_iter(self.lists[program].iter().map(|number| &self.shared[*number as usize]));
        rarest.sort_by_key(|it| it.holders.len());
        let mut met = rustc_hash::FxHashMap::<usize, f32>::default();
        let mut left = HOLDERS_MET;
        for Shared { holders, weight } in rarest {
            let entries = &self.entries[holders.start as usize..holders.end as usize];
            entries.iter().take(left).for_each(|entry| *met.entry(program_of(*entry)).or_default() += weight);
            left = left.saturating_sub(entries.len());
        }
        met.remove(&program);
        let mut met =
            Vec::from_iter(met.into_iter().map(|(other, weight)| (self.share(weight, program, other), other)));
        met.sort_unstable_by(|one, next| next.0.total_cmp(&one.0).then(one.1.cmp(&next.1)));
        met.into_iter().take(NEIGHBOURS).map(|(_, other)| other).collect()
    }

    /// The weight that two programs would share for a full overlap. Padding one of them raises it only so far.
    pub fn whole(&self, one: usize, other: usize) -> f32 {
        let [one, other] = [one, other].map(|program| self.sizes[program]);
        (one * other).sqrt().min(MOST_DILUTED * one.min(other)).max(FEWEST_FOR_A_FULL_SCORE)
    }

    fn share(&self, weight: f32, one: usize, other: usize) -> f32 {
        weight / self.whole(one, other)
    }

    /// A weight for each shared fingerprint, for [`Self::overlaps`] to work in.
    pub fn scratch(&self) -> Vec<f32> {
        vec![0.0; self.shared.len()]
    }

    /// Of one program with each of some others, from 0 to 1.
    pub fn overlaps(&self, program: usize, others: &[usize], scratch: &mut [f32]) -> Vec<f32> {
        let own = &self.lists[program];
        own.iter().for_each(|number| scratch[*number as usize] = self.shared[*number as usize].weight);
        let in_common =
            |other: usize| self.lists[other].iter().fold(0.0, |sum, number| sum + scratch[*number as usize]);
        let overlaps = others.iter().map(|other| self.share(in_common(*other), program, *other).min(1.0)).collect();
        own.iter().for_each(|number| scratch[*number as usize] = 0.0);
        overlaps
    }
}
