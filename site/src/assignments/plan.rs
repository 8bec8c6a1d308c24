//! An assignment as a teacher states it, with its times as text, and what makes one unusable.

use super::model::{Assignment, Criterion, Extension, Rules};
use crate::{
    refusal::{Refusal, Reply},
    texts,
    zone::{Edge, Zone},
};
use assize_classroom::Attempt;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use utoipa::ToSchema;

const MAX_PROBLEMS: usize = 200;
const MAX_CRITERIA: usize = 100;

/// A time is such as `2027-03-01 23:59` on the course's clock, or has an offset. A due or closing day or minute lasts
/// to its end.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub title: String,
    pub problems: Vec<Share>,
    /// Without it, students see neither the assignment nor its problems.
    pub opens: Option<String>,
    pub due: Option<String>,
    /// Later submissions do not count. Without it, late work is taken for ever.
    pub closes: Option<String>,
    /// Until then, students learn only whether a submission compiles.
    pub results: Option<String>,
    /// Which counts: `best` (the default), `last`, `last-or-on-time` or `best-on-time`.
    #[serde(default = "best")]
    #[schema(value_type = String)]
    pub attempt: Attempt,
    /// The percentage of its score that a late submission loses.
    #[serde(default)]
    pub late_penalty: f64,
    /// The same, for each late day that has begun.
    #[serde(default)]
    pub daily_penalty: f64,
    /// How many of the course's grace days may go to this one. By default, all.
    pub max_grace_days: Option<u32>,
    /// At each problem. One that does not compile, or gets a judge error, is free.
    pub max_attempts: Option<u32>,
    /// Whether students may still submit after the close, for no points. By default they may.
    #[serde(default = "yes")]
    pub practice: bool,
    #[serde(default)]
    pub rubric: Vec<Criterion>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Share {
    pub problem: String,
    pub points: f64,
}

/// Its times are as in an assignment's plan.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    pub due: Option<String>,
    /// By default it moves as far as the due time does.
    pub closes: Option<String>,
    #[serde(default)]
    pub extra_attempts: u32,
}

fn best() -> Attempt {
    Attempt::Best
}

fn yes() -> bool {
    true
}

fn are_distinct<'a>(mut names: impl Iterator<Item = &'a String>) -> bool {
    let mut seen = HashSet::new();
    names.all(|name| seen.insert(name))
}

fn is_before(one: Option<i64>, other: Option<i64>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one < other)
}

impl Plan {
    pub fn of(assignment: &Assignment, zone: &Zone) -> Self {
        let rules = assignment.rules.clone();
        let exactly = |time: Option<i64>| time.map(|time| zone.exactly(time));
        Self {
            title: rules.title,
            problems: assignment.tasks.iter().map(|it| Share { problem: it.name.clone(), points: it.points }).collect(),
            opens: exactly(rules.opens_at),
            due: exactly(rules.due_at),
            closes: exactly(rules.closes_at),
            results: exactly(rules.results_at),
            attempt: rules.attempt,
            late_penalty: rules.late_penalty,
            daily_penalty: rules.daily_penalty,
            max_grace_days: rules.max_grace_days,
            max_attempts: rules.max_attempts,
            practice: rules.has_practice,
            rubric: rules.rubric,
        }
    }

    pub fn rules(&self, zone: &Zone) -> Reply<Rules> {
        let criterion = |it: &Criterion| {
            let name = texts::line("A criterion's name", &it.name)?;
            Reply::Ok(Criterion { name, points: texts::points("A criterion's points", it.points)? })
        };
        let rules = Rules {
            title: texts::line("The title", &self.title)?,
            opens_at: zone.read("the opening time", self.opens.as_deref(), Edge::First)?,
            due_at: zone.read("the due time", self.due.as_deref(), Edge::Last)?,
            closes_at: zone.read("the closing time", self.closes.as_deref(), Edge::Last)?,
            results_at: zone.read("the time of the results", self.results.as_deref(), Edge::First)?,
            attempt: self.attempt,
            late_penalty: self.late_penalty,
            daily_penalty: self.daily_penalty,
            max_grace_days: self.max_grace_days,
            max_attempts: self.max_attempts,
            has_practice: self.practice,
            rubric: self.rubric.iter().map(criterion).collect::<Reply<_>>()?,
        };
        self.problems.iter().try_for_each(|share| texts::points("A problem's points", share.points).map(drop))?;
        self.fault_in(&rules).map_or(Ok(rules), |why| Err(Refusal::invalid(why)))
    }

