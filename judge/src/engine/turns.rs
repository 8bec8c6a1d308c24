//! Whose turn it is among one judge's runs. Most share the machine, and a rerun wants it quiet or empty.

use crate::parallel::lock;
use std::sync::{Condvar, Mutex, PoisonError};

/// Counts the runs that go on.
#[derive(Default)]
pub(super) struct Turns {
    crowd: Mutex<Crowd>,
    changed: Condvar,
}

/// Each run is known by the most runs that it bears at once, with itself.
#[derive(Default)]
struct Crowd {
    running: Vec<usize>,
    waiting: Vec<usize>,
}

/// It lasts until it is dropped.
pub(super) struct Turn<'a> {
    turns: &'a Turns,
    bears: usize,
}

fn remove_one(runs: &mut Vec<usize>, bears: usize) {
    runs.iter().position(|run| *run == bears).map(|place| runs.swap_remove(place));
}

impl Crowd {
    /// One that bears less goes first, since it would never find its moment otherwise.
    fn admits(&self, bears: usize) -> bool {
        let has_room = self.running.iter().chain([&bears]).all(|most| self.running.len() < *most);
        has_room && self.waiting.iter().all(|other| *other >= bears)
    }
}

impl Turns {
    /// Waits until at most so many runs would go on with this one, and keeps it so.
    pub fn take(&self, bears: usize) -> Turn<'_> {
        let mut crowd = lock(&self.crowd);
        crowd.waiting.push(bears);
        crowd = self.changed.wait_while(crowd, |crowd| !crowd.admits(bears)).unwrap_or_else(PoisonError::into_inner);
        remove_one(&mut crowd.waiting, bears);
        crowd.running.push(bears);
        self.wake(&crowd);
        Turn { turns: self, bears }
    }

    /// Whether a run waits for others to end.
    pub fn is_wanted(&self) -> bool {
        lock(&self.crowd).waiting.iter().any(|bears| *bears < usize::MAX)
    }

    fn wake(&self, crowd: &Crowd) {
        if !crowd.waiting.is_empty() {
            self.changed.notify_all();
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut crowd = lock(&self.turns.crowd);
        remove_one(&mut crowd.running, self.bears);
        self.turns.wake(&crowd);
    }
}

#[test]
fn no_run_has_more_company_than_it_bears_and_others_go_on_beside_a_quiet_one() {
    let turns = Turns::default();
    let quiet = turns.take(3);
    let company = [turns.take(usize::MAX), turns.take(3)];
    assert!(!lock(&turns.crowd).admits(usize::MAX));
    drop((quiet, company));

    let run_often = |bears| {
        for _ in 0..500 {
            let _turn = turns.take(bears);
            std::thread::yield_now();
            assert!(lock(&turns.crowd).running.len() <= bears);
        }
    };
    std::thread::scope(|scope| {
        for bears in [1, 2, 2, usize::MAX, usize::MAX, usize::MAX] {
            scope.spawn(move || run_often(bears));
        }
    });
}
