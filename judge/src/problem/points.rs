//! What each case weighs in a grade, and whether students may see it.

use crate::{CaseResult, Judgement, Problem, TestCase, Verdict};
use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use std::{collections::BTreeMap, path::Path};
use toml::Spanned;

/// The most of a grade that drawn cases decide by default, so that adding a model does not swamp the stored tests.
const DRAWN_SHARE: f64 = 0.25;
const MOST_WEIGHT: f64 = 1e9;

/// One of the `[[cases]]`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CasesTable {
    name: Spanned<String>,
    weight: Option<f64>,
    visible: Option<bool>,
    #[serde(default)]
    all_or_nothing: bool,
}

#[derive(Debug)]
struct Rule {
    pattern: GlobMatcher,
    /// Of all its cases together.
    weight: Option<f64>,
    visible: Option<bool>,
    all_or_nothing: bool,
    line: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Points {
    rules: Vec<Rule>,
    pub(super) all_or_nothing: bool,
    pub(super) drawn_share: Option<f64>,
}

impl Rule {
    /// A name is covered by a pattern for it, or for a folder above it. A test of a suite also has its file and class.
    fn covers(&self, name: &str, case: Option<&TestCase>) -> bool {
        let is_within = |name: &str| Path::new(name).ancestors().any(|part| self.pattern.is_match(part));
        let holders = case.iter().flat_map(|case| case.suite_path.split("::")).filter(|part| !part.is_empty());
        is_within(name) || holders.flat_map(|part| part.split('[').next()).any(is_within)
    }
}

impl Points {
    /// The error names its line.
    pub(super) fn read(tables: &[CasesTable], config: &str) -> Result<Self, String> {
        let rule = |table: &CasesTable| {
            let line = 1 + config[..table.name.span().start].matches('\n').count();
            let pattern = GlobBuilder::new(table.name.get_ref().trim_end_matches('/')).build();
            let pattern = pattern.map_err(|cause| format!("line {line}: {cause}"))?.compile_matcher();
            if table.weight.is_some_and(|weight| !(0.0..=MOST_WEIGHT).contains(&weight)) {
                return Err(format!("line {line}: the `weight` of these cases must be from 0 to a billion"));
            }
            Ok(Rule {
                pattern,
                weight: table.weight,
                visible: table.visible,
                all_or_nothing: table.all_or_nothing,
                line,
            })
        };
        Ok(Self { rules: tables.iter().map(rule).collect::<Result<_, _>>()?, ..Self::default() })
    }

    pub(super) fn has_weights(&self) -> bool {
        self.drawn_share.is_some() || self.rules.iter().any(|rule| rule.weight.is_some() || rule.all_or_nothing)
    }

    /// The last rule that says so holds.
    pub(super) fn visibility(&self, name: &str, case: Option<&TestCase>) -> Option<bool> {
        self.rules.iter().rev().filter(|rule| rule.covers(name, case)).find_map(|rule| rule.visible)
    }

    pub(super) fn set_visibility(&self, case: &mut TestCase) {
        case.public = self.visibility(&case.name, Some(case)).unwrap_or(case.public);
    }
}

impl Problem {
    /// What is wrong with the rules, once the stored cases are known. A mistyped name could leave a secret test open.
    pub(super) fn fault_in_points(&self) -> Option<String> {
        let groups = self.subtasks.iter().map(|subtask| subtask.name.as_str());
        let kinds = ["edges", "drawn", "shapes", "telling", "exhaustive"].into_iter().chain(groups);
        let drawn: Vec<String> = kinds.filter(|_| self.draws_cases()).map(|kind| format!("{kind}/1")).collect();
        let is_used = |rule: &Rule| {
            self.cases.iter().any(|case| rule.covers(&case.name, Some(case)))
                || drawn.iter().any(|it| rule.covers(it, None))
        };
        if let Some(Rule { line, pattern, .. }) = self.points.rules.iter().find(|rule| !is_used(rule)) {
            let example = self.cases.last().map(|case| format!(", such as `{}`", case.name)).unwrap_or_default();
            return Some(format!(
                "line {line}: `{}` names no case; give a case's name{example}, or a pattern with *",
                pattern.glob()
            ));
        }
        let is_weightless = |case: &TestCase| self.weighing_rule(&case.name, Some(case)).is_some_and(|it| it.1 == 0.0);
        (!self.draws_cases() && !self.cases.is_empty() && self.cases.iter().all(is_weightless))
            .then(|| "every case has a `weight` of 0".into())
    }

