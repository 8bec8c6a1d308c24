//! What a search found, as it is shown and exported.

use crate::{
    Method,
    flow::Path,
    outline::{Function, Outline, Role},
    step::Step,
    targets::Route,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A longer path is shown by its start.
const MAX_STEPS: usize = 200;

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stop {
    Covered,
    Budget,
    Time,
    /// It had long found nothing new.
    Stalled,
    /// Every input in the ranges was run.
    Exhausted,
}

/// What is counted as a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Aim {
    Paths,
    /// There were too many paths.
    Basis,
    /// Of each decision of a whole program.
    Outcomes,
    /// Of an MPI job that has too many paths: each process's own, whatever the others do.
    SubPaths,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    #[serde(rename = "type")]
    pub written_type: String,
}

/// A function as `--list` shows it.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
    #[serde(default)]
    pub method: Option<Method>,
    #[serde(default)]
    pub seed: Option<u64>,
    /// What each parameter was searched over.
    #[serde(default)]
    pub ranges: Vec<String>,
    pub cases: Vec<Case>,
    pub not_found: Vec<Missing>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    pub id: String,
    #[serde(flatten)]
    pub call: Call,
    #[serde(flatten)]
    pub way: Way,
    /// How the original program failed on it, which completes "The program …".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// Whether an MPI job took another path when it was run again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub nondeterministic: bool,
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
pub struct Missing {
    #[serde(flatten)]
    pub way: Way,
    /// Every input in the ranges was run, and none takes it.
    pub infeasible: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Way {
    /// One digit for each decision, 1 for true, and `c` for each communication. A `|` parts processes.
    pub path: String,
    /// Empty where there are `processes`.
    pub steps: Vec<Turning>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub processes: Vec<SubPath>,
}

/// One process's part of an MPI job's path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SubPath {
    pub process: String,
    #[serde(flatten)]
    pub way: Way,
    /// To its target: 1 for a case, and for a target that was not found that of the nearest case.
    pub similarity: f64,
    /// Whether it differed between two runs of the input.
    pub nondeterministic: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turning {
    pub file: String,
    pub line: usize,
    pub condition: String,
    pub taken: bool,
    /// Whether `condition` is the name of an MPI call.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub communication: bool,
}

impl Listing {
    pub(crate) fn of(outline: &Outline, index: usize, own_name: &str) -> Self {
        let Function { signature, line, .. } = &outline.functions[index];
        let parameters =
            signature.parameters.iter().map(|it| Parameter { name: it.name.clone(), written_type: it.written.clone() });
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
        Self {
            name: name.into(),
            file: name.into(),
            line: 1,
            parameters: Vec::new(),
            decisions,
            complexity,
            unsupported: None,
        }
    }
}

impl Turning {
    fn mark(&self, if_true: char, if_false: char) -> char {
        match (self.communication, self.taken) {
            (true, _) => 'c',
            (_, true) => if_true,
            _ => if_false,
        }
    }
}

impl Way {
    pub(crate) fn of(route: &Route, outline: &Outline) -> Self {
        if let [(process, path)] = &route[..]
            && process.is_empty()
        {
            return Self::of_path(path, outline);
        }
        let sub_path = |(process, path): &(String, Path)| SubPath {
            process: process.clone(),
            way: Self::of_path(path, outline),
            similarity: 1.0,
            nondeterministic: false,
        };
        let processes: Vec<SubPath> = route.iter().map(sub_path).collect();
        Self {
            path: processes.iter().map(|it| it.way.path.as_str()).collect::<Vec<_>>().join("|"),
            steps: Vec::new(),
            processes,
        }
    }

    fn of_path(path: &[Step], outline: &Outline) -> Self {
        let turning = |step: &Step| {
            let site = outline.site(step.site);
            let communication = matches!(site.role, Role::Communication);
            Turning {
                file: site.file.clone(),
                line: site.line,
                condition: site.text.clone(),
                taken: step.taken,
                communication,
            }
        };
        let steps: Vec<Turning> = path.iter().take(MAX_STEPS).map(turning).collect();
        let digits = steps.iter().map(|step| step.mark('1', '0'));
        Self { path: digits.chain((path.len() > MAX_STEPS).then_some('…')).collect(), steps, processes: Vec::new() }
    }

    /// Such as `2F 3T`: each decision's line, and whether it was true. Each process has a line of its own.
    pub fn lines(&self) -> String {
        if !self.processes.is_empty() {
            return self
                .processes
                .iter()
                .map(|it| format!("{}: {}", it.process, it.way.lines()))
                .collect::<Vec<_>>()
                .join("\n");
        }
        let each = self.steps.iter().map(|step| format!("{}{}", step.line, step.mark('T', 'F')));
        each.chain(self.path.ends_with('…').then(|| "…".into())).collect::<Vec<_>>().join(" ")
    }
}

/// Gives every case an id: the numbers that are given, and then its own, which runs on through the functions.
pub fn number_cases(all: &mut [Coverage], numbers: &[&str]) {
    for (number, case) in (1..).zip(all.iter_mut().flat_map(|coverage| &mut coverage.cases)) {
        case.id = numbers.iter().map(|it| format!("{it}-")).chain([format!("{number:03}")]).collect();
    }
}
