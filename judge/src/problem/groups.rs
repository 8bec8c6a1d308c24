//! The tree of test groups, and the rules by which each is graded.

use super::{reader::Severity, yaml::Table};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub(crate) struct Group {
    /// Such as `secret/group1`; empty for the root.
    pub name: String,
    pub items: Vec<Item>,
    pub rule: Rule,
}

#[derive(Debug, Serialize)]
pub(crate) enum Item {
    /// An index into the problem's cases. Indexes rise in the order of the tree.
    Case(usize),
    Group(Group),
}

#[derive(Clone, Debug, Serialize)]
pub(crate) enum Rule {
    /// Legacy grading. Its defaults also serve every pass-fail problem.
    Legacy(LegacyRule),
    Modern(ModernRule),
    Points(PointsRule),
}

/// Polygon's, for a group of cases that each have points.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct PointsRule {
    /// One for each item.
    pub points: Vec<f64>,
    pub is_all_or_nothing: bool,
    /// A checker's points are a percentage of its case's, and not the points themselves.
    pub awards_are_percent: bool,
    pub require_pass: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) enum Aggregate {
    PassFail,
    Sum,
    Average,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) enum VerdictRule {
    WorstError,
    FirstError,
    AlwaysAccept,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct LegacyRule {
    pub stop_on_reject: bool,
    pub custom_grader: bool,
    pub grader_flags: Vec<String>,
    pub accept_score: f64,
    pub reject_score: f64,
    pub range: (f64, f64),
}

impl Default for LegacyRule {
    fn default() -> Self {
        Self {
            stop_on_reject: true,
            custom_grader: false,
            grader_flags: Vec::new(),
            accept_score: 1.0,
            reject_score: 0.0,
            range: (f64::NEG_INFINITY, f64::INFINITY),
        }
    }
}

const VERDICT_FLAGS: &[(&str, VerdictRule)] = &[
    ("worst_error", VerdictRule::WorstError),
    ("no_errors", VerdictRule::WorstError),
    ("first_error", VerdictRule::FirstError),
    ("always_accept", VerdictRule::AlwaysAccept),
];
const SCORE_FLAGS: &[(&str, Aggregate)] =
    &[("sum", Aggregate::Sum), ("avg", Aggregate::Average), ("min", Aggregate::Min), ("max", Aggregate::Max)];

impl LegacyRule {
    /// Each key that `testdata.yaml` leaves out keeps the parent's value.
    pub(super) fn updated(&self, table: &mut Table) -> Self {
        let range = |value: &_| match &super::yaml::words(value)?[..] {
            [least, most] => {
                Some((least.parse().ok()?, most.parse().ok()?)).filter(|(least, most): &(f64, f64)| least <= most)
            }
            _ => None,
        };
        let rule = Self {
            stop_on_reject: table
                .choice("on_reject", &[("break", true), ("continue", false)])
                .unwrap_or(self.stop_on_reject),
            custom_grader: table
                .choice("grading", &[("default", false), ("custom", true)])
                .unwrap_or(self.custom_grader),
            grader_flags: table.words("grader_flags").unwrap_or_else(|| self.grader_flags.clone()),
            accept_score: table.take("accept_score", "a number", super::yaml::number).unwrap_or(self.accept_score),
            reject_score: table.take("reject_score", "a number", super::yaml::number).unwrap_or(self.reject_score),
            range: table.take("range", "two numbers, the lower first", range).unwrap_or(self.range),
        };
        let is_known = |flag: &&String| {
            let names = VERDICT_FLAGS.iter().map(|(name, _)| name).chain(SCORE_FLAGS.iter().map(|(name, _)| name));
            names.chain(&["ignore_sample", "accept_if_any_accepted"]).any(|name| name == flag)
        };
        if let Some(flag) = rule.grader_flags.iter().find(|flag| !rule.custom_grader && !is_known(flag)) {
            table.note(Severity::Fatal, format!("the default grader has no flag `{flag}`"));
        }
        rule
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.grader_flags.iter().any(|given| given == flag)
    }

    /// Of flags that conflict, the last wins.
    fn last_of<T: Copy>(&self, choices: &[(&str, T)]) -> T {
        let chosen = self.grader_flags.iter().rev().find_map(|flag| choices.iter().find(|(name, _)| name == flag));
        chosen.unwrap_or(&choices[0]).1
    }

    pub fn verdict_rule(&self) -> VerdictRule {
        self.last_of(VERDICT_FLAGS)
    }

    pub fn aggregate(&self) -> Aggregate {
        self.last_of(SCORE_FLAGS)
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct ModernRule {
    pub aggregate: Aggregate,
    /// `None` is unbounded.
    pub max_score: Option<f64>,
    pub require_pass: Vec<String>,
}

impl ModernRule {
    pub(super) fn read(name: &str, table: &mut Table) -> Self {
        let (aggregate, max_score) = match name {
            "" => return Self { aggregate: Aggregate::Sum, max_score: None, require_pass: Vec::new() },
            "sample" => return Self { aggregate: Aggregate::PassFail, max_score: Some(0.0), require_pass: Vec::new() },
            "secret" => (Aggregate::Sum, Some(100.0)),
            _ => (Aggregate::PassFail, None),
        };
        let bound = |value: &serde_json::Value| match value == "unbounded" {
            true => Some(None),
            false => super::yaml::number(value).filter(|score| *score >= 0.0).map(Some),
        };
        let aggregates = [("pass-fail", Aggregate::PassFail), ("sum", Aggregate::Sum), ("min", Aggregate::Min)];
        let rule = Self {
            aggregate: table.choice("score_aggregation", &aggregates).unwrap_or(aggregate),
            max_score: table.take("max_score", "a score or `unbounded`", bound).unwrap_or(max_score),
            require_pass: table.words("require_pass").unwrap_or_default(),
        };
        if rule.aggregate == Aggregate::PassFail && rule.max_score.is_none() {
            table.note(Severity::Fatal, "a group that is scored pass-fail needs a `max_score`".into());
        }
        rule
    }
}

impl Group {
    pub(super) fn pass_fail(name: &str, items: Vec<Item>) -> Self {
        Self { name: name.into(), items, rule: Rule::Legacy(LegacyRule::default()) }
    }

    pub fn subgroups(&self) -> impl Iterator<Item = &Group> {
        self.items.iter().filter_map(|item| match item {
            Item::Group(group) => Some(group),
            Item::Case(_) => None,
        })
    }

    /// This group and all beneath it, parents first.
    pub fn walk(&self) -> Vec<&Group> {
        std::iter::once(self).chain(self.subgroups().flat_map(Group::walk)).collect()
    }
}
