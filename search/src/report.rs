//! What a search found, as it is shown and exported.

use crate::{
    outline::{Function, Outline},
    targets::Route,
    trace::Step,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A longer path is shown by its start.
const MAX_STEPS: usize = 200;

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stop {
    Covered,
    Budget,
    Time,
    /// It had long found nothing new.
    Stalled,
    /// Every input was run, so the other targets are infeasible.
    Exhausted,
}

/// What is counted as a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Aim {
    Paths,
    /// There were too many paths.
    Basis,
    /// Of each decision of a whole program.
    Outcomes,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    pub name: String,
    #[serde(rename = "type")]
    pub written_type: String,
}

/// A function as `--list` shows it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Listing {
    pub name: String,
    pub file: String,
    pub line: usize,
    pub parameters: Vec<Parameter>,
    pub decisions: usize,
    pub complexity: usize,
    /// Why it cannot be searched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unsupported: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Coverage {
    #[serde(flatten)]
    pub listing: Listing,
    pub aim: Aim,
    pub targets: usize,
    pub covered: usize,
    pub executions: u64,
    /// How many executions it took to cover what was covered.
    pub executions_to_cover: u64,
    pub stopped: Stop,
    pub cases: Vec<Case>,
    pub not_found: Vec<Missing>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Case {
    pub id: String,
    #[serde(flatten)]
    pub call: Call,
    #[serde(flatten)]
    pub way: Way,
    /// How the original program failed on it, which completes "The program …".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Call {
    Function {
        arguments: Vec<Value>,
        result: Value,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        printed: String,
    },
    Program {
        input: String,
        output: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Missing {
    #[serde(flatten)]
    pub way: Way,
    /// Every input was run, and none takes it.
    pub infeasible: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Way {
    /// One digit for each decision, 1 for true.
    pub path: String,
    pub steps: Vec<Turning>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Turning {
    pub file: String,
    pub line: usize,
    pub condition: String,
    pub taken: bool,
}

impl Listing {
    pub(crate) fn of(outline: &Outline, index: usize, own_name: &str) -> Self {
        let Function { signature, line, .. } = &outline.functions[index];
        let parameters = signature.parameters.iter().map(|it| Parameter { name: it.name.clone(), written_type: it.written.clone() });
        let decisions = outline.decisions(Some(index)).count();
        Self {
            name: signature.full_name.clone(),
            file: own_name.into(),
            line: *line,
            parameters: parameters.collect(),
            decisions,
            complexity: decisions + 1,
            unsupported: signature.refusal(),
        }
    }

    pub(crate) fn of_program(outline: &Outline, name: &str) -> Self {
        let decisions = outline.decisions(None).count();
        let complexity = decisions + outline.functions.len().max(1);
        Self { name: name.into(), file: name.into(), line: 1, parameters: Vec::new(), decisions, complexity, unsupported: None }
    }
}

impl Way {
    pub(crate) fn of(route: &Route, outline: &Outline) -> Self {
        let all: Vec<Step> = route.iter().flat_map(|(_, path)| path).copied().collect();
        let turning = |step: &Step| {
            let site = outline.site(step.site);
            Turning { file: site.file.clone(), line: site.line, condition: site.text.clone(), taken: step.taken }
        };
        let steps: Vec<Turning> = all.iter().take(MAX_STEPS).map(turning).collect();
        let digits = steps.iter().map(|step| if step.taken { '1' } else { '0' });
        Self { path: digits.chain((all.len() > MAX_STEPS).then_some('…')).collect(), steps }
    }

    /// Such as `2F 3T`: each decision's line, and whether it was true.
    pub fn lines(&self) -> String {
        let each = self.steps.iter().map(|step| format!("{}{}", step.line, if step.taken { 'T' } else { 'F' }));
        each.chain(self.path.ends_with('…').then(|| "…".into())).collect::<Vec<_>>().join(" ")
    }
}

/// Gives every case an id: the numbers that are given, and then its own, which runs on through the functions.
pub fn number_cases(all: &mut [Coverage], numbers: &[&str]) {
    for (number, case) in (1..).zip(all.iter_mut().flat_map(|coverage| &mut coverage.cases)) {
        case.id = numbers.iter().map(|it| format!("{it}-")).chain([format!("{number:03}")]).collect();
    }
}
