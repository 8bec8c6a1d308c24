//! A hunt for the inputs that a problem's tests miss, and what it has found.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Against {
    /// Each student's last accepted program.
    #[default]
    Class,
    /// Copies of the reference with a slip in each, for a problem that has no submissions yet.
    Mutants,
}

#[derive(Deserialize, ToSchema)]
pub struct SurveyOrder {
    #[serde(default)]
    pub against: Against,
}

#[derive(Serialize, ToSchema)]
pub struct Survey {
    /// Of the problem. Its finds can be made tests only while that is the current one.
    pub version: i64,
    pub against: Against,
    pub is_done: bool,
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// Stored as JSON.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[schema(as = SurveyOutcome)]
pub struct Outcome {
    /// How many programs that pass the tests were hunted.
    pub hunted: usize,
    /// Whether the inputs were inferred from the tests, since the problem has no input model.
    pub inferred: bool,
    pub finds: Vec<Find>,
    /// Why no search could be made.
    pub refusal: Option<String>,
    /// The test beside which new ones go.
    pub beside: Option<String>,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[schema(as = SurveyFind)]
pub struct Find {
    pub input: String,
    /// The reference's.
    pub answer: String,
    /// The most common wrong output.
    pub got: Option<String>,
    /// The students or the mutants that fail on it.
    pub breaks: Vec<String>,
    /// Why it may not be meant.
    pub doubt: Option<String>,
    /// Why it cannot be a test.
    pub obstacle: Option<String>,
    pub is_adopted: bool,
}

#[derive(Deserialize, ToSchema)]
pub struct Adoption {
    /// Their places in `finds`, counted from 0.
    pub finds: Vec<usize>,
}
