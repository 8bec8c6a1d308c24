//! Random numbers that are the same for a seed on every machine and in every release.
//!
//! Only ChaCha's raw stream is used, since libraries have changed how they map it to a range.

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

pub struct Random(ChaCha8Rng);

impl Random {
    /// Each stream of a seed is independent of the others.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        let mut generator = ChaCha8Rng::from_seed(key);
        generator.set_stream(stream);
        Self(generator)
    }

    /// Both ends are included.
    pub fn between(&mut self, least: i64, most: i64) -> i64 {
        let offset = (u128::from(self.0.next_u64()) * (u128::from(most.abs_diff(least)) + 1)) >> 64;
        least.wrapping_add_unsigned(offset as u64)
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.between(0, count as i64 - 1) as usize
    }

    /// From 0 to `most`, with every number of binary digits equally likely.
    pub fn of_any_size(&mut self, most: u64) -> u64 {
        let bits = self.between(0, (u64::BITS - most.leading_zeros()).into()) as u32;
        let cap = u64::MAX.checked_shr(u64::BITS - bits).unwrap_or(0).min(most);
        ((u128::from(self.0.next_u64()) * (u128::from(cap) + 1)) >> 64) as u64
    }

    /// From 0 up to, but not, 1.
    pub fn fraction(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|last| items.swap(last, self.below(last + 1)));
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}
