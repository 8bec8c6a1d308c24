//! Writes a problem of any format as a `legacy` ICPC package, the one version that problemtools and DOMjudge both take.
//!
//! What that format cannot say, and would judge otherwise, is refused by name.

mod data;
mod package;
mod scoring;
mod submissions;
mod validators;

pub use package::Package;

use super::{CheckerKind, INCLUDE, Kind, Problem, yaml};
use crate::{Digest, Error, Example, Judge, Judgement, Membership, Result, TestCase, compare::Spacing, text};
use serde_json::{Map, Value, json};

/// The keys of `problem.yaml` that say whose work it is, and that both versions write alike.
const CREDITS: [&str; 6] = ["uuid", "author", "source", "source_url", "license", "rights_owner"];

/// A problem, with all that it has left to the judge worked out.
pub struct Export<'a> {
    pub judge: &'a Judge,
    pub problem: &'a Problem,
    /// The stored cases, and then the drawn ones.
    pub cases: Vec<(&'a TestCase, Membership)>,
    pub seconds: f64,
    /// Each with its judgement on those cases, if it runs here.
    pub examples: Vec<(&'a Example, Option<Judgement>)>,
}

impl Problem {
    /// Fails if it uses anything that an ICPC package cannot say.
    pub fn require_exportable(&self) -> Result<()> {
        let leniency = &self.leniency;
        let uses = [
            (self.kind == Kind::Function, "a [function]"),
            (self.kind == Kind::Suite, "a [suite]"),
            (self.kind == Kind::Answers, "the type submit-answer"),
            (self.is_sql(), "[sql]"),
            (self.processes.is_some(), "[mpi]"),
            (self.limits.is_multi_pass(), "several passes"),
            (!self.metadata.streams.are_standard(), "named input or output files"),
            (self.cases.iter().any(|case| !case.args.is_empty()), "cases with arguments"),
            (self.cases.iter().any(TestCase::has_own_files), "cases with files"),
            (self.provided.is_some(), "graders or files to `provide`"),
            (leniency.prompts, "`prompts`"),
            (leniency.extract.is_some(), "`extract`"),
            (leniency.ignores_exit_status, "`ignore_exit_status`"),
            (leniency.spacing == Spacing::Numbers, "`compare = \"numbers\"`"),
        ];
        uses.iter().find(|(is_used, _)| *is_used).map_or(Ok(()), |(_, what)| Err(self.unexportable(what)))
    }

    fn unexportable(&self, what: &str) -> Error {
        Error::Input(format!("{} cannot be exported: it has {what}, which a legacy ICPC package cannot say", self.name))
    }
}

impl Export<'_> {
    /// All but the statement.
    pub fn package(&self) -> Result<Package> {
        let problem = self.problem;
        problem.require_exportable()?;
        let mut package = Package::default();
        let mut settings = self.credits()?;
        settings.insert("name".into(), problem.title.clone().into());
        if problem.gives_scores() {
            settings.insert("type".into(), "scoring".into());
        }
        if problem.metadata.minimise {
            settings.insert("grading".into(), json!({ "objective": "min" }));
        }
        settings.extend(self.add_output_validators(&mut package)?);
        settings.insert("limits".into(), self.limits());
        package.add_yaml("problem.yaml", &settings)?;
        package.add_text("domjudge-problem.ini", format!("timelimit = {}\n", self.seconds));

        self.add_data(&mut package)?;
        self.add_input_validators(&mut package)?;
        self.add_submissions(&mut package)?;
        if problem.format.conventions().has_includes && problem.root.join(INCLUDE).is_dir() {
            package.add_source(INCLUDE, problem.source(INCLUDE.as_ref())?);
        }
        self.note_what_is_left_out(&mut package);
        Ok(package)
    }

    /// problemtools ignores a stated time limit, and works one out by these margins.
    fn limits(&self) -> Value {
        let limits = &self.problem.limits;
        let mut stated = json!({
            "time_multiplier": limits.pass_margin,
            "time_safety_margin": limits.timeout_margin,
            "memory": limits.memory_mib,
            "output": limits.output_mib,
        });
        limits.code_kib.inspect(|kib| stated["code"] = (*kib).into());
        stated
    }

    fn credits(&self) -> Result<Map<String, Value>> {
        let written = std::fs::read(self.problem.root.join("problem.yaml")).unwrap_or_default();
        let own = yaml::parse(&text::decode(&written)).map_err(Error::Input)?;
        let mut credits = Map::new();
        let authors = own["credits"].get("authors").or(own.get("credits"));
        for (key, value) in [("author", authors)].into_iter().chain(CREDITS.map(|key| (key, own.get(key)))) {
            credits.extend(value.and_then(names_in).map(|names| (key.into(), names.into())));
        }
        credits.entry("uuid").or_insert_with(|| uuid_of(&self.problem.name).into());
        Ok(credits)
    }

    fn note_what_is_left_out(&self, package: &mut Package) {
        let problem = self.problem;
        let left_out = [
            (matches!(problem.checker, CheckerKind::Lines), "line breaks: the package compares words"),
            (problem.points.has_weights() && !problem.gives_scores(), "the cases' weights: the package is pass-fail"),
            (self.has_samples_only_in_statement(), "the sample dialogues, but for those in problem.html"),
            (!problem.flags.is_empty(), "[flags]"),
            (!problem.rules.is_empty(), "[rules]"),
            (problem.languages.is_some() || problem.metadata.languages.is_some(), "the list of languages"),
            (problem.exhaustive, "the rows of the answer table that no drawn case asks for"),
        ];
        let lost = left_out.into_iter().filter(|(is_lost, _)| *is_lost);
        package.cautions.extend(lost.map(|(_, what)| format!("the export leaves out {what}")));
    }
}

/// The newer version allows lists, and maps with a `name`.
fn names_in(value: &Value) -> Option<String> {
    match value {
        Value::Array(items) => Some(Vec::from_iter(items.iter().filter_map(names_in)).join(", ")),
        Value::Object(map) => names_in(map.get("name")?),
        other => yaml::scalar(other),
    }
}

/// The same at each export, so that a judge knows the problem again.
fn uuid_of(name: &str) -> String {
    let hex = Digest::of(&name).to_string();
    format!("{}-{}-8{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..32])
}
