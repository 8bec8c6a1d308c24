//! Puts a package's tests into groups, in an order in which each group follows those that it depends on.

use super::description::{Description, Group as Declared, Test};
use crate::problem::groups::{Aggregate, Group, Item, ModernRule, PointsRule, Rule};
use std::collections::{BTreeMap, HashSet};

/// Of the tests that are in no group, where others are.
const UNGROUPED: &str = "ungrouped";

pub(super) fn group_name(group: &str) -> String {
    format!("tests/{}", group.replace('/', "-"))
}

impl Description {
    /// Such as `tests/07`, or `tests/small/07` in a group.
    pub fn case_name(&self, test: &Test) -> String {
        format!("{}/{}", test.group.as_deref().map_or("tests".into(), group_name), test.number)
    }

    pub fn test_named(&self, case: &str) -> Option<&Test> {
        let number: usize = case.rsplit('/').next()?.parse().ok()?;
        self.tests.get(number.checked_sub(1)?).filter(|test| self.case_name(test) == case)
    }

    /// The tests in the order in which they are run, and the groups that count them by their places in it.
    pub(super) fn grouped(&self) -> Result<(Vec<&Test>, Group), String> {
        if !self.gives_points() {
            let items = (0..self.tests.len()).map(Item::Case).collect();
            return Ok((self.tests.iter().collect(), Group::pass_fail("", items)));
        }
        let mut members: BTreeMap<&str, Vec<&Test>> = BTreeMap::new();
        for test in &self.tests {
            members.entry(test.group.as_deref().unwrap_or(UNGROUPED)).or_default().push(test);
        }
        let has_groups = self.tests.iter().any(|test| test.group.is_some());
        let mut order = Vec::new();
        let mut groups = Vec::new();
        for declared in self.in_order_of_need(&members)? {
            let tests = &members[declared.name.as_str()];
            let name = if has_groups { group_name(&declared.name) } else { "tests".into() };
            let items = (order.len()..order.len() + tests.len()).map(Item::Case).collect();
            groups.push(Item::Group(Group { name, items, rule: Rule::Points(self.rule(&declared, tests)?) }));
            order.extend(tests);
        }
        let sum = ModernRule { aggregate: Aggregate::Sum, max_score: None, require_pass: Vec::new() };
        Ok((order, Group { name: String::new(), items: groups, rule: Rule::Modern(sum) }))
    }

    fn rule(&self, group: &Declared, tests: &[&Test]) -> Result<PointsRule, String> {
        let mut points: Vec<f64> = tests.iter().map(|test| test.points).collect();
        let total: f64 = points.iter().sum();
        match group.points.filter(|stated| (stated - total).abs() > 1e-6) {
            Some(stated) if total == 0.0 && group.is_all_or_nothing => points[0] = stated,
            Some(stated) if stated > 0.0 => {
                return Err(format!("the group `{}` has {stated} points, and its tests have {total}", group.name));
            }
            _ => {}
        }
        Ok(PointsRule {
            points,
            is_all_or_nothing: group.is_all_or_nothing,
            awards_are_percent: self.points_are_percent,
            require_pass: group.dependencies.iter().map(|name| group_name(name)).collect(),
        })
    }

    /// By their first tests, as far as the dependencies allow.
    fn in_order_of_need(&self, members: &BTreeMap<&str, Vec<&Test>>) -> Result<Vec<Declared>, String> {
        for Declared { name, points, dependencies, .. } in &self.groups {
            if *points > Some(0.0) && !members.contains_key(name.as_str()) {
                return Err(format!("the group `{name}` has points, and no tests"));
            }
            if let Some(missing) = dependencies.iter().find(|other| !members.contains_key(other.as_str())) {
                return Err(format!("the group `{name}` depends on `{missing}`, which has no tests"));
            }
        }
        let declaration = |name: &str| {
            let by_default =
                || Declared { name: name.into(), is_all_or_nothing: false, points: None, dependencies: Vec::new() };
            self.groups.iter().find(|group| group.name == name).cloned().unwrap_or_else(by_default)
        };
        let mut seen = HashSet::new();
        let names = self.tests.iter().map(|test| test.group.as_deref().unwrap_or(UNGROUPED));
        let mut waiting: Vec<Declared> = names.filter(|name| seen.insert(*name)).map(declaration).collect();
        let mut ordered = Vec::new();
        let mut placed = HashSet::new();
        while !waiting.is_empty() {
            let is_ready = |group: &Declared| group.dependencies.iter().all(|other| placed.contains(other));
            let Some(next) = waiting.iter().position(is_ready) else {
                return Err(format!("the group `{}` depends on a circle of groups", waiting[0].name));
            };
            placed.insert(waiting[next].name.clone());
            ordered.push(waiting.remove(next));
        }
        Ok(ordered)
    }
}
