//! A source that tests are generated for, and what is known of it.

use crate::ids::GenerationId;
use assize_search::{Coverage, Listing, Method};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// How far a run has come.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Step {
    pub label: String,
    pub done: u64,
    /// 0 where it is not known.
    pub total: u64,
}

impl Step {
    pub fn waiting() -> Self {
        Self { label: "Waiting for its turn".into(), done: 0, total: 0 }
    }
}

/// They start each case's id.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct Numbers {
    pub requirement: String,
    pub design: String,
    pub program: String,
}

/// One function to cover, and how.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Choice {
    /// Its place in `functions`, from 0.
    pub function: usize,
    /// `guided`, `ga`, `pso`, `surrogate` or `random`.
    #[serde(default)]
    #[schema(value_type = String)]
    pub method: Method,
    /// Such as `0..100 c=1..9`.
    #[serde(default)]
    pub ranges: String,
    /// Of arrays and strings, such as `0..8 word=3..5`.
    #[serde(default)]
    pub lengths: String,
    pub population: Option<usize>,
    pub mutation: Option<f64>,
    pub crossover: Option<f64>,
}

#[derive(Deserialize, ToSchema)]
pub struct Order {
    pub choices: Vec<Choice>,
    pub seed: Option<u32>,
    /// What the form held for the other functions.
    #[serde(skip)]
    pub unticked: Vec<Choice>,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct Document {
    #[serde(flatten)]
    pub numbers: Numbers,
    /// As `assize cover --list --json` gives them.
    #[schema(value_type = Vec<Object>)]
    pub functions: Vec<Listing>,
    pub instrumented: String,
    /// Of the last run.
    pub choices: Vec<Choice>,
    pub seed: Option<u32>,
    /// What the form held for the other functions.
    #[serde(default)]
    pub unticked: Vec<Choice>,
    /// Why each function that was chosen and has no results was left out.
    #[serde(default)]
    pub left_out: Vec<String>,
    /// As `assize cover --json` gives them. Beside an `error`, they are an earlier run's.
    #[schema(value_type = Vec<Object>)]
    pub results: Vec<Coverage>,
    pub error: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Generation {
    pub id: GenerationId,
    pub file_name: String,
    /// Null unless it is running.
    pub running: Option<Step>,
    #[serde(flatten)]
    pub document: Document,
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Entry {
    pub id: GenerationId,
    pub file_name: String,
}
