//! What a rejudging changed.

use crate::{
    ids::{AccountId, RejudgingId, SubmissionId},
    submissions::model::VerdictColumn,
};
use assize_judge::Verdict;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Rejudging {
    pub id: RejudgingId,
    /// In seconds since 1970. Null where that was not recorded.
    pub started_at: Option<i64>,
    /// Of the problem, while the rejudging is a preview that has not been applied.
    pub previewed_version: Option<i64>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Wanted {
    /// By default the last.
    #[param(value_type = Option<i64>)]
    pub id: Option<RejudgingId>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Manner {
    /// With it, no verdict changes until the rejudging is applied.
    #[serde(default)]
    pub preview: bool,
}

/// One submission in one rejudging.
#[derive(Clone, Serialize, ToSchema, sqlx::FromRow)]
pub struct Entry {
    pub submission: SubmissionId,
    #[serde(skip)]
    pub account: AccountId,
    #[serde(skip)]
    pub login: String,
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub is_pending: bool,
    #[schema(value_type = Option<String>)]
    #[sqlx(try_from = "VerdictColumn")]
    pub verdict_before: Option<Verdict>,
    pub score_before: Option<f64>,
    #[schema(value_type = Option<String>)]
    #[sqlx(try_from = "VerdictColumn")]
    pub verdict_after: Option<Verdict>,
    pub score_after: Option<f64>,
    #[serde(skip)]
    pub out_of: Option<f64>,
}

#[derive(Serialize, ToSchema)]
pub struct Student {
    pub account: AccountId,
    pub login: String,
    pub name: String,
    pub best_before: Option<f64>,
    pub best_after: Option<f64>,
    /// These two are the points for all problems of its assignment, without marks by hand. Only a preview has them.
    pub grade_before: Option<f64>,
    pub grade_after: Option<f64>,
    /// False while a submission has no new verdict. It stays so where the next rejudging came first.
    pub is_judged: bool,
    /// The submissions whose verdict or score changed.
    pub changed: Vec<Entry>,
}

#[derive(Serialize, ToSchema)]
pub struct Report {
    /// Null if the problem has never been rejudged.
    pub id: Option<RejudgingId>,
    /// Whether no verdict has changed yet.
    pub is_preview: bool,
    /// How many submissions are still to be judged.
    pub pending: usize,
    /// Everyone who had submitted, by name.
    pub students: Vec<Student>,
    /// The problem's rejudgings, newest first.
    pub all: Vec<Rejudging>,
}

impl Entry {
    pub fn has_changed(&self) -> bool {
        let are_known = self.verdict_before.is_some() && self.verdict_after.is_some();
        are_known && (self.verdict_before, self.score_before) != (self.verdict_after, self.score_after)
    }
}

impl Student {
    /// Takes all the entries of one account.
    pub fn of(entries: &[Entry]) -> Self {
        let Entry { account, login, name, .. } = entries[0].clone();
        Self {
            account,
            login,
            name,
            best_before: entries.iter().filter_map(|it| it.score_before).reduce(f64::max),
            best_after: entries.iter().filter_map(|it| it.score_after).reduce(f64::max),
            grade_before: None,
            grade_after: None,
            is_judged: entries.iter().all(|it| it.verdict_after.is_some()),
            changed: entries.iter().filter(|it| it.has_changed()).cloned().collect(),
        }
    }

    pub fn has_moved(&self) -> bool {
        self.is_judged && (self.best_before != self.best_after || self.grade_before != self.grade_after)
    }
}