    /// Whether a drawn case that fails must be kept from students.
    pub fn hides_drawn_case(&self, name: &str) -> bool {
        let by_default = self.function.as_ref().is_some_and(|task| task.draws_from_secrets());
        self.points.visibility(name, None).map_or(by_default, |visible| !visible)
    }

    /// Whether the stored or drawn case of this name is secret.
    pub fn hides_case(&self, name: &str) -> bool {
        self.cases
            .iter()
            .find(|case| case.name == name)
            .map_or_else(|| self.hides_drawn_case(name), |case| !case.public)
    }

    /// Whether even a plain `submit` runs every case, and gives the share that is earned.
    pub fn always_gives_partial_credit(&self) -> bool {
        self.suite.is_some() || self.points.has_weights()
    }

    /// The place of the last rule that gives a case a weight, and that weight.
    fn weighing_rule(&self, name: &str, case: Option<&TestCase>) -> Option<(usize, f64)> {
        let mut rules = self.points.rules.iter().enumerate().rev().filter(|(_, rule)| rule.covers(name, case));
        rules.find_map(|(place, rule)| Some((place, rule.weight?)))
    }

    /// Gives each case its weight, in a judgement for which they all were run.
    pub fn weigh(&self, judgement: &mut Judgement) {
        let cases = &mut judgement.cases;
        let mut sharing = BTreeMap::<usize, (f64, Vec<usize>)>::new();
        for (index, result) in cases.iter().enumerate() {
            if let Some((rule, weight)) = self.weighing_rule(&result.name, self.cases.get(index)) {
                sharing.entry(rule).or_insert((weight, Vec::new())).1.push(index);
            }
        }
        for (weight, members) in sharing.values() {
            share_out(cases, members, *weight);
        }
        let stored = self.cases.len().min(cases.len());
        if !sharing.is_empty() {
            // Beside stated weights, a case counts as one however many queries it holds.
            cases[..stored].iter_mut().for_each(|case| _ = case.weight.get_or_insert(1.0));
        }
        self.limit_drawn_weight(cases, stored);
        let all_or_nothing = self.points.rules.iter().filter(|rule| rule.all_or_nothing).map(Some);
        for rule in all_or_nothing.chain(self.points.all_or_nothing.then_some(None)) {
            let is_member =
                |index: &usize| rule.is_none_or(|it| it.covers(&cases[*index].name, self.cases.get(*index)));
            let members: Vec<usize> = (0..cases.len()).filter(is_member).collect();
            if members.iter().any(|index| cases[*index].verdict != Verdict::AC) {
                members.iter().for_each(|index| cases[*index].forfeited = true);
            }
        }
    }

    fn limit_drawn_weight(&self, cases: &mut [CaseResult], stored: usize) {
        let drawn: Vec<usize> = (stored..cases.len()).filter(|index| cases[*index].weight.is_none()).collect();
        let of_drawn: f64 = drawn.iter().map(|index| cases[*index].worth()).sum();
        let of_others = cases.iter().map(CaseResult::worth).sum::<f64>() - of_drawn;
        // Where students have every stored case, a program could earn those by printing their answers.
        let has_real_tests = self.cases.iter().any(|case| !case.public) || self.points.has_weights();
        let weight_for = |share: f64| of_others * share / (1.0 - share);
        match self.points.drawn_share {
            _ if of_others <= 0.0 => {}
            Some(share) => share_out(cases, &drawn, weight_for(share)),
            None if has_real_tests && of_drawn > weight_for(DRAWN_SHARE) => {
                share_out(cases, &drawn, weight_for(DRAWN_SHARE))
            }
            None => {}
        }
    }
}

/// In proportion to what each is worth by itself.
fn share_out(cases: &mut [CaseResult], members: &[usize], weight: f64) {
    let total: f64 = members.iter().map(|index| cases[*index].worth()).sum();
    members.iter().for_each(|index| cases[*index].weight = Some(weight * cases[*index].worth() / total));
}
