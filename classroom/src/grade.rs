//! One student's marks, and their total.

use crate::{
    ByHand, Mark,
    intake::{Handin, Student},
};
use assize_judge::{Verdict, round_score};

pub struct Grade<'a> {
    pub student: &'a Student,
    /// Names the student's files, and their grade from one run to the next.
    pub key: String,
    pub marks: Vec<Mark>,
    /// For each exercise, the attempt that counts.
    pub programs: Vec<Option<&'a Handin>>,
    pub by_hand: ByHand,
}

/// Rounded once, at the end.
pub(crate) fn total(marks: &[Mark]) -> Option<f64> {
    let earned = marks.iter().map(|mark| mark.earned).sum::<Option<f64>>()?;
    Some(round_score(earned, marks.iter().map(|mark| mark.worth).sum()))
}

impl Grade<'_> {
    pub fn score(&self) -> Option<f64> {
        self.by_hand.score.map(|score| round_score(score, None)).or_else(|| total(&self.marks))
    }

    /// A judge error, else the first failure, else `AC` if no program is missing.
    pub fn verdict(&self) -> Option<Verdict> {
        let verdicts = self.marks.iter().filter_map(|mark| mark.verdict);
        let worst = verdicts.min_by_key(|&verdict| (verdict != Verdict::JE, verdict == Verdict::AC));
        worst.filter(|&verdict| verdict != Verdict::AC || self.solved() == self.marks.len())
    }

    pub fn solved(&self) -> usize {
        self.marks.iter().filter(|mark| mark.verdict == Some(Verdict::AC)).count()
    }

    pub fn file(&self) -> Option<&str> {
        self.programs.iter().flatten().next().map(|program| program.file.as_str())
    }

    /// Whether an attempt that counts is late.
    pub fn is_late(&self) -> bool {
        let mut programs = self.programs.iter().flatten().peekable();
        if programs.peek().is_some() { programs.any(|program| program.late) } else { self.student.late }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    /// Each exercise has a weight, and cases passed and failed.
    fn marks(cents: u32, exercises: &[(u32, u32, u32)]) -> Vec<Mark> {
        let weights: u32 = exercises.iter().map(|(weight, ..)| weight).sum();
        let mark = |&(weight, passed, failed): &(u32, u32, u32)| {
            let worth = f64::from(weight) * (f64::from(cents) / 100.0 / f64::from(weights));
            let earned = worth * (f64::from(passed) / f64::from(passed + failed));
            Mark { earned: Some(earned), worth: Some(worth), ..Mark::default() }
        };
        exercises.iter().map(mark).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn a_total_is_full_only_for_perfect_work_and_within_a_cent_of_the_truth(
            cents in prop_oneof![Just(1000), 1..100_000u32],
            exercises in vec((1..200u32, 1..5000u32, prop_oneof![3 => Just(0), 1 => 0..50u32]), 1..12),
        ) {
            let marks = marks(cents, &exercises);
            let score = total(&marks).unwrap();
            let exact: f64 = marks.iter().filter_map(|mark| mark.earned).sum();
            let is_perfect = exercises.iter().all(|(.., failed)| *failed == 0);
            prop_assert_eq!(score == f64::from(cents) / 100.0, is_perfect);
            prop_assert!((0.0..=f64::from(cents) / 100.0).contains(&score) && (score - exact).abs() < 0.010_001);
        }

        #[test]
        fn passing_one_more_case_never_lowers_a_total(
            cents in 1..100_000u32,
            exercises in vec((1..200u32, 0..40u32, 1..40u32), 1..12),
        ) {
            let mut better = exercises.clone();
            better[0].1 += 1;
            better[0].2 -= 1;
            prop_assert!(total(&marks(cents, &better)) >= total(&marks(cents, &exercises)));
        }
    }
}
