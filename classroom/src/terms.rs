//! Applies an assignment's rules on lateness to a download, in which it may not be known how late an attempt is.

use crate::{
    Attempt, Class, Mark, Penalty, bad_input,
    intake::{Handin, Student},
};
use anyhow::Result;
use std::iter::once;

const DAYS_UNKNOWN: &str = "not graded: it is late, and the download does not say by how many days";

#[derive(Clone, Default)]
pub struct Terms {
    pub attempt: Attempt,
    pub penalty: Penalty,
    /// The late days that everyone is forgiven.
    pub grace_days: u32,
    /// An attempt that is more days late does not count.
    pub close_after: Option<u32>,
    /// Later attempts do not count.
    pub max_attempts: Option<usize>,
    /// A student's name or id, and the days by which their deadline moves.
    pub extensions: Vec<(String, u32)>,
}

fn is_called(student: &Student, word: &str) -> bool {
    [Some(&student.name), student.id.as_ref(), student.team.as_ref()]
        .into_iter()
        .flatten()
        .any(|own| own.to_lowercase() == word.to_lowercase())
}

impl Terms {
    /// Moves each student's deadline, and takes out the attempts that do not count.
    pub fn apply(&self, class: &mut Class) -> Result<()> {
        for (word, _) in &self.extensions {
            let named: Vec<&Student> = class.students.iter().filter(|student| is_called(student, word)).collect();
            let is_one_team = named.iter().all(|it| it.team.is_some() && it.team == named[0].team);
            if named.is_empty() || named.len() > 1 && !is_one_team {
                let count = named.len();
                let advice = "give an id, as --dry-run shows it, or add --forget extend";
                return Err(bad_input(format!("--extend: {count} students are called `{word}`; {advice}")));
            }
        }
        class.students.iter_mut().for_each(|student| self.apply_to(student));
        Ok(())
    }

    fn apply_to(&self, student: &mut Student) {
        let extension = self.extensions.iter().rfind(|(word, _)| is_called(student, word)).map_or(0, |(_, days)| *days);
        let mut left_out = Vec::new();
        for program in &mut student.programs {
            *program = program.take().and_then(|last| self.counted(last, extension, &mut left_out));
        }
        student.unplaced = std::mem::take(&mut student.unplaced)
            .into_iter()
            .filter_map(|program| self.counted(program, extension, &mut left_out))
            .collect();
        for (attempt, why) in left_out {
            student.notes.push(format!("{} does not count: {why}", attempt.file));
            student.unjudged.push(format!("{}: {why}", attempt.name()));
            student.uncounted.push(attempt);
        }
    }

    /// The last attempt that counts, which leads to the earlier ones that do.
    fn counted(&self, mut last: Handin, extension: u32, left_out: &mut Vec<(Handin, String)>) -> Option<Handin> {
        let earlier = std::mem::take(&mut last.earlier);
        let mut counted: Vec<Handin> = Vec::new();
        for mut attempt in earlier.into_iter().rev().chain(once(last)) {
            let days = attempt.days_late.map(|days| days.saturating_sub(extension));
            let is_surely_closed = attempt.late && extension == 0 && self.close_after == Some(0);
            if is_surely_closed || days.zip(self.close_after).is_some_and(|(days, most)| days > most) {
                left_out.push((attempt, "it came after the close".into()));
            } else if let Some(most) = self.max_attempts.filter(|most| counted.len() >= *most) {
                left_out.push((attempt, format!("it is beyond the cap of {most} on attempts")));
            } else {
                let days_matter = self.penalty.daily > 0.0 || self.close_after.is_some();
                let is_forgiving = extension > 0 || self.grace_days > 0;
                let days_if_unknown = (!days_matter && !is_forgiving).then_some(1);
                attempt.days_late = days.map(|days| days.saturating_sub(self.grace_days)).or(days_if_unknown);
                attempt.late &= attempt.days_late != Some(0);
                counted.push(attempt);
            }
        }
        let last = counted.pop()?;
        counted.reverse();
        Some(last.after(counted))
    }

    pub(super) fn charge(&self, mark: &mut Mark, attempt: &Handin) {
        let Some(earned) = mark.earned.filter(|earned| attempt.late && *earned > 0.0) else { return };
        let costs_something = self.penalty.percent_off(1) > 0.0 || self.close_after.is_some();
        match attempt.days_late.map(|days| self.penalty.percent_off(days)) {
            Some(percent) if percent > 0.0 => {
                mark.earned = Some(earned * (100.0 - percent) / 100.0);
                mark.late_penalty = Some(percent);
            }
            None if costs_something => {
                mark.earned = None;
                mark.note = Some(DAYS_UNKNOWN.into());
            }
            _ => {}
        }
    }
}
