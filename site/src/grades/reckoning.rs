//! From a student's submissions and marks to their grades. No grade is stored, so none can be out of date.

use super::model::{Counted, Grade, Line, Part, State, Transcript, Try};
use crate::{
    assignments::model::{Assignment, Criterion, Extension, Rules, Task, Window},
    ids::{AccountId, ActivityId, ProblemKey},
    marking::model::{Marks, Override},
    members::model::Person,
    policy::Course,
    refusal::{Refusal, Reply},
};
use assize_classroom::days_late;
use assize_judge::{Verdict, round_score};
use std::collections::HashMap;

/// Who a grade is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    Staff,
    /// Also for the learning platform, where the student reads it.
    Student,
}

/// All that one student has in a course.
#[derive(Default)]
pub struct Record {
    /// The latest first.
    pub tries: HashMap<ProblemKey, Vec<Try>>,
    pub extensions: HashMap<ActivityId, Extension>,
    pub marks: HashMap<ActivityId, Marks>,
}

/// All that the grades of a course rest on, at one moment.
pub struct Book {
    pub course: Course,
    pub now: i64,
    /// In the order in which they are due.
    pub assignments: Vec<Assignment>,
    pub records: HashMap<AccountId, Record>,
}

/// A submission that came before the close, and the days by which it is late.
type Timed<'a> = (&'a Try, u32);

fn part_of(assignment: &Assignment, task: &Task, tries: &[Timed], grace_days: u32) -> Part {
    let rules = &assignment.rules;
    let weigh = |(attempt, days_late): Timed| {
        let out_of = attempt.out_of.or(task.facts.max_score).filter(|most| *most > 0.0);
        let before = attempt.score.zip(out_of).map(|(score, out_of)| task.points * score / out_of);
        let percent_off = rules.penalty().percent_off(days_late.saturating_sub(grace_days));
        let points = before.map(|points| round_score(points, Some(task.points)));
        let counted =
            Counted { submission: attempt.id, submitted_at: attempt.submitted_at, points, days_late, percent_off };
        (counted, before.map(|points| points * (100.0 - percent_off) / 100.0))
    };
    // One with no score may be the best, unless another has all that it could earn. Of equals, the latest counts.
    let rank = |(counted, earned): &(Counted, Option<f64>)| match earned {
        Some(earned) => (*earned, true),
        None => (task.points * (100.0 - counted.percent_off) / 100.0, false),
    };
    let contenders = rules.attempt.contenders(tries, |(_, days_late)| days_late > grace_days).into_iter().map(weigh);
    let best = contenders.reduce(|best, next| if rank(&next) > rank(&best) { next } else { best });
    let (counted, earned) = best.map_or((None, Some(0.0)), |(counted, earned)| (Some(counted), earned));
    Part {
        problem: task.name.clone(),
        points: earned.map(|earned| round_score(earned, Some(task.points))),
        out_of: task.points,
        submissions: tries.len(),
        counted,
        earned,
    }
}

/// Practice counts once the close has moved past it, as far as a cap has room. The latest comes first.
fn counting<'a>(tries: &'a [Try], rules: &Rules, window: Window) -> Vec<&'a Try> {
    let is_attempt =
        |it: &Try| !matches!(it.verdict, Some(Verdict::CE | Verdict::JE)) && rules.opens_at <= Some(it.submitted_at);
    let used = tries.iter().filter(|it| is_attempt(it) && !it.is_practice).count() as i64;
    let mut room = window.max_attempts.map_or(i64::MAX, |most| most - used);
    let fits = |it: &&Try| {
        let has_room = room > 0;
        room -= i64::from(it.is_practice && is_attempt(it));
        has_room || !it.is_practice
    };
    let mut counting =
        Vec::from_iter(tries.iter().rev().filter(|it| !window.is_closed_at(it.submitted_at)).filter(fits));
    // Under a cap, one that does not compile is no attempt, and so cannot be the last.
    let compiles = |it: &&Try| it.verdict != Some(Verdict::CE);
    if window.max_attempts.is_some() && counting.iter().any(compiles) {
        counting.retain(compiles);
    }
    counting.reverse();
    counting
}

