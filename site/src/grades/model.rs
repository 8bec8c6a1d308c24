//! A grade, with all that it came about by.

use crate::{
    assignments::model::Window,
    ids::{AccountId, ProblemKey, SubmissionId},
    marking::model::Override,
    members::model::Person,
    submissions::model::VerdictColumn,
};
use assize_judge::Verdict;
use serde::Serialize;
use utoipa::ToSchema;

/// What a grade needs of a submission.
#[derive(sqlx::FromRow)]
pub struct Try {
    pub id: SubmissionId,
    pub account: AccountId,
    pub problem: ProblemKey,
    pub submitted_at: i64,
    /// `None` while it waits, and for a judge error.
    pub score: Option<f64>,
    pub out_of: Option<f64>,
    /// It came after the close, as that then was.
    pub is_practice: bool,
    /// While it is rejudged, the one before.
    #[sqlx(try_from = "VerdictColumn")]
    pub verdict: Option<Verdict>,
}

/// Only `graded` has points.
#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = GradeState)]
pub enum State {
    Graded,
    /// Nothing is handed in, and there is still time.
    Open,
    /// A submission that may count has no verdict yet, or has a judge error.
    Waiting,
    /// The rubric is not filled in, or its student may not see that yet.
    Unmarked,
    /// Its student may not see the results yet.
    Hidden,
}

/// One student's, in one assignment.
#[derive(Clone, Serialize, ToSchema)]
pub struct Grade {
    pub assignment: String,
    pub state: State,
    pub points: Option<f64>,
    pub out_of: f64,
    /// With any extension. These two are in seconds since 1970.
    pub due_at: Option<i64>,
    pub closes_at: Option<i64>,
    pub is_extended: bool,
    /// How many of the student's are spent on it.
    pub grace_days: u32,
    /// The problems' points together.
    pub automatic: Option<f64>,
    pub problems: Vec<Part>,
    pub rubric: Vec<Line>,
    pub comment: String,
    #[serde(rename = "override")]
    pub decided: Option<Override>,
    #[serde(skip)]
    pub window: Window,
}

/// One problem's share of a grade.
#[derive(Clone, Serialize, ToSchema)]
pub struct Part {
    pub problem: String,
    pub points: Option<f64>,
    pub out_of: f64,
    /// Those before the close.
    pub submissions: usize,
    /// The one that counts, or that is waited for.
    pub counted: Option<Counted>,
    /// Not rounded.
    #[serde(skip)]
    pub earned: Option<f64>,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct Counted {
    pub submission: SubmissionId,
    pub submitted_at: i64,
    /// Before lateness.
    pub points: Option<f64>,
    /// Those that had begun, before grace days.
    pub days_late: u32,
    pub percent_off: f64,
}

/// One criterion's share of a grade.
#[derive(Clone, Serialize, ToSchema)]
pub struct Line {
    pub name: String,
    pub points: Option<f64>,
    pub out_of: f64,
}

#[derive(Serialize, ToSchema)]
pub struct Transcript {
    pub student: Person,
    /// One for each assignment, in the order in which they are due.
    pub grades: Vec<Grade>,
    /// Of the grades that have points.
    pub total: f64,
    pub grace_days_left: i64,
}

impl Transcript {
    pub fn grade_in(&self, assignment: &str) -> Option<&Grade> {
        self.grades.iter().find(|grade| grade.assignment == assignment)
    }
}

impl Grade {
    /// Whether its close has passed, or its due time where it never closes.
    pub fn is_over_at(&self, now: i64) -> bool {
        self.closes_at.or(self.due_at).is_some_and(|end| end < now)
    }

    pub fn has_work(&self) -> bool {
        self.problems.iter().any(|part| part.submissions > 0)
    }

    pub fn is_late(&self) -> bool {
        self.problems.iter().filter_map(|part| part.counted.as_ref()).any(|counted| counted.days_late > 0)
    }
}

impl State {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Graded => "Graded",
            Self::Open => "Nothing yet",
            Self::Waiting => "Waiting for a verdict",
            Self::Unmarked => "Being marked",
            Self::Hidden => "Results hidden",
        }
    }
}
