//! Submissions and their verdicts.

use crate::{
    ids::{AccountId, CourseId, ProblemKey, SubmissionId},
    marking::model::Comment,
    problems::model::Facts,
};
use assize_classroom::{Disclosed, Mark, Secrecy, Secrets};
use assize_judge::{Failure, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::error::BoxDynError;
use std::{collections::BTreeMap, fmt};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Status {
    Queued,
    Running,
    Done,
}

impl Status {
    pub const ALL: [Self; 3] = [Self::Queued, Self::Running, Self::Done];
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Done => "done",
        })
    }
}

/// A column that holds a verdict's code, or null.
#[derive(sqlx::Type)]
#[sqlx(transparent)]
pub struct VerdictColumn(Option<String>);

impl TryFrom<VerdictColumn> for Option<Verdict> {
    type Error = BoxDynError;

    fn try_from(VerdictColumn(code): VerdictColumn) -> Result<Self, Self::Error> {
        Ok(serde_json::from_value(code.into())?)
    }
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Submission {
    pub id: SubmissionId,
    pub account: AccountId,
    pub login: String,
    pub author: String,
    #[serde(skip)]
    pub course: CourseId,
    #[serde(skip)]
    #[sqlx(rename = "problem")]
    pub key: ProblemKey,
    #[sqlx(rename = "problem_name")]
    pub problem: String,
    /// The name of the one that its problem is in.
    pub assignment: Option<String>,
    pub file_name: String,
    pub language: String,
    #[serde(skip)]
    pub language_is_chosen: bool,
    /// The file or the class that starts it, where its author has named one.
    #[serde(skip)]
    pub entry_point: Option<String>,
    #[serde(skip)]
    pub is_of_contest: bool,
    /// In seconds since 1970.
    pub submitted_at: i64,
    /// It came after the close, and counts only if that has moved since.
    pub is_practice: bool,
    pub status: Status,
    /// How often it has been rejudged.
    pub round: i64,
    #[schema(value_type = Option<String>)]
    #[sqlx(try_from = "VerdictColumn")]
    pub verdict: Option<Verdict>,
    /// The package's own score, or else the share of cases passed. A judge error has none.
    pub score: Option<f64>,
    /// The problem's, where it sets one.
    pub max_score: Option<f64>,
    /// Before it was last rejudged.
    #[schema(value_type = Option<String>)]
    #[sqlx(try_from = "VerdictColumn")]
    pub previous_verdict: Option<Verdict>,
    pub previous_score: Option<f64>,
    /// In seconds since 1970. Until then the caller gets no verdict or score, unless it is `CE`.
    pub hidden_until: Option<i64>,
    /// Whether its author may see the comments on it.
    #[serde(skip)]
    pub is_released: bool,
    /// Of the problem's current version.
    #[serde(skip)]
    #[sqlx(try_from = "String")]
    pub facts: Facts,
}

impl Submission {
    /// By one from whom the results are hidden that are not out at this time, or without one, by the staff.
    pub fn seen(mut self, hidden_at: Option<i64>) -> Self {
        self.max_score = self.max_score.or(self.facts.max_score);
        self.hidden_until = self.hidden_until.filter(|until| hidden_at.is_some_and(|now| now < *until));
        if self.hidden_until.is_some() {
            self.verdict = self.verdict.filter(|verdict| *verdict == Verdict::CE);
            self.score = self.score.filter(|_| self.verdict.is_some());
            self.previous_verdict = None;
            self.previous_score = None;
        }
        self
    }
}

#[derive(Clone, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Selection {
    /// A student gets only their own.
    #[param(value_type = Option<i64>)]
    pub account: Option<AccountId>,
    /// That of the author.
    pub login: Option<String>,
    pub problem: Option<String>,
    /// A code such as `WA`.
    pub verdict: Option<String>,
    /// Only those whose verdict or score the last rejudging changed.
    #[serde(default)]
    pub changed: bool,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    /// The name and verdict of each case so far.
    #[schema(value_type = Vec<Vec<String>>)]
    pub cases: Vec<(String, Verdict)>,
    pub total: usize,
}

#[derive(Serialize, ToSchema)]
pub struct SubmissionDetails {
    #[serde(flatten)]
    pub submission: Submission,
    /// While it runs.
    pub progress: Option<Progress>,
    /// The verdict file, less what the caller may not see. Null until it is done.
    #[schema(value_type = Option<Object>)]
    pub judgement: Option<Value>,
    /// The same for the page, with the score.
    #[serde(skip)]
    pub result: Option<(Mark, Disclosed)>,
    /// Whether the failing case is one that the caller may not see.
    pub is_secret: bool,
    /// The program, by path.
    pub files: BTreeMap<String, String>,
    /// On its lines. Its author gets them once the assignment's marks are released.
    pub comments: Vec<Comment>,
}

/// The stored form of what was secret in the package that was judged by, since a later one may no longer know.
#[derive(Serialize, Deserialize)]
pub struct Redactions {
    /// Under each setting of what students see, whether the failing case is withheld. The first part is not used.
    samples: (Option<Failure>, bool),
    drawn: (Option<Failure>, bool),
    /// The cases that students have.
    public: Vec<String>,
}

impl From<Secrets> for Redactions {
    fn from(Secrets { failure_needs, public }: Secrets) -> Self {
        Self {
            samples: (None, failure_needs > Secrecy::Samples),
            drawn: (None, failure_needs > Secrecy::Drawn),
            public,
        }
    }
}

impl From<Redactions> for Secrets {
    fn from(Redactions { samples, drawn, public }: Redactions) -> Self {
        let failure_needs = match (samples.1, drawn.1) {
            (_, true) => Secrecy::All,
            (true, false) => Secrecy::Drawn,
            (false, false) => Secrecy::Samples,
        };
        Self { failure_needs, public }
    }
}

/// How many submissions have one status and verdict.
#[derive(sqlx::FromRow)]
pub struct Tally {
    pub status: Status,
    #[sqlx(try_from = "VerdictColumn")]
    pub verdict: Option<Verdict>,
    pub count: i64,
    /// When the first of them was handed in.
    pub oldest: i64,
}
