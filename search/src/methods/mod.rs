//! The search methods. Each proposes inputs to a [`Search`] until that tells it to stop.

mod bits;
mod ga;
mod guided;
mod pso;
mod surrogate;

use crate::{
    Executor, Method,
    search::{Ground, Halt, Outcome, Search},
    targets::Targets,
};
use std::convert::Infallible;

/// Searches by the method that the settings name.
pub(crate) fn search<'s>(
    ground: Ground<'s>,
    targets: &'s mut dyn Targets,
    executor: &'s mut dyn Executor,
) -> assize_judge::Result<Outcome> {
    Search::run(ground, targets, executor, propose)
}

fn propose(search: &mut Search) -> Result<Infallible, Halt> {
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
