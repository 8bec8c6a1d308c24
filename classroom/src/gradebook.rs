//! A class's grades, and what the teacher should know of them.

use crate::{Class, Grade, Ledger, Scale, grade::total, intake::PassedOver};
use assize_judge::Verdict;
use std::collections::HashSet;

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
