//! From verdicts to points.

use super::{
    ByHand, Class, Ledger, bad_input,
    intake::{Handin, PassedOver, Student},
};
use anyhow::Result;
use assize_judge::{Judgement, Problem, Verdict, round_score};
use regex::Regex;
use std::{collections::HashSet, sync::LazyLock};

/// The points that an exercise is worth.
#[derive(Clone, Copy)]
pub struct Scale {
    /// `None` where the package sets no bound to its score, which then stands as it is.
    pub points: Option<f64>,
}

/// One student's result in one exercise. The rest is in the verdict file.
#[derive(Clone, Default)]
pub struct Mark {
    /// `None` where there is no program.
    pub verdict: Option<Verdict>,
    /// Not rounded. `None` where anything is in doubt, which is never a zero.
    pub earned: Option<f64>,
    /// What a right program earns.
    pub worth: Option<f64>,
    /// The percentage that lateness has taken off.
    pub late_penalty: Option<f64>,
    /// Why the problem does not take the program, in words that its author may read.
    pub refusal: Option<String>,
    pub passed: usize,
    pub cases: usize,
    pub note: Option<String>,
    /// Whether it was judged now, and not kept from an earlier run.
    pub is_new: bool,
    /// Whether it is a `JE` only because its language is not installed.
    pub lacks_language: bool,
}

pub struct Grade<'a> {
    pub student: &'a Student,
    /// Names the student's files, and their grade from one run to the next.
    pub key: String,
    pub marks: Vec<Mark>,
    /// For each exercise, the attempt that counts.
    pub programs: Vec<Option<&'a Handin>>,
    pub by_hand: ByHand,
}

pub struct Gradebook<'a> {
    pub class: &'a Class,
    pub title: String,
    pub seed: u64,
    /// With the points of each.
    pub exercises: Vec<(String, Scale)>,
    pub grades: Vec<Grade<'a>>,
    /// As it was before this run.
    pub ledger: Ledger,
}

impl Scale {
    /// Each exercise is worth its package's greatest score, or 100. `total` scales them all alike.
    pub fn share_out(problems: &[Problem], total: Option<f64>) -> Result<Vec<Self>> {
        let own: Vec<Option<f64>> = problems.iter().map(Problem::max_score).collect();
        let factor = match (total, own.iter().copied().sum::<Option<f64>>()) {
            (None, _) => 1.0,
            (Some(total), Some(sum)) if sum > 0.0 => total / sum,
            _ => return Err(bad_input("a problem whose package sets no greatest score cannot be scaled to points; give its groups a `range` or a `max_score`".into())),
        };
        Ok(own.into_iter().map(|points| Self { points: points.map(|points| points * factor) }).collect())
    }

    pub fn total<'s>(scales: impl Iterator<Item = &'s Self>) -> Option<f64> {
        let sum: Option<f64> = scales.map(|scale| scale.points).sum();
        sum.map(|points| round_score(points, None))
    }

    /// The package's own score if it has one, and else the share of the queries that are answered rightly.
    pub fn mark(self, judgement: &Judgement) -> Mark {
        let (verdict, cases) = (judgement.verdict, judgement.cases.len());
        let passed = judgement.cases.iter().filter(|case| case.verdict == Verdict::AC).count();
        let score = match (judgement.scoring, self.points, judgement.max_score) {
            (true, Some(points), Some(most)) if most > 0.0 => judgement.score * points / most,
            (true, ..) => judgement.score,
            (false, points, _) => points.unwrap_or(100.0) * judgement.share_earned(),
        };
        let cut_short = judgement.cases.iter().filter(|case| case.cut_short).count();
        let note = if verdict == Verdict::JE {
            let why = judgement.failure.as_ref().and_then(|failure| failure.message.as_deref()).unwrap_or_default();
            Some(format!("not graded, because the judge failed: {}", why.lines().next().unwrap_or_default()))
        } else if judgement.caveat.is_some() {
            judgement.caveat.clone()
        } else if cut_short > 0 && passed > 0 {
            Some(format!(
                "it kept timing out, so {cut_short} timed-out cases earn nothing by query; --full-time tries their queries too"
            ))
        } else {
            None
        };
        let earned = (verdict != Verdict::JE).then_some(score);
        Mark { verdict: Some(verdict), earned, worth: self.points, passed, cases, note, ..Mark::default() }
    }

    pub(super) fn no_program(self) -> Mark {
        Mark { earned: Some(0.0), worth: self.points, ..Mark::default() }
    }
}

impl Mark {
    pub fn score(&self) -> Option<f64> {
        self.earned.map(|earned| round_score(earned, self.worth))
    }

    /// Whether no other program could earn more.
    pub(super) fn is_full(&self) -> bool {
        self.earned.is_some() && self.score() == self.worth.map(|worth| round_score(worth, None))
    }

    pub fn summary(&self) -> String {
        match self.verdict {
            None => "No program".into(),
            Some(verdict) if self.cases == 0 => verdict.meaning().into(),
            Some(verdict) => format!("{}: passed {} of {} cases", verdict.meaning(), self.passed, self.cases),
        }
    }

    /// Whether a comment is what an earlier run made of summaries.
    pub(super) fn is_summary(comment: &str) -> bool {
        static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^((No program|Compile error|[A-Za-z -]+: passed \d+ of \d+ cases)(; |$))+$")
                .expect("a valid pattern")
        });
        SUMMARY.is_match(comment)
    }
}

/// Rounded once, at the end.
fn total(marks: &[Mark]) -> Option<f64> {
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

impl Gradebook<'_> {
    pub fn points(&self) -> Option<f64> {
        Scale::total(self.exercises.iter().map(|(_, scale)| scale))
    }

    /// Whether the judge or a problem failed on anyone, or no program at all could be graded. A mark by hand settles it.
    pub fn has_failed(&self) -> bool {
        let open = || self.grades.iter().filter(|grade| grade.by_hand.score.is_none()).flat_map(|grade| &grade.marks);
        let is_graded = |grade: &Grade| {
            grade.by_hand.score.is_some() || grade.marks.iter().any(|it| it.verdict.is_some() && it.earned.is_some())
        };
        open().any(|mark| mark.verdict == Some(Verdict::JE) && !mark.lacks_language)
            || open().any(|mark| mark.earned.is_none()) && !self.grades.iter().any(is_graded)
    }

    /// Less the earlier attempts that count after all.
    pub fn passed_over(&self) -> Vec<&PassedOver> {
        let programs = self.grades.iter().flat_map(|grade| &grade.programs).flatten();
        let counted: HashSet<&String> = programs.map(|program| &program.file).collect();
        self.class.passed_over.iter().filter(|it| !counted.contains(&it.file)).collect()
    }

    /// All that the teacher should look at before this grade stands.
    pub fn notes(&self, grade: &Grade) -> Vec<String> {
        let of_marks = grade.marks.iter().zip(&self.exercises).filter_map(|(mark, (exercise, _))| {
            let note = mark.note.as_ref()?;
            Some(if self.exercises.len() > 1 { format!("{exercise}: {note}") } else { note.clone() })
        });
        let mut notes: Vec<String> = match grade.by_hand.score {
            None => grade.student.notes.iter().cloned().chain(of_marks).collect(),
            Some(score) => {
                let above = self.points().filter(|points| score > *points).map(|it| format!(", above the full {it}"));
                let own = total(&grade.marks).map_or("no score".into(), |own| own.to_string());
                vec![format!("marked by hand{}; the judge gives {own}", above.unwrap_or_default())]
            }
        };
        notes.extend(self.ledger.note(grade));
        notes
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