fn sum_of(parts: &[Part]) -> Option<f64> {
    parts.iter().map(|part| part.earned).sum()
}

impl Book {
    fn hides_results(&self, window: Window, sight: Sight) -> bool {
        sight == Sight::Student && window.results_at > Some(self.now)
    }

    /// The problems' shares, with the fewest grace days that give the most points. That number would tell of hidden
    /// results, so those hold all the days that they could need.
    fn parts(
        &self,
        assignment: &Assignment,
        record: &Record,
        window: Window,
        days_left: u32,
        sight: Sight,
    ) -> (Vec<Part>, u32) {
        let zone = &self.course.zone;
        let days_of = |attempt: &Try| match window.due_at {
            Some(due) if attempt.submitted_at > due => {
                days_late(&zone.at(due), zone.at(attempt.submitted_at).timestamp())
            }
            _ => 0,
        };
        let timed = |task: &Task| -> Vec<Timed> {
            let tries = record.tries.get(&task.problem).map_or(&[][..], Vec::as_slice);
            counting(tries, &assignment.rules, window).into_iter().map(|it| (it, days_of(it))).collect()
        };
        let tries: Vec<Vec<Timed>> = assignment.tasks.iter().map(timed).collect();
        let latest = tries.iter().flatten().map(|(_, days)| *days).max().unwrap_or(0);
        let most = days_left.min(latest).min(assignment.rules.max_grace_days.unwrap_or(u32::MAX));
        let with = |days| {
            let parts = assignment.tasks.iter().zip(&tries).map(|(task, tries)| part_of(assignment, task, tries, days));
            (parts.collect::<Vec<_>>(), days)
        };
        if self.hides_results(window, sight) {
            return with(most);
        }
        let rank = |(parts, _): &(Vec<Part>, u32)| sum_of(parts).unwrap_or(f64::INFINITY);
        (1..=most).map(with).fold(with(0), |best, next| if rank(&next) > rank(&best) + 1e-9 { next } else { best })
    }

    fn grade(&self, assignment: &Assignment, record: &Record, days_left: u32, sight: Sight) -> Grade {
        let extension = record.extensions.get(&assignment.id);
        let window = assignment.rules.window(extension);
        let shows_marks = sight == Sight::Staff || assignment.is_released && !self.hides_results(window, sight);
        let marks = record.marks.get(&assignment.id).filter(|_| shows_marks);
        let is_overridden = marks.is_some_and(|marks| marks.override_points.is_some());
        let days_left = if is_overridden { 0 } else { days_left };
        let (problems, grace_days) = self.parts(assignment, record, window, days_left, sight);
        let line = |criterion: &Criterion| Line {
            name: criterion.name.clone(),
            points: marks.and_then(|marks| marks.rubric.0.get(&criterion.name)).copied(),
            out_of: criterion.points,
        };
        let decided =
            |marks: &Marks| Some(Override { points: marks.override_points?, reason: marks.override_reason.clone() });
        let out_of_problems = problems.iter().map(|part| part.out_of).sum();
        let mut grade = Grade {
            assignment: assignment.name.clone(),
            state: State::Graded,
            points: None,
            out_of: assignment.out_of(),
            due_at: window.due_at,
            closes_at: window.closes_at,
            is_extended: extension.is_some(),
            grace_days,
            automatic: sum_of(&problems).map(|sum| round_score(sum, Some(out_of_problems))),
            problems,
            rubric: assignment.rules.rubric.iter().map(line).collect(),
            comment: marks.map(|marks| marks.comment.clone()).unwrap_or_default(),
            decided: marks.and_then(decided),
            window,
        };
        match self.points_of(&grade, assignment) {
            Ok(points) => grade.points = Some(points),
            Err(state) => grade.state = state,
        }
        grade
    }

