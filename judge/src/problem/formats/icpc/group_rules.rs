//! What the package format demands of a tree of groups.

use super::{DATA, Version};
use crate::{
    TestCase,
    problem::{
        formats::{Format, metadata::Metadata},
        groups::{Aggregate, Group, Rule},
        reader::{Note, Reader, Severity},
    },
};
use std::path::Path;

fn gives_partial_scores(group: &Group) -> bool {
    matches!(&group.rule, Rule::Modern(rule) if rule.aggregate != Aggregate::PassFail)
}

pub(super) fn check(reader: &mut Reader, metadata: &Metadata, root: &Group, cases: &[TestCase]) {
    let Metadata { format, scoring, .. } = *metadata;
    if !cases.iter().any(|case| case.name.starts_with("secret/")) {
        reader.error("data/secret", "there are no secret test cases");
    }
    let groups = root.walk();
    for (index, group) in groups.iter().enumerate() {
        let folder = Path::new(DATA).join(&group.name);
        if group.items.is_empty() && group.name.starts_with("secret/") {
            let severity = if scoring { Severity::Unsound } else { Severity::Error };
            reader.notes.push(Note::new(severity, &folder, "this group has no test cases"));
        }
        let is_misplaced = group.name.starts_with("sample/") || group.name.matches('/').count() > 1;
        if format == Format::Icpc(Version::Current) && is_misplaced {
            reader.error(&folder, "a group must lie directly in data/secret");
        }
        let Rule::Modern(rule) = &group.rule else { continue };
        if let Some(other) = groups.iter().find(|it| rule.require_pass.contains(&it.name) && gives_partial_scores(it)) {
            reader.error(&folder, format!("`require_pass` names `{}`, which is not scored pass-fail", other.name));
        }
        if rule.aggregate == Aggregate::PassFail && group.subgroups().any(gives_partial_scores) {
            reader.error(&folder, "this is scored pass-fail, so its groups must be too");
        }
        let is_earlier = |name: &&String| {
            groups[..index].iter().any(|earlier| earlier.name == **name && !group.name.starts_with(&format!("{name}/")))
        };
        if let Some(name) = rule.require_pass.iter().find(|name| !is_earlier(name) && *name != "sample") {
            reader.fatal(&folder, format!("`require_pass` names `{name}`, which is not an earlier group"));
        }
        let bounds: Vec<Option<f64>> = group
            .subgroups()
            .filter_map(|sub| if let Rule::Modern(rule) = &sub.rule { Some(rule.max_score) } else { None })
            .collect();
        if group.name.is_empty() || bounds.is_empty() {
            continue;
        }
        let total = bounds.iter().copied().sum::<Option<f64>>();
        if bounds.len() < group.items.len() {
            reader.fatal(&folder, "this folder holds both groups and test cases, so its score is undefined");
        } else if rule.max_score.is_some() && total.is_none() {
            reader
                .error(&folder, "one of its groups has an unbounded score, so its own `max_score` must be `unbounded`");
        } else if let Some((max, total)) = rule
            .max_score
            .zip(total)
            .filter(|(max, total)| rule.aggregate == Aggregate::Sum && (total - max).abs() > 1e-6)
        {
            reader.unsound(
                &folder,
                format!("its groups add up to {total}, and its `max_score` is {max}; make them agree"),
            );
        }
    }
}
