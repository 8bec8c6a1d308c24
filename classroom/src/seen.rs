//! The work that earlier runs judged. A fresh download may lack it, since platforms export only the latest attempt, and
//! that must not turn its grade into a lower one.

use super::{Attempt, Class, Grade, Mark, intake::Handin};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};

/// By student and then by exercise, the oldest first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Seen(BTreeMap<String, BTreeMap<String, Vec<Work>>>);

#[derive(Clone, Serialize, Deserialize)]
struct Work {
    /// Its path in the download.
    file: String,
    digest: String,
    late: bool,
    /// Of the exercise's points.
    share: f64,
}

fn share(mark: &Mark) -> Option<f64> {
    Some(mark.earned? / mark.worth.filter(|worth| *worth > 0.0).unwrap_or(1.0))
}

/// Each program of the class, with its other attempts and its rivals.
fn all_programs(class: &Class) -> impl Iterator<Item = &Handin> {
    class.students.iter().flat_map(|student| student.all_programs())
}

impl Work {
    /// Whether this would count in place of the attempt that is here.
    fn outranks(&self, present: &Self, all: &[Self], rule: Attempt) -> bool {
        let is_better = self.share > present.share + 1e-9;
        let is_last_on_time = all.iter().rfind(|work| !work.late).is_some_and(|last| last.digest == self.digest);
        let only_it_is_on_time = present.late && !self.late;
        match rule {
            Attempt::Last => false,
            Attempt::LastOrOnTime => only_it_is_on_time && is_last_on_time && is_better,
            Attempt::Best => is_better,
            Attempt::BestOnTime => only_it_is_on_time || is_better && self.late == present.late,
        }
    }
}

impl Seen {
    /// The exercises that were graded before, if neither they nor any program are those of this run.
    pub fn other_assignment(&self, class: &Class, exercises: &[String]) -> Option<Vec<&str>> {
        let earlier = || self.0.values().flatten();
        let mut names: Vec<&str> = earlier().map(|(exercise, _)| exercise.as_str()).collect();
        if names.is_empty() || exercises.iter().any(|exercise| names.contains(&exercise.as_str())) {
            return None;
        }
        let digests: HashSet<&String> = earlier().flat_map(|(_, works)| works).map(|work| &work.digest).collect();
        names.sort_unstable();
        names.dedup();
        all_programs(class).all(|program| !digests.contains(&program.digest())).then_some(names)
    }

    /// Takes the score from each mark that vanished work might have bettered, and records the rest.
    pub fn review(&mut self, class: &Class, grades: &mut [Grade], exercises: &[String], rule: Attempt) {
        let passed_over = class.passed_over.iter().map(|it| &it.file);
        let files: HashSet<&String> = all_programs(class).map(|program| &program.file).chain(passed_over).collect();
        for grade in grades {
            let student = grade.student;
            let own: HashSet<String> = student.all_programs().map(Handin::digest).collect();
            let by_exercise = self.0.entry(student.id.clone().unwrap_or_else(|| grade.key.clone())).or_default();
            for ((exercise, mark), program) in exercises.iter().zip(&mut grade.marks).zip(&grade.programs) {
                let Some(share) = share(mark) else { continue };
                let works = by_exercise.entry(exercise.clone()).or_default();
                let present =
                    program.map(|it| Work { file: it.file.clone(), digest: it.digest(), late: it.late, share });
                let mut vanished = works.iter().rev().filter(|work| !own.contains(&work.digest));
                let note = match &present {
                    // Its file may still be there, and have been found to be another's or no program.
                    None => vanished.find(|work| work.share > 0.0 && !files.contains(&work.file)).map(note_on_absence),
                    Some(present) => vanished.find(|work| work.outranks(present, works, rule)).map(note_on_attempt),
                };
                if note.is_some() {
                    mark.earned = None;
                    mark.note = note;
                } else if let Some(present) = present {
                    works.retain(|work| work.digest != present.digest);
                    works.push(present);
                }
            }
            by_exercise.retain(|_, works| !works.is_empty());
        }
        self.0.retain(|_, by_exercise| !by_exercise.is_empty());
    }
}

fn note_on_absence(work: &Work) -> String {
    format!("not graded: an earlier run judged {}, which this download lacks; grade all the work together", work.file)
}

fn note_on_attempt(work: &Work) -> String {
    format!(
        "not graded: an earlier attempt, {}, would count, and this download lacks it; put it back, give its mark by hand, or add --attempt last",
        work.file
    )
}