    fn fault_in(&self, rules: &Rules) -> Option<String> {
        // A fraction such as 0.1 is more likely meant as 10%.
        let is_percentage = |number: &f64| *number == 0.0 || (1.0..=100.0).contains(number);
        let penalties = [rules.late_penalty, rules.daily_penalty];
        let why = if !(1..=MAX_PROBLEMS).contains(&self.problems.len()) {
            &format!("An assignment needs from 1 to {MAX_PROBLEMS} problems.")
        } else if !are_distinct(self.problems.iter().map(|share| &share.problem)) {
            "A problem stands twice."
        } else if rules.rubric.len() > MAX_CRITERIA || !are_distinct(rules.rubric.iter().map(|it| &it.name)) {
            &format!("A rubric may have {MAX_CRITERIA} criteria, each with a name of its own.")
        } else if is_before(rules.due_at, rules.opens_at) || is_before(rules.closes_at, rules.opens_at) {
            "It would be over before it opens. Check the times."
        } else if is_before(rules.closes_at, rules.due_at) {
            "It would close before it is due. Check the times."
        } else if !penalties.iter().all(is_percentage) {
            "A penalty is a percentage from 1 to 100, such as 20, or 0 for none."
        } else if rules.due_at.is_none() && penalties != [0.0; 2] {
            "A late penalty needs a due time."
        } else if rules.max_attempts == Some(0) {
            "Allow at least one attempt, or leave the cap empty for any number."
        } else {
            return None;
        };
        Some(why.into())
    }
}

impl Grant {
    pub fn of(extension: &Extension, zone: &Zone) -> Self {
        Self {
            due: extension.due_at.map(|time| zone.exactly(time)),
            closes: extension.closes_at.map(|time| zone.exactly(time)),
            extra_attempts: extension.extra_attempts as u32,
        }
    }

    /// The times that it names.
    pub fn times(&self, rules: &Rules, zone: &Zone) -> Reply<(Option<i64>, Option<i64>)> {
        let due_at = zone.read("the due time", self.due.as_deref(), Edge::Last)?;
        let closes_at = zone.read("the closing time", self.closes.as_deref(), Edge::Last)?;
        let why = if is_before(due_at, rules.due_at) || is_before(closes_at, rules.closes_at.max(due_at)) {
            "An extension cannot be earlier than the assignment's own times, nor close before it is due."
        } else if due_at.is_some() && rules.due_at.is_none() {
            "This assignment has no due time to move. Give a closing time."
        } else if closes_at.is_some() && rules.closes_at.is_none() {
            "This assignment never closes. Give only a due time."
        } else if self.extra_attempts > 0 && rules.max_attempts.is_none() {
            "This assignment has no cap on attempts."
        } else {
            return Ok((due_at, closes_at));
        };
        Err(Refusal::invalid(why))
    }
}

fn labelled<const N: usize>(parts: [(&str, String); N]) -> Vec<(String, String)> {
    parts.map(|(label, value)| (label.into(), value)).into()
}

fn in_words(zone: &Zone, time: Option<i64>) -> String {
    time.map(|time| zone.exactly(time)).unwrap_or_default()
}

/// For the log.
pub fn described(assignment: &Assignment, zone: &Zone) -> Vec<(String, String)> {
    let rules = &assignment.rules;
    let count = |count: Option<u32>| count.map(|count| count.to_string()).unwrap_or_default();
    let percent = |percent: f64| if percent > 0.0 { format!("{percent}%") } else { String::new() };
    let mut parts = labelled([
        ("title", rules.title.clone()),
        ("opens", in_words(zone, rules.opens_at)),
        ("due", in_words(zone, rules.due_at)),
        ("closes", in_words(zone, rules.closes_at)),
        ("results", in_words(zone, rules.results_at)),
        ("counts", serde_json::json!(rules.attempt).as_str().unwrap_or_default().into()),
        ("late penalty", percent(rules.late_penalty)),
        ("daily penalty", percent(rules.daily_penalty)),
        ("most grace days", count(rules.max_grace_days)),
        ("most attempts", count(rules.max_attempts)),
        ("practice", if rules.has_practice { "yes" } else { "no" }.into()),
    ]);
    parts.extend(assignment.tasks.iter().map(|task| (format!("points of {}", task.name), task.points.to_string())));
    parts.extend(rules.rubric.iter().map(|it| (format!("points for “{}”", it.name), it.points.to_string())));
    parts
}

pub fn described_extension(extension: Option<&Extension>, zone: &Zone) -> Vec<(String, String)> {
    let extra = extension.map(|it| it.extra_attempts).filter(|extra| *extra > 0);
    labelled([
        ("own due time", in_words(zone, extension.and_then(|it| it.due_at))),
        ("own closing time", in_words(zone, extension.and_then(|it| it.closes_at))),
        ("extra attempts", extra.map(|extra| extra.to_string()).unwrap_or_default()),
    ])
}
