//! What is given by hand: points by a rubric, an override, and comments.

use crate::ids::{AccountId, ActivityId, CommentId};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use utoipa::ToSchema;

/// By the criterion's name. One that is left out is not marked yet.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct Points(pub BTreeMap<String, f64>);
stored_as_json!(Points);

/// One student's, in one assignment.
#[derive(Clone, Default, sqlx::FromRow)]
pub struct Marks {
    pub activity: ActivityId,
    pub account: AccountId,
    #[sqlx(try_from = "String")]
    pub rubric: Points,
    pub comment: String,
    pub override_points: Option<f64>,
    pub override_reason: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Assessment {
    #[serde(default)]
    pub rubric: Points,
    #[serde(default)]
    pub comment: String,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Override {
    /// The whole grade, in place of all else.
    pub points: f64,
    /// The student reads it, once the marks are released.
    pub reason: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewComment {
    /// Of one of the submission's files.
    pub path: String,
    /// Counted from 1.
    pub line: u32,
    pub text: String,
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Comment {
    pub id: CommentId,
    pub path: String,
    pub line: i64,
    pub text: String,
    /// A name.
    pub author: String,
}

impl Marks {
    /// For the log.
    pub fn described(&self) -> Vec<(String, String)> {
        let mut parts: Vec<_> =
            self.rubric.0.iter().map(|(name, given)| (format!("“{name}”"), given.to_string())).collect();
        let decided = self.override_points.map(|points| format!("{points} ({})", self.override_reason));
        parts.push(("comment".into(), self.comment.clone()));
        parts.push(("override".into(), decided.unwrap_or_default()));
        parts
    }
}