    /// The error says why there are none.
    fn points_of(&self, grade: &Grade, assignment: &Assignment) -> Result<f64, State> {
        if let Some(decided) = &grade.decided {
            return Ok(round_score(decided.points, None));
        }
        let given = grade.rubric.iter().map(|line| line.points);
        if !grade.has_work() && given.clone().all(|points| points.is_none()) {
            let is_missing = grade.is_over_at(self.now) && assignment.rules.is_open_at(self.now);
            return if is_missing { Ok(0.0) } else { Err(State::Open) };
        }
        let automatic = sum_of(&grade.problems).ok_or(State::Waiting)?;
        let by_hand = given.sum::<Option<f64>>().ok_or(State::Unmarked)?;
        Ok(round_score(automatic + by_hand, Some(grade.out_of)))
    }

    /// One for each of the assignments. Grace days go to them in the order in which they are due.
    pub fn grades(&self, student: AccountId, sight: Sight) -> Vec<Grade> {
        let empty = Record::default();
        let record = self.records.get(&student).unwrap_or(&empty);
        let mut days_left = self.course.grace_days as u32;
        let grade_in = |assignment: &Assignment| {
            let grade = self.grade(assignment, record, days_left, sight);
            days_left -= grade.grace_days;
            if self.hides_results(grade.window, sight) { without_results(grade) } else { grade }
        };
        self.assignments.iter().map(grade_in).collect()
    }

    pub fn transcript(&self, student: Person, sight: Sight) -> Transcript {
        let mut grades = self.grades(student.id, sight);
        if sight == Sight::Student {
            let mut are_open = self.assignments.iter().map(|it| it.rules.is_open_at(self.now));
            grades.retain(|_| are_open.next() == Some(true));
        }
        let spent: u32 = grades.iter().map(|grade| grade.grace_days).sum();
        Transcript {
            student,
            total: round_score(grades.iter().filter_map(|grade| grade.points).sum(), None),
            grace_days_left: self.course.grace_days - i64::from(spent),
            grades,
        }
    }

    /// Each of a transcript's grades, with its assignment.
    pub fn paired<'a>(&'a self, transcript: &'a Transcript) -> Vec<(&'a Assignment, &'a Grade)> {
        self.assignments.iter().filter_map(|it| Some((it, transcript.grade_in(&it.name)?))).collect()
    }

    pub fn named(&self, transcript: &Transcript, name: &str) -> Reply<(Assignment, Grade)> {
        let found = self.paired(transcript).into_iter().find(|(assignment, _)| assignment.name == name);
        found
            .map(|(assignment, grade)| (assignment.clone(), grade.clone()))
            .ok_or_else(|| Refusal::not_found("assignment"))
    }

    /// When a grade next changes by the clock alone.
    pub fn next_moment(&self) -> Option<i64> {
        let of_assignment = |assignment: &Assignment| {
            let rules = &assignment.rules;
            let extensions = self.records.values().filter_map(|record| record.extensions.get(&assignment.id));
            let windows = extensions.map(Some).chain([None]).map(|extension| rules.window(extension));
            let moments = windows.flat_map(|it| [it.closes_at.or(it.due_at).map(|last| last + 1), it.results_at]);
            moments.flatten().chain(rules.opens_at).filter(|moment| *moment > self.now).min()
        };
        self.assignments.iter().filter_map(of_assignment).min()
    }
}

/// Which submission counts would tell of the results too.
fn without_results(grade: Grade) -> Grade {
    let bare = |part: &Part| Part { points: None, counted: None, earned: None, ..part.clone() };
    Grade {
        state: if grade.state == State::Open { State::Open } else { State::Hidden },
        points: None,
        automatic: None,
        problems: grade.problems.iter().map(bare).collect(),
        ..grade
    }
}
