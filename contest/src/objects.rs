//! The API's objects, with the properties that Assize reads or writes. Its specification describes each of them.
//!
//! A site stores them as JSON, so a property keeps its name and its meaning.
#![allow(missing_docs)]

use crate::{Moment, Span};
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scoring {
    /// The ICPC's.
    #[default]
    PassFail,
    /// The IOI's.
    Score,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contest {
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    pub name: String,
    pub formal_name: Option<String>,
    pub start_time: Option<Moment>,
    pub countdown_pause_time: Option<Span>,
    pub duration: Span,
    pub scoreboard_freeze_duration: Option<Span>,
    pub scoreboard_thaw_time: Option<Moment>,
    pub scoreboard_type: Option<Scoring>,
    pub main_scoreboard_group_id: Option<String>,
    #[serde(default, deserialize_with = "span_or_minutes")]
    pub penalty_time: Option<Span>,
}

/// Feeds from before 2023-06 give a number.
fn span_or_minutes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Span>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Number(minutes) => u32::deserialize(minutes).map(|it| Some(Span::of_minutes(it.into()))),
        other => Option::deserialize(other),
    }
    .map_err(D::Error::custom)
}

impl Contest {
    pub const USUAL_PENALTY: Span = Span::of_minutes(20);

    pub fn scoring(&self) -> Scoring {
        self.scoreboard_type.unwrap_or_default()
    }

    pub fn penalty(&self) -> Span {
        self.penalty_time.unwrap_or(Self::USUAL_PENALTY)
    }

    /// How far into the contest its scoreboard freezes, if it does.
    pub fn freezes_after(&self) -> Option<Span> {
        self.scoreboard_freeze_duration.filter(|length| length.0 > 0).map(|length| self.duration - length)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub started: Option<Moment>,
    pub frozen: Option<Moment>,
    pub ended: Option<Moment>,
    pub thawed: Option<Moment>,
    pub finalized: Option<Moment>,
    pub end_of_updates: Option<Moment>,
}

impl State {
    pub fn is_running(&self) -> bool {
        self.started.is_some() && self.ended.is_none()
    }

    pub fn is_frozen(&self) -> bool {
        self.frozen.is_some() && self.thawed.is_none()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JudgementType {
    pub id: String,
    #[serde(default)]
    pub name: String,
    pub penalty: Option<bool>,
    pub solved: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Language {
    pub id: String,
    pub name: String,
    pub entry_point_required: bool,
    pub extensions: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub id: String,
    #[serde(default)]
    pub label: String,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub ordinal: i64,
    pub rgb: Option<String>,
    pub color: Option<String>,
    pub time_limit: Option<f64>,
    pub memory_limit: Option<f64>,
    pub test_data_count: Option<u64>,
    pub max_score: Option<f64>,
    /// Ours: the name of its package, which an id may be unable to spell.
    pub package_name: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub id: String,
    #[serde(default)]
    pub name: String,
    /// DOMjudge's.
    pub hidden: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Organization {
    pub id: String,
    #[serde(default)]
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Team {
    pub id: String,
    pub icpc_id: Option<String>,
    #[serde(default)]
    pub name: String,
    pub label: Option<String>,
    pub display_name: Option<String>,
    pub organization_id: Option<String>,
    pub group_ids: Option<Vec<String>>,
    /// It is on no scoreboard.
    pub hidden: Option<bool>,
    /// Ours: it is hidden by its list, and takes part all the same.
    pub guest: Option<bool>,
}

impl Team {
    pub fn shown_name(&self) -> &str {
        self.display_name.as_deref().unwrap_or(&self.name)
    }

    pub fn is_hidden(&self) -> bool {
        self.hidden == Some(true)
    }

    pub fn is_disqualified(&self) -> bool {
        self.is_hidden() && self.guest != Some(true)
    }

    pub fn groups(&self) -> &[String] {
        self.group_ids.as_deref().unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Submission {
    pub id: String,
    pub language_id: Option<String>,
    pub problem_id: String,
    pub team_id: Option<String>,
    pub time: Option<Moment>,
    pub contest_time: Span,
    pub entry_point: Option<String>,
    pub files: Option<Vec<Value>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    pub id: String,
    pub submission_id: String,
    pub judgement_type_id: Option<String>,
    pub simplified_judgement_type_id: Option<String>,
    pub score: Option<f64>,
    /// Ours: the parts of the score, by name.
    pub subtask_scores: Option<BTreeMap<String, f64>>,
    pub current: Option<bool>,
    /// DOMjudge's word for `current`.
    pub valid: Option<bool>,
    pub start_time: Option<Moment>,
    pub start_contest_time: Option<Span>,
    pub end_time: Option<Moment>,
    pub end_contest_time: Option<Span>,
}

impl Judgement {
    /// `None` while it is under way.
    pub fn verdict(&self) -> Option<&str> {
        self.judgement_type_id.as_deref().or(self.simplified_judgement_type_id.as_deref())
    }

    pub fn is_current(&self) -> bool {
        self.current.or(self.valid) != Some(false)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clarification {
    pub id: String,
    pub from_team_id: Option<String>,
    pub to_team_id: Option<String>,
    pub reply_to_id: Option<String>,
    pub problem_id: Option<String>,
    pub text: String,
    pub time: Moment,
    pub contest_time: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Award {
    pub id: String,
    pub citation: String,
    pub team_ids: Vec<String>,
}

/// Whether a text may be an object's id.
pub fn is_id(text: &str) -> bool {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte));
    is_plain && (1..=36).contains(&text.len()) && !text.starts_with(['-', '.']) && !text.ends_with('.')
}

/// An id for a name, which is not taken.
pub fn id_for(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let plain = deunicode::deunicode(name).to_lowercase();
    let words = Vec::from_iter(plain.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty()));
    let stem = if is_id(name) { name.to_owned() } else { format!("{:.30}", words.join("-")) };
    let numbered = (2..).map(|number| format!("{stem:.30}_{number}"));
    [stem.clone()].into_iter().chain(numbered).find(|id| is_id(id) && !is_taken(id)).expect("numbers never end")
}
