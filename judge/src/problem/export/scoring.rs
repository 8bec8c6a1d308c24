//! Says each kind of scoring in the terms of the legacy default grader.

use super::{
    Export, Package,
    data::{Folder, numbered},
};
use crate::{
    Result,
    problem::{Aggregate, Group, Item, LegacyRule, Rule},
};
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;

/// Cases that earn points together.
struct Part {
    name: String,
    cases: Vec<usize>,
    points: f64,
    /// Or else each case earns an equal share.
    is_all_or_nothing: bool,
}

fn folder(path: &str, cases: Vec<usize>, settings: Value) -> Folder {
    Folder { path: path.into(), cases, settings: settings.as_object().cloned().unwrap_or_else(Map::new) }
}

fn own_cases(group: &Group) -> Vec<usize> {
    group.items.iter().filter_map(|item| if let Item::Case(place) = item { Some(*place) } else { None }).collect()
}

fn legacy_folder(group: &Group, rule: &LegacyRule) -> Folder {
    let mut settings = json!({
        "on_reject": if rule.stop_on_reject { "break" } else { "continue" },
        "grading": if rule.custom_grader { "custom" } else { "default" },
        "grader_flags": rule.grader_flags.join(" "),
        "accept_score": rule.accept_score,
        "reject_score": rule.reject_score,
    });
    let (least, most) = rule.range;
    if least.is_finite() || most.is_finite() {
        settings["range"] = format!("{least} {most}").into();
    }
    folder(&group.name, own_cases(group), settings)
}

impl Part {
    fn folder(self, path: &str) -> Folder {
        let (on_reject, flags, each) = match self.is_all_or_nothing {
            true => ("break", "first_error min", self.points),
            false => ("continue", "first_error sum accept_if_any_accepted", self.points / self.cases.len() as f64),
        };
        let range = format!("0 {}", self.points.ceil());
        folder(
            path,
            self.cases,
            json!({ "on_reject": on_reject, "grader_flags": flags, "accept_score": each, "range": range }),
        )
    }
}

impl Export<'_> {
    pub(super) fn scored_folders(&self, package: &mut Package) -> Result<Vec<Folder>> {
        let problem = self.problem;
        if problem.scoring && matches!(problem.groups.rule, Rule::Legacy(_)) {
            if let Some(grader) = &problem.grader {
                package.add_source("graders/grader", problem.source(grader)?);
            }
            let as_it_is = |group: &Group| match &group.rule {
                Rule::Legacy(rule) => Ok(legacy_folder(group, rule)),
                _ => Err(problem.unexportable("groups that are scored by the rules of two versions")),
            };
            return problem.groups.walk().into_iter().map(as_it_is).collect();
        }
        let samples = self.samples();
        let mut parts = if problem.scoring { self.parts_of_groups()? } else { self.parts_of_subtasks() };
        parts.retain(|part| part.points > 0.0 || !part.cases.iter().all(|place| samples.contains(place)));
        let range = format!("0 {}", parts.iter().map(|part| part.points).sum::<f64>().ceil());
        let of_secret = "first_error sum accept_if_any_accepted";
        let mut folders = vec![
            folder("", Vec::new(), json!({ "on_reject": "continue", "grader_flags": "ignore_sample", "range": range })),
            folder("secret", Vec::new(), json!({ "on_reject": "continue", "grader_flags": of_secret, "range": range })),
        ];
        if !samples.is_empty() {
            folders.push(folder(
                "sample",
                samples,
                json!({ "grader_flags": "first_error", "accept_score": 0, "range": "0 0" }),
            ));
        }
        let count = parts.len();
        for (place, part) in parts.into_iter().enumerate() {
            let path = format!("secret/{}", numbered(place, count, part.name.trim_start_matches("tests/")));
            folders.push(part.folder(&path));
        }
        Ok(folders)
    }

    fn parts_of_subtasks(&self) -> Vec<Part> {
        let part = |(at, subtask): (usize, &crate::Subtask)| Part {
            name: subtask.name.clone(),
            cases: (0..self.cases.len()).filter(|place| self.cases[*place].1.has(at)).collect(),
            points: subtask.points,
            is_all_or_nothing: true,
        };
        self.problem.subtasks.iter().enumerate().map(part).collect()
    }

    fn parts_of_groups(&self) -> Result<Vec<Part>> {
        let problem = self.problem;
        if self.validator_gives_points()? {
            return Err(problem.unexportable("a checker that gives partial points"));
        }
        let mut parts = Vec::new();
        for group in problem.groups.walk() {
            let own = own_cases(group);
            let (points, is_all_or_nothing) = match &group.rule {
                Rule::Modern(rule) if own.is_empty() && rule.aggregate == Aggregate::Sum => continue,
                Rule::Modern(rule) if let Some(most) = rule.max_score.filter(|_| own.len() == group.items.len()) => {
                    (vec![most / own.len() as f64; own.len()], rule.aggregate != Aggregate::Sum)
                }
                Rule::Points(rule) => (rule.points.clone(), rule.is_all_or_nothing),
                _ => return Err(problem.unexportable(&format!("the scoring of the group `{}`", group.name))),
            };
            let needed = self.needed_by(group);
            // Equal shares must add up to the whole again.
            let total = (points.iter().sum::<f64>() * 1e6).round() / 1e6;
            let is_even = points.iter().all(|each| *each == points[0]);
            if is_all_or_nothing || is_even && needed.is_empty() {
                let cases = needed.into_iter().chain(own).collect();
                parts.push(Part { name: group.name.clone(), cases, points: total, is_all_or_nothing });
            } else if needed.is_empty() {
                let name = |place: usize| self.cases[place].0.name.clone();
                let alone = |(place, points)| Part { name: name(place), cases: vec![place], points, is_all_or_nothing };
                parts.extend(own.into_iter().zip(points).map(alone));
            } else {
                let what = format!("the group `{}`, which depends on others and scores each test", group.name);
                return Err(problem.unexportable(&what));
            }
        }
        Ok(parts)
    }

    /// The cases of the groups that must be passed first. A legacy group can only hold them too.
    fn needed_by(&self, group: &Group) -> BTreeSet<usize> {
        let all = self.problem.groups.walk();
        let mut needed = BTreeSet::new();
        let mut seen = BTreeSet::new();
        let holds_it = |other: &&&Group| std::path::Path::new(&group.name).starts_with(&other.name);
        let mut open: Vec<&Group> = all.iter().filter(holds_it).copied().collect();
        while let Some(next) = open.pop() {
            let names = match &next.rule {
                Rule::Modern(rule) => &rule.require_pass[..],
                Rule::Points(rule) => &rule.require_pass[..],
                Rule::Legacy(_) => &[],
            };
            for required in all.iter().filter(|it| names.contains(&it.name) && seen.insert(&it.name)) {
                needed.extend(required.walk().into_iter().flat_map(own_cases));
                open.push(required);
            }
        }
        needed
    }

    /// Goes by its source, since no output may bring that out.
    fn validator_gives_points(&self) -> Result<bool> {
        let signs = ["score.txt", "score_multiplier.txt", "quitp", "_points"];
        for path in self.problem.output_validators() {
            let mut source = self.problem.source(path)?;
            // A shared header can do all of that, whether or not it is asked to.
            source.files.retain(|name, _| !["testlib.h", "validate.h", "validation.h"].contains(&name.as_str()));
            let has = |sign: &&str| source.files.values().any(|it| memchr::memmem::find(it, sign.as_bytes()).is_some());
            if signs.iter().any(has) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
