//! From verdicts to points.

use super::{Class, bad_input, intake::Student};
use anyhow::Result;
use assize_judge::{CaseResult, Judgement, Problem, Verdict};
use regex::Regex;
use std::sync::LazyLock;

/// The points that an exercise is worth.
#[derive(Clone, Copy)]
pub struct Scale {
    /// `None` where the package sets no bound to its score, which then stands as it is.
    pub points: Option<f64>,
}

/// One student's result in one exercise. The rest is in the verdict file.
#[derive(Default)]
pub struct Mark {
    /// `None` where there is no program.
    pub verdict: Option<Verdict>,
    /// `None` where the judge failed, which is never a zero.
    pub score: Option<f64>,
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
}

pub struct Gradebook<'a> {
    pub class: &'a Class,
    pub title: String,
    pub seed: u64,
    /// With the points of each.
    pub exercises: Vec<(String, Scale)>,
    pub grades: Vec<Grade<'a>>,
}

fn to_hundredths(score: f64) -> f64 {
    // A sum of nothing is -0, and adding 0 takes the sign off.
    (score * 100.0).round() / 100.0 + 0.0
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

    /// The package's own score if it has one, and else the share of the queries that are answered rightly.
    pub fn mark(self, judgement: &Judgement) -> Mark {
        let (verdict, cases) = (judgement.verdict, judgement.cases.len());
        let passed = judgement.cases.iter().filter(|case| case.verdict == Verdict::AC).count();
        let earned: f64 = judgement.cases.iter().map(CaseResult::earned).sum();
        let worth: f64 = judgement.cases.iter().map(CaseResult::worth).sum();
        let score = match (judgement.scoring, self.points, judgement.max_score) {
            (true, Some(points), Some(most)) if most > 0.0 => judgement.score * points / most,
            (true, ..) => judgement.score,
            (false, points, _) if verdict == Verdict::AC => points.unwrap_or(100.0),
            (false, points, _) => points.unwrap_or(100.0) * earned / worth.max(1.0),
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
        } else if judgement.scoring && verdict != Verdict::AC && Some(judgement.score) == judgement.max_score {
            Some("it has the full score, and yet fails a case outside the groups".into())
        } else {
            None
        };
        let score = (verdict != Verdict::JE).then(|| to_hundredths(score));
        Mark { verdict: Some(verdict), score, passed, cases, note, ..Mark::default() }
    }
}

impl Mark {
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

impl Grade<'_> {
    pub fn score(&self) -> Option<f64> {
        self.marks.iter().map(|mark| mark.score).sum::<Option<f64>>().map(to_hundredths)
    }

    /// A judge error, else the first failure, else `AC` if there is any program.
    pub fn verdict(&self) -> Option<Verdict> {
        let verdicts = self.marks.iter().filter_map(|mark| mark.verdict);
        verdicts.min_by_key(|&verdict| (verdict != Verdict::JE, verdict == Verdict::AC))
    }

    pub fn file(&self) -> Option<&str> {
        self.student.programs.iter().flatten().next().map(|program| program.file.as_str())
    }
}

impl Gradebook<'_> {
    pub fn points(&self) -> Option<f64> {
        self.exercises.iter().map(|(_, scale)| scale.points).sum::<Option<f64>>().map(to_hundredths)
    }

    /// Whether the judge or a problem failed on anyone, or no program at all could be graded.
    pub fn has_failed(&self) -> bool {
        let marks = || self.grades.iter().flat_map(|grade| &grade.marks);
        let is_graded = |mark: &Mark| mark.verdict.is_some() && mark.score.is_some();
        marks().any(|mark| mark.verdict == Some(Verdict::JE) && !mark.lacks_language)
            || marks().any(|mark| mark.score.is_none()) && !marks().any(is_graded)
    }

    /// The exercises that several students tried and all failed, where a test is the likelier fault.
    pub fn unsolved(&self) -> impl Iterator<Item = &str> {
        let is_unsolved = |exercise: usize| {
            let marks = || self.grades.iter().map(|grade| &grade.marks[exercise]).filter(|mark| mark.cases > 0);
            marks().count() >= 3 && marks().all(|mark| mark.verdict != Some(Verdict::AC))
        };
        (0..).zip(&self.exercises).filter(move |(index, _)| is_unsolved(*index)).map(|(_, (name, _))| name.as_str())
    }

    /// All that the teacher should look at before this grade stands.
    pub fn notes(&self, grade: &Grade) -> Vec<String> {
        let of_marks = grade.marks.iter().zip(&self.exercises).filter_map(|(mark, (exercise, _))| {
            let note = mark.note.as_ref()?;
            Some(if self.exercises.len() > 1 { format!("{exercise}: {note}") } else { note.clone() })
        });
        grade.student.notes.iter().cloned().chain(of_marks).collect()
    }
}
