//! The search methods. Each proposes inputs to a [`Search`] until that tells it to stop.

mod bits;
mod ga;
mod guided;
mod pso;
mod surrogate;

use crate::{
    Method,
    search::{Halt, Search},
};
use std::convert::Infallible;

pub(crate) fn run(search: &mut Search) -> Result<Infallible, Halt> {
    match search.ground.settings.method {
        Method::Guided => guided::run(search),
        Method::Ga => ga::run(search),
        Method::Pso => pso::run(search),
        Method::Surrogate => surrogate::run(search),
        Method::Random => loop {
            let candidates = (0..search.width()).map(|_| search.uniform()).collect();
            search.try_all(candidates)?;
        },
    }
}
