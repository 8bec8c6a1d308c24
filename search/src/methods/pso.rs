//! Binary particle swarm over prefix-coded paths, with one fitness for all remaining targets.

use super::bits::{Bits, mean};
use crate::search::{Halt, Search};
use std::convert::Infallible;

/// The pull of a particle's own best, and of the swarm's.
const ACCELERATION: f64 = 2.0;

/// Reconstructed: f = (c + 1) · Σ m·d, where d is 1 at a matching bit, m counts the matches so far, and c is the
/// length of the common prefix.
fn closeness(path: &[bool], target: &[bool]) -> f64 {
    let pairs = || path.iter().zip(target).map(|(own, wanted)| own == wanted);
    let prefix = pairs().take_while(|same| *same).count();
    let matches = pairs().filter(|same| *same).count();
    ((prefix + 1) * (1..=matches).sum::<usize>()) as f64
}

fn fitness(path: &[bool], targets: &[Bits]) -> f64 {
    mean(targets.iter().map(|target| closeness(path, target)))
}

/// Reconstructed: v = clamp(v + 2·r·(pbest − x) + 2·r·(gbest − x)), and a bit is 1 with the chance sigmoid(v).
pub(super) fn run(search: &mut Search) -> Result<Infallible, Halt> {
    let limit = search.ground.settings.max_velocity;
    let mut positions = search.first_population();
    let mut velocities: Vec<Vec<f64>> = positions
        .iter()
        .map(|bits| bits.iter().map(|_| limit * (2.0 * search.random.fraction() - 1.0)).collect())
        .collect();
    // A best keeps its path and not its score, so that it is scored again when a target is dropped.
    let mut bests: Vec<(Bits, Bits)> = positions.iter().map(|bits| (bits.clone(), Bits::new())).collect();
    let mut leader = bests[0].clone();
    loop {
        let paths = search.paths_of(&positions)?;
        let targets = search.remaining_paths();
        let mut leading = fitness(&leader.1, &targets);
        for ((position, path), best) in positions.iter().zip(paths).zip(&mut bests) {
            let score = fitness(&path, &targets);
            if score >= leading {
                leader = (position.clone(), path.clone());
                leading = score;
            }
            if score >= fitness(&best.1, &targets) {
                *best = (position.clone(), path);
            }
        }
        for ((position, velocity), (own_best, _)) in positions.iter_mut().zip(&mut velocities).zip(&bests) {
            for (index, (bit, speed)) in position.iter_mut().zip(velocity).enumerate() {
                let mut pull =
                    |best: bool| ACCELERATION * search.random.fraction() * (f64::from(best) - f64::from(*bit));
                *speed = (*speed + pull(own_best[index]) + pull(leader.0[index])).clamp(-limit, limit);
                *bit = search.random.fraction() < 1.0 / (1.0 + (-*speed).exp());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{super::bits::bits, *};

    #[test]
    fn the_papers_worked_example_holds() {
        let targets = ["010", "100", "111"].map(bits);
        for (path, each, mean) in [("101", [0.0, 9.0, 6.0], 5.0), ("001", [2.0, 1.0, 1.0], 4.0 / 3.0)] {
            assert_eq!(targets.each_ref().map(|target| closeness(&bits(path), target)), each);
            assert_eq!(fitness(&bits(path), &targets), mean);
        }
    }

    #[test]
    fn paths_of_unlike_lengths_are_compared_over_the_shorter() {
        assert_eq!(closeness(&bits("01"), &bits("001")), 2.0);
        assert_eq!(closeness(&bits("1"), &bits("000")), 0.0);
    }
}
