//! How often one person, or one address, may do something.

use crate::{
    clock::Clock,
    refusal::{Reason, Refusal, Reply},
};
use governor::{Quota, RateLimiter, middleware::NoOpMiddleware, state::keyed::HashMapStateStore};
use std::{hash::Hash, num::NonZeroU32, time::Instant};

const KEYS_BEFORE_TIDYING: usize = 50_000;

pub struct Limit<Key: Hash + Eq + Clone> {
    limiter: RateLimiter<Key, HashMapStateStore<Key>, Clock, NoOpMiddleware<Instant>>,
    message: String,
}

impl<Key: Hash + Eq + Clone> Limit<Key> {
    pub fn per_minute(most: u32, what: &str, clock: &Clock) -> Self {
        let quota = Quota::per_minute(NonZeroU32::new(most).unwrap_or(NonZeroU32::MIN));
        Self {
            limiter: RateLimiter::hashmap_with_clock(quota, clock.clone()),
            message: format!("That is more than {most} {what} a minute. Wait a few seconds."),
        }
    }

    pub fn count(&self, key: &Key) -> Reply<()> {
        if self.limiter.len() > KEYS_BEFORE_TIDYING {
            self.limiter.retain_recent();
        }
        self.limiter.check_key(key).map_err(|_| Refusal::new(Reason::TooOften, &self.message))
    }
}
