//! Assignments as they are stored, and the times that hold for one student.

use crate::ids::{AccountId, ActivityId, ProblemKey};
use assize_classroom::{Attempt, Penalty};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, sqlx::FromRow)]
pub struct Assignment {
    pub id: ActivityId,
    pub name: String,
    #[sqlx(try_from = "String")]
    pub rules: Rules,
    /// Whether students see the marks that were given by hand.
    pub is_released: bool,
    #[sqlx(skip)]
    pub tasks: Vec<Task>,
}

/// Stored as JSON, so its fields must keep their meaning. Times are in seconds since 1970.
#[derive(Clone, Serialize, Deserialize)]
pub struct Rules {
    pub title: String,
    /// Without one, it is a draft.
    pub opens_at: Option<i64>,
    /// The last second that is on time.
    pub due_at: Option<i64>,
    /// The last second that counts.
    pub closes_at: Option<i64>,
    pub results_at: Option<i64>,
    pub attempt: Attempt,
    pub late_penalty: f64,
    pub daily_penalty: f64,
    pub max_grace_days: Option<u32>,
    pub max_attempts: Option<u32>,
    pub has_practice: bool,
    pub rubric: Vec<Criterion>,
}
stored_as_json!(Rules);

/// Something that is marked by hand. Its points come on top of the problems'.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Criterion {
    pub name: String,
    pub points: f64,
}

/// A problem in an assignment.
#[derive(Clone, sqlx::FromRow)]
pub struct Task {
    pub activity: ActivityId,
    pub problem: ProblemKey,
    pub name: String,
    #[sqlx(try_from = "String")]
    pub facts: crate::problems::model::Facts,
    pub points: f64,
}

#[derive(Clone, Copy, sqlx::FromRow)]
pub struct Extension {
    pub activity: ActivityId,
    pub account: AccountId,
    pub due_at: Option<i64>,
    pub closes_at: Option<i64>,
    pub extra_attempts: i64,
}

/// What holds for one student.
#[derive(Clone, Copy)]
pub struct Window {
    pub due_at: Option<i64>,
    pub closes_at: Option<i64>,
    pub results_at: Option<i64>,
    /// At each problem.
    pub max_attempts: Option<i64>,
}

impl Assignment {
    pub fn out_of(&self) -> f64 {
        let rubric = self.rules.rubric.iter().map(|criterion| criterion.points);
        assize_judge::round_score(self.tasks.iter().map(|task| task.points).chain(rubric).sum(), None)
    }
}

impl Rules {
    pub fn is_open_at(&self, now: i64) -> bool {
        self.opens_at.is_some_and(|opens| opens <= now)
    }

    pub fn penalty(&self) -> Penalty {
        Penalty { once: self.late_penalty, daily: self.daily_penalty }
    }

    /// An extension never leaves a student less than the others have, even if their times move later.
    pub fn window(&self, extension: Option<&Extension>) -> Window {
        let later = |own: Option<i64>, given: Option<i64>| own.map(|own| own.max(given.unwrap_or(own)));
        let due_at = later(self.due_at, extension.and_then(|it| it.due_at));
        let gained = due_at.zip(self.due_at).map_or(0, |(own, common)| own - common);
        let closes_at = extension.and_then(|it| it.closes_at).or(self.closes_at.map(|closes| closes + gained));
        let closes_at = later(self.closes_at, closes_at.max(due_at));
        // Results that wait for the end of an exam wait for the student's own.
        let ends = [(self.due_at, due_at), (self.closes_at, closes_at)].into_iter();
        let own_end =
            ends.filter(|(common, own)| common < own && *common <= self.results_at).filter_map(|(_, own)| own).max();
        Window {
            due_at,
            closes_at,
            results_at: later(self.results_at, own_end.map(|end| end + 1)),
            max_attempts: self.max_attempts.map(|most| i64::from(most) + extension.map_or(0, |it| it.extra_attempts)),
        }
    }
}

impl Window {
    pub fn is_closed_at(&self, time: i64) -> bool {
        self.closes_at.is_some_and(|closes| closes < time)
    }
}
