//! What earlier runs gave the platform. Any other grade there is the teacher's, and is never changed.

use super::{Grade, Mark, sheet};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// By the platform's id for the student.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ledger(BTreeMap<String, Written>);

/// By every run since the last whose grade the platform was seen to hold, as any one's file may have been uploaded.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Written {
    /// The latest last.
    scores: Vec<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    comments: Vec<String>,
}

fn id(grade: &Grade) -> String {
    let student = grade.student;
    student.participant.as_ref().or(student.id.as_ref()).unwrap_or(&student.name).clone()
}

impl Ledger {
    /// From each student's id and last score.
    pub(super) fn of_scores(scores: impl Iterator<Item = (String, f64)>) -> Self {
        Self(scores.map(|(id, score)| (id, Written { scores: vec![score], comments: Vec::new() })).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The platform's grade, if no run wrote it.
    pub(super) fn teachers_grade<'g>(&self, grade: &'g Grade) -> Option<&'g str> {
        let held = grade.student.held_grade.as_deref()?;
        let written = self.0.get(&id(grade)).map_or(&[][..], |written| &written.scores);
        let is_ours = sheet::number(held).is_some_and(|score| written.contains(&score));
        (!is_ours).then_some(held)
    }

    /// What the teacher should know of the grade that the platform holds.
    pub fn note(&self, grade: &Grade) -> Option<String> {
        let held = grade.student.held_grade.as_deref()?;
        let file = if grade.student.participant.is_some() { "moodle.csv" } else { "canvas.csv" };
        match (self.teachers_grade(grade), grade.score()) {
            (Some(_), score) if score == sheet::number(held) && score.is_some() => None,
            (Some(_), _) => Some(format!(
                "{file} keeps the grade {held}, which no run into this folder wrote; to replace it, empty its cell in the file that you gave"
            )),
            (None, None) => {
                Some(format!("an earlier run gave {held}, which no longer holds and is still on the platform"))
            }
            (None, score) if score != sheet::number(held) && self.last_score(grade) != sheet::number(held) => {
                Some(format!(
                    "{file} replaces {held}, which an earlier run wrote; if you gave it again yourself, put it in marks.csv"
                ))
            }
            (None, Some(_)) => None,
        }
    }

    fn last_score(&self, grade: &Grade) -> Option<f64> {
        self.0.get(&id(grade))?.scores.last().copied()
    }

    /// The score to write in the platform's file, which is then on record.
    pub(super) fn hand_back(&mut self, grade: &Grade) -> Option<f64> {
        let score = grade.score().filter(|_| self.teachers_grade(grade).is_none())?;
        let scores = &mut self.0.entry(id(grade)).or_default().scores;
        let held = grade.student.held_grade.as_deref().and_then(sheet::number);
        let outdated = scores.iter().position(|written| Some(*written) == held).unwrap_or(0);
        scores.drain(..outdated);
        scores.retain(|written| *written != score);
        scores.push(score);
        Some(score)
    }

    pub(super) fn wrote_comment(&self, grade: &Grade, comment: &str) -> bool {
        self.0.get(&id(grade)).is_some_and(|written| written.comments.iter().any(|own| own == comment))
    }

    pub(super) fn record_comment(&mut self, grade: &Grade, comment: &str) {
        if !Mark::is_summary(comment) && !self.wrote_comment(grade, comment) {
            self.0.entry(id(grade)).or_default().comments.push(comment.into());
        }
    }
}
